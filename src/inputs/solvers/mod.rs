//! Solvers, input validators and input generators for the bundled problems.

mod array_walk;
mod campus_walk;
mod landscape;
mod postman;
mod reader;
#[cfg(test)]
mod tests;
mod window;

pub use reader::InputError;
use reader::{Layout, Reader};

/// Why a solver gave no answer.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SolveError {
    /// The input is not an instance of the problem.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The problem has no algorithm of that name.
    #[error("unknown algorithm {name:?}; choose from: {}", known.join(", "))]
    UnknownAlgorithm { name: String, known: Vec<&'static str> },
}

/// A problem that the program can solve, validate and generate inputs for.
pub struct Builtin {
    /// The full name, such as `boj-1981`.
    pub name: &'static str,
    kind: Kind,
    generate: fn(seed: u64, size: u8) -> String,
}

enum Kind {
    NarrowestWindow(fn(&mut Reader) -> Result<window::Grid, InputError>),
    CampusWalk,
}

/// The generator size that gives the largest inputs.
const MAX_SIZE: u8 = 100;

pub static BUILTINS: [Builtin; 3] = [
    Builtin {
        name: "boj-1981",
        kind: Kind::NarrowestWindow(array_walk::read),
        generate: array_walk::generate,
    },
    Builtin {
        name: "boj-2842",
        kind: Kind::NarrowestWindow(postman::read),
        generate: postman::generate,
    },
    Builtin { name: "boj-12850", kind: Kind::CampusWalk, generate: campus_walk::generate },
];

/// The built-in problem with this name or number.
pub fn named(name: &str) -> Result<&'static Builtin, String> {
    BUILTINS.iter().find(|builtin| [builtin.name, builtin.number()].contains(&name)).ok_or_else(
        || {
            let known: Vec<_> = BUILTINS.iter().map(|builtin| builtin.name).collect();
            format!("there is no built-in `{name}`; the built-in solvers are {}", known.join(", "))
        },
    )
}

impl Builtin {
    /// The number alone, such as `1981`.
    pub fn number(&self) -> &'static str {
        self.name.trim_start_matches("boj-")
    }

    /// The answer, with its final newline. Any whitespace may separate the input's tokens.
    pub fn solve(&self, input: &[u8], algorithm: Option<&str>) -> Result<String, SolveError> {
        let mut reader = Reader::new(input, Layout::Lenient);
        let answer = match self.kind {
            Kind::NarrowestWindow(read) => {
                let search = choose(window::ALGORITHMS, algorithm)?;
                search(&window::Terrain::new(&read(&mut reader)?))
            }
            Kind::CampusWalk => {
                let count = choose(campus_walk::ALGORITHMS, algorithm)?;
                count(campus_walk::read(&mut reader)?)
            }
        };
        Ok(format!("{answer}\n"))
    }

    /// Checks that the input is laid out exactly as the statement says, to the byte.
    pub fn validate(&self, input: &[u8]) -> Result<(), InputError> {
        let mut reader = Reader::new(input, Layout::Strict);
        match self.kind {
            Kind::NarrowestWindow(read) => read(&mut reader).map(drop),
            Kind::CampusWalk => campus_walk::read(&mut reader).map(drop),
        }
    }

    /// A valid input, the same on every platform. `size` is clamped to 1 (tiny) to 100 (largest).
    pub fn generate(&self, seed: u64, size: u8) -> String {
        (self.generate)(seed, size.clamp(1, MAX_SIZE))
    }
}

/// The algorithm of that name; the first one is the default.
fn choose<F: Copy>(algorithms: &[(&'static str, F)], name: Option<&str>) -> Result<F, SolveError> {
    match algorithms.iter().find(|(known, _)| name.is_none_or(|name| name == *known)) {
        Some(&(_, algorithm)) => Ok(algorithm),
        None => Err(SolveError::UnknownAlgorithm {
            name: name.unwrap_or_default().to_owned(),
            known: algorithms.iter().map(|&(known, _)| known).collect(),
        }),
    }
}
