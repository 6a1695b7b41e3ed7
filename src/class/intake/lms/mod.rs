//! Reads the names that learning management systems give to the files of a download.

mod blackboard;
mod brightspace;
mod canvas;
mod ilias;
mod moodle;
mod sakai;

use super::Item;
use super::names::Names;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::class::owner::Owner;
use crate::class::roster::Roster;
use crate::record::Lms;

const LARGEST_NOTE: ByteSize = ByteSize::mib(1);

/// One level of a class, which may be a download.
pub struct Folder<'a> {
    /// Named from this level.
    pub items: &'a [Item],
    /// All of the class, named from its top.
    pub class: &'a [Item],
    /// The names of the class itself and of each folder from there down to this one.
    pub path: &'a [String],
    /// The files and folders at this level that hold work, and whether each is a folder.
    pub tops: &'a [(&'a str, bool)],
    pub roster: Option<&'a Roster>,
    pub names: &'a Names,
}

/// What one item of a download is.
pub enum Filed {
    /// The item is named as its owner named it. With no name, it only tells of the owner.
    Owned(Box<(Owner, Item)>),
    /// The system's own index or sheet.
    Index,
    Stray,
}

type Reader = fn(&Folder) -> Option<Vec<Filed>>;

/// The most distinctive names are tried first.
const READERS: [(Lms, Reader); 6] = [
    (Lms::Moodle, moodle::read),
    (Lms::Blackboard, blackboard::read),
    (Lms::Brightspace, brightspace::read),
    (Lms::Sakai, sakai::read),
    (Lms::Ilias, ilias::read),
    (Lms::Canvas, canvas::read),
];

/// The system that made `folder`, if one did, and what each of its items is.
pub fn read(folder: &Folder) -> Option<(Lms, Vec<Filed>)> {
    READERS.into_iter().find_map(|(lms, read)| Some((lms, read(folder)?)))
}

/// Whether a system could have named an owner's file or folder so, although it starts with a dot.
pub fn is_owners_name(name: &str, is_folder: bool) -> bool {
    let is_sakais = || name.contains(',') && name.ends_with(')');
    name.starts_with('.')
        && if is_folder {
            moodle::is_moodle_name(name) || ilias::is_person(name) || is_sakais()
        } else {
            moodle::is_moodle_name(name) && !name.starts_with("._")
        }
}

impl Filed {
    fn owned(owner: Owner, item: Item) -> Self {
        Self::Owned(Box::new((owner, item)))
    }
}

impl Folder<'_> {
    fn is_enrolled(&self, id: &str) -> bool {
        self.roster.is_some_and(|roster| roster.with_id(id).is_some())
    }
}

/// `item` under its owner's name for it: `file`, which was in its first part, and then the rest.
fn renamed(item: &Item, file: &str) -> Item {
    let parts = [file].into_iter().filter(|it| !it.is_empty()).chain(item.top().1);
    item.named(parts.collect::<Vec<_>>().join("/"))
}

/// The text of a small file that the system wrote.
pub(super) fn text_of(item: &Item) -> Option<String> {
    let bytes =
        item.obstacle.is_none().then(|| text::read_bytes(&item.path, LARGEST_NOTE))?.ok()?;
    Some(text::utf8(&bytes).into_owned())
}
