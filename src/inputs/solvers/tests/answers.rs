//! Every algorithm gives the right answer.

use std::fs;
use std::path::Path;

use proptest::prelude::*;

use super::{GRID_PROBLEMS, builtin, oracle, seeded};
use crate::inputs::solvers::BUILTINS;

const WINDOW_ALGORITHMS: [&str; 3] = ["two-pointers", "bisect", "best-first"];

fn assert_algorithms_give(problem: &str, input: &str, answer: u32) {
    for algorithm in WINDOW_ALGORITHMS {
        let output = builtin(problem).solve(input.as_bytes(), Some(algorithm));
        assert_eq!(output, Ok(format!("{answer}\n")), "{algorithm} on\n{input}");
    }
}

#[test]
fn bundled_tests_are_valid_and_answered() {
    for problem in &BUILTINS {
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
