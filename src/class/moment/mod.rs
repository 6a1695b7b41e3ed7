//! Reads the times that downloads and rosters write for people. It never guesses: `09/03/2026` has
//! two readings, and a time with an unknown word beside it has none.

mod words;

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::record::Moment;
use words::{Meaning, meanings};

/// Chinese, Japanese and Korean put one of these after a month's number.
const MARKS_AFTER_MONTH: [&str; 2] = ["月", "월"];
/// Vietnamese puts one of these before it.
const MARKS_BEFORE_MONTH: [&str; 2] = ["tháng", "thg"];
/// Any other year is one of another calendar.
const YEARS: RangeInclusive<i16> = 1970..=2200;

/// The runs of digits and the runs of letters, in order.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for mut word in text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)) {
        while let Some(first) = word.chars().next() {
            let end = word.find(|c: char| c.is_ascii_digit() != first.is_ascii_digit());
            let (token, rest) = word.split_at(end.unwrap_or(word.len()));
            tokens.push(token);
            word = rest;
        }
    }
    tokens
}

fn is_digits(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// Whether it holds a year and other numbers, as a date does in any language and calendar.
pub fn looks_like_date(text: &str) -> bool {
    let numbers: Vec<_> = tokens(text).into_iter().filter(|it| is_digits(it)).collect();
    numbers.len() > 2 && numbers.iter().any(|it| it.len() == 4)
}

/// A date with its time of day, if it has just one reading.
pub fn parse(text: &str) -> Option<Moment> {
    let all = readings(text);
    all.first().copied().filter(|_| all.len() == 1)
}

/// The time in a cell, or else what is written there instead, if anything.
pub fn read_or_keep(text: &str) -> (Option<Moment>, Option<String>) {
    let time = parse(text);
    (time, (time.is_none() && text.contains(char::is_alphanumeric)).then(|| text.trim().into()))
}

/// All that it may mean. A date alone gives the start and the end of that day.
pub fn readings(text: &str) -> Vec<Moment> {
    let text = text.trim();
    if let Some(only) =
        Moment::from_iso(text).or_else(|| in_digits(text)).or_else(|| in_named_zone(text))
    {
        return vec![only];
    }
    let lower = text.nfkc().collect::<String>().to_lowercase();
    let (clock, zone) = without_zone(&lower);
    let placed = in_words(clock).unwrap_or_default().into_iter().filter_map(|clock| match zone {
        Some(offset) => Moment::at_offset(clock, offset),
        None => Some(Moment::Local(clock)),
    });
    let mut all: Vec<_> = placed.collect();
    all.dedup();
    all
}

/// `2026-03-09-21-04-55`, `2026-03-09 21:04` or `20260309210455`
fn in_digits(text: &str) -> Option<Moment> {
    let mut parts = tokens(text);
    parts.retain(|&it| it != "T");
    let digits = parts.concat();
    let is_plain = parts.iter().all(|it| is_digits(it))
        && parts.first().is_some_and(|year| year.len() >= 4)
        && [12, 14, 17].contains(&digits.len());
    let digits = is_plain.then_some(digits)?;
    let field = |at: usize| digits.get(at..at + 2).map_or(Some(0), |it| it.parse().ok());
    let year = digits[..4].parse().ok()?;
    let time =
        DateTime::new(year, field(4)?, field(6)?, field(8)?, field(10)?, field(12)?, 0).ok()?;
    // With milliseconds and no separator it is Sakai's older form, which is in UTC.
    if parts.len() == 1 && digits.len() == 17 {
        return Moment::at_offset(time, None);
    }
    Some(Moment::Local(time))
}

/// `2026-03-09 21:04:55.948203 America/Los_Angeles`, as nbgrader writes it.
fn in_named_zone(text: &str) -> Option<Moment> {
    let (clock, name) = text.rsplit_once(' ').filter(|it| it.0.contains(':'))?;
    let clock = clock.parse::<DateTime>().ok()?.with().subsec_nanosecond(0).build().ok()?;
    if name == "UTC" {
        return Moment::at_offset(clock, None);
    }
    let zone = TimeZone::get(name).ok().filter(|it| name.contains('/') && !it.is_unknown())?;
    let instant = zone.to_ambiguous_timestamp(clock).earlier().ok()?;
    Some(Moment::Exact(instant, Some(zone.to_offset(instant))))
}

/// Takes `UTC`, `+0900` or `GMT-5` off the end. The inner `None` is UTC.
fn without_zone(text: &str) -> (&str, Option<Option<Offset>>) {
    fn without_utc(text: &str) -> Option<&str> {
        ["utc", "gmt", "z"].iter().find_map(|name| text.trim_end().strip_suffix(name))
    }
    let signed = text.rfind(['+', '-']).map(|at| text.split_at(at));
    let numeric = signed.filter(|it| it.0.contains(':')).and_then(|(rest, offset)| {
        let digits = offset[1..].replace(':', "");
        let number: i32 = digits.parse().ok().filter(|_| digits.len() <= 4)?;
        let minutes = if digits.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 };
        let seconds = if offset.starts_with('-') { -60 * minutes } else { 60 * minutes };
        Some((without_utc(rest).unwrap_or(rest), Some(Some(Offset::from_seconds(seconds).ok()?))))
    });
    let named = without_utc(text).filter(|it| it.ends_with(|c: char| !c.is_alphabetic()));
    numeric.or(named.map(|rest| (rest, Some(None)))).unwrap_or((text, None))
}

