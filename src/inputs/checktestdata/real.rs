//! The language's floats, kept exact: `0.1 + 0.2 == 0.3` and `1 / 3.0 * 3 == 1`.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;

use super::Result;
use super::integer::{Integer, too_large};

const LARGEST_EXPONENT: i64 = 1_000_000_000_000;

/// `numerator / denominator × 10^exponent`. The exponent stands apart so that a bound such as
/// `1e100000` costs nothing to compare with.
#[derive(Clone, Debug)]
pub struct Real {
    numerator: Integer,
    /// Positive, and 1 unless the script divided.
    denominator: Integer,
    exponent: i64,
}

/// A number as it is written. Each part but the sign is digits, and may be empty.
#[derive(Clone, Copy, Default)]
pub struct Notation<'a> {
    pub is_negative: bool,
    pub whole: &'a [u8],
    pub decimals: &'a [u8],
    pub exponent_is_negative: bool,
    pub exponent: &'a [u8],
}

impl Real {
    fn new(numerator: Integer, denominator: Integer, exponent: Option<i64>) -> Result<Self> {
        let exponent = exponent.filter(|it| it.unsigned_abs() <= LARGEST_EXPONENT.unsigned_abs());
        Ok(Self { numerator, denominator, exponent: exponent.ok_or_else(too_large)? })
    }

    pub fn written(notation: Notation) -> Result<Self> {
        let Notation { is_negative, whole, decimals, exponent_is_negative, exponent } = notation;
        let numerator = Integer::from_digits(&[whole, decimals].concat(), is_negative)?;
        let exponent = Integer::from_digits(exponent, exponent_is_negative)?.small();
        let exponent = exponent.and_then(|it| it.checked_sub(decimals.len() as i64));
        Self::new(numerator, Integer::ONE, exponent)
    }

    pub fn bits(&self) -> u64 {
        self.numerator.bits() + self.denominator.bits()
    }

    pub fn negated(&self) -> Self {
        Self { numerator: self.numerator.negated(), ..self.clone() }
    }

    /// The numerator that it would have with this exponent, which is no larger than its own.
    fn numerator_at(&self, exponent: i64) -> Result<Integer> {
        if self.numerator == Integer::ZERO {
            return Ok(Integer::ZERO);
        }
        self.numerator.mul(&Integer::power_of_ten(self.exponent.abs_diff(exponent))?)
    }

    pub fn add(&self, other: &Self) -> Result<Self> {
        let exponent = self.exponent.min(other.exponent);
        let common = common_factor(&self.denominator, &other.denominator)?;
        let (own, others) = (self.denominator.div(&common)?, other.denominator.div(&common)?);
        let left = self.numerator_at(exponent)?.mul(&others)?;
        let numerator = left.add(&other.numerator_at(exponent)?.mul(&own)?)?;
        Self::new(numerator, self.denominator.mul(&others)?, Some(exponent))
    }

    pub fn mul(&self, other: &Self) -> Result<Self> {
        Self::new(
            self.numerator.mul(&other.numerator)?,
            self.denominator.mul(&other.denominator)?,
            self.exponent.checked_add(other.exponent),
        )
    }

    pub fn div(&self, other: &Self) -> Result<Self> {
        let (top, bottom) = (&other.denominator, other.numerator.as_divisor()?);
        let (numerator, denominator) = match bottom.sign() {
            Ordering::Less => (top.negated(), bottom.negated()),
            _ => (top.clone(), bottom.clone()),
        };
        self.mul(&Self { numerator, denominator, exponent: -other.exponent })
    }

    pub fn pow(&self, power: u64) -> Result<Self> {
        let exponent = i64::try_from(i128::from(self.exponent) * i128::from(power)).ok();
        Self::new(self.numerator.pow(power)?, self.denominator.pow(power)?, exponent)
    }

    /// The largest integer that is at most `self × 10^decimals`.
    pub fn floor_at(&self, decimals: u32) -> Result<Integer> {
        let exponent = self.exponent + i64::from(decimals);
        let scale = Integer::power_of_ten(exponent.unsigned_abs())?;
        let (top, bottom) = match exponent {
            0.. => (self.numerator.mul(&scale)?, self.denominator.clone()),
            _ => (self.numerator.clone(), self.denominator.mul(&scale)?),
        };
        let quotient = top.div(&bottom)?;
        if top.rem(&bottom)?.sign().is_lt() { quotient.sub(&Integer::ONE) } else { Ok(quotient) }
    }

    /// Within 1 of the binary logarithm of its magnitude.
    fn rough_log(&self) -> f64 {
        let bits = self.numerator.bits() as f64 - self.denominator.bits() as f64;
        bits + self.exponent as f64 * std::f64::consts::LOG2_10
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let sign = self.numerator.sign();
        if sign != other.numerator.sign() || sign.is_eq() {
            return sign.cmp(&other.numerator.sign());
        }
        let gap = self.rough_log() - other.rough_log();
        if gap.abs() > 3.0 {
            return if gap > 0.0 { sign } else { sign.reverse() };
        }
        // The magnitudes are close, so the exponents differ by no more than the digits stored.
        let exponent = self.exponent.min(other.exponent);
        let shift = |real: &Self| real.exponent.abs_diff(exponent) as u32;
        let small = |a: &Self, b: &Self| {
            let product = i128::from(a.numerator.small()?) * i128::from(b.denominator.small()?);
            product.checked_mul(10_i128.checked_pow(shift(a))?)
        };
        if let (Some(left), Some(right)) = (small(self, other), small(other, self)) {
            return left.cmp(&right);
        }
        let big = |a: &Self, b: &Self| {
            &*a.numerator.big() * &*b.denominator.big() * BigInt::from(10).pow(shift(a))
        };
        big(self, other).cmp(&big(other, self))
    }
}

/// The greatest common divisor where that is cheap to find, and otherwise 1.
fn common_factor(a: &Integer, b: &Integer) -> Result<Integer> {
    if a != b && a.small().is_none() && b.small().is_none() {
        return Ok(Integer::ONE);
    }
    let (mut a, mut b) = (a.clone(), b.clone());
    while b != Integer::ZERO {
        (b, a) = (a.rem(&b)?, b);
    }
    Ok(a)
}

/// `scaled / 10^decimals`, written with exactly that many decimals.
pub fn fixed_point(scaled: &Integer, decimals: usize) -> String {
    let text = scaled.to_string();
    let (sign, digits) = text.split_at(usize::from(scaled.sign().is_lt()));
    let digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + digits;
    let (whole, rest) = digits.split_at(digits.len() - decimals);
    format!("{sign}{whole}{}{rest}", if decimals == 0 { "" } else { "." })
}

impl From<Integer> for Real {
    fn from(numerator: Integer) -> Self {
        Self { numerator, denominator: Integer::ONE, exponent: 0 }
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exponent {
            -100..=0 => f.write_str(&fixed_point(&self.numerator, -self.exponent as usize))?,
            exponent => write!(f, "{}e{exponent}", self.numerator)?,
        }
        if self.denominator == Integer::ONE { Ok(()) } else { write!(f, "/{}", self.denominator) }
    }
}
