//! Judges the other attempts that could count, and puts the one that does into the record.

use std::collections::{HashMap, HashSet};

use super::attention;
use super::gradebook::{AttemptRule, Gradebook, Policy};
use super::intake::{Exercise, Found, Offer, Work};
use crate::base::cancel::Interrupted;
use crate::record::{Record, SourceText, Status, SubmissionResult, UnusedFile};

/// What a student handed in for the problem at a place, and its candidates.
pub struct Task {
    pub student: String,
    pub problem: usize,
    pub found: Found,
    pub candidates: Vec<SourceText>,
    pub unused_files: Vec<UnusedFile>,
}

pub type Judge<'a> = &'a dyn Fn(Vec<Task>) -> Result<Vec<SubmissionResult>, Interrupted>;

/// `work` is that of the students with offers. `record` has the result of each one's first choice.
pub fn settle(
    record: &mut Record,
    work: Vec<Work>,
    problems: &[Exercise],
    policy: &Policy,
    judge: Judge,
) -> Result<(), Interrupted> {
    let by_id: HashMap<_, _> = work.iter().map(|it| (&it.student.id, it)).collect();
    // By the place of the result.
    let offers = record.results.iter().enumerate().filter_map(|(place, result)| {
        let work = *by_id.get(result.student.as_ref()?)?;
        Some((place, work, work.offers.get(place % problems.len())?.as_ref()?))
    });
    let offers: Vec<_> = offers.collect();
    if offers.is_empty() {
        return Ok(());
    }
    for &(place, _, offer) in &offers {
        let result = &mut record.results[place];
        result.attempts = Some(offer.attempts.clone());
        note_score(result, offer.attempts.counted, result.score);
    }

    let task = |place: usize, work: &Work, (found, candidates): (Found, Vec<SourceText>)| Task {
        student: work.student.id.clone(),
        problem: place % problems.len(),
        found,
        candidates,
        unused_files: Vec::new(),
    };
    let (mut keys, mut tasks, first_look) = (Vec::new(), Vec::new(), choices(record, policy));
    for &(place, work, offer) in &offers {
        for &nth in first_look.get(&place).into_iter().flat_map(|it| &it.1) {
            keys.push((place, nth));
            tasks.push(task(place, work, offer.found[nth].clone()));
        }
    }
    let mut rivals: HashMap<_, _> = match tasks.is_empty() {
        true => HashMap::new(),
        false => keys.into_iter().zip(judge(tasks)?).collect(),
    };
    for (&(place, nth), rival) in &rivals {
        note_score(&mut record.results[place], nth, rival.score);
    }

    let (rule, chosen) = (policy.assignment.attempt, choices(record, policy));
    let mut changed = HashMap::new();
    for &(place, work, offer) in offers.iter().filter(|_| rule != AttemptRule::Last) {
        let result = &mut record.results[place];
        let Some(mut attempts) = result.attempts.take() else { continue };
        let wanted = chosen.get(&place).map_or(attempts.counted, |it| it.0);
        let mut found = None;
        if let Some(rival) = rivals.remove(&(place, wanted)) {
            (*result, attempts.counted, found) = (rival, wanted, Some(offer.found[wanted].clone()));
        }
        if let Some(message) = only_elsewhere(offer, attempts.counted, rule) {
            (result.status, result.score) = (Status::NotRecognised, None);
            result.message.clone_from(&message);
            found = Some((Found::Nothing(result.status, message), Vec::new()));
        }
        if attempts.all.len() > 1 {
            let name = &attempts.all[attempts.counted].name;
            result.notes.push(format!("of several attempts, this one counts: {name}"));
        }
        result.attempts = Some(attempts);
        if let Some(found) = found {
            let new: &mut Work = changed.entry(&work.student.id).or_insert_with(|| work.clone());
            let problem = place % problems.len();
            (new.found[problem], new.candidates[problem]) = found;
        }
    }
    if let Some(class) = &mut record.class {
        let outdated = changed.keys().flat_map(|id| attention::of_work(by_id[id], problems));
        let outdated: HashSet<_> = outdated.map(|it| (it.student, it.message)).collect();
        class.attention.retain(|it| !outdated.contains(&(it.student.clone(), it.message.clone())));
        class.attention.extend(changed.values().flat_map(|it| attention::of_work(it, problems)));
    }
    Ok(())
}

fn note_score(result: &mut SubmissionResult, nth: usize, score: Option<f64>) {
    if let Some(attempts) = &mut result.attempts {
        (attempts.all[nth].is_judged, attempts.all[nth].score) = (true, score);
    }
}

/// By the place of the result: the attempt that counts as far as is known, and those to judge.
fn choices(record: &Record, policy: &Policy) -> HashMap<usize, (usize, Vec<usize>)> {
    // A policy that does not fit was refused before anything was judged.
    let rows = Gradebook::new(record, policy).map(|book| book.rows).unwrap_or_default();
    let cells = rows.into_iter().flat_map(|row| row.cells).enumerate();
    cells
        .filter_map(|(place, cell)| cell.choice.map(|it| (place, (it.wanted, it.rivals))))
        .collect()
}

/// Students often hand in one problem at a time, so one that only another attempt has gets no zero.
/// A commit, though, is all of the work.
fn only_elsewhere(offer: &Offer, counted: usize, rule: AttemptRule) -> Option<String> {
    let eligible = if rule == AttemptRule::OnTime { &offer.found[..counted] } else { &offer.found };
    let other = eligible.iter().rev().find_map(|(found, _)| match found {
        Found::Program(program) => Some(&program.name),
        Found::Nothing(..) => None,
    })?;
    (offer.found[counted].0.is_absent() && offer.attempts.commits.is_empty()).then(|| {
        format!(
            "the attempt that counts has no program for this problem, but another has {other}. \
             Choose a file or give a score in decisions.csv"
        )
    })
}
