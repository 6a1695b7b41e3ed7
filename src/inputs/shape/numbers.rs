//! The numbers that a field may hold.

use std::ops::RangeInclusive;

use super::Stretch;
use crate::base::random::Random;

const MOST_DIGITS: usize = 19;
const MOST_PLACES: u32 = 9;
/// How much larger than the tests' largest number a new one may be.
const GROWTH: i128 = 100;
/// With so many values, the tests show the real bounds.
const VALUES_THAT_SHOW_BOUNDS: usize = 30;
/// Most languages read a whole number into 32 bits unless told otherwise.
const LARGEST_USUAL: i128 = 1_000_000_000;
const LARGEST_VALIDATED: i128 = LARGEST_USUAL * LARGEST_USUAL;
/// A count may reach twice the tests' largest, or this.
const MODEST_COUNT: i128 = 8;
const PERCENT: RangeInclusive<i128> = 60..=100;
const SMALL: i128 = 9;

/// What a number is for, as far as the tests show.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It says how many things follow.
    Count,
    /// It can change places with others, so it is no size or divisor, and zero is likely allowed.
    Datum,
    Other,
}

/// All values are in units of the last decimal place.
pub struct Numbers {
    pub seen: RangeInclusive<i128>,
    pub allowed: RangeInclusive<i128>,
    places: u32,
    least_places: u32,
    examples: Vec<i128>,
}

/// How far from zero the numbers of one input go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Small,
    AsSeen,
    Beyond,
}

/// A number as it would be printed: its digits without the point, and how many come after that.
pub fn read(token: &str) -> Option<(i128, u32)> {
    let unsigned = token.strip_prefix('-').unwrap_or(token);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let is_plain = (whole == "0" || whole.starts_with(|c| matches!(c, '1'..='9')))
        && whole.len() <= MOST_DIGITS
        && fraction.len() <= MOST_PLACES as usize
        && !unsigned.ends_with('.');
    let digits =
        is_plain.then(|| whole.bytes().chain(fraction.bytes()))?.try_fold(0, |sum, digit| {
            digit.is_ascii_digit().then(|| sum * 10 + i128::from(digit - b'0'))
        })?;
    Some((if token.starts_with('-') { -digits } else { digits }, fraction.len() as u32))
}

impl Numbers {
    /// `None` unless all of the texts are numbers.
    pub fn learn(texts: &[&str], role: Role) -> Option<Self> {
        let written: Vec<_> = texts.iter().map(|text| read(text)).collect::<Option<_>>()?;
        let places = written.iter().map(|it| it.1).max()?;
        let least_places = written.iter().map(|it| it.1).min()?;
        let examples: Vec<_> =
            written.iter().map(|&(digits, own)| digits * 10i128.pow(places - own)).collect();
        let (least, most, one) =
            (*examples.iter().min()?, *examples.iter().max()?, 10i128.pow(places));
        let magnitude = most.max(-least);
        let ceiling = match role {
            Role::Count => (2 * most).max(MODEST_COUNT),
            _ if texts.len() >= VALUES_THAT_SHOW_BOUNDS => magnitude,
            _ if least >= 0 && PERCENT.contains(&(most / one)) => PERCENT.end() * one,
            _ => (magnitude * GROWTH).min(LARGEST_USUAL * one),
        };
        let ceiling = ceiling.max(magnitude);
        let floor = match least {
            ..0 => -ceiling,
            0 => 0,
            _ => i128::from(role != Role::Datum || texts.len() >= VALUES_THAT_SHOW_BOUNDS),
        };
        let top = if most < 0 && texts.len() > 2 { -1 } else { ceiling };
        Some(Self { seen: least..=most, allowed: floor..=top, places, least_places, examples })
    }

    /// One whole unit.
    pub fn one(&self) -> i128 {
        10i128.pow(self.places)
    }

    /// `None` if it is no number, or has more decimal places than the tests have.
    pub fn value_of(&self, text: &str) -> Option<i128> {
        let (digits, places) = read(text).filter(|it| it.1 >= self.least_places)?;
        Some(digits * 10i128.pow(self.places.checked_sub(places)?))
    }

    pub fn text_of(&self, value: i128) -> String {
        let (whole, fraction) = (value.abs() / self.one(), value.abs() % self.one());
        let fraction = format!("{fraction:0width$}", width = self.places as usize);
        let kept = fraction.trim_end_matches('0').len().max(self.least_places as usize);
        let (sign, point) = (if value < 0 { "-" } else { "" }, if kept > 0 { "." } else { "" });
        format!("{sign}{whole}{point}{}", &fraction[..kept])
    }

    pub fn stretch_of(&self, text: &str) -> Option<Stretch> {
        let value = self.value_of(text).filter(|it| self.allowed.contains(it))?;
        Some(Stretch {
            has_new_zero: value == 0 && *self.seen.start() > 0,
            is_larger: value.abs() > self.magnitude().max(SMALL * self.one()),
        })
    }

    fn magnitude(&self) -> i128 {
        self.seen.end().abs().max(self.seen.start().abs())
    }

    /// The values that an input of this reach draws from.
    pub fn range(&self, reach: Reach, is_validated: bool) -> RangeInclusive<i128> {
        let (floor, top) = (*self.allowed.start(), *self.allowed.end());
        let (floor, limit) = match reach {
            Reach::Beyond if is_validated => (floor.min(0), LARGEST_VALIDATED * self.one()),
            Reach::Beyond => return self.allowed.clone(),
            Reach::Small => (floor, SMALL * self.one()),
            Reach::AsSeen => (floor, self.magnitude().max(SMALL * self.one())),
        };
        let top = if is_validated && reach == Reach::Beyond { limit } else { top.min(limit) };
        let floor = if floor < 0 { -limit } else { floor };
        floor.max(if is_validated { i128::MIN } else { *self.allowed.start() })..=top
    }

    /// A value in `range`, often one at which programs go wrong.
    pub fn draw(
        &self,
        random: &mut Random,
        range: RangeInclusive<i128>,
        landmarks: &[i128],
    ) -> i128 {
        let (low, high, one) = (*range.start(), *range.end(), self.one());
        let digits = high.abs().max(low.abs()).max(1).ilog10();
        let power = 10i128.pow(random.within(0..=digits));
        let nudge = random.pick(&[0, 0, 1, -1]);
        let any = (u128::from(random.next()) << 63 | u128::from(random.next())) as i128;
        let value = match random.index(10) {
            0 => random.pick(&[low, high, 0, one]),
            1 => power + nudge,
            2 => random.pick(&self.examples) + nudge,
            3 | 4 if !landmarks.is_empty() => random
                .pick(landmarks)
                .saturating_mul(one * random.pick(&[1, 1, 1, 2, 3]))
                .saturating_add(nudge),
            5 | 6 => any % (power * 10),
            _ => i128::MAX,
        };
        let value = if low < 0 && random.one_in(2) { value.saturating_neg() } else { value };
        let value = if range.contains(&value) { value } else { low + any % (high - low + 1) };
        Some(value / one * one)
            .filter(|whole| range.contains(whole) && random.one_in(3))
            .unwrap_or(value)
    }
}
