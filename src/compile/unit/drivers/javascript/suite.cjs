// What the frameworks have in common: the names of tests, and what is said of a failure.
"use strict";

const { existsSync } = require("node:fs");
const path = require("node:path");
const { inspect, stripVTControlCharacters } = require("node:util");
const { plan, send } = require("./channel.cjs");

const FOLDER = process.cwd();
const MOST_FRAMES = 3;
/** @type {Map<string, number>} */
const uses = new Map();

/**
 * Tests with one name are numbered from the second, and cases from the first.
 * @param {string[]} titles Those of its groups, and then its own.
 */
function nameOf(titles, isCase = false) {
  const name = titles.map((it) => it.replace(/\s+/g, " ").trim()).join(".");
  const count = (uses.get(name) ?? 0) + 1;
  uses.set(name, count);
  return count > 1 || isCase ? `${name}[${count}]` : name;
}

/**
 * @param {string} name
 * @param {boolean} isSkipped
 * @param {boolean} isExpectedToFail
 */
function list(name, isSkipped, isExpectedToFail) {
  const otherwise = isExpectedToFail ? "expected" : undefined;
  send("listed", { name, left_out: isSkipped && !plan.runsSkipped ? "skipped" : otherwise });
}

/** @param {string} line */
function isOwnFrame(line) {
  return /^\s+at /.test(line) && line.includes(FOLDER) && !/\.judge|node_modules/.test(line);
}

/** Whether the nearest caller in the run's folder is no file of the teacher's. */
function isCalledByStudent() {
  const frame = new Error().stack?.split("\n").find(isOwnFrame);
  return frame !== undefined && !plan.teachers.some((it) => [it, encodeURI(it)].some((name) => frame.includes(`${FOLDER}/${name}:`)));
}

/**
 * Its message, and the lines of the student's and the teacher's that led to it.
 * @param {any} error
 */
function describe(error) {
  const stack = typeof error?.stack === "string" && error.stack;
  const whole = stripVTControlCharacters(stack || (typeof error === "string" ? error : inspect(error)));
  const isFrame = (/** @type {string} */ line) => /^\s+at /.test(line);
  const lines = whole.replaceAll(`file://${FOLDER}`, FOLDER).split("\n");
  const frames = lines.filter(isOwnFrame);
  const text = lines.filter((it) => !isFrame(it) && !it.includes(".judge/")).join("\n").trim();
  return [text, ...frames.slice(0, MOST_FRAMES)].join("\n").replaceAll(`${FOLDER}/`, "");
}

/**
 * Ends a suite whose file cannot be loaded.
 * @param {any} error
 */
function abort(error) {
  let message = describe(error);
  const absent = /Cannot find (?:module|package) '([^']+)'/.exec(message)?.[1];
  let file = absent?.startsWith(".") ? path.join(path.dirname(plan.file), absent) : absent;
  if (file && !path.extname(file)) file += ".js";
  if (absent && plan.isListing && !absent.startsWith(".") && !existsSync(absent)) {
    message += `\nIf ${absent} is a library, run \`npm install\` in the problem's folder.`;
  }
  send("abort", { outcome: /^SyntaxError/m.test(message) ? "uncompiled" : "error", message, lacks_file: file });
}

module.exports = { abort, describe, isCalledByStudent, list, nameOf };
