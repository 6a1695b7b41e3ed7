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

/// Each source prints what the first one does, as a program and when a shell line starts it.
fn draw_alike(name: &str, line: Option<&str>, sources: &[String]) {
    let workspace = Workspace::new();
    workspace
        .write(format!("p/solutions/accepted/{name}"), &sources[0])
        .write("p/tests/1.in", "\n");
    workspace.write("p/problem.toml", "seed = 7").judge(&["answers", "-p", "p"]).exits(0);
    if let Some(line) = line {
        let answer = workspace.read("p/tests/1.out");
        let table = format!("seed = 7\n[[tests]]\nrun = {line:?}\noutput = {answer:?}");
        workspace.write("p/problem.toml", table);
    }
    for source in sources {
        workspace
            .write(format!("mine/{name}"), source)
            .json(&["run", "mine", "-p", "p"])
            .gives(&["AC"]);
    }
}

#[test]
fn a_seed_reaches_a_shell_line() {
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n\
                  int main(void) { srand(time(0)); printf(\"%d\", rand()); }";
    draw_alike("p.c", Some("gcc p.c && ./a.out"), &[source.to_owned()]);
}

#[test]
#[ignore = "needs g++, python3, node and a JDK"]
fn every_clock_and_every_line_gives_the_same_numbers() {
    let cpp = [
        "std::random_device{}()",
        "time(0)",
        "std::chrono::steady_clock::now().time_since_epoch().count()",
    ];
    let cpp = cpp.map(|seed| {
        format!(
            "#include <chrono>\n#include <cstdio>\n#include <random>\n\
             int main() {{ std::mt19937 engine({seed}); std::printf(\"%lu\", engine()); }}"
        )
    });
    draw_alike("p.cpp", None, &cpp);
    let java = ["", "System.currentTimeMillis()"].map(|seed| {
        format!(
            "class P {{ public static void main(String[] a) {{\n\
             System.out.println(new java.util.Random({seed}).nextInt());\n\
             System.exit(new java.util.Random(42).nextInt() == -1170105035 ? 0 : 1); }} }}"
        )
    });
    draw_alike("P.java", Some("javac P.java && java P"), &java);
    draw_alike("p.py", Some("python3 p.py"), &["import random; print(random.random())".into()]);
    draw_alike("p.js", Some("node p.js"), &["console.log(Math.random())".into()]);
}
