//! Gives a new test the `[[tests]]` table that it needs to be run and scored like its model.

use std::path::PathBuf;

use toml::{Table, Value};

use super::Saved;
use super::placing::Placed;
use crate::base::failure::Failure;
use crate::base::text;
use crate::base::units::decimal;
use crate::problem::{SETTINGS_FILE, Test};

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
            "{} has {} points, like the test that it was made after",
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
