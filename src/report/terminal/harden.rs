//! The outcome of `judge harden`: for each problem the new tests, and whom each catches.

use super::failure::{block, start_of};
use super::style::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, cut, hint, paint, paragraph};
use crate::base::finding::FindingCode;
use crate::base::text::{self, count};
use crate::record::{Harden, HardenedProblem, MissedMutant, ProposedTest, Record};
use crate::report::inert;

const MUTANTS_SHOWN_WITH_A_TEST: usize = 3;
const SURVIVORS_SHOWN: usize = 8;

pub fn draw(record: &Record, harden: &Harden, width: usize) -> String {
    let mut out = String::new();
    for problem in &harden.problems {
        let tests: Vec<_> =
            harden.tests.iter().filter(|it| it.problem == problem.problem).collect();
        let found = match tests.len() {
            0 => paint(DIM, "no missing test was found"),
            number => paint(YELLOW.bold(), &count(number, "missing test")),
        };
        out += &format!("{}: {found}\n", paint(BOLD, &inert::line(&problem.problem)));
        paragraph(&mut out, (DIM, "  "), &problem.summary(), width);
        tests.iter().for_each(|test| draw_test(&mut out, test, problem, width));
        let survivors: Vec<_> = problem.missed_mutants.iter().filter(|it| it.survives).collect();
        if !survivors.is_empty() {
            let title = format!(
                "{} that nothing catches, possibly equivalent",
                count(survivors.len(), "mutant")
            );
            out += &format!("\n  {}\n", paint(BOLD, &title));
            draw_mutants(&mut out, &survivors, SURVIVORS_SHOWN, width);
        }
        if !problem.notes.is_empty() {
            out.push('\n');
        }
        problem.notes.iter().for_each(|note| paragraph(&mut out, (CYAN, "  note: "), note, width));
        out.push('\n');
    }
    let is_drawn = |code| matches!(code, FindingCode::MissingTest | FindingCode::SurvivingMutant);
    for finding in record.findings.iter().filter(|it| !is_drawn(it.code)) {
        super::finding(&mut out, finding, width);
        out.push('\n');
    }
    if harden.tests.iter().any(|test| !test.validated) {
        let caution = "no validator has seen the inputs that are marked unvalidated. Read each against the statement";
        paragraph(&mut out, (YELLOW, "check: "), caution, width);
    }
    let was_refused = record.findings.iter().any(|it| it.code == FindingCode::NotSaved);
    if !was_refused
        && !harden.tests.is_empty()
        && harden.tests.iter().all(|test| test.saved.is_empty())
    {
        hint(&mut out, "nothing was changed. --save writes these tests", width);
    }
    let totals = format!("{} · seed {} · ", count(harden.tests.len(), "new test"), harden.seed);
    out + &paint(DIM, &totals) + &super::sandbox(record) + "\n"
}

fn draw_test(out: &mut String, test: &ProposedTest, problem: &HardenedProblem, width: usize) {
    let caution = match (test.validated, test.beyond_tests) {
        (true, _) => "",
        (false, false) => " (unvalidated)",
        (false, true) => " (unvalidated, and beyond the range of the tests)",
    };
    out.push('\n');
    paragraph(out, (RED.bold(), "  ✗ "), &(test.headline(problem.full_marks) + caution), width);
    if test.is_quoted_whole() && test.answer.lines().count() == 1 {
        paragraph(
            out,
            (DIM, "    answer: "),
            &cut(test.answer.trim_end(), width.saturating_sub(12)),
            width,
        );
    } else {
        let mut shown = String::new();
        block(&mut shown, "Input", &start_of(&test.input), width.saturating_sub(2));
        block(&mut shown, "Answer", &start_of(&test.answer), width.saturating_sub(2));
        out.extend(shown.lines().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")));
    }
    for (lead, names) in [
        ("    students: ", &test.students),
        ("    solutions: ", &test.solutions),
        ("    saved: ", &test.saved),
    ] {
        paragraph(out, (DIM, lead), &text::list(names), width);
    }
    let mutants: Vec<_> =
        problem.missed_mutants.iter().filter(|it| test.mutants.contains(&it.name)).collect();
    draw_mutants(out, &mutants, MUTANTS_SHOWN_WITH_A_TEST, width);
}

fn draw_mutants(out: &mut String, mutants: &[&MissedMutant], most: usize, width: usize) {
    for mutant in mutants.iter().take(most) {
        paragraph(out, (DIM, "    mutant: "), &mutant.name, width);
        for (style, sign, line) in [(GREEN, '-', &mutant.before), (RED, '+', &mutant.after)] {
            let line = cut(&inert::line(line), width.saturating_sub(8));
            *out += &format!("      {}\n", paint(style, format!("{sign} {line}").trim_end()));
        }
    }
    if let more @ 1.. = mutants.len().saturating_sub(most) {
        *out += &paint(
            DIM,
            &format!("    … and {}; --format json lists all\n", count(more, "more mutant")),
        );
    }
}
