// What is decided about each grade: the marks that the judge has read, with this browser's entries
// laid over them. It follows class/gradebook/parts.rs and decided.rs.

/** @type {Field[]} */
const NUMBER_FIELDS = ["score", "adjust", "days_late"];
const PARAGRAPH_BREAK = "\n\n";
const LARGEST_NUMBER = 1e9;

/** @type {{name: string, key?: string}[]} What a grade can be for. */
const subjects = [...report.problems, ...report.policy.manual, { name: "whole assignment", key: "" }];
const WHOLE = subjects.length - 1;

/** @type {(student: number, subject: number) => {student: string, problem: string}} */
function gradeCells(student, subject) {
  const [who, what] = [report.students[student], subjects[subject]];
  return { student: who.key ?? who.id, problem: what.key ?? what.name };
}

/** @type {(student: number, subject: number) => string} */
const gradeKey = (student, subject) => Object.values(gradeCells(student, subject)).join("\0");

const gradesByKey = memoized(
  (/** @type {void} */ _) =>
    new Map(report.students.flatMap((_, student) => subjects.map((_, subject) => [gradeKey(student, subject), { student, subject }]))),
);

const writtenMarks = (() => {
  let [policy, byGrade] = [/** @type {?Policy} */ (null), /** @type {Map<string, Mark[]>} */ (new Map())];
  return () => {
    if (policy !== report.policy) [policy, byGrade] = [report.policy, grouped(report.policy.marks, (it) => gradeKey(it.student, it.subject))];
    return byGrade;
  };
})();

/** @type {(student: number, subject: number) => Entry[]} */
const entriesOf = (student, subject) => (pending.length && pendingByGrade.get(gradeKey(student, subject))) || [];

/** @type {(student: number, subject: number) => Mark[]} All that stand. */
function marksOf(student, subject) {
  const own = entriesOf(student, subject);
  const written = writtenMarks().get(gradeKey(student, subject)) ?? [];
  if (own.length === 0) return written;
  const entered = own.flatMap(({ cells: { id, work, line, ...cells }, field, typed }) =>
    field !== "item" && cells[field] ? [{ student, subject, field, value: typed, id, by: "this browser", work, line }] : [],
  );
  // A team's row has one id for all its members.
  const replaced = new Set(own.flatMap((it) => it.cells.replaces.split(" ")));
  return [...written, ...entered].filter((it) => !replaced.has(it.id));
}

/**
 * `which` is a rubric item's id, or the line at which a comment points.
 * @type {(student: number, subject: number, field: Field, which?: string) => Mark[]}
 */
const marksIn = (student, subject, field, which = "") =>
  marksOf(student, subject).filter((it) => it.field === field && (field === "rubric" ? it.value : (it.line ?? "")) === which);

/** @param {Mark[]} marks */
const valuesIn = (marks) => [...new Map(marks.map((it) => [readTyped(it.field, it.value).cell, it.value])).values()];

/** @type {(student: number, subject: number, field: Field, which?: string) => string} Empty in a clash. */
function valueOf(student, subject, field, which) {
  const values = valuesIn(marksIn(student, subject, field, which));
  return field === "comment" ? values.join(PARAGRAPH_BREAK) : values.length === 1 ? values[0] : "";
}

/** @type {(student: number, subject: number) => Field[]} */
function clashesOf(student, subject) {
  const byField = grouped(marksOf(student, subject), (it) => it.field);
  const isInDoubt = (/** @type {[Field, Mark[]]} */ [field, marks]) =>
    field === "rubric" ? marks.some((it) => !agreedItem(it.value)) : field !== "comment" && valuesIn(marks).length > 1;
  return [...byField].filter(isInDoubt).map(([field]) => field);
}

/** @type {(student: number, subject: number) => Mark[]} Those that were made for other sources. */
function staleMarks(student, subject) {
  const tied = marksOf(student, subject).filter((it) => it.work && (it.line || ["score", "adjust", "rubric"].includes(it.field)));
  const work = tied.length ? workOf(student, subject) : "";
  const current = tied.filter((it) => it.work.toLowerCase() === work);
  return tied.filter((old) => !current.some((it) => it.field === old.field && it.value === old.value));
}

