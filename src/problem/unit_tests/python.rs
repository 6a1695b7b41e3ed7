//! Tells a pytest file from a unittest one.

use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, tokens};

/// pytest runs both kinds, but a file that needs only unittest must work without it.
pub(super) fn framework_of(source: &str) -> Framework {
    let syntax = Config::built_in().syntax_of_language("python");
    let code: Vec<_> = tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
    let text = |at: usize| code.get(at).map_or("", |token| token.text);
    let has_word = |word: &str| code.iter().any(|token| token.text == word);
    let is_bare_test = |at: usize| {
        let start = code[at - usize::from(at > 0 && text(at - 1) == "async")].range.start;
        let has_no_base = text(at + 2) == ":" || matches!(text(at + 3), ")" | "object");
        (start == 0 || source[..start].ends_with(['\n', '\r']))
            && (text(at) == "def" && text(at + 1).starts_with("test")
                || text(at) == "class" && text(at + 1).starts_with("Test") && has_no_base)
    };
    let has_cases = code.iter().any(|it| it.is_word() && it.text.ends_with("TestCase"));
    let is_unittest = has_word("unittest") && (has_cases || has_word("load_tests"));
    if is_unittest && !has_word("pytest") && !(0..code.len()).any(is_bare_test) {
        Framework::Unittest
    } else {
        Framework::Pytest
    }
}
