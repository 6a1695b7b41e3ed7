//! Tells what a student's file is.

use super::Item;
use super::names::{self, Names};
use crate::base::text;
use crate::compile::sources::member::{is_among, start_of};
use crate::language::config::Config;
use crate::problem::is_header;

const ARCHIVES: &str = "zip rar 7z tar gz tgz xz bz2 zst alz egg";
const COMPILED: &str = "exe class jar pyc";
/// What no program is saved as. Any other extension may be a language that is not set up.
const NEVER_PROGRAMS: &str = "md rst pdf png jpg jpeg gif bmp svg heic ico mp4 mov csv tsv xls xlsx \
    ppt pptx in inp out ans dat log json toml yml yaml xml ini cfg conf lock properties gradle kts \
    cmake mk make ninja bat cmd iml sln vcxproj csproj filters user cbp depend layout dev win \
    pbxproj plist mod o obj a so dll d pdb ilk idb tlog cdf css";
const NEVER_PROGRAM_STEMS: &str = "readme license makefile cmakelists cmakecache requirements \
    gradlew mvnw dockerfile input output";
/// Code is sometimes pasted into these, under the problem's name.
const DOCUMENTS: &str = "txt doc docx rtf odt hwp hwpx pages";
const SIGNS_OF_CODE: [&str; 8] =
    ["#include", "#!", "main(", "print(", "input(", "console.log", "System.out", "echo "];

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// With the id of its language.
    Source(String),
    Header,
    /// Linux machine code, or a script that names its interpreter.
    Executable,
    /// Compiled for some other system.
    Compiled,
    /// It cannot be judged, but may be somebody's answer.
    Unknown,
    Data,
}

pub fn is_archive(item: &Item) -> bool {
    is_among(ARCHIVES, &names::extension(item.file_name()))
}

/// `add.c` for `add.c.txt`, as Notepad saves it.
pub fn without_txt<'a>(name: &'a str, config: &Config) -> Option<&'a str> {
    let (inner, _) = name.rsplit_once('.').filter(|(_, it)| it.eq_ignore_ascii_case("txt"))?;
    (config.language_of(inner.as_ref()).is_some() || is_header(inner.as_ref())).then_some(inner)
}

impl Kind {
    pub fn of(item: &Item, config: &Config, names: &Names) -> Self {
        let name = without_txt(item.file_name(), config).unwrap_or(item.file_name());
        let (stem, extension) = (names::stem(name), names::extension(name));
        let language = config.language_of(name.as_ref());
        if language.is_none() && is_header(name.to_lowercase().as_ref()) {
            return if item.obstacle.is_some() { Self::Data } else { Self::Header };
        }
        let is_data = is_among(NEVER_PROGRAMS, &extension) || is_among(NEVER_PROGRAM_STEMS, stem);
        if language.is_none() && is_data && name != "a.out" {
            return Self::Data;
        }
        let start = item.obstacle.is_none().then(|| start_of(&item.path, 4096).ok()).flatten();
        let Some(start) = start else { return Self::Unknown };
        let looks_like_code = || {
            let text = text::utf8(&start);
            names.exactly(stem).is_some() || SIGNS_OF_CODE.iter().any(|sign| text.contains(sign))
        };
        match language {
            _ if start.starts_with(b"\x7fELF") => Self::Executable,
            Some(id) => Self::Source(id.to_owned()),
            None if extension.is_empty() && start.starts_with(b"#!") => Self::Executable,
            None if is_among(COMPILED, &extension) || name == "a.out" => Self::Compiled,
            None if is_among(DOCUMENTS, &extension) && !looks_like_code() => Self::Data,
            None => Self::Unknown,
        }
    }

    pub fn could_be_program(&self) -> bool {
        !matches!(self, Self::Header | Self::Data)
    }
}
