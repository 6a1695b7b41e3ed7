//! One model of a problem, and a loader for each on-disk format that produces it.
//!
//! A loader never gives up on a problem: what is wrong goes into its findings, and a problem with
//! an error among them is listed and verified but not judged.

mod arguments;
mod classroom;
mod cms;
mod data;
mod declaration;
mod discover;
mod editors;
mod foreign;
mod icpc;
mod labels;
mod library_checker;
mod loader;
mod matching;
mod parts;
mod plain;
mod polygon;
mod program;
mod repository;
pub mod scaffold;
mod scorer;
mod scoring;
mod settings;
mod shell_line;
mod source_rules;
mod stand_ins;
mod tables;
mod test;
mod unit_tests;
mod workspace;
mod yaml;
mod zipped;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::finding::Finding;
pub use data::Data;
pub use declaration::Declaration;
pub use discover::{discover, discover_with, is_problem, saved_for, with_unit_tests};
pub use editors::owner_of_test;
pub use labels::{Expectation, LowestShare, Solution, TimeBound};
pub use loader::{most_portable, plain_name};
pub use matching::{Matcher, NoMatch, without_copy_mark};
pub use parts::{
    AfterInput, Building, Checking, CompileLimits, Objective, Programs, Running, StatedLimits,
    TimeRule, ToolLimits, Worth,
};
pub use plain::UNFINISHED_EXTENSION;
pub use program::{
    Checker, Code, Include, Patch, PointScale, Protocol, ProtocolName, Role, Source, Validator,
    is_header,
};
pub use repository::Reach;
pub use scoring::{
    Aggregation, Dependency, Fold, Group, GroupGrader, GroupMember, LegacyGroup, Scoring,
    VerdictFold, dependency_order,
};
pub use settings::{ATTACHMENT_FOLDERS, FILE_NAME as SETTINGS_FILE};
pub use shell_line::{ShellLine, commands_in, paths_in};
pub use source_rules::{ExitStatus, Make, SourceRules};
pub use stand_ins::StandIns;
pub use test::{Claim, Constraints, Derivation, Origin, SelfTest, Test, TestFile, TestPattern};
pub use test::{Validated, ValidatorArgs};
pub use unit_tests::{JAVA_LIBRARIES, JavaFile, LeftOut, Listed, UnitFile, UnitTest, UnitTests};
pub use unit_tests::{NODE_LIBRARIES, is_javascript_settings};
pub use unit_tests::{PYTHON_LIBRARIES, python_libraries_in, python_library};
pub use unit_tests::{framework_included_by, framework_owning, is_native, prints_results};
pub use workspace::{WorkspaceRules, maven_module};
pub use zipped::Unpacked;

pub const MOST_TESTS: usize = 100_000;
/// How far back to look for the same finding.
const FINDINGS_COMPARED: usize = 100;

/// What is on disk: stated values and recipes. Only its loader changes it; then it is shared in an
/// `Arc`, and cannot be cloned.
#[derive(Debug, Default)]
pub struct Package {
    pub name: String,
    pub title: Option<String>,
    pub aliases: Vec<String>,
    /// The folder that holds its files.
    pub root: PathBuf,
    /// The folder or zip file as the user would name it.
    pub origin: PathBuf,
    /// Set when `root` is in a temporary folder that a zip was unpacked into.
    pub unpacked: Option<Unpacked>,
    /// For people, such as `plain` or `ICPC legacy`.
    pub format: &'static str,
    /// It is a student's kit, which is to give the verdicts that `grade` would.
    pub is_handout: bool,

    pub limits: StatedLimits,
    pub building: Building,
    pub running: Running,
    pub checking: Checking,
    pub worth: Worth,
    pub programs: Programs,

    pub tests: Vec<Test>,
    pub unit_tests: UnitTests,
    pub workspace: WorkspaceRules,
    pub self_tests: Vec<SelfTest>,
    /// The file that states them, and the SHA-256 of each test file by its name.
    pub hashes: Option<(PathBuf, BTreeMap<String, String>)>,

    pub stand_ins: StandIns,

    /// Codes of the warnings that its setter accepts.
    pub allowed_warnings: Vec<String>,
    pub findings: Vec<Finding>,
    /// Findings that only `verify` gives.
    pub advice: Vec<Finding>,
    /// Remarks for every result.
    pub notes: Vec<String>,
}

impl Package {
    /// Whether it can be judged.
    pub fn is_sound(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }

    pub fn is_plain(&self) -> bool {
        self.format == plain::FORMAT
    }

    /// The same file may be named with other headers beside it, as a labelled solution.
    pub fn is_reference(&self, source: &Source) -> bool {
        let reference = self.programs.reference.as_ref();
        reference
            .is_some_and(|it| it == source || it.path().is_some() && it.path() == source.path())
    }

