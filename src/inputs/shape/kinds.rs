//! The order in which numbers, words and symbols follow each other in all of the tests.
//!
//! From `7 + 2` and `8 - 4 + 1` it learns that a line starts and ends with a number, and that
//! numbers and symbols take turns.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{Fields, MOST_KEYWORDS, lists};
use super::layout::{Field, Value};
use super::numbers;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TokenKind {
    Number,
    Word,
    Symbol,
}

/// A run of tokens of one kind, between those before and after it. `None` is the start or the end.
type Run = [Option<TokenKind>; 3];

/// What some rows of tokens have in common.
struct Succession {
    /// With its length, if that is always the same.
    runs: BTreeMap<Run, Option<usize>>,
    /// The few words or symbols that come between numbers, such as operators.
    vocabulary: Option<BTreeSet<String>>,
}

pub struct KindOrder {
    /// By field: within one value, and along a list. A map's rows have neither.
    fields: Vec<Option<[Succession; 2]>>,
    /// Only where some field has several kinds, as the layout does not settle their order then.
    lines: Option<Succession>,
}

fn kind_of(token: &str) -> TokenKind {
    if numbers::read(token).is_some() || token.bytes().all(|it| it.is_ascii_digit()) {
        TokenKind::Number
    } else if token.chars().any(char::is_alphanumeric) {
        TokenKind::Word
    } else {
        TokenKind::Symbol
    }
}

fn runs(tokens: &[&str]) -> Vec<(Run, usize)> {
    let kinds: Vec<_> = tokens.iter().map(|it| kind_of(it)).collect();
    let runs: Vec<_> = kinds.chunk_by(|a, b| a == b).collect();
    let kind = |at: usize| runs.get(at).map(|run| run[0]);
    let around = |at: usize| [kind(at.wrapping_sub(1)), kind(at), kind(at + 1)];
    (0..runs.len()).map(|at| (around(at), runs[at].len())).collect()
}

impl Succession {
    fn learn(rows: &[Vec<&str>]) -> Self {
        let mut known = BTreeMap::new();
        for (run, length) in rows.iter().flat_map(|row| runs(row)) {
            let is_whole_row = run[0].is_none() && run[2].is_none();
            let fixed = known.entry(run).or_insert(Some(length));
            *fixed = fixed.filter(|&it| it == length && !is_whole_row);
        }
        let (numbers, others): (Vec<&str>, Vec<&str>) =
            rows.iter().flatten().partition(|it| kind_of(it) == TokenKind::Number);
        let distinct: BTreeSet<_> = others.iter().map(|it| it.to_string()).collect();
        let is_closed = !numbers.is_empty()
            && distinct.len() <= MOST_KEYWORDS
            && others.len() >= 2 * distinct.len();
        Self { runs: known, vocabulary: is_closed.then_some(distinct) }
    }

    fn is_mixed(&self) -> bool {
        BTreeSet::from_iter(self.runs.keys().map(|run| run[1])).len() > 1
    }

    fn allows(&self, rows: &[Vec<&str>]) -> bool {
        let is_known = |token: &&str| {
            (self.vocabulary.as_ref())
                .is_none_or(|known| known.contains(*token) || kind_of(token) == TokenKind::Number)
        };
        let is_seen = |(run, length): (Run, usize)| {
            self.runs.get(&run).is_some_and(|fixed| fixed.is_none_or(|it| it == length))
        };
        rows.iter().all(|row| row.iter().all(is_known) && runs(row).into_iter().all(is_seen))
    }
}

fn line_tokens(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split_whitespace().collect()).collect()
}

/// The tokens of each of a field's values, and of each of its lists.
fn field_tokens<'a>(values: &[Value<'a>], field: Field) -> [Vec<Vec<&'a str>>; 2] {
    let own: Vec<_> = values.iter().filter(|it| it.field == field).copied().collect();
    let tokens = |values: &[Value<'a>]| -> Vec<&'a str> {
        values.iter().flat_map(|it| it.text.split_whitespace()).collect()
    };
    [own.chunks(1).map(tokens).collect(), lists(&own).map(tokens).collect()]
}

impl KindOrder {
    /// `examples` are the values of `texts`.
    pub fn learn(fields: &Fields, texts: &[String], examples: &[Vec<Value>]) -> Self {
        let of_field = |field: Field| {
            let mut rows = [Vec::new(), Vec::new()];
            for values in examples {
                let own = field_tokens(values, field);
                rows.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
            }
            fields.0[field].measured_by.is_none().then(|| rows.map(|it| Succession::learn(&it)))
        };
        let mut order = Self { fields: (0..fields.0.len()).map(of_field).collect(), lines: None };
        if (0..fields.0.len()).any(|field| order.is_mixed(field)) {
            let lines: Vec<_> = texts.iter().flat_map(|text| line_tokens(text)).collect();
            order.lines = Some(Succession::learn(&lines));
        }
        order
    }

    /// Whether the tests have tokens of several kinds in this field.
    pub fn is_mixed(&self, field: Field) -> bool {
        self.fields[field].as_ref().is_some_and(|[within, _]| within.is_mixed())
    }

    /// `values` are those of `text`.
    pub fn allows(&self, text: &str, values: &[Value]) -> bool {
        let holds = |(field, known): (Field, &Option<[Succession; 2]>)| {
            let rows = field_tokens(values, field);
            known.iter().flatten().zip(rows).all(|(known, rows)| known.allows(&rows))
        };
        self.fields.iter().enumerate().all(holds)
            && self.lines.as_ref().is_none_or(|it| it.allows(&line_tokens(text)))
    }
}
