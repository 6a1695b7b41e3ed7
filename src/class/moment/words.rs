//! What the words of a date mean, by `words.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Month(i8),
    /// Monday is 1.
    Weekday(i8),
    Morning,
    Afternoon,
    Filler,
}

static MEANINGS: LazyLock<HashMap<&str, Vec<Meaning>>> = LazyLock::new(|| {
    let mut all = HashMap::<_, Vec<_>>::new();
    for (label, words) in include_str!("words.txt").lines().filter_map(|it| it.split_once(' ')) {
        let (kind, number) = label.split_once('-').unwrap_or((label, ""));
        let meaning = match (kind, number.parse()) {
            ("month", Ok(number)) => Meaning::Month(number),
            ("weekday", Ok(number)) => Meaning::Weekday(number),
            ("morning", _) => Meaning::Morning,
            ("afternoon", _) => Meaning::Afternoon,
            ("filler", _) => Meaning::Filler,
            _ => continue,
        };
        words.split(' ').for_each(|word| all.entry(word).or_default().push(meaning));
    }
    all
});

/// Empty for a word that is not known. Chinese and Japanese join the next word to the day's mark.
pub fn meanings(word: &str) -> &'static [Meaning] {
    let known = MEANINGS.get(word).or_else(|| MEANINGS.get(word.strip_prefix('日')?));
    known.map_or(&[], Vec::as_slice)
}
