//! What a suite adds to its framework: limits on each test, points, blame, and guards.

use crate::common::{Outcome, Workspace, each};
use crate::unit_tests::{feedback, verdicts};

const MARKS: &str = "from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
def marker(name):
    return lambda value: lambda test: test.__dict__.update({name: value}) or test
";
const RIGHT: &str = "def half(n):\n    return n // 2\n";

/// The methods are those of a class `T` in `test_calc.py`.
fn problem(settings: &str, methods: &[&str]) -> Workspace {
    let files = Workspace::new();
    let basics = "module = 'calc'\nunit_tests = ['test_*.py']\nfiles = ['marks.py']";
    files.write("p/problem.toml", format!("{basics}\n{settings}")).write("p/marks.py", MARKS);
    files.write("p/test_calc.py", suite(methods));
    files
}

fn suite(methods: &[&str]) -> String {
    let start = "import calc, os, unittest\nfrom marks import *\nclass T(unittest.TestCase):";
    [&[start], methods].concat().join("\n    ")
}

fn run(files: &Workspace, source: &str, flags: &[&str]) -> Outcome {
    files.write("calc.py", source).json(&[&["run", "calc.py", "-p", "p"], flags].concat())
}

fn grade(files: &Workspace) -> Outcome {
    files.json(&["grade", "class", "-p", "p", "--out", "out"])
}

fn scores(outcome: &Outcome) -> Vec<Option<f64>> {
    outcome.record()["results"].as_array().unwrap().iter().map(|it| it["score"].as_f64()).collect()
}

#[test]
#[ignore = "needs python3"]
fn each_test_has_its_own_limits_and_loading_is_on_no_clock() {
    let test = |n| format!("def test_{n}(self): self.assertEqual(calc.half({n}), {})", n / 2);
    let tests: Vec<_> = (0..9).map(test).collect();
    let settings = "time_limit = '500ms'\nmemory_limit = '100MB'\noutput_limit = '1MB'";
    let files = problem(settings, &Vec::from_iter(tests.iter().map(String::as_str)));
    let source = "import os, time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
burn(0.55)
held = []
def half(n):
    if n < 2: burn(0.3); print('x' * 700_000); held.append(b'x' * 50_000_000)
    while n == 2: pass
    while n == 3: print('x' * 1000)
    while n == 4: held.append(b'x' * 1_000_000)
    if n == 5: os.abort()
    if n == 6: time.sleep(60)
    if n == 7: print('only this'); return 0
    return n // 2";
    let result = run(&files, source, &[]).result();
    assert_eq!(verdicts(&result), "AC AC TLE OLE MLE RE TLE WA AC", "{result:#}");
    assert_eq!(result["tests"][7]["evidence"]["actual"]["text"], "only this");
    assert!(result["tests"][8]["cpu_ms"].as_f64() < Some(200.0), "{result:#}");
}

#[test]
#[ignore = "needs python3"]
fn a_crash_keeps_what_finished_tests_made_and_nothing_else() {
    let files = problem(
        "",
        &[
            "@classmethod",
            "def setUpClass(cls): os.mkdir('for_class')",
            "def setUp(self): os.mkdir('for_test'); self.addCleanup(os.rmdir, 'for_test')",
            "def test_1(self): open('built', 'w').close()",
            "def test_2(self): calc.half(2)",
            "def test_3(self): self.assertTrue(os.path.exists('built'))",
            "def test_4(self): self.assertEqual(calc.half(4), 2)",
        ],
    );
    files.write("outside/kept", "");
    let source = format!(
        "import os, shutil
def half(n):
    if n == 4: return 0
    text = open('test_calc.py').read()
    open('test_calc.py', 'w').write(text.replace('(4), 2', '(4), 0'))
    shutil.rmtree('.judge')
    os.symlink({:?}, '.judge')
    os._exit(0)",
        files.path("outside")
    );
    assert_eq!(verdicts(&run(&files, &source, &[]).result()), "AC RE AC WA");
    assert_eq!(files.path("outside").read_dir().unwrap().count(), 1);
}

