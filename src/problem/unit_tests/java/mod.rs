//! What a JUnit file says of itself before it is compiled.

mod libraries;
mod listing;
mod marks;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::{LeftOut, Listed};
use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, Token, closing, tokens};
pub use libraries::JAVA_LIBRARIES;
use marks::{Annotation, GRADED_TEST};

const TEST_MARKS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
const SKIP_MARKS: [&str; 2] = ["Disabled", "Ignore"];
/// The methods of such a class appear only as it runs, so together they are one test.
const CLASS_TEMPLATE_MARKS: [&str; 2] = ["ParameterizedClass", "ClassTemplate"];
const TYPE_WORDS: [&str; 4] = ["class", "interface", "enum", "record"];

pub struct JavaFile {
    pub(super) framework: Framework,
    pub(super) public_class: Option<String>,
    /// The top-level ones, with their package.
    pub classes: Vec<String>,
    /// Cases are told apart only where the source spells them out.
    pub tests: Vec<Listed>,
    /// The types that its own extend or implement.
    parents: Vec<String>,
    /// The names with dots that it imports or uses, such as `org.junit.*`.
    qualified: BTreeSet<String>,
    skip_marks: Vec<Range<usize>>,
    /// An annotation that states points in a way of its own.
    unread_points: Option<String>,
    /// A test whose `@GradedTest` the source alone does not settle.
    unclear_points: Option<String>,
    methods: HashSet<String>,
}

/// A type around some place in the source.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    name: &'a str,
    is_skipped: bool,
    is_one_test: bool,
    /// JUnit 4's `@RunWith(Parameterized.class)`.
    has_cases: bool,
}

impl JavaFile {
    pub fn of(source: &str) -> Self {
        let syntax = Config::built_in().syntax_of_language("java");
        let code: Vec<_> = tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        let qualified = qualified_names(&code);
        let mut file = Self {
            framework: framework_of(&qualified),
            public_class: None,
            classes: Vec::new(),
            tests: Vec::new(),
            parents: Vec::new(),
            qualified,
            skip_marks: Vec::new(),
            unread_points: None,
            unclear_points: None,
            methods: HashSet::new(),
        };
        let mut types: Vec<Scope> = Vec::new();
        let (mut package, mut marks, mut is_public) = (String::new(), Vec::new(), false);
        let mut at = 0;
        while at < code.len() {
            let outer = types.last().copied().unwrap_or_default();
            let has_mark =
                |names: &[&str]| marks.iter().any(|it: &Annotation| names.contains(&it.name));
            let is_skipped = has_mark(&SKIP_MARKS) || outer.is_skipped;
            let path_to = |last: &[&str]| {
                let outers = types.iter().map(|it| it.name.to_owned());
                Vec::from_iter(outers.chain(last.iter().map(|it| it.to_string()))).join(".")
            };
            let until = |end: &str| (at..code.len()).find(|&it| text(it) == end);
            match text(at) {
                "package" => {
                    let end = until(";").unwrap_or(code.len());
                    package = (at + 1..end).map(text).chain(["."]).collect();
                    at = end;
                }
                "@" if text(at + 1) != "interface" => {
                    let sign = code[at].range.start;
                    at += 1;
                    while text(at + 1) == "." {
                        at += 2;
                    }
                    let (name, start) = (text(at), at + 2);
                    at = if text(at + 1) == "(" {
                        closing(&code, at + 1).unwrap_or(code.len())
                    } else {
                        at
                    };
                    let mark = Annotation { name, arguments: code.get(start..at).unwrap_or(&[]) };
                    let last = code.get(at).filter(|_| SKIP_MARKS.contains(&name));
                    file.skip_marks.extend(last.map(|it| sign..it.range.end));
                    if mark.states_unread_points() {
                        file.unread_points.get_or_insert_with(|| name.into());
                    }
                    marks.push(mark);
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
                    let is_template = has_mark(&CLASS_TEMPLATE_MARKS);
                    if is_template && !outer.is_one_test {
                        file.add(&path_to(&[name, "all"]), &marks, None, is_skipped);
                    }
                    let mut arguments = marks.iter().flat_map(|it| it.arguments);
                    let has_cases = arguments.any(|it| it.text == "Parameterized");
                    let is_one_test = is_template || outer.is_one_test;
                    types.push(Scope { name, is_skipped, is_one_test, has_cases });
                    (at, marks) = (body, Vec::new());
                }
                "(" => {
                    let (name, cases) =
                        (path_to(&[text(at.wrapping_sub(1))]), marks::cases(&marks));
                    // Each case has the method's points.
                    let is_repeated =
                        outer.has_cases || has_mark(&["ParameterizedTest", "RepeatedTest"]);
                    if has_mark(&[GRADED_TEST]) && is_repeated && cases.is_none() {
                        file.unclear_points = Some(name.clone());
                    }
                    if has_mark(&[GRADED_TEST]) && outer.is_one_test {
                        file.unread_points = Some(GRADED_TEST.into());
                    }
                    if has_mark(&TEST_MARKS) && !outer.is_one_test {
                        file.add(&name, &marks, cases, is_skipped);
                    }
                    (at, marks) = (closing(&code, at).unwrap_or(code.len()), Vec::new());
                }
                "{" => at = closing(&code, at).unwrap_or(code.len()),
                "}" => (_, is_public) = (types.pop(), false),
                ";" => marks.clear(),
                "public" => is_public = true,
                _ => {}
            }
            at += 1;
        }
        file
    }

