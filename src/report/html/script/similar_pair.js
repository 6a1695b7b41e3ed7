// Two similar programs side by side, with their matching lines joined.

/**
 * @typedef {[file: string, first: number, last: number]} MatchedLines
 * @typedef {{matches: [MatchedLines, MatchedLines][], shared_text: string[]}} PairEvidence
 * @typedef {{pane: HTMLElement, stretches: HTMLElement[][]}} Side With the lines of each match.
 */

const MATCH_COLOURS = 5;
const RIBBON_WIDTH = 48;

function openPair() {
  const found = similarities().find((it) => it.problem === address.get("among"));
  const isOpen = (/** @type {SimilarPair} */ { authors: [a, b] }) =>
    found?.authors[a].id === address.get("a") && found.authors[b].id === address.get("b");
  const rank = found?.pairs.findIndex(isOpen) ?? -1;
  return found && rank >= 0 ? { found, rank } : undefined;
}

/** @param {number} step */
function stepPair(step) {
  const open = openPair();
  const pair = open?.found.pairs[open.rank + step];
  if (open && pair) goTo(pairPlace(open.found, pair));
}

/** @type {(author: Author) => Source[]} */
function sourcesOfAuthor({ result, sources }) {
  if (sources !== null) return JSON.parse(linesOf("similar-sources")[sources]);
  return result === null ? [] : (detailOf(result).sources ?? []);
}

/** @type {(author: Author, matches: MatchedLines[]) => Side} */
function drawSide(author, matches) {
  const files = new Map(sourcesOfAuthor(author).map((source) => [source.name, sourceBlock(source)]));
  const lines = new Map([...files].map(([name, block]) => [name, /** @type {HTMLElement[]} */ ([...block.children])]));
  const stretches = matches.map(([file, first, last], nth) => {
    const own = lines.get(file)?.slice(first - 1, last) ?? [];
    for (const line of own) Object.assign(line.dataset, { match: String(nth), colour: String(nth % MATCH_COLOURS) });
    // The number tells which stretches belong together where colour and ribbons do not.
    if (own[0]) own[0].dataset.starts = `${own[0].dataset.starts ?? ""} ${nth + 1}`.trim();
    return own;
  });
  const pane = element("div", { class: "pane", tabindex: "0", role: "region", "aria-label": authorName(author) });
  return { pane: fill(pane, [...files].flatMap(([name, block]) => [element("h4", {}, name), block])), stretches };
}

/**
 * Draws a ribbon for each match, again whenever a side scrolls or changes size.
 * @type {(sides: Side[]) => Element}
 */
