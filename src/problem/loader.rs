//! What the loaders of other people's formats share: safe paths into a package, and findings.

use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::{Code, MOST_TESTS, Origin, Package, Reach, Source, TestFile};
use crate::base::finding::{Finding, FindingCode};
use crate::base::paths;
use crate::base::text;
use crate::base::units::{ByteSize, decimal};
use crate::language::config::Config;

pub type Loaded<T> = Result<T, Box<Finding>>;

pub const MOST_POINTS: f64 = 1e9;
const LARGEST_CODE: ByteSize = ByteSize::mib(64);
const MOST_FILES_IN_A_PROGRAM: usize = 10_000;

/// A package's folder. Every path that it gives out has been checked to stay inside.
#[derive(Clone)]
pub struct PackageDir {
    pub root: PathBuf,
    pub real_root: PathBuf,
    /// What its programs may use beyond it.
    pub reach: Box<Reach>,
    /// Set while the files of a program are read.
    links_reach: bool,
    /// Picks out the files and folders that the format counts as absent.
    pub is_absent: fn(&Path) -> bool,
}

impl PackageDir {
    pub fn of(problem: &Package) -> Loaded<Self> {
        let root = problem.root.clone();
        let real_root = paths::real(&root).map_err(|cause| Finding::unreadable(&root, cause))?;
        let reach = Reach::of(problem).into();
        Ok(Self { root, real_root, reach, links_reach: false, is_absent: |_| false })
    }

    /// For the files of programs, which may be links to anywhere in the repository.
    pub fn for_programs(&self) -> Self {
        Self { links_reach: true, ..self.clone() }
    }

    /// Refuses a path that a link takes outside. The path need not exist.
    pub fn confine(&self, path: PathBuf) -> Loaded<PathBuf> {
        let real = paths::destination(&path);
        if real.starts_with(&self.real_root) || self.links_reach && self.reach.holds(&real) {
            return Ok(path);
        }
        Err(outside(&path, "is a link that leads outside the package".to_owned()))
    }

    /// The first of `names` that is there, even as a broken link.
    pub fn find(&self, folder: &Path, names: &[&str]) -> Loaded<Option<PathBuf>> {
        let found = names.iter().map(|name| folder.join(name)).find(|path| is_there(path));
        found.map(|path| self.confine(path)).transpose()
    }

    /// A path as the file `naming` writes it.
    pub fn named(&self, written: &str, naming: &Path) -> Loaded<PathBuf> {
        self.confine(self.named_loosely(written, naming)?)
    }

    /// Like [`Self::named`], but it is yet to be confined.
    pub fn named_loosely(&self, written: &str, naming: &Path) -> Loaded<PathBuf> {
        let relative = PathBuf::from(written.replace('\\', "/"));
        if !relative.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
            return Err(outside(naming, format!("names {written}, which is outside the package")));
        }
        Ok(self.root.join(relative))
    }

    /// The headers among `paths`.
    pub fn headers(&self, paths: &[PathBuf]) -> Loaded<Vec<PathBuf>> {
        let (headers, dir) = (paths.iter().filter(|it| super::is_header(it)), self.for_programs());
        headers.map(|it| dir.confine(it.clone())).collect()
    }

    /// What a folder holds, in byte order, without hidden files and editors' leavings. The entries
    /// themselves are yet to be confined.
    pub fn entries(&self, folder: &Path) -> Loaded<Vec<PathBuf>> {
        if !is_there(folder) {
            return Ok(Vec::new());
        }
        let listing = fs::read_dir(self.confine(folder.to_path_buf())?)
            .and_then(|listing| listing.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listing.map_err(|it| Finding::unreadable(folder, it))?;
        paths.retain(|path| !self.passes_over(path));
        paths.sort();
        Ok(paths)
    }

    /// Each file at or below `folder`: its name from there, and its path.
    pub fn files(&self, folder: &Path) -> Loaded<Vec<(PathBuf, PathBuf)>> {
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for (seen, entry) in walk.filter_entry(|it| !self.passes_over(it.path())).enumerate() {
            if seen > MOST_FILES_IN_A_PROGRAM {
                return Err(too_large(folder, MOST_FILES_IN_A_PROGRAM, "files"));
            }
            let entry = entry.map_err(|it| {
                Finding::unreadable(it.path().unwrap_or(folder), text::walk_failure(&it))
            })?;
            let path = self.confine(entry.path().to_path_buf())?;
            if path.is_file() {
                files.push((path.strip_prefix(folder).unwrap_or(&path).to_path_buf(), path));
            }
        }
        Ok(files)
    }

    fn passes_over(&self, path: &Path) -> bool {
        is_passed_over(path) || (self.is_absent)(path)
    }

    /// What counts as absent in one of the package's folders, other than clutter.
    pub fn absent_in(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(self.root.join(folder)).follow_root_links(false).into_iter();
        let paths = walk.filter_entry(|it| !is_passed_over(it.path())).flatten();
        paths.map(|it| it.into_path()).filter(|path| (self.is_absent)(path))
    }

    /// A program of one file or one folder.
    pub fn code(&self, path: &Path) -> Loaded<Code> {
        self.for_programs().files(path)?;
        Ok(Code {
            path: path.to_path_buf(),
            package: Some(self.root.clone()),
            reach: self.reach.clone(),
            ..Code::default()
        })
    }

    /// One that is not there has the origin `otherwise`.
    pub fn test_file(&self, path: PathBuf, otherwise: Origin) -> Loaded<TestFile> {
        let path = self.confine(path)?;
        if path.is_file() {
            Ok(TestFile::on_disk(path))
        } else if is_there(&path) {
            Err(Finding::unreadable(&path, "it is a broken link or not a plain file").into())
        } else {
            Ok(TestFile { path, origin: otherwise })
        }
    }
}