    pub fn has_checker(&self) -> bool {
        !self.checking.checkers.is_empty() || self.checking.interactor.is_some()
    }

    /// Its checkers and its interactor.
    pub fn checker_sources(&self) -> impl Iterator<Item = &Source> {
        self.checking.checkers.iter().chain(&self.checking.interactor).map(|it| &it.source)
    }

    /// Its generator, or else a Checktestdata validator, which makes the inputs that it accepts.
    /// Either is called as `PROGRAM SEED SIZE`.
    pub fn input_generator(&self) -> Option<&Source> {
        let mut validators = self.programs.validators.iter().map(|it| &it.source);
        self.programs.generator.as_ref().or_else(|| validators.find(|it| it.is_checktestdata()))
    }

    /// Whether a test is complete only with an answer.
    pub fn needs_answers(&self) -> bool {
        let reads_none = |it: &Checker| matches!(it.protocol, Protocol::Score | Protocol::Cph);
        self.checking.interactor.is_none() && !self.checking.checkers.iter().any(reads_none)
    }

    /// The names of those inputs that lie beside the sources, and that one of `sources` mentions.
    /// Such a program opens the file where another would read stdin. One with no source may open `input.txt`.
    pub fn inputs_named_in(&self, sources: &[(String, &[u8])]) -> Vec<String> {
        let inputs = self.tests.iter().map(|test| &test.input).filter(|input| {
            input.origin == Origin::OnDisk && input.path.parent() == Some(&self.root)
        });
        let is_mentioned = |name: &String| {
            // Without an extension, the name could be any word of the program.
            let written = if name.contains('.') { name.clone() } else { format!("\"{name}\"") };
            sources.is_empty() && name == "input.txt"
                || sources
                    .iter()
                    .any(|(_, text)| memchr::memmem::find(text, written.as_bytes()).is_some())
        };
        inputs.map(|it| crate::base::text::file_name(&it.path)).filter(is_mentioned).collect()
    }

    fn excuse_missing_answers(&mut self) {
        for test in self.tests.iter_mut().filter(|test| test.answer.origin == Origin::Missing) {
            test.answer.origin = Origin::Absent;
        }
    }

    /// Records a finding about one of its files.
    fn report(&mut self, finding: Finding) {
        self.findings.push(self.locate(finding));
    }

    /// Records those that are new, as many tests or groups may share one faulty setting.
    fn report_all(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            let finding = self.locate(finding);
            if !self.findings.iter().rev().take(FINDINGS_COMPARED).any(|it| *it == finding) {
                self.findings.push(finding);
            }
        }
    }

    /// Ties a finding to this problem, naming its file both from here and from the current folder.
    pub fn locate(&self, mut finding: Finding) -> Finding {
        if let Ok(inside) = Path::new(&finding.file).strip_prefix(&self.root) {
            finding.path = inside.display().to_string();
            let is_one_notebook = crate::language::notebook::is_notebook(&self.origin);
            let folder = if is_one_notebook { &self.root } else { &self.origin };
            let file: PathBuf = folder.components().chain(inside.components()).collect();
            let short = file.strip_prefix(".").ok().filter(|short| *short != Path::new(""));
            finding.file = short.unwrap_or(&file).display().to_string();
        }
        Finding { problem: self.name.clone(), ..finding }
    }

    /// What to call one of its own programs.
    pub fn name_of(&self, source: &Source) -> String {
        let inside = source.path().and_then(|path| path.strip_prefix(&self.root).ok());
        inside.map_or_else(|| source.to_string(), |path| path.display().to_string())
    }

    pub fn data<'a>(&self, file: &'a TestFile) -> Data<'a> {
        match &file.origin {
            Origin::Absent | Origin::Unchecked => Data::Bytes(&[]),
            Origin::Text(text) | Origin::Stated(text) => Data::Bytes(text.as_bytes()),
            Origin::Copy(path) => Data::File { path, binary: self.running.binary },
            _ => Data::File { path: &file.path, binary: self.running.binary },
        }
    }

    /// Where the user keeps it: its folder, or the outermost zip that it came from.
    pub fn home(&self) -> &Path {
        self.unpacked.as_ref().map_or(&self.root, |unpacked| &unpacked.zip)
    }

    /// The files that would give a submission an unfair look at the problem.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let tests = self.tests.iter().flat_map(|test| test.paths());
        let Programs { solutions, reference, unlabelled, .. } = &self.programs;
        let solutions = solutions.iter().map(|solution| &solution.source);
        let solutions = solutions.chain(reference).chain(unlabelled);
        let tests = tests.chain(self.unit_tests.files.iter().map(|file| &file.path));
        let zip = self.unpacked.iter().map(|unpacked| &unpacked.zip);
        tests.chain(zip).map(PathBuf::as_path).chain(solutions.filter_map(Source::path))
    }
}
