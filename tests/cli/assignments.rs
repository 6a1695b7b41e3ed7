//! What `problem.toml` can ask of a first program: arguments, files, an exit status, and its build.

use crate::common::{Outcome, SUM_C, Workspace, each};

fn sum_with(settings: &str) -> Workspace {
    let files = Workspace::with_sum();
    files.write("sum/problem.toml", settings).write("sum.c", SUM_C);
    files
}

fn run(files: &Workspace, submission: &str) -> Outcome {
    files.json(&["run", submission, "-p", "sum"])
}

#[test]
fn a_test_may_have_arguments_an_exit_status_and_files_in_place_of_an_input() {
    let files = Workspace::new();
    files.write("p/problem.toml", r#"files = ["input.txt", "data"]"#);
    files.write("p/input.txt", "shared\n").write("p/data/2.in", "nested\n");
    files
        .write("p/tests/1.args", "\u{feff}'a b' $HOME\r\n")
        .write("p/tests/1.out", "[a b][$HOME]shared\nnested\n");
    files
        .write("p/tests/2.exit", "3\r\n")
        .write("p/tests/2.in", "3")
        .write("p/tests/2.out", "[]shared\nnested\n");
    files.write("p/tests/3.files/input.txt", "own\n").write("p/tests/3.out", "[]own\nnested\n");
    files.write("s.sh", r#"printf '[%s]' "$@"; cat input.txt data/2.in; exit $(cat)"#);
    let result = files.json(&["run", "s.sh", "-p", "p"]).gives(&["AC"]).result();
    assert_eq!(each(&result["tests"], "name"), ["1", "2", "3"]);

    files
        .write("p/tests/2.in", "0")
        .json(&["run", "s.sh", "-p", "p"])
        .gives(&["RE"])
        .says("this test expects 3");
    for (file, content, complaint) in [
        ("2.exit", "three", "not an exit status"),
        ("1.args", "'a", "a quote is not closed"),
        ("4.args", "a", "missing-answer"),
    ] {
        files
            .write(format!("p/tests/{file}"), content)
            .judge(&["list", "-p", "p"])
            .exits(2)
            .says(complaint)
            .says(file);
    }
}

#[test]
fn any_exit_status_still_excuses_no_crash_and_no_wrong_output() {
    let files = sum_with(r#"exit_status = "any""#);
    for (body, verdict) in [
        ("return 7;", "AC"),
        ("puts(\"0\"); return 7;", "WA"),
        ("fflush(stdout); __builtin_trap();", "RE"),
    ] {
        run(files.write("sum.c", SUM_C.replace("); }", &format!("); {body} }}"))), "sum.c")
            .gives(&[verdict]);
    }
}

#[test]
fn points_scale_the_tests_and_the_groups() {
    let groups = "[[groups]]\nname = \"a\"\ntests = [\"1\"]\npoints = 1\n[[groups]]\nname = \"b\"\ntests = [\"2\"]\npoints = 3";
    for (more, score) in [("", 10.0), (groups, 5.0)] {
        let result =
            run(sum_with(&format!("points = 20\n{more}")).write("s.sh", "echo 3"), "s.sh").result();
        assert_eq!(
            (result["score"].as_f64(), result["max_score"].as_f64()),
            (Some(score), Some(20.0))
        );
    }
}

#[test]
fn only_the_named_languages_are_taken_and_a_mistyped_one_is_the_problems_error() {
    let files = sum_with(r#"languages = ["C"]"#);
    run(&files, "sum.c").gives(&["AC"]);
    run(files.write("sum.sh", "read a b; echo $((a + b))"), "sum.sh")
        .gives(&["CE"])
        .says("takes only c");
    run(files.script("sum.bin", "#!/bin/sh\nread a b; echo $((a + b))"), "sum.bin").gives(&["CE"]);
    run(files.write("sum/problem.toml", r#"languages = ["cc"]"#), "sum.c")
        .gives(&["JE"])
        .says("which is no language");
}

#[test]
fn forbid_and_require_read_tokens_and_spare_the_reference() {
    let files = sum_with("forbid = [\"labs(\"]\nrequire = [\"while\"]");
    let with = |line: &str| {
        SUM_C.replace("int main(void) {", &format!("long labs_count;\nint main(void) {{\n{line}\n"))
    };
    run(files.write("sum.c", with("while (0) puts(\"labs(\"); /* labs(1) */")), "sum.c")
        .gives(&["AC"]);
    run(files.write("sum.c", with("while (0) labs /**/\n(1);")), "sum.c")
        .gives(&["CE"])
        .says("sum.c:4: error: this problem forbids `labs(`");
    run(files.write("sum.c", with("// while")), "sum.c").gives(&["CE"]).says("requires `while`");
    files
        .write("sum/solutions/accepted/a.c", with("labs(1);"))
        .json(&["run", "-p", "sum"])
        .gives(&["AC"]);
    files.write("folder/main.c", format!("#include \"own.h\"\n{}", with("while (0);")));
    run(files.write("folder/own.h", "#define SIZE labs(1)"), "folder")
        .gives(&["CE"])
        .says("own.h:1");
}

#[test]
fn a_courses_strict_flags_fail_the_student_and_not_the_judge() {
    let files = sum_with(r#"flags = { c = "-Wall -Wextra -Werror -ansi -pedantic -DPLUS=+" }"#);
    let source = "#include <stdio.h>\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a PLUS b); return 0; }\n";
    run(files.write("sum.c", source), "sum.c").gives(&["AC"]);
    run(files.write("sum.c", source.replace("a, b;", "a, b, unused;")), "sum.c").gives(&["CE"]);
    // Only an optimising compiler sees that `sum` may be unset.
    let unset = source
        .replace("a, b;", "a, b, sum;")
        .replace("printf(", "sum = a + b; printf(")
        .replace("a PLUS b", "sum");
    run(files.write("sum.c", unset), "sum.c").gives(&["AC"]);
    run(files.write("sum/problem.toml", r#"flags = { c = "-O2 -Wall -Werror" }"#), "sum.c")
        .gives(&["CE"]);
    run(files.write("sum/problem.toml", r#"flags = { c = "-no-such-flag" }"#), "sum.c")
        .gives(&["JE"]);
    let include =
        format!("flags = {{ c = \"-include {}\" }}", files.path("sum/tests/1.out").display());
    run(files.write("sum/problem.toml", include), "sum.c").gives(&["JE"]).says("1.out: ");
}

#[test]
fn reuse_minds_every_part_of_an_assignment() {
    let files = sum_with("");
    files.write("class/s1/sum.c", SUM_C).write("sum/data.csv", "1");
    let is_reused = || {
        files.json(&["grade", "class", "-p", "sum", "--out", "out"]).result()["tests"][0]["reused"]
            == true
    };
    is_reused();
    for (file, content) in [
        ("problem.toml", r#"flags = { c = "-O1" }"#),
        ("problem.toml", r#"exit_status = "any""#),
        ("problem.toml", r#"files = ["data.csv"]"#),
        ("data.csv", "2"),
        ("tests/1.args", "a"),
        ("tests/1.exit", "1"),
        ("tests/1.files/a", "a"),
    ] {
        assert!(is_reused());
        files.write(format!("sum/{file}"), content);
        assert!(!is_reused(), "{file}: {content}");
    }
    files
        .write("sum/problem.toml", r#"forbid = ["scanf"]"#)
        .json(&["grade", "class", "-p", "sum", "--out", "out"])
        .gives(&["CE"]);
}

#[test]
#[ignore = "needs make"]
fn a_makefile_builds_the_same_under_run_and_grade() {
    let files = sum_with("build = \"make\"\nflags = { c = \"-DPLUS=+\" }");
    let makefile = "CFLAGS = -Iinclude\nadder: src/main.o src/add.o\n\t$(CC) -o $@ $^\n";
    files
        .write("class/s1/Makefile", makefile)
        .write("class/s1/include/add.h", "long add(long, long);\n");
    files.write("class/s1/src/add.c", "long add(long a, long b) { return a PLUS b; }\n");
    files.write(
        "class/s1/src/main.c",
        format!("#include \"add.h\"\n{}", SUM_C.replace("a + b", "add(a, b)")),
    );
    std::fs::copy("/bin/true", files.path("class/s1/adder")).unwrap();
    let both_give = |verdict, text| {
        run(&files, "class/s1").gives(&[verdict]).says(text);
        files.json(&["grade", "class", "-p", "sum", "--out", "out"]).gives(&[verdict]).says(text);
    };
    both_give("AC", "");
    files.write("class/s1/Makefile", format!("all: adder\n\tcp adder spare\n{makefile}"));
    both_give("JE", "name the one to run with `executable`");
    files.write(
        "sum/problem.toml",
        "build = \"make\"\nflags = { c = \"-DPLUS=+\" }\nexecutable = \"adder\"",
    );
    both_give("AC", "");
    files.write(
        "class/s1/Makefile",
        format!("all:\n\tcat {}\n", files.path("sum/tests/1.out").display()),
    );
    both_give("CE", "1.out: ");
    std::fs::remove_file(files.path("class/s1/Makefile")).unwrap();
    both_give("CE", "there is no Makefile");
}

#[test]
#[ignore = "needs valgrind"]
fn memcheck_names_the_line_of_a_leak_or_a_bad_access() {
    let files = Workspace::new();
    files
        .tests("sum", &[("1", "1 2\n", "3\n")])
        .write("sum/problem.toml", "memcheck = true\ntime_limit = \"200ms\"");
    let with = |line: &str| {
        SUM_C.replace(
            "int main(void) {",
            &format!("#include <stdlib.h>\nint main(void) {{\n{line}\n"),
        )
    };
    run(files.write("sum.c", with("free(malloc(4));")), "sum.c").gives(&["AC"]);
    run(files.write("sum.c", with("malloc(4);")), "sum.c")
        .gives(&["RE"])
        .says("a memory leak")
        .says("sum.c:4: malloc(4);");
    let overflow = with("char *p = malloc(4);\np[4] = 1; free(p);");
    run(files.write("sum.c", overflow), "sum.c")
        .gives(&["RE"])
        .says("Invalid write")
        .says("sum.c:5: p[4]");
}

#[test]
#[ignore = "needs python3"]
fn the_example_lab_is_sound_and_grades_its_class() {
    let files = Workspace::new();
    files.judge(&["init"]).exits(0);
    files.judge(&["verify", "--strict", "-p", "lab/problems"]).exits(0);
    let record = files
        .json(&["grade", "lab/class", "-p", "lab/problems/sum", "--out", "graded"])
        .gives(&["AC", "WA", "RE", "WA"])
        .record();
    assert_eq!(record["results"][3]["score"], 7.5);
    assert_eq!(files.json(&["list"]).record()["problems"].as_array().unwrap().len(), 3);
}
