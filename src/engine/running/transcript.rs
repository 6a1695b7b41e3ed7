//! The start and the end of a dialogue.

use std::collections::VecDeque;

use crate::base::text::{clip, count};

/// Lines kept of each.
const START: usize = 10;
const END: usize = 8;
const LONGEST_LINE: usize = 160;

#[derive(Default)]
pub struct Transcript {
    /// Each with its speaker's mark. What lies between the start and the end is dropped.
    lines: VecDeque<(char, Vec<u8>)>,
    dropped: usize,
    is_line_open: bool,
}

impl Transcript {
    pub fn add(&mut self, mark: char, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.is_line_open || self.lines.back().is_none_or(|(speaker, _)| *speaker != mark) {
                let is_full = self.lines.len() == START + END;
                let mut line = self
                    .lines
                    .remove(if is_full { START } else { usize::MAX })
                    .unwrap_or_default()
                    .1;
                line.clear();
                self.dropped += usize::from(is_full);
                self.lines.push_back((mark, line));
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(piece.iter().take((4 * LONGEST_LINE + 1).saturating_sub(line.len())));
            }
            self.is_line_open = !piece.ends_with(b"\n");
        }
    }

    pub fn finish(self) -> String {
        let shown = |(mark, line): &(char, Vec<u8>)| {
            format!(
                "{mark} {}",
                clip(String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']), LONGEST_LINE)
            )
        };
        let mut lines: Vec<_> = self.lines.iter().map(shown).collect();
        if self.dropped > 0 {
            lines.insert(START, format!("… {}", count(self.dropped, "more line")));
        }
        lines.join("\n")
    }
}
