//! A source as a page shows it: safe, highlighted, and with the lines marked at which it failed.

use std::ops::Range;
use std::path::Path;

use super::fault::Place;
use super::inert::document;
use crate::language::config::Config;
use crate::language::lexer::{self, Kind};
use crate::record::SourceText;

pub struct Listing {
    pub name: String,
    pub text: String,
    /// In order. Names and symbols are left plain.
    pub highlights: Vec<(Range<usize>, Kind)>,
    pub faults: Vec<usize>,
}

pub struct Line<'a> {
    pub is_fault: bool,
    /// Each with its CSS class, which is empty for plain text.
    pub pieces: Vec<(&'static str, &'a str)>,
}

impl Listing {
    pub fn of(source: &SourceText) -> Self {
        // Compilers count a lone CR as the end of a line too.
        let lines = source.text.replace("\r\n", "\n").replace('\r', "\n");
        let text = document(lines.trim_start_matches('\u{feff}'));
        let tokens = lexer::tokens(&text, Config::built_in().syntax_of(Path::new(&source.name)));
        let highlights = tokens.filter(|it| !class_of(it.kind).is_empty());
        let highlights = highlights.map(|token| (token.range, token.kind)).collect();
        Self { name: document(&source.name), text, highlights, faults: Vec::new() }
    }

    pub fn all(sources: &[SourceText], faults: &[Place]) -> Vec<Self> {
        let listing = |(nth, source)| {
            let own = faults.iter().filter(|place| place.source == nth);
            let mut faults: Vec<_> = own.map(|place| place.line).collect();
            faults.sort_unstable();
            faults.dedup();
            Self { faults, ..Self::of(source) }
        };
        sources.iter().enumerate().map(listing).collect()
    }

    /// By its whole name, or by the last parts of that.
    pub fn is_named(&self, name: &str) -> bool {
        Path::new(&self.name).ends_with(name)
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let line = |number| Line {
            is_fault: self.faults.binary_search(&number).is_ok(),
            pieces: Vec::new(),
        };
        let (mut lines, mut current, mut at) = (Vec::new(), line(1), 0);
        let end = (self.text.len()..self.text.len(), Kind::Name);
        for (range, kind) in self.highlights.iter().chain([&end]) {
            for (class, part) in [("", at..range.start), (class_of(*kind), range.clone())] {
                for (nth, piece) in self.text[part].split('\n').enumerate() {
                    if nth > 0 {
                        let next = line(lines.len() + 2);
                        lines.push(std::mem::replace(&mut current, next));
                    }
                    current.pieces.extend((!piece.is_empty()).then_some((class, piece)));
                }
            }
            at = range.end;
        }
        lines.push(current);
        lines
    }
}

fn class_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Keyword => "keyword",
        Kind::Number => "literal",
        Kind::String => "string",
        Kind::Comment => "comment",
        Kind::Name | Kind::Symbol => "",
    }
}
