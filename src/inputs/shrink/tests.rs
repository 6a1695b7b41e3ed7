use proptest::prelude::*;

use super::*;
use crate::inputs::solvers;

fn shrunk_by(workers: usize, input: &str, fails: impl Fn(&str) -> bool + Sync) -> String {
    let shrinker = Shrinker {
        workers,
        most_edits: usize::MAX,
        still_fails: &|text| fails(text).then(|| text.to_owned()),
        may_go_on: &|| true,
        on_progress: &|_| {},
    };
    shrinker.shrink(input).unwrap_or_else(|| input.to_owned())
}

fn shrunk(input: &str, fails: impl Fn(&str) -> bool + Sync) -> String {
    assert!(fails(input), "the original must fail");
    shrunk_by(1, input, fails)
}

/// Empty unless every token is a number.
fn rows(text: &str) -> Vec<Vec<i64>> {
    let row = |line: &str| line.split(' ').map(|it| it.parse().ok()).collect();
    text.lines().map(row).collect::<Option<_>>().unwrap_or_default()
}

fn line(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

fn is_list_with_negative(rows: &[Vec<i64>]) -> bool {
    matches!(rows, [count, list] if *count == [list.len() as i64] && list.iter().any(|&it| it < 0))
}

proptest! {
    #![proptest_config(crate::seeded_cases(24))]

    #[test]
    fn a_list_keeps_only_its_one_negative(
        mut list in prop::collection::vec(0..1_000_000_000i64, 40),
        at in 0..40usize,
        negative in -1_000_000_000..0i64,
    ) {
        list[at] = negative;
        let small = shrunk(&format!("40\n{}", line(&list)), |it| is_list_with_negative(&rows(it)));
        prop_assert_eq!(small, "1\n-1\n");
    }

    #[test]
    fn a_rectangle_loses_rows_and_columns(height in 1..8usize, width in 1..8usize, at in 0..64usize) {
        let mut cells = vec![3; height * width];
        cells[at % (height * width)] = 77;
        let body: String = cells.chunks(width).map(line).collect();
        let small = shrunk(&format!("{height} {width}\n{body}"), |text| {
            let rows = rows(text);
            let Some((header, grid)) = rows.split_first() else { return false };
            grid.iter().all(|row| *header == [grid.len() as i64, row.len() as i64])
                && grid.iter().flatten().any(|&it| it >= 50)
        });
        prop_assert_eq!(small, "1 1\n50\n");
    }

    #[test]
    fn two_grids_of_one_size_shrink_together(seed in 0..1000u64, size in 2..12u8) {
        let postman = solvers::named("2842").unwrap();
        let small = shrunk(&postman.generate(seed, size), |it| postman.validate(it.as_bytes()).is_ok());
        prop_assert!(small.starts_with("2\n") && small.ends_with("\n1 1\n1 1\n"), "{}", small);
    }

    #[test]
    fn the_result_does_not_depend_on_the_workers(seed in 0..1000u64) {
        let walk = solvers::named("1981").unwrap();
        let fails = |text: &str| {
            walk.validate(text.as_bytes()).is_ok() && blake3::hash(text.as_bytes()).as_bytes()[0] < 40
        };
        let input = walk.generate(seed, 2);
        prop_assert_eq!(shrunk_by(1, &input, fails), shrunk_by(3, &input, fails));
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn any_text_shrinks_to_an_end_and_never_grows(
        input in "(( ?([0-4]|-[1-3]|[.é#]{1,3}|0.5|01|-?170141183460469231731687303715884105727)){0,4}\n){0,7}",
        share in any::<u8>(),
    ) {
        let small = shrunk_by(1, &input, |it| blake3::hash(it.as_bytes()).as_bytes()[0] < share / 4);
        prop_assert!(Document::parse(&small).weight() <= Document::parse(&input).weight());
    }
}

#[test]
fn marks_that_must_stay_are_moved_with_their_heights() {
    let moved = "2\nP.\n.K\n1 2\n4 9\n";
    assert_eq!(shrunk_by(1, "3\nP..\n...\n..K\n1 2 3\n4 5 6\n7 8 9\n", |it| it == moved), moved);
}

#[test]
fn uneven_cases_are_dropped_with_their_count() {
    let small = shrunk("3\n2\n5 6\n4\n1 -8 2 3\n3\n7 7 7\n", |text| {
        let rows = rows(text);
        let Some((count, cases)) = rows.split_first() else { return false };
        let is_list = |case: &[Vec<i64>]| matches!(case, [n, list] if *n == [list.len() as i64]);
        *count == [cases.len() as i64 / 2]
            && cases.chunks(2).all(is_list)
            && cases.chunks(2).any(is_list_with_negative)
    });
    assert_eq!(small, "1\n1\n-1\n");
}

#[test]
fn a_tree_loses_its_leaves() {
    let small = shrunk("7\n1 2\n2 3\n3 4\n3 5\n5 6\n6 7\n", |text| {
        let rows = rows(text);
        let Some((count, edges)) = rows.split_first() else { return false };
        let joins_next = |(edge, next): (&Vec<i64>, i64)| matches!(edge[..], [from, to] if to == next && (1..to).contains(&from));
        *count == [edges.len() as i64 + 1]
            && edges.len() > 1
            && edges.iter().zip(2..).all(joins_next)
    });
    assert_eq!(small, "3\n1 2\n1 3\n");
}

#[test]
fn a_string_keeps_the_letters_that_matter() {
    let small = shrunk(
        "11\nabracadabra\n",
        |text| matches!(text.lines().collect::<Vec<_>>()[..], [n, word] if n == word.len().to_string() && word.contains("ca")),
    );
    assert_eq!(small, "2\nca\n");
}

#[test]
fn nothing_is_tried_once_the_time_is_up() {
    let shrinker = Shrinker {
        workers: 2,
        most_edits: usize::MAX,
        still_fails: &|_| Some(()),
        may_go_on: &|| false,
        on_progress: &|()| {},
    };
    assert_eq!(shrinker.shrink("3\n1 2 3\n"), None);
}

#[test]
fn a_limit_on_edits_stops_at_the_same_place_for_any_number_of_workers() {
    let input = Vec::from_iter((100..300).map(|it| it.to_string())).join(" ");
    let [few, few_in_parallel, all] =
        [(1, 40), (4, 40), (1, usize::MAX)].map(|(workers, most_edits)| {
            let shrinker = Shrinker {
                workers,
                most_edits,
                still_fails: &|text| (text.matches('7').count() >= 12).then(|| text.to_owned()),
                may_go_on: &|| true,
                on_progress: &|_| {},
            };
            shrinker.shrink(&input).unwrap()
        });
    assert_eq!(few, few_in_parallel);
    assert!(all.len() < few.len() && few.len() < input.len(), "{few}");
}
