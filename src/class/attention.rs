//! What the teacher should look at.

use std::collections::{BTreeMap, HashSet};

use super::causes;
use super::intake::{Exercise, Found, Work};
use crate::base::finding::FindingCode;
use crate::base::order::Order;
use crate::base::sheet;
use crate::base::units::decimal;
use crate::base::verdict::Verdict;
use crate::record::{Attention, Concern, Doubt, Record, Status, SubmissionResult};

/// Two students with one mistake say little about the answer.
const FEWEST_AGREEING: usize = 3;
pub const DECISIONS_HEADER: &str = "student,problem,score,adjust,days_late,file,comment";

impl Attention {
    /// It is about the whole class, until it is narrowed down.
    pub(super) fn new(kind: Concern, message: impl Into<String>) -> Self {
        Self { kind, student: None, problem: None, message: message.into() }
    }

    pub(super) fn of_student(self, id: &str) -> Self {
        Self { student: Some(id.to_owned()), ..self }
    }

    pub(super) fn on_problem<'a>(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { problem: name.into().map(str::to_owned), ..self }
    }
}

/// Judge errors and suspect answers, which intake never reports.
fn of_results(record: &Record) -> Vec<Attention> {
    let errors = record.results.iter().filter(|result| result.verdict == Some(Verdict::Je));
    let errors = errors.map(|result| {
        let reason = result.message.lines().next().unwrap_or_default();
        Attention::new(Concern::JudgeError, reason)
            .of_student(result.who())
            .on_problem(&*result.problem)
    });
    let no_sums = record.results.iter().filter(|it| it.lacks_sum()).map(|result| {
        let message = "it failed, so its costs have no sum. Give it a score in decisions.csv";
        Attention::new(Concern::NoSum, message)
            .of_student(result.who())
            .on_problem(&*result.problem)
    });
    let shared = record.class.iter().flat_map(|class| causes::shared(&record.results, class));
    let by_hand = record.findings.iter().filter(|it| it.code == FindingCode::MarkedByHand);
    let by_hand = by_hand
        .map(|it| Attention::new(Concern::MarkedByHand, &it.message).on_problem(&*it.problem));
    errors
        .chain(no_sums)
        .chain(by_hand)
        .chain(record.results.iter().filter_map(of_doubt))
        .chain(suspect_answers(record).into_iter().map(|it| it.attention))
        .chain(shared)
        .collect()
}

fn of_doubt(result: &SubmissionResult) -> Option<Attention> {
    let Doubt { kind, message, withheld } = result.doubt.as_ref()?;
    // That is told once, for the whole problem.
    if *kind == Concern::AnswerCodePage {
        return None;
    }
    let score = decimal(withheld.unwrap_or_default(), 4);
    let row = decision_row([result.who(), &result.problem, &score, "", "", ""]);
    let message = format!(
        "{message}. To keep the {score} that it earned, or to give another score, add a row to decisions.csv:\n{row}"
    );
    Some(Attention::new(*kind, message).of_student(result.who()).on_problem(&*result.problem))
}

/// Replaces what an earlier call added, and keeps what intake found.
pub fn refresh(record: &mut Record) {
    let fresh = of_results(record);
    if let Some(class) = &mut record.class {
        use Concern::{JudgeError, MissingLibrary, RuleUnchecked, ScoreVaries};
        use Concern::{SharedCause, SourceCodePage, SuspectAnswer};
        class.attention.retain(|it| {
            !matches!(it.kind, JudgeError | SuspectAnswer | SharedCause | SourceCodePage)
                && !matches!(it.kind, MissingLibrary | RuleUnchecked | ScoreVaries)
                && !matches!(it.kind, Concern::MarkedByHand | Concern::NoSum)
        });
        class.attention.extend(fresh);
        sort(&mut class.attention);
    }
}

/// Most pressing first, then by student, so that merged shards list them as one machine would.
pub(super) fn sort(attention: &mut [Attention]) {
    attention.order_by(|a, b| {
        let [first, second] = [a, b].map(|it| it.student.as_deref().unwrap_or_default());
        a.kind.cmp(&b.kind).then_with(|| crate::base::text::natural_order(first, second))
    });
}

/// A test on which most students agree on an output that was rejected.
pub struct SuspectAnswer<'a> {
    pub attention: Attention,
    pub test: &'a str,
    /// The position of a result with that output.
    pub example: usize,
}

