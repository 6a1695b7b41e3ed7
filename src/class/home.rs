//! The folder in which a class was graded. Its results take their assignment and decisions from
//! there, wherever a later command runs, since every lab has files of the same names.

use std::path::{Path, PathBuf};

use super::gradebook::Gradebook;
use super::policy::{LazyEncoding, LoadedPolicy, Search};
use crate::base::message::Remarks;
use crate::base::paths;
use crate::record::{PolicyFiles, ResultsFolder, stored};

pub struct Home {
    /// Its real path, if it is known.
    pub folder: Option<PathBuf>,
    /// The files that the earlier grades used, by their paths from the current folder.
    pub used: PolicyFiles,
    /// Those may be another lab's, so the teacher must name them.
    pub is_doubtful: bool,
    /// A new file in the current folder is meant for these results.
    pub is_near: bool,
}

fn current_folder() -> PathBuf {
    paths::destination(".".as_ref())
}

impl Home {
    /// That of a first grading.
    pub fn here() -> Self {
        let folder = Some(current_folder());
        Self { folder, used: PolicyFiles::default(), is_doubtful: false, is_near: true }
    }

    /// `recorded` are the files that the record at `results` names.
    pub fn of(results: &Path, recorded: &PolicyFiles, encoding: LazyEncoding) -> Self {
        let (file, here) = (paths::destination(&stored::file_of(results)), current_folder());
        let place = file.parent().unwrap_or(&file);
        let is_in_folder = file.ends_with(stored::FILE_NAME) && ResultsFolder::is_at(place);
        let has_relative = recorded.paths().any(Path::is_relative);
        let fits =
            |home: &PathBuf| home.is_dir() && recorded.paths().all(|path| home.join(path).exists());
        let origin = ResultsFolder::origin(place).filter(|_| is_in_folder);
        let original = origin.as_ref().map(|[_, home]| home.clone()).filter(fits);
        let carried = origin.as_ref().and_then(|[then, home]| carry(home, then, place));
        let carried = carried.filter(fits);
        let above = place.ancestors().map(Path::to_owned).find(|it| has_relative && fits(it));

        let certain = match (&original, &carried, &above) {
            // Unless the results are still in their old place, they may have moved into another lab.
            (Some(_), Some(_), _) => {
                carried.clone().filter(|_| origin.is_some_and(|it| it[0].exists()))
            }
            (None, Some(_), _) => carried.clone(),
            (Some(home), None, _) | (None, None, Some(home)) => {
                (*home == here).then(|| here.clone())
            }
            (None, None, None) => {
                (place.starts_with(&here) || !has_relative && !is_in_folder).then(|| here.clone())
            }
        };
        let used_in = |home: &Path| {
            let from_here = home.strip_prefix(&here).unwrap_or(home);
            recorded.map(&|path| Some(from_here.join(path)))
        };
        let folder = certain.or_else(|| {
            let mut possible =
                [original, carried, above.or(Some(here.clone()))].into_iter().flatten();
            possible.find(|home| has_relative && gives_same_totals(&file, &used_in(home), encoding))
        });
        Self {
            used: used_in(folder.as_ref().unwrap_or(&here)),
            is_doubtful: has_relative && folder.is_none(),
            is_near: place.starts_with(&here)
                && folder.as_ref().is_some_and(|it| here.starts_with(it)),
            folder,
        }
    }

    /// If neither the command nor any of `sources` is in it, another lab may be reusing the folder.
    pub fn for_regrading<'a>(self, mut sources: impl Iterator<Item = &'a Path>) -> Self {
        let is_left = |home: &PathBuf| {
            !current_folder().starts_with(home) && !sources.any(|it| paths::lies_in(it, home))
        };
        match self.folder.as_ref().is_some_and(is_left) {
            true => Self { used: self.used, is_doubtful: true, ..Self::here() },
            false => self,
        }
    }

    /// How a record names the file at `path`.
    pub fn name_of(&self, path: &Path) -> PathBuf {
        let typed = current_folder().join(path);
        let real = paths::real_place(path).unwrap_or_else(|_| typed.clone());
        let inside = |whole: &PathBuf| Some(whole.strip_prefix(self.folder.as_ref()?).ok()?.into());
        inside(&typed).or_else(|| inside(&real)).unwrap_or(real)
    }
}

/// Where `home` is if it moved together with the results, which went from `then` to `now`.
fn carry(home: &Path, then: &Path, now: &Path) -> Option<PathBuf> {
    let shared = home.ancestors().find(|it| then.starts_with(it))?;
    let below = then.strip_prefix(shared).ok().filter(|it| now.ends_with(it))?;
    Some(now.ancestors().nth(below.iter().count())?.join(home.strip_prefix(shared).ok()?))
}

/// Where the places of files leave doubt, this shows that they are the ones that were used.
fn gives_same_totals(results: &Path, files: &PolicyFiles, encoding: LazyEncoding) -> bool {
    let compare = || {
        let record = stored::read(results).ok()?;
        let used = files.clone();
        let loaded = LoadedPolicy::find(&Search {
            named: files,
            home: &Home { folder: None, used, is_doubtful: true, is_near: false },
            assignment: &record.identity(),
            results: results.parent().as_slice(),
            last_lab: None,
            is_in_class: &|it| !files.paths().any(|own| own == it),
            encoding,
            remarks: Remarks { note: |_| (), warn: |_| () },
        })
        .ok()?;
        let now = Gradebook::new(&record, &loaded.policy).ok()?.rows.into_iter().map(|it| it.total);
        Some(now.eq(stored::grading(results)?.students.iter().map(|it| it.total)))
    };
    compare() == Some(true)
}
