//! The time limits under which solutions keep their labels.

use serde::{Deserialize, Serialize};

use super::{Millis, Record};
use crate::base::units::show_time;

/// What one solution asks of the problem's time limit, margins included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittingLimits {
    /// The limit that it ran under, before its language's allowance.
    pub current_ms: Millis,
    pub least: Option<LimitBound>,
    pub most: Option<LimitBound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LimitBound {
    pub ms: Millis,
    /// The run behind it was stopped, so the true figure is higher.
    pub was_stopped: bool,
}

impl FittingLimits {
    fn and(self, other: Self) -> Self {
        let most = self.most.into_iter().chain(other.most).min();
        Self { least: self.least.max(other.least), most, ..self }
    }

    fn sentence(self) -> Option<String> {
        let shown = |bound: LimitBound| {
            format!("{}{}", if bound.was_stopped { "at least " } else { "" }, show_time(bound.ms.0))
        };
        let range = match (self.least, self.most) {
            (None, None) => return None,
            (Some(least), Some(most)) if least.ms > most.ms && !most.was_stopped => format!(
                "no time limit fits its solutions: some need {}, and others allow only {}",
                shown(least),
                shown(most)
            ),
            (Some(least), most) if least.was_stopped || most.is_some_and(|it| it.ms < least.ms) => {
                format!("its solutions need a time limit of {}; try that with -t", shown(least))
            }
            (Some(least), Some(most)) => {
                format!("time limits from {} to {} fit its solutions", shown(least), shown(most))
            }
            (Some(least), None) => {
                format!("time limits from {} up fit its solutions", shown(least))
            }
            (None, Some(most)) => format!("time limits up to {} fit its solutions", shown(most)),
        };
        Some(format!("{range} (it has {})", show_time(self.current_ms.0)))
    }
}

impl Record {
    /// Each verified problem, and a sentence on the time limits that fit all its solutions.
    pub fn time_limit_ranges(&self) -> impl Iterator<Item = (&str, String)> {
        self.results.chunk_by(|a, b| a.problem == b.problem).filter_map(|results| {
            let all =
                results.iter().filter_map(|it| it.fitting_limits).reduce(FittingLimits::and)?;
            Some((results[0].problem.as_str(), all.sentence()?))
        })
    }
}
