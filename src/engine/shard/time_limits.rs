//! Holds all shards to one time limit, where each has timed a problem's solutions for itself.
//!
//! That is the lowest one: a run that was stopped under a higher limit is too slow for it as well.

use std::collections::HashMap;
use std::time::Duration;

use crate::base::failure::Failure;
use crate::base::units::show_time;
use crate::base::verdict::Verdict;
use crate::record::{ProblemStamp, SubmissionResult, TestResult};

/// By problem.
pub struct LowestLimits(HashMap<String, Duration>);

impl LowestLimits {
    pub fn among<'a>(stamps: impl Iterator<Item = &'a ProblemStamp>) -> Self {
        let mut lowest = HashMap::new();
        for (name, limit) in stamps.filter_map(|it| Some((&it.name, it.measured_limit_ms?.0))) {
            let least = lowest.entry(name.clone()).or_insert(limit);
            *least = limit.min(*least);
        }
        Self(lowest)
    }

    /// A result that needed more than the lowest limit has no score. `stamps` are its shard's.
    pub fn apply(&self, result: SubmissionResult, stamps: &[ProblemStamp]) -> SubmissionResult {
        let own = stamps.iter().find(|it| it.name == result.problem);
        let limits = own.and_then(|it| Some((it.measured_limit_ms?.0, *self.0.get(&it.name)?)));
        let Some((own, lowest)) = limits.filter(|(own, lowest)| own > lowest) else {
            return result;
        };
        // A language's allowance shrinks by no more than the limit does.
        let allowed = result.time_limit_ms.map_or(own, |it| it.0);
        let allowed = allowed.mul_f64(lowest.div_duration_f64(own));
        let needed_more = |test: &TestResult| {
            test.verdict != Verdict::Tle
                && (test.cpu_ms.is_some_and(|it| it.0 > allowed)
                    || test.wall_ms.is_some_and(|it| it.0 / 2 > allowed))
        };
        if !result.tests.iter().any(needed_more) {
            return result;
        }
        let (own, lowest) = (show_time(own), show_time(lowest));
        let failure = Failure::host(format!(
            "its shard inferred a time limit of {own}, but it may be too slow for the {lowest} of another"
        ));
        result.failed(&failure.staff_hint("state `time_limit` in problem.toml, and judge again"))
    }
}
