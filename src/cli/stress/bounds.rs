//! The flags that give a statement's bounds.

use crate::inputs::shape::grow::Bounds;

const LARGEST_BOUND: u64 = i64::MAX as u64;

#[derive(clap::Args)]
pub struct BoundFlags {
    /// Grow the samples' counts to N, and report time and memory. NAME=N bounds one number, by the name
    /// that the report gives it, as in --up-to 1000,m=2e5
    #[arg(long, value_name = "N", value_parser = parse_counts)]
    up_to: Vec<Counts>,
    /// Grow the samples' values to V
    #[arg(long, value_name = "V", value_parser = parse_bound)]
    values_up_to: Option<u64>,
}

/// Each with the name that it is for, if any.
#[derive(Clone)]
struct Counts(Vec<(Option<String>, u64)>);

impl BoundFlags {
    /// `None` if none is given.
    pub fn bounds(&self) -> Option<Bounds> {
        let mut bounds = Bounds { values: self.values_up_to, ..Bounds::default() };
        for (name, bound) in self.up_to.iter().flat_map(|it| it.0.clone()) {
            match name {
                Some(name) => bounds.named.push((name, bound)),
                None => bounds.counts = Some(bound),
            }
        }
        (!self.up_to.is_empty() || self.values_up_to.is_some()).then_some(bounds)
    }
}

fn parse_counts(text: &str) -> Result<Counts, String> {
    // A comma before a digit sets off thousands.
    let mut entries: Vec<String> = Vec::new();
    for piece in text.split(',') {
        match entries.last_mut().filter(|_| !piece.contains('=')) {
            Some(last) => *last += &format!(",{piece}"),
            None => entries.push(piece.to_owned()),
        }
    }
    let entry = |entry: &String| match entry.split_once('=') {
        Some((name, bound)) => Ok((Some(name.trim().to_owned()), parse_bound(bound)?)),
        None => Ok((None, parse_bound(entry)?)),
    };
    entries.iter().map(entry).collect::<Result<_, String>>().map(Counts)
}

/// As statements write it: `200000`, `200,000`, `2e5` or `2*10^5`.
fn parse_bound(text: &str) -> Result<u64, String> {
    let factor = |text: &str| {
        let (base, power) = text.trim().split_once('^').unwrap_or((text.trim(), "1"));
        let (digits, zeros) = base.split_once(['e', 'E']).unwrap_or((base, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let zeros = zeros.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
        let mut groups = whole.split([',', '_', ' ']).skip(1);
        let digits = whole.replace([',', '_', ' '], "") + fraction;
        let base = digits.parse::<u64>().ok().filter(|_| groups.all(|it| it.len() == 3))?;
        base.checked_mul(10u64.checked_pow(zeros)?)?.checked_pow(power.parse().ok()?)
    };
    let product =
        text.split(['*', '×', '·', '⋅']).try_fold(1u64, |all, it| all.checked_mul(factor(it)?));
    product.filter(|it| (1..=LARGEST_BOUND).contains(it)).ok_or_else(|| {
        "write a whole number from 1 to 9e18, such as 200000, 2e5 or 10^9. In --up-to, any further bound needs a name, as in 1000,m=2e5".to_owned()
    })
}
