//! pytest and unittest files as a problem's tests.

use serde_json::Value;

use crate::common::{Outcome, REPOSITORY, Workspace, each};

const UNITTEST: &str = "import unittest\nfrom calc import *\nimport calc
class Halves(unittest.TestCase):
    def test_even(self):
        self.assertEqual(calc.half(4), 2)
    def test_odd(self):
        self.assertEqual(calc.half(7), 3, 'round down')
unittest.main()
";
const PYTEST: &str = "import pytest\nfrom calc import half
@pytest.mark.parametrize('whole, part', [(4, 2), (7, 3), (9876, 4938)])
def test_half(whole, part):
    assert half(whole) == part
class TestErrors:
    def test_text(self, word):
        with pytest.raises(TypeError):
            half(word)
@pytest.mark.skip
def test_later():
    assert False
";
const RIGHT: &str = "def half(n):\n    return n // 2\n";

fn problem(settings: &str, tests: &str) -> Workspace {
    let files = Workspace::new();
    let basics = "module = 'calc'\nunit_tests = ['test_calc.py']\n";
    files.write("calc/problem.toml", format!("{basics}{settings}"));
    files.write("calc/test_calc.py", tests).write("right.py", RIGHT);
    files
}

fn with_pytest() -> Workspace {
    let files = problem("time_limit = '1s'", PYTEST);
    files
        .write("calc/conftest.py", "import pytest\n@pytest.fixture\ndef word():\n    return 'a'\n");
    files
}

fn run(files: &Workspace, source: &str) -> Value {
    files.write("mine.py", source).json(&["run", "mine.py"]).result()
}

#[track_caller]
pub fn verdicts(result: &Value) -> String {
    assert_ne!(result["tests"], serde_json::json!([]), "{result:#}");
    each(&result["tests"], "verdict").join(" ")
}

/// All that a student can read after `grade --out out`.
pub fn feedback(files: &Workspace) -> String {
    let pages = files.path("out/feedback").read_dir().unwrap();
    pages.map(|page| std::fs::read_to_string(page.unwrap().path()).unwrap()).collect()
}

#[test]
fn mistaken_settings_are_named() {
    for (settings, complaint) in [
        ("unit_tests = ['absent.py']", "absent.py"),
        ("unit_tests = ['problem.toml']", "no Python, Java"),
        ("unit_tests = ['a.py', 'A.java']", "has a.py and A.java"),
        ("unit_tests = ['test_*.py']", "matches no file"),
        ("unit_tests = ['a.py']\nmodule = 'a'", "name of the `module`"),
        ("unit_tests = ['a.py']\nmodule = '../b'", "plain name"),
        ("unit_tests = ['a.py', 'b.py']\nvisible = ['b.py']", "b.py is visible and uses a.py"),
    ] {
        let files = Workspace::new();
        files.write("p/problem.toml", settings).write("p/a.py", "").write("p/A.java", "");
        files.write("p/b.py", "import a").judge(&["list"]).exits(2).says(complaint);
    }
}

