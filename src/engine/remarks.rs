//! Notes on a whole submission: what its build and its source show. They quote no test, so a student
//! may read them even where every failing test is hidden.

use super::{Engine, Job};
use crate::base::message::Note;
use crate::base::verdict::Verdict;
use crate::compile::Remarks;
use crate::language::diagnosis::{self, Origin};
use crate::record::SubmissionResult;

pub fn notes(
    engine: &Engine,
    job: &Job,
    result: &SubmissionResult,
    remarks: &Remarks,
) -> Vec<Note> {
    let mut notes = Vec::new();
    let failure = result.verdict.filter(|it| it.is_failure() && *it != Verdict::Je);
    // The warning is the reason for the second build, so it is shown even with a pass.
    for warning in remarks.warnings.iter().filter(|_| failure.is_some() || remarks.is_zeroed) {
        let hints = diagnosis::in_text(Origin::Warning, warning).into_iter().map(|it| it.text);
        notes.push([warning.clone()].into_iter().chain(hints).collect::<Vec<_>>().join("\n"));
    }
    notes.extend(remarks.uncompiled.iter().map(|complaint| {
        format!(
            "part of it does not compile, which fails the tests that need that part:\n{complaint}"
        )
    }));
    if remarks.is_zeroed {
        notes.push(
            "it was built with unset variables at zero, so that it gets the same score every time"
                .into(),
        );
    }
    if remarks.lacks_status {
        let advice = "`main` returns nothing, which leaves the exit status to chance. Write `int main`, and end it with `return 0;`";
        notes.push(advice.into());
    }
    if let Some(verdict) = failure {
        // A visible test has this hint in its own message.
        let is_untold =
            verdict == Verdict::Re && !result.deciding_test().is_some_and(|it| it.visible);
        let limit = result.memory_limit_kib.filter(|_| is_untold);
        notes.extend(limit.and_then(|limit| remarks.too_large_for(limit.size())));
        let recipe = engine.read(job).1.ok();
        notes
            .extend(recipe.iter().flat_map(|recipe| recipe.slips(&engine.builder.config, verdict)));
    }
    notes.into_iter().map(Note::for_anyone).collect()
}
