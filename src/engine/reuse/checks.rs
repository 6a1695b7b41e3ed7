//! Keeps, in the cache, what was found out about a problem itself: its solutions' results, and what
//! its validators and checker said.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::parallel::lock;
use crate::compile::cache::Lease;
use crate::engine::{Engine, Ready};
use crate::problem::Package;
use crate::record::Journal;

/// A journal, and the part of the cache that it lies in.
pub type KeptJournal = (Arc<Journal>, Lease);

impl Engine {
    /// From now on, kept compile errors are passed over, and each journal starts empty.
    pub fn forget_checks(&self) -> std::io::Result<()> {
        self.forgets_checks.store(true, Ordering::Relaxed);
        self.builder.cache.start_afresh()
    }

    /// `None` while another judge has it. It goes by the problem's name, so that it serves a checkout
    /// in any folder. Namesakes do no harm, as each line's key covers all that it depends on.
    pub fn journal_of(&self, package: &Package) -> Option<Arc<Journal>> {
        let open = || {
            let key = Fingerprint::new(Subject::Journal).add(&package.name).finish();
            let is_emptied = self.forgets_checks.load(Ordering::Relaxed);
            let lease = self.builder.cache.own_folder(key, is_emptied).ok()??;
            Some((Journal::open(&lease.files().join("journal")).ok()?.into(), lease))
        };
        let mut journals = lock(&self.journals);
        Some(Arc::clone(&journals.entry(package.name.clone()).or_insert_with(open).as_ref()?.0))
    }

    /// What `check` gave when it last ran under this key. A failure is never kept.
    pub(in crate::engine) fn checked_once<T: Serialize + DeserializeOwned>(
        &self,
        package: &Package,
        key: &mut Fingerprint,
        check: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let key =
            key.add(&(env!("CARGO_PKG_VERSION"), self.level(), package.limits.tools)).finish();
        let Some(journal) = self.journal_of(package) else { return check() };
        journal.read(key).map_or_else(|| check().inspect(|found| journal.append(key, found)), Ok)
    }

    /// Passes over a check of the tests and the checker that found nothing when they were the same.
    pub fn unless_clean_before<T>(
        &self,
        problem: &Ready,
        check: impl FnOnce() -> Result<Vec<T>, Failure>,
    ) -> Result<Vec<T>, Failure> {
        let Some((prints, journal)) =
            problem.fingerprints(self).zip(self.journal_of(problem.package()))
        else {
            return check();
        };
        let mut key = Fingerprint::new(Subject::Check);
        key.add(&problem.package().checking.answers_may_be_hints).add_hash(prints.host);
        prints.tests.iter().for_each(|test| _ = key.add_hash(*test));
        let key = key.finish();
        if journal.read::<()>(key).is_some() {
            return Ok(Vec::new());
        }
        check().inspect(|found| {
            if found.is_empty() {
                journal.append(key, &());
            }
        })
    }
}
