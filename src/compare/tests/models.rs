//! Checks every rule against a plain in-memory statement of it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const SPACES: &[char] = &[' ', '\t', '\n', '\x0b', '\x0c', '\r'];
/// Neighbours in a group agree under some rule. Floats are dyadic, so `f64` is exact for them.
const GROUPS: &[&[&str]] = &[
    &["1", "1.0", "1.25", "+1.5", "125e-2", "1.0x"],
    &["-8.0", "-10", "-10.5", "8."],
    &["0", "-0.0", ".25", "0.2500000000000000000000"],
    &["a", "A", "é", "É", "inf", "1e", "\0"],
];
const GAPS: &[&str] = &[" ", "\n", "\n", "\r\n", " \n", "\n\n", "\n ", "  ", "\t\x0b", "\r"];

fn tokens(text: &str) -> Vec<&str> {
    text.split(SPACES).filter(|token| !token.is_empty()).collect()
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end_matches(SPACES).split('\n').map(|line| line.trim_end_matches(SPACES)).collect()
}

/// The text with each token replaced by one mark.
fn layout(text: &str) -> String {
    let mut marks: Vec<_> =
        text.chars().map(|c| if SPACES.contains(&c) { c } else { '#' }).collect();
    marks.dedup_by(|a, b| (*a, *b) == ('#', '#'));
    marks.into_iter().collect()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

fn close(expected: &str, actual: &str) -> bool {
    let value = |token: &str| token.parse::<f64>().ok().filter(|value| value.is_finite());
    let within = |(e, a): (f64, f64)| (e - a).abs() <= 0.25 * e.abs().max(1.0);
    value(expected).zip(value(actual)).is_some_and(within)
}

fn model(rule: Rule, expected: &str, actual: &str) -> &'static str {
    let folded = [expected, actual].map(|text| match rule.folding {
        Folding::None => text.to_owned(),
        Folding::Ascii => text.to_ascii_lowercase(),
        Folding::Unicode => text.to_lowercase(),
    });
    let [expected, actual] = [&*folded[0], &*folded[1]];
    let is_inexact = |e: &str| rule.inexact_integers || e.contains(['.', 'e']);
    let same_token = |(e, a): (&&str, &&str)| {
        e == a || rule.absolute.is_some() && (is_inexact(e) || is_inexact(a)) && close(e, a)
    };
    let (e, a) = (tokens(expected), tokens(actual));
    let same_tokens = e.len() == a.len() && e.iter().zip(&a).all(same_token);
    let (e, a) = (layout(expected), layout(actual));
    let token_lines = |text| lines(text).into_iter().map(tokens).collect::<Vec<_>>();
    let bag = |text| sorted(token_lines(text).into_iter().filter(|line| !line.is_empty()));
    let accepted = match rule.mode {
        _ if rule.dialect == Dialect::Cms => same_tokens && token_lines(&e) == token_lines(&a),
        Mode::Lines => same_tokens && lines(&e) == lines(&a),
        Mode::Tokens => same_tokens,
        Mode::Exact => same_tokens && e == a,
        Mode::Unordered => sorted(lines(expected)) == sorted(lines(actual)),
        Mode::Numbers | Mode::Contains | Mode::Regex => unreachable!("they have their own models"),
    };
    let same_content = same_tokens || rule.is_unordered() && bag(expected) == bag(actual);
    match rule.dialect {
        _ if accepted => "AC",
        Dialect::Own if same_content => "PE",
        _ => "WA",
    }
}

/// Two choices from `options`, mostly the same.
fn similar(options: &'static [&'static str]) -> impl Strategy<Value = [&'static str; 2]> {
    (select(options), select(options), 0..4)
        .prop_map(|(e, a, roll)| [e, if roll == 0 { a } else { e }])
}

