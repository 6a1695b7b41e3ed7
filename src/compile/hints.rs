//! The likely cause behind a compiler's complaint.

use super::sources::{Part, Sources};
use crate::base::message::Note;
use crate::language::config::Config;
use crate::language::diagnosis::{self, Origin};
use crate::language::lexer::{self, Kind};

/// Characters that web pages and word processors put in place of plain ones.
const LOOKALIKES: &[(&str, &str, &str)] = &[
    ("\u{a0}\u{202f}", "a no-break space", "an ordinary space"),
    ("\u{3000}\u{2002}\u{2003}", "a wide space", "an ordinary space"),
    ("\u{200b}\u{200c}\u{200d}\u{feff}", "a zero-width character", "nothing"),
    ("\u{2018}\u{2019}\u{201c}\u{201d}", "a curly quote", "a straight one"),
    ("\u{2013}\u{2014}\u{2212}", "a typographic dash", "a minus sign"),
    ("\u{ff08}\u{ff09}\u{ff0c}\u{ff1a}\u{ff1b}", "full-width punctuation", "the plain character"),
];

pub fn for_compile_error(output: &str, sources: &Sources, config: &Config) -> Vec<Note> {
    let has_grader = sources.compiled().any(|file| file.is_supplied);
    if has_grader && output.contains("multiple definition of `main'") {
        return vec![Note::for_anyone(
            "this problem brings its own `main`. Remove yours, and keep only the functions",
        )];
    }
    lookalike(output, sources, config).map_or_else(
        || diagnosis::in_text(Origin::Compiler, output),
        |it| vec![Note::for_anyone(it)],
    )
}

/// The first such character in code, on a line that the compiler names.
fn lookalike(output: &str, sources: &Sources, config: &Config) -> Option<String> {
    let named_lines: std::collections::HashSet<usize> = [":", "line ", "("]
        .iter()
        .flat_map(|lead| output.split(lead).skip(1))
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        .collect();
    sources.files.iter().filter(|file| file.part != Part::Data).find_map(|file| {
        let text = String::from_utf8_lossy(&file.bytes);
        let mut symbols = lexer::tokens(&text, config.syntax_of(&file.name))
            .filter(|token| token.kind == Kind::Symbol && named_lines.contains(&token.line));
        symbols.find_map(|token| {
            let number = token.line;
            token.text.chars().find_map(|found| {
                let (_, what, cure) = LOOKALIKES.iter().find(|(all, ..)| all.contains(found))?;
                Some(format!(
                    "line {number} of {} has {what} (U+{:04X}), as code pasted from a web page often \
                     does. Replace it with {cure}",
                    file.name.display(),
                    u32::from(found),
                ))
            })
        })
    })
}
