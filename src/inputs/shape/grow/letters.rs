//! Long words, and the rows of maps.

use std::collections::BTreeSet;

use super::study::Study;
use crate::base::random::Random;
use crate::inputs::Arrangement;
use crate::inputs::shape::layout::Field;

/// A map with fewer rows has no inside.
const ROWS_OF_A_WALLED_MAP: usize = 3;

pub struct Letters {
    /// The field that states its length.
    pub length: Option<Field>,
    /// As often as the samples have them, in rising order.
    pub sorted: Vec<char>,
    commonest: char,
    /// Each map has one of each, such as its start.
    pub marks: Vec<char>,
    /// What every map has all around it.
    pub wall: Option<char>,
    /// It is brackets that all close.
    pub is_balanced: bool,
    /// What to start with in place of a zero, where no sample starts with one.
    first_digit: Option<char>,
}

fn is_balanced(word: &str) -> bool {
    let step = |depth: usize, it| match it {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => None,
    };
    word.chars().try_fold(0, step) == Some(0)
}

impl Letters {
    /// `None` for words with a grammar, such as sums, which letters at random would break.
    pub fn learn(study: &Study, field: Field) -> Option<Self> {
        let (rules, words) = (&study.fields.0[field], study.texts(field));
        let is_map = rules.measured_by.is_some() && !study.sites[field].is_single();
        let maps: Vec<_> = study.lists(field).into_iter().map(|it| &words[it]).collect();
        let corner = words[0].chars().next()?;
        let is_walled = |map: &&[&str]| {
            map.len() >= ROWS_OF_A_WALLED_MAP
                && [map[0], map[map.len() - 1]].concat().chars().all(|it| it == corner)
                && map.iter().all(|row| row.starts_with(corner) && row.ends_with(corner))
        };
        let all: Vec<_> = words.iter().flat_map(|word| word.chars()).collect();
        let is_mark = |mark: &char| {
            let in_map = |map: &&[&str]| map.concat().matches(*mark).count() == 1;
            is_map && rules.marks.contains(mark)
                || is_map && !mark.is_ascii_lowercase() && maps.iter().all(in_map)
        };
        let mut marks = Vec::from_iter(BTreeSet::from_iter(all.iter().copied()));
        marks.retain(is_mark);
        if all.iter().all(|it| marks.contains(it)) {
            marks.clear();
        }
        let mut sorted: Vec<_> = all.into_iter().filter(|it| !marks.contains(it)).collect();
        sorted.sort_unstable();
        let wall = Some(corner).filter(|_| is_map && maps.iter().all(is_walled));
        let runs = sorted.chunk_by(|a, b| a == b);
        let commonest = runs.max_by_key(|run| (Some(run[0]) != wall, run.len()))?[0];
        let has = |class: fn(&char) -> bool| sorted.iter().any(class);
        let has_grammar = has(|it| it.is_whitespace())
            || has(|it| it.is_alphanumeric()) && has(|it| "()[]{}<>+-*/=:,&|^".contains(*it));
        let starts = || words.iter().filter_map(|word| word.chars().next());
        (is_map || !has_grammar).then(|| Self {
            length: rules.measured_by,
            is_balanced: !is_map && words.iter().all(|it| is_balanced(it)),
            first_digit: starts().min().filter(|it| matches!(it, '1'..='9')),
            sorted,
            commonest,
            marks,
            wall,
        })
    }

    pub fn word(&self, length: usize, arrangement: Arrangement, random: &mut Random) -> Vec<char> {
        let ranked = |rank: usize| self.sorted[rank * self.sorted.len() / length];
        let mut depth = 0;
        let letter = |at: usize| match arrangement {
            _ if self.is_balanced => {
                let wants_to_open = match arrangement {
                    Arrangement::Sorted => true,
                    Arrangement::Equal => false,
                    _ => random.one_in(2),
                };
                let opens = depth == 0 || depth + 1 < length - at && wants_to_open;
                depth = if opens { depth + 1 } else { depth - 1 };
                if opens { '(' } else { ')' }
            }
            Arrangement::Sorted => ranked(at),
            Arrangement::Reversed => ranked(length - 1 - at),
            Arrangement::Equal => self.commonest,
            _ => random.pick(&self.sorted),
        };
        let mut word: Vec<_> = (0..length).map(letter).collect();
        if let (Some(first @ '0'), Some(digit)) = (word.first_mut(), self.first_digit) {
            *first = digit;
        }
        word
    }

    /// Adds the wall and the marks to one of the `rows` of a map. The marks lie far apart.
    pub fn frame(&self, word: &mut [char], row: usize, rows: usize) {
        let (width, margin) = (word.len(), usize::from(self.wall.is_some()));
        if let Some(wall) = self.wall {
            let is_edge = |at: usize| row == 0 || row + 1 == rows || at == 0 || at + 1 == width;
            (0..width).filter(|&at| is_edge(at)).for_each(|at| word[at] = wall);
        }
        let [height, width] = [rows, width].map(|it| it.saturating_sub(2 * margin));
        for (nth, &mark) in self.marks.iter().enumerate().filter(|_| height * width > 0) {
            let cell = nth * (height * width - 1) / (self.marks.len() - 1).max(1);
            if cell / width + margin == row {
                word[cell % width + margin] = mark;
            }
        }
    }
}

/// A word like one of `words`, with each of its letters and digits drawn anew from theirs.
pub fn name_like(words: &[String], random: &mut Random) -> String {
    let class = |it: char| [it.is_lowercase(), it.is_uppercase(), matches!(it, '1'..='9')];
    let mut any_word = || &words[random.index(words.len())];
    let model = std::cmp::max_by_key(any_word(), any_word(), |it| it.len());
    let letter = |old: char| {
        let other = words[random.index(words.len())].as_bytes();
        let new = other.get(random.index(other.len().max(1))).map_or(old, |&it| char::from(it));
        if new.is_ascii_alphanumeric() && old.is_ascii_alphanumeric() && class(new) == class(old) {
            new
        } else {
            old
        }
    };
    model.chars().map(letter).collect()
}
