//! Reads a test's arguments as their author meant them, or refuses them.

/// What a word processor puts at the start of a word in place of a quote or a hyphen.
const LOOKALIKES: &str = "“”„‘’‚«–—−";
const ODD_SPACES: &str = "\u{a0}\u{202f}\u{3000}";

/// Splits as a shell would, except that `#fff` and `data\in.txt` stay as they were typed.
pub fn split(text: &str) -> Result<Vec<String>, String> {
    let (mut escaped, mut quote, mut starts_word) = (String::new(), None, true);
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        let next = rest.peek().copied();
        match (quote, c) {
            (_, '\0') => return Err("it holds a zero byte".to_owned()),
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '\\') if next.is_some_and(|it| it.is_alphanumeric() || "._".contains(it)) => {
                escaped.push('\\');
            }
            (None | Some('"'), '\\') => {
                escaped.push(c);
                escaped.extend(rest.next());
                starts_word = false;
                continue;
            }
            (None, '#') if starts_word && next.is_none_or(char::is_whitespace) => {
                return Err("a lone # could be an argument or start a comment".to_owned());
            }
            (None, '#') => escaped.push('\\'),
            (None, _) if starts_word && LOOKALIKES.contains(c) || ODD_SPACES.contains(c) => {
                return Err(format!(
                    "it has {c} (U+{:04X}), which a word processor puts in place of a plain quote, \
                     hyphen or space",
                    u32::from(c)
                ));
            }
            _ => {}
        }
        escaped.push(if quote.is_none() && c == '\r' { '\n' } else { c });
        starts_word = c.is_ascii_whitespace() || c == '=' && next.is_some_and(|it| it != '#');
    }
    shlex::split(&escaped).ok_or_else(|| "a quote is not closed".to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]
        #[test]
        fn words_that_the_judge_quoted_read_back(words in prop::collection::vec("[a#=“–\u{a0}\\\\'\" .]{0,5}", 0..4)) {
            let line = shlex::try_join(words.iter().map(String::as_str)).unwrap();
            prop_assert_eq!(super::split(&line), Ok(words));
        }
    }
}
