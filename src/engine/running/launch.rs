//! What one run is given: its limits, its folder and its command.

use super::{DEFAULT_OUTPUT_LIMIT, Mode, Runner, memcheck, tools};
use crate::base::failure::Failure;
use crate::engine::Case;
use crate::problem::Data;
use crate::sandbox::{self, Addresses, Limits, Slot};
use std::time::Duration;

/// Added to twice the CPU limit to give the wall limit.
const WALL_GRACE: Duration = Duration::from_secs(1);

impl<'a> Runner<'a> {
    /// The limits that the verdict is measured against.
    pub(super) fn limits(&self, case: Case) -> Limits {
        let limits = self.job.adjust(case.limits, self.language.as_deref());
        let output = limits
            .output
            .unwrap_or_else(|| case.answer.size().times(2.0).max(DEFAULT_OUTPUT_LIMIT));
        Limits {
            cpu: limits.time,
            wall: limits.time * 2 + WALL_GRACE,
            memory: limits.memory,
            output,
            disk: output.max(DEFAULT_OUTPUT_LIMIT),
            processes: limits.processes,
        }
    }

    /// A slot with the test's files, the command, and the limits to rank the run against.
    pub(super) fn set_up(
        &self,
        case: Case,
        mode: Mode,
    ) -> Result<(Slot<'a>, sandbox::Command, Limits), Failure> {
        let mut slot = match case.test.line {
            Some(_) => self.slot_for_line(case)?,
            None => tools::slot_for(self.engine, &self.program)?,
        };
        // A copy from the student's trial at home would pass for what the run writes.
        case.test.writes.iter().try_for_each(|(name, _)| slot.vacate(name))?;
        for (name, path) in self.job.problem.package().running.files.iter().chain(&case.test.files)
        {
            slot.place(name, |copy| Data::File { path, binary: true }.copy_to(copy))?;
        }
        let (limits, headroom) = match mode {
            Mode::Headroom(headroom) => (self.limits(case), headroom),
            Mode::Memcheck => (memcheck::limits(self.limits(case)), 1.0),
        };
        let (cpu, wall) = (limits.cpu.mul_f64(headroom), limits.wall.mul_f64(headroom.min(1.0)));
        if let Some(line) = &case.test.line {
            return Ok((
                slot,
                self.command_of_line(case, line, Limits { cpu, wall, ..limits })?,
                limits,
            ));
        }
        let mut command =
            self.program.command(&case.test.program_args, Limits { cpu, wall, ..limits });
        command.addresses = Addresses::Fixed;
        if let (Mode::Memcheck, Some(valgrind)) = (mode, &self.program.valgrind) {
            memcheck::wrap(&mut command, valgrind);
        }
        Ok((slot, command, limits))
    }

    /// A `problem.toml` may have given such a problem tests that are about writing.
    pub(super) fn protect_folder(&self, case: Case, slot: &mut Slot) -> std::io::Result<()> {
        let is_read_only = self.job.problem.package().running.is_read_only;
        if is_read_only && case.test.writes.is_empty() && case.test.line.is_none() {
            slot.make_read_only()?;
        }
        Ok(())
    }
}
