//! Tells which files of a submission's folder make up its program.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::member::FolderFile;
use super::notebook;
use super::project::Fitting;
use crate::base::order::Order;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::language::config::Config;
use crate::problem::maven_module;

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
    pub fitting: Fitting,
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

/// The members `roots` and then all that they use, so that a stray broken file spoils no build. Of
/// files with one name, the nearest to the first root is meant.
pub fn parts(roots: &[usize], all: &[&FolderFile], supplied: &[FolderFile]) -> Vec<usize> {
    let mut seen = HashSet::new();
    let mut parts: Vec<_> = roots.iter().copied().filter(|&it| seen.insert(it)).collect();
    let Some(own) = parts.first().map(|&it| all[it]).filter(|it| it.family.is_some()) else {
        return parts;
    };
    let mut waiting: Vec<_> = (0..all.len()).collect();
    waiting.order_by_cached_key(|&index| {
        let name = &all[index].name;
        (
            Reverse(name.iter().zip(&own.name).take_while(|(a, b)| a == b).count()),
            name.iter().count(),
        )
    });
    let mut users: Vec<_> = parts.iter().map(|&it| all[it]).collect();
    let uses_any_part = |it: &FolderFile| it.outline.needs_main || it.is_test;
    users.extend(supplied.iter().filter(|it| it.family == own.family && uses_any_part(it)));
    let mut taken: HashSet<_> = users.iter().map(|it| identity(it)).collect();
    let mut next = 0;
    while let Some(&user) = users.get(next) {
        next += 1;
        for &index in &waiting {
            let file = all[index];
            if !taken.contains(&identity(file)) && user.uses(file, &users) {
                taken.insert(identity(file));
                users.push(file);
                parts.push(index);
            }
        }
    }
    parts
}

/// A program has only one file with each of these.
fn identity(file: &FolderFile) -> (&Path, Option<&str>) {
    let is_package = ["__init__", "mod"].contains(&file.stem());
    // A notebook and a script can be the same module.
    let own = if file.family.as_deref() == Some("python") { file.stem() } else { file.file_name() };
    let name = if is_package { &file.name } else { Path::new(own) };
    (name, file.outline.package.as_deref())
}

/// Whether a build made it. It must not stand in for its source.
pub(super) fn is_stale(file: &FolderFile, all: &[&FolderFile], code: &[&FolderFile]) -> bool {
    let is_library = || {
        code.iter().any(|it| it.outline.words.contains(file.stem()))
            && file.name.extension().is_some()
            && !all.iter().any(|it| it.is_source() && it.stem() == file.stem())
    };
    is_product(file) && !is_library()
}

fn is_product(file: &FolderFile) -> bool {
    text::is_machine_code(&file.path) || file.file_name().ends_with(".class")
}

/// All the files that are needed, and of the others as many as fit, smallest first.
pub(super) fn within_bounds(
    files: Vec<usize>,
    all: &[&FolderFile],
    is_needed: &dyn Fn(usize) -> bool,
) -> Vec<usize> {
    let size = |index: usize| all[index].path.metadata().map_or(0, |it| it.len());
    let (mut kept, mut unnamed): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|&it| is_needed(it));
    unnamed.order_by_cached_key(|&index| size(index));
    let mut bytes = 0;
    kept.extend(unnamed.into_iter().take(MOST_UNNAMED_FILES).take_while(|&index| {
        bytes += size(index);
        bytes <= MOST_UNNAMED_BYTES.as_bytes()
    }));
    kept
}

/// The files of the program that `main` starts.
pub(super) fn select(main: usize, all: &[&FolderFile], supplied: &[FolderFile]) -> Selection {
    let parts = parts(&[main], all, supplied);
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
    let has_resources =
        |it: &&Path| spare.iter().any(|index| holds(&it.join("src/main/resources"), index));
    let lowest = maven_module(&all[main].name).filter(has_resources).unwrap_or(all[main].folder());
    let root = lowest.ancestors().find(is_root).unwrap_or("".as_ref());

    let has_makefile = all.iter().any(|file| is_makefile(file) && file.folder() == root);
    let is_wanted = |index: &usize| {
        let file = all[*index];
        let below = file.folder().strip_prefix(root).unwrap_or(root);
        if is_product(file) {
            !is_stale(file, all, &code)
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
    let is_named = |index: usize| all[index].family.is_some() || is_quoted(all[index].file_name());
    let candidates = spare.iter().copied().filter(|index| holds(root, index) && is_wanted(index));
    let others = within_bounds(candidates.collect(), all, &is_named);
    let is_lone =
        parts.len() == 1 && !has_makefile && others.iter().all(|&it| all[it].family.is_none());
    Selection { root: root.to_owned(), parts, others, is_lone, fitting: Fitting::default() }
}
