//! The cost of handing over input a line at a time.

use crate::bench::{Bench, JUDGE, is_installed, race, row};

const TESTS: usize = 20;
const LINES: usize = 50;

/// Each adds up its input, with the program that it needs.
const PROGRAMS: [(&str, &str, &str); 3] = [
    (
        "cc",
        "total.c",
        r#"#include <stdio.h>
int main(void) { int n, sum = 0; while (scanf("%d", &n) == 1) sum += n; printf("%d\n", sum); }"#,
    ),
    ("python3", "total.py", "import sys\nprint(sum(map(int, sys.stdin)))"),
    (
        "javac",
        "Total.java",
        "class Total { public static void main(String[] a) { int sum = 0;
            for (var in = new java.util.Scanner(System.in); in.hasNextInt();) sum += in.nextInt();
            System.out.println(sum); } }",
    ),
];

pub fn cost_of_a_line(bench: &Bench) {
    for test in 1..=TESTS {
        bench.write(format!("p/{test}.in"), format!("{test}\n").repeat(LINES));
        bench.write(format!("p/{test}.out"), format!("{}\n", test * LINES));
    }
    for (_, name, source) in PROGRAMS.into_iter().filter(|(tool, ..)| is_installed(tool)) {
        bench.write(name, source);
        let judge = |mode| bench.run(&[JUDGE, "run", name, "-p", "p", "-j1", "--compare", mode]);
        let [typed, whole] = race(5, [&|| judge("numbers"), &|| judge("lines")]);
        row(
            &format!("A line of input to `{name}`, typed under `numbers` less whole under `lines`"),
            &format!("{:.2} ms", (typed - whole) * 1e3 / (TESTS * LINES) as f64),
        );
    }
}
