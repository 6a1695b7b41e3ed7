//! Why a submission failed: the reason, then the evidence.

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use super::style::{self, BOLD, CYAN, DIM, GREEN, RED, paint, paragraph};
use crate::base::finding::Finding;
use crate::base::message::Message;
use crate::base::text::{clip, count};
use crate::base::verdict::Verdict;
use crate::compare::Excerpt;
use crate::record::{Evidence, SubmissionResult, TestResult};
use crate::report::diff::{self, Side};
use crate::report::{exhibit, inert};

const SHOWN_LINES: usize = 30;
/// Of a longer text, only the part that matters fits on a screen.
const LINES_SHOWN_WHOLE: usize = 60;
const LINES_BEFORE_DIFFERENCE: usize = 3;
const COMPILER_LINES: usize = 20;
/// The gutter also keeps a program's text from starting a line, where a CI log would obey it.
pub(super) const GUTTER: &str = "  │ ";

/// Calls the submission `name`.
pub(super) fn draw_as(
    out: &mut String,
    name: &str,
    result: &SubmissionResult,
    with_evidence: bool,
    width: usize,
) {
    let Some(verdict) = result.verdict else { return };
    // An input with no answer is drawn with the outputs, and must not hide a real failure.
    let is_unanswered =
        |test: &TestResult| test.verdict == Verdict::Je && shown_output(test).is_some();
    let (mut test, mut verdict) = (result.deciding_test(), verdict);
    if test.is_some_and(is_unanswered) {
        test = result.tests.iter().find(|it| it.verdict.is_failure() && !is_unanswered(it));
        let Some(real) = test else { return };
        verdict = real.verdict;
    }
    let place = test.map(|test| format!(", test {}", test.name)).unwrap_or_default();
    let caption = test.map(TestResult::caption).filter(|it| !it.is_empty());
    let caption = caption.map(|it| format!(" · {it}")).unwrap_or_default();
    let title = format!(
        "{name} on {}{place}{caption}: {}",
        result.problem,
        test.map_or(result.outcome(), |_| verdict.meaning())
    );
    headline(out, verdict, &title, width);
    reason(
        out,
        &test.map_or_else(|| result.explanation(), TestResult::explanation),
        test.is_some(),
        width,
    );
    for line in test.iter().flat_map(|it| &it.hint).flat_map(|it| it.lines()) {
        paragraph(out, (CYAN, "  hint: "), line, width);
    }
    if let Some(evidence) = test.and_then(|test| test.evidence.as_ref()).filter(|_| with_evidence) {
        draw_evidence(out, evidence, width);
    }
}

fn headline(out: &mut String, verdict: Verdict, title: &str, width: usize) {
    out.push('\n');
    paragraph(out, (style::of_verdict(verdict), &format!("{verdict} ")), title, width);
}

fn shown_output(test: &TestResult) -> Option<(&Evidence, &str)> {
    let evidence = test.evidence.as_deref()?;
    Some((evidence, evidence.output.as_deref()?))
}

/// Each test whose output was kept to be seen.
pub(super) fn draw_outputs(out: &mut String, name: &str, result: &SubmissionResult, width: usize) {
    for (test, (evidence, output)) in
        result.tests.iter().filter_map(|it| Some((it, shown_output(it)?)))
    {
        headline(out, test.verdict, &format!("{name}, test {}", test.name), width);
        if test.verdict == Verdict::Je {
            reason(out, &test.explanation(), true, width);
        }
        block(out, "Input", &evidence.input, width);
        block(out, "Dialogue (< interactor, > submission)", &evidence.dialogue, width);
        let is_silent = output.is_empty() && evidence.dialogue.is_empty();
        block(out, "Output", if is_silent { "(nothing)" } else { output }, usize::MAX);
        block(out, "Stderr", &evidence.stderr, usize::MAX);
    }
}

/// A message, and then its hints. With `starts_with_prose` false it is a compiler's, whose lines
/// are not to be wrapped.
pub fn reason(out: &mut String, message: &Message, starts_with_prose: bool, width: usize) {
    let body = &message.text;
    if starts_with_prose || !body.contains('\n') {
        for line in body.lines() {
            quote(out, line, width);
        }
    } else {
        for line in body.lines().take(COMPILER_LINES) {
            *out += &format!("{}{}\n", paint(DIM, GUTTER), clip(&inert::line(line), 4 * width));
        }
        if let more @ 1.. = body.lines().count().saturating_sub(COMPILER_LINES) {
            *out += &paint(DIM, &format!("{GUTTER}… and {more} more lines\n"));
        }
    }
    for line in message.hints.iter().flat_map(|hint| hint.text.lines()) {
        paragraph(out, (CYAN, "  hint: "), line, width);
    }
}

/// A finding's message and its hint.
pub(super) fn explain(out: &mut String, finding: &Finding, width: usize) {
    let message = Message::from(&finding.message).staff_hint(&finding.hint);
    reason(out, &message, finding.message.lines().count() < 4, width);
}

