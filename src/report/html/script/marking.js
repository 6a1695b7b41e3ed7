// The fields beside the code, in which the teacher decides.

const RUBRIC_KEYS = 9;

/** @type {Record<Field, string>} */
const FIELD_TITLES = { score: "Score", adjust: "Adjustment", days_late: "Days late", due: "Extension", file: "File", comment: "Comment", rubric: "Rubric" };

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
  const worth = worthOf(student, subject);
  if (field === "score" && worth > 0 && (numberOf(student, subject, field) ?? 0) > worth) return `This is over the maximum, ${decimal(worth)}.`;
  if (field === "due" && entriesOf(student, subject).some((it) => it.field === "due")) return "The grade follows when you leave this field and the judge has read it.";
  const isPoints = (field === "score" || field === "adjust") && valueOf(student, subject, field);
  if (isPoints && subject !== WHOLE && valueOf(student, WHOLE, "score")) return "This does not count while the total is set.";
  const hasNothingToAdjust = field === "adjust" && isPoints && subject < report.problems.length && gradeAt(positionOf(student, subject)) === null && clashesOf(student, subject).length === 0;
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
    entered();
    check();
    changed();
  });
  check();
  // On paper, a field would cut a long text short.
  const shown = printing ? element("p", { class: "message" }, control.value || "—") : control;
  return element("label", { class: `field ${field === "comment" || field === "due" ? "wide" : ""}` }, element("span", {}, title), shown, hint);
}

/** @type {(position: number, changed: () => void) => HTMLElement} */
function markingCard(position, drawGrades) {
  const [student, { problem, best }, { problems, policy }] = [studentAt(position), report.results[position], report];
  const earned = earnedAt(position);
  const doubts = element("div", { id: "doubts" });
  const drawDoubts = () => fill(doubts, [problem, ...range(policy.manual.length + 1).map((nth) => problems.length + nth)].flatMap((it) => doubtsAbout(student, it)));
  const changed = () => {
    drawDoubts();
    drawGrades();
  };
  drawDoubts();
  const outOf = (/** @type {number} */ worth) => (worth > 0 ? ` / ${decimal(worth)}` : "");
  const own = [
    markingField(student, problem, "score", `Score${outOf(best)}`, earned === null ? "" : showScore(earned, best), changed),
    markingField(student, problem, "adjust", "Adjustment", "±0", changed),
    ...policy.manual.map(({ name, worth }, nth) => markingField(student, problems.length + nth, "score", name + outOf(worth), "", changed)),
    markingField(student, problem, "comment", "Comment, which the student reads", "", changed),
    ...policy.manual.flatMap(({ name }, nth) =>
      valueOf(student, problems.length + nth, "comment") ? [markingField(student, problems.length + nth, "comment", `Comment on ${name}`, "", changed)] : [],
    ),
  ];
  const whole = () => [
    element(
      "div",
      { class: "fields" },
      markingField(student, WHOLE, "score", `Total${outOf(report.students[student].best)}`, "", changed),
      markingField(student, WHOLE, "adjust", "Adjustment", "±0", changed),
      markingField(student, WHOLE, "days_late", "Days late", "", changed),
      markingField(student, WHOLE, "due", "Extension until", "YYYY-MM-DD HH:MM", changed),
      markingField(student, WHOLE, "comment", "Comment on the whole assignment", "", changed),
    ),
  ];
  const isPressing = isDecided(student, WHOLE) || latePercent(position) === null;
  const wholeFold = printing && !isPressing ? "" : fold("whole", ["Whole assignment"], isPressing, whole);
  return element("section", { class: "card", id: "marking", "aria-label": "Marking" }, doubts, element("div", { class: "fields" }, ...own), rubricPicker(student, problem), wholeFold);
}

/** @type {(text: string, change: () => void, attributes?: Record<string, string>) => HTMLElement} */
function changeButton(text, change, attributes) {
  const act = () => {
    change();
    entered();
    redraw();
  };
  return onceButton(text, act, attributes);
}

/** @param {Mark} mark */
const markText = ({ field, value, line }) => (field === "rubric" ? (agreedItem(value)?.text ?? value) : line ? `${line}: ${value}` : value);

/** @type {(mark: Mark, value: string) => void} */
const enterOver = ({ student, subject, field, value: old, line }, value) => enter(student, subject, field, value, field === "rubric" ? old : line);

/**
 * Each clash and each mark for other sources, with the buttons that settle it.
 * @type {(student: number, subject: number) => HTMLElement[]}
 */
