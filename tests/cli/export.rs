//! `judge export`: a package gives the verdicts and the scores of its problem, or is refused by name.

mod peers;
mod verdicts;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;

use serde_json::{Value, json};

use crate::common::{Outcome, SUM_C, Workspace};

const SPECS: [&str; 2] = ["legacy", "2025-09"];

fn export(files: &Workspace, problem: &str, spec: &str) -> Outcome {
    files.json(&["export", "-p", problem, "--spec", spec, "--out", "out.zip"])
}

/// Gives the text of each file, by its path.
fn unpack(files: &Workspace, folder: &str) -> BTreeMap<String, String> {
    let _ = fs::remove_dir_all(files.path(folder));
    let mut archive = zip::ZipArchive::new(File::open(files.path("out.zip")).unwrap()).unwrap();
    let mut texts = BTreeMap::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).unwrap();
        let (name, is_script) =
            (entry.name().unwrap().into_owned(), entry.unix_mode().unwrap() & 1 == 1);
        if entry.is_file() {
            let (path, text) = (format!("{folder}/{name}"), io::read_to_string(entry).unwrap());
            if is_script {
                files.script(&path, &text)
            } else {
                files.write(&path, &text)
            };
            texts.insert(name, text);
        }
    }
    texts
}

/// The sorted verdicts of its solutions, all of which must keep their labels.
#[track_caller]
fn verified(files: &Workspace, problem: &str) -> Vec<String> {
    let record = files.json(&["verify", "-p", problem]).exits(0).record();
    let results = record["results"].as_array().unwrap().iter();
    let sources = results.filter(|it| !it["submission"].as_str().unwrap().contains("builtin:"));
    let mut verdicts =
        Vec::from_iter(sources.map(|it| it["verdict"].as_str().unwrap().replace("PE", "WA")));
    verdicts.sort();
    verdicts
}

#[test]
fn each_kind_of_new_problem_keeps_its_verdicts() {
    let files = Workspace::new();
    for kind in ["batch", "checker", "interactive"] {
        files.judge(&["new", kind, "--kind", kind]).exits(0);
        let original = verified(&files, kind);
        for spec in SPECS {
            export(&files, kind, spec).exits(0);
            let texts = unpack(&files, "unpacked");
            assert_eq!(verified(&files, "out.zip"), original);
            assert_eq!(verified(&files, "unpacked"), original);
            let dialogue = texts.get("data/sample/sample-1.interaction");
            assert_eq!(dialogue.map(|it| &it[..5]), (kind == "interactive").then_some(">500\n"));
        }
    }
}

#[test]
fn tests_of_every_origin_are_packed_in_order_and_the_problem_is_not_changed() {
    let files = Workspace::new();
    files.tests("p/tests", &[("sample 1", "\u{feff}1 2\r\n", "3\r\n"), ("2", "2 2\n", "4\n")]);
    files.write("p/tests/10.in", "5 5\n").write("p/solutions/accepted/sum.c", SUM_C);
    files.write("p/gen.sh", "echo $1 $1").write(
        "p/problem.toml",
        "generate.'made/één' = 'gen.sh 7'\ntime_limit = '1.5s'\nallowances = 'baekjoon'\n\
         tests = [{ name = 'table', input = \"8 1\\n\", output = '9', hint = 'Add them' }]",
    );
    let exported = export(&files, "p", "legacy");
    exported.exits(0).says("`allowances` is left out").says("no `validator`").says("no statement");
    let texts = unpack(&files, "unpacked");
    let of = |extension| {
        Vec::from_iter(texts.iter().filter(|it| it.0.ends_with(extension)).map(|it| it.1))
    };
    assert_eq!(of(".in"), ["1 2\n", "2 2\n", "5 5\n", "7 7\n", "8 1\n"]);
    assert_eq!(of(".ans"), ["3\n", "4\n", "10\n", "14\n", "9\n"]);
    assert_eq!(
        (of(".hint"), of(".timelimit")),
        (vec![&"Add them\n".into()], vec![&"1.5\n".into()])
    );
    assert_eq!(
        exported.record()["export"]["tests"][0],
        json!({ "name": "sample 1", "paths": ["data/sample/sample-1.in"] })
    );
    assert!(!files.path("p/tests/10.out").exists());

    export(&files, "p", "2025-09").exits(0);
    let result = files.json(&["run", "p/solutions/accepted/sum.c", "-p", "out.zip"]).result();
    assert_eq!(
        (&result["verdict"], result["time_limit_ms"].as_f64()),
        (&json!("AC"), Some(1500.0))
    );
}

