//! What a variable or an expression can hold, and the arithmetic on it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use super::integer::{Integer, too_large};
use super::real::Real;
use super::syntax::Operator;
use super::{Error, Result};
use crate::base::text::clip;

const LONGEST_SHOWN: usize = 40;

/// Ordered by value, so `1 == 1.0`; numbers come before strings.
#[derive(Clone, Debug)]
pub enum Value {
    Integer(Integer),
    Real(Rc<Real>),
    Text(Rc<[u8]>),
}

impl Value {
    pub fn count(number: usize) -> Self {
        Self::Integer(Integer::Small(number as i64))
    }

    fn mismatch(&self, wanted: &str) -> Error {
        Error::rejected(format!("the script needs {wanted} here, but has {self}"))
    }

    pub fn integer(&self) -> Result<&Integer> {
        match self {
            Self::Integer(value) => Ok(value),
            _ => Err(self.mismatch("an integer")),
        }
    }

    /// For a count or a number of decimals.
    pub fn unsigned(&self) -> Result<u32> {
        let fitting = self.integer()?.small().and_then(|it| u32::try_from(it).ok());
        fitting.ok_or_else(|| self.mismatch("a count from 0 to 2^32-1"))
    }

    pub fn real(&self) -> Result<Cow<'_, Real>> {
        match self {
            Self::Integer(value) => Ok(Cow::Owned(value.clone().into())),
            Self::Real(value) => Ok(Cow::Borrowed(value)),
            Self::Text(_) => Err(self.mismatch("a number")),
        }
    }

    pub fn text(&self) -> Result<&Rc<[u8]>> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.mismatch("a string")),
        }
    }

    /// The steps that handling it counts for, beyond those of a small number.
    #[inline]
    pub fn weight(&self) -> u64 {
        let of_bits = |bits: u64| bits / 64 * (1 + (bits / 64).isqrt() / 4);
        match self {
            Self::Integer(Integer::Small(_)) => 0,
            Self::Integer(value) => 4 + of_bits(value.bits()),
            Self::Real(value) => 4 + of_bits(value.bits()),
            Self::Text(text) => text.len() as u64 / 64,
        }
    }

    pub fn negated(&self) -> Result<Self> {
        Ok(match self {
            Self::Integer(value) => Self::Integer(value.negated()),
            _ => self.real()?.negated().into(),
        })
    }

    pub fn apply(&self, operator: Operator, other: &Self) -> Result<Self> {
        let exponent = || match other.integer()? {
            exponent if exponent.sign().is_lt() => Err(other.mismatch("an exponent of 0 or more")),
            exponent => u64::try_from(&*exponent.big()).map_err(|_| too_large()),
        };
        if let (Self::Integer(a), Self::Integer(b)) = (self, other) {
            return Ok(Self::Integer(match operator {
                Operator::Add => a.add(b),
                Operator::Subtract => a.sub(b),
                Operator::Multiply => a.mul(b),
                Operator::Divide => a.div(b),
                Operator::Remainder => a.rem(b),
                Operator::Power => a.pow(exponent()?),
            }?));
        }
        let (a, b) = (self.real()?, other.real()?);
        Ok(Self::from(match operator {
            Operator::Add => a.add(&b),
            Operator::Subtract => a.add(&b.negated()),
            Operator::Multiply => a.mul(&b),
            Operator::Divide => a.div(&b),
            Operator::Remainder => Err(Error::rejected("% works only on integers")),
            Operator::Power => a.pow(exponent()?),
        }?))
    }

    /// Unlike `cmp`, this refuses a string beside a number.
    #[inline]
    pub fn compare(&self, other: &Self) -> Result<Ordering> {
        if matches!(self, Self::Text(_)) != matches!(other, Self::Text(_)) {
            return Err(Error::rejected(format!("{self} cannot be compared with {other}")));
        }
        Ok(self.cmp(other))
    }
}

impl From<Real> for Value {
    fn from(value: Real) -> Self {
        Self::Real(Rc::new(value))
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::Real(a), Self::Real(b)) => a.compare(b),
            (Self::Integer(a), Self::Real(b)) => Real::from(a.clone()).compare(b),
            (Self::Real(a), Self::Integer(b)) => a.compare(&b.clone().into()),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Text(_), _) => Ordering::Greater,
            (_, Self::Text(_)) => Ordering::Less,
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

/// For messages, so a long value is cut short.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let long = |bits: u64| format!("a number of about {} digits", bits * 30_103 / 100_000);
        f.write_str(&match self {
            Self::Integer(value) if value.bits() > 200 => long(value.bits()),
            Self::Real(value) if value.bits() > 400 => long(value.bits()),
            Self::Integer(value) => value.to_string(),
            Self::Real(value) => value.to_string(),
            Self::Text(text) => quoted(text),
        })
    }
}

pub fn quoted(text: &[u8]) -> String {
    let start = String::from_utf8_lossy(&text[..text.len().min(5 * LONGEST_SHOWN)]);
    format!("{:?}", clip(&start, LONGEST_SHOWN))
}