fn quote(out: &mut String, line: &str, width: usize) {
    for piece in style::wrap(&inert::line(line), width.saturating_sub(GUTTER.chars().count())) {
        *out += &format!("{}{piece}\n", paint(DIM, GUTTER));
    }
}

pub fn draw_evidence(out: &mut String, evidence: &Evidence, width: usize) {
    exhibit::given(evidence)
        .for_each(|(title, text)| block(out, &inert::line(&title), text, width));
    block(out, "Input", &evidence.input, width);
    block(out, "Dialogue (< interactor, > submission)", &evidence.dialogue, width);
    evidence.screen.iter().for_each(|it| super::screen::draw(out, it, width));
    match (&evidence.expected, &evidence.actual) {
        (Some(expected), Some(actual)) if evidence.sought.is_none() => {
            difference(out, expected, actual, width);
        }
        (expected, actual) => {
            for actual in actual.iter().filter(|_| evidence.screen.is_none()) {
                block(out, "Output", &actual.text, width);
            }
            if let Some((expected, sought)) = expected.as_ref().zip(evidence.sought) {
                block(out, sought.title(), &expected.text, width);
            }
        }
    }
    if !evidence.stderr.is_empty() {
        *out += &format!("\n  {}\n", paint(BOLD, "Stderr"));
        evidence.stderr.lines().for_each(|line| quote(out, line, width));
    }
}

pub fn block(out: &mut String, title: &str, text: &str, width: usize) {
    if text.is_empty() {
        return;
    }
    *out += &format!("\n  {}\n", paint(BOLD, title));
    let is_long = text.lines().nth(LINES_SHOWN_WHOLE).is_some() && width != usize::MAX;
    let start = is_long.then(|| start_of(text));
    for line in start.as_deref().unwrap_or(text).lines() {
        let line = style::cut(&inert::line(line), width.saturating_sub(GUTTER.chars().count()));
        *out += &format!("{}{line}\n", paint(DIM, GUTTER));
    }
}

pub fn difference(out: &mut String, expected: &Excerpt, actual: &Excerpt, width: usize) {
    let legend = format!("{}  {}", paint(GREEN, "- expected"), paint(RED, "+ output"));
    *out += &format!("\n  {}  {legend}\n", paint(BOLD, "Difference"));
    let all = diff::lines(expected, actual);
    let first = all.iter().position(|line| line.side != Side::Both).unwrap_or(0);
    let (skipped, most) = match all.len() > LINES_SHOWN_WHOLE {
        true => (first.saturating_sub(LINES_BEFORE_DIFFERENCE), SHOWN_LINES),
        false => (0, all.len()),
    };
    let (lines, later) = all[skipped..].split_at(most.min(all.len() - skipped));
    let digits = lines.iter().map(|line| line.number.to_string().len()).max().unwrap_or(1);
    let room = width.saturating_sub(digits + 7);
    let hidden = hidden_start(&all[first..], room);
    for line in lines {
        let style = match line.side {
            Side::Both => Style::new(),
            Side::Expected => GREEN,
            Side::Actual => RED,
        };
        let rest: String = line.text.chars().skip(hidden).collect();
        let text = style::cut(&if hidden > 0 { format!("…{rest}") } else { rest }, room);
        let gutter = paint(DIM, &format!("  {:>digits$} │", line.number));
        *out += &format!("{gutter} {}\n", paint(style, &format!("{} {text}", line.side.sign())));
    }
    let rests = [(expected, Side::Actual, "expected"), (actual, Side::Expected, "of output")];
    let rests = rests.into_iter().filter_map(|(excerpt, other, whose)| {
        let more = excerpt.more_lines as usize + later.iter().filter(|it| it.side != other).count();
        (more > 0).then(|| format!("{} {whose}", count(more, "more line")))
    });
    let rests = Vec::from_iter(rests);
    if !rests.is_empty() {
        *out += &paint(DIM, &format!("  {:>digits$} │ … {}\n", "", rests.join(", and ")));
    }
}

/// How many characters of each line to leave out, so that the first difference is in view.
fn hidden_start(lines: &[diff::Line], room: usize) -> usize {
    let first = |side| lines.iter().find(|it| it.side == side).map_or("", |it| &it.text);
    let pairs = first(Side::Expected).chars().zip(first(Side::Actual).chars());
    let shared: Vec<_> =
        pairs.take_while(|(a, b)| a == b).map(|it| it.0.width().unwrap_or(0)).collect();
    if shared.iter().sum::<usize>() <= room * 3 / 4 {
        0
    } else {
        shared.len().saturating_sub(room / 4)
    }
}

pub fn start_of(text: &str) -> String {
    let mut shown: String = text.split_inclusive('\n').take(SHOWN_LINES).collect();
    if let more @ 1.. = text.lines().count().saturating_sub(SHOWN_LINES) {
        shown += &format!("… and {}", count(more, "more line"));
    }
    shown
}
