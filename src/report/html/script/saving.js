// Gets the entries out of the browser: to `judge review` as they are made, or else as a file.

/** A pause in typing, after which the entry is sent. */
const PAUSE_MS = 250;
const POLL_MS = 1000;
const MOST_SENT_AT_ONCE = 500;

/** @type {{version: string, fault: ?string, is_judging: boolean}} */
let server = { version: "none", fault: null, is_judging: false };
/** Why the last entries were not taken, and why the server gave no news. */
let [sendFailure, pollFailure] = ["", ""];
/** @type {{summary?: Summary, areWaiting: boolean}} What others did, until it can be shown. */
let news = { areWaiting: false };
let [pause, isSending, isPressed] = [0, false, false];

const unsavedEntries = () => pending.filter((it) => it.state !== "saved");
const faultyEntries = () => pending.filter((it) => it.is_faulty);

/** @type {(some: Entry[], state: Entry["state"]) => void} */
function setState(some, state) {
  for (const entry of some) keepEntry({ ...entry, state });
  indexEntries();
}

/** A server that was started again has a new secret, which its own tab leaves for the others. */
const serverAddress = (/** @type {string} */ route) => `${recall("server") ?? location.pathname}${route}`;

/** @type {(route: string, options?: RequestInit) => Promise<string>} */
async function ask(route, options) {
  const reply = await fetch(serverAddress(route), { ...options, signal: AbortSignal.timeout(10_000) }).catch(() => null);
  if (!reply || reply.status === 403) throw new Error("judge review is not running");
  const text = await reply.text();
  if (!reply.ok) throw new Error(text);
  return text;
}

const failureOf = (/** @type {unknown} */ error) => /** @type {Error} */ (error).message;

async function sendEntries() {
  // Another tab's draft is left to that tab, unless it seems to be closed.
  const isDue = (/** @type {Entry} */ it) => it.tab === THIS_TAB || Date.now() - parseInt(it.cells.id.slice(1, -8), 36) > POLL_MS;
  const batch = unsavedEntries().filter((it) => !it.is_faulty && isDue(it)).slice(0, MOST_SENT_AT_ONCE);
  if (isSending || batch.length === 0) return;
  isSending = true;
  setState(batch, "sent");
  const body = JSON.stringify(batch.map((it) => it.cells));
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: body.length < 15_000 };
  sendFailure = await ask("entries", request).then(() => "", failureOf);
  isSending = false;
  if (!sendFailure) {
    setState(batch, "saved");
    pollFailure = "";
    if (!pause) sendEntries();
  }
  drawSaving();
}

async function poll() {
  if (!pause) await sendEntries();
  try {
    const [state, summary] = JSON.parse(await ask(`state/${server.version}`));
    [server, pollFailure] = [state, ""];
    if (summary) news = { summary, areWaiting: true };
  } catch (error) {
    pollFailure = failureOf(error);
  }
  showNews();
  drawSaving();
  setTimeout(poll, POLL_MS);
}

const isOtherEdition = () => Boolean(news.summary && news.summary.edition !== report.edition);

/** Only just before the view is drawn: an entry replaces what was on view, and nothing else. */
function takeNews() {
  if (!news.areWaiting || isOtherEdition()) return;
  Object.assign(report, news.summary);
  news = { areWaiting: false };
  recallEntries();
}

/** Waits while the reader is in the middle of something. */
function showNews() {
  if (!news.areWaiting || isPressed || isTyping(document.activeElement) || getSelection()?.toString()) return;
  if (isOtherEdition()) {
    if (unsavedEntries().every((it) => it.is_faulty)) {
      keepPlace();
      history.replaceState(history.state, "", serverAddress(location.hash));
      location.reload();
    }
    return;
  }
  const ids = (/** @type {{id: string}[]} */ all) => all.map((it) => it.id).sort();
  const marks = () => decidedGrades().flatMap((it) => ids(marksOf(it.student, it.subject)));
  const totals = () => report.students.map((_, student) => totalOf(student));
  const showsAuthors = currentView().name !== "result" || document.querySelector(".doubt");
  const lists = () => showsAuthors && [report.attention, pending.length];
  const onView = () => JSON.stringify([marks(), [...rubricItems().values()].map(ids), totals(), lists()]);
  const before = onView();
  takeNews();
  if (onView() !== before) redraw();
  drawHeader();
}

