//! A folder of inputs and answers, under any of the usual names.

mod companions;
mod naming;
mod solutions;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::loader::Loaded;
use super::{MOST_TESTS, Origin, Package, Test, TestFile, discover, settings};
use crate::base::finding::{Finding, FindingCode, Severity};
use crate::base::order::Order;
use crate::base::paths::is_clutter;
use crate::base::text;
pub use companions::UNFINISHED_EXTENSION;
pub use companions::unread_settings;
use naming::{Kind, Naming};
pub use solutions::{holds_solutions, load as load_solutions, programs_in};

pub const FORMAT: &str = "plain";
/// Their names are left out of their tests' names.
const TEST_FOLDERS: &[&str] = &["samples", "sample", "tests", "test", "data", "testcases"];
const MOST_FILES: usize = 4 * MOST_TESTS;

/// What a folder holds, seen as a problem.
#[derive(Default)]
pub struct Scan {
    /// By test folder, then by key.
    pairs: BTreeMap<(String, String), Vec<Found>>,
    /// Each test's `.args`, `.exit` and `.files`, by the same key, with the naming of its input.
    companions: BTreeMap<(String, String), Vec<Found>>,
    /// With the test folder and the path from there.
    bare_numbers: Vec<(String, String, PathBuf)>,
    files_seen: usize,
    /// Broken links, pipes and their like.
    odd_files: HashSet<PathBuf>,
    pub test_folders: Vec<PathBuf>,
    /// Folders that may hold further problems.
    pub other_folders: Vec<PathBuf>,
}

struct Found {
    path: PathBuf,
    naming: Naming,
}

pub fn scan(folder: &Path) -> Loaded<Scan> {
    let mut scan = Scan::default();
    let unreadable = |cause| Finding::unreadable(folder, cause);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let (path, kind) = (entry.path(), entry.file_type().map_err(unreadable)?);
        let name = text::file_name(&path);
        if is_clutter(&path) {
            continue;
        }
        if !(kind.is_dir() || kind.is_symlink() && path.is_dir()) {
            scan.odd_files.extend((!kind.is_file() && !path.is_file()).then(|| path.clone()));
            scan.add_file("", &name, path)?;
        } else if let Some(naming) = companions::classify(&name, true) {
            scan.add_companion("", Found { path, naming });
        } else if TEST_FOLDERS.contains(&name.to_lowercase().as_str()) {
            scan.add_folder(&path, &path, &name)?;
            scan.test_folders.push(path);
        } else if naming::kind_of_word(&name).is_some() || is_folder_of_one_test(&name) {
            scan.add_folder(&path, folder, "")?;
            scan.test_folders.push(path);
        } else {
            scan.other_folders.push(path);
        }
    }
    scan.adopt_bare_numbers();
    Ok(scan)
}

/// `test_1` or `case2`, but not `1981`, which is a problem.
fn is_folder_of_one_test(name: &str) -> bool {
    let name = name.to_lowercase();
    let rest = ["testcase", "test", "case"].iter().find_map(|prefix| name.strip_prefix(prefix));
    rest.is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphabetic()))
}

impl Scan {
    /// Answers alone do not make a problem, as any build leaves an `out` or an `output.txt`.
    pub fn is_problem(&self) -> bool {
        let files =
            || self.pairs.iter().flat_map(|(key, files)| files.iter().map(move |file| (key, file)));
        files().filter(|(_, file)| file.naming.kind != Kind::LastResort).any(
            |((test_folder, key), file)| {
                file.naming.kind == Kind::Input
                    || self.companions.contains_key(&(test_folder.clone(), key.clone()))
                    || !test_folder.is_empty() && key.ends_with(|c: char| c.is_ascii_digit())
            },
        )
    }

