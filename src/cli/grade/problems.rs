//! Tells the teacher's problems from the tests that students handed in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use crate::base::text;
use crate::cli::Flags;
use crate::cli::session::Session;
use crate::problem::{self, Package};

/// Where the search for problems starts.
pub fn search_folders(flags: &Flags) -> Vec<PathBuf> {
    let named = if flags.problems.is_empty() { vec![".".into()] } else { flags.problems.clone() };
    named.into_iter().flat_map(|path| [path.join("problems"), path]).collect()
}

/// A search from above the class also finds the tests that students handed in. A problem inside
/// the class counts only in a folder that was named for problems.
pub fn teachers_problems(session: &Session, class: &Path) -> anyhow::Result<Vec<Arc<Package>>> {
    let named = search_folders(session.flags).into_iter().filter_map(|it| it.canonicalize().ok());
    let named: Vec<_> = named.filter(|it| it.starts_with(class) && it != class).collect();
    let is_teachers = |problem: &Arc<Package>| {
        let real = problem.home().canonicalize().unwrap_or_default();
        !real.starts_with(class) || named.iter().any(|folder| real.starts_with(folder))
    };
    let problems = session.problems()?;
    if problems.iter().all(is_teachers) {
        return Ok(problems);
    }
    let own: Vec<_> =
        problems.iter().filter(|it| is_teachers(it)).map(|it| it.home().into()).collect();
    ensure!(
        !own.is_empty(),
        "the only problems found lie among the students' work: {}. Name your own with -p",
        text::list(problems.iter().map(|problem| problem.origin.display().to_string()))
    );
    // Found afresh, as a student's namesake changes what a problem is called.
    Ok(problem::discover(&own, session.encoding)?)
}
