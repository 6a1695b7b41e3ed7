//! What `judge grade --dry-run` prints: which file is whose.

use serde_json::{Value, json};

use crate::base::text;
use crate::class::Opened;
use crate::class::intake::Found;
use crate::cli::output;
use crate::report::Format;
use crate::report::terminal::grid::{Align, Cell, Grid};
use crate::report::terminal::style::{BOLD, CYAN, YELLOW, paragraph};

pub fn print(opened: &Opened, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Json => output::print_json(&document(opened)),
        _ => output::print(&table(opened, output::width())),
    }
}

fn document(opened: &Opened) -> Value {
    let mut mapping = Vec::new();
    for work in &opened.work {
        for (found, problem) in work.found.iter().zip(&opened.problems) {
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
    let (students, attention) = (&opened.class.students, &opened.class.attention);
    json!({ "layout": opened.layout, "students": students, "mapping": mapping, "attention": attention })
}

fn table(opened: &Opened, width: usize) -> String {
    let mut grid = Grid::new(["Student", "Name", "Problem", "File"].map(|it| (it, Align::Name)));
    let (mut out, mut notes) = (String::new(), String::new());
    for work in &opened.work {
        let student = &work.student;
        let mut note = |text: String| paragraph(&mut notes, (CYAN, "note: "), &text, width);
        student.notes.iter().for_each(|it| note(format!("{}: {it}", student.id)));
        for (found, problem) in work.found.iter().zip(&opened.problems) {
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
    for concern in &opened.class.attention {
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
        text::count(opened.work.len(), "student"),
        opened.layout
    );
    paragraph(&mut out, (BOLD, ""), &summary, width);
    out
}
