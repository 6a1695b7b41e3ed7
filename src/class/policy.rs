//! Finds and reads `assignment.toml` and `decisions.csv`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use encoding_rs::Encoding;

use super::gradebook::{Assignment, Decisions, Misfit, Policy};
use super::home::Home;
use super::intake::ChosenFile;
use crate::base::message::Remarks;
use crate::base::sheet::Sheet;
use crate::base::{paths, text};
use crate::record::{PolicyFiles, Student};

pub const ASSIGNMENT_FILE: &str = "assignment.toml";
const DECISIONS_FILE: &str = "decisions.csv";
const MOST_MISTAKES_SHOWN: usize = 10;

/// It is asked only if there are decisions to read.
pub type LazyEncoding<'a> = &'a dyn Fn() -> anyhow::Result<&'static Encoding>;

/// A policy, and the files that it came from.
#[derive(Default)]
pub struct LoadedPolicy {
    pub policy: Policy,
    pub files: PolicyFiles,
    /// The files as the record is to name them, unless there are none.
    pub to_record: Option<PolicyFiles>,
    /// The folder from which those names start.
    pub home: Option<PathBuf>,
}

/// For a command that takes no decisions: the assignment's file, once it is known to be right.
pub fn assignment_alone(named: Option<&Path>, remarks: Remarks) -> anyhow::Result<Option<PathBuf>> {
    let path = match named {
        Some(path) => Some(path.to_owned()),
        None => unnamed(None, ASSIGNMENT_FILE, &Home::here(), &|_| false, remarks)?,
    };
    path.as_deref().map(read_assignment).transpose()?;
    Ok(path)
}

/// The file to use where no flag names one.
fn unnamed(
    earlier: Option<&Path>,
    default: &str,
    home: &Home,
    is_in_class: &dyn Fn(&Path) -> bool,
    Remarks { note, warn }: Remarks,
) -> anyhow::Result<Option<PathBuf>> {
    let (kind, _) = default.split_once('.').unwrap_or_default();
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    let elsewhere = home.folder.as_deref().filter(|it| !paths::is_same(it, ".".as_ref()));
    let at_home = elsewhere.map(|folder| folder.join(default)).filter(|it| is_there(it));
    let path = earlier.or(at_home.as_deref()).unwrap_or(Path::new(default));
    let name = path.display();
    if !is_there(path) {
        ensure!(
            earlier.is_none(),
            "the earlier grades used {name}, which is not there now. Put it back, or say where it \
             is with --{kind}. To grade without it, pass an empty file"
        );
        if let Some(other) = lookalike(default) {
            warn(&format!("{other} is not used. Save it as {default}, or pass --{kind}"));
        }
        return Ok(None);
    }
    if is_in_class(path) {
        let advice =
            format!("{name} lies among the students' work. If it is yours, pass --{kind} {name}");
        ensure!(earlier.is_none(), "the earlier grades used {name}, but this {advice}");
        warn(&format!("not used: {advice}"));
        return Ok(None);
    }
    let is_at_home = at_home.is_some() || home.folder.is_some() && elsewhere.is_none();
    ensure!(
        if earlier.is_some() { !home.is_doubtful } else { is_at_home || home.is_near },
        "{name} may belong to other grades than these. Name the right file with --{kind}, or run \
         this in the folder where the class was graded. To grade without one, pass an empty file"
    );
    if earlier.is_some() && path.metadata().is_ok_and(|it| it.len() == 0) {
        warn(&format!("{name} is empty now, so what it said no longer counts"));
    }
    let is_passed_over = Path::new(default).exists() && !paths::is_same(path, default.as_ref());
    let passed_over = if is_passed_over { format!(", and not ./{default}") } else { String::new() };
    note(&format!("using {name}{passed_over}"));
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

fn read_assignment(path: &Path) -> anyhow::Result<Assignment> {
    let attempt = || anyhow::Ok(Assignment::parse(&text::read_settings(path)?)?);
    attempt().with_context(|| format!("cannot use {}", path.display()))
}

fn read_decisions(path: &Path, encoding: &'static Encoding) -> anyhow::Result<Decisions> {
    let decisions = Sheet::read(path, encoding).and_then(Decisions::parse);
    decisions.with_context(|| format!("cannot use {}", path.display()))
}

impl LoadedPolicy {
    /// A file for which `is_in_class` holds may be a student's, so it is read only if it is named.
    pub(super) fn find(
        named: &PolicyFiles,
        home: &Home,
        is_in_class: &dyn Fn(&Path) -> bool,
        encoding: LazyEncoding,
        remarks: Remarks,
    ) -> anyhow::Result<Self> {
        let choose = |named: &Option<PathBuf>, earlier: &Option<PathBuf>, default| match named {
            Some(path) => Ok(Some(path.clone())),
            None => unnamed(earlier.as_deref(), default, home, is_in_class, remarks),
        };
        let files = PolicyFiles {
            assignment: choose(&named.assignment, &home.used.assignment, ASSIGNMENT_FILE)?,
            decisions: choose(&named.decisions, &home.used.decisions, DECISIONS_FILE)?,
        };
        // An empty file is the way to stop using one.
        let is_in_use = |path: &Path| path.metadata().is_ok_and(|it| it.len() > 0);
        let in_use = files.map(&|path| is_in_use(path).then(|| home.name_of(path)));
        if let Some(path) = in_use.paths().find(|path| path.to_str().is_none()) {
            let name = path.display();
            bail!("the name of {name} is not UTF-8, so it cannot be recorded; rename it");
        }
        let to_record = files.paths().next().map(|_| in_use);
        Ok(Self { to_record, home: home.folder.clone(), ..Self::read(files, encoding)? })
    }

    pub(super) fn read(files: PolicyFiles, encoding: LazyEncoding) -> anyhow::Result<Self> {
        let assignment = files.assignment.as_deref().map(read_assignment).transpose()?;
        let decisions = files.decisions.as_deref().map(|path| read_decisions(path, encoding()?));
        let decisions = decisions.transpose()?.unwrap_or_default();
        let policy = Policy { assignment: assignment.unwrap_or_default(), decisions };
        Ok(Self { policy, files, ..Self::default() })
    }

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

    pub(super) fn complaint(&self, misfit: Misfit) -> anyhow::Error {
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
