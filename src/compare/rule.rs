//! The ways to compare that a user or a problem can ask for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Tolerance;
use super::fold::Folding;

/// What has to be the same in both streams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Mode {
    /// The lines, ignoring blanks at their ends and blank lines at the end. Only LF ends a line:
    /// CR is a blank, which covers CRLF and keeps a lone CR from passing for a line end.
    #[default]
    Lines,
    /// The whitespace-separated tokens.
    Tokens,
    /// The bytes.
    Exact,
    /// The lines, as for `Lines`, in any order.
    Unordered,
    /// The numbers, in order. The output may have more of them inside prompts.
    Numbers,
    /// Each line of the answer is somewhere in the output, in order.
    Contains,
    /// The answer is a regular expression that is found in the output.
    Regex,
}

/// A word that names no mode.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "unknown comparison mode {0:?}: expected lines, tokens, exact, unordered, numbers, contains or regex"
)]
pub struct ModeError(String);

impl Mode {
    fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Tokens => "tokens",
            Self::Exact => "exact",
            Self::Unordered => "unordered",
            Self::Numbers => "numbers",
            Self::Contains => "contains",
            Self::Regex => "regex",
        }
    }

    /// Closeness is not transitive, so pairing lines up or searching for them with a tolerance
    /// would take more than linear time.
    fn takes_tolerance(self) -> bool {
        !matches!(self, Self::Unordered | Self::Contains | Self::Regex)
    }
}

impl FromStr for Mode {
    type Err = ModeError;

    fn from_str(text: &str) -> Result<Self, ModeError> {
        [
            Self::Lines,
            Self::Tokens,
            Self::Exact,
            Self::Unordered,
            Self::Numbers,
            Self::Contains,
            Self::Regex,
        ]
        .into_iter()
        .find(|mode| mode.name().eq_ignore_ascii_case(text))
        .ok_or_else(|| ModeError(text.to_owned()))
    }
}

impl TryFrom<String> for Mode {
    type Error = ModeError;

    fn try_from(text: String) -> Result<Self, ModeError> {
        text.parse()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What one of config.toml, problem.toml and the flags says about comparing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Stated {
    pub mode: Option<Mode>,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: Option<bool>,
}

/// Whose rule for spacing holds. Only this judge's own gives PE.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Dialect {
    #[default]
    Own,
    Icpc,
    /// The same tokens on each line.
    Cms,
}

/// A complete definition of when two streams agree. The default is `lines`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub(super) mode: Mode,
    pub(super) dialect: Dialect,
    pub(super) folding: Folding,
    /// A number passes within either tolerance, inclusive.
    pub(super) absolute: Option<Tolerance>,
    pub(super) relative: Option<Tolerance>,
    /// Whether the tolerances also hold between two numbers that have no point and no exponent.
    pub(super) inexact_integers: bool,
}

/// Settings that do not go together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RuleError {
    #[error("a tolerance cannot be used with {0} comparison: use lines, tokens, exact or numbers")]
    Tolerance(Mode),
    #[error("letter case cannot be ignored in exact comparison: use lines or tokens")]
    ExactCase,
}

impl Stated {
    /// The rule that these settings give by themselves.
    pub fn rule(self) -> Result<Rule, RuleError> {
        Rule::resolve(Self::default(), None, Self::default(), self)
    }

    /// These, and from `under` what they leave open and can go with.
    pub fn over(self, under: Self) -> Self {
        let fits = |other: Self| self.mode.is_none_or(|mode| other.clash_with(mode).is_none());
        let tolerance = under.tolerance.filter(|_| fits(Self { ignore_case: None, ..under }));
        let ignore_case = under.ignore_case.filter(|_| fits(Self { tolerance: None, ..under }));
        Self {
            mode: self.mode.or(under.mode),
            tolerance: self.tolerance.or(tolerance),
            ignore_case: self.ignore_case.or(ignore_case),
        }
    }

    fn clash_with(self, mode: Mode) -> Option<RuleError> {
        if self.tolerance.is_some() && !mode.takes_tolerance() {
            return Some(RuleError::Tolerance(mode));
        }
        (self.ignore_case == Some(true) && mode == Mode::Exact).then_some(RuleError::ExactCase)
    }
}

impl Rule {
    pub fn exact() -> Self {
        Self { mode: Mode::Exact, ..Self::default() }
    }

