//! BAPCtools' `generators/generators.yaml`, which lists the tests under `data/` and how each is made.

mod case;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::base::order::Order;
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;
pub use case::Case;
use case::{Inherited, counts, is_case};

pub const FILE_NAME: &str = "generators/generators.yaml";
const FOLDER_KEYS: &str = "data include test_group.yaml testdata.yaml solution random_salt retries
    generators version type visualizer gitignore_generated parallel extensions";
/// The order in which the top folders are numbered. Others follow.
const TOP_FOLDERS: [&str; 6] =
    ["sample", "secret", "invalid_output", "invalid_answer", "invalid_input", "valid_output"];

/// What the list says should be under `data/`, by path.
#[derive(Default)]
pub struct Listed {
    folders: HashMap<PathBuf, Folder>,
    /// By the path without an extension.
    cases: HashMap<PathBuf, Case>,
}

#[derive(Default)]
struct Folder {
    settings: Option<Node>,
    /// Each with whether it is a folder.
    members: BTreeMap<PathBuf, bool>,
    is_numbered: bool,
}

struct Reader<'a> {
    manifest: &'a Manifest,
    root: &'a Node,
    listed: Listed,
    /// For `include`: the cases and folders that were written under each key.
    by_key: HashMap<String, Vec<PathBuf>>,
    /// Cases are numbered through the whole file: the last number given, and how many there are.
    numbering: (usize, usize),
}

impl Listed {
    pub fn read(manifest: &Manifest) -> Loaded<Self> {
        let dir = &manifest.dir;
        let Some(path) = dir.find(&dir.root, &[FILE_NAME])? else { return Ok(Self::default()) };
        let root = &Node::read(&path)?;
        let numbering = (0, numbered_cases(root)?);
        let mut reader =
            Reader { manifest, root, listed: Self::default(), by_key: HashMap::new(), numbering };
        reader.folder(root, dir.root.join("data"), &Inherited::default())?;
        Ok(reader.listed)
    }

    pub fn settings_of(&self, folder: &Path) -> Option<&Node> {
        self.folders.get(folder)?.settings.as_ref()
    }

    pub fn case(&self, base: &Path) -> Option<&Case> {
        self.cases.get(base)
    }

    /// What to add to the members of a folder that are on disk. BAPCtools has numbered tests in
    /// several ways, so a numbered folder that is already full is taken as it is.
    pub fn members_of(
        &self,
        folder: &Path,
        stored: usize,
    ) -> impl Iterator<Item = (PathBuf, bool)> {
        let lacking =
            self.folders.get(folder).filter(|it| !it.is_numbered || stored < it.members.len());
        lacking.into_iter().flat_map(|it| it.members.clone())
    }

    fn cases_in(&self, path: &Path) -> Vec<PathBuf> {
        match self.folders.get(path) {
            Some(folder) => folder.members.keys().flat_map(|it| self.cases_in(it)).collect(),
            None => vec![path.to_owned()],
        }
    }
}

/// A folder's entries, in the order in which they are numbered.
fn entries(folder: &Node) -> Loaded<Vec<Vec<&Node>>> {
    let items = folder.get("data").map_or(&[][..], Node::items);
    let sorted = items.iter().map(|item| {
        let mut entries = Vec::from_iter(item.entries()?);
        entries.order_by_key(|it| {
            (TOP_FOLDERS.iter().position(|top| *top == it.key()).unwrap_or(usize::MAX), it.key())
        });
        Ok(entries)
    });
    sorted.collect()
}

fn is_numbered(folder: &Node) -> bool {
    folder.get("data").is_some_and(|data| !data.is_map())
}

fn numbered_cases(folder: &Node) -> Loaded<usize> {
    let each = entries(folder)?.concat().into_iter().map(|entry| match is_case(entry) {
        true if is_numbered(folder) => Ok(counts(entry)?.len()),
        false => numbered_cases(entry),
        true => Ok(0),
    });
    each.sum()
}

fn numbered(key: &str, number: usize, of: usize) -> String {
    let number = format!("{number:0width$}", width = of.to_string().len());
    if key.is_empty() { number } else { format!("{number}-{key}") }
}

impl Reader<'_> {
    fn folder(&mut self, node: &Node, path: PathBuf, outer: &Inherited) -> Loaded<()> {
        refuse_unknown_keys(node, FOLDER_KEYS)?;
        let inherited = self.inherit(node, outer)?;
        let included = self.included(node)?;
        let (items, is_numbered) = (entries(node)?, is_numbered(node));
        // The older syntax, known by this key, numbers each folder's items by themselves.
        let is_older = node.get("type").is_some();
        let (mut folders_seen, folder_count) =
            (0, items.concat().iter().filter(|it| !is_case(it)).count());
        let mut members = BTreeMap::new();
        for (position, item) in items.iter().enumerate() {
            for &entry in item {
                let (key, is_folder) = (entry.key(), !is_case(entry));
                folders_seen += usize::from(is_folder);
                for (count, suffix) in
                    if is_folder { vec![(1, String::new())] } else { counts(entry)? }
                {
                    self.numbering.0 += usize::from(is_numbered && !is_folder);
                    let name = match (is_numbered, is_older, is_folder) {
                        (false, ..) => key.to_owned(),
                        (true, true, _) => numbered(key, position + 1, items.len()),
                        (true, false, true) => numbered(key, folders_seen, folder_count),
                        (true, false, false) => numbered(key, self.numbering.0, self.numbering.1),
                    } + &suffix;
                    let name = loader::plain_name(&name).map_err(|why| entry.bad(why))?;
                    let inner = path.join(
                        name.ok_or_else(|| entry.bad("only a numbered test may have no name"))?,
                    );
                    if is_folder {
                        self.folder(entry, inner.clone(), &inherited)?;
                    } else {
                        let case = self.case(entry, count, &inherited)?;
                        self.add(inner.clone(), case)?;
                    }
                    self.by_key.entry(key.to_owned()).or_default().push(inner.clone());
                    members.insert(inner, is_folder);
                }
            }
        }
        for original in included {
            let (copy, case) = (
                path.join(crate::base::text::file_name(&original)),
                self.listed.cases.get(&original).cloned(),
            );
            if let Some(case) = case.filter(|_| members.insert(copy.clone(), false).is_none()) {
                self.add(copy, case)?;
            }
        }
        let settings = node.any(&["test_group.yaml", "testdata.yaml"]).cloned();
        self.listed.folders.insert(path, Folder { settings, members, is_numbered });
        Ok(())
    }

    fn add(&mut self, base: PathBuf, case: Case) -> Loaded<()> {
        self.listed.cases.insert(base, case);
        loader::check_test_count(self.listed.cases.len(), &self.root.file)
    }

    fn included(&self, folder: &Node) -> Loaded<Vec<PathBuf>> {
        let mut cases = Vec::new();
        for name in folder.get("include").map_or(&[][..], Node::items) {
            match self.by_key.get(name.text()?).map(Vec::as_slice) {
                Some([only]) => cases.extend(self.listed.cases_in(only)),
                _ => {
                    return Err(name.bad(format!(
                        "`{}` is not the key of just one earlier test or group",
                        name.text()?
                    )));
                }
            }
            loader::check_test_count(cases.len(), &self.root.file)?;
        }
        Ok(cases)
    }
}

/// One that is passed over could change the tests.
fn refuse_unknown_keys(node: &Node, known: &str) -> Loaded<()> {
    match node.entries()?.iter().find(|it| !known.split_whitespace().any(|key| key == it.key())) {
        Some(unknown) => Err(unknown.bad("this key is unknown, so the tests cannot be made")),
        None => Ok(()),
    }
}
