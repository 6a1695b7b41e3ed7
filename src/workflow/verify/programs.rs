//! Builds the programs that no other check runs, and points out those that the problem does not name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{generators_of, place_of, tools_of};
use crate::base::cancel::Interrupted;
use crate::base::failure::Blame;
use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::engine::{Engine, Ready};
use crate::problem::{Package, Source};

/// Each key of `problem.toml`, and the words by which people name such a file.
const USUAL_NAMES: &[(&str, &[&str])] = &[
    ("checker", &["checker", "check", "chk"]),
    ("validator", &["validator", "validate", "valid", "val", "verifier"]),
    ("interactor", &["interactor", "interact"]),
    ("generator", &["generator", "generate", "gen"]),
];

pub fn check(engine: &Engine, problem: &Ready) -> Result<Vec<Finding>, Interrupted> {
    let package = problem.package();
    let mut seen = HashSet::new();
    let generators = generators_of(package)
        .filter(|it| seen.insert(*it))
        .map(|it| ("generator", FindingCode::GenerationFailed, it));
    let graders =
        problem.group_graders().into_iter().map(|it| ("grader", FindingCode::CheckerFailed, it));
    let mut findings = unnamed(engine, package);
    for (role, code, source) in generators.chain(graders) {
        let Err(failure) = engine.tool(source) else { continue };
        let place = place_of(package, source);
        findings.push(if failure.blame == Blame::MissingTool {
            let why = failure.message.text.lines().next().unwrap_or_default();
            FindingCode::LanguageMissing.at(place, format!("the {role} was not built: {why}"))
        } else {
            let failure = failure.of_problems_program(&format!("the {role} cannot be built:\n"));
            Finding::of_failure(code, place, failure)?.hint("Correct it, or stop naming it.")
        });
    }
    Ok(findings)
}

fn unnamed(engine: &Engine, package: &Package) -> Vec<Finding> {
    let listing = package.root.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> =
        listing.map(|it| it.path()).filter(|it| package.is_plain() && it.is_file()).collect();
    files.sort();
    let advice = files.iter().filter_map(|file| {
        let key =
            key_for(engine, file).filter(|key| !has(package, key) && !is_named(package, file))?;
        let name = toml::Value::from(text::file_name(file));
        let finding = FindingCode::UnnamedProgram
            .at(file, format!("this looks like the problem's {key}, but it is not used"));
        Some(finding.hint(format!("To use it, add `{key} = {name}` to problem.toml.")))
    });
    advice.collect()
}

fn key_for(engine: &Engine, file: &Path) -> Option<&'static str> {
    if Source::at(file).is_checktestdata() {
        return Some("validator");
    }
    let name = text::folded(&text::file_name(file));
    let words: Vec<_> = name.rsplit_once('.')?.0.split(|it: char| !it.is_alphabetic()).collect();
    let usual = USUAL_NAMES.iter().find(|(_, names)| words.iter().any(|word| names.contains(word)));
    usual.filter(|_| engine.is_source(file)).map(|(key, _)| *key)
}

fn has(package: &Package, key: &str) -> bool {
    match key {
        "checker" => !package.checking.checkers.is_empty(),
        "validator" => !package.programs.validators.is_empty(),
        "interactor" => package.checking.interactor.is_some(),
        _ => package.programs.generator.is_some(),
    }
}

fn is_named(package: &Package, file: &Path) -> bool {
    let solutions = package.programs.solutions.iter().map(|it| &it.source);
    let sources = tools_of(package).chain(&package.programs.reference).chain(solutions);
    let graders =
        package.building.includes.iter().flat_map(|it| &it.files).map(|(_, path)| path.as_path());
    let unit_tests = package.unit_tests.files.iter().map(|it| it.path.as_path());
    sources.filter_map(Source::path).chain(graders).chain(unit_tests).any(|path| path == file)
}
