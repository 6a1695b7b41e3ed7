//! Generated inputs are valid, varied and repeatable.

use std::collections::HashSet;

use proptest::prelude::*;

use super::{builtin, seeded};
use crate::inputs::solvers::BUILTINS;

#[test]
fn seeds_give_different_inputs_even_at_size_one() {
    for problem in &BUILTINS {
        let inputs: HashSet<_> = (0..100).map(|seed| problem.generate(seed, 1)).collect();
        assert_eq!(inputs.len(), 100, "{}", problem.name);
    }
}

#[test]
fn sizes_run_from_tiny_to_the_limit() {
    let first_number = |problem, size| -> u32 {
        builtin(problem).generate(0, size).lines().next().unwrap().parse().unwrap()
    };
    for (problem, tiny, limit) in [("1981", 3, 100), ("2842", 3, 50), ("12850", 100, 1_000_000_000)]
    {
        assert!(first_number(problem, 1) <= tiny);
        assert_eq!(first_number(problem, 100), limit);
    }
}

#[test]
fn a_seed_always_means_the_same_input() {
    assert_eq!(builtin("1981").generate(1, 1), "3\n79 95 190\n187 95 78\n129 40 113\n");
    assert_eq!(builtin("2842").generate(1, 1), "3\n...\nKK.\nPK.\n7 6 6\n3 5 6\n5 5 4\n");
    assert_eq!(builtin("12850").generate(1, 1), "39\n");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn generated_inputs_are_valid(seed: u64, size in prop_oneof![4 => 0..=5_u8, 1 => any::<u8>()]) {
        for problem in &BUILTINS {
            prop_assert_eq!(problem.validate(problem.generate(seed, size).as_bytes()), Ok(()));
        }
    }
}
