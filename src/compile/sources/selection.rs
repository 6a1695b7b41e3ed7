//! Tells which files of a submission's folder make up its program.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::member::FolderFile;
use super::notebook;
use crate::base::order::Order;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::language::config::Config;

/// Every source is compared with every other, so a folder with more is not looked into.
pub const MOST_SOURCES: usize = 500;
/// The bounds on data that a program does not name, since each run gets its own copy.
const MOST_UNNAMED_FILES: usize = 500;
const MOST_UNNAMED_BYTES: ByteSize = ByteSize::mib(16);
/// In the order in which `make` looks for them.
pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// The files of one program, as indices of the members.
pub struct Selection {
    /// The main file, and then the sources and headers that it uses.
    pub parts: Vec<usize>,
    /// What lies beside them and is not compiled: data, a Makefile, modules that it may load.
    pub others: Vec<usize>,
    /// Nothing depends on the main file's name.
    pub is_lone: bool,
    /// The folder that holds them all, which becomes the working folder.
    pub root: PathBuf,
}

/// Reads the sources, and marks those that start a program.
pub fn survey(members: &mut [&mut FolderFile], config: &Config) {
    for index in 0..members.len() {
        if members.iter().any(|other| notebook::is_exported_as(members[index], other)) {
            members[index].is_tryout = true;
        }
    }
    for member in members.iter_mut().filter(|it| it.family.is_some()) {
        member.read_outline(config);
    }
    let all = Vec::from_iter(members.iter().map(|it| &**it));
    let starts = Vec::from_iter(all.iter().map(|it| it.starts_among(&all)));
    members.iter_mut().zip(starts).for_each(|(member, starts)| member.starts = starts);
}

/// The member `main` and then all that it uses, so that a stray broken file spoils no build. Of
/// files with one name, the nearest is meant.
pub fn parts(main: usize, all: &[&FolderFile], supplied: &[FolderFile]) -> Vec<usize> {
    let own = all[main];
    let mut parts = vec![main];
    if own.family.is_none() {
        return parts;
    }
    let mut waiting: Vec<_> = (0..all.len()).collect();
    waiting.order_by_cached_key(|&index| {
        let name = &all[index].name;
        (
            Reverse(name.iter().zip(&own.name).take_while(|(a, b)| a == b).count()),
            name.iter().count(),
        )
    });
    let mut users = vec![own];
    let uses_any_part = |it: &FolderFile| it.outline.needs_main || it.tested_module.is_some();
    users.extend(supplied.iter().filter(|it| it.family == own.family && uses_any_part(it)));
    let mut taken: HashSet<_> = users.iter().map(|it| Path::new(it.file_name())).collect();
    let mut next = 0;
    while let Some(&user) = users.get(next) {
        next += 1;
        for &index in &waiting {
            let file = all[index];
            let is_package = ["__init__", "mod"].contains(&file.stem());
            let name = if is_package { &file.name } else { Path::new(file.file_name()) };
            if !taken.contains(name) && user.uses(file, &users) {
                taken.insert(name);
                users.push(file);
                parts.push(index);
            }
        }
    }
    parts
}

pub fn select(main: usize, all: &[&FolderFile], supplied: &[FolderFile]) -> Selection {
    let parts = parts(main, all, supplied);
    let code: Vec<_> = parts.iter().map(|&index| all[index]).chain(supplied).collect();
    let is_quoted = |text: &str| code.iter().any(|it| it.outline.quoted.contains(text));
    let is_word = |word: &str| code.iter().any(|it| it.outline.words.contains(word));
    let holds = |folder: &Path, index: &usize| all[*index].name.starts_with(folder);
    let spare: Vec<_> = (0..all.len()).filter(|index| !parts.contains(index)).collect();
    let is_makefile = |file: &FolderFile| MAKEFILES.contains(&file.file_name());

    // The deepest folder from which the program finds what it names.
    let is_root = |folder: &&Path| {
        let is_within = |index: &usize| holds(folder, index);
        let is_needed = |file: &FolderFile| {
            all[main].name.starts_with(file.folder())
                && (is_makefile(file) || file.family.is_none() && is_quoted(file.file_name()))
                && all.iter().all(|it| it.name != folder.join(file.file_name()))
        };
        parts.iter().all(is_within)
            && !is_quoted(&format!("{}/", text::file_name(folder)))
            && spare.iter().all(|index| is_within(index) || !is_needed(all[*index]))
    };
    let root = all[main].folder().ancestors().find(is_root).unwrap_or("".as_ref());

    let has_makefile = all.iter().any(|file| is_makefile(file) && file.folder() == root);
    let source_stems: HashSet<_> =
        all.iter().filter(|it| it.is_source()).map(|it| it.stem()).collect();
    let is_wanted = |index: &usize| {
        let file = all[*index];
        let below = file.folder().strip_prefix(root).unwrap_or(root);
        if text::is_machine_code(&file.path) || file.file_name().ends_with(".class") {
            // A stale product must not stand in for its source.
            is_word(file.stem())
                && file.name.extension().is_some()
                && !source_stems.contains(file.stem())
        } else if file.family.is_some() {
            has_makefile
                || !file.is_for_another(&code)
                    && (is_quoted(file.file_name())
                        || !file.outline.needs_main && is_word(file.stem())
                        || below.iter().any(|folder| is_word(&folder.to_string_lossy())))
        } else {
            is_quoted(file.file_name()) || !file.is_for_another(&code)
        }
    };
    let size = |index: usize| all[index].path.metadata().map_or(0, |it| it.len());
    let is_named = |index: usize| all[index].family.is_some() || is_quoted(all[index].file_name());
    let candidates = spare.iter().copied().filter(|index| holds(root, index) && is_wanted(index));
    let (mut others, mut unnamed): (Vec<_>, Vec<_>) =
        candidates.partition(|&index| is_named(index));
    unnamed.order_by_cached_key(|&index| size(index));
    let mut bytes = 0;
    others.extend(unnamed.into_iter().take(MOST_UNNAMED_FILES).take_while(|&index| {
        bytes += size(index);
        bytes <= MOST_UNNAMED_BYTES.as_bytes()
    }));
    let is_lone =
        parts.len() == 1 && !has_makefile && others.iter().all(|&it| all[it].family.is_none());
    Selection { root: root.to_owned(), parts, others, is_lone }
}
