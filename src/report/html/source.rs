//! A source with its highlighting, in few bytes, since the page holds every source of a class.

use serde::Serialize;

use crate::language::lexer::Kind;
use crate::report::listing::Listing;

const RADIX: usize = 36;

#[derive(Serialize)]
pub struct Source<'a> {
    name: String,
    /// For a candidate: the name that chooses it, where `name` would not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<&'a str>,
    text: String,
    /// For each: the gap before it, a capital letter for its kind, its length and a space.
    /// Numbers are in base 36, and count UTF-16 units as the script does.
    highlights: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<usize>,
}

impl From<Listing> for Source<'_> {
    fn from(Listing { name, text, highlights: ranges, faults }: Listing) -> Self {
        let (mut highlights, mut at) = (String::new(), 0);
        for (range, kind) in ranges {
            push_number(&mut highlights, text[at..range.start].encode_utf16().count());
            highlights.push(match kind {
                Kind::Keyword => 'K',
                Kind::Number => 'N',
                Kind::String => 'S',
                _ => 'C',
            });
            push_number(&mut highlights, text[range.clone()].encode_utf16().count());
            highlights.push(' ');
            at = range.end;
        }
        Self { name, key: None, text, highlights, faults }
    }
}

fn push_number(out: &mut String, number: usize) {
    if number >= RADIX {
        push_number(out, number / RADIX);
    }
    out.extend(char::from_digit((number % RADIX) as u32, RADIX as u32));
}
