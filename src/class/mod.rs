//! A class: whose work is whose, who is enrolled, and the record of their grades.

pub mod attention;
mod causes;
pub mod changes;
mod enrol;
pub mod grade;
pub mod gradebook;
pub mod intake;
mod moment;
mod owner;
mod reference;
pub mod roster;
pub mod similar;
pub mod slurm;

use std::sync::Arc;

use crate::base::text;
use crate::problem::Package;
use crate::record::{Attention, Class, Concern};
use intake::{Intake, Work};

/// All that is known before any judging.
pub struct Plan {
    pub layout: &'static str,
    /// In natural order of id.
    pub work: Vec<Work>,
    /// Its `attention` holds only what intake and the roster found.
    pub class: Class,
}

impl Plan {
    pub fn new(title: String, intake: Intake, problems: &[Arc<Package>]) -> Self {
        let Intake { layout, mut work, strays, mut attention, sheet: roster } = intake;
        work.sort_by(|a, b| text::natural_order(&a.student.id, &b.student.id));
        attention.extend(strays.iter().map(|name| Attention {
            kind: Concern::NotRecognised,
            student: None,
            problem: None,
            message: format!("{name} names no student. Rename it, or describe it with --pattern"),
        }));
        attention.extend(work.iter().flat_map(|work| attention::of_work(work, problems)));
        attention::sort(&mut attention);
        let students = work.iter().map(|work| work.student.clone()).collect();
        Self {
            layout,
            work,
            class: Class { title, students, attention, roster, ..Class::default() },
        }
    }
}
