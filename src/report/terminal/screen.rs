//! A run as it looked when its input was typed.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::failure::GUTTER;
use super::style::{BOLD, CYAN, DIM, RED, paint};
use crate::compare::{Part, Piece, Screen};
use crate::report::exhibit::TYPED;
use crate::report::inert;

/// It shows the difference where there is no colour.
const POINTER: &str = "^";

pub(super) fn draw(out: &mut String, screen: &Screen, width: usize) {
    let legend = paint(CYAN, &TYPED.join("typed"));
    *out += &format!("\n  {}  {legend}\n", paint(BOLD, "Dialogue"));
    let mut line = Vec::new();
    for Piece { kind, text } in &screen.pieces {
        for text in text.split_inclusive('\n') {
            let shown = inert::line(text.trim_end_matches(['\r', '\n']));
            let shown = if *kind == Part::Typed { TYPED.join(&shown) } else { shown };
            line.push((*kind, shown));
            if text.ends_with('\n') {
                draw_line(out, &std::mem::take(&mut line), width);
            }
        }
    }
    if !line.is_empty() {
        draw_line(out, &line, width);
    }
}

/// A long line goes on below, since its end may be what matters.
fn draw_line(out: &mut String, line: &[(Part, String)], width: usize) {
    let room = width.saturating_sub(GUTTER.width()).max(1);
    let mut rows = vec![(0, Vec::<(Part, String)>::new())];
    for (part, character) in line.iter().flat_map(|(part, it)| it.chars().map(|it| (*part, it))) {
        let columns = character.width().unwrap_or(0);
        if rows.last().is_some_and(|(used, _)| used + columns > room) {
            rows.push((0, Vec::new()));
        }
        let Some((used, row)) = rows.last_mut() else { continue };
        *used += columns;
        match row.last_mut() {
            Some((last, text)) if *last == part => text.push(character),
            _ => row.push((part, character.into())),
        }
    }
    for (_, row) in rows {
        let painted: String = row.iter().map(|(part, text)| paint(style_of(*part), text)).collect();
        *out += &format!("{}{painted}\n", paint(DIM, GUTTER));
        if let Some(at) = row.iter().position(|(part, _)| *part == Part::Wrong) {
            let indent = " ".repeat(row[..at].iter().map(|(_, text)| text.width()).sum());
            let pointer = paint(RED, &POINTER.repeat(row[at].1.width()));
            *out += &format!("{}{indent}{pointer}\n", paint(DIM, GUTTER));
        }
    }
}

fn style_of(part: Part) -> Style {
    match part {
        Part::Printed => Style::new(),
        Part::Prompt | Part::Omitted => DIM,
        Part::Typed => CYAN,
        Part::Wrong => RED,
    }
}
