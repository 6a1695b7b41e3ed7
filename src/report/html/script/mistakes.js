// Groups of students who fail in the same way.

const MISTAKES_AT_ONCE = 20;

/** Largest first. */
const allMistakes = () => section("mistakes");

/** @type {(mistake: Mistake, nth: number) => HTMLElement} */
function mistakeCard({ problem, results, tests, smallest, description }, nth) {
  const { name, tests: names } = report.problems[problem];
  const run = smallest === null ? undefined : runAt(results[0], smallest);
  const example = run
    ? [element("h3", {}, "Smallest failing input: ", link(testPlace(problem, run.test), `test ${names[run.test].name}`)), ...evidenceOf(problem, run)]
    : [textExhibit(`Compiler output for ${whoIs(results[0])}`, detailOf(results[0]).message)];
  const failedTests = tests.length === names.length ? "Every test" : tests.map((test) => names[test].name).join(", ");
  const place = { group: String(nth + 1), test: run ? names[run.test].name : "" };
  const heading = element("div", { class: "standing" }, element("h2", {}, counted(results.length, "student")), element("span", { class: "tag" }, name), element("b", {}, description));
  const who = element("div", {}, element("h3", {}, "Who"), peopleList(results, place), groupComment(`group-comment-${nth + 1}`, results));
  const parts = element("div", { class: "halves" }, element("div", {}, ...example), who);
  return element("section", { class: "card mistake" }, heading, tests.length ? remark(`Failed: ${failedTests}`) : "", parts);
}

function drawMistakes() {
  const problem = problemNamed(address.get("on"));
  const shown = range(allMistakes().length).filter((nth) => problem < 0 || allMistakes()[nth].problem === problem);
  const rule = "A group fails the same tests with the same output or exception, or has the same compile error.";
  const toolbar = element("div", { class: "toolbar" }, problemChoice(redraw), muted(rule));
  if (shown.length === 0) return [toolbar, card("", element("p", { class: "empty" }, "No two students fail in the same way."))];
  const most = Math.max(Number(address.get("groups")) || 0, MISTAKES_AT_ONCE, shown.indexOf(Number(address.get("group")) - 1) + 1);
  const drawn = printing ? shown : shown.slice(0, most);
  const showMore = () => {
    amendAddress({ groups: String(most + MISTAKES_AT_ONCE) });
    redraw();
  };
  const more = drawn.length < shown.length ? button(`Show more (${shown.length - drawn.length} left)`, showMore, { id: "more" }) : "";
  return [toolbar, ...drawn.map((nth) => mistakeCard(allMistakes()[nth], nth)), more];
}

addView({
  name: "mistakes",
  title: "Shared mistakes",
  isOffered: isClass,
  count: () => report.mistakes,
  draw: drawMistakes,
  order: () => allMistakes()[Number(address.get("group")) - 1]?.results ?? [],
});

