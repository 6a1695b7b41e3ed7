// The driver's end of its socket to the judge.
"use strict";

// Bound now, since a test may mock them.
const { readSync, writeSync } = require("node:fs");
const exit = process.exit.bind(process);

// The command that starts the driver moves the socket here.
const SOCKET = 9;
const LONGEST_FIELD = 4000;

/** @returns {Map<string, string[]>} */
function readPlan() {
  let received = Buffer.alloc(0);
  while (received.subarray(-2).toString() !== "\n\n") {
    const chunk = Buffer.alloc(1 << 16);
    received = Buffer.concat([received, chunk.subarray(0, readSync(SOCKET, chunk) || exit(1))]);
  }
  const lines = new Map();
  for (const line of received.toString().split("\n")) {
    const [key, value = ""] = line.split("\t");
    if (!lines.has(key)) lines.set(key, []);
    lines.get(key).push(value.replace(/\\./g, (it) => JSON.parse(`"${it}"`)));
  }
  return lines;
}

const lines = readPlan();
const secret = lines.get("secret")?.[0];
const plan = {
  framework: lines.get("framework")?.[0],
  file: lines.get("file")?.[0] ?? "",
  isListing: lines.get("action")?.[0] === "list",
  runsSkipped: lines.has("run_skipped"),
  needsStandIns: lines.has("stand_in"),
  libraries: lines.get("libraries")?.[0],
  teachers: lines.get("teacher") ?? [],
  tests: new Set(lines.get("test")),
};

/**
 * Returns once the judge has read its clocks.
 * @param {string} kind
 * @param {Record<string, string | undefined>} fields
 */
function send(kind, fields = {}) {
  let line = `${secret}\t${kind}`;
  for (const [key, value] of Object.entries(fields)) {
    const escaped = value?.slice(0, LONGEST_FIELD).replace(/[\\\t\n]/g, (it) => JSON.stringify(it).slice(1, -1));
    if (escaped !== undefined) line += `\t${key}=${escaped}`;
  }
  const bytes = Buffer.from(`${line}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(SOCKET, bytes, sent);
  if (!readSync(SOCKET, Buffer.alloc(1)) || kind === "done" || kind === "abort") exit(0);
}

module.exports = { plan, send };
