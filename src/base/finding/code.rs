//! Every kind of finding. A test holds the tables in `docs/findings.md` to this one.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Finding, Severity};

/// How much an error spoils, least first. A command goes on past what it has no need of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// One test's answer.
    Answer,
    /// Single tests, or the way that they are grouped.
    SomeTests,
    AllTests,
    Problem,
    /// The command line or the settings, rather than the problem.
    Usage,
}

macro_rules! finding_codes {
    ($($variant:ident $name:literal $level:ident $scope:ident $hint:literal,)*) => {
        /// Its name is stable, for scripts and for `allow` in `problem.toml`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum FindingCode {
            $(#[serde(rename = $name)] $variant,)*
        }

        /// In the order of the variants.
        const TABLE: &[(&str, Severity, Scope, &str)] =
            &[$(($name, Severity::$level, Scope::$scope, $hint),)*];
    };
}

// The name, the usual level, the scope and the usual hint.
finding_codes! {
    // The package cannot be loaded.
    NoProblems "no-problems" Error Problem
        "A problem is a folder with tests such as 1.in and 1.out. Name one with -p, or try `judge \
         init demo`.",
    BadConfig "bad-config" Error Usage "Correct it, or name another file with --config.",
    BadSettings "bad-settings" Error Problem "Correct it; docs/problems.md describes each key.",
    BadPackage "bad-package" Error Problem
        "Correct it; docs/formats.md says what is read from each format.",
    BadArchive "bad-archive" Error Problem
        "Zip it again, or unpack it yourself and name the folder with -p.",
    OutsidePackage "outside-package" Error Problem "Copy the file into the package.",
    Unsupported "unsupported" Error Problem
        "Copy its tests to a folder of their own and describe them in a problem.toml, or use its \
         own judge. docs/formats.md lists what is read.",
    UnreadableFile "unreadable-file" Error Problem "Check that it exists and that you may read it.",
    TooLarge "too-large" Error Problem "Remove some, or split the problem.",
    // Its tests and groups.
    NoTests "no-tests" Error AllTests "Add a pair such as tests/01.in and tests/01.out.",
    EmptyFilter "empty-filter" Error Usage "",
    MissingAnswer "missing-answer" Error Answer "",
    BadAnswer "bad-answer" Error Answer "",
    WeakComparison "weak-comparison" Error SomeTests "",
    MissingInput "missing-input" Error SomeTests "Add it, or remove the test.",
    AmbiguousTest "ambiguous-test" Error SomeTests "Remove or rename one of the two.",
    UnfinishedTest "unfinished-test" Error SomeTests
        "Delete this file and the others of that test, and save it again.",
    LfsPointer "lfs-pointer" Error SomeTests "Run `git lfs pull`; in CI, check out with LFS on.",
    EmptyGroup "empty-group" Error SomeTests
        "`judge list --tests` shows the names that its patterns must match.",
    UngroupedTest "ungrouped-test" Error SomeTests
        "Put each in a group. If they are meant to score nothing, add allow = [\"ungrouped-test\"] to \
         problem.toml.",
    GroupCycle "group-cycle" Error SomeTests "Drop one of them.",
    UnreachableScore "unreachable-score" Warning Problem "Correct the points or the total.",
    NoSecretTests "no-secret-tests" Warning Problem "",
    DuplicateTest "duplicate-test" Warning SomeTests "Remove one, or make them differ.",
    Bom "bom" Warning SomeTests "Save it as UTF-8 without a BOM; other judges will not skip it.",
    NotUtf8 "not-utf8" Warning SomeTests
        "Save the tests as UTF-8, name their code page with `encoding` in config.toml, or set \
         `binary = true`.",
    Crlf "crlf" Warning SomeTests "Convert it to LF; other judges pass the CR on to programs.",
    TrailingBlanks "trailing-blanks" Warning SomeTests "Remove the spaces and tabs at its end.",
    NoFinalNewline "no-final-newline" Warning SomeTests "End the file with one.",
    UnknownKey "unknown-key" Warning Problem
        "Check its spelling; docs/formats.md says what is read.",
    UnreadRule "unread-rule" Warning Problem
        "Correct it or remove it; docs/formats.md says what is read.",
    IncompletePackage "incomplete-package" Advice Problem
        "The judge does without, but the format asks for it.",
    UnknownLabel "unknown-label" Warning Problem "",
    UnusedFile "unused-file" Warning Problem "",
    ConflictingLimits "conflicting-limits" Warning Problem "State the time limit in one place.",
    UnitTestsNotListed "unit-tests-not-listed" Error Problem
        "Correct the test file or the reference; see docs/unit-tests.md.",
    UnitTestLeftOut "unit-test-left-out" Warning SomeTests "Remove the marks, or those tests.",
    MostlySkipped "mostly-skipped" Error Problem
        "Set `run_skipped = true` in problem.toml to run them, or `false` to leave them out.",
    PointsUnread "points-unread" Error Problem "",
    AlwaysPasses "always-passes" Warning SomeTests
        "Give it the `output` that its line prints when all is well.",
    MarkedByHand "marked-by-hand" Warning SomeTests
        "Give those points in a column under [manual] in assignment.toml; see docs/notebooks.md.",
    PartlyVisible "partly-visible" Warning SomeTests
        "Move the tests that students may see to a file of their own.",
    // Its own programs.
    GenerationFailed "generation-failed" Error Problem
        "Fix that program, or use a package that holds all its tests.",
        HashMismatch "hash-mismatch" Error AllTests
        "If you changed a generator or the solution, write the hashes again with the format's own tool.",
    NotReproducible "not-reproducible" Error SomeTests
        "Seed the generator from its arguments, such as {seed}, and never from the clock.",
    StaleTest "stale-test" Error SomeTests "Run `judge generate`, and commit what it writes.",
    NoTimeLimit "no-time-limit" Error Problem "Give a time limit with -t.",
    NoReference "no-reference" Error Problem
        "Name a submission, as in `judge run sol.cpp`, or put a solution in solutions/accepted/.",
    NotSaved "not-saved" Error Problem "",
    ReferenceFailed "reference-failed" Error Answer "No answer was written for it.",
    NoValidator "no-validator" Warning Problem
        "Add one, so that no input can break the statement's promises.",
    ValidatorNotRun "validator-not-run" Warning Problem
        "Install what it needs and put that on the PATH.",
    ValidatorFailed "validator-failed" Error Problem "",
    ValidatorAcceptsJunk "validator-accepts-junk" Warning Problem
        "Make it read the whole input strictly, up to the end of the file.",
    InvalidInput "invalid-input" Error SomeTests
        "Correct the input, or the validator if that is the one at fault.",
    InvalidInputAccepted "invalid-input-accepted" Error Problem
        "Make a validator reject it, or move it among the real tests.",
    InvalidAnswer "invalid-answer" Error Answer
        "Correct the answer, or the validator if that is the one at fault.",
    InvalidAnswerAccepted "invalid-answer-accepted" Error Problem
        "Make an answer validator reject it, or correct the case.",
    BoundNotReached "bound-not-reached" Advice Problem "Add such a test, or tighten the bound.",
    UnnamedProgram "unnamed-program" Advice Problem "",
    CheckerFailed "checker-failed" Error Problem "",
    CheckerAcceptsJunk "checker-accepts-junk" Warning Problem
        "Make it check that each read succeeds.",
    CheckerCrashesOnJunk "checker-crashes-on-junk" Warning Problem
        "Make it reject what it cannot read, or such a submission gets a judge error.",
    AnswerRejected "answer-rejected" Error Answer "Correct the answer, or the checker.",
    ValidOutputRejected "valid-output-rejected" Error Problem "Correct the output, or the checker.",
    InvalidOutputAccepted "invalid-output-accepted" Error Problem
        "Make the checker reject it, or correct the case.",
    // Its labelled solutions.
    NoAcceptedSolution "no-accepted-solution" Warning Problem
        "Add one, or nothing confirms the answers.",
    LanguageMissing "language-missing" Warning Problem
        "Install its language, or add that to config.toml.",
    CompileError "compile-error" Error Problem
        "Correct it, or its language's command in config.toml.",
    JudgeError "judge-error" Error Problem "",
    WrongVerdict "wrong-verdict" Error Problem
        "Correct the solution or its label; `judge run` on it shows the details.",
    ScoreOutOfRange "score-out-of-range" Error Problem
        "Correct the range, or whatever gives that score.",
    LaterFailure "later-failure" Warning Problem
        "The legacy format goes by the first failure, but the 2025-09 format would refuse this \
         label.",
    WeakTests "weak-tests" Error Problem "Add a test that it fails; `judge stress` can find one.",
    WrongAnswerFile "wrong-answer-file" Error Answer
        "If the answer is wrong, `judge answers --force` writes it again.",
    ThinMargin "thin-margin" Warning Problem "",
    // What `harden` finds.
    MissingTest "missing-test" Error Problem "`judge harden --save DIR` writes it as a test.",
    ReferenceDisputed "reference-disputed" Error Problem
        "Check the reference against the statement. If it is right, the input may be one that the \
         statement rules out, or a case that few students thought of.",
    NoNewInputs "no-new-inputs" Warning Problem
        "New inputs need a generator, or tests whose inputs are text of at most 64 KB.",
    NoSuspects "no-suspects" Warning Problem
        "Name a class, or give the problem a reference that has a source.",
    SurvivingMutant "surviving-mutant" Advice Problem
        "The change may make no difference. If it does, add a test that shows it.",
    // Stress tests and shards.
    GeneratorFailed "generator-failed" Error Problem "",
    GeneratorIgnoresSeed "generator-ignores-seed" Error Problem
        "It is called as `generator SEED SIZE`. Seed its random numbers with SEED alone.",
    TrustedFailed "trusted-failed" Error Problem "",
    NoRounds "no-rounds" Error Usage "Give it a larger --budget.",
    UnsettledInput "unsettled-input" Error Problem "",
    DifferentCpus "different-cpus" Warning Problem
        "A program near its time limit may pass on one and fail on another.",
}

