// Opens the page of each case with no browser, types each case of its class into it, and compares
// the grades on show with the table's. preview.rs writes the file that is its argument.

const assert = require("node:assert");
const fs = require("node:fs");
const vm = require("node:vm");

/** Runs a page's script up to where it would draw. Returns what evaluates an expression there. */
function open(page) {
  const [, script] = page.match(/<script type="module">(.*?)\/\/ Draws the page\./s);
  const block = (id) => page.match(new RegExp(`id="${id}"><!--(.*?)-->`, "s"))[1];
  const context = vm.createContext({
    document: { getElementById: (id) => ({ firstChild: { nodeValue: block(id) } }) },
    location: { pathname: "", hash: "" },
    history: { state: null },
    URLSearchParams,
  });
  vm.runInContext(`"use strict"; ${script}`, context);
  return (expression) => vm.runInContext(expression, context);
}

/** Each field of each grade, as the arguments of `enter`. */
const ALL_FIELDS = `report.students.flatMap((_, student) => subjects.flatMap((_, subject) =>
  FIELDS.map((field) => [student, subject, field, earlierValue(student, subject, field)])))`;

const GRADES = `report.students.map(({ best }, student) => [
  ...resultsOf(student).map((it) => showScore(gradeAt(positionOf(student, it.problem)), it.best)),
  ...report.policy.manual.map((it, nth) => showScore(decided(student, report.problems.length + nth, null), it.worth)),
  "=", showScore(totalOf(student), best),
].join(" "))`;

/** The rows with a `due`, for which the page has no field. */
const extensions = ({ decisions }) => decisions.filter((row) => row.split(",")[6]).join();

const faults = [];
let compared = 0;
for (const { about, cases } of JSON.parse(fs.readFileSync(process.argv[2], "utf8"))) {
  const pages = cases.map((it) => open(it.page));
  for (const [from, page] of pages.entries()) {
    const [enter, before, whole] = [page("enter"), page(ALL_FIELDS), page("WHOLE")];
    // The page has no field for one problem's days, nor for the whole assignment's file.
    const canBeTyped = ([, subject, field]) => field !== (subject === whole ? "file" : "days_late");
    for (const [to, { decisions, grades }] of cases.entries()) {
      const changes = pages[to](ALL_FIELDS).filter((it, nth) => it[3] !== before[nth][3]);
      if (!changes.every(canBeTyped) || extensions(cases[from]) !== extensions(cases[to])) continue;
      page("entries.clear()");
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
