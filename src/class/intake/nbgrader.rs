//! nbgrader's `submitted/STUDENT/ASSIGNMENT/`, where `timestamp.txt` tells when the work came.

use std::collections::HashSet;

use super::names::Names;
use super::{Bundle, Item, Request, lms};
use crate::base::{paths, text};
use crate::class::moment;
use crate::language::config::Framework;

const TIME_FILE: &str = "timestamp.txt";

fn is_named_so(request: &Request) -> bool {
    text::file_name(&paths::destination(request.class)) == "submitted"
}

fn has_notebook_tests(request: &Request) -> bool {
    let mut packages = request.problems.iter().filter_map(|it| it.package.as_deref());
    packages.any(|it| it.unit_tests.frameworks().contains(&Framework::Nbgrader))
}

/// Then each folder in the class is a student's, even if there is only one.
pub(super) fn is_class(request: &Request) -> bool {
    is_named_so(request) && has_notebook_tests(request)
}

/// In a class with a folder for each student, leaves out other assignments and reads the times.
pub(super) fn settle(bundles: &mut [Bundle], request: &Request, names: &Names) {
    let packages = || request.problems.iter().filter_map(|it| it.package.as_deref());
    let is_named_so = is_named_so(request);
    if !is_named_so && !has_notebook_tests(request) {
        return;
    }
    let folders = packages().map(|it| text::file_name(&paths::destination(&it.root)));
    let folders: HashSet<_> = folders.collect();
    let is_meant = |item: &Item| match item.top() {
        (folder, Some(_)) => names.exactly(folder).is_some() || folders.contains(folder),
        _ => false,
    };
    let is_time = |item: &Item| item.top().1 == Some(TIME_FILE);
    let is_by_assignment = bundles.iter().flat_map(|it| &it.items).any(is_meant);
    for Bundle { owner, items } in bundles {
        let timed = items.iter().filter(|it| is_time(it)).map(|it| it.top().0.to_owned());
        let timed: HashSet<_> = timed.collect();
        let is_assignment = |item: &Item| match item.top() {
            (folder, Some(_)) => is_named_so || timed.contains(folder),
            _ => false,
        };
        items.retain(|it| !is_by_assignment || is_meant(it) || !is_assignment(it));
        for written in items.iter().filter(|it| is_time(it)).filter_map(lms::text_of) {
            // nbgrader takes a time without a zone as UTC.
            let written = written.trim();
            let is_bare = written.matches('-').count() == 2
                && written.chars().all(|c| c.is_ascii_digit() || "-:. T".contains(c));
            let (time, unread) =
                moment::read_or_keep(&format!("{written}{}", if is_bare { " UTC" } else { "" }));
            let student = &mut owner.student;
            student.handed_in = student.handed_in.max(time);
            student.unread_time = student.unread_time.take().or(unread);
        }
        items.retain(|it| !is_time(it));
    }
}
