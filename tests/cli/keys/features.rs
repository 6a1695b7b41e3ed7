//! Each way to use the keys of `problem.toml`, and what it asks of a program that doubles a number.

use super::model::Language::{self, C, Java, Python, Shell};

type Pairs = &'static [(&'static str, &'static str)];

pub struct Feature {
    pub settings: &'static str,
    /// Those of the programs that it suits.
    pub languages: &'static [Language],
    /// No two features of a problem claim the same thing.
    pub claims: &'static str,
    /// Of the problem.
    pub files: Pairs,
    /// What each student hands in beside the program.
    pub handed_in: Pairs,
    /// Parts of every program, by the name of their place in its template.
    pub parts: Pairs,
    /// Parts in which a right student's program differs from the reference.
    pub liberty: Pairs,
    /// Parts of a program that fails a visible test, and that these settings alone catch.
    pub breach: Pairs,
    pub answer: Option<fn(u32) -> String>,
    /// What `harden` says, if the manual has it refuse.
    pub refusal: Option<&'static str>,
    pub needs_valgrind: bool,
}

const ANY: Feature = Feature {
    settings: "",
    languages: &[Shell, C, Python, Java],
    claims: "",
    files: &[],
    handed_in: &[],
    parts: &[],
    liberty: &[],
    breach: &[],
    answer: None,
    refusal: None,
    needs_valgrind: false,
};
const IN_SHELL: Feature = Feature { languages: &[Shell], ..ANY };
const IN_C: Feature = Feature { languages: &[C], ..ANY };
const IN_PYTHON: Feature = Feature { languages: &[Python], ..ANY };

const VALIDATOR: (&str, &str) = ("valid.ctd", "SET(most = 1000)\nINT(1, most) NEWLINE\nEOF\n");
const PYTHON_TESTS: Pairs = &[
    (
        "checks/test_shown.py",
        "import pytest\nfrom twice import double\n\
         @pytest.mark.parametrize('n', [1, 2])\ndef test_small(n): assert double(n) == n + n\n\
         @pytest.mark.skip\ndef test_zero(): assert double(0) == 0\n",
    ),
    ("checks/test_kept.py", "from twice import double\ndef test_nine(): assert double(9) == 18\n"),
];

