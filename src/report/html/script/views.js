// Views and their addresses. All that decides what is on view is in the address, after its `#`.

/**
 * @typedef {object} View
 * @property {string} name Its `view` in an address.
 * @property {string} title
 * @property {() => Child[]} draw
 * @property {boolean} [isOffered] Whether it has a tab.
 * @property {() => string} [tab] The view whose tab stands for this one.
 * @property {() => number} [count] Shown on its tab.
 * @property {(current: number) => number[]} [order] The results that "next" goes through, from one
 *   that was opened here.
 * @property {() => void} [opened] Scrolls to what matters, when the view is opened afresh.
 * @property {Record<string, () => void>} [keys] What each key does, outside a text field.
 */

/** @type {Map<string, View>} */
const views = new Map();

/** @param {View} view */
const addView = (view) => views.set(view.name, view);

let address = new URLSearchParams(location.hash.slice(1));

/** The first tab's view stands for any that is unknown. */
const viewNamed = (/** @type {?string} */ name) =>
  views.get(name ?? "") ?? /** @type {View} */ ([...views.values()].find((it) => it.isOffered));

const currentView = () => viewNamed(address.get("view"));

/** @typedef {Record<string, string>} Place The parts of an address. An empty one is left out. */

/** @param {Place} place */
const hashOf = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;

/** @type {(changes?: Place) => Place} */
const here = (changes) => ({ ...Object.fromEntries(address), ...changes });

/** @type {(place: Place, ...children: Child[]) => HTMLElement} */
const link = (place, ...children) => element("a", { href: hashOf(place) }, ...children);

/** @param {Place} place */
function goTo(place) {
  keepPlace();
  history.pushState(null, "", hashOf(place));
  followAddress();
}

/**
 * Changes the address without a step for Back, and draws nothing.
 * @param {Place} changes
 */
function amendAddress(changes) {
  const hash = hashOf(here(changes));
  address = new URLSearchParams(hash.slice(1));
  history.replaceState(history.state, "", hash);
}

/**
 * A result's address keeps that of the list from which it was opened.
 * @type {(position: number, more?: Place) => Place}
 */
function resultPlace(position, more) {
  const from = currentView().name === "result" ? (address.get("from") ?? "") : (address.get("view") ?? "");
  const problem = report.problems[report.results[position].problem].name;
  /** @type {Place} */
  const who = isClass ? { student: report.students[studentAt(position)].id } : { submission: String(position + 1) };
  return here({ view: "result", from, ...who, problem, ...more });
}

/** @type {(position: number, more: Place, ...children: Child[]) => HTMLElement} */
const resultLinkWith = (position, more, ...children) =>
  element("a", { href: hashOf(resultPlace(position, more)), "data-result": String(position) }, ...children);

/** @type {(position: number, ...children: Child[]) => HTMLElement} */
const resultLink = (position, ...children) => resultLinkWith(position, {}, ...children);

/** The result that was open last, whose link gets the focus back. */
let lastOpened = -1;

/** @type {Map<string, Place>} Each tab returns to its view as it was left. */
const lastPlaces = new Map();

/** @type {Map<string, number[]>} By address: how far the window and each pane were scrolled. */
const scrolled = new Map();

const panes = () => [...document.querySelectorAll(".scroller, #sources, .pane, aside #attention")];
const scrolls = () => [scrollY, ...panes().map((it) => it.scrollTop)];

/** @param {number[]} tops */
function scrollBack([top, ...tops]) {
  panes().forEach((pane, nth) => {
    const more = /** @type {?HTMLElement} */ (pane.querySelector("#more"));
    while (more && !more.hidden && pane.scrollHeight - pane.clientHeight < tops[nth]) more.click();
    pane.scrollTop = tops[nth] ?? 0;
  });
  scrollTo({ top });
}

/** In the history's entry, since Chromium can lose a local file's session storage at a reload. */
function keepPlace() {
  const isOnView = String(address) === String(new URLSearchParams(location.hash.slice(1)));
  if (isOnView && !printing) history.replaceState({ folds: [...unfolded], scrolls: scrolls() }, "");
}

/** @param {number[]} [tops] Where the view was left, if it has been open. */
function arrive(tops) {
  scrollBack(tops ?? [0]);
  if (!tops) currentView().opened?.();
  if (document.activeElement === document.body) focusCode();
  keepPlace();
}

/** So that the arrow keys and the space bar scroll it. */
const focusCode = () => document.getElementById("sources")?.focus({ preventScroll: true });

function drawTabs() {
  const view = currentView();
  const current = view.tab?.() ?? view.name;
  const tabs = [...views.values()].filter((it) => it.isOffered);
  const drawTab = (/** @type {View} */ { name, title, count }) => {
    const tab = link(lastPlaces.get(name) ?? { view: name }, title, count?.() ? element("small", {}, String(count())) : "");
    if (name === current) tab.setAttribute("aria-current", "page");
    return tab;
  };
  fill(byId("tabs"), tabs.map(drawTab));
}

/** Draws the view again where it stands. */
function redraw() {
  const [view, focused, tops] = [currentView(), document.activeElement?.id, scrolls()];
  takeNews();
  document.title = report.title;
  document.body.dataset.view = view.name;
  fill(byId("view"), view.draw());
  drawTabs();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  scrollBack(tops);
}

function followAddress() {
  const left = currentView();
  if (left.isOffered) lastPlaces.set(left.name, here({ view: left.name }));
  scrolled.set(String(address), scrolls());
  address = new URLSearchParams(location.hash.slice(1));
  // Back returns to where any view was left. A link does so only for a list.
  const isReturn = history.state || !currentView().opened;
  const tops = isReturn ? (scrolled.get(String(address)) ?? history.state?.scrolls) : undefined;
  redraw();
  arrive(tops);
  if (currentView().name === "result") return;
  if (left.name === "result") {
    const links = [...byId("view").querySelectorAll(`[data-result="${lastOpened}"]`)];
    /** @type {HTMLElement | undefined} */ (links.findLast((it) => it.closest("#grid")) ?? links[0])?.focus();
  }
  lastOpened = -1;
}

/** @param {KeyboardEvent} event */
function obeyKey(event) {
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
  const isMarkingKey = (event.ctrlKey || event.metaKey) && !event.altKey;
  const name = isMarkingKey ? `Ctrl+${event.key}` : isPlain && !isTyping(document.activeElement) ? event.key : "";
  const action = name === "Ctrl+s" && isClass ? save : currentView().keys?.[name];
  if (action && !event.defaultPrevented) {
    event.preventDefault();
    action();
  } else if (event.key === "Escape" && !event.isComposing) {
    /** @type {HTMLElement} */ (event.target).blur();
    focusCode();
  }
}

function setUpViews() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", followAddress);
  document.addEventListener("keydown", obeyKey);
  let top = 0;
  addEventListener("beforeprint", () => {
    [printing, top] = [true, scrollY];
    redraw();
  });
  addEventListener("afterprint", () => {
    printing = false;
    redraw();
    scrollTo({ top });
  });
  let resting = 0;
  const keepSoon = () => {
    clearTimeout(resting);
    resting = setTimeout(keepPlace, 100);
  };
  addEventListener("scroll", keepSoon, { capture: true });
  for (const kind of ["click", "beforeunload"]) addEventListener(kind, keepPlace, { capture: true });
  redraw();
  arrive(history.state?.scrolls);
}

