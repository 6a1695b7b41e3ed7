//! The view of `judge total`: students by labs.

use super::class::{attention, points};
use super::grid::Align::{Left, Name, Right};
use super::grid::{Cell, Grid};
use super::style::{BOLD, DIM, YELLOW, paint};
use crate::base::text::count;
use crate::class::term::{Lab, Term, TermRow};

pub fn draw(term: &Term, width: usize) -> String {
    let title = |lab: &Lab| match lab.weight {
        1.0 => (lab.name.clone(), Right),
        weight => (format!("{} ×{weight}", lab.name), Right),
    };
    let has_names = term.students.iter().any(|row| !row.name.is_empty());
    let has_free_days = term.students.iter().any(|row| !free_days(row, term).is_empty());
    let titled = |(title, align): (&str, _)| (title.to_owned(), align);
    let people = [("Student", Name), (if has_names { "Name" } else { "" }, Name)].map(titled);
    let ends = [
        ("Total", Right),
        ("Out of", Right),
        (if has_free_days { "Free late days" } else { "" }, Left),
    ];
    let mut grid =
        Grid::new(people.into_iter().chain(term.labs.iter().map(title)).chain(ends.map(titled)));
    for row in &term.students {
        let mut cells = vec![Cell::plain(&row.id), Cell::plain(&row.name)];
        cells.extend(row.grades.iter().zip(&term.labs).map(|(it, lab)| {
            let shown = points(it.grade, lab.max_total);
            match it {
                _ if it.excused => Cell::styled(DIM, "EX"),
                _ if it.dropped => Cell::styled(DIM, format!("({shown})")),
                _ => Cell::plain(shown),
            }
        }));
        cells.push(Cell::styled(BOLD, points(row.total, row.max_total)));
        cells.push(Cell::styled(DIM, points(row.total.and(Some(row.max_total)), 0.0)));
        cells.push(Cell::plain(free_days(row, term)));
        grid.row(cells);
    }
    let mut out = String::new();
    grid.draw(&mut out, width);
    if term.students.iter().flat_map(|row| &row.grades).any(|it| it.dropped) {
        out += &(paint(DIM, "A grade in brackets is dropped.") + "\n");
    }
    out.push('\n');
    attention(&mut out, &term.attention, "--format json", width);
    let mut summary = vec![count(term.students.len(), "student"), count(term.labs.len(), "lab")];
    if let open @ 1.. = term.students.iter().filter(|row| row.total.is_none()).count() {
        summary.push(paint(YELLOW, &format!("{open} without a total")));
    }
    out + &summary.join(&paint(DIM, " · ")) + "\n"
}

fn free_days(row: &TermRow, term: &Term) -> String {
    let spent = row.grades.iter().zip(&term.labs).filter(|it| it.0.free_late_days > 0);
    Vec::from_iter(spent.map(|(it, lab)| format!("{} on {}", it.free_late_days, lab.name)))
        .join(", ")
}
