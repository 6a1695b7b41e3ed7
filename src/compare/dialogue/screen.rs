//! A run as it looked to someone who typed its input.

use serde::{Deserialize, Serialize};

use super::{Dialogue, without_escapes};

/// About so much is kept of the start, and as much again around the difference or at the end.
const BYTES_PER_WINDOW: usize = 2048;
const LINES_PER_WINDOW: usize = 30;
const LONGEST_MARK: usize = 80;

/// Its pieces, joined in order, are the text on the screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Screen {
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub kind: Part,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Printed,
    Prompt,
    Typed,
    /// The printed word at which the output is wrong.
    Wrong,
    /// It says how much is left out here.
    Omitted,
}

impl Screen {
    /// `difference` is an offset in the output, or with `is_echoed` in its echoed form.
    pub fn of(
        output: &[u8],
        dialogue: Dialogue,
        is_lenient: bool,
        difference: Option<u64>,
        is_echoed: bool,
    ) -> Self {
        let (output, waits) = match is_lenient {
            true => without_escapes(output, dialogue),
            false => (output.to_vec(), dialogue.waits.to_vec()),
        };
        let dialogue = Dialogue { waits: &waits, ..dialogue };
        // Each part with its end in the text of the screen.
        let (mut parts, mut typed, mut shift) = (Vec::new(), 0, 0);
        let difference = difference.map(|it| it as usize);
        for (prompt, (at, line)) in
            dialogue.prompts(&output).iter().zip(dialogue.turns(output.len()))
        {
            parts.push((Part::Printed, prompt.wording.start + typed));
            parts.push((Part::Prompt, at + typed));
            typed += line.len();
            parts.push((Part::Typed, at + typed));
            if !is_echoed && difference >= Some(at) {
                shift = typed;
            }
        }
        let text = dialogue.echoed(&output).0;
        parts.push((Part::Printed, text.len()));
        let focus = difference.map_or(text.len(), |at| (at + shift).min(text.len()));
        mark(&mut parts, &text, focus, is_lenient);
        Self { pieces: cut(&parts, &text, focus) }
    }
}

/// A prompt is wrong only where every word counts, and typed text never is.
fn mark(parts: &mut Vec<(Part, usize)>, text: &[u8], at: usize, is_lenient: bool) {
    let index = parts.partition_point(|&(_, end)| end <= at);
    let Some(&(part, end)) = parts.get(index) else { return };
    if part == Part::Typed || part == Part::Prompt && is_lenient || text[at].is_ascii_whitespace() {
        return;
    }
    let start = index.checked_sub(1).map_or(0, |before| parts[before].1);
    let in_word = |byte: &&u8| !byte.is_ascii_whitespace();
    let before = text[start..at].iter().rev().take(LONGEST_MARK).take_while(in_word).count();
    let after = text[at..end].iter().take(LONGEST_MARK).take_while(in_word).count();
    parts.splice(index..index, [(part, at - before), (Part::Wrong, at + after)]);
}

/// Keeps the start of the text, and what lies around `focus`.
fn cut(parts: &[(Part, usize)], text: &[u8], focus: usize) -> Vec<Piece> {
    let ahead = |from: usize, share: usize| {
        let lines = text[from..].split_inclusive(|&byte| byte == b'\n');
        let length: usize = lines.take(LINES_PER_WINDOW / share).map(<[u8]>::len).sum();
        from + length.min(BYTES_PER_WINDOW / share)
    };
    let lines = text[..focus].split_inclusive(|&byte| byte == b'\n').rev();
    let behind: usize = lines.take(LINES_PER_WINDOW / 2).map(<[u8]>::len).sum();
    let head = ahead(0, 1);
    let start = (focus - behind.min(BYTES_PER_WINDOW / 2)).max(head);
    let end = ahead(focus, 2).max(start);

    let mut pieces = Vec::new();
    for (window, next) in [(0..head, start), (start..end, text.len())] {
        let mut from = window.start;
        for &(kind, end) in parts {
            let end = end.clamp(from, window.end);
            let text = String::from_utf8_lossy(&text[std::mem::replace(&mut from, end)..end]);
            match pieces.last_mut() {
                _ if text.is_empty() => {}
                Some(Piece { kind: last, text: earlier })
                    if *last == kind && kind != Part::Typed =>
                {
                    earlier.push_str(&text);
                }
                _ => pieces.push(Piece { kind, text: text.into_owned() }),
            }
        }
        if let omitted @ [_, ..] = &text[window.end..next] {
            let lines = omitted.split_inclusive(|&byte| byte == b'\n').count();
            let text = format!("… {}\n", crate::base::text::count(lines, "more line"));
            pieces.push(Piece { kind: Part::Omitted, text });
        }
    }
    pieces
}
