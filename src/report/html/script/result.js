// One result in full: its code, its tests and the fields for marking it.

const studentPositions = memoized((/** @type {void} */ _) => new Map(report.students.map(({ id }, nth) => [id, nth])));

/** The result that the address names; undefined if this report has no such one. */
function openPosition() {
  const student = studentPositions().get(address.get("student") ?? "");
  const problem = address.has("problem") ? problemNamed(address.get("problem")) : 0;
  const position = isClass ? (student === undefined || problem < 0 ? -1 : positionOf(student, problem)) : Number(address.get("submission")) - 1;
  return report.results[position] ? position : undefined;
}

const listView = () => viewNamed(address.get("from") === "result" ? null : address.get("from"));
const listPlace = () => here({ view: address.get("from") ?? "", from: "", student: "", submission: "", problem: "" });

/**
 * The list from which a result was opened, and its place there. One that the list lacks is placed
 * among all.
 * @param {number} position
 */
function neighbours(position) {
  const listed = [...new Set(listView().order?.(position))];
  const isSameStudent = (/** @type {number} */ it) => isClass && studentAt(it) === studentAt(position);
  const at = listed.includes(position) ? listed.indexOf(position) : listed.findIndex(isSameStudent);
  if (at >= 0) return { list: listed, at };
  const all = isClass ? allRows.map((row) => positionOf(row, report.results[position].problem)) : allRows;
  return { list: all, at: all.indexOf(position) };
}

/** @param {number} step */
function stepStudent(step) {
  const position = openPosition();
  if (position === undefined) return;
  const { list, at } = neighbours(position);
  if (at + step in list) goTo(resultPlace(list[at + step]));
}

/** @param {number} step */
function readNext(step) {
  focusCode();
  stepStudent(step);
}

/** @param {number} step */
function stepProblem(step) {
  const position = openPosition();
  if (isClass && position !== undefined && report.results[position].problem + step in report.problems) goTo(resultPlace(position + step));
}

/** @param {number} position */
function resultBar(position) {
  const { list, at } = neighbours(position);
  /** @type {(id: string, text: string, key: string, step: number) => HTMLElement} */
  const stepper = (id, text, key, step) => button(text, () => stepStudent(step), { id, title: `Key: ${key}`, ...(at + step in list ? {} : { disabled: "" }) });
  const back = Object.assign(link(listPlace(), `← ${listView().title}`), { id: "back", className: "button", title: "Key: Esc" });
  const student = isClass ? report.students[studentAt(position)] : undefined;
  const title = element("h2", { id: "result-title" }, whoIs(position), student?.late ? element("span", { class: "tag" }, student.late) : "");
  const steps = element("div", { class: "steppers" }, stepper("previous", "‹ Previous", "k", -1), muted(`${at + 1} of ${list.length}`), stepper("next", "Next ›", "j", 1));
  return element("div", { class: "toolbar result-bar" }, back, title, steps);
}

/** The student's grade on each problem, and the total. */
function siblings(/** @type {number} */ position) {
  const student = studentAt(position);
  const links = resultsOf(student).map(({ outcome, score, best, problem }) => {
    const [sibling, grade] = [positionOf(student, problem), gradeAt(positionOf(student, problem))];
    const made = resultLink(sibling, `${report.problems[problem].name} `, element("b", {}, showScore(grade, best)));
    made.className = `badge ${toneOf(outcome, grade === null ? null : (score ?? 0))}`;
    made.setAttribute("aria-current", String(sibling === position));
    return made;
  });
  const total = totalOf(student);
  return [...links, element("b", { id: "total" }, total === null ? "No total yet" : `Total ${showPoints(total, report.students[student].best)}`)];
}

/** @param {number} position */
function standing(position) {
  const result = report.results[position];
  const points = result.stopped_early ? muted("stopped early, so it has no score") : element("b", { id: "grade" }, showPoints(gradeAt(position), result.best));
  const steps = isClass ? stepsAt(position).join(", ") : "";
  const name = element("h2", {}, report.problems[result.problem].name);
  return [name, badge(toneOf(result.outcome, result.stopped_early ? 0 : result.score), meaningOf(result.outcome)), points, muted(steps)];
}

/** @type {(result: Outcome, detail: Detail, student?: Student) => Child[]} */
function explanations(result, detail, student) {
  const label = result.label == null ? "" : element("p", {}, `Labelled ${result.label} `, expectationBadge(result));
  const notes = [...(student?.notes ?? []), ...(detail.notes ?? [])].map((note) => element("p", { class: "note" }, note));
  const reason = result.outcome === "CE" ? textExhibit("Compiler output", detail.message) : element("p", { class: "message" }, detail.message ?? "");
  const groups = (detail.groups ?? []).map(([name, outcome, score, best]) =>
    element("li", {}, badge(toneOf(outcome, score), `${name}: ${result.stopped_early ? meaningOf(outcome) : showPoints(score, best)}`)),
  );
  return [remark(detail.facts.join(" · ")), label, ...notes, reason, groups.length ? fill(element("ul", { class: "people", "aria-label": "Groups" }), groups) : ""];
}

/** @param {[string, number]} place */
function showLine([file, line]) {
  const block = [...document.querySelectorAll(".source")].find((it) => it.getAttribute("data-file") === file);
  const summary = [...document.querySelectorAll("#sources summary")].find((it) => it.textContent === file);
  if (!summary?.parentElement?.hasAttribute("open")) /** @type {HTMLElement | undefined} */ (summary)?.click();
  (block ?? summary?.parentElement)?.querySelector(`[data-line="${line}"]`)?.scrollIntoView({ block: "center" });
}

