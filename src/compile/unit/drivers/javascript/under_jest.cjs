// Jest, in this process. This file is also its `testRunner`, which listens to jest-circus.
"use strict";

const { createRequire } = require("node:module");
const path = require("node:path");
const { plan, send } = require("./channel.cjs");
const { abort, describe, isCalledByStudent, list, nameOf } = require("./suite.cjs");

const GUARDED_GLOBALS = ["expect", "test", "it", "xtest", "xit", "describe"];
const EQUALITIES = ["toEqual", "toStrictEqual", "toMatchObject"];
const MATCHERS = Symbol.for("$$jest-matchers-object");

/** @type {Map<any, string>} The title of each test or group that `each` made, with no values in it. */
const templates = new Map();
/** @type {Map<any, string>} */
const names = new Map();
/** The tests that the student's code has added, which must not take the names of the teacher's. */
const foreign = new Set();
/** @type {(string | undefined)[]} For each group that is being defined, the `each` that is under way. */
const underWay = [undefined];
/** @type {() => string | undefined} */
let findReplaced = () => undefined;

/** @param {string} name */
function fromJest(name) {
  const jest = createRequire(path.resolve(plan.file)).resolve("jest");
  const core = createRequire(jest).resolve("@jest/core");
  const config = createRequire(core).resolve("jest-config");
  return createRequire(config)(name === "jest" ? jest : name);
}

/** @param {any} owner */
function noteTemplates(owner) {
  const each = owner?.each;
  if (!each) return;
  owner.each = (/** @type {any[]} */ ...table) => (/** @type {any[]} */ ...given) => {
    underWay[0] = String(given[0]);
    each(...table)(...given);
    underWay[0] = undefined;
  };
}

/** @param {any} global The tests' own. */
function guard(global) {
  const { matchers } = global[MATCHERS];
  for (const name of EQUALITIES) {
    const matcher = matchers[name];
    /** @this {any} @param {any} received @param {any[]} rest */
    const checked = function (received, ...rest) {
      if (typeof received?.asymmetricMatch === "function" && typeof rest[0]?.asymmetricMatch !== "function") {
        throw new Error("the code gave a matcher, which can equal anything, in place of a value");
      }
      return matcher.call(this, received, ...rest);
    };
    matchers[name] = Object.assign(checked, matcher);
  }
  const kept = [...GUARDED_GLOBALS.map((it) => [global, it]), ...Object.keys(matchers).map((it) => [matchers, it])];
  const originals = kept.map(([owner, key]) => owner[key]);
  findReplaced = () => kept.find(([owner, key], index) => owner[key] !== originals[index])?.[1];
}

/**
 * Names the tests, and skips all but the plan's. Tells whether any is left.
 * @param {any} group
 * @param {{ titles: string[], isSkipped: boolean, isChosen: boolean, isCase: boolean }} outer
 * @returns {boolean}
 */
function choose(group, outer) {
  let isAnyWanted = false;
  for (const child of group.children) {
    const titles = [...outer.titles, templates.get(child) ?? String(child.name)];
    const isSkipped = outer.isSkipped || child.mode === "skip";
    const isChosen = outer.isChosen || child.mode === "only";
    const isCase = outer.isCase || templates.has(child);
    let isWanted = false;
    if (child.children) {
      isWanted = choose(child, { titles, isSkipped, isChosen, isCase });
    } else if (!foreign.has(child)) {
      const name = nameOf(titles, isCase);
      if (plan.isListing) list(name, isSkipped || !isChosen, child.mode === "todo" || child.failing);
      isWanted = plan.tests.has(name);
      if (isWanted) names.set(child, name);
      child.concurrent = false;
    }
    child.mode = isWanted ? undefined : "skip";
    isAnyWanted ||= isWanted;
  }
  return isAnyWanted;
}

