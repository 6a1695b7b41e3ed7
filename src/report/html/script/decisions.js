// What the teacher decides: the rows that decisions.csv had when the page was written, the entries
// typed since, and the file that the two make together.

/**
 * A subject is what a grade is for: a position among the problems, then the manual columns, then
 * the whole assignment.
 * @typedef {object} Entry
 * @property {string} value As it was typed.
 * @property {string} earlier What the page's rows had then.
 * @property {string} work
 * @property {boolean} is_saved
 * @property {string[]} saved Each cell that it has had in a saved file.
 * @typedef {Partial<Record<Field, Entry>>} Entries
 */

/** @type {Field[]} */
const FIELDS = ["score", "adjust", "days_late", "file", "comment"];
const PARAGRAPH_BREAK = "\n\n";
const LARGEST_NUMBER = 1e9;

/** @type {{name: string, key?: string}[]} */
const subjects = [...report.problems, ...report.policy.manual, { name: "whole assignment", key: "" }];
const WHOLE = subjects.length - 1;

/** @type {(student: number, subject: number) => string} */
function entryKey(student, subject) {
  const [who, what] = [report.students[student], subjects[subject]];
  return `${who.key ?? who.id}\0${what.key ?? what.name}`;
}

const earlierRows = grouped(
  report.policy.rows.flatMap((row) => row.students.map((student) => ({ row, student }))),
  ({ row, student }) => `${student} ${row.subject}`,
);

/** @type {(student: number, subject: number, field: Field) => string} */
function earlierValue(student, subject, field) {
  const values = (earlierRows.get(`${student} ${subject}`) ?? []).map(({ row }) => row.cells[field]).filter(Boolean);
  return field === "comment" ? [...new Set(values)].join(PARAGRAPH_BREAK) : (values[0] ?? "");
}

/** @type {Map<string, Entries>} By `entryKey`. It may hold students whom this page does not have. */
let entries = new Map();
let areEntriesKept = true;

/** @type {(student: number, subject: number) => Entries} */
const entriesOf = (student, subject) => (entries.size && entries.get(entryKey(student, subject))) || {};

/** @type {(student: number, subject: number, field: Field) => string} */
const valueOf = (student, subject, field) =>
  entriesOf(student, subject)[field]?.value ?? earlierValue(student, subject, field);

const gradesByKey = memoized(
  (/** @type {void} */ _) =>
    new Map(report.students.flatMap((_, student) => subjects.map((_, subject) => [entryKey(student, subject), { student, subject }]))),
);

/** Each entry that is about this class, by student and subject. */
function allEntries() {
  const all = [...entries].flatMap(([key, own]) => {
    const grade = gradesByKey().get(key);
    return FIELDS.flatMap((field) => (grade && own[field] ? [{ ...grade, field, entry: own[field] }] : []));
  });
  return all.sort((a, b) => a.student - b.student || a.subject - b.subject);
}

/**
 * The cell that a typed text becomes, or what is wrong with it.
 * @type {(field: Field, typed: string) => {cell: string, fault?: string}}
 */
function readTyped(field, typed) {
  if (field === "comment" || field === "file" || !typed.trim()) return { cell: typed.trim().normalize() };
  const plain = typed.normalize("NFKC").trim().replace(/^[−–-]\s*/, "-");
  const number = /^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(plain) ? Number(plain.replace(",", ".")) : NaN;
  const faults = {
    "Write a number, such as 18 or 17.5.": !(Math.abs(number) <= LARGEST_NUMBER),
    "This could be thousands or decimals. Write it with no comma.": /^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain),
    "This cannot be negative. To deduct points, use the adjustment.": number < 0 && field !== "adjust",
    "Write a whole number of days.": field === "days_late" && !Number.isInteger(number),
  };
  const fault = Object.entries(faults).find(([, holds]) => holds)?.[0];
  return fault ? { cell: typed, fault } : { cell: String(number) };
}

/** @type {(student: number, subject: number, field: Field) => ?number} */
function numberOf(student, subject, field) {
  const { cell, fault } = readTyped(field, valueOf(student, subject, field));
  return cell && !fault ? Number(cell) : null;
}

/** The hash of the sources that a decision is about. */
const workOf = (/** @type {number} */ student, /** @type {number} */ subject) =>
  subject < report.problems.length ? (detailOf(positionOf(student, subject)).work ?? "") : report.students[student].work;

/** @type {(student: number, subject: number, field: Field) => void} */
function forget(student, subject, field) {
  const own = entriesOf(student, subject);
  delete own[field];
  if (Object.keys(own).length === 0) entries.delete(entryKey(student, subject));
}

/**
 * Follow it with `keepEntries`.
 * @type {(student: number, subject: number, field: Field, value: string) => void}
 */
function enter(student, subject, field, value) {
  const [own, earlier] = [entriesOf(student, subject), earlierValue(student, subject, field)];
  const saved = own[field]?.saved ?? [];
  // To take back what a saved file holds is a change that must be saved too.
  if (readTyped(field, value).cell === earlier && saved.length === 0) return forget(student, subject, field);
  own[field] = { value, earlier, work: workOf(student, subject), is_saved: false, saved };
  entries.set(entryKey(student, subject), own);
}

/** Tells this page from one that was written after another decisions.csv was applied. */
const pageMark = () => JSON.stringify(report.policy.rows.map((row) => row.cells));

