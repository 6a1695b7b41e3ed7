use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;

/// Many inputs like the tests, for a reference that minds the order of values or does not.
fn drawn(tests: &[&str], minds_order: bool) -> BTreeSet<String> {
    let (shapes, mut random) = (Shape::learn(tests, &|_, _| !minds_order), Random::new(1, 0));
    let draw = |nth: usize| shapes[nth % shapes.len()].draw(&mut random, &Leeway::default());
    (0..400).filter_map(draw).map(|(text, _)| text).collect()
}

fn integers(text: &str) -> Vec<i64> {
    text.split_whitespace().map(|it| it.parse().unwrap()).collect()
}

#[track_caller]
fn check(inputs: &BTreeSet<String>, all: impl Fn(&str) -> bool, some: &[&dyn Fn(&str) -> bool]) {
    assert!(inputs.len() > 20, "{inputs:?}");
    assert_eq!(inputs.iter().find(|it| !all(it)), None);
    for (nth, wanted) in some.iter().enumerate() {
        assert!(inputs.iter().any(|it| wanted(it)), "no input of kind {nth} in {inputs:?}");
    }
}

#[test]
fn numbers_that_may_change_places_share_their_signs_and_tie() {
    check(
        &drawn(&["1 2 3", "6 2 1", "-1 3 1"], false),
        |it| integers(it).len() == 3 && !it.ends_with('\n'),
        &[
            &|it| integers(it).iter().all(|&n| n < 0),
            &|it| matches!(integers(it)[..], [a, b, c] if a == b && b > c),
        ],
    );
}

#[test]
fn positive_numbers_stay_positive_and_in_their_order() {
    check(
        &drawn(&["2 4\n", "3 5\n", "7 20\n"], true),
        |it| matches!(integers(it)[..], [a, b] if 0 < a && a <= b) && it.ends_with('\n'),
        &[&|it| integers(it)[0] == integers(it)[1], &|it| integers(it)[1] > 100],
    );
}

#[test]
fn an_order_stays_if_just_one_of_many_tests_depends_on_it() {
    let tests = Vec::from_iter((10..19).map(|low| format!("{} {low}\n", 3 * low)));
    let tests = Vec::from_iter(tests.iter().map(String::as_str));
    let shapes = Shape::learn(&tests, &|example, _| example != 6);
    assert!(shapes[0].stretch_of("20 12\n").is_some());
    assert_eq!(shapes[0].stretch_of("12 20\n"), None);
}

#[test]
fn counts_count_on_one_line_or_several() {
    let counts =
        |it: &str| integers(it)[0] as usize == integers(it).len() - 1 && integers(it)[0] > 0;
    for tests in [
        ["3 5 9 14", "2 70 8"],
        ["3\n5 9 14\n", "2\n70 8\n"],
        ["3\n5\n9\n14\n", "2\n70\n8\n"],
        ["3 5 9 14", "2\n70\n8"],
    ] {
        check(
            &drawn(&tests, false),
            counts,
            &[&|it| integers(it)[0] == 1, &|it| integers(it).contains(&0)],
        );
    }
    let with_commas = drawn(&["3\n5, 9, 14\n", "2\n70, 8\n"], false);
    check(
        &with_commas,
        |it| counts(&it.replace(", ", " ")) && !it.replace(", ", "").contains(' '),
        &[],
    );
}

#[test]
fn several_cases_each_have_their_own_count() {
    let is_valid = |text: &str| {
        let lines: Vec<_> = text.lines().map(integers).collect();
        lines[0] == [lines.len() as i64 / 2]
            && lines[1..].chunks(2).all(|case| case[0] == [case[1].len() as i64])
    };
    check(
        &drawn(&["2\n3\n10 20 5\n1\n7\n", "1\n2\n40 9\n"], true),
        is_valid,
        &[&|it| it.starts_with("3\n")],
    );
}

#[test]
fn a_closing_value_comes_last_and_a_sorted_list_stays_sorted() {
    let is_closed =
        |it: &str| integers(it).iter().position(|&n| n == 0) == Some(integers(it).len() - 1);
    check(&drawn(&["5\n8\n2\n0\n", "7\n0\n"], false), is_closed, &[]);
    check(&drawn(&["5 8 2 0\n", "7 0\n"], false), is_closed, &[]);
    check(
        &drawn(&["4\n5 8 20 31\n", "3\n7 9 12\n"], true),
        |it| integers(it)[1..].is_sorted(),
        &[],
    );
}

#[test]
fn a_map_keeps_its_size_and_its_one_start() {
    let is_valid = |text: &str| {
        let (head, rows) = text.split_once('\n').unwrap();
        integers(head)[0] as usize == rows.lines().count()
            && rows.lines().all(|row| row.len() == integers(head)[1] as usize)
            && rows.matches('S').count() == 1
            && rows.chars().all(|it| "S.#\n".contains(it))
    };
    check(
        &drawn(&["2 3\nS.#\n#..\n", "3 4\n..#.\n.S..\n##..\n"], true),
        is_valid,
        &[&|it| it == "1 1\nS\n"],
    );
}

