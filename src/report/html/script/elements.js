// Small pieces of the page. Text only ever enters it as text nodes and attribute values.

/** @typedef {Node | string} Child */

/** @type {(tag: string, attributes?: Record<string, string>, ...children: Child[]) => HTMLElement} */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Takes a list of any length, which spreading into arguments would not.
 * @type {(parent: HTMLElement, children: Child[]) => HTMLElement}
 */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
const card = (title, ...children) => element("section", { class: "card" }, title && element("h2", {}, title), ...children);

/** @type {(text: string, action: () => void, attributes?: Record<string, string>) => HTMLElement} */
function button(text, action, attributes = {}) {
  const made = element("button", { type: "button", class: "button", ...attributes }, text);
  made.addEventListener("click", action);
  return made;
}

/**
 * A button that changes the view, so that the second half of a double click would do something else.
 * @type {typeof button}
 */
function onceButton(text, action, attributes) {
  const made = button(text, action, attributes);
  made.addEventListener("click", (event) => event.detail > 1 && event.stopImmediatePropagation(), { capture: true });
  return made;
}

/** @param {?Element} target */
const isTyping = (target) => Boolean(target?.matches("input:not([type=radio]), textarea, select"));

/** @type {(id: string, label: string, options: [string, string][], value: string, choose: (value: string) => void) => HTMLElement} */
function choice(id, label, options, value, choose) {
  const select = /** @type {HTMLSelectElement} */ (element("select", { id, "aria-label": label }));
  fill(select, options.map(([value, text]) => element("option", { value }, text)));
  select.value = options.some((it) => it[0] === value) ? value : options[0][0];
  select.addEventListener("change", () => choose(select.value));
  return select;
}

/** True while the page is drawn for paper, where nothing can be unfolded or scrolled to. */
let printing = false;

/** @type {Map<string, boolean>} */
const unfolded = new Map(history.state?.folds);

/**
 * A fold whose content is made when it is first open. Once the reader has opened or closed it,
 * every fold with that key stays so.
 * @type {(key: string, title: Child[], startsOpen: boolean, content: () => Child[]) => HTMLElement}
 */
function fold(key, title, startsOpen, content) {
  const summary = element("summary", {}, ...title);
  const details = /** @type {HTMLDetailsElement} */ (element("details", {}, summary));
  const addContent = () => details.children.length > 1 || details.append(fill(element("div"), content()));
  details.open = printing || (unfolded.get(key) ?? startsOpen);
  if (details.open) addContent();
  summary.addEventListener("click", () => {
    addContent();
    unfolded.set(key, !details.open);
    keepPlace();
  });
  return details;
}

/**
 * The first `most` items, and a button for the rest.
 * @type {<T>(parent: HTMLElement, items: T[], most: number, draw: (item: T) => Node) => HTMLElement}
 */
function firstOf(parent, items, most, draw) {
  if (printing || items.length <= most + 1) return fill(parent, items.map(draw));
  const more = button(`Show all ${items.length}`, () => fill(parent, items.map(draw)));
  return fill(parent, [...items.slice(0, most).map(draw), element(parent.tagName === "UL" ? "li" : "p", {}, more)]);
}

/** @param {number} share From 0 to 1. */
function bar(share) {
  const made = element("i");
  made.style.setProperty("--share", String(share));
  return made;
}

/** @type {(outcome: string, score?: ?number) => string} */
function toneOf(outcome, score = 0) {
  if (outcome === "JE" || score === null) return "open";
  if (outcome === "AC") return "good";
  if (outcome === "SKIP" || !(outcome in report.meanings)) return "none";
  return score > 0 ? "part" : "bad";
}

/** @type {(tone: string, text: string) => HTMLElement} */
const badge = (tone, text) => element("span", { class: `badge ${tone}` }, text);

/** @param {string} text */
const muted = (text) => element("span", { class: "muted" }, text);

/** @type {(...children: Child[]) => HTMLElement} */
const remark = (...children) => element("p", { class: "muted" }, ...children);

/** @type {(number: number, places: number) => number} As the gradebook does; `toFixed` makes 0.61 of 0.615. */
const rounded = (number, places) => (Math.sign(number) * Math.round(Math.abs(number) * 10 ** places)) / 10 ** places;

/** @type {(number: number, places?: number) => string} */
const decimal = (number, places = 2) => String(rounded(number, places));

/** @type {(number: number, noun: string) => string} */
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Less than the best is never rounded up to it.
 * @type {(score: ?number, best: number) => string}
 */
function showScore(score, best) {
  if (score === null) return "—";
  return decimal(score >= 0 && score < best - 1e-8 * Math.max(best, 1) ? Math.min(score, Math.max(rounded(best, 2) - 0.01, 0)) : score);
}

/** @type {(score: ?number, best: number) => string} */
const showPoints = (score, best) =>
  score === null ? "no score" : showScore(score, best) + (best > 0 ? ` / ${decimal(best)}` : "");

/** @param {?number} [ms] */
const showTime = (ms) =>
  ms == null ? "" : ms < 999.5 ? `${decimal(ms, ms < 10 ? 1 : 0)} ms` : `${decimal(ms / 1000)} s`;

/** @param {Run} run */
const showRunTime = (run) => (run.was_stopped ? "≥ " : "") + showTime(run.ms);

/** @param {?number} [kib] */
const showMemory = (kib) => (kib == null ? "" : kib < 1024 ? `${kib} KB` : `${decimal(kib / 1024, 1)} MB`);

