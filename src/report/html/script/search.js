// Which rows of the grid the address asks for. A row is a student of a class, or else a result.

/** @type {Record<string, string>} */
const SHORT_STATUS = {
  "no submission": "none",
  "problem missing": "missing",
  "file not recognised": "unplaced",
  "several candidates": "several",
  "unreadable archive": "archive",
};
const VERDICT_CODES = ["ac", "wa", "pe", "tle", "mle", "ole", "re", "ce", "je"];
const NOT_ACCEPTED = "failed";

/** @type {Record<string, string>} Letters that Unicode does not split into a base and an accent. */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", þ: "th", ł: "l", ħ: "h", ı: "i", ς: "σ", "’": "'" };

/** @param {string} text */
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[^\0-~]/g, (it) => PLAIN_LETTERS[it] ?? it);

/** @param {number} row */
const resultsInRow = (row) => (isClass ? resultsOf(row) : [report.results[row]]);

const namesInRow = memoized((/** @type {number} */ row) => {
  if (isClass) return folded(`${report.students[row].id} ${report.students[row].name} ${report.students[row].other_ids?.join(" ") ?? ""}`);
  const { name, label, problem } = report.results[row];
  return folded(`${name} ${label ?? ""} ${report.problems[problem].name}`);
});

const wordsFor = memoized((/** @type {string} */ outcome) =>
  folded(`${outcome} ${meaningOf(outcome)} ${SHORT_STATUS[outcome] ?? ""} ${outcome === "no submission" ? "missing" : ""}`).split(" "),
);

/**
 * `CE` is the verdict, `Ce` is part of a name, and `ce` is the verdict or a whole name.
 * @type {(typed: string) => (row: number, results: Outcome[]) => boolean}
 */
function matcherFor(typed) {
  const word = folded(typed);
  const isOutcome = (/** @type {Outcome[]} */ results) => results.some((it) => wordsFor(it.outcome).includes(word));
  // A class without a roster knows no addresses, but its ids are often their first parts.
  if (/.@./.test(word)) return (row) => namesInRow(row).includes(word) || (!namesInRow(row).includes("@") && namesInRow(row).split(" ").includes(word.split("@")[0]));
  if (!VERDICT_CODES.includes(word)) {
    return (row, results) => namesInRow(row).includes(word) || isOutcome(results) || (word === "late" && Boolean(report.students[row]?.late));
  }
  if (typed === word.toUpperCase()) return (_, results) => isOutcome(results);
  if (typed === word) return (row, results) => isOutcome(results) || namesInRow(row).split(" ").includes(word);
  return (row) => namesInRow(row).includes(word);
}

const matchersFor = memoized((/** @type {string} */ query) => query.split(/[\s,;<>"]+/).filter(Boolean).map(matcherFor));

/** @type {(row: number, results: Outcome[]) => boolean} Whether the search finds the row by these of its results. */
function isSought(row, results) {
  const [problem, verdict] = [problemNamed(address.get("on")), address.get("verdict")];
  const own = results.filter((it) => problem < 0 || it.problem === problem);
  const isWanted = (/** @type {Outcome} */ it) => !verdict || (verdict === NOT_ACCEPTED ? it.outcome !== "AC" : it.outcome === verdict);
  return own.some(isWanted) && matchersFor(address.get("q") ?? "").every((matches) => matches(row, own));
}

/** @param {number[]} rows */
const filtered = (rows) => (["q", "on", "verdict"].some((part) => address.get(part)) ? rows.filter((row) => isSought(row, resultsInRow(row))) : rows);

/** @type {(student: number, preferred: number) => number} The problem for which the search found a student. */
function soughtProblem(student, preferred) {
  const results = resultsOf(student);
  return [results[preferred], ...results].find((it) => isSought(student, [it]))?.problem ?? preferred;
}

/** @param {() => void} changed */
function problemChoice(changed) {
  /** @type {[string, string][]} */
  const options = report.problems.map(({ name }) => [name, name]);
  return choice("problem-filter", "Problem", [["", "All problems"], ...options], address.get("on") ?? "", (on) => {
    amendAddress({ on });
    changed();
  });
}

/** @param {() => void} changed */
function verdictChoice(changed) {
  const [problem, chosen] = [problemNamed(address.get("on")), address.get("verdict") ?? ""];
  const outcomes = grouped(report.results.filter((it) => problem < 0 || it.problem === problem), (it) => it.outcome);
  if (chosen && chosen !== NOT_ACCEPTED && !outcomes.has(chosen)) outcomes.set(chosen, []);
  /** @type {[string, string][]} */
  const options = [...outcomes].sort((a, b) => b[1].length - a[1].length).map(([it, results]) => [it, `${meaningOf(it)} (${results.length})`]);
  return choice("verdict-filter", "Verdict", [["", "Any verdict"], [NOT_ACCEPTED, "Not accepted"], ...options], chosen, (verdict) => {
    amendAddress({ verdict });
    changed();
  });
}

/** @param {() => void} changed */
function searchBox(changed) {
  const attributes = { id: "search", type: "search", "aria-label": "Search", placeholder: "Search  ( / )", autocomplete: "off" };
  const search = /** @type {HTMLInputElement} */ (element("input", attributes));
  search.value = address.get("q") ?? "";
  search.addEventListener("input", () => {
    amendAddress({ q: search.value });
    changed();
  });
  return search;
}

