//! Tests that a problem lists rather than keeps: `[generate]`, `generators.yaml` and `info.toml`.

use crate::common::{Outcome, Workspace};

const DOUBLE: &str = "read n; echo $((n * 2))";

fn listing(table: &str) -> Workspace {
    let files = Workspace::new();
    files.write("p/problem.toml", format!("validator = \"valid.sh\"\n[generate]\n{table}"));
    files
        .write("p/gen.sh", "echo $(($1 + ${2:-0} % 1000))")
        .write("p/solutions/accepted/double.sh", DOUBLE);
    files.write("p/valid.sh", "read n && [ \"$n\" -gt 0 ] && ! read more");
    files
}

fn names(outcome: &Outcome) -> Vec<String> {
    crate::common::each(&outcome.result()["tests"], "name")
}

#[test]
fn listed_tests_are_made_in_the_cache_and_judged() {
    let files =
        listing("\"big/r-{09..10}\" = \"gen.sh 5000 {seed}\"\nsample = [\"gen.sh\", \"1\"]");
    let run = files.write("small.sh", "read n; echo $((n % 100 * 2))").json(&["run", "small.sh"]);
    assert_eq!(names(run.gives(&["WA"])), ["sample", "big/r-09", "big/r-10"]);
    files.judge(&["verify", "--strict"]).exits(0);
    files.judge(&["generate", "--check"]).exits(0).says("3 tests checked");
    assert!(!files.path("p/tests").exists());
}

#[test]
fn a_listed_test_that_cannot_be_made_or_is_invalid_is_an_error() {
    for (table, code) in [
        ("a = \"gen.sh -1\"", "invalid-input"),
        ("a = \"gen.sh '1 +* '\"", "generation-failed"),
        ("a = \"nowhere.sh\"", "bad-settings"),
        ("\"../a\" = \"gen.sh 1\"", "bad-settings"),
        ("\"a{5..1}\" = \"gen.sh 1\"", "bad-settings"),
        ("\"a{1..99999}{1..99999}\" = \"gen.sh 1\"", "bad-settings"),
        ("\"a{1..2}\" = \"gen.sh 1\"\na1 = \"gen.sh 1\"", "bad-settings"),
    ] {
        let files = listing(table);
        files.tests("p/tests", &[("sample", "1\n", "2\n")]);
        files.judge(&["run"]).exits(2).says(code);
        files.judge(&["verify"]).exits(1).says(code);
    }
}

#[test]
fn generate_replaces_and_removes_only_what_it_wrote() {
    let files = listing(
        "a = \"gen.sh 1\"\nb = \"gen.sh 2\"\nc = \"gen.sh 3\"\nseeded = \"gen.sh 0 {seed}\"",
    );
    files.judge(&["generate"]).exits(0).says("8 files written");
    // The SHA-256 of "seeded" decides this, in every release.
    assert_eq!(files.read("p/tests/seeded.in"), "647\n");
    files.judge(&["generate"]).exits(0).says("0 files written");

    files.write("p/tests/b.out", "by hand\n");
    files.write("p/problem.toml", "[generate]\na = \"gen.sh 10\"\nb = \"gen.sh 20\"");
    files.judge(&["generate", "--check"]).exits(1).says("stale-test");
    assert_eq!(files.read("p/tests/a.in"), "1\n");
    files.judge(&["generate"]).exits(2).says("did not write this");
    let now = ["a.in", "a.out", "b.in", "b.out"].map(|name| files.read(format!("p/tests/{name}")));
    assert_eq!(now, ["10\n", "20\n", "2\n", "by hand\n"]);
    assert!(!files.path("p/tests/c.in").exists());
}

#[test]
fn check_catches_a_generator_that_is_seeded_by_the_clock() {
    let files = listing("a = \"clock.sh\"");
    files
        .write("p/clock.sh", "date +%s")
        .judge(&["generate", "--check"])
        .exits(1)
        .says("not-reproducible");
}

