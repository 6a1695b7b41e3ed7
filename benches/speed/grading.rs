//! Grading a generated class.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Instant;

use crate::bench::{Bench, JUDGE, is_installed, ratio, row, seconds};

const TESTS: usize = 20;
/// Each has a place for the student's own mark, and for the expression that it prints.
const TEMPLATES: [(&str, &str); 3] = [
    (
        "cpp",
        "// MARK\n#include <bits/stdc++.h>\nlong forever() { for (volatile bool on = true; on;); return 0; }\nint main() { long a, b; std::cin >> a >> b; std::cout << (ANSWER) << '\\n'; }\n",
    ),
    (
        "py",
        "# MARK\ndef forever() -> int:\n    while True: pass\na, b = map(int, input().split())\nprint(ANSWER)\n",
    ),
    (
        "java",
        "// MARK\nclass Main { static long forever() { while (true); }\npublic static void main(String[] w) { var in = new java.util.Scanner(System.in); long a = in.nextLong(), b = in.nextLong(); System.out.println(ANSWER); } }\n",
    ),
];

/// What a teacher does without the judge: `by-hand.sh SOURCE` builds it and calls `oj test`.
const BY_HAND: &str = r#"problem=$(basename "${1%.*}"); build=$(mktemp -d -p .)
case $1 in
*.cpp) g++ -O2 -std=gnu++20 -o "$build/a" "$1" && run=$build/a ;;
*.java) javac -d "$build" "$1" && run="java -XX:+UseSerialGC -cp $build Main" ;;
*.py) run="$PYTHON $1" ;;
esac && oj test -t 1 -c "$run" -d "problems/$problem/test"
true
"#;

fn problems(bench: &Bench, count: usize) {
    for problem in 1..=count {
        bench.sum_tests(&format!("problems/p{problem}/test"), TESTS);
    }
}

/// Half C++, 30% Python and 20% Java. Of every 50, ten are wrong on some tests, two crash on one,
/// two never end on one, and two do not compile. Gives the sources' paths.
fn class(bench: &Bench, students: usize, problem_count: usize) -> String {
    problems(bench, problem_count);
    let mut paths = String::new();
    for number in 0..students * problem_count {
        let (student, problem) = (number / problem_count, number % problem_count + 1);
        let (extension, template) = TEMPLATES[[0, 1, 0, 2, 0, 1, 0, 2, 0, 1][student % 10]];
        let answer = match (number * 7 % 50, extension) {
            (0..10, _) => "a % 16 + b",
            (10..12, "py") => "a + b + 0 * (1 // (a - 9))",
            (10..12, _) => "a + b + (b / (a - 9) > 99 ? 1 : 0)",
            (12..14, "py") => "forever() if a == 20 else a + b",
            (12..14, _) => "a == 20 ? forever() : a + b",
            (14..16, _) => "a + )",
            _ => "a + b",
        };
        let path = format!("class/s{student}/p{problem}.{extension}");
        bench.write(&path, template.replace("MARK", &path).replace("ANSWER", answer));
        paths += &format!("{path}\n");
    }
    paths
}

fn grade<'a>(class: &'a str, out: &'a str) -> [&'a str; 9] {
    [JUDGE, "grade", class, "-p", "problems", "-t1", "-j2", "--out", out]
}

pub fn against_a_shell_loop(bench: &Bench) {
    bench.write("sources", class(bench, 50, 2));
    bench.write("by-hand.sh", BY_HAND);
    let ours = seconds(|| bench.run(&grade("class", "out")));
    let theirs = is_installed("oj").then(|| {
        // The real interpreter, so that the loop does not pay for a version manager's shim.
        let python = std::process::Command::new("python3")
            .args(["-c", "import sys; print(sys.executable)"])
            .output();
        let python =
            format!("PYTHON={}", String::from_utf8(python.unwrap().stdout).unwrap().trim());
        seconds(|| {
            bench.run(&[
                "unshare",
                "-rn",
                "env",
                &python,
                "xargs",
                "-a",
                "sources",
                "-n1",
                "-P2",
                "bash",
                "by-hand.sh",
            ])
        })
    });
    let measured = theirs.map_or("not installed".to_owned(), |theirs| ratio(theirs, ours));
    row(
        "50 students, 2 problems, cold, two jobs: compilers and `oj test` under `xargs -P2` ÷ `judge grade`",
        &measured,
    );
}

pub fn with_nothing_changed(bench: &Bench) {
    class(bench, 200, 1);
    let [first, again] = [(); 2].map(|()| seconds(|| bench.run(&grade("class", "out"))));
    row(
        "200 students, 1 problem: grading again with nothing changed ÷ the first run",
        &ratio(again, first),
    );
}

pub fn ten_times_the_class(bench: &Bench) {
    problems(bench, 1);
    bench.write("sum.c", crate::bench::SUM_C);
    bench.write("wrong.c", crate::bench::SUM_C.replace("a + b", "a % 16 + b"));
    for name in ["sum", "wrong"] {
        bench.run(&["cc", "-O2", "-s", "-o", name, &format!("{name}.c")]);
    }
    for (class, students) in [("small", 200), ("large", 2000)] {
        for student in 0..students {
            let program =
                std::fs::read(bench.path(if student % 4 == 0 { "wrong" } else { "sum" })).unwrap();
            bench.write(format!("{class}/s{student}/p1"), program);
        }
    }
    let memory = Cell::new(0.0);
    let fresh =
        |class| memory.set(bench.peak_memory(&[&grade(class, "out")[..], &["--fresh"]].concat()));
    let [small, large] = ["small", "large"].map(|class| seconds(|| fresh(class)));
    row("2,000 students ÷ 200, prebuilt programs", &ratio(large, small));
    row("The judge's memory on 2,000 students", &format!("{:.0} MB", memory.get()));
}

/// Each entry is timed while the folder is still being drawn again for the ones before.
pub fn saving_entries(bench: &Bench) {
    problems(bench, 1);
    bench.write("sum.c", crate::bench::SUM_C);
    bench.run(&["cc", "-O2", "-s", "-o", "sum", "sum.c"]);
    let program = std::fs::read(bench.path("sum")).unwrap();
    (0..2000).for_each(|student| bench.write(format!("class/s{student}/p1"), &program));
    bench.run(&grade("class", "out"));
    let mut review = bench.command(&[JUDGE, "review", "out", "--as", "kim", "--no-open"]);
    let mut server = review.stdout(Stdio::piped()).spawn().unwrap();
    let mut address = String::new();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut address).unwrap();
    let (host, secret) = address.trim().trim_start_matches("http://").split_once('/').unwrap();
    let save = |student: usize| {
        let entry = format!(
            r#"[{{"assignment": "p1", "id": "m{student}", "student": "s{student}", "problem": "p1", "score": "7"}}]"#
        );
        let (start, mut stream, mut reply) =
            (Instant::now(), TcpStream::connect(host).unwrap(), String::new());
        let request = format!(
            "POST /{secret}entries HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{entry}",
            entry.len()
        );
        stream
            .write_all(request.as_bytes())
            .and_then(|()| stream.read_to_string(&mut reply))
            .unwrap();
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<_> = (0..2000).map(save).collect();
    server.kill().and_then(|()| server.wait()).unwrap();
    times.sort_unstable_by(f64::total_cmp);
    row(
        "2,000 students, `judge review`: saving an entry for each (median, 99th percentile)",
        &format!("{:.0} ms, {:.0} ms", times[1000], times[1980]),
    );
}
