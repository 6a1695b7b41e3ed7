//! How large each count of a grown input is.

use super::roles::Role;
use super::sites::Repeat;
use super::{Guess, Plan};
use crate::base::units::ByteSize;
use crate::inputs::shape::layout::Field;

const LARGEST_INPUT: ByteSize = ByteSize::bytes(64_000_000);
const SIZE_NAMES: [&str; 6] = ["n", "m", "q", "r", "s", "u"];
const SETTING_NAMES: [&str; 6] = ["k", "x", "y", "z", "v", "w"];
/// The sizes of an input that is about as small as a sample, though larger where that is tiny.
const SMALL: std::ops::RangeInclusive<i128> = 6..=12;

/// What the user took from the statement.
#[derive(Clone, Default)]
pub struct Bounds {
    /// For each count that is not named. Without it, those stay as in the samples.
    pub counts: Option<u64>,
    pub named: Vec<(String, u64)>,
    pub values: Option<u64>,
}

/// A number that decides how large an input is, or that could.
pub struct Dimension {
    pub field: Field,
    pub name: String,
    pub scope: Scope,
    /// Its value in a sample.
    pub typical: i128,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// It grows.
    Size,
    /// The others grow only if the user names them. Statements bound the sum over the test cases.
    Cases,
    Setting,
    /// It is never above some size.
    BoundedSetting,
    /// The length of a word that nothing states.
    Word,
}

/// The value of each dimension in one input.
#[derive(Clone, PartialEq)]
pub struct Sizes {
    /// By field.
    pub(super) values: Vec<i128>,
    /// Some are lower than their bounds, to keep the input under [`LARGEST_INPUT`].
    pub is_capped: bool,
}

impl Bounds {
    pub fn of(&self, name: &str) -> Option<u64> {
        self.named.iter().rev().find(|(own, _)| own == name).map(|(_, bound)| *bound)
    }
}

impl Dimension {
    pub fn named(found: Vec<(Field, Scope, i128)>) -> Vec<Self> {
        let (mut sizes, mut settings) = (SIZE_NAMES.iter(), SETTING_NAMES.iter());
        let dimension = |(field, scope, typical)| {
            let name = match scope {
                Scope::Cases => Some(&"t"),
                Scope::Size | Scope::Word => sizes.next(),
                Scope::Setting | Scope::BoundedSetting => settings.next(),
            };
            let name = name.map_or_else(|| format!("a{field}"), |it| it.to_string());
            Self { field, name, scope, typical }
        };
        found.into_iter().map(dimension).collect()
    }
}

impl Plan {
    /// What `--up-to NAME=N` can name.
    pub fn names(&self) -> Vec<&str> {
        self.dimensions.iter().map(|it| it.name.as_str()).collect()
    }

    /// Whether these bounds make anything larger.
    pub fn grows(&self, bounds: &Bounds) -> bool {
        let grows = |it: &Dimension| it.scope == Scope::Size || bounds.of(&it.name).is_some();
        self.dimensions.iter().any(grows) || bounds.values.is_some()
    }

    pub fn largest(&self, bounds: &Bounds, guess: Option<Guess>) -> Sizes {
        let mut sizes = Sizes { values: vec![0; self.roles.len()], is_capped: false };
        let has_long_words = guess == Some(Guess::LongWords);
        let words = self.dimensions.iter().filter(|it| it.scope == Scope::Word);
        let long: Vec<_> =
            words.filter(|it| has_long_words || bounds.of(&it.name).is_some()).collect();
        for it in &self.dimensions {
            let holds_long_word =
                long.iter().any(|word| self.sites[word.field].is_counted_by(it.field));
            let usual = match it.scope {
                Scope::Size if holds_long_word => Some(1),
                Scope::Size => bounds.counts,
                Scope::Word => bounds.counts.filter(|_| has_long_words),
                _ => None,
            };
            sizes.values[it.field] = bounds.of(&it.name).or(usual).map_or(it.typical, i128::from);
        }
        self.settle(&mut sizes);
        let fits = |sizes: &Sizes| self.bytes(sizes, bounds) < i128::from(LARGEST_INPUT.as_bytes());
        if !fits(&sizes) {
            // No statement lets these all be so large at once. Most then bound their product.
            let most = self.extent(&sizes);
            let is_open =
                |it: &Dimension| bounds.of(&it.name).is_none() && self.is_nested(it.field);
            sizes = self.capped(&sizes, &is_open, &|it| self.most_repeated(it) <= most);
            sizes = self.capped(&sizes, &|_| true, &fits);
            sizes.is_capped = true;
        }
        sizes
    }

