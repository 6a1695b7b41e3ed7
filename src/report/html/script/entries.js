// The entries that were made in this browser. Each is a row for a file of marks, and never changes
// once it may have left the browser: a later one names it in `replaces`.

/**
 * @typedef {object} Entry
 * @property {Record<string, string>} cells By the titles of the columns.
 * @property {Field | "item"} field
 * @property {string} slot What it is about. While one is typed, each key press replaces the last draft.
 * @property {string} typed
 * @property {boolean} is_faulty It cannot be saved.
 * @property {"draft" | "sent" | "saved"} state
 * @property {string} tab
 */

const randomWord = () => Math.random().toString(36).slice(2, 10).padEnd(8, "0");
const THIS_TAB = randomWord();

/** @type {Map<string, Entry>} By id. */
const entries = new Map();
/** The ids of those that the browser's store would not take. */
const unkept = new Set();

let knownIds = new Set(report.policy.known);
/** @type {Entry[]} Those that the judge has not read yet, oldest first. */
let pending = [];
/** @type {Map<string, Entry[]>} The same, by `gradeKey`. */
let pendingByGrade = new Map();
/** @type {Set<string>} */
let replacedIds = new Set();

function indexEntries() {
  pending = [...entries.values()].filter((it) => !knownIds.has(it.cells.id)).sort((a, b) => (a.cells.id < b.cells.id ? -1 : 1));
  pendingByGrade = grouped(pending, ({ cells, field }) => (field === "item" ? "" : `${cells.student}\0${cells.problem}`));
  replacedIds = new Set(pending.flatMap((it) => it.cells.replaces.split(" ")));
}

/** @param {Entry} entry */
function keepEntry(entry) {
  const { id } = entry.cells;
  entries.set(id, entry);
  if (keep(`entry ${id}`, entry)) unkept.delete(id);
  else unkept.add(id);
}

/** @param {string} id */
function dropEntry(id) {
  entries.delete(id);
  unkept.delete(id);
  keep(`entry ${id}`, null);
}

let lastTime = 0;

/**
 * Its id starts with the time, which orders comments, and with a letter, which keeps spreadsheets off it.
 * @type {(entry: Omit<Entry, "state" | "tab">, replaced: {id: string}[]) => void}
 */
function addEntry(entry, replaced) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const id = `m${lastTime.toString(36)}${randomWord()}`;
  const cells = { ...entry.cells, id, assignment: report.policy.stamp, replaces: replaced.map((it) => it.id).join(" ") };
  keepEntry({ ...entry, cells, state: "draft", tab: THIS_TAB });
  indexEntries();
}

/** @param {string} slot */
function dropDrafts(slot) {
  const drafts = pending.filter((it) => it.slot === slot && it.state === "draft" && (it.tab === THIS_TAB || it.is_faulty));
  for (const { id } of drafts.map((it) => it.cells)) {
    // Another tab may have saved it.
    if (unkept.has(id) || /** @type {?Entry} */ (recall(`entry ${id}`))?.state === "draft") dropEntry(id);
  }
  if (drafts.length > 0) indexEntries();
}

/** Whether a mark with this `assignment` is for this one. It follows record/identity.rs. */
const isOwnStamp = (/** @type {string} */ stamp) =>
  stamp.split(" ").some((word) => {
    const [name, ...traits] = word.split(":");
    const own = Object.hasOwn(report.policy.assignment, name) && report.policy.assignment[name];
    return own && (own.length === 0 || traits.length === 0 || traits.some((it) => own.includes(it)));
  });

/** Takes in what earlier visits and other tabs have entered. */
function recallEntries() {
  for (const [id, { state }] of entries) if (state === "draft" && !unkept.has(id)) entries.delete(id);
  for (const name of namesKept("entry ")) {
    const entry = /** @type {?Entry} */ (recall(name));
    if (entry && isOwnStamp(entry.cells.assignment)) entries.set(entry.cells.id, entry);
  }
  knownIds = new Set(report.policy.known);
  // Offline they stay, since each saved file may take the place of the one before.
  if (session) [...entries.keys()].filter((id) => knownIds.has(id)).forEach(dropEntry);
  indexEntries();
}

/** @param {string} text */
function csvCell(text) {
  const guarded = Number.isNaN(Number(text)) ? text.replace(/(^|;)(?=["\s]*[=+\-@])/g, "$1'") : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** @param {Entry[]} some */
function marksFile(some) {
  const { titles } = report.policy;
  const lines = [titles, ...some.map(({ cells }) => titles.map((title) => cells[title] ?? ""))];
  // Without the mark, Excel would not read it as UTF-8.
  return `\ufeff${lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("")}`;
}

