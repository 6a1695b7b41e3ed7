//! Gives a new test the `[[tests]]` table that it needs to be run and scored like its model.

use std::path::PathBuf;

use toml::{Table, Value};

use super::Saved;
use super::placing::Placed;
use crate::base::failure::Failure;
use crate::base::text;
use crate::base::units::decimal;
use crate::problem::{Package, SETTINGS_FILE, Scoring, Test};

/// The model, with the least points of any test if it is worth nothing itself, as a sample may be.
pub fn worth_something(package: &Package, model: &Test) -> Test {
    let regular = package.tests.iter().filter(|it| !it.is_bonus);
    let stated = regular.filter_map(|it| it.stated_points.or_else(|| it.unit.as_ref()?.points));
    let is_free = matches!(package.worth.scoring, Scoring::Stated)
        && model.stated_points.is_none_or(|it| it == 0.0);
    match stated.filter(|it| is_free && *it > 0.0).reduce(f64::min) {
        Some(least) => Test { stated_points: Some(least), has_table: true, ..model.clone() },
        None => model.clone(),
    }
}

/// The settings file, and its new text. `None` if the test needs no table.
pub fn for_test(
    placed: &Placed,
    model: &Test,
    saved: &mut Saved,
) -> Result<Option<(PathBuf, String)>, Failure> {
    let test = placed.test();
    let mut table = model.manner_as_table(&test.name);
    if let Some(points) = model.stated_points.filter(|_| test.stated_points.is_none()) {
        table.insert("points".into(), points.into());
        table.extend(model.is_bonus.then(|| ("bonus".to_owned(), true.into())));
        saved.notes.push(format!(
            "{} has {} points; its table in {SETTINGS_FILE} can change that",
            test.name,
            decimal(points, 2)
        ));
        saved.worth = None;
    }
    if !model.has_table || table.len() == 1 {
        return Ok(None);
    }
    let path = placed.package.root.join(SETTINGS_FILE);
    let added = Table::from_iter([("tests".to_owned(), Value::from(vec![table]))]);
    let whole = format!("{}\n\n{added}", text::read_settings(&path)?.trim_end());
    if text::parse_toml::<Table>(&whole).is_err() {
        let message =
            format!("it needs a table in {SETTINGS_FILE}; write `tests` there as [[tests]] tables");
        return Err(Failure::problem(message));
    }
    saved.notes.push(format!("{SETTINGS_FILE} now ends with a table for {}", test.name));
    Ok(Some((path, whole)))
}