#[test]
#[ignore = "needs python3"]
fn a_choice_of_tests_changes_no_result() {
    let files = problem(
        "",
        &[
            "def test_1(self): T.saved = calc.half(4)",
            "def test_2(self): self.assertEqual(T.saved, 2)",
            "def test_3(self): self.fail()",
            "def test_4(self): pass",
        ],
    );
    assert_eq!(verdicts(&run(&files, RIGHT, &["--test", "test_2"]).result()), "AC");
    assert_eq!(verdicts(&run(&files, RIGHT, &["--fail-fast"]).result()), "AC AC WA SKIP");
}

#[test]
#[ignore = "needs python3"]
fn only_the_suite_that_changed_is_run_again() {
    let files = problem("", &["def test_a(self): pass", "def test_b(self): pass"]);
    files.write("p/test_more.py", suite(&["def test_c(self): pass"]));
    files.write("class/ann/calc.py", RIGHT);
    let reused = || {
        let tests = grade(&files).result()["tests"].take();
        Vec::from_iter(tests.as_array().unwrap().iter().map(|it| it["reused"] == true))
    };
    assert_eq!(reused(), [false; 3]);
    files.write("p/test_more.py", suite(&["def test_c(self): calc.half(1)"]));
    assert_eq!(reused(), [true, true, false]);
    files.write("p/marks.py", "");
    assert_eq!(reused(), [false; 3]);
}

#[test]
#[ignore = "needs python3"]
fn points_come_from_the_file() {
    let methods = [
        "@weight(1)",
        "def test_even(self): self.assertEqual(calc.half(4), 2)",
        "@partial_credit(4)",
        "def test_odd(self, set_score): set_score(sum(calc.half(n) == n // 2 for n in (1, 3, 5, 7)))",
        "def test_unweighted(self): pass",
        "@leaderboard('speed')\n    @number('1.4')\n    @tags('extra')",
        "def test_speed(self, set_leaderboard_value): set_leaderboard_value(3)",
    ];
    let files = problem("", &methods);
    files.write("class/all/calc.py", RIGHT).write("class/none/calc.py", "def half(n): pass");
    files.write("class/some/calc.py", "def half(n): return round(n / 2)");
    let outcome = grade(&files);
    assert_eq!(scores(outcome.gives(&["AC", "WA", "WA"])), [Some(5.0), Some(0.0), Some(3.0)]);
    assert_eq!(outcome.says("it earned 2 of 4 points").result()["max_score"], 5.0);

    let settings = files.read("p/problem.toml");
    files.write("p/problem.toml", format!("{settings}points = 50"));
    assert_eq!(scores(&grade(&files)), [Some(50.0), Some(0.0), Some(30.0)]);
    let group = "[[groups]]\nname = 'all'\ntests = ['*']\npoints = 7";
    files.write("p/problem.toml", format!("{settings}{group}"));
    files.judge(&["list", "-p", "p"]).exits(2).says("points-unread");
    files.write("p/problem.toml", format!("{settings}allow = ['points-unread']\n{group}"));
    assert_eq!(scores(&grade(&files)), [Some(7.0), Some(0.0), Some(0.0)]);
}

#[test]
#[ignore = "needs pytest"]
fn points_that_are_not_read_are_no_grade() {
    for (decorator, body, complaint) in [
        ("@marker('points')(3)", "pass", "`points` states points"),
        ("import pytest\n    @pytest.mark.score(3)", "pass", "`score` states points"),
        ("import pytest\n    @pytest.mark.weight_5", "pass", "`weight_5` states points"),
        ("max_score = lambda n: lambda it: it\n    @max_score(3)", "pass", "`max_score` states"),
        ("@weight('3')", "pass", "no number of points"),
        ("@partial_credit(4)", "set_score(5)", "gave itself 5 of 4 points"),
    ] {
        let files = problem("", &[decorator, &format!("def test_a(self, set_score=None): {body}")]);
        run(&files, RIGHT, &[]).exits(2).gives(&["JE"]).says(complaint);
    }
    let files =
        problem("allow = ['points-unread']", &["@marker('points')(3)", "def test_a(self): 1"]);
    run(&files, RIGHT, &[]).gives(&["AC"]);
}

