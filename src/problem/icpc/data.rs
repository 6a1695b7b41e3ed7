//! The tree under `data/`: tests, the settings that they inherit, and the validators' self-tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::arguments;
use super::generators::{self, Listed};
use super::groups;
use super::manifest::Manifest;
use crate::base::finding::{Finding, FindingCode, Severity};
use crate::base::{paths, text};
use crate::compare::Rule;
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;
use crate::problem::{Claim, Derivation, Origin, Package, SelfTest, Test, TestFile};

const SETTINGS_FILES: &[&str] = &["test_group.yaml", "testdata.yaml"];
const RULING_KEYS: &str = "on_reject grading grader_flags input_validator_flags
    output_validator_flags answer_validator_flags accept_score reject_score range max_score
    score_aggregation require_pass scoring args input_validator_args output_validator_args
    answer_validator_args static_validator_args";
const OTHER_KEYS: &str =
    "input_visualizer_args output_visualizer_args full_feedback hint description";
/// What BAPCtools tells a checker that is to judge an answer file.
const STRICT_FLAGS: [&str; 2] = ["case_sensitive", "space_change_sensitive"];
const DEEPEST_GROUP: usize = 16;

pub struct Folder {
    /// Its path under `data/`.
    pub name: String,
    pub path: PathBuf,
    pub settings: Settings,
    pub entries: Vec<Entry>,
}

pub enum Entry {
    Test(usize),
    Folder(Folder),
}

/// What each level from `data/` down to a folder or a test sets, if it has a file for that.
#[derive(Clone, Default)]
pub struct Settings(Vec<Option<Node>>);

impl Settings {
    pub fn own(&self) -> Option<&Node> {
        self.0.last()?.as_ref()
    }

    /// From the nearest level that writes one of these spellings, even to leave it blank.
    pub fn inherited(&self, keys: &[&str]) -> Option<&Node> {
        self.0.iter().rev().flatten().find_map(|level| keys.iter().find_map(|it| level.written(it)))
    }

    pub fn words(&self, keys: &[&str]) -> Loaded<Vec<String>> {
        self.inherited(keys).map_or(Ok(Vec::new()), Node::words)
    }
}

impl Folder {
    pub fn folders(&self) -> impl Iterator<Item = &Folder> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Folder(folder) => Some(folder),
            Entry::Test(_) => None,
        })
    }

    /// Every test in it or below it.
    pub fn tests(&self) -> Vec<usize> {
        let tests = self.entries.iter().flat_map(|entry| match entry {
            Entry::Test(test) => vec![*test],
            Entry::Folder(folder) => folder.tests(),
        });
        tests.collect()
    }

    /// Whether it or a folder below it sets one of `keys`.
    pub fn sets(&self, keys: &[&str]) -> bool {
        self.settings.own().is_some_and(|own| own.any(keys).is_some())
            || self.folders().any(|folder| folder.sets(keys))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Sample,
    Secret,
    InvalidInput,
    InvalidAnswer,
    /// Older packages keep both in one folder, where a case with an answer is about that.
    InvalidInputOrAnswer,
    InvalidOutput,
    ValidOutput,
}

struct Reader<'a> {
    problem: &'a mut Package,
    manifest: &'a Manifest,
    listed: &'a Listed,
    /// Links to folders can make a small tree endless, so everything visited is counted.
    visited: usize,
}

