//! The keys of `problem.toml` and `config.toml` that a kit carries. Comments are left behind.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::anyhow;
use toml::{Table, Value};

use super::Lack;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::engine::{Case, Ready};
use crate::language::config::Config;
use crate::problem::{Objective, PointScale, Protocol, SETTINGS_FILE};

/// They say how a submission is built and run, and name nothing hidden.
const PROBLEM_KEYS: &str =
    "after_input allowances binary build echo executable exit_status files flags forbid graders
    languages libraries memcheck module points remove require run_skipped seed starter";
const CONFIG_KEYS: &str =
    "allowances compile_memory_limit compile_time_limit encoding languages memory_limit
    process_limit time_limit";

/// A kit's `problem.toml`.
pub struct Settings {
    table: Table,
    /// Only for a kit that has the checker or interactor.
    checking: Table,
    handout: Table,
}

/// `None` if the user's file has nothing that a student's judge needs.
pub fn shared_config(path: &Path) -> anyhow::Result<Option<String>> {
    let table = read_keys(path, CONFIG_KEYS)?;
    Ok((!table.is_empty()).then(|| table.to_string()))
}

impl Settings {
    /// States the limits as they were settled, so that a student's own `config.toml` changes none.
    pub fn of(ready: &Ready) -> anyhow::Result<Self> {
        let (package, limits) = (ready.package(), ready.limits());
        let own = package.root.join(SETTINGS_FILE);
        let mut table = if own.exists() { read_keys(&own, PROBLEM_KEYS)? } else { Table::new() };
        // A package may name languages that `problem.toml` would refuse as unknown.
        let mut languages = package.building.languages.clone();
        languages.retain(|id| Config::built_in().languages.contains_key(id));
        let unless_empty =
            |names: &[String]| (!names.is_empty()).then(|| Value::from(names.to_vec()));
        for (key, value) in [
            ("title", package.title.clone().map(Value::from)),
            ("aliases", unless_empty(&package.aliases)),
            ("languages", unless_empty(&languages)),
            ("time_limit", Some(format!("{}s", limits.time.as_secs_f64()).into())),
            ("memory_limit", Some(size(limits.memory))),
            ("output_limit", limits.output.map(size)),
            ("input_file", package.running.input_file.clone().map(Value::from)),
            ("output_file", package.running.output_file.clone().map(Value::from)),
            ("visible", Some(vec!["*"].into())),
        ] {
            if let Some(value) = value {
                table.entry(key).or_insert(value);
            }
        }
        if !package.building.defines.is_empty() {
            let mut flags = package.building.rules.flags.clone();
            for id in ["c", "cpp"] {
                let defines = package.building.defines.iter().map(|it| format!("-D{it}"));
                flags.entry(id.to_owned()).or_default().0.extend(defines);
            }
            table.insert("flags".into(), Value::try_from(flags)?);
        }
        let mut checking = Table::new();
        if package.has_scorer() && package.worth.objective == Objective::Min {
            checking.insert("objective".into(), "min".into());
        }
        checking
            .insert("checker_time_limit".into(), package.limits.tools.time.as_secs_f64().into());
        checking.extend(
            package.checking.most_passes.map(|passes| ("passes".to_owned(), passes.into())),
        );
        Ok(Self { table, checking, handout: Table::new() })
    }

    /// A shell line has wider limits than a program only as long as the problem states none.
    pub fn leave_room_for_lines(&mut self, ready: &Ready, line: &Case) {
        if line.limits.time != ready.limits().time {
            self.table.remove("time_limit");
        }
        if line.limits.memory != ready.limits().memory {
            self.table.remove("memory_limit");
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.table.insert(key.to_owned(), value.into());
    }

    pub fn set_checker(&mut self, role: &str, place: &str, protocol: Protocol) {
        self.set(role, place);
        let (name, points) = match protocol {
            Protocol::Icpc { .. } => ("icpc", None),
            Protocol::Cms => ("cms", None),
            Protocol::Score => ("score", None),
            Protocol::Cph => ("testlib", None),
            Protocol::Testlib(PointScale::Unstated) => ("testlib", None),
            Protocol::Testlib(PointScale::Percent) => ("testlib", Some("percent")),
            Protocol::Testlib(PointScale::Fraction) => ("testlib", Some("fraction")),
            Protocol::Testlib(PointScale::Absolute | PointScale::Unbounded) => {
                ("testlib", Some("points"))
            }
        };
        self.set("protocol", name);
        self.checking.extend(points.map(|it| ("checker_points".to_owned(), it.into())));
    }

    /// By the usual keys where those say just what the tests' rules do.
    pub fn set_comparison(&mut self, cases: &[&Case]) -> anyhow::Result<()> {
        let Some(first) = cases.first().map(|it| it.rule) else { return Ok(()) };
        let (stated, is_same) = first.nearest_stated();
        if !is_same || cases.iter().any(|it| it.rule != first) {
            let rules = BTreeMap::from_iter(cases.iter().map(|it| (&it.test.name, it.rule)));
            self.handout.insert("rules".into(), Value::try_from(rules)?);
            return Ok(());
        }
        self.set("compare", Value::try_from(stated.mode)?);
        self.set("ignore_case", stated.ignore_case == Some(true));
        if let Some(tolerance) = stated.tolerance {
            self.set("tolerance", Value::try_from(tolerance)?);
        }
        Ok(())
    }

    /// Lists these tests under a key of `[handout]`.
    pub fn mark(&mut self, key: &str, cases: &[&Case]) {
        let names = Vec::from_iter(cases.iter().map(|it| it.test.name.clone()));
        self.handout.extend((!names.is_empty()).then(|| (key.to_owned(), names.into())));
    }

    pub fn finish(mut self, lacks: &[Lack], has_programs: bool) -> anyhow::Result<String> {
        if has_programs && self.has("protocol") {
            self.table.extend(std::mem::take(&mut self.checking));
        }
        self.handout.insert("lacks".into(), Value::try_from(lacks)?);
        self.table.insert("handout".into(), self.handout.into());
        Ok(self.table.to_string())
    }
}

fn read_keys(path: &Path, keys: &str) -> anyhow::Result<Table> {
    let mut table: Table = text::parse_toml(&text::read_settings(path)?)
        .map_err(|(_, why)| anyhow!("{}: {why}", path.display()))?;
    table.retain(|key, _| keys.split_whitespace().any(|it| it == key));
    Ok(table)
}

/// Never rounded.
fn size(size: ByteSize) -> Value {
    match size == ByteSize::mib(size.as_mib()) {
        true => format!("{}MB", size.as_mib()).into(),
        false => format!("{}B", size.as_bytes()).into(),
    }
}
