//! A contestant's own headers, modules and crates, which `run` follows and `grade` does not.

use crate::common::{Outcome, SUM_C, Workspace};

const ADD: &str = "#define ADD(a, b) ((a) + (b))\n";

fn including(line: &str) -> String {
    format!("{line}\n{}", SUM_C.replace("a + b", "ADD(a, b)"))
}

#[test]
fn quoted_includes_are_followed_named_and_in_the_key_but_not_under_grade() {
    let files = Workspace::with_sum();
    files
        .write("lib/all.h", "#pragma once\n#include \"inner/add.h\"")
        .write("lib/inner/add.h", ADD);
    let source =
        including("#if __has_include(\"../../lib/all.h\")\n#include \"../../lib/all.h\"\n#endif");
    files.write("class/s1/a.c", source);
    files
        .json(&["class/s1/a.c"])
        .gives(&["AC"])
        .says("lib/all.h, lib/inner/add.h, which a real judge would lack");
    files.json(&["grade", "class", "--out", "out"]).gives(&["CE"]);
    files.write("lib/inner/add.h", ADD.replace('+', "-")).json(&["class/s1/a.c"]).gives(&["WA"]);
}

#[test]
fn an_include_that_a_macro_names_is_followed() {
    let files = Workspace::with_sum();
    for (lines, flags) in [
        ("#define SUMS \"../lib/add.h\"\n#include SUMS", &[][..]),
        ("#define SUMS <add.h>\n#include SUMS", &["-I", "lib"]),
        ("#define TEXT(it) #it\n#include TEXT(../lib/add.h)", &[]),
        ("#include \"names.h\"\n#include SUMS", &["-I", "lib"]),
        ("#include SUMS", &["-I", "lib", "-D", "SUMS=\"add.h\""]),
    ] {
        files.write("mine/a.c", including(lines)).write("mine/names.h", "#define SUMS \"add.h\"");
        for (header, verdict) in [(ADD.to_owned(), "AC"), (ADD.replace('+', "-"), "WA")] {
            files.write("lib/add.h", header);
            files.json(&[&["run", "mine/a.c"], flags].concat()).gives(&[verdict]);
        }
    }
}

#[test]
fn nothing_hidden_absolute_or_secret_is_followed() {
    let files = Workspace::with_sum();
    let absolute = files.path("open.h").display().to_string();
    std::os::unix::fs::symlink(".secret/add.h", files.path("link.h")).unwrap();
    for path in [
        ".secret/add.h",
        "link.h",
        "notes.txt",
        "sum/solutions/accepted/add.h",
        "sum/tests/add.h",
        &absolute,
    ] {
        files.write(path, ADD).write("a.c", including(&format!("#include \"{path}\"")));
        files.json(&["a.c"]).gives(&["CE"]);
        files.json(&["a.c", "-I", "."]).gives(&["CE"]);
    }
    files.write("a.c", including("#include \"open.h\"")).json(&["a.c"]).gives(&["AC"]);
}

#[test]
fn folders_and_macros_come_from_flags_or_from_the_settings() {
    let files = Workspace::with_sum();
    files
        .write("../library/kit/all", format!("#if LOCAL == 2\n{ADD}#endif\n"))
        .write("a.c", including("#include <kit/all>"));
    files.json(&["a.c", "-I../library", "-D", "LOCAL=2"]).gives(&["AC"]);
    files.json(&["a.c", "-I../library", "-DLOCAL"]).gives(&["CE"]);
    files.judge(&["a.c", "-I", "nowhere"]).exits(2).says("nowhere");
    files.write("gen.sh", "echo $1 $2").write("b.c", SUM_C);
    files
        .json(&[
            "stress",
            "a.c",
            "-I../library",
            "-DLOCAL=2",
            "--gen=gen.sh",
            "--against=b.c",
            "--runs=2",
        ])
        .gives(&["AC"]);
    files
        .write("config.toml", "[languages.c]\nflags = '-I ../library -DLOCAL=2'")
        .json(&["a.c"])
        .gives(&["AC"]);
}

#[test]
#[ignore = "needs python3, java and node"]
fn sibling_modules_are_followed_in_each_language() {
    let files = Workspace::with_sum();
    files.write("a.py", "from kit.sums import add\nprint(add(*map(int, input().split())))");
    files.write("kit/__init__.py", "").write("kit/sums.py", "from . import base\nadd = base.add");
    files.write("kit/base.py", "def add(a, b): return a + b");
    files.write(
        "A.java",
        "class A { public static void main(String[] w) { System.out.println(Kit.sum()); } }",
    );
    files.write("Kit.java", "class Kit { static int sum() { var in = new java.util.Scanner(System.in); return in.nextInt() + in.nextInt(); } }");
    files.write("a.js", "console.log(require('./kit/sum')(require('fs').readFileSync(0, 'utf8')))");
    files.write("kit/sum.js", "module.exports = (text) => eval(text.replace(' ', '+'))");
    files.json(&["a.py", "A.java", "a.js"]).gives(&["AC"; 3]);
}

#[test]
fn a_cargo_project_builds_with_its_crates_and_its_library() {
    let files = Workspace::with_sum();
    let manifest = |name, more| {
        format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n{more}")
    };
    // The judge itself depends on this crate, so Cargo has downloaded it.
    files.write("contest/Cargo.toml", manifest("contest", "[dependencies]\nkit = { path = '../kit' }\nwords = { package = 'shlex', version = '2' }"));
    files
        .write("kit/Cargo.toml", manifest("kit", ""))
        .write("kit/src/lib.rs", "pub fn add(a: i64, b: i64) -> i64 { a + b }");
    files.write(
        "contest/src/lib.rs",
        "pub fn line() -> String { std::io::stdin().lines().next().unwrap().unwrap() }",
    );
    files.write(
        "contest/src/bin/a/parse.rs",
        "pub fn number(word: &str) -> i64 { word.parse().unwrap() }",
    );
    let main = "mod parse;\nfn main() { let w = words::split(&contest::line()).unwrap();
        println!(\"{}\", kit::add(parse::number(&w[0]), parse::number(&w[1]))); }";
    files.write("contest/src/bin/a/main.rs", main).json(&["contest"]).gives(&["AC"]);
    files
        .write("kit/src/lib.rs", "pub fn add(a: i64, b: i64) -> i64 { a - b }")
        .json(&["contest/src/bin/a/main.rs"])
        .gives(&["WA"]);
    assert!(!files.path("contest/target").exists() && !files.path("contest/Cargo.lock").exists());

    let mut without_downloads = files.command(&["contest", "--format=json"]);
    files.write("kit/src/lib.rs", "");
    Outcome::of(without_downloads.env("CARGO_HOME", files.path("empty")))
        .gives(&["JE"])
        .says("cargo fetch");
}