impl FindingCode {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    pub fn scope(self) -> Scope {
        TABLE[self as usize].2
    }

    /// Other commands may only warn of these, as the problem can still be judged.
    pub fn is_always_an_error_in_verify(self) -> bool {
        matches!(self, Self::UnreachableScore | Self::OutsidePackage | Self::UnreadRule)
    }

    /// `path` is the file as it is opened; `Package::locate` makes it relative.
    pub fn at(self, path: &Path, message: impl Into<String>) -> Finding {
        let (_, level, _, hint) = TABLE[self as usize];
        Finding {
            level,
            code: self,
            problem: String::new(),
            path: path.display().to_string(),
            message: message.into(),
            hint: hint.to_owned(),
            file: path.display().to_string(),
            line: None,
            blame: None,
        }
    }
}

impl fmt::Display for FindingCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_manual_lists_each_code_under_its_level() {
        let mut listed = BTreeSet::new();
        for section in include_str!("../../../docs/findings.md").split("\n## ") {
            let level =
                section.split_whitespace().next().unwrap().trim_end_matches('s').to_lowercase();
            let first_cells =
                section.lines().filter_map(|row| row.strip_prefix("| `")?.split(" |").next());
            let names = first_cells.flat_map(|cell| cell.split(", "));
            listed.extend(names.map(|name| (name.trim_matches('`'), level.clone())));
        }
        assert_eq!(
            listed,
            TABLE.iter().map(|(name, level, ..)| (*name, level.to_string())).collect()
        );
    }
}
