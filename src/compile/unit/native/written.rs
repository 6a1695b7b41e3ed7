//! Reads the tests of a C or C++ file, and their marks, off its source.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, Token, closing, tokens};
use crate::problem::{LeftOut, Listed};

const SKIPS: [&str; 4] = ["TEST_IGNORE", "TEST_IGNORE_MESSAGE", "GTEST_SKIP", "SKIP"];
/// The end of a macro's name that switches a course's later tests on.
const SWITCH: &str = "_RUN_ALL_TESTS";

/// A source's tokens, without its comments.
pub enum Piece<'a> {
    Code(Token<'a>),
    /// From its `#` on.
    Directive(Vec<Token<'a>>),
}

pub fn pieces(source: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let all = tokens(source, Config::built_in().syntax_of_language("cpp"));
    for token in all.filter(|it| it.kind != Kind::Comment) {
        let goes_on = |last: &Token| token.line == last.line + usize::from(last.text == "\\");
        match pieces.last_mut() {
            Some(Piece::Directive(line)) if line.last().is_some_and(goes_on) => line.push(token),
            _ if token.text == "#" => pieces.push(Piece::Directive(vec![token])),
            _ => pieces.push(Piece::Code(token)),
        }
    }
    pieces
}

pub fn words<'a>(line: &[Token<'a>]) -> Vec<&'a str> {
    line.iter().map(|it| it.text).collect()
}

/// Whether the preprocessor keeps a line. The last of these that any `#if` around it has counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Kept,
    /// Only with `run_skipped`.
    Switched,
    Unknown,
    Dropped,
}

#[derive(Default)]
pub struct Written {
    /// Their marks are as written, whatever `run_skipped` says.
    pub tests: Vec<Listed>,
    /// The statements that always skip their test.
    pub skips: Vec<Range<usize>>,
    /// The macros that switch tests on.
    pub switches: Vec<String>,
    /// Why only a build can list the tests.
    pub doubt: Option<String>,
    pub has_main: bool,
}

impl Written {
    /// `defined` are the macros that the compiler's flags define.
    pub fn of(source: &str, framework: Framework, defined: &HashSet<String>) -> Self {
        let mut written = Self::default();
        let (code, reaches) = written.preprocess(source, framework, defined.clone());
        let mut functions = Vec::new();
        for at in (1..code.len()).filter(|&it| code[it].text == "(") {
            let (word, reach) = (code[at - 1].text, reaches[at - 1]);
            let is_function =
                framework == Framework::Unity && at > 1 && code[at - 2].text == "void";
            written.has_main |= word == "main";
            if !is_function && !declares_tests(word, framework) {
                continue;
            }
            let Some(close) = closing(&code, at) else { break };
            let has_body = code.get(close + 1).is_some_and(|it| it.text == "{");
            let body =
                closing(&code, close + 1).filter(|_| has_body).map(|end| &code[close + 1..end]);
            let skips = body.map(unconditional_skips).unwrap_or_default();
            // doctest's group is no test, but may mark all of its own.
            if word == "TEST_SUITE" && literal(&code[at + 1..close]).is_some() {
                continue;
            }
            let is_skipped = !skips.is_empty() || reach == Reach::Switched;
            written.skips.extend(skips);
            if is_function {
                functions.extend(body.map(|_| (word, is_skipped)));
                continue;
            }
            match declared(word, &code[at + 1..close], framework)
                .filter(|_| reach != Reach::Unknown)
            {
                Some((function, mark)) => {
                    let left_out = is_skipped.then_some(LeftOut::Skipped).or(mark);
                    written.tests.push(Listed { function, left_out, ..Listed::default() });
                }
                None => written.doubt = Some(format!("the {word} in line {}", code[at].line)),
            }
        }
        written.settle_functions(&functions);
        written.number_namesakes();
        written
    }

    fn preprocess<'a>(
        &mut self,
        source: &'a str,
        framework: Framework,
        mut defined: HashSet<String>,
    ) -> (Vec<Token<'a>>, Vec<Reach>) {
        // For each open `#if`, this branch and the next.
        let mut open: Vec<[Reach; 2]> = Vec::new();
        let mut code = (Vec::new(), Vec::new());
        for piece in pieces(source) {
            let reach = open.iter().map(|it| it[0]).max().unwrap_or(Reach::Kept);
            let line = match piece {
                Piece::Directive(line) => line,
                Piece::Code(token) => {
                    code.extend((reach != Reach::Dropped).then_some((token, reach)));
                    continue;
                }
            };
            let mut line_words = words(&line[1..]);
            line_words.retain(|it| !["(", ")", "defined"].contains(it));
            match line_words[..] {
                ["if" | "ifdef", name] if name.ends_with(SWITCH) && !defined.contains(name) => {
                    self.switches.push(name.to_owned());
                    open.push([Reach::Switched, Reach::Unknown]);
                }
                ["if", "0"] => open.push([Reach::Dropped, Reach::Kept]),
                ["if", "1"] => open.push([Reach::Kept, Reach::Dropped]),
                ["if" | "ifdef", name]
                    if defined.contains(name) && (line_words[0] == "ifdef" || line.len() > 3) =>
                {
                    open.push([Reach::Kept, Reach::Dropped]);
                }
                ["if" | "ifdef" | "ifndef", ..] => open.push([Reach::Unknown; 2]),
                ["else"] => open.last_mut().into_iter().for_each(|it| it[0] = it[1]),
                ["elif", ..] => {
                    open.last_mut().into_iter().for_each(|it| *it = [Reach::Unknown; 2])
                }
                ["endif", ..] => _ = open.pop(),
                ["define", name, ref rest @ ..] if reach != Reach::Dropped => {
                    if rest.iter().any(|it| declares_tests(it, framework)) {
                        self.doubt = Some(format!("the macro {name}"));
                    }
                    defined.extend((reach == Reach::Kept).then(|| name.to_owned()));
                }
                _ => {}
            }
        }
        code
    }

    /// Unity's tests are functions. Without a `main`, its own tools take them by their names.
    fn settle_functions(&mut self, functions: &[(&str, bool)]) {
        if !self.has_main {
            let is_test =
                |name: &str| ["test", "spec", "should"].iter().any(|it| name.starts_with(it));
            let tests = functions.iter().filter(|it| is_test(it.0));
            self.tests
                .extend(tests.map(|it| Listed { function: it.0.into(), ..Listed::default() }));
        }
        let skipped: HashSet<_> = functions.iter().filter(|it| it.1).map(|it| it.0).collect();
        for test in self.tests.iter_mut().filter(|it| skipped.contains(&*it.function)) {
            test.left_out = Some(LeftOut::Skipped);
        }
    }

    /// As the drivers do.
    fn number_namesakes(&mut self) {
        let mut uses = HashMap::new();
        for test in &mut self.tests {
            let count = uses.entry(test.function.clone()).and_modify(|it| *it += 1).or_insert(1);
            if *count > 1 {
                test.function += &format!("[{count}]");
            }
        }
    }
}

