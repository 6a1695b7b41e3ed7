//! Reads a number as people and spreadsheets write it.

use unicode_normalization::UnicodeNormalization;

const LARGEST_NUMBER: f64 = 1e9;
const MARKS: [char; 2] = ['.', ','];

/// Ends a sentence about the number.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NumberError {
    #[error("is not a number. Write it like 18 or 17.5, with no unit")]
    NotANumber,
    #[error("is too large")]
    TooLarge,
    #[error("could be thousands or decimals. Write it like 1250 or 1.25")]
    Ambiguous,
}

/// Either mark may stand before the decimals, as in `17,5` and `1.250,5`. Where it could as well
/// set off thousands, as in `1,250`, it must be one of `decimal_marks`.
pub fn number(written: &str, decimal_marks: &str) -> Result<f64, NumberError> {
    let plain = written.nfkc().collect::<String>().replace(['−', '–'], "-").replace("- ", "-");
    let (sign, digits) = plain.split_at(usize::from(plain.starts_with(['-', '+'])));
    let mark = digits.rfind(MARKS).map(|at| char::from(digits.as_bytes()[at]));
    let (whole, decimals) = match mark.and_then(|mark| Some((mark, digits.split_once(mark)?))) {
        Some((mark, (_, rest))) if rest.contains(mark) => (digits, ""),
        Some((mark, _)) if is_grouped(digits, &[mark]) && !decimal_marks.contains(mark) => {
            return Err(NumberError::Ambiguous);
        }
        parts => parts.map_or((digits, ""), |it| it.1),
    };
    let separators = ['.', ',', ' ', '\'', '’'];
    let whole =
        if is_grouped(whole, &separators) { whole.replace(separators, "") } else { whole.into() };
    let point = if decimals.is_empty() { "" } else { "." };
    match format!("{sign}{whole}{point}{decimals}").parse::<f64>().ok().filter(|it| it.is_finite())
    {
        None => Err(NumberError::NotANumber),
        Some(number) if number.abs() > LARGEST_NUMBER => Err(NumberError::TooLarge),
        // Adding zero turns -0 into 0.
        Some(number) => Ok(number + 0.0),
    }
}

/// Whether it is a number, of whatever value.
pub fn is_number(written: &str) -> bool {
    number(written, "") != Err(NumberError::NotANumber)
}

fn is_grouped(digits: &str, separators: &[char]) -> bool {
    let is_group = |(nth, group): (usize, &str)| {
        let lengths = if nth == 0 { 1..=3 } else { 3..=3 };
        lengths.contains(&group.len()) && group.bytes().all(|it| it.is_ascii_digit())
    };
    !digits.starts_with('0') && digits.split(separators).enumerate().all(is_group)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_one_value_or_none() {
        for written in
            ["1250", "+1250.0", "1250,000", "1,250.00", "1.250,0", "1\u{a0}250", "１２５０"]
        {
            assert_eq!(number(written, ""), Ok(1250.0), "{written}");
        }
        for written in ["", "-", ".", "NaN", "inf", "1.2.3", "17, 5", "12 5", "1,25.0", "50%"] {
            assert_eq!(number(written, ".,"), Err(NumberError::NotANumber), "{written}");
        }
        assert_eq!([number("−0,125", "."), number("-1,250", ",")], [Ok(-0.125), Ok(-1.25)]);
        assert_eq!(number("1,250", "."), Err(NumberError::Ambiguous));
    }
}
