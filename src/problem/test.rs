//! One test of a problem, and where its data comes from.

use std::path::PathBuf;

use globset::{GlobBuilder, GlobMatcher};

use super::{ExitStatus, SETTINGS_FILE, ShellLine, Source, UnitTest};
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::compare::{Rule, Stated};

#[derive(Clone, Debug, Default)]
pub struct Test {
    pub name: String,
    /// Set for a test function, which has no input and no answer.
    pub unit: Option<UnitTest>,
    pub input: TestFile,
    pub answer: TestFile,
    /// How a list says that it is made, even if it is on disk.
    pub recipe: Option<Derivation>,
    /// Students may see its data.
    pub visible: bool,
    /// The format's own comparison, for when there is no checker.
    pub rule: Option<Rule>,
    /// In a handout: an output that differs from the answer may still be right.
    pub lacks_checker: bool,
    /// In a handout: an output that fits the answer may still be wrong.
    pub is_match_unproven: bool,
    /// Its own worth in a group that sums; without it, an equal share.
    pub points: Option<f64>,
    pub program_args: Vec<String>,
    pub checker_args: Vec<String>,
    /// Come after `checker_args`: one list for each of the problem's checkers, or none at all.
    pub own_checker_args: Vec<Vec<String>>,
    /// Each call of a validator that its format asks for. Without any, each is called once, bare.
    pub validator_args: Vec<ValidatorArgs>,
    /// Of each group of `problem.toml` that it is in. Its input must meet them all.
    pub constraints: Vec<Constraints>,
    /// Put in the submission's folder: the name there, and the file.
    pub files: Vec<(PathBuf, PathBuf)>,
    pub exit_status: Option<ExitStatus>,
    /// Where its arguments, exit status and files were read from, in a plain folder.
    pub companions: Vec<PathBuf>,
    /// A `[[tests]]` table, or the like in another format, says something of it.
    pub has_table: bool,
    pub title: Option<String>,
    /// For a student who fails it.
    pub hint: Option<String>,
    /// What its table says that it is worth, from which `points` follows.
    pub stated_points: Option<f64>,
    /// Its points come on top of the maximum.
    pub is_bonus: bool,
    /// Laid over the problem's.
    pub comparison: Stated,
    /// An output may match one of these in place of the answer.
    pub other_answers: Vec<String>,
    /// The files that a run must leave: the name there, and the file with what is expected.
    pub writes: Vec<(PathBuf, PathBuf)>,
    pub line: Option<ShellLine>,
    /// Its own comparison or worth suits no new test.
    pub stands_alone: bool,
}