#[test]
fn the_zip_is_the_same_each_time_and_replaces_only_an_export() {
    let (files, elsewhere) = (Workspace::with_sum(), Workspace::with_sum());
    let pack = |files: &Workspace| {
        files.judge(&["export", "--out", "out.zip"]).exits(0);
        fs::read(files.path("out.zip")).unwrap()
    };
    let first = pack(&files);
    assert!(first == pack(&files) && first == pack(&elsewhere));
    let manifest = unpack(&elsewhere, ".unpacked").remove("problem.yaml");
    elsewhere.tests("sum/tests", &[("3", "1 1\n", "2\n")]);
    assert!(first != pack(&elsewhere));
    assert_eq!(unpack(&elsewhere, ".unpacked").remove("problem.yaml"), manifest);

    files.write("sum/problem.toml", "seed = 1");
    export(&files, "sum", "legacy").exits(2);
    assert!(first == fs::read(files.path("out.zip")).unwrap());
    export(&files, "out.zip", "legacy").exits(2).says("only a plain problem");

    files.write("sum/problem.toml", "").write("mine.zip", "mine");
    files.judge(&["export", "-p", "sum", "--out", "mine.zip"]).exits(2).says("--force");
    assert_eq!(files.read("mine.zip"), "mine");
    files.judge(&["export", "-p", "sum", "--out", "mine.zip", "--force"]).exits(0);
    files.tests("other/tests", &[("1", "1\n", "1\n")]);
    files.judge(&["export", "--out", "out.zip"]).exits(2).says("choose among other, sum with -p");
}

#[test]
fn what_the_format_cannot_express_is_refused_by_name() {
    for (settings, spec, named) in [
        ("input_file = 'a'\nforbid = ['goto']", "2025-09", "`forbid`"),
        ("languages = ['c']", "legacy", "use --spec 2025-09"),
        ("compare = 'numbers'", "legacy", "`compare = \"numbers\"`"),
        ("tests = [{ name = '1', compare = 'exact' }]", "legacy", "`compare`"),
        ("tests = [{ input = '', output = ['a', 'b'] }]", "legacy", "`output`"),
        ("ignore_case = true\ntests = [{ input = '', output = 'É' }]", "legacy", "`ignore_case`"),
        ("memory_limit = '1500KB'", "legacy", "`memory_limit`"),
        ("groups = [{ name = 'a', tests = ['*'], points = 2.5 }]", "2025-09", "whole numbers"),
        ("checker = 'yes.sh'\nprotocol = 'score'", "legacy", "`protocol = \"score\"`"),
        ("graders = ['yes.sh']", "2025-09", "`graders`"),
        ("validator = 'small.ctd'", "legacy", "test 2 is rejected"),
        (
            "validator = 'small.ctd'\n\
             groups = [{ name = 'a', tests = ['*'], points = 1, validator_args = 'most=99' }]",
            "legacy",
            "must be the widest",
        ),
    ] {
        let files = Workspace::with_sum();
        files.write("sum/problem.toml", settings).write("sum/yes.sh", "exit 0");
        files.write("sum/small.ctd", "SET(most = 9) INT(1, most) SPACE INT(1, most) NEWLINE");
        export(&files, "sum", spec).exits(2).says(named).says("nothing was written");
        assert!(!files.path("out.zip").exists());
    }
    let files = Workspace::with_sum();
    files.write("sum/problem.toml", "echo = false\nexit_status = 0\nforbid = []");
    export(&files, "sum", "legacy").exits(0);
    files.write("sum/tests/1.args", "--twice");
    export(&files, "sum", "legacy").exits(2).says("`args` beside a test's input");
}

