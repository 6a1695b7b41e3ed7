//! Reads the times that downloads and rosters write for people. What could be read two ways, such
//! as `09/03/2026`, is not read.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::compile::sources::member::is_among;
use crate::record::Moment;

/// In English, German, Spanish, French, Italian, Portuguese, Dutch, Catalan, Swedish, Romanian,
/// Turkish, Russian and Ukrainian. No word is two months' name.
const MONTHS: [&str; 12] = [
    "january jan januar jänner enero janvier gennaio janeiro januari gener ianuarie ocak января січня",
    "february feb februar febrero février febbraio fevereiro februari febrer februarie şubat февраля лютого",
    "march mar märz marzo mars março maart març martie mart марта березня",
    "april apr abril avril aprile aprilie nisan апреля квітня",
    "may mai mayo maggio maio mei maig maj mayıs мая травня",
    "june jun juni junio juin giugno junho juny iunie haziran июня червня",
    "july jul juli julio juillet luglio julho juliol iulie temmuz июля липня",
    "august aug agosto août augustus agost augusti ağustos августа серпня",
    "september sep sept septiembre septembre settembre setembro setembre septembrie eylül сентября вересня",
    "october oct oktober octubre octobre ottobre outubro octombrie ekim октября жовтня",
    "november nov noviembre novembre novembro noiembrie kasım ноября листопада",
    "december dec dezember diciembre décembre dicembre dezembro desembre decembrie aralık декабря грудня",
];
/// Chinese, Japanese and Korean put one of these after a month's number.
const MONTH_MARKS: &str = "月 월";
const BEFORE_NOON: &str = "am öö 오전 午前 上午";
const AFTER_NOON: &str = "pm ös 오후 午後 下午";

/// The runs of digits and the runs of letters, in order.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for mut word in text.split(|c: char| !c.is_alphanumeric()) {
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

/// A date with its time of day.
pub fn parse(text: &str) -> Option<Moment> {
    let text = text.trim();
    text.parse().map(Moment::Exact).ok().or_else(|| in_digits(text)).or_else(|| in_words(text))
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
        return Offset::UTC.to_timestamp(time).ok().map(Moment::Exact);
    }
    Some(Moment::Local(time))
}

/// `Monday, 9 March 2026, 9:04 PM`, `Mar 9, 2026 904 PM` or `2026年 03月 9日 21:04`
fn in_words(text: &str) -> Option<Moment> {
    let mut lower = text.to_lowercase();
    for (dotted, plain) in [("a.m.", "am"), ("a. m.", "am"), ("p.m.", "pm"), ("p. m.", "pm")] {
        lower = lower.replace(dotted, plain);
    }
    let tokens = tokens(&lower);
    let (mut month, mut numbers) = (None, Vec::new());
    for (at, &token) in tokens.iter().enumerate() {
        if !is_digits(token) {
            let named = MONTHS.iter().zip(1..).find(|(names, _)| is_among(names, token));
            month = named.map(|(_, number)| number).or(month);
        } else if tokens.get(at + 1).is_some_and(|next| is_among(MONTH_MARKS, next)) {
            month = token.parse().ok();
        } else {
            numbers.push(token);
        }
    }
    let year = numbers.remove(numbers.iter().take(2).position(|it| it.len() == 4)?);
    let (day, hour, minute, second) = match numbers[..] {
        // Brightspace leaves the colon out.
        [day, clock] if clock.len() > 2 => {
            let (hour, minute) = clock.split_at(clock.len() - 2);
            (day, hour, minute, "0")
        }
        [day, hour, minute] => (day, hour, minute, "0"),
        [day, hour, minute, second] => (day, hour, minute, second),
        _ => return None,
    };
    // German writes `am` for "on", so only a word beside the time counts.
    let clock_at = tokens.iter().rposition(|it| is_digits(it))?;
    let beside = &tokens[clock_at.saturating_sub(2)..];
    let says = |list| beside.iter().any(|word| is_among(list, word));
    let hour = match hour.parse().ok()? {
        12 if says(BEFORE_NOON) => 0,
        hour @ 1..12 if says(AFTER_NOON) => hour + 12,
        hour => hour,
    };
    let [day, minute, second] = [day, minute, second].map(|it| it.parse().ok());
    let time = DateTime::new(year.parse().ok()?, month?, day?, hour, minute?, second?, 0);
    time.ok().map(Moment::Local)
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
        ] {
            assert_eq!(parse(written), evening, "{written}");
        }
        let exact = "2026-03-10T21:04:00Z".parse().ok().map(Moment::Exact);
        assert_eq!([parse("2026-03-11T06:04:00+09:00"), parse("20260310210400000")], [exact; 2]);
    }

    #[test]
    fn what_is_unclear_is_not_read() {
        for written in ["09/03/2026 21:04", "9 maaliskuuta 2026, 21:04", "9 March 2026", "-", ""] {
            assert_eq!(parse(written), None, "{written}");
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
        fn what_is_read_holds_a_year(text in "(2026|9|904|月|mar|pm|é|٣|T|[ :-]){0,12}") {
            prop_assert!(parse(&text).is_none() || tokens(&text).iter().any(|it| it.len() >= 4));
        }
    }
}
