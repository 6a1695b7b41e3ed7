//! Projects keep their shape: the student's folder, with the teacher's files laid over it.

use serde_json::Value;

use crate::common::{Workspace, each};

fn lab(files: &[(&str, &str)]) -> Workspace {
    let lab = Workspace::new();
    files.iter().for_each(|(name, text)| _ = lab.write(name, text));
    lab
}

/// A file with one test for each statement.
fn suite(imports: &str, statements: &[&str]) -> String {
    let test = |(nth, code)| format!("    def test_{nth}(self):\n        {code}\n");
    let tests: String = statements.iter().enumerate().map(test).collect();
    format!("import os, subprocess, sys, unittest\n{imports}\nclass T(unittest.TestCase):\n{tests}")
}

fn grade(lab: &Workspace, more: &[&str]) -> Value {
    lab.json(&[&["grade", "class", "-p", "p", "--out", "out"], more].concat()).record()
}

/// Each student's score, or else why there is none.
#[track_caller]
fn assert_scores(record: &Value, expected: &str) {
    let shown = |it: &Value| {
        let score = it["score"]["earned"].as_f64().or(it["score"].as_f64());
        let why = it["verdict"].as_str().or(it["status"].as_str()).unwrap_or_default();
        format!(
            "{}={}",
            it["student"].as_str().unwrap(),
            score.map_or(why.into(), |it| it.to_string())
        )
    };
    let results = record["results"].as_array().unwrap();
    let said =
        results.iter().map(|it| format!("{}: {} {}", it["student"], it["message"], it["notes"]));
    let scores = Vec::from_iter(results.iter().map(shown)).join(" ");
    assert_eq!(scores, expected, "{:#?}", Vec::from_iter(said));
}

#[test]
fn graders_keep_their_paths_and_their_own_errors_are_nobodys_zero() {
    let lab = lab(&[
        ("p/problem.toml", "graders = ['check/main.c', 'check/lib/say.h', 'api/task.h']"),
        ("p/check/main.c", "#include \"lib/say.h\"\nint f(void);\nint main(void) { SAY(f()); }"),
        ("p/check/lib/say.h", "#include <stdio.h>\n#define SAY(x) printf(\"%d\\n\", x)"),
        ("p/api/task.h", "#define SEVEN 7"),
        ("class/angle/f.c", "#include <task.h>\nint f(void) { return SEVEN; }"),
        ("class/broken/f.c", "int g(void) { return 7; }"),
        ("class/quote/f.c", "#include \"task.h\"\nint f(void) { return SEVEN; }"),
    ]);
    lab.tests("p/tests", &[("1", "", "7")]);
    assert_scores(&grade(&lab, &[]), "angle=100 broken=0 quote=100");
    lab.write("p/problem.toml", "graders = ['check/main.c', 'api/task.h']");
    let run = lab.json(&["run", "class/quote/f.c", "-p", "p"]);
    run.gives(&["JE"]).says("check/main.c does not compile");
}

