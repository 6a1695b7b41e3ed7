//! What a process that died has left at the top of its folder.
//!
//! What finished tests made stays, as later tests may need it. What a set-up made must go, since
//! its tear-down never ran and the next process will make it again.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;

use crate::sandbox::Slot;

#[derive(Default)]
pub struct Leftovers {
    known: HashSet<OsString>,
    of_loading: Vec<OsString>,
    /// The class that is being run, and what its set-up made.
    of_class: (String, Vec<OsString>),
}

impl Leftovers {
    /// All that the folder holds now is to stay.
    pub fn keep(&mut self, slot: &Slot) {
        self.new_in(slot);
    }

    pub fn after_loading(&mut self, slot: &Slot) {
        self.of_loading = self.new_in(slot);
    }

    pub fn before_test(&mut self, slot: &Slot, class: &str) {
        if self.of_class.0 != class {
            self.of_class = (class.to_owned(), Vec::new());
        }
        let made = self.new_in(slot);
        self.of_class.1.extend(made);
    }

    pub fn sweep(mut self, slot: &mut Slot) -> io::Result<()> {
        let made = [self.new_in(slot), self.of_loading, self.of_class.1].concat();
        made.iter().try_for_each(|name| slot.vacate(name))
    }

    fn new_in(&mut self, slot: &Slot) -> Vec<OsString> {
        let entries = slot.scratch().read_dir().into_iter().flatten().flatten();
        let known = std::mem::replace(&mut self.known, entries.map(|it| it.file_name()).collect());
        self.known.difference(&known).cloned().collect()
    }
}
