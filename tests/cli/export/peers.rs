//! The format's own tools must accept what is exported: problemtools the legacy version, and
//! BAPCtools 2025-09.

use std::path::PathBuf;

use super::verdicts::{CHAIN, with_groups};
use super::{STATEMENT, export, unpack, verified};
use crate::common::{Outcome, REPOSITORY, Workspace};

/// problemtools asks for Java 21 and for gccgo, and knows no shell.
const LANGUAGES: &str = "\
java: {compile: 'javac -encoding UTF-8 -sourcepath {path} -d {path} {files}'}
go: {compile: 'go build -o {binary} {files}'}
shell: {name: Shell, priority: 10, files: '*.sh', run: 'bash {mainfile}'}
";

fn peer(files: &Workspace, name: &str, args: &[&str]) -> Outcome {
    let tools = std::env::var_os("JUDGE_CI_TOOLS").map_or("/opt/judge-ci".into(), PathBuf::from);
    files.write("../config/problemtools/languages.yaml", LANGUAGES);
    Outcome::of(files.program(tools.join("icpc/bin").join(name)).args(args))
}

#[track_caller]
fn passes_problemtools(files: &Workspace, problem: &str) {
    // It limits the address space, of which Node and Go reserve far more than they use.
    let room =
        ["--memory-limit", "2g"].into_iter().filter(|_| ["go", "javascript"].contains(&problem));
    files
        .judge(&Vec::from_iter(
            ["export", "-p", problem, "--out", "out.zip"].into_iter().chain(room),
        ))
        .exits(0);
    unpack(files, "unpacked");
    // Its check of the statement needs all of LaTeX.
    let parts = ["unpacked", "-p", "config", "data", "validators", "submissions"];
    peer(files, "verifyproblem", &parts).exits(0).says("0 errors");
}

#[track_caller]
fn passes_bapctools(files: &Workspace, problem: &str) {
    export(files, problem, "2025-09").exits(0);
    unpack(files, "unpacked");
    // The format allows a statement in Markdown, but BAPCtools demands one in LaTeX.
    files.write("unpacked/statement/problem.en.tex", "\\problemname{}\n");
    // In the judge too, an interactor may end without reading all that it was sent.
    let warning = "Validator exited first with AC => Validator is unable to detect trailing output";
    files.write(".bapctools.yaml", format!("ignore_warning: ['{warning}']"));
    for command in [&["validate"][..], &["run", "--no-generate"]] {
        peer(files, "bt", &[command, &["--problem", "unpacked", "--no-bar"]].concat()).exits(0);
    }
}

#[test]
#[ignore = "needs problemtools, and every language"]
fn problemtools_accepts_the_bundled_problems() {
    let files = Workspace::new();
    for name in ["boj-1981", "boj-2842", "boj-12850"] {
        let problem = format!("{REPOSITORY}/problems/{name}");
        passes_problemtools(&files, &problem);
        let verdicts = verified(&files, "out.zip");
        assert_eq!(verdicts, verified(&files, &problem));
    }
}

#[test]
#[ignore = "needs problemtools and BAPCtools"]
fn both_tools_accept_each_kind_of_new_problem_and_subtasks() {
    let files = Workspace::new();
    with_groups(&files, CHAIN);
    for kind in ["batch", "checker", "interactive"] {
        files.judge(&["new", kind, "--kind", kind]).exits(0);
    }
    for problem in ["batch", "checker", "interactive"] {
        passes_problemtools(&files, problem);
        passes_bapctools(&files, problem);
    }
    // BAPCtools reads no problem that has scores.
    passes_problemtools(&files, "p");
    files.write("batch/statement.md", STATEMENT.replace("map.png", "map.gif"));
    passes_problemtools(&files, "batch");
    peer(&files, "problem2html", &["--messy", "--dest-dir", "page", "unpacked"]).exits(0);
    let page = files.read("page/index.html");
    assert!(page.contains("\\input{/etc/passwd}") && page.contains("<table"), "{page}");
}

#[test]
#[ignore = "needs problemtools, and every language"]
fn the_adapter_starts_a_program_in_each_language() {
    let files = Workspace::new();
    let languages =
        ["cpp", "csharp", "go", "java", "javascript", "kotlin", "python", "rust", "shell"];
    for (language, kind) in
        languages.into_iter().zip(["interactive", "checker"].into_iter().cycle())
    {
        files.judge(&["new", language, "--kind", kind, "--language", language]).exits(0);
        if language == "java" {
            let solution = "java/solutions/wrong_answer/sum_minus.java";
            files.write(solution, format!("package my.own;\n{}", files.read(solution)));
            passes_problemtools(&files, language);
        } else if language == "python" {
            files.write("python/talk.py", files.read("python/interactor.py"));
            files.write("python/interactor.py", "import talk");
        }
        // One kind of solution will do, and C is the quickest to build.
        files.judge(&["new", &format!("{language}-c"), "--kind", kind]).exits(0);
        std::fs::remove_dir_all(files.path(language).join("solutions")).unwrap();
        let solutions = files.path(format!("{language}-c/solutions"));
        std::fs::rename(solutions, files.path(language).join("solutions")).unwrap();
        export(&files, language, "legacy").exits(0);
        assert_eq!(verified(&files, "out.zip"), verified(&files, language));
    }
}
