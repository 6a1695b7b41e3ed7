// node:test. Its reporters hear of a test only some time after it has run, so this works on the class
// of its tests, which are asynchronous resources.
"use strict";

const { createHook } = require("node:async_hooks");
const { pathToFileURL } = require("node:url");
const { plan, send } = require("./channel.cjs");
const { abort, describe, isCalledByStudent, list, nameOf } = require("./suite.cjs");

/** @typedef {{ titles: string[], isSkipped: boolean, isTodo: boolean, name?: string }} Place */
/** @type {Map<any, Place>} The groups and their tests. A test's own subtests are part of it. */
const places = new Map();
const ended = new Set();
let isLoaded = false;

/** @param {any} test */
function isWanted(test) {
  const place = places.get(test);
  return !place || (place.name === undefined ? test.subtests.some(isWanted) : plan.tests.has(place.name));
}

function markLoaded() {
  if (!isLoaded) send("loaded");
  isLoaded = true;
}

/** @param {any} test */
function outcomeOf(test) {
  if (test.passed) return { outcome: test.skipped || test.isTodo ? "skipped" : "passed", message: test.message };
  let failed = test;
  while (failed.error?.failureType === "subtestsFailed") failed = failed.subtests.find((/** @type {any} */ it) => !it.passed);
  while (failed.error?.failureType === "cancelledByParent" && failed.parent?.error) failed = failed.parent;
  const cause = failed.error?.cause ?? failed.error;
  const otherwise = failed.error?.failureType === "testTimeoutFailure" ? "timeout" : "error";
  return { outcome: cause?.name === "AssertionError" ? "failed" : otherwise, message: describe(cause) };
}

/** @param {any} prototype */
function follow(prototype) {
  const { createSubtest, run, runHook, addReadySubtest } = prototype;
  if (![createSubtest, run, runHook, addReadySubtest].every(Boolean)) {
    send("abort", { outcome: "fault", message: `the judge cannot follow node:test in Node.js ${process.version}` });
  }

  /** @this {any} @param {any} Kind @param {any[]} given A name, options, a function and overrides. */
  prototype.createSubtest = function (Kind, ...given) {
    const outer = this.parent ? places.get(this) : { titles: [], isSkipped: false, isTodo: false };
    if (!outer || outer.name !== undefined) return createSubtest.call(this, Kind, ...given);
    // The plan alone says what is skipped.
    const isSkipped = outer.isSkipped || given.some((it) => it?.skip);
    const isTodo = outer.isTodo || given.some((it) => it?.todo);
    const unskipped = given.map((it) => (it?.skip ? { ...it, skip: false } : it));
    const isGroup = Kind.prototype !== prototype;
    const body = given.find((it) => typeof it === "function");
    const title = typeof given[0] === "string" && given[0] || body?.name || "<anonymous>";
    const titles = [...outer.titles, title];
    // A test that the student's code adds must not take the name of one of the teacher's.
    const ownName = () => (isCalledByStudent() ? "" : nameOf(titles));
    const place = { titles, isSkipped, isTodo, name: isGroup ? undefined : ownName() };
    this.concurrency = 1;
    // A group's function runs before its constructor returns.
    onCreation = (test) => places.set(test, place);
    if (plan.isListing && place.name) list(place.name, isSkipped, isTodo || !body);
    return createSubtest.call(this, Kind, ...unskipped);
  };

  /** @this {any} @param {any[]} given */
  prototype.run = function (...given) {
    const name = places.get(this)?.name;
    if (name !== undefined && plan.tests.has(name)) {
      markLoaded();
      send("start", { name });
    } else if (name !== undefined) {
      this.fn = () => {};
      this.skip();
    }
    return run.apply(this, given);
  };

  /** @this {any} @param {any[]} given */
  prototype.runHook = async function (...given) {
    if (!plan.isListing && isWanted(this)) await runHook.apply(this, given);
  };

  /** @this {any} @param {any} test */
  prototype.addReadySubtest = function (test) {
    const name = places.get(test)?.name;
    if (name !== undefined && plan.tests.has(name) && !ended.has(name)) {
      ended.add(name);
      send("end", { name, ...outcomeOf(test) });
    } else if (places.has(test) && name === undefined && test.error?.failureType === "testCodeFailure") {
      if (plan.isListing) abort(test.error.cause);
    }
    return addReadySubtest.call(this, test);
  };
}

/** @type {((test: any) => void) | undefined} */
let onCreation;

function run() {
  try {
    require("node:test");
  } catch {
    send("abort", { outcome: "missing", message: `Node.js ${process.version} is older than 18` });
  }
  let isFollowed = false;
  const init = (/** @type {number} */ _id, /** @type {string} */ type, /** @type {number} */ _cause, /** @type {object} */ test) => {
    if (type !== "Test") return;
    if (!isFollowed) follow(Object.getPrototypeOf(test));
    isFollowed = true;
    onCreation?.(test);
    onCreation = undefined;
  };
  createHook({ init }).enable();
  send("ready");
  // The runner's own handler comes first, and fails the tests that still wait.
  process.once("beforeExit", () => setImmediate(() => send("done")));
  import(pathToFileURL(plan.file).href).catch(abort);
}

module.exports = { run };