    fn add_folder(&mut self, folder: &Path, base: &Path, test_folder: &str) -> Loaded<()> {
        let mut walk = WalkDir::new(folder).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            let (path, kind) = match entry {
                Ok(entry) => {
                    let kind = entry.file_type();
                    (entry.into_path(), Some(kind))
                }
                Err(error) => match error.path() {
                    // A broken link is reported if it turns out to be a test.
                    Some(path) if path.is_symlink() => (path.to_path_buf(), None),
                    path => {
                        let cause = text::walk_failure(&error);
                        return Err(Finding::unreadable(path.unwrap_or(folder), cause).into());
                    }
                },
            };
            let relative =
                text::composed(&path.strip_prefix(base).unwrap_or(&path).to_string_lossy());
            if !kind.is_some_and(|it| it.is_dir()) {
                self.odd_files.extend((!kind.is_some_and(|it| it.is_file())).then(|| path.clone()));
                self.add_file(test_folder, &relative, path)?;
            } else if is_clutter(&path) {
                walk.skip_current_dir();
            } else if let Some(naming) = companions::classify(&relative, true) {
                self.add_companion(test_folder, Found { path, naming });
                walk.skip_current_dir();
            } else if discover::is_marked(&path) {
                self.other_folders.push(path);
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    fn add_file(&mut self, test_folder: &str, relative: &str, path: PathBuf) -> Loaded<()> {
        self.files_seen += 1;
        if self.files_seen > MOST_FILES {
            let finding =
                FindingCode::TooLarge.at(&path, format!("is among over {MOST_FILES} files"));
            return Err(finding
                .hint("Split the problem, or name a smaller folder with -p.")
                .into());
        }
        if let Some(naming) = companions::classify(relative, false) {
            self.add_companion(test_folder, Found { path, naming });
            return Ok(());
        }
        let Some(naming) = naming::classify(relative) else {
            if text::file_name(&path).bytes().all(|byte| byte.is_ascii_digit()) {
                self.bare_numbers.push((test_folder.to_owned(), relative.to_owned(), path));
            }
            return Ok(());
        };
        // Compilers write beside the sources, or wherever they are run as `a.out`.
        let may_be_built = test_folder.is_empty() || path.ends_with("a.out");
        if naming.kind == Kind::Output && may_be_built && text::is_machine_code(&path) {
            return Ok(());
        }
        self.insert(test_folder, Found { path, naming });
        Ok(())
    }

    fn add_companion(&mut self, test_folder: &str, found: Found) {
        let key = (test_folder.to_owned(), found.naming.key.clone());
        // Beside the sources, a `cargo.args` with no input and no answer is some tool's.
        if !test_folder.is_empty() || key.1.contains(|c: char| c.is_ascii_digit()) {
            self.pairs.entry(key.clone()).or_default();
        }
        self.companions.entry(key).or_default().push(found);
    }

    fn insert(&mut self, test_folder: &str, found: Found) {
        let key = (test_folder.to_owned(), found.naming.key.clone());
        self.pairs.entry(key).or_default().push(found);
    }

    /// Polygon's inputs are bare numbers, which are taken for inputs only beside its `.a` answers.
    fn adopt_bare_numbers(&mut self) {
        let answers = self.pairs.values().flatten().map(|file| &file.path);
        let folders: HashSet<_> = (answers
            .filter(|path| path.extension().is_some_and(|it| it == "a")))
        .map(|path| path.with_file_name(""))
        .collect();
        for (test_folder, name, path) in std::mem::take(&mut self.bare_numbers) {
            if folders.contains(&path.with_file_name("")) {
                let naming = Naming {
                    kind: Kind::Input,
                    key: name.clone(),
                    answer: format!("{name}.a"),
                    name,
                };
                self.insert(&test_folder, Found { path, naming });
            }
        }
    }
}

/// With `is_marked`, the tests in any of its folders are its own.
pub fn load(problem: &mut Package, mut scan: Scan, is_marked: bool) -> Loaded<()> {
    problem.format = FORMAT;
    if is_marked {
        for folder in std::mem::take(&mut scan.other_folders) {
            if !holds_solutions(&folder) {
                scan.add_folder(&folder, &problem.root, "")?;
            }
        }
        scan.adopt_bare_numbers();
    }
    let (mut tests, data) = (Vec::new(), settings::data_files(&problem.root));
    let is_test = |file: &Found| !data.iter().any(|path| file.path.starts_with(path));
    let described = settings::described_tests(&problem.root);
    for (place, mut files) in scan.pairs {
        let mut own = scan.companions.remove(&place).unwrap_or_default();
        let (test_folder, key) = place;
        own.retain(is_test);
        files.retain(is_test);
        files.order_by(|a, b| (a.naming.kind, &a.path).cmp(&(b.naming.kind, &b.path)));
        // A table stands in for the input of its test, as a companion does.
        let answer = files.first().filter(|it| it.naming.kind != Kind::Input);
        let table = answer.filter(|it| described.contains(&it.naming.name)).map(|it| Found {
            path: problem.root.join(settings::FILE_NAME),
            naming: it.naming.clone(),
        });
        if let Some(mut test) = pair(
            problem,
            &scan.odd_files,
            &test_folder,
            &key,
            &files,
            own.first().or(table.as_ref()),
        ) {
            companions::apply(problem, &mut test, own.into_iter().map(|it| it.path).collect());
            tests.push((test_folder, test));
        }
    }
    let mut names = HashSet::new();
    if !tests.iter().all(|(_, test)| names.insert(test.name.clone())) {
        for (test_folder, test) in tests.iter_mut().filter(|(folder, _)| !folder.is_empty()) {
            test.name = format!("{test_folder}/{}", test.name);
        }
    }
    let is_among_samples = |folder: &str, test: &Test| {
        is_sample(folder) || test.name.rsplit_once('/').is_some_and(|(inner, _)| is_sample(inner))
    };
    tests.order_by(|(a_folder, a), (b_folder, b)| {
        (is_among_samples(b_folder, b).cmp(&is_among_samples(a_folder, a)))
            .then_with(|| text::natural_order(&a.name, &b.name))
    });
    problem.tests = tests.into_iter().map(|(_, test)| test).collect();
    solutions::load(problem)
}

/// Whether some file in or near `folder` is named like a test's answer.
pub fn holds_answers(folder: &Path) -> bool {
    WalkDir::new(folder).max_depth(4).into_iter().flatten().any(|entry| {
        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let naming = naming::classify(&relative.to_string_lossy());
        !entry.file_type().is_dir()
            && naming.is_some_and(|it| matches!(it.kind, Kind::Answer | Kind::Output))
    })
}

/// Nothing below a folder that is called hidden is a sample, whatever its own name.
pub(super) fn is_sample(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut above = name.rsplit_once('/').unwrap_or_default().0.split(|c: char| !c.is_alphabetic());
    name.split('/').any(|part| part.starts_with("sample") || part.contains(".dummy"))
        && !above.any(|word| ["hidden", "secret", "private"].contains(&word))
}

/// Makes a test of the files that share a key, which come inputs first. With a `companion`,
/// it needs no input.
fn pair(
    problem: &mut Package,
    odd_files: &HashSet<PathBuf>,
    test_folder: &str,
    key: &str,
    files: &[Found],
    companion: Option<&Found>,
) -> Option<Test> {
    let (inputs, answers) =
        files.split_at(files.partition_point(|file| file.naming.kind == Kind::Input));
    let usual = answers.partition_point(|file| file.naming.kind != Kind::LastResort);
    let answers = if usual > 0 || inputs.is_empty() { &answers[..usual] } else { answers };
    let Some(input) = inputs.first().or(companion) else {
        let stray = &answers.first()?.path;
        // Beside the sources, one without a number is more likely some program's output.
        let is_surely_a_test =
            !test_folder.is_empty() || key.contains(|c: char| c.is_ascii_digit());
        let level = if is_surely_a_test { Severity::Error } else { Severity::Warning };
        let finding =
            FindingCode::MissingInput.at(stray, "this looks like an answer, but it has no input");
        problem.report(Finding { level, ..finding.hint("Add its input, or remove it.") });
        return None;
    };
    for rivals in [inputs, answers] {
        if let [first, second, ..] = rivals
            && first.naming.kind == second.naming.kind
        {
            let message = format!("{} could play the same part", text::file_name(&second.path));
            let finding = FindingCode::AmbiguousTest.at(&first.path, message);
            problem.report(finding);
        }
    }
    for file in [inputs.first(), answers.first()]
        .into_iter()
        .flatten()
        .filter(|it| odd_files.contains(&it.path))
    {
        problem.report(Finding::unreadable(&file.path, "it is a broken link or not a plain file"));
    }
    let answer = answers.first().map_or_else(
        || {
            let path = problem.root.join(test_folder).join(&input.naming.answer);
            TestFile { path, origin: Origin::Missing }
        },
        |answer| TestFile::on_disk(answer.path.clone()),
    );
    Some(Test {
        name: input.naming.name.clone(),
        input: TestFile {
            path: input.path.clone(),
            origin: if inputs.is_empty() { Origin::Absent } else { Origin::OnDisk },
        },
        answer,
        visible: is_sample(&format!("{test_folder}/{}", input.naming.name)),
        ..Test::default()
    })
}
