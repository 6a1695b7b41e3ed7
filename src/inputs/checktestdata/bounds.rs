//! How close the values of an input come to the bounds that the script gives them.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::syntax::Script;
use super::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Side {
    Lower,
    Upper,
}

/// One end of a value's range, and what one input does about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// What it bounds, such as `n` or `the length of s`.
    pub name: String,
    /// Tells apart the values of one name, in the order of the script.
    pub field: usize,
    pub script_line: Option<u64>,
    pub side: Side,
    /// As the validator writes it, if that is known.
    pub written: Option<String>,
    /// `None` if it changes in the course of the input.
    pub value: Option<String>,
    pub is_reached: bool,
    /// The input's smallest value for a lower bound, and its largest for an upper one.
    pub nearest: Option<String>,
}

#[derive(Clone)]
struct Extreme {
    bound: Option<Value>,
    is_reached: bool,
    nearest: Value,
}

/// For each field of a script, the lower and the upper end.
pub struct Extremes(Vec<[Option<Extreme>; 2]>);

impl Extremes {
    pub fn new(script: &Script) -> Self {
        Self(vec![[None, None]; script.fields.len()])
    }

    #[inline]
    pub fn note(&mut self, field: usize, side: Side, bound: &Value, value: &Value) {
        let extreme = self.0[field][side as usize].get_or_insert_with(|| Extreme {
            bound: Some(bound.clone()),
            is_reached: false,
            nearest: value.clone(),
        });
        if extreme.bound.as_ref().is_some_and(|known| known != bound) {
            extreme.bound = None;
        }
        if !extreme.is_reached {
            extreme.is_reached = value == bound;
            let outwards = if side == Side::Lower { Ordering::Less } else { Ordering::Greater };
            if value.cmp(&extreme.nearest) == outwards {
                extreme.nearest = value.clone();
            }
        }
    }

    pub fn into_bounds(self, script: &Script) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for (position, (field, ends)) in script.fields.iter().zip(self.0).enumerate() {
            for (side, end) in [Side::Lower, Side::Upper].into_iter().zip(ends) {
                let written = Some(&field.bounds[side as usize]).filter(|it| !it.is_empty());
                bounds.extend(end.map(|end| Bound {
                    name: match written {
                        Some(_) => field.name.clone(),
                        None => format!("the length of {}", field.name),
                    },
                    field: position,
                    script_line: Some(field.line.into()),
                    side,
                    written: written.cloned(),
                    value: end.bound.map(|it| it.to_string()),
                    is_reached: end.is_reached,
                    nearest: Some(end.nearest.to_string()),
                }));
            }
        }
        bounds
    }
}
