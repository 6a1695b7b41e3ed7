// What needs attention, in full and as a summary beside the grid.

/** A list longer than this starts folded. */
const LONGEST_OPEN_LIST = 4;
const ITEMS_AT_ONCE = 100;

/** @type {Record<string, string>} */
const LEVEL_TONES = { error: "bad", warning: "part", advice: "none" };

const attentionKinds = () => grouped(report.attention, (item) => item.kind);

/** @type {(item: Item, isBrief: boolean) => HTMLElement} */
function attentionItem({ kind, about, message, result, suspect, action }, isBrief) {
  const text = element("p", { class: "message muted" }, message);
  const opener = (/** @type {string} */ title) => (result === null ? title : resultLinkWith(result, { from: "attention", kind }, title));
  const settler = action && result !== null && !isBrief ? element("p", {}, Object.assign(opener(action), { className: "button" })) : "";
  if (!suspect) return element("li", {}, opener(about), text, settler);
  const [{ problem }, run] = [report.results[suspect.example], isBrief ? undefined : runAt(suspect.example, suspect.test)];
  const both = run ? [textExhibit("Input", testData(problem, run.test).input), outputs(problem, run, "Most students' output")] : [];
  return element("li", {}, link(testPlace(problem, suspect.test), `${about} · test ${report.problems[problem].tests[suspect.test].name}`), text, ...both);
}

/** @param {boolean} isBrief */
function attentionFolds(isBrief) {
  const folds = [...attentionKinds()].map(([kind, items]) => {
    const list = () => [firstOf(element("ul"), items, ITEMS_AT_ONCE, (item) => attentionItem(item, isBrief && !printing))];
    const level = items[0].finding?.level;
    const title = [level ? badge(LEVEL_TONES[level], kind) : kind, element("span", {}, ` ${items.length}`)];
    return fold(`attention ${isBrief} ${kind}`, title, !isBrief || items.length <= LONGEST_OPEN_LIST, list);
  });
  return folds.length ? folds : [remark("Nothing.")];
}

const attentionTitle = isClass ? "Needs attention" : "Findings";

const attentionCard = (isBrief = true) => Object.assign(card(attentionTitle, ...attentionFolds(isBrief)), { id: "attention" });

addView({
  name: "attention",
  title: attentionTitle,
  isOffered: report.command !== "verify",
  count: () => report.attention.length,
  draw: () => [attentionCard(false)],
  order: () => (attentionKinds().get(address.get("kind") ?? "") ?? []).flatMap(({ result }) => result ?? []),
});

