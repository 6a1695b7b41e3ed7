//! Makes programs that find the larger of two numbers, or fail to, in many styles.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::problem;
use crate::common::each;

/// The prompts and menus below hold these answers, and one answer is both inputs.
const TESTS: [(&str, &str); 4] =
    [("3\n9\n", "9\n"), ("100\n5\n", "100\n"), ("-9\n2\n", "2\n"), ("1\n1\n", "1\n")];
const OPENINGS: &[&str] = &["", "", r"Welcome to lab 2\n", r"\x1b[2J\x1b[H", r"1. Go\n2. Quit\n"];
/// `#` is the number of the line that is asked for.
const PROMPTS: &[&str] = &[
    "",
    "Type a number",
    "Number #: ",
    "Number # -",
    "Enter a number from 1 to 100 ",
    r"Enter number #\n",
    r"Your number # of 2?\n> ",
    r"\x1b[33mValue #\x1b[0m ",
    "Número #=",
    "请输入第#个数",
];
/// `A` and `B` are the inputs, and `R` is the result.
const LABELS: &[&str] = &[
    "R",
    r"R\n",
    r"The larger is R.\nBye!\n",
    r"max=R\n",
    r"Result 1: R\n",
    r"The larger of A and B is R\n",
    r"The larger of A and B is: R\n",
    r"R is the larger of A and B\n",
    r"max(A, B) -> \x1b[1;32mR\x1b[0m\n",
    r"You typed A\nYou typed B\nLarger: R\n",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Right,
    Smaller,
    OneTooMany,
    Nothing,
    Guesses,
}

/// How a language prints the text or the value `@`, and reads the variable `@`.
#[derive(Debug)]
struct Language {
    extension: &'static str,
    frame: &'static str,
    text: &'static str,
    value: &'static str,
    read: &'static str,
    larger: &'static str,
}

const C: Language = Language {
    extension: "c",
    frame: "#include <stdio.h>\nint main(void) {\n@\n}",
    text: r#"printf("@");"#,
    value: r#"printf("%d", @);"#,
    read: r#"int @; scanf("%d", &@);"#,
    larger: "(a > b ? a : b)",
};
const SHELL: Language = Language {
    extension: "sh",
    frame: "@",
    text: "printf -- '@'",
    value: "printf %d $((@))",
    read: "read @",
    ..C
};
const PYTHON: Language = Language {
    extension: "py",
    frame: "@",
    text: "print('@', end='')",
    value: "print(@, end='')",
    read: "@ = int(input())",
    larger: "max(a, b)",
};
const NODE: Language = Language {
    extension: "js",
    frame: "const lines = require('readline').createInterface(process.stdin);\n\
            const typed = lines[Symbol.asyncIterator]();\n(async () => {\n@\nlines.close(); })()",
    text: "process.stdout.write('@');",
    value: "process.stdout.write(String(@));",
    read: "const @ = +(await typed.next()).value;",
    ..C
};

impl Language {
    fn program(&self, [opening, prompt, label]: [&str; 3], outcome: Outcome) -> String {
        let text = |it: &str| self.text.replace('@', it);
        let value = |it: &str| self.value.replace('@', it);
        let result = match outcome {
            Outcome::Right => value(self.larger),
            Outcome::Smaller => value(&format!("a + b - {}", self.larger)),
            Outcome::OneTooMany => value(&format!("{} + 1", self.larger)),
            Outcome::Nothing => text(""),
            Outcome::Guesses => text(&String::from_iter((-5..105).map(|n| format!("or {n}? ")))),
        };
        let mut lines = vec![text(opening)];
        for (number, name) in [("1", "a"), ("2", "b")] {
            lines.extend([text(&prompt.replace('#', number)), self.read.replace('@', name)]);
        }
        let mut rest = label;
        let is_slot = |text: &str, at: usize| !text[at + 1..].starts_with(char::is_alphabetic);
        while let Some((at, slot)) =
            rest.match_indices(['A', 'B', 'R']).find(|it| is_slot(rest, it.0))
        {
            lines.push(text(&rest[..at]));
            lines.push(if slot == "R" { result.clone() } else { value(&slot.to_lowercase()) });
            rest = &rest[at + 1..];
        }
        lines.push(text(rest));
        self.frame.replace('@', &lines.join("\n"))
    }
}

fn only_the_right_ones_pass(languages: &'static [Language], count: usize) {
    use Outcome::*;
    let style = [OPENINGS, PROMPTS, LABELS].map(select);
    let outcome = select(&[Right, Right, Right, Smaller, OneTooMany, Nothing, Guesses][..]);
    let programs = prop::collection::vec((0..languages.len(), style, outcome), count);
    let programs = programs.new_tree(&mut TestRunner::deterministic()).unwrap().current();

    let workspace = problem("", &TESTS);
    let mut names = Vec::new();
    for (nth, (language, style, outcome)) in programs.iter().enumerate() {
        names.push(format!("{nth:03}.{}", languages[*language].extension));
        workspace.write(&names[nth], languages[*language].program(*style, *outcome));
    }
    for mode in ["numbers", "contains"] {
        let mut words = vec!["run", "-p", "p", "--compare", mode];
        words.extend(names.iter().map(String::as_str));
        let record = workspace.json(&words).record();
        for (nth, (_, style, outcome)) in programs.iter().enumerate() {
            let verdicts = each(&record["results"][nth]["tests"], "verdict");
            // Where the inputs are equal, the smaller one is right too.
            let (judged, wanted) = if *outcome == Right { (4, "AC") } else { (3, "WA") };
            assert_eq!(verdicts[..judged], vec![wanted; judged], "{mode} {outcome:?} {style:?}");
        }
    }
}

#[test]
fn right_programs_pass_and_wrong_ones_fail_in_any_style() {
    only_the_right_ones_pass(&[SHELL, SHELL, SHELL, SHELL, C], 80);
}

#[test]
#[ignore = "needs python3 and node"]
fn the_language_makes_no_difference() {
    only_the_right_ones_pass(&[PYTHON, PYTHON, NODE], 12);
}
