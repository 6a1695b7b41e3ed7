use super::*;
use crate::compare::stream::PIECE;

#[track_caller]
pub fn check(rule: Rule, wanted: &str, cases: &[(&str, &str)]) {
    for (expected, actual) in cases {
        assert_eq!(verdict(rule, expected, actual), wanted, "{rule}: {expected:?} {actual:?}");
    }
}

#[test]
fn invisible_line_ends_matter_only_to_exact() {
    let cases = [
        ("1\n2\n", "1\r\n2\r\n"),
        ("1\r\n", "1\n"),
        ("1\n", "1 \t\x0b\n\n"),
        ("1\n", "1"),
        ("", "\n"),
    ];
    for rule in [LINES, TOKENS, UNORDERED, Rule::cms(), icpc("")] {
        check(rule, "AC", &cases);
        check(rule, "WA", &[("12 34", "1234"), ("1", "\u{feff}1"), ("1", ""), ("", "1")]);
    }
    check(EXACT, "PE", &cases);
}

#[test]
fn layout_is_told_from_content() {
    let cases = [("1 2", "1  2"), ("1", " 1"), ("1", "\n1"), ("1\n2", "1\r2"), ("1\n2", "1\n\n2")];
    check(LINES, "PE", &cases);
    check(UNORDERED, "PE", &cases);
    check(TOKENS, "AC", &cases);
    check(Rule::cms(), "AC", &cases[..2]);
    check(Rule::cms(), "WA", &cases[2..]);
    check(icpc("space_change_sensitive"), "WA", &cases);
}

#[test]
fn unordered_counts_each_line() {
    check(UNORDERED, "AC", &[("a\nb\na\n", "b \r\na\na"), ("\na\nb", "b\n\na\n\n")]);
    check(UNORDERED, "WA", &[("a\na\nb", "a\nb\nb"), ("a b", "b a"), ("ad\nbc", "ac\nbd")]);
    check(UNORDERED, "PE", &[("a b\nc", "c\n\na  b")]);
}

#[test]
fn tolerance_applies_unless_both_numbers_are_integers() {
    let rule = tolerant(Mode::Tokens, "1e-6");
    check(rule, "AC", &[("2.0", "2"), ("1e3", "+1000.0001"), (".5", "5.E-1"), ("nan", "nan")]);
    check(rule, "WA", &[("2.5", "nan"), ("inf", "7"), ("5000000000", "5000000001"), ("5", "5.1")]);
    check(rule, "AC", &[("5", "5.0"), ("5", "4.9999999")]);
    check(rule, "WA", &[("16.0", "0x10"), ("1.0", "1e"), ("0.0", "."), ("1.0", "1.0x")]);
}

#[test]
fn tolerance_is_inclusive_and_unrounded() {
    let rule = tolerant(Mode::Tokens, "1e-6");
    check(rule, "AC", &[("0.1", "0.100001"), ("0.1", "0.099999"), ("-1e9", "-1000001000")]);
    check(rule, "WA", &[("0.1", "0.1000010000000000000000001"), ("1e9", "1000001000.001")]);
    let zero = tolerant(Mode::Tokens, "0");
    check(zero, "AC", &[("0.1", "0.10"), ("0.0", "-0"), ("1e999", "10e998")]);
    check(zero, "WA", &[("0.1", "0.10000000000000000001"), ("0.0", "1e-999")]);
}

#[test]
fn extreme_numbers_are_exact_and_quick() {
    let rule = tolerant(Mode::Tokens, "1e-6");
    check(rule, "AC", &[("0.0", "1e-999999999999999999"), ("1e-6", "1e-99999999999")]);
    check(rule, "WA", &[("1e999", "2e999"), ("1e-6", "-1e-99999999999")]);
    check(rule, "WA", &[("1.0", "1e999999999999999999"), ("1.0", "1e99999999999999999999999")]);
    check(tolerant(Mode::Tokens, "1.7976931348623157e308"), "AC", &[("1.0", "-1e308")]);
    check(
        tolerant(Mode::Tokens, "0.0012345678901234567"),
        "AC",
        &[("0.0", ".0012345678901234567")],
    );
    assert_eq!(verdict(rule, "0.3333333", format!("0.{}", "3".repeat(5000))), "AC");
}

#[test]
fn tolerance_keeps_the_layout_of_its_mode() {
    check(tolerant(Mode::Lines, "0.1"), "AC", &[("1.0 2.0\n", "1.05 2 \r\n")]);
    check(tolerant(Mode::Lines, "0.1"), "PE", &[("1.0 2.0\n", "1.05\n2\n")]);
    check(tolerant(Mode::Exact, "0.1"), "AC", &[("1.0 2.0\n", "1.05 2\n")]);
    check(tolerant(Mode::Exact, "0.1"), "PE", &[("1.0 2.0\n", "1.05 2")]);
}

#[test]
fn icpc_follows_its_specification() {
    let rule = icpc("float_tolerance 1e-6");
    check(rule, "AC", &[("1000000000", "1000000001"), ("inf nan", "INF NaN"), ("0", "-0.0")]);
    check(rule, "WA", &[("16", "0x10"), ("1", "1e"), ("inf", "infinity"), ("1", "nan")]);
    check(icpc(""), "WA", &[("1", "1.0"), ("é", "É")]);
    check(icpc("case_sensitive"), "WA", &[("a", "A")]);
    check(icpc("float_relative_tolerance 0.5"), "WA", &[("0", "0.1"), ("1", "2")]);
    check(icpc("float_absolute_tolerance 0.5"), "WA", &[("100", "101")]);
}

#[test]
fn tokens_and_blanks_may_outgrow_the_buffer() {
    for length in [PIECE - 1, PIECE, 2 * PIECE + 1] {
        let (long, blanks) = ("7".repeat(length), " ".repeat(length));
        for rule in [LINES, UNORDERED, tolerant(Mode::Lines, "1")] {
            assert_eq!(verdict(rule, format!("{long}\n1"), format!("{long}{blanks}\n1")), "AC");
            assert_eq!(verdict(rule, format!("{long} 1"), format!("{long}{blanks}1")), "PE");
            assert_eq!(verdict(rule, format!("{long} 1"), format!("{long}1")), "WA");
            assert_eq!(verdict(rule, format!("x{long}1.0"), format!("x{long}1.1")), "WA");
        }
        assert_eq!(verdict(UNORDERED, format!("{long}\n1"), format!("1\n{long}{blanks}")), "AC");
    }
}

#[test]
fn tiny_streams_take_two_reads() {
    let (mut expected, mut actual) = (Awkward::new(b"42\n", 99), Awkward::new(b"42\r\n", 99));
    assert_eq!(compare(&LINES, &mut expected, &mut actual).unwrap(), None);
    assert_eq!((expected.reads, actual.reads), (2, 2));
}