/// Adds the tests, and gives `data/` with only `sample` and `secret` in it.
pub fn load(problem: &mut Package, manifest: &Manifest) -> Loaded<Folder> {
    let path = manifest.dir.root.join("data");
    let (listed, unreadable) = match Listed::read(manifest) {
        Ok(listed) => (listed, None),
        Err(finding) => (Listed::default(), Some(*finding)),
    };
    let mut reader = Reader { problem, manifest, listed: &listed, visited: 0 };
    let settings =
        reader.settings(&Settings::default(), &path, SETTINGS_FILES, listed.settings_of(&path))?;
    let mut entries = Vec::new();
    let unwritten = listed.members_of(&path, 0).map(|(folder, _)| folder);
    for inner in BTreeSet::from_iter(manifest.dir.entries(&path)?.into_iter().chain(unwritten)) {
        let name = text::file_name(&inner);
        let purpose = match name.as_str() {
            "sample" => Purpose::Sample,
            "secret" => Purpose::Secret,
            "invalid_input" | "invalid_inputs" => Purpose::InvalidInput,
            "invalid_answer" | "invalid_answers" => Purpose::InvalidAnswer,
            "bad" => Purpose::InvalidInputOrAnswer,
            "invalid_output" | "invalid_outputs" => Purpose::InvalidOutput,
            "valid_output" | "valid_outputs" => Purpose::ValidOutput,
            _ if holds_inputs(&inner) => {
                let finding = FindingCode::UnusedFile.at(&inner, "is not judged");
                reader.problem.report(finding.hint("Tests go in data/sample or data/secret."));
                continue;
            }
            _ => continue,
        };
        let folder = reader.folder(name, inner, &settings, purpose)?;
        if matches!(purpose, Purpose::Sample | Purpose::Secret) {
            entries.push(Entry::Folder(folder));
        }
    }
    if let Some(finding) = unreadable {
        // A package that ships its tests can be judged without the list.
        if !problem.tests.iter().any(|test| test.name.starts_with("secret/")) {
            return Err(finding.into());
        }
        let finding = finding.hint("Until it can be read, only the tests on disk are judged.");
        problem.report(Finding { level: Severity::Warning, ..finding });
    }
    report_missing_secret(problem, &path);
    // An interactor that needs no answers is often shipped without any.
    if manifest.is_interactive && problem.tests.iter().all(|it| it.answer.origin == Origin::Missing)
    {
        problem.excuse_missing_answers();
    }
    Ok(Folder { name: "data".to_owned(), path, settings, entries })
}

fn holds_inputs(path: &Path) -> bool {
    paths::listing(path).chain([path.to_path_buf()]).any(|path| loader::extension(&path) == "in")
}

fn report_missing_secret(problem: &mut Package, data: &Path) {
    if problem.tests.iter().any(|test| test.name.starts_with("secret/")) {
        return;
    }
    let hint = "Add pairs such as data/secret/1.in and 1.ans, or run the package's generators.";
    if problem.tests.is_empty() {
        problem.report(FindingCode::NoTests.at(data, "the problem has no tests").hint(hint));
    } else {
        let message = "the package has no secret tests, so only its samples are judged";
        problem.report(FindingCode::NoSecretTests.at(data, message).hint(hint));
        problem.notes.push(message.to_owned());
    }
}