#[test]
fn a_header_can_be_all_of_the_work() {
    let right = "static inline int f(void) { return 7; }";
    let lab = lab(&[
        ("p/problem.toml", "graders = ['driver.c']\nmodule = 'seven'"),
        (
            "p/driver.c",
            "#include <stdio.h>\n#include \"seven.h\"\nint main(void) { printf(\"%d\", f()); }",
        ),
        ("class/alone/seven.h", right),
        ("class/misnamed/mine.h", right),
        ("class/tried/seven.h", right),
        ("class/tried/main.c", "#include \"seven.h\"\nint main(void) { return f(); }"),
        ("class/two/a/seven.h", right),
        ("class/two/b/seven.h", "static inline int f(void) { return 0; }"),
    ]);
    lab.tests("p/tests", &[("1", "", "7")]);
    assert_scores(&grade(&lab, &[]), "alone=100 misnamed=100 tried=100 two=several_candidates");
    lab.write("decisions.csv", "student,problem,file\ntwo,p,b/seven.h\n");
    assert_scores(&grade(&lab, &[]), "alone=100 misnamed=100 tried=100 two=0");
    lab.json(&["run", "class/alone/seven.h", "-p", "p"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs python3"]
fn a_python_grader_in_a_folder_finds_the_submission_and_its_modules() {
    let lab = lab(&[
        ("p/problem.toml", "graders = ['py/grader.py']\nfiles = ['given.py']"),
        ("p/py/grader.py", "import solution\nprint(solution.f())"),
        ("p/given.py", "FOUR = 4"),
        ("class/s1/p.py", "import given, part\ndef f(): return given.FOUR + part.THREE"),
        ("class/s1/part.py", "THREE = 3"),
        ("class/s1/.git/HEAD", ""),
    ]);
    lab.tests("p/tests", &[("1", "", "7")]);
    assert_scores(&grade(&lab, &[]), "s1=100");
}

#[test]
fn a_starters_file_never_beats_finished_work() {
    let (stub, right) =
        ("int main(void) {\n}\n", "#include <stdio.h>\nint main(void) { puts(\"7\"); }");
    let lab = lab(&[
        ("p/attachments/p.c", stub),
        ("class/beside/p.c", &stub.replace('\n', "\r\n")),
        ("class/beside/homework.c", right),
        ("class/done/p.c", right),
        ("class/done/scratch.c", stub),
        ("class/idle/p.c", stub),
    ]);
    lab.tests("p/tests", &[("1", "", "7")]);
    assert_scores(&grade(&lab, &[]), "beside=several_candidates done=100 idle=0");
    lab.judge(&["run", "class/beside", "-p", "p"]).says("any of homework.c, p.c");
}

#[test]
#[ignore = "needs python3"]
fn a_python_package_keeps_its_folders_wherever_it_lies() {
    let tests = suite("from shop.cart import total", &["self.assertEqual(total(), 7)"]);
    let lab = lab(&[
        ("p/problem.toml", "unit_tests = ['**/test_*.py']"),
        ("p/tests/test_cart.py", &tests),
    ]);
    for (top, package) in [
        ("class/plain", "shop"),
        ("class/src", "src/shop"),
        ("class/wrapped/lab-main", "shop"),
        ("p/solutions/accepted/ref", "shop"),
    ] {
        let cart = "from .setup import rate\ndef total(): return rate()";
        lab.write(format!("{top}/{package}/__init__.py"), "");
        lab.write(format!("{top}/{package}/cart.py"), cart);
        let setup = "def rate(): return int(open('data/rate.txt').read())";
        lab.write(format!("{top}/{package}/setup.py"), setup);
        lab.write(format!("{top}/data/rate.txt"), "7").write(format!("{top}/draft.py"), "def (");
        lab.write(format!("{top}/tests/test_cart.py"), suite("", &["pass", "pass"]));
    }
    lab.write("class/flat/cart.py", "from .tax import R\ndef total(): return R");
    lab.write("class/flat/tax.py", "R = 7");
    lab.write("class/wrong/shop/cart.py", "def total(): return 0");
    let record = grade(&lab, &[]);
    assert_scores(&record, "flat=100 plain=100 src=100 wrapped=100 wrong=0");
    let shown = each(&record["results"][1]["sources"], "name");
    assert_eq!(shown, ["shop/cart.py", "shop/setup.py", "shop/__init__.py"]);
    lab.json(&["run", "class/wrapped", "-p", "p"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs python3"]
fn module_is_only_a_second_name() {
    let lab = lab(&[("p/problem.toml", "unit_tests = ['test_*.py']\nmodule = 'stack'")]);
    for name in ["stack", "fifo"] {
        let tests = suite(&format!("import math, {name}"), &[&format!("assert {name}.X == 1")]);
        lab.write(format!("p/test_{name}.py"), tests);
    }
    for name in
        ["both/stack", "both/fifo", "fifo/fifo", "math/math", "mine/pile", "mine/fifo", "typo/fifo"]
    {
        lab.write(format!("class/{name}.py"), "import math\nX = math.isqrt(1)");
    }
    lab.write("class/typo/stack.py", "def (");
    assert_scores(&grade(&lab, &[]), "both=100 fifo=50 math=50 mine=100 typo=50");
}

#[test]
#[ignore = "needs python3"]
fn python_tests_start_build_or_read_any_file() {
    let says_hi = |line: &str| format!("self.assertEqual(subprocess.getoutput('{line}'), 'hi')");
    let in_c = "#include <stdio.h>\nint main(void) { puts(\"hi\"); }";
    for (line, settings, files) in [
        ("python3 greet.py", "", &[("lab/greet.py", "print('hi')")][..]),
        ("python3 greet.py", "module = 'greet'", &[("mine.py", "print('hi')")]),
        ("gcc greet.c && ./a.out", "", &[("greet.c", in_c), ("other.c", in_c)]),
        ("./greet", "build = 'make'", &[("greet.c", in_c), ("Makefile", "greet: greet.c")]),
        ("./greet", "", &[("greet", "#!/bin/sh\necho hi")]),
        ("cat sql/query.sql", "", &[("sql/query.sql", "hi")]),
    ] {
        let lab = lab(&[("p/test_it.py", &suite("", &[&says_hi(line)]))]);
        lab.write("p/problem.toml", format!("unit_tests = ['test_it.py']\n{settings}"));
        files.iter().for_each(|(name, text)| _ = lab.write(format!("class/s1/{name}"), text));
        assert_scores(&grade(&lab, &[]), "s1=100");
    }
}

#[test]
#[ignore = "needs python3"]
fn hidden_files_and_a_students_own_tests_and_settings_are_absent() {
    let listing = "sorted(os.path.join(d, f)[2:] for d, _, fs in os.walk('.') for f in fs if '/.' not in d and 'pycache' not in d)";
    let check =
        |names: &str| format!("self.assertEqual(' '.join({listing}).replace('.', '_'), '{names}')");
    let lab = lab(&[
        (
            "p/problem.toml",
            "unit_tests = ['tests']\nvisible = ['test_open']\nlibraries = ['lib/*.jar']",
        ),
        ("p/lib/a.jar", ""),
        (
            "p/tests/test_open.py",
            &suite("import calc", &[&check("calc_py lib/a_jar notes_txt tests/test_open_py")]),
        ),
        (
            "p/tests/test_shut.py",
            &suite("import calc", &["assert os.path.exists('tests/test_open.py')"]),
        ),
    ]);
    let own = "calc.py notes.txt conftest.py pytest.ini unittest.py pytest/__init__.py test_mine.py \
               tests/test_shut.py tests/__init__.py sitecustomize.py x.dist-info/entry_points.txt lib";
    own.split(' ').for_each(|name| _ = lab.write(format!("class/s1/{name}"), "X = 1"));
    assert_scores(&grade(&lab, &[]), "s1=100");
}

#[test]
#[ignore = "needs python3"]
fn an_old_output_is_removed_or_needs_attention() {
    let settings = "unit_tests = ['test_log.py']\n";
    let right = "def save(path):\n    with open(path, 'a') as log: log.write('7')";
    let lab = lab(&[
        ("p/problem.toml", settings),
        (
            "p/test_log.py",
            &suite("import log", &["log.save('log.txt'); assert open('log.txt').read() == '7'"]),
        ),
        ("class/idle/log.py", "def save(path): pass"),
        ("class/idle/log.txt", "7"),
        ("class/right/log.py", right),
        ("class/right/log.txt", "7"),
    ]);
    let concerns = |record: &Value| each(&record["class"]["attention"], "kind");
    assert_eq!(concerns(&grade(&lab, &[])), ["leftover_file"]);
    lab.write("p/problem.toml", format!("{settings}remove = ['*.txt']"));
    let removed = grade(&lab, &[]);
    lab.write("p/problem.toml", settings).write("p/solutions/accepted/log.py", right);
    for record in [removed, grade(&lab, &[])] {
        assert_scores(&record, "idle=0 right=100");
        assert_eq!(concerns(&record), [""; 0]);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_teacher_chooses_between_a_stub_and_the_work_beside_it() {
    let (stub, right) = ("def area(): pass", "def area(): return 9");
    let notebook = format!(r#"{{"cells": [{{"cell_type": "code", "source": "{right}"}}]}}"#);
    let lab = lab(&[
        ("p/problem.toml", "unit_tests = ['test_geo.py']"),
        ("p/test_geo.py", &suite("import geo", &["assert geo.area() == 9"])),
        ("given/geo.py", stub),
        ("class/cells/geo.py", stub),
        ("class/cells/geo.ipynb", &notebook),
        ("class/copy/geo.py", stub),
        ("class/copy/geo_2.py", right),
        ("class/idle/geo.py", stub),
        ("class/idle/demo.py", "import geo\nprint(geo.area())"),
    ]);
    let starter = ["--starter", "given"];
    assert_scores(
        &grade(&lab, &starter),
        "cells=several_candidates copy=several_candidates idle=0",
    );
    lab.write("decisions.csv", "student,problem,file\ncells,p,geo.ipynb\ncopy,p,geo_2.py\n");
    assert_scores(&grade(&lab, &starter), "cells=100 copy=100 idle=0");
}

#[test]
#[ignore = "needs python3"]
fn one_repository_is_one_student_and_a_changed_data_file_is_judged_again() {
    let lab = lab(&[
        ("p/problem.toml", "unit_tests = ['test_it.py']"),
        ("p/test_it.py", &suite("import one, two", &["assert one.X == '1'"])),
        ("class/s7/.git/HEAD", ""),
        ("class/s7/one.py", "X = open('x').read()"),
        ("class/s7/two.py", ""),
        ("class/s7/x", "1"),
    ]);
    assert_scores(&grade(&lab, &[]), "s7=100");
    lab.write("class/s7/x", "2");
    assert_scores(&grade(&lab, &[]), "s7=0");
    assert_scores(&lab.json(&["grade", "class/s7", "-p", "p", "--out", "alone"]).record(), "s7=0");
}

#[test]
#[ignore = "needs python3"]
fn a_handout_carries_the_paths_and_the_keys() {
    let settings = "unit_tests = ['tests/test_*.py']\nvisible = ['test_open']\nstarter = 'start'
                    libraries = ['lib/*.jar']\nremove = ['old.txt']";
    let tests = suite(
        "from shop import cart",
        &["assert os.listdir('lib') and not os.path.exists('old.txt')"],
    );
    let lab = lab(&[
        ("p/problem.toml", settings),
        ("p/tests/test_open.py", &tests),
        ("p/tests/test_shut.py", &tests),
        ("p/start/shop/cart.py", ""),
        ("p/lib/a.jar", ""),
        ("mine/shop/cart.py", "X = 1"),
        ("mine/old.txt", ""),
    ]);
    let record = lab.json(&["handout", "-p", "p", "--out", "kit.zip"]).exits(0).record();
    let files = serde_json::json!(["lib/a.jar", "start/shop/cart.py", "tests/test_open.py"]);
    assert_eq!(record["handout"]["problems"][0]["files"], files);
    lab.json(&["run", "mine", "-p", "kit.zip"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs a JDK and junit4"]
fn a_maven_project_has_its_packages_and_resources() {
    let read = |name: &str| {
        format!("new java.util.Scanner(Tax.class.getResourceAsStream(\"/{name}\")).nextInt()")
    };
    let test = format!(
        "package shop; public class TaxTest {{ @org.junit.Test public void rate() {{
           org.junit.Assert.assertEquals({}, Tax.rate()); }} }}",
        read("expected.txt")
    );
    let tax = format!(
        "package shop; class Tax {{ static int rate() {{ return {} + a.Part.X + b.Part.X; }} }}",
        read("rate.txt")
    );
    let lab = lab(&[
        ("p/problem.toml", "unit_tests = ['app/src/test/java/**/*.java']"),
        ("p/app/src/test/java/shop/TaxTest.java", &test),
        ("p/app/src/test/resources/expected.txt", "7"),
        ("class/s1/lab/app/src/main/java/shop/Tax.java", &tax),
        (
            "class/s1/lab/app/src/main/java/a/Part.java",
            "package a; public class Part { public static int X = 1; }",
        ),
        (
            "class/s1/lab/app/src/main/java/b/Part.java",
            "package b; public class Part { public static int X = 2; }",
        ),
        ("class/s1/lab/app/src/main/resources/rate.txt", "4"),
        ("class/s1/lab/app/src/main/resources/expected.txt", "0"),
        ("class/s1/lab/app/src/test/java/shop/TaxTest.java", "broken"),
    ]);
    assert_scores(&grade(&lab, &[]), "s1=100");
}

#[test]
#[ignore = "needs a JDK and junit4"]
fn java_classes_get_the_tests_package_and_the_teachers_interface() {
    let test = "public class BoxTest { @org.junit.Test public void area() {
        Shape box = new Box(); org.junit.Assert.assertEquals(4, box.area()); } }";
    let class = "public class Box implements Shape { public int area() { return Side.X * 2; } }";
    let lab = lab(&[
        ("p/problem.toml", "unit_tests = ['*.java']"),
        ("p/BoxTest.java", test),
        ("p/Shape.java", "public interface Shape { int area(); }"),
        ("class/s1/src/lab/Box.java", &format!("package lab;\nimport lab.util.Side;\n{class}")),
        ("class/s1/src/lab/Shape.java", "package lab;\npublic interface Shape { int area(); }"),
        (
            "class/s1/src/lab/util/Side.java",
            "package lab.util;\npublic class Side { public static int X = 2; }",
        ),
    ]);
    let record = grade(&lab, &[]);
    assert_scores(&record, "s1=100");
    assert!(record["results"][0]["notes"].to_string().contains("Box.java is in package lab"));
}
