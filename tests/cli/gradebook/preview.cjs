// Opens the page of each case with no browser, types each case of its class into it, and compares
// the grades on show with the table's. preview.rs writes the file that is its argument.

const assert = require("node:assert");
const fs = require("node:fs");
const vm = require("node:vm");

/** Runs a page's script up to where it would draw. Returns what evaluates an expression there. */
function open(page) {
  const [, script] = page.match(/<script type="module">(.*?)\/\/ Draws the page\./s);
  const block = (id) => page.match(new RegExp(`id="${id}"><!--(.*?)-->`, "s"))?.[1];
  const context = vm.createContext({
    document: { getElementById: (id) => ({ firstChild: { nodeValue: block(id) } }) },
    location: { pathname: "", hash: "" },
    history: { state: null },
    localStorage: { setItem() {}, removeItem() {} },
    URLSearchParams,
  });
  vm.runInContext(`"use strict"; ${script}`, context);
  return (expression) => vm.runInContext(expression, context);
}

/** Each field of each grade, as the arguments of `enter`. */
const ALL_FIELDS = `report.students.flatMap((_, student) => subjects.flatMap((_, subject) =>
  Object.keys(FIELD_TITLES).flatMap((field) => (field === "rubric" ? ITEMS : [""]).map((which) =>
    [student, subject, field, valueOf(student, subject, field, which), which, clashesOf(student, subject).includes(field)]))))`;

/** The page shows the judge's own grades until something is typed, so this makes it work them out. */
const WORKED_OUT = `report.students.map(({ best }, student) => {
  const each = range(WHOLE).map((it) => decided(student, it, it < report.problems.length ? earnedAt(positionOf(student, it)) : null));
  const total = decided(student, WHOLE, each.includes(null) ? null : tidy(each.reduce((a, b) => a + b, 0)));
  return [...each.map((it, nth) => showScore(it, worthOf(student, nth))), "=", showScore(total, best)].join(" ");
})`;

const GRADES = `report.students.map(({ best }, student) => [
  ...resultsOf(student).map((it) => showScore(gradeAt(positionOf(student, it.problem)), it.best)),
  ...report.policy.manual.map((it, nth) => showScore(decided(student, report.problems.length + nth, null), it.worth)),
  "=", showScore(totalOf(student), best),
].join(" "))`;

/** The rows with a `due`, for which the page has no field. */
const extensions = ({ decisions: [rows] }) => rows.filter((row) => row.split(",")[6]).join();

const faults = [];
let compared = 0;
for (const { about, cases } of JSON.parse(fs.readFileSync(process.argv[2], "utf8"))) {
  const pages = cases.map((it) => open(it.page));
  const items = new Set(pages.flatMap((page) => page(`[...rubricItems().keys(), ...report.policy.marks.filter((it) => it.field === "rubric").map((it) => it.value)]`)));
  for (const page of pages) page(`const ITEMS = ${JSON.stringify([...items])}`);
  const fields = pages.map((page) => page(ALL_FIELDS));
  const rubrics = pages.map((page) => page("report.policy.rubric"));
  for (const [from, page] of pages.entries()) {
    page("entries.clear(); indexEntries()");
    const [own, stated] = [page(WORKED_OUT).join(" | "), cases[from].grades.join(" | ")];
    if (own !== stated) faults.push(`${about}, ${JSON.stringify(cases[from].decisions)}: ${own}, not ${stated}`);
    const [enter, before, whole] = [page("enter"), fields[from], page("WHOLE")];
    // The page has no field for one problem's days, nor for the whole assignment's file.
    const canBeTyped = ([, subject, field]) => field !== (subject === whole ? "file" : "days_late");
    for (const [to, { decisions, grades }] of cases.entries()) {
      const changes = fields[to].filter((it, nth) => it[3] !== before[nth][3] || before[nth][5]);
      const hasClash = fields[to].some((it) => it[5]);
      if (hasClash || !changes.every(canBeTyped) || extensions(cases[from]) !== extensions(cases[to])) continue;
      page("entries.clear(); indexEntries()");
      rubrics[to].forEach(page("enterItem"));
      for (const change of changes) enter(...change);
      const [shown, wanted] = [page(GRADES).join(" | "), grades.join(" | ")];
      const typed = `from ${JSON.stringify(cases[from].decisions)} to ${JSON.stringify(decisions)}`;
      if (shown !== wanted) faults.push(`${about}, ${typed}: ${shown}, not ${wanted}`);
      compared += changes.length > 0;
    }
  }
}
assert.ok(compared > 0, "nothing was typed");
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
