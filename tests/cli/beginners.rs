//! Feedback that a beginner can act on, and grades that hold up when they are questioned.

use serde_json::Value;

use crate::common::{Outcome, SUM_C, Workspace, each};

/// Every test of the problem is hidden but `sample`.
fn class_of(programs: &[(&str, &str)]) -> Workspace {
    let files = Workspace::new();
    files.tests("sum/tests", &[("sample", "1\n2\n", "3\n"), ("secret", "20\n22\n", "42\n")]);
    for (name, source) in programs {
        files.write(format!("class/{name}"), source);
    }
    files
}

fn graded(files: &Workspace, flags: &[&str]) -> Outcome {
    files.json(&[&["grade", "class", "-p", "sum", "--out", "out"], flags].concat())
}

fn grade(files: &Workspace, flags: &[&str]) -> Value {
    graded(files, flags).exits(0).record()
}

fn scores(record: &Value) -> Vec<Option<f64>> {
    record["results"].as_array().unwrap().iter().map(|it| it["score"].as_f64()).collect()
}

/// Grades each program as a student of its own, and looks for its texts on that student's page.
fn each_page_says(cases: &[(&str, &str, &[&str])]) {
    let files = class_of(&[]);
    for (student, (name, source, _)) in cases.iter().enumerate() {
        files.write(format!("class/s{student}/{name}"), source);
    }
    // The second time every result is reused, and nothing is built.
    for _ in 0..2 {
        grade(&files, &["-t", "1s"]);
        for (student, (_, source, texts)) in cases.iter().enumerate() {
            let page = files.read(format!("out/feedback/s{student}.html"));
            assert!(texts.iter().all(|text| page.contains(text)), "{source}\n{page}");
            assert!(!page.contains("config.toml") && !page.contains("--debug"), "{page}");
        }
    }
}

#[test]
fn the_common_slips_in_c_are_named() {
    let void_main = SUM_C
        .replace("int main(void)", "void main()")
        .replace("a + b); }", "a + b); fflush(stdout); _exit(2); }");
    let large = format!(
        "char grid[1 << 30];\n{}",
        SUM_C.replace("printf(", "*(volatile char *)(long)grid[a] = 0; printf(")
    );
    each_page_says(&[
        (
            "sum.c",
            &format!("#include <unistd.h>\n{void_main}"),
            &["leaves the exit status to chance"],
        ),
        ("sum.c", &SUM_C.replace("scanf", "scanf_s"), &["scanf_s belongs to Windows"]),
        ("sum.c", &format!("#include <conio.h>\n{SUM_C}"), &["conio.h belongs to Windows"]),
        ("sum.c", &SUM_C.replace("%ld\\n", "%f\\n"), &["sum.c:2:", "a format does not fit"]),
        ("sum.c", &large, &["global arrays take 1024 MB"]),
        ("sum.sh", "cat numbers.txt", &["a file that is not there"]),
    ]);
}

#[test]
#[ignore = "needs python3, g++ and a JDK"]
fn the_common_slips_in_other_languages_are_named() {
    let scanners = "import java.util.Scanner;\npublic class Sum {\nstatic int ask() { return new Scanner(System.in).nextInt(); }\n\
                    public static void main(String[] a) { System.out.println(ask() + ask()); } }";
    each_page_says(&[
        (
            "sum.py",
            "print(int(input()) + int(input()))\ninput()",
            &["EOFError", "sum.py:2: input()", "waits for Enter", "its output was right"],
        ),
        (
            "sum.py",
            "def f(n):\n    return 1 / n\nf(0)",
            &["status 1: ZeroDivisionError", "sum.py:2: return 1 / n"],
        ),
        (
            "Sum.java",
            scanners,
            &["NoSuchElementException", "Use one Scanner", "Sum.java:3: static int ask"],
        ),
        (
            "sum.cpp",
            "int show() { __builtin_puts(\"0\"); }\nint main() { show(); }",
            &["no return statement", "sum.cpp:1:"],
        ),
        ("sum.cpp", "void main() {}", &["only Windows compilers"]),
    ]);
}

#[test]
fn what_a_run_printed_on_a_hidden_test_stays_hidden() {
    let leak = "read a; read b; [ $a = 1 ] && echo 3 && exit; echo \"ValueError: saw-$a\" >&2; echo out-$a; exit 1";
    let files = class_of(&[("s1/sum.sh", leak)]);
    assert!(grade(&files, &[])["results"][0]["message"].as_str().unwrap().contains("saw-20"));
    let page = files.read("out/feedback/s1.html");
    assert!(!page.contains("saw-20") && !page.contains("out-20"), "{page}");
}

