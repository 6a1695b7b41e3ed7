//! What a JUnit file says of itself before it is compiled.

use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, Token, tokens};

const TEST_MARKS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
const SKIP_MARKS: [&str; 2] = ["Disabled", "Ignore"];
const TYPE_WORDS: [&str; 4] = ["class", "interface", "enum", "record"];

pub struct JavaFile {
    pub(super) framework: Framework,
    pub(super) public_class: Option<String>,
    /// The top-level ones, with their package.
    pub classes: Vec<String>,
    /// Each test's name, and whether it is marked as skipped. Cases are told apart only where the
    /// source spells them out.
    pub tests: Vec<(String, bool)>,
    /// The types that its own extend or implement.
    pub parents: Vec<String>,
}

struct Annotation<'a> {
    name: &'a str,
    arguments: &'a [Token<'a>],
}

impl JavaFile {
    pub fn of(source: &str) -> Self {
        let syntax = Config::built_in().syntax_of_language("java");
        let code: Vec<_> = tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        let is_jupiter = code.iter().any(|token| token.text == "jupiter");
        let mut file = Self {
            framework: if is_jupiter { Framework::Junit5 } else { Framework::Junit4 },
            public_class: None,
            classes: Vec::new(),
            tests: Vec::new(),
            parents: Vec::new(),
        };
        // The types around this place, and whether each is marked as skipped.
        let mut types: Vec<(&str, bool)> = Vec::new();
        let (mut package, mut marks, mut is_public) = (String::new(), Vec::new(), false);
        let mut at = 0;
        while at < code.len() {
            let is_skipped = || {
                marks.iter().any(|it: &Annotation| SKIP_MARKS.contains(&it.name))
                    || types.last().is_some_and(|it| it.1)
            };
            let until = |end: &str| (at..code.len()).find(|&it| text(it) == end);
            match text(at) {
                "package" => {
                    let end = until(";").unwrap_or(code.len());
                    package = (at + 1..end).map(text).chain(["."]).collect();
                    at = end;
                }
                "@" if text(at + 1) != "interface" => {
                    at += 1;
                    while text(at + 1) == "." {
                        at += 2;
                    }
                    let (name, start) = (text(at), at + 2);
                    at = if text(at + 1) == "(" { closing(&code, at + 1) } else { at };
                    marks.push(Annotation { name, arguments: code.get(start..at).unwrap_or(&[]) });
                }
                word if TYPE_WORDS.contains(&word)
                    && text(at.wrapping_sub(1)) != "."
                    && code.get(at + 1).is_some_and(|it| it.kind == Kind::Name) =>
                {
                    let (name, body) = (text(at + 1), until("{").unwrap_or(code.len()));
                    if types.is_empty() {
                        file.classes.push(format!("{package}{name}"));
                        file.public_class = file.public_class.or(is_public.then(|| name.into()));
                    }
                    file.parents.extend((at + 2..body).map(|it| text(it).to_owned()));
                    types.push((name, is_skipped()));
                    (at, marks) = (body, Vec::new());
                }
                "(" => {
                    if marks.iter().any(|it| TEST_MARKS.contains(&it.name)) {
                        let path = types.iter().map(|it| it.0).chain([text(at.wrapping_sub(1))]);
                        file.add(&path.collect::<Vec<_>>().join("."), cases(&marks), is_skipped());
                    }
                    (at, marks) = (closing(&code, at), Vec::new());
                }
                "{" => at = closing(&code, at),
                "}" => (_, is_public) = (types.pop(), false),
                ";" => marks.clear(),
                "public" => is_public = true,
                _ => {}
            }
            at += 1;
        }
        file
    }

    fn add(&mut self, method: &str, cases: Option<usize>, is_skipped: bool) {
        let is_namesake = |name: &str| name.split('[').next() == Some(method);
        let count = self.tests.len();
        self.tests.retain(|(name, _)| !is_namesake(name));
        // Methods of one name are run together.
        let is_overloaded = self.tests.len() < count;
        match cases.filter(|_| !is_skipped && !is_overloaded) {
            Some(cases) => {
                self.tests.extend((1..=cases).map(|it| (format!("{method}[{it}]"), false)))
            }
            None => self.tests.push((method.to_owned(), is_skipped && !is_overloaded)),
        }
    }
}

/// The index of the bracket that closes the one at `open`.
fn closing(code: &[Token], open: usize) -> usize {
    let mut depth = 0usize;
    let is_end = |at: &usize| {
        match code[*at].text {
            "(" | "{" => depth += 1,
            ")" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    };
    (open..code.len()).find(is_end).unwrap_or(code.len())
}

/// How many cases a method has, if one annotation lists or counts them.
fn cases(marks: &[Annotation]) -> Option<usize> {
    let gives_cases = |it: &&Annotation| it.name.contains("Source") || it.name == "RepeatedTest";
    let mut sources = marks.iter().filter(gives_cases);
    let (Some(source), None) = (sources.next(), sources.next()) else { return None };
    let count = match (source.name, source.arguments) {
        ("RepeatedTest", [count]) => count.text.parse().ok()?,
        ("ValueSource" | "CsvSource", arguments) => {
            let mut lists = arguments.split(|it| it.text == "{").skip(1);
            let (Some(list), None) = (lists.next(), lists.next()) else { return None };
            let list = list.split(|it| it.text == "}").next()?;
            let is_other_list =
                |it: &Token| matches!(it.text, "nullValues" | "useHeadersInDisplayName");
            if arguments.iter().any(is_other_list) {
                return None;
            }
            list.split(|it| it.text == ",").filter(|item| !item.is_empty()).count()
        }
        _ => return None,
    };
    (1..=crate::problem::MOST_TESTS).contains(&count).then_some(count)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tests_are_read_from_annotations() {
        let file = JavaFile::of(
            r#"package lab.one; import org.junit.jupiter.api.*;
            class Helper { Object type = String.class; }
            public class BankTest {
                // @Test void inComment() {}
                @BeforeEach void setUp() { new Object() { @Test void local() {} }; }
                @Test @DisplayName("a (b") void plain() { if (true) { } }
                @Disabled("later") @org.junit.jupiter.api.Test void later() {}
                @ParameterizedTest @CsvSource({"1, 2", "3, }",}) void pairs(int a, int b) {}
                @ParameterizedTest @NullSource @ValueSource(strings = {"a"}) void both(String it) {}
                @Nested class Inner { @RepeatedTest(2) void again() {} }
            }"#,
        );
        assert_eq!(file.classes, ["lab.one.Helper", "lab.one.BankTest"]);
        assert_eq!(file.public_class.as_deref(), Some("BankTest"));
        let names = file.tests.iter().map(|(name, is_skipped)| {
            name.replace("BankTest.", if *is_skipped { "-" } else { "" })
        });
        assert_eq!(
            names.collect::<Vec<_>>().join(" "),
            "plain -later pairs[1] pairs[2] both Inner.again[1] Inner.again[2]"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn no_later_text_hides_the_first_class(
            rest in r#"(@|Test |class |A |package |\.|\(|\)|\{|\}|;|"|ValueSource){0,20}"#
        ) {
            let file = JavaFile::of(&format!("public class First {{ {rest}"));
            prop_assert_eq!(file.public_class.as_deref(), Some("First"));
        }
    }
}
