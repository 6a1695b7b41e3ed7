//! Decides whose failure it is when a JUnit file names a class or a package that is not there.

use std::path::Path;

use crate::base::failure::Failure;
use crate::problem::Package;

/// Unrelated packages start with these.
const DOMAINS: [&str; 7] = ["com", "org", "net", "edu", "io", "de", "jakarta"];

/// The first part of a name that tells one author's packages from another's.
fn author(name: &str) -> &str {
    name.split('.').find(|it| !DOMAINS.contains(it)).unwrap_or(name)
}

/// What the teacher should do, if `name` is not the student's to supply.
pub fn teachers_slip(
    problem: &Package,
    name: &str,
    is_handed_in: &dyn Fn(&str) -> bool,
    failure: Failure,
) -> Option<Failure> {
    let class = name.split('.').find(|it| it.starts_with(char::is_uppercase));
    // The tests compile with a reference, so they name nothing that it lacks.
    if problem.programs.reference.is_some() || class.is_some_and(is_handed_in) {
        return None;
    }
    let tests = &problem.unit_tests;
    let places = |class: &str| {
        let qualified = name.split_inclusive('.').take_while(|it| !it.starts_with(class));
        let file = format!("{}{class}.java", qualified.collect::<String>().replace('.', "/"));
        let beside_tests = tests.files.iter().flat_map(|it| it.path.ancestors().skip(1));
        let folders = beside_tests.filter(|it| it.starts_with(&problem.root));
        folders.map(|it| it.join(&file)).find(|it| it.is_file())
    };
    if let Some(path) = class.and_then(places) {
        let file: &Path = path.strip_prefix(&problem.root).unwrap_or(&path);
        return Some(failure.staff_hint(format!(
            "If {} is a helper of yours, add it to `files` in problem.toml. If students write it, \
             put a solution in solutions/accepted/.",
            file.display()
        )));
    }
    let packages = tests.files.iter().filter_map(|it| it.outline.package.as_deref());
    let is_students = class == name.split('.').next()
        || packages.chain([tests.module.as_str()]).any(|it| author(it) == author(name))
        || is_handed_in(author(name));
    (!is_students).then(|| {
        failure.staff_hint(format!(
            "If `{name}` is from a library, name its .jar in `libraries` in problem.toml. If \
             students write it, set `module` to its package, or put a solution in \
             solutions/accepted/."
        ))
    })
}
