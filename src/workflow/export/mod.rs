//! Turns a plain problem into an ICPC package that gives the same verdicts, or refuses by name.

mod checking;
mod contents;
mod data;
mod folders;
mod groups;
mod keys;
mod manifest;
mod programs;
mod solutions;
mod statement;
mod submission;
mod validators;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use encoding_rs::Encoding;
use serde::Serialize;
use tempfile::TempDir;

use crate::base::archive::{self, Packer};
use crate::base::finding::{Finding, FindingCode};
use crate::base::{store, text};
use crate::engine::{Answerer, Case, Engine, Job, Observer, Ready, Selection, Tests};
use crate::language::config::Config;
use crate::problem::{Data, Origin, Package};
use contents::Contents;

/// Marks a zip file as one that may be replaced.
const ZIP_COMMENT: &str = "judge export";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
pub enum Spec {
    /// What DOMjudge and Kattis read
    #[serde(rename = "legacy")]
    Legacy,
    /// What BAPCtools reads
    #[value(name = "2025-09")]
    #[serde(rename = "2025-09")]
    Current,
}

pub struct Options<'a> {
    pub out: &'a Path,
    pub spec: Spec,
    pub config: &'a Config,
    /// For a statement that is not UTF-8.
    pub encoding: &'static Encoding,
    pub selection: Selection,
}

#[derive(Serialize)]
pub struct Summary {
    pub problem: String,
    pub spec: Spec,
    /// `None` for a problem that is passed or failed.
    pub max_score: Option<f64>,
    pub tests: Vec<Placed>,
    pub solutions: Vec<Placed>,
    pub files: Vec<String>,
    /// What was left out, or could not be said exactly.
    pub notes: Vec<String>,
}

/// A test or a solution, and where the package has it.
#[derive(Serialize)]
pub struct Placed {
    pub name: String,
    pub paths: Vec<String>,
}

#[derive(Default)]
struct Remarks {
    refusals: Vec<String>,
    notes: Vec<String>,
}

/// A package in the making.
struct Export<'a> {
    engine: &'a Engine,
    config: &'a Config,
    problem: &'a Arc<Ready>,
    package: &'a Package,
    spec: Spec,
    /// One for each of the package's tests.
    cases: Vec<Case<'a>>,
    contents: Contents<'a>,
    remarks: Remarks,
}

impl Remarks {
    fn refuse(&mut self, reason: impl Into<String>) {
        add_once(&mut self.refusals, reason.into());
    }

    fn note(&mut self, note: impl Into<String>) {
        add_once(&mut self.notes, note.into());
    }

    fn stop_if_refused(&self) -> anyhow::Result<()> {
        ensure!(self.refusals.is_empty(), "these stand in the way:\n{}", self.refusals.join("\n"));
        Ok(())
    }
}

fn add_once(list: &mut Vec<String>, text: String) {
    if !list.contains(&text) {
        list.push(text);
    }
}

/// Unless it is `forced`, refuses to replace anything but an earlier export.
pub fn check_destination(path: &Path, is_forced: bool) -> anyhow::Result<()> {
    let is_zip = |it: &std::ffi::OsStr| it.eq_ignore_ascii_case("zip") || it == "kpp";
    ensure!(path.extension().is_some_and(is_zip), "--out names a zip file, such as sum.zip");
    let is_ours = archive::comment(path).is_some_and(|it| it == ZIP_COMMENT.as_bytes());
    ensure!(
        is_forced || is_ours || path.symlink_metadata().is_err(),
        "{} is there already, and is no export. Name another file, or replace it with --force",
        path.display()
    );
    Ok(())
}

/// The one problem among `found`. Earlier exports that lie beside it do not count.
pub fn only_problem(mut found: Vec<Arc<Package>>) -> anyhow::Result<Arc<Package>> {
    if found.iter().any(|it| it.is_plain()) {
        found
            .retain(|it| archive::comment(it.home()).is_none_or(|it| it != ZIP_COMMENT.as_bytes()));
    }
    let [package] = &found[..] else {
        let names = text::list(found.iter().map(|it| &it.name));
        bail!("a package holds one problem; choose among {names} with -p");
    };
    ensure!(
        package.is_plain(),
        "{} is in the {} format, and only a plain problem can be exported",
        package.name,
        package.format
    );
    Ok(Arc::clone(package))
}

