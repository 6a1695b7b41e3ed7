//! The checker, the graders, and the programs under `gen/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::finding::Finding;
use crate::base::{paths, text};
use crate::language::config::Config;
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{Checker, Code, Include, Package, Protocol, Source, is_header};

/// task-maker puts these where a generator or a validator runs.
const CONSTRAINT_FILES: &[&str] = &["gen/constraints.yaml", "gen/limiti.yaml", "gen/gen.toml"];
const CHECKER_STEMS: &[&str] = &["checker", "correttore"];
const STATEMENT_FOLDERS: &[&str] = &["testo", "statement"];
const STATEMENT_EXTENSIONS: &[&str] = &["tex", "txt", "md", "typ"];
/// A task links to these where the list holds the inputs themselves, or to check nothing.
const SYSTEM_TOOLS: &[&str] = &["/bin/echo", "/usr/bin/echo", "/bin/true", "/usr/bin/true"];

pub fn load(problem: &mut Package, dir: &PackageDir, task_name: &str) -> Loaded<()> {
    let dir = &dir.for_programs();
    let checker = checker(dir)?.map(|source| Checker { source, protocol: Protocol::Cms });
    for folder in ["check", "cor"].iter().filter(|_| checker.is_none()) {
        let paths = dir.entries(&dir.root.join(folder))?;
        let unused = paths.iter().find(|it| Config::built_in().language_of(it).is_some());
        let why = "only a program named `checker` or `correttore` checks the outputs";
        problem.report_all(unused.map(|it| loader::unread(it, None, why)));
    }
    let all = [find_all(dir, "check", CHECKER_STEMS)?, find_all(dir, "cor", CHECKER_STEMS)?];
    report_spares(problem, &all.concat(), checker.as_ref().map(|it| &it.source), "checker");
    problem.checking.checkers.extend(checker);

    let paths = dir.entries(&dir.root.join("sol"))?;
    let headers = dir.headers(&paths)?;
    let named = |path: &PathBuf| (PathBuf::from(text::file_name(path)), path.clone());
    for path in paths.iter().filter(|path| loader::is_program(path) && is_grader(path)) {
        let language = Config::built_in().language_of(path).unwrap_or(loader::extension(path));
        problem.building.includes.push(Include {
            language: Some(language.to_owned()),
            files: headers.iter().chain([&dir.code(path)?.path]).map(named).collect(),
            submission_stem: Some(task_name.to_owned()),
            ..Include::default()
        });
    }
    problem.building.refuse_languages_without_grader();
    Ok(())
}

pub fn is_grader(path: &Path) -> bool {
    loader::stem(path) == "grader"
}

pub fn checker(dir: &PackageDir) -> Loaded<Option<Source>> {
    Ok(find(dir, "check", CHECKER_STEMS)?.or(find(dir, "cor", CHECKER_STEMS)?))
}

/// For a task whose list names no validator.
pub fn validator(problem: &mut Package, dir: &PackageDir) -> Loaded<Option<Source>> {
    let all = find_all(dir, "gen", &["validator", "valida"])?;
    let chosen = loader::most_portable(&all).cloned();
    report_spares(problem, &all, chosen.as_ref(), "validator");
    Ok(chosen)
}

fn report_spares(problem: &mut Package, all: &[Source], chosen: Option<&Source>, role: &str) {
    let Some(chosen) = chosen else { return };
    let why = format!("this is not run, as the task's {role} is {}", problem.name_of(chosen));
    let is_chosen = |path: &Path| chosen.path().is_some_and(|it| paths::is_same(it, path));
    let spares = all.iter().filter_map(Source::path).filter(|it| !is_chosen(it));
    problem.report_all(spares.map(|path| loader::unread(path, None, &why)));
}

pub fn find(dir: &PackageDir, folder: &str, stems: &[&str]) -> Loaded<Option<Source>> {
    Ok(loader::most_portable(&find_all(dir, folder, stems)?).cloned())
}

/// A source is preferred to the binary beside it, which was often built for another system.
fn find_all(dir: &PackageDir, folder: &str, stems: &[&str]) -> Loaded<Vec<Source>> {
    let mut paths = dir.for_programs().entries(&dir.root.join(folder))?;
    paths.retain(|path| !is_header(path) && stems.contains(&loader::stem(path).as_str()));
    let is_source = |path: &PathBuf| path.extension().is_some() && loader::is_program(path);
    if paths.iter().any(is_source) {
        paths.retain(is_source);
    }
    paths.iter().map(|path| tool(dir, path)).collect()
}

/// With the headers and Python modules beside it, and the task's constraints.
pub fn tool(dir: &PackageDir, path: &Path) -> Loaded<Source> {
    let target = fs::read_link(path).unwrap_or_default();
    if SYSTEM_TOOLS.iter().any(|it| target == Path::new(it)) {
        return Ok(Source::Command(vec![text::file_name(&target)]));
    }
    let dir = &dir.for_programs();
    path.metadata().map_err(|cause| Finding::unreadable(path, cause))?;
    let mut beside = dir.entries(path.parent().unwrap_or(path))?;
    beside.retain(|it| (is_header(it) || loader::extension(it) == "py") && it.is_file());
    let constraints = CONSTRAINT_FILES.iter().map(|it| dir.root.join(it)).filter(|it| it.is_file());
    let support = beside.into_iter().chain(constraints.clone()).map(|it| dir.confine(it));
    let mut code = Code { support: support.collect::<Loaded<_>>()?, ..code(dir, path)? };
    code.reach.run_files.extend(constraints.map(|it| (text::file_name(&it).into(), it)));
    // Older generators take the examples out of the statement.
    let sources = code.support.iter().chain([&code.path]).map(|it| loader::read_code(it));
    let sources = String::from_iter(sources);
    for folder in STATEMENT_FOLDERS.iter().filter(|it| sources.contains(**it)) {
        for file in dir.entries(&dir.root.join(folder))? {
            if STATEMENT_EXTENSIONS.contains(&loader::extension(&file)) && file.is_file() {
                let name = Path::new(folder).join(text::file_name(&file));
                code.reach.run_files.extend(dir.confine(file).ok().map(|file| (name, file)));
            }
        }
    }
    Ok(Source::Code(code))
}

/// Older tasks start their scripts by the first line, where a bare `pypy` is Python 2.
pub fn code(dir: &PackageDir, path: &Path) -> Loaded<Code> {
    let code = dir.code(path)?;
    let script = (loader::extension(path) == "py").then(|| text::read_settings(path).ok());
    let script = script.flatten().unwrap_or_default();
    let shebang = script.lines().next().and_then(|it| it.strip_prefix("#!")).unwrap_or_default();
    let is_python_2 = shebang.split(['/', ' ']).any(|it| ["pypy", "pypy2"].contains(&it.trim()));
    Ok(Code { language: is_python_2.then(|| "python2".to_owned()), ..code })
}

/// A generator may read each file of the task that one of its arguments names.
pub fn given_its_files(dir: &PackageDir, generator: &Source, args: &[String]) -> Loaded<Source> {
    let mut generator = generator.clone();
    if let Source::Code(code) = &mut generator {
        for arg in args {
            if let Some(path) = dir.named_loosely(arg, &dir.root).ok().filter(|it| it.is_file()) {
                code.reach.run_files.push((arg.into(), dir.for_programs().confine(path)?));
            }
        }
    }
    Ok(generator)
}