/** @type {(problem: number, run: Run, startsOpen: boolean) => HTMLElement} */
function runFold(problem, run, startsOpen) {
  const { name, tests } = report.problems[problem];
  const { place } = run;
  const title = [
    element("span", { class: "test-name" }, captioned(tests[run.test]), " ", muted(run.exception ?? "")),
    badge(toneOf(run.verdict), meaningOf(run.verdict)),
    element("span", { class: "figures muted" }, [showRunTime(run), showMemory(run.kib)].filter(Boolean).join(" · ")),
  ];
  if (printing && !hasFailed(run)) return element("div", {}, element("div", { class: "run" }, ...title), remark(run.message));
  const content = () => [
    ...(hasFailed(run) && tests[run.test].hint ? [remark(`Hint for students: ${tests[run.test].hint}`)] : []),
    ...evidenceOf(problem, run),
    remark(
      place ? button(`${place[0]}, line ${place[1]}`, () => showLine(place), { class: "link" }) : "",
      place ? " · " : "",
      `${tests[run.test].is_visible ? "Visible to" : "Hidden from"} students · `,
      link(testPlace(problem, run.test), `${tests[run.test].passed} of ${tests[run.test].run} passed it`),
    ),
  ];
  const made = fold(`test ${name} ${tests[run.test].name}`, title, startsOpen, content);
  made.firstElementChild?.classList.add("run");
  return made;
}

/** Failures come first, since they are what there is to read. */
function testList(/** @type {number} */ problem, /** @type {Run[]} */ runs) {
  const failed = runs.filter(hasFailed);
  const wanted = problemNamed(address.get("on")) === problem ? runs : failed;
  const asked = wanted.find((run) => report.problems[problem].tests[run.test].name === address.get("test"));
  const list = (/** @type {Run[]} */ some) => fill(element("div", { class: "runs" }), some.map((run) => runFold(problem, run, run === (asked ?? failed[0]))));
  const rest = Object.entries({ AC: "passed", SKIP: "skipped" }).map(([verdict, word]) => {
    const some = runs.filter((run) => run.verdict === verdict);
    return some.length ? fold(word, [`${counted(some.length, "test")} ${word}`], some.some((run) => run === asked), () => [list(some)]) : "";
  });
  return [failed.length ? element("h3", {}, `Failed ${failed.length} of ${counted(runs.length, "test")}`) : "", list(failed), ...rest];
}

/** @type {(position: number, detail: Detail) => Child[]} */
function codeCards(position, { sources = [], candidates = [], unused = [] }) {
  const files = sources.map((source, nth) => fold(`source ${nth}`, [source.name], true, () => [commentedSource(position, source, nth)]));
  const others = unused.map(([file, isSource]) => candidateCard(position, file, isSource));
  const rest = others.length && files.length ? [card("", fold("unused", [`${counted(others.length, "file")} not judged`], false, () => others))] : others;
  const cards = [...(files.length ? [card("", ...files)] : []), ...candidates.map((it) => candidateCard(position, it, true)), ...rest];
  return cards.length ? cards : [card("", element("p", { class: "empty" }, "There is no source to show."))];
}

/** Moves only the code, where that scrolls by itself. */
function scrollToFault() {
  const [sources, fault] = [document.getElementById("sources"), document.querySelector("#sources .fault")];
  if (!sources || !fault) return;
  const depth = fault.getBoundingClientRect().bottom - sources.getBoundingClientRect().top;
  if (depth > sources.clientHeight) sources.scrollBy({ top: depth - sources.clientHeight / 2 });
}

function drawResult() {
  const position = openPosition();
  if (position === undefined) return [card("Not in this report", element("p", {}, "The address names a result that this report lacks. ", link({}, "Go to its start.")))];
  const [result, detail] = [report.results[position], detailOf(position)];
  const student = isClass ? report.students[studentAt(position)] : undefined;
  lastOpened = position;
  document.title = `${whoIs(position)} · ${report.problems[result.problem].name} · ${report.title}`;
  const [problems, heading] = [element("nav", { id: "siblings", "aria-label": "Problems" }), element("div", { class: "standing" })];
  const drawGrades = () => {
    fill(heading, standing(position));
    if (isClass) fill(problems, siblings(position));
  };
  drawGrades();
  const outcome = card("", heading, ...explanations(result, detail, student), ...testList(result.problem, runsOf(detail)));
  const keys = `j and k: next and previous · ${isClass ? "[ and ]: problems · s: score · c: comment · l, or a click on a line's number: comment there · 1 to 9: rubric · Ctrl+Enter: next, from a field · " : ""}Esc: back`;
  return [
    element("div", { class: "result-head" }, resultBar(position), isClass ? problems : ""),
    element(
      "div",
      { class: "result" },
      element("div", { id: "outcome" }, isClass ? markingCard(position, drawGrades) : "", outcome),
      element("div", { id: "sources", tabindex: "0", role: "region", "aria-label": "Code" }, ...codeCards(position, detail)),
    ),
    element("p", { class: "muted keys" }, keys),
  ];
}

addView({
  name: "result",
  title: "Result",
  tab: () => listView().tab?.() ?? listView().name,
  draw: drawResult,
  opened: scrollToFault,
  keys: {
    ...Object.fromEntries(range(RUBRIC_KEYS).map((nth) => [nth + 1, () => document.getElementById(`rubric-key-${nth + 1}`)?.click()])),
    j: () => readNext(1),
    k: () => readNext(-1),
    ArrowRight: () => readNext(1),
    ArrowLeft: () => readNext(-1),
    l: commentOnLineInView,
    "Ctrl+Enter": () => stepStudent(1),
    "]": () => stepProblem(1),
    "[": () => stepProblem(-1),
    s: () => document.getElementById("mark-score")?.focus(),
    c: () => document.getElementById("mark-comment")?.focus(),
    Escape: () => goTo(listPlace()),
  },
});

