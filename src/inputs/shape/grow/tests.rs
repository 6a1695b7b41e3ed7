use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;

const N: usize = 40;

fn up_to(count: u64) -> Bounds {
    Bounds { counts: Some(count), ..Bounds::default() }
}

/// Each input that is no guess, by the likeliest reading.
fn grown_within(samples: &[&str], bounds: &Bounds) -> Vec<String> {
    let plan = &Plan::all(samples)[0];
    let mut variants = plan.variants(bounds, Spread::Distinct, 5);
    variants.retain(|it| it.guess.is_none());
    let sizes = &plan.largest(bounds, None);
    variants.into_iter().map(|variant| Recipe { plan, bounds, sizes, variant }.input()).collect()
}

fn numbers(input: &str) -> Vec<Vec<usize>> {
    input.lines().map(|it| it.split(' ').map(|it| it.parse().unwrap()).collect()).collect()
}

#[track_caller]
fn check(samples: &[&str], is_valid: impl Fn(&[Vec<usize>]) -> bool) -> Vec<Vec<Vec<usize>>> {
    let inputs =
        Vec::from_iter(grown_within(samples, &up_to(N as u64)).iter().map(|it| numbers(it)));
    assert_eq!(inputs.iter().find(|it| !is_valid(it)), None);
    inputs
}

fn is_connected(edges: &[Vec<usize>]) -> bool {
    let mut reached = BTreeSet::from([1]);
    for edge in std::iter::repeat_n(edges, N).flatten() {
        if reached.contains(&edge[0]) || reached.contains(&edge[1]) {
            reached.extend(&edge[..2]);
        }
    }
    reached.into_iter().eq(1..=N)
}

#[test]
fn a_list_is_random_sorted_reversed_and_all_equal() {
    let inputs = check(&["\u{feff}5 \r\n30 10 40 10 50\r\n\r\n"], |it| {
        it[0] == [N] && it[1].len() == N && it[1].iter().all(|it| (10..=50).contains(it))
    });
    let lists: Vec<_> = inputs.iter().map(|it| &it[1]).collect();
    assert!(!lists[0].is_sorted() && lists[1].is_sorted() && lists[2].iter().rev().is_sorted());
    assert!(lists[1][0] < lists[1][N - 1] && lists[3].iter().all(|it| *it == lists[3][0]));
}

#[test]
fn a_permutation_stays_one_and_a_sorted_list_stays_sorted() {
    check(&["5\n3 1 5 2 4\n"], |it| BTreeSet::from_iter(it[1].clone()).into_iter().eq(1..=N));
    check(&["4 2\n3 8 20 31\n"], |it| it[0] == [N, 2] && it[1].is_sorted());
}

#[test]
fn ranges_and_typed_queries_stay_within_their_list() {
    let is_range = |it: &[usize]| 1 <= it[0] && it[0] <= it[1] && it[1] <= N;
    let inputs = check(&["5 3\n9 7 7 12 8\n1 3\n2 2\n4 5\n"], |it| {
        it.len() == N + 2 && it[2..].iter().all(|it| is_range(it))
    });
    assert!(inputs.iter().any(|it| it[2] == [1, N]));
    check(&["5 4\n9 7 7 12 8\n2 1 3\n1 4 60\n2 2 5\n1 1 70\n"], |it| {
        it[2..]
            .iter()
            .all(|it| if it[0] == 1 { it[1] <= N && it[2] >= 60 } else { is_range(&it[1..]) })
    });
}

#[test]
fn a_tree_is_also_a_path_and_a_star() {
    let inputs = check(&["5\n1 2\n1 3\n3 4\n3 5\n"], |it| it.len() == N && is_connected(&it[1..]));
    let degree = |input: &Vec<Vec<usize>>| {
        (1..=N).map(|vertex| input[1..].iter().filter(|it| it.contains(&vertex)).count()).max()
    };
    assert!([2, N - 1].iter().all(|&most| inputs.iter().any(|it| degree(it) == Some(most))));
    check(&["5\n1 1 2 2\n"], |it| {
        it[1].len() == N - 1 && (2..).zip(&it[1]).all(|(own, &up)| up < own)
    });
}