/// `Monday, 9 March 2026, 9:04 PM`, `Mar 9, 2026 904 PM`, `2026年 03月 9日 21:04` or `3/15/26 9:00`
fn in_words(text: &str) -> Option<Vec<DateTime>> {
    let tokens = tokens(text);
    let numbers: Vec<_> = (0..tokens.len()).filter(|&it| is_digits(tokens[it])).collect();
    let (mut dates, date_end) =
        named_dates(&tokens, &numbers).or_else(|| numbered_dates(text, &tokens, &numbers))?;
    // One word is October in Croatian and November in Polish, and the day of the week tells which.
    let is_on_named_day = |date: &Date| {
        let weekday = Meaning::Weekday(date.weekday().to_monday_one_offset());
        tokens.iter().any(|word| meanings(word).contains(&weekday))
    };
    if dates.iter().any(is_on_named_day) {
        dates.retain(is_on_named_day);
    }
    let times = times_of_day(&tokens[date_end..])?;
    Some(dates.iter().flat_map(|date| times.iter().map(|&it| date.to_datetime(it))).collect())
}

fn date(year: &str, month: i8, day: &str) -> Option<Date> {
    let century = if year.len() == 2 { 2000 } else { 0 };
    let year = year.parse::<i16>().ok()? + century;
    Date::new(year, month, day.parse().ok()?).ok().filter(|_| YEARS.contains(&year))
}

/// The dates that a month's name may give, and the first token after them.
fn named_dates(tokens: &[&str], numbers: &[usize]) -> Option<(Vec<Date>, usize)> {
    let &[first, second, ..] = numbers else { return None };
    let starts_with_year = tokens[first].len() == 4;
    let (year, day) = if starts_with_year { (first, second) } else { (second, first) };
    // A word further ahead, such as `mar.` for a Tuesday, is no month.
    let near = first.saturating_sub(usize::from(!starts_with_year))..second;
    let dates_by = |word: &&str| {
        let months = meanings(word).iter().filter_map(|meaning| match *meaning {
            Meaning::Month(month) => date(tokens[year], month, tokens[day]),
            _ => None,
        });
        Some(Vec::from_iter(months)).filter(|it| !it.is_empty() && tokens[year].len() == 4)
    };
    // Latvian puts the month last.
    let last =
        || Some((dates_by(tokens.get(second + 1).filter(|_| starts_with_year)?)?, second + 2));
    tokens[near].iter().rev().find_map(dates_by).map(|it| (it, second + 1)).or_else(last)
}

/// The dates that three numbers may give, and the first token after them.
fn numbered_dates(text: &str, tokens: &[&str], numbers: &[usize]) -> Option<(Vec<Date>, usize)> {
    let &[first, second, third, ..] = numbers else { return None };
    let [a, b, c] = [first, second, third].map(|at| tokens[at]);
    let is_marked = |at: usize| {
        tokens.get(at + 1).is_some_and(|it| MARKS_AFTER_MONTH.contains(it))
            || tokens[..at].last().is_some_and(|it| MARKS_BEFORE_MONTH.contains(it))
    };
    let is_written_with = |mark: char| text.contains(&format!("{a}{mark}{b}{mark}{c}"));
    let has_short_year = is_written_with('/') || is_written_with('.');
    if !is_marked(first) && !is_marked(second) && third - first > 2 {
        return None;
    }
    // Each is a year, a month and a day. Nobody who writes dots starts with the month.
    let may_start_with_month = !is_marked(second) && !is_written_with('.');
    let orders = [(a, b, c, true), (c, b, a, !is_marked(first)), (c, a, b, may_start_with_month)]
        .into_iter();
    let dates = orders.filter_map(|(year, month, day, is_possible)| {
        let is_year = year.len() == 4 || year.len() == 2 && has_short_year;
        (is_possible && is_year).then(|| date(year, month.parse().ok()?, day))?
    });
    Some((dates.collect(), third + 1))
}