    /// About as in a sample, and a little larger with each `step`. No two are equal, so that a
    /// program which takes one for another shows it.
    pub fn small(&self, largest: &Sizes, step: usize) -> Sizes {
        let grown: Vec<_> = self.dimensions.iter().filter(|it| it.scope == Scope::Size).collect();
        let typical = grown.iter().map(|it| it.typical + 1).min().unwrap_or(0);
        let base = typical.clamp(*SMALL.start(), *SMALL.end());
        let mut sizes = largest.clone();
        for it in &self.dimensions {
            let most = largest.values[it.field];
            let rank =
                |it: &Dimension| (self.counts_edges(it.field), it.typical, usize::MAX - it.field);
            let below = grown.iter().filter(|other| rank(other) < rank(it)).count() as i128;
            // A statement may ask for an even or an odd count.
            let least = base + 2 * below + (base + most) % 2;
            let more = (2 * step as i128).min((most / 2 - least).max(0) / 2 * 2);
            sizes.values[it.field] = match it.scope {
                Scope::Size if self.is_one_number() => most.min(it.typical),
                Scope::Size => most.min(least + more),
                Scope::Word if most != it.typical => most.min(least + more),
                _ => most.min(it.typical),
            };
        }
        self.settle(&mut sizes);
        sizes
    }

    /// With each size that has grown divided by `divisor`.
    pub fn fraction(&self, largest: &Sizes, divisor: f64) -> Sizes {
        let mut sizes = largest.clone();
        for it in self.dimensions.iter().filter(|it| largest.values[it.field] > it.typical) {
            let most = largest.values[it.field];
            let value = ((most as f64 / divisor) as i128).max(it.typical);
            sizes.values[it.field] = (value + (value + most) % 2).min(most);
        }
        self.settle(&mut sizes);
        sizes
    }

    /// The size that stands for all, as `n` does in a statement.
    pub fn extent(&self, sizes: &Sizes) -> i128 {
        let grown = self.dimensions.iter().filter(|it| sizes.values[it.field] != it.typical);
        grown.map(|it| sizes.values[it.field]).max().unwrap_or(1)
    }

    /// Each dimension's name and value.
    pub fn counts(&self, sizes: &Sizes) -> Vec<(String, i128)> {
        let grown =
            self.dimensions.iter().filter(|it| matches!(it.scope, Scope::Size | Scope::Cases));
        grown.map(|it| (it.name.clone(), sizes.values[it.field])).collect()
    }

    fn counts_edges(&self, count: Field) -> bool {
        let mut fields = self.roles.iter().zip(&self.sites);
        fields.any(|(role, site)| {
            matches!(role, Role::End(it) if it.vertices != count) && site.is_counted_by(count)
        })
    }

    /// A tree has one edge fewer than vertices, and a graph has each edge at most once.
    fn settle(&self, sizes: &mut Sizes) {
        for (role, site) in self.roles.iter().zip(&self.sites) {
            if let Role::End(end) = role
                && let Some(count) = site.repeats[0].length.field().filter(|it| *it != end.vertices)
            {
                let vertices = sizes.values[end.vertices];
                let most = if end.is_tree {
                    vertices - 1
                } else {
                    vertices.saturating_mul(vertices - 1) / 2
                };
                sizes.values[count] = sizes.values[count].min(most).max(1);
            }
        }
    }

    /// With the highest ceiling on the `chosen` dimensions under which it `fits`.
    fn capped(
        &self,
        sizes: &Sizes,
        chosen: &dyn Fn(&Dimension) -> bool,
        fits: &dyn Fn(&Sizes) -> bool,
    ) -> Sizes {
        let under = |ceiling: i128| {
            let mut lower = sizes.clone();
            let counts = self
                .dimensions
                .iter()
                .filter(|it| !matches!(self.roles[it.field], Role::Setting { .. }));
            for it in counts.filter(|it| chosen(it)) {
                lower.values[it.field] = lower.values[it.field].min(ceiling);
            }
            self.settle(&mut lower);
            lower
        };
        let (mut low, mut high) = (1, sizes.values.iter().copied().max().unwrap_or(1));
        while low < high {
            let middle = (low + high + 1) / 2;
            if fits(&under(middle)) { low = middle } else { high = middle - 1 }
        }
        under(low)
    }

