//! What a student may see of a result. Every format for students takes its words from here.
//!
//! A program can echo its input, or spell it in the time and memory that it takes, and a message
//! quotes data and the checker. So of a hidden test only the name and the verdict get through.

use super::exhibit::Exhibits;
use super::inert;
use crate::base::units::{decimal, show_time};
use crate::base::verdict::Verdict;
use crate::record::{Status, SubmissionResult, TestResult};

pub struct OpenResult {
    pub problem: String,
    /// The verdict or status in words.
    pub outcome: &'static str,
    pub explanation: &'static str,
    pub compiler_output: String,
    pub notes: Vec<String>,
    /// One line for each group.
    pub groups: Vec<String>,
    pub tests: Vec<OpenTest>,
}

pub struct OpenTest {
    pub name: String,
    /// Like the hint, it comes from the teacher and so is there for a hidden test too. Either may give
    /// that test away to a student who can still hand in again.
    pub caption: String,
    pub hint: String,
    pub verdict: Verdict,
    pub is_visible: bool,
    /// Like the memory, empty if it is hidden or did not run.
    pub time: String,
    pub memory: String,
    pub message: String,
    pub exhibits: Exhibits,
}

impl OpenResult {
    pub fn of(result: &SubmissionResult) -> Self {
        let compiler_output = match result.verdict {
            Some(Verdict::Ce) => result.student_message.as_ref().unwrap_or(&result.message),
            _ => "",
        };
        let groups = result.groups.iter().map(|group| {
            let (name, passed, tests) = (inert::document(&group.name), group.passed, group.tests);
            let points = points(Some(group.score), group.max_score);
            format!("Group {name}: {points}, with {passed} of {tests} passed")
        });
        Self {
            problem: inert::document(&result.problem),
            outcome: result.verdict.map_or(result.status.meaning(), Verdict::meaning),
            explanation: result.verdict.map_or(explain_status(result.status), explain_verdict),
            compiler_output: inert::document(compiler_output),
            notes: open_notes(&result.notes, &result.staff_notes),
            groups: groups.collect(),
            tests: result.tests.iter().map(OpenTest::of).collect(),
        }
    }
}

impl OpenTest {
    fn of(test: &TestResult) -> Self {
        // A judge error's text is about the problem's own files and programs.
        let open = Some(test).filter(|test| test.visible && test.verdict != Verdict::Je);
        let message = open.map(|test| test.student_message.as_ref().unwrap_or(&test.message));
        let evidence = open.and_then(|test| test.evidence.clone()).map(|mut evidence| {
            if evidence.is_input_secret {
                evidence.input.clear();
            }
            evidence
        });
        let (cpu, memory) = open.map_or((None, None), |test| (test.cpu_ms, test.memory_kib));
        let bound = if test.was_stopped { "≥ " } else { "" };
        Self {
            name: inert::document(&test.name),
            caption: inert::document(&test.caption()),
            hint: inert::document(test.hint.as_deref().unwrap_or_default()),
            verdict: test.verdict,
            is_visible: test.visible,
            time: cpu.map(|it| format!("{bound}{}", show_time(it.0))).unwrap_or_default(),
            memory: memory.map(|it| it.size().to_string()).unwrap_or_default(),
            message: message.map(|it| inert::document(it)).unwrap_or_default(),
            exhibits: evidence.map(|it| Exhibits::of(&it)).unwrap_or_default(),
        }
    }
}

pub fn open_notes(notes: &[String], staff_notes: &[String]) -> Vec<String> {
    let open = notes.iter().filter(|it| !staff_notes.contains(it));
    open.map(|note| inert::document(note)).collect()
}

/// Its language and its limits.
pub fn conditions(result: &SubmissionResult) -> impl Iterator<Item = String> {
    let time = result.time_limit_ms.map(|limit| format!("time limit {}", show_time(limit.0)));
    let memory = result.memory_limit_kib.map(|limit| format!("memory limit {}", limit.size()));
    [result.language.as_deref().map(inert::document), time, memory].into_iter().flatten()
}

/// A best of zero is one that only the checker knows.
pub fn points(score: Option<f64>, best: f64) -> String {
    match score {
        None => "not graded yet".to_owned(),
        Some(score) if best == 0.0 => decimal(score, 2),
        Some(score) => format!("{} / {}", super::steps::shown(score, best), decimal(best, 2)),
    }
}

fn explain_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "Your program passed every test.",
        Verdict::Wa => "Your program ran to its end, but its output was not right on some test.",
        Verdict::Pe => "Your output has the right values, but not the right spaces or line breaks.",
        Verdict::Tle => "Your program took too long. It may be too slow, or never end.",
        Verdict::Mle => "Your program used more memory than is allowed.",
        Verdict::Ole => "Your program printed far too much. Look for a loop that never ends.",
        Verdict::Re => "Your program crashed, or ended with an exit status other than 0.",
        Verdict::Ce => "Your program did not compile, so no test was run.",
        Verdict::Je => {
            "The judge could not grade this. That is not your fault, and it is not a zero. \
             Please tell your teacher."
        }
        Verdict::Skip => "Your program was not run.",
    }
}

fn explain_status(status: Status) -> &'static str {
    match status {
        Status::Judged | Status::Unchecked => "Your program was not run.",
        Status::NoSubmission => {
            "No work of yours was found. If you handed it in, tell your teacher."
        }
        Status::ProblemMissing => "Your work has no program for this problem.",
        Status::NotRecognised => {
            "None of your files could be matched to this problem. Tell your teacher if one is for it."
        }
        Status::SeveralCandidates => {
            "Several of your programs could be for this problem. Tell your teacher which one is."
        }
        Status::UnreadableArchive => "Your archive could not be opened. Please tell your teacher.",
        Status::OnHold => "There is no grade yet. Your teacher will decide on it.",
    }
}
