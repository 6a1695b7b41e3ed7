//! The cache never changes a result, and stays within its size.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use walkdir::WalkDir;

use crate::common::{Outcome, SUM_C, Workspace};

const PRINTS_VALUE: &str = "#include <stdio.h>\nint main() { printf(\"%d\", VALUE); }";

fn expecting_1() -> Workspace {
    let workspace = Workspace::new();
    workspace.tests("p", &[("1", "", "1\n")]);
    workspace
}

fn cached(workspace: &Workspace, name: &str) -> Vec<PathBuf> {
    let files = WalkDir::new(workspace.root().join("cache")).into_iter().flatten();
    files.filter(|file| file.file_name() == name).map(|file| file.into_path()).collect()
}

/// Judges `submission` after writing each of two contents to `file`, and the first again.
#[track_caller]
fn follows(workspace: &Workspace, submission: &str, file: &str, right: &str, wrong: &str) {
    for (content, verdict) in [(right, "AC"), (wrong, "WA"), (right, "AC")] {
        workspace.script(file, content).json(&["run", submission]).gives(&[verdict]);
    }
}

#[test]
fn it_follows_the_source_and_builds_each_version_once() {
    let workspace = expecting_1();
    let [right, wrong] = ["1", "2"].map(|value| PRINTS_VALUE.replace("VALUE", value));
    follows(&workspace, "a.c", "a.c", &right, &wrong);
    let built = || -> Vec<_> {
        let programs = cached(&workspace, "program");
        programs.iter().map(|it| it.metadata().unwrap().modified().unwrap()).collect()
    };
    let before = built();
    workspace.write("copy.c", right).json(&["run", "copy.c"]).gives(&["AC"]);
    assert_eq!((before.len(), before), (2, built()));
    follows(&workspace, "a.c", "p/1.out", "1", "2");
}

#[test]
fn it_follows_headers() {
    let workspace = expecting_1();
    workspace.write("prog/a.c", format!("#include \"v.h\"\n{PRINTS_VALUE}"));
    follows(&workspace, "prog", "prog/v.h", "#define VALUE 1", "#define VALUE 2");
}

#[test]
fn it_follows_flags_and_variables() {
    for template in [
        "languages.c.compile = 'gcc -DVALUE=@ -o program {sources}'",
        "[languages.c]\ncompile = ['bash', '-c', 'gcc -DVALUE=$V -o program main.c']\nenv.V = '@'",
    ] {
        let workspace = expecting_1();
        let [right, wrong] = ["1", "2"].map(|value| template.replace('@', value));
        follows(workspace.write("a.c", PRINTS_VALUE), "a.c", "config.toml", &right, &wrong);
    }
}

#[test]
fn it_follows_the_compiler() {
    let workspace = expecting_1();
    let config = format!("languages.c.compile = '{} {{sources}}'", workspace.path("cc").display());
    workspace.write("a.c", PRINTS_VALUE).write("config.toml", config);
    let compiler = |value| format!("#!/bin/sh\nexec gcc -DVALUE={value} -o program \"$@\"");
    follows(&workspace, "a.c", "cc", &compiler(1), &compiler(22));
}

#[test]
fn it_follows_readable_libraries() {
    let workspace = expecting_1();
    let header = workspace.root().join("library/v.h");
    workspace
        .write("config.toml", format!("readable = ['{}']", header.parent().unwrap().display()));
    workspace.write("a.c", format!("#include \"{}\"\n{PRINTS_VALUE}", header.display()));
    follows(&workspace, "a.c", "../library/v.h", "#define VALUE 1", "#define VALUE 22");
}

#[test]
fn a_damaged_entry_is_built_again() {
    let workspace = Workspace::with_sum();
    workspace.write("a.c", SUM_C).json(&["run", "a.c"]).gives(&["AC"]);
    for name in ["program", "entry.json"] {
        fs::write(&cached(&workspace, name)[0], "cut").unwrap();
        workspace.json(&["run", "a.c"]).gives(&["AC"]);
    }
}

