//! What `judge stress` measured on the largest inputs.

use std::time::Duration;

use super::grid::Align::{Attached, Left, Name, Right};
use super::grid::{Cell, Grid};
use super::style::{self, BOLD, DIM, YELLOW, paint, paragraph};
use crate::base::units::{ByteSize, grouped, show_time};
use crate::record::{Growth, LargeRun, Largest, SubmissionResult};
use crate::report::inert;

const BAR_WIDTH: usize = 10;
const INDENT: &str = "  ";

pub fn draw(out: &mut String, largest: &Largest, result: &SubmissionResult, width: usize) {
    if !largest.layout.is_empty() {
        let title = format!("The largest input, from {}", inert::line(&largest.source));
        *out += &format!("\n{INDENT}{}\n", paint(BOLD, &title));
        for line in &largest.layout {
            let text = line.trim_start();
            let lead = format!("{INDENT}│ {}", &line[..line.len() - text.len()]);
            paragraph(out, (DIM, &lead), text, width);
        }
    }
    if largest.runs.is_empty() {
        return;
    }
    let mut grid = Grid::new([
        ("Input", Name),
        ("Size", Right),
        ("Time", Right),
        ("", Attached),
        ("Memory", Right),
        ("", Left),
    ]);
    largest.runs.iter().for_each(|run| grid.row(cells(run, result)));
    let mut table = String::new();
    grid.draw(&mut table, width.saturating_sub(INDENT.len()));
    out.push('\n');
    out.extend(table.lines().map(|line| format!("{INDENT}{line}\n")));
    out.push('\n');

    let counted = || largest.runs.iter().filter(|it| it.left_out.is_none());
    let time = counted().filter_map(|it| it.cpu_ms).map(|it| it.0).max().zip(result.time_limit_ms);
    let memory = counted()
        .filter_map(|it| it.memory_kib)
        .map(|it| it.size())
        .max()
        .zip(result.memory_limit_kib);
    if let Some(((time, most_time), (memory, most_memory))) = time.zip(memory) {
        let worst = format!(
            "{} of {}, and {memory} of {}",
            show_time(time),
            show_time(most_time.0),
            most_memory.size()
        );
        paragraph(out, (BOLD, "  Worst:  "), &worst, width);
    }
    if let Some(growth) = &largest.growth {
        paragraph(out, (BOLD, "  Growth: "), &in_words(growth, largest.size), width);
    } else if counted().all(|it| it.failure.is_none()) && counted().any(|it| it.cpu_ms.is_some()) {
        paragraph(out, (BOLD, "  Growth: "), "too little to measure", width);
    }
}

/// What the user should hold against the statement.
pub fn cautions(out: &mut String, largest: &Largest, width: usize) {
    for run in &largest.runs {
        if let Some(why) = &run.left_out {
            let caution = format!("the input `{}` is left out as likely invalid: {why}", run.name);
            paragraph(out, (YELLOW, "check: "), &caution, width);
        }
    }
    let has_failed = largest.runs.iter().any(|it| it.failure.is_some() && it.left_out.is_none());
    if let [_, .., last] = &largest.counts[..]
        && has_failed
    {
        let hint = format!("a count can have a bound of its own, as in --up-to {}=100", last.name);
        style::hint(out, &hint, width);
    }
    if largest.capped {
        let caution = "the counts were lowered, as the input would have been over 64 MB. Each can have its own bound, as in --up-to n=1000,m=500";
        paragraph(out, (YELLOW, "check: "), caution, width);
    }
}

fn cells(run: &LargeRun, result: &SubmissionResult) -> Vec<Cell> {
    let share =
        run.cpu_ms.zip(result.time_limit_ms).map(|(it, limit)| it.0.div_duration_f64(limit.0));
    let outcome = match (run.failure, &run.left_out) {
        (Some(verdict), Some(_)) => Cell::styled(DIM, format!("{verdict}, left out")),
        (None, Some(_)) => Cell::styled(DIM, "left out"),
        (failure, None) => failure.map(style::verdict).unwrap_or_default(),
    };
    vec![
        Cell::plain(&run.name),
        Cell::plain(ByteSize::bytes(run.bytes as u64).to_string()),
        Cell::plain(run.cpu_ms.map(|it| show_time(it.0)).unwrap_or_default()),
        share.map(|it| style::bar(it, BAR_WIDTH)).unwrap_or_default(),
        Cell::plain(run.memory_kib.map(|it| it.size().to_string()).unwrap_or_default()),
        outcome,
    ]
}

fn in_words(growth: &Growth, size: Option<u64>) -> String {
    let power = match growth.power {
        Some(..0.75) => "about √n",
        Some(..1.25) => "about n, or n log n",
        Some(..1.75) => "about n√n",
        Some(..2.5) => "about n²",
        Some(_) => "about n³",
        None => "steeper than n³",
    };
    let place = size.map_or("this size".to_owned(), grouped);
    let projected = growth.projected_ms.map(|it| format!(", some {} at {place}", roughly(it.0)));
    let unit = if size.is_none() { ", where n is the input's length" } else { "" };
    format!("{power}{}{unit}", projected.unwrap_or_default())
}

/// To one digit, or two where the first is a 1.
fn roughly(time: Duration) -> String {
    let units = [
        (63e6, 31.6e6, "years"),
        (172_800.0, 86_400.0, "days"),
        (7200.0, 3600.0, "hours"),
        (120.0, 60.0, "min"),
    ];
    let seconds = time.as_secs_f64();
    let (_, length, unit) =
        units.into_iter().find(|(least, ..)| seconds >= *least).unwrap_or((0.0, 1.0, "s"));
    let count = seconds / length;
    if count < 2.0 {
        return show_time(
            Duration::from_millis((seconds * 10.0).round() as u64 * 100)
                .max(time.min(Duration::from_millis(100))),
        );
    }
    let step = 10f64.powf((count / 2.0).log10().floor());
    format!("{} {unit}", grouped(((count / step).round() * step) as u64))
}
