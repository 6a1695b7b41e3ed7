//! Takes the files out of an archive of students' work. Each is stored under a number, so that no
//! name in the archive can be too long for the disk, or lead anywhere.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::scan::{Archive, Entry, Format};
use super::{ArchiveError, Budget, place_of, write_error, write_file};
use crate::base::text;
use crate::base::units::ByteSize;

/// In bytes. A longer name is cut short, and only its own entry is lost.
const LONGEST_NAME: usize = 4096;
/// How many times its budget a tar file may be, with the entries that are ignored.
const TAR_ALLOWANCE: u64 = 16;

pub enum Extracted {
    Folder,
    File(PathBuf),
    /// A link or a special file.
    Other,
    Ignored,
    /// It has a fault of its own, such as damage.
    Refused(ArchiveError),
}

/// What becomes of an entry.
#[derive(Debug, PartialEq)]
pub enum Treatment {
    Take,
    Drop,
    /// It costs nothing, and is listed by this start of its name.
    ListAs(usize),
}

pub struct Extraction<'a> {
    archive: Archive<'a>,
    budget: &'a mut Budget,
}

impl<'a> Extraction<'a> {
    /// Names that are not UTF-8 are in `encoding`.
    pub fn new(path: &'a Path, encoding: &'static Encoding, budget: &'a mut Budget) -> Self {
        let longest_tar = ByteSize::kib(budget.most_bytes.as_kib() * TAR_ALLOWANCE);
        Self { archive: Archive { path, format: Format::of(path), encoding, longest_tar }, budget }
    }

    /// The names that `is_wanted` accepts, up to as many as the budget has entries.
    pub fn find(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>, ArchiveError> {
        let mut found = Vec::new();
        self.archive.scan(&|_| false, &mut |name, _| {
            let has_room = name.len() <= LONGEST_NAME && found.len() < self.budget.most_entries;
            found.extend(Some(name).filter(|it| has_room && is_wanted(it)).map(plain));
            Ok(())
        })?;
        Ok(found)
    }

    /// Every member by its name, with the folders that the names imply. A folder's ends in `/`.
    pub fn into_folder(
        self,
        folder: &Path,
        treat: impl Fn(&str) -> Treatment,
    ) -> Result<BTreeMap<String, Extracted>, ArchiveError> {
        let Self { archive, budget } = self;
        fs::create_dir_all(folder).map_err(|cause| write_error(Path::new("."), cause))?;
        let (mut members, mut ignored) = (BTreeMap::new(), 0);
        let is_wanted =
            |name: &str| place_of(name).is_err() || treat(&plain(name)) == Treatment::Take;
        archive.scan(&is_wanted, &mut |written, entry| {
            let name = plain(written);
            let (name, member) = match (place_of(written), entry) {
                (Ok(None), _) => return Ok(()),
                (_, Entry::Unread) => match treat(&name) {
                    Treatment::ListAs(end)
                        if ignored < budget.most_entries && end <= LONGEST_NAME =>
                    {
                        ignored += usize::from(!members.contains_key(&name[..end]));
                        (name[..end].to_owned(), Extracted::Ignored)
                    }
                    _ => return Ok(()),
                },
                (Err(error), _) => refused(written, error, budget)?,
                _ if name.len() > LONGEST_NAME => {
                    refused(written, ArchiveError::LongName(text::clip(written, 80)), budget)?
                }
                (_, Entry::Folder) => return add_folders(&name, &mut members, budget),
                // A tar file is updated by adding the newer file at its end.
                _ if archive.format == Format::Zip && members.contains_key(&name) => {
                    refused(written, ArchiveError::Twice(name), budget)?
                }
                (_, Entry::Faulty(error)) => refused(written, error, budget)?,
                (_, Entry::Link(_) | Entry::Other) => {
                    budget.spend_entry().map(|()| (name, Extracted::Other))?
                }
                (_, Entry::File { content, size, .. }) => {
                    budget.spend_entry()?;
                    let path = folder.join(budget.entries.to_string());
                    match write_file(content, size, &path, &name, false, budget) {
                        Ok(()) => (name, Extracted::File(path)),
                        Err(error @ (ArchiveError::Unwritable(..) | ArchiveError::TooLarge(_))) => {
                            return Err(error);
                        }
                        Err(own) => (name, Extracted::Refused(own)),
                    }
                }
            };
            if !matches!(member, Extracted::Refused(_)) {
                add_folders(&name, &mut members, budget)?;
            }
            members.insert(name, member);
            Ok(())
        })?;
        Ok(members)
    }
}

/// Without `.`, `..`, empty parts or NUL, which no file's name can hold.
fn plain(name: &str) -> String {
    let parts: Vec<_> = name.split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
    parts.join("/").replace('\0', "\u{fffd}") + if name.ends_with('/') { "/" } else { "" }
}

fn refused(
    written: &str,
    error: ArchiveError,
    budget: &mut Budget,
) -> Result<(String, Extracted), ArchiveError> {
    budget.spend_entry()?;
    let written = text::clip(written, LONGEST_NAME / 4);
    // A path that starts outside belongs to nobody's folder.
    let is_outside_at_once = written.starts_with('/') || written.starts_with("../");
    let name = if is_outside_at_once { written.replace('/', "\\") } else { plain(&written) };
    Ok((name, Extracted::Refused(error)))
}

fn add_folders(
    name: &str,
    members: &mut BTreeMap<String, Extracted>,
    budget: &mut Budget,
) -> Result<(), ArchiveError> {
    for folder in name.match_indices('/').map(|(at, _)| &name[..=at]) {
        if !members.contains_key(folder) {
            budget.spend_entry()?;
            members.insert(folder.to_owned(), Extracted::Folder);
        }
    }
    Ok(())
}
