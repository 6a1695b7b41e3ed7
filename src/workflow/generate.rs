//! Writes a problem's generated tests into its folder, or checks those that are there.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::save;
use crate::base::cancel::Interrupted;
use crate::base::failure::Failure;
use crate::base::finding::{Finding, FindingCode};
use crate::base::{paths, store, text};
use crate::engine::{Case, Engine, Needs, Ready, Selection, Tests};
use crate::problem::{Data, Origin, Package, Source, Test};

const LIST_NAME: &str = ".judge-generated.json";
const LIST_FORMAT: u32 = 1;
/// A generator that is seeded by the clock repeats itself within a second.
const CLOCK_TICK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Outcome {
    pub test_count: usize,
    pub written: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
    pub findings: Vec<Finding>,
}

/// The files that this command wrote, which alone it may replace.
#[derive(Serialize, Deserialize)]
struct WrittenFiles {
    format: u32,
    /// By the path from the problem's folder: the BLAKE3 hash of the text.
    files: BTreeMap<PathBuf, String>,
    /// By the path of an input: the hash of its generator's sources and arguments.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    commands: BTreeMap<PathBuf, String>,
}

/// With `only_checks`, nothing is written.
pub fn generate(
    engine: &Engine,
    package: &Arc<Package>,
    selection: &Selection,
    only_checks: bool,
) -> Result<Outcome, Interrupted> {
    let needs = Needs { skips_time_limit: true, ..Tests::Generated.into() };
    let prepared = engine.prepare(package, &selection.needing(needs), &())?;
    let mut outcome = Outcome { findings: prepared.findings, ..Outcome::default() };
    outcome.findings.retain(|it| needs.tests.are_stopped_by(it));
    let Some(problem) = prepared.ready else { return Ok(outcome) };
    outcome.test_count = problem.test_count();
    let found = match only_checks {
        true => check(engine, &problem),
        false => write(engine, &problem, selection.tests.is_empty(), &mut outcome),
    };
    let failed =
        |failure| Finding::of_failure(FindingCode::GenerationFailed, &package.root, failure);
    let found = found.or_else(|failure| failed(failure).map(|it| vec![it]))?;
    outcome.findings.extend(found.into_iter().map(|it| package.locate(it)));
    Ok(outcome)
}

/// Each file of a test, with what it should hold.
fn files_of<'a>(case: &Case<'a>) -> impl Iterator<Item = (&'a Path, Data<'a>)> + use<'a> {
    let files = [(&case.test.input, case.input), (&case.test.answer, case.answer)];
    files
        .into_iter()
        .filter(|(file, _)| file.origin != Origin::Absent)
        .map(|(file, data)| (&*file.path, data))
}

/// `None` if there is no such file.
fn digest_on_disk(package: &Package, path: &Path) -> io::Result<Option<blake3::Hash>> {
    path.symlink_metadata()
        .is_ok()
        .then(|| Data::File { path, binary: package.running.binary }.digest())
        .transpose()
}

fn check(engine: &Engine, problem: &Ready) -> Result<Vec<Finding>, Failure> {
    let (package, cases) = (problem.package(), Vec::from_iter(problem.cases()));
    if !cases.is_empty() {
        std::thread::sleep(CLOCK_TICK);
    }
    let found = engine.in_parallel(&cases, |case| {
        let name = &case.test.name;
        if case.test.generator().is_some()
            && digest_anew(engine, package, case.test)? != Some(case.input.digest()?)
        {
            let message = format!("test {name} comes out differently each time");
            return Ok(Some(FindingCode::NotReproducible.at(&package.root, message)));
        }
        for (path, data) in files_of(case) {
            let made = data.digest()?;
            if digest_on_disk(package, path)?.is_some_and(|stored| stored != made) {
                let message = format!("this is not what is now generated for test {name}");
                return Ok(Some(FindingCode::StaleTest.at(path, message)));
            }
        }
        Ok::<_, Failure>(None)
    });
    found.into_iter().filter_map(Result::transpose).collect()
}

/// The inputs that `judge generate` wrote, and would now write otherwise or remove. A generator is run
/// only if its command has changed, since on another machine it may draw other random numbers.
pub(super) fn outdated(engine: &Engine, problem: &Ready) -> Result<Vec<Finding>, Failure> {
    let package = problem.package();
    let list = WrittenFiles::read(&package.root.join(LIST_NAME))?;
    let (mut commands, mut suspects) =
        (Commands { engine, generators: HashMap::new() }, Vec::new());
    for Case { test, input, .. } in problem.inputs() {
        let name = test.input.path.strip_prefix(&package.root).unwrap_or(&test.input.path);
        if test.input.origin == Origin::OnDisk
            && list.files.contains_key(name)
            && commands.hash_of(test).is_none_or(|it| list.commands.get(name) != Some(&it))
            && let digest = input.digest()?
            && list.has(name, digest)
        {
            suspects.push((test, digest));
        }
    }
    let found = engine.in_parallel(&suspects, |&(test, digest)| {
        let how = match test.origins(true).0 {
            origin if !origin.is_made() => "is no longer listed",
            _ if digest_anew(engine, package, test)? == Some(digest) => return Ok(None),
            _ => "now comes out differently",
        };
        let message = format!("`judge generate` wrote this for test {}, which {how}", test.name);
        Ok::<_, Failure>(Some(FindingCode::StaleTest.at(&test.input.path, message)))
    });
    found.into_iter().filter_map(Result::transpose).collect()
}

