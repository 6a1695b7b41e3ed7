//! Finds the functions that a program never calls, such as a contestant's library or the padding
//! in a copy. It knows only functions whose bodies stand in braces.

use std::collections::HashMap;
use std::ops::Range;

use crate::language::lexer::{Kind, Token};

/// If `main` reaches fewer tokens, the other functions are the work and something else calls them.
const FEWEST_USED_TOKENS: usize = 200;
/// The most tokens between a function's parameters and its body, as in `throws IOException`.
const LONGEST_SIGNATURE_END: usize = 16;
const CALLED_BY_LIBRARIES: [&str; 3] = ["run", "compare", "compareTo"];

/// For each token, whether it lies in such a function.
pub fn functions(code: &[Token], main: Option<&str>) -> Vec<bool> {
    let mut is_unused = vec![false; code.len()];
    let Some(main) = main else { return is_unused };
    let (mut by_name, mut wanted) = definitions(code);
    wanted.extend(CALLED_BY_LIBRARIES.into_iter().chain([main]));
    let mut used_tokens = 0;
    while let Some(name) = wanted.pop() {
        for range in by_name.remove(name).into_iter().flatten() {
            used_tokens += range.len();
            wanted.extend(code[range].iter().filter(|it| it.kind == Kind::Name).map(|it| it.text));
        }
    }
    if used_tokens >= FEWEST_USED_TOKENS {
        by_name.into_values().flatten().for_each(|range| is_unused[range].fill(true));
    }
    is_unused
}

/// The tokens of each outermost function by its name, and the names that are called outside them.
fn definitions<'a>(code: &[Token<'a>]) -> (HashMap<&'a str, Vec<Range<usize>>>, Vec<&'a str>) {
    let closers = closers(code);
    let end_of_body = |name: usize| {
        let after = closers[name + 1]? + 1;
        let mut rest = code[after..].iter().take(LONGEST_SIGNATURE_END);
        let brace =
            after + rest.position(|it| matches!(it.text, "{" | "}" | ";" | "(" | ")" | "="))?;
        closers[brace].filter(|_| code[brace].text == "{")
    };
    let (mut by_name, mut called) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    let (mut at, mut statement) = (0, 0);
    while at + 1 < code.len() {
        if code[at].kind == Kind::Name && code[at + 1].text == "(" {
            match end_of_body(at).filter(|_| at == 0 || code[at - 1].text != "new") {
                Some(end) => {
                    by_name.entry(code[at].text).or_default().push(statement..end + 1);
                    at = end;
                }
                None => called.push(code[at].text),
            }
        }
        let is_directive = code[statement].text == "#"
            && code.get(at + 1).is_some_and(|next| next.line > code[at].line);
        if matches!(code[at].text, ";" | "{" | "}") || is_directive {
            statement = at + 1;
        }
        at += 1;
    }
    (by_name, called)
}

/// For each opening bracket, the index of the one that closes it.
fn closers(code: &[Token]) -> Vec<Option<usize>> {
    let (mut closers, mut parentheses, mut braces) =
        (vec![None; code.len()], Vec::new(), Vec::new());
    for (at, token) in code.iter().enumerate() {
        let open = if matches!(token.text, "(" | ")") { &mut parentheses } else { &mut braces };
        match token.text {
            "(" | "{" => open.push(at),
            ")" | "}" => open.pop().into_iter().for_each(|opener| closers[opener] = Some(at)),
            _ => {}
        }
    }
    closers
}
