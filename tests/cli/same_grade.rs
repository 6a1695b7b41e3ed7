//! The same source gets the same grade, or none.

use serde_json::Value;

use crate::common::{Outcome, SUM_C, Workspace, each};

fn grade(files: &Workspace, flags: &[&str]) -> Outcome {
    files.json(&[&["grade", "class", "-p", "sum", "--out", "out"], flags].concat())
}

fn scores(record: &Value) -> Vec<Option<f64>> {
    record["results"].as_array().unwrap().iter().map(|it| it["score"].as_f64()).collect()
}

/// A right program that runs `statements` just before it prints `a + b`.
fn sum_with(statements: &str) -> String {
    let headers = "#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n";
    headers.to_owned() + &SUM_C.replace("printf(", &format!("\n{statements}\nprintf("))
}

#[test]
fn unset_memory_reads_as_zero_and_zeroing_costs_no_limit() {
    let files = Workspace::with_sum();
    let stack = "volatile long part[900]; for (int i = 0; i < 900; i++) a += part[i + b % 1];";
    let slow = "void use(char *);\n\
        __attribute__((noinline)) void step(int i) { char big[1 << 20]; big[i & 1] = 1; use(big); }\n\
        __attribute__((noipa)) void use(char *it) {}\n";
    let large = "volatile char big[200 << 20]; big[a] = 0; a += big[a];";
    files
        .write("class/s1/sum.c", sum_with(stack))
        .write("class/s2/sum.c", slow.to_owned() + &sum_with("for (int i = 0; i < 500000; i++) step(i);"))
        .write("class/s3/sum.c", sum_with(&format!("{large} char *more = malloc(99 << 20); memset(more, 1, 99 << 20); a += ((volatile char *)more)[b] - 1;")));
    files.write("sum/problem.toml", "time_limit = '1s'");
    assert_eq!(scores(&grade(&files, &[]).exits(0).record()), [Some(100.0); 3]);
}

#[test]
fn a_block_that_is_used_again_reads_as_zero() {
    let files = Workspace::with_sum();
    let reused = |size| {
        format!(
            "{{ volatile long *old = malloc({size}), *wall = malloc(8); old[2] = *wall = 5; free((void *)old);\n\
             volatile long *new = malloc({size}); a += new[0] + new[1] + new[2];\n\
             wall = realloc((void *)wall, 64); a += wall[5]; }}"
        )
    };
    let unused = "for (int i = 0; i < 9000; i++) *(volatile char *)malloc(100000) = 1;";
    files
        .write("class/s1/sum.c", sum_with(&(reused(64) + &reused(5000))))
        .write("class/s2/sum.c", sum_with(unused));
    assert_eq!(scores(&grade(&files, &[]).exits(0).record()), [Some(100.0); 2]);
}

#[test]
fn forbid_passes_over_a_here_document_but_not_the_commands_in_it() {
    let files = Workspace::with_sum();
    files.write("sum/problem.toml", "forbid = ['bc']");
    for (document, verdict) in [
        (": <<END\nno bc here, isn't it\nEND", "AC"),
        (": <<'END'\n$(bc)\nEND", "AC"),
        (": <<END\n$(bc)\nEND", "CE"),
        (": <<END | bc\nEND", "CE"),
        (": $((1 << END ))\nbc\nEND", "CE"),
        (": \"`bc`\"", "CE"),
    ] {
        files.write("sum.sh", format!("{document}\nread a b; echo $((a + b))"));
        files.json(&["run", "sum.sh"]).gives(&[verdict]);
    }
}

#[test]
fn a_verdict_that_varies_is_held_until_the_teacher_decides() {
    let files = Workspace::with_sum();
    files
        .write("class/s1/sum.sh", "read a b; echo $((a + b + RANDOM % 2))")
        .write("class/s2/sum.sh", "read a b; echo \"$((a + b + RANDOM * 0))\"")
        .write("class/s3/sum.sh", "read a b; echo $((a + b + 1 + RANDOM))")
        .write("class/s4/sum.c", sum_with("a += time(0) % 2;"));
    // The second time, every result is reused.
    for _ in 0..2 {
        let record = grade(&files, &["-j", "1"]).exits(0).record();
        assert_eq!(scores(&record), [None, Some(100.0), Some(0.0), None]);
        assert_eq!(each(&record["class"]["attention"], "kind"), ["score_varies"; 2]);
    }
    assert!(files.read("out/grades.csv").contains("score varies"));
    files.write("decisions.csv", "student,problem,score\ns1,sum,50\ns4,sum,0\n");
    let record = grade(&files, &["--decisions", "decisions.csv"]).exits(0).record();
    assert_eq!(record["results"][0]["grade"], 50.0);
    assert_eq!(record["class"]["attention"], serde_json::json!([]));
}

