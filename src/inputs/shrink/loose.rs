//! Drops lines, tokens and characters that no other line counts.

use super::document::{Document, number};
use super::{Edits, chunks, edit};

/// The longest case that is dropped from a file of several uneven ones.
const LONGEST_CASE: usize = 8;

pub fn drop_lines(document: &Document) -> Edits<'_> {
    let length = document.lines.len();
    let plain = chunks(length).map(|lines| edit(|edited| drop(edited.lines.drain(lines))));
    // A case starts with a line like the first case's, and ends before another such line.
    let is_boundary = move |line: &usize| {
        document.lines.get(*line).is_none_or(|tokens| tokens.len() == document.lines[1].len())
    };
    let case_count = document.numbers(0..length.min(1)).next().filter(|&(_, cases)| cases > 1);
    let cases = case_count.into_iter().flat_map(move |(count, cases)| {
        (1..length).filter(is_boundary).flat_map(move |start| {
            (start + 1..=length).filter(is_boundary).take(LONGEST_CASE).map(move |end| {
                edit(move |edited| {
                    edited.set(count, cases - 1);
                    edited.lines.drain(start..end);
                })
            })
        })
    });
    Box::new(plain.chain(cases))
}

pub fn drop_tokens(document: &Document) -> Edits<'_> {
    // The rows of a table have to stay equally wide, unless they start with their own length.
    Box::new(document.blocks().into_iter().flat_map(move |block| {
        let width = document.lines[block.start].len();
        let counts_itself = move |line: &usize| {
            document.lines[*line].first().and_then(|it| number(it)) == Some(width as i128 - 1)
        };
        let lists = block.clone().filter(counts_itself).flat_map(move |line| {
            chunks(width - 1).map(move |items| {
                edit(move |edited| {
                    edited.set((line, 0), width - 1 - items.len());
                    edited.lines[line].drain(items.start + 1..items.end + 1);
                })
            })
        });
        let columns = chunks(width).filter(move |_| width > 1).map(move |columns| {
            let block = block.clone();
            edit(move |edited| {
                edited.lines[block].iter_mut().for_each(|line| drop(line.drain(columns.clone())));
            })
        });
        lists.chain(columns)
    }))
}

pub fn drop_characters(document: &Document) -> Edits<'_> {
    Box::new(document.words().flat_map(|(place, word)| {
        let length = word.chars().count();
        chunks(length).filter(move |_| length > 1).map(move |dropped| {
            edit(move |edited| {
                let kept = word.chars().enumerate().filter(|(at, _)| !dropped.contains(at));
                edited.set(place, kept.map(|(_, character)| character).collect::<String>());
            })
        })
    }))
}