fn declares_tests(word: &str, framework: Framework) -> bool {
    match framework {
        Framework::Unity => word == "RUN_TEST",
        Framework::GoogleTest => {
            ["TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "GTEST_TEST", "RegisterTest"]
                .contains(&word)
        }
        Framework::Plain => false,
        _ => word.contains("TEST_CASE") || word.contains("SCENARIO") || word == "TEST_SUITE",
    }
}

/// The name and the mark of the test that a macro declares, if its arguments alone give them.
fn declared(
    word: &str,
    arguments: &[Token],
    framework: Framework,
) -> Option<(String, Option<LeftOut>)> {
    let word = word.trim_start_matches("CATCH_").trim_start_matches("DOCTEST_");
    let arguments = Vec::from_iter(arguments.split(|it| it.text == ","));
    let (prefix, arguments) = match (word, &arguments[..]) {
        ("RUN_TEST", [[function], ..]) => return Some((function.text.to_owned(), None)),
        ("TEST" | "TEST_F" | "GTEST_TEST", [[suite], [test]]) => {
            let is_disabled = [suite, test].iter().any(|it| it.text.starts_with("DISABLED_"));
            let name = format!("{}.{}", suite.text, test.text);
            return Some((name, is_disabled.then_some(LeftOut::Skipped)));
        }
        ("TEST_CASE", all) | ("TEST_CASE_METHOD" | "TEST_CASE_FIXTURE", [_, all @ ..]) => ("", all),
        ("SCENARIO", all) | ("SCENARIO_METHOD", [_, all @ ..]) => ("Scenario: ", all),
        _ => return None,
    };
    let mut parts = arguments.first()?.split(|it| it.text == "*");
    let name = format!("{prefix}{}", literal(parts.next()?)?).trim().to_owned();
    let mut mark = None;
    for decorator in parts {
        let mut decorator = words(decorator);
        decorator.retain(|it| !["doctest", "::", ":", "(", ")", "true"].contains(it));
        mark = match decorator[..] {
            ["skip"] => Some(LeftOut::Skipped),
            ["may_fail" | "should_fail"] => mark.or(Some(LeftOut::ExpectedToFail)),
            ["description" | "timeout" | "test_suite", ..] | [_, "false"] => mark,
            _ => return None,
        };
    }
    if let Some(tags) = arguments.get(1).filter(|_| framework == Framework::Catch2) {
        let tags = literal(tags)?;
        let may_fail = tags.contains("[!mayfail]") || tags.contains("[!shouldfail]");
        let is_hidden =
            tags.contains("[.") || tags.contains("[!hide]") || tags.contains("[!benchmark]");
        mark =
            is_hidden.then_some(LeftOut::Skipped).or(may_fail.then_some(LeftOut::ExpectedToFail));
    }
    Some((name, mark)).filter(|it| !it.0.is_empty())
}

/// What plain strings, side by side, come to.
fn literal(strings: &[Token]) -> Option<String> {
    let as_json = |it: &Token| it.text.replace("\\'", "'");
    strings.iter().map(|it| serde_json::from_str::<String>(&as_json(it)).ok()).collect()
}

/// `body` starts with its brace.
fn unconditional_skips(body: &[Token]) -> Vec<Range<usize>> {
    let (mut depth, mut skips) = (0, Vec::new());
    for (at, pair) in body.windows(2).enumerate() {
        depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
        if depth == 1 && ["{", ";", "}"].contains(&pair[0].text) && SKIPS.contains(&pair[1].text) {
            let end = body[at + 1..].iter().find(|it| it.text == ";");
            skips.extend(end.map(|it| pair[1].range.start..it.range.end));
        }
    }
    skips
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn a_test_is_found_whatever_follows_it(
            rest in r#"(TEST_CASE|SKIP|void|main|\(|\)|\{|\}|;|,|\*|"é"|"|\\|\n| |#if 0|#else|#endif|#define ){0,30}"#
        ) {
            let source = format!("TEST_CASE(\"a\" \" b\", \"[.]\") {{}}\n{rest}");
            let written = Written::of(&source, Framework::Catch2, &HashSet::new());
            prop_assert_eq!(&written.tests[0].function, "a b");
            prop_assert_eq!(written.tests[0].left_out, Some(LeftOut::Skipped));
            prop_assert!(written.skips.iter().all(|it| source[it.clone()].starts_with("SKIP")));
        }
    }
}
