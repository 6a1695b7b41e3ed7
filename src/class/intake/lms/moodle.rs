//! `Student One_4711_assignsubmission_file/add.c`, or the same with `_` in place of the `/`.
//!
//! In a team assignment the name and the number are a group's, which only the worksheet can tell.

use super::super::names::is_number;
use super::{Filed, Folder, renamed};
use crate::class::owner::Owner;
use crate::class::roster::is_participant_word;

const MARK: &str = "_assignsubmission_";

pub fn is_moodle_name(name: &str) -> bool {
    label(name).is_some()
}

pub fn read(folder: &Folder) -> Option<Vec<Filed>> {
    let filed = folder.items.iter().map(|item| match label(item.top().0) {
        Some((owner, file)) => Filed::owned(owner, renamed(item, file)),
        None => Filed::Stray,
    });
    folder.items.iter().any(|item| is_moodle_name(item.top().0)).then(|| filed.collect())
}

/// The owner, and the file's own name unless it is a folder's.
fn label(name: &str) -> Option<(Owner, &str)> {
    let (prefix, rest) = name.split_once(MARK)?;
    let file = rest.split_once('_').map_or("", |(_, file)| file);
    let owner = match prefix.rsplit_once('_') {
        Some((label, id)) if is_number(id) => {
            let mut owner = Owner::labelled(id, label);
            owner.student.moodle_folder = Some(format!("{prefix}{MARK}file_"));
            // Groups' numbers came with 4.1, which also dropped the `_` from the end of a folder's name.
            owner.is_participant =
                rest.ends_with('_') && file.is_empty() || is_participant_word(label);
            owner
        }
        // The team of those who are in no group has no number.
        None if !prefix.is_empty() => Owner::team(prefix),
        _ => return None,
    };
    Some((owner, file))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]
        #[test]
        fn a_name_reads_back(
            name in "[b-k가-힣0-9 ]{1,4}(_[b-k]{1,3})?", id in "[0-9]{1,6}", file in "[a-z0-9_ é-]{1,9}\\.c",
        ) {
            let written = format!("{name}_{id}_assignsubmission_file_{file}");
            let (owner, own_name) = label(&written).unwrap();
            prop_assert_eq!((owner.label, owner.student.id, own_name), (name, id, &*file));
        }
    }
}