    fn add(&mut self, method: &str, marks: &[Annotation], cases: Option<usize>, is_skipped: bool) {
        // Methods of one name are run together.
        let is_overloaded = !self.methods.insert(method.to_owned());
        if is_overloaded {
            self.tests.retain(|it| it.function.split('[').next() != Some(method));
        }
        let (mut test, is_plain) = marks::described(marks);
        if !is_plain {
            self.unclear_points = Some(method.into());
        }
        test.left_out = (is_skipped && !is_overloaded).then_some(LeftOut::Skipped);
        let named = |function| Listed { function, ..test.clone() };
        match cases.filter(|_| !is_skipped && !is_overloaded) {
            Some(cases) => {
                self.tests.extend((1..=cases).map(|it| named(format!("{method}[{it}]"))))
            }
            None => self.tests.push(named(method.to_owned())),
        }
    }

    pub fn imports_all_of_a_library(&self) -> bool {
        let is_package = |it: &&str| !it.contains(char::is_uppercase);
        let mut packages =
            self.qualified.iter().filter_map(|it| it.strip_suffix(".*")).filter(is_package);
        packages.any(|it| ["junit", "assertj", "hamcrest"].iter().any(|name| it.contains(name)))
    }

    /// Where it looks for the annotation of Gradescope's sample.
    pub fn package_of_graded_test(&self) -> Option<String> {
        let packages = self.qualified.iter().filter_map(|it| it.rsplit_once('.'));
        let mut packages = packages.filter(|it| it.0.ends_with("jh61b.grader"));
        packages.find(|it| [GRADED_TEST, "*"].contains(&it.1)).map(|it| it.0.to_owned())
    }
}

fn qualified_names(code: &[Token]) -> BTreeSet<String> {
    let is_joined = |a: &Token, b: &Token| match (a.text, b.text) {
        (".", next) => b.kind == Kind::Name || next == "*",
        (_, next) => a.kind == Kind::Name && matches!(next, "." | ".*"),
    };
    let names = code.chunk_by(is_joined).filter(|it| it.len() > 2);
    names.map(|name| name.iter().map(|it| it.text).collect()).collect()
}

/// Whose `@Test` it uses decides, as it may use the assertions of the other.
fn framework_of(qualified: &BTreeSet<String>) -> Framework {
    let by_rank = [
        ("org.junit.jupiter.api.Test", Framework::Junit5),
        ("org.junit.Test", Framework::Junit4),
        ("org.junit.jupiter.api.*", Framework::Junit5),
        ("org.junit.*", Framework::Junit4),
    ];
    let is_jupiter = qualified.iter().any(|it| it.starts_with("org.junit.jupiter"));
    let found = by_rank.iter().find(|it| qualified.contains(it.0));
    found.map_or(if is_jupiter { Framework::Junit5 } else { Framework::Junit4 }, |it| it.1)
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
        let names = file.tests.iter().map(|it| {
            it.function.replace("BankTest.", if it.left_out.is_some() { "-" } else { "" })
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