#[test]
fn a_crash_in_c_has_its_line() {
    let files = Workspace::with_sum();
    files.write("class/s1/sum.c", sum_with("*(volatile long *)(a - a) = b;"));
    let outcome = grade(&files, &[]);
    let test = &outcome.exits(0).result()["tests"][0];
    assert_eq!(test["crash"]["place"], serde_json::json!(["sum.c", 6]), "{test}");
    assert!(test["message"].as_str().unwrap().contains("sum.c:6: *(volatile"), "{test}");
    assert!(!outcome.stdout.contains("--debug"));
}

#[test]
fn the_status_of_a_main_that_returns_nothing_is_not_judged() {
    let files = Workspace::with_sum();
    let void = SUM_C.replace("int main(void)", "void main()");
    files.write("sum.c", &void).json(&["run", "sum.c"]).gives(&["AC"]).says("Write `int main`");
    files.write("sum.c", SUM_C).write("sum/problem.toml", "flags = { c = '-ansi' }");
    files.json(&["run", "sum.c"]).gives(&["AC"]);
    files.write("sum.c", void.replace("b); }", "b); fflush(stdout); *(volatile int *)0 = 1; }"));
    files.json(&["run", "sum.c"]).gives(&["RE"]);
    files.json(&["run", "sum.c", "--debug"]).gives(&["RE"]);
}

#[test]
fn forbid_sees_through_a_macro_and_spares_the_students_own_name() {
    let files = Workspace::with_sum();
    let own = "long labs_of(long a) { return a; }\nlong sort(long a) { return a; }\n";
    files
        .write("sum/problem.toml", "forbid = ['labs', 'sort(']")
        .write(
            "class/s1/sum.c",
            "#define J(x, y) x##y\n".to_owned() + &sum_with("a = J(la, bs)(a);"),
        )
        .write("class/s2/sum.c", own.to_owned() + &sum_with("a = sort(a);"))
        .write("class/s3/sum.sh", "read a b; eval 'echo $((a + b))'")
        .write("class/s4/sum.sh", "eval 'echo 0'");
    let outcome = grade(&files, &[]);
    outcome.exits(0).says("forbids `labs`").says("sum.sh:1 uses `eval`");
    assert_eq!(scores(&outcome.record()), [Some(0.0), Some(100.0), None, Some(0.0)]);
}

#[test]
fn a_compiler_that_rejects_old_c_or_cannot_zero_gives_the_same_grade() {
    let files = Workspace::with_sum();
    files.script(
        "bin/cc",
        "#!/bin/sh\ncase \"$*\" in\n\
         *-ftrivial*) echo 'error: unrecognized option -ftrivial-auto-var-init=zero' >&2; exit 1;;\n\
         *-Wno-error=implicit-int*) exec gcc \"$@\";;\n\
         *sum.c*) echo 'sum.c:2:1: error: return type defaults to int [-Wimplicit-int]' >&2; exit 1;;\n\
         esac\nexec gcc \"$@\"\n",
    );
    let compile = format!("{} -std=gnu17 -o program {{sources}}", files.path("bin/cc").display());
    files
        .write("config.toml", format!("[languages.c]\ncompile = '{compile}'"))
        .write("class/s1/sum.c", SUM_C.replace("int main", "main"));
    grade(&files, &[]).exits(0).gives(&["AC"]);
    files.write("sum/problem.toml", "flags = { c = '-Werror' }");
    grade(&files, &[]).gives(&["CE"]);
}

#[test]
#[ignore = "needs valgrind"]
fn memcheck_finds_a_value_that_was_never_set() {
    let files = Workspace::new();
    files
        .tests("sum", &[("1", "1 2\n", "3\n")])
        .write("sum/problem.toml", "memcheck = true")
        .write("class/s1/sum.c", sum_with("long *p = malloc(8); if (*p) a++; free(p);"))
        .write("class/s2/sum.c", sum_with("long unset[9]; if (unset[a] != 77) a++;"));
    for result in grade(&files, &[]).gives(&["RE", "RE"]).record()["results"].as_array().unwrap() {
        assert!(result["message"].as_str().unwrap().contains("never set"), "{result}");
        assert_eq!(result["tests"][0]["crash"]["place"][1], 6, "{result}");
    }
}

#[test]
fn a_test_means_what_was_typed_or_names_the_character() {
    let files = Workspace::new();
    files
        .write("echo.sh", "printf '[%s]' \"$@\"; read a; read b; echo \"$b\"")
        .write("p/1.args", r"#fff data\in.txt Ada\ L O’Neil '“'")
        .tests("p", &[("1", "1\r2\r", r"[#fff][data\in.txt][Ada L][O’Neil][“]2")]);
    files.json(&["run", "echo.sh", "-p", "p"]).gives(&["AC"]);
    for (args, says) in
        [("“Ada L”", "U+201C"), ("–v", "U+2013"), ("a\u{a0}b", "U+00A0"), ("a # b", "lone #")]
    {
        files
            .write("p/1.args", args)
            .judge(&["run", "echo.sh", "-p", "p"])
            .exits(2)
            .says("1.args")
            .says(says);
    }
}
