//! The ways to arrange a large input, each of which is the worst case of some method.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrangement {
    Random,
    /// Of a tree or a graph.
    Path,
    Star,
    Sorted,
    Reversed,
    Equal,
    /// Of an input that is one number.
    Prime,
}

impl Arrangement {
    /// Those that any list can have.
    pub const OF_LISTS: [Self; 4] = [Self::Random, Self::Sorted, Self::Reversed, Self::Equal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Path => "a path",
            Self::Star => "a star",
            Self::Sorted => "sorted",
            Self::Reversed => "reversed",
            Self::Equal => "all equal",
            Self::Prime => "a prime",
        }
    }
}
