//! Makes a failing input small: first by asking the generator for smaller ones, then by editing.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::{Example, Options, Programs, Step, hunt};
use crate::inputs::shrink::Shrinker;
use crate::record::{Find, Shrinking};
use crate::workflow::draw::Draw;

pub fn reduce(
    programs: &Programs,
    options: &Options,
    tell: &(dyn Fn(Step) + Sync),
    found: (Draw, Example),
) -> (Example, Find) {
    let (started, ran_out, tried) = (Instant::now(), AtomicBool::new(false), AtomicU64::new(0));
    let within = |budget: Duration| {
        let in_time = started.elapsed() < budget;
        ran_out.fetch_or(!in_time, Ordering::Relaxed);
        in_time && !programs.engine.cancel().is_cancelled()
    };
    let original_bytes = found.1.draft.input.len();
    tell(Step::Shrinking { bytes: original_bytes });
    let for_sizes = options.shrink_budget
        / if programs.inputs.editor(&found.1.draft).is_some() { 2 } else { 1 };
    let (draw, example) = hunt::at_smaller_size(programs, options, found, &|| within(for_sizes));
    let (shrinking, edited) = match programs.inputs.editor(&example.draft) {
        None if programs.has_validator() => (Shrinking::NotText, None),
        None => (Shrinking::NoValidator, None),
        Some(editor) => {
            let shrinker = Shrinker {
                workers: programs.engine.workers(),
                most_edits: usize::MAX,
                still_fails: &|input| {
                    tried.fetch_add(1, Ordering::Relaxed);
                    programs.same_failure(&editor.draft(input)?, &example.result)
                },
                may_go_on: &|| within(options.shrink_budget),
                on_progress: &|smaller: &Example| {
                    tell(Step::Shrinking { bytes: smaller.draft.input.len() })
                },
            };
            (Shrinking::ByEditing, shrinker.shrink(&editor.text))
        }
    };
    let was_edited = edited.is_some();
    let example = edited.unwrap_or(example);
    let find = Find {
        input: example.draft.text().into_owned(),
        expected: String::from_utf8_lossy(example.answer.as_deref().unwrap_or_default())
            .into_owned(),
        output: example.result.evidence.as_ref().and_then(|it| Some(it.actual.clone()?.text)),
        call: programs.inputs.call(draw),
        validated: Some(programs.has_validator()),
        generator_seed: draw.seed,
        generator_size: draw.size,
        original_bytes,
        was_edited,
        shrinking,
        edits_tried: tried.into_inner(),
        ran_out_of_time: ran_out.into_inner() || started.elapsed() >= options.shrink_budget,
        shrink_ms: started.elapsed().into(),
    };
    (example, find)
}

/// Why the find may not be the smallest there is.
pub fn notes(find: &Find, was_interrupted: bool) -> impl Iterator<Item = String> {
    let method = match find.shrinking {
        Shrinking::ByEditing | Shrinking::NotWanted => None,
        Shrinking::NoValidator => Some(
            "only smaller generator sizes were searched: with no validator, an edited input could \
             break the problem's rules. Name one with --validator to shrink further",
        ),
        Shrinking::NotText => {
            Some("only smaller generator sizes were searched, as the input is not text")
        }
    };
    let time = find
        .ran_out_of_time
        .then_some("shrinking ran out of time; a larger --shrink-budget may get further");
    let interrupted = was_interrupted.then_some("interrupted; this is the smallest input so far");
    method.into_iter().chain(interrupted.or(time)).map(str::to_owned)
}
