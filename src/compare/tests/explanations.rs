use super::*;

#[test]
fn messages_say_where_and_what() {
    for (rule, expected, actual, wanted) in [
        (LINES, "a\nb\nc 12\n", "a\nb\nc 13\n", r#"line 3, column 4: expected "12", got "13""#),
        (LINES, "éé", "éè", r#"line 1, column 2: expected "éé", got "éè""#),
        (LINES, "1\n2\n", "1\n", r#"line 2, column 1: output ended early, expected "2""#),
        (LINES, "1\n", "1\n\n2\n", r#"line 3, column 1: extra output "2""#),
        (LINES, "1\n", "", "no output at all"),
        (LINES, "1 2", "1\n2", r#"line 1, column 2: expected "2", got the end of the line"#),
        (LINES, "1\n2", "1 2", r#"line 1, column 3: expected the end of the line, got "2""#),
        (LINES, "1 2", "1\t2", r#"line 1, column 2: expected " 2", got "\t2""#),
        (EXACT, "1\n", "1\r\n", r#"line 1, column 2: expected "\n", got "\r\n""#),
        (TOKENS, "a", "\x1b\u{a0}", r#"line 1, column 1: expected "a", got "\u{1b}\u{a0}""#),
        (UNORDERED, "a\nb\nc", "c\nx\na", r#"line 2, column 1: extra line "x", missing line "b""#),
        (UNORDERED, "a\nb", "b\na\nb\r\n", r#"line 3, column 1: extra line "b""#),
        (any_case(LINES), "Éa B", "éA C", r#"line 1, column 4: expected "B", got "C""#),
        (UNORDERED, "a\nb\n", "a\n", r#"line 2, column 1: missing line "b""#),
        (
            tolerant(Mode::Tokens, "1e-6"),
            "2.5",
            "2.5002",
            r#"line 1, column 4: expected "2.5", got "2.5002", off by 2e-4"#,
        ),
    ] {
        assert_eq!(run(rule, expected, actual).unwrap().message, wanted);
    }
}

#[test]
fn hints_name_the_cause() {
    for (rule, expected, actual, wanted) in [
        (LINES, "1 2", "1  2", "spacing"),
        (Rule::cms(), "1 2", "1\n2", "spacing"),
        (LINES, "1\n2", "1\r2", "lone CR"),
        (LINES, "YES", "Yes", "letter case"),
        (LINES, "5\n", "Enter n: 5\n", "prompt"),
        (TOKENS, "5\n", "First?\nSecond?5\n", "prompt"),
        (LINES, "Sum: 3\n", "Two numbers: Sum: 3\n", "prompt"),
        (LINES, "The sum is 3\n", "The numbers? The sum is 3\n", "prompt"),
        (UNORDERED, "да\nнет", "Нет\nДа", "letter case differs; to accept that, try --ignore-case"),
        (EXACT, "1\n", "1\r\n", "has CRLF"),
        (EXACT, "1\r\n", "1\n", "has LF"),
        (EXACT, "1\n", "1 \n", "trailing blanks"),
        (EXACT, "1\n", "1", "last newline"),
        (EXACT, "1\n", "1\n\n", "extra newline"),
        (LINES, "1", "\u{feff}1", "the output starts with a byte order mark"),
        (LINES, "\u{feff}1", "1", "the expected output starts with a byte order mark"),
        (LINES, "1 2", "1\u{a0}2", "no-break space"),
        (LINES, "ab\n", "ab\0\n", "NUL"),
        (LINES, "1\n", "1\0\n\0", "UTF-16"),
        (LINES, "1\n2\n", "2\n1\n", "another order"),
        (LINES, "0.5", "0.50", "written differently; to accept that, try --tolerance"),
        (LINES, "0.333333", "0.3333", "rounded; to accept that, try --tolerance"),
        (tolerant(Mode::Tokens, "1e-9"), "0.333333", "0.3333", "how many digits"),
    ] {
        let hint = hints(rule, expected, actual);
        assert!(hint.contains(wanted), "{expected:?} {actual:?}: {hint:?}");
    }
}

#[test]
fn hints_do_not_mislead() {
    for (expected, actual) in
        [("5", "6"), ("5000000000", "5000000001"), ("a: a", "b: a"), ("1", "")]
    {
        assert_eq!(hints(LINES, expected, actual), "", "{expected:?} {actual:?}");
    }
    assert!(!hints(LINES, "5", "05").contains("--tolerance"));
}

#[test]
fn excerpts_keep_terminators_and_escape_bad_bytes() {
    let found = run(LINES, "1\n2\n3\n4\n5\n6\n7\n8\n", b"1\n2\r\n3\n\xff\n5").unwrap();
    assert_eq!((found.expected.first_line, &*found.expected.text), (2, "2\n3\n4\n5\n6\n7\n"));
    assert_eq!((found.actual.first_line, &*found.actual.text), (2, "2\r\n3\n\\xFF\n5"));
}

#[test]
fn long_lines_share_one_window() {
    let (long, half) = ("é".repeat(40_000), "é".repeat(30));
    let text = |middle| format!("short\n\n{long}{middle}{long}\r\n");
    let found = run(LINES, text('a'), text('b')).unwrap();
    assert_eq!((found.line, found.column), (3, 40_001));
    assert_eq!(found.expected.text, format!("…\n\n…{half}a{}…\r\n", &half[2..]));
    assert_eq!(found.actual.text, found.expected.text.replace('a', "b"));
    assert!(found.message.contains("éb") && found.message.len() < 150, "{}", found.message);
}

#[test]
fn an_odd_line_is_named_among_more_than_can_be_tracked() {
    let lines = |range: std::ops::Range<u32>| range.map(|n| format!("{n}\n")).collect::<String>();
    let (expected, actual) = (lines(0..130_000), lines(0..110_000));
    let found = compare(&UNORDERED, &mut Cursor::new(expected), &mut Cursor::new(actual));
    let message = found.unwrap().unwrap().message;
    assert!(message.contains("missing line \"11"), "{message}");
}
