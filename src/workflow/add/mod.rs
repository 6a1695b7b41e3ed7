//! Adds a test to a problem's folder, and says what that does to its points.

mod effects;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::paths;
use crate::base::text;
use crate::problem::{Origin, Package};
pub use effects::{check, worth_of_tests};

pub struct NewTest<'a> {
    pub input: &'a [u8],
    pub answer: Option<&'a [u8]>,
    /// The arguments, exit status and files of the test that it was modelled on.
    pub companions: &'a [PathBuf],
}

/// Where new tests go, and what they are called.
pub struct Place {
    pub folder: PathBuf,
    /// What comes before a test's number.
    pub prefix: String,
    answer_extension: &'static str,
}

impl Place {
    /// An ICPC package takes only `.ans` for an answer.
    pub fn new(folder: &Path, prefix: &str, package: &Package) -> Self {
        let is_ans = |path: &Path| path.extension().is_some_and(|it| it == "ans");
        let has_only_ans =
            !package.tests.is_empty() && package.tests.iter().all(|it| is_ans(&it.answer.path));
        let needs_ans =
            has_only_ans && !package.is_plain() && paths::lies_in(folder, &package.root);
        Self {
            folder: folder.into(),
            prefix: prefix.into(),
            answer_extension: if needs_ans { "ans" } else { "out" },
        }
    }

    /// Beside the problem's last test.
    pub fn among_tests(package: &Package, prefix: &str) -> Self {
        let last = package
            .tests
            .iter()
            .rfind(|test| test.unit.is_none() && test.input.origin != Origin::Absent);
        let is_beside_its_answer = |input: &Path, answer: &Path| {
            input.with_extension("") == answer.with_extension("")
                && input.starts_with(&package.root)
        };
        let own = last.filter(|it| is_beside_its_answer(&it.input.path, &it.answer.path));
        let folder = own.and_then(|it| it.input.path.parent()).map(Path::to_owned);
        let folder = match folder.unwrap_or_else(|| package.root.join("tests")) {
            samples if samples.ends_with("data/sample") && !package.is_plain() => {
                samples.with_file_name("secret")
            }
            other => other,
        };
        Self::new(&folder, prefix, package)
    }

    /// Writes the test under the first number that no file in the folder bears. Its input comes first.
    pub fn save(&self, test: &NewTest) -> io::Result<Vec<PathBuf>> {
        fs::create_dir_all(&self.folder)?;
        // A stray `stress-1.ans` would pair with a new input just as well.
        let stem =
            |entry: fs::DirEntry| text::folded(&text::file_name(&entry.path().with_extension("")));
        let taken: HashSet<_> = fs::read_dir(&self.folder)?.flatten().map(stem).collect();
        let names = (1..u32::MAX).map(|number| format!("{}{number}", self.prefix));
        for name in names.filter(|name| !taken.contains(&text::folded(name))) {
            let mut written = Vec::new();
            match self.write(&name, test, &mut written).inspect_err(|_| remove(&written)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                other => return other.map(|()| written),
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    fn write(&self, name: &str, test: &NewTest, written: &mut Vec<PathBuf>) -> io::Result<()> {
        let path_of = |extension: &str| self.folder.join(format!("{name}.{extension}"));
        for (extension, bytes) in [("in", Some(test.input)), (self.answer_extension, test.answer)] {
            let Some(bytes) = bytes else { continue };
            let mut file = File::create_new(path_of(extension))?;
            written.push(path_of(extension));
            file.write_all(bytes)?;
        }
        for original in test.companions {
            let copy = path_of(&original.extension().unwrap_or_default().to_string_lossy());
            written.push(copy.clone());
            for entry in WalkDir::new(original).follow_links(true) {
                let entry = entry.map_err(io::Error::other)?;
                let inside = entry.path().strip_prefix(original).map_err(io::Error::other)?;
                let target: PathBuf = copy.iter().chain(inside).collect();
                match entry.file_type().is_dir() {
                    true => fs::create_dir(target)?,
                    false => drop(fs::copy(entry.path(), target)?),
                }
            }
        }
        Ok(())
    }
}

/// Takes back what [`Place::save`] wrote.
pub fn remove(files: &[PathBuf]) {
    for path in files {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}
