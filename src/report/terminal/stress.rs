//! The outcome of `judge stress`.

use super::failure::{self, block, start_of};
use super::largest;
use super::style::{self, BOLD, CYAN, DIM, RED, YELLOW, paint, paragraph};
use crate::base::text::{self, count};
use crate::base::units::show_time;
use crate::base::verdict::Verdict;
use crate::record::{Evidence, Find, Record, Shrinking, Stress, SubmissionResult};
use crate::report::inert;

pub fn draw(record: &Record, stress: &Stress, result: &SubmissionResult, width: usize) -> String {
    let (mut out, rounds) = (String::new(), count(stress.rounds as usize, "round"));
    let verdict = result.verdict.unwrap_or(Verdict::Skip);
    let large_runs = stress.largest.iter().flat_map(|it| &it.runs);
    let last_large = large_runs.clone().next_back().map_or("", |it| &it.name);
    let is_large = stress.find.as_ref().is_some_and(|it| it.shrinking == Shrinking::NotWanted);
    let how_far = match stress.largest_size {
        _ if stress.rounds == 0 => {
            count(large_runs.filter(|it| it.left_out.is_none()).count(), "large input")
        }
        0 => rounds.clone(),
        1 => format!("{rounds} of size 1"),
        size => format!("{rounds} of sizes 1 to {size}"),
    };
    // Beside a find, a finding only says why that was not saved.
    let halt = record.findings.first().filter(|_| stress.find.is_none());
    let what = match (verdict, halt) {
        (_, Some(finding)) => format!("no verdict ({})", finding.code),
        (Verdict::Ac, _) => format!("no failing input in {how_far}"),
        (Verdict::Skip, _) => format!("no crash, and no limit passed, in {how_far}"),
        (Verdict::Ce, _) => verdict.meaning().to_owned(),
        _ if is_large => format!("{} ({last_large})", verdict.meaning()),
        _ => format!("{} in round {}", verdict.meaning(), stress.rounds),
    };
    let place =
        if result.problem.is_empty() { String::new() } else { format!(" on {}", result.problem) };
    let title = format!("{}{place}: {what}", result.submission);
    let lead = result.verdict.map(|it| format!("{it} ")).unwrap_or_default();
    paragraph(&mut out, (style::of_verdict(verdict), &lead), &title, width);
    if let Some(finding) = halt {
        failure::explain(&mut out, finding, width);
    } else {
        failure::reason(&mut out, &result.explanation(), verdict != Verdict::Ce, width);
    }
    if let Some(measured) = &stress.largest {
        largest::draw(&mut out, measured, result, width);
    }
    if let Some(round) = &stress.faulty_round {
        block(&mut out, &origin(&round.call), &start_of(&round.input), width);
    }
    if let Some(find) = &stress.find {
        let evidence = result.tests.first().and_then(|test| test.evidence.as_deref());
        draw_find(&mut out, find, evidence.cloned().unwrap_or_default(), width);
        out += &format!(
            "\n  {}\n  {}\n",
            paint(BOLD, "To find it again"),
            inert::line(&stress.command)
        );
    }
    if !out.ends_with("\n\n") {
        out.push('\n');
    }
    if let Some(kept) = stress.largest.as_ref().and_then(|it| it.kept.as_ref()) {
        paragraph(&mut out, (CYAN, "input: "), kept, usize::MAX);
    }
    if !stress.saved.is_empty() {
        paragraph(&mut out, (CYAN, "saved: "), &text::list(&stress.saved), width);
    } else if let Some(refusal) = record.findings.first().filter(|_| halt.is_none()) {
        paragraph(&mut out, (RED.bold(), "error: "), &refusal.message, width);
    } else if stress.find.is_some() {
        style::hint(&mut out, "--save keeps this input as a test", width);
    }
    if stress.find.as_ref().is_some_and(|it| it.validated == Some(false)) {
        let caution =
            "this input is unvalidated, as there is no validator. Read it against the statement";
        paragraph(&mut out, (YELLOW, "check: "), caution, width);
    }
    if let Some(measured) = stress.largest.as_ref().filter(|_| halt.is_none()) {
        largest::cautions(&mut out, measured, width);
    }
    super::notes(&mut out, &record.results, width);
    let mut totals = Vec::new();
    if stress.rounds > 0 {
        let rate = stress.rounds as f64 / stress.hunt_ms.0.as_secs_f64();
        totals.push(format!("{rounds} in {} ({rate:.0}/s)", show_time(stress.hunt_ms.0)));
        totals.push(format!("seed {}", stress.seed));
    }
    let shrunk = stress.find.iter().filter(|_| !is_large);
    totals.extend(shrunk.map(|it| format!("shrinking {}", show_time(it.shrink_ms.0))));
    let totals: String = totals.iter().map(|part| paint(DIM, &format!("{part} · "))).collect();
    out + &totals + &super::sandbox(record) + "\n"
}

fn origin(call: &str) -> String {
    if call.is_empty() {
        "Input".to_owned()
    } else {
        format!("Input, from `{}`", inert::line(call))
    }
}

fn draw_find(out: &mut String, find: &Find, evidence: Evidence, width: usize) {
    let title = match find.input.len() {
        bytes if bytes < find.original_bytes => {
            format!("Input, shrunk from {} to {}", find.original_bytes, count(bytes, "byte"))
        }
        _ if find.was_edited => "Input, simplified".to_owned(),
        _ => origin(&find.call),
    };
    block(out, &title, &start_of(&find.input), width);
    if evidence.expected.is_none() {
        block(out, "Trusted output", &start_of(&find.expected), width);
    }
    failure::draw_evidence(out, &Evidence { input: String::new(), ..evidence }, width);
}
