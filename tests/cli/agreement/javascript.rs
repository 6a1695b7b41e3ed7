//! node:test and Jest.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Own, Suite, agree};
use crate::common::{Outcome, Workspace};
use crate::javascript_suites::jest_libraries;

const SETTINGS: &str = "unit_tests = ['it.test.js']\nrun_skipped = false\ntime_limit = '5s'";
const CALC: &[(&str, &str)] = &[(
    "calc.js",
    "exports.half = (n) => Math.round(n / 2);
exports.later = (ms) => new Promise((done) => setTimeout(done, ms));",
)];

const NODE: &str = "const { test, describe, it, before, beforeEach } = require('node:test');
const assert = require('node:assert');
const { half, later } = require('./calc');
const seen = [];
test('z saves', () => { seen.push(half(4)); });
test('a loads', async () => { await later(5); assert.deepStrictEqual(seen, [2]); });
test('wrong', () => assert.strictEqual(half(5), 2));
test('throws', () => half.nothing());
test('calls back', (t, done) => setTimeout(done, 1));
test('mocks', (t) => { t.mock.method(Math, 'round', () => 7); assert.equal(half(1), 7); });
test('subtests', async (t) => { await t.test('a', () => {}); await t.test('b', () => assert.ok(false)); });
test('slow', { timeout: 20 }, () => later(300));
test.skip('skipped', () => {});
test.todo('known', () => assert.ok(false));
for (const n of [2, 3]) test(`even ${n}`, () => assert.equal(half(n) * 2, n));
describe('outer', () => {
  let value;
  beforeEach(() => { value = 8; });
  it('fresh', () => assert.equal(half(value--), 4));
  describe('inner', () => { it('deep', async () => assert.equal(value, 8)); });
  describe.skip('off', () => { before(() => process.exit(3)); it('never', () => {}); });
});
describe('broken', () => { before(() => half.nothing()); it('first', () => {}); it('second', () => {}); });
";
const NODE_REPORTER: &str = "module.exports = async function* (events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (!/test:(pass|fail)/.test(type) || data.details.type === 'suite') continue;
    if (data.nesting && titles[0] === 'subtests') continue;
    yield `${data.skip || data.todo ? 'none' : type} ${titles.slice(0, data.nesting + 1).join('.')}\\n`;
  }
};";

const JEST: &str = "const { half, later } = require('./calc');
const seen = [];
test('z saves', () => { seen.push(half(4)); });
test('a loads', async () => { await later(5); expect(seen).toEqual([2]); });
test('wrong', () => expect(half(5)).toBe(2));
test('throws', () => half.nothing());
test('counts', () => { expect.assertions(1); });
test('timers', () => { jest.useFakeTimers(); const over = later(9000); jest.runAllTimers(); jest.useRealTimers(); return over; });
test('slow', () => later(300), 20);
test('same', () => expect(half(4)).toMatchSnapshot());
test('changed', () => expect(half(5)).toMatchSnapshot());
xtest('skipped', () => {});
test.todo('later');
test.failing('known', () => expect(1).toBe(2));
test.each([2, 3])('even %i', (n) => expect(half(n) * 2).toBe(n));
describe('outer', () => {
  let value;
  beforeEach(() => { value = 8; });
  it('fresh', () => expect(half(value--)).toBe(4));
  describe('inner', () => { it('deep', async () => expect(value).toBe(8)); });
  describe.skip('off', () => { beforeAll(() => process.exit(3)); it('never', () => {}); });
});
describe('broken', () => { beforeAll(() => half.nothing()); it('first', () => {}); it('second', () => {}); });
";
const SNAPSHOTS: &str = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing
exports[`same 1`] = `2`;
exports[`changed 1`] = `2`;
";

fn own(word: &str) -> Own {
    match word {
        "test:pass" | "passed" => Own::Passed,
        "test:fail" | "failed" => Own::Failed,
        _ => Own::LeftOut,
    }
}

#[test]
#[ignore = "needs node"]
fn node_agrees_on_every_test() {
    let suite = Suite {
        name: "node:test",
        settings: SETTINGS,
        files: &[("it.test.js", NODE)],
        submission: CALC,
    };
    agree(&suite, |folder| {
        let mut node = folder.write("reporter.cjs", NODE_REPORTER).program("node");
        let report =
            Outcome::of(node.args(["--test", "--test-reporter=./reporter.cjs", "it.test.js"]));
        let lines = report.stdout.lines().filter_map(|it| it.split_once(' '));
        lines.map(|(word, name)| (format!("it.test/{name}"), own(word))).collect()
    });
}

fn jest(folder: &Workspace) -> BTreeMap<String, Own> {
    let mut node = folder.write("package.json", "{}").program("node");
    let report =
        Outcome::of(node.arg(jest_libraries().join("jest/bin/jest.js")).args(["--ci", "--json"]));
    let report: Value = serde_json::from_str(&report.stdout).expect(&report.stderr);
    let row = |test: &Value| {
        let titles = test["ancestorTitles"].as_array().unwrap().iter().chain([&test["title"]]);
        let name = Vec::from_iter(titles.map(|it| it.as_str().unwrap())).join(".");
        let name = name.replace("even 2", "even %i[1]").replace("even 3", "even %i[2]");
        let word = if test["failing"] == true { "" } else { test["status"].as_str().unwrap() };
        (format!("it.test/{name}"), own(word))
    };
    report["testResults"][0]["assertionResults"].as_array().unwrap().iter().map(row).collect()
}

#[test]
#[ignore = "needs node and Jest"]
fn jest_agrees_on_every_test() {
    let config = format!("[frameworks.jest]\npaths = [{:?}]", jest_libraries());
    let files = &[
        ("it.test.js", JEST),
        ("__snapshots__/it.test.js.snap", SNAPSHOTS),
        ("../../config/judge/config.toml", &config),
    ];
    agree(&Suite { name: "Jest", settings: SETTINGS, files, submission: CALC }, jest);
}