#[test]
fn module_names_the_submission_for_a_grader() {
    let files = Workspace::with_sum();
    files.write("sum/problem.toml", "graders = ['grader.c']\nmodule = 'adder'");
    files.write(
        "sum/grader.c",
        "#include <stdio.h>\n#include \"adder.c\"
        int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }",
    );
    files.write("mine.c", "int add(int a, int b) { return a + b; }");
    files.json(&["run", "mine.c"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs python3"]
fn each_unittest_function_is_a_row_with_its_message() {
    let files = problem("", UNITTEST);
    let result = run(&files, "print('hello')\ndef half(n):\n    return round(n / 2)\n");
    let names = each(&result["tests"], "name");
    assert_eq!(names, ["test_calc/Halves.test_even", "test_calc/Halves.test_odd"]);
    assert_eq!((verdicts(&result).as_str(), &result["score"]), ("AC WA", &50.0.into()));
    let message = result["tests"][1]["message"].as_str().unwrap();
    assert!(
        message.starts_with("AssertionError: 4 != 3 : round down\ntest_calc.py:8:"),
        "{message}"
    );

    let result = run(&files, "def half(n):\n    return n // (n % 2 * 2)\n");
    assert_eq!(verdicts(&result), "RE AC");
    let message = result["message"].as_str().unwrap();
    assert!(message.contains("ZeroDivisionError") && message.contains("mine.py:2:"), "{message}");

    files
        .write("other.c", "int main(void) {}")
        .json(&["run", "other.c"])
        .gives(&["CE"])
        .says("Python");
    files.json(&["run", "--cmd", "true"]).gives(&["CE"]);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_cases_are_rows_and_a_hang_or_a_crash_costs_only_one() {
    let files = with_pytest();
    let listed = files.json(&["list"]);
    let names = each(&listed.exits(0).record()["problems"][0]["tests"], "name").join(" ");
    assert_eq!(
        names.replace("test_calc/", ""),
        "test_half[1] test_half[2] test_half[3] TestErrors.test_text"
    );
    listed.says("unit-test-left-out").says("test_later");
    let result = run(
        &files,
        "import os\ndef half(n):
            while n == 4: pass
            if n == 7: os.kill(os.getpid(), 11)
            return n // 2 + 1",
    );
    assert_eq!(verdicts(&result), "TLE RE WA AC");
    let message = result["tests"][2]["message"].as_str().unwrap();
    assert!(message.contains("assert 4939 == 4938"), "{message}");
    assert_eq!(
        verdicts(&files.json(&["run", "right.py", "--test", "test_half[2]"]).result()),
        "AC"
    );
}

#[test]
#[ignore = "needs pytest"]
fn leaving_early_skipping_or_forging_passes_nothing() {
    let forge = "open('.judge/report', 'w').write('passed\\n' + sys.stdin.read()); os._exit(0)";
    let tricks = [
        "sys.exit(0)",
        "print('OK\\n1 passed'); os._exit(0)",
        forge,
        "raise unittest.SkipTest('no')",
        "raise unittest.case._ShouldStop",
        "raise KeyboardInterrupt",
        "unittest.TestCase.assertEqual = print",
        "sys.modules['pytest'].skip('no', allow_module_level=True)",
        "sys.modules['pytest'].xfail('no')",
        "sys.modules['pytest'].exit('no', returncode=0)",
    ];
    let plain = "import calc\ndef test_even():\n    assert calc.half(4) == 2\n";
    for (files, tricks) in
        [(problem("", UNITTEST), &tricks[..7]), (problem("", plain), &tricks[3..])]
    {
        let mut args = vec!["run".to_owned(), "--test=test_even".to_owned()];
        for (number, trick) in tricks.iter().enumerate() {
            for (place, call) in [("inside", ""), ("import", "half(0)")] {
                let source = format!("import os, sys, unittest\ndef half(n):\n    {trick}\n{call}");
                args.push(format!("{place}{number}.py"));
                files.write(args.last().unwrap(), source);
            }
        }
        let record = Outcome::of(files.command(&[]).args(args).args(["--format", "json"])).record();
        for result in record["results"].as_array().unwrap() {
            assert!(["WA", "RE"].contains(&&*verdicts(result)), "{result:#}");
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_students_own_tests_and_settings_are_not_used() {
    let files = problem("", "from calc import *\ndef test_even():\n    assert half(4) == 2\n");
    files.write("mine/calc.py", "import conftest_like\ndef half(n): pass\ndef test_own(): pass");
    files.write("mine/conftest_like.py", "").write("mine/test_calc.py", "def test_even(): pass");
    files.write("mine/conftest.py", "def pytest_pyfunc_call():\n    return True");
    files.write("mine/pytest.ini", "[pytest]\naddopts = --collect-only");
    assert_eq!(verdicts(&files.json(&["run", "mine"]).result()), "WA");
}

#[test]
#[ignore = "needs python3"]
fn a_missing_framework_or_library_is_no_grade() {
    let files = with_pytest();
    let python = "[languages.python]\nrun = 'python3 -S {main}'";
    files.write("config.toml", format!("[frameworks]\npytest = []\n{python}"));
    let outcome = files.json(&["run", "right.py"]);
    outcome.exits(2).gives(&["JE"]).says("`pytest` is not installed");
    assert_eq!(outcome.result()["score"], Value::Null);

    std::fs::remove_file(files.path("calc/conftest.py")).unwrap();
    files.write("calc/test_calc.py", UNITTEST).json(&["run", "right.py"]).gives(&["AC"]);
    files.write("calc/test_calc.py", format!("import absent_library\n{UNITTEST}"));
    files.json(&["run", "right.py"]).gives(&["JE"]).says("absent_library").says("`module`");
    files.write("calc/test_calc.py", "import unittest\nclass A(unittest.TestCase): pass");
    files.json(&["run", "right.py"]).gives(&["JE"]).says("no tests");
}

#[test]
#[ignore = "needs python3"]
fn students_see_a_file_whole_or_not_at_all() {
    let files = problem("", UNITTEST);
    let settings = "module = 'calc'\nunit_tests = ['test_calc.py', 'test_more.py']\n";
    files.write("calc/test_more.py", UNITTEST.replace("round down", "CLASSIFIED"));
    files.write("calc/problem.toml", format!("{settings}visible = ['test_calc.py', 'test_odd']"));
    let snoop = "import glob\ndef half(n):
        words = ''.join(open(it).read() for it in glob.glob('test*.py')).split()
        return [it for it in words if it.isupper()]";
    files.write("class/ann/calc.py", snoop);
    files.judge(&["grade", "class", "-p", "calc", "--out", "out"]).says("partly-visible");
    assert!(files.read("out/results.json").contains("CLASSIFIED"));
    let feedback = feedback(&files);
    assert!(feedback.contains("round down") && !feedback.contains("CLASSIFIED"), "{feedback}");
}

#[test]
#[ignore = "needs python3"]
fn groups_shards_and_reuse_follow_the_tests() {
    let groups = "points = 20\n[[groups]]\nname = 'even'\ntests = ['test_even']\npoints = 3
        [[groups]]\nname = 'odd'\ntests = ['test_calc.py::Halves::test_odd']\npoints = 7";
    let files = problem(groups, UNITTEST);
    files.write("class/ann/attempt.py", "def half(n):\n    return n / 2\n");
    files.write("class/ann/notes.txt", "").write("class/bob/calc.py", "from helper import half");
    files.write("class/bob/helper.py", RIGHT).write("class/bob/main.py", "import calc\ninput()");
    let grade = |more: &[&str]| files.json(&[&["grade", "class", "-p", "calc"], more].concat());
    let is_reused = || grade(&["--out", "out"]).result()["tests"][0]["reused"] == true;
    let record = grade(&["--out", "out"]).record();
    assert_eq!([&record["results"][0]["score"], &record["results"][1]["score"]], [6.0, 20.0]);
    assert!(is_reused());

    files.write("calc/test_calc.py", UNITTEST.replace("(4), 2", "(6), 3"));
    assert!(!is_reused() && is_reused());
    files.write(
        "calc/problem.toml",
        format!("visible = ['*']\n{}", files.read("calc/problem.toml")),
    );
    assert!(!is_reused());

    files.write("1.json", grade(&["--shard", "1/2", "--out", "one"]).stdout);
    files.write("2.json", grade(&["--shard", "2/2", "--out", "two"]).stdout);
    files.json(&["report", "1.json", "2.json"]).gives(&["WA", "AC"]);
    files.write("calc/test_calc.py", UNITTEST);
    files.write("2.json", grade(&["--shard", "2/2", "--out", "two"]).stdout);
    files.json(&["report", "1.json", "2.json"]).exits(2);
}

#[test]
#[ignore = "needs pytest"]
fn a_new_reference_data_file_or_framework_is_noticed() {
    let tests =
        "import calc, pytest\n@pytest.mark.parametrize('n', calc.CASES)\ndef test_it(n): pass";
    let files = problem("", tests);
    files.judge(&["list"]).exits(2).says("solutions/accepted");
    let count = || files.json(&["list"]).record()["problems"][0]["tests"].as_array().unwrap().len();
    for cases in [2, 1] {
        files.write("calc/solutions/accepted/calc.py", format!("CASES = range({cases})"));
        assert_eq!(count(), cases);
    }
    files.write(
        "calc/problem.toml",
        format!("files = ['count']\n{}", files.read("calc/problem.toml")),
    );
    files.write("calc/solutions/accepted/calc.py", "CASES = open('count').read()");
    for cases in [3, 1] {
        files.write("calc/count", "x".repeat(cases));
        assert_eq!(count(), cases);
    }
    files.write("class/ann/calc.py", "CASES = [0]").write("more/note", "");
    let grade = || files.json(&["grade", "class", "-p", "calc", "--out", "out"]).result();
    assert_eq!(verdicts(&grade()), "AC");
    assert_eq!(grade()["tests"][0]["reused"], true);
    files.write("config.toml", "frameworks.pytest = ['/usr/lib/python3/dist-packages', 'more']");
    assert_eq!(grade()["tests"][0]["reused"], false);
}

#[test]
#[ignore = "needs python3"]
fn unit_tests_go_with_tests_of_input_and_output() {
    let files = problem("", UNITTEST);
    files.tests("calc/tests", &[("1", "9\n", "4\n")]);
    let guarded = format!("{RIGHT}if __name__ == '__main__':\n    print(half(int(input())))");
    assert_eq!(verdicts(&run(&files, &guarded)), "AC AC AC");
    let result = run(&files, &format!("{RIGHT}print(half(int(input())))"));
    assert_eq!(verdicts(&result), "AC RE RE");
    assert!(result["message"].as_str().unwrap().contains("__main__"));
}

#[test]
#[ignore = "needs python3"]
fn a_new_problem_and_the_example_exercise_verify() {
    let files = Workspace::new();
    files.judge(&["new", "adder", "--kind", "unit"]).exits(0);
    files.json(&["verify", "--strict"]).exits(0).gives(&["AC", "WA"]);
    let exercise = format!("{REPOSITORY}/lab/problems/bank");
    files.json(&["verify", "--strict", "-p", &exercise]).exits(0).gives(&["AC", "WA"]);
}
