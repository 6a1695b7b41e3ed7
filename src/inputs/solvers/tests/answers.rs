//! Every algorithm gives the right answer.

use std::fs;
use std::path::Path;

use proptest::prelude::*;

use super::{GRID_PROBLEMS, builtin, lines, oracle, seeded};
use crate::inputs::solvers::{all, find};

const WINDOW_ALGORITHMS: [&str; 3] = ["two-pointers", "bisect", "best-first"];

fn assert_algorithms_give(problem: &str, input: &str, answer: u32) {
    for algorithm in WINDOW_ALGORITHMS {
        let output = builtin(problem).solve(input.as_bytes(), Some(algorithm));
        assert_eq!(output, Ok(format!("{answer}\n")), "{algorithm} on\n{input}");
    }
}

#[test]
fn problems_are_found_by_name_or_number() {
    assert_eq!(find("2842").map(|found| found.name), Some("boj-2842"));
    assert_eq!(find("boj-12850").map(|found| found.number), Some("12850"));
    assert!(find("198").is_none());
}

#[test]
fn an_unknown_algorithm_lists_the_known_ones() {
    let message = |problem| builtin(problem).solve(b"", Some("dfs")).unwrap_err().to_string();
    assert_eq!(
        message("1981"),
        r#"unknown algorithm "dfs"; choose from: two-pointers, bisect, best-first"#
    );
    assert_eq!(message("12850"), r#"unknown algorithm "dfs"; choose from: matrix-power"#);
}

#[test]
fn official_samples() {
    assert_algorithms_give(
        "1981",
        &lines("5 / 1 1 3 6 8 / 1 2 2 5 5 / 4 4 0 3 3 / 8 0 2 3 4 / 4 3 0 2 1"),
        2,
    );
    assert_algorithms_give("2842", &lines("2 / P. / .K / 2 1 / 3 2"), 0);
    assert_algorithms_give("2842", &lines("3 / P.. / .KK / ... / 3 2 4 / 7 4 2 / 2 3 1"), 2);
    assert_algorithms_give("2842", &lines("3 / K.P / ... / K.K / 3 3 4 / 9 5 9 / 8 3 7"), 5);
    assert_eq!(builtin("12850").solve(b"100000000\n", None).unwrap(), "261245548\n");
}

#[test]
fn bundled_tests_are_valid_and_answered() {
    for problem in all() {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("problems").join(problem.name).join("tests");
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let inputs: Vec<_> = paths.filter(|path| path.extension() == Some("in".as_ref())).collect();
        assert!(inputs.len() >= 20, "{} has too few tests", problem.name);
        for path in inputs {
            let input = fs::read(&path).unwrap();
            let answer = fs::read_to_string(path.with_extension("out")).unwrap();
            assert_eq!(problem.validate(&input), Ok(()), "{path:?}");
            assert_eq!(problem.solve(&input, None), Ok(answer), "{path:?}");
        }
    }
}

#[test]
fn campus_walk_matches_stepping() {
    for (steps, walks) in (1..=130).zip(oracle::closed_walks()) {
        assert_eq!(
            builtin("12850").solve(format!("{steps}").as_bytes(), None),
            Ok(format!("{walks}\n"))
        );
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn small_grids_match_the_oracle(seed: u64, size in 1..=10_u8) {
        for problem in GRID_PROBLEMS {
            let input = builtin(problem).generate(seed, size);
            assert_algorithms_give(problem, &input, oracle::narrowest_window(&input));
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Only large grids fill both halves of a row's word and make floods look for shortcuts.
    #[test]
    fn algorithms_agree_on_large_grids(seed: u64, size in 90..=100_u8) {
        for problem in GRID_PROBLEMS {
            let input = builtin(problem).generate(seed, size);
            let answer = builtin(problem).solve(input.as_bytes(), None).unwrap();
            assert_algorithms_give(problem, &input, answer.trim().parse().unwrap());
        }
    }
}
