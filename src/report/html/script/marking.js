// The fields beside the code, in which the teacher decides.

/** @type {(student: number, subject: number) => number} */
function worthOf(student, subject) {
  if (subject === WHOLE) return report.students[student].best;
  const { length } = report.problems;
  return subject < length ? report.results[positionOf(student, subject)].best : report.policy.manual[subject - length].worth;
}

/**
 * What the teacher should know of a value that can be saved.
 * @type {(student: number, subject: number, field: Field) => string}
 */
function caution(student, subject, field) {
  const [entry, worth] = [entriesOf(student, subject)[field], worthOf(student, subject)];
  const earlier = earlierValue(student, subject, field);
  if (entry && entry.work !== workOf(student, subject)) return "The work has changed since you typed this.";
  if (entry && entry.earlier !== earlier) return `decisions.csv has changed since you typed this. It has: ${earlier || "nothing"}`;
  if (field === "score" && worth > 0 && (numberOf(student, subject, field) ?? 0) > worth) return `This is over the maximum, ${decimal(worth)}.`;
  const isPoints = (field === "score" || field === "adjust") && valueOf(student, subject, field);
  if (isPoints && subject !== WHOLE && valueOf(student, WHOLE, "score")) return "This does not count while the total is set.";
  const hasNothingToAdjust = field === "adjust" && isPoints && subject < report.problems.length && gradeAt(positionOf(student, subject)) === null;
  return hasNothingToAdjust ? "There is no score to adjust yet." : "";
}

/** @type {(student: number, subject: number, field: Field, title: string, placeholder: string, changed: () => void) => HTMLElement} */
function markingField(student, subject, field, title, placeholder, changed) {
  const place = subject === WHOLE ? "whole-" : subject < report.problems.length ? "" : `manual-${subject - report.problems.length}-`;
  const attributes = { id: `mark-${place}${field}`, placeholder, autocomplete: "off" };
  const control = /** @type {HTMLInputElement} */ (field === "comment" ? element("textarea", { ...attributes, rows: "2" }) : element("input", attributes));
  const hint = element("small", { role: "status" });
  const check = () => {
    const { fault } = readTyped(field, control.value);
    control.setAttribute("aria-invalid", String(Boolean(fault)));
    hint.textContent = fault ?? caution(student, subject, field);
  };
  control.value = valueOf(student, subject, field);
  control.addEventListener("input", () => {
    enter(student, subject, field, control.value);
    keepEntries();
    check();
    changed();
  });
  check();
  // On paper, a field would cut a long text short.
  const shown = printing ? element("p", { class: "message" }, control.value || "—") : control;
  return element("label", { class: `field ${field === "comment" ? "wide" : ""}` }, element("span", {}, title), shown, hint);
}

/** @type {(position: number, changed: () => void) => HTMLElement} */
function markingCard(position, changed) {
  const [student, { problem, best }, { problems, policy }] = [studentAt(position), report.results[position], report];
  const earned = earnedAt(position);
  const outOf = (/** @type {number} */ worth) => (worth > 0 ? ` / ${decimal(worth)}` : "");
  const own = [
    markingField(student, problem, "score", `Score${outOf(best)}`, earned === null ? "" : showScore(earned, best), changed),
    markingField(student, problem, "adjust", "Adjustment", "±0", changed),
    ...policy.manual.map(({ name, worth }, nth) => markingField(student, problems.length + nth, "score", name + outOf(worth), "", changed)),
    markingField(student, problem, "comment", "Comment, which the student reads", "", changed),
  ];
  const whole = () => [
    element(
      "div",
      { class: "fields" },
      markingField(student, WHOLE, "score", `Total${outOf(report.students[student].best)}`, "", changed),
      markingField(student, WHOLE, "adjust", "Adjustment", "±0", changed),
      markingField(student, WHOLE, "days_late", "Days late", "", changed),
      markingField(student, WHOLE, "comment", "Comment on the whole assignment", "", changed),
    ),
  ];
  const isPressing = isDecided(student, WHOLE) || latePercent(position) === null;
  const wholeFold = printing && !isPressing ? "" : fold("whole", ["Whole assignment"], isPressing, whole);
  return element("section", { class: "card", id: "marking", "aria-label": "Marking" }, element("div", { class: "fields" }, ...own), wholeFold);
}

/** @type {(position: number, candidate: Source & {key?: string}) => HTMLElement} */
function candidateCard(position, candidate) {
  const [student, { problem }, file] = [studentAt(position), report.results[position], candidate.key ?? candidate.name];
  const isChosen = valueOf(student, problem, "file") === file;
  const choose = () => {
    enter(student, problem, "file", isChosen ? "" : file);
    keepEntries();
    redraw();
  };
  const attributes = { id: `choose-${candidate.name}`, "aria-pressed": String(isChosen), class: isChosen ? "button primary" : "button" };
  const chooser = printing ? muted(isChosen ? "chosen" : "") : button(isChosen ? "✓ Chosen" : "Grade this one", choose, attributes);
  return card("", element("div", { class: "toolbar" }, element("h2", {}, candidate.name), chooser), sourceBlock(candidate));
}

/** @type {(student: number, subject: number) => string[]} */
const paragraphsOf = (student, subject) => valueOf(student, subject, "comment").trim().split(PARAGRAPH_BREAK).filter(Boolean);

/**
 * One comment for several results of a problem. It joins whatever each student has already.
 * @type {(id: string, positions: number[]) => HTMLElement}
 */
function groupComment(id, positions) {
  const [students, { problem }] = [positions.map(studentAt), report.results[positions[0]]];
  /** @param {(paragraphs: string[]) => string[]} change */
  const changeAll = (change) => {
    for (const student of students) enter(student, problem, "comment", change(paragraphsOf(student, problem)).join(PARAGRAPH_BREAK));
    keepEntries();
    redraw();
  };
  const shared = paragraphsOf(students[0], problem).filter((text) => students.every((it) => paragraphsOf(it, problem).includes(text)));
  const given = shared.map((text) => {
    const takeBack = button("Take back", () => changeAll((paragraphs) => paragraphs.filter((it) => it !== text)));
    return element("div", { class: "given" }, element("p", { class: "note" }, text), takeBack);
  });
  const draftName = `comment ${report.problems[problem].name} ${whoIs(positions[0])}`;
  const attributes = { id, rows: "1", "aria-label": "Comment for the whole group", placeholder: "One comment for the whole group" };
  const text = /** @type {HTMLTextAreaElement} */ (element("textarea", attributes, String(recall(draftName) ?? "")));
  text.addEventListener("input", () => keep(draftName, text.value));
  const add = () => {
    const added = text.value.trim().split(PARAGRAPH_BREAK).map((it) => it.trim()).filter(Boolean);
    keep(draftName, "");
    changeAll((paragraphs) => [...new Set([...paragraphs, ...added])]);
  };
  const form = element("div", { class: "group-comment" }, text, button(`Add for all ${students.length}`, add));
  return element("div", {}, ...given, form);
}

