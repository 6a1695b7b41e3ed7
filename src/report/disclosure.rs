//! What a student may see of a result. Every format for students takes its words from here.
//!
//! A program can echo its input, or spell it in the time and memory that it takes, and a message
//! quotes data and the checker. So of a hidden test only the name and the verdict get through.

use std::collections::HashMap;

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
    /// What the compiler said, or the rule that was broken, under `complaint_title`.
    pub compiler_output: String,
    pub complaint_title: &'static str,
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
    /// What the judge made of the failure. The message ends with them.
    pub causes: Vec<String>,
    /// The file and line at which it crashed.
    pub place: Option<(String, usize)>,
    /// An earlier test that failed in just this way, and shows it.
    pub same_as: Option<usize>,
    pub exhibits: Exhibits,
}

impl OpenResult {
    pub fn of(result: &SubmissionResult) -> Self {
        let compiler_output = match result.verdict {
            Some(Verdict::Ce) if result.tests.is_empty() => {
                result.student_message.as_ref().unwrap_or(&result.message)
            }
            _ => "",
        };
        let groups = result.groups.iter().map(|group| {
            let (name, passed, tests) = (inert::document(&group.name), group.passed, group.tests);
            let points = points(Some(group.score), group.max_score);
            format!("Group {name}: {points}, with {passed} of {tests} passed")
        });
        let explanation = match result.verdict {
            Some(Verdict::Ce) if result.broke_rule => {
                "Your program breaks a rule of this assignment, so no test was run."
            }
            Some(Verdict::Ce) if !result.tests.is_empty() => {
                "Some tests need a part of your program that is missing or does not compile."
            }
            Some(verdict) => explain_verdict(verdict),
            None => explain_status(result.status),
        };
        Self {
            complaint_title: if result.broke_rule { "The rule" } else { "Compiler output" },
            problem: inert::document(&result.problem),
            outcome: result.outcome(),
            explanation,
            compiler_output: inert::document(compiler_output),
            notes: open_notes(&result.notes, &result.staff_notes),
            groups: groups.collect(),
            tests: without_repeats(result.tests.iter().map(OpenTest::of).collect()),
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
        let causes = test.hints.iter().filter(|hint| message.is_some_and(|it| it.contains(*hint)));
        let place = open.and_then(|test| test.crash.as_ref()?.place.as_ref());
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
            causes: causes.map(|it| inert::document(it)).collect(),
            place: place.map(|(file, line)| (inert::document(file), *line)),
            same_as: None,
            exhibits: evidence.map(|it| Exhibits::of(&it)).unwrap_or_default(),
        }
    }
}

/// One mistake can fail many unit tests alike, as a module that cannot be imported does.
fn without_repeats(mut tests: Vec<OpenTest>) -> Vec<OpenTest> {
    let mut first = HashMap::new();
    for (nth, test) in tests.iter_mut().enumerate().filter(|it| it.1.exhibits.is_unit_test) {
        // After the assertion or the exception comes the test's own line, which differs.
        let what = match (&test.place, test.verdict) {
            (Some(_), Verdict::Re) => test.message.lines().next().unwrap_or_default(),
            _ => &test.message,
        };
        let earlier = *first.entry((what.to_owned(), test.place.clone())).or_insert(nth);
        if earlier < nth {
            (test.same_as, test.message, test.exhibits) =
                (Some(earlier), String::new(), Exhibits::default());
        }
    }
    tests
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
        Verdict::Re => "Your program crashed, or did not end in the way that some test expects.",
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
