//! Makes a problem's tests, and their points, of what the frameworks have listed.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{UnitFile, UnitTest, UnitTests};
use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::problem::loader::MOST_POINTS;
use crate::problem::{ExitStatus, Origin, Package, Test, TestFile};

/// A test function, or one case of it, as its framework lists it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// An index of [`UnitTests::files`].
    pub file: usize,
    /// Such as `test_add`, `TestAccount.test_deposit` or `test_add[2]`.
    pub function: String,
    pub left_out: Option<LeftOut>,
    pub points: Option<f64>,
    /// Its file says that students may not see it, or else that they may.
    pub is_hidden: bool,
    pub is_shown: bool,
    pub title: Option<String>,
}

/// How a file marks a test that says nothing about a submission.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LeftOut {
    Skipped,
    ExpectedToFail,
}

impl UnitTests {
    pub(super) fn listed_in(&self, file: usize) -> impl Iterator<Item = &Listed> + Clone {
        self.listed.iter().flatten().filter(move |it| it.file == file)
    }
}

pub(super) fn add_tests(problem: &mut Package) {
    let (tests, mut findings) = (&problem.unit_tests, Vec::new());
    for (index, file) in tests.suites().filter(|_| tests.listed.is_some()) {
        let (kept, left_out): (Vec<_>, Vec<_>) =
            tests.listed_in(index).partition(|it| it.left_out.is_none());
        findings.extend(finding_of(tests, file, &kept, &left_out));
        let has_namesake = tests.suites().any(|it| it.0 != index && it.1.stem() == file.stem());
        let whole = file.name.rsplit_once('.').filter(|_| has_namesake);
        let prefix = whole.map_or(file.stem(), |it| it.0);
        problem.tests.extend(kept.iter().map(|it| test_of(file, prefix, it, &problem.root)));
    }
    problem.report_all(findings);
}

fn finding_of(
    tests: &UnitTests,
    file: &UnitFile,
    kept: &[&Listed],
    left_out: &[&Listed],
) -> Option<Finding> {
    let skipped = left_out.iter().filter(|it| it.left_out == Some(LeftOut::Skipped)).count();
    let mut names = HashSet::new();
    let is_sensible = |it: &&&Listed| it.points.is_none_or(|it| (0.0..=MOST_POINTS).contains(&it));
    Some(if let Some(again) = kept.iter().find(|it| !names.insert(&it.function)) {
        let message = format!("two of its tests are named {}", again.function);
        FindingCode::UnitTestsNotListed.at(&file.path, message).hint("Rename one.")
    } else if let Some(odd) = kept.iter().find(|it| !is_sensible(it)) {
        let message = format!("the points of {} are not from 0 to 1e9", odd.function);
        FindingCode::PointsUnread.at(&file.path, message)
    } else if skipped > kept.len() && tests.run_skipped.is_none() {
        let all = kept.len() + left_out.len();
        let message = format!("{skipped} of its {all} tests are marked as skipped");
        FindingCode::MostlySkipped.at(&file.path, message)
    } else if !left_out.is_empty() {
        let names = text::list(left_out.iter().map(|it| &it.function));
        let message = format!("marked as skipped or as failing, and so not run: {names}");
        FindingCode::UnitTestLeftOut.at(&file.path, message)
    } else if kept.is_empty()
        && file.users(&tests.files).next().is_none()
        && !file.is_provided_class()
    {
        let message = format!("{} finds no test in it", file.framework);
        let finding = FindingCode::UnitTestLeftOut.at(&file.path, message);
        finding.hint("Check the names and annotations of its tests.")
    } else {
        return None;
    })
}

fn test_of(file: &UnitFile, prefix: &str, listed: &Listed, root: &Path) -> Test {
    let (stem, function) = (file.stem(), &listed.function);
    let short = function.strip_prefix(&format!("{stem}.")).unwrap_or(function);
    let files = file.names(root);
    let mut other_names = Vec::from(files.clone());
    for name in [short, short.split('[').next().unwrap_or(short)] {
        other_names.extend(name.split('.').chain([name]).map(str::to_owned));
        other_names.extend([format!("{stem}/{name}"), format!("{stem}.{name}")]);
        other_names
            .extend(files[..2].iter().map(|it| format!("{it}::{}", name.replace('.', "::"))));
    }
    let absent = TestFile { path: file.path.clone(), origin: Origin::Absent };
    let (function, points) = (function.clone(), listed.points);
    Test {
        name: format!("{prefix}/{short}"),
        input: absent.clone(),
        answer: absent,
        visible: file.visible,
        title: listed.title.clone(),
        points,
        exit_status: Some(ExitStatus::Exactly(0)),
        unit: Some(UnitTest { file: listed.file, function, points, other_names }),
        ..Test::default()
    }
}
