//! Brings in the headers that a program includes from elsewhere: a problem's program from its
//! repository, and a contestant's from near the source.
//!
//! The compiler sees only its build folder. So each such header is copied there under a name of its
//! own, and the lines that include it are changed to that name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{SourceFile, Sources, files, own_files};
use crate::base::failure::Failure;
use crate::base::paths;
use crate::base::text;
use crate::compile::Builder;
use crate::language::lexer::Outline;
use crate::problem::{Code, Package, is_header};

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
        let is_c =
            |name: &Path| is_header(name) || matches!(config.language_of(name), Some("c" | "cpp"));
        // Files that are yet to be read for includes: the position, and where it lies on disk.
        let mut pending: Vec<_> = (self.files.iter().enumerate())
            .filter(|(_, file)| is_c(&file.name))
            .map(|(index, file)| (index, path_of(code, &file.name)))
            .collect();
        let mut copies = HashMap::<PathBuf, String>::new();
        while let Some((index, path)) = pending.pop() {
            let user = self.files[index].name.clone();
            let outline = Outline::of(
                &String::from_utf8_lossy(&self.files[index].bytes),
                config.syntax_of_language("cpp"),
            );
            let quoted = outline
                .included
                .into_iter()
                .map(|name| (format!("\"{name}\""), name, Some(&*path)));
            let searched = outline.searched.into_iter().filter(|_| code.reach.is_personal);
            for (written, included, beside) in
                quoted.chain(searched.map(|name| (format!("<{name}>"), name, None)))
            {
                let is_at_hand = own.contains(&user)
                    && own.contains(&user.with_file_name(&included))
                    || supplied.contains(Path::new(&included));
                let Some(found) = find(builder, code, beside, &included).filter(|_| !is_at_hand)
                else {
                    continue;
                };
                let is_own = |name: &&PathBuf| {
                    code.reach.is_personal && paths::is_same(&path_of(code, name), &found)
                };
                if let Some(name) = own.iter().find(is_own) {
                    copies.insert(found.clone(), name.display().to_string());
                } else if !copies.contains_key(&found) {
                    let made = code.reach.made_headers.iter().find(|(at, _)| *at == found);
                    let bytes = made
                        .map_or_else(|| files::read(&found), |(_, text)| Ok(text.clone().into()))?;
                    let name = format!("included-{}-{}", copies.len() + 1, text::file_name(&found));
                    self.renames.push((name.clone(), text::file_name(&found)));
                    pending.push((self.files.len(), found.clone()));
                    self.files.push(SourceFile::supplied(&name, bytes));
                    files::check_size(&self.files)?;
                    self.followed.extend(code.reach.is_personal.then(|| found.clone()));
                    copies.insert(found.clone(), name);
                }
                let upwards = "../".repeat(user.components().count() - 1);
                let bytes = &mut self.files[index].bytes;
                *bytes = redirected(bytes, &written, &format!("\"{upwards}{}\"", copies[&found]));
            }
        }
        Ok(())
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
        .flat_map(|it| [Path::new(".").join(it)].into_iter().chain(it.canonicalize()));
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
            place.canonicalize().ok().filter(|real| real.is_file() && code.reach.holds(real))
        })
}

/// Changes `#include` and `__has_include` alike.
fn redirected(source: &[u8], from: &str, to: &str) -> Vec<u8> {
    let asks_for_file = |start: &[u8]| {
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
