//! Reads `assignment.toml`, `decisions.csv` and the marks, and keeps each to its own assignment.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use encoding_rs::Encoding;

use super::claims::{Claims, Gist};
use super::gradebook::{Assignment, Decision, Decisions, Misfit, Policy};
use super::home::Home;
use super::intake::ChosenFile;
use super::vanished::{self, Snapshot};
use super::{identity, marks, unnamed};
use crate::base::message::Remarks;
use crate::base::sheet::Sheet;
use crate::base::text::count;
use crate::base::{paths, text};
use crate::problem::Package;
use crate::record::{Identity, PolicyFiles, Student};

pub const ASSIGNMENT_FILE: &str = "assignment.toml";
pub const DECISIONS_FILE: &str = "decisions.csv";
const MOST_MISTAKES_SHOWN: usize = 10;

/// It is asked only if there are decisions to read.
pub type LazyEncoding<'a> = &'a dyn Fn() -> anyhow::Result<&'static Encoding>;

/// Where to look for a policy, and for which assignment.
pub(super) struct Search<'a> {
    pub named: &'a PolicyFiles,
    pub home: &'a Home,
    pub assignment: &'a Identity,
    /// The results folders whose marks count.
    pub results: &'a [&'a Path],
    /// If their grades are of another assignment, the files that those used.
    pub last_lab: Option<&'a PolicyFiles>,
    /// A file for which it holds may be a student's, so it is read only if it is named.
    pub is_in_class: &'a dyn Fn(&Path) -> bool,
    pub encoding: LazyEncoding<'a>,
    pub remarks: Remarks,
}

/// A policy, and the files that it came from.
#[derive(Default)]
pub struct LoadedPolicy {
    pub policy: Policy,
    pub files: PolicyFiles,
    pub marks: Vec<PathBuf>,
    /// The files as the record is to name them, unless there are none.
    pub to_record: Option<PolicyFiles>,
    /// The folder from which those names start.
    pub home: Option<PathBuf>,
    /// These two are saved with the grades.
    claims: Option<Claims>,
    snapshots: Vec<Snapshot>,
}

/// For a command that takes no decisions: the assignment's file, once it is known to be right.
pub fn assignment_alone(
    named: Option<&Path>,
    problems: &[Arc<Package>],
    remarks: Remarks,
) -> anyhow::Result<Option<PathBuf>> {
    let search = Search {
        named: &PolicyFiles::new(named.map(Path::to_owned), Vec::new()),
        home: &Home::here(),
        assignment: &identity::of_problems(problems),
        results: &[],
        last_lab: None,
        is_in_class: &|_| false,
        encoding: &|| Ok(encoding_rs::UTF_8),
        remarks,
    };
    let files = PolicyFiles::new(search.assignment_file()?, Vec::new());
    let loaded = LoadedPolicy::read(files, search.encoding)?;
    loaded.check_owners(&search)?;
    Ok(loaded.files.assignment)
}

fn read_assignment(path: &Path) -> anyhow::Result<Assignment> {
    let attempt = || anyhow::Ok(Assignment::parse(&text::read_settings(path)?)?);
    attempt().with_context(|| format!("cannot use {}", path.display()))
}

/// With the file's text.
fn read_decisions(path: &Path, encoding: &'static Encoding) -> anyhow::Result<(Decisions, String)> {
    let attempt = || {
        let sheet = Sheet::read(path, encoding)?;
        let (text, mut decisions) = (sheet.text.clone(), Decisions::parse(sheet)?);
        decisions.all_mut().for_each(|row| row.sheet = path.to_owned());
        anyhow::Ok((decisions, text))
    };
    attempt().with_context(|| format!("cannot use {}", path.display()))
}

impl Search<'_> {
    fn assignment_file(&self) -> anyhow::Result<Option<PathBuf>> {
        match &self.named.assignment {
            Some(path) => Ok(Some(path.clone())),
            None => unnamed::find(self.home.used.assignment.as_deref(), ASSIGNMENT_FILE, self),
        }
    }

    fn decisions_files(&self) -> anyhow::Result<Vec<PathBuf>> {
        if self.named.decisions.is_some() {
            return Ok(self.named.all_decisions().map(Path::to_owned).collect());
        }
        let used = &self.home.used;
        let more = used.more_decisions.iter().map(|it| Some(it.as_path()));
        let mut found = Vec::new();
        for earlier in [used.decisions.as_deref()].into_iter().chain(more) {
            found.extend(unnamed::find(earlier, DECISIONS_FILE, self)?);
        }
        unnamed::check_downloads(&found, self)?;
        Ok(found)
    }

    fn is_foreign(&self, row: &Decision) -> bool {
        !row.assignment.is_empty()
            && !self.assignment.shares_a_problem_with(&Identity::of_stamp(&row.assignment))
    }
}

