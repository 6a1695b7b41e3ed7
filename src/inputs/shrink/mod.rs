//! Shrinks a failing input, knowing nothing of its format.
//!
//! Each pass guesses at edits, most of them wrong. The caller's validator weeds those out.

mod counted;
mod document;
mod grid;
mod loose;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use crate::base::parallel::first_hit;
use document::Document;

/// A change to a copy of the document that it was made for.
type Edit<'a> = Box<dyn FnOnce(&mut Document) + Send + 'a>;
type Edits<'a> = Box<dyn Iterator<Item = Edit<'a>> + Send + 'a>;
type Pass = for<'a> fn(&'a Document) -> Edits<'a>;

/// Those that gain most for a run come first.
const PASSES: &[Pass] = &[
    counted::drop_items,
    counted::drop_vertices,
    loose::drop_lines,
    loose::drop_tokens,
    values::compress,
    values::flatten,
    loose::drop_characters,
    values::plain_characters,
    values::lower,
];

fn edit<'a>(change: impl FnOnce(&mut Document) + Send + 'a) -> Edit<'a> {
    Box::new(change)
}

pub struct Shrinker<'a, T> {
    pub workers: usize,
    /// It stops after so many edits, whether they succeed or not.
    pub most_edits: usize,
    /// Gives proof if an input is valid and fails as the original does.
    pub still_fails: &'a (dyn Fn(&str) -> Option<T> + Sync),
    pub may_go_on: &'a (dyn Fn() -> bool + Sync),
    pub on_progress: &'a (dyn Fn(&T) + Sync),
}

impl<T: Send> Shrinker<'_, T> {
    /// The proof for the simplest input reached, if any is simpler than `input`. Unless it is told
    /// to stop, that is the same for any number of workers.
    pub fn shrink(&self, input: &str) -> Option<T> {
        let (mut document, mut best) = (Document::parse(input), None);
        let (rejected, mut edits_left) = (Mutex::default(), self.most_edits);
        loop {
            let before = document.weight();
            for pass in PASSES {
                // Going on from the last success spares the edits that have just failed.
                let mut from = 0;
                while (self.may_go_on)() {
                    let mut made = 0;
                    let edits = pass(&document).skip(from).take(edits_left).inspect(|_| made += 1);
                    let success = self.first_success(&document, edits, &rejected);
                    // Edits past the first success depend on the workers, and so do not count.
                    edits_left -= success.as_ref().map_or(made, |(index, _)| index + 1);
                    match success {
                        Some((index, (simpler, proof))) => {
                            (self.on_progress)(&proof);
                            (document, best, from) = (simpler, Some(proof), from + index);
                        }
                        None if from > 0 => from = 0,
                        None => break,
                    }
                }
            }
            if document.weight() == before {
                return best;
            }
        }
    }

    fn first_success<'e>(
        &self,
        document: &Document,
        edits: impl Iterator<Item = Edit<'e>> + Send,
        rejected: &Mutex<HashSet<blake3::Hash>>,
    ) -> Option<(usize, (Document, T))> {
        let rejected = || rejected.lock().unwrap_or_else(PoisonError::into_inner);
        let weight = document.weight();
        let edits = edits.take_while(|_| (self.may_go_on)());
        first_hit(self.workers, edits, |edit| {
            let mut edited = document.clone();
            edit(&mut edited);
            let text = edited.text();
            let hash = blake3::hash(text.as_bytes());
            if text.is_empty() || rejected().contains(&hash) || edited.weight() >= weight {
                return None;
            }
            let proof = (self.still_fails)(&text);
            if proof.is_none() {
                rejected().insert(hash);
            }
            Some((edited, proof?))
        })
    }
}

/// Covers `0..length` with halves, then quarters, and so on down to single items.
fn chunks(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> + Send {
    chunk_sizes(length).flat_map(move |size| {
        (0..length).step_by(size).map(move |start| start..length.min(start + size))
    })
}

fn chunk_sizes(length: usize) -> impl Iterator<Item = usize> + Send {
    let halve = |size: &usize| (*size > 1).then(|| size.div_ceil(2));
    std::iter::successors(Some(length.div_ceil(2).max(1)), halve)
}