#[test]
fn answers_validates_first_and_warns_of_a_changed_sample() {
    let files = listing("");
    files.tests("p/tests", &[("sample", "2\n", "5\n")]).write("p/tests/bad.in", "0\n");
    files.judge(&["answers"]).exits(2).says("invalid-input");
    assert!(!files.path("p/tests/bad.out").exists());
    files.write("p/tests/bad.in", "1\n").judge(&["verify"]).exits(1).says("suspect the solution");
    files
        .judge(&["answers", "--force"])
        .exits(0)
        .says("sample.out (the answer changed)")
        .says("is a sample's answer");
}

fn contest() -> Workspace {
    let files = Workspace::new();
    files
        .write("contest.yaml", "name: c")
        .write("p/problem.yaml", "name: p")
        .write("p/.timelimit", "1");
    files
        .write("p/submissions/accepted/double.sh", DOUBLE)
        .write("p/generators/echo.sh", "echo \"$@\"");
    files
}

#[test]
fn generators_yaml_gives_the_names_seeds_and_files_of_bapctools() {
    let files = contest();
    files.write("p/generators/both.sh", "echo 7 > $1.in; echo 14 > $1.ans");
    files.write("p/generators/picky.sh", "[ $(($1 % 2)) = $2 ] && echo $(($2 + 50))");
    files
        .write("p/generators/manual/one.in", "3\n")
        .write("p/submissions/wrong_answer/nine.sh", "echo 9");
    files.write("p/generators/generators.yaml", "solution: /submissions/accepted/double.sh
data:
  secret:
    include: [sample]
    data:
      - seeded: {generate: 'echo.sh {seed}', count: 2}
      - files: both.sh {name}
      - copied: {copy: manual/one}
      - even: {generate: 'picky.sh {seed} 0', retries: 2}
      - odd: {generate: 'picky.sh {seed} 1', retries: 2}
      - listed: {generate: 'echo.sh {count}', count: [9, 10], solution: /submissions/wrong_answer/nine.sh}
  sample:
    data:
      - '': {in: '1', ans: 02}
      - ~: echo.sh 4
");
    files.judge(&["generate"]).exits(0);
    for (name, text) in [
        ("sample/01.in", "1\n"),
        ("secret/02.ans", "8\n"),
        ("secret/03-seeded-1.in", "1849268571\n"),
        ("secret/04-seeded-2.in", "1850142651\n"),
        ("secret/05-files.ans", "14\n"),
        ("secret/06-copied.ans", "6\n"),
        ("secret/07-even.in", "50\n"),
        ("secret/08-odd.in", "51\n"),
        ("secret/09-listed-09.ans", "9\n"),
    ] {
        assert_eq!(files.read(format!("p/data/{name}")), text, "{name}");
    }
    files.judge(&["generate", "--check"]).exits(0).says("12 tests checked");
}

#[test]
fn the_tests_of_generators_yaml_that_are_not_on_disk_are_judged_too() {
    let files = contest();
    files.write("p/data/secret/1-small.in", "1\n").write("p/data/secret/1-small.ans", "2\n");
    let list = "data:\n  secret:\n    type: directory\n    data:\n    - small: echo.sh 1\n    - big: echo.sh 500\n";
    files.write("p/generators/generators.yaml", list).write("two.sh", "echo 2");
    assert_eq!(
        names(files.json(&["run", "two.sh"]).gives(&["WA"])),
        ["secret/1-small", "secret/2-big"]
    );
    files.write(
        "p/generators/generators.yaml",
        list.replace("echo.sh 500", "{generate: echo.sh 5, scale: 2}"),
    );
    files.judge(&["verify", "--strict"]).exits(1).says("this key is unknown");
}

#[test]
fn a_packages_programs_reach_headers_in_its_repository_and_no_further() {
    let files = Workspace::new();
    files.write("repo/.git/secret.h", "#define TWO 2").write("outside.h", "#define TWO 2");
    files
        .write("repo/lib/two.h", "#include \"one.h\"\n#define TWO (ONE + ONE)")
        .write("repo/lib/one.h", "#define ONE 1");
    files
        .tests("repo/p", &[("1", "1\n", "2\n")])
        .write("repo/p/problem.toml", "checker = \"check/check.c\"");
    let program = |header: &str| {
        format!(
            "#include <stdio.h>\n#include \"{header}\"\nint main(void) {{ printf(\"%d\\n\", TWO); return 0; }}"
        )
    };
    files.write("two.sh", "echo 2");
    let with = |header: &str| {
        files
            .write("repo/p/check/check.c", program(header))
            .json(&["run", "two.sh", "-p", "repo/p"])
    };
    with("../../lib/two.h").gives(&["AC"]);
    std::os::unix::fs::symlink("../../lib/two.h", files.path("repo/p/check/link.h")).unwrap();
    with("link.h").gives(&["AC"]);
    for header in ["../../.git/secret.h", "../../../outside.h"] {
        with(header).gives(&["JE"]);
    }
    with("link.h");
    files
        .write("repo/class/ada/p.c", program("../../lib/two.h"))
        .json(&["grade", "repo/class", "-p", "repo/p", "--out", "graded"])
        .gives(&["CE"]);
}

#[test]
fn a_validator_may_hold_a_link_to_the_contests_header() {
    let files = contest();
    files
        .write("headers/valid.h", "#define VALID 43")
        .write("p/data/secret/1.in", "1\n")
        .write("p/data/secret/1.ans", "2\n");
    files.write(
        "p/input_validators/v/v.c",
        "#include \"valid.h\"\nint main(void) { return VALID; }",
    );
    std::os::unix::fs::symlink(
        "../../../headers/valid.h",
        files.path("p/input_validators/v/valid.h"),
    )
    .unwrap();
    files.judge(&["verify"]).exits(1).says("invalid-input");
    std::fs::remove_file(files.path("contest.yaml")).unwrap();
    files.judge(&["verify"]).exits(1).says("outside-package");
}

#[test]
fn a_program_that_a_package_lacks_is_named_with_the_reason() {
    let files = Workspace::new();
    files.write("p/info.toml", "timelimit = 5.0\n[[tests]]\nname = 'random.cpp'\nnumber = 1");
    files.judge(&["list", "-p", "p"]).says("checker.cpp").says("No such file");
}

#[test]
#[ignore = "needs g++"]
fn a_library_checker_problem_is_generated_and_held_to_its_hashes() {
    let files = Workspace::new();
    let info = "timelimit = 2.0\n[[tests]]\nname = 'example.in'\nnumber = 1\n[[tests]]\nname = 'big.cpp'\nnumber = 1\n\
                [[solutions]]\nname = 'wa.cpp'\nexpect = 'WA'\n[params]\nMOST = 1_000\n";
    let program = |body: &str| {
        format!(
            "#include \"io.h\"\nint main(int, char **argv) {{ long long n = 0, m = 0; {body} }}"
        )
    };
    files.write("lc/common/io.h", "#include <cstdio>").write("lc/sample/p/info.toml", info);
    for (name, text) in [
        ("gen/example_00.in", "1\n".into()),
        ("gen/big.cpp", format!("#include \"../params.h\"\n{}", program("printf(\"%lld\\n\", MOST);"))),
        ("verifier.cpp", format!("#include \"params.h\"\n{}", program("return scanf(\"%lld\", &n) != 1 || n > MOST;"))),
        ("checker.cpp", program("fscanf(fopen(argv[2], \"r\"), \"%lld\", &n); fscanf(fopen(argv[3], \"r\"), \"%lld\", &m); return n != m;")),
        ("sol/correct.cpp", program("scanf(\"%lld\", &n); printf(\"%lld\\n\", n);")),
        ("sol/wa.cpp", program("puts(\"1\");")),
        ("hash.json", r#"{"example_00.in": "4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865", "example_00.out": "4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865", "big_00.in": "83c02ac2d48c863dab2ccf6870455aadfc2cec073b8db269b517c879d76aa6d9", "big_00.out": "83c02ac2d48c863dab2ccf6870455aadfc2cec073b8db269b517c879d76aa6d9"}"#.into()),
    ] {
        files.write(format!("lc/sample/p/{name}"), text);
    }
    files.judge(&["verify", "-p", "lc"]).exits(0).says("2 of 2 solutions");
    let own = format!("#include \"../params.h\"\n{}", files.read("lc/sample/p/sol/correct.cpp"));
    files.write("lc/sample/p/sol/own.cpp", own);
    files.json(&["run", "lc/sample/p/sol/own.cpp", "-p", "lc"]).gives(&["AC"]);
    files.write("lc/sample/p/info.toml", info.replace("1_000", "999"));
    files.judge(&["verify", "-p", "lc"]).exits(1).says("hash-mismatch").says("big_00.in");
}

#[test]
fn verify_runs_again_only_what_changed() {
    for has_time_limit in [true, false] {
        let files = contest();
        if !has_time_limit {
            std::fs::remove_file(files.path("p/.timelimit")).unwrap();
        }
        files.write("p/data/secret/1.in", "1\n").write("p/data/secret/1.ans", "2\n");
        files
            .write("p/submissions/accepted/two.sh", "echo 2")
            .write("p/input_validators/v.sh", "exit 42");
        let reused = |more: &[&str]| {
            let record = files.json(&[&["verify"], more].concat()).record();
            Vec::from_iter(
                record["results"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| it["tests"][0]["reused"] == true),
            )
        };
        assert_eq!([reused(&[]), reused(&[])], [[false; 2], [true; 2]]);
        files.judge(&["verify"]).exits(0).says("2 of 2 tests reused");
        files.write("p/submissions/accepted/two.sh", "echo '2'");
        assert_eq!([reused(&[]), reused(&["--fresh"])], [[true, false], [false; 2]]);
        files
            .write("p/input_validators/v.sh", "exit 43")
            .judge(&["verify"])
            .exits(1)
            .says("invalid-input");
        files
            .write("p/input_validators/v.sh", "exit 42")
            .write("p/data/secret/1.ans", "3\n")
            .judge(&["verify"])
            .exits(1);
    }
}

#[test]
fn verify_notices_the_tests_that_were_written_from_another_command() {
    let files = Workspace::new();
    let list = |lines: &str| _ = files.write("p/problem.toml", format!("[generate]\n{lines}"));
    files.write("p/gen.sh", "echo $1").write("p/solutions/accepted/copy.sh", "cat");
    list("a = 'gen.sh 1'\nb = 'gen.sh 2'");
    files.judge(&["generate", "-p", "p"]).exits(0);
    let verify = || files.judge(&["verify", "-p", "p"]);
    verify().exits(0);
    files.write("p/gen.sh", "echo \"$1\"");
    verify().exits(0);
    list("a = 'gen.sh 1'\nb = 'gen.sh 3'");
    verify().exits(1).says("test b, which now comes out differently");
    list("a = 'gen.sh 1'");
    verify().exits(1).says("test b, which is no longer listed");
    files.judge(&["generate", "-p", "p"]).exits(0);
    verify().exits(0);
}

#[test]
#[ignore = "needs python3"]
fn a_problems_programs_import_the_modules_beside_them() {
    let files = Workspace::new();
    files.write("p/problem.toml", "checker = 'check.py'\ngenerate.sample = 'gen.py'");
    files.write("p/gen.py", "from parts.sizes import MOST\nprint(MOST)");
    files.write("p/check.py", "import reading, sys\nsys.exit(reading.nth(2) != reading.nth(3))");
    files.write("p/reading.py", "import sys\ndef nth(n): return open(sys.argv[n]).read()");
    files.write("p/solutions/accepted/copy.sh", "cat").write("copy.sh", "cat");
    for most in ["3", "7"] {
        files.write("p/parts/sizes.py", format!("MOST = {most}"));
        files.judge(&["generate", "-p", "p"]).exits(0);
        assert_eq!(files.read("p/tests/sample.in").trim(), most);
    }
    files.judge(&["handout", "-p", "p", "--with-checkers", "--out", "kit.zip"]).exits(0);
    files.judge(&["run", "copy.sh", "-p", "kit.zip"]).exits(0);
}
