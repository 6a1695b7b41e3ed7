//! The forms that a submission can take.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::{Outcome, SUM_C, Workspace};

const SUM_SH: &str = "#!/usr/bin/env bash\nread a b; echo $((a + b))\n";

#[test]
fn an_executable_runs_with_or_without_its_execute_bit() {
    let workspace = Workspace::with_sum();
    workspace.write("a.c", SUM_C).script("script", SUM_SH).write("plain script", SUM_SH);
    Outcome::of(workspace.program("gcc").args(["a.c", "-o", "built"])).exits(0);
    fs::copy(workspace.path("built"), workspace.path("unzipped")).unwrap();
    fs::set_permissions(workspace.path("unzipped"), fs::Permissions::from_mode(0o644)).unwrap();
    workspace.json(&["run", "built", "unzipped", "script", "plain script"]).gives(&["AC"; 4]);
}

#[test]
fn a_command_is_split_but_not_run_by_a_shell() {
    let workspace = Workspace::with_sum();
    workspace.script("my sum", SUM_SH);
    let commands =
        ["--cmd", "bash 'my sum'", "--cmd", "'./my sum'", "--cmd", "echo $((1+2)) | cat"];
    let outcome = workspace.json(&[&["run", "--test", "1"], &commands[..]].concat());
    outcome.gives(&["AC", "AC", "WA"]);
    workspace.judge(&["run", "--cmd", "bash 'open"]).exits(2).says("quote");
    workspace.json(&["run", "--cmd", "no-such-tool"]).exits(2).gives(&["JE"]).says("no-such-tool");
}

#[test]
fn a_folder_is_one_program_with_its_headers_and_data() {
    let workspace = Workspace::with_sum();
    workspace.write("prog/lib/add.h", "long add(long a, long b);").write("prog/format.txt", "%ld");
    workspace.write("prog/lib/add.c", "long add(long a, long b) { return a + b; }");
    workspace.write("prog/build.sh", "exit 1").write("prog/.old/main.c", "junk").write(
        "prog/main.c",
        r#"#include <stdio.h>
        #include "lib/add.h"
        int main() { long a, b; char format[9]; scanf("%ld %ld", &a, &b);
            printf(fgets(format, 9, fopen("format.txt", "r")), add(a, b)); }"#,
    );
    workspace.json(&["run", "prog"]).gives(&["AC"]);
}

#[test]
fn a_folder_of_separate_programs_gets_no_grade() {
    let workspace = Workspace::with_sum();
    workspace.write("all/a.c", SUM_C).write("all/b.c", SUM_C.replace('+', "-"));
    workspace.json(&["run", "all"]).exits(2).gives(&["JE"]).says("any of a.c, b.c");
}

#[test]
fn what_cannot_be_started_gets_no_grade() {
    let workspace = Workspace::with_sum();
    workspace.write("folder/notes.txt", "");
    workspace.write("bare", SUM_C).write("a.c.txt", SUM_C).write("a.exe", b"MZ\x90\0");
    for (name, cause) in [
        ("bare", "pass --language"),
        ("a.c.txt", "second extension"),
        ("a.exe", "for Windows"),
        ("folder", "holds no source"),
    ] {
        workspace.json(&["run", name]).exits(2).gives(&["JE"]).says(cause);
    }
    workspace.json(&["run", "bare", "a.c.txt", "--language", "c"]).gives(&["AC", "AC"]);
    workspace.json(&["run", "bare", "--language", "cobol"]).exits(2).says("no language `cobol`");
    workspace.judge(&["run", "gone.c"]).exits(2).says("gone.c");
}

#[test]
fn a_compile_error_speaks_of_the_users_file() {
    let workspace = Workspace::with_sum();
    workspace.write("mine.c", "int main() {\n  return oops;\n}");
    for _fresh_then_cached in 0..2 {
        let outcome = workspace.json(&["run", "mine.c"]);
        assert_eq!(outcome.exits(1).gives(&["CE"]).says("mine.c:2").result()["score"], 0.0);
    }
}

#[test]
#[ignore = "needs g++"]
fn a_name_that_a_newer_standard_took_gets_a_hint() {
    let workspace = Workspace::with_sum();
    let source =
        "#include <vector>\nusing namespace std;\nint data[9];\nint main() { return data[0]; }";
    workspace.write("a.cpp", source).json(&["run", "a.cpp"]).gives(&["CE"]).says("-std=gnu++14");
}

#[test]
fn a_word_that_happens_to_name_a_problem_stays_a_word() {
    let workspace = Workspace::new();
    workspace.tests("7", &[("1", "", "7\n")]).json(&["run", "--cmd", "echo 7"]).gives(&["AC"]);
}
