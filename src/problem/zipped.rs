//! Problems in zip files: which zips may hold one, and where in the unpacked files it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;

use super::loader::{Loaded, extension};
use super::{MOST_TESTS, discover, foreign, settings};
use crate::base::archive::{self, ArchiveError, Budget};
use crate::base::finding::FindingCode;
use crate::base::paths::{is_clutter, listing};
use crate::base::units::ByteSize;
use crate::language::config::Config;
use crate::sandbox::Staging;

const MARKERS: &[&str] =
    &[settings::FILE_NAME, "problem.yaml", "domjudge-problem.ini", "problem.xml", "task.yaml"];
const INPUT_WORDS: &[&str] = &["in", "input", "inputs", "i"];
const ANSWER_WORDS: &[&str] =
    &["out", "output", "outputs", "ou", "o", "ans", "answer", "sol", "expected"];

/// The files of a zip, which last as long as some problem refers to them.
#[derive(Clone, Debug)]
pub struct Unpacked {
    /// The outermost zip file.
    pub zip: PathBuf,
    pub folder: Arc<Staging>,
}

/// For one zip and all zips in it.
pub fn budget() -> Budget {
    Budget::new(4 * MOST_TESTS, ByteSize::mib(8 << 10))
}

pub fn is_zip(path: &Path) -> bool {
    ["zip", "kpp"].iter().any(|it| extension(path).eq_ignore_ascii_case(it)) && path.is_file()
}

/// What the names in a zip say of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Looks {
    Package,
    /// It may hold tests, or be of another judge's format.
    Possible,
    Unrelated,
}

/// Tells whether a zip that nobody named is worth unpacking. A class's work may hold inputs and
/// outputs too, so without a marker file one that holds programs is not.
pub fn looks(zip: &Path, encoding: &'static Encoding) -> Looks {
    let mut names = archive::file_names(zip, encoding).unwrap_or_default();
    names.retain(|name| !is_clutter(name.as_ref()));
    let first = names.first().map_or("", String::as_str);
    let mut wrappers = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    let wrapper = wrappers.find(|it| names.iter().all(|name| name.starts_with(it))).unwrap_or("");
    let inner = || names.iter().filter_map(|name| name.strip_prefix(wrapper));
    if extension(zip).eq_ignore_ascii_case("kpp") || inner().any(|name| MARKERS.contains(&name)) {
        return Looks::Package;
    }
    let is_source = |name: &str| {
        (Config::built_in().language_of(name.as_ref()).is_some() || name.ends_with(".ipynb"))
            && !name.starts_with("solutions/")
    };
    let has_word = |wanted: &[&str]| {
        let mut words = inner().flat_map(|name| name.split(|c: char| !c.is_ascii_alphabetic()));
        words.any(|word| wanted.iter().any(|it| it.eq_ignore_ascii_case(word)))
    };
    let has_pairs =
        has_word(INPUT_WORDS) && has_word(ANSWER_WORDS) || inner().any(|name| name.ends_with(".a"));
    let is_foreign = foreign::markers().any(|marker| inner().any(|name| name == marker));
    if is_foreign || has_pairs && !inner().any(is_source) {
        Looks::Possible
    } else {
        Looks::Unrelated
    }
}

pub fn unpack(zip: &Path, encoding: &'static Encoding, budget: &mut Budget) -> Loaded<Staging> {
    let failed = |message: String| FindingCode::BadArchive.at(zip, message);
    let no_room = "Make room in the temporary folder, or name another with TMPDIR.";
    let folder = Staging::new()
        .map_err(|cause| failed(format!("cannot be unpacked: {cause}")).hint(no_room))?;
    archive::unpack(zip, folder.path(), encoding, budget).map_err(|error| match error {
        ArchiveError::Unwritable(..) => failed(error.to_string()).hint(no_room),
        _ => failed(error.to_string()),
    })?;
    Ok(folder)
}

/// Goes down through folders that hold nothing but one folder.
pub fn unwrap(folder: &Path) -> PathBuf {
    let mut folder = folder.to_path_buf();
    while !discover::is_problem(&folder) {
        let mut shown = listing(&folder).filter(|path| !is_clutter(path));
        match (shown.next(), shown.next()) {
            (Some(only), None) if only.is_dir() && !only.is_symlink() => folder = only,
            _ => break,
        }
    }
    folder
}
