//! JUnit XML, for the test tab of a CI service.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::inert;
use crate::base::finding::{Finding, Severity};
use crate::base::verdict::Verdict;
use crate::record::{Record, Status, SubmissionResult, Workflow};

pub fn write(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new("judge");
    let mut add = |name: &str, cases: Vec<TestCase>| {
        let mut suite = TestSuite::new(inert::line(name));
        suite.add_property(("sandbox", record.sandbox.to_string().as_str())).add_test_cases(cases);
        report.add_test_suite(suite);
    };
    if record.command == Workflow::Verify {
        for results in record.results.chunk_by(|a, b| a.problem == b.problem) {
            add(
                &results[0].problem,
                results.iter().map(|result| solution(record, result)).collect(),
            );
        }
    } else {
        for result in &record.results {
            add(&format!("{} on {}", result.who(), result.problem), tests(result));
        }
    }
    for problem in record.harden.iter().flat_map(|it| &it.problems) {
        if !record
            .findings
            .iter()
            .any(|it| it.problem == problem.problem && it.level != Severity::Advice)
        {
            add(
                &problem.problem,
                vec![case(&problem.problem, "no missing test", TestCaseStatus::success())],
            );
        }
    }
    if !record.findings.is_empty() || record.results.is_empty() && record.harden.is_none() {
        let cases = record.findings.iter().zip(1..).map(|(it, number)| finding(record, it, number));
        add("findings", cases.collect());
    }
    report.serialize(out).map_err(io::Error::other)
}

/// Jenkins shows the message and GitLab the body, so both are written.
fn unsuccessful(kind: NonSuccessKind, label: &str, text: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    let summary = format!("{label}: {}", inert::line(text.lines().next().unwrap_or_default()));
    status.set_type(label).set_message(summary).set_description(inert::lines(text));
    status
}

fn skipped(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(inert::line(reason));
    status
}

fn status(verdict: Verdict, message: &str) -> TestCaseStatus {
    match verdict {
        Verdict::Ac => TestCaseStatus::success(),
        Verdict::Skip => skipped(message),
        Verdict::Je => unsuccessful(NonSuccessKind::Error, "JE", message),
        failure => unsuccessful(NonSuccessKind::Failure, &failure.to_string(), message),
    }
}

fn case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(inert::line(name), status);
    case.set_classname(inert::line(class));
    case
}

fn tests(result: &SubmissionResult) -> Vec<TestCase> {
    let class = format!("{}.{}", result.who(), result.problem);
    let each = result.tests.iter().map(|test| {
        let mut case = case(&class, &test.name, status(test.verdict, &test.message));
        case.time = test.cpu_ms.map(|time| time.0);
        case
    });
    let is_told_by_a_test = result.verdict == Some(Verdict::Ac)
        || result.deciding_test().map(|it| it.verdict) == result.verdict
            && result.verdict.is_some();
    let whole = match result.verdict {
        Some(verdict) => status(verdict, &result.message),
        None if result.status == Status::Unchecked => skipped(&result.message),
        None => unsuccessful(NonSuccessKind::Failure, result.status.meaning(), &result.message),
    };
    each.chain((!is_told_by_a_test).then(|| case(&class, "submission", whole))).collect()
}

/// A solution passes by getting its label, whatever its verdict.
fn solution(record: &Record, result: &SubmissionResult) -> TestCase {
    let status = match result.as_expected {
        Some(true) => TestCaseStatus::success(),
        Some(false) => {
            let is_about_it =
                |it: &&Finding| it.problem == result.problem && it.path == result.submission;
            let reason =
                record.findings.iter().find(is_about_it).map_or(&result.message, |it| &it.message);
            unsuccessful(NonSuccessKind::Failure, "not as labelled", reason)
        }
        None => skipped(&result.message),
    };
    let mut case = case(&result.problem, &result.submission, status);
    case.time = result.slowest();
    case
}

/// The number keeps names apart, since GitLab drops a repeated one.
fn finding(record: &Record, finding: &Finding, number: usize) -> TestCase {
    let kind = if matches!(record.command, Workflow::Verify | Workflow::Harden) {
        NonSuccessKind::Failure
    } else {
        NonSuccessKind::Error
    };
    let text = format!("{}\n{}", finding.message, finding.hint);
    let status = if finding.is_error() {
        unsuccessful(kind, finding.code.name(), &text)
    } else {
        let level = if finding.level == Severity::Advice { "advice: " } else { "" };
        skipped(&format!("{level}{finding}"))
    };
    let mut case =
        case(&finding.problem, &format!("{number}. {} {}", finding.code, finding.path), status);
    case.extra.insert("file".into(), inert::line(&finding.file).into());
    case
}