function entered() {
  drawHeader();
  if (!session) return;
  clearTimeout(pause);
  pause = setTimeout(sendNow, isTyping(document.activeElement) ? PAUSE_MS : 0);
}

function sendNow() {
  clearTimeout(pause);
  pause = 0;
  sendEntries();
}

/** Each browser's file has a name of its own, so that it cannot take the place of another marker's. */
function fileName() {
  const name = String(recall("file name") ?? `marks-${THIS_TAB.slice(0, 5)}.csv`);
  keep("file name", name);
  return name;
}

function saveFile() {
  if (faultyEntries().length > 0) return goTo({ view: "decisions" });
  const all = [...entries.values()].sort((a, b) => (a.cells.id < b.cells.id ? -1 : 1));
  const href = URL.createObjectURL(new Blob([marksFile(all)], { type: "text/csv" }));
  element("a", { href, download: session ? `marks-${randomWord()}.csv` : fileName() }).click();
  setState(unsavedEntries(), session ? "sent" : "saved");
  drawSaving();
  if (currentView().name === "decisions") redraw();
}

const save = () => (session ? sendNow() : saveFile());

/** @returns {[text: string, isTrouble: boolean]} */
function savingState() {
  const [unsaved, faulty] = [new Set(unsavedEntries().map((it) => it.slot)).size, faultyEntries().length];
  const failure = pollFailure || (unsaved > faulty && sendFailure);
  const lost = unsavedEntries().some((it) => unkept.has(it.cells.id));
  if (failure) return [`${failure}${unsaved ? `; ${unsaved} unsaved, ${lost ? "and lost on reload" : "kept in this browser"}` : ""}`, true];
  if (faulty) return [`${faulty} to correct`, true];
  if (unsaved) return [session ? "Saving…" : `${unsaved} unsaved${lost ? ", and lost on reload" : ""}`, false];
  if (groupDrafts().length > 0) return [`${counted(groupDrafts().length, "group comment")} not added yet`, true];
  if (!session) return [pending.length ? "Saved; see how to apply it" : "", false];
  if (server.fault) return ["Saved, but the grades are not current", true];
  return [server.is_judging ? "Saved; judging the chosen file…" : `Saved as ${session.marker}`, false];
}

let drawnState = "";

function drawSaving() {
  const [text, isTrouble] = isClass ? savingState() : ["", false];
  const offersFile = session ? isTrouble && unsavedEntries().some((it) => !it.is_faulty) : pending.length > 0;
  // Drawn anew between press and release, the button would not be clicked.
  if (drawnState === `${text} ${offersFile}`) return;
  drawnState = `${text} ${offersFile}`;
  const status = text && Object.assign(link({ view: "decisions" }, text), { className: isTrouble ? "warning" : "" });
  const saver = button("Save my marks", saveFile, { id: "save", class: unsavedEntries().length ? "button primary" : "button" });
  fill(byId("saving"), [status, offersFile ? saver : ""]);
}

function setUpSaving() {
  recallEntries();
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(`${STORAGE_PREFIX}entry `) || news.areWaiting) return;
    news.areWaiting = true;
    setTimeout(showNews, PAUSE_MS);
  });
  addEventListener("pointerdown", () => (isPressed = true));
  for (const kind of ["pointerup", "pointercancel", "focusout"]) {
    addEventListener(kind, () => {
      isPressed &&= kind === "focusout";
      setTimeout(showNews);
    });
  }
  addEventListener("beforeunload", (event) => {
    if (session) sendNow();
    if (unsavedEntries().some((it) => unkept.has(it.cells.id))) event.preventDefault();
  });
  if (!session) return;
  keep("server", location.pathname);
  poll();
}

