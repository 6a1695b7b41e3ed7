//! The checker, graders, validator and official solutions.

use std::path::PathBuf;

use crate::base::text;
use crate::base::verdict::Verdict;
use crate::language::config::Config;
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{
    Checker, Code, Include, Package, Protocol, Solution, Source, Validator, is_header,
};

pub fn load(problem: &mut Package, dir: &PackageDir, task_name: &str) -> Loaded<()> {
    let checker = checker(dir)?.map(|source| Checker { source, protocol: Protocol::Cms });
    problem.checking.checkers.extend(checker);
    let validator = find(dir, "gen", &["validator", "valida"])?;
    let validator = validator.map(|source| Validator { source, valid_statuses: &[0] });
    problem.programs.validators.extend(validator);

    let paths = dir.entries(&dir.root.join("sol"))?;
    let headers = dir.headers(&paths)?;
    let named = |path: &PathBuf| (PathBuf::from(text::file_name(path)), path.clone());
    let submission_stem = Some(task_name.to_owned());
    for path in paths.iter().filter(|path| loader::is_program(path)) {
        let language = Config::built_in().language_of(path).unwrap_or(loader::extension(path));
        match loader::stem(path).as_str() {
            "grader" => problem.building.includes.push(Include {
                language: Some(language.to_owned()),
                files: headers.iter().chain([&dir.code(path)?.path]).map(named).collect(),
                submission_stem: submission_stem.clone(),
                ..Include::default()
            }),
            "solution" | "soluzione" => {
                let source = Source::Code(Code { support: headers.clone(), ..dir.code(path)? });
                let solution = Solution::new(source, "accepted", &[Verdict::Ac], &[]);
                problem.programs.solutions.push(solution);
            }
            _ => {}
        }
    }
    problem.building.refuse_languages_without_grader();
    let solutions = problem.programs.solutions.iter().map(|solution| &solution.source);
    problem.programs.reference = loader::most_portable(solutions).cloned();
    Ok(())
}

pub fn checker(dir: &PackageDir) -> Loaded<Option<Source>> {
    let stems = ["checker", "correttore"];
    Ok(find(dir, "check", &stems)?.or(find(dir, "cor", &stems)?))
}

/// A source is preferred to the binary beside it, which was often built for another system.
pub fn find(dir: &PackageDir, folder: &str, stems: &[&str]) -> Loaded<Option<Source>> {
    let mut paths = dir.entries(&dir.root.join(folder))?;
    let headers = dir.headers(&paths)?;
    let helpers = paths.iter().filter(|path| loader::extension(path) == "py");
    let helpers = helpers.map(|path| dir.confine(path.clone())).collect::<Loaded<Vec<_>>>()?;
    let support = [headers, helpers].concat();
    paths.retain(|path| !is_header(path) && stems.contains(&loader::stem(path).as_str()));
    let is_source = |path: &PathBuf| path.extension().is_some() && loader::is_program(path);
    if paths.iter().any(is_source) {
        paths.retain(is_source);
    }
    let sources = paths
        .iter()
        .map(|path| Ok(Source::Code(Code { support: support.clone(), ..dir.code(path)? })));
    Ok(loader::most_portable(&sources.collect::<Loaded<Vec<_>>>()?).cloned())
}