impl LoadedPolicy {
    pub(super) fn find(search: &Search) -> anyhow::Result<Self> {
        let home = search.home;
        let files = PolicyFiles::new(search.assignment_file()?, search.decisions_files()?);
        // An empty file is the way to stop using one.
        let is_in_use = |path: &Path| path.metadata().is_ok_and(|it| it.len() > 0);
        let in_use = files.map(&|path| is_in_use(path).then(|| home.name_of(path)));
        if let Some(path) = in_use.paths().find(|path| path.to_str().is_none()) {
            let name = path.display();
            bail!("the name of {name} is not UTF-8, so it cannot be recorded; rename it");
        }
        let to_record = files.paths().next().map(|_| in_use);
        let mut loaded =
            Self { to_record, home: home.folder.clone(), ..Self::read(files, search.encoding)? };
        loaded.claims = loaded.check_owners(search)?;
        loaded.snapshots.retain(|it| !it.text.is_empty());
        loaded.snapshots.iter_mut().for_each(|it| it.name = home.name_of(&it.name));
        loaded.add_vanished(search);
        loaded.add_marks(search)?;
        loaded.policy.pass_over_own_rubrics();
        Ok(loaded)
    }

    pub(super) fn read(files: PolicyFiles, encoding: LazyEncoding) -> anyhow::Result<Self> {
        let assignment = files.assignment.as_deref().map(read_assignment).transpose()?;
        let mut loaded = Self::default();
        loaded.policy.assignment = assignment.unwrap_or_default();
        for path in files.all_decisions() {
            let (sheet, text) = read_decisions(path, encoding()?)?;
            loaded.policy.sheets.push(sheet);
            loaded.snapshots.push(Snapshot { name: path.into(), text, superseded: None });
        }
        Ok(Self { files, ..loaded })
    }

    /// Refuses another lab's file, unless a flag names it. Gives the claims after this use.
    fn check_owners(&self, search: &Search) -> anyhow::Result<Option<Claims>> {
        let Some(folder) = &search.home.folder else { return Ok(None) };
        let mut claims = Claims::in_folder(folder);
        let rules = self.files.assignment.iter().map(|path| {
            (&**path, ASSIGNMENT_FILE, Gist::of_assignment(&self.policy.assignment), None)
        });
        let sheets = self.files.all_decisions().zip(&self.policy.sheets).map(|(path, sheet)| {
            // A teacher's own column `assignment` has no hashes.
            let stamped =
                sheet.rows.iter().find(|it| it.assignment.contains(':') && search.is_foreign(it));
            (path, DECISIONS_FILE, Gist::of_decisions(sheet), stamped)
        });
        for (path, usual, gist, stamped) in rules.chain(sheets) {
            if !paths::is_same(path, &folder.join(usual)) || (search.is_in_class)(path) {
                continue;
            }
            let is_among = |files: &PolicyFiles| files.paths().any(|it| paths::is_same(it, path));
            let is_last_labs =
                !claims.knows(usual) && !gist.is_empty() && search.last_lab.is_some_and(is_among);
            let owner = (claims.other_owner(usual, &gist, search.assignment))
                .or(stamped.map(|it| text::list(Identity::of_stamp(&it.assignment).names())))
                .or(is_last_labs.then(|| "those of the earlier grades".to_owned()));
            let is_adopted = stamped.is_some()
                && is_among(&search.home.used)
                && claims.knows(usual)
                && claims.other_owner(usual, &gist, search.assignment).is_none();
            if let Some(owner) = owner.filter(|_| !is_among(search.named) && !is_adopted) {
                let (name, kind) = (path.display(), usual.split('.').next().unwrap_or_default());
                bail!(
                    "{name} belongs to other problems ({owner}). To start a new lab, move it away, \
                     or grade in a folder of its own. If it is meant for this lab, pass --{kind} {name}"
                );
            }
            claims.note(usual, gist, search.assignment);
        }
        for gone in [ASSIGNMENT_FILE, DECISIONS_FILE].iter().filter(|it| !folder.join(it).exists())
        {
            claims.note(gone, Gist::default(), search.assignment);
        }
        Ok(Some(claims))
    }

