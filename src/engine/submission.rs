//! A job's start and end: opening its submission, and summing up its tests' results.

use std::path::PathBuf;

use super::queue::TestQueue;
use super::{Engine, Job, Judged, Runner, remarks, scoring};
use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::compile::sources::Sources;
use crate::compile::{BuildFor, Recipe, Remarks};
use crate::problem::{Code, Data, Source};
use crate::record::{Concern, Doubt, SourceText, SubmissionResult};

const LONGEST_SOURCE_KEPT: usize = 64 << 10;

impl Engine {
    /// Builds a job's program and its problem's checkers. The result has no verdict yet.
    pub fn open<'a>(&'a self, job: &'a Job) -> (SubmissionResult, Result<Runner<'a>, Failure>) {
        let (result, recipe) = self.read(job);
        (result, recipe.and_then(|recipe| Runner::build(self, job, recipe)))
    }

    /// Like [`Self::open`], for a program whose compile error is the problem's failure.
    pub fn open_trusted<'a>(&'a self, job: &'a Job) -> Result<Runner<'a>, Failure> {
        let context = format!("{} cannot be built:\n", job.name);
        self.open(job).1.map_err(|failure| failure.of_problems_program(&context))
    }

    /// The name and text of each of a program's own sources, as a [`crate::problem::Patch`] counts
    /// them. Empty if it has none, or if one is not text.
    pub fn sources_of(&self, job: &Job) -> Vec<(String, String)> {
        let Ok(recipe) = self.read(job).1 else { return Vec::new() };
        let as_text =
            |(name, bytes): (String, &[u8])| Some((name, str::from_utf8(bytes).ok()?.to_owned()));
        recipe.own_sources().into_iter().map(as_text).collect::<Option<_>>().unwrap_or_default()
    }

    /// All the files of one of a problem's own programs, as they would be compiled.
    pub fn read_sources(&self, code: &Code) -> Result<Sources, Failure> {
        Sources::read(&self.builder, code, BuildFor::default())
    }

    /// The files from beyond a submission that it is built with.
    pub fn followed_files(&self, source: &Source) -> Vec<PathBuf> {
        let recipe = self.builder.recipe(source, BuildFor::default());
        recipe.map(|it| it.followed_files().to_vec()).unwrap_or_default()
    }

    /// The first half of [`Self::open`], which is enough to look for results to reuse.
    pub(super) fn read(&self, job: &Job) -> (SubmissionResult, Result<Recipe, Failure>) {
        let mut result = job.problem.blank_result(&job.name);
        let recipe = self.builder.recipe(&job.source, job.build_for()).inspect(|recipe| {
            let limits = job.adjust(job.problem.limits(), recipe.language.as_deref());
            result.time_limit_ms = Some(limits.time.into());
            result.memory_limit_kib = Some(limits.memory.into());
            result.language.clone_from(&recipe.language);
            result.add_notes(&recipe.notes);
            let unchecked = recipe.unchecked_rule.clone();
            match job.is_graded {
                true => result.doubt = unchecked.map(|it| Doubt::new(Concern::RuleUnchecked, it)),
                false => result.notes.extend(unchecked),
            }
            if self.keeps_sources {
                let shown = |(name, bytes)| SourceText {
                    name,
                    text: text::clip(&String::from_utf8_lossy(bytes), LONGEST_SOURCE_KEPT),
                };
                result.sources = recipe.own_sources().into_iter().map(shown).collect();
            }
        });
        (result, recipe)
    }
}

impl Judged {
    pub(super) fn failed(result: SubmissionResult, failure: Failure) -> Result<Self, Interrupted> {
        let result = result.failed(&failure.unless_interrupted()?);
        let format_verdict = result.verdict.unwrap_or(Verdict::Je);
        Ok(Self { result, format_verdict, unscored: Vec::new(), graded_groups: Vec::new() })
    }
}

pub fn conclude(
    engine: &Engine,
    job: &Job,
    mut result: SubmissionResult,
    queue: TestQueue,
    built: &Remarks,
) -> Result<Judged, Interrupted> {
    let (mut tests, unscored) = queue.into_results();
    let score = scoring::score(job.problem.scoring(), &mut tests, &|source, args, input| {
        let (grader, input) =
            (engine.required_tool("grader", source)?, Data::Bytes(input.as_bytes()));
        let (package, mut key) = (job.problem.package(), Fingerprint::new(Subject::Check));
        key.add(args).add_hash(grader.identity()?).add_hash(input.digest()?);
        engine.checked_once(package, &mut key, || {
            let mut run = engine.run_tool(package, &grader, args, input, &[])?;
            match run.facts.succeeded() {
                true => Ok(run.printed()?),
                false => {
                    Err(Failure::problem(format!("the grader failed: it {}", run.complaint())))
                }
            }
        })
    });
    result.tests = tests;

    let (verdict, message, blame) = match result.deciding_test() {
        Some(test) => (test.verdict, test.as_reason(), test.blame),
        None if result.passed() == result.tests.len() && result.passed() > 0 => {
            (Verdict::Ac, "".into(), None)
        }
        None => return Judged::failed(result, Failure::problem("some tests were not run")),
    };
    let (message, hints) = (message.to_string(), message.hint_texts());
    result = SubmissionResult { verdict: Some(verdict), message, hints, blame, ..result };
    let verdict = if verdict == Verdict::Ce { settle_uncompiled(&mut result) } else { verdict };
    result.add_notes(&remarks::notes(engine, job, &result, built));
    let (mut format_verdict, mut graded_groups) = (verdict, Vec::new());
    match score {
        _ if verdict == Verdict::Je => {}
        Ok(score) => {
            format_verdict = score.verdict.unwrap_or(verdict);
            (result.score, graded_groups) = (score.total, score.graded_groups);
            (result.groups, result.scale) = (score.groups, score.scale);
        }
        Err(failure) => return Judged::failed(result, failure),
    }
    // Without points, it makes no difference whether it kept the rules.
    let unchecked = result.doubt.take().filter(|_| result.score.is_some_and(|it| it > 0.0));
    if let Some(doubt) = result.variation().or(unchecked) {
        result.hold(doubt);
    }
    Ok(Judged { result, format_verdict, unscored, graded_groups })
}

/// Unit tests can fail to compile one by one. Only if all do has the submission not compiled, and
/// then students read its message, which must quote no hidden test.
fn settle_uncompiled(result: &mut SubmissionResult) -> Verdict {
    let mut ran = result.tests.iter().filter(|it| it.verdict != Verdict::Skip);
    let verdict = if ran.all(|it| it.verdict == Verdict::Ce) { Verdict::Ce } else { Verdict::Wa };
    let shown = result.tests.iter().find(|it| it.verdict == Verdict::Ce && it.visible);
    let shown = shown.map(|it| it.student_message.as_ref().unwrap_or(&it.message).as_str());
    let hidden = "the hidden tests do not compile with this code";
    result.student_message = (verdict == Verdict::Ce).then(|| shown.unwrap_or(hidden).to_owned());
    result.verdict = Some(verdict);
    verdict
}
