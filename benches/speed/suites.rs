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

pub fn catch2(bench: &Bench) {
    let course = Course {
        framework: "Catch2",
        students: 8,
        write_problem: |bench, tests| {
            let test = |n| format!("TEST_CASE(\"{n}\") {{ REQUIRE(twice({n}) == {}); }}\n", 2 * n);
            let cases: String = (0..tests).map(test).collect();
            let header = std::fs::read("/usr/include/catch2/catch.hpp").expect("Debian's catch2");
            bench.write("problem/problem.toml", "unit_tests = ['calc_test.cpp']");
            bench.write("problem/test/catch.hpp", header);
            bench.write(
                "problem/test/main.cpp",
                "#define CATCH_CONFIG_MAIN\n#include \"catch.hpp\"",
            );
            let start = "#include \"calc.h\"\n#include \"test/catch.hpp\"";
            bench.write("problem/calc_test.cpp", format!("{start}\n{cases}"));
        },
        // No two headers are the same, so the test file is compiled for each student.
        write_student: |bench, student| {
            let slip = if student % 4 == 0 { " + (n % 10 == 3)" } else { "" };
            let source = format!("#include \"calc.h\"\nint twice(int n) {{ return 2 * n{slip}; }}");
            bench.write(
                format!("class/s{student}/calc.h"),
                format!("// {student}\nint twice(int);"),
            );
            bench.write(format!("class/s{student}/calc.cpp"), source);
        },
        own_runner: r#"for student in class/*; do cp -r problem/calc_test.cpp problem/test "$student"; done
ls -d class/* | xargs -P2 -I{} sh -c "cd {} && g++ -std=gnu++20 *.cpp test/main.cpp && { ./a.out || true; }"
"#,
    };
    course.measure(bench);
}

pub fn junit(bench: &Bench) {
    let course = Course {
        framework: "JUnit 5",
        students: 20,
        write_problem: |bench, tests| {
            let test =
                |n| format!("@Test void t{n}() {{ assertEquals({}, Calc.twice({n})); }}\n", 2 * n);
            let methods: String = (0..tests).map(test).collect();
            let imports = "import static org.junit.jupiter.api.Assertions.assertEquals;\n\
                           import org.junit.jupiter.api.Test;";
            bench.write("problem/problem.toml", "unit_tests = ['CalcTest.java']");
            bench.write(
                "problem/CalcTest.java",
                format!("{imports}\nclass CalcTest {{\n{methods}}}"),
            );
        },
        // A constant of their own keeps two students from sharing one build of the tests.
        write_student: |bench, student| {
            let slip = if student % 4 == 0 { " + (n % 10 == 3 ? 1 : 0)" } else { "" };
            let members =
                format!("int id = {student}; static int twice(int n) {{ return 2 * n{slip}; }}");
            bench.write(
                format!("class/s{student}/Calc.java"),
                format!("class Calc {{ {members} }}"),
            );
        },
        own_runner: r#"jars=$(printf '%s:' /usr/share/java/{junit-jupiter-{api,engine,params},junit-platform-{commons,console,engine,launcher,reporting},opentest4j{,-reporting-{events,schema}},apiguardian-api,picocli}.jar)
ls -d class/* | xargs -P2 -I{} sh -c "javac -cp $jars -d own/{} {}/Calc.java problem/CalcTest.java || exit 9
java -cp ${jars}own/{} org.junit.platform.console.ConsoleLauncher -c CalcTest; [ \$? -le 1 ]"
"#,
    };
    course.measure(bench);
}
