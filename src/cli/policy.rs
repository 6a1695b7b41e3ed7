//! Finds and reads `assignment.toml` and `decisions.csv`, for `grade` and `report`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use encoding_rs::Encoding;

use super::output;
use crate::base::paths;
use crate::base::sheet::Sheet;
use crate::base::text;
use crate::class::gradebook::{Assignment, Decisions, Gradebook, Misfit, Policy};
use crate::class::intake::ChosenFile;
use crate::record::{PolicyFiles, Record, Student};

pub const ASSIGNMENT_FILE: &str = "assignment.toml";
const DECISIONS_FILE: &str = "decisions.csv";
const MOST_MISTAKES_SHOWN: usize = 10;

#[derive(clap::Args, Default)]
pub struct PolicyFlags {
    /// The due date, late penalty and manual columns [default: ./assignment.toml]
    #[arg(long, value_name = "FILE")]
    pub assignment: Option<PathBuf>,
    /// Overrides, adjustments, extensions and comments [default: ./decisions.csv]
    #[arg(long, value_name = "FILE")]
    pub decisions: Option<PathBuf>,
}

/// A policy, and the files that it came from.
#[derive(Default)]
pub struct LoadedPolicy {
    pub policy: Policy,
    pub files: PolicyFiles,
}

impl PolicyFlags {
    /// `earlier` names the files that earlier grades used. A file for which `is_in_class` holds may
    /// be a student's, so it is read only if a flag names it.
    pub fn load(
        &self,
        earlier: &PolicyFiles,
        is_in_class: &dyn Fn(&Path) -> bool,
        encoding: &dyn Fn() -> anyhow::Result<&'static Encoding>,
    ) -> anyhow::Result<LoadedPolicy> {
        let choose = |named: &Option<PathBuf>, earlier: &Option<PathBuf>, default| match named {
            Some(path) => Ok(Some(path.clone())),
            None => unnamed(earlier.as_deref(), default, is_in_class),
        };
        let files = PolicyFiles {
            assignment: choose(&self.assignment, &earlier.assignment, ASSIGNMENT_FILE)?,
            decisions: choose(&self.decisions, &earlier.decisions, DECISIONS_FILE)?,
        };
        if let Some(path) = files.paths().find(|path| path.to_str().is_none()) {
            bail!(
                "the name of {} is not UTF-8, so it cannot be recorded; rename it",
                path.display()
            );
        }
        let assignment = files.assignment.as_deref().map(read_assignment).transpose()?;
        let decisions = files.decisions.as_deref().map(|path| read_decisions(path, encoding()?));
        let decisions = decisions.transpose()?.unwrap_or_default();
        let policy = Policy { assignment: assignment.unwrap_or_default(), decisions };
        Ok(LoadedPolicy { policy, files })
    }
}

/// For a command that takes no decisions: the assignment's file, once it is known to be right.
pub fn assignment_alone(named: Option<&Path>) -> anyhow::Result<Option<PathBuf>> {
    let path = match named {
        Some(path) => Some(path.to_owned()),
        None => unnamed(None, ASSIGNMENT_FILE, &|_| false)?,
    };
    path.as_deref().map(read_assignment).transpose()?;
    Ok(path)
}

/// The file to use where no flag names one.
fn unnamed(
    earlier: Option<&Path>,
    default: &str,
    is_in_class: &dyn Fn(&Path) -> bool,
) -> anyhow::Result<Option<PathBuf>> {
    let (kind, _) = default.split_once('.').unwrap_or_default();
    let path = earlier.unwrap_or(Path::new(default));
    let name = path.display();
    if path.symlink_metadata().is_err() {
        ensure!(
            earlier.is_none(),
            "the earlier grades used {name}, which is not there now. Put it back, or say where it \
             is with --{kind}. To grade without it, pass an empty file"
        );
        if let Some(other) = lookalike(default) {
            output::warn(&format!("{other} is not used. Save it as {default}, or pass --{kind}"));
        }
        return Ok(None);
    }
    if is_in_class(path) {
        let advice =
            format!("{name} lies among the students' work. If it is yours, pass --{kind} {name}");
        ensure!(earlier.is_none(), "the earlier grades used {name}, but this {advice}");
        output::warn(&format!("not used: {advice}"));
        return Ok(None);
    }
    if earlier.is_some() && path.metadata().is_ok_and(|it| it.len() == 0) {
        output::warn(&format!("{name} is empty now, so what it said no longer counts"));
    }
    let is_passed_over = Path::new(default).exists() && !paths::is_same(path, default.as_ref());
    let passed_over =
        if is_passed_over { format!(" as before, and not ./{default}") } else { String::new() };
    output::note(&format!("using {name}{passed_over}"));
    Ok(Some(path.to_owned()))
}