/** @type {(typed: string) => {cell: string, fault?: string}} The cell is as the judge writes a time. */
function readDue(typed) {
  const parts = /^(\d{4}-\d\d-\d\d)(?:T|\s+)(\d\d?:\d\d)(:\d\d)?\s*(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?$/.exec(typed.normalize("NFKC").trim()) ?? [];
  const clock = `${parts[1]}T${parts[2]?.padStart(5, "0")}${parts[3] ?? ":00"}`;
  const isTime = /^2[01]/.test(clock) && new Date(`${clock}Z`).toJSON()?.startsWith(clock);
  return isTime ? { cell: clock + (parts[4] ?? "") } : { cell: typed, fault: "Write a date and a time, such as 2026-03-12 23:59." };
}

/**
 * The cell that a typed text becomes, or what is wrong with it.
 * @type {(field: Field, typed: string) => {cell: string, fault?: string}}
 */
function readTyped(field, typed) {
  if (field === "due" && typed.trim()) return readDue(typed);
  if (!NUMBER_FIELDS.includes(field) || !typed.trim()) return { cell: typed.replace(/[\0\p{Cs}]/gu, "").trim().normalize() };
  const plain = typed.normalize("NFKC").trim().replace(/^[−–-]\s*/, "-");
  const number = /^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(plain) ? Number(plain.replace(",", ".")) : NaN;
  const faults = {
    "Write a number, such as 18 or 17.5.": !(Math.abs(number) <= LARGEST_NUMBER),
    "This could be thousands or decimals. Write it with no comma.": /^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain),
    "This cannot be negative. To deduct points, use the adjustment.": number < 0 && field !== "adjust",
    "Write a whole number of days.": field === "days_late" && !Number.isInteger(number),
  };
  const fault = Object.entries(faults).find(([, holds]) => holds)?.[0];
  return fault ? { cell: typed, fault } : { cell: decimal(number, 6) };
}

/** @type {(student: number, subject: number, field: Field) => ?number} */
function numberOf(student, subject, field) {
  const { cell, fault } = readTyped(field, valueOf(student, subject, field));
  return cell && !fault ? Number(cell) : null;
}

/** The hash of the sources that a decision is about. */
const workOf = (/** @type {number} */ student, /** @type {number} */ subject) =>
  subject < report.problems.length ? (detailOf(positionOf(student, subject)).work ?? "") : report.students[student].work;

/** @type {(student: number, subject: number, field: Field, typed: string, line: string, slot: string, replaced: Mark[]) => void} */
function addMark(student, subject, field, typed, line, slot, replaced) {
  const { cell, fault } = readTyped(field, typed);
  const cells = { ...gradeCells(student, subject), [field]: cell, line, work: workOf(student, subject) };
  addEntry({ cells, field, slot, typed, is_faulty: Boolean(fault) }, replaced);
}

/**
 * Replaces all that is on view in one field. Follow it with `entered`.
 * @type {(student: number, subject: number, field: Field, typed: string, which?: string) => void}
 */
function enter(student, subject, field, typed, which = "") {
  const slot = [gradeKey(student, subject), field, which].join("\0");
  dropDrafts(slot);
  const [old, stale] = [marksIn(student, subject, field, which), staleMarks(student, subject)];
  const isSettled = !clashesOf(student, subject).includes(field) && !stale.some(({ id }) => old.some((it) => it.id === id));
  if (isSettled && readTyped(field, typed).cell === readTyped(field, valueOf(student, subject, field, which)).cell) return;
  addMark(student, subject, field, typed, field === "comment" ? which : "", slot, old);
}

/** @returns {Map<string, Version[]>} The versions that stand of each rubric item, in the order of their keys. */
function rubricItems() {
  const entered = (pendingByGrade.get("") ?? []).map(({ cells }) => ({
    item: cells.rubric, text: cells.comment, points: Number(cells.adjust), problem: cells.problem, id: cells.id, by: "this browser",
  }));
  const all = [...grouped([...report.policy.rubric, ...entered], (it) => it.item)];
  return new Map(all.map(([item, versions]) => [item, versions.filter((it) => !replacedIds.has(it.id))]));
}

/** @param {string} id Gives undefined if there is no such item, or if its versions differ. */
function agreedItem(id) {
  const [first, ...others] = rubricItems().get(id) ?? [];
  return others.every((it) => it.text === first.text && it.points === first.points) ? first : undefined;
}

/** @type {(item: Pick<Version, "item" | "text" | "points" | "problem">) => void} Follow it with `entered`. */
function enterItem({ item, text, points, problem }) {
  const slot = `item ${item}`;
  dropDrafts(slot);
  const [old, comment] = [agreedItem(item), readTyped("comment", text).cell];
  if (old?.text === comment && old.points === points) return;
  const cells = { rubric: item, comment, adjust: String(points), problem };
  addEntry({ cells, field: "item", slot, typed: text, is_faulty: false }, rubricItems().get(item) ?? []);
}

/** @type {(student: number, subject: number) => ?number} With the points of the rubric. */
function adjustmentOf(student, subject) {
  const items = valuesIn(marksOf(student, subject).filter((it) => it.field === "rubric"));
  const points = items.map((id) => agreedItem(id)?.points ?? 0).filter(Boolean);
  return points.reduce((/** @type {?number} */ sum, it) => tidy((sum ?? 0) + it), numberOf(student, subject, "adjust"));
}

/** Each grade that has a mark, or had one until it was taken back here. */
function decidedGrades() {
  const keys = new Set([...writtenMarks().keys(), ...pendingByGrade.keys()]);
  return [...keys].flatMap((key) => gradesByKey().get(key) ?? []).sort((a, b) => a.student - b.student || a.subject - b.subject);
}

