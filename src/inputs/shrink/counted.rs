//! Drops items, rows and columns, and corrects the number that counts them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::document::{Document, Place};
use super::grid::{change_cells, rescue_marks};
use super::{Edits, chunk_sizes, edit};

/// A longer line is data, not sizes.
const LONGEST_HEADER: usize = 5;
const MOST_COUNTS: usize = 64;
/// With more chunks than this to a side, rows are dropped only with the matching columns.
const MOST_CHUNKS_CROSSED: usize = 12;

/// A guess at what one number counts.
#[derive(Clone, PartialEq)]
struct Dimension {
    count: Place,
    length: usize,
    /// The first line of each table that has so many rows.
    tables: Vec<usize>,
    lines_per_row: usize,
    /// The lines that have so many tokens, or one token of so many characters.
    wide_lines: Vec<usize>,
}

/// The numbers that could be counts: on short lines, but not in the midst of a table.
fn counts(document: &Document) -> impl Iterator<Item = (Place, usize)> + Send {
    let headers = document.blocks().into_iter().flat_map(|block| {
        BTreeSet::from([block.start, (block.start + 1).min(block.end - 1), block.end - 1])
    });
    headers
        .filter(|&line| line + 1 < document.lines.len())
        .filter(|&line| document.lines[line].len() <= LONGEST_HEADER)
        .flat_map(|line| document.numbers(line..line + 1))
        .filter_map(|(place, value)| Some((place, usize::try_from(value).ok()?)))
        .filter(|&(_, length)| length > 0)
        .take(MOST_COUNTS)
}

/// The likeliest first.
fn dimensions(document: &Document, count: Place, length: usize) -> Vec<Dimension> {
    let (lines, first) = (&document.lines, count.0 + 1);
    let mut tables = Vec::new();
    for block in document.blocks() {
        let start = block.start.max(first);
        let whole_tables = block.end.saturating_sub(start) / length;
        tables.extend((0..whole_tables).map(|table| start + table * length));
    }
    let is_wide = |line: &usize| match &lines[*line][..] {
        [word] if length > 1 => word.chars().count() == length,
        tokens => tokens.len() == length,
    };
    let wide: Vec<_> = (first..lines.len()).filter(is_wide).collect();
    // In a file of several cases, a count speaks only of what follows it closely.
    let near_table = &tables[..tables.len().min(1)];
    let adjoining = wide.chunk_by(|a, b| a + 1 == *b).next().unwrap_or_default();
    let guess = |tables: &[usize], wide_lines: &[usize]| Dimension {
        count,
        length,
        tables: tables.to_vec(),
        lines_per_row: 1,
        wide_lines: wide_lines.to_vec(),
    };
    let mut guesses = vec![
        guess(&tables, &wide),
        guess(&[], &wide),
        guess(&tables, &[]),
        guess(near_table, adjoining),
        guess(&[], adjoining),
        guess(near_table, &[]),
    ];
    let below = lines.len() - first;
    if below >= length {
        // Rows of uneven width, such as queries, come at once or last.
        guesses.extend([first, lines.len() - length].map(|start| guess(&[start], &[])));
        if below.is_multiple_of(length) {
            guesses.push(Dimension { lines_per_row: below / length, ..guess(&[first], &[]) });
        }
    }
    let mut distinct = Vec::new();
    for guess in guesses {
        if guess.tables.len() + guess.wide_lines.len() > 0 && !distinct.contains(&guess) {
            distinct.push(guess);
        }
    }
    distinct
}

pub fn drop_items(document: &Document) -> Edits<'_> {
    let guesses = counts(document).flat_map(|(count, length)| dimensions(document, count, length));
    Box::new(guesses.map(Arc::new).flat_map(|dimension| {
        dimension.cuts().flat_map(move |(rows, columns)| {
            [false, true].map(|keeps_marks| {
                let (dimension, rows, columns) = (dimension.clone(), rows.clone(), columns.clone());
                edit(move |document| dimension.cut(document, &rows, &columns, keeps_marks))
            })
        })
    }))
}

/// Drops a leaf of a tree, whose count is one more than its edges, and renumbers the rest.
pub fn drop_vertices(document: &Document) -> Edits<'_> {
    let blocks = document.blocks();
    let trees = counts(document).filter_map(move |(count, vertices)| {
        let is_edges = |block: &&Range<usize>| {
            block.start > count.0
                && block.len() + 1 == vertices
                && matches!(document.lines[block.start].len(), 2 | 3)
        };
        Some((count, vertices, blocks.iter().find(is_edges)?.clone()))
    });
    Box::new(trees.flat_map(move |(count, vertices, edges)| {
        let ends = move |lines| document.numbers(lines).filter(|&((_, at), _)| at < 2);
        ends(edges.clone()).map(move |((line, _), leaf)| {
            let edges = edges.clone();
            edit(move |edited| {
                for (place, vertex) in ends(edges).filter(|&(_, vertex)| vertex > leaf) {
                    edited.set(place, vertex - 1);
                }
                edited.set(count, vertices - 1);
                edited.lines.remove(line);
            })
        })
    }))
}

impl Dimension {
    /// The rows and columns to drop together, large cuts first.
    fn cuts(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + Send + use<> {
        let (length, has_rows) = (self.length, !self.tables.is_empty());
        let has_columns = !self.wide_lines.is_empty();
        chunk_sizes(length).flat_map(move |size| {
            let total = length.div_ceil(size);
            let chunk = move |nth: usize, is_there: bool| {
                let start = (nth * size).min(length - size);
                if is_there { start..start + size } else { 0..0 }
            };
            let crosses = has_rows && has_columns && total <= MOST_CHUNKS_CROSSED;
            (0..if crosses { total } else { 1 }).flat_map(move |shift| {
                (0..total).map(move |nth| {
                    (chunk(nth, has_rows), chunk((nth + shift) % total, has_columns))
                })
            })
        })
    }

    fn cut(
        &self,
        document: &mut Document,
        rows: &Range<usize>,
        columns: &Range<usize>,
        keeps_marks: bool,
    ) {
        document.set(self.count, self.length - rows.len().max(columns.len()));
        if keeps_marks {
            let (starts, height) = self.grids();
            let stays = |&(row, column): &Place| !rows.contains(&row) && !columns.contains(&column);
            rescue_marks(document, starts, height, stays);
        }
        for &line in &self.wide_lines {
            change_cells(&mut document.lines[line], self.length, |cells| {
                cells.drain(columns.clone());
            });
        }
        for &start in self.tables.iter().rev() {
            let line_of = |row: usize| start + row * self.lines_per_row;
            document.lines.drain(line_of(rows.start)..line_of(rows.end));
        }
    }

    /// The first line of each grid that a cut goes through, and their height.
    fn grids(&self) -> (&[usize], usize) {
        match self.wide_lines.chunk_by(|a, b| a + 1 == *b).next() {
            Some(lines) if self.tables.is_empty() => (&lines[..1], lines.len()),
            _ => (&self.tables, self.length),
        }
    }
}
