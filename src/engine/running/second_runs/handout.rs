//! What a handout cannot check is neither a pass nor a fail.

use std::io::{Cursor, Read};

use crate::base::cancel::Interrupted;
use crate::base::failure::{Blame, Failure};
use crate::base::verdict::Verdict;
use crate::compare::{self, Dialogue};
use crate::engine::{Case, Runner};
use crate::record::TestResult;

const LACKS_CHECKER: &str = "the output was not checked, as the handout lacks the problem's checker. \
                             Other outputs than the answer may be right";
const LACKS_ANSWER: &str = "the output holds the answer, but the handout cannot check the words \
                            around it. A hidden test's answer holds this one too";

impl Runner<'_> {
    pub(super) fn as_far_as_checked(
        &self,
        case: Case,
        result: TestResult,
    ) -> Result<TestResult, Interrupted> {
        let test = case.test;
        let was_compared = result.evidence.as_ref().is_some_and(|it| it.expected.is_some());
        let reason = match result.verdict {
            Verdict::Wa | Verdict::Pe if test.lacks_checker && was_compared => LACKS_CHECKER,
            Verdict::Ac if test.is_match_unproven && test.lacks_checker => LACKS_CHECKER,
            Verdict::Ac if test.is_match_unproven => match self.prints_only_answer(case) {
                Ok(true) => return Ok(result),
                Ok(false) => LACKS_ANSWER,
                Err(failure) => {
                    return Ok(TestResult::of_failure(test, failure.unless_interrupted()?));
                }
            },
            _ => return Ok(result),
        };
        let unchecked = TestResult::new(&test.name, Verdict::Je, reason);
        Ok(TestResult {
            verdict: unchecked.verdict,
            blame: Some(Blame::Problem),
            message: unchecked.message,
            student_message: unchecked.student_message,
            hints: unchecked.hints,
            ..result
        })
    }

    /// Its prompts apart.
    fn prints_only_answer(&self, case: Case) -> Result<bool, Failure> {
        let Ok((mut output, waits)) = self.produce(case)? else { return Ok(false) };
        let mut printed = Vec::new();
        output.read_to_end(&mut printed)?;
        let dialogue = Dialogue { input: &case.typed(), waits: &waits, rivals: &[] };
        for said in [dialogue.results(&printed), dialogue.echoed(&printed).0] {
            let answer = &mut case.answer.open()?;
            if compare::compare(&case.rule.strict(), answer, &mut Cursor::new(said))?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
