//! What the teacher should look at, given the assignment and the decisions.

use super::{Cell, Decided, Doubt, Hold, Lateness, Part, Policy, Row};
use crate::base::text::{self, count};
use crate::base::units::decimal;
use crate::class::attention::decision_row;
use crate::class::moment;
use crate::record::{Attention, Concern, Status, Student};

impl Concern {
    /// Only the gradebook raises it, so a saved one is left over from an earlier policy.
    pub(super) fn is_derived(self) -> bool {
        matches!(
            self,
            Self::NotUploaded
                | Self::Clash
                | Self::NeedsGrading
                | Self::WorkChanged
                | Self::LatenessUnknown
                | Self::BetterAttempt
                | Self::ManualMissing
                | Self::PolicyDoubt
        )
    }
}

/// Whether a teacher's score has answered an item that says why there is no judged one.
pub(super) fn is_settled(item: &Attention, row: &Row) -> bool {
    let mut cells = (row.cells.iter())
        .filter(|cell| item.problem.as_ref().is_none_or(|name| *name == cell.result.problem));
    let asks_for_a_score = matches!(
        item.kind,
        Concern::UnreadableArchive
            | Concern::SeveralCandidates
            | Concern::NotRecognised
            | Concern::OnHold
            | Concern::MissingLibrary
            | Concern::SourceCodePage
            | Concern::ScoreVaries
            | Concern::RuleUnchecked
            | Concern::NoSum
            | Concern::NoSubmission
            | Concern::ProblemMissing
    );
    asks_for_a_score
        && (row.decided.score.is_some() || cells.all(|cell| cell.decided.score.is_some()))
}

pub(super) fn of_class(rows: &[Row], policy: &Policy) -> Vec<Attention> {
    let assignment = &policy.assignment;
    let mut doubts = Vec::new();
    let unread: Vec<_> = policy.sheets.iter().flat_map(|sheet| &sheet.unread).collect();
    if !unread.is_empty() {
        doubts.push(format!(
            "these columns of the decisions hold numbers, but are not read: {}. A grade needs a \
             row of its own, with `problem` and `score`",
            text::list(unread)
        ));
    }
    if policy.has_own_rubrics {
        doubts.push(
            "the column `rubric` of the decisions is not read, as the assignment has no [[rubric]]"
                .into(),
        );
    }
    let unmarked = rows.iter().filter(|row| {
        let mut undecided = row.cells.iter().filter(|cell| cell.decided.days_late.is_none());
        let has_work = undecided.any(|cell| cell.result.status == Status::Judged);
        let has_time = row.student.handed_in.is_some() || row.student.unread_time.is_some();
        let is_measured = has_time && assignment.due.or(row.student.due).is_some();
        let is_on_time = row.lateness == Lateness::OnTime;
        has_work
            && is_on_time
            && !is_measured
            && !row.student.late
            && row.decided.days_late.is_none()
    });
    let unmarked: Vec<_> = unmarked.map(|row| &row.student.id).collect();
    if assignment.late.has_penalty() && !unmarked.is_empty() {
        doubts.push(format!(
            "{} taken to be on time, since there is no late mark and {}: {}",
            count(unmarked.len(), "hand-in") + if unmarked.len() == 1 { " is" } else { " are" },
            if assignment.due.is_some() { "no time" } else { "the assignment has no `due`" },
            text::list(unmarked),
        ));
    }
    let doubts = doubts.into_iter().map(|message| Attention::new(Concern::PolicyDoubt, message));
    doubts.chain(rows.iter().flat_map(of_row)).collect()
}

