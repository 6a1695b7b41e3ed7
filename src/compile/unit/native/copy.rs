//! Makes the copy of a teacher's source that is compiled with a driver. Its lines keep their numbers.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::written::{Piece, Written, pieces, words};
use crate::base::order::Order;
use crate::language::config::Framework;
use crate::language::lexer::{Token, closing};

/// Each asks for the framework's own code, which the driver has.
pub const IMPLEMENTING: [&str; 4] = [
    "CATCH_CONFIG_MAIN",
    "CATCH_CONFIG_RUNNER",
    "DOCTEST_CONFIG_IMPLEMENT",
    "DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
];
/// These are included before the file starts, from wherever they are.
const MAIN_HEADERS: [&str; 4] = ["catch.hpp", "catch_amalgamated.hpp", "doctest.h", "unity.h"];
const PRINTING: [&str; 5] = ["printf", "fprintf", "puts", "fputs", "putchar"];
/// How the names of the functions start that assertions come down to.
const ASSERTING: [&str; 3] = ["Unity", "judge_", "__assert"];

pub struct Copy<'a> {
    pub name: &'a Path,
    pub source: &'a str,
    pub framework: Framework,
    pub written: &'a Written,
    pub runs_skipped: bool,
    /// It is the suite, and no companion.
    pub is_suite: bool,
    /// The student's files that it includes.
    pub students: &'a [&'a str],
}

type Edit = (Range<usize>, String);

/// The lines that set a framework or the C library up, and so must come before either is included.
pub fn settings(source: &str) -> String {
    let is_setting = |name: &str| {
        let is_frameworks = name.contains("_CONFIG_") && name.starts_with(['C', 'D'])
            || name.starts_with("UNITY_")
            || name.starts_with("GTEST_");
        is_frameworks && !IMPLEMENTING.contains(&name)
            || name.starts_with('_') && name.ends_with("_SOURCE")
    };
    let lines = directives(source)
        .filter(|it| matches!(words(it)[..], [_, "define", name, ..] if is_setting(name)));
    lines.map(|it| format!("{}\n", &source[span(&it)])).collect()
}

fn directives(source: &str) -> impl Iterator<Item = Vec<Token<'_>>> {
    pieces(source).into_iter().filter_map(|it| match it {
        Piece::Directive(line) => Some(line),
        Piece::Code(_) => None,
    })
}

fn span(tokens: &[Token]) -> Range<usize> {
    tokens[0].range.start..tokens[tokens.len() - 1].range.end
}