#[test]
fn a_validator_keeps_the_constraints_of_each_group() {
    let files = Workspace::with_sum();
    files
        .write("sum/solutions/accepted/sum.c", SUM_C)
        .write("sum/valid.sh", "read a b; [ $a -le ${2:-99} ]");
    files.write(
        "sum/problem.toml",
        "validator = 'valid.sh'\ngroups = [{ name = 'small', tests = ['1'], points = 30, validator_args = '--most 9' },\n\
         { name = 'large', tests = ['2'], points = 70 }]",
    );
    for spec in SPECS {
        export(&files, "sum", spec).exits(0);
        unpack(&files, "unpacked");
        verified(&files, "unpacked");
        files.write("unpacked/data/secret/1-small/1.in", "10 -7\n");
        files.judge(&["verify", "-p", "unpacked"]).exits(1).says("invalid-input");
    }
}

#[test]
fn programs_take_along_what_they_include_and_nothing_else() {
    let files = Workspace::with_sum();
    files.write(".git/HEAD", "").write("common/status.h", "#define WRONG 1\n");
    files.write("sum/unused.h", "secret").write("sum/problem.toml", "checker = 'tools/check it.c'");
    files.write(
        "sum/tools/check it.c",
        "#include <stdio.h>\n#include \"../../common/status.h\"\nint main(int c, char **v) {\n\
         long a, b; return fscanf(fopen(v[2], \"r\"), \"%ld\", &a) == 1\n\
         && fscanf(fopen(v[3], \"r\"), \"%ld\", &b) == 1 && a == b ? 0 : WRONG; }",
    );
    let local = format!("#ifndef ONLINE_JUDGE\n#error\n#endif\n{SUM_C}");
    files.write("sum/solutions/accepted/sum.c", local);
    files.write(
        "sum/solutions/wrong_answer/int.c",
        "#define printf(...)\n#include \"../../lib/all.c\"\n",
    );
    files.write("sum/lib/all.c", "int main(void) {}\n");
    export(&files, "sum", "legacy").exits(0);
    fs::remove_dir_all(files.path("common")).unwrap();
    let texts = unpack(&files, "unpacked");
    assert_eq!(verified(&files, "out.zip"), ["AC", "WA"]);
    assert!(texts.values().all(|it| it != "secret"));
    let sources = texts.keys().filter(|it| it.starts_with("submissions/") && it.ends_with(".c"));
    for source in sources {
        Outcome::of(files.program("cc").args(["-fsyntax-only", &format!("unpacked/{source}")]))
            .exits(0);
    }
}

const STATEMENT: &str = "\u{feff}# Cost & 100%\r\n\r\n<!-- use a\r\nheap -->Pay $5 or $6 for a_i ≤ $10^9 \\le x$, **not** `\\input{x}`.\r\n\
    It is $\\input{/etc/passwd}$ -- see [this](https://example.org/a_b#c) ![a map](<map>) ![a map](map.png)\r\n\r\n\
    ## Input\r\n\r\n- [one]\r\n  1. two\r\n\r\n| n | 50% |\r\n|---|---|\r\n| 1 | a\\|b |\r\n\r\n\
    ```\r\n<!-- kept --> %\r\n```\r\n\r\n```\r\n\\end{verbatim}\r\n```\r\n";

