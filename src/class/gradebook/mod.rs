//! Turns what was judged into grades, by the assignment's rules and the teacher's decisions. It
//! reads no file and no clock, and every report on a class takes its scores and totals from here.

mod assignment;
mod attempts;
mod clock;
mod decided;
mod decisions;
mod lateness;
mod merging;
mod moodle_pages;
mod notices;
mod parts;
mod policy;
mod rounding;
mod row;
mod rubric;
#[cfg(test)]
mod tests;
pub mod upload;
mod work;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::base::order::Order;
use crate::record::{Attention, Concern, Record, Scale, Student, SubmissionResult};
pub use assignment::Assignment;
pub use attempts::{AttemptRule, Choice};
pub use decided::Decided;
pub use decisions::{Decision, Decisions};
pub use lateness::{Deadline, Doubt, Lateness};
pub use parts::{Field, Part};
use policy::Matched;
pub use policy::{Misfit, Mistake, Policy};
pub use rounding::{rounded, tidy};
use row::Rules;
pub use row::{Cell, Hold, Row};
pub use rubric::Rubric;

static NO_POLICY: LazyLock<Policy> = LazyLock::new(Policy::default);

pub struct Gradebook<'a> {
    pub record: &'a Record,
    pub policy: &'a Policy,
    /// In the order of each row's cells.
    pub problems: Vec<&'a str>,
    /// Empty unless the record is one of `grade`.
    pub rows: Vec<Row<'a>>,
    pub rubric: Rubric<'a>,
    /// By student, the grade for the roster. A student who has none keeps the cell as it was.
    pub upload: HashMap<&'a str, f64>,
    /// The Moodle folders whose feedback could reach another student.
    pub withheld_pages: HashSet<&'a str>,
    /// What is still open, most pressing first.
    pub attention: Vec<Attention>,
    /// The record's items that a decision has answered. They return if it is withdrawn.
    pub settled: Vec<Attention>,
}

impl<'a> Gradebook<'a> {
    /// With no assignment and no decisions, each grade is the judged score.
    pub fn of(record: &'a Record) -> Self {
        Self::with(record, &NO_POLICY, Matched::default(), &HashMap::new())
    }

    pub fn new(record: &'a Record, policy: &'a Policy) -> Result<Self, Misfit> {
        Self::forgiving(record, policy, &HashMap::new())
    }

    /// As if the students with these ids were so many days less late.
    pub fn forgiving(
        record: &'a Record,
        policy: &'a Policy,
        free_days: &HashMap<&str, u32>,
    ) -> Result<Self, Misfit> {
        let matched =
            policy.matched(students(record), &problems(record), record.shard.is_some())?;
        Ok(Self::with(record, policy, matched, free_days))
    }

    fn with(
        record: &'a Record,
        policy: &'a Policy,
        mut matched: Matched<'a>,
        free_days: &HashMap<&str, u32>,
    ) -> Self {
        let (students, assignment) = (students(record), &policy.assignment);
        let unbounded = record.results.iter().filter(|result| result.scale == Scale::NoMaximum);
        let rules = Rules {
            assignment,
            rubric: Rubric::of(policy),
            unbounded: unbounded.map(|result| result.problem.as_str()).collect(),
            checks_files: true,
            expects_times: (assignment.late.has_penalty()
                || assignment.attempt == AttemptRule::OnTime)
                && assignment.due.is_some()
                && students.iter().any(|it| it.handed_in.is_some() || it.unread_time.is_some()),
        };
        let rows = students.iter().zip(record.results.chunk_by(|a, b| a.student == b.student));
        let rows = rows.enumerate().map(|(who, (student, results))| {
            let rows_about = |subject| matched.rows.remove(&(who, subject)).unwrap_or_default();
            let free_days = free_days.get(&*student.id).copied().unwrap_or(0);
            Row::new(student, results, &rules, free_days, rows_about)
        });
        let rows: Vec<_> = rows.collect();

        let by_id: HashMap<_, _> = rows.iter().map(|row| (&row.student.id, row)).collect();
        let class = record.class.as_ref();
        // Who is late is worked out anew, unless the saved items are all that there is to say.
        let was_decided = class.is_some_and(|class| class.policy_files.is_some());
        let judges_lateness = policy.has_effect() || was_decided;
        let saved = (class.iter().flat_map(|class| &class.attention))
            .filter(|it| !(it.kind.is_derived() || judges_lateness && it.kind == Concern::Late));
        let (settled, mut attention): (Vec<_>, Vec<_>) = saved.cloned().partition(|item| {
            let row = item.student.as_ref().and_then(|id| by_id.get(id));
            row.is_some_and(|row| notices::is_settled(item, row))
        });
        if judges_lateness {
            attention.extend(notices::of_class(&rows, policy));
            attention.extend(merging::notices(&rows, &rules.rubric, &matched.strays));
        }
        attention.extend(rows.iter().flat_map(notices::of_attempts));
        let sheet = class.and_then(|class| class.roster.as_ref());
        let out_of = (assignment.out_of, "put a line such as out_of = 10 in assignment.toml");
        let export_of = |id: &String| by_id.get(id).map(|row| row.export());
        let upload = sheet.map(|it| upload::grades(it, out_of, &export_of, &mut attention));
        let upload = upload.unwrap_or_default();
        let withheld_pages = moodle_pages::withheld(&rows, &mut attention);
        attention.order_by_key(|item| item.kind);
        Self {
            record,
            policy,
            problems: problems(record),
            rows,
            rubric: rules.rubric,
            upload,
            withheld_pages,
            attention,
            settled,
        }
    }

    /// Whether a problem or the machine failed, so that more is open than the teacher's decisions.
    pub fn has_fault(&self) -> bool {
        let is_undecided = |row: &&Row| row.decided.score.is_none();
        let mut cells = self.rows.iter().filter(is_undecided).flat_map(|row| &row.cells);
        // A program that was judged lacks a score only where the failure was not its own.
        let is_fault = |result: &SubmissionResult| {
            result.verdict.is_some()
                && !result.lacks_sum()
                && result.doubt.as_ref().is_none_or(|it| it.is_of_machine())
        };
        cells.any(|it| is_fault(it.result) && it.result.score.or(it.grade).is_none())
            || self.record.findings.iter().any(|finding| finding.is_error())
    }

    /// The assignment's title, or else the name of the class's folder or archive.
    pub fn title(&self) -> Option<&'a str> {
        let class = self.record.class.as_ref().map(|class| class.title.as_str());
        self.policy.assignment.title.as_deref().or(class).filter(|title| !title.is_empty())
    }
}

impl<'a> Row<'a> {
    /// Some results as they were judged, with no rule or decision applied.
    pub fn as_judged(student: &'a Student, results: &'a [SubmissionResult]) -> Self {
        let rules = Rules {
            assignment: &NO_POLICY.assignment,
            rubric: Rubric::default(),
            unbounded: HashSet::new(),
            checks_files: false,
            expects_times: false,
        };
        Self::new(student, results, &rules, 0, |_| Vec::new())
    }
}

fn students(record: &Record) -> &[Student] {
    record.class.as_ref().map_or(&[], |class| &class.students)
}

fn problems(record: &Record) -> Vec<&str> {
    let first = students(record).first().map(|student| &student.id);
    let results = record.results.iter();
    let results = results.take_while(|it| first.is_some() && it.student.as_ref() == first);
    results.map(|result| result.problem.as_str()).collect()
}
