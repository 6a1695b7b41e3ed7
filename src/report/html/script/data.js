// The data that the page holds, as the Rust files of the parent folder write it.
// The scripts in this folder are joined into one module.

/**
 * A `key` is the name as decisions.csv must have it, where the name that is shown differs.
 * A result is named by its position in `results`, a student by one in `students`.
 * @typedef {{name: string, caption?: string, hint?: string, passed: number, run: number, is_visible: boolean}} PassRate
 * @typedef {{name: string, key?: string, tests: PassRate[], is_cost: boolean}} Problem
 * @typedef {{problem: number, outcome: string, score: ?number, best: number,
 *   grade?: ?number, late_percent?: ?number, chosen_file?: string,
 *   name?: string, passed?: number, tests?: number, ms?: ?number, kib?: ?number,
 *   limit_ms?: ?number, label?: ?string, as_expected?: ?boolean, stopped_early?: boolean}} Outcome
 * @typedef {{id: string, key?: string, name: string, late?: string, total: ?number, best: number,
 *   other_ids?: string[], notes?: string[], work: string}} Student
 * @typedef {{kind: string, about: string, message: string, result: ?number,
 *   suspect?: {test: number, example: number}, action?: string, finding?: {level: string, problem: string}}} Item
 * @typedef {"score" | "adjust" | "days_late" | "due" | "file" | "comment" | "rubric"} Field
 * @typedef {{student: number, subject: number, field: Field, value: string, id: string, by: string,
 *   work: string, line?: string}} Mark One value that was decided. `by` is its file.
 * @typedef {{item: string, text: string, points: number, problem: string, id: string, by: string}} Version Of a rubric item.
 * @typedef {{manual: {name: string, key?: string, worth: number}[], percent_per_day: number,
 *   most_percent: number, last_late_day: ?number, assignment: Record<string, string[]>, stamp: string, titles: string[], marks: Mark[],
 *   rubric: Version[], known: string[], passed_over: string[]}} Policy
 * @typedef {{command: string, title: string, sandbox: string, problems: Problem[],
 *   meanings: Record<string, string>, results: Outcome[], students: Student[], attention: Item[],
 *   reused: number, mistakes: number, policy: Policy, edition: string}} Summary
 *
 * @typedef {{number: number, before: string, differing: ?string, after: string}} OutputLine
 * @typedef {{input?: string, dialogue?: string, expected?: OutputLine[], output?: OutputLine[],
 *   stderr?: string, given?: [string, string][], is_unit_test?: boolean, sought?: string,
 *   screen?: {kind: string, text: string}[]}} Exhibits
 * @typedef {{verdict: string, message: string, was_stopped?: boolean, symptom?: string,
 *   exception?: string, place?: [string, number], exhibits?: Exhibits}} Remarks
 * @typedef {[?number, ?number, number?]} StoredRun Time, memory, and the line of its remarks.
 * @typedef {Remarks & {test: number, ms: ?number, kib: ?number}} Run
 * @typedef {{name: string, text: string, highlights: string, faults?: number[]}} Source
 * @typedef {{facts: string[], message?: string, notes?: string[], work?: string, tests: (?StoredRun)[],
 *   groups?: [string, string, number, number][], sources?: Source[],
 *   candidates?: Candidate[], unused?: [Candidate, isSource: boolean][]}} Detail
 * @typedef {Source & {key?: string}} Candidate
 * @typedef {{input: ?string, answer: ?string, is_confirmed: boolean}} TestData
 * @typedef {{problem: number, results: number[], tests: number[], smallest: ?number,
 *   description: string}} Mistake
 * @typedef {{summary: Summary, tests: TestData[][], mistakes: Mistake[], similar: Similarity[],
 *   "similar-count": ?number}} Sections
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {<K, V>(make: (key: K) => V) => (key: K) => V} */
function memoized(make) {
  const made = new Map();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

/** @param {string} name */
const blockText = (name) => document.getElementById(`data-${name}`)?.firstChild?.nodeValue ?? "";

/** @type {<Name extends keyof Sections>(name: Name) => Sections[Name]} Read when it is first needed. */
const section = memoized((name) => JSON.parse(blockText(name)));

/** A block with one JSON value on each line. */
const linesOf = memoized((/** @type {string} */ name) => blockText(name).split("\n"));

const report = section("summary");
const isClass = report.command === "grade";

/** @type {?{marker: string, seat: string}} Null unless `judge review` serves the page. */
const session = JSON.parse(blockText("session") || "null");

/** @type {(position: number) => Detail} */
const detailOf = (position) => JSON.parse(linesOf("details")[position]);

/** @type {(line: number) => Remarks} */
const remarksAt = memoized((line) => JSON.parse(linesOf("remarks")[line]));

/** @type {(problem: number, test: number) => TestData} */
const testData = (problem, test) => section("tests")[problem][test];

/** @type {(detail: Detail) => Run[]} */
function runsOf(detail) {
  return detail.tests.flatMap((stored, test) => {
    if (!stored) return [];
    const [ms, kib, line] = stored;
    return [{ test, ms, kib, ...(line === undefined ? { verdict: "AC", message: "" } : remarksAt(line)) }];
  });
}

/** @param {Run} run */
const hasFailed = ({ verdict }) => verdict !== "AC" && verdict !== "SKIP";

/** @type {(student: number, problem: number) => number} */
const positionOf = (student, problem) => student * report.problems.length + problem;

/** @param {number} position */
const studentAt = (position) => Math.floor(position / report.problems.length);

/** @param {number} student */
const resultsOf = (student) => report.results.slice(positionOf(student, 0), positionOf(student + 1, 0));

/** @param {number} position */
function whoIs(position) {
  if (!isClass) return report.results[position].name ?? "";
  const { id, name } = report.students[studentAt(position)];
  return name ? `${name} (${id})` : id;
}

/** @param {string} outcome */
const meaningOf = (outcome) => report.meanings[outcome] ?? outcome;

/** @param {PassRate} test */
const captioned = ({ name, caption }) => (caption ? `${name} · ${caption}` : name);

/** @param {?string} name */
const problemNamed = (name) => report.problems.findIndex((it) => it.name === name);

/** @param {number} length */
const range = (length) => Array.from({ length }, (_, nth) => nth);

/** @type {<K, V>(items: V[], keyOf: (item: V) => K) => Map<K, V[]>} */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @type {<T>(items: T[], size: number) => T[][]} */
const chunks = (items, size) => range(Math.ceil(items.length / size)).map((nth) => items.slice(nth * size, (nth + 1) * size));

