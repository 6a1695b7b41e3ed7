//! Opens a student's archives, within limits that hold for all of that student's work together.

use std::collections::VecDeque;
use std::path::Path;

use super::names::{self, Names};
use super::{Item, Request, ignored, kind, listing};
use crate::base::archive::{ArchiveError, Budget};
use crate::base::units::ByteSize;

const OPENED: [&str; 4] = ["zip", "tar", "gz", "tgz"];
const DEEPEST_ARCHIVE: usize = 3;
const MOST_ENTRIES: usize = 10_000;
pub const MOST_BYTES: ByteSize = ByteSize::mib(256);

#[derive(Default)]
pub struct Opened {
    pub items: Vec<Item>,
    pub ignored: Vec<Item>,
    /// The archives that were unpacked.
    pub archives: Vec<Item>,
    /// The archives that could not be read, each with its obstacle.
    pub failures: Vec<Item>,
    pub notes: Vec<String>,
}

pub fn budget() -> Budget {
    Budget::new(MOST_ENTRIES, MOST_BYTES)
}

/// The error is the host's, such as a full disk.
pub fn open_archives(
    items: Vec<Item>,
    scratch: &Path,
    request: &Request,
    names: &Names,
) -> anyhow::Result<Opened> {
    let mut opened = Opened::default();
    let mut budget = budget();
    let mut waiting: VecDeque<_> = items.into_iter().map(|item| (item, 0)).collect();
    let mut archives = 0;
    while let Some((mut item, depth)) = waiting.pop_front() {
        item.name = listing::shortened(&item.name);
        if item.is_ignored {
            opened.ignored.push(item);
            continue;
        } else if item.obstacle.is_some() || !kind::is_archive(&item) {
            opened.items.push(item);
            continue;
        }
        archives += 1;
        let listed = if !OPENED.contains(&&*names::extension(item.file_name())) {
            Err("is not a zip or tar file, the only kinds that are opened".to_owned())
        } else if depth == DEEPEST_ARCHIVE {
            Err(format!("is over {DEEPEST_ARCHIVE} archives deep"))
        } else {
            let folder = scratch.join(archives.to_string());
            let generated = |name: &str| ignored::generated(name, request.config, names);
            match listing::of_archive(&item.path, &folder, request, &mut budget, &generated) {
                Err(error @ ArchiveError::Unwritable(..)) => {
                    anyhow::bail!("{} {error}", item.shown)
                }
                listed => listed.map_err(|error| error.to_string()),
            }
        };
        match listed {
            Ok(inside) => {
                opened.notes.push(format!("{} was unpacked", item.shown));
                let files = inside.into_iter().filter(|it| !it.name.ends_with('/'));
                waiting.extend(files.map(|file| (within(&item, file), depth + 1)));
                opened.archives.push(item);
            }
            Err(why) => opened.failures.push(Item { obstacle: Some(why), ..item }),
        }
    }
    Ok(opened)
}

/// An archive counts as a folder of its name.
fn within(archive: &Item, file: Item) -> Item {
    let extensions = archive.file_name().len() - names::stem(archive.file_name()).len();
    let folder = &archive.name[..archive.name.len() - extensions];
    Item {
        shown: format!("{}/{}", archive.shown, file.shown),
        name: format!("{folder}/{}", file.name),
        problem: archive.problem,
        attempt: archive.attempt,
        notes: archive.notes.clone(),
        ..file
    }
}
