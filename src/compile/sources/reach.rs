//! Brings in the headers that a program includes from elsewhere: a problem's program from its
//! repository, and a contestant's from near the source.
//!
//! The compiler sees only its build folder. So each such header is copied there under a name of its
//! own, and the lines that include it are changed to that name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::includes::follow;
use super::{SourceFile, Sources, files, own_files};
use crate::base::failure::Failure;
use crate::base::paths;
use crate::base::text;
use crate::compile::Builder;
use crate::language::lexer::Outline;
use crate::problem::{Code, Package, Reach, is_header};

impl Sources {
    pub(super) fn reach_out(
        &mut self,
        builder: &Builder,
        code: &Code,
        problem: Option<&Package>,
    ) -> Result<(), Failure> {
        if code.reach.repository.is_none() && !code.reach.is_personal {
            return Ok(());
        }
        let config = &builder.config;
        let own: HashSet<_> = self.files.iter().map(|file| file.name.clone()).collect();
        let supplied = problem.iter().flat_map(|it| &it.building.includes).flat_map(|it| &it.files);
        let supplied: HashSet<_> =
            supplied.map(|(name, _)| name.as_path()).filter(|_| code.reach.is_personal).collect();
        let common =
            problem.map(|it| &it.building.common_headers).filter(|_| code.reach.is_personal);
        let is_c =
            |name: &Path| is_header(name) || matches!(config.language_of(name), Some("c" | "cpp"));
        let mut places: Vec<_> = self.files.iter().map(|it| path_of(code, &it.name)).collect();
        let (mut copies, syntax) =
            (HashMap::<PathBuf, String>::new(), config.syntax_of_language("cpp"));
        let definitions =
            code.defines.iter().map(|it| format!("#define {}\n", it.replace('=', " ")));
        let mut defined = Some(Outline::of(&String::from_iter(definitions), syntax).computed);
        follow(&mut self.files, syntax, &|it| is_c(&it.name), &mut |files, index, outline| {
            let (user, path, mut added) = (&mut files[index], places[index].clone(), Vec::new());
            let mut computed = outline.computed;
            computed.extend(defined.take().into_iter().flatten());
            let computed = computed.into_iter().map(|it| (it.clone(), it, Some(&*path)));
            let quoted =
                outline.included.into_iter().map(|it| (format!("\"{it}\""), it, Some(&*path)));
            let searched = outline.searched.into_iter().filter(|_| code.reach.is_personal);
            for (written, included, beside) in
                computed.chain(quoted).chain(searched.map(|it| (format!("<{it}>"), it, None)))
            {
                let is_computed = written == included;
                let is_at_hand = own.contains(&user.name)
                    && own.contains(&user.name.with_file_name(&included))
                    || supplied.contains(Path::new(&included));
                let offered = || common_header(common?, beside?, &included);
                let found = find(builder, code, beside, &included).or_else(offered);
                let Some(found) = found.filter(|_| !is_at_hand) else {
                    continue;
                };
                let is_own = |name: &&PathBuf| {
                    code.reach.is_personal && paths::is_same(&path_of(code, name), &found)
                };
                if let Some(name) = own.iter().find(is_own) {
                    copies.insert(found.clone(), name.display().to_string());
                } else if !copies.contains_key(&found) {
                    let reaches = [&*code.reach].into_iter().chain(common);
                    let made = reaches.flat_map(|it| &it.made_headers).find(|(at, _)| *at == found);
                    let bytes = made
                        .map_or_else(|| files::read(&found), |(_, text)| Ok(text.clone().into()))?;
                    let mut name =
                        format!("included-{}-{}", copies.len() + 1, text::file_name(&found));
                    self.renames.push((name.clone(), text::file_name(&found)));
                    // Its macro may come from a flag, or be used in a file that lies elsewhere.
                    if is_computed
                        && !included.contains("..")
                        && !own.contains(Path::new(&included))
                        && copies.values().all(|it| *it != included)
                    {
                        name.clone_from(&included);
                    }
                    places.push(found.clone());
                    added.push(SourceFile::supplied(&name, bytes));
                    self.followed.extend(code.reach.is_personal.then(|| found.clone()));
                    copies.insert(found.clone(), name);
                }
                let upwards = "../".repeat(user.name.components().count() - 1);
                let copy = upwards + &copies[&found];
                let copy = if is_computed { copy } else { format!("\"{copy}\"") };
                user.bytes = redirected(&user.bytes, &written, &copy, is_computed);
            }
            Ok(added)
        })
    }
}

fn path_of(code: &Code, name: &Path) -> PathBuf {
    let own =
        if code.path.is_dir() { code.path.join(name) } else { code.path.with_file_name(name) };
    let mut others = code.reach.linked.iter().chain(&code.support);
    let other = others.find(|path| path.file_name() == Some(name.as_os_str()) && !own.exists());
    other.cloned().unwrap_or(own)
}

/// The real path of an included file, if that is within reach. It is looked for beside `user` first.
fn find(builder: &Builder, code: &Code, user: Option<&Path>, included: &str) -> Option<PathBuf> {
    let users = user
        .into_iter()
        .flat_map(|it| [Path::new(".").join(it)].into_iter().chain(paths::real(it)));
    users
        .map(|it| it.with_file_name("."))
        .chain(code.reach.include_folders.iter().cloned())
        .find_map(|folder| {
            if code.reach.is_personal {
                return own_files::usable(builder, code, &folder, included.as_ref());
            }
            let path = folder.join(included);
            let place = paths::real_place(&path).ok()?;
            if code.reach.made_headers.iter().any(|(at, _)| *at == place) {
                return Some(place);
            }
            paths::real(&place).ok().filter(|real| real.is_file() && code.reach.holds(real))
        })
}

/// The real path of a header that the problem's format gives to its solutions.
fn common_header(common: &Reach, user: &Path, included: &str) -> Option<PathBuf> {
    let beside = paths::real_place(&Path::new(".").join(user).with_file_name(included)).ok();
    let made = beside.filter(|place| common.made_headers.iter().any(|(at, _)| at == place));
    made.or_else(|| {
        common.include_folders.iter().find_map(|folder| {
            let real = paths::real(&folder.join(included)).ok()?;
            (real.is_file() && paths::lies_in(&real, folder) && common.holds(&real)).then_some(real)
        })
    })
}

/// Changes `#include` and `__has_include` alike. A computed name may stand in any directive.
fn redirected(source: &[u8], from: &str, to: &str, is_computed: bool) -> Vec<u8> {
    let asks_for_file = |start: &[u8]| {
        if is_computed {
            return start.trim_ascii().starts_with(b"#")
                && start.last().is_some_and(|it| b"\"<( ".contains(it));
        }
        let start = start.trim_ascii_end();
        start.strip_suffix(b"(").unwrap_or(start).trim_ascii_end().ends_with(b"include")
    };
    let lines =
        source.split_inclusive(|byte| *byte == b'\n').map(|line| {
            match memchr::memmem::find(line, from.as_bytes()) {
                Some(at) if asks_for_file(&line[..at]) => {
                    [&line[..at], to.as_bytes(), &line[at + from.len()..]].concat()
                }
                _ => line.to_vec(),
            }
        });
    lines.flatten().collect()
}
