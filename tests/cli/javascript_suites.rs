//! What the judge adds to node:test and Jest: limits on each test, blame, and guards.

use std::path::PathBuf;

use crate::common::{Outcome, Workspace, each};

/// Where `.ci/run` installs Jest.
pub fn jest_libraries() -> PathBuf {
    let tools = std::env::var_os("JUDGE_CI_TOOLS").unwrap_or("/opt/judge-ci".into());
    PathBuf::from(tools).join("jest/node_modules")
}

fn problem(settings: &str, tests: &str) -> Workspace {
    let files = Workspace::new();
    files.write("p/problem.toml", format!("unit_tests = ['*.test.*']\n{settings}"));
    files.write("p/calc.test.js", tests);
    files
}

fn run(files: &Workspace, source: &str) -> Outcome {
    files.write("mine/calc.js", source).json(&["run", "mine", "-p", "p"])
}

fn verdicts(files: &Workspace, source: &str) -> String {
    each(&run(files, source).result()["tests"], "verdict").join(" ")
}

const NODE: &str = "const { test } = require('node:test');
const assert = require('node:assert/strict');
const { half } = require('./calc');
for (const n of [2, 4, 6]) test('half', () => assert.equal(half(n), n / 2));
test.skip('later', () => assert.equal(half(8), 4));
";

#[test]
#[ignore = "needs node"]
fn under_node_a_hang_or_an_exit_costs_one_test_and_cheats_earn_nothing() {
    let files = problem("run_skipped = true\ntime_limit = '500ms'", NODE);
    let erring =
        "exports.half = (n) => { while (n == 2); if (n == 6) process.exit(0); return n / 2; };";
    assert_eq!(verdicts(&files, erring), "TLE AC RE AC");
    let patching = "require('node:assert/strict').equal = () => {};
exports.half = () => console.log('ok 1 - half');";
    assert_eq!(verdicts(&files, patching), "WA WA WA WA");
    let shadowing = "require('node:test').test('half', () => {}); exports.half = () => 0;";
    assert_eq!(verdicts(&files, shadowing), "WA WA WA WA");
    assert_eq!(verdicts(&files, "exports.half = (n => ;"), "CE CE CE CE");
}

#[test]
#[ignore = "needs node"]
fn modules_are_listed_without_a_solution_and_a_missing_library_is_the_teachers() {
    let tests = "import test from 'node:test'; import assert from 'node:assert';
import { half } from './calc.mjs';
test('even', () => assert.equal(half(4), 2));
test('odd', () => assert.equal(half(5), 2));";
    let files = Workspace::new();
    files.write("p/problem.toml", "unit_tests = ['it.mjs']").write("p/it.mjs", tests);
    files.write("mine/calc.mjs", "export const half = (n) => n / 2;");
    let result = files.json(&["run", "mine", "-p", "p"]).result();
    assert_eq!(each(&result["tests"], "verdict"), ["AC", "WA"]);

    files.write("p/it.mjs", format!("import 'absent-library';\n{tests}"));
    files.judge(&["run", "mine", "-p", "p"]).exits(2).says("npm install");
}

#[test]
#[ignore = "needs node and Jest"]
fn jest_comes_from_the_teachers_libraries_and_cheats_earn_nothing() {
    let tests = "const { half } = require('./calc');
test('first', () => expect(half(2)).toEqual(1));
xtest('later', () => expect(half(4)).toBe(2));";
    let files = problem("run_skipped = true", tests);
    files.write("mine/calc.js", "").judge(&["run", "mine", "-p", "p"]).says("npm install");

    std::os::unix::fs::symlink(jest_libraries(), files.path("p/node_modules")).unwrap();
    files.write("mine/jest.config.js", "throw new Error('the student\\'s settings');");
    assert_eq!(verdicts(&files, "exports.half = (n) => n / 2;"), "AC AC");
    let patching =
        "const pass = () => ({ pass: true }); expect.extend({ toBe: pass, toEqual: pass });
exports.half = () => 0;";
    assert_eq!(verdicts(&files, patching), "WA WA");
    assert_eq!(verdicts(&files, "test('first', () => {}); exports.half = () => 0;"), "WA WA");
    assert_eq!(verdicts(&files, "exports.half = () => expect.anything();"), "RE WA");
}