#[test]
fn an_unset_variable_gives_one_score_and_is_named() {
    let source = "#include <stdio.h>\nint main(void) {\nlong n, total;\nwhile (scanf(\"%ld\", &n) == 1) total += n;\nprintf(\"%ld\\n\", total); return 0; }";
    for settings in ["", r#"flags = { c = "-O0 -Werror" }"#] {
        let files = class_of(&[("s1/sum.c", source), ("s2/sum.c", SUM_C)]);
        files.write("sum/problem.toml", settings);
        for flags in [&[][..], &[], &["--fresh"]] {
            let record = grade(&files, flags);
            assert_eq!(scores(&record), [Some(100.0); 2]);
            let notes = record["results"][0]["notes"].to_string();
            assert!(
                notes.contains("total is read before") && notes.contains("unset variables at zero"),
                "{notes}"
            );
            assert_eq!(record["results"][1]["notes"], serde_json::json!([]));
        }
    }
}

#[test]
#[ignore = "needs a host that lets a process turn off random addresses, as Docker does not"]
fn a_program_that_reads_stale_addresses_prints_the_same_every_time() {
    let files = Workspace::new();
    files.tests("p", &[("1", "", "none\n")]).write(
        "where.c",
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { char here;\n\
         printf(\"%p,%p,%p\\n\", (void *)&here, malloc(1), (void *)stdout); return 0; }",
    );
    for level in ["full", "basic", "none"] {
        let [first, second] = ["-j1", "-j2"].map(|jobs| {
            let outcome = files.json(&["run", "where.c", "-p", "p", "--sandbox", level, jobs]);
            outcome.gives(&["WA"]);
            outcome.record()["results"][0]["tests"][0]["message"].to_string()
        });
        assert!(first.contains("0x"), "{first}");
        assert_eq!(first, second, "at {level}");
    }
}

#[test]
fn whoever_fails_where_the_reference_does_has_no_score() {
    let right = "read a; read b; echo $((a + b))";
    let files =
        class_of(&[("s1/sum.sh", "echo 3"), ("s2/sum.sh", right), ("s3/sum.sh", "echo 42")]);
    files.write("sum/solutions/accepted/a.sh", "read a; [ $a = 1 ] && echo 3");
    let record = graded(&files, &[]).exits(2).record();
    assert_eq!(scores(&record), [None, Some(100.0), Some(50.0)]);
    assert_eq!(each(&record["class"]["attention"], "kind"), ["reference_failed"]);
    assert!(files.read("out/grades.csv").contains("the reference fails too"));

    files.write("sum/solutions/accepted/a.sh", right);
    assert_eq!(scores(&grade(&files, &[])), [Some(50.0), Some(100.0), Some(50.0)]);
}

#[test]
fn a_library_that_everyone_lacks_needs_attention() {
    let source = format!("#include <course.h>\n{SUM_C}");
    let files = class_of(&[("s1/sum.c", &source), ("s2/sum.c", &source), ("s3/sum.c", SUM_C)]);
    let record = graded(&files, &[]).exits(2).record();
    assert_eq!(each(&record["class"]["attention"], "kind"), ["missing_library"; 2]);
    assert!(record["class"]["attention"][0]["message"].as_str().unwrap().contains("course.h"));

    let record = graded(files.write("sum/solutions/accepted/a.c", &source), &[]).exits(2).record();
    assert_eq!(each(&record["class"]["attention"], "kind"), ["reference_failed"]);
    assert_eq!(scores(&record), [None, None, Some(100.0)]);
}

#[test]
fn an_error_that_most_of_the_class_has_needs_attention() {
    let source = format!("#include \"course.h\"\n{SUM_C}");
    let files = class_of(&[("s1/sum.c", &source), ("s2/sum.c", &source), ("s3/sum.c", SUM_C)]);
    assert_eq!(each(&grade(&files, &[])["class"]["attention"], "kind"), ["shared_cause"]);
}

#[test]
fn a_code_page_is_either_named_or_warned_of() {
    let in_cp949 = |text: &str| encoding_rs::EUC_KR.encode(text).0.into_owned();
    let files = Workspace::new();
    files
        .tests("sum", &[("1", "\n", "짝수\n")])
        .write("class/s1/sum.sh", in_cp949("echo 짝수"))
        .write("class/s2/sum.sh", "echo 짝수");
    let kinds = |record: Value| each(&record["class"]["attention"], "kind");
    assert_eq!(kinds(graded(&files, &[]).exits(2).record()), ["source_code_page"]);
    assert_eq!(scores(&grade(&files, &["--encoding", "cp949"])), [Some(100.0); 2]);

    files.write("sum/1.out", in_cp949("짝수\n"));
    assert!(kinds(graded(&files, &[]).exits(2).record()).contains(&"answer_code_page".to_owned()));
    files.judge(&["verify", "-p", "sum"]).says("not-utf8");
    assert_eq!(scores(&grade(&files, &["--encoding", "cp949"])), [Some(100.0); 2]);
}
