//! Which files beside a contestant's source may be built with it, and the modules that it imports.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::includes::follow;
use super::{SourceFile, Sources, files};
use crate::base::failure::Failure;
use crate::base::paths;
use crate::base::text;
use crate::compile::Builder;
use crate::problem::{self, Code, is_header};

/// In a problem, these folders hold what a submission must not see.
const SECRET_FOLDERS: [&str; 8] =
    ["solutions", "submissions", "sol", "tests", "test", "data", "testcases", "samples"];
const INCLUDED_EXTENSIONS: [&str; 5] = ["inc", "inl", "ipp", "tcc", "tpp"];
/// What a folder's own module is called: in Python, Rust and JavaScript.
const FOLDER_MODULES: [&str; 3] = ["__init__", "mod", "index"];

/// The real path of `folder/written`, if that is a source or a header that `code` may use.
/// In a folder that the user named, a header needs no extension, as with `<atcoder/all>`.
pub fn usable(builder: &Builder, code: &Code, folder: &Path, written: &Path) -> Option<PathBuf> {
    let real = paths::real(&folder.join(written))
        .ok()
        .filter(|it| it.is_file() && written.is_relative())?;
    let own = paths::real(&code.path).ok()?;
    let home = if own.is_dir() { &own } else { own.parent()? };
    let named = code
        .reach
        .include_folders
        .iter()
        .flat_map(|it| paths::real(it))
        .find(|it| real.starts_with(it));
    let is_code = builder.config.language_of(&real).is_some()
        || is_header(&real)
        || real
            .extension()
            .map_or(named.is_some(), |it| INCLUDED_EXTENSIONS.iter().any(|known| it == *known));
    let start = named.as_deref().or_else(|| home.ancestors().find(|it| real.starts_with(it)))?;
    let is_hidden = |path: &Path| path.ancestors().any(paths::is_clutter);
    let is_secret = |folder: &Path| {
        SECRET_FOLDERS.contains(&text::folded(&text::file_name(folder)).as_str())
            && folder.parent().is_some_and(problem::is_problem)
    };
    let is_barred = builder.sandbox.exposure().hides(&real)
        || real.parent() != Some(home) && real.ancestors().skip(1).any(is_secret);
    (is_code && !is_hidden(written) && !is_hidden(real.strip_prefix(start).ok()?) && !is_barred)
        .then_some(real)
}

impl Sources {
    /// Adds the modules that a lone source imports from its own folder or below it, or from `-I`.
    pub(super) fn follow_imports(
        &mut self,
        builder: &Builder,
        code: &Code,
        language: &str,
    ) -> Result<(), Failure> {
        let (config, family) = (&builder.config, builder.config.family(language));
        let (Some(extension), false) = (code.path.extension(), matches!(family, "c" | "cpp"))
        else {
            return Ok(());
        };
        let home = Path::new(".").join(&code.path).with_file_name("");
        let mut tried: HashSet<_> = self.files.iter().map(|file| file.name.clone()).collect();
        let syntax = config.syntax_of_language(language);
        follow(&mut self.files, syntax, &|_| true, &mut |files, user, outline| {
            let (user, mut added) = (&files[user], Vec::new());
            let mut modules = outline.modules;
            if config.languages[language].jvm {
                // `javac` looks for any class that a source names.
                let named = outline.words.difference(&outline.defined);
                modules.extend(named.filter(|it| it.starts_with(char::is_uppercase)).cloned());
            }
            let folders =
                [user.name.with_file_name(""), user.name.with_extension(""), PathBuf::new()];
            let stems = modules
                .iter()
                .flat_map(|module| folders.iter().filter_map(move |it| inside(&it.join(module))));
            let names = stems.flat_map(|stem| {
                let files = stem
                    .ancestors()
                    .filter(|it| *it != Path::new(""))
                    .flat_map(|it| FOLDER_MODULES.map(|name| it.join(name)));
                Vec::from_iter(files.chain([stem.clone()]).map(|it| it.with_extension(extension)))
            });
            let mut names: Vec<_> = names.filter(|name| tried.insert(name.clone())).collect();
            names.sort();
            for name in names {
                let mut places = [&home].into_iter().chain(&code.reach.include_folders);
                let found = places.find_map(|folder| match code.reach.is_personal {
                    true => usable(builder, code, folder, &name),
                    false => paths::real(&folder.join(&name))
                        .ok()
                        .filter(|it| it.is_file() && code.reach.holds(it)),
                });
                let Some(real) = found else { continue };
                let mut file = SourceFile::supplied(name, files::read(&real)?);
                file.repair(builder.encoding);
                added.push(file);
                self.followed.push(real);
            }
            Ok(added)
        })
    }
}

/// The path without `.` and `..`, unless it leads out of the folder that it starts in.
fn inside(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut inside, part| match part {
        Component::Normal(name) => Some(inside.join(name)),
        Component::CurDir => Some(inside),
        Component::ParentDir => inside.pop().then_some(inside),
        _ => None,
    })
}

/// As the user would name it from the current folder.
pub fn shown(real: &Path) -> String {
    let here = paths::destination(".".as_ref());
    let shared = here
        .ancestors()
        .zip(0..)
        .take(3)
        .find_map(|(above, ups)| Some((real.strip_prefix(above).ok()?, ups)));
    shared.map_or_else(
        || real.display().to_string(),
        |(rest, ups)| format!("{}{}", "../".repeat(ups), rest.display()),
    )
}
