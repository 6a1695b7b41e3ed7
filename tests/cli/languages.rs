//! Each built-in language behaves as it does on real judges.

use crate::common::{Outcome, Workspace};

/// Input and answer for a program that reads `/dev/stdin` by path, prints the word, its length in
/// characters and whether `ONLINE_JUDGE` is set, and then the depth of a recursion.
const HABITS_TEST: (&str, &str, &str) = ("1", "한글\n", "한글 2 온라인 500000\n");

fn has_the_habits(file: &str, source: &str, flags: &[&str]) {
    let workspace = Workspace::new();
    workspace.tests("p", &[HABITS_TEST]).write(file, source);
    let mut command = workspace.command(&["run", file, "-t", "20", "--format", "json"]);
    command.args(flags).env("LC_ALL", "C").env("LANG", "C");
    if file.ends_with(".go") {
        command.env_remove("HOME");
    }
    Outcome::of(&mut command).gives(&["AC"]);
}

/// `source` reads a number, allocates 1000 blocks of 1 MB and keeps the last so many alive.
fn only_live_memory_counts(file: &str, source: &str, flags: &[&str]) {
    let workspace = Workspace::new();
    workspace.tests("p", &[("1", "30\n", "ok\n"), ("2", "400\n", "ok\n")]).write(file, source);
    let outcome = workspace.json(&[&["run", file, "-t", "30", "-m", "256"], flags].concat());
    let verdicts = crate::common::each(&outcome.result()["tests"], "verdict");
    assert_eq!(verdicts, ["AC", "MLE"], "{}", outcome.stdout);
}

const C_HABITS: &str = r#"#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
int depth(int n) { volatile char pad[64]; pad[0] = 1; return n ? depth(n - 1) + pad[0] : 0; }
int main(void) {
    char word[32];
    setlocale(LC_ALL, "");
    fscanf(fopen("/dev/stdin", "r"), "%31s", word);
#ifdef ONLINE_JUDGE
    printf("%s %zu 온라인 %d\n", word, mbstowcs(NULL, word, 0), depth(500000));
#endif
}
"#;

#[test]
fn c() {
    has_the_habits("a.c", C_HABITS, &[]);
}

#[test]
#[ignore = "needs g++"]
fn cpp() {
    has_the_habits("a.cpp", C_HABITS, &[]);
}

#[test]
fn rust() {
    let source = r#"
fn depth(n: u32) -> u32 {
    let pad = std::hint::black_box([1u8; 64]);
    if n == 0 { 0 } else { depth(n - 1) + u32::from(std::hint::black_box(&pad)[0]) }
}
fn main() {
    let text = std::fs::read_to_string("/dev/stdin").unwrap();
    let in_thread = std::thread::spawn(|| depth(500000)).join().unwrap();
    if cfg!(ONLINE_JUDGE) {
        println!("{} {} 온라인 {}", text.trim(), text.trim().chars().count(), depth(in_thread));
    }
}"#;
    has_the_habits("1 bad-crate.name.rs", source, &[]);
}

#[test]
fn shell() {
    let source = "read word < /dev/stdin\n[ $ONLINE_JUDGE ] && echo $word ${#word} 온라인 500000\n";
    has_the_habits("a.sh", source, &[]);
}

const PYTHON_HABITS: &str = r#"import math, os, sys
sys.setrecursionlimit(10**6)
def depth(n): return depth(n - 1) + 1 if n else 0
word = open(0).read().strip()
if "ONLINE_JUDGE" in os.environ: print(word, len(word), "온라인", depth(math.floor(500000.5)))
"#;
const PYTHON_GARBAGE: &str = r#"kept = [None] * int(input())
for i in range(1000): kept[i % len(kept)] = [i] * 131072
print("ok")
"#;

#[test]
#[ignore = "needs python3"]
fn python() {
    has_the_habits("math.py", PYTHON_HABITS, &[]);
    only_live_memory_counts("a.py", PYTHON_GARBAGE, &[]);
}

#[test]
#[ignore = "needs pypy3"]
fn pypy() {
    has_the_habits("math.py", PYTHON_HABITS, &["--language", "pypy", "-m", "1g"]);
    only_live_memory_counts("a.py", PYTHON_GARBAGE, &["--language", "pypy"]);
}

#[test]
#[ignore = "needs a JDK"]
fn java() {
    let habits = r#"package boj.gold;
public class Solution {
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }
    public static void main(String[] args) throws Exception {
        String word = new java.util.Scanner(new java.io.File("/dev/stdin")).next();
        if (System.getProperty("ONLINE_JUDGE") != null)
            System.out.println(word + " " + word.length() + " 온라인 " + depth(500000));
    }
}"#;
    has_the_habits("풀이 1.java", habits, &[]);
    let garbage = r#"class Garbage { public static void main(String[] args) {
    int[][] kept = new int[new java.util.Scanner(System.in).nextInt()][];
    for (int i = 0; i < 1000; i++) java.util.Arrays.fill(kept[i % kept.length] = new int[1 << 18], i);
    System.out.println("ok");
} }"#;
    only_live_memory_counts("a.java", garbage, &[]);
}

