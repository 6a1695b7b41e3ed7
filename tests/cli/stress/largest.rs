//! `judge stress --up-to`, and the largest inputs of generators and scripts.

use serde_json::Value;

use crate::common::{Outcome, Workspace, each};

const LIST: &[&str] = &["5\n30 10 40 10 50\n"];
const READ_LIST: &str = r#"scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);"#;
const ALL_PAIRS: &str =
    "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) sum += a[i] < a[j];";
const SCRIPT: &str = "INT(1, 60000, n) NEWLINE REP(n, SPACE) INT(1, 9) END NEWLINE";

/// A C program that runs `body`, and prints `sum`.
fn program(body: &str) -> String {
    format!(
        "#include <assert.h>\n#include <stdio.h>\nint n, k, a[400001], seen[400001]; volatile long sum;
int main(void) {{ {body} printf(\"%ld\\n\", sum); }}"
    )
}

fn contest(samples: &[&str], body: &str) -> Workspace {
    let files = Workspace::new();
    for (nth, sample) in samples.iter().enumerate() {
        files.write(format!("test/sample-{nth}.in"), sample);
        files.write(format!("test/sample-{nth}.out"), "0\n");
    }
    files.write("sol.c", program(body));
    files
}

fn up_to(files: &Workspace, bound: &str, flags: &[&str]) -> Outcome {
    files.json(&[&["stress", "sol.c", "--up-to", bound], flags].concat())
}

fn largest(outcome: &Outcome) -> Value {
    outcome.record()["stress"]["largest"].take()
}

#[test]
fn a_quadratic_program_is_too_slow_and_its_input_is_kept() {
    let files = contest(LIST, &[READ_LIST, ALL_PAIRS].concat());
    let table = files.judge(&["stress", "sol.c", "--up-to", "200,000", "-t300ms"]);
    table.exits(1).says("n = 200,000").says("Growth:").says("at 200,000").says("unvalidated");
    let outcome = up_to(&files, "2*10^5", &["-t300ms", "--save", "kept"]);
    let report = largest(outcome.exits(1).gives(&["TLE"]));
    assert_eq!(report["counts"][0]["value"], 200_000);
    assert!(report["growth"]["power"].as_f64().is_none_or(|it| it > 1.0), "{report}");
    let input = std::fs::read_to_string(report["kept"].as_str().unwrap()).unwrap();
    assert!(input.starts_with("200000\n") && input == files.read("kept/stress-1.in"));
}

#[test]
fn a_quick_program_is_measured_on_each_arrangement_and_is_no_pass() {
    let outcome = up_to(&contest(LIST, READ_LIST), "5000", &[]);
    assert_eq!(outcome.exits(0).result()["verdict"], Value::Null);
    let names = each(&largest(&outcome)["runs"], "name");
    assert_eq!(names, ["random", "sorted", "reversed", "all equal", "larger values"]);
}

#[test]
fn a_bound_close_to_the_samples_ends_too() {
    let slow_start = [READ_LIST, "while (sum < 50000000 * (n > 6)) sum++;"].concat();
    up_to(&contest(LIST, &slow_start), "7", &["--budget=60s"]).exits(0);
}

#[test]
fn a_crash_counts_if_small_inputs_pass() {
    let too_small = [READ_LIST, "assert(n <= 1000);"].concat();
    up_to(&contest(LIST, &too_small), "5000", &[]).exits(1).gives(&["RE"]);
    let overflow = contest(LIST, &[READ_LIST, "assert(a[0] < 100000);"].concat());
    up_to(&overflow, "5000", &[]).exits(0);
    up_to(&overflow, "5000", &["--values-up-to=1e9"]).exits(1).gives(&["RE"]);
}

#[test]
fn an_input_that_breaks_an_unseen_rule_is_no_failure() {
    let distinct = "for (int i = 0; i < n; i++) assert(!seen[a[i]]++);";
    let outcome = up_to(&contest(&["3\n70 20 45\n"], &[READ_LIST, distinct].concat()), "5000", &[]);
    let runs = largest(outcome.exits(0))["runs"].take();
    assert!(runs[3]["name"] == "all equal" && runs[3]["left_out"].is_string(), "{runs}");

    let small = "for (int i = 0; i < n; i++) assert(a[i] <= 100);";
    let files = contest(&["3\n70 20 45\n"], &[READ_LIST, small].concat());
    up_to(&files, "5000", &[]).exits(0).says("from the samples (20 to 70)");

    let total = "for (int i = 0; i < n; i++) k += a[i]; assert(k == 140);";
    let files = contest(LIST, &[READ_LIST, total].concat());
    up_to(&files, "5000", &[]).exits(2).says("unsettled-input").says("do not settle");
}

#[test]
fn the_program_shows_which_number_is_the_count() {
    let rows = r#"scanf("%d %d", &k, &n); for (int i = 0; i < 3 * n; i++) scanf("%d", a + i);"#;
    let outcome = up_to(&contest(&["3 3\n7 8 9\n9 9 8\n7 7 20\n"], rows), "500", &[]);
    assert_eq!(largest(outcome.exits(0))["layout"][0], "k = 3 as in a sample; n = 500");
}

#[test]
fn a_parameter_that_may_be_small_leaves_a_doubt_until_it_is_named() {
    let windows = r#"scanf("%d %d", &n, &k); for (int i = 0; i < n; i++) scanf("%d", a + i);
        for (int i = k; i < n; i++) for (int j = 0; j < k; j++) sum += a[i - j];"#;
    let files = contest(&["5 2\n30 10 40 10 50\n"], windows);
    up_to(&files, "100000", &["-t300ms"]).exits(2).says("--up-to k=");
    up_to(&files, "20000,k=10", &[]).exits(0);
    up_to(&files, "100000,k=50000", &["-t300ms"]).exits(1).gives(&["TLE"]);
    up_to(&files, "1000,w=10", &[]).exits(2).says("can name n, k");
    up_to(&files, "1000,10", &[]).exits(2).says("needs a name");
}

#[test]
fn one_number_grows_but_two_need_names() {
    let divisors = r#"long m; scanf("%ld", &m); for (long i = 2; i < m && m % i; i++) sum++;"#;
    up_to(&contest(&["7\n"], divisors), "1e12", &["-t200ms"]).exits(1).says("a prime");
    let files = contest(&["3 4\n"], r#"scanf("%d %d", &n, &k);"#);
    up_to(&files, "1000", &[]).exits(2).says("called k, x");
    up_to(&files, "x=1000", &[]).exits(0).says("x = 1,000");
}

#[test]
fn a_validator_vets_each_grown_input() {
    let files =
        contest(LIST, &[READ_LIST, "for (k = 1; a[k] == a[0];) k++; assert(k < n);"].concat());
    files.write("valid.sh", "read n; ((n <= 900))");
    let outcome = up_to(&files, "900", &["--validator=valid.sh"]);
    assert_eq!(outcome.exits(1).record()["stress"]["find"]["validated"], true);
    up_to(&files, "901", &["--validator=valid.sh"]).exits(2).says("rejected by");
}

#[test]
fn a_script_gives_its_largest_input_first() {
    let files = Workspace::new();
    files.write("input.ctd", SCRIPT).write("sol.sh", "read n; while ((n > 59000)); do :; done");
    let hunt = ["stress", "sol.sh", "--validator=input.ctd", "-t100ms"];
    let found = files.json(&hunt).exits(1).gives(&["TLE"]).record()["stress"].take();
    assert!(
        found["find"]["input"].as_str().unwrap().starts_with("60000\n") && found["rounds"] == 0
    );
    files.judge(&[&hunt[..], &["--up-to=700"]].concat()).exits(0).says("`700`").says("reversed");
}

#[test]
fn a_script_fits_its_counts_together() {
    let files = Workspace::new();
    files.write("sol.sh", "head -n 2 | xargs | cut -d' ' -f1-3 | grep -qv '^1 900 900$'");
    let cases = "INT(1, 50, t) NEWLINE REP(t) INT(1, 900, n) SPACE INT(1, n, q) NEWLINE
        REPI(i, q, SPACE) INT(1, n, p[i]) END NEWLINE ASSERT(UNIQUE(p)) END";
    files.write("input.ctd", cases);
    files.json(&["stress", "sol.sh", "--validator=input.ctd", "--up-to=5000"]).exits(1);
}

#[test]
fn a_generator_of_small_inputs_is_grown_too() {
    let files = Workspace::new();
    files.write("gen.sh", "echo $2; for i in $(seq $2); do echo $((($1 + i * i) % 7 + 20)); done");
    files.write("sol.c", program(&[READ_LIST, "assert(n <= 1000);"].concat()));
    files.judge(&["stress", "sol.c", "--gen=gen.sh", "--runs=2"]).exits(0).says("size 100, seed");
    up_to(&files, "5000", &["--gen=gen.sh"]).exits(1).says("generated inputs");
}

#[test]
fn a_pass_on_samples_alone_names_the_command() {
    let names_it = |files: &Workspace| {
        files.json(&["sol.c"]).result()["notes"].to_string().contains("judge stress sol.c --up-to")
    };
    let files = contest(LIST, READ_LIST);
    assert!(names_it(&files));
    assert!(!names_it(files.write("test/sample-0.out", "1\n")));
    assert!(!names_it(contest(LIST, READ_LIST).tests("test", &[("big", "1\n1\n", "0\n")])));

    let loose = Workspace::new();
    loose.write("sol.c", program(READ_LIST)).write("input.txt", LIST[0]).write("output.txt", "0\n");
    assert!(names_it(&loose));
    up_to(&loose, "100", &[]).exits(0);
}

#[test]
fn a_count_of_chosen_items_may_be_small_until_it_is_named() {
    let chosen = r#"scanf("%d %d", &n, &k); for (int i = 0; i < k; i++) scanf("%d", seen + i);
        for (int i = 0; i < n; i++) scanf("%d", a + i); assert(k <= 50);"#;
    let samples = ["6 3\n4 1 6\n30 10 40 10 50 90\n", "5 2\n5 2\n70 20 20 80 60\n"];
    let files = contest(&samples, chosen);
    up_to(&files, "5000", &[]).exits(2).says("is large too");
    up_to(&files, "5000,m=50", &[]).exits(0);
}
