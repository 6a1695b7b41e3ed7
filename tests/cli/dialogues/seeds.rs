use crate::common::Workspace;

/// The program's answers repeat, across a tick of the clock too, and follow the seed.
fn is_steadied(name: &str, source: &str) {
    let workspace = Workspace::new();
    workspace.write(format!("p/solutions/accepted/{name}"), source).write("p/tests/1.in", "\n");
    workspace.write("p/problem.toml", "seed = 0").judge(&["answers", "-p", "p"]).exits(0);
    workspace.write(format!("class/ann/{name}"), source);
    let grade = || workspace.json(&["grade", "class", "-p", "p", "--out", "out"]);
    grade().gives(&["AC"]);
    workspace.write("p/problem.toml", "seed = 2");
    workspace.json(&["run", &format!("class/ann/{name}"), "-p", "p"]).gives(&["WA"]);
    assert_ne!(grade().result()["verdict"], "AC");
}

#[test]
fn a_seed_takes_the_place_of_the_clock_in_c() {
    let source = r#"#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) { srand(time(0)); printf("%d\n", rand()); }"#;
    is_steadied("p.c", source);
}

#[test]
fn a_reference_that_varies_is_told_of_the_seed() {
    let workspace = Workspace::new();
    workspace.write("p/solutions/accepted/a.sh", "echo $RANDOM$RANDOM").write("p/tests/1.in", "\n");
    workspace.judge(&["answers", "-p", "p"]).says("put `seed = 1` in problem.toml");
}

#[test]
#[ignore = "needs g++, python3, node and a JDK"]
fn a_seed_steadies_the_other_languages() {
    let python = "import random, time\nprint(random.random(), random.Random().random())\n\
                  random.seed(); print(random.random())\n\
                  random.seed(time.time()); print(random.random())";
    is_steadied("p.py", python);
    is_steadied("p.js", "console.log(Math.random())");
    is_steadied(
        "p.cpp",
        r#"#include <cstdio>
#include <random>
int main() { std::random_device device; std::printf("%lu\n", std::mt19937(device())()); }"#,
    );
    is_steadied(
        "P.java",
        r#"class P { public static void main(String[] a) {
    System.out.println(new java.util.Random().nextInt() + " " + Math.random() + " "
        + java.util.concurrent.ThreadLocalRandom.current().nextInt()); } }"#,
    );
}