#[test]
fn text_keeps_its_alphabet_and_its_spacing() {
    check(
        &drawn(&["the quick brown fox\n", "hello world\n", "one more line\n"], true),
        |it| {
            it.trim_end()
                .split(' ')
                .all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase()))
        },
        &[&|it| !it.contains(' '), &|it| it.contains('z'), &|it| it.len() > 20],
    );
    check(
        &drawn(&["Hi  there\n", "ab cd ef\n"], true),
        |it| it.lines().count() == 1,
        &[&|it| it.contains("  ")],
    );
}

#[test]
fn commands_keep_their_words_and_arguments() {
    let is_command = |line: &str| {
        line == "pop" || line.strip_prefix("push ").is_some_and(|it| integers(it).len() == 1)
    };
    let is_valid = |text: &str| {
        let (count, rest) = text.split_once('\n').unwrap();
        count.parse() == Ok(rest.lines().count()) && rest.lines().all(is_command)
    };
    check(&drawn(&["3\npush 5\npush 17\npop\n", "2\npush 9\npop\n"], true), is_valid, &[]);
}

#[test]
fn edges_stay_a_tree() {
    let tests = ["4\n1 2\n1 3\n3 4\n", "3\n2 1\n2 3\n"];
    let shape = &Shape::learn(&tests, &|_, _| false)[0];
    assert!(
        shape.stretch_of("3\n1 2\n2 3\n").is_some() && shape.stretch_of("3\n1 2\n2 1\n").is_none()
    );
    check(&drawn(&tests, true), |it| integers(it).len() as i64 == 2 * integers(it)[0] - 1, &[]);
}

#[test]
fn operators_stay_between_numbers_and_keep_their_spelling() {
    let is_sum = |text: &str| {
        let tokens: Vec<_> = text.split_whitespace().collect();
        tokens.len() % 2 == 1
            && tokens.iter().step_by(2).all(|it| it.parse::<u64>().is_ok())
            && tokens.iter().skip(1).step_by(2).all(|it| ["plus", "minus"].contains(it))
    };
    let tests = ["7 plus 2\n", "8 minus 4 plus 1 minus 6\n", "205 plus 1234 minus 56789\n"];
    check(&drawn(&tests, true), is_sum, &[]);
}

/// Each token as `n` for a number, `w` for a word or `s` for a symbol.
fn kinds_in(text: &str) -> String {
    let kind = |token: &str| match token.parse::<i128>() {
        Ok(_) => 'n',
        _ if token.chars().any(char::is_alphanumeric) => 'w',
        _ => 's',
    };
    text.split_whitespace().map(kind).collect()
}

proptest! {
    #![proptest_config(crate::seeded_cases(60))]
    #[test]
    fn a_draw_keeps_a_cycle_of_kinds_that_all_tests_share(
        cycle in prop::sample::select(vec!["sn", "wn", "nw", "nnw", "wsn", "snn", "wwn"]),
        rounds in prop::collection::vec(1..5usize, 2..5),
        separator in prop::sample::select(vec![" ", "\n"]),
        is_validated: bool,
        seed: u64,
    ) {
        let mut random = Random::new(seed, 0);
        let first = &cycle[cycle.len() - 1..];
        let mut token = |kind| match kind {
            'n' => random.within(100..=999).to_string(),
            'w' => random.pick(&["add", "take", "keep", "of"]).to_owned(),
            _ => random.pick(&["+", "*", "="]).to_owned(),
        };
        let test = |&rounds: &usize| {
            let kinds = first.to_owned() + &cycle.repeat(rounds);
            Vec::from_iter(kinds.chars().map(&mut token)).join(separator) + "\n"
        };
        let tests: Vec<_> = rounds.iter().map(test).collect();
        let tests: Vec<_> = tests.iter().map(String::as_str).collect();
        let leeway = Leeway { is_validated, landmarks: Vec::new() };
        for shape in Shape::learn(&tests, &|_, _| false) {
            for (text, _) in (0..10).filter_map(|_| shape.draw(&mut random, &leeway)) {
                let kinds = kinds_in(&text);
                let expected = first.to_owned() + &cycle.repeat(kinds.len() / cycle.len());
                prop_assert_eq!(kinds, expected, "{:?} from {:?}", text, tests);
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]
    #[test]
    fn any_tests_fit_the_shape_that_they_give_and_so_does_every_draw(
        tests in prop::collection::vec("(([0-3]|-?[1-9][0-9]|[0-9]\\.5|[abé#]{1,3}|9{19})[ \n]){1,9}", 1..4),
        minds_order: bool,
    ) {
        let tests: Vec<_> = tests.iter().map(String::as_str).collect();
        let mut random = Random::new(7, 0);
        for shape in Shape::learn(&tests, &|_, _| !minds_order) {
            for &example in &shape.examples {
                prop_assert!(shape.stretch_of(tests[example]).is_some(), "{:?}", tests[example]);
            }
            for is_validated in [false, true] {
                let leeway = Leeway { is_validated, landmarks: vec![0, 100, i128::from(i64::MAX)] };
                let input = shape.draw(&mut random, &leeway).filter(|_| !is_validated);
                prop_assert!(input.is_none_or(|(text, _)| shape.stretch_of(&text).is_some()));
            }
        }
    }
}
