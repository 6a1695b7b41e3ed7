//! Lists a folder or an archive without following links.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use walkdir::WalkDir;

use super::{Item, Request, ignored};
use crate::base::archive::{ArchiveError, Budget, Extracted, Extraction, Treatment};
use crate::base::order::Order;
use crate::base::units::ByteSize;
use crate::base::{paths, text};

const MOST_CLASS_ENTRIES: usize = 2_000_000;
const LARGEST_CLASS: ByteSize = ByteSize::mib(32 * 1024);
const LINK: &str = "is a link or a special file, which is never followed";
/// A file's name on the disk has at most 255 bytes, so a longer one keeps only its two ends.
const LONGEST_NAME_END: usize = 120;

/// Folders are listed too, with a `/` at the end, as an empty one may be a student's.
pub fn of_class(request: &Request) -> anyhow::Result<Vec<Item>> {
    let class = request.class;
    if class.is_dir() {
        let real = paths::real(class).and_then(|real| real.read_dir().map(|_| real));
        let real = real.with_context(|| format!("cannot read the class {}", class.display()))?;
        let own = request.excluded.iter().filter_map(|path| paths::real(path).ok());
        return Ok(of_folder(&real, &own.collect::<Vec<_>>()));
    }
    let mut budget = Budget::new(MOST_CLASS_ENTRIES, LARGEST_CLASS)
        .with_largest_entry(super::unpack::MOST_BYTES);
    let (folder, take) = (request.staging.join("class"), |_: &str| Treatment::Take);
    members(class, &folder, request, &mut budget, &take).map(of_members).map_err(|error| {
        anyhow!("{} {error}. Download it again, or unpack it and name the folder", class.display())
    })
}

/// For one student's archive, which a damaged entry or a path that leads outside spoils as a whole.
pub fn of_archive(
    archive: &Path,
    folder: &Path,
    request: &Request,
    budget: &mut Budget,
    otherwise: &dyn Fn(&str) -> Treatment,
) -> Result<Vec<Item>, ArchiveError> {
    let members = members(archive, folder, request, budget, otherwise)?.into_iter();
    let sound = members.map(|(name, member)| match member {
        Extracted::Refused(error)
            if !matches!(error, ArchiveError::LongName(_) | ArchiveError::TooDeep(_)) =>
        {
            Err(error)
        }
        member => Ok((name, member)),
    });
    sound.collect::<Result<_, _>>().map(of_members)
}

/// `otherwise` treats what is not ignored everywhere.
fn members(
    archive: &Path,
    folder: &Path,
    request: &Request,
    budget: &mut Budget,
    otherwise: &dyn Fn(&str) -> Treatment,
) -> Result<BTreeMap<String, Extracted>, ArchiveError> {
    let extraction = Extraction::new(archive, request.encoding, budget);
    let markers: HashSet<_> = extraction.find(ignored::is_marker)?.into_iter().collect();
    extraction.into_folder(folder, |name| {
        match ignored::treatment(name, |it| markers.contains(it)) {
            Treatment::Take => otherwise(name),
            other => other,
        }
    })
}

/// In the order of a walk through folders. A refused entry stays in the list, so that it costs its
/// owner a look rather than a zero.
fn of_members(members: BTreeMap<String, Extracted>) -> Vec<Item> {
    let items = members.into_iter().map(|(name, member)| match member {
        Extracted::Folder => item(name, PathBuf::new(), None),
        Extracted::File(path) => item(name, path, None),
        Extracted::Other => item(name, PathBuf::new(), Some(LINK.to_owned())),
        Extracted::Ignored => ignored_item(name),
        Extracted::Refused(error) => {
            item(name, PathBuf::new(), Some(format!("was not unpacked: the archive {error}")))
        }
    });
    let mut items: Vec<_> = items.collect();
    items.order_by(|a, b| a.name.split('/').cmp(b.name.split('/')));
    items
}

pub fn of_folder(root: &Path, excluded: &[PathBuf]) -> Vec<Item> {
    let name_of =
        |path: &Path| text::composed(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
    let (mut items, mut listed) = (Vec::new(), HashSet::new());
    let mut walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let name = name_of(error.path().unwrap_or(root));
                if !listed.contains(&name) {
                    let why = "cannot be read; check its permissions".to_owned();
                    items.push(item(name + "/*", PathBuf::new(), Some(why)));
                }
                continue;
            }
        };
        let (path, kind) = (entry.path(), entry.file_type());
        let name = name_of(path) + if kind.is_dir() { "/" } else { "" };
        let is_entered = match ignored::treatment(&name, |it| root.join(it).exists()) {
            _ if excluded.iter().any(|it| it == path) => false,
            Treatment::Drop => false,
            Treatment::ListAs(end) => {
                let is_new = listed.insert(name[..end].to_owned());
                items.extend(is_new.then(|| ignored_item(name[..end].to_owned())));
                is_new
            }
            Treatment::Take => {
                let is_plain = kind.is_dir() || kind.is_file();
                items.push(item(name, path.into(), (!is_plain).then(|| LINK.to_owned())));
                true
            }
        };
        if kind.is_dir() && !is_entered {
            walk.skip_current_dir();
        }
    }
    items
}

fn item(name: String, path: PathBuf, obstacle: Option<String>) -> Item {
    Item { shown: name.clone(), name, path, obstacle, ..Item::default() }
}

fn ignored_item(name: String) -> Item {
    let why = "is hidden or a tool's, and was not read".to_owned();
    Item { is_ignored: true, ..item(name, PathBuf::new(), Some(why)) }
}

/// A path whose every part can be written to the disk.
pub fn shortened(name: &str) -> String {
    let parts = name.split('/').map(|part| {
        if part.len() <= 2 * LONGEST_NAME_END {
            return part.to_owned();
        }
        let places = || part.char_indices().map(|(at, _)| at);
        let head = places().take_while(|&at| at <= LONGEST_NAME_END).last().unwrap_or(0);
        let tail = places().find(|&at| part.len() - at <= LONGEST_NAME_END).unwrap_or(0);
        format!("{}~{}", &part[..head], &part[tail..])
    });
    parts.collect::<Vec<_>>().join("/")
}
