//! The solutions in `sol/`, and what their `@check-` comments promise for each subtask.

use std::path::Path;

use globset::Glob;

use super::plan::{Plan, normalised};
use super::programs;
use crate::base::finding::FindingCode;
use crate::base::verdict::Verdict::{self, Ac, Mle, Ole, Pe, Re, Tle, Wa};
use crate::base::{paths, text};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{Code, Expectation, LowestShare, Package, Solution, Source, TimeBound};

const TAG: &str = "@check-";
/// Each check, the verdicts of which some test must get one, and what the worst test earns.
/// task-maker limits the address space, so there a want of memory is often a crash.
const CHECKS: &[(&str, &[Verdict], Option<LowestShare>)] = &[
    ("accepted", &[], None),
    ("partial-score", &[Wa], Some(LowestShare::Part)),
    ("wrong-answer", &[Wa, Pe], Some(LowestShare::Nothing)),
    ("time-limit-exceeded", &[Tle], None),
    ("wall-time-limit-exceeded", &[Tle], None),
    ("memory-limit-exceeded", &[Mle], None),
    ("runtime-error", &[Re, Mle, Ole], None),
    ("zero", &[Wa, Pe, Tle, Mle, Ole, Re], Some(LowestShare::Nothing)),
];

pub fn load(problem: &mut Package, dir: &PackageDir, plan: &Plan) -> Loaded<()> {
    let dir = &dir.for_programs();
    let mut files = dir.entries(&dir.root.join("sol"))?;
    let headers = dir.headers(&files)?;
    files.retain(|it| loader::is_program(it) && !programs::is_grader(it));
    let (official, mut others): (Vec<_>, Vec<_>) =
        files.iter().partition(|it| ["solution", "soluzione"].contains(&&*loader::stem(it)));
    // The official solution is often a link to one with a better name.
    others.retain(|it| it.is_file() && !official.iter().any(|own| paths::is_same(own, it)));
    let source = |path| {
        Loaded::Ok(Source::Code(Code { support: headers.clone(), ..programs::code(dir, path)? }))
    };

    let mut has_checks = false;
    for path in official {
        let (source, checks) = (source(path)?, checks_in(problem, plan, path));
        has_checks |= !checks.is_empty();
        problem.programs.solutions.push(match checks.iter().all(|it| it.0 == "accepted") {
            true => Solution::new(source, "accepted", &[Ac], &[]),
            false => labelled(plan, source, checks),
        });
    }
    let official = problem.programs.solutions.iter().map(|solution| &solution.source);
    problem.programs.reference = loader::most_portable(official).cloned();

    for path in others {
        match (source(path)?, checks_in(problem, plan, path)) {
            (source, checks) if checks.is_empty() => problem.programs.unlabelled.push(source),
            (source, checks) => {
                has_checks = true;
                problem.programs.solutions.push(labelled(plan, source, checks));
            }
        }
    }
    // A link leads to a template, which contestants get and which must hold no check.
    let unlabelled = problem.programs.unlabelled.iter().filter_map(Source::path);
    let forgotten = unlabelled.filter(|it| has_checks && !it.is_symlink()).map(|path| {
        let finding = FindingCode::UnknownLabel.at(path, "has no label, so it goes unchecked");
        finding.hint("Add a comment such as `@check-accepted: *`.")
    });
    problem.report_all(forgotten.collect::<Vec<_>>());
    Ok(())
}

/// One for each subtask that a comment speaks of, with the name of its check.
fn checks_in(problem: &mut Package, plan: &Plan, path: &Path) -> Vec<(&'static str, Expectation)> {
    let (text, mut checks) = (loader::read_code(path), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let Some((_, written)) = line.split_once(TAG) else { continue };
        let mut unread = |why: String| problem.report(loader::unread(path, Some(number), why));
        let (word, patterns) = written.split_once(':').unwrap_or_default();
        let Some(&(check, required, lowest_share)) = CHECKS.iter().find(|it| it.0 == word) else {
            let known = text::list(CHECKS.iter().map(|it| it.0));
            unread(format!("`{TAG}` must go on with a colon after one of {known}"));
            continue;
        };
        let permitted = if required.is_empty() { vec![Ac] } else { Vec::new() };
        let rule = Expectation {
            permitted,
            required: required.into(),
            lowest_share,
            ..Default::default()
        };
        for pattern in patterns.split_whitespace().take_while(|it| !["*/", "*)", "}"].contains(it))
        {
            let before = checks.len();
            checks.extend(for_subtasks(plan, pattern, &rule).into_iter().map(|it| (check, it)));
            if checks.len() == before {
                let names = text::list(plan.subtasks.iter().filter_map(|it| it.name.as_ref()));
                let known = if names.is_empty() { "none has a name" } else { "there are " };
                unread(format!("`{pattern}` matches no subtask; {known}{names}"));
            }
        }
    }
    checks
}

/// Only `*` and `?` are special in a pattern.
fn for_subtasks(plan: &Plan, pattern: &str, rule: &Expectation) -> Vec<Expectation> {
    if pattern == "*" && (plan.subtasks.is_empty() || rule.required.is_empty()) {
        return vec![rule.clone()];
    }
    let mut glob = globset::escape(&normalised(pattern)).replace("[*]", "*").replace("[?]", "?");
    while glob.contains("**") {
        glob = glob.replace("**", "*");
    }
    let Ok(glob) = Glob::new(&glob).map(|it| it.compile_matcher()) else { return Vec::new() };
    let matching = (1..).zip(&plan.subtasks).filter(|(_, subtask)| {
        pattern == "*" || subtask.name.as_ref().is_some_and(|name| glob.is_match(name))
    });
    let rules = matching.map(|(number, subtask): (usize, _)| Expectation {
        tests: Some(subtask.tests.iter().map(usize::to_string).collect()),
        scope: Some(format!("subtask {}", subtask.name.clone().unwrap_or(number.to_string()))),
        ..rule.clone()
    });
    rules.collect()
}

fn labelled(plan: &Plan, source: Source, checks: Vec<(&str, Expectation)>) -> Solution {
    let used = CHECKS.iter().map(|it| it.0).filter(|name| checks.iter().any(|it| it.0 == *name));
    let label = text::list(used);
    let expectations: Vec<_> = checks.into_iter().map(|(_, it)| it).collect();
    let bound = |must_fit: bool| {
        let wanted: &[_] = if must_fit { &[] } else { &[Tle] };
        let scopes = expectations.iter().filter(|it| it.required == wanted);
        let tests = scopes.map(|it| it.tests.clone()).reduce(|a, b| Some(&a? | &b?))?;
        Some(TimeBound { must_fit, tests })
    };
    let time_bound = bound(false).or(bound(true));
    let is_for_all =
        |it: &TimeBound| it.tests.as_ref().is_none_or(|it| it.len() == plan.recipes.len());
    if label == "accepted" && time_bound.as_ref().is_some_and(is_for_all) {
        return Solution::new(source, &label, &[Ac], &[]);
    }
    let label = if label == "accepted" { "accepted on some subtasks".to_owned() } else { label };
    Solution { source, label, expectations, time_bound }
}
