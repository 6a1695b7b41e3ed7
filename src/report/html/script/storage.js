// What the browser keeps for this file between visits.

/** Chromium gives all local files one store, and two classes may have the same students' ids. */
const STORAGE_PREFIX = `judge ${location.pathname} `;

/** @type {(name: string) => unknown} */
function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

/**
 * False if the browser's settings forbid it, or the store is full.
 * @type {(name: string, value: unknown) => boolean}
 */
function keep(name, value) {
  try {
    localStorage.setItem(STORAGE_PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

