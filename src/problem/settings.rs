//! `problem.toml`, whose keys are laid over a problem of any format.

mod checking;
mod generate;
mod groups;
mod handout;
mod solutions;

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::loader::{Loaded, MOST_POINTS, PackageDir};
use super::source_rules::{ExitStatus, Make, SourceRules, language_id};
use super::tables::{self, Shown, Table};
use super::{
    AfterInput, Code, Include, Objective, Package, ProtocolName, Reach, Role, Source, TestPattern,
    Validator, unit_tests, workspace,
};
use crate::base::finding::{Finding, FindingCode};
use crate::base::paths;
use crate::base::text;
use crate::base::units::{ByteSize, Written};
use crate::compare::{Mode, Tolerance};
use crate::inputs::solvers;
use crate::language::config::Words;

pub const FILE_NAME: &str = "problem.toml";
/// Everything in these is for the contestants.
pub const ATTACHMENT_FOLDERS: &[&str] = &["attachments", "att"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    title: Option<String>,
    aliases: Vec<Name>,
    time_limit: Option<Written<Duration>>,
    memory_limit: Option<Written<ByteSize>>,
    output_limit: Option<Written<ByteSize>>,
    checker_time_limit: Option<Written<Duration>>,
    allowances: Option<String>,
    reference: Option<String>,
    validator: Option<String>,
    generator: Option<String>,
    compare: Option<Mode>,
    tolerance: Option<Tolerance>,
    ignore_case: Option<bool>,
    checker: Option<String>,
    checker_points: Option<checking::CheckerPoints>,
    interactor: Option<String>,
    protocol: Option<ProtocolName>,
    objective: Option<Objective>,
    passes: Option<u32>,
    graders: Vec<String>,
    module: Option<String>,
    unit_tests: Vec<String>,
    libraries: Vec<String>,
    starter: Option<String>,
    remove: Vec<String>,
    run_skipped: Option<bool>,
    input_file: Option<String>,
    output_file: Option<String>,
    binary: Option<bool>,
    visible: Option<Vec<String>>,
    allow: Vec<String>,
    groups: Vec<groups::GroupSettings>,
    tests: Vec<Table>,
    handout: Option<handout::Handout>,
    solutions: BTreeMap<String, solutions::Label>,
    generate: BTreeMap<String, Words>,
    points: Option<f64>,
    files: Vec<String>,
    exit_status: ExitStatus,
    languages: Vec<String>,
    flags: BTreeMap<String, Words>,
    build: Option<BuildTool>,
    executable: Option<String>,
    forbid: Vec<String>,
    require: Vec<String>,
    memcheck: bool,
    echo: bool,
    after_input: Option<AfterInput>,
    seed: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a whole number")]
pub(super) enum Name {
    Text(String),
    Number(i64),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum BuildTool {
    #[serde(alias = "Make")]
    Make,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(super) enum Arguments {
    Line(String),
    Words(Vec<String>),
}

impl Arguments {
    pub(super) fn words(&self) -> Result<Vec<String>, String> {
        match self {
            Self::Line(line) => super::arguments::split(line),
            Self::Words(words) if words.iter().any(|it| it.contains('\0')) => {
                Err("it holds a zero byte".into())
            }
            Self::Words(words) => Ok(words.clone()),
        }
    }
}

impl Name {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

pub fn apply(problem: &mut Package) -> Loaded<()> {
    let path = problem.root.join(FILE_NAME);
    problem.workspace.starter.extend(workspace::attachments(problem));
    if path.exists() {
        lay_over(problem, &path)?;
    }
    tables::settle_points(problem);
    problem.report_all(groups::ungrouped_tests(problem));
    Ok(())
}

fn lay_over(problem: &mut Package, path: &Path) -> Loaded<()> {
    let bad = |(line, message)| Box::new(FindingCode::BadSettings.at(path, message).at_line(line));
    let written = text::read_settings(path).map_err(|cause| Finding::unreadable(path, cause))?;
    let settings: Settings = text::parse_toml(&written.replace("\r\n", "\n")).map_err(bad)?;
    settings.apply_basics(problem);
    let dir = PackageDir::of(problem)?;
    (settings.apply_workspace(problem, &dir))
        .and_then(|()| {
            generate::apply(problem, &dir, &settings.generate, settings.interactor.is_some())
        })
        .and_then(|()| settings.apply_programs(problem, &dir))
        .and_then(|()| tables::apply(problem, &settings.tests))
        .and_then(|shown| {
            settings
                .apply_judging(problem, &dir)
                .and_then(|()| settings.apply_visibility(problem, &shown))
        })
        .and_then(|()| tables::check(problem))
        .and_then(|()| settings.apply_dialogue(problem))
        .and_then(|()| settings.apply_point_scale(problem))
        .and_then(|()| settings.apply_assignment(problem))
        .and_then(|()| settings.apply_groups(problem))
        .and_then(|()| solutions::apply(problem, &settings.solutions))
        .map(|()| settings.handout.iter().for_each(|it| it.apply(problem)))
        .map_err(|message| bad((None, message)))
}

/// What is wrong with the file is reported when it is laid over the problem.
fn preview(root: &Path) -> Settings {
    let written = text::read_settings(&root.join(FILE_NAME)).unwrap_or_default();
    text::parse_toml(&written).unwrap_or_default()
}

/// Whether it has tests of its own, and does not only add to those of another format.
pub fn describes_tests(root: &Path) -> bool {
    let settings = preview(root);
    !settings.unit_tests.is_empty()
        || !settings.generate.is_empty()
        || settings.tests.iter().any(Table::describes_run)
}

/// The names of the tests whose tables make up for an input file.
pub fn described_tests(root: &Path) -> HashSet<String> {
    preview(root).tests.iter().filter(|it| it.describes_run()).filter_map(Table::name).collect()
}

/// The paths that are no tests however they are named: those of `files`, `starter` and `writes`, Java's
/// resources, and a handout's attachments.
pub fn data_files(root: &Path) -> Vec<PathBuf> {
    let settings = preview(root);
    let attachments = ATTACHMENT_FOLDERS.iter().filter(|_| settings.handout.is_some());
    let named = settings
        .files
        .iter()
        .chain(&settings.starter)
        .chain(settings.tests.iter().flat_map(Table::expected_files))
        .map(String::as_str);
    let resources = (!settings.unit_tests.is_empty()).then_some("src/test/resources");
    let named = named.chain(resources).flat_map(|name| file_in(root, "files", name));
    named.chain(attachments.map(|folder| root.join(folder))).collect()
}

impl Settings {
    fn apply_basics(&self, problem: &mut Package) {
        problem.title = self.title.clone().or(problem.title.take());
        problem.aliases.extend(self.aliases.iter().map(Name::text));
        problem.limits.time = self.time_limit.map(|it| it.0).or(problem.limits.time);
        problem.limits.memory = self.memory_limit.map(|it| it.0).or(problem.limits.memory);
        problem.limits.output = self.output_limit.map(|it| it.0).or(problem.limits.output);
        problem.limits.tools.time =
            self.checker_time_limit.map_or(problem.limits.tools.time, |it| it.0);
        problem.limits.allowances.clone_from(&self.allowances);
        problem.running.binary = self.binary.unwrap_or(problem.running.binary);
        problem.unit_tests.run_skipped = self.run_skipped.or(problem.unit_tests.run_skipped);
        problem.unit_tests.allows_unread_points |=
            self.allow.iter().any(|it| it == "points-unread");
        problem.allowed_warnings.clone_from(&self.allow);
    }

    fn apply_workspace(&self, problem: &mut Package, dir: &PackageDir) -> Result<(), String> {
        problem.workspace.module = workspace::module(self.module.as_deref())?;
        problem.workspace.removed = workspace::removed(&self.remove)?;
        if let Some(name) = &self.starter {
            problem.workspace.starter = workspace::files_at(dir, "starter", name)?;
            // Students finish these, even if one is named like a test or a build file.
            problem.running.files.retain(|it| !problem.workspace.starter.contains(it));
        }
        // A run has the teacher's node_modules where they lie.
        let is_copied =
            |name: &&String| !name.trim_start_matches("./").starts_with(unit_tests::NODE_LIBRARIES);
        for name in self.files.iter().filter(is_copied) {
            problem.running.files.extend(workspace::files_at(dir, "files", name)?);
        }
        let libraries = Vec::from_iter(self.libraries.iter().filter(is_copied).cloned());
        let libraries = workspace::matching(problem, "libraries", &libraries, |_| true)?;
        problem.running.files.extend(libraries.iter().cloned());
        problem.workspace.libraries = libraries;
        Ok(())
    }

    fn apply_programs(&self, problem: &mut Package, dir: &PackageDir) -> Result<(), String> {
        let root = problem.root.clone();
        if let Some(name) = &self.reference {
            problem.programs.reference = Some(program(dir, "reference", name, Role::Solver)?);
        }
        if let Some(name) = &self.generator {
            problem.programs.generator = Some(program(dir, "generator", name, Role::Generator)?);
        }
        if let Some(name) = &self.validator {
            let source = program(dir, "validator", name, Role::Validator)?;
            problem.programs.validators = vec![Validator { source, valid_statuses: &[0, 42] }];
            for test in &mut problem.tests {
                test.validator_args.retain(|it| it.of == super::Validated::Answer);
            }
        }
        let module = problem.workspace.module.clone();
        if !self.graders.is_empty() {
            let file =
                |name: &String| Ok(workspace::placed(&root, file_in(&root, "graders", name)?));
            problem.building.includes = vec![Include {
                files: self.graders.iter().map(file).collect::<Result<_, String>>()?,
                submission_stem: Some(module.clone()),
                ..Include::default()
            }];
        }
        let files = workspace::matching(
            problem,
            "unit_tests",
            &self.unit_tests,
            unit_tests::may_hold_tests,
        )?;
        problem.workspace.test_resources.extend(workspace::test_resources(dir, &files)?);
        unit_tests::load(problem, files.into_iter().map(|it| it.1).collect(), module)
    }

    fn apply_visibility(&self, problem: &mut Package, shown: &Shown) -> Result<(), String> {
        if let Some(visible) = &self.visible {
            let patterns = patterns(visible)?;
            for test in &mut problem.tests {
                let in_folder =
                    test.input.path.strip_prefix(&problem.root).unwrap_or(&test.input.path);
                let in_folder =
                    if test.lies_in_settings() { test.name.as_ref() } else { in_folder };
                let names = [test.name.as_str(), &in_folder.to_string_lossy()];
                test.visible = patterns.iter().any(|it| names.iter().any(|name| it.matches(name)));
            }
            unit_tests::apply_visibility(problem, &patterns);
        }
        let hides_unit_tests = tables::apply_visibility(problem, shown);
        unit_tests::settle_visibility(problem, self.visible.is_some() || hides_unit_tests)
    }

    fn apply_assignment(&self, problem: &mut Package) -> Result<(), String> {
        if self.points.is_some_and(|points| !(0.0..=MOST_POINTS).contains(&points)) {
            return Err("`points` is not from 0 to 1e9".into());
        }
        if self.forbid.iter().chain(&self.require).any(|phrase| phrase.trim().is_empty()) {
            return Err("`forbid` and `require` cannot hold an empty text".into());
        }
        match (&self.build, &self.executable) {
            (None, Some(_)) => return Err("`executable` needs build = \"make\"".into()),
            (Some(_), _) if !problem.building.includes.is_empty() => {
                let reason = "a submission's own Makefile could leave the graders out";
                return Err(format!("{reason}; drop `build` or `graders`"));
            }
            _ => {}
        }
        let secrets: Vec<_> = problem.secret_files().collect();
        if let Some((name, _)) =
            problem.running.files.iter().find(|(_, path)| secrets.contains(&path.as_path()))
        {
            return Err(format!(
                "`files` or `libraries` would give every program {}, which is a test or a solution",
                name.display()
            ));
        }
        (problem.worth.points, problem.running.exit_status) = (self.points, self.exit_status);
        problem.building.rules = SourceRules {
            languages: self.languages.iter().map(|it| language_id(it)).collect(),
            flags: self.flags.iter().map(|(id, flags)| (language_id(id), flags.clone())).collect(),
            make: self
                .build
                .as_ref()
                .map(|BuildTool::Make| Make { executable: self.executable.clone() }),
            forbidden: self.forbid.clone(),
            required: self.require.clone(),
            memcheck: self.memcheck,
        };
        Ok(())
    }
}

fn patterns(written: &[String]) -> Result<Vec<TestPattern>, String> {
    written.iter().map(|pattern| pattern.parse()).collect()
}

fn program(dir: &PackageDir, key: &str, name: &str, role: Role) -> Result<Source, String> {
    let Some(builtin) = name.strip_prefix("builtin:") else { return own_program(dir, key, name) };
    let builtin = solvers::named(builtin).map_err(|why| format!("`{key}`: {why}"))?;
    Ok(Source::Builtin(builtin.name, role))
}

/// A program of the problem's own is built with the modules and headers beside it, and the headers in the problem's folder.
fn own_program(dir: &PackageDir, key: &str, name: &str) -> Result<Source, String> {
    let root = &*dir.root;
    let is_shared = |path: &PathBuf| {
        path.is_symlink() && paths::real(path).is_ok_and(|it| dir.reach.holds(&it))
    };
    let path = file_in(root, key, name)
        .or_else(|why| Some(root.join(name)).filter(is_shared).ok_or(why))?;
    let folders = [root].into_iter().chain(path.parent().filter(|parent| *parent != root));

    let is_header =
        |file: &PathBuf| super::is_header(file) && file.exists() && paths::lies_in(file, root);
    let support = folders.flat_map(paths::listing).filter(is_header).collect();
    Ok(Source::Code(Code {
        path,
        support,
        scripts: true,
        package: Some(root.into()),
        reach: Reach { has_modules_beside: true, ..*dir.reach.clone() }.into(),
        ..Code::default()
    }))
}

pub(super) fn file_in(root: &Path, key: &str, name: &str) -> Result<PathBuf, String> {
    let relative = PathBuf::from(name.replace('\\', "/"));
    let path = root.join(&relative);
    let stays_inside =
        relative.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    match path.metadata() {
        Ok(_) if stays_inside && paths::lies_in(&path, root) => Ok(path),
        Err(cause) if stays_inside => Err(format!("`{key}` names {name}: {cause}")),
        _ => Err(format!("`{key}` names {name}, which is outside the problem's folder")),
    }
}
