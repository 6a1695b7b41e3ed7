//! Polygon packages.

use crate::common::Workspace;
use crate::packages::{
    SMALL_SUM, SUM, assert_errors, assert_refused, list, run, scores, with_solutions,
};

const XML: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="sum">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>5000</time-limit>
      <memory-limit>134217728</memory-limit>
      <test-count>3</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="1" points="20.0"/>
        <test method="generated" cmd="pair 30 1" group="2" points="50.0"/>
        <test method="generated" cmd="pair 3 1" group="2" points="30.0"/>
      </tests>
      <groups>
        <group name="1" points-policy="complete-group"/>
        <group name="2" points-policy="each-test">
          <dependencies><dependency group="1"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <files><executables><executable><source path="files/pair.sh"/></executable></executables></files>
  <assets>
    <checker type="testlib"><source path="files/check.sh"/></checker>
    <solutions><solution tag="main"><source path="solutions/main.sh"/></solution></solutions>
  </assets>
</problem>
"#;

/// A standard package, which lacks its generated inputs and all answers, with one edit to its XML.
fn package(from: &str, to: &str) -> Workspace {
    let workspace = with_solutions();
    workspace.write("p/problem.xml", XML.replace(from, to)).write("p/tests/01", "1 2\r\n");
    workspace.write("p/files/pair.sh", "echo $1 $2\n").write("p/solutions/main.sh", SUM);
    workspace.write("p/files/check.sh", "read got < $2; read want < $3; [ $got = $want ]\n");
    workspace
}

#[test]
fn missing_tests_are_generated_outside_the_package() {
    let workspace = package("", "");
    workspace.write("no_sample.sh", "read a b; echo $((a == 1 ? 0 : a + b))\n");
    assert_eq!(
        scores(&run(&workspace, &["sum.sh", "small.sh", "no_sample.sh"])),
        [100.0, 50.0, 0.0]
    );
    assert_eq!(workspace.path("p/tests").read_dir().unwrap().count(), 1);
    let problem = &list(&workspace).record()["problems"][0];
    assert_eq!(problem["memory_limit_kib"], 128 * 1024);
    assert_eq!([&problem["tests"][0]["visible"], &problem["tests"][1]["visible"]], [true, false]);
}

#[test]
fn a_complete_group_is_all_or_nothing() {
    assert_eq!(scores(&run(&package("each-test", "complete-group"), &["small.sh"])), [20.0]);
}

#[test]
fn an_interactive_package_gets_its_answers_from_the_main_solution() {
    let interactor = r#"<assets><interactor><source path="files/talk.sh"/></interactor>"#;
    let workspace = package("<assets>", interactor);
    workspace.write("p/files/talk.sh", "cat $1; read got; echo $got > $2\n");
    run(&workspace, &["sum.sh", "small.sh"]).gives(&["AC", "WA"]);
}

#[test]
fn faults_are_named() {
    let nested = format!("{}{}<assets>", "<a>".repeat(100_000), "</a>".repeat(100_000));
    for (from, to, code, text) in [
        ("<judging", r#"<judging run-count="2""#, "unsupported", "run-count 2"),
        ("</tests>", "</test>", "bad-package", "problem.xml:14"),
        ("5000", "soon", "bad-package", "problem.xml:5"),
        ("<problem ", "<!DOCTYPE a [<!ENTITY b 'c'>]><problem ", "bad-package", "DTD"),
        ("<assets>", &nested, "bad-package", "not valid XML"),
        ("files/check.sh", "../sum.sh", "outside-package", "../sum.sh"),
        ("tests/%02d.a", "/answers/%d", "outside-package", "/answers/1"),
        (r#"output-file="""#, r#"output-file="../x""#, "bad-package", "plain file name"),
        ("pair 3 1", "other 3 1", "bad-package", "no executable `other`"),
        (r#"cmd="pair 3 1""#, "", "missing-input", "tests/03"),
    ] {
        assert_refused(&package(from, to), code, text);
    }
}

#[test]
fn a_generators_command_is_no_shell_text() {
    let workspace = package("pair 3 1", r#"pair # it's a\b &quot;c  d&quot; *"#);
    workspace.write("p/files/pair.sh", "printf '[%s]' \"$@\"").write("p/solutions/main.sh", "cat");
    workspace.write("p/files/check.sh", "cat $1 >&2; exit 1");
    let outcome = run(&workspace, &["p/solutions/main.sh", "--test", "03"]);
    assert_eq!(outcome.result()["tests"][0]["message"], r"[#][it's][a\b][c  d][*]");
}

#[test]
fn an_extra_tag_is_held_against_its_group() {
    for (group, tag, errors) in [
        ("1", "accepted", &[][..]),
        ("2", "accepted", &["wrong-verdict solutions/small.sh"]),
        ("1", "wrong-answer", &["weak-tests solutions/small.sh"]),
        ("3", "accepted", &["unread-rule problem.xml"]),
        ("1", "acepted", &["unread-rule problem.xml"]),
    ] {
        let solution = format!(
            r#"<solutions><solution tag="rejected"><source path="solutions/small.sh"/>
            <extra-tags><extra-tag group="{group}" tag="{tag}"/></extra-tags></solution>"#
        );
        let workspace = package("<solutions>", &solution);
        assert_errors(workspace.write("p/solutions/small.sh", SMALL_SUM), errors);
    }
}

#[test]
fn the_checkers_and_the_validators_own_tests_must_get_their_very_verdicts() {
    let testset = |folder: &str, verdicts: &[&str]| {
        let tests = String::from_iter(verdicts.iter().map(|it| format!("<test verdict='{it}'/>")));
        format!(
            "<testset><input-path-pattern>{folder}/%d</input-path-pattern>
            <output-path-pattern>{folder}/%d.o</output-path-pattern>
            <answer-path-pattern>{folder}/%d.a</answer-path-pattern><tests>{tests}</tests></testset>"
        )
    };
    let of_checker = ["ok", "wrong-answer", "presentation-error", "crashed", "crashed"];
    let workspace = package(
        "</checker>",
        &format!(
            "{}</checker><validators><validator><source path='files/v.sh'/>{}</validator></validators>",
            testset("c", &of_checker),
            testset("v", &["valid", "valid", "invalid"])
        ),
    );
    workspace.write("p/files/v.sh", "grep -qx '[0-9]* [0-9]*'");
    let checker = "read got < $2; read want < $3; [ $want = x ] && exit 3; [ $got = $want ]";
    workspace.write("p/files/check.sh", checker);
    for (number, answer) in (1..).zip(["3", "4", "4", "x", "3"]) {
        workspace.write(format!("p/c/{number}"), "no valid input\n");
        workspace.write(format!("p/c/{number}.o"), "3\n").write(format!("p/c/{number}.a"), answer);
    }
    workspace.write("p/v/1", "1 2\n").write("p/v/2", "x\n").write("p/v/3", "x\n");
    let errors = ["checker-failed c/3.o", "invalid-input v/2", "invalid-output-accepted c/5.o"];
    assert_errors(&workspace, &errors).says("meant to get PE, but gets WA");
}