    fn add_vanished(&mut self, search: &Search) {
        let is_kept = search.named.decisions.is_none() && search.last_lab.is_none();
        let mut recalled = Vec::new();
        for results in search.results.iter().filter(|_| is_kept) {
            recalled.extend(vanished::recall(results, &self.snapshots));
        }
        for (snapshot, mut sheet) in recalled {
            if self.snapshots.iter().any(|it| it.text == snapshot.text) {
                continue;
            }
            let path = search.home.folder.clone().unwrap_or_default().join(&snapshot.name);
            let typed = self.files.all_decisions().find(|it| paths::is_same(it, &path));
            sheet.all_mut().for_each(|row| row.sheet = typed.unwrap_or(&path).to_owned());
            self.policy.sheets.push(sheet);
            self.snapshots.push(snapshot);
        }
    }

    fn add_marks(&mut self, search: &Search) -> anyhow::Result<()> {
        let mut found = Vec::new();
        for results in search.results {
            found.extend(marks::files_in(results)?.into_iter().map(|path| (path, false)));
        }
        let near = search.results.iter().copied().chain(search.home.folder.as_deref());
        let strays = near.flat_map(marks::strays_in).filter(|it| !(search.is_in_class)(it));
        found.extend(strays.map(|path| (path, true)));
        for (path, is_stray) in found {
            if self.files.paths().any(|it| paths::is_same(it, &path)) {
                continue;
            }
            let name = path.display();
            let mut sheet = match read_decisions(&path, (search.encoding)()?) {
                Err(_) if !marks::is_named_as_sheet(&path) => {
                    (search.remarks.warn)(&format!(
                        "{name} is not read, since it is no sheet of marks"
                    ));
                    continue;
                }
                read => read?.0,
            };
            let is_plain = |row: &Decision| row.assignment.is_empty();
            ensure!(
                is_stray || search.last_lab.is_none() || !sheet.rows.iter().any(is_plain),
                "{name} belongs to the earlier grades, which are of other problems. To start a new \
                 lab, give it its own --out. If the file is meant for this lab, name it with --decisions"
            );
            let mut foreign = Vec::new();
            for rows in [&mut sheet.rows, &mut sheet.items] {
                foreign.extend(
                    rows.extract_if(.., |it| search.is_foreign(it) || is_stray && is_plain(it)),
                );
            }
            if let Some(first) = foreign.first().filter(|_| !is_stray) {
                let message = format!(
                    "{name} has {} for another assignment ({}), which cannot count here unless \
                     --decisions names the file",
                    count(foreign.len(), "row"),
                    text::list(Identity::of_stamp(&first.assignment).names()),
                );
                (search.remarks.warn)(&message);
                self.policy.passed_over.push(message);
            }
            if !sheet.rows.is_empty() || !sheet.items.is_empty() {
                self.policy.sheets.push(sheet);
                self.marks.push(path);
            }
        }
        Ok(())
    }

    /// Leaves in `results` all that a later command needs to give the same grades.
    pub fn keep_in(&self, results: &Path, remarks: Remarks) -> io::Result<()> {
        if let Some(Err(cause)) = self.claims.as_ref().map(Claims::save) {
            (remarks.warn)(&format!("the next lab cannot be told from this one: {cause}"));
        }
        self.marks.iter().try_for_each(|path| marks::adopt(path, results))?;
        vanished::keep_deleted(results, &self.snapshots, remarks)?;
        vanished::remember(results, &self.snapshots)
    }

    /// Fails if any decision does not fit the class.
    pub fn chosen_files(
        &self,
        students: &[Student],
        problems: &[&str],
    ) -> anyhow::Result<Vec<ChosenFile>> {
        let chosen = self.policy.chosen_files(students, problems);
        let each = chosen.map_err(|misfit| self.complaint(misfit))?.into_iter();
        let each = each.map(|(student, problem, row)| ChosenFile {
            student,
            problem,
            file: row.file.clone().unwrap_or_default(),
            folder: row.sheet.parent().unwrap_or(&row.sheet).to_owned(),
            origin: format!("{}, line {}", row.sheet.display(), row.line),
        });
        Ok(each.collect())
    }

    pub(super) fn complaint(&self, misfit: Misfit) -> anyhow::Error {
        let (path, mistakes) = match misfit {
            Misfit::Assignment(mistake) => {
                (self.files.assignment.clone().unwrap_or_default(), vec![mistake])
            }
            Misfit::Decisions(path, mistakes) => (path, mistakes),
        };
        let mut lines: Vec<_> =
            mistakes.iter().take(MOST_MISTAKES_SHOWN).map(ToString::to_string).collect();
        if mistakes.len() > lines.len() {
            lines.push(format!("and {} more", mistakes.len() - lines.len()));
        }
        anyhow!("cannot use {}: {}", path.display(), lines.join("\n"))
    }
}
