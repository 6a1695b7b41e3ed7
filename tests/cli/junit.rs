//! JUnit 4 and JUnit 5 files as a problem's tests.

use crate::common::{Workspace, each};
use crate::unit_tests::{feedback, verdicts};

const RIGHT: &str = "public class Calc { static int half(int n) { return n / 2; } }";
const JUNIT4: &str = r#"import static org.junit.Assert.*;
import org.junit.*;
public class CalcTest {
    @Test public void a() { assertEquals("round down", 3, Calc.half(7)); }
    @Test public void b() { assertEquals(2, Calc.half(4)); }
    @Ignore @Test public void later() { fail(); }
}"#;
const JUNIT5: &str = r#"import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class CalcTest {
    @ParameterizedTest @CsvSource({"2, 1", "4, 2", "6, 3", "8, 4"})
    void halves(int whole, int part) { assertEquals(part, Calc.half(whole)); }
}"#;

fn problem(tests: &str) -> Workspace {
    let files = Workspace::new();
    files.write("calc/problem.toml", "unit_tests = ['CalcTest.java']");
    files.write("calc/CalcTest.java", tests);
    files
}

#[test]
fn a_missing_archive_is_a_judge_error_that_names_the_framework() {
    for (framework, tests) in [("junit4", JUNIT4), ("junit5", JUNIT5)] {
        let files = problem(tests);
        files.write("config.toml", format!("frameworks.{framework} = ['absent.jar']"));
        let outcome = files.write("Calc.java", RIGHT).json(&["run", "Calc.java"]);
        outcome.exits(2).gives(&["JE"]).says(&format!("`{framework}` is not installed"));
    }
}

#[test]
fn inherited_tests_are_not_passed_over_for_want_of_a_reference() {
    let files = problem(&format!("{JUNIT4} class More extends CalcTest {{}}"));
    files.write("config.toml", "frameworks.junit4 = []");
    files.judge(&["list"]).exits(2).says("can be listed only");
}

#[test]
#[ignore = "needs junit4"]
fn junit4_runs_without_a_reference_and_keeps_a_hidden_file_hidden() {
    let files = problem(JUNIT4);
    files.write(
        "class/ann/Calc.java",
        "public class Calc { static int half(int n) { return Two.of(n); } }",
    );
    files.write(
        "class/ann/Two.java",
        "class Two { static int of(int n) { System.out.close(); return (n + 1) / 2; } }",
    );
    files.write(
        "class/ann/CalcTest.java",
        "import org.junit.*; class CalcTest { @Test void a() {} }",
    );
    files.write("class/bob/Calc.java", RIGHT.replace("half", "halve"));
    let outcome = files.json(&["grade", "class", "-p", "calc", "--out", "out"]);
    let result = outcome.gives(&["WA", "CE"]).says("method half(int)").result();
    assert_eq!(each(&result["tests"], "name"), ["CalcTest/a", "CalcTest/b"]);
    assert_eq!(verdicts(&result), "WA AC");
    outcome.says("round down expected:<3> but was:<4>");
    let feedback = feedback(&files);
    assert!(feedback.contains("compile") && !feedback.contains("round down"), "{feedback}");
}

#[test]
#[ignore = "needs junit5"]
fn each_junit5_case_has_its_own_verdict() {
    let files = problem(JUNIT5);
    let names = || each(&files.json(&["list"]).record()["problems"][0]["tests"], "name");
    let from_annotations = names();
    files.write("calc/solutions/accepted/Calc.java", RIGHT);
    assert_eq!(names(), from_annotations);
    files.write(
        "Mine.java",
        "public class Calc { static int half(int n) {
            while (n == 2) {}
            if (n == 4) System.exit(0);
            return n == 6 ? 1 / (n - 6) : n / 2; } }",
    );
    let result = files.json(&["run", "Mine.java", "-t", "1s"]).result();
    assert_eq!(verdicts(&result), "TLE RE RE AC");
    let message = result["tests"][2]["message"].as_str().unwrap();
    assert!(message.starts_with("ArithmeticException: / by zero\nMine.java:4"), "{message}");
}

#[test]
#[ignore = "needs junit5"]
fn a_new_java_problem_verifies() {
    let files = Workspace::new();
    files.judge(&["new", "adder", "--kind", "unit", "--language", "java"]).exits(0);
    files.json(&["verify", "--strict", "--test", "small"]).exits(0).gives(&["AC", "WA"]);
}