impl Copy<'_> {
    pub fn text(&self) -> String {
        let (mut edits, mut code) = (Vec::new(), Vec::new());
        let shield = self.shield();
        for piece in pieces(self.source) {
            match piece {
                Piece::Code(token) => code.push(token),
                Piece::Directive(line) => {
                    edits.extend(self.for_directive(&line, &shield));
                    edits.extend(self.for_calls(&line));
                }
            }
        }
        edits.extend(self.for_calls(&code));
        let skips = self.written.skips.iter().filter(|_| self.runs_skipped);
        edits.extend(skips.map(|it| self.removal(it.clone())));
        let has_own_runner = matches!(self.framework, Framework::Unity | Framework::Plain);
        let ending = if has_own_runner && self.is_suite {
            self.main(&code, &mut edits)
        } else {
            String::new()
        };

        let switches = self.written.switches.iter().filter(|_| self.runs_skipped);
        let mut text: String = switches.map(|it| format!("#define {it} 1\n")).collect();
        text += &format!("#line 1 {:?}\n", self.name);
        edits.order_by_key(|it| it.0.start);
        let mut done = 0;
        for (range, new) in edits {
            if let Some(kept) = self.source.get(done..range.start) {
                text.extend([kept, &new]);
                done = range.end;
            }
        }
        text + &self.source[done..] + "\n" + &ending
    }

    fn removal(&self, range: Range<usize>) -> Edit {
        (range.clone(), self.source[range].matches('\n').collect())
    }

    /// What goes before and after an `#include`, so that a student's header changes no macro that
    /// the tests have, and brings no `main`.
    fn shield(&self) -> [String; 2] {
        let (mut names, mut has_main) = (BTreeSet::from(["assert"]), false);
        for piece in self.students.iter().flat_map(|it| pieces(it)) {
            match piece {
                Piece::Code(token) => has_main |= token.text == "main",
                Piece::Directive(line) => {
                    if let [_, "define" | "undef", name, ..] = words(&line)[..] {
                        names.insert(name);
                    }
                }
            }
        }
        let [mut before, mut after] = [String::new(), String::new()];
        for name in names {
            let pragma = |verb| format!("#pragma {verb}_macro(\"{name}\")\n");
            if ASSERTING.iter().any(|it| name.starts_with(it)) {
                before += &pragma("push");
                after += &pragma("pop");
            } else {
                let kept = format!("JUDGE_KEPT_{name}");
                before += &format!("#ifdef {name}\n{}#define {kept}\n#endif\n", pragma("push"));
                after += &format!("#ifdef {kept}\n{}#undef {kept}\n#endif\n", pragma("pop"));
            }
        }
        if has_main {
            before +=
                "#pragma push_macro(\"main\")\n#ifndef main\n#define main students_main\n#endif\n";
            after += "#pragma pop_macro(\"main\")\n";
        }
        [before, after]
    }

    fn for_directive(&self, line: &[Token], [before, after]: &[String; 2]) -> Option<Edit> {
        let (range, number) = (span(line), line[line.len() - 1].line);
        let text = &self.source[range.clone()];
        let included = text.trim_end_matches(['"', '>']).rsplit(['/', '"', '<']).next();
        Some(match words(line)[1..] {
            ["define", name, ..] if IMPLEMENTING.contains(&name) => self.removal(range),
            ["include", ..] if included.is_some_and(|it| MAIN_HEADERS.contains(&it)) => {
                self.removal(range)
            }
            ["include", ..] => {
                (range, format!("{before}#line {number}\n{text}\n{after}#line {number}\n"))
            }
            // A `#line` in a branch that is dropped has no effect.
            ["else" | "elif" | "endif", ..] => (range, format!("{text}\n#line {number}\n")),
            _ => return None,
        })
    }

    /// Leads what the file itself calls to the driver.
    fn for_calls(&self, code: &[Token]) -> Vec<Edit> {
        let edit = |(at, token): (usize, &Token)| {
            let new = match (self.framework, token.text) {
                (Framework::GoogleTest, "RUN_ALL_TESTS") => "judge_run_all_tests".into(),
                (Framework::Catch2, "Session") => "judge::Session".into(),
                (Framework::Plain, "exit") => "judge_leave".into(),
                (Framework::Plain, name) if PRINTING.contains(&name) => format!("judge_{name}"),
                _ => return None,
            };
            let before = &self.source[..token.range.start];
            let scope = ["std::", "Catch::"].iter().find(|it| before.ends_with(*it));
            let is_called = code.get(at + 1).is_some_and(|it| it.text == "(");
            let is_meant = if token.text == "Session" {
                scope.is_some()
            } else {
                is_called && (scope.is_some() || !before.ends_with(['.', '>', ':']))
            };
            is_meant
                .then(|| (token.range.start - scope.map_or(0, |it| it.len())..token.range.end, new))
        };
        code.iter().enumerate().filter_map(edit).collect()
    }

    /// A `main` that tells the driver when the file's own has returned, which `exit` cannot fake.
    fn main(&self, code: &[Token], edits: &mut Vec<Edit>) -> String {
        let definition = |at: usize| {
            let close = closing(code, at + 1).filter(|_| code[at + 1].text == "(")?;
            let end = closing(code, close + 1).filter(|_| code[close + 1].text == "{")?;
            Some((at, close, end))
        };
        let own = (1..code.len()).filter(|&it| code[it].text == "main").find_map(definition);
        let body = match own {
            Some((at, close, end)) => {
                let has_type = matches!(code[at - 1].text, "int" | "void");
                let start = code[at - usize::from(has_type)].range.start;
                let lines = self.removal(start..code[at].range.end);
                edits.push((lines.0, format!("static int teachers_main{}", lines.1)));
                edits.push((code[end].range.clone(), "return 0; }".into()));
                let takes_arguments = code[at..close].iter().any(|it| it.text == ",");
                format!(
                    "judge_leave(teachers_main({}));",
                    if takes_arguments { "count, words" } else { "" }
                )
            }
            None => {
                let runs =
                    self.written.tests.iter().map(|it| format!("RUN_TEST({}); ", it.function));
                format!("UNITY_BEGIN(); {}judge_leave(0);", runs.collect::<String>())
            }
        };
        format!(
            "int main(int count, char **words) {{ (void)count; (void)words; judge_enter(); {body} }}\n"
        )
    }
}
