//! Similar programs, for a terminal and as CSV.

use std::collections::HashMap;
use std::io::{self, Write};

use super::csv::text_cell;
use super::terminal::grid::Align::{Attached, Left, Name, Right};
use super::terminal::grid::{Cell, Grid};
use super::terminal::style::{self, BOLD, CYAN, DIM, paragraph};
use crate::base::sheet;
use crate::base::text::count;
use crate::record::{Lines, Match, SimilarPair, Similarity, Student};

const BAR_WIDTH: usize = 8;
const CAUTION: &str = "Similar does not mean copied: read both programs. The report of `judge grade` shows them side by side.";

pub fn write_csv(found: &[Similarity], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "problem,a,b,score")?;
    for Similarity { problem, pairs, .. } in found {
        for pair in pairs {
            let names = [problem, &pair.a, &pair.b].map(|it| text_cell(it));
            writeln!(out, "{},{:?}", sheet::line(&names), pair.score)?;
        }
    }
    Ok(())
}

pub fn draw(found: &[Similarity], students: &[&Student], width: usize) -> String {
    let names: HashMap<_, _> = students.iter().map(|it| (&it.id, &it.name)).collect();
    let mut out = String::new();
    for similarity in found {
        let who = |id: &String| {
            let name = names.get(id).filter(|name| !name.is_empty());
            let mates = similarity.teammates.get(id).into_iter().flatten();
            mates.fold(name.map_or(id.clone(), |name| format!("{name} ({id})")), |team, mate| {
                format!("{team} + {mate}")
            })
        };
        let title =
            format!("{}: {} compared", similarity.problem, count(similarity.programs, "program"));
        paragraph(&mut out, (BOLD, ""), &title, width);
        if similarity.pairs.is_empty() {
            out += "No two of them share uncommon code.\n\n";
            continue;
        }
        let mut grid = Grid::new([
            ("Similar", Right),
            ("", Attached),
            ("Student", Name),
            ("Student", Name),
            ("Longest match", Left),
            ("", Left),
        ]);
        for pair in &similarity.pairs {
            let score = [
                Cell::plain(format!("{:.0}%", (pair.score * 100.0).floor())),
                style::bar(pair.score, BAR_WIDTH),
            ];
            let rest = [who(&pair.a), who(&pair.b), longest_match(pair)].map(Cell::plain);
            grid.row(
                score
                    .into_iter()
                    .chain(rest)
                    .chain([Cell::styled(DIM, if pair.weak { "weak" } else { "" })]),
            );
        }
        grid.draw(&mut out, width);
        for cluster in similarity.clusters.iter().filter(|it| it.len() > 2) {
            let members = cluster.iter().map(who).collect::<Vec<_>>().join(", ");
            paragraph(
                &mut out,
                (CYAN, &format!("cluster of {}: ", cluster.len())),
                &members,
                width,
            );
        }
        out.push('\n');
    }
    if found.iter().flat_map(|it| &it.pairs).any(|pair| pair.weak) {
        paragraph(
            &mut out,
            (DIM, "weak: "),
            "there is so little code behind the score that it may be chance.",
            width,
        );
    }
    paragraph(&mut out, (DIM, ""), CAUTION, width);
    out
}

fn longest_match(pair: &SimilarPair) -> String {
    let show = |Lines { first, last, .. }: &Lines| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let longest = pair.matches.iter().max_by_key(|it| it.a.last.saturating_sub(it.a.first));
    longest.map(|Match { a, b }| format!("lines {} and {}", show(a), show(b))).unwrap_or_default()
}

/// One line for the end of `judge grade`, if any programs stand out.
pub fn summary(out: &mut String, found: &[Similarity], width: usize) {
    let clusters: usize = found.iter().map(|it| it.clusters.len()).sum();
    if clusters > 0 {
        let text = format!(
            "{} of similar programs; report.html shows them side by side",
            count(clusters, "cluster")
        );
        paragraph(out, (CYAN, "similar: "), &text, width);
    }
}
