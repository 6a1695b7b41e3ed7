// The columns of the grid, and sorting by them.

/**
 * Keys leave out what has been typed, so that marking a student does not reorder the class.
 * @typedef {{name: string, title: string, kind: string,
 *   key: (row: number) => string | number | null | undefined, draw?: (row: number) => Child}} Column
 */

/** @type {(position: number, ...children: Child[]) => HTMLElement} */
function openingLink(position, ...children) {
  const made = resultLink(position, ...children);
  made.tabIndex = -1;
  return made;
}

/** @type {(student: number, subject: number) => boolean} */
const isDecided = (student, subject) => marksOf(student, subject).length > 0;

const pencil = () => element("span", { class: "pencil", title: "You decided or commented on this" }, "✎");

/** @param {number} position */
function scoreCell(position) {
  const [{ outcome, score, best, problem }, grade] = [report.results[position], gradeAt(position)];
  const mark = isClass && isDecided(studentAt(position), problem) ? pencil() : "";
  const cell = openingLink(position, `${SHORT_STATUS[outcome] ?? outcome} `, mark, element("b", {}, showScore(grade, best)));
  cell.className = `cell ${toneOf(outcome, grade === null ? null : (score ?? 0))}`;
  cell.title = [meaningOf(outcome), ...(isClass ? stepsAt(position) : []), showPoints(grade, best)].join(", ");
  return cell;
}

/** @returns {Column[]} */
function classColumns() {
  const { students, results, problems, policy } = report;
  const firstResult = (/** @type {number} */ row) => positionOf(row, soughtProblem(row, 0));
  /** @param {number} row */
  const student = (row) => {
    const { id, name, late } = students[row];
    const tag = late ? element("span", { class: "tag", title: late }, "late") : "";
    return openingLink(firstResult(row), id, tag, element("small", { "data-name": name }));
  };
  /** @param {number} row */
  const total = (row) => element("b", {}, isDecided(row, WHOLE) ? pencil() : "", showScore(totalOf(row), students[row].best));
  /** @type {Column[]} */
  const names = [{ name: "name", title: "Name", kind: "text name", key: (row) => students[row].name }];
  /** @type {Column[]} */
  const scores = problems.map(({ name }, nth) => ({
    name: `score:${name}`,
    title: name,
    kind: "score",
    key: (row) => writtenGrade(results[positionOf(row, nth)]),
    draw: (row) => scoreCell(positionOf(row, nth)),
  }));
  /** @type {Column[]} */
  const manual = policy.manual.map(({ name, worth }, nth) => ({
    name: `score:${name}`,
    title: name,
    kind: "number manual",
    key: (row) => Number(writtenMarks().get(gradeKey(row, problems.length + nth))?.find((it) => it.field === "score")?.value ?? NaN),
    draw: (row) => openingLink(firstResult(row), showScore(decided(row, problems.length + nth, null), worth)),
  }));
  return [
    { name: "id", title: "Student", kind: "text who", key: (row) => students[row].id, draw: student },
    ...(students.some((it) => it.name) ? names : []),
    ...scores,
    ...manual,
    { name: "total", title: "Total", kind: "number total", key: (row) => students[row].total, draw: total },
  ];
}

/** @returns {Column[]} */
function submissionColumns() {
  const { results } = report;
  /** @type {(title: string, kind: string, key: (it: Outcome) => ReturnType<Column["key"]>, draw?: (it: Outcome, row: number) => Child) => Column} */
  const column = (title, kind, key, draw) => ({
    name: title.toLowerCase(),
    title,
    kind,
    key: (row) => key(results[row]),
    draw: draw && ((row) => draw(results[row], row)),
  });
  return [
    column("Submission", "text who", (it) => it.name, (it, row) => openingLink(row, it.name ?? "")),
    column("Problem", "text", (it) => report.problems[it.problem].name),
    column("Result", "score", (it) => it.score, (_, row) => scoreCell(row)),
    column("Tests", "number", (it) => it.passed, (it) => (it.tests ? `${it.passed}/${it.tests}` : "")),
    column("Time", "number", (it) => it.ms, (it) => showTime(it.ms)),
    column("Memory", "number", (it) => it.kib, (it) => showMemory(it.kib)),
  ];
}

const columns = isClass ? classColumns() : submissionColumns();
const allRows = range((isClass ? report.students : report.results).length);

/** `sort` is a column's name, after a `-` if the order is descending. */
const sortedBy = memoized((/** @type {string} */ sort) => {
  const column = columns.find((it) => it.name === sort.replace(/^-/, ""));
  if (!column) return allRows;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keys = allRows.map(column.key).map((key) => (Number.isNaN(key) ? null : key));
  return [...allRows].sort((first, second) => {
    const [a, b] = [keys[first], keys[second]];
    // No score is not a low score, so it comes last either way.
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order = typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b);
    return sort.startsWith("-") ? -order : order;
  });
});

const listedRows = () => filtered(sortedBy(address.get("sort") ?? ""));