impl Reader<'_> {
    fn settings(
        &mut self,
        outer: &Settings,
        folder: &Path,
        names: &[&str],
        listed: Option<&Node>,
    ) -> Loaded<Settings> {
        let own = self.manifest.dir.find(folder, names)?.map(|path| self.read_settings(&path));
        let own = own.or_else(|| listed.map(|it| self.checked(it.clone())));
        let mut settings = outer.clone();
        settings.0.push(own.transpose()?);
        Ok(settings)
    }

    fn read_settings(&mut self, path: &Path) -> Loaded<Node> {
        let mut text = loader::read(path)?;
        for (name, value) in &self.manifest.constants {
            text = text.replace(name, value);
        }
        self.checked(Node::parse(path, &text)?)
    }

    fn checked(&mut self, yaml: Node) -> Loaded<Node> {
        if let Some(score) = yaml.any(&["static_validation_score", "static_validation"]) {
            return Err(score.unsupported("a problem with a static validator"));
        }
        let arguments = yaml.get("static_validator_args").filter(|it| !it.items().is_empty());
        self.problem.report_all(arguments.map(|it| it.unread("a static validator is never run")));
        self.problem.report_all(yaml.stray_keys(RULING_KEYS, OTHER_KEYS)?);
        Ok(yaml)
    }

    fn folder(
        &mut self,
        name: String,
        path: PathBuf,
        outer: &Settings,
        purpose: Purpose,
    ) -> Loaded<Folder> {
        if outer.0.len() > DEEPEST_GROUP {
            let message = format!("is over {DEEPEST_GROUP} groups deep, or a link to its parent");
            return Err(loader::bad(&path, None, message));
        }
        let settings =
            self.settings(outer, &path, SETTINGS_FILES, self.listed.settings_of(&path))?;
        // Tests and groups are ordered together, by their names without extensions.
        let mut members = BTreeSet::new();
        for inner in self.manifest.dir.entries(&path)? {
            match loader::extension(&inner) {
                "files" => {}
                _ if inner.is_dir() => drop(members.insert((inner, true))),
                "in" | "ans" => drop(members.insert((inner.with_extension(""), false))),
                "" if !inner.exists() => {
                    self.problem.report(Finding::unreadable(&inner, "it is a broken link"));
                }
                _ => {}
            }
        }
        members.extend(self.listed.members_of(&path, members.len()));
        self.visited += members.len();
        loader::check_test_count(self.visited, &self.manifest.dir.root)?;
        let mut entries = Vec::new();
        for (inner, is_folder) in members {
            let name = format!("{name}/{}", text::file_name(&inner));
            if is_folder {
                entries.push(Entry::Folder(self.folder(name, inner, &settings, purpose)?));
                continue;
            }
            match self.add_test(name, &inner, &settings, purpose) {
                Ok(index) => entries.extend(index.map(Entry::Test)),
                // A group's bad setting would otherwise be reported for each of its tests.
                Err(finding) if finding.code == FindingCode::BadPackage => return Err(finding),
                Err(finding) => self.problem.report(*finding),
            }
        }
        Ok(Folder { name, path, settings, entries })
    }

    /// Gives its index if submissions are run on it. `base` is its path without an extension.
    fn add_test(
        &mut self,
        name: String,
        base: &Path,
        outer: &Settings,
        purpose: Purpose,
    ) -> Loaded<Option<usize>> {
        let sibling = |extension: &str| {
            let mut path = base.as_os_str().to_owned();
            path.extend([".", extension].map(std::ffi::OsStr::new));
            PathBuf::from(path)
        };
        let listed = self.listed.case(base);
        let dir = &self.manifest.dir;
        let input =
            dir.test_file(sibling("in"), listed.map_or(Origin::Missing, |it| it.input.clone()))?;
        if input.origin == Origin::Missing {
            let is_for_show = ["interaction", "in.statement"].iter().any(|it| sibling(it).exists())
                || listed.is_some_and(|it| it.is_for_show);
            if purpose == Purpose::Sample && is_for_show {
                return Ok(None);
            }
            return Err(loader::missing_input(&input.path).into());
        }
        let is_judged = matches!(purpose, Purpose::Sample | Purpose::Secret);
        let Manifest { is_legacy, is_interactive, is_multi_pass, .. } = *self.manifest;
        let needs_solution =
            is_judged && !is_interactive && !is_multi_pass || purpose == Purpose::ValidOutput;
        let without_answer = match listed.map(|it| &it.answer) {
            Some(origin) if origin.is_made() && (needs_solution || !origin.is_solved()) => {
                origin.clone()
            }
            Some(_) if !needs_solution => Origin::Absent,
            _ if is_judged => Origin::Missing,
            _ => Origin::Absent,
        };
        let recipe = listed.map(|it| Derivation {
            input: it.input.clone(),
            answer: without_answer.clone(),
            seed: it.seed,
        });
        let answer = dir.test_file(sibling("ans"), without_answer)?;
        if !is_judged
            && (matches!(input.origin, Origin::FileGenerator { .. }) || answer.origin.is_solved())
        {
            let message =
                format!("{name} is not tried, as only tests that are judged are generated");
            let finding = loader::unread(&dir.root.join(generators::FILE_NAME), None, message);
            return Err(finding.hint("Write out its `in` and `ans`, or commit its files.").into());
        }
        let own_file = text::file_name(&sibling("yaml"));
        let own_files = if SETTINGS_FILES.contains(&&*own_file) { &[][..] } else { &[&*own_file] };
        let listed_settings = listed.and_then(|it| it.settings.as_ref());
        let settings =
            self.settings(outer, base.parent().unwrap_or(base), own_files, listed_settings)?;
        if let Some(own) = settings.own() {
            let misplaced = groups::keys_in(own).map(|it| it.unread("only a group can set it"));
            self.problem.report_all(misplaced);
        }
        let mut test = Test { name, input, answer, recipe, ..self.configured(&settings, purpose)? };
        if sibling("files").is_dir() {
            test.files = dir.files(&sibling("files"))?;
        }

        let output =
            dir.test_file(sibling("out"), listed.map_or(Origin::Missing, |it| it.output.clone()))?;
        let output = Some(output).filter(|it| it.origin != Origin::Missing);
        let needed = |output: Option<TestFile>| {
            output.ok_or_else(|| Box::new(Finding::unreadable(&sibling("out"), "it is missing")))
        };
        let has_answer = test.answer.origin != Origin::Absent;
        let claim = match purpose {
            Purpose::InvalidAnswer | Purpose::InvalidInputOrAnswer if has_answer => {
                test.checker_args.extend(STRICT_FLAGS.map(str::to_owned));
                Some(Claim::InvalidAnswer)
            }
            Purpose::InvalidAnswer => {
                return Err(Finding::unreadable(&test.answer.path, "it is missing").into());
            }
            Purpose::InvalidInput | Purpose::InvalidInputOrAnswer => Some(Claim::InvalidInput),
            Purpose::InvalidOutput => Some(Claim::InvalidOutput(needed(output)?)),
            Purpose::ValidOutput => Some(Claim::ValidOutput(needed(output)?)),
            _ if is_legacy || is_interactive || is_multi_pass => None,
            Purpose::Sample | Purpose::Secret => output.map(Claim::ValidOutput),
        };
        self.problem.self_tests.extend(claim.map(|claim| SelfTest {
            test: test.clone(),
            claim,
            is_judged,
        }));
        Ok(is_judged.then(|| {
            self.problem.tests.push(test);
            self.problem.tests.len() - 1
        }))
    }

    /// The parts of a test that its settings decide.
    fn configured(&mut self, settings: &Settings, purpose: Purpose) -> Loaded<Test> {
        let checker_keys = &["output_validator_args", "output_validator_flags"];
        let written = settings.inherited(checker_keys);
        let mut own_checker_args =
            written.map_or(Ok(Vec::new()), |it| arguments::of_checkers(self.problem, it))?;
        let mut checker_args = self.manifest.checker_args.clone();
        if own_checker_args.windows(2).all(|pair| pair[0] == pair[1]) {
            checker_args.extend(own_checker_args.drain(..).next().unwrap_or_default());
        }
        let mut rule = None;
        if !self.problem.has_checker() {
            let yaml = &self.manifest.yaml;
            let stated = Rule::icpc(&checker_args).map_err(|error| {
                let is_manifests = Rule::icpc(&self.manifest.checker_args).is_err();
                let written = written.filter(|_| !is_manifests);
                written.or(yaml.get("validator_flags")).unwrap_or(yaml).bad(error)
            })?;
            rule = Some(stated);
        }
        let program_args = settings.words(&["args"])?;
        let validator_args = arguments::of_validators(self.problem, settings, &program_args)?;
        let feedback = settings.inherited(&["full_feedback"]);
        Ok(Test {
            visible: feedback.map_or(Ok(purpose == Purpose::Sample), Node::flag)?,
            validator_args,
            rule,
            checker_args,
            own_checker_args,
            program_args,
            ..Test::default()
        })
    }
}
