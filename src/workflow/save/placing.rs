//! Finds a folder and a name under which a problem reads a new test as hidden, and in a group.
//!
//! Only a format's loader knows that. So the input is written for a moment, and the problem is
//! read again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::groups::Fit;
use super::{NewTest, Place};
use crate::base::failure::Failure;
use crate::base::finding::{Finding, FindingCode};
use crate::base::{paths, text};
use crate::problem::{self, Package, Scoring, Test};

/// A problem as it will be with the new test.
pub struct Placed {
    pub place: Place,
    pub package: Arc<Package>,
    pub index: usize,
    /// As programs will get it.
    pub input: Vec<u8>,
}

impl Placed {
    pub fn test(&self) -> &Test {
        &self.package.tests[self.index]
    }
}

/// `None` if the problem reads no test from the `folder` that the user chose.
pub fn find(
    before: &Package,
    folder: Option<&Path>,
    test: &NewTest,
    fit: &Fit,
) -> Result<Option<Placed>, Failure> {
    let with_input = || before.tests.iter().filter(|it| it.starts_program());
    let hidden = with_input().rfind(|it| !it.visible);
    let (mut visible, mut refusal) = (None, None);
    let mut neighbours: Vec<_> = fit.met.iter().rev().map(|it| Some(it.neighbour)).collect();
    neighbours.extend(neighbours.is_empty().then(|| hidden.or(with_input().next_back())));
    for place in neighbours.into_iter().flat_map(|it| candidates(before, it, folder, test.prefix)) {
        match try_place(before, place, test, fit)? {
            Some(Ok(placed)) if !placed.test().visible => return Ok(Some(placed)),
            Some(Ok(placed)) => drop(visible.get_or_insert(placed)),
            Some(Err(reason)) => drop(refusal.get_or_insert(reason)),
            None => {}
        }
    }
    let reason = match (visible, refusal) {
        (Some(placed), _) if hidden.is_none() || folder.is_some() => return Ok(Some(placed)),
        (_, Some(reason)) => reason,
        (Some(placed), None) => format!(
            "students would see it as {}. Narrow `visible` in problem.toml",
            placed.test().name
        ),
        (None, None) if folder.is_some() => return Ok(None),
        (None, None) => {
            format!("a problem in the {} format reads no new test from its folder", before.format)
        }
    };
    Err(Failure::problem(reason))
}

/// Beside `neighbour` and else in the format's usual folder. A group's pattern that does not match
/// the usual name may match one that starts like the neighbour's.
fn candidates(
    package: &Package,
    neighbour: Option<&Test>,
    folder: Option<&Path>,
    prefix: &str,
) -> Vec<Place> {
    let (usual, answer_extension) =
        if package.is_plain() { ("tests", "out") } else { ("data/secret", "ans") };
    let beside = neighbour
        .and_then(|it| folder_of(package, it))
        .filter(|it| package.is_plain() || !it.ends_with("data/sample"));
    let mut folders = match folder {
        Some(folder) => vec![folder.to_owned()],
        None => Vec::from_iter(beside.into_iter().chain([package.root.join(usual)])),
    };
    folders.dedup();
    let stem =
        neighbour.and_then(|it| it.name.rsplit('/').next()).filter(|it| !it.starts_with(prefix));
    let alike =
        stem.map(|it| format!("{}-{prefix}", it.split(&format!("-{prefix}")).next().unwrap_or(it)));
    let prefixes = [Some(prefix), alike.as_deref()].into_iter().flatten();
    let places =
        folders.iter().flat_map(|folder| prefixes.clone().map(|it| Place::new(folder, it)));
    places.map(|place| Place { answer_extension, ..place }).collect()
}

/// The nearest folder that holds a test's input and answer, and is not that test's alone.
fn folder_of(package: &Package, test: &Test) -> Option<PathBuf> {
    if test.lies_in_settings() {
        return None;
    }
    let own = test.name.rsplit('/').next();
    let is_shared = |folder: &&Path| {
        let is_own = own == Some(&text::file_name(folder))
            && test.input.path.file_stem() != folder.file_name();
        test.answer.path.starts_with(folder) && !is_own
    };
    let folder = test.input.path.ancestors().skip(1).find(is_shared)?;
    let is_tidy = folder != package.root || test.input.path.parent() == Some(folder);
    (is_tidy && folder.starts_with(&package.root)).then(|| folder.to_owned())
}

/// `None` if the problem does not read it there, and otherwise what it becomes or why it must not.
fn try_place(
    before: &Package,
    place: Place,
    new: &NewTest,
    fit: &Fit,
) -> Result<Option<Result<Placed, String>>, Failure> {
    let trial = place.write(new.input, &[], None)?;
    let found = problem::discover_with(
        std::slice::from_ref(&before.root),
        encoding_rs::UTF_8,
        &before.stand_ins,
    );
    let Some(after) = found.into_iter().flatten().find(|it| it.root == before.root) else {
        return Ok(None);
    };
    let is_new = |path: &Path| {
        path.file_name() == trial.files[0].file_name() && paths::is_same(path, &trial.files[0])
    };
    let Some(index) = after.tests.iter().position(|test| is_new(&test.input.path)) else {
        return Ok(None);
    };
    let test = &after.tests[index];
    if let Some(group) = test.constraints.iter().find(|it| fit.unmet.contains(&it.name.as_str())) {
        return Ok(Some(Err(format!(
            "{} would be in group `{}`, whose constraints it breaks",
            test.name, group.name
        ))));
    }
    if new.model.stated_points.is_none()
        && !fit.can_be_listed
        && matches!(&after.worth.scoring, Scoring::Groups(groups, _) if !groups.iter().any(|it| it.tests.contains(&index)))
    {
        let pattern = format!("{}*", test.name.trim_end_matches(|c: char| c.is_ascii_digit()));
        return Ok(Some(Err(format!(
            "{} would be in no group. Add \"{pattern}\" to a group's `tests` in problem.toml",
            test.name
        ))));
    }
    let is_new_error = |it: &&Finding| {
        let is_known = before.findings.iter().any(|old| old.code == it.code && old.path == it.path);
        let is_mended_later = match it.code {
            FindingCode::PointsUnread => new.model.stated_points.is_some(),
            FindingCode::UngroupedTest => fit.can_be_listed,
            code => matches!(code, FindingCode::MissingAnswer | FindingCode::UnfinishedTest),
        };
        it.is_error() && !is_known && !is_mended_later
    };
    if let Some(error) = after.findings.iter().find(is_new_error) {
        return Ok(Some(Err(format!("it would break the problem: {error}"))));
    }
    let mut input = Vec::new();
    after.data(&test.input).copy_to(&mut input)?;
    Ok(Some(Ok(Placed { place, package: after, index, input })))
}
