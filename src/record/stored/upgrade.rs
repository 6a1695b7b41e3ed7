//! Fills in what an earlier release did not store. No other code knows of earlier releases.

use crate::base::verdict::Verdict;
use crate::language::diagnosis::crash;
use crate::record::{Crash, Record, Scale, SubmissionResult, TestResult};

pub fn apply(record: &mut Record) {
    record.results.iter_mut().for_each(take_messages_apart);
    // A class that lists its tests has all of the fields below.
    if record.class.as_ref().is_some_and(|class| !class.tests.is_empty()) {
        return;
    }
    for result in &mut record.results {
        // There was no scale, but a maximum of 0 where none was known.
        if result.scale.is_usual() && result.max_score == 0.0 && result.score.unwrap_or(0.0) != 0.0
        {
            result.scale = Scale::NoMaximum;
        }
        if record.class.is_none() {
            continue;
        }
        // Nothing said who may read a hint or a note, so its words have to tell.
        for note in result.notes.iter().filter(|it| is_for_staff(it)) {
            if !result.staff_notes.contains(note) {
                result.staff_notes.push(note.clone());
            }
        }
        let tests = result.tests.iter_mut().map(|it| (&it.message, &mut it.student_message));
        for (message, for_students) in tests.chain([(&result.message, &mut result.student_message)])
        {
            let is_open = |line: &&str| !(line.starts_with("hint: ") && is_for_staff(line));
            if for_students.is_none() && !message.lines().all(|line| is_open(&line)) {
                *for_students = Some(Vec::from_iter(message.lines().filter(is_open)).join("\n"));
            }
        }
    }
}

/// Hints, exceptions and their lines were kept only as text.
fn take_messages_apart(result: &mut SubmissionResult) {
    let fill = |hints: &mut Vec<String>, message: &str| {
        if hints.is_empty() {
            hints.extend(message.split("\nhint: ").skip(1).map(str::to_owned));
        }
    };
    fill(&mut result.hints, &result.message);
    let mut tests = std::mem::take(&mut result.tests);
    for test in &mut tests {
        fill(&mut test.hints, &test.message);
        if test.verdict == Verdict::Re && test.crash.is_none() {
            test.crash = crash_of(test, result);
        }
    }
    result.tests = tests;
}

fn crash_of(test: &TestResult, result: &SubmissionResult) -> Option<Box<Crash>> {
    let report = test.evidence.as_ref().and_then(|it| crash::read(&it.stderr));
    // A long report has lost its start in the evidence, but the message was made from all of it.
    let in_message = || crash::read(test.message.lines().next()?.split_once(": ")?.1);
    let (what, places) =
        report.or_else(in_message).map(|it| (it.what.to_owned(), it.places)).unzip();
    let places =
        crash::places(test.message.lines().skip(1)).into_iter().chain(places.into_iter().flatten());
    let mut places = places.map(|(path, line)| (path.display().to_string(), line));
    Crash::new(what, places.find(|(file, _)| result.source_named(file).is_some()))
}

/// Whether it speaks of a flag or of a file of settings.
fn is_for_staff(text: &str) -> bool {
    let is_flag = |word: &str| {
        let name = word.trim_start_matches(['`', '(']).strip_prefix("--");
        name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    text.contains("config.toml") || text.contains("problem.toml") || text.split(' ').any(is_flag)
}