/** @param {any} test */
function outcomeOf(test) {
  const replaced = findReplaced();
  if (replaced) return { outcome: "tampered", message: `the code has replaced Jest's \`${replaced}\`` };
  if (!test.errors.length) return { outcome: "passed" };
  const error = Array.isArray(test.errors[0]) ? test.errors[0][0] ?? test.errors[0][1] : test.errors[0];
  const message = describe(error).replace(/^Error: (?=expect)/, "");
  if (/^(Error: )?Exceeded timeout/.test(message)) return { outcome: "timeout", message };
  const isAssertion = error?.matcherResult || error?.name === "AssertionError" || message.startsWith("expect");
  return { outcome: isAssertion ? "failed" : "error", message };
}

/**
 * @param {any} event
 * @param {any} state
 * @param {any} environment
 */
function hear(event, state, environment) {
  const name = names.get(event.test);
  if (event.name === "setup") {
    for (const it of [event.runtimeGlobals.test, event.runtimeGlobals.describe]) {
      [it, it.skip, it.only, it.concurrent, it.failing].forEach(noteTemplates);
    }
    guard(environment.global);
  } else if (event.name === "add_test") {
    const test = state.currentDescribeBlock.children.at(-1);
    if (underWay[0] !== undefined) templates.set(test, underWay[0]);
    if (isCalledByStudent()) foreign.add(test);
  } else if (event.name === "start_describe_definition") {
    if (underWay[0] !== undefined) templates.set(state.currentDescribeBlock, underWay[0]);
    underWay.unshift(undefined);
  } else if (event.name === "finish_describe_definition") {
    underWay.shift();
  } else if (event.name === "run_start") {
    send("loaded");
    choose(state.rootDescribeBlock, { titles: [], isSkipped: false, isChosen: !state.hasFocusedTests, isCase: false });
    state.hasFocusedTests = false;
    if (plan.isListing) send("done");
  } else if (event.name === "test_start" && name !== undefined && event.test.invocations === 1) {
    send("start", { name });
  } else if (event.name === "test_done" && name !== undefined) {
    const retries = Number(environment.global[Symbol.for("RETRY_TIMES")] ?? 0);
    const isRetried = event.test.errors.length && event.test.invocations <= retries;
    // Otherwise Jest tries it again only after the other tests of its group.
    if (isRetried && environment.global[Symbol.for("RETRY_IMMEDIATELY")]) return;
    names.delete(event.test);
    send("end", { name, ...outcomeOf(event.test) });
  } else if (event.name === "run_finish") {
    send("done");
  }
}

/** @param {any[]} given The settings for all projects, those for this one, the environment, and more. */
async function testRunner(...given) {
  const environment = given[2];
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    hear(event, state, environment);
    return own?.(event, state);
  };
  const circus = fromJest("jest-circus/runner");
  return (circus.default ?? circus)(...given).catch(abort);
}

async function run() {
  let jest;
  try {
    jest = fromJest("jest");
  } catch {
    return send("abort", { outcome: "missing", message: "`npm install` has not put it in the problem's node_modules" });
  }
  const hasSettings = plan.teachers.some((it) => /^(package\.json|jest\.config\.\w+)$/.test(it));
  const options = {
    _: [plan.file],
    config: hasSettings ? undefined : JSON.stringify({ rootDir: process.cwd(), testRegex: "." }),
    runTestsByPath: true,
    runInBand: true,
    // A snapshot that is missing is not written, and fails.
    ci: true,
    watchman: false,
    coverage: false,
    collectCoverage: false,
    reporters: ["summary"],
    cacheDirectory: path.resolve(".judge/cache"),
    testRunner: __filename,
  };
  send("ready");
  try {
    const { results } = await jest.runCLI(options, [process.cwd()]);
    const error = results.testResults[0]?.testExecError;
    send("abort", { outcome: "fault", message: `Jest did not run ${plan.file}: ${describe(error ?? "its settings leave it out")}` });
  } catch (error) {
    send("abort", { outcome: "fault", message: describe(error) });
  }
}

module.exports = Object.assign(testRunner, { run });
