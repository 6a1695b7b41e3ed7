//! Saves a new test: whole or not at all, hidden, in its groups, and checked against the reference.

mod effects;
mod files;
mod groups;
mod placing;
mod table;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::failure::{Blame, Failure};
use crate::base::finding::{Finding, FindingCode};
use crate::base::verdict::Verdict;
use crate::base::{paths, text};
use crate::engine::{
    Answerer, Case, Engine, Job, Needs, Overrides, Selection, Tests, Validation, Validators,
};
use crate::problem::{Data, Package, SETTINGS_FILE, Test};
use crate::record;
pub use files::{Place, put};
use placing::Placed;

/// What `--save` asks for.
#[derive(Clone)]
pub enum Destination {
    /// Among the problem's hidden tests.
    Problem,
    Folder(PathBuf),
}

pub struct NewTest<'a> {
    /// What comes before its number.
    pub prefix: &'a str,
    pub input: &'a [u8],
    /// With none, the problem's reference gives it, if there is one.
    pub answer: Option<&'a [u8]>,
    /// Lends its arguments, exit status and files.
    pub model: &'a Test,
    /// A hunt has tried it, so after Ctrl-C, when nothing can be run, it is still saved.
    pub was_tried: bool,
    /// It is saved because the reference fails it.
    pub exposes_reference: bool,
}

#[derive(Default)]
pub struct Saved {
    pub files: Vec<String>,
    pub answer: Option<Vec<u8>>,
    pub notes: Vec<String>,
    /// What each test is now worth, where the tests share the points.
    pub worth: Option<String>,
}

