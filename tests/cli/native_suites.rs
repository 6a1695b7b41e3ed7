//! What the judge adds to C and C++ tests: limits on each test, blame, and guards.

use crate::common::{Outcome, Workspace, each};

/// As much of Unity's interface as the driver relies on. No distribution packages Unity.
const UNITY_HEADER: &str = r#"#ifndef UNITY_H
#define UNITY_H
#include <setjmp.h>
#include <stdio.h>
#define UNITY_OUTPUT_CHAR(letter) putchar(letter)
typedef void (*UnityTestFunction)(void);
typedef unsigned UNITY_COUNTER_TYPE;
extern struct UnityState { UNITY_COUNTER_TYPE TestFailures, TestIgnores; jmp_buf AbortFrame; } Unity;
void setUp(void);
void UnityDefaultTestRun(UnityTestFunction test, const char *name, const int line);
void UnityLeave(UNITY_COUNTER_TYPE *count, const char *why);
#define UNITY_BEGIN()
#define UNITY_END() Unity.TestFailures
#define RUN_TEST(test) UnityDefaultTestRun(test, #test, __LINE__)
#define TEST_IGNORE() UnityLeave(&Unity.TestIgnores, "")
#define TEST_ASSERT(fact) if (!(fact)) UnityLeave(&Unity.TestFailures, #fact)
#endif
"#;
const UNITY_SOURCE: &str = r#"#include "unity.h"
struct UnityState Unity;
void UnityLeave(UNITY_COUNTER_TYPE *count, const char *why) {
  for (++*count; *why; why++) UNITY_OUTPUT_CHAR(*why);
  longjmp(Unity.AbortFrame, 1);
}
void UnityDefaultTestRun(UnityTestFunction test, const char *name, const int line) {
  if (!setjmp(Unity.AbortFrame)) { setUp(); test(); }
}
"#;
const HALF_TESTS: &str = r#"#include "vendor/unity.h"
#include "half.h"
static void test_2(void) { TEST_ASSERT(half(2) == 1); }
static void test_4(void) { TEST_IGNORE(); TEST_ASSERT(half(4) == 2); }
static void test_6(void) { TEST_IGNORE(); TEST_ASSERT(half(6) == 3); }
static void test_8(void) { TEST_IGNORE(); TEST_ASSERT(half(8) == 4); }
int main(void) { UNITY_BEGIN(); RUN_TEST(test_2); RUN_TEST(test_4); RUN_TEST(test_6); RUN_TEST(test_8); return UNITY_END(); }
"#;
const RIGHT: &str = "int half(int n) { return n / 2; }\n";

fn problem(settings: &str) -> Workspace {
    let files = Workspace::new();
    files.write("p/problem.toml", format!("unit_tests = ['test_*.c']\n{settings}"));
    files.write("p/vendor/unity.h", UNITY_HEADER).write("p/vendor/unity.c", UNITY_SOURCE);
    files.write("p/test_half.c", HALF_TESTS).write("mine/half.h", "int half(int);\n");
    files.write("mine/half.c", RIGHT);
    files
}

fn run(files: &Workspace) -> Outcome {
    files.json(&["run", "mine", "-p", "p"])
}

#[track_caller]
fn gives(files: &Workspace, verdicts: &str) -> Outcome {
    let outcome = run(files);
    assert_eq!(each(&outcome.result()["tests"], "verdict").join(" "), verdicts, "{outcome:?}");
    outcome
}

#[test]
fn a_crash_a_hang_or_an_exit_costs_one_test() {
    let files = problem("run_skipped = true\ntime_limit = '300ms'");
    let erring = "#include <stdlib.h>
int half(int n) { if (n == 2) abort(); while (n == 4); if (n == 6) exit(0); return n / 2; }
int write(int n) { return n; }
int main(void) { return 0; }";
    gives(files.write("mine/half.c", erring), "RE TLE RE AC");
}

#[test]
fn ignored_tests_need_a_decision() {
    let files = problem("");
    files.judge(&["run", "mine", "-p", "p"]).exits(2).says("run_skipped");
    gives(files.write("p/problem.toml", "unit_tests = ['test_*.c']\nrun_skipped = false"), "AC");
    // A reference has them listed by the driver.
    files.write("p/solutions/accepted/half.h", format!("static {RIGHT}"));
    gives(files.write("p/problem.toml", "unit_tests = ['test_*.c']\nrun_skipped = false\nreference = 'solutions/accepted/half.h'"), "AC");
}