function doubtsAbout(student, subject) {
  /** @type {(text: string, ...buttons: Child[]) => HTMLElement} */
  const doubt = (text, ...buttons) => element("div", { class: "doubt", role: "group" }, element("p", { class: "message" }, `${subjects[subject].name} · ${text}`), ...buttons);
  const clashing = clashesOf(student, subject);
  const clashes = clashing.flatMap((field) => {
    const marks = marksOf(student, subject).filter((it) => it.field === field);
    if (field !== "rubric") {
      const choices = marks.map((it) => changeButton(`Use ${it.value}, from ${it.by}`, () => enterOver(it, it.value)));
      return [doubt(`${FIELD_TITLES[field]}: these marks clash, so there is no grade.`, ...choices)];
    }
    return marks.filter((it) => !agreedItem(it.value)).map((it) => {
      const versions = rubricItems().get(it.value) ?? [];
      const text = versions.length ? `The rubric item ${it.value} was changed in two ways, so there is no grade.` : `The rubric no longer has the item ${it.value}.`;
      return doubt(text, ...versions.map(versionButton), changeButton("Take it off", () => enterOver(it, "")));
    });
  });
  const stale = staleMarks(student, subject).filter((it) => !clashing.includes(it.field)).map((it) => {
    const choices = [changeButton("Keep it", () => enterOver(it, it.value)), changeButton("Take it back", () => enterOver(it, ""))];
    return doubt(`The work has changed since this was decided. ${FIELD_TITLES[it.field]}: ${markText(it)}`, ...choices);
  });
  return [...clashes, ...stale];
}

/** @type {(position: number, candidate: Candidate, isSource: boolean) => HTMLElement} */
function candidateCard(position, candidate, isSource) {
  const [student, { problem }, file] = [studentAt(position), report.results[position], candidate.key ?? candidate.name];
  const isChosen = valueOf(student, problem, "file") === file;
  const choose = () => enter(student, problem, "file", isChosen ? "" : file);
  const attributes = { id: `choose-${candidate.name}`, "aria-pressed": String(isChosen), class: isChosen ? "button primary" : "button" };
  const chooser = printing ? muted(isChosen ? "chosen" : "") : changeButton(isChosen ? "✓ Chosen" : "Grade this one", choose, attributes);
  return card("", element("div", { class: "toolbar" }, element("h2", {}, candidate.name), isSource ? chooser : muted("not a source that can be judged")), sourceBlock(candidate));
}

/** @type {(student: number, subject: number) => string[]} */
const paragraphsOf = (student, subject) => valueOf(student, subject, "comment").trim().split(PARAGRAPH_BREAK).filter(Boolean);

/** Text that was typed for a group, and not added. */
const groupDrafts = () =>
  namesKept("group ").flatMap((name) => {
    const draft = /** @type {?{stamp: string, text: string}} */ (recall(name));
    return draft && isOwnStamp(draft.stamp) ? [{ name, text: draft.text }] : [];
  });

/**
 * One comment for several results of a problem. It joins whatever each student has already.
 * @type {(id: string, positions: number[]) => HTMLElement}
 */
function groupComment(id, positions) {
  const [students, { problem }] = [positions.map(studentAt), report.results[positions[0]]];
  const shared = paragraphsOf(students[0], problem).filter((text) => students.every((it) => paragraphsOf(it, problem).includes(text)));
  const given = shared.map((text) => {
    const without = (/** @type {number} */ student) => paragraphsOf(student, problem).filter((it) => it !== text).join(PARAGRAPH_BREAK);
    const takeBack = changeButton("Take back", () => students.forEach((it) => enter(it, problem, "comment", without(it))));
    return element("div", { class: "given" }, element("p", { class: "note" }, text), takeBack);
  });
  const draftName = `group ${report.problems[problem].name} ${whoIs(positions[0])}`;
  const attributes = { id, rows: "1", "aria-label": "Comment for the whole group", placeholder: "One comment for the whole group" };
  const text = /** @type {HTMLTextAreaElement} */ (element("textarea", attributes, groupDrafts().find((it) => it.name === draftName)?.text ?? ""));
  text.addEventListener("input", () => {
    keep(draftName, text.value.trim() ? { stamp: report.policy.stamp, text: text.value } : null);
    drawSaving();
  });
  const add = () => {
    const paragraphs = text.value.split(PARAGRAPH_BREAK).map((it) => it.trim()).filter(Boolean);
    for (const student of students) {
      const added = paragraphs.filter((it) => !paragraphsOf(student, problem).includes(it)).join(PARAGRAPH_BREAK);
      if (added) addMark(student, problem, "comment", added, "", randomWord(), []);
    }
    keep(draftName, null);
  };
  const form = element("div", { class: "group-comment" }, text, changeButton(`Add for all ${students.length}`, add));
  return element("div", {}, form, ...given);
}

