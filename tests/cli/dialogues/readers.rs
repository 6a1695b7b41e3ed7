//! The many ways in which programs wait for input.

use super::{problem, verdicts};

const HEADERS: &str = "#include <poll.h>\n#include <pthread.h>\n#include <stdio.h>\n\
    #include <stdlib.h>\n#include <sys/epoll.h>\n#include <sys/mman.h>\n#include <sys/select.h>\n\
    #include <sys/wait.h>\n#include <unistd.h>\n";

/// Only an output in which each line is typed right after its prompt passes.
fn are_in_step(programs: &[(&str, &str)], levels: &[&str]) {
    let settings = "echo = true\nafter_input = 'stop'";
    let workspace = problem(settings, &[("3\n4\n", "n? 3\n6\nn? 4\n8\nn? \n")]);
    for (name, source) in programs {
        for level in levels {
            workspace.write(name, source);
            workspace.json(&["run", name, "-p", "p", "--sandbox", level]).gives(&["AC"]);
        }
    }
}

fn c_with(wait: &str, start: &str) -> String {
    format!(
        r#"{HEADERS}void *ask(void *unused) {{
    for (;;) {{ char line[9] = ""; printf("n? "); {wait}; read(0, line, 8); printf("%d\n", 2 * atoi(line)); }}
}}
int main(void) {{ pthread_t thread; {start}; }}"#
    )
}

#[test]
fn c_is_typed_to_however_it_waits() {
    let epoll = "struct epoll_event event = {EPOLLIN}; int set = epoll_create1(0); \
                 epoll_ctl(set, EPOLL_CTL_ADD, 0, &event); epoll_wait(set, &event, 1, -1)";
    let sources = [
        c_with("", "ask(0)"),
        c_with("struct pollfd in = {0, POLLIN}; poll(&in, 1, 900)", "ask(0)"),
        c_with("fd_set in; FD_ZERO(&in); FD_SET(0, &in); select(1, &in, 0, 0, 0)", "ask(0)"),
        c_with(epoll, "ask(0)"),
        c_with("usleep(20000)", "if (fork()) wait(0); else ask(0)"),
        c_with("", "pthread_create(&thread, 0, ask, 0); pthread_exit(0)"),
    ];
    are_in_step(&sources.each_ref().map(|it| ("a.c", it.as_str())), &["full", "basic", "none"]);
    are_in_step(&[("a.c", &c_with("", "pthread_create(&thread, 0, ask, 0); for (;;)"))], &["full"]);
}

#[test]
fn a_program_may_take_all_of_its_input_at_once() {
    let sum = r#"int a = 0, b = 0; sscanf(text, "%d %d", &a, &b); printf("%d\n", a + b);"#;
    for settings in ["compare = 'numbers'", "after_input = 'stop'"] {
        let workspace = problem(settings, &[("3\n4\n", "7\n")]);
        for taking in [
            r#"char text[99] = ""; fread(text, 1, 98, stdin);"#,
            r#"char text[99] = ""; read(0, text, 98);"#,
            "char *text = mmap(0, 99, PROT_READ, MAP_PRIVATE, 0, 0);",
        ] {
            workspace.write("a.c", format!("{HEADERS}int main(void) {{ {taking} {sum} }}"));
            workspace.json(&["run", "a.c", "-p", "p"]).gives(&["AC"]);
        }
    }
    let workspace = problem("compare = 'numbers'", &[(&"x".repeat(300_000), "300000\n")]);
    assert_eq!(verdicts(&workspace, "wc -c"), "AC");
}

#[test]
#[ignore = "needs g++, python3, pypy3, node, go, a JDK, mcs and mono"]
fn every_language_is_typed_to() {
    let python =
        "import sys\nwhile 1:\n print('n? ', end=''); print(2 * int(sys.stdin.readline()))";
    let programs = [
        ("a.sh", "while printf 'n? '; read n; do echo $((2 * n)); done"),
        ("a.py", python),
        (
            "a.cpp",
            r#"#include <iostream>
int main() { for (int n; std::cout << "n? ", std::cin >> n;) std::cout << 2 * n << '\n'; }"#,
        ),
        (
            "a.rs",
            r#"use std::io::*;
fn main() { loop { print!("n? "); stdout().flush().unwrap();
    println!("{}", 2 * stdin().lines().next().unwrap().unwrap().parse::<i32>().unwrap()); } }"#,
        ),
        (
            "a.js",
            "const lines = require('readline').createInterface(process.stdin, process.stdout);
const ask = () => lines.question('n? ', n => { console.log(2 * n); setTimeout(ask, 50); }); ask();",
        ),
        (
            "a.go",
            r#"package main
import "fmt"
func main() { for { var n int; fmt.Print("n? "); fmt.Scan(&n); fmt.Println(2 * n) } }"#,
        ),
        (
            "A.java",
            r#"class A { public static void main(String[] a) { var in = new java.util.Scanner(System.in);
    for (;;) { System.out.print("n? "); System.out.println(2 * in.nextInt()); } } }"#,
        ),
        (
            "a.cs",
            r#"using System; class A { static void Main() {
    for (;;) { Console.Write("n? "); Console.WriteLine(2 * int.Parse(Console.ReadLine())); } } }"#,
        ),
    ];
    are_in_step(&programs, &["full", "basic"]);

    let workspace = problem("compare = 'numbers'", &[("3\n4\n", "7\n")]);
    let at_once = "process.stdin.on('data', all => {
        const [a, b] = String(all).split('\\n'); console.log(+a + +b); });";
    workspace.write("a.js", at_once).json(&["run", "a.js", "-p", "p"]).gives(&["AC"]);
    workspace.write("a.py", "print(int(input('From 1')) + int(input('From 1')))");
    workspace.json(&["run", "a.py", "-p", "p", "--language", "pypy"]).gives(&["AC"]);
}
