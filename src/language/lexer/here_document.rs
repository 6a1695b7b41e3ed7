//! A shell's here-document, whose text starts on the line after its opening.

/// How far back on a line an open `((` is looked for.
const LONGEST_ARITHMETIC: usize = 200;

pub struct Opening<'a> {
    pub length: usize,
    /// Stands alone on its last line.
    pub word: &'a str,
    /// A quoted word turns escapes and commands off.
    pub is_literal: bool,
}

/// Reads `<<EOF`, `<<-EOF` or `<< 'EOF'` from `rest`, which follows the text `before`.
pub fn opening<'a>(before: &str, rest: &'a str, open: &str) -> Option<Opening<'a>> {
    let after = rest.strip_prefix(open).filter(|_| !before.ends_with('<'))?;
    let after = after.strip_prefix('-').unwrap_or(after).trim_start_matches([' ', '\t']);
    let unquoted = after.strip_prefix(['\'', '"', '\\']);
    let start = unquoted.unwrap_or(after);
    let word = super::leading(start, |c| c.is_alphanumeric() || "_-.!".contains(c));
    let end = &start[word.len()..];
    let end = end.strip_prefix(['\'', '"']).filter(|_| unquoted.is_some()).unwrap_or(end);
    let is_whole =
        !word.is_empty() && end.starts_with(|c: char| c.is_whitespace() || ";|&<>)".contains(c));
    (is_whole && !is_in_arithmetic(before)).then(|| Opening {
        length: rest.len() - end.len(),
        word,
        is_literal: unquoted.is_some(),
    })
}

/// There `<<` is a shift.
fn is_in_arithmetic(before: &str) -> bool {
    let near = &before.as_bytes()[before.len().saturating_sub(LONGEST_ARITHMETIC)..];
    let last = |mark: &[u8]| near.windows(mark.len()).rposition(|it| it == mark);
    last(b"((") > last(b"))") || last(b"$[") > last(b"]")
}

/// The length of the line that `text` starts with, if that ends the document.
pub fn ending(text: &str, word: &str) -> Option<usize> {
    let after = text.trim_start_matches([' ', '\t']).strip_prefix(word)?;
    (after.is_empty() || after.starts_with(['\n', '\r', ')'])).then(|| text.len() - after.len())
}
