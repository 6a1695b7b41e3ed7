// What the browser keeps for this file between visits.

/** Chromium gives all local files one store, and two classes may have the same students' ids. */
const STORAGE_PREFIX = `judge ${session?.seat ?? location.pathname} `;

/** @type {(name: string) => unknown} */
function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} start */
function namesKept(start) {
  try {
    return Object.keys(localStorage).filter((it) => it.startsWith(STORAGE_PREFIX + start)).map((it) => it.slice(STORAGE_PREFIX.length));
  } catch {
    return [];
  }
}

/**
 * Null removes it. False if the browser's settings forbid it, or the store is full.
 * @type {(name: string, value: unknown) => boolean}
 */
function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(STORAGE_PREFIX + name);
    else localStorage.setItem(STORAGE_PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

