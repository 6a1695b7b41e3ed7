//! The ICPC (Kattis) problem package format, legacy and 2025-09, with DOMjudge's additions.
//!
//! Packages of the years between mix the two, so both spellings of everything are read, and the
//! stated version decides only where their meanings differ.

mod arguments;
mod comments;
mod data;
mod generators;
mod groups;
mod limits;
mod manifest;
mod programs;
mod submissions;

use std::path::Path;

use super::Package;
use super::loader::{Loaded, PackageDir};
use crate::base::finding::FindingCode;
use crate::base::{paths, text};
use manifest::Manifest;

pub fn is_at(folder: &Path) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    if has(&[manifest::FILE_NAME]) {
        return has(&["data", "submissions", "statement", "problem_statement", "generators"]);
    }
    // DOMjudge does without problem.yaml.
    has(&[limits::INI_FILE])
        || has(&["data/secret"])
            && has(&[limits::TIME_FILE, "submissions", "output_validator", "output_validators"])
            && !has(&[super::settings::FILE_NAME])
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = "ICPC";
    problem.building.preferred_languages = vec!["pypy".to_owned()];
    let dir = PackageDir::of(problem)?;
    let mut manifest = Manifest::load(problem, dir)?;
    if !manifest.is_legacy {
        manifest.dir.is_absent = has_invalid_name;
        let folders = [
            "data",
            "submissions",
            "include",
            "input_validators",
            "answer_validators",
            "output_validators",
        ];
        for path in folders.into_iter().flat_map(|folder| manifest.dir.absent_in(folder)) {
            let finding = FindingCode::UnusedFile.at(&path, "is ignored because of its name");
            problem.report(finding.hint("Remove it, or use only A-Z, a-z, 0-9, `_`, `.` and `-`."));
        }
    }
    problem.programs.labels_go_by_first_failure = manifest.is_legacy;
    programs::load(problem, &manifest)?;
    limits::load(problem, &manifest)?;
    let tree = data::load(problem, &manifest)?;
    groups::load(problem, &manifest, &tree)?;
    advise_on_omissions(problem, &manifest);
    submissions::load(problem, &manifest)
}

/// DOMjudge takes a legacy package that has none of these.
fn advise_on_omissions(problem: &mut Package, manifest: &Manifest) {
    let folders = ["statement", "problem_statement"].map(|it| problem.root.join(it));
    let mut files = folders.iter().flat_map(|it| paths::listing(it));
    let has_statement = files.any(|it| text::file_name(&it).starts_with("problem."));
    let keys = ["name", "uuid"].into_iter().filter(|key| manifest.yaml.get(key).is_none());
    let mut lacking: Vec<_> = keys.map(|key| format!("`{key}` in problem.yaml")).collect();
    lacking.extend((!has_statement).then(|| "a statement such as statement/problem.en.md".into()));
    if !manifest.is_legacy && !lacking.is_empty() {
        let message = format!(
            "a contest system would refuse this package, which lacks {}",
            text::list(lacking)
        );
        problem.advice.push(FindingCode::IncompletePackage.at(&problem.root, message));
    }
}

/// The format's own table of languages lists the extension `.c++`, so that is let through.
fn has_invalid_name(path: &Path) -> bool {
    let is_valid = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    !text::file_name(path).trim_end_matches(".c++").chars().all(is_valid)
}

/// The id in `config.toml` of one of the format's language codes.
fn language_id(code: &str) -> &str {
    match code {
        "python3" | "python3numpy" => "python",
        "cgmp" => "c",
        "cppgmp" => "cpp",
        "javaalgs4" => "java",
        "bash" => "shell",
        same => same,
    }
}
