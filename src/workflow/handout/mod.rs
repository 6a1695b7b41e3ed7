//! Makes the kit that students may have: statements, visible tests, limits and settings.
//!
//! Nothing is copied and then filtered. Each file and each key is chosen for what it is, so whatever
//! else lies in a problem's folder stays there.

mod problem;
mod settings;
pub(super) mod statements;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use serde::Serialize;
use tempfile::TempDir;

use crate::base::archive::{self, Packer};
use crate::base::finding::Finding;
use crate::base::store;
use crate::engine::{Engine, Observer, Overrides, Selection};
use crate::language::config;
use crate::problem::Package;

/// Marks a zip file as one that may be replaced.
const ZIP_COMMENT: &str = "judge handout";
const README: &str = "\
Each folder here is one problem, with its statement, its limits and its visible tests.
To try your program, run this command in this folder:

    judge run YOUR_FILE -p PROBLEM_FOLDER

Grading may use more tests than these, so test your program on inputs of your own too.
";

pub struct Options<'a> {
    pub out: &'a Path,
    /// The user's own file, if there is one.
    pub config: Option<PathBuf>,
    pub with_checkers: bool,
    pub overrides: Overrides,
}

/// What a kit holds of one problem.
#[derive(Serialize)]
pub struct Contents {
    pub name: String,
    pub tests: Vec<String>,
    pub hidden_tests: usize,
    /// All but the tests' own, from the problem's folder in the kit.
    pub files: Vec<String>,
    /// What the kit would need to give the real verdicts.
    pub lacks: Vec<Lack>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Lack {
    Checker,
    Interactor,
    /// Those of a package's format, which `problem.toml` cannot describe.
    Graders,
    /// Hidden ones that hold a visible one, and so rule out an output.
    Answers,
}

/// `findings` gets what is wrong with the problems, whether or not they can be handed out.
pub fn write(
    engine: &Engine,
    packages: &[Arc<Package>],
    options: &Options,
    observer: &dyn Observer,
    findings: &mut Vec<Finding>,
) -> anyhow::Result<Vec<Contents>> {
    let kit = TempDir::with_prefix("judge-handout-").context("cannot make a temporary folder")?;
    fs::write(kit.path().join("README.txt"), README)?;
    if let Some(text) =
        options.config.as_deref().map(settings::shared_config).transpose()?.flatten()
    {
        fs::write(kit.path().join(config::FILE_NAME), text)?;
    }
    let selection = Selection { overrides: options.overrides, ..Selection::default() };
    let mut problems = Vec::new();
    for package in packages {
        let (name, prepared) = (&package.name, engine.prepare(package, &selection, observer)?);
        findings.extend(prepared.findings);
        let refusal = || format!("{name} cannot be judged, so no handout was written");
        let problem = prepared.ready.with_context(refusal)?;
        let contents = problem::write(engine, &problem, kit.path(), options.with_checkers);
        problems.push(contents.with_context(|| format!("cannot hand out {name}"))?);
    }
    let mut zip = Packer::new(ZIP_COMMENT)?;
    zip.add_files_in(kit.path())?;
    store::replace(options.out, |out| zip.finish(out))?;
    Ok(problems)
}

/// Refuses to replace anything but an earlier kit, such as the class's download.
pub fn check_destination(path: &Path) -> anyhow::Result<()> {
    ensure!(
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")),
        "--out names a zip file, such as handout.zip"
    );
    let is_free = path.metadata().map_or(true, |it| it.is_file() && it.len() == 0);
    ensure!(
        is_free || archive::comment(path).is_some_and(|it| it == ZIP_COMMENT.as_bytes()),
        "{} is there already, and is no handout. Name another file, such as handout.zip",
        path.display()
    );
    Ok(())
}