#[test]
fn a_compile_error_costs_only_the_files_that_need_the_code() {
    let files = problem("run_skipped = true");
    let without_main =
        "#include \"unity.h\"\nint twice(int);\nvoid test_2(void) { TEST_ASSERT(twice(2) == 4); }";
    files.write("p/test_twice.c", without_main);
    gives(&files, "AC AC AC AC CE").says("does not define twice");
    gives(files.write("mine/twice.c", "int twice(int n) { return 2 * n }"), "AC AC AC AC CE")
        .says("twice.c:1");
    files.write("mine/twice.c", "int twice(int n) { return 2 * n; }");
    gives(files.write("mine/half.h", "int half(int)"), "CE CE CE CE AC");
}

#[test]
fn redefined_assertions_and_printed_results_earn_nothing() {
    let files = problem("run_skipped = true");
    let header = "#undef TEST_ASSERT\n#define TEST_ASSERT(fact)\n#define UnityLeave(count, why) 0\nint half(int);";
    let source =
        "#include <stdio.h>\nint half(int n) { puts(\"test_half.c:3:test_2:PASS\"); return 0; }";
    files.write("mine/half.h", header).write("mine/half.c", source);
    gives(files.write("mine/unity.h", ""), "WA WA WA WA").says("half(2) == 1");
}

#[test]
fn a_fault_in_the_teachers_files_is_no_grade() {
    let files = problem("run_skipped = true");
    for (tests, cause) in [
        (HALF_TESTS.replace("== 1);", "== 1;)"), "test_half.c does not compile"),
        (format!("#include <absent/library.h>\n{HALF_TESTS}"), "install it"),
    ] {
        run(files.write("p/test_half.c", tests)).gives(&["JE"]).says(cause);
    }
    files.write("p/test_half.c", HALF_TESTS);
    std::fs::remove_file(files.path("mine/half.h")).unwrap();
    run(&files).gives(&["CE"]);
    std::fs::remove_dir_all(files.path("p/vendor")).unwrap();
    run(&files).gives(&["JE"]).says("`unity` is not installed");
}

#[test]
fn a_program_with_no_framework_has_a_row_for_each_result_that_it_prints() {
    let tests = r#"#include <stdio.h>
int half(int);
int main(void) {
  for (int n = 2; n < 5; n++) printf("it.c:%d:half_%d:%s\n", __LINE__, n, half(n) == n / 2 ? "PASS" : "FAIL");
}"#;
    let files = Workspace::new();
    files.write("p/problem.toml", "unit_tests = ['it.c']").write("p/it.c", tests);
    let forging =
        "#include <stdio.h>\nint half(int n) { puts(\"it.c:4:half_3:PASS\"); return (n + 1) / 2; }";
    gives(files.write("mine/half.c", forging), "AC WA AC");

    files.write(
        "p/it.c",
        "#include <assert.h>\nint half(int);\nint main(void) { assert(half(3) == 1); }",
    );
    gives(&files, "RE");
    gives(files.write("mine/half.c", RIGHT), "AC");
    gives(files.write("mine/half.c", "#include <stdlib.h>\nint half(int n) { exit(0); }"), "RE");
}

#[test]
#[ignore = "needs g++ and doctest"]
fn tests_behind_a_switch_run_with_run_skipped_beside_the_students_main() {
    let tests = r#"#include "half.cpp"
#include "doctest.h"
TEST_CASE("first") { CHECK(half(2) == 1); }
#if defined(COURSE_RUN_ALL_TESTS)
TEST_CASE("crashes") { CHECK(half(0) == 0); }
TEST_CASE("last" * doctest::skip()) { CHECK(half(4) == 2); }
#endif
"#;
    let files = Workspace::new();
    files.write("p/problem.toml", "unit_tests = ['it.cpp']").write("p/it.cpp", tests);
    files.write(
        "mine/half.cpp",
        "int half(int n) { return n ? n / 2 : *(int *)0; }\nint main() { return 0; }",
    );
    files.judge(&["run", "mine", "-p", "p"]).exits(2).says("run_skipped");
    gives(files.write("p/problem.toml", "unit_tests = ['it.cpp']\nrun_skipped = true"), "AC RE AC");
    let shadowing = "TEST_CASE(\"first\") {}\nint half(int n) { return 7; }";
    gives(files.write("mine/half.cpp", shadowing), "WA WA WA");
}