pub const FEATURES: &[Feature] = &[
    Feature {
        settings: "title = 'Twice'\naliases = ['lab7']\nallowances = 'baekjoon'",
        claims: "limits",
        ..ANY
    },
    Feature { settings: "points = 20", ..ANY },
    Feature { settings: "handout.lacks = []", ..ANY },
    Feature { settings: "reference = 'own/MODEL'", ..ANY },
    Feature { settings: "visible = ['sample*', '2']", claims: "visible", ..ANY },
    Feature {
        settings: "validator = 'valid.ctd'",
        claims: "validator",
        files: &[VALIDATOR],
        ..ANY
    },
    Feature {
        settings: "generator = 'draw.sh'",
        files: &[("draw.sh", "echo $(($1 % 400 + 1))\n")],
        ..ANY
    },
    Feature {
        settings: "generate.'made-{1..2}' = 'make.sh {seed}'",
        claims: "pattern",
        // The seeds of these two names give small numbers, and most others do not.
        files: &[("make.sh", "echo $(($1 % 99 + 1))\n")],
        ..ANY
    },
    Feature {
        settings: "validator = 'valid.ctd'\nallow = ['ungrouped-test']\n\
            solutions.'solutions/wrong_answer/WRONG' = { score = 0 }\n\
            groups = [{ name = 'a', tests = ['sample*'], points = 30, validator_args = 'most=9' },\n\
            { name = 'b', tests = ['*'], points = 70, scoring = 'each', requires = ['a'] }]",
        languages: &[Shell, C],
        claims: "validator scoring",
        files: &[VALIDATOR],
        ..ANY
    },
    Feature {
        settings: "tests = [{ name = '*', points = 2, title = 'Doubles', hint = 'Add it to itself' }]",
        claims: "scoring",
        ..ANY
    },
    Feature {
        settings: "tests = [{ name = 'sample1', points = 2 }, { name = '2', points = 0 }, { name = '3', points = 3 },\n\
            { name = 'sample2', input = \"1\\n\", output = \"2\\n\" }]",
        languages: &[C],
        claims: "scoring pattern",
        ..ANY
    },
    Feature {
        settings: "starter = 'given'",
        files: &[("given/notes.txt", "Start here.\n"), ("given/try.in", "5\n")],
        handed_in: &[("notes.txt", "Start here.\n")],
        ..ANY
    },
    // Limits.
    Feature {
        settings: "time_limit = '0.5s'",
        claims: "limits",
        breach: &[("before", "[ $n != 4 ] || sleep 4")],
        ..IN_SHELL
    },
    Feature {
        settings: "output_limit = '1MB'",
        claims: "after print",
        breach: &[("after", "[ $n != 4 ] || head -c 2000000 /dev/zero | tr '\\0' '\\n'")],
        ..IN_SHELL
    },
    Feature {
        settings: "memory_limit = '24MB'",
        claims: "limits valgrind",
        breach: &[(
            "before",
            "static volatile char big[64 << 20]; for (int i = 0; n == 4 && i < 64 << 20; i += 999) big[i] = big[0] + 1;",
        )],
        ..IN_C
    },
    // Comparisons.
    Feature {
        settings: "compare = 'tokens'",
        claims: "print",
        liberty: &[("print", "echo \"  $r\"")],
        ..IN_SHELL
    },
    Feature {
        settings: "compare = 'exact'",
        claims: "print",
        breach: &[("print", "echo \"$r \"")],
        ..IN_SHELL
    },
    Feature {
        settings: "compare = 'unordered'\nignore_case = true",
        claims: "print output",
        parts: &[("print", "echo $r; echo ok")],
        liberty: &[("print", "echo OK; echo $r")],
        answer: Some(|n| format!("{}\nok\n", 2 * n)),
        ..IN_SHELL
    },
    Feature {
        settings: "tolerance = 1e-4",
        claims: "print output",
        parts: &[("print", "echo $r.5")],
        liberty: &[("print", "echo $r.50001")],
        answer: Some(|n| format!("{}.5\n", 2 * n)),
        ..IN_SHELL
    },
    Feature {
        settings: "compare = 'numbers'",
        claims: "print read",
        parts: &[("read", "printf 'Give 1 number: '; read n"), ("print", "echo Twice: $r")],
        liberty: &[("read", "printf 'Number 1'; read n"), ("print", "echo \"$n doubled is $r.0\"")],
        ..IN_SHELL
    },
    Feature {
        settings: "compare = 'contains'",
        claims: "print output",
        parts: &[("print", "echo \"I find: got $r\"")],
        liberty: &[("print", "echo \"We got $r today\"")],
        answer: Some(|n| format!("got {}\n", 2 * n)),
        ..IN_SHELL
    },
    Feature {
        settings: "compare = 'regex'",
        claims: "print pattern",
        liberty: &[("print", "echo Here; echo $r")],
        answer: Some(|n| format!("(?m)^{}$\n", 2 * n)),
        refusal: Some("regex"),
        ..IN_SHELL
    },
    Feature {
        settings: "binary = true",
        claims: "print output",
        parts: &[("print", "printf '\\357\\273\\277%s\\n' $r")],
        breach: &[("print", "echo $r")],
        answer: Some(|n| format!("\u{feff}{}\n", 2 * n)),
        ..IN_SHELL
    },
    // Dialogues.
    Feature {
        settings: "echo = true",
        claims: "print read output stdout",
        parts: &[("read", "printf 'Number: '; read n")],
        breach: &[("read", "read n; printf 'Number: '")],
        answer: Some(|n| format!("Number: {n}\n{}\n", 2 * n)),
        ..IN_SHELL
    },
    Feature {
        settings: "after_input = 'stop'",
        claims: "after stdin line",
        parts: &[("after", "read more; exit 9")],
        ..IN_SHELL
    },
    Feature {
        settings: "seed = 7",
        claims: "repeats",
        parts: &[("seed", "srand(7); int first = rand(); srand(time(0)); r += rand() != first;")],
        ..IN_C
    },
    // How a program is run.
    Feature {
        settings: "input_file = 'n.txt'",
        claims: "read stdin line",
        parts: &[("read", "read n < n.txt")],
        breach: &[("read", "read n")],
        ..IN_SHELL
    },
    Feature {
        settings: "output_file = 'r.txt'",
        claims: "stdout line",
        parts: &[("open", "exec > r.txt")],
        breach: &[("open", "")],
        ..IN_SHELL
    },
    Feature {
        settings: "exit_status = 3",
        claims: "after line",
        parts: &[("after", "exit 3")],
        breach: &[("after", "")],
        ..IN_SHELL
    },
    Feature {
        settings: "files = ['facts']",
        claims: "double",
        files: &[("facts/factor.txt", "2\n")],
        parts: &[("double", "read f < facts/factor.txt; r=$((n * f))")],
        ..IN_SHELL
    },
    Feature {
        settings: "libraries = ['lib/*.inc']",
        claims: "double",
        files: &[("lib/twice.inc", "twice() { r=$(($1 * 2)); }\n")],
        parts: &[("double", ". lib/twice.inc; twice $n")],
        ..IN_SHELL
    },
    Feature {
        settings: "remove = ['*.log']",
        handed_in: &[("old.log", "8\n")],
        parts: &[("check", "[ ! -e old.log ] || exit 1")],
        ..IN_SHELL
    },
    // Whole tests.
    Feature {
        settings: "tests = [{ name = '*', args = '--by 2' }]",
        claims: "double line",
        parts: &[("double", "r=$((n * $2))")],
        ..IN_SHELL
    },
    Feature {
        settings: "tests = [\n\
            { name = 'either', input = \"6\\n\", output = ['twelve', '12'], visible = true, ignore_case = true },\n\
            { name = 'near', input = \"7\\n\", output = '14.01', compare = 'numbers', tolerance = 0.1, visible = true }]",
        claims: "print stdout",
        breach: &[("before", "[ $n != 6 ] || n=5")],
        ..IN_SHELL
    },
    Feature {
        settings: "tests = [{ name = 'usage', args = ['--help'], input = \"1\\n\", exit_status = 'nonzero', visible = true },\n\
            { name = 'copy', args = ['--copy'], input = \"5\\n\", writes = { 'copy.txt' = 'want/copy.txt' }, visible = true }]",
        claims: "line",
        files: &[("want/copy.txt", "10\n")],
        parts: &[(
            "options",
            "case $1 in --help) exit 2;; --copy) echo $r > copy.txt; exit;; esac",
        )],
        breach: &[("options", "case $1 in --help) exit 2;; esac")],
        ..IN_SHELL
    },
    Feature {
        settings: "tests = [{ name = 'more', input = \"11\\n\", output = \"22\\n\", bonus = true, points = 0, visible = true }]",
        claims: "scoring output pattern",
        ..IN_SHELL
    },
    // Only a line's own limits leave it room for this.
    Feature {
        settings: "tests = [{ name = 'line', visible = true, run = '''\n\
            dd if=/dev/zero of=/dev/null bs=300M count=1 2>/dev/null && echo 5 | bash twice.sh | grep -w 10''' }]",
        claims: "line print double",
        ..IN_SHELL
    },
    // Checkers and interactors.
    Feature {
        settings: "checker = 'check.sh'\nchecker_points = 'percent'\nchecker_time_limit = '20s'",
        claims: "print output",
        files: &[(
            "check.sh",
            "read n < $1; read r word < $2\n[ \"$r\" = $((n * 2)) ] || exit 1\n\
             [ \"$word\" != half ] || { echo points 50 >&2; exit 7; }\n",
        )],
        liberty: &[("print", "echo $r surely")],
        breach: &[("print", "echo $r half")],
        ..IN_SHELL
    },
    Feature {
        settings: "checker = 'check.sh'\nprotocol = 'cms'",
        claims: "print output",
        files: &[(
            "check.sh",
            "read a < $2; read r word < $3\n[ \"$r\" = $a ] && echo 1.0 || echo 0.0\n",
        )],
        liberty: &[("print", "echo $r surely")],
        ..IN_SHELL
    },
    Feature {
        settings: "interactor = 'talk.sh'\nprotocol = 'icpc'",
        claims: "print output read stdin stdout line",
        files: &[(
            "talk.sh",
            "read n < $1; echo $n; read r\n[ \"$r\" = $((n * 2)) ] && exit 42\nexit 43\n",
        )],
        ..IN_SHELL
    },
    Feature {
        settings: "checker = 'check.sh'\nprotocol = 'icpc'\npasses = 2",
        claims: "print output line",
        files: &[(
            "check.sh",
            "read n < $1; read r\n[ \"$r\" = $((n * 2)) ] || exit 43\n\
             [ $n = 0 ] || echo 0 > $3/nextpass.in\nexit 42\n",
        )],
        breach: &[("before", "[ $n != 0 ] || n=1")],
        ..IN_SHELL
    },
    // How a program is built.
    Feature {
        settings: "languages = ['c']\nflags = { c = '-DFACTOR=2' }",
        claims: "double",
        parts: &[("double", "r = n * FACTOR;")],
        ..IN_C
    },
    Feature {
        settings: "forbid = ['labs']",
        claims: "rule",
        breach: &[("before", "n = labs(n);")],
        ..IN_C
    },
    Feature {
        settings: "require = ['while']",
        claims: "rule",
        parts: &[("check", "while (n < 0) n = 0;")],
        breach: &[("check", "")],
        ..IN_C
    },
    Feature {
        settings: "graders = ['driver/grader.c']\nmodule = 'lab'",
        claims: "main",
        files: &[("driver/grader.c", "int solve(void);\nint main(void) { return solve(); }\n")],
        parts: &[("main", "solve")],
        ..IN_C
    },
    Feature {
        settings: "build = 'make'\nexecutable = 'twice'",
        claims: "main",
        handed_in: &[("Makefile", "all:\n\t$(CC) $(CFLAGS) -o twice twice.c\n\tcp twice spare\n")],
        ..IN_C
    },
    Feature {
        settings: "memcheck = true",
        claims: "valgrind repeats pattern",
        breach: &[("before", "for (int i = 0; i < 9; i++) *(volatile char *)malloc(9) = 0;")],
        needs_valgrind: true,
        ..IN_C
    },
    // Unit tests.
    Feature {
        settings: "unit_tests = ['checks/test_*.py']\nrun_skipped = true\nvisible = ['sample*', 'checks/test_shown.py']",
        claims: "unit visible",
        files: PYTHON_TESTS,
        breach: &[("before", "n = n or 1")],
        ..IN_PYTHON
    },
    Feature {
        settings: "unit_tests = ['checks']\nrun_skipped = false\n\
            tests = [{ name = 'test_shown/*', visible = true, hint = 'Try it' }]",
        claims: "unit visible",
        files: PYTHON_TESTS,
        liberty: &[("before", "n = n or 1")],
        ..IN_PYTHON
    },
    Feature {
        settings: "unit_tests = ['checks/test_kept.py']\nlibraries = ['vendor/**']\nremove = ['*.log']",
        claims: "unit",
        files: &[PYTHON_TESTS[1], ("vendor/factors.py", "TWO = 2\n")],
        handed_in: &[
            ("shop/__init__.py", ""),
            ("shop/times.py", "def times(a, b): return a * b\n"),
        ],
        parts: &[(
            "double",
            "from vendor.factors import TWO; from shop.times import times; r = times(n, TWO)",
        )],
        ..IN_PYTHON
    },
    Feature {
        settings: "unit_tests = ['src/test/java']\nvisible = ['sample*', 'TwiceTest/*']",
        languages: &[Java],
        claims: "visible pattern",
        files: &[
            (
                "src/test/java/TwiceTest.java",
                "public class TwiceTest { @org.junit.Test public void one() {\n\
                 int n = new java.util.Scanner(getClass().getResourceAsStream(\"/one.txt\")).nextInt();\n\
                 org.junit.Assert.assertEquals(2, Twice.of(n)); } }\n",
            ),
            ("src/test/resources/one.txt", "1\n"),
        ],
        breach: &[("before", "if (n == 1) n = 0;")],
        ..ANY
    },
];