/** @type {?string} The mark of the page from which the file was last saved. */
let savedFrom = null;

function keepEntries() {
  areEntriesKept = keep("entries", { entries: [...entries], savedFrom });
  drawHeader();
}

/**
 * An entry is done with once the page's own rows have it, and a saved one yields to a later edit of
 * the file. Any other is missing from the file that was applied, and has to be saved again.
 */
function recallEntries() {
  const kept = /** @type {?{entries: [string, Entries][], savedFrom: ?string}} */ (recall("entries"));
  entries = new Map(kept?.entries);
  savedFrom = kept?.savedFrom === pageMark() ? kept.savedFrom : null;
  if (savedFrom !== null) return;
  for (const { student, subject, field, entry } of allEntries()) {
    const now = earlierValue(student, subject, field);
    const wasEditedSince = entry.is_saved && now !== entry.earlier && !entry.saved.includes(now);
    if (wasEditedSince || readTyped(field, entry.value).cell === now) forget(student, subject, field);
    else entry.is_saved = false;
  }
}

/**
 * Every earlier row in its place, changed only where an entry says otherwise, and then the new ones.
 * @returns {{cells: Cells, other_cells: string[]}[]}
 */
function decisionRows() {
  const changes = allEntries().filter((it) => readTyped(it.field, it.entry.value).cell !== earlierValue(it.student, it.subject, it.field));
  const changed = grouped(changes, ({ student, subject }) => `${student} ${subject}`);
  const idOf = (/** @type {number} */ student) => report.students[student].key ?? report.students[student].id;
  // A team's row would overrule what is typed for one member, so each member gets a copy.
  const rows = report.policy.rows.flatMap(({ cells, other_cells, students, subject }) => {
    if (!students.some((student) => changed.has(`${student} ${subject}`))) return [{ cells, other_cells, about: "" }];
    return students.map((student) => ({
      cells: { ...cells, student: students.length > 1 ? idOf(student) : cells.student },
      other_cells,
      about: `${student} ${subject}`,
    }));
  });
  const rowsAbout = grouped(rows, (row) => row.about);
  for (const [about, typed] of changed) {
    const own = rowsAbout.get(about) ?? [];
    // Equal rows count once, but would conflict if their comments came to differ.
    for (const row of own.filter((it) => it.cells.adjust).slice(1)) row.cells.adjust = "";
    for (const { field } of typed) own.forEach((row) => (row.cells[field] = ""));
    for (const { student, subject, field, entry } of typed) {
      const { cell } = readTyped(field, entry.value);
      if (!cell) continue;
      // Points that were given for other work keep their hash, so that the judge still asks about them.
      let row = own.find(({ cells }) => cells.work === entry.work || !(cells.score || cells.adjust) || !cells.work);
      if (!row) {
        const problem = subjects[subject].key ?? subjects[subject].name;
        const cells = { student: idOf(student), problem, score: "", adjust: "", days_late: "", due: "", file: "", comment: "", work: "" };
        row = { cells, other_cells: [], about };
        own.push(row);
        rows.push(row);
      }
      Object.assign(row.cells, { [field]: cell, work: entry.work });
    }
  }
  return rows.filter((row) => !row.about || row.cells.due || FIELDS.some((field) => row.cells[field]) || row.other_cells.some(Boolean));
}

/** @param {string} text */
function csvCell(text) {
  const couldBeFormula = /^[=+\-@]/.test(text) && Number.isNaN(Number(text));
  const guarded = couldBeFormula ? `'${text}` : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function decisionsFile() {
  /** @type {(keyof Cells)[]} */
  const titles = ["student", "problem", ...FIELDS, "work"];
  if (report.policy.rows.some((row) => row.cells.due)) titles.push("due");
  const { other_titles, remarks } = report.policy;
  const rows = decisionRows().map(({ cells, other_cells }) => [
    ...titles.map((title) => cells[title]),
    ...other_titles.map((_, nth) => other_cells[nth] ?? ""),
  ]);
  const lines = [[...titles, ...other_titles], ...remarks.map((it) => [it]), ...rows];
  // Without the mark, Excel would not read it as UTF-8.
  return `\ufeff${lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("")}`;
}

const faultyEntries = () => allEntries().filter(({ field, entry }) => readTyped(field, entry.value).fault);

function saveDecisions() {
  if (faultyEntries().length > 0) return goTo({ view: "decisions" });
  const href = URL.createObjectURL(new Blob([decisionsFile()], { type: "text/csv" }));
  element("a", { href, download: "decisions.csv" }).click();
  for (const { field, entry } of allEntries()) {
    entry.is_saved = true;
    entry.saved = [...new Set(entry.saved).add(readTyped(field, entry.value).cell)];
  }
  savedFrom = pageMark();
  keepEntries();
  if (currentView().name === "decisions") redraw();
}

function setUpDecisions() {
  recallEntries();
  if (recall("entries")) keepEntries();
  // Another tab of this page has typed something.
  addEventListener("storage", ({ key }) => {
    if (key !== `${STORAGE_PREFIX}entries`) return;
    recallEntries();
    drawHeader();
    redraw();
  });
  addEventListener("beforeunload", (event) => !areEntriesKept && allEntries().some((it) => !it.entry.is_saved) && event.preventDefault());
}

