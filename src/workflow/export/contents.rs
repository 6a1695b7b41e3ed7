//! The files of a package, under names that the format allows.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use crate::base::archive::Packer;
use crate::problem::Data;

const LONGEST_NAME: usize = 100;

enum Content<'a> {
    Bytes(Vec<u8>),
    Script(String),
    /// With what to put after it.
    Data(Data<'a>, &'static str),
}

/// By their paths in the package.
#[derive(Default)]
pub struct Contents<'a>(BTreeMap<String, Content<'a>>);

impl<'a> Contents<'a> {
    pub fn add(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(path.into(), Content::Bytes(bytes.into()));
    }

    pub fn add_script(&mut self, path: String, commands: &str) {
        self.0.insert(path, Content::Script(format!("#!/bin/sh\n{commands}")));
    }

    pub fn add_data(&mut self, path: String, data: Data<'a>, ending: &'static str) {
        self.0.insert(path, Content::Data(data, ending));
    }

    pub fn add_copy(&mut self, path: String, file: &'a Path) {
        self.add_data(path, Data::File { path: file, binary: true }, "");
    }

    /// Adds nothing if there are no settings.
    pub fn add_yaml(&mut self, path: impl Into<String>, settings: &[(&str, String)]) {
        let line = |(key, value): &(&str, String)| match value.starts_with('\n') {
            true => format!("{key}:{value}\n"),
            false => format!("{key}: {value}\n"),
        };
        if !settings.is_empty() {
            self.add(path, settings.iter().map(line).collect::<String>());
        }
    }

    /// A path like `folder/stem` and `ending` that no file or folder has, in any letter case.
    pub fn free_path(&self, folder: &str, stem: &str, ending: &str) -> String {
        let start = format!("{folder}/");
        let inside = self.0.range(start.clone()..).map_while(|it| it.0.strip_prefix(&start));
        let taken: BTreeSet<_> =
            inside.map(|it| it.split('/').next().unwrap_or(it).to_lowercase()).collect();
        let numbered = (2..).map(|number| format!("{stem}_{number}{ending}"));
        let mut names = [format!("{stem}{ending}")].into_iter().chain(numbered);
        start + &names.find(|it| !taken.contains(&it.to_lowercase())).unwrap_or_default()
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn pack(&self, zip: &mut Packer) -> io::Result<()> {
        let mut folders = BTreeSet::new();
        for (path, content) in &self.0 {
            // DOMjudge knows a submission of several files by the entry of its folder.
            for (end, _) in path.match_indices('/').filter(|it| folders.insert(&path[..it.0])) {
                zip.add_empty_folder(&path[..end])?;
            }
            match content {
                Content::Bytes(bytes) => zip.start(path)?.write_all(bytes)?,
                Content::Script(text) => zip.start_script(path)?.write_all(text.as_bytes())?,
                Content::Data(data, ending) => {
                    let mut entry = zip.start(path)?;
                    data.copy_to(&mut entry)?;
                    entry.write_all(ending.as_bytes())?;
                }
            }
        }
        Ok(())
    }
}

/// The nearest name that the format allows. It has no dot, so that nothing reads as an extension.
pub fn portable_stem(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut stem = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-");
    stem.truncate(LONGEST_NAME);
    if stem.is_empty() { "x".into() } else { stem }
}

/// The same path, if the format allows it.
pub fn portable_path(path: &Path) -> String {
    let portable = |name: &std::ffi::OsStr| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        let name = name.to_string_lossy().replace(|c| !is_allowed(c), "_");
        if name.starts_with(['.', '-']) { format!("_{name}") } else { name }
    };
    Vec::from_iter(path.iter().map(portable)).join("/")
}

/// Names that sort as these are ordered: their own if those do, and else with a number in front.
pub fn ordered_stems<'n>(names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let stems = Vec::from_iter(names.map(portable_stem));
    // Some tools sort by the whole name of a file, and some file systems ignore letter case.
    let keys: [fn(&String) -> String; 3] =
        [String::clone, |it| format!("{it}."), |it| it.to_lowercase()];
    let is_rising = |pair: &[String]| keys.iter().all(|key| key(&pair[0]) < key(&pair[1]));
    let is_reserved = |it: &String| ["testdata", "test_group"].contains(&it.as_str());
    if stems.windows(2).all(is_rising) && !stems.iter().any(is_reserved) {
        return stems;
    }
    let width = stems.len().to_string().len();
    stems.iter().zip(1..).map(|(stem, number)| format!("{number:0width$}-{stem}")).collect()
}

/// A YAML string. Its escapes are those of JSON, but more characters need one.
pub fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c) => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

pub fn quoted_list(words: &[String]) -> String {
    format!("[{}]", Vec::from_iter(words.iter().map(|it| quoted(it))).join(", "))
}
