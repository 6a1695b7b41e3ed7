//! The report and the feedback pages, used in Chromium by clicking and typing.

mod browser;
mod evidence;
mod feedback;
mod grid;
mod marking;
mod navigation;
mod printing;
mod review;
mod served;
mod similar;

use crate::common::Workspace;

/// Prints the quotient of two numbers, by this last statement, which is on line 7.
fn quotient(statement: &str) -> String {
    format!(
        "#include <stdio.h>\n/* Größe 😀\n   of a share */\nint main(void) {{\n    int a, b;\n    \
         scanf(\"%d %d\", &a, &b);\n    {statement}\n}}\n"
    )
}

const RIGHT: &str = r#"printf("%d\n", b ? a / b : 0);"#;
const UNSIGNED: &str = r#"printf("%d\n", b ? (a < 0 ? -a : a) / b : 0);"#;
/// Dies as Python would, so that these tests need no interpreter.
const RAISES: &str = r#"if (!b) return fputs("  File \"" __FILE__ "\", line 7\nZeroDivisionError: by zero\n", stderr), 1; printf("%d\n", a < 0 ? 9 : a / b);"#;

/// A class with one problem, `div`, graded into `out`. Only its test `1` is visible.
fn graded_class() -> Workspace {
    let files = Workspace::new();
    let tests = [
        ("1", "-6000 2\n", "-3000\n"),
        ("2", "8 4\n", "2\n"),
        ("3", "-9 3\n", "-3\n"),
        ("4", "70707 0\n", "0\n"),
    ];
    files.tests("div/tests", &tests).write("div/problem.toml", "visible = [\"1\"]\n");
    let programs = [
        ("s1/div.c", RIGHT),
        ("s2/div.c", UNSIGNED),
        ("s3/div.c", UNSIGNED),
        ("s4/div.c", RAISES),
        ("s5/div.c", RAISES),
        ("s6/div.c", UNSIGNED),
        ("s7/div.c", "oops;"),
        ("s9/div.c", UNSIGNED),
        ("s8/div_a.c", UNSIGNED),
        ("s8/div_b.c", RIGHT),
    ];
    for (path, statement) in programs {
        files.write(format!("class/{path}"), quotient(statement));
    }
    let names = ["Ada", "José Núñez", "Grace", "Łukasz", "Cecilia", "Femi", "Noor", "Omar", "Ravi"];
    let rows = names.iter().zip(1..).map(|(name, nth)| format!("s{nth},{name}\n"));
    files.write("roster.csv", format!("id,name\n{}", String::from_iter(rows)));
    files.judge(GRADE).exits(0);
    files
}

const GRADE: &[&str] = &["grade", "class", "-p", "div", "--roster", "roster.csv", "--out", "out"];
