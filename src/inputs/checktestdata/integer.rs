//! Integers of any size, which allocate nothing while they fit in 64 bits.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use num_bigint::{BigInt, Sign};

use super::{Error, Result};

pub const MOST_DIGITS: usize = 1_200_000;
/// Enough for every number of `MOST_DIGITS` digits.
const MOST_BITS: u64 = 4_000_000;

/// `Big` never holds a value that fits in `Small`, so that equal values are stored alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    Small(i64),
    Big(Rc<BigInt>),
}

use Integer::{Big, Small};

pub fn too_large() -> Error {
    Error::script(format!("a number has over {MOST_DIGITS} digits"))
}

impl Integer {
    pub const ZERO: Self = Small(0);
    pub const ONE: Self = Small(1);

    /// `digits` are ASCII digits.
    pub fn from_digits(digits: &[u8], is_negative: bool) -> Result<Self> {
        if digits.len() <= 18 {
            let value = digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
            return Ok(Small(if is_negative { -value } else { value }));
        }
        if digits.len() > MOST_DIGITS {
            return Err(too_large());
        }
        let value = parse_by_halves(digits);
        Ok(Self::from(if is_negative { -value } else { value }))
    }

    pub fn power_of_ten(exponent: u64) -> Result<Self> {
        Small(10).pow(exponent)
    }

    pub fn big(&self) -> Cow<'_, BigInt> {
        match self {
            Small(value) => Cow::Owned(BigInt::from(*value)),
            Big(value) => Cow::Borrowed(value),
        }
    }

    pub fn small(&self) -> Option<i64> {
        match self {
            Small(value) => Some(*value),
            Big(_) => None,
        }
    }

    /// Of its magnitude.
    pub fn bits(&self) -> u64 {
        match self {
            Small(value) => u64::from(64 - value.unsigned_abs().leading_zeros()),
            Big(value) => value.bits(),
        }
    }

    /// How it compares with zero.
    pub fn sign(&self) -> Ordering {
        match self {
            Small(value) => value.cmp(&0),
            Big(value) => value.sign().cmp(&Sign::NoSign),
        }
    }

    pub fn negated(&self) -> Self {
        match self.small().and_then(i64::checked_neg) {
            Some(value) => Small(value),
            None => Self::from(-&*self.big()),
        }
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        small: impl Fn(i64, i64) -> Option<i64>,
        big: impl Fn(&BigInt, &BigInt) -> BigInt,
    ) -> Result<Self> {
        if let (Small(a), Small(b)) = (self, other)
            && let Some(value) = small(*a, *b)
        {
            return Ok(Small(value));
        }
        Self::within_limit(big(&self.big(), &other.big()))
    }

    fn within_limit(value: BigInt) -> Result<Self> {
        if value.bits() > MOST_BITS { Err(too_large()) } else { Ok(Self::from(value)) }
    }

    pub fn add(&self, other: &Self) -> Result<Self> {
        self.combine(other, i64::checked_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.combine(other, i64::checked_sub, |a, b| a - b)
    }

    pub fn mul(&self, other: &Self) -> Result<Self> {
        self.combine(other, i64::checked_mul, |a, b| a * b)
    }

    /// Rounds towards zero.
    pub fn div(&self, other: &Self) -> Result<Self> {
        self.combine(other.as_divisor()?, i64::checked_div, |a, b| a / b)
    }

    /// Has the sign of `self`.
    pub fn rem(&self, other: &Self) -> Result<Self> {
        self.combine(other.as_divisor()?, i64::checked_rem, |a, b| a % b)
    }

    pub fn as_divisor(&self) -> Result<&Self> {
        if *self == Self::ZERO { Err(Error::rejected("division by zero")) } else { Ok(self) }
    }

    pub fn pow(&self, exponent: u64) -> Result<Self> {
        // The powers of -1, 0 and 1 repeat, so any exponent will do for them.
        let exponent = if self.bits() <= 1 && exponent > 2 { 2 - exponent % 2 } else { exponent };
        let exponent = u32::try_from(exponent).map_err(|_| too_large())?;
        if let Some(value) = self.small().and_then(|base| base.checked_pow(exponent)) {
            return Ok(Small(value));
        }
        if (self.bits() - 1) * u64::from(exponent) > MOST_BITS {
            return Err(too_large());
        }
        Self::within_limit(self.big().pow(exponent))
    }
}

/// The library's own parser takes quadratic time.
fn parse_by_halves(digits: &[u8]) -> BigInt {
    if digits.len() <= 4000 {
        return BigInt::parse_bytes(digits, 10).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    parse_by_halves(high) * BigInt::from(10).pow(low.len() as u32) + parse_by_halves(low)
}

impl From<BigInt> for Integer {
    fn from(value: BigInt) -> Self {
        i64::try_from(&value).map_or_else(|_| Big(Rc::new(value)), Small)
    }
}

impl Ord for Integer {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Small(a), Small(b)) => a.cmp(b),
            (Big(a), Big(b)) => a.cmp(b),
            (Big(_), Small(_)) => self.sign(),
            (Small(_), Big(_)) => other.sign().reverse(),
        }
    }
}

impl PartialOrd for Integer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Small(value) => value.fmt(f),
            Big(value) => value.fmt(f),
        }
    }
}
