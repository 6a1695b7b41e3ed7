//! The labelled solutions under `solutions/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::finding::{Finding, FindingCode};
use crate::base::order::Order;
use crate::base::verdict::Verdict::{self, Ac, Mle, Ole, Pe, Re, Tle, Wa};
use crate::base::{paths, text};
use crate::problem::loader::Loaded;
use crate::problem::{Code, Package, Reach, Solution, Source};

const FOLDER: &str = "solutions";
/// Each label, the verdicts that it permits, and those of which it requires one.
const LABELS: &[(&str, &[Verdict], &[Verdict])] = &[
    ("accepted", &[Ac], &[]),
    ("wrong_answer", &[Ac, Wa, Pe], &[Wa, Pe]),
    ("time_limit_exceeded", &[Ac, Tle], &[Tle]),
    ("memory_limit_exceeded", &[Ac, Mle], &[Mle]),
    ("run_time_error", &[Ac, Re], &[Re]),
    ("rejected", &[], &[Wa, Pe, Tle, Mle, Ole, Re]),
];

pub fn holds_solutions(folder: &Path) -> bool {
    folder.ends_with(FOLDER)
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    let root = problem.root.join(FOLDER);
    if !root.is_dir() {
        return Ok(());
    }
    let folders = programs_in(&root)?;
    let reach = Box::new(Reach::of(problem));
    let label_of = |folder: &Path| text::file_name(folder).to_lowercase().replace(['-', ' '], "_");
    for (label, permitted, required) in LABELS {
        for folder in folders.iter().filter(|folder| folder.is_dir() && label_of(folder) == *label)
        {
            for path in programs_in(folder)? {
                let source = Source::Code(Code { path, reach: reach.clone(), ..Code::default() });
                problem.programs.solutions.push(Solution::new(source, label, permitted, required));
            }
        }
    }
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        if !LABELS.iter().any(|(label, ..)| label_of(folder) == *label) {
            let known = text::list(LABELS.iter().map(|(label, ..)| label));
            let finding = FindingCode::UnknownLabel.at(folder, "is no label, so it goes unchecked");
            problem.report(finding.hint(format!(
                "The labels are {known}. [solutions] in problem.toml can state a score."
            )));
        }
    }
    Ok(())
}

pub fn programs_in(folder: &Path) -> Loaded<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).map_err(|cause| Finding::unreadable(folder, cause))?;
    let mut paths: Vec<_> = listing.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| {
        !paths::is_clutter_or_backup(path) && !text::file_name(path).ends_with(".md")
    });
    paths.order_by(|a, b| text::natural_order(&text::file_name(a), &text::file_name(b)));
    Ok(paths)
}