function ribbonsBetween(sides) {
  const svg = (/** @type {string} */ tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const canvas = svg("svg");
  canvas.setAttribute("aria-hidden", "true");
  const ribbons = sides[0].stretches.map((_, nth) => {
    const ribbon = svg("path");
    Object.assign(ribbon.dataset, { match: String(nth), colour: String(nth % MATCH_COLOURS) });
    return canvas.appendChild(ribbon);
  });
  const place = () => {
    const origin = canvas.getBoundingClientRect().top;
    const ends = (/** @type {HTMLElement[]} */ lines) =>
      [lines[0].getBoundingClientRect().top, lines[lines.length - 1].getBoundingClientRect().bottom].map((y) => y - origin);
    const shapes = ribbons.map((_, nth) => {
      const stretches = sides.map((side) => side.stretches[nth]);
      if (stretches.some((lines) => lines.length === 0)) return "";
      const [[top, bottom], [otherTop, otherBottom]] = stretches.map(ends);
      const [middle, right] = [RIBBON_WIDTH / 2, RIBBON_WIDTH];
      return `M0 ${top}C${middle} ${top} ${middle} ${otherTop} ${right} ${otherTop}V${otherBottom}C${middle} ${otherBottom} ${middle} ${bottom} 0 ${bottom}Z`;
    });
    ribbons.forEach((ribbon, nth) => ribbon.setAttribute("d", shapes[nth]));
  };
  const observer = new ResizeObserver(place);
  for (const { pane } of sides) {
    pane.addEventListener("scroll", place);
    observer.observe(pane);
  }
  return canvas;
}

/**
 * Scrolls a match to the same height on both sides, where `anchor` has it or else near the top.
 * @type {(sides: Side[], nth: number, anchor?: Side) => void}
 */
function alignMatch(sides, nth, anchor) {
  const offsetIn = (/** @type {Side} */ { pane, stretches }) =>
    (stretches[nth]?.[0] ?? pane).getBoundingClientRect().top - pane.getBoundingClientRect().top;
  const wanted = anchor ? offsetIn(anchor) : 40;
  for (const side of sides) {
    side.pane.scrollTop += offsetIn(side) - wanted;
    for (const line of side.pane.querySelectorAll(".chosen")) line.classList.remove("chosen");
    for (const line of side.stretches[nth] ?? []) line.classList.add("chosen");
  }
}

/** @type {(authors: Author[], evidence: PairEvidence) => Child[]} */
function sideBySide(authors, { matches }) {
  const sides = authors.map((author, side) => drawSide(author, matches.map((it) => it[side])));
  const titles = authors.map((author) =>
    element("h3", {}, author.result === null ? authorName(author) : resultLink(author.result, authorName(author)), earlierTag(author)));
  const both = element("div", { id: "side-by-side" }, titles[0], sides[0].pane, ribbonsBetween(sides), titles[1], sides[1].pane);
  both.addEventListener("click", (event) => {
    const clicked = /** @type {Element} */ (event.target).closest("[data-match]");
    if (clicked) alignMatch(sides, Number(clicked.getAttribute("data-match")), sides.find((it) => it.pane.contains(clicked)));
  });
  const isShown = (/** @type {number} */ nth) => sides.every((side) => side.stretches[nth].length > 0);
  const jumps = range(matches.length).filter(isShown).map((nth) => {
    const title = `Lines ${matches[nth].map(([, first, last]) => `${first}–${last}`).join(" and ")}`;
    return button(String(nth + 1), () => alignMatch(sides, nth), { "data-colour": String(nth % MATCH_COLOURS), title });
  });
  const cut = matches.length - jumps.length;
  const count = muted(matches.length ? "Matches:" : "They share only scattered tokens, and no longer stretch.");
  const beyond = cut ? muted(`${cut} more beyond the part of the sources that this page holds`) : "";
  return [fill(element("div", { id: "matches", class: "toolbar" }), [count, ...jumps, beyond]), both];
}

function drawPair() {
  const open = openPair();
  const back = link({ view: "similar", on: address.get("on") ?? "" }, "All similar programs");
  if (!open) return [card("Not in this report", element("p", {}, "The address names a pair that this report lacks. ", back))];
  const { found, rank } = open;
  const pair = found.pairs[rank];
  const authors = pair.authors.map((it) => found.authors[it]);
  /** @type {PairEvidence} */
  const evidence = JSON.parse(linesOf("similar-evidence")[pair.evidence]);
  document.title = `${authors.map(authorName).join(" and ")} · ${found.problem} · ${report.title}`;
  const step = (/** @type {string} */ text, /** @type {number} */ by) =>
    button(text, () => stepPair(by), { id: `pair-${text.toLowerCase()}`, ...(found.pairs[rank + by] ? {} : { disabled: "" }) });
  const title = element("h2", { id: "pair-title" }, `${likeness(pair)} similar`, element("span", { class: "tag" }, found.problem));
  const steppers = element("div", { class: "steppers" }, step("Previous", -1), muted(`${rank + 1} of ${found.pairs.length}`), step("Next", 1));
  const texts = evidence.shared_text.map((text) => element("li", {}, element("code", {}, text)));
  const shared = texts.length ? [element("h3", {}, "Comments and strings that both have, and few others"), element("ul", { id: "shared-text" }, ...texts)] : [];
  return [
    element("div", { class: "toolbar" }, title, back, steppers),
    pair.is_weak ? element("p", { class: "note" }, `Weak evidence. ${WEAK_EVIDENCE}`) : "",
    card("", ...sideBySide(authors, evidence), ...shared),
    remark(`A match is the same code but for names, literals and layout. ${SIMILAR_CAUTION}`),
    element("p", { class: "muted keys" }, "Click a match to line it up · j and k: next and previous pair · Esc: back"),
  ];
}

addView({
  name: "pair",
  title: "Similar",
  tab: () => "similar",
  draw: drawPair,
  opened: () => /** @type {?HTMLElement} */ (document.querySelector("#matches button"))?.click(),
  keys: {
    j: () => stepPair(1),
    k: () => stepPair(-1),
    Escape: () => goTo({ view: "similar", on: address.get("on") ?? "" }),
  },
});