/// A class that agrees against the reference shares a mistake, so those tests are left out.
pub fn suspect_answers(record: &Record) -> Vec<SuspectAnswer<'_>> {
    let confirmed = record.class.iter().flat_map(|class| &class.confirmed);
    let confirmed: HashSet<_> =
        confirmed.flat_map(|(problem, tests)| tests.iter().map(move |it| (problem, it))).collect();
    // By problem and test: how many gave any output, and who gave each rejected one.
    let mut counts: BTreeMap<_, (usize, BTreeMap<&str, Vec<_>>)> = BTreeMap::new();
    // A team has one opinion, however many members it has.
    let mut programs = HashSet::new();
    let results = record.results.iter().enumerate();
    for (position, result) in
        results.filter(|(_, it)| programs.insert((&it.problem, &it.submission)))
    {
        for (nth, test) in result.tests.iter().enumerate() {
            let rejected = test.output_hash.as_ref().filter(|_| test.verdict != Verdict::Ac);
            if test.verdict == Verdict::Ac || rejected.is_some() {
                let (answered, outputs) =
                    counts.entry((&result.problem, nth, &test.name)).or_default();
                *answered += 1;
                if let Some(hash) = rejected {
                    outputs.entry(hash).or_default().push((position, test.evidence.is_some()));
                }
            }
        }
    }
    let suspects = counts.into_iter().filter_map(|((problem, _, test), (answered, outputs))| {
        let most = outputs.into_values().max_by_key(Vec::len)?;
        let (example, _) = *most.iter().find(|(_, has_evidence)| *has_evidence).or(most.first())?;
        let agreeing = most.len();
        let is_majority = agreeing >= FEWEST_AGREEING && agreeing * 2 > answered;
        let message = format!(
            "on test {test}, {agreeing} of the {answered} students who gave an output agree on \
                 one that was rejected. Check its answer"
        );
        let attention = Attention::new(Concern::SuspectAnswer, message).on_problem(&**problem);
        let suspect = SuspectAnswer { attention, test, example };
        (is_majority && !confirmed.contains(&(problem, test))).then_some(suspect)
    });
    suspects.collect()
}

/// What is amiss with one student's work. What holds for every problem is said once.
pub(super) fn of_work(work: &Work, problems: &[Exercise]) -> Vec<Attention> {
    let about = |kind, message: &str| Attention::new(kind, message).of_student(&work.student.id);
    let mut all = Vec::new();
    for ((found, candidates), problem) in work.found.iter().zip(&work.candidates).zip(problems) {
        let Found::Nothing(status, message) = found else { continue };
        let kind = match status {
            Status::NoSubmission => Concern::NoSubmission,
            Status::ProblemMissing => Concern::ProblemMissing,
            Status::SeveralCandidates => Concern::SeveralCandidates,
            Status::UnreadableArchive => Concern::UnreadableArchive,
            Status::OnHold => Concern::OnHold,
            _ => Concern::NotRecognised,
        };
        let advice = candidates.first().map(|first| {
            let row = decision_row([&work.student.id, &problem.name, "", "", "", &first.name]);
            format!(". Choose one with a row like this in decisions.csv:\n{row}")
        });
        let message = format!("{message}{}", advice.unwrap_or_default());
        all.push(
            about(kind, &message)
                .on_problem((kind != Concern::NoSubmission).then_some(&*problem.name)),
        );
    }
    if let [first, _, ..] = &all[..]
        && all.len() == problems.len()
        && all.iter().all(|it| it.message == first.message)
    {
        all = vec![about(first.kind, &first.message)];
    }
    if all.iter().all(|it| it.kind != Concern::UnreadableArchive) {
        let passed_over = |why| format!("{why}. The student's other files were used");
        let archives = work.unreadable.iter().map(passed_over);
        all.extend(archives.map(|message| about(Concern::UnreadableArchive, &message)));
    }
    if work.student.late {
        all.push(about(Concern::Late, "handed in late; nothing was deducted"));
    }
    all
}

/// The files that students handed in and that a test names, where nothing tells if it creates them.
pub(super) fn leftovers(work: &[Work], problems: &[Exercise]) -> Vec<Attention> {
    let mut owners = BTreeMap::<_, Vec<_>>::new();
    for work in work {
        for (found, problem) in work.found.iter().zip(problems) {
            let Found::Program(program) = found else { continue };
            for name in &program.suspects {
                owners.entry((&problem.name, name)).or_default().push(&work.student.id);
            }
        }
    }
    let about = |((problem, name), ids): ((&String, _), Vec<&String>)| Attention {
        kind: Concern::LeftoverFile,
        student: (ids.len() == 1).then(|| ids[0].clone()),
        problem: Some(problem.clone()),
        message: format!(
            "a test names {name}, which {} handed in. If the program is to write that file, the old \
             copy may have decided the test: add remove = [{name:?}] to problem.toml, or add a \
             reference solution, and grade again",
            crate::base::text::list(ids)
        ),
    };
    owners.into_iter().map(about).collect()
}

/// A row for the teacher to add to `decisions.csv`, from its cells up to `file`, under its header.
pub fn decision_row(cells: [&str; 6]) -> String {
    format!("{DECISIONS_HEADER}\n{},", sheet::line(&cells.map(str::to_owned)))
}