    /// The nearest rule under which an output holds the answer and nothing else.
    pub fn strict(self) -> Self {
        match self.mode {
            Mode::Numbers => Self { mode: Mode::Tokens, ..self },
            Mode::Contains | Mode::Regex => Self { mode: Mode::Lines, ..self },
            _ => self,
        }
    }

    /// What CMS does without a checker.
    pub fn cms() -> Self {
        Self { dialect: Dialect::Cms, ..Self::default() }
    }

    /// Each layer changes only what it names in those before it, except that a package format's
    /// rule replaces `config` whole. A tolerance implies `tokens` where nothing sets the spacing.
    pub fn resolve(
        config: Stated,
        format: Option<Self>,
        problem: Stated,
        flags: Stated,
    ) -> Result<Self, RuleError> {
        let mut config = if format.is_some() { Stated::default() } else { config };
        // A default for all problems gives way to what one problem needs.
        config.mode.take_if(|mode| problem.clash_with(*mode).is_some());
        let layers = [flags, problem, config];
        let mut rule = format.unwrap_or_default();
        if let Some(tolerance) = layers.iter().find_map(|layer| layer.tolerance) {
            (rule.absolute, rule.relative) = (Some(tolerance), Some(tolerance));
            rule.mode = format.map_or(Mode::Tokens, |format| format.mode);
        }
        if let Some(ignores) = layers.iter().find_map(|layer| layer.ignore_case) {
            rule.folding = if ignores { Folding::Unicode } else { Folding::None };
        }
        let Some((depth, mode)) = (0..).zip(layers).find_map(|(at, it)| Some((at, it.mode?)))
        else {
            return Ok(rule);
        };
        if let Some(clash) = layers[..=depth].iter().find_map(|layer| layer.clash_with(mode)) {
            return Err(clash);
        }
        (rule.mode, rule.dialect) = (mode, Dialect::Own);
        if mode == Mode::Exact {
            rule.folding = Folding::None;
        }
        if !mode.takes_tolerance() {
            (rule.absolute, rule.relative) = (None, None);
        }
        Ok(rule)
    }

    /// The settings that come nearest to this rule, and whether they give the same verdicts but for PE
    /// and the case of letters outside ASCII.
    pub fn nearest_stated(&self) -> (Stated, bool) {
        let ignores_case = self.folding != Folding::None;
        let stated = Stated {
            mode: Some(self.mode),
            tolerance: self.absolute.or(self.relative),
            ignore_case: Some(ignores_case && self.mode != Mode::Exact),
        };
        let is_same = self.dialect != Dialect::Cms
            && (stated.tolerance.is_none() || !self.inexact_integers)
            && stated.ignore_case == Some(ignores_case);
        (stated, is_same)
    }

    /// Whether the answer is looked for among other text.
    pub fn is_lenient(&self) -> bool {
        matches!(self.mode, Mode::Numbers | Mode::Contains | Mode::Regex)
    }

    /// Whether prompts, escape codes and a restated input are overlooked.
    pub fn reads_dialogue(&self) -> bool {
        matches!(self.mode, Mode::Numbers | Mode::Contains)
    }

    /// The same rule in another mode, with no tolerance.
    pub fn in_mode(&self, mode: Mode) -> Self {
        Self { mode, folding: self.folding, ..Self::default() }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Whether a right program's output can serve as an answer.
    pub fn takes_output_as_answer(&self) -> bool {
        self.mode != Mode::Regex
    }

    pub(super) fn is_unordered(&self) -> bool {
        self.mode == Mode::Unordered
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.dialect {
            Dialect::Own => self.mode.name(),
            Dialect::Icpc => "ICPC tokens",
            Dialect::Cms => "tokens per line",
        })?;
        if self.folding != Folding::None {
            f.write_str(", any case")?;
        }
        if (self.dialect, self.mode) == (Dialect::Icpc, Mode::Exact) {
            f.write_str(", exact spacing")?;
        }
        match (self.absolute, self.relative) {
            (Some(absolute), Some(relative)) if absolute == relative => {
                write!(f, ", tolerance {absolute}")
            }
            (absolute, relative) => {
                absolute.map_or(Ok(()), |value| write!(f, ", absolute tolerance {value}"))?;
                relative.map_or(Ok(()), |value| write!(f, ", relative tolerance {value}"))
            }
        }
    }
}
