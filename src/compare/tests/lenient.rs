use super::verdicts::check;
use super::*;
use crate::base::failure::Blame;
use crate::compare::stream::PIECE;

#[track_caller]
fn against(rule: Rule, answer: &str, accepted: &[&str], rejected: &[&str]) {
    for (wanted, outputs) in [("AC", accepted), ("WA", rejected)] {
        check(rule, wanted, &outputs.iter().map(|output| (answer, *output)).collect::<Vec<_>>());
    }
}

#[test]
fn numbers_overlooks_text_but_no_wrong_value() {
    against(
        NUMBERS,
        "7\n",
        &["Enter 2 numbers: The sum is 7.", "7.0", "+07", "x1 = 7cm", "0.7e1", "So...7", "和是7"],
        &["17", "-7", "3 4 7", "seven", "", "7 7", "x7", "7.5", ".7", "\u{2212}7", "7e1", "2: 7"],
    );
    against(NUMBERS, "7", &["Is 7 right? 7", "Got 7. Again?"], &["Enter 7: 8", "Enter 2\n> 7"]);
    against(NUMBERS, "3 4", &["3,4", "3-4", "(3; 4)"], &["3 -4", "3.4", "4 3", "34"]);
    against(NUMBERS, "Case 1: 7", &["Enter 2 numbers: Case 1: 7", "1 7"], &["Case 2: 7", "7"]);
    against(NUMBERS, "It is 10:30", &["It is 10:30"], &["It is 11:30"]);
}

#[test]
fn numbers_within_a_tolerance() {
    let rule = tolerant(Mode::Numbers, "1e-3");
    against(rule, "mean 2.5", &["2.501", "Mean: 2.4975."], &["2.503", "nan"]);
    against(rule, "5000", &["5000.4"], &["5001"]);
}

#[test]
fn long_prompts_and_numbers_are_followed() {
    let (zeros, digits) = ("0 ".repeat(300), "7".repeat(2 * PIECE));
    let echoed =
        [format!("Input {zeros}: {zeros}"), format!("All {zeros}:"), "Not 0: 0\n".repeat(300)];
    against(NUMBERS, &zeros, &echoed.each_ref().map(String::as_str), &[&zeros[2..]]);
    for rule in [NUMBERS, CONTAINS] {
        against(rule, &digits, &[&format!("= {digits}.")], &[&format!("8{}", &digits[1..])]);
    }
}

#[test]
fn contains_needs_whole_words_and_numbers_in_order() {
    against(
        CONTAINS,
        "7\n",
        &["sum = 7", "is 7.", "3-7", "(+7)", "和是7"],
        &["sum = 17", "-7", "7.5", "0.7", "7th", "x7", "a_7", "v1.7", "7e3", ""],
    );
    against(CONTAINS, "-7", &["x=-7"], &["7", "3-7", "-77"]);
    against(
        CONTAINS,
        " is even \r\n\r\nbye\n",
        &["4 is even; bye!"],
        &["bye is even", "is evens bye"],
    );
    against(CONTAINS, "a a b\na", &["a a a b a"], &["a a a b"]);
    against(any_case(CONTAINS), "Ответ ς", &["ОТВЕТ Σ"], &["ОТВЕТЫ Σ"]);
}

#[test]
fn a_pattern_is_found_anywhere() {
    against(REGEX, "sum is \\d+\r\n", &["The sum is 42!"], &["The Sum is 42", "sum is x"]);
    against(REGEX, "^7$\n", &["7", "7\n"], &["17\n", "x\n7\n", "7\n\n"]);
    against(REGEX, "a\n\n", &["a\n"], &["a"]);
    against(any_case(REGEX), r"É\D", &["éx"], &["é1"]);
    assert_eq!(verdict(REGEX, "ok", b"\xff ok"), "AC");
}

#[test]
fn an_answer_that_tests_nothing_is_the_problems_fault() {
    let long = "word ".repeat(60_000);
    for (rule, answer, wanted) in [
        (NUMBERS, "no x1", "empty output"),
        (CONTAINS, " \n\n", "empty output"),
        (CONTAINS, &long, "too long"),
        (REGEX, "\n", "empty output"),
        (REGEX, r"\d*|yes", "empty output"),
        (REGEX, "sum (is", "unclosed group"),
        (REGEX, r"((\w{99}){99}){99}", "size limit"),
    ] {
        let failure = compare(&rule, &mut Cursor::new(answer), &mut Cursor::new("1")).unwrap_err();
        assert!(
            failure.blame == Blame::Problem && failure.to_string().contains(wanted),
            "{failure}"
        );
    }
}

#[test]
fn messages_say_where_and_what() {
    for (rule, expected, actual, wanted) in [
        (NUMBERS, "2", "Enter 2 numbers: 5.", r#"1, column 18: expected "2", got "5""#),
        (
            NUMBERS,
            "Case 1: 7",
            "Case 1: 8",
            r#"1, column 9: expected "7" as number 2 of 2, got "8""#,
        ),
        (NUMBERS, "Case 1: 7", "Case 1: 7\n9", r#"2, column 1: extra number "9""#),
        (NUMBERS, "7", "none\n", r#"1, column 5: the output has no more numbers, expected "7""#),
        (
            tolerant(Mode::Numbers, "0"),
            "0.5",
            "0.75",
            r#"1, column 1: expected "0.5", got "0.75", off by 0.25"#,
        ),
        (CONTAINS, "Yes", "No", r#"1, column 1: the output does not contain "Yes""#),
        (CONTAINS, "a\nb", "b a", r#"1, column 4: the output from here on does not contain "b""#),
        (
            any_case(CONTAINS),
            "Sum is 7",
            "Sum what?\nSUM is 8",
            r#"2, column 8: the output does not contain "Sum is 7"; the nearest is "SUM is 8""#,
        ),
        (
            REGEX,
            r"Sum: \d+ cm",
            "Sum: 12 mm",
            r"1, column 9: the output matches /Sum: \d+ /, but not the /cm/ that follows",
        ),
        (REGEX, r"\d", "none", r"1, column 1: nothing in the output matches /\d/"),
    ] {
        assert_eq!(run(rule, expected, actual).unwrap().message, format!("line {wanted}"));
    }
}

#[test]
fn hints_name_the_cause() {
    for (rule, expected, actual, wanted) in [
        (NUMBERS, "7", "3 + 4 = 7", "too many numbers"),
        (NUMBERS, "1000.5", "1,000.5", "comma"),
        (NUMBERS, "7", "sum7", "after a letter"),
        (NUMBERS, "0.3333", "0.333", "try --tolerance"),
        (NUMBERS, "Enter 2 numbers: 7", "7", "take prompts out of the answer"),
        (CONTAINS, "a\nb", "b a", "too early"),
        (CONTAINS, "7", "17", "part of a longer"),
        (CONTAINS, "sum: 7", "sum:7", "spacing"),
        (CONTAINS, "Yes", "YES", "letter case"),
        (CONTAINS, "\u{feff}Yes", "Yes", "byte order mark"),
        (REGEX, "yes", "YES", "letter case"),
        (REGEX, "^7$", "Sum:\n7\n", "(?m)"),
        (REGEX, "1+1", "1+1", "plain text"),
    ] {
        let said = hints(rule, expected, actual);
        assert!(said.contains(wanted), "{expected:?} {actual:?}: {said:?}");
    }
    for rule in [NUMBERS, CONTAINS, REGEX] {
        assert_eq!(hints(rule, "is 7", "is 8"), "");
    }
}
