//! Learns what a problem's inputs look like from its tests, and makes more that look the same.
//!
//! From `3\n5 1 4` and `2\n-7 9` it learns a count, and then a line of that many whole numbers, which
//! may be negative. It errs toward keeping whatever all the tests have in common, since an input
//! that breaks an unstated rule would be unfair.

mod draw;
mod fields;
pub mod grow;
mod infer;
mod kinds;
mod layout;
mod numbers;
#[cfg(test)]
mod tests;
mod words;

use fields::Fields;
use kinds::KindOrder;
use layout::{Cursor, Line, Part, Value};

use crate::base::order::Order;
use crate::base::random::Random;

/// Only so many of the smallest tests are studied, and none that is larger than this.
const MOST_EXAMPLES: usize = 30;
pub const LARGEST_EXAMPLE_BYTES: usize = 64 << 10;
/// Tests that share no layout each give a shape of their own.
const MOST_SHAPES: usize = 6;
const SEPARATORS: [&str; 4] = [", ", ",", "; ", ";"];
const TRIES_OF_A_DRAW: usize = 30;

/// Whether an example, by its position, has the same answer with this text in its place.
pub type Probe<'a> = &'a dyn Fn(usize, &str) -> bool;

pub struct Shape {
    /// The positions of the examples that it was learnt from.
    pub examples: Vec<usize>,
    parts: Vec<Part>,
    fields: Fields,
    kinds: KindOrder,
    spelling: Spelling,
    /// The values of each example, by field.
    models: Vec<Vec<Vec<String>>>,
}

/// How an input goes beyond what the tests show, though it has their shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stretch {
    /// It has a zero where the tests have none.
    pub has_new_zero: bool,
    /// It has a larger number or a longer word than any test.
    pub is_larger: bool,
}

/// What a draw may do, beyond what the tests show.
#[derive(Default)]
pub struct Leeway {
    /// A validator will judge each input, so any value is worth a try.
    pub is_validated: bool,
    /// Numbers at which something may change, such as bounds and the reference's constants.
    pub landmarks: Vec<i128>,
}

/// What is taken out of a text before its layout is read, and put back afterwards.
#[derive(Clone, Copy)]
struct Spelling {
    /// Between the numbers on a line.
    separator: &'static str,
    /// The tests break their lines in different places, so those places mean nothing.
    is_one_line: bool,
    ends_with_newline: bool,
}

impl Stretch {
    pub fn is_within(self, other: Self) -> bool {
        self.has_new_zero <= other.has_new_zero && self.is_larger <= other.is_larger
    }
}

impl Spelling {
    fn of(texts: &[&str]) -> Self {
        let lines = || texts.iter().flat_map(|text| text.lines());
        let separates = |separator: &&str| {
            lines().any(|line| line.contains(separator))
                && lines().all(|line| line.split(separator).all(|it| numbers::read(it).is_some()))
        };
        Self {
            separator: SEPARATORS.into_iter().find(separates).unwrap_or(" "),
            is_one_line: false,
            ends_with_newline: texts.iter().any(|text| text.ends_with('\n')),
        }
    }

    fn plain(self, text: &str) -> String {
        let text = text.replace(self.separator, " ");
        if self.is_one_line { Vec::from_iter(text.split_whitespace()).join(" ") } else { text }
    }

    fn spelled(self, plain: &str) -> String {
        let text = plain.strip_suffix('\n').unwrap_or(plain).replace(' ', self.separator);
        if self.ends_with_newline { text + "\n" } else { text }
    }
}

impl Shape {
    /// One shape for all of the inputs if there is one, and otherwise one for each of a few.
    pub fn learn(inputs: &[&str], probe: Probe) -> Vec<Self> {
        let is_usable = |&at: &usize| {
            inputs[at].len() <= LARGEST_EXAMPLE_BYTES && !inputs[at].trim().is_empty()
        };
        let mut examples: Vec<_> = (0..inputs.len()).filter(is_usable).collect();
        examples.order_by_key(|&at| inputs[at].len());
        examples.truncate(MOST_EXAMPLES);
        if examples.is_empty() {
            return Vec::new();
        }
        if let Some(shape) = Self::of(inputs, &examples, probe) {
            return vec![shape];
        }
        let mut shapes: Vec<_> = (examples.iter())
            .filter_map(|&example| Self::of(inputs, &[example], probe))
            .take(MOST_SHAPES)
            .collect();
        // The first value may be what chooses the layout, as in a menu.
        shapes.iter_mut().for_each(|shape| shape.fields.hold_first(&shape.models[0]));
        shapes
    }