pub fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn is_passed_over(path: &Path) -> bool {
    paths::is_clutter_or_backup(path) || text::file_name(path).starts_with('-')
}

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|it| it.to_str()).unwrap_or_default()
}

pub fn stem(path: &Path) -> String {
    text::composed(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// Whether something that lies among programs is one, and not a build product or a note.
pub fn is_program(path: &Path) -> bool {
    const OTHERS: &[&str] = &[
        "disabled", "exe", "bin", "out", "o", "hi", "class", "pyc", "dSYM", "md", "txt", "yaml",
        "in", "ans", "pdf", "bak", "swp",
    ];
    !OTHERS.contains(&extension(path))
        && !stem(path).eq_ignore_ascii_case("readme")
        && !super::is_header(path)
        && !text::is_machine_code(path)
}

/// The program that the most hosts can build.
pub fn most_portable<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Option<&'a Source> {
    const BEST_FIRST: &[&str] = &["cpp", "c", "python", "java", "rust", "shell"];
    sources.into_iter().min_by_key(|source| {
        let own =
            source.path().and_then(|it| Config::built_in().language_of(it)).unwrap_or_default();
        BEST_FIRST.iter().position(|it| *it == own).unwrap_or(BEST_FIRST.len())
    })
}

/// Any style of line end becomes LF.
pub fn read(path: &Path) -> Loaded<String> {
    let text = text::read_settings(path).map_err(|cause| Finding::unreadable(path, cause))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// For the comments in a source, whatever its encoding. What cannot be read has none.
pub fn read_code(path: &Path) -> String {
    let bytes = text::read_bytes(path, LARGEST_CODE).unwrap_or_default();
    text::utf8(&bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// The name of a file in a submission's folder; an empty one is none.
pub fn plain_name(name: &str) -> Result<Option<String>, String> {
    if name.contains(['/', '\\', '\0']) || [".", ".."].contains(&name) {
        return Err(format!("{name:?} is not a plain file name"));
    }
    Ok(Some(name.to_owned()).filter(|name| !name.is_empty()))
}

pub fn parse_points(written: &str) -> Result<f64, String> {
    let points = written.trim().parse().ok().filter(|it| (0.0..=MOST_POINTS).contains(it));
    points.ok_or_else(|| format!("{written:?} is not a number of points from 0 to 1e9"))
}

pub fn bad(path: &Path, line: Option<u64>, message: impl Into<String>) -> Box<Finding> {
    FindingCode::BadPackage.at(path, message).at_line(line).into()
}

/// `what` is a noun, such as "a CMS communication task".
pub fn unsupported(path: &Path, line: Option<u64>, what: &str) -> Box<Finding> {
    FindingCode::Unsupported.at(path, format!("{what} cannot be judged")).at_line(line).into()
}

pub fn unknown_key(path: &Path, line: Option<u64>, word: &str) -> Finding {
    FindingCode::UnknownKey.at(path, format!("`{word}` is unknown, and is ignored")).at_line(line)
}

/// For what the package states of a verdict, a score, a checker or a validator, and is not obeyed.
pub fn unread(path: &Path, line: Option<u64>, why: impl Into<String>) -> Finding {
    FindingCode::UnreadRule.at(path, why).at_line(line)
}

fn outside(path: &Path, message: String) -> Box<Finding> {
    FindingCode::OutsidePackage.at(path, message).into()
}

pub fn too_large(path: &Path, most: usize, things: &str) -> Box<Finding> {
    FindingCode::TooLarge.at(path, format!("it has over {most} {things}")).into()
}

pub fn check_test_count(count: usize, path: &Path) -> Loaded<()> {
    if count > MOST_TESTS { Err(too_large(path, MOST_TESTS, "tests")) } else { Ok(()) }
}

/// A warning if the input that would follow a package's last test is there.
pub fn unlisted_input(path: &Path, list: &str) -> Option<Finding> {
    let message = format!("{list} does not list this test, so it is never run");
    path.is_file().then(|| FindingCode::UnusedFile.at(path, message).hint("List it, or remove it."))
}

pub fn missing_input(path: &Path) -> Finding {
    FindingCode::MissingInput.at(path, "this test's input is missing")
}

/// A warning for when accepting every test of `what` gives other than the `stated` score.
pub fn unreachable_score(path: &Path, what: &str, best: f64, stated: f64) -> Option<Finding> {
    let (given, wanted) = (decimal(best, 6), decimal(stated, 6));
    let message = format!("passing all of {what} gives {given} points, not the stated {wanted}");
    let finding = FindingCode::UnreachableScore.at(path, message);
    ((best - stated).abs() > 1e-6).then_some(finding)
}
