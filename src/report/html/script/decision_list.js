// The list of all decisions, and how they are saved.

/** @param {{student: number, subject: number}} grade */
function decisionItem({ student, subject }) {
  const [position, marks, own] = [markedAt(student, subject), marksOf(student, subject), entriesOf(student, subject)];
  const values = marks.map((mark) => {
    const warning = readTyped(mark.field, mark.value).fault ?? caution(student, subject, mark.field);
    return element("p", { class: "message" }, muted(`${FIELD_TITLES[mark.field]} `), markText(mark), " ", muted(mark.by), " ", warning && element("span", { class: "warning" }, warning));
  });
  const state = own.length === 0 ? muted("applied") : own.every((it) => it.state === "saved") ? muted("saved") : badge("part", "unsaved");
  const takeBack = marks.length ? changeButton("Take back", () => marks.forEach((it) => enterOver(it, ""))) : "";
  const who = element("div", {}, resultLink(position, whoIs(position)), remark(subjects[subject].name));
  const what = element("div", {}, ...(marks.length ? values : [remark("Taken back")]), ...doubtsAbout(student, subject));
  return element("li", {}, who, what, element("div", { class: "steppers" }, state, takeBack));
}

function savingCard() {
  const code = (/** @type {string} */ text) => element("code", {}, text);
  const troubles = [
    faultyEntries().length > 0 && (session ? "The entries marked below are not saved until they are corrected." : "Nothing can be saved until the entries marked below are corrected."),
    pollFailure && "Start judge review again, and what you enter meanwhile is saved then.",
    server.fault,
    ...report.policy.passed_over,
  ].flatMap((it) => (it ? [element("p", { class: "warning message", role: "alert" }, it)] : []));
  const drafts = groupDrafts().map(({ name, text }) =>
    element("div", { class: "given" }, element("p", { class: "note" }, link({ view: "mistakes" }, "Typed for a group, but not added"), `: ${text}`), changeButton("Discard", () => keep(name, null))),
  );
  if (session) {
    return card("Saving", element("p", {}, "Each entry goes into ", code(`marks/${session.marker}.csv`), " as you make it. The grades, the feedback and the upload follow."), ...troubles, ...drafts);
  }
  const steps = [
    ["Press “Save my marks”. The browser downloads a file with your own entries."],
    ["Put it into ", code("marks/"), " in the results folder, or send it to whoever has that folder."],
    ["Run ", code("judge review"), " on that folder, which takes it in. It also saves entries as they are made."],
  ];
  const list = element("ol", { class: "steps" }, ...steps.map((parts) => element("li", {}, ...parts)));
  return card("Apply your decisions", element("p", {}, "What you type is only in this browser. To bring it into the grade sheets and the students' pages:"), list, ...troubles, ...drafts);
}

function drawDecisions() {
  const urgency = (/** @type {{student: number, subject: number}} */ { student, subject }) => {
    const own = entriesOf(student, subject);
    return own.some((it) => it.is_faulty) ? 3 : clashesOf(student, subject).length ? 2 : Number(own.some((it) => it.state !== "saved"));
  };
  const grades = decidedGrades().map((it) => ({ ...it, urgency: urgency(it) })).sort((a, b) => b.urgency - a.urgency);
  const list = grades.length ? firstOf(element("ul", { id: "decisions" }), grades, 200, decisionItem) : element("p", { class: "empty" }, "None yet. Open a result, and type beside its code.");
  return [savingCard(), card("Decisions", list)];
}

addView({
  name: "decisions",
  title: "Decisions",
  isOffered: isClass,
  count: () => decidedGrades().length,
  draw: drawDecisions,
  order: () => decidedGrades().map((it) => markedAt(it.student, it.subject)),
});