fn similar_texts() -> impl Strategy<Value = [String; 2]> {
    let word = (select(GROUPS).prop_flat_map(similar), similar(GAPS));
    let edge = || similar(&["", "", "\n", " ", "z"]);
    // Padding moves the differences across the end of the first buffer.
    let padding = prop_oneof![Just(0), 240..260usize];
    (padding, edge(), vec(word, 0..8), edge(), 0..4).prop_map(
        |(padding, head, words, tail, roll)| {
            let mut texts = [0, 1].map(|side| {
                let body: String =
                    words.iter().flat_map(|(word, gap)| [word[side], gap[side]]).collect();
                let body = if roll == 1 { body.trim_end() } else { &body };
                ["p\n".repeat(padding).as_str(), head[side], body, tail[side]].concat()
            });
            if roll == 0 {
                texts[1] = texts[1].trim_end().rsplit('\n').collect::<Vec<_>>().join("\n");
            }
            texts
        },
    )
}

fn any_rule() -> impl Strategy<Value = Rule> {
    let mut rules = vec![LINES, TOKENS, EXACT, UNORDERED, Rule::cms(), icpc("")];
    rules.extend([Mode::Lines, Mode::Tokens, Mode::Exact].map(|mode| tolerant(mode, "0.25")));
    rules.push(icpc("case_sensitive float_tolerance 0.25"));
    rules.push(icpc("space_change_sensitive float_tolerance 0.25"));
    rules.extend([LINES, UNORDERED].map(any_case));
    rules.push(Rule { folding: Folding::Ascii, ..UNORDERED });
    rules.push(Rule { dialect: Dialect::Cms, ..tolerant(Mode::Lines, "0.25") });
    select(rules)
}

proptest! {
    #![proptest_config(crate::seeded_cases(1500))]

    #[test]
    fn verdicts_match_the_models(rule in any_rule(), [expected, actual] in similar_texts()) {
        prop_assert_eq!(verdict(rule, &expected, &actual), model(rule, &expected, &actual));
    }

    #[test]
    fn exact_points_at_the_first_differing_character([expected, actual] in similar_texts()) {
        let Some(found) = run(EXACT, &expected, &actual) else { return Ok(()) };
        let common = expected.chars().zip(actual.chars()).take_while(|(e, a)| e == a);
        let position = common.fold((1, 1), |(line, column), (c, _)| {
            if c == '\n' { (line + 1, 1) } else { (line, column + 1) }
        });
        prop_assert_eq!((found.line, found.column), position);
    }

    #[test]
    fn margins_match_integer_arithmetic(
        expected in -3_000_000..3_000_000i128,
        tolerance in prop_oneof![0..3i128, 0..2000i128],
        side in select(&[-1, 1][..]),
        nudge in -1..=1i128,
        zeros in 0..20usize,
    ) {
        // The tolerance is in thousandths, `expected` in millionths and the rest in billionths.
        let limit = tolerance * expected.abs().max(1_000_000);
        let actual = expected * 1000 + side * (limit + nudge);
        let rule = tolerant(Mode::Tokens, &format!("{tolerance}e-3"));
        let written = |value: i128, places: u32| {
            let (sign, unit) = (if value < 0 { "-" } else { "" }, 10i128.pow(places));
            let (whole, fraction, width) = (value.abs() / unit, value.abs() % unit, places as usize);
            match zeros % 2 {
                0 => format!("{sign}{whole}.{fraction:0width$}{}\n", "0".repeat(zeros)),
                _ => format!("{value}.{}e-{places}\n", "0".repeat(zeros)),
            }
        };
        let accepted = run(rule, written(expected, 6), written(actual, 9)).is_none();
        prop_assert_eq!(accepted, (limit + nudge).abs() <= limit);
    }

    #[test]
    fn any_bytes_get_a_short_printable_explanation(
        rule in any_rule(),
        expected in vec(any::<u8>(), 0..200),
        kept in 0..200usize,
        tail in vec(select(&b"\n\r \0\x80\xc3\xf0\x9f1"[..]), 0..60),
    ) {
        let actual = [&expected[..kept.min(expected.len())], &tail].concat();
        let Some(found) = run(rule, &expected, &actual) else { return Ok(()) };
        prop_assert!(found.message.len() < 300 && !found.message.contains(char::is_control));
        prop_assert!(found.expected.text.len().max(found.actual.text.len()) < 1200);
    }
}
