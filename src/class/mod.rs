//! A class: whose work is whose, who is enrolled, and the record of their grades.

pub mod attention;
mod causes;
mod claims;
mod enrol;
pub mod grade;
pub mod gradebook;
mod gradescope;
mod home;
mod identity;
pub mod intake;
mod machine;
pub mod marks;
mod moment;
mod open;
mod owner;
pub mod policy;
pub mod redraw;
mod reference;
mod rivals;
pub mod roster;
pub mod similar;
pub mod slurm;
pub mod term;
mod unnamed;
mod vanished;

use crate::record::{Contents, Record};
use gradebook::Gradebook;
pub use open::{Opened, Opening, Rules, open};
use policy::LoadedPolicy;

/// A finished record, and all that it takes to write its grades.
pub struct Graded {
    pub record: Record,
    pub policy: LoadedPolicy,
    /// The grades that these take the place of.
    pub replaced: Contents,
}

impl Graded {
    fn new(mut record: Record, policy: LoadedPolicy, replaced: Contents) -> Self {
        if let Some(class) = &mut record.class {
            class.policy_files = policy.to_record.clone().or(class.policy_files.take());
        }
        Self { record, policy, replaced }
    }

    pub fn book(&self) -> anyhow::Result<Gradebook<'_>> {
        Gradebook::new(&self.record, &self.policy.policy).map_err(|it| self.policy.complaint(it))
    }
}
