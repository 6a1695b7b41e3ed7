use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::engine::{Ready, scoring};
use crate::problem::{Aggregation, Dependency, Fold, Group, GroupMember, LegacyGroup, Package};
use crate::problem::{GroupGrader, Scoring, Source, Test, VerdictFold};
use crate::record::Credit;

const TESTS: usize = 8;

fn groups() -> impl Strategy<Value = Scoring> {
    let aggregation =
        prop::sample::select(vec![Aggregation::All, Aggregation::Sum, Aggregation::Min]);
    let group = (prop::collection::btree_set(0..TESTS, 1..4), aggregation, any::<u8>());
    prop::collection::vec(group, 1..5).prop_map(|groups| {
        let groups =
            groups.into_iter().enumerate().map(|(index, (tests, aggregation, bits))| Group {
                name: index.to_string(),
                tests: tests.into_iter().collect(),
                points: Some(10.0),
                aggregation,
                requires: (0..index).filter(|earlier| bits >> earlier & 1 == 1).collect(),
            });
        Scoring::Groups(groups.collect(), Fold::Sum)
    })
}

fn legacy_tree() -> impl Strategy<Value = Scoring> {
    let group = |members, stops_on_reject| LegacyGroup {
        name: String::new(),
        members,
        stops_on_reject,
        grader: GroupGrader::Default {
            verdict: VerdictFold::FirstError,
            score: Fold::Sum,
            accept_if_any_accepted: !stops_on_reject,
            ignore_sample: false,
        },
        accept_score: 1.0,
        reject_score: 0.0,
        range: (0.0, 8.0),
        lower_is_better: false,
    };
    any::<[bool; 3]>().prop_map(move |[root, first, second]| {
        let part = |tests: std::ops::Range<usize>, stops| {
            GroupMember::Group(group(tests.map(GroupMember::Test).collect(), stops).into())
        };
        Scoring::Legacy(
            group(vec![part(0..3, first), GroupMember::Test(3), part(4..TESTS, second)], root)
                .into(),
        )
    })
}

fn problem() -> impl Strategy<Value = Package> {
    let dependency = prop::sample::select(vec![Dependency::MustPass, Dependency::Caps]);
    (prop_oneof![3 => groups(), 1 => legacy_tree(), 1 => Just(Scoring::default())], dependency)
        .prop_map(|(scoring, dependency)| Package {
            tests: vec![Test::default(); TESTS],
            worth: crate::problem::Worth { scoring, dependency, ..Default::default() },
            ..Package::default()
        })
}

fn outcomes() -> impl Strategy<Value = Vec<TestResult>> {
    let of = |verdict| TestResult::new("", verdict, "");
    let half = TestResult { credit: Some(Credit::Fraction(0.5)), ..of(Verdict::Wa) };
    let one = prop_oneof![5 => Just(of(Verdict::Ac)), 1 => Just(of(Verdict::Wa)), 1 => Just(of(Verdict::Tle)), 1 => Just(half)];
    prop::collection::vec(one, TESTS)
}

fn job(package: Package, stop: Stop) -> Job {
    Job { stop, ..Job::new(&Ready::for_tests(package), Source::Command(Vec::new())) }
}

/// Keeps up to `workers` tests running, and lets `choices` decide which finishes next.
fn play(
    job: &Job,
    outcomes: &[TestResult],
    workers: usize,
    choices: &[usize],
) -> (Vec<TestResult>, Vec<(usize, TestResult)>) {
    let (mut queue, mut running, mut choices) =
        (TestQueue::new(job, Vec::new()), Vec::new(), choices.iter().cycle());
    loop {
        let free = workers - running.len();
        running.extend(std::iter::from_fn(|| queue.next()).take(free));
        if running.is_empty() {
            return queue.into_results();
        }
        let turn = running.swap_remove(choices.next().unwrap() % running.len());
        queue.record(turn, outcomes[turn.test].clone());
    }
}

fn total(job: &Job, mut tests: Vec<TestResult>) -> f64 {
    scoring::score(job.problem.scoring(), &mut tests, &|_, _, _| unreachable!())
        .unwrap()
        .total
        .unwrap()
}

proptest! {
    #![proptest_config(crate::seeded_cases(1000))]
    #[test]
    fn results_do_not_depend_on_the_order_in_which_tests_finish(
        package in problem(),
        outcomes in outcomes(),
        stop in 0..4usize,
        tries_skipped_tests: bool,
        first in prop::collection::btree_set(0..TESTS, 0..3),
        (workers, choices) in (2..=TESTS, prop::collection::vec(0..TESTS, 1..16)),
    ) {
        let at_timeout = Stop::After(Arc::new(|test| test.verdict == Verdict::Tle));
        let stop = [Stop::Never, Stop::WhereScoreIsSettled, Stop::at_first_failure(), at_timeout][stop].clone();
        let job = Job { tries_skipped_tests, first: Vec::from_iter(first), ..job(package, stop) };
        prop_assert_eq!(play(&job, &outcomes, workers, &choices), play(&job, &outcomes, 1, &[0]));
    }

    #[test]
    fn skipping_never_changes_the_score(package in problem(), outcomes in outcomes(), settles: bool) {
        let job = job(package, if settles { Stop::WhereScoreIsSettled } else { Stop::Never });
        let (results, _) = play(&job, &outcomes, 1, &[0]);
        let has_failure = |tests: &[TestResult]| tests.iter().any(|test| test.verdict.is_failure());
        prop_assert_eq!(has_failure(&results), has_failure(&outcomes));
        prop_assert_eq!(total(&job, results), total(&job, outcomes));
    }
}