#[test]
fn several_judges_share_it_even_while_it_is_trimmed() {
    let workspace = Workspace::with_sum();
    workspace.write("config.toml", "cache_limit = '1k'");
    workspace.write("a.c", SUM_C).write("b.c", format!("{SUM_C}\n"));
    let start = |_| {
        let mut command = workspace.command(&["run", "a.c", "b.c", "a.c", "--format", "json"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for judge in [0; 4].map(start) {
        Outcome::from(judge.wait_with_output().unwrap()).gives(&["AC"; 3]);
    }
}

#[test]
fn the_least_recently_used_entries_go_first() {
    let workspace = expecting_1();
    workspace.write("config.toml", "cache_limit = '1MB'");
    for version in ["a", "b", "c", "a", "d"] {
        workspace.write("a.sh", format!("echo 1 #{}", version.repeat(300 << 10)));
        workspace.json(&["run", "a.sh"]).gives(&["AC"]);
    }
    let last_letter = |file| fs::read_to_string(file).unwrap().pop().unwrap();
    let mut kept: Vec<_> = cached(&workspace, "main.sh").into_iter().map(last_letter).collect();
    kept.sort();
    assert_eq!(kept, ['a', 'c', 'd']);
}

#[test]
#[ignore = "needs g++"]
fn the_header_is_precompiled_for_a_batch_but_not_for_one_build() {
    let workspace = expecting_1();
    let names = ["0.cpp", "1.cpp", "2.cpp", "3.cpp", "4.cpp", "5.cpp"];
    for name in names {
        workspace.write(
            name,
            format!("#include <bits/stdc++.h>\nint main() {{ std::cout << 1; }} // {name}"),
        );
    }
    workspace.json(&["run", names[0]]).gives(&["AC"]);
    assert_eq!(cached(&workspace, "stdc++.h.gch").len(), 0);
    workspace.json(&[&["run"], &names[1..]].concat()).gives(&["AC"; 5]);
    assert_eq!(cached(&workspace, "stdc++.h.gch").len(), 1);
    // A macro that comes first must still reach the library's headers.
    let source =
        "#define NDEBUG\n#include <bits/stdc++.h>\nint main() { assert(false); std::cout << 1; }";
    workspace.write("macro.cpp", source).json(&["run", "macro.cpp"]).gives(&["AC"]);
    let twice =
        "#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint main() { std::cout << 1; }";
    workspace.write("twice.cpp", twice).json(&["run", "twice.cpp"]).gives(&["AC"]);
}

#[test]
fn a_changed_node_modules_ends_reuse() {
    let files = Workspace::new();
    files.write("p/problem.toml", "[[tests]]\nrun = 'cat node_modules/lib/value'\noutput = '1'");
    files.write("class/s1/a.sh", "echo");
    for (value, verdict) in [("1", "AC"), ("22", "WA")] {
        files.write("p/node_modules/lib/value", value);
        files.json(&["grade", "class", "-p", "p", "--out", "out"]).gives(&[verdict]);
    }
}

#[test]
fn a_system_header_that_is_edited_in_place_ends_a_builds_use() {
    let files = expecting_1();
    let (compiler, headers) = (files.path("kit/bin/cc"), files.path("kit/lib"));
    files.script(
        "kit/bin/cc",
        &format!("#!/bin/sh\nexec gcc -isystem {} \"$@\"", headers.display()),
    );
    let compile = format!("{} -o program {{sources}}", compiler.display());
    files.write("config.toml", format!("[languages.c]\ncompile = '{compile}'"));
    files.write("a.c", format!("#include <outer.h>\n{PRINTS_VALUE}"));
    files.write("kit/lib/outer.h", "#include <inner.h>");
    follows(&files, "a.c", "kit/lib/inner.h", "#define VALUE 1", "#define VALUE 2");
}