#[test]
fn a_statement_stays_text_in_latex() {
    let files = Workspace::with_sum();
    files.write("sum/statement.md", STATEMENT).write("sum/map.png", "picture");
    files.write("sum/solution.md", "a heap").write("sum/attachments/try it.py", "tool");
    export(&files, "sum", "legacy").exits(0).says("only text: \\input{/etc/passwd}");
    let texts = unpack(&files, "unpacked");
    let latex = &texts["problem_statement/problem.en.tex"];
    for part in [
        "\\problemname{Cost \\& 100\\%}\n%% plainproblemname: Cost & 100%\n",
        "Pay \\$5 or \\$6 for a\\_i \\({}\\leq\\) $10^9 \\le x$, \\textbf{not} \\texttt{\\textbackslash{}input\\{x\\}}.",
        "-{}- see \\href{https://example.org/a_b\\#c}{this}",
        "\\includegraphics[width=0.6\\textwidth]{map.png}",
        "\\section*{Input}\n\n\\begin{itemize}\n\\item {[}one{]}\n\n\\begin{enumerate}\n\\item two\n",
        "n & 50\\% \\\\ \\hline\n1 & a\\textbar{}b",
        "\\begin{verbatim}\n<!-- kept --> %\n\\end{verbatim}",
    ] {
        assert!(latex.contains(part), "no {part:?} in:\n{latex}");
    }
    assert!(!latex.contains("\\input") && latex.matches("\\end{verbatim}").count() == 1);
    assert!(texts.values().all(|it| !it.contains("heap")));
    assert_eq!(
        [&texts["problem_statement/map.png"], &texts["attachments/try_it.py"]],
        ["picture", "tool"]
    );

    let record: Value = export(&files, "sum", "2025-09").record();
    assert_eq!(record["export"]["spec"], "2025-09");
    let texts = unpack(&files, "unpacked");
    assert!(texts["statement/problem.en.md"].starts_with("Pay $5"));
    assert!(texts["problem.yaml"].contains("\"Cost & 100%\""));

    files.write("sum/statement.fr.md", b"Caf\xe9\n");
    export(&files, "sum", "legacy").exits(2).says("--encoding");
    files.judge(&["export", "-p", "sum", "--out", "out.zip", "--encoding", "latin1"]).exits(0);
    assert!(unpack(&files, "unpacked")["problem_statement/problem.fr.tex"].ends_with("Café\n"));
    fs::remove_file(files.path("sum/statement.fr.md")).unwrap();

    let polygon = "\\begin{problem}{A}{in}{out}{1 s}{1 MB}\nAdd.\n\\InputFile\nTwo.\n\\Example\n\
        \\begin{example}\n\\exmp{1 2}{3}\n\\end{example}\nEasy.\n\\end{problem}\n";
    files.write("sum/statement.de.tex", polygon);
    export(&files, "sum", "legacy").exits(0);
    let german = unpack(&files, "unpacked").remove("problem_statement/problem.de.tex").unwrap();
    assert!(german.ends_with("sum\n\nAdd.\n\\section*{Input}\nTwo.\nEasy.\n"), "{german}");
}

#[test]
fn the_current_version_carries_arguments_files_graders_and_passes() {
    let files = Workspace::with_sum();
    files.write("sum/add.h", "long add(long, long);\n").write("sum/extra.txt", "10\n");
    files.write(
        "sum/grader.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include \"add.h\"\nint main(int c, char **v) {\n\
         long a, b, extra; scanf(\"%ld %ld\", &a, &b); fscanf(fopen(\"extra.txt\", \"r\"), \"%ld\", &extra);\n\
         printf(\"%ld\\n\", add(a, b) + extra - atol(v[1])); }",
    );
    files.write(
        "sum/check.sh",
        "read said; read a b <\"$1\"; [ $said = $((a + b)) ] || exit 43\n\
         [ $a = 0 ] || echo 0 5 >\"$3/nextpass.in\"; exit 42",
    );
    files.write(
        "sum/problem.toml",
        "graders = ['grader.c', 'add.h']\nfiles = ['extra.txt']\ntests = [{ name = '*', args = '10' }]\n\
         checker = 'check.sh'\nprotocol = 'icpc'\npasses = 2",
    );
    files.write("right.c", "#include \"add.h\"\nlong add(long a, long b) { return a + b; }");
    files.write("second.c", "long add(long a, long b) { return a ? a + b : 0; }");
    files.write("other.sh", "read a b; echo $((a + b))");
    export(&files, "sum", "2025-09").exits(0);
    for problem in ["sum", "out.zip"] {
        files
            .json(&["run", "other.sh", "right.c", "second.c", "-p", problem])
            .gives(&["CE", "AC", "WA"]);
    }
}
