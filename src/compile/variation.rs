//! What could make two runs of a program on one input differ.

use serde::Serialize;

use super::Program;
use crate::language::config::Config;
use crate::language::lexer::{Code, WordSet};

/// What a C or C++ program finds in memory that it has not set.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub enum UnsetMemory {
    /// Zero if the compiler warns of an unset variable, and otherwise whatever lay there.
    #[default]
    ZeroedIfWarned,
    Zeroed,
    /// Whatever lay there.
    Left,
}

/// The causes that a program's source shows.
#[derive(Clone, Copy)]
pub struct Variation {
    /// It draws random numbers of the kind that a `seed` steadies.
    pub has_chance: bool,
    pub reads_clock: bool,
    /// It has threads, say, or goes by the order of a hash table, or its source is not known.
    pub has_disorder: bool,
}

impl Program {
    pub fn variation(&self, config: &Config) -> Variation {
        let (mut has_chance, mut reads_clock) = (false, false);
        let mut has_disorder = self.own_sources.is_empty();
        for file in &self.own_sources {
            let (text, syntax) =
                (String::from_utf8_lossy(&file.bytes), config.syntax_of(&file.name));
            let code = Code::new(&text, syntax);
            let has = |phrases: &WordSet| phrases.iter().any(|it| code.mentions(it));
            has_chance |= has(&syntax.chance);
            reads_clock |= has(&syntax.clocks);
            has_disorder |= has(&syntax.disorder);
        }
        Variation { has_chance, reads_clock, has_disorder }
    }
}
