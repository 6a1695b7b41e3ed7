//! Labels that groups or the order of tests could hide, and failures that are not the problem's.

use crate::common::{Outcome, Workspace, each};
use crate::packages::assert_errors;

#[test]
fn a_group_that_is_skipped_cannot_hide_a_wrong_label() {
    let files = Workspace::new();
    files.tests("p/tests", &[("1", "1\n", "1\n"), ("2", "2\n", "2\n"), ("3", "3\n", "3\n")]);
    files.write("p/solutions/accepted/a.sh", "cat");
    let slow = r#"#include <stdio.h>
        #include <time.h>
        int main(void) { int n; scanf("%d", &n); while (n == 2 && clock() < 5000000) {} printf("%d\n", n % 3); }"#;
    files.write("p/solutions/time_limit_exceeded/slow.c", slow);
    for (first, second) in [(r#""1", "3""#, r#""2""#), (r#""1", "2""#, r#""3""#)] {
        let settings = format!(
            "time_limit = \"200ms\"\nallow = [\"no-validator\"]\n\
             [[groups]]\nname = \"a\"\ntests = [{first}]\npoints = 30\n\
             [[groups]]\nname = \"b\"\ntests = [{second}]\npoints = 70\nrequires = [\"a\"]"
        );
        let verified = files.write("p/problem.toml", settings).json(&["verify"]);
        verified.exits(1).says("it gets WA on test 3");
        assert_eq!(each(&verified.record()["findings"], "code"), ["wrong-verdict"]);
    }
}

#[test]
fn the_legacy_format_goes_by_the_first_failure() {
    for (version, exit, code) in [("legacy", 0, "later-failure"), ("2025-09", 1, "wrong-verdict")] {
        let files = Workspace::new();
        files
            .write("p/problem.yaml", format!("problem_format_version: {version}"))
            .write("p/.timelimit", "2");
        for name in ["1.in", "1.ans", "2.in", "2.ans"] {
            files.write(format!("p/data/secret/{name}"), format!("{}\n", &name[..1]));
        }
        files.write("p/submissions/wrong_answer/bad.sh", "read n; [ $n = 1 ] && echo 0");
        let record = files.json(&["verify"]).exits(exit).record();
        assert!(each(&record["findings"], "code").contains(&code.to_owned()), "{record}");
        assert_eq!(record["results"][0]["as_expected"], exit == 0);
    }
}

#[test]
fn a_failure_of_the_host_is_exit_2_wherever_it_strikes() {
    for (file, settings) in [
        ("solutions/accepted/a.c", ""),
        ("v.c", "validator = \"v.c\""),
        ("c.c", "checker = \"c.c\""),
    ] {
        let files = Workspace::with_sum();
        files.write(format!("sum/{file}"), "int main(void) {}").write("sum/problem.toml", settings);
        files.write("config.toml", "[languages.c]\ncompile = \"false {sources}\"");
        files.json(&["verify"]).exits(2).says(r#""blame": "host""#);
        files
            .write("config.toml", "")
            .write(format!("sum/{file}"), "not C")
            .judge(&["verify"])
            .exits(1);
    }
}

#[test]
fn a_package_that_cannot_be_read_shows_no_limits() {
    let files = Workspace::with_sum();
    let listed = files.write("sum/problem.toml", "time_limit = 5\nno_such_key = 1").json(&["list"]);
    let problem = &listed.exits(2).record()["problems"][0];
    assert!(
        problem["time_limit_ms"].is_null() && problem["memory_limit_kib"].is_null(),
        "{problem}"
    );
}

#[test]
fn a_stress_record_is_redrawn_as_it_was_shown() {
    let files = Workspace::new();
    files.write("gen.sh", "echo $1").write("right.sh", "cat").write("wrong.sh", "echo 0");
    let hunt = [
        "stress",
        "wrong.sh",
        "--gen",
        "gen.sh",
        "--against",
        "right.sh",
        "--report",
        "json=find.json",
    ];
    let Outcome { stdout, .. } = files.judge(&hunt);
    assert!(stdout.contains("To find it again"), "{stdout}");
    assert_eq!(files.judge(&["report", "find.json"]).stdout, stdout);
    assert_eq!(files.json(&["report", "find.json"]).stdout, files.read("find.json"));
}

#[test]
fn a_result_just_over_the_limit_is_run_again_alone() {
    // Test 1 is too slow only the first time. Test 2 holds `busy` until well after that.
    let source = r#"#include <fcntl.h>
        #include <stdio.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            int n; scanf("%d", &n); chdir("FOLDER");
            if (n == 2) {
                creat("busy", 0600);
                for (int i = 0; i < 150 && access("tried", F_OK); i++) usleep(10000);
                usleep(200000); unlink("busy");
            } else if (access("tried", F_OK)) {
                while (clock() < 1050000) {}
                creat("tried", 0600);
            } else if (!access("busy", F_OK)) n = 0;
            printf("%d\n", n);
        }"#;
    for (jobs, verdict) in [("1", "TLE"), ("2", "AC")] {
        let files = Workspace::new();
        files.tests("p", &[("1", "1\n", "1\n"), ("2", "2\n", "2\n")]);
        files.write("s.c", source.replace("FOLDER", files.root().to_str().unwrap()));
        let result = files
            .json(&["run", "s.c", "-p", "p", "-t", "1s", "-j", jobs, "--sandbox", "none"])
            .result();
        assert_eq!(result["tests"][0]["verdict"], verdict, "{result}");
    }
}

#[test]
fn a_wrong_solution_must_lose_points() {
    let files = Workspace::new();
    files.tests("p/tests", &[("a", "0\n", "0\n"), ("b", "1\n", "1\n"), ("c", "2\n", "2\n")]);
    let settings =
        "allow = ['ungrouped-test']\n[[groups]]\nname = 'g'\npoints = 9\ntests = ['b', 'c']";
    files.write("p/problem.toml", settings).write("p/solutions/accepted/a.sh", "cat");
    files.write("p/solutions/rejected/free.sh", "read n; echo $((n ? n : 1))");
    files.write("p/solutions/rejected/pays.sh", "echo 1");
    assert_errors(&files, &["weak-tests solutions/rejected/free.sh"]).says("full marks");
}