fn of_row(row: &Row) -> Vec<Attention> {
    let mut all = Vec::new();
    let mut add = |kind, problem: Option<&str>, message: String| {
        all.push(Attention::new(kind, message).of_student(&row.student.id).on_problem(problem));
    };
    let id = &row.student.id;
    let held = |hold| row.cells.iter().filter(move |cell| cell.hold == Some(hold));
    if row.decided.score.is_none() {
        for cell in held(Hold::FileChanged) {
            let message = "the decisions name another `file` than the one that was judged. Run \
                           `judge grade` again";
            add(Concern::NeedsGrading, Some(&cell.result.problem), message.to_owned());
        }
        if let Some(cell) = held(Hold::LatenessUnknown).next() {
            let cause = match cell.lateness {
                Lateness::Undecidable(Doubt::NoZone) => {
                    "the hand-in time has a zone, but `due` has \
                    no offset and there is no `time_zone`"
                        .to_owned()
                }
                Lateness::Undecidable(Doubt::UnclearTime) => unclear_time(row.student, cell),
                Lateness::Undecidable(Doubt::NoTime) => {
                    "other work has a time of hand-in, but this has none".to_owned()
                }
                _ => "handed in late, but by how much is not known".to_owned(),
            };
            let row = decision_row([id, "", "", "", "DAYS", ""]);
            let message = format!("{cause}. Give days_late in decisions.csv:\n{row}");
            add(Concern::LatenessUnknown, None, message);
        }
        let ask_for_score = |cause: &str, name: &str| {
            let row = decision_row([id, name, "POINTS", "", "", ""]);
            format!("{cause}. Give its score in decisions.csv:\n{row}")
        };
        for name in held(Hold::LateCost).map(|cell| &cell.result.problem) {
            let cause = "it is late, but a deduction would improve a score where lower is better";
            add(Concern::LatenessUnknown, Some(name), ask_for_score(cause, name));
        }
        for cell in
            row.manual.iter().filter(|it| it.grade.is_none() && it.decided.clashes.is_empty())
        {
            let message = ask_for_score("the total waits for it", cell.name);
            add(Concern::ManualMissing, Some(cell.name), message);
        }
    }
    let cells = row.cells.iter().map(|it| (&it.work, it.result.max_score));
    let manual = row.manual.iter().map(|it| (&row.work, it.worth));
    let facts = cells.chain(manual).chain([(&row.work, row.max_total)]);
    for ((name, decided), (work, maximum)) in row.decisions().zip(facts) {
        if let Some(Part { row, .. }) = about_other_work(decided, work) {
            let (line, file) = (row.line, text::file_name(&row.sheet));
            let message = format!(
                "line {line} of {file} still counts, but the work has changed since. If it is \
                 still right, keep it in the report, or set its `work` to {work}"
            );
            add(Concern::WorkChanged, name, message);
        }
        if let Some(score) = decided.score.filter(|&score| score > maximum && maximum > 0.0) {
            let (score, maximum) = (decimal(score, 4), decimal(maximum, 4));
            let message = format!("the score {score} is over the maximum {maximum}");
            add(Concern::PolicyDoubt, name, message);
        }
        if name.is_some() && decided.changes_points() && row.decided.score.is_some() {
            let message = "this does not count, since a score is set for the whole assignment";
            add(Concern::PolicyDoubt, name, message.to_owned());
        }
    }
    if row.lateness.is_late() && held(Hold::LatenessUnknown).next().is_none() {
        add(Concern::Late, None, lateness(row));
    }
    all
}

/// What holds for several problems is said once.
pub(super) fn of_attempts(row: &Row) -> Vec<Attention> {
    let open = row.cells.iter().filter(|it| it.decided.score.or(row.decided.score).is_none());
    let each = open.filter_map(|cell| {
        let notice = match (cell.hold, cell.choice.as_ref()?.better) {
            (Some(Hold::AttemptChanged), _) => Attention::new(
                Concern::NeedsGrading,
                "the rules now ask for another attempt than the one that was judged. Run `judge \
                 grade` again",
            ),
            (_, better) => {
                let (name, more) = better.map(|(name, more)| (name, decimal(more, 2)))?;
                let message = format!(
                    "the last attempt counts, but {name} would earn {more} more. To count that one, \
                     put attempt = \"best\" in assignment.toml"
                );
                Attention::new(Concern::BetterAttempt, message)
            }
        };
        let problem = cell.result.attempts.as_ref()?.are_separate.then_some(&*cell.result.problem);
        Some(notice.of_student(&row.student.id).on_problem(problem))
    });
    let mut all: Vec<_> = each.collect();
    all.dedup();
    all
}

fn unclear_time(student: &Student, cell: &Cell) -> String {
    let attempt = cell.result.attempts.as_ref().and_then(|it| it.all.get(it.counted));
    let (time, unread) = attempt
        .map_or((student.handed_in, &student.unread_time), |it| (it.handed_in, &it.unread_time));
    let written = unread.clone().or(time.map(|it| it.to_string()));
    let written = written.unwrap_or_default();
    let is_read = !moment::readings(&written).is_empty();
    let fault = if is_read { "has more than one meaning" } else { "cannot be read" };
    format!("the hand-in time `{written}` {fault}")
}

/// A row that was made for this very work confirms an older one that says the same.
fn about_other_work<'a>(decided: &'a Decided<'a>, work: &str) -> Option<&'a Part<'a>> {
    let is_current = |it: &&Part| it.row.work.is_some() && !it.is_about_other(work);
    let current: Vec<_> = decided.parts.iter().filter(is_current).collect();
    let is_tied_to_work = |it: &&Part| it.field.is_points() || it.place().is_some();
    let mut stale =
        decided.parts.iter().filter(is_tied_to_work).filter(|it| it.is_about_other(work));
    stale.find(|old| !current.iter().any(|new| (new.field, &new.value) == (old.field, &old.value)))
}

fn lateness(row: &Row) -> String {
    let amount = match row.lateness {
        Lateness::Days(days) => format!("{} late", count(days as usize, "day")),
        Lateness::PastCutoff(days) => {
            format!("{} late, past the cutoff", count(days as usize, "day"))
        }
        _ => "handed in late".to_owned(),
    };
    match row.penalty() {
        Some(0.0) => format!("{amount}; nothing was deducted"),
        Some(points) => format!("{amount}; {} deducted", decimal(points, 2)),
        None => amount,
    }
}