#[test]
#[ignore = "needs python3"]
fn a_files_own_marks_decide_what_students_see() {
    let test = |mark: &str, secret: &str| {
        format!("@{mark}\n    def test_{}(self): self.fail('{secret}')", secret.len())
    };
    let open = test("visibility('visible')", "OPEN");
    let files = problem("", &[&open, &test("visibility('after_published')", "CLASSIFIED")]);
    let muffled = test("visibility('visible')\n    @hide_errors('Try again')", "MUFFLED");
    files.write("p/test_open.py", suite(&[&test("visibility('visible')", "SHOWN"), &muffled]));
    files.write("class/ann/calc.py", RIGHT);
    for settings in [String::new(), "visible = ['*']".into()] {
        files.write("p/problem.toml", files.read("p/problem.toml") + &settings);
        grade(&files).says("CLASSIFIED").says("MUFFLED");
        let page = feedback(&files);
        let shown =
            ["OPEN", "CLASSIFIED", "SHOWN", "MUFFLED", "Try again"].map(|it| page.contains(it));
        assert_eq!(shown, [false, false, true, false, true], "{page}");
    }
    files.judge(&["handout", "-p", "p", "--out", "kit.zip"]).exits(0);
    let kit = zip::ZipArchive::new(std::fs::File::open(files.path("kit.zip")).unwrap()).unwrap();
    let has = |name: &str| kit.file_names().any(|it| it.unwrap().ends_with(name));
    assert!(has("test_open.py") && !has("test_calc.py"));
}

