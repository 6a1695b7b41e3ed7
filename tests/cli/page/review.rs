//! Understanding a class: failures, tests, shared mistakes, attention, and the grid of `verify`.

use super::browser::Browser;
use super::{RIGHT, UNSIGNED, graded_class, quotient};
use crate::common::Workspace;

#[test]
#[ignore = "needs chromium"]
fn every_failure_can_be_examined_from_its_result_or_its_test() {
    let files = graded_class();
    let mut page = Browser::open(&files, "out/report.html");
    page.click("#grid a", "s4").shows(".pair h4", &["Expected", "Output"]);
    page.shows(".expected", &["-3000"]).shows(".output", &["9"]);
    page.click("summary.run", "ZeroDivisionError").says("#outcome", "Input 70707 0");
    page.says("#outcome", "Error output File \"div.c\", line 7 ZeroDivisionError: by zero");
    page.says(".fault[data-line='7']", "if (!b) return").says(".source .keyword", "return");
    page.shows(".source .comment", &["/* Größe 😀", "of a share */"]);
    page.says(".source .string", "\"%d %d\"");

    page.click("#outcome a", "5 of 7 passed it").says("main", "Input 70707 0");
    page.says("#rate", "71% 5 of the 7 students whose program ran on it passed");
    page.says("#rate", "Not counted: compile error (1), several candidates (1)");
    page.shows("#failures .people a", &["Łukasz (s4)", "Cecilia (s5)"]);
    page.click("#failures a", "Łukasz").press("j").shows("#result-title", &["Cecilia (s5)"]);
    page.click("#tabs a", "Tests").click("#rates a", "7 of 7").says("main", "Input 8 4");

    page.click("#tabs a", "Needs attention").says("#attention", "answer probably wrong");
    page.says("#attention", "Expected -3000 Most students' output 3000");
    page.click("#attention a", "Noor (s7)").shows(".fault", &["oops;"]);
}

#[test]
#[ignore = "needs chromium"]
fn shared_mistakes_come_largest_first_and_take_one_comment() {
    let files = graded_class();
    files.write("decisions.csv", "student,problem,comment\ns3,div,Tidy code\n");
    files.judge(&["report", "out", "--out", "out"]).exits(0);
    let mut page = Browser::open(&files, "out/report.html");
    page.click("#tabs a", "Shared mistakes").shows(".mistake h2", &["4 students", "2 students"]);
    page.says(".mistake", "Smallest failing input: test 3").says(".mistake", "Input -9 3");
    page.says(".mistake", "ZeroDivisionError on 1 test; the same wrong answer on 2 tests");
    page.fill("#group-comment-2", "Oops").says("#saving", "1 group comment not added");
    page.click_at(".mistake button", "Add for all 2", "9", 2).shows(".given p", &["Oops"]);
    page.click(".mistake button", "Take back").fill("#group-comment-1", "Keep the sign.").reload();
    page.click(".mistake button", "Add for all 4").click(".mistake a", "Grace");
    page.shows("#mark-comment", &["Tidy code Keep the sign."]);
    page.press("j").shows("#result-title", &["Femi (s6)"]).save_marks("out/marks/ana.csv");
    files.judge(&["report", "out", "--out", "out"]).exits(0);
    let has = |text, id| files.read(format!("out/feedback/{id}.html")).contains(text);
    let ids = ["s1", "s2", "s3", "s4", "s6"];
    assert_eq!(ids.map(|id| has("Keep the sign.", id)), [false, true, true, false, true]);
    assert!(has("Tidy code", "s3") && !has("Oops", "s4"));
}

#[test]
#[ignore = "needs chromium"]
fn verify_is_a_grid_of_solutions_by_tests() {
    let files = Workspace::new();
    let tests = [("1", "8 4\n", "2\n"), ("2", "0 0\n", "0\n"), ("3", "-9 3\n", "-3\n")];
    files.tests("div/tests", &tests).write("div/problem.toml", "time_limit = \"200ms\"\n");
    let slow = format!("for (volatile long i = 0; b < 4 && i < 9000000000; i++); {RIGHT}");
    for (path, statement) in [
        ("accepted/right.c", RIGHT),
        ("accepted/sign.c", UNSIGNED),
        ("time_limit_exceeded/slow.c", &slow),
    ] {
        files.write(format!("div/solutions/{path}"), quotient(statement));
    }
    files.judge(&["verify", "-p", "div", "--report", "html=report.html"]).exits(1);
    let mut page = Browser::open(&files, "report.html");
    page.shows(".solutions th.test", &["1", "2", "3"]).says("#attention", "sign.c");
    page.shows(".solutions td.who a", &["right.c", "sign.c", "slow.c"]);
    page.says(".solutions td.who", "sign.c accepted not as labelled").says(".slowest", "of 200 ms");
    page.shows(".verdict", &["AC 100 / 100", "WA 66.67 / 100", "TLE stopped early"]);
    page.click(".solutions .cell", "WA").says("#outcome", "Input -9 3");
    page.press("j").says(".standing", "stopped early").shows("#grade", &[]);
}