/// `findings` gets what is wrong with the problem, whether or not it can be exported.
pub fn write(
    engine: &Engine,
    package: &Arc<Package>,
    options: &Options,
    observer: &dyn Observer,
    findings: &mut Vec<Finding>,
) -> anyhow::Result<Summary> {
    let mut work = || {
        let is_replaced = crate::base::paths::is_same(options.out, package.home());
        ensure!(!is_replaced, "--out names the problem itself");
        let mut remarks = Remarks::default();
        if !package.findings.iter().any(|it| it.code == FindingCode::BadSettings) {
            keys::check(package, options.spec, &mut remarks)?;
        }
        remarks.stop_if_refused()?;
        let selection = options.selection.needing(Tests::EvenUnanswered.into());
        let prepared = engine.prepare(package, &selection, observer)?;
        let is_mended = |it: &Finding| it.code == FindingCode::MissingAnswer;
        findings.extend(prepared.findings.into_iter().filter(|it| !is_mended(it)));
        assemble(engine, &prepared.ready.context("it cannot be judged")?, options, remarks)
    };
    work().with_context(|| format!("{} cannot be exported, so nothing was written", package.name))
}

fn assemble(
    engine: &Engine,
    problem: &Arc<Ready>,
    options: &Options,
    remarks: Remarks,
) -> anyhow::Result<Summary> {
    let package = problem.package();
    validators::check_inputs(engine, problem)?;
    let scratch = TempDir::with_prefix("judge-export-")?;
    let answers = missing_answers(engine, problem, scratch.path())?;
    let cases = problem.cases().zip(&answers).map(|(case, made)| Case {
        answer: made.as_ref().map_or(case.answer, |path| Data::File { path, binary: true }),
        ..case
    });
    let (config, spec, contents) = (options.config, options.spec, Contents::default());
    let mut export = Export {
        engine,
        config,
        problem,
        package,
        spec,
        cases: cases.collect(),
        contents,
        remarks,
    };

    let checking = export.add_output_validator()?;
    let samples = export.samples()?;
    let groups = export.groups(&checking);
    let mut folders = export.folders(&samples, groups.as_deref(), &checking);
    export.add_input_validator(&mut folders)?;
    export.remarks.stop_if_refused()?;
    let tests = export.add_data(&folders, &samples)?;
    let solutions = export.add_solutions(&folders, groups.as_deref())?;
    let titles = export.add_statements(options.encoding)?;
    export.add_manifest(&titles, &checking, groups.as_deref(), solutions.largest);
    export.remarks.stop_if_refused()?;

    let stem = options.out.file_stem().unwrap_or_default().as_encoded_bytes();
    if !stem.iter().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()) {
        export.remarks.note("Kattis wants only a to z and digits in the name of a package's zip");
    }
    let mut zip = Packer::new(ZIP_COMMENT)?;
    export.contents.pack(&mut zip)?;
    store::replace(options.out, |out| zip.finish(out))?;
    Ok(Summary {
        problem: package.name.clone(),
        spec,
        max_score: groups.as_deref().map(groups::total),
        tests,
        solutions: solutions.placed,
        files: export.contents.paths(),
        notes: export.remarks.notes,
    })
}

/// For each test that lacks its answer, a file in `folder` with the reference's.
fn missing_answers(
    engine: &Engine,
    problem: &Arc<Ready>,
    folder: &Path,
) -> anyhow::Result<Vec<Option<PathBuf>>> {
    let cases = Vec::from_iter(problem.cases().enumerate());
    let lacks_answer = |case: &Case| case.test.answer.origin == Origin::Missing;
    let Some((_, first)) = cases.iter().find(|it| lacks_answer(&it.1)) else {
        return Ok(vec![None; cases.len()]);
    };
    let reference = problem.package().programs.reference.clone().with_context(|| {
        format!("test {} has no answer, and solutions/accepted/ has no solution", first.test.name)
    })?;
    let job = Job::trusted(problem, reference);
    let reference = Answerer::new(engine, &job)?;
    let made = engine.in_parallel(&cases, |(index, case)| {
        let make = || {
            let answer = reference.answer(Case { answer: Data::Bytes(&[]), ..*case });
            let who = format!("on test {} the reference", case.test.name);
            let path = folder.join(index.to_string());
            io::copy(&mut answer.map_err(|it| it.of(&who))?, &mut File::create(&path)?)?;
            Ok(path)
        };
        lacks_answer(case).then(make).transpose()
    });
    made.into_iter().collect()
}
