//! A failure can be understood from a student's page alone.

use crate::common::Workspace;

/// Grades the one student `s1`, and gives their feedback, their Gradescope result and the terminal's.
fn accounts(files: &Workspace, source: &str) -> [String; 3] {
    files.judge(&["grade", "class", "-p", "p", "--out", "out"]).exits(0);
    files.judge(&["gradescope", "class/s1", "-p", "p", "--out", "result.json"]).exits(0);
    let terminal = files.judge(&["run", &format!("class/s1/{source}"), "-p", "p"]).stdout;
    [files.read("out/feedback/s1.html"), files.read("result.json"), terminal]
}

fn next_step(page: &str) -> &str {
    page.lines().find(|line| line.contains("Next step.")).unwrap()
}

#[test]
fn arguments_and_files_are_shown_and_the_advice_follows_from_the_cause() {
    let files = Workspace::new();
    files
        .write("p/tests/sample1.args", "'two words' basket.txt")
        .write("p/tests/sample1.files/basket.txt", "quince\n")
        .write("p/tests/sample1.exit", "3")
        .write("p/tests/sample1.out", "none\n")
        .write("p/tests/2.args", "medlar")
        .write("p/tests/2.out", "1\n")
        .write("class/s1/p.sh", "echo none");
    let [page, gradescope, _] = accounts(&files, "p.sh");
    let terminal = files.judge(&["run", "class/s1/p.sh", "-p", "p", "--test", "sample1"]).stdout;
    for account in [&page, &gradescope, &terminal] {
        for part in ["two words", "File basket.txt", "quince"] {
            assert!(account.contains(part) && !account.contains("medlar"), "{account}");
        }
    }
    let step = next_step(&page);
    assert!(step.contains("this test expects") && !step.contains("division"), "{step}");
    let anchor = step.split("href=\"#").nth(1).unwrap().split('"').next().unwrap();
    assert!(page.contains(&format!("<li id=\"{anchor}\"><span>sample1")), "{page}");
}

#[test]
fn short_data_is_shown_whole_and_a_long_line_where_it_differs() {
    let files = Workspace::new();
    let lines: String = (1..=14).map(|it| format!("row-{it}\n")).collect();
    let wide = "same ".repeat(60);
    files
        .write("p/tests/sample1.in", format!("{lines}only-in-input\n"))
        .write("p/tests/sample1.out", format!("first-line\n{lines}{wide}wanted\n"))
        .write("class/s1/p.sh", format!("echo first-line; head -14; echo {wide}printed"));
    for account in accounts(&files, "p.sh") {
        assert!(account.contains("only-in-input"), "{account}");
        assert!(account.matches("wanted").count() > 1, "{account}");
    }
    assert!(files.read("out/feedback/s1.html").contains(">first-line"));
}

#[test]
fn a_broken_rule_is_not_called_a_compile_error() {
    for rule in ["languages = ['c']", "forbid = ['sort']"] {
        let files = Workspace::new();
        files
            .write("p/problem.toml", rule)
            .write("p/tests/1.in", "1\n")
            .write("p/tests/1.out", "1\n")
            .write("class/s1/p.sh", "sort");
        for account in accounts(&files, "p.sh") {
            assert!(
                account.contains("rule broken") && account.contains("this problem"),
                "{account}"
            );
            assert!(!account.contains("not compile"), "{account}");
        }
    }
}

#[test]
fn a_lenient_failure_shows_the_screen_with_only_the_difference_marked() {
    let files = Workspace::new();
    files
        .write("p/problem.toml", "compare = 'numbers'")
        .write("p/tests/sample1.in", "3\n4\n")
        .write("p/tests/sample1.out", "7\n")
        .write(
            "class/s1/p.sh",
            "printf 'One '; read a; printf 'Two '; read b; echo Sum $((a * b))",
        );
    let [page, gradescope, _] = accounts(&files, "p.sh");
    assert!(page.contains("<span class=\"typed\">3\n</span>"), "{page}");
    assert!(page.contains("<span class=\"wrong\">12</span>") && !page.contains("<mark>"), "{page}");
    assert!(gradescope.contains("Two ‹4›\\nSum »12«"), "{gradescope}");
}

#[test]
fn the_teachers_decisions_leave_one_account_under_the_title() {
    let files = Workspace::new();
    let rules = "title = 'Lab of sums'\n[late]\npercent_per_day = 10\n";
    files
        .write("p/tests/1.in", "1\n")
        .write("p/tests/1.out", "1\n")
        .write("assignment.toml", format!("due = 2026-03-01T12:00:00Z\n{rules}"))
        .write("decisions.csv", "student,problem,score,days_late\ns1,,50,2\ns2,p,0,0\n")
        .write("class/s1/p.sh", "cat")
        .write("class/s2/p.sh", "cat -");
    files.judge(&["grade", "class", "-p", "p", "--out", "out"]).exits(0);
    for page in ["s1", "s2"].map(|id| files.read(format!("out/feedback/{id}.html"))) {
        assert!(page.contains("Lab of sums") && !page.contains("no deduction"), "{page}");
        assert!(next_step(&page).contains("your teacher has changed the grade"), "{page}");
    }
}

#[test]
#[ignore = "needs python3"]
fn one_mistake_under_many_unit_tests_is_shown_once() {
    let files = Workspace::new();
    let test = |name| format!("    def test_{name}(self): self.assertEqual(p.half(2), 1)\n");
    let suite = format!(
        "import unittest, p\nclass T(unittest.TestCase):\n{}",
        ["a", "b", "c"].map(test).concat()
    );
    files
        .write("p/problem.toml", "unit_tests = ['test_p.py']\nvisible = ['test_p.py']")
        .write("p/test_p.py", suite)
        .write("class/s1/p.py", "def half(n):\n    return n / 0\n");
    let [page, gradescope, _] = accounts(&files, "p.py");
    for account in [&page, &gradescope] {
        assert_eq!(account.matches("in the same way as").count(), 2, "{account}");
        assert!(!account.contains("(nothing)"), "{account}");
    }
    assert!(next_step(&page).contains("ZeroDivisionError"), "{page}");
}
