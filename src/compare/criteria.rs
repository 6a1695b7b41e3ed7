//! Reduces every rule to what it asks of tokens and of the whitespace between them.

use super::fold::Folding;
use super::margin::Margin;
use super::number::Number;
use super::rule::{Dialect, Mode, Rule};

/// What has to be the same in the whitespace between tokens.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Any,
    /// The line breaks, except after the last token.
    LineBreaks,
    /// The line breaks and the blanks that a token follows on their line.
    Lines,
    Exact,
}

#[derive(Clone, Copy)]
pub struct Criteria {
    pub spacing: Spacing,
    pub fold_case: bool,
    pub margin: Option<Margin>,
    /// Whether the margin applies between two integers too.
    pub inexact_integers: bool,
}

impl Criteria {
    /// For `unordered`, gives the criteria of `lines`, which accept a part of what it does.
    pub fn of(rule: &Rule) -> Self {
        Self {
            spacing: match rule.mode {
                _ if rule.dialect == Dialect::Cms => Spacing::LineBreaks,
                Mode::Lines | Mode::Unordered => Spacing::Lines,
                Mode::Tokens | Mode::Numbers | Mode::Contains | Mode::Regex => Spacing::Any,
                Mode::Exact => Spacing::Exact,
            },
            fold_case: rule.folding != Folding::None,
            margin: Margin::new(rule.absolute, rule.relative),
            inexact_integers: rule.inexact_integers,
        }
    }

    /// How many leading bytes are the same text.
    pub fn common_text(&self, expected: &[u8], actual: &[u8]) -> usize {
        let same = |(e, a): &(&u8, &u8)| e == a || self.fold_case && e.eq_ignore_ascii_case(a);
        expected.iter().zip(actual).take_while(same).count()
    }

    /// The margin that holds between two numbers. A count that is off by one is wrong, however large.
    #[inline(always)]
    pub fn margin_for(&self, expected: &Number, actual: &Number) -> Option<&Margin> {
        let is_real = self.inexact_integers || !expected.is_integer || !actual.is_integer;
        self.margin.as_ref().filter(|_| is_real)
    }

    #[inline(always)]
    pub fn tolerates(&self, expected: &Number, actual: &Number) -> bool {
        self.margin_for(expected, actual).is_some_and(|margin| margin.admits(expected, actual))
    }
}