    /// The dimensions whose product is how many values, or letters, a field has.
    fn factors(&self, field: Field) -> Vec<Field> {
        let repeats = self.sites[field].repeats.iter();
        let counts = repeats.map(|it| it.length.field().unwrap_or(it.first));
        let length = match &self.roles[field] {
            Role::Letters(letters) => Some(letters.length.unwrap_or(field)),
            _ => None,
        };
        let cases = self.cases.as_ref().and_then(|it| it.field()).filter(|&it| it != field);
        let all = counts.chain(length).chain(cases);
        all.filter(|&factor| self.dimensions.iter().any(|it| it.field == factor)).collect()
    }

    fn is_nested(&self, size: Field) -> bool {
        (0..self.roles.len())
            .map(|it| self.factors(it))
            .any(|it| it.len() > 1 && it.contains(&size))
    }

    fn most_repeated(&self, sizes: &Sizes) -> i128 {
        let product = |it| {
            self.factors(it).iter().fold(1, |all: i128, &it| all.saturating_mul(sizes.values[it]))
        };
        (0..self.roles.len()).map(product).max().unwrap_or(0)
    }

    /// At most how often a repeat goes round.
    pub(super) fn rounds(&self, repeat: &Repeat, sizes: &Sizes) -> usize {
        let size = |field: Field| usize::try_from(sizes.values[field]).ok();
        let count = |field: Field| match self.roles[field] {
            Role::Size => size(field),
            _ => self.texts[field].iter().filter_map(|it| it.parse().ok()).max(),
        };
        let is_grown = self.dimensions.iter().any(|it| it.field == repeat.first)
            && self.sites[repeat.first]
                .repeats
                .first()
                .is_some_and(|it| it.length == repeat.length);
        match repeat.length.field() {
            None if is_grown => repeat.length.stated(&count).or(size(repeat.first)).unwrap_or(0),
            // A list in a row that nothing counts stays short.
            None => repeat.length.stated(&count).unwrap_or(self.texts[repeat.first].len().min(3)),
            Some(_) => repeat.length.stated(&count).unwrap_or(0),
        }
    }

    /// At most how many values a field has in one test case.
    pub(super) fn occurrences(&self, field: Field, sizes: &Sizes) -> usize {
        let rounds = self.sites[field].repeats.iter().map(|it| self.rounds(it, sizes));
        rounds.fold(1, usize::saturating_mul)
    }

    /// How many values the whole input has, at most.
    pub fn values(&self, sizes: &Sizes) -> usize {
        (0..self.roles.len()).map(|it| self.occurrences(it, sizes)).fold(0, usize::saturating_add)
    }

    /// No input of these sizes is larger.
    fn bytes(&self, sizes: &Sizes, bounds: &Bounds) -> i128 {
        let digits = |value: i128| value.to_string().len() as i128;
        let longest = |texts: &[String]| texts.iter().map(String::len).max().unwrap_or(0) as i128;
        let of_field = |field: Field| {
            let (count, seen) =
                (self.occurrences(field, sizes) as i128, longest(&self.texts[field]));
            let largest = self.extent(sizes).max(bounds.values.map_or(0, i128::from));
            let width = match &self.roles[field] {
                Role::Letters(it) => {
                    let letter = it.sorted.last().map_or(1, |it| it.len_utf8() as i128);
                    sizes.values[it.length.unwrap_or(field)].max(seen).saturating_mul(letter)
                }
                Role::Numbers(it) if it.is_code && bounds.values.is_none() => seen,
                Role::Numbers(it) => {
                    let fraction = if it.numbers.one() > 1 { digits(it.numbers.one()) } else { 0 };
                    let highest = largest.max(if it.is_distinct { count } else { 0 });
                    let whole = digits(highest.saturating_add(it.highest().abs()));
                    seen.max(whole + fraction + i128::from(it.lowest() < 0))
                }
                Role::Copied | Role::Name => seen,
                _ => seen.max(digits(largest)),
            };
            let word =
                if self.sites[field].is_in_command { longest(&self.commands) + 1 } else { 0 };
            count.saturating_mul(width.saturating_add(word + self.spelling.separator.len() as i128))
        };
        let cases = self.cases.as_ref().and_then(|it| it.field()).map_or(1, |it| sizes.values[it]);
        (0..self.roles.len()).map(of_field).fold(0, i128::saturating_add).saturating_mul(cases)
    }
}