/// A file here that was probably meant to be `name`, such as `Decisions.csv` or `decisions.xlsx`.
fn lookalike(name: &str) -> Option<String> {
    let endings = [name.to_owned(), format!("{name}.txt"), format!("{name}.csv")];
    let names = std::fs::read_dir(".").ok()?.flatten().map(|it| text::file_name(&it.path()));
    let is_like = |it: &String| {
        let folded = text::folded(it);
        endings.contains(&folded)
            || name == DECISIONS_FILE && ["decisions.xlsx", "decisions.ods"].contains(&&*folded)
    };
    names.filter(is_like).min()
}

pub fn read_assignment(path: &Path) -> anyhow::Result<Assignment> {
    let attempt = || anyhow::Ok(Assignment::parse(&text::read_settings(path)?)?);
    attempt().with_context(|| format!("cannot use {}", path.display()))
}

fn read_decisions(path: &Path, encoding: &'static Encoding) -> anyhow::Result<Decisions> {
    let decisions = Sheet::read(path, encoding).and_then(Decisions::parse);
    decisions.with_context(|| format!("cannot use {}", path.display()))
}

impl LoadedPolicy {
    /// Fails if any decision does not fit the class.
    pub fn chosen_files(
        &self,
        students: &[Student],
        problems: &[&str],
    ) -> anyhow::Result<Vec<ChosenFile>> {
        let chosen = self.policy.chosen_files(students, problems);
        let path = self.files.decisions.clone().unwrap_or_default();
        let each = chosen.map_err(|misfit| self.complaint(misfit))?.into_iter();
        let each = each.map(|(student, problem, row)| ChosenFile {
            student,
            problem,
            file: row.file.clone().unwrap_or_default(),
            folder: path.parent().unwrap_or(&path).to_owned(),
            origin: format!("{}, line {}", path.display(), row.line),
        });
        Ok(each.collect())
    }

    /// Notes in the record which files its grades come from.
    pub fn apply<'a>(&'a self, record: &'a mut Record) -> anyhow::Result<Gradebook<'a>> {
        if let Some(class) = &mut record.class {
            // An empty file is the way to stop using one.
            let in_use = |path: &Option<PathBuf>| {
                path.clone().filter(|path| path.metadata().is_ok_and(|it| it.len() > 0))
            };
            let PolicyFiles { assignment, decisions } = &self.files;
            if assignment.is_some() || decisions.is_some() {
                let (assignment, decisions) = (in_use(assignment), in_use(decisions));
                class.policy_files = Some(PolicyFiles { assignment, decisions });
            }
        }
        Gradebook::new(record, &self.policy).map_err(|misfit| self.complaint(misfit))
    }

    fn complaint(&self, misfit: Misfit) -> anyhow::Error {
        let (path, mistakes) = match misfit {
            Misfit::Assignment(mistake) => (&self.files.assignment, vec![mistake]),
            Misfit::Decisions(mistakes) => (&self.files.decisions, mistakes),
        };
        let mut lines: Vec<_> =
            mistakes.iter().take(MOST_MISTAKES_SHOWN).map(ToString::to_string).collect();
        if mistakes.len() > lines.len() {
            lines.push(format!("and {} more", mistakes.len() - lines.len()));
        }
        anyhow!("cannot use {}: {}", path.clone().unwrap_or_default().display(), lines.join("\n"))
    }
}
