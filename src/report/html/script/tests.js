// The pass rate of each test, and one test with all who failed it.

const MOST_OPEN_RATES = 600;
const entrant = isClass ? "student" : report.command === "verify" ? "solution" : "submission";

/** Rounded down, so that 100% means everyone. */
const showRate = (/** @type {PassRate} */ { passed, run }) => (run ? `${Math.floor((100 * passed) / run)}%` : "—");

/** @type {(problem: number, test: number) => HTMLElement} */
function rateItem(problem, test) {
  const rate = report.problems[problem].tests[test];
  const share = rate.run ? rate.passed / rate.run : 0;
  const parts = [
    element("span", {}, captioned(rate)),
    element("span", { class: "meter" }, bar(share)),
    element("span", { class: "number" }, showRate(rate)),
    element("span", { class: "number muted" }, `${rate.passed} of ${rate.run}`),
  ];
  return element("li", rate.run && share < 0.5 ? { class: "hard" } : {}, link(testPlace(problem, test), ...parts));
}

function drawRates() {
  const isShort = report.problems.reduce((sum, it) => sum + it.tests.length, 0) <= MOST_OPEN_RATES;
  const sort = address.get("sort") ?? "";
  /** @param {PassRate[]} tests */
  const inOrder = (tests) => {
    const key = (/** @type {number} */ test) => (tests[test].run ? ((sort === "rate" ? 1 : -1) * tests[test].passed) / tests[test].run : 2);
    return range(tests.length).sort((a, b) => (sort.endsWith("rate") ? key(a) - key(b) : 0));
  };
  const order = choice("test-order", "Order", [["", "In the order of the tests"], ["rate", "Lowest pass rate first"], ["-rate", "Highest pass rate first"]], sort, (sort) => {
    amendAddress({ sort });
    redraw();
  });
  const folds = report.problems.map(({ name, tests }, problem) =>
    fold(`rates ${name}`, [`${name} `, muted(counted(tests.length, "test"))], isShort, () => [
      fill(element("ul"), inOrder(tests).map((test) => rateItem(problem, test))),
    ]),
  );
  const rule = `A rate counts the ${entrant}s whose program ran on that test. It leaves out missing work, compile errors, skips and judge errors.`;
  return [card("Pass rate of each test", element("div", { class: "toolbar" }, order, muted(rule)), fill(element("div", { id: "rates" }), folds))];
}

/** Each result of a problem with its runs. */
const runsOn = memoized((/** @type {number} */ problem) =>
  report.results.flatMap((result, position) => (result.problem === problem ? [{ position, runs: runsOf(detailOf(position)) }] : [])),
);

function openTest() {
  const problem = problemNamed(address.get("on"));
  return { problem, test: report.problems[problem]?.tests.findIndex((it) => it.name === address.get("test")) ?? -1 };
}

/** Those who failed the open test, grouped by how, largest group first. */
function failuresOfOpenTest() {
  const { problem, test } = openTest();
  const failures = (test < 0 ? [] : runsOn(problem)).flatMap(({ position, runs }) => {
    const run = runs.find((it) => it.test === test && hasFailed(it));
    return run ? [{ position, run }] : [];
  });
  return [...grouped(failures, ({ run }) => `${run.verdict} ${run.symptom}`).values()].sort((a, b) => b.length - a.length);
}

/** @type {(problem: number, test: number) => string} */
function whatTheRateCounts(problem, test) {
  const { passed, run } = report.problems[problem].tests[test];
  const reasons = runsOn(problem).flatMap(({ position, runs }) => {
    const verdict = runs.find((it) => it.test === test)?.verdict;
    return !verdict ? [meaningOf(report.results[position].outcome)] : verdict === "SKIP" || verdict === "JE" ? [meaningOf(verdict)] : [];
  });
  const leftOut = [...grouped(reasons, (it) => it)].map(([reason, all]) => `${reason} (${all.length})`);
  return `${passed} of the ${counted(run, entrant)} whose program ran on it passed.${leftOut.length ? ` Not counted: ${leftOut.join(", ")}.` : ""}`;
}

/** @type {(problem: number, group: {position: number, run: Run}[], nth: number) => HTMLElement} */
function failureGroup(problem, group, nth) {
  const { run } = group.find((it) => it.run.exhibits) ?? group[0];
  const title = [badge(toneOf(run.verdict), meaningOf(run.verdict)), ` ${counted(group.length, entrant)} `, muted(run.exception ?? "")];
  const who = () => element("div", {}, peopleList(group.map((it) => it.position)));
  const content = () => [element("div", { class: "halves" }, element("div", {}, ...evidenceOf(problem, run, false)), who())];
  return fold(`failures ${problem} ${run.test} ${nth}`, title, true, content);
}

function drawTest() {
  const { problem, test } = openTest();
  if (test < 0) return drawRates();
  const [{ name, tests }, data] = [report.problems[problem], testData(problem, test)];
  document.title = `${name} · test ${tests[test].name} · ${report.title}`;
  /** @type {(text: string, step: number) => HTMLElement} */
  const stepper = (text, step) => button(text, () => stepTest(step), { id: step > 0 ? "next" : "previous", ...(test + step in tests ? {} : { disabled: "" }) });
  const back = Object.assign(link({ view: "tests" }, "← Tests"), { id: "back", className: "button" });
  const steps = element("div", { class: "steppers" }, stepper("‹ Previous", -1), muted(`${test + 1} of ${tests.length}`), stepper("Next ›", 1));
  const suspicion = report.attention.find(({ suspect }) => suspect?.test === test && report.results[suspect.example].problem === problem);
  const facts = [isClass && `${tests[test].is_visible ? "Visible to" : "Hidden from"} students.`, data.is_confirmed && "The reference passes it."];
  const groups = failuresOfOpenTest();
  return [
    element("div", { class: "toolbar result-bar" }, back, element("h2", {}, `${name} · test ${tests[test].name}`), steps),
    card(
      "",
      element("p", { id: "rate" }, element("b", {}, `${showRate(tests[test])} `), whatTheRateCounts(problem, test)),
      remark(facts.filter(Boolean).join(" ")),
      suspicion ? element("p", {}, badge("open", suspicion.kind), ` ${suspicion.message}`) : "",
      data.input === null ? remark("These results do not hold its input.") : "",
      element("div", { class: "pair" }, textExhibit("Input", data.input), textExhibit("The test's answer", data.answer || null)),
      wholeFiles(problem, test),
    ),
    card(
      groups.length ? "Who failed it" : "Nobody failed it",
      firstOf(element("div", { id: "failures" }), range(groups.length), MISTAKES_AT_ONCE, (nth) => failureGroup(problem, groups[nth], nth)),
    ),
  ];
}

/** @param {number} step */
function stepTest(step) {
  const { problem, test } = openTest();
  if (test >= 0 && test + step in report.problems[problem].tests) goTo(testPlace(problem, test + step));
}

addView({ name: "tests", title: "Tests", isOffered: true, draw: drawRates });
addView({
  name: "test",
  title: "Test",
  tab: () => "tests",
  draw: drawTest,
  order: () => failuresOfOpenTest().flat().map((it) => it.position),
  keys: { j: () => stepTest(1), k: () => stepTest(-1), Escape: () => goTo({ view: "tests" }) },
});

