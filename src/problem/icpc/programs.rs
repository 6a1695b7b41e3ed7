//! The package's checkers, validators and included files.

use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::base::finding::{Finding, FindingCode, Severity};
use crate::base::text;
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{Checker, Code, Include, Package, Programs, Protocol, Source, Validator};

/// Of every language that the format knows, so that a validator in one that is not installed here
/// is an error, and is never taken for a stray file.
const PROGRAM_EXTENSIONS: &str = "a68 adb apl bash bas c c++ cc cob cpp cr cs ctd cxx d dart erl
    ex f90 for fs fth go hs java jl js kt lisp cl lua m ml mod nim odin pas php pl pm py py2 py3 r
    rb rkt rs scala scm sh sim sno st swift ts vb viva zig";

pub fn load(problem: &mut Package, manifest: &Manifest) -> Loaded<()> {
    let dir = &manifest.dir;
    load_checkers(problem, manifest)?;
    for folder in ["input_validators", "input_format_validators", "answer_validators"] {
        for source in each_in(problem, manifest, folder)? {
            // Submissions can be judged without it.
            let source = match source {
                Ok(source) => source,
                Err(finding) => {
                    let message = format!("{}; its validator is left out", finding.message);
                    problem.report(Finding { level: Severity::Warning, message, ..*finding });
                    continue;
                }
            };
            let is_script = |path: &Path| ["ctd", "viva"].contains(&loader::extension(path));
            let valid_statuses: &[i32] =
                if source.path().is_some_and(is_script) { &[0] } else { &[42] };
            let Programs { validators, answer_validators, .. } = &mut problem.programs;
            let all = if folder == "answer_validators" { answer_validators } else { validators };
            all.push(Validator { source, valid_statuses });
        }
    }
    for folder in ["static_validator", "static_validators"].map(|it| dir.root.join(it)) {
        if !dir.entries(&folder)?.is_empty() {
            problem.report(loader::unread(&folder, None, "a static validator is never run"));
        }
    }
    for folder in dir.entries(&dir.root.join("include"))?.iter().filter(|it| it.is_dir()) {
        let code = text::file_name(folder);
        problem.building.includes.push(Include {
            language: (code != "default").then(|| super::language_id(&code).to_owned()),
            files: dir.files(folder)?,
            substitutions: manifest.constants.clone(),
            ..Include::default()
        });
    }
    Ok(())
}

/// The programs in one of the package's folders.
pub fn all_in(problem: &mut Package, manifest: &Manifest, folder: &str) -> Loaded<Vec<Source>> {
    each_in(problem, manifest, folder)?.into_iter().collect()
}

fn each_in(
    problem: &mut Package,
    manifest: &Manifest,
    folder: &str,
) -> Loaded<Vec<Loaded<Source>>> {
    let dir = &manifest.dir;
    let paths = dir.entries(&dir.root.join(folder))?;
    let headers = dir.headers(&paths)?;
    let (mut programs, strays): (Vec<_>, Vec<_>) =
        paths.iter().filter(|it| loader::is_program(it)).partition(|it| holds_code(dir, it));
    if programs.is_empty() {
        // The user's config.toml may know their language. If not, building them says so.
        programs = strays;
    } else {
        for path in strays {
            let finding = FindingCode::UnusedFile.at(path, "is no program, and is passed over");
            problem.report(finding.hint("Remove it, or give it its language's extension."));
        }
    }
    Ok(programs.into_iter().map(|path| tool(manifest, path, &headers)).collect())
}

/// What cannot be read may be code.
fn holds_code(dir: &PackageDir, path: &Path) -> bool {
    let is_code = |(name, file): &(PathBuf, PathBuf)| {
        let extension = loader::extension(file);
        PROGRAM_EXTENSIONS.split_whitespace().any(|it| it.eq_ignore_ascii_case(extension))
            || ["build", "run"].iter().any(|script| name == Path::new(script))
            || text::read_settings(file).map_or(true, |it| it.starts_with("#!"))
    };
    dir.files(path).map_or(true, |files| files.iter().any(is_code))
}

pub fn tool(manifest: &Manifest, path: &Path, beside: &[PathBuf]) -> Loaded<Source> {
    Ok(Source::Code(Code {
        scripts: true,
        support: beside.to_vec(),
        substitutions: manifest.constants.clone(),
        ..manifest.dir.code(path)?
    }))
}

fn load_checkers(problem: &mut Package, manifest: &Manifest) -> Loaded<()> {
    let dir = &manifest.dir;
    let is_needed = manifest.asks_for_checker || manifest.is_interactive || manifest.is_multi_pass;
    let (single, several) = (dir.root.join("output_validator"), "output_validators");
    let sources = match dir.entries(&single)?.as_slice() {
        [] => all_in(problem, manifest, several)?,
        // The drafts kept the program in a folder of its own.
        [inner] if inner.is_dir() => vec![tool(manifest, inner, &[])?],
        _ => vec![tool(manifest, &single, &[])?],
    };
    if !dir.entries(&single)?.is_empty() && !dir.entries(&dir.root.join(several))?.is_empty() {
        let why = "these are not run, as the package also has output_validator/";
        problem.report(loader::unread(&dir.root.join(several), None, why));
    }
    let bad = |message| Err(loader::bad(&manifest.yaml.file, None, message));
    let is_switched_off = manifest.is_legacy && manifest.yaml.file.exists() && !single.exists();
    let holds_files = !dir.entries(&dir.root.join(several))?.is_empty()
        || [several, "output_validator"].iter().any(|it| dir.absent_in(it).next().is_some());
    match sources.len() {
        0 if is_needed => return bad("it needs an output validator, but the package has none"),
        0 if holds_files && !is_switched_off => {
            return bad("its output validator has no source that can be built");
        }
        1.. if !is_needed && is_switched_off => {
            let message = "is not used, as problem.yaml does not ask for it";
            let finding = FindingCode::UnusedFile.at(&dir.root.join(several), message);
            problem.report(finding.hint("Add `validation: custom`, or remove the folder."));
            return Ok(());
        }
        2.. if manifest.is_interactive || manifest.is_multi_pass => {
            return bad("an interactive or multi-pass problem takes only one output validator");
        }
        _ => {}
    }
    let protocol = Protocol::Icpc { must_score: manifest.checker_scores };
    problem.checking.checkers =
        sources.into_iter().map(|source| Checker { source, protocol }).collect();
    if manifest.is_interactive {
        problem.checking.interactor = problem.checking.checkers.pop();
    }
    Ok(())
}
