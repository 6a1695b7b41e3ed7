//! Tells a contestant what a pass on the samples leaves open.

use std::path::Path;

use crate::base::paths;
use crate::base::units::ByteSize;
use crate::problem::{Package, Source, Test};

/// More tests, or larger ones, were made to test with.
const MOST_SAMPLES: usize = 10;
const LARGEST_SAMPLE: ByteSize = ByteSize::kib(4);
/// The bound that statements most often have.
const USUAL_BOUND: u32 = 200_000;

/// The note for a submission that has passed every test. `None` unless those are only samples.
pub fn after_samples(package: &Package, submission: &Source) -> Option<String> {
    let source = submission.path()?;
    let folder = |path: &Path| Path::new(".").join(path).parent().map(Path::to_owned);
    // A file such as input1.txt does not say that it is a sample, but a setter keeps tests elsewhere.
    let lies_beside = |test: &Test| {
        folder(&test.input.path).zip(folder(source)).is_some_and(|(a, b)| paths::is_same(&a, &b))
    };
    let size = |test: &Test| package.data(&test.input).size();
    let is_sample =
        |test: &Test| test.is_model() && !test.has_table && size(test) <= LARGEST_SAMPLE;
    let tests = &package.tests;
    let has_only_samples = (1..=MOST_SAMPLES).contains(&tests.len())
        && tests.iter().all(is_sample)
        && tests.iter().any(|it| size(it) > ByteSize::default())
        && (tests.iter().all(|it| it.visible)
            || tests.iter().all(|it| !it.visible && lies_beside(it)));
    let is_a_contestants = !package.is_handout
        && package.programs.reference.is_none()
        && package.checking.interactor.is_none();
    (has_only_samples && is_a_contestants).then(|| {
        let words = ["judge", "stress", &source.to_string_lossy(), "--up-to", &USUAL_BOUND.to_string()];
        let command = Source::Command(words.map(str::to_owned).into());
        format!("only the samples were run, and they are small. To see whether it is too slow, give the statement's bound to `{command}`")
    })
}
