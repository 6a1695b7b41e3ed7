//! Tells one student's repository from a class, whose top-level names are students.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Item, Request, names};
use crate::compile::sources::member::{FolderFile, is_among};
use crate::compile::sources::selection;

const USUAL_NAMES: &str = "main setup src test tests lib libs include app docs doc data bin build out \
    target gradle scripts utils examples resources";
/// More sources than this are not read to see whether they are one program.
const MOST_PARTS: usize = 100;

/// `is_in_class` is set for a folder in the class, where `.git` is proof enough. A teacher may keep
/// the class itself under git.
pub fn is_one_project(items: &[Item], request: &Request, is_in_class: bool) -> bool {
    let has_git = items.iter().any(|it| it.top().0 == ".git");
    let is_asked_for = is_asked_for(items, request);
    let is_marked = if is_in_class { has_git || is_asked_for } else { has_git && is_asked_for };
    is_marked && !holds_students_folders(items, request) || is_one_program(items, request)
}

/// Whether just one source starts a program, and most of what lies at the top is a part of that.
fn is_one_program(items: &[Item], request: &Request) -> bool {
    let readable = items.iter().filter(|it| !it.is_ignored && it.obstacle.is_none());
    let files = readable.map(|it| FolderFile::new(it.name.as_ref(), &it.path, request.config));
    let mut files: Vec<_> = files.filter(|it| it.family.is_some()).collect();
    files.retain(|it| !it.is_named_as_tryout(|_| false) && !it.is_scaffolding(|_| false));
    let top = |file: &FolderFile| file.name.iter().next().unwrap_or_default().to_owned();
    // A student's folder in a class could use a file that only another student has.
    let is_outside_students =
        |it: &FolderFile| it.name == top(it) || is_among(USUAL_NAMES, &top(it).to_string_lossy());
    if files.len() > MOST_PARTS || !files.iter().any(is_outside_students) {
        return false;
    }
    selection::survey(&mut Vec::from_iter(&mut files), request.config);
    let starts = Vec::from_iter((0..files.len()).filter(|&it| files[it].starts));
    if !matches!(starts[..], [main] if is_outside_students(&files[main])) {
        return false;
    }
    let parts = selection::parts(&starts, &Vec::from_iter(&files), &[]);
    let used = BTreeSet::from_iter(parts.iter().map(|&it| top(&files[it]))).len();
    used > 1 && used * 2 > BTreeSet::from_iter(files.iter().map(top)).len()
}

/// Whether it is laid out as Maven's projects are, or the unit tests import much of what is at its
/// top. A class of one file for each student may hold the teacher's stub too.
pub fn is_asked_for(items: &[Item], request: &Request) -> bool {
    let is_code =
        |it: &&Item| !it.is_ignored && request.config.language_of(it.name.as_ref()).is_some();
    let code = items.iter().filter(is_code);
    let mut tops: BTreeSet<_> = code.clone().map(|it| it.top().0).collect();
    tops.retain(|it| !it.contains("test") && !is_among(USUAL_NAMES, names::stem(it)));
    let imported = tops.iter().filter(|it| is_named_by_tests(it, request)).count();
    imported > 0 && imported * 2 >= tops.len()
        || code.clone().any(|it| it.name.starts_with("src/main/"))
}

/// By an import, or by its name in a string.
fn is_named_by_tests(top: &str, request: &Request) -> bool {
    let packages = request.problems.iter().flat_map(|it| &it.package);
    packages.flat_map(|it| &it.unit_tests.files).any(|test| {
        let mut modules = test.outline.modules.iter();
        test.outline.quoted.contains(top) && top.contains('.')
            || modules.any(|it| Path::new(it).starts_with(names::stem(top)))
    })
}

fn holds_students_folders(items: &[Item], request: &Request) -> bool {
    let is_work = |it: &&Item| {
        !it.is_ignored
            && (request.config.language_of(it.name.as_ref()).is_some()
                || super::kind::is_archive(it))
    };
    let is_package = |top: &str| items.iter().any(|it| it.top() == (top, Some("__init__.py")));
    let is_problem =
        |top: &str| request.problems.iter().any(|it| it.name.eq_ignore_ascii_case(top));
    let is_folder = |it: &&Item| it.top().1.is_some() || super::kind::is_archive(it);
    let tops: BTreeSet<_> =
        items.iter().filter(is_work).filter(is_folder).map(|it| it.top().0).collect();
    let is_students = |top: &&str| {
        !is_among(USUAL_NAMES, top)
            && !is_package(top)
            && !is_problem(top)
            && !is_named_by_tests(top, request)
    };
    tops.into_iter().filter(is_students).count() > 1
}
