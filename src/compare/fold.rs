//! Reads text in one letter case, with every character at its own offset.

use std::io::{self, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

/// The most bytes of a character that can lie on the far side of a cut.
const OVERLAP: u64 = 3;

/// Which letters count as the same in either case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Folding {
    #[default]
    None,
    /// A to Z, as the ICPC format has it.
    Ascii,
    /// Every letter whose two cases are one character of the same length.
    Unicode,
}

impl Folding {
    /// Fills `out` from `offset` on, as far as `source` goes, and gives the count.
    pub fn read_at(
        self,
        source: &mut (impl Read + Seek + ?Sized),
        offset: u64,
        out: &mut [u8],
    ) -> io::Result<usize> {
        let lead = offset.min(OVERLAP);
        source.seek(SeekFrom::Start(offset - lead))?;
        let mut bytes = Vec::with_capacity(out.len() + 2 * OVERLAP as usize);
        source.take(lead + out.len() as u64 + OVERLAP).read_to_end(&mut bytes)?;
        self.apply(&mut bytes);
        bytes.get(lead as usize..).unwrap_or_default().read(out)
    }

    pub fn applied(self, text: &[u8]) -> Vec<u8> {
        let mut bytes = text.to_vec();
        self.apply(&mut bytes);
        bytes
    }

    fn apply(self, bytes: &mut Vec<u8>) {
        if self != Self::None {
            bytes.make_ascii_lowercase();
        }
        if self == Self::Unicode && !bytes.is_ascii() {
            let mut folded = Vec::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                folded.extend(chunk.valid().chars().map(fold).collect::<String>().bytes());
                folded.extend(chunk.invalid());
            }
            *bytes = folded;
        }
    }
}

/// By way of the capital, which joins the two small forms of the Greek sigma.
fn fold(letter: char) -> char {
    let mut folded = letter.to_uppercase().flat_map(char::to_lowercase);
    match (folded.next(), folded.next()) {
        (Some(only), None) if only.len_utf8() == letter.len_utf8() => only,
        _ => letter,
    }
}
