//! Grading a class by unit tests, against the framework's own runner.

use crate::bench::{Bench, JUDGE, ratio, row, seconds};

const TESTS: usize = 60;

/// A problem and its class, for one framework.
struct Course {
    framework: &'static str,
    students: usize,
    /// Writes `problem/`, with this many tests.
    write_problem: fn(&Bench, usize),
    /// Writes `class/sN/` for this number.
    write_student: fn(&Bench, usize),
    /// A bash script that tests each student, two at a time.
    own_runner: &'static str,
}

impl Course {
    fn grade_cold(&self, bench: &Bench, tests: usize) -> f64 {
        (self.write_problem)(bench, tests);
        ["cache", "out"].iter().for_each(|it| _ = std::fs::remove_dir_all(bench.path(it)));
        seconds(|| bench.run(&[JUDGE, "grade", "class", "-p", "problem", "-j2", "--out", "out"]))
    }

    fn measure(&self, bench: &Bench) {
        let Self { framework, students, .. } = self;
        (0..*students).for_each(|it| (self.write_student)(bench, it));
        let many = self.grade_cold(bench, 10 * TESTS);
        let ours = self.grade_cold(bench, TESTS);
        let theirs = seconds(|| bench.run(&["bash", "-c", self.own_runner]));
        let class = format!("{students} students, {TESTS} {framework} tests, cold, two jobs");
        row(&format!("{class}: `judge grade` ÷ its own runner, no sandbox"), &ratio(ours, theirs));
        row(&format!("Ten times the {framework} tests ÷ those"), &ratio(many, ours));
    }
}

pub fn pytest(bench: &Bench) {
    let course = Course {
        framework: "pytest",
        students: 40,
        write_problem: |bench, tests| {
            let test = |n| format!("def test_{n}():\n    assert calc.twice({n}) == {}\n", 2 * n);
            let functions: String = (0..tests).map(test).collect();
            bench.write("problem/problem.toml", "unit_tests = ['test_calc.py']\nmodule = 'calc'");
            bench.write("problem/test_calc.py", format!("import calc\n{functions}"));
        },
        // One student in four is wrong on a tenth of the tests.
        write_student: |bench, student| {
            let slip = if student % 4 == 0 { " + (n % 10 == 3)" } else { "" };
            let source = format!("# {student}\ndef twice(n):\n    return 2 * n{slip}\n");
            bench.write(format!("class/s{student}/calc.py"), source);
        },
        // The interpreter behind any shim, and Debian's pytest if it has none of its own.
        own_runner: r#"python=$(python3 -c 'import sys; print(sys.executable)')
"$python" -c 'import pytest' || export PYTHONPATH=/usr/lib/python3/dist-packages
for student in class/*; do cp problem/test_calc.py "$student"; done
ls -d class/* | xargs -P2 -I{} sh -c "cd {} && $python -m pytest -q; [ \$? -le 1 ]"
"#,
    };
    course.measure(bench);
}
