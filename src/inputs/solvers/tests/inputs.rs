//! What the solvers and the validators accept, and what they say about the rest.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{builtin, seeded};
use crate::inputs::solvers::BUILTINS;

#[test]
fn loose_layout_is_solved_but_not_valid() {
    let cases = [
        ("2\r\n1 2\r\n3 4\r\n", r#"line 1: expected the end of the line, found "\r""#),
        ("2\n1\t2\n3\t4\n", r#"line 2: expected a space, found "\t""#),
        ("2\n1\u{a0}2\n3 4\n", r#"line 2: expected a space, found "\u{a0}""#),
        ("2\n1\n2\n3 4\n", "line 2: expected a space, found the end of the line"),
        ("2\n1 2 \n3 4\n", "line 2: expected the end of the line, found a space"),
        ("2\n1 2\n3 4", "line 3: expected the end of the line, found the end of the input"),
        ("2\n1 2\n3 4\n\n", "line 4: expected the end of the input, found the end of the line"),
        ("2\n01 2\n3 4\n", r#"line 2: expected an array value without leading zeros, found "01""#),
        (
            "2\n1  2\n3 4\n",
            "line 2: expected an array value (an integer from 0 to 200), found a space",
        ),
        (
            "\u{feff}2\n1 2\n3 4\n",
            r#"line 1: expected the size n (an integer from 2 to 100), found "\u{feff}""#,
        ),
    ];
    for (input, message) in cases {
        assert_eq!(
            builtin("1981").solve(input.as_bytes(), None).as_deref(),
            Ok("3\n"),
            "{input:?}"
        );
        assert_eq!(builtin("1981").validate(input.as_bytes()).unwrap_err().to_string(), message);
    }
}

#[test]
fn bad_content_is_explained_by_solver_and_validator() {
    let value = "an array value (an integer from 0 to 200)";
    let steps = "the number of steps D (an integer from 1 to 1000000000)";
    let map_row = "a map row (2 characters, each 'P', 'K' or '.')";
    let cases = [
        ("1981", "", 1, "the size n (an integer from 2 to 100)", "the end of the input"),
        ("1981", "2\n1 2\n", 2, value, "the end of the input"),
        ("1981", "2\n201 2\n3 4\n", 2, value, r#""201""#),
        ("1981", "2\n1 2\n-3 4\n", 3, value, r#""-3""#),
        ("1981", "2\n1\x1b[0m 2\n3 4\n", 2, value, r#""1\u{1b}[0m""#),
        ("1981", "2\n1 2\n3 4\n5\n", 4, "the end of the input", r#""5""#),
        ("2842", "2\nPK.\n..\n", 2, map_row, r#""PK.""#),
        ("2842", "2\nPK\n.x\n", 3, map_row, r#"".x""#),
        ("2842", "2\nPK\n.P\n", 3, "exactly one 'P' in the map", "a second one"),
        ("2842", "2\n.K\n..\n", 3, "exactly one 'P' in the map", "none"),
        ("2842", "2\nP.\n..\n", 3, "at least one 'K' in the map", "none"),
        ("2842", "2\nPK\n..\n0 1\n1 1\n", 4, "a height (an integer from 1 to 1000000)", r#""0""#),
        ("12850", "4294967297\n", 1, steps, r#""4294967297""#),
        ("12850", "123456789012345678901234567890\n", 1, steps, r#""123456789012345678901234"..."#),
    ];
    for (problem, input, line, expected, found) in cases {
        let message = format!("line {line}: expected {expected}, found {found}");
        assert_eq!(
            builtin(problem).solve(input.as_bytes(), None).unwrap_err().to_string(),
            message
        );
        assert_eq!(builtin(problem).validate(input.as_bytes()).unwrap_err().to_string(), message);
    }
}

/// Whatever is valid must be solved, and an error must be one short, printable line.
fn assert_handled(input: &[u8]) {
    for problem in &BUILTINS {
        if let Err(error) = problem.solve(input, None) {
            let message = error.to_string();
            assert!(message.len() < 400 && !message.contains(char::is_control), "{message:?}");
            assert!(problem.validate(input).is_err());
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn arbitrary_bytes_are_handled(input: Vec<u8>) {
        assert_handled(&input);
    }

    #[test]
    fn damaged_inputs_are_handled(problem in 0..BUILTINS.len(), seed: u64, place: Index, byte: u8) {
        let mut input = BUILTINS[problem].generate(seed, 2).into_bytes();
        let place = place.index(input.len());
        assert_handled(&input[..place]);
        input[place] = byte;
        assert_handled(&input);
    }

    #[test]
    fn blanks_do_not_change_the_answer(
        problem in 0..BUILTINS.len(),
        seed: u64,
        blank in select(&["\t", "\r\n", " \n\n", "\u{a0}", "\u{3000}"][..]),
    ) {
        let problem = &BUILTINS[problem];
        let input = problem.generate(seed, 3);
        let pasted = format!("\u{feff}{}", input.replace([' ', '\n'], blank));
        prop_assert_eq!(problem.solve(pasted.as_bytes(), None), problem.solve(input.as_bytes(), None));
    }
}