#[test]
#[ignore = "needs a JDK"]
fn one_java_array_may_take_most_of_the_limit() {
    let workspace = Workspace::new();
    workspace.tests("p", &[("1", "", "3\n")]).write(
        "a.java",
        "class Big { public static void main(String[] args) { int[] all = new int[450 << 18];
         java.util.Arrays.fill(all, 3); System.out.println(all[77]); } }",
    );
    workspace.json(&["run", "a.java", "-m", "512", "-t", "20"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs a JDK"]
fn java_collects_old_garbage_before_it_reaches_the_limit() {
    let workspace = Workspace::new();
    workspace.tests("p", &[("1", "", "")]).write(
        "a.java",
        "class Churn { public static void main(String[] args) { int[][] kept = new int[150000][];
         for (int i = 0; i < 1000000; i++) kept[i % kept.length] = new int[256]; } }",
    );
    workspace.json(&["run", "a.java", "-m", "256", "-t", "30"]).gives(&["AC"]);
}

#[test]
#[ignore = "needs a JDK"]
fn java_without_main_does_not_compile_and_a_copy_of_a_class_counts_once() {
    let workspace = Workspace::with_sum();
    let main = "public class Main { public static void main(String[] args) {} }";
    workspace.write("twice/A.java", main).write("twice/B.java", main).write("a.java", "class A {}");
    workspace.json(&["run", "twice", "a.java"]).gives(&["WA", "CE"]).says("no class has");
}

#[test]
#[ignore = "needs kotlinc"]
fn kotlin() {
    let habits = r#"fun depth(n: Int): Int = if (n == 0) 0 else depth(n - 1) + 1
fun main() {
    val word = java.io.File("/dev/stdin").bufferedReader().readLine()
    if (System.getProperty("ONLINE_JUDGE") != null) println("$word ${word.length} 온라인 ${depth(500000)}")
}"#;
    has_the_habits("1 a.kt", habits, &[]);
    let garbage = r#"fun main() {
    val kept = arrayOfNulls<IntArray>(readLine()!!.toInt())
    for (i in 0 until 1000) kept[i % kept.size] = IntArray(1 shl 18) { i }
    println("ok")
}"#;
    only_live_memory_counts("a.kt", garbage, &[]);
}

#[test]
#[ignore = "needs go"]
fn go() {
    let habits = r#"package main
import ("fmt"; "os")
func depth(n int) int { if n == 0 { return 0 }; return depth(n-1) + 1 }
func main() {
    var word string
    file, _ := os.Open("/dev/stdin")
    fmt.Fscan(file, &word)
    if os.Getenv("ONLINE_JUDGE") != "" { fmt.Println(word, len([]rune(word)), "온라인", depth(500000)) }
}"#;
    has_the_habits("a_test.go", habits, &[]);
    let garbage = r#"package main
import "fmt"
func main() {
    var n int
    fmt.Scan(&n)
    kept := make([][]int32, n)
    for i := 0; i < 1000; i++ {
        kept[i%n] = make([]int32, 1<<18)
        for j := range kept[i%n] { kept[i%n][j] = 1 }
    }
    fmt.Println("ok")
}"#;
    only_live_memory_counts("a.go", garbage, &[]);
}

#[test]
#[ignore = "needs node"]
fn javascript() {
    let habits = r#"const word = require("fs").readFileSync("/dev/stdin", "utf8").trim();
const depth = n => n ? depth(n - 1) + 1 : 0;
if (process.env.ONLINE_JUDGE) console.log(`${word} ${word.length} 온라인 ${depth(500000)}`);"#;
    has_the_habits("a.js", habits, &[]);
    let garbage = r#"const kept = new Array(Number(require("fs").readFileSync(0, "utf8")));
for (let i = 0; i < 1000; i++) kept[i % kept.length] = new Array(1 << 17).fill(i + 0.5);
console.log("ok");"#;
    only_live_memory_counts("a.js", garbage, &[]);
}

#[test]
#[ignore = "needs mcs and mono"]
fn csharp() {
    let habits = r#"class P {
    static int Depth(int n) { return n == 0 ? 0 : Depth(n - 1) + 1; }
    static void Main() {
        var word = new System.IO.StreamReader("/dev/stdin").ReadLine();
#if ONLINE_JUDGE
        System.Console.WriteLine(word + " " + word.Length + " 온라인 " + Depth(500000));
#endif
    }
}"#;
    has_the_habits("a.cs", habits, &[]);
    let garbage = r#"class P { static void Main() {
    var kept = new int[int.Parse(System.Console.ReadLine())][];
    for (int i = 0; i < 1000; i++) {
        var block = kept[i % kept.Length] = new int[1 << 18];
        for (int j = 0; j < block.Length; j += 512) block[j] = 1;
    }
    System.Console.WriteLine("ok");
} }"#;
    only_live_memory_counts("a.cs", garbage, &[]);
}