/// Of a test's input, whatever the cache and the folder hold.
fn digest_anew(
    engine: &Engine,
    package: &Package,
    test: &Test,
) -> Result<Option<blake3::Hash>, Failure> {
    let (mut again, _) = engine.make_anew(package, &test.name, test.origins(true).0)?;
    let mut copy = tempfile::NamedTempFile::new()?;
    io::copy(&mut again, &mut copy)?;
    Ok(digest_on_disk(package, copy.path())?)
}

struct Commands<'a> {
    engine: &'a Engine,
    generators: HashMap<&'a Source, blake3::Hash>,
}

impl<'a> Commands<'a> {
    /// It is the same on every host. `None` for a test with no generator.
    fn hash_of(&mut self, test: &'a Test) -> Option<String> {
        let (source, attempts) = match test.origins(true).0 {
            Origin::Generator(source, args) => (source, std::slice::from_ref(args)),
            Origin::FileGenerator { source, attempts, .. } => (source, &attempts[..]),
            _ => return None,
        };
        let sources =
            self.generators.entry(source).or_insert_with(|| self.engine.contents_of(source));
        Some(
            blake3::keyed_hash(sources.as_bytes(), &serde_json::to_vec(attempts).ok()?).to_string(),
        )
    }
}

/// After a run that `covers_all` tests, our own files of tests that are no longer listed go.
fn write(
    engine: &Engine,
    problem: &Ready,
    covers_all: bool,
    outcome: &mut Outcome,
) -> Result<Vec<Finding>, Failure> {
    let package = problem.package();
    let list_path = package.root.join(LIST_NAME);
    if problem.test_count() == 0 && !list_path.exists() {
        return Ok(Vec::new());
    }
    save::refuse_zip(package)?;
    let mut list = WrittenFiles::read(&list_path)?;
    let (mut findings, mut unlisted) =
        (Vec::new(), BTreeSet::from_iter(list.files.keys().cloned()));
    let inside = |path: &Path| path.strip_prefix(&package.root).unwrap_or(path).to_owned();
    let mut commands = Commands { engine, generators: HashMap::new() };
    let mut write_all = || {
        for case in problem.cases() {
            let mut files = Vec::new();
            for (path, data) in files_of(&case) {
                unlisted.remove(&inside(path));
                files.push((path, data, data.digest()?, digest_on_disk(package, path)?));
            }
            let mut foreign = files.iter().filter(|(path, _, made, stored)| {
                stored.is_some_and(|it| it != *made && !list.has(&inside(path), it))
            });
            // An input and its answer change together, or not at all.
            if let Some((path, ..)) = foreign.next() {
                let message = format!(
                    "`judge generate` did not write this, so test {} is left as it is",
                    case.test.name
                );
                findings.push(
                    FindingCode::StaleTest
                        .at(path, message)
                        .hint("Delete the file, or take the test off the list."),
                );
                continue;
            }
            let changed = files.iter().filter(|(_, _, made, stored)| *stored != Some(*made));
            let changed: Vec<_> = changed.map(|(path, data, ..)| (*path, *data)).collect();
            save::put(&changed)?;
            outcome.written.extend(changed.iter().map(|(path, _)| path.to_path_buf()));
            for (path, _, made, stored) in files {
                // A run that was killed may have written the file and not the list.
                if stored != Some(made) || list.files.contains_key(&inside(path)) {
                    list.files.insert(inside(path), made.to_string());
                }
            }
            let input = inside(&case.test.input.path);
            let command = commands.hash_of(case.test).filter(|_| list.files.contains_key(&input));
            list.commands.extend(command.map(|it| (input, it)));
        }
        for name in unlisted.iter().filter(|_| covers_all) {
            let path = package.root.join(name);
            // The list is in the repository, so it could name any path.
            let is_inside = paths::lies_in(&path, &package.root);
            if is_inside && digest_on_disk(package, &path)?.is_some_and(|it| list.has(name, it)) {
                std::fs::remove_file(&path)?;
                outcome.removed.push(path);
            }
            list.files.remove(name);
            list.commands.remove(name);
        }
        Ok::<_, io::Error>(())
    };
    let done = write_all();
    if !list.files.is_empty() || list_path.exists() {
        store::refresh(
            &list_path,
            &[serde_json::to_vec_pretty(&list).map_err(io::Error::from)?, vec![b'\n']].concat(),
        )?;
    }
    Ok(done.map(|()| findings)?)
}

impl WrittenFiles {
    fn read(path: &Path) -> Result<Self, Failure> {
        if !path.exists() {
            return Ok(Self {
                format: LIST_FORMAT,
                files: BTreeMap::new(),
                commands: BTreeMap::new(),
            });
        }
        let list = serde_json::from_str(&text::read_settings(path)?).ok();
        list.filter(|it: &Self| it.format == LIST_FORMAT).ok_or_else(|| {
            Failure::problem(format!("{LIST_NAME} is damaged or from a later release. Delete it, and the tests that it lists"))
        })
    }

    fn has(&self, name: &Path, digest: blake3::Hash) -> bool {
        self.files.get(name).is_some_and(|known| *known == digest.to_string())
    }
}