/// `tokens` are all that follow the date. Each word among them must be known.
fn times_of_day(tokens: &[&str]) -> Option<Vec<Time>> {
    let (numbers, words): (Vec<&str>, Vec<&str>) = tokens.iter().partition(|it| is_digits(it));
    let (mut said, mut rest) = (Vec::new(), &words[..]);
    while let [word, later @ ..] = rest {
        // `p. m.` is two tokens.
        let joined = later.first().map_or(&[][..], |next| meanings(&format!("{word}{next}")));
        let is_joined = matches!(joined, [Meaning::Morning | Meaning::Afternoon]);
        let own = if is_joined { joined } else { meanings(word) };
        own.iter().find(|it| !matches!(it, Meaning::Month(_)))?;
        said.extend(own);
        rest = &later[usize::from(is_joined)..];
    }
    let (hour, minute, second) = match numbers[..] {
        [] => return Some(vec![Time::midnight(), Time::new(23, 59, 59, 0).ok()?]),
        // Brightspace leaves the colon out.
        [clock] if clock.len() > 2 => {
            let (hour, minute) = clock.split_at(clock.len() - 2);
            (hour, minute, "0")
        }
        [hour, minute] => (hour, minute, "0"),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let hour = match hour.parse().ok()? {
        12 if said.contains(&&Meaning::Morning) => 0,
        hour @ 1..12 if said.contains(&&Meaning::Afternoon) => hour + 12,
        hour => hour,
    };
    Some(vec![Time::new(hour, minute.parse().ok()?, second.parse().ok()?, 0).ok()?])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn one_time_is_read_in_many_languages() {
        let evening = Some(Moment::Local(jiff::civil::date(2026, 3, 10).at(21, 4, 0, 0)));
        for written in [
            "Tuesday, 10 March 2026, 9:04\u{202f}PM",
            "Extension granted until: Tuesday, 10 March 2026, 9:04 pm",
            "Dienstag, 10. März 2026, 21:04",
            "martes, 10 de marzo de 2026, 9:04 p. m.",
            "mardi 10 mars 2026, 21:04",
            "2026年 03月 10日(火曜日) 21:04",
            "화요일, 10 3월 2026, 9:04 오후",
            "2026년 3월 10일 오후 9:04",
            "Mar 10, 2026 904 PM",
            "10 March 2026 2104",
            "2026-03-10-21-04-00",
            "2026-03-10T21:04",
            "20260310210400",
            "2026년 3월 10일 오후 9:04:00",
            "2026. 3. 10. 오후 9:04",
            "2026年3月10日下午9:04",
            "martes, 10 de marzo de 2026, 9:04 p.\u{a0}m.",
            "mar., 10 de mar. de 2026 21:04",
            "tiistai 10. maaliskuuta 2026, klo 21.04",
            "Τρίτη, 10 Μαρτίου 2026, 9:04 μ.μ.",
            "10 Mart 2026, Salı, ÖS 9:04",
            "2026. március 10., kedd, 21:04",
            "Thứ Ba, 10 tháng 3 2026, 9:04 CH",
            "10 mrt. 2026 2104",
            "otrdiena, 2026. gada 10. marts, 21:04",
            "asteartea, 2026(e)ko martxoaren 10(e)an, 21:04(e)tan",
            "Mawrth, 10 Mawrth 2026, 9:04 pm",
            "मंगलवार, 10 मार्च 2026, 9:04 अपराह्न",
            "10.03.2026 21:04",
            "Tuesday 3/10/2026 9:04 PM",
            "2026-03-10 9:04 PM",
        ] {
            assert_eq!(parse(written), evening, "{written}");
        }
        for (written, exact) in [
            ("20260310210400000", "2026-03-10T21:04:00Z"),
            ("2026-03-10 21:04:00 UTC", "2026-03-10T21:04:00Z"),
            ("2026-03-10 21:04:00 -0500", "2026-03-10T21:04:00-05:00"),
            ("10 March 2026, 9:04 PM GMT+5:30", "2026-03-10T21:04:00+05:30"),
            ("3/15/26 9:00", "2026-03-15T09:00:00"),
            ("wtorek, 10 listopada 2026, 21:04", "2026-11-10T21:04:00"),
            ("subota, 10. listopada 2026., 21:04", "2026-10-10T21:04:00"),
        ] {
            assert_eq!(parse(written).map(|it| it.to_string()).as_deref(), Some(exact));
        }
    }

    #[test]
    fn what_is_unclear_has_no_single_reading() {
        for (written, count) in [
            ("09/03/2026 21:04", 2),
            ("10 listopada 2026, 21:04", 2),
            ("9 March 2026", 2),
            ("9 Ventôse 2026, 10:04", 0),
            ("9 March 2026, 9:04 evening", 0),
            ("9 March 2026, 21:04 EST", 0),
            ("9 March 2569, 21:04", 0),
            ("46096.375", 0),
            ("", 0),
        ] {
            assert_eq!((readings(written).len(), parse(written)), (count, None), "{written}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(400))]
        #[test]
        fn any_time_reads_back(month in 1..=12i8, day in 1..=28i8, hour in 0..24i8, minute in 0..60i8) {
            let time = jiff::civil::date(2026, month, day).at(hour, minute, 0, 0);
            for form in ["%A, %-d %B %Y, %-I:%M %p", "%b %-d, %Y %-I%M %p", "%Y年%m月%d日 %H:%M"] {
                prop_assert_eq!(parse(&time.strftime(form).to_string()), Some(Moment::Local(time)));
            }
        }

        #[test]
        fn what_is_read_holds_a_date(text in "(2026|9|904|月|mar|pm|é|٣|T|utc|[ :+/.-]){0,12}") {
            prop_assert!(parse(&text).is_none() || text.matches(char::is_numeric).count() > 5);
        }
    }
}
