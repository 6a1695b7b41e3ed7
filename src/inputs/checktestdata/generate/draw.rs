//! Random numbers and strings, no larger than a size allows.

use num_bigint::{BigInt, Sign};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::extreme::Stretching;
use crate::base::random::Random;
use crate::inputs::Arrangement;
use crate::inputs::checktestdata::integer::Integer;
use crate::inputs::checktestdata::pattern::bytes_of;
use crate::inputs::checktestdata::{Error, Result};

pub const FULL_SIZE: u32 = 100;
/// For `*` and `+`.
const LONGEST_OPEN_REPETITION: u64 = 100;

pub struct Draws {
    pub random: Random,
    scale: u32,
    /// One value in this many is at an end of its range. It differs between inputs, since some
    /// faults need many equal or large values, and others need variety.
    odds_of_an_end: usize,
    /// Set for one of the largest inputs.
    pub stretching: Option<Stretching>,
}

impl Draws {
    pub fn new(seed: u64, scale: u32) -> Self {
        let mut random = Random::new(seed, 0);
        Self { odds_of_an_end: random.pick(&[2, 8, 8, 64]), random, scale, stretching: None }
    }

    pub fn is_smallest(&self) -> bool {
        self.scale == 0
    }

    /// The part of `span` that this size uses. It grows geometrically, to all of it at full size.
    fn reach(&self, span: &Integer) -> Integer {
        let dropped = span.bits() * u64::from(FULL_SIZE - self.scale) / u64::from(FULL_SIZE);
        let scaled = match span {
            Integer::Small(span) => Integer::Small(span >> dropped),
            Integer::Big(span) => Integer::from(&**span >> dropped),
        };
        scaled.max(Integer::Small(i64::from(self.scale) + 2)).min(span.clone())
    }

    /// From 0 to `most`.
    pub fn uniform(&mut self, most: &Integer) -> Integer {
        if let Integer::Small(most) = most {
            return Integer::Small((self.random.next() % (most.unsigned_abs() + 1)) as i64);
        }
        let words = (0..most.bits() / 32 + 2).map(|_| self.random.next() as u32).collect();
        Integer::from(BigInt::new(Sign::Plus, words) % (&*most.big() + 1))
    }

    /// How long a loop or a string is, from 0 to `most`. Long ones are the likelier.
    pub fn length(&mut self, most: u64) -> usize {
        if let Some(stretching) = &mut self.stretching {
            let length = most.min(stretching.ceiling);
            stretching.highest_count = stretching.highest_count.max(length);
            return length as usize;
        }
        let reach = self.reach(&Integer::Small(most as i64)).small().unwrap_or_default() as usize;
        if self.random.one_in(3) { reach } else { self.random.index(reach + 1) }
    }

    /// A number from `min` to `max`, and near 0 at small sizes. `unit` stands for 1 in a scaled
    /// decimal. The range used holds at least `variety` values, if the whole does.
    pub fn between(
        &mut self,
        (min, max): (&Integer, &Integer),
        unit: &Integer,
        variety: usize,
    ) -> Result<Integer> {
        let span = max.sub(min)?;
        let reach = self.reach(&span.div(unit)?.add(&Integer::ONE)?).mul(unit)?;
        let reach = reach.max(Integer::Small(variety as i64));
        let centre = Integer::ZERO.max(min.clone()).min(max.clone());
        let (low, high) =
            (centre.sub(&reach)?.max(min.clone()), centre.add(&reach)?.min(max.clone()));
        if variety == 0 && self.random.one_in(self.odds_of_an_end) {
            return Ok(if self.random.one_in(3) { low } else { high });
        }
        low.add(&self.uniform(&high.sub(&low)?))
    }

    /// Appends text that `pattern` matches. `room` is how many more parts may be written.
    pub fn text(&mut self, pattern: &Hir, text: &mut Vec<u8>, room: &mut u64) -> Result<()> {
        *room = room.checked_sub(1).ok_or_else(|| Error::script("the input would be too large"))?;
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => text.extend_from_slice(&literal.0),
            HirKind::Class(Class::Bytes(class)) => text.extend(self.member(bytes_of(class))),
            // The library turns alternatives of one character each into this.
            HirKind::Class(Class::Unicode(class)) => {
                let members = class.ranges().iter().flat_map(|range| range.start()..=range.end());
                let member = members.clone().nth(self.random.index(members.count().max(1)));
                text.extend(member.map(String::from).unwrap_or_default().bytes());
            }
            HirKind::Capture(capture) => self.text(&capture.sub, text, room)?,
            HirKind::Concat(parts) => {
                parts.iter().try_for_each(|part| self.text(part, text, room))?
            }
            HirKind::Alternation(choices) => {
                let choice = &choices[self.random.index(choices.len())];
                self.text(choice, text, room)?;
            }
            HirKind::Repetition(repetition) => {
                let spare = repetition.max.map(|most| u64::from(most - repetition.min));
                let stated = self.stretching.as_ref().and_then(|it| it.extreme.most_count);
                let open = stated.unwrap_or(LONGEST_OPEN_REPETITION);
                let more = self.length(spare.unwrap_or(open).min(*room / 8));
                for _ in 0..repetition.min as usize + more {
                    self.text(&repetition.sub, text, room)?;
                }
            }
        }
        Ok(())
    }

    /// Prefers what can be printed, and at small sizes the first few, so that letters repeat. A
    /// backslash is left out, since `[0-9\.]` allows one but its author seldom knows.
    fn member(&mut self, class: impl Iterator<Item = u8> + Clone) -> Option<u8> {
        let printable = class.clone().filter(|byte| matches!(byte, b' '..=b'~') && *byte != b'\\');
        match printable.clone().count() {
            0 => class.clone().next(),
            count => {
                let few = match &self.stretching {
                    Some(it) if it.extreme.arrangement == Arrangement::Equal => 1,
                    None if self.odds_of_an_end == 2 => self.scale as usize / 4 + 2,
                    _ => count,
                };
                printable.clone().nth(self.random.index(count.min(few)))
            }
        }
    }
}
