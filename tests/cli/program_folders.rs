//! One folder gives one program, under `run` and under `grade`.

use crate::classes::{ADD, SUB, class, grade, grid};
use crate::common::{SUM_C, Workspace};

/// Asserts each student's score on `add`, and that `run` gives their folder the same.
#[track_caller]
fn both_give(files: &Workspace, expected: &[&str]) {
    assert_eq!(grid(&grade(files, &["-p", "problems/add", "-t", "20"])), expected);
    for line in expected {
        let (student, score) = line.split_once(' ').unwrap();
        let folder = format!("class/{student}");
        let outcome = files.json(&["run", &folder, "-p", "problems/add", "-t", "20"]);
        assert_eq!(outcome.result()["score"].as_f64(), score.parse().ok(), "{}", outcome.stdout);
    }
}

const USES_PLUS: &str = r#"#include <stdio.h>
#include "Plus.h"
int main(void) { long a, b; scanf("%ld %ld", &a, &b); printf("%ld\n", plus(a, b)); }"#;
const PLUS: &str = "long plus(long a, long b) { return a + b; }";

#[test]
fn data_headers_and_strays_are_treated_alike() {
    let with_base = |file: &str| format!("read a b; read c < {file}; echo $((a + b + c - 7))");
    let files = class(&[
        ("data/add.sh", &with_base("base.txt")),
        ("data/base.txt", "7\n"),
        ("ide/lab/src/main.c", USES_PLUS),
        ("ide/lab/include/plus.h", "long plus(long, long);"),
        ("ide/lab/src/sums.c", PLUS),
        ("ide/lab/src/scratch.c", "this is not C"),
        ("ide/lab/test_sums.c", "int main(void) { return 1; }"),
        ("ide/lab/cmake-build-debug/id.c", "int main(void) { return 1; }"),
        ("named/add.sh", ADD),
        ("named/main.sh", "echo no"),
        ("outer/src/add.sh", &with_base("'base.txt'")),
        ("outer/base.txt", "7\n"),
        ("wrapped/README.md", ""),
        ("wrapped/lab/add.sh", &with_base("data/1.txt")),
        ("wrapped/lab/data/1.txt", "7\n"),
    ]);
    both_give(&files, &["data 100", "ide 100", "named 100", "outer 100", "wrapped 100"]);
}

#[test]
fn both_choose_the_same_main_file_or_name_the_same_candidates() {
    let files = class(&[
        ("copies/first.sh", ADD),
        ("copies/old/second.sh", ADD),
        ("displaced/add.sh", ADD),
        ("displaced/check.sh", "source add.sh; echo 0"),
        ("named/add.sh", ADD),
        ("named/main.sh", SUB),
        ("usual/main.sh", SUB),
        ("usual/work.sh", ADD),
        ("versions/add.sh", SUB),
        ("versions/add_v2.sh", ADD),
    ]);
    let several = |student| format!("{student} several_candidates");
    let [displaced, usual, versions] = ["displaced", "usual", "versions"].map(several);
    both_give(&files, &["copies 100", &displaced, "named 100", &usual, &versions]);
    files.json(&["run", "class/versions", "-p", "problems/add"]).says("any of add.sh, add_v2.sh");
}

#[test]
fn an_output_that_was_handed_in_is_not_judged() {
    let files = class(&[("s1/add.sh", "true"), ("s1/sum.txt", "3\n")]);
    both_give(files.write("problems/add/problem.toml", "output_file = 'sum.txt'"), &["s1 0"]);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_builds_the_source_and_not_a_stale_binary() {
    let makefile = "add: add.c\n\tcc -o add add.c\n";
    let files = class(&[("s1/add.c", SUM_C), ("s1/Makefile", makefile), ("s1/add", "\x7fELF")]);
    files.write(
        "config.toml",
        "[languages.c]\ncompile = 'make'\nneeds = ['cc']\nrun = '{build}/add'",
    );
    both_give(&files, &["s1 100"]);
}

#[test]
fn a_grader_gets_the_parts_that_only_it_uses() {
    let files = class(&[
        ("s1/add.c", PLUS),
        ("s1/extra.c", "long zero(void) { return 0; }"),
        ("s1/main.c", "int main(void) { return 1; }"),
    ]);
    let grader = USES_PLUS.replace("#include \"Plus.h\"", "long plus(long, long), zero(void);");
    files.write("problems/add/check.c", grader.replace("plus(a, b)", "plus(a, b) + zero()"));
    both_give(files.write("problems/add/problem.toml", "graders = ['check.c']"), &["s1 100"]);
}

#[test]
#[ignore = "needs python3 and a JDK"]
fn a_grader_runs_whatever_it_and_the_students_files_are_called() {
    let script = "import util\nprint(sum(map(int, input().split())))  # as in check.py\n";
    let files = class(&[
        ("java/Main.java", "class Main { public static void main(String[] x) {} }"),
        ("java/Add.java", "class Add { static int add(int a, int b) { return a + b; } }"),
        ("lone/add.py", "check = input(); print(sum(map(int, check.split())))"),
        ("python/add.py", "import util\ndef add(a, b): return util.plus(a, b)"),
        ("python/util.py", "def plus(a, b): return a + b"),
        ("script/add.py", script),
        ("script/util.py", ""),
        ("twice/main.py", "import solution\nprint('my test')"),
        ("twice/solution.py", "def add(a, b): return a + b"),
    ]);
    let java = "class Marks { public static void main(String[] x) {
        var in = new java.util.Scanner(System.in); System.out.println(Add.add(in.nextInt(), in.nextInt())); } }";
    files.write("problems/add/check.java", java);
    files.write(
        "problems/add/check.py",
        "from solution import add\nprint(add(*map(int, input().split())))",
    );
    files.write("problems/add/problem.toml", "graders = ['check.py', 'check.java']");
    both_give(&files, &["java 100", "lone 0", "python 100", "script 0", "twice 100"]);
}

#[test]
#[ignore = "needs python3"]
fn a_supplied_library_does_not_become_the_program() {
    let files = class(&[("s1/add.py", "import io2\nprint(sum(io2.numbers()))")]);
    files.write(
        "problems/add/io2.py",
        "'For your solution'\ndef numbers(): return map(int, input().split())",
    );
    both_give(files.write("problems/add/problem.toml", "graders = ['io2.py']"), &["s1 100"]);
}

#[test]
#[ignore = "needs kotlinc"]
fn kotlin_starts_a_main_inside_an_object() {
    let source = r#"package lab
        object Start { @JvmStatic fun main(args: Array<String>) {
            println(readLine()!!.split(" ").map { it.toInt() }.sum()) } }"#;
    Workspace::with_sum().write("a.kt", source).json(&["run", "a.kt", "-t", "20"]).gives(&["AC"]);
}