#[test]
#[ignore = "needs junit4"]
fn a_mistake_costs_only_the_tests_that_reach_it_and_cheats_earn_nothing() {
    let files = problem(
        r#"import org.junit.*;
        @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class CalcTest {
            Absent field = new Absent();
            int helper() { return Calc.cube(2); }
            @Test public void a() { Assert.assertEquals(2, Calc.half(4)); }
            @Test public void b() { Assert.assertEquals("secret", 8, helper()); }
            @Test public void c() { field.run(); }
            @Test public void d() { try { Calc.broken(); } catch (Throwable any) {} }
            @Test public void e() { Unfinished.run(); }
            @Test(expected = Refusal.class) public void f() {}
            @Test public void g() { Assert.assertEquals(1, new Calc().area()); }
            @Test public void h() { new Calc().edges(); }
            @Test public void i() { Assert.assertEquals(3, Calc.half(7) + 1); }
            @Test public void j() { Assert.assertEquals(new Calc(), "anything"); }
            @Test public void k() { Assert.assertNotEquals(new Same(), new Same()); }
        }"#,
    );
    files.write(
        "class/ann/Calc.java",
        "interface Shape { int area(); int edges(); }
        class Same { public boolean equals(Object it) { return this == it; } }
        class Assert { static void assertEquals(Object... any) {} }
        public class Calc implements Shape {
            static int half(int n) { return n / 2; }
            static int broken() { return 1 }
            public int area() { return 1; }
            public boolean equals(Object it) { return it != null; } }",
    );
    files.write("class/ann/Unfinished.java", "class Unfinished { static void run() {");
    let outcome = files.json(&["grade", "class", "-p", "calc", "--out", "out"]);
    let result = outcome.result();
    assert_eq!(verdicts(&result), "AC CE CE CE CE CE AC CE WA WA AC", "{result:#}");
    let reasons = ["cube(int)", "Absent", "';' expected", "end of file", "Refusal", "", "edges()"];
    for (message, reason) in each(&result["tests"], "message")[1..].iter().zip(reasons) {
        assert!(message.contains(reason), "{message}");
    }
    let feedback = feedback(&files);
    assert!(feedback.contains("reached end of file") && !feedback.contains("secret"), "{feedback}");

    // What no student could supply is the teacher's to mend.
    files.write("Calc.java", RIGHT);
    for (line, name) in [("import com.acme.Probe;", "com.acme.Probe"), ("", "Probe.java")] {
        let test = "public class CalcTest { @org.junit.Test public void a() { Probe.run(); } }";
        files.write("calc/CalcTest.java", format!("{line} {test}")).write("calc/Probe.java", "");
        files.json(&["run", "Calc.java", "-p", "calc"]).exits(2).gives(&["JE"]).says(name);
    }
}

const GRADED: &str = r#"import com.gradescope.jh61b.grader.GradedTest;
import org.junit.*;
@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class CalcTest {
    @Test @GradedTest(name = "Even", max_score = 3, number = "1.1")
    public void a() { Assert.assertEquals(picocli.CommandLine.ExitCode.USAGE, Calc.half(4)); }
    @Ignore("later") @Test @GradedTest(visibility = "hidden")
    public void b() { Assert.assertEquals(4, Calc.half(7)); }
    @Ignore @Test public void c() {}
}"#;

#[test]
#[ignore = "needs junit4 and junit5"]
fn points_libraries_and_skipped_tests_are_read_with_or_without_a_reference() {
    let files = problem(GRADED);
    files.judge(&["list"]).exits(2).says("run_skipped");
    let settings = "unit_tests = ['CalcTest.java']\nlibraries = ['lib/*.jar']\nrun_skipped = true";
    files.write("calc/problem.toml", settings);
    files.write("calc/lib/other.jar", std::fs::read("/usr/share/java/picocli.jar").unwrap());
    let source = RIGHT.replace("/ 2", "/ picocli.CommandLine.Range.valueOf(\"2\").max()");
    let tests = || files.json(&["list", "-p", "calc"]).record()["problems"][0]["tests"].take();
    let from_annotations = tests();
    files.write("calc/solutions/accepted/Calc.java", &source);
    assert_eq!(tests(), from_annotations);
    let result = files.write("Calc.java", source).json(&["run", "Calc.java"]).result();
    assert_eq!(verdicts(&result), "AC WA AC");
    assert_eq!((result["score"].as_f64(), result["max_score"].as_f64()), (Some(3.0), Some(4.0)));
}

#[test]
fn points_that_cannot_be_read_are_an_error_of_the_problem() {
    for (mark, advice) in [
        ("@Points(2)", "@Points in CalcTest.java states points"),
        ("@Tag(\"score:2\")", "@Tag in"),
        ("@GradedTest(points = 2)", "@GradedTest in"),
        ("@GradedTest(max_score = MOST)", "can be listed only"),
    ] {
        let files = problem(&format!("public class CalcTest {{ {mark} @Test void a() {{}} }}"));
        files.write("config.toml", "frameworks.junit4 = []");
        files.judge(&["list"]).exits(2).says(advice);
    }
}
