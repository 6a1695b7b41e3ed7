// Comments that point at a line of the code.

/**
 * The field for the comment at `place`, such as `main.c:7`. It goes away if it is left empty.
 * @type {(position: number, place: string) => HTMLElement}
 */
function lineComment(position, place) {
  const [student, { problem }] = [studentAt(position), report.results[position]];
  const value = valueOf(student, problem, "comment", place);
  if (printing) return element("span", { class: "line-comment" }, value);
  const attributes = { id: `line-${place}`, rows: "1", "aria-label": `Comment on ${place}`, placeholder: "The student reads this under the line" };
  const text = /** @type {HTMLTextAreaElement} */ (element("textarea", attributes, value));
  const holder = element("span", { class: "line-comment" }, text);
  text.addEventListener("input", () => {
    enter(student, problem, "comment", text.value, place);
    entered();
  });
  text.addEventListener("blur", () => (holder.hidden = !text.value.trim()));
  return holder;
}

/** @type {(position: number, line: Element) => void} */
function commentOn(position, line) {
  const place = `${line.parentElement?.dataset.file}:${line.getAttribute("data-line")}`;
  if (!line.nextElementSibling?.matches(".line-comment")) line.after(lineComment(position, place));
  const holder = /** @type {HTMLElement} */ (line.nextElementSibling);
  holder.hidden = false;
  holder.querySelector("textarea")?.focus();
}

/** The line that is selected, or else the first that is on view. */
function commentOnLineInView() {
  const [position, top] = [openPosition(), Math.max(document.getElementById("sources")?.getBoundingClientRect().top ?? 0, 0)];
  const lines = [...document.querySelectorAll(".commented > [data-line]")];
  const line = lines.find((it) => it.contains(getSelection()?.anchorNode ?? null)) ?? lines.find((it) => it.getBoundingClientRect().top >= top);
  if (line && position !== undefined) commentOn(position, line);
}

/** @type {(position: number, source: Source, nth: number) => HTMLElement} */
function commentedSource(position, source, nth) {
  const block = sourceBlock(source);
  if (!isClass) return block;
  const lines = [...block.children];
  const places = marksOf(studentAt(position), report.results[position].problem).flatMap((it) => it.line || []);
  for (const place of new Set(places)) {
    const [, file, number] = place.match(/^(?:(.*):)?\s*(\d+)$/s) ?? [];
    const isHere = file === undefined ? nth === 0 : `/${source.name}`.endsWith(`/${file}`);
    if (isHere) (lines[Number(number) - 1] ?? lines.at(-1))?.after(lineComment(position, place));
  }
  block.classList.add("commented");
  block.addEventListener("click", ({ target, clientX }) => {
    const line = /** @type {Element} */ (target);
    const isOnNumber = line.hasAttribute("data-line") && clientX - line.getBoundingClientRect().left < parseFloat(getComputedStyle(line).paddingLeft);
    if (isOnNumber) commentOn(position, line);
  });
  return block;
}