#[test]
fn a_graph_is_connected_and_simple() {
    check(&["3 3\n1 2 7\n2 3 9\n1 3 7\n"], |it| {
        let edges = BTreeSet::from_iter(it[1..].iter().map(|it| (it[0], it[1])));
        it[0] == [N, N]
            && edges.len() == N
            && edges.iter().all(|(a, b)| a < b)
            && is_connected(&it[1..])
    });
}

#[test]
fn test_cases_become_one_large_case() {
    check(&["2\n3 1\n7 20 7\n2 2\n9 9\n"], |it| it.len() == 3 && it[0] == [1] && it[2].len() == N);
}

#[test]
fn a_matrix_of_distances_stays_symmetric() {
    check(&["3\n0 5 9\n5 0 7\n9 7 0\n"], |it| {
        (0..N).all(|a| {
            (0..N).all(|b| it[a + 1][b] == it[b + 1][a] && (it[a + 1][b] == 0) == (a == b))
        })
    });
}

#[test]
fn a_map_keeps_its_wall_and_its_marks() {
    for input in grown_within(&["4 5\n#####\n#S..#\n#.#G#\n#####\n"], &up_to(9)) {
        let rows: Vec<_> = input.lines().skip(1).collect();
        assert_eq!((rows.len(), rows[0], rows[8]), (9, "#########", "#########"));
        assert!(rows.iter().all(|it| it.len() == 9 && it.starts_with('#') && it.ends_with('#')));
        assert_eq!(['S', 'G'].map(|it| input.matches(it).count()), [1, 1]);
    }
}

#[test]
fn values_grow_only_where_they_are_no_indices() {
    let bounds = Bounds { values: Some(1_000_000), ..up_to(N as u64) };
    let input = numbers(&grown_within(&["5 3\n1 3 3 2 5\n1 3\n2 2\n4 5\n"], &bounds)[0]);
    assert!(
        input[1].iter().any(|&it| it > 100_000) && input[2..].concat().iter().all(|&it| it <= N)
    );
}

#[test]
fn counts_are_capped_to_keep_an_input_small() {
    let counts = |sample, most| {
        let plan = &Plan::all(&[sample])[0];
        let sizes = plan.largest(&up_to(most), None);
        (Vec::from_iter(plan.counts(&sizes).into_iter().map(|it| it.1)), sizes.is_capped)
    };
    assert_eq!(counts("2 3\n.#.\n..#\n", 2000), (vec![2000, 2000], false));
    assert_eq!(counts("2 3\n.#.\n..#\n", 250_000), (vec![500, 500], true));
    let (list, is_capped) = counts("3\n70 10 70\n", 1 << 60);
    assert!(is_capped && (5_000_000..64_000_000 / 3).contains(&list[0]), "{list:?}");
}

#[test]
fn a_sum_is_not_grown() {
    for samples in
        [&["7 + 2\n", "8 - 4 + 1\n"][..], &["7+2*3\n"], &["3\n7 + 2\n", "5\n8 - 4 + 1\n"]]
    {
        assert!(!Plan::all(samples).iter().any(|it| it.grows(&up_to(9))), "{samples:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(150))]
    #[test]
    fn any_grown_input_has_the_layout_of_its_samples(
        samples in prop::collection::vec("[1-4]( [0-4])?\n(([0-4]|[1-4]|-?[1-9][0-9]|[0-9]\\.5|[ab#]{1,3})[ \n]){1,8}", 1..3),
        count in 1..30u64,
        values in prop::option::of(prop::sample::select(vec![1, 1000, i64::MAX as u64])),
    ) {
        let bounds = &Bounds { values, ..up_to(count) };
        for plan in &Plan::all(&Vec::from_iter(samples.iter().map(String::as_str))) {
            for variant in plan.variants(bounds, Spread::Distinct, 1) {
                let largest = plan.largest(bounds, variant.guess);
                for sizes in [&largest, &plan.small(&largest, 1), &plan.fraction(&largest, 3.0)] {
                    let recipe = Recipe { plan, bounds, sizes, variant };
                    let input = recipe.input();
                    let is_read = crate::inputs::shape::values_of(&plan.parts, &input).is_some();
                    let has_empty_list = input.contains("\n\n");
                    prop_assert!(is_read || has_empty_list, "{:?} as {:?}", input, recipe.outline());
                }
            }
        }
    }
}
