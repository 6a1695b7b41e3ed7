// The rubric: its items beside the code, and the view that changes and counts them.

/** @param {number} points */
const signed = (points) => (points === 0 ? "0" : `${points < 0 ? "−" : "+"}${decimal(Math.abs(points))}`);

/** @param {Version} version */
const versionButton = (version) => changeButton(`Use “${version.text}” ${signed(version.points)}, from ${version.by}`, () => enterItem(version));

/** @type {(text: string, points: number, problem: string) => string} Gives its id, which no other marker's new item has. */
function newItem(text, points, problem) {
  const item = [...(folded(text).match(/[a-z]+/g) ?? []).slice(0, 3), randomWord().slice(0, 4)].join("-");
  enterItem({ item, text, points, problem });
  return item;
}

/** @type {(student: number, problem: number) => void} The adjustment becomes its points, so the grade stays. */
function turnCommentIntoItem(student, problem) {
  const [text, points] = [valueOf(student, problem, "comment").trim(), numberOf(student, problem, "adjust")];
  if (!text) return byId("mark-comment").focus();
  const item = newItem(text, points ?? 0, "");
  enter(student, problem, "rubric", item, item);
  enter(student, problem, "comment", "");
  if (points !== null) enter(student, problem, "adjust", "");
}

/** @type {(student: number, problem: number) => HTMLElement} */
function rubricPicker(student, problem) {
  const name = folded(gradeCells(student, problem).problem);
  const items = [...rubricItems().values()].flatMap((versions) => versions.slice(0, 1)).filter((it) => ["", name].includes(folded(it.problem)));
  const choices = items.flatMap(({ item, text, points }, nth) => {
    const isApplied = marksIn(student, problem, "rubric", item).length > 0;
    const toggle = () => enter(student, problem, "rubric", isApplied ? "" : item, item);
    const made = changeButton("", toggle, { id: `rubric-key-${nth + 1}`, class: "rubric-item", "aria-pressed": String(isApplied) });
    made.append(element("kbd", {}, nth < RUBRIC_KEYS ? String(nth + 1) : ""), element("span", {}, text), element("b", {}, signed(points)));
    return printing && !isApplied ? [] : [made];
  });
  const title = "Makes a rubric item of the comment, with the adjustment as its points";
  const maker = changeButton("Turn the comment into a rubric item", () => turnCommentIntoItem(student, problem), { id: "make-item", class: "link muted", title });
  return element("div", { id: "rubric-picker" }, ...choices, printing ? "" : maker);
}

/** @type {(student: number, subject: number) => number} The result at which a grade is marked. */
const markedAt = (student, subject) => positionOf(student, subject < report.problems.length ? subject : 0);

/** By item, the results that have it. */
function rubricUses() {
  const marks = decidedGrades().flatMap(({ student, subject }) => marksOf(student, subject).filter((it) => it.field === "rubric"));
  return new Map([...grouped(marks, (it) => it.value)].map(([item, all]) => [item, [...new Set(all.map((it) => markedAt(it.student, it.subject)))]]));
}

/** @type {(problem: number, also?: number) => number[]} The results with work on which nothing is decided. */
const unmarkedOn = (problem, also) =>
  report.students.map((_, student) => positionOf(student, problem)).filter((position) => {
    const hasWork = !["no submission", "problem missing"].includes(report.results[position].outcome);
    return position === also || (hasWork && !marksOf(studentAt(position), problem).some((it) => it.field !== "file"));
  });

/** @type {(versions: Version[], uses: number[]) => HTMLElement} */
function itemEditor(versions, uses) {
  const [{ item, text, points, problem }] = versions;
  const users = fold(`uses ${item}`, [counted(uses.length, "use")], false, () => [peopleList(uses, { item })]);
  if (!agreedItem(item)) {
    return element("li", {}, element("div", { class: "doubt" }, element("p", {}, "This item was changed in two ways, so nobody who has it has a grade."), ...versions.map(versionButton)), users);
  }
  const words = /** @type {HTMLTextAreaElement} */ (element("textarea", { id: `item-text-${item}`, rows: "1", "aria-label": "Text" }, text));
  const number = /** @type {HTMLInputElement} */ (element("input", { id: `item-points-${item}`, value: String(points), "aria-label": "Points", autocomplete: "off" }));
  const hint = element("small", { class: "warning", role: "status" });
  const change = () => {
    const { cell, fault } = readTyped("adjust", number.value);
    const complaint = fault ?? (readTyped("comment", words.value).cell ? "" : "An item needs a text.");
    hint.textContent = complaint && `Not saved. ${complaint}`;
    if (complaint) return;
    enterItem({ item, text: words.value, points: Number(cell), problem });
    entered();
  };
  for (const control of [words, number]) control.addEventListener("input", change);
  const fields = printing ? [element("p", {}, text), element("b", {}, signed(points))] : [words, number];
  return element("li", {}, element("div", { class: "item" }, ...fields, muted(problem || "any problem")), hint, users);
}

function drawRubric() {
  const uses = rubricUses();
  const editors = [...rubricItems()].flatMap(([item, versions]) => (versions.length ? [itemEditor(versions, uses.get(item) ?? [])] : []));
  const none = element("p", { class: "empty" }, "No items yet. Open a result, type a comment, and turn it into an item.");
  const items = card("Rubric", remark("A change here reaches everyone who has the item."), editors.length ? fill(element("ul", { id: "rubric" }), editors) : none);
  const lists = report.problems.map(({ name }, problem) => {
    const left = unmarkedOn(problem);
    return element("div", {}, element("h3", {}, `${name}: ${left.length || "nobody"} unmarked`), peopleList(left, { item: "" }));
  });
  const unmarked = card("Still unmarked", remark("Those who handed in work, and have no score, adjustment, item or comment on it."), ...lists);
  return [element("div", { class: "halves" }, items, Object.assign(unmarked, { id: "unmarked" }))];
}

addView({
  name: "rubric",
  title: "Rubric",
  isOffered: isClass,
  count: () => rubricItems().size,
  draw: drawRubric,
  order: (current) => (address.get("item") ? (rubricUses().get(address.get("item") ?? "") ?? []) : unmarkedOn(report.results[current].problem, current)),
});

