//! Adds to a failure's message what may help to find its cause.

use super::{Runner, rank, typing};
use crate::base::message::{Message, Note};
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::engine::Case;
use crate::language::diagnosis::crash::{self, Crash};
use crate::language::diagnosis::{self, Origin};
use crate::record;
use crate::sandbox::{Ending, Facts, Level, Slot};

const LONGEST_QUOTE: usize = 160;
const MOST_FILES_LOOKED_AT: usize = 100;

pub(super) fn quoted(line: &str) -> String {
    text::clip(line, LONGEST_QUOTE)
}

pub(super) fn is_named_like_output(name: &str) -> bool {
    name.to_lowercase().contains("out")
}

/// For a program that wrote its output into the file `name`.
pub(super) fn advice_on_file(name: &str) -> Message {
    let name = quoted(name);
    let input = name
        .strip_suffix(".out")
        .map_or_else(|| name.replace("out", "in"), |stem| format!("{stem}.in"));
    let input = if input == name { "NAME" } else { &input };
    let message = Message::default()
        .hint(format!("it wrote the file {name}, but only what it prints is judged"));
    message.staff_hint(format!("if the problem uses files, pass --input-file {input} --output-file {name} to `judge run`, or set those keys in problem.toml"))
}

impl Runner<'_> {
    pub(super) fn explained(
        &self,
        mut message: Message,
        verdict: Verdict,
        facts: &Facts,
        case: Case,
    ) -> Message {
        if message.text.is_empty() {
            message.text = "rejected, with no message".to_owned();
        }
        let crash = crash::read(&facts.stderr).filter(|_| verdict == Verdict::Re);
        // A unit test's message has the exception and the line already.
        if let Some(crash) = crash.as_ref().filter(|_| case.test.unit.is_none()) {
            message.text += &self.describe(crash, if self.job.debug { "\n" } else { ": " });
        }
        let mut hints = diagnosis::in_text(Origin::Run, &facts.stderr);
        if self.job.problem.package().running.is_read_only
            && facts.stderr.contains("Permission denied")
        {
            hints.push(Note::for_anyone("this problem lets a program read files, but write none"));
            hints.push(Note::for_staff("`allow_file_writing: true` in problem.yaml changes that"));
        } else if self.engine.level() != Level::None {
            hints.extend(rank::sandbox_hints(facts, self.program.is_jvm));
        }
        let has_crashed = verdict == Verdict::Re && matches!(facts.ending, Ending::Signalled(_));
        let too_large =
            self.program.remarks.too_large_for(self.limits(case).memory).filter(|_| has_crashed);
        let is_unexplained =
            hints.is_empty() && too_large.is_none() && crash.is_none_or(|it| it.places.is_empty());
        message = too_large.into_iter().fold(message, Message::hint);

        message.hints.extend(hints);
        message = typing::explained(message, verdict, facts, case);
        if is_unexplained
            && has_crashed
            && !self.job.debug
            && !self.job.is_graded
            && self.program.can_debug
        {
            message = message.staff_hint("run it with --debug to see the line");
        }
        message
    }

    /// `said` is the ruling's own text, in which a test framework or valgrind may have told of it.
    pub(super) fn crash(&self, said: &str, facts: &Facts) -> Option<Box<record::Crash>> {
        let report =
            crash::read_valgrind(&facts.stderr).filter(|_| self.program.valgrind.is_some());
        let report = report.or_else(|| crash::read(&facts.stderr)).or_else(|| crash::read(said));
        let (what, places) = report.map(|it| (it.what, it.places)).unzip();
        let mut places =
            crash::places(said.lines().skip(1)).into_iter().chain(places.into_iter().flatten());
        let place =
            places.find_map(|(path, line)| Some((self.program.source_line(path, line)?.0, line)));
        let what = what.map(|it| text::clip(&self.program.in_users_terms(it), LONGEST_QUOTE));
        record::Crash::new(what, place)
    }

    /// The file that a program which printed nothing made instead, as with `freopen`.
    pub(super) fn file_in_place_of_stdout(
        &self,
        case: Case,
        slot: &Slot,
        input_file: Option<&String>,
    ) -> Option<String> {
        let given = self
            .job
            .problem
            .package()
            .running
            .files
            .iter()
            .chain(&case.test.files)
            .chain(&self.program.data_files);
        let is_given = |name: &String| {
            Some(name) == input_file
                || self.input_names.contains(name)
                || given.clone().any(|(it, _)| it.starts_with(name))
        };
        let entries = slot.scratch().read_dir().ok()?.flatten().take(MOST_FILES_LOOKED_AT);
        let files = entries
            .filter(|it| it.file_type().is_ok_and(|it| it.is_file()))
            .map(|it| text::file_name(&it.path()));
        let made = files.filter(|name| !name.starts_with('.') && !is_given(name));
        made.min_by_key(|name| (!is_named_like_output(name), name.clone()))
    }

    /// What happened, after `separator`, and then the innermost line of the program's own.
    pub(super) fn describe(&self, crash: &Crash, separator: &str) -> String {
        let place = crash.places.iter().find_map(|&(path, number)| {
            let (file, line) = self.program.source_line(path, number)?;
            Some(format!("\n{file}:{number}: {}", quoted(&line)))
        });
        let what = text::clip(&self.program.in_users_terms(crash.what), LONGEST_QUOTE);
        format!("{separator}{what}{}", place.unwrap_or_default())
    }
}
