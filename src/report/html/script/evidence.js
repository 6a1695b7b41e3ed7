// Sources, and what a test shows of a failure.

/** @type {Record<string, string>} */
const TOKEN_CLASSES = { K: "keyword", N: "literal", S: "string", C: "comment" };

/**
 * One element for each line. A highlight is a gap, a kind and a length, as source.rs writes it.
 * @param {Source} source
 */
function sourceLines({ text, highlights, faults }) {
  const lines = [element("span", { "data-line": "1" })];
  /** @type {(part: string, kind?: string) => void} */
  const add = (part, kind) =>
    part.split("\n").forEach((piece, nth) => {
      if (nth > 0) {
        lines[lines.length - 1].append("\n");
        lines.push(element("span", { "data-line": String(lines.length + 1) }));
      }
      if (piece) lines[lines.length - 1].append(kind ? element("span", { class: TOKEN_CLASSES[kind] }, piece) : piece);
    });
  let at = 0;
  for (const [, gap, kind, length] of highlights.matchAll(/([0-9a-z]+)([A-Z])([0-9a-z]+)/g)) {
    const start = at + parseInt(gap, 36);
    add(text.slice(at, start));
    at = start + parseInt(length, 36);
    add(text.slice(start, at), kind);
  }
  add(text.slice(at));
  for (const line of faults ?? []) lines[line - 1]?.classList.add("fault");
  return lines;
}

/** @param {Source} source */
const sourceBlock = (source) => fill(element("pre", { class: "lines source", "data-file": source.name }), sourceLines(source));

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
const exhibit = (title, ...content) => element("div", { class: "exhibit" }, element("h4", {}, title), ...content);

const nothing = () => element("pre", { class: "nothing" }, "(nothing)");

/** @type {(title: string, text: ?string | undefined) => Child} */
const textExhibit = (title, text) => (text == null ? "" : exhibit(title, text ? element("pre", {}, text) : nothing()));

/** @type {(title: string, kind: string, lines?: OutputLine[]) => Child} */
function outputExhibit(title, kind, lines) {
  if (!lines) return "";
  const drawn = lines.map(({ number, before, differing, after }) => {
    const line = element("span", { "data-line": String(number) }, before, differing ? element("mark", {}, differing) : "", after, "\n");
    line.classList.toggle("differs", differing !== null);
    return line;
  });
  return exhibit(title, lines.length ? element("pre", { class: `lines ${kind}` }, ...drawn) : nothing());
}

/** @type {(problem: number, run: Run, title?: string) => HTMLElement} */
function outputs(problem, { test, exhibits }, title = "Output") {
  const expected = outputExhibit(exhibits?.sought ?? "Expected", "expected", exhibits?.expected) || textExhibit("The test's answer", testData(problem, test).answer || null);
  const pieces = exhibits?.screen?.map(({ kind, text }) => element("span", { class: kind }, text));
  const screen = pieces ? exhibit("On the screen, with what was typed underlined", element("pre", { class: "screen" }, ...pieces)) : "";
  return element("div", { class: "pair" }, screen, expected, outputExhibit(title, "output", exhibits?.output));
}

/** @type {(problem: number, test: number) => Child} The page has only the start of each. */
function wholeFiles(problem, test) {
  if (!session || printing) return "";
  const encoded = (/** @type {string} */ name) => btoa(String.fromCharCode(...new TextEncoder().encode(name))).replaceAll("+", "-").replaceAll("/", "_");
  const { name, tests } = report.problems[problem];
  const opener = (/** @type {string} */ kind) =>
    element("a", { href: serverAddress(`${kind}/${encoded(name)}/${encoded(tests[test].name)}`), target: "_blank" }, `Whole ${kind}`);
  return remark(opener("input"), " · ", opener("answer"));
}

/** @type {(problem: number, run: Run, showsInput?: boolean) => Child[]} */
function evidenceOf(problem, run, showsInput = true) {
  const { message, exhibits, test } = run;
  const input = exhibits?.input ?? testData(problem, test).input;
  const readsNothing = !input && (exhibits?.given || exhibits?.is_unit_test);
  return [
    message && element("p", { class: "message" }, message),
    ...(exhibits?.given ?? []).map(([title, text]) => textExhibit(title, text)),
    showsInput && !readsNothing ? textExhibit("Input", input) : "",
    textExhibit("Dialogue (< interactor, > submission)", exhibits?.dialogue),
    showsInput || exhibits?.output || exhibits?.screen ? outputs(problem, run) : "",
    textExhibit("Error output", exhibits?.stderr),
    showsInput ? wholeFiles(problem, test) : "",
  ];
}

/** @type {(position: number, test: number) => Run | undefined} */
const runAt = (position, test) => runsOf(detailOf(position)).find((run) => run.test === test);

/** @type {(problem: number, test: number) => Place} */
const testPlace = (problem, test) => ({ view: "test", on: report.problems[problem].name, test: report.problems[problem].tests[test].name });

/** @type {(positions: number[], more?: Place) => HTMLElement} */
const peopleList = (positions, more = {}) =>
  firstOf(element("ul", { class: "people" }), positions, 15, (it) => element("li", {}, resultLinkWith(it, more, whoIs(it))));

