//! Colours and small pieces that every terminal view shares. Colour never says anything alone.

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::grid::Cell;
use crate::base::verdict::Verdict;
use crate::report::inert;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
const MAGENTA: Style = AnsiColor::Magenta.on_default();
const NARROWEST_PROSE: usize = 20;

pub fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") }
}

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GREEN.bold(),
        Verdict::Wa | Verdict::Pe => RED.bold(),
        Verdict::Tle | Verdict::Mle | Verdict::Ole => YELLOW.bold(),
        Verdict::Re | Verdict::Ce => MAGENTA.bold(),
        Verdict::Je => CYAN.bold(),
        Verdict::Skip => DIM,
    }
}

pub fn verdict(verdict: Verdict) -> Cell {
    let mark = match verdict {
        Verdict::Ac => '✓',
        Verdict::Je => '!',
        Verdict::Skip => '·',
        _ => '✗',
    };
    Cell::styled(of_verdict(verdict), format!("{mark} {verdict}"))
}

/// A figure that turns yellow as it nears its limit.
pub fn of_share(share: f64) -> Style {
    match share {
        1.0.. => RED,
        0.7.. => YELLOW,
        _ => Style::new(),
    }
}

/// `share` of `width` columns filled.
pub fn bar(share: f64, width: usize) -> Cell {
    let filled = ((share * width as f64).round() as usize).min(width);
    let style = if share < 0.7 { GREEN } else { of_share(share) };
    Cell::styled(style, "█".repeat(filled)).then(Cell::styled(DIM, "·".repeat(width - filled)))
}

/// Writes prose within `width`, after `lead` on its first line and as far in on the others.
pub fn paragraph(out: &mut String, lead: (Style, &str), text: &str, width: usize) {
    let indent = lead.1.width();
    let mut lead = paint(lead.0, lead.1);
    for line in text.lines().map(inert::line) {
        for piece in wrap(&line, width.saturating_sub(indent)) {
            *out += &format!("{lead}{piece}\n");
            lead = " ".repeat(indent);
        }
    }
}

pub fn hint(out: &mut String, text: &str, width: usize) {
    paragraph(out, (CYAN, "hint: "), text, width);
}

/// Breaks a line between words. A long word, such as a path, is left whole so that it can be copied.
pub fn wrap(line: &str, width: usize) -> Vec<&str> {
    let (mut pieces, mut rest) = (Vec::new(), line);
    loop {
        let fitting = fit(rest, width.max(NARROWEST_PROSE));
        let whole_words = fitting.rfind(' ').filter(|&at| fitting.len() < rest.len() && at > 0);
        let end = whole_words.or(rest[fitting.len()..].find(' ').map(|at| at + fitting.len()));
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        pieces.push(piece);
        rest = after.trim_start();
        if rest.is_empty() {
            return pieces;
        }
    }
}

/// The start of `text` that fits `width` columns.
fn fit(text: &str, width: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    over.map_or(text, |(at, _)| &text[..at])
}

/// Like [`fit`], with a mark where something was cut.
pub fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        text.to_owned()
    } else {
        format!("{}…", fit(text, width.saturating_sub(1)))
    }
}
