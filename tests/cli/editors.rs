//! Tests as cph, CP Editor and cargo-compete save them.

use serde_json::json;

use crate::common::{Workspace, each};

const SUM: &str = "read a b; echo $((a + b))";
const PRODUCT: &str = "read a b; echo $((a * b))";

#[test]
fn cph_keeps_each_sources_tests_and_limits() {
    let files = Workspace::new();
    let saved = |tests| {
        json!({"name": "A", "timeLimit": 1500, "memoryLimit": 64, "tests": tests}).to_string()
    };
    let test = |input, output| json!({"id": 1, "input": input, "output": output});
    files.write(
        "round/.cph/.two_sums.sh_0af3.prob",
        saved([test("1 2\r\n", "3"), test("4 4", "8\n")]),
    );
    files.write("round/.cph/.b.sh_77aa.prob", saved([test("2 3\n", "6\n"), test("9 9\n", "")]));
    files.write("round/two_sums.sh", SUM).write("round/b.sh", PRODUCT).write("round/c.sh", SUM);
    assert_eq!(files.json(&["round/two_sums.sh"]).exits(0).result()["time_limit_ms"], 1500.0);
    files.judge(&["round/b.sh"]).exits(2).says("Output │ 81");
    files.judge(&["round/c.sh", "-p", "round"]).exits(2).says("cannot tell which problem");
    files.judge(&["list", "-p", "round"]).says("two_sums");
    files
        .write("round/.cph/.c.sh_1.prob", "{")
        .judge(&["round/c.sh"])
        .exits(2)
        .says("not as cph writes it");
}

#[test]
fn cargo_compete_keeps_samples_a_rule_and_system_tests() {
    let files = Workspace::new();
    let suite = "---\ntype: Batch\ntimelimit: 2s 500ms\nmatch:\n  Float:\n    relative_error: 1e-3\n    absolute_error: 1e-3
cases:\n  - name: sample1\n    in: |\n      1 2\n    out: |\n      3.0001
extend:\n  - type: Text\n    path: \"./a\"\n    in: /in/*.txt\n    out: /out/*.txt\n";
    files.write("Cargo.toml", "").write("testcases/a.yml", suite).write("src/bin/a.sh", SUM);
    assert_eq!(files.json(&["src/bin/a.sh"]).exits(0).result()["time_limit_ms"], 2500.0);
    for (problem, answer) in [("a", "10\n"), ("b", "25\n")] {
        files
            .write(format!("testcases/{problem}/in/big.txt"), "5 5\n")
            .write(format!("testcases/{problem}/out/big.txt"), answer);
    }
    assert_eq!(
        each(&files.json(&["src/bin/a.sh"]).exits(0).result()["tests"], "name"),
        ["sample1", "big"]
    );
}

#[test]
fn in_one_folder_each_source_gets_the_tests_that_bear_its_name() {
    let files = Workspace::new();
    files
        .write("a_1.in", "1 2")
        .write("a_1.ans", "3")
        .write("sq_1.in", "5 5")
        .write("sq_1.ans", "25")
        .write("sq_2.in", "0 0");
    files.write("a.sh", SUM).write("a_brute.sh", SUM).write("sq.sh", PRODUCT);
    files.json(&["a.sh", "a_brute.sh"]).exits(0).gives(&["AC", "AC"]);
    files.write("sq_2.ans", "0").json(&["a.sh", "sq.sh"]).exits(0).gives(&["AC", "AC"]);
    files
        .write("case", "3 3")
        .write("nine", "9")
        .judge(&["add", "sq", "--input=case", "--answer=nine"])
        .exits(0);
    assert_eq!(files.read("sq_3.out"), "9");
    files.tests(".", &[("large_1", "9 9", "18")]).json(&["a.sh"]).gives(&["WA"]);
}

#[test]
fn ok_exp_and_res_answer_only_an_input_that_has_no_other_answer() {
    let files = Workspace::with_sum();
    for (name, extension) in [("3", "ok"), ("4", "EXP"), ("5", "res")] {
        files
            .write(format!("sum/tests/{name}.in"), "2 2")
            .write(format!("sum/tests/{name}.{extension}"), "4");
    }
    files
        .write("sum/tests/1.res", "an old output")
        .write("sum/tests/1.ok", "")
        .write("sum/tests/9.res", "");
    assert_eq!(
        each(&files.write("a.sh", SUM).json(&["a.sh"]).exits(0).result()["tests"], "verdict"),
        ["AC"; 5]
    );
    files.write("sum/tests/3.res", "5").json(&["a.sh"]).exits(2).says("ambiguous-test");
}

#[test]
#[ignore = "needs python3"]
fn cphs_own_checker_judges_wherever_the_folder_now_is() {
    let files = Workspace::new();
    let saved = json!({
        "srcPath": "C:\\work\\round\\a.sh",
        "customCheckerPath": "C:\\work\\tools\\even.py ",
        "tests": [{"input": "2\n", "output": "4\n"}, {"input": "3\n", "output": ""}],
    });
    files.write("round/.cph/.a.sh_1.prob", saved.to_string()).write("round/a.sh", "echo 8");
    files.judge(&["round/a.sh"]).exits(2).says("even.py is no Python file here");
    let start = "import sys\nis_odd = int(open(sys.argv[2]).read()) % 2\n";
    for (rejection, verdict) in
        [("sys.exit(-is_odd)", "WA"), ("assert not is_odd", "WA"), ("is_odd and misspelt", "JE")]
    {
        files.write("tools/even.py", format!("{start}{rejection}"));
        files.write("round/a.sh", "echo 8").json(&["round/a.sh"]).gives(&["AC"]);
        files.write("round/a.sh", "echo 7").json(&["round/a.sh"]).gives(&[verdict]);
    }
}

#[test]
fn a_program_finds_each_input_under_the_name_that_it_opens() {
    let files = Workspace::new();
    files.write("input.txt", "1 2").write("output.txt", "3");
    files.write("input2.txt", "5 5").write("output2.txt", "10");
    files.write("opens.sh", format!("exec < input.txt; {SUM}")).write("peeks.sh", "cat output.txt");
    files.write(
        "both.sh",
        format!("[ ! -e input.txt ] || exec < input.txt > output.txt 2> err.txt; {SUM}"),
    );
    files.json(&["opens.sh", "peeks.sh", "both.sh"]).gives(&["AC", "RE", "AC"]);
    files.json(&["run", "--cmd", "sh opens.sh"]).gives(&["AC"]);
}

#[test]
fn a_librarys_test_is_judged_on_the_problem_that_it_names() {
    let files = Workspace::new();
    for (name, answer) in [("sum", "5"), ("sum_mod", "6"), ("abc1/a", "5"), ("abc2/a", "6.01")] {
        files.tests(&format!("all/{name}/tests"), &[("1", "2 3\n", answer)]);
    }
    let run = |comment: &str| {
        files.write("sum.test.sh", format!("# verification-helper: PROBLEM {comment}\n{PRODUCT}"));
        files.judge(&["run", "sum.test.sh", "-p", "all"])
    };
    run("https://judge.example/problem/sum_mod").exits(0);
    run("https://judge.example/problem/sum_twice").exits(2).says("no problem here has that name");
    run("https://judge.example/contest/abc2/problem/A").exits(1).says("abc2/a");
    run("https://judge.example/tasks/abc2_a\n# verification-helper: ERROR 0.1").exits(0);
}