    fn of(inputs: &[&str], examples: &[usize], probe: Probe) -> Option<Self> {
        let texts: Vec<_> = examples.iter().map(|&at| inputs[at]).collect();
        let as_written = Spelling::of(&texts);
        let has_only_numbers = (texts.iter()).all(|it| {
            as_written.plain(it).split_whitespace().all(|it| numbers::read(it).is_some())
        });
        let line_counts = || texts.iter().map(|text| text.trim_end().lines().count());
        let may_flow = has_only_numbers
            && line_counts().min() == Some(1)
            && line_counts().max() > Some(1)
            && texts.iter().any(|text| text.trim().contains(' '));
        let spellings =
            [Some(as_written), may_flow.then_some(Spelling { is_one_line: true, ..as_written })];
        let layouts = spellings.into_iter().flatten().filter_map(|spelling| {
            let plain: Vec<_> = texts.iter().map(|text| spelling.plain(text)).collect();
            let (cost, parts) =
                infer::layout(&Vec::from_iter(plain.iter().map(|it| Line::all(it))))?;
            Some((cost, parts, spelling, plain))
        });
        let (_, parts, spelling, plain) = layouts.min_by_key(|(cost, ..)| *cost)?;
        let values: Vec<_> = plain.iter().map(|it| values_of(&parts, it)).collect::<Option<_>>()?;
        let fields = Fields::learn(&parts, &values, &|nth, [first, second]| {
            probe(examples[nth], &spelling.spelled(&swapped(&plain[nth], first, second)))
        });
        let by_field = |values: &Vec<Value>| {
            let mut model = vec![Vec::new(); fields.0.len()];
            values.iter().for_each(|value| model[value.field].push(value.text.to_owned()));
            model
        };
        let models = values.iter().map(by_field).collect();
        let kinds = KindOrder::learn(&fields, &plain, &values);
        Some(Self { examples: examples.to_vec(), parts, fields, kinds, spelling, models })
    }

    /// A new input, and the example that it was modelled on.
    pub fn draw(&self, random: &mut Random, leeway: &Leeway) -> Option<(String, usize)> {
        (0..TRIES_OF_A_DRAW).find_map(|_| {
            let nth = random.index(self.models.len());
            let plain = draw::input(self, &self.models[nth], random, leeway)?;
            let text = self.spelling.spelled(&plain);
            (leeway.is_validated && self.keeps_kinds(&text) || self.stretch_of(&text).is_some())
                .then(|| (text, self.examples[nth]))
        })
    }

    /// `None` if the input does not have this shape.
    pub fn stretch_of(&self, input: &str) -> Option<Stretch> {
        let plain = self.spelling.plain(input);
        let values = values_of(&self.parts, &plain)?;
        self.fields.stretch_of(&values).filter(|_| self.kinds.allows(&plain, &values))
    }

    /// Whether numbers, words and symbols come in an order that the tests have. A validator may
    /// check only the values, so this holds beside one too.
    pub fn keeps_kinds(&self, input: &str) -> bool {
        let plain = self.spelling.plain(input);
        self.kinds.allows(&plain, &values_of(&self.parts, &plain).unwrap_or_default())
    }

    /// The input with spaces between its values, for the shrinker.
    pub fn plain(&self, input: &str) -> String {
        self.spelling.plain(input)
    }

    /// Undoes [`Self::plain`].
    pub fn spelled(&self, plain: &str) -> String {
        self.spelling.spelled(plain)
    }
}

fn values_of<'a>(parts: &[Part], plain: &'a str) -> Option<Vec<Value<'a>>> {
    let lines = Line::all(plain);
    let mut cursor = Cursor::new(&lines);
    let mut values = Vec::new();
    parts.iter().try_for_each(|part| cursor.read(part, &mut values))?;
    cursor.rest.is_empty().then_some(values)
}

/// `first` and `second` are slices of `text`, in that order.
fn swapped(text: &str, first: &str, second: &str) -> String {
    let [a, b] = [first, second].map(|it| it.as_ptr() as usize - text.as_ptr() as usize);
    [&text[..a], second, &text[a + first.len()..b], first, &text[b + second.len()..]].concat()
}