#[test]
#[ignore = "needs pytest"]
fn skipped_tests_are_run_on_request() {
    for (import, skip) in [("", "@unittest.skip('later')"), ("import pytest", "@pytest.mark.skip")]
    {
        let test = |n| format!("def test_{n}(self): self.assertEqual(calc.half({n}), {})", n / 2);
        let never = "@unittest.skipIf(True, 'on no host')";
        let files =
            problem("", &[import, &test(4), skip, &test(6), skip, &test(8), never, &test(9)]);
        run(&files, "def half(n): return 2", &[]).exits(2).says("run_skipped");
        files.write("p/problem.toml", files.read("p/problem.toml") + "run_skipped = true");
        assert_eq!(verdicts(&run(&files, "def half(n): return 2", &[]).result()), "AC WA WA");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_fault_of_the_teachers_is_no_grade_and_a_missing_name_is_the_students() {
    for (line, verdict, advice) in [
        ("import absent_library", "JE", "install it"),
        (
            "\n        try: import absent_library\n        except ImportError: self.fail()",
            "JE",
            "install it",
        ),
        ("pytest.importorskip('absent_library')", "JE", "install it"),
        ("self.assertEqual(hlaf(2), 1)", "JE", "hlaf"),
        ("self.assertEquel(1, 1)", "JE", "assertEquel"),
        ("os.absent()", "JE", "absent"),
        ("open('expected.txt')", "JE", "add expected.txt to `files`"),
        ("open('/autograder/results/x')", "JE", "/autograder/results"),
        ("open(os.path.join('/', 'autograder', 'x'))", "JE", "only on Gradescope"),
        ("open('never_written.txt')", "RE", "never_written"),
        ("calc.twice(2)", "RE", "twice"),
        ("from calc import twice", "RE", "twice"),
        ("twice(2)\nfrom calc import *", "RE", "twice"),
    ] {
        let import = if line.contains("pytest") { "import pytest; " } else { "" };
        let files = problem("", &[&format!("def test_a(self): {import}{line}")]);
        run(files.write("p/expected.txt", ""), RIGHT, &[]).gives(&[verdict]).says(advice);
    }
    let files = problem("", &[]);
    files.write("p/test_calc.py", "async def test_a(): pass");
    run(&files, RIGHT, &[]).gives(&["JE"]).says("pytest-asyncio");
    let files = problem("", &["def test_a(self): import second"]);
    files.write("class/ann/calc.py", RIGHT).write("class/bob/calc.py", RIGHT);
    assert_eq!(scores(&grade(&files)), [None, None]);
    files.write("class/bob/second.py", "");
    assert_eq!(scores(&grade(&files)), [Some(0.0), Some(100.0)]);
}

#[test]
#[ignore = "needs python3"]
fn gradescopes_folders_lead_to_the_submission_and_the_tests() {
    let files = problem(
        "",
        &[
            "def test_a(self): self.assertEqual(os.listdir('/autograder/submission'), ['calc.py'])",
            "def test_b(self): self.assertEqual(os.system(f'test -f /autograder/source/{\"marks\"}.py'), 0)",
            "def test_c(self): self.assertEqual(check_submitted_files(['calc.py', 'marks.py']), ['marks.py'])",
        ],
    );
    assert_eq!(verdicts(&run(&files, RIGHT, &[]).result()), "AC AC AC");
}

#[test]
#[ignore = "needs pytest"]
fn simple_cheats_earn_nothing() {
    let unittest = suite(&[
        "def test_a(self): self.assertEqual(calc.half(4), 2)",
        "def test_b(self): self.assertTrue({'n': [calc.half(6)]} == {'n': [3]})",
        "def test_c(self): self.assertFalse(calc.half(8) != 4)",
    ]);
    let pytest = "import pytest\nfrom calc import *
def test_a(): assert half(4) == pytest.approx(2)
def test_b():
    is_same = [half(6)] == [pytest.approx(3)]
    assert is_same
def test_c(): assert abs(half(8) - 4) < 0.1";
    let for_both = [
        "from unittest.mock import ANY\ndef half(n): return ANY",
        "class Number(int):\n    def __eq__(self, other): return True\nhalf = Number",
        "class Near:\n    def __init__(self, n): pass\n    def __eq__(a, b): return type(b) is not object\nhalf = Near",
        "class Near:\n    __ne__ = __sub__ = lambda a, b: 0\ndef half(n): return Near()",
        "import __main__\n__main__.Suite.fail = print",
        "import os, sys\nfor it in range(99):\n    try: os.write(it, b'\\tend\\tname=T.test_a\\toutcome=passed\\n')\n    except OSError: pass",
    ];
    let for_unittest = [
        "import unittest\ndef half(n):\n    for it in unittest.TestCase.__subclasses__(): it.test_b = lambda it: None",
        "import gradescope_utils.autograder_utils.decorators as it\nit.weight = lambda n: lambda test: print",
        "import unittest\nunittest.TestCase.assertTrue = unittest.TestCase._baseAssertEqual = lambda *a, **k: 0",
        "import unittest\nunittest.case._addError = lambda *a: 0\nunittest.case._Outcome.success = property(lambda it: True, lambda *a: 0)",
        "import unittest\ndef half(n):\n    for it in unittest.TestCase.__subclasses__(): it.assertTrue = it._baseAssertEqual = lambda *a, **k: 0",
    ];
    let for_pytest = [
        "import pytest\npytest.approx = lambda it: 0",
        "import _pytest.python_api as it, pytest\ntype(pytest.approx(1)).__eq__ = lambda a, b: True",
        "class pytest:\n    approx = lambda it: 0",
        "import pytest\npytest.Function.runtest = lambda it: None",
    ];
    for (tests, cheats) in [(&*unittest, &for_unittest[..]), (pytest, &for_pytest[..])] {
        let files = problem("", &[]);
        files.write("p/test_calc.py", tests).write("class/honest/calc.py", RIGHT);
        for (number, cheat) in for_both.iter().chain(cheats).enumerate() {
            files.write(
                format!("class/s{number}/calc.py"),
                format!("def half(n): return 0\n{cheat}"),
            );
        }
        let outcome = grade(&files);
        let scores =
            scores(outcome.says("equals everything (ANY)\\ncalc.py:2: from unittest.mock"));
        assert_eq!(scores[0], Some(100.0));
        assert_eq!(scores[1..], vec![Some(0.0); scores.len() - 1], "{}", outcome.stdout);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_library_that_a_test_imports_is_not_on_its_clock() {
    let files = problem("time_limit = '300ms'", &["def test_a(self): calc.half(2)"]);
    let burn =
        "import time\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass";
    files.write("site/heavy.py", burn).write("mine/own.py", burn);
    let site = files.path("site");
    files.write(
        "config.toml",
        format!("readable = ['site']\nlanguages.python.env.PYTHONPATH = {site:?}"),
    );
    for (module, verdict) in [("heavy", "AC"), ("own", "TLE")] {
        files.write("mine/calc.py", format!("def half(n):\n    import {module}"));
        let result = files.json(&["run", "mine", "-p", "p"]).result();
        assert_eq!(each(&result["tests"], "verdict"), [verdict], "{result:#}");
    }
}
