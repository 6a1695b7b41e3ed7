//! Moves the cells of grids, whether they are tokens or characters.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Place, number};

/// A map may have to hold certain marks, such as a start. Each kind of which no cell `stays` changes
/// places with the nearest cell that can be spared, alike in all the grids that begin at `starts`.
pub fn rescue_marks(
    document: &mut Document,
    starts: &[usize],
    height: usize,
    stays: impl Fn(&Place) -> bool,
) {
    let map = starts.iter().find_map(|&start| map_of(document.lines.get(start..start + height)?));
    let Some((mut marks, width)) = map else { return };
    let background = document.background();
    let kinds: BTreeSet<char> = marks.values().copied().collect();
    for kind in kinds.into_iter().filter(|&kind| Some(kind) != background) {
        let staying = || marks.iter().filter(|(place, _)| stays(place));
        let mut survivors = BTreeMap::<char, usize>::new();
        staying().for_each(|(_, mark)| *survivors.entry(*mark).or_default() += 1);
        let is_lost = |(_, mark): &(&Place, &char)| **mark == kind && !survivors.contains_key(mark);
        let Some((&from, _)) = marks.iter().find(is_lost) else { continue };
        let spare = staying().filter(|(_, mark)| Some(**mark) == background || survivors[mark] > 1);
        let nearest = spare.min_by_key(|(to, _)| to.0.abs_diff(from.0) + to.1.abs_diff(from.1));
        let Some((&to, &displaced)) = nearest else { return };
        marks.extend([(from, displaced), (to, kind)]);
        for start in starts {
            swap_cells(document, width, (start + from.0, from.1), (start + to.0, to.1));
        }
    }
}

/// The characters and the width of lines that are each one word of the same length.
fn map_of(lines: &[Vec<String>]) -> Option<(BTreeMap<Place, char>, usize)> {
    let width = lines.first()?.first()?.chars().count();
    let mut marks = BTreeMap::new();
    for (row, line) in lines.iter().enumerate() {
        let [word] = &line[..] else { return None };
        if number(word).is_some() || word.chars().count() != width {
            return None;
        }
        marks.extend(word.chars().enumerate().map(|(column, mark)| ((row, column), mark)));
    }
    Some((marks, width))
}

/// Lets `change` at a line's `width` cells, be they tokens or characters. Any other line is left.
pub fn change_cells(line: &mut Vec<String>, width: usize, change: impl FnOnce(&mut Vec<String>)) {
    if line.len() == width {
        change(line);
    } else if let [word] = &mut line[..]
        && word.chars().count() == width
    {
        let mut cells = word.chars().map(String::from).collect();
        change(&mut cells);
        *word = cells.concat();
    }
}

fn swap_cells(document: &mut Document, width: usize, a: Place, b: Place) {
    let cells = [a, b].map(|(line, column)| {
        let mut cell = None;
        change_cells(&mut document.lines[line], width, |cells| cell = cells.get(column).cloned());
        cell
    });
    let [Some(of_a), Some(of_b)] = cells else { return };
    for ((line, column), cell) in [(a, of_b), (b, of_a)] {
        change_cells(&mut document.lines[line], width, |cells| cells[column] = cell);
    }
}