#[derive(Clone, Debug)]
pub struct Derivation {
    pub input: Origin,
    pub answer: Origin,
    /// What `{seed}` became in the generator's arguments.
    pub seed: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Validated {
    #[default]
    Input,
    Answer,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValidatorArgs {
    pub of: Validated,
    /// A position among the problem's validators of that kind.
    pub validator: usize,
    pub words: Vec<String>,
    /// Each as `NAME=VALUE`.
    pub env: Vec<String>,
    /// Whose constraints it checks, such as `subtask 2`.
    pub scope: Option<String>,
}

impl ValidatorArgs {
    pub fn new(of: Validated, validator: usize, words: Vec<String>) -> Self {
        Self { of, validator, words, ..Self::default() }
    }
}

/// What a group adds to the validators' arguments.
#[derive(Clone, Debug)]
pub struct Constraints {
    /// The group's.
    pub name: String,
    pub validator_args: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct TestFile {
    /// Where it is, or would be.
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    OnDisk,
    /// It should be on disk; a finding says so.
    Missing,
    /// There is none and none is needed, so it reads as empty.
    Absent,
    /// There is no answer, and what the program prints is not judged.
    Unchecked,
    /// It is written in the problem's settings, and no file ever holds it.
    Stated(String),
    /// The output of a program with these arguments.
    Generator(Source, Vec<String>),
    /// Like that, but the program may write `STEM.in` and `STEM.ans` in place of printing, and each
    /// list of arguments is tried until one succeeds.
    FileGenerator {
        source: Source,
        attempts: Vec<Vec<String>>,
        stem: &'static str,
    },
    Text(String),
    Copy(PathBuf),
    /// The answer that the problem's reference gives.
    Reference,
    /// The answer that this solution gives.
    Solution(Source),
}

/// A case that tests the problem's own validators or checker.
#[derive(Clone, Debug)]
pub struct SelfTest {
    pub test: Test,
    pub claim: Claim,
    /// Submissions are run on it too, as on a sample that has an example output.
    pub is_judged: bool,
}

#[derive(Clone, Debug)]
pub enum Claim {
    InvalidInput,
    ValidInput,
    /// The answer validators or the checker reject its answer.
    InvalidAnswer,
    InvalidOutput(TestFile),
    ValidOutput(TestFile),
    /// The checker gives this very verdict, where JE is its own failure. The input may be invalid.
    Verdict(TestFile, Verdict),
}

impl Test {
    /// Whether it runs the submission's program, and not a unit test or a shell line.
    pub fn starts_program(&self) -> bool {
        self.unit.is_none() && self.line.is_none()
    }

    /// Whether another input, with a trusted program's output for it, would make a test like it.
    pub fn is_model(&self) -> bool {
        self.starts_program()
            && self.writes.is_empty()
            && self.other_answers.is_empty()
            && self.answer.origin != Origin::Unchecked
            && !self.stands_alone
    }

    /// Whether its input has no file of its own, nor any other file that would name one.
    pub fn lies_in_settings(&self) -> bool {
        self.input.path.ends_with(SETTINGS_FILE)
    }

    /// The files and folders that describe it.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let expected = self.writes.iter().map(|(_, path)| path);
        [&self.input.path, &self.answer.path].into_iter().chain(&self.companions).chain(expected)
    }

    pub fn generator(&self) -> Option<&Source> {
        match self.origins(true).0 {
            Origin::Generator(source, _) | Origin::FileGenerator { source, .. } => Some(source),
            _ => None,
        }
    }

    /// How to make an input like its own from another seed. `None` if its generator takes no seed.
    pub fn with_seed(&self, seed: u32) -> Option<Origin> {
        let recipe = self.recipe.as_ref()?;
        let (old, new, mut origin) =
            (recipe.seed?.to_string(), seed.to_string(), recipe.input.clone());
        let args = match &mut origin {
            Origin::Generator(_, args) => args,
            Origin::FileGenerator { attempts, .. } => attempts.first_mut()?,
            _ => return None,
        };
        let seeded = args.iter_mut().filter(|arg| arg.contains(&old));
        (seeded.map(|arg| *arg = arg.replace(&old, &new)).count() > 0).then_some(origin)
    }

    /// Where its input and answer come from: `anew`, whatever is on disk, or else as things are.
    pub fn origins(&self, anew: bool) -> (&Origin, &Origin) {
        match self.recipe.as_ref().filter(|_| anew) {
            Some(recipe) => (&recipe.input, &recipe.answer),
            None => (&self.input.origin, &self.answer.origin),
        }
    }
}

impl Origin {
    /// Whether there is data, but not under the test's own name.
    pub fn is_made(&self) -> bool {
        !self.is_by_hand() && !matches!(self, Self::Missing | Self::Absent | Self::Unchecked)
    }

    /// Whether the setter gave the data itself, and no recipe.
    pub fn is_by_hand(&self) -> bool {
        matches!(self, Self::OnDisk | Self::Stated(_))
    }

    pub fn is_solved(&self) -> bool {
        matches!(self, Self::Reference | Self::Solution(_))
    }
}

impl TestFile {
    pub fn on_disk(path: PathBuf) -> Self {
        Self { path, origin: Origin::OnDisk }
    }
}

/// Matches test names. A pattern that matches a folder takes in all below it, and a name that
/// happens to hold `[` or `{` matches itself.
#[derive(Clone, Debug)]
pub struct TestPattern {
    text: String,
    glob: GlobMatcher,
}

impl std::str::FromStr for TestPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text::composed(text.trim_end_matches('/'));
        let glob = GlobBuilder::new(&text).backslash_escape(true).build();
        Ok(Self { glob: glob.map_err(|error| error.to_string())?.compile_matcher(), text })
    }
}

impl TestPattern {
    pub fn matches(&self, name: &str) -> bool {
        with_folders(name).any(|part| part == self.text || self.glob.is_match(part))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// `a`, `a/b` and `a/b/c`, for `a/b/c`.
pub(super) fn with_folders(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(at, _)| &name[..at]).chain([name])
}