impl Destination {
    /// Where the tests of `package` go, of `all` the problems that get some.
    pub fn of_problem(
        &self,
        package: Option<&Package>,
        all: &[Arc<Package>],
    ) -> Result<Self, Failure> {
        let refuse = |message: String| Err(Failure::problem(message));
        let Self::Folder(folder) = self else {
            let package = package.ok_or(Failure::problem(
                "there is no problem to save into; name a folder, as in `--save tests`",
            ))?;
            if package.is_of_one_source() {
                return refuse(format!(
                    "{} keeps the tests of {}; add this one there",
                    package.format, package.name
                ));
            }
            return refuse_zip(package).map(|()| Self::Problem);
        };
        if folder.exists() && !folder.is_dir() {
            return refuse(format!("--save needs a folder, but {} is a file", folder.display()));
        }
        let Some(package) = package else { return Ok(self.clone()) };
        // Tests in a folder above their problem would be read as another problem.
        if takes_tests(package) && paths::lies_in(&package.root, folder) {
            return Ok(Self::Problem);
        }
        match all.iter().find(|it| paths::lies_in(folder, &it.root)) {
            _ if all.len() <= 1 => Ok(self.clone()),
            None => Ok(Self::Folder(folder.join(&package.name))),
            Some(owner) => refuse(format!(
                "{} is part of {}, but there are {} problems. Choose that one with -p, or give --save no folder",
                folder.display(),
                owner.name,
                all.len()
            )),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }
}

impl From<Option<PathBuf>> for Destination {
    fn from(folder: Option<PathBuf>) -> Self {
        folder.map_or(Self::Problem, Self::Folder)
    }
}

fn takes_tests(package: &Package) -> bool {
    package.unpacked.is_none() && !package.is_of_one_source()
}

pub fn refuse_zip(package: &Package) -> Result<(), Failure> {
    match package.unpacked {
        Some(_) => Err(Failure::problem("a zip file is never changed; unpack it first")),
        None => Ok(()),
    }
}

/// `destination` is what [`Destination::of_problem`] gave. If this fails, nothing has changed.
pub fn save(
    engine: &Engine,
    package: Option<&Arc<Package>>,
    destination: &Destination,
    test: &NewTest,
    overrides: Overrides,
) -> Result<Saved, Failure> {
    let mut saved = Saved { answer: test.answer.map(<[u8]>::to_vec), ..Saved::default() };
    let folder = destination.folder();
    let is_inside = |it: &&Arc<Package>| {
        takes_tests(it) && folder.is_none_or(|folder| paths::lies_in(folder, &it.root))
    };
    let (mut settings, mut places) = (None, Vec::new());
    if let Some(before) = package.filter(is_inside) {
        let before = engine.with_unit_tests(before)?;
        let test = &NewTest { model: &table::worth_something(&before, test.model), ..*test };
        for fit in groups::fits(engine, &before, test, folder.is_some())? {
            let Some(placed) = placing::find(&before, folder, test, &fit)? else {
                let folder = folder.unwrap_or(Path::new(".")).display();
                saved.notes.push(format!("{} reads no test from {folder}", before.name));
                continue;
            };
            // Only the problem's own validators know a group's constraints.
            let is_constrained =
                !placed.test().constraints.is_empty() && !before.programs.validators.is_empty();
            if is_constrained || !(test.was_tried && engine.cancel().is_cancelled()) {
                check(engine, &before, &placed, test, overrides, &mut saved)?;
            }
            let unjoined = fit.unjoined(&placed.package, placed.index);
            saved.notes.extend(effects::of_test(&placed.package, placed.index, &unjoined));
            saved.worth = effects::worth_of_tests(&before, &placed.package);
            settings = table::for_test(&placed, test.model, &mut saved)?;
            if !unjoined.is_empty() {
                let path = before.root.join(SETTINGS_FILE);
                let old = settings.map_or_else(|| text::read_settings(&path), |it| Ok(it.1))?;
                let name = &placed.test().name;
                settings = Some((path, groups::listing_in(old, &unjoined, name)?));
                saved.notes.push(format!("{SETTINGS_FILE} now lists {name} among a group's tests"));
            }
            places.push(placed.place);
        }
    }
    if places.is_empty() {
        places.push(Place::new(folder.unwrap_or(Path::new(".")), test.prefix));
    }
    if saved.answer.is_none() && package.is_none_or(|it| it.needs_answers()) {
        saved.notes.push(
            "it has no answer, as nothing gave one. Until it has, `judge run` shows its output and does not pass it".into(),
        );
    }
    let write =
        |place: &Place| place.write(test.input, &test.model.companions, saved.answer.as_deref());
    let unfinished = places.iter().map(write).collect::<io::Result<Vec<_>>>()?;
    if let Some((path, text)) = &settings {
        put(&[(path, Data::Bytes(text.as_bytes()))])?;
    }
    let files =
        unfinished.into_iter().map(|it| it.finish()).collect::<io::Result<Vec<_>>>()?.concat();
    saved.files =
        files.iter().map(|it| it.strip_prefix(".").unwrap_or(it).display().to_string()).collect();
    Ok(saved)
}

/// For a record, which still shows an `input` that could not be saved.
pub fn refusal(place: &Path, input: &str, failure: &Failure) -> Finding {
    let message = format!("{} was not saved: {failure}", record::quoted(input));
    Finding { blame: Some(failure.blame), ..FindingCode::NotSaved.at(place, message) }
}

/// Puts the test, as the problem will have it, to the validators and to the reference.
fn check(
    engine: &Engine,
    before: &Arc<Package>,
    placed: &Placed,
    new: &NewTest,
    overrides: Overrides,
    saved: &mut Saved,
) -> Result<(), Failure> {
    let (package, input, mut test) =
        (&placed.package, Data::Bytes(&placed.input), placed.test().clone());
    if package.is_plain() {
        let Test { program_args, files, exit_status, comparison, .. } = new.model.clone();
        test = Test { program_args, files, exit_status, comparison, ..test };
    }
    let validators = Validators::of(engine, package, &package.programs.validators).all_built()?;
    if let Validation::Invalid(by) = validators.check(input, &test)? {
        return Err(Failure::problem(format!("as test {} it is rejected by {by}", test.name)));
    }
    let reference = package.programs.reference.clone().filter(|_| !new.exposes_reference);
    let Some(reference) = reference else { return Ok(()) };
    let needs =
        Needs { new_answers: new.answer.is_none(), skips_time_limit: true, ..Tests::None.into() };
    let selection = Selection { needs, overrides, ..Selection::default() };
    let problem = engine.prepare(before, &selection, &())?.into_ready(needs.tests);
    let job = Job::trusted(&problem.map_err(|it| Failure::problem(it.to_string()))?, reference);
    let (case, who) =
        (Case { input, ..job.problem.extra_case(&test)? }, format!("the reference {}", job.name));
    let Some(answer) = new.answer else {
        let mut answer = Answerer::new(engine, &job)?.answer(case).map_err(|it| it.of(&who))?;
        answer.read_to_end(saved.answer.insert(Vec::new()))?;
        return Ok(());
    };
    let result = match engine.open_trusted(&job) {
        Err(failure) if failure.blame == Blame::MissingTool => {
            saved.notes.push(format!("its answer was not checked, as {who} cannot be run here"));
            return Ok(());
        }
        runner => runner?.judge(Case { answer: Data::Bytes(answer), ..case })?,
    };
    match result.verdict {
        Verdict::Ac => Ok(()),
        verdict => Err(Failure::problem(format!("{who} gets {verdict} on it: {}", result.message))),
    }
}
