//! Finds the bounds that a validator states and that no test reaches.

use std::collections::BTreeMap;

use super::place_of;
use crate::base::finding::{Finding, FindingCode};
use crate::inputs::checktestdata::{Bound, Side};
use crate::problem::Package;

/// The validator, the field, its name and the side.
type Place = (usize, usize, String, Side);

/// By place; then by the validator's arguments, over all tests given those.
#[derive(Default)]
pub struct Reached(BTreeMap<Place, BTreeMap<Vec<String>, Bound>>);

impl Reached {
    pub fn add(&mut self, validator: usize, args: &[String], bounds: Vec<Bound>) {
        for bound in bounds {
            let by_args =
                self.0.entry((validator, bound.field, bound.name.clone(), bound.side)).or_default();
            by_args.entry(args.to_vec()).and_modify(|known| merge(known, &bound)).or_insert(bound);
        }
    }

    pub fn findings(self, package: &Package) -> Vec<Finding> {
        let mut findings = Vec::new();
        for ((validator, ..), by_args) in self.0 {
            // Groups with different constants have different bounds, and each should be reached.
            let varies = by_args.values().any(|bound| bound.value.is_none());
            let mut by_value = BTreeMap::new();
            for (args, mut bound) in by_args {
                bound.value.take_if(|_| varies);
                let known = by_value.entry(bound.value.clone());
                known.and_modify(|(_, known)| merge(known, &bound)).or_insert((args, bound));
            }
            let (place, has_several) = (
                place_of(package, &package.programs.validators[validator].source),
                by_value.len() > 1,
            );
            for (args, bound) in by_value.into_values().filter(|(_, bound)| !bound.is_reached) {
                let message = describe(&bound, if has_several { &args } else { &[] });
                findings.push(
                    FindingCode::BoundNotReached.at(place, message).at_line(bound.script_line),
                );
            }
        }
        findings
    }
}

fn merge(known: &mut Bound, other: &Bound) {
    known.is_reached |= other.is_reached;
    known.value.take_if(|value| Some(&*value) != other.value.as_ref());
    let outwards = |bound: &Bound| {
        let value: f64 = bound.nearest.as_ref()?.parse().ok()?;
        Some(if bound.side == Side::Lower { -value } else { value })
    };
    match outwards(known).zip(outwards(other)) {
        Some((own, others)) if own < others => known.nearest.clone_from(&other.nearest),
        Some(_) => {}
        None => known.nearest = None,
    }
}

fn describe(bound: &Bound, args: &[String]) -> String {
    let (side, extreme) = match bound.side {
        Side::Lower => ("lower", "smallest"),
        Side::Upper => ("upper", "largest"),
    };
    let tests = match args {
        [] => "no test".to_owned(),
        args => format!("no test that is validated with `{}`", args.join(" ")),
    };
    let value = match (&bound.written, &bound.value) {
        (Some(written), Some(value)) if written != value => format!(", {written} = {value}"),
        (Some(text), _) | (None, Some(text)) => format!(", {text}"),
        (None, None) => String::new(),
    };
    let nearest = bound.nearest.as_ref().filter(|_| bound.value.is_some());
    let nearest = nearest.map(|it| format!("; the {extreme} is {it}")).unwrap_or_default();
    format!("{tests} reaches the {side} bound of {}{value}{nearest}", bound.name)
}
