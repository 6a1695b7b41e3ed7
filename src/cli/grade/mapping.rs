//! What `judge grade --dry-run` prints: which file is whose.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::base::text;
use crate::class::Plan;
use crate::class::intake::Found;
use crate::cli::output;
use crate::problem::Package;
use crate::report::Format;
use crate::report::terminal::grid::{Align, Cell, Grid};
use crate::report::terminal::style::{BOLD, CYAN, YELLOW, paragraph};

pub fn print(plan: &Plan, problems: &[Arc<Package>], format: Format) -> anyhow::Result<()> {
    match format {
        Format::Json => output::print_json(&document(plan, problems)),
        _ => output::print(&table(plan, problems, output::width())),
    }
}

fn document(plan: &Plan, problems: &[Arc<Package>]) -> Value {
    let mut mapping = Vec::new();
    for work in &plan.work {
        for (found, problem) in work.found.iter().zip(problems) {
            let (status, submission, message, notes) = match found {
                Found::Program(it) => (json!("found"), Some(&it.name), "", &it.notes[..]),
                Found::Nothing(status, message) => (json!(status), None, &**message, &[][..]),
            };
            mapping.push(json!({
                "student": work.student.id, "problem": problem.name, "status": status,
                "submission": submission, "message": message, "notes": notes,
            }));
        }
    }
    let (students, attention) = (&plan.class.students, &plan.class.attention);
    json!({ "layout": plan.layout, "students": students, "mapping": mapping, "attention": attention })
}

fn table(plan: &Plan, problems: &[Arc<Package>], width: usize) -> String {
    let mut grid = Grid::new(["Student", "Name", "Problem", "File"].map(|it| (it, Align::Name)));
    let (mut out, mut notes) = (String::new(), String::new());
    for work in &plan.work {
        let student = &work.student;
        let mut note = |text: String| paragraph(&mut notes, (CYAN, "note: "), &text, width);
        student.notes.iter().for_each(|it| note(format!("{}: {it}", student.id)));
        for (found, problem) in work.found.iter().zip(problems) {
            let file = match found {
                Found::Program(program) => {
                    program.notes.iter().for_each(|it| note(format!("{}: {it}", program.name)));
                    Cell::plain(&program.name)
                }
                Found::Nothing(status, _) => {
                    Cell::styled(YELLOW, format!("({})", status.meaning()))
                }
            };
            grid.row(
                [&student.id, &student.name, &problem.name]
                    .map(Cell::plain)
                    .into_iter()
                    .chain([file]),
            );
        }
    }
    // Paths are long, and a row is easier to check on one line.
    grid.draw(&mut out, usize::MAX);
    out += &format!("\n{notes}");
    for concern in &plan.class.attention {
        let about = text::list(concern.student.iter().chain(&concern.problem));
        let text = if about.is_empty() {
            concern.message.clone()
        } else {
            format!("{about}: {}", concern.message)
        };
        paragraph(&mut out, (YELLOW, &format!("{}: ", concern.kind.meaning())), &text, width);
    }
    let summary = format!(
        "{} (layout: {}). Nothing was judged.",
        text::count(plan.work.len(), "student"),
        plan.layout
    );
    paragraph(&mut out, (BOLD, ""), &summary, width);
    out
}
