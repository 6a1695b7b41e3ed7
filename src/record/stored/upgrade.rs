//! Fills in what an earlier release did not store. No other code knows of earlier releases.

use crate::record::{Record, Scale};

pub fn apply(record: &mut Record) {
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
        // Nothing said who may read a hint or a note, so its words have to tell.
        if result.staff_notes.is_empty() {
            result.staff_notes.extend(result.notes.iter().filter(|it| is_for_staff(it)).cloned());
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

/// Whether it speaks of a flag or of a file of settings.
fn is_for_staff(text: &str) -> bool {
    let is_flag = |word: &str| {
        let name = word.trim_start_matches(['`', '(']).strip_prefix("--");
        name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    text.contains("config.toml") || text.contains("problem.toml") || text.split(' ').any(is_flag)
}
