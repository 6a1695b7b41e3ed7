//! Makes other people's text safe to show, and their invisible characters visible.

/// Characters that print as nothing, or that reorder the text around them.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn push_escaped(out: &mut String, c: char) {
    match c {
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\0'..='\u{7f}' => out.push_str(&format!("\\x{:02x}", u32::from(c))),
        _ => out.extend(c.escape_unicode()),
    }
}

/// With all that is invisible written out, but for tabs.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c != '\t' && is_invisible(c) { push_escaped(&mut out, c) } else { out.push(c) }
    }
    out
}

/// One line, with anything that a terminal or a parser would act on written out.
pub fn line(text: &str) -> String {
    without_ci_commands(escaped(text).replace('\t', "    "))
}

/// GitHub obeys `::name` at the start of a line, which wrapping can make of any word, and `##[`
/// anywhere.
fn without_ci_commands(text: String) -> String {
    if !text.contains("::") && !text.contains("##[") {
        return text;
    }
    let words = text.split_inclusive(char::is_whitespace);
    let words = words.map(|word| {
        word.strip_prefix("::").map_or(word.to_owned(), |rest| format!("\\x3a:{rest}"))
    });
    words.collect::<String>().replace("##[", "##\\x5b")
}

/// Like [`line`], but keeps the line breaks.
pub fn lines(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Text for a page or a workbook. No CI log reads those, so tabs and C++'s `::name` stay as typed.
pub fn document(text: &str) -> String {
    text.lines().map(escaped).collect::<Vec<_>>().join("\n")
}

/// A line of data in which tabs, odd spaces and blanks at the end can be seen.
pub fn revealed(data: &str) -> String {
    let body = data.trim_end_matches([' ', '\t', '\r']).len();
    let mut out = String::with_capacity(data.len());
    for (at, c) in data.char_indices() {
        match c {
            ' ' => out.push(if at < body { ' ' } else { '·' }),
            '\t' => out.push('→'),
            _ if is_invisible(c) || c.is_whitespace() => push_escaped(&mut out, c),
            _ => out.push(c),
        }
    }
    without_ci_commands(out)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn invisible_characters_are_shown() {
        assert_eq!(revealed("a b\u{a0}c\t\u{1b} \r"), "a b\\u{a0}c→\\x1b·\\r");
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn nothing_active_survives(text in prop::collection::vec(any::<char>(), 0..20)) {
            let text = String::from_iter(text);
            prop_assert!(!line(&text).contains(is_invisible) && !revealed(&text).contains(is_invisible));
        }
    }
}
