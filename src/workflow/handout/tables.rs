//! The `[[tests]]` tables of a kit, which are those of the visible tests alone.

use toml::{Table, Value};

use crate::engine::Case;
use crate::problem::{Origin, Package, Scoring};

pub fn of_tests(package: &Package, visible: &[Case]) -> Vec<Table> {
    let has_points = matches!(package.worth.scoring, Scoring::Stated)
        && visible.iter().any(|it| it.test.has_table)
        && visible.iter().any(|it| !it.test.is_bonus && it.test.points > Some(0.0));
    let table = |Case { test, rule, .. }: &Case| {
        let mut table = test.as_table(&package.root);
        if has_points {
            table.extend(test.points.map(|it| ("points".to_owned(), it.into())));
            table.extend(test.is_bonus.then(|| ("bonus".to_owned(), true.into())));
        }
        if test.unit.is_some() {
            return table;
        }
        // With no input at all, the table would only add to a test.
        if test.has_table && test.input.origin == Origin::Absent {
            table.insert("input".into(), "".into());
        }
        // It is stated whole, since the kit's other tests may be compared in another way.
        let is_compared = test.answer.origin != Origin::Unchecked || !test.writes.is_empty();
        if is_compared && !package.has_checker() {
            let stated = rule.nearest_stated().0;
            let is_own = test.answer.origin != Origin::Unchecked || test.comparison.mode.is_some();
            let mode = if is_own { *rule } else { rule.strict() }.mode();
            table.insert("compare".into(), mode.to_string().into());
            table.insert("ignore_case".into(), (stated.ignore_case == Some(true)).into());
            table.extend(
                stated
                    .tolerance
                    .and_then(|it| Some(("tolerance".to_owned(), Value::try_from(it).ok()?))),
            );
        }
        table
    };
    visible.iter().filter(|it| it.test.has_table || has_points).map(table).collect()
}
