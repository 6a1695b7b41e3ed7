//! Small mistakes that a source could have, found by its tokens alone.
//!
//! Nothing here parses, so some mutants do not build. The caller drops those.

use std::ops::Range;

use crate::base::order::Order;
use crate::language::lexer::{self, Kind, Syntax, Token};

/// What each operator or word is mistaken for.
const SWAPS: &[(&str, &[&str])] = &[
    ("<", &["<=", ">"]),
    ("<=", &["<"]),
    (">", &[">=", "<"]),
    (">=", &[">"]),
    ("==", &["!="]),
    ("!=", &["==", "<"]),
    ("===", &["!=="]),
    ("!==", &["==="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["/"]),
    ("%", &["/"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("*=", &["+="]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
];
const WORD_SWAPS: &[[&str; 2]] = &[
    ["min", "max"],
    ["Min", "Max"],
    ["minOf", "maxOf"],
    ["true", "false"],
    ["True", "False"],
    ["break", "continue"],
    ["lower_bound", "upper_bound"],
    ["bisect_left", "bisect_right"],
    ["..", "..="],
];
/// The tests of a shell, which follow a dash.
const DASHED_SWAPS: &[[&str; 2]] = &[["lt", "le"], ["gt", "ge"], ["eq", "ne"]];
/// A number this large, in brackets or in a constant's definition, may be the size of an array.
const LEAST_ARRAY: u128 = 16;
const CONSTANT_WORDS: [&str; 5] = ["define", "const", "constexpr", "final", "enum"];
const LONGEST_TYPE_ARGUMENTS: usize = 24;
const LONGEST_STATEMENT: usize = 80;

/// One mistake, which may touch several places. They are in order, and do not overlap.
#[derive(Clone, Debug)]
pub struct Mutation {
    edits: Vec<(Range<usize>, String)>,
    /// Of the first place.
    pub line: usize,
    pub description: String,
}

impl Mutation {
    fn at(first: &Token, last: &Token, new: &str, source: &str) -> Self {
        let range = first.range.start..last.range.end;
        let description = format!("`{}` became `{new}`", &source[range.clone()]);
        Self { edits: vec![(range, new.to_owned())], line: first.line, description }
    }

    /// The mutant keeps its lines where they were, so that only the mistake changes what is built.
    pub fn apply(&self, source: &str) -> String {
        let (mut mutant, mut done) = (String::new(), 0);
        for (range, new) in &self.edits {
            mutant.extend([&source[done..range.start], new]);
            mutant.extend(source[range.clone()].matches('\n'));
            done = range.end;
        }
        mutant + &source[done..]
    }

    /// From 1, in characters.
    pub fn column(&self, source: &str) -> usize {
        1 + source[..self.edits[0].0.start].chars().rev().take_while(|&it| it != '\n').count()
    }
}

/// In the order of the source.
pub fn mutations(source: &str, syntax: &Syntax) -> Vec<Mutation> {
    let all: Vec<_> = lexer::tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
    let is_code = |line: &&[Token]| match line {
        [hash, word, ..] if hash.text == "#" => word.text == "define",
        _ => !syntax.imports.contains(line[0].text) && line[0].text != "package",
    };
    let lines: Vec<_> = all.chunk_by(|a, b| a.line == b.line).filter(is_code).collect();
    let mut found = Vec::new();
    for line in &lines {
        operators(line, source, &mut found);
        numbers(line, source, &mut found);
    }
    let tokens = lines.concat();
    narrower_types(&tokens, source, syntax, &mut found);
    dropped_statements(&tokens, syntax, &mut found);
    found.order_by_key(|it| it.edits[0].0.start);
    found
}

/// The integers that a source spells out, at which its behaviour may change.
pub fn constants(source: &str, syntax: &Syntax) -> Vec<i128> {
    let numbers = lexer::tokens(source, syntax).filter(|it| it.kind == Kind::Number);
    numbers.filter_map(|it| integer(it.text)?.0.try_into().ok()).collect()
}

fn ends_value(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Number | Kind::String)
        || matches!(token.text, ")" | "]" | "++" | "--")
}

fn operators(line: &[Token], source: &str, found: &mut Vec<Mutation>) {
    let mut type_ends_at = 0;
    for (at, token) in line.iter().enumerate() {
        let before = at.checked_sub(1).map(|it| &line[it]);
        if token.text == "<" && at >= type_ends_at {
            type_ends_at = type_arguments(&line[at..]).map_or(0, |length| at + length);
        }
        let is_binary = at >= type_ends_at && before.is_none_or(ends_value);
        let swaps = SWAPS
            .iter()
            .filter(|(old, _)| is_binary && *old == token.text)
            .flat_map(|(_, new)| *new);
        let dashed = DASHED_SWAPS.iter().filter(|_| before.is_some_and(|it| it.text == "-"));
        let pairs = WORD_SWAPS.iter().chain(dashed).flat_map(|[a, b]| [(a, b), (b, a)]);
        let words = pairs.filter(|(old, _)| **old == token.text).map(|(_, new)| new);
        found.extend(swaps.chain(words).map(|new| Mutation::at(token, token, new, source)));
    }
}

/// The length of `<int, long>` at the start of `tokens`, if that is what they hold.
fn type_arguments(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().take(LONGEST_TYPE_ARGUMENTS) {
        depth += match token.text {
            "<" => 1,
            ">" => -1,
            ">>" => -2,
            ">>>" => -3,
            "," | "::" | "[" | "]" | "." | "?" | "*" | "(" | ")" => 0,
            "and" | "or" | "if" | "else" => return None,
            _ if token.is_word() || token.kind == Kind::Number => 0,
            _ => return None,
        };
        if depth <= 0 {
            return Some(at + 1);
        }
    }
    None
}

/// A decimal integer, and the suffix that gives its type.
fn integer(text: &str) -> Option<(u128, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !"_'".contains(c)).unwrap_or(text.len());
    let (digits, suffix) = text.split_at(end);
    let is_plain = (digits == "0" || !digits.starts_with('0'))
        && (suffix.is_empty() || suffix.starts_with(['l', 'L', 'u', 'U', 'i', 'n']));
    Some((digits.replace(['_', '\''], "").parse().ok().filter(|_| is_plain)?, suffix))
}

fn numbers(line: &[Token], source: &str, found: &mut Vec<Mutation>) {
    let is_upper = |it: &Token| it.kind == Kind::Name && !it.text.contains(char::is_lowercase);
    let defines = line.iter().any(|it| CONSTANT_WORDS.contains(&it.text)) || is_upper(&line[0]);
    let has_brackets = line.iter().any(|it| it.text == "[");
    for (at, token) in line.iter().enumerate().filter(|(_, it)| it.kind == Kind::Number) {
        let Some((value, suffix)) = integer(token.text) else { continue };
        let follows = |text| at > 0 && line[at - 1].text == text;
        let is_size = value >= LEAST_ARRAY
            && (defines || has_brackets && ["[", "*", ";"].into_iter().any(follows));
        let new = match is_size {
            true => vec![Some(value - 1), Some(value / 2), Some(value / 10)],
            false => vec![value.checked_add(1), value.checked_sub(1)],
        };
        found.extend(
            new.into_iter()
                .flatten()
                .map(|new| Mutation::at(token, token, &format!("{new}{suffix}"), source)),
        );
    }
}

/// The widest type that the source uses is narrowed in each place, and then everywhere at once.
fn narrower_types(tokens: &[Token], source: &str, syntax: &Syntax, found: &mut Vec<Mutation>) {
    let places_of = |wide: &str| {
        let words: Vec<_> = wide.split(' ').collect();
        let is_whole =
            |run: &&[Token]| run.iter().zip(&words).all(|(token, word)| token.text == *word);
        let is_main = |run: &&[Token]| syntax.main.as_deref() == Some(run[words.len()].text);
        let runs = tokens.windows(words.len() + 1).filter(is_whole).filter(|it| !is_main(it));
        Vec::from_iter(runs.map(|run| (run[0].clone(), run[words.len() - 1].clone())))
    };
    let mut used = syntax.narrower.iter().map(|it| (it, places_of(&it.from)));
    let Some((narrowing, places)) = used.find(|(_, places)| !places.is_empty()) else { return };
    let each: Vec<_> = places
        .iter()
        .map(|(first, last)| Mutation::at(first, last, &narrowing.to, source))
        .collect();
    let mut everywhere = each[0].clone();
    everywhere.edits = each.iter().map(|it| it.edits[0].clone()).collect();
    everywhere.edits.dedup_by(|next, last| next.0.start < last.0.end);
    if let Some([wide, narrow]) = &narrowing.format {
        let formats = tokens.iter().filter(|it| it.kind == Kind::String && it.text.contains(wide));
        everywhere.edits.extend(
            formats.map(|it| (it.range.clone(), it.text.replace(wide, narrow).replace('\n', ""))),
        );
    }
    // With its format left as it was, one narrow variable would only be read or printed wrongly.
    let has_formats = everywhere.edits.len() > each.len();
    if everywhere.edits.len() > 1 {
        everywhere.edits.order_by_key(|(range, _)| range.start);
        everywhere.line = 1 + source[..everywhere.edits[0].0.start].matches('\n').count();
        everywhere.description = format!("every {}", everywhere.description);
        found.push(everywhere);
    }
    found.extend(each.into_iter().filter(|_| !has_formats));
}

/// Drops each assignment, call and jump. A declaration stays, since nothing would build without it.
fn dropped_statements(tokens: &[Token], syntax: &Syntax, found: &mut Vec<Mutation>) {
    let (mut round_depth, mut outer_depths) = (0usize, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|it| &tokens[it]);
        let starts_line = before.is_none_or(|it| it.line < token.line);
        let follows_end = before.is_none_or(|it| {
            matches!(it.text, ";" | "{" | "}" | ")" | "else")
                || starts_line && (ends_value(it) || it.is_word() || it.text == ":")
        });
        let is_jump = matches!(token.text, "break" | "continue");
        let is_use = token.kind == Kind::Name
            && tokens.get(at + 1).is_some_and(|next| {
                !next.is_word() && !matches!(next.text, "<" | ":" | ":=" | "*" | "&" | "!")
            });
        let is_inside = syntax.main.is_none() || !outer_depths.is_empty();
        if round_depth == 0
            && follows_end
            && is_inside
            && (is_jump || is_use || matches!(token.text, "++" | "--"))
            && let Some(last) = end_of_statement(&tokens[at..])
        {
            let edits = vec![(token.range.start..last.range.end, syntax.empty_statement.clone())];
            found.push(Mutation {
                edits,
                line: token.line,
                description: "a statement was dropped".to_owned(),
            });
        }
        match token.text {
            "(" | "[" => round_depth += 1,
            ")" | "]" => round_depth = round_depth.saturating_sub(1),
            "{" => outer_depths.push(std::mem::take(&mut round_depth)),
            "}" => round_depth = outer_depths.pop().unwrap_or(0),
            _ => {}
        }
    }
}

/// Its last token, before its semicolon or the end of its line.
fn end_of_statement<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t Token<'a>> {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate().take(LONGEST_STATEMENT) {
        match token.text {
            "{" if depth == 0 => return None,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        let ends = tokens.get(at + 1).is_none_or(|next| {
            next.text == ";"
                || next.line > token.line
                    && (ends_value(token) || token.is_word())
                    && (next.is_word() || next.text == "}")
        });
        if depth == 0 && ends {
            return Some(token);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::language::config::Config;

    fn mutants(language: &str, source: &str) -> Vec<String> {
        let found = mutations(source, Config::built_in().syntax_of_language(language));
        found.iter().map(|it| it.apply(source)).collect()
    }

    #[test]
    fn each_kind_of_mistake_is_made() {
        let source = "#include <stdio.h>\nint a[100];\nint main() {\nlong long s;\nif (s < 5) s += a[0];\nprintf(\"%lld\", s); }";
        let all = mutants("c", source);
        for (old, new) in
            [("s < 5", "s <= 5"), ("5", "6"), ("+=", "-="), ("100", "50"), ("s += a[0];", ";")]
        {
            assert!(all.contains(&source.replace(old, new)), "{new}");
        }
        assert!(all.contains(&source.replace("long long", "int").replace("%lld", "%d")));
        assert!(all.iter().all(|it| it.starts_with("#include <stdio.h>\n") && it.contains(" s;")));
    }

    #[test]
    fn types_strings_and_comments_are_left_alone() {
        assert_eq!(
            mutants("cpp", "vector<pair<char, bool>> *v; // a < 1\nauto s = \"1 + 2\";"),
            [""; 0]
        );
    }

    #[test]
    fn a_line_is_a_statement_where_there_are_no_semicolons() {
        assert!(
            mutants("python", "for x in xs:\n    f(x,\n      x)\ng()\n")
                .contains(&"for x in xs:\n    pass\n\ng()\n".into())
        );
        assert!(mutants("go", "func f() {\n n++\n}").contains(&"func f() {\n \n}".into()));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn a_mutant_differs_and_keeps_its_lines(
            source in "(long |int|\"%lld\"|x|é|[0-9]|[-+<>=;(){}\\[\\]# \n]){0,40}",
            language in prop::sample::select(vec!["c", "python", "shell"]),
        ) {
            for mutant in mutants(language, &source) {
                prop_assert_ne!(&mutant, &source);
                prop_assert_eq!(mutant.matches('\n').count(), source.matches('\n').count());
            }
        }
    }
}
