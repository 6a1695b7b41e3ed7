//! JUnit XML, for the test tab of a CI service.

use std::io::{self, Write};
use std::time::Duration;

use super::inert;
use crate::base::finding::{Finding, Severity};
use crate::base::verdict::Verdict;
use crate::base::xml::{DECLARATION, element, escaped};
use crate::record::{Record, Status, SubmissionResult, Workflow};

const FAILURE: &str = "failure";
const ERROR: &str = "error";
const SKIPPED: &str = "skipped";

/// The name and the XML of the element that says why a case did not pass.
type Fault = Option<(&'static str, String)>;

struct Case {
    fault: Option<&'static str>,
    xml: String,
}

pub fn write(record: &Record, out: &mut dyn Write) -> io::Result<()> {
    let mut suites: Vec<(String, Vec<Case>)> = Vec::new();
    if record.command == Workflow::Verify {
        for results in record.results.chunk_by(|a, b| a.problem == b.problem) {
            let cases = results.iter().map(|result| solution(record, result));
            suites.push((results[0].problem.clone(), cases.collect()));
        }
    } else {
        for result in &record.results {
            suites.push((format!("{} on {}", result.who(), result.problem), tests(result)));
        }
    }
    for name in record.harden.iter().flat_map(|it| &it.problems).map(|it| &it.problem) {
        if !record.findings.iter().any(|it| it.problem == *name && it.level != Severity::Advice) {
            suites.push((name.clone(), vec![case(name, "no missing test", None, None)]));
        }
    }
    if !record.findings.is_empty() || record.results.is_empty() && record.harden.is_none() {
        let cases = record.findings.iter().zip(1..).map(|(it, number)| finding(record, it, number));
        suites.push(("findings".to_owned(), cases.collect()));
    }
    let sandbox = [("name", "sandbox"), ("value", &record.sandbox.to_string())];
    let properties = element("properties", &[], &element("property", &sandbox, ""));
    let all = suites.iter().flat_map(|(_, cases)| cases).collect();
    writeln!(out, "{DECLARATION}<testsuites {}>", summary("judge", all))?;
    for (name, cases) in &suites {
        writeln!(out, "  <testsuite {}>\n    {properties}", summary(name, cases.iter().collect()))?;
        cases.iter().try_for_each(|case| writeln!(out, "    {}", case.xml))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

/// The attributes of a suite, or of all suites.
fn summary(name: &str, cases: Vec<&Case>) -> String {
    let [skipped, failures, errors] = [SKIPPED, FAILURE, ERROR]
        .map(|kind| cases.iter().filter(|case| case.fault == Some(kind)).count());
    let (name, tests) = (escaped(&inert::line(name)), cases.len());
    format!(
        r#"name="{name}" tests="{tests}" skipped="{skipped}" failures="{failures}" errors="{errors}""#
    )
}

/// Jenkins shows the message and GitLab the body, so both are written.
fn unsuccessful(kind: &'static str, label: &str, text: &str) -> Fault {
    let summary = format!("{label}: {}", inert::line(text.lines().next().unwrap_or_default()));
    let body = escaped(&inert::lines(text));
    Some((kind, element(kind, &[("message", &summary), ("type", label)], &body)))
}

fn skipped(reason: &str) -> Fault {
    Some((SKIPPED, element(SKIPPED, &[("message", &inert::line(reason))], "")))
}

fn fault(verdict: Verdict, message: &str) -> Fault {
    match verdict {
        Verdict::Ac => None,
        Verdict::Skip => skipped(message),
        Verdict::Je => unsuccessful(ERROR, "JE", message),
        failure => unsuccessful(FAILURE, &failure.to_string(), message),
    }
}

fn case(class: &str, name: &str, fault: Fault, more: Option<(&str, String)>) -> Case {
    let (name, class) = (inert::line(name), inert::line(class));
    let mut attributes = vec![("name", &*name), ("classname", &*class)];
    attributes.extend(more.as_ref().map(|(key, value)| (*key, value.as_str())));
    let (fault, content) = fault.unzip();
    Case { fault, xml: element("testcase", &attributes, &content.unwrap_or_default()) }
}

fn time(time: Duration) -> (&'static str, String) {
    ("time", format!("{:.3}", time.as_secs_f64()))
}

fn tests(result: &SubmissionResult) -> Vec<Case> {
    let class = format!("{}.{}", result.who(), result.problem);
    let each = result.tests.iter().map(|test| {
        let time = test.cpu_ms.map(|it| time(it.0));
        case(&class, &test.name, fault(test.verdict, &test.message), time)
    });
    let is_told_by_a_test = result.verdict == Some(Verdict::Ac)
        || result.deciding_test().map(|it| it.verdict) == result.verdict
            && result.verdict.is_some();
    let whole = match result.verdict {
        Some(verdict) => fault(verdict, &result.message),
        None if result.status == Status::Unchecked => skipped(&result.message),
        None => unsuccessful(FAILURE, result.status.meaning(), &result.message),
    };
    each.chain((!is_told_by_a_test).then(|| case(&class, "submission", whole, None))).collect()
}

/// A solution passes by getting its label, whatever its verdict.
fn solution(record: &Record, result: &SubmissionResult) -> Case {
    let fault = match result.as_expected {
        Some(true) => None,
        Some(false) => {
            let is_about_it =
                |it: &&Finding| it.problem == result.problem && it.path == result.submission;
            let reason =
                record.findings.iter().find(is_about_it).map_or(&result.message, |it| &it.message);
            unsuccessful(FAILURE, "not as labelled", reason)
        }
        None => skipped(&result.message),
    };
    case(&result.problem, &result.submission, fault, result.slowest().map(time))
}

/// The number keeps names apart, since GitLab drops a repeated one.
fn finding(record: &Record, finding: &Finding, number: usize) -> Case {
    let fault = if finding.is_error() {
        let is_checking = matches!(record.command, Workflow::Verify | Workflow::Harden);
        let text = format!("{}\n{}", finding.message, finding.hint);
        unsuccessful(if is_checking { FAILURE } else { ERROR }, finding.code.name(), &text)
    } else {
        let level = if finding.level == Severity::Advice { "advice: " } else { "" };
        skipped(&format!("{level}{finding}"))
    };
    let name = format!("{number}. {} {}", finding.code, finding.path);
    case(&finding.problem, &name, fault, Some(("file", inert::line(&finding.file))))
}
