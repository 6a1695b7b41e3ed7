//! Writes the text that one command is about to read.

use std::collections::BTreeMap;

use super::{MOST_ROUNDS, TRIES_OF_A_ROUND};
use crate::inputs::checktestdata::integer::Integer;
use crate::inputs::checktestdata::machine::Machine;
use crate::inputs::checktestdata::real::fixed_point;
use crate::inputs::checktestdata::syntax::{Number, Read, Style, Variable};
use crate::inputs::checktestdata::value::Value;
use crate::inputs::checktestdata::{Error, Result};

const LARGEST_INPUT: usize = 64 << 20;
const USUAL_DECIMALS: u32 = 6;
const MOST_DECIMALS: u32 = 1000;

/// For each asserted `UNIQUE` and each tuple, the index that was last given it. An entry may be out
/// of date, and counts only while the variables still agree with it.
pub type Seen = BTreeMap<(usize, Vec<Value>), Vec<Integer>>;

impl Machine<'_> {
    pub fn write_and_read(&mut self, read: &Read) -> Result<()> {
        let target = match read {
            Read::Number(number) => number.target.as_ref(),
            Read::Regex { target, .. } => target.as_ref(),
            _ => None,
        };
        let unique = &self.generator()?.roles.unique;
        let distinct = target.filter(|it| unique.iter().any(|names| names.contains(&it.name)));
        let taken = distinct.map_or(0, |it| self.variables.len_of(it.name) + 1);
        // The last value of a permutation takes about as many tries as there are values.
        let is_alone = distinct.is_some_and(|it| unique.iter().any(|names| names == &[it.name]));
        let tries = TRIES_OF_A_ROUND + if is_alone { 10 * taken } else { 0 };
        let start = self.checkpoint()?;
        let was_retrying = self.generator()?.is_retrying;
        for nth in 0..if target.is_some() || start.next.is_some() { tries } else { 1 } {
            self.generator()?.is_retrying |= nth > 0;
            let text = self.text_for(read, target, 2 * taken);
            self.generator()?.is_retrying = was_retrying;
            let text = text?;
            self.spend(text.len() as u64 / 8)?;
            if self.at + text.len() > LARGEST_INPUT {
                return Err(Error::script("the input would be too large"));
            }
            let first = text.first().map(|&it| usize::from(it));
            if let Some(first) = first.or(matches!(read, Read::Eof).then_some(256)) {
                if start.next.is_some_and(|next| !next[first]) {
                    continue;
                }
                // Nothing may follow the end, but anything may follow a byte.
                self.generator()?.next =
                    (first == 256).then(|| std::array::from_fn(|it| it == 256));
            }
            self.input.to_mut().extend(text);
            self.read(read)?;
            if !distinct.map_or(Ok(false), |target| self.repeats_a_tuple(target))? {
                return Ok(());
            }
            self.go_back(&start)?;
        }
        Err(Error::rejected("this command has no value left that fits"))
    }

    fn text_for(
        &mut self,
        read: &Read,
        target: Option<&Variable>,
        variety: usize,
    ) -> Result<Vec<u8>> {
        let preset = target.and_then(|target| self.preset_of(target));
        Ok(match (read, preset) {
            (Read::Space, _) => b" ".to_vec(),
            (Read::Newline, _) => b"\n".to_vec(),
            (Read::Eof, _) => Vec::new(),
            (Read::String(text), _) => self.evaluate(text)?.text()?.to_vec(),
            (Read::Regex { .. }, Some(preset)) => preset.text()?.to_vec(),
            (Read::Regex { pattern, .. }, None) => {
                let (pattern, mut text) = (self.pattern(pattern)?, Vec::new());
                let generator = self.generator()?;
                let least =
                    pattern.tree.properties().minimum_len().unwrap_or_default().min(LARGEST_INPUT);
                let given = 8 * MOST_ROUNDS / generator.rounds + 4 * least as u64 + 100;
                let mut room = given;
                let outcome = generator.draws.text(&pattern.tree, &mut text, &mut room);
                self.spend(given - room)?;
                outcome.map(|()| text)?
            }
            (Read::Number(number), _) => {
                let (min, max) = match preset {
                    Some(preset) => (preset.clone(), preset.clone()),
                    None => (self.evaluate(&number.min)?, self.evaluate(&number.max)?),
                };
                self.number_between(number, &min, &max, variety)?.into_bytes()
            }
        })
    }

    fn number_between(
        &mut self,
        number: &Number,
        min: &Value,
        max: &Value,
        variety: usize,
    ) -> Result<String> {
        let stated = number.float.as_ref().map(|form| self.decimals_of(form)).transpose()?;
        let (least, most) = stated.map_or((0, 0), |it| it.unwrap_or((0, MOST_DECIMALS)));
        let generator = self.generator()?;
        let usual = most.min(least.saturating_add(USUAL_DECIMALS)).max(least);
        let first = match generator.draws.stretching {
            Some(_) => usual,
            None => least + generator.draws.length(u64::from(usual - least)) as u32,
        };
        // A narrow range may hold no number with few decimals.
        let scaled = |decimals| {
            let low = min.real()?.negated().floor_at(decimals)?.negated();
            Ok::<_, Error>((low, max.real()?.floor_at(decimals)?, decimals))
        };
        let mut ranges = (first..=most.min(MOST_DECIMALS)).map(scaled);
        let range = ranges.find(|it| !matches!(it, Ok((low, high, _)) if low > high));
        let (low, high, decimals) =
            range.ok_or_else(|| Error::rejected(format!("no value is from {min} to {max}")))??;
        let is_count = number.target.as_ref().is_some_and(|it| generator.roles.is_count[it.name]);
        let unit = Integer::power_of_ten(decimals.into())?;
        let extreme = generator.extreme_value(number, (&low, &high, &unit), variety > 0)?;
        let value = if let Some(value) = extreme {
            value
        } else if is_count && number.float.is_none() && low.sign().is_ge() && variety == 0 {
            let span = high.sub(&low)?.small().map_or(u64::MAX, i64::unsigned_abs);
            let more = generator.draws.length(span.min(MOST_ROUNDS / generator.rounds));
            low.add(&Integer::Small(more as i64))?
        } else {
            generator.draws.between((&low, &high), &unit, variety)?
        };
        self.spend(4 + 4 * Value::Integer(high).weight())?;
        Ok(match number.float.as_ref().and_then(|form| form.style) {
            Some(Style::Scientific) => scientific(&value, decimals, (least, most)),
            _ => fixed_point(&value, decimals as usize),
        })
    }

    /// Whether the value just read completes a tuple that an earlier index holds too.
    fn repeats_a_tuple(&mut self, target: &Variable) -> Result<bool> {
        self.spend(50)?;
        let start = self.push_index(target)?;
        let index = self.indices.split_off(start);
        let Self { generator: Some(generator), variables, .. } = self else { return Ok(false) };
        for (set, names) in generator.roles.unique.iter().enumerate() {
            let tuple_at = |index: &[Integer]| -> Option<Vec<_>> {
                names.iter().map(|&name| variables.get(name, index).cloned()).collect()
            };
            let Some(tuple) = tuple_at(&index).filter(|_| names.contains(&target.name)) else {
                continue;
            };
            let earlier =
                generator.seen.entry((set, tuple.clone())).or_insert_with(|| index.clone());
            if *earlier < index && tuple_at(earlier) == Some(tuple) {
                return Ok(true);
            }
            earlier.clone_from(&index);
        }
        Ok(false)
    }
}

/// `scaled / 10^decimals` with one digit before the point, cut or padded to the decimals allowed.
fn scientific(scaled: &Integer, decimals: u32, (least, most): (u32, u32)) -> String {
    let text = scaled.to_string();
    let (sign, digits) = text.split_at(usize::from(scaled.sign().is_lt()));
    let (first, rest) = digits.split_at(1);
    let exponent = rest.len() as i64 - i64::from(decimals);
    let kept = rest.len().min(most as usize).max(least as usize);
    let rest: String = rest.chars().chain(std::iter::repeat('0')).take(kept).collect();
    format!("{sign}{first}{}{rest}e{exponent}", if kept == 0 { "" } else { "." })
}
