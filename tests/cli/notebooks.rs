//! Jupyter notebooks as submissions.

use serde_json::json;

use crate::classes::grid;
use crate::common::{Workspace, each};

fn notebook(code_cells: &[&str]) -> String {
    let picture = json!([{ "data": { "image/png": "A".repeat(300_000) } }]);
    let code = code_cells.iter().map(|cell| {
        let lines: Vec<_> = cell.split_inclusive('\n').collect();
        json!({ "cell_type": "code", "outputs": picture, "source": lines })
    });
    let text = json!({ "cell_type": "markdown", "source": "This isn't Python" });
    json!({ "cells": Vec::from_iter([text].into_iter().chain(code)), "nbformat": 4 }).to_string()
}

#[test]
#[ignore = "needs python3"]
fn run_and_grade_judge_the_code_cells() {
    let files = Workspace::with_sum();
    let sum = notebook(&[
        "!pip install it's\n%matplotlib inline",
        "%%bash\necho (",
        "%%time\na, b = map(int, input().split())",
        "display(a + b)",
    ]);
    files.write("class/ann/sum.ipynb", &sum);
    files.write("class/ann/.ipynb_checkpoints/sum-checkpoint.ipynb", notebook(&["print(0)"]));
    files.write("class/bob/sum.ipynb", "print(3)");
    files.write("class/cat/sum.py", "print(sum(map(int, input().split())))");
    files.write("class/cat/sum.ipynb", notebook(&["a draft ("]));
    let verdicts = ["AC", "CE", "AC"];
    files.json(&["run", "-p", "sum", "class/ann/sum.ipynb"]).gives(&["AC"]).says("code cells");
    files.json(&["run", "-p", "sum", "class/ann", "class/bob", "class/cat"]).gives(&verdicts);
    let graded = files.json(&["grade", "class", "-p", "sum", "--out", "out"]);
    graded.gives(&verdicts).says("not a notebook");
    assert!(!graded.result()["sources"].to_string().contains("AAAA"));
}

#[test]
#[ignore = "needs python3"]
fn neither_a_stub_beside_a_notebook_nor_a_nan_in_its_output_costs_the_grade() {
    let files = Workspace::with_sum();
    let cells = ["def add(a, b):\n    return a + b", "a, b = input().split()\nNaN = 0"];
    let work = notebook(&[
        cells[0],
        cells[1],
        "if __name__ == '__main__': print(add(int(a), int(b)) + NaN)",
    ]);
    files.write(
        "class/ann/sum.ipynb",
        work.replace("\"nbformat\"", "\"y\":[NaN,-Infinity],\"nbformat\""),
    );
    files.write("class/bob/sum.ipynb", &work).write("class/bob/sum.py", "def add(a, b):\n    pass");
    let grade = |problem| {
        grid(&files.json(&["grade", "class", "-p", problem, "--out", &format!("{problem}-out")]))
    };
    assert_eq!(grade("sum"), ["ann 100", "bob several_candidates"]);

    files.write("unit/problem.toml", "unit_tests = ['test_add.py']\nmodule = 'sum'");
    let test = "import unittest, sum\nclass T(unittest.TestCase):\n def test(self): assert sum.add(1, 2) == 3";
    files.write("unit/test_add.py", test);
    assert_eq!(grade("unit"), ["ann 100", "bob several_candidates"]);
}

#[test]
#[ignore = "needs python3"]
fn unit_tests_import_a_notebook() {
    let files = Workspace::new();
    files.write("one/problem.toml", "unit_tests = ['test_one.py']");
    files.write(
        "one/test_one.py",
        "import solution, unittest\nclass One(unittest.TestCase):
            def test_it(self): self.assertEqual(solution.one(), 1)",
    );
    files.write("Lab 1.ipynb", notebook(&["def one():\n    %time a = 1\n    return a", "one()"]));
    files.json(&["run", "Lab 1.ipynb"]).gives(&["AC"]);
}

#[test]
fn a_notebook_in_another_language_gets_no_grade() {
    let files = Workspace::with_sum();
    files.write("sum.ipynb", r#"{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}"#);
    files.json(&["run", "sum.ipynb"]).gives(&["JE"]).says("notebook in R");
}

#[test]
#[ignore = "needs python3"]
fn what_jupyter_runs_works_in_a_program() {
    let files = Workspace::with_sum();
    let sum = notebook(&[
        "ls",
        "import otter\nfrom IPython.display import HTML\ngrader = otter.Notebook()\nzero = 0",
        "grader.check('q1')",
        "'''never closed",
        "%%writefile adding.py\ndef add(a, b): return a + b",
        "from __future__ import annotations\nimport adding",
        "import asyncio\nasync def read() -> Unknown: return input().split()\nwords = await read()",
        "if words:\n    echoed = !echo {words[0]}\nlen?\nrest = (7\n% 7)\ntext = '''\n!ls\n'''",
        "cd ..",
        "print(old_name)",
        "%time print(adding.add(int(echoed[0]), int(words[1])) + zero + rest)",
        "a +",
    ]);
    files.write("sum.ipynb", sum).json(&["run", "sum.ipynb"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs python3"]
fn rules_see_the_cells_and_nothing_else() {
    let files = Workspace::with_sum();
    files.write("sum/problem.toml", "forbid = ['sum', 'exec']");
    files.write("a.ipynb", notebook(&["a, b = map(int, input().split())", "print(a + b)"]));
    files.write("b.ipynb", notebook(&["'''", "print(sum(map(int, input().split())))", "'''"]));
    let ran = files.json(&["run", "-p", "sum", "a.ipynb", "b.ipynb"]);
    let verdicts = each(&ran.record()["results"], "verdict");
    assert!(verdicts[0] == "AC" && verdicts[1] != "AC", "{verdicts:?}");
}

#[test]
#[ignore = "needs python3"]
fn a_failed_cell_costs_only_the_tests_that_need_it() {
    let files = Workspace::new();
    files.write("one/problem.toml", "unit_tests = ['test_one.py']");
    files.write(
        "one/test_one.py",
        "import solution, unittest\nclass One(unittest.TestCase):
            def test_a(self): self.assertEqual(solution.one(), 1)
            def test_b(self): self.assertEqual(solution.two, 2)",
    );
    files.write("lab.ipynb", notebook(&["exit()", "two = 2 / 0", "def one(): return 1"]));
    let ran = files.json(&["run", "lab.ipynb"]);
    assert_eq!(each(&ran.result()["tests"], "verdict"), ["AC", "RE"]);
    ran.says("code cell 2 failed: ZeroDivisionError");
}

#[test]
fn similar_leaves_out_a_starter_notebook() {
    let files = Workspace::new();
    let given = "def load(path):\n    rows = []\n    for line in open(path):\n        \
                 if line.strip():\n            rows.append([int(it) for it in line.split()])\n    \
                 return sorted(rows, key=lambda row: (row[0], -row[1]))";
    files.write("given.ipynb", notebook(&[given]));
    files.write("class/ann/lab.ipynb", notebook(&[given, "print(1)"]));
    files.write("class/bob/lab.ipynb", notebook(&[given, "while x: x -= 2"]));
    let pairs = |more: &[&str]| {
        let found = files.judge(&[&["similar", "class", "--format", "csv"], more].concat());
        found.exits(0).stdout.lines().count() - 1
    };
    assert_eq!([pairs(&[]), pairs(&["--starter", "given.ipynb"])], [1, 0]);
}
