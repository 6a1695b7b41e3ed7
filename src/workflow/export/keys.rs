//! What becomes of each key of `problem.toml`. A key that is not listed here is refused.

use anyhow::anyhow;
use toml::{Table, Value};

use super::{Remarks, Spec};
use crate::base::text;
use crate::problem::{Package, SETTINGS_FILE};

#[derive(Clone, Copy)]
enum Fate {
    /// The package gets it, or what it made. The code that writes it refuses a value that does not fit.
    Carried,
    /// With what the legacy version lacks.
    NotInLegacy(&'static str),
    /// With what follows from that.
    Dropped(&'static str),
    /// With what the format lacks.
    Refused(&'static str),
}
use Fate::{Carried, Dropped, NotInLegacy, Refused};

const OF_PROBLEM: &[(&str, Fate)] = &[
    ("title time_limit memory_limit output_limit checker_time_limit points starter", Carried),
    ("reference generator generate validator visible binary tests groups solutions", Carried),
    ("compare tolerance ignore_case checker checker_points interactor protocol", Carried),
    ("passes", NotInLegacy("runs a submission once on each test")),
    ("files", NotInLegacy("gives a submission no files")),
    ("languages graders module", NotInLegacy("cannot keep a language out")),
    ("allowances", Dropped("every language gets the same limits")),
    ("allow", Dropped("`judge verify` reports those findings of the package")),
    ("aliases", Dropped("a package goes by the name of its zip")),
    ("input_file output_file", Refused("judges only stdin and stdout")),
    ("exit_status", Refused("takes any status but 0 for a crash")),
    ("echo after_input", Refused("hands over the input all at once")),
    ("seed", Refused("cannot fix a program's random numbers")),
    ("flags build executable", Refused("leaves it to the contest how a submission is built")),
    ("forbid require", Refused("has no rules for the source that contest systems obey")),
    ("objective", Refused("has no protocol for a scorer")),
    ("memcheck", Refused("does not look for leaks")),
    ("unit_tests run_skipped libraries remove", Refused("has no unit tests or projects")),
    ("handout", Refused("needs the hidden tests, which a handout lacks")),
];
const OF_TEST: &[(&str, Fate)] = &[
    ("name title hint input output points visible compare tolerance ignore_case", Carried),
    ("args", NotInLegacy("gives a submission no arguments")),
    ("exit_status", Refused("takes any status but 0 for a crash")),
    ("writes", Refused("judges only stdin and stdout")),
    ("run", Refused("runs only the submission")),
    ("bonus", Refused("has no points above the maximum")),
];
const OF_GROUP: &[(&str, Fate)] = &[("name tests points scoring requires validator_args", Carried)];
const LISTS: [(&str, &[(&str, Fate)]); 2] = [("tests", OF_TEST), ("groups", OF_GROUP)];

fn fate(fates: &[(&str, Fate)], key: &str) -> Option<Fate> {
    fates.iter().find(|(keys, _)| keys.split(' ').any(|it| it == key)).map(|it| it.1)
}

pub fn check(package: &Package, spec: Spec, remarks: &mut Remarks) -> anyhow::Result<()> {
    let path = package.root.join(SETTINGS_FILE);
    let written = if path.exists() { text::read_settings(&path)? } else { String::new() };
    let settings: Table =
        text::parse_toml(&written).map_err(|(_, why)| anyhow!("{}: {why}", path.display()))?;
    let mut decide = |fates, key: &str, place: &str| match fate(fates, key) {
        Some(NotInLegacy(lack)) if spec == Spec::Legacy => {
            remarks.refuse(format!("`{key}`{place}: the legacy format {lack}; use --spec 2025-09"));
        }
        Some(Carried | NotInLegacy(_)) => {}
        Some(Dropped(result)) => remarks.note(format!("`{key}` is left out, so {result}")),
        Some(Refused(lack)) => remarks.refuse(format!("`{key}`{place}: the format {lack}")),
        None => remarks.refuse(format!("`{key}`{place}: it cannot be exported")),
    };
    keys_in_use(&settings).for_each(|key| decide(OF_PROBLEM, key, ""));
    for (list, fates) in LISTS {
        let tables = settings.get(list).and_then(Value::as_array).into_iter().flatten();
        let keys = tables.filter_map(Value::as_table).flat_map(keys_in_use);
        keys.for_each(|key| decide(fates, key, &format!(" in [[{list}]]")));
    }
    // Files beside a test's input can say the same.
    for test in package.tests.iter().filter(|it| !it.companions.is_empty()) {
        let uses = [
            (OF_TEST, "args", !test.program_args.is_empty()),
            (OF_TEST, "exit_status", test.exit_status.is_some_and(|it| it != Default::default())),
            (OF_PROBLEM, "files", !test.files.is_empty()),
        ];
        uses.iter().filter(|it| it.2).for_each(|it| decide(it.0, it.1, " beside a test's input"));
    }
    Ok(())
}

/// Those that say more than leaving them out would.
fn keys_in_use(table: &Table) -> impl Iterator<Item = &str> {
    let is_idle = |key: &str, value: &Value| match value {
        Value::Boolean(is_set) => !is_set,
        Value::Array(items) => items.is_empty(),
        Value::Table(items) => items.is_empty() && key != "handout",
        Value::Integer(status) => *status == 0 && key == "exit_status",
        Value::String(word) => {
            word.is_empty() || key == "after_input" && word.eq_ignore_ascii_case("eof")
        }
        _ => false,
    };
    table.iter().filter(move |(key, value)| !is_idle(key, value)).map(|it| it.0.as_str())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_key_has_a_fate_that_the_manual_names() {
        let manual = include_str!("../../../docs/export.md");
        for (list, fates) in [("", OF_PROBLEM)].into_iter().chain(LISTS) {
            let folder = tempfile::tempdir().unwrap();
            let header = if list.is_empty() { String::new() } else { format!("[[{list}]]\n") };
            std::fs::write(folder.path().join(SETTINGS_FILE), header + "zzzzzz = 1").unwrap();
            let found = crate::problem::discover(&[folder.path().into()], encoding_rs::UTF_8);
            let found = format!("{found:?}");
            let (_, known) = found.split_once("expected one of").expect(&found);
            let known = known.split('"').next().unwrap().split('`').skip(1).step_by(2);
            let decided = BTreeSet::from_iter(fates.iter().flat_map(|it| it.0.split(' ')));
            assert_eq!(decided, known.collect(), "decide what `export` does with the new key");
            for key in decided.iter().filter(|it| !matches!(fate(fates, it), Some(Carried))) {
                assert!(manual.contains(&format!("`{key}`")), "docs/export.md lacks `{key}`");
            }
        }
    }
}
