//! The file that the teacher chose for a problem: one of the student's, or one from outside the class.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use super::attempts::Attempt;
use super::names::Names;
use super::{Item, kind, listing, select};
use crate::base::paths;
use crate::base::text;

/// The `file` of a decision.
#[derive(Clone, Debug)]
pub struct ChosenFile {
    /// By position, as is the problem.
    pub student: usize,
    /// `None` for whichever problems the file's name or an archive's contents are for.
    pub problem: Option<usize>,
    /// One of the student's files, or else a path inside `folder`.
    pub file: String,
    pub folder: PathBuf,
    /// Where it was written, for errors, such as `decisions.csv, line 4`.
    pub origin: String,
}

/// The name by which a decision chooses `item`: the student's own, unless another file has it too.
pub fn name_for(item: &Item, all: &[Item]) -> String {
    let is_unique = all.iter().filter(|it| it.name == item.name).count() == 1;
    if is_unique && item.shown.ends_with(&item.name) { &item.name } else { &item.shown }.clone()
}

/// The files from which the chosen program is built. Unless an archive or a folder was
/// chosen, the first is its main file. `archives` are the student's, and `own` holds their contents.
pub fn files(
    chosen: &ChosenFile,
    own: &[Item],
    archives: &[Item],
    names: &Names,
) -> anyhow::Result<Vec<Item>> {
    let written = text::composed(chosen.file.trim()).replace('\\', "/");
    let all: Vec<_> = own.iter().chain(archives).collect();
    let Some(found) = among(&written, &all)?.cloned() else {
        let listed = || text::list(all.iter().map(|it| &it.shown));
        return outside(chosen, &written, own, names).with_context(|| match all.len() {
            0 => "the student handed in no file".to_owned(),
            _ => format!("it is none of the student's files ({})", listed()),
        });
    };
    ensure!(found.obstacle.is_none() || found.is_set_aside, "{}", found.complaint());
    let is_beside = |it: &Item| {
        it.attempt == found.attempt || matches!(it.attempt, Some(Attempt::Upload { .. }))
    };
    let beside = own.iter().filter(|it| is_beside(it) && it.shown != found.shown);
    let (aside, current): (Vec<_>, Vec<_>) = beside.partition(|it| it.is_set_aside);
    with_parts(&found, chosen, current.into_iter().chain(aside), names)
}

/// Each test narrows down what the earlier ones found, until one file is left.
fn among<'a>(written: &str, items: &[&'a Item]) -> anyhow::Result<Option<&'a Item>> {
    let ends_with = |path: &str, marks: &[char]| {
        path.strip_suffix(written).is_some_and(|rest| rest.is_empty() || rest.ends_with(marks))
    };
    // An LMS may join its prefix to the name with `_` or ` - `, or a repair may have changed it.
    let is_original =
        |it: &Item| !it.shown.ends_with(&it.name) && ends_with(&it.shown, &['_', ' ']);
    let tests: [&dyn Fn(&Item) -> bool; 5] = [
        &|it| it.shown == written,
        &|it| it.name == written,
        &|it| ends_with(&it.shown, &['/']) || ends_with(&it.name, &['/']),
        &is_original,
        &|it| text::folded(it.file_name()) == text::folded(written),
    ];
    let mut fitting: Vec<&Item> = Vec::new();
    for test in tests {
        let from = if fitting.is_empty() { items } else { &fitting };
        let mut narrowed: Vec<_> = from.iter().copied().filter(|it| test(it)).collect();
        if narrowed.iter().any(|it| !it.is_set_aside) {
            narrowed.retain(|it| !it.is_set_aside);
        }
        match narrowed[..] {
            [] => {}
            [only] => return Ok(Some(only)),
            _ => fitting = narrowed,
        }
    }
    if !fitting.is_empty() {
        bail!(
            "it could be any of {}. Give the whole name",
            text::list(fitting.iter().map(|it| &it.shown))
        );
    }
    Ok(None)
}

fn outside(
    chosen: &ChosenFile,
    written: &str,
    own: &[Item],
    names: &Names,
) -> anyhow::Result<Vec<Item>> {
    let folder = paths::real(chosen.folder.as_ref())?;
    let path = paths::real(&folder.join(written)).ok();
    let path = path.filter(|it| it.starts_with(&folder) && *it != folder);
    let path =
        path.with_context(|| format!("there is no such file inside {}", folder.display()))?;
    let note = "it came from outside the class".to_owned();
    if path.is_dir() {
        let inside = listing::of_folder(&path, &[]).into_iter();
        let files = inside.filter(|it| !it.is_ignored && !it.name.ends_with('/')).map(|it| Item {
            shown: format!("{}/{}", written.trim_end_matches('/'), it.shown),
            problem: chosen.problem,
            ..it
        });
        return Ok(files.collect());
    }
    ensure!(path.is_file(), "it is not a plain file");
    // It takes its place among the student's other files, whose parts it may use.
    let current = || own.iter().filter(|it| it.obstacle.is_none());
    let shallowest = current().min_by_key(|it| it.folders().count());
    let beside = shallowest.and_then(|it| it.name.strip_suffix(it.file_name())).unwrap_or_default();
    let name = format!("{beside}{}", text::file_name(&path));
    let item = Item { shown: written.to_owned(), name, path, notes: vec![note], ..Item::default() };
    with_parts(&item, chosen, current(), names)
}

fn with_parts<'a>(
    main: &Item,
    chosen: &ChosenFile,
    others: impl Iterator<Item = &'a Item>,
    names: &Names,
) -> anyhow::Result<Vec<Item>> {
    let restored = |item: &Item| {
        let obstacle = item.obstacle.clone().filter(|_| !item.is_set_aside);
        Item { obstacle, is_set_aside: false, ..item.clone() }
    };
    let main = Item { problem: chosen.problem.or(main.problem), ..restored(main) };
    if kind::is_archive(&main) {
        return Ok(vec![main]);
    }
    let [problem] = select::problems_of(&main, names)[..] else {
        bail!("its name does not tell which problem it is for; name the problem in that row");
    };
    let main = Item { is_chosen: true, problem: Some(problem), ..main };
    Ok([main].into_iter().chain(others.map(restored)).collect())
}
