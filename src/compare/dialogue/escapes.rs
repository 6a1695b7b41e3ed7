//! Takes out the codes by which a program colours its text or clears the screen.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::Dialogue;

pub const ESCAPE: u8 = 0x1b;

/// The control sequences, operating system commands and short codes of ECMA-48.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
        .expect("the pattern is valid")
});

/// Also gives the dialogue's waits as they lie in what is left.
pub fn without_escapes(output: &[u8], dialogue: Dialogue) -> (Vec<u8>, Vec<u64>) {
    let (mut plain, mut waits, mut from) = (Vec::with_capacity(output.len()), Vec::new(), 0);
    for (at, _) in dialogue.turns(output.len()) {
        add_plain(&mut plain, &output[from..at]);
        waits.push(plain.len() as u64);
        from = at;
    }
    add_plain(&mut plain, &output[from..]);
    (plain, waits)
}

fn add_plain(plain: &mut Vec<u8>, text: &[u8]) {
    if memchr::memchr(ESCAPE, text).is_none() {
        return plain.extend_from_slice(text);
    }
    // Colour may change inside a word, but a code that moves the cursor ends the word.
    let replacement = |found: &Captures| {
        let code = found.get_match();
        let is_after_word = text[..code.start()].last().is_some_and(u8::is_ascii_alphanumeric);
        let moves = code.as_bytes().last().is_some_and(|it| b"ABCDEFGHJfc".contains(it));
        if is_after_word && moves && code.as_bytes() != b"\x1b(B" { " " } else { "" }
    };
    plain.extend_from_slice(&CODE.replace_all(text, replacement));
}
