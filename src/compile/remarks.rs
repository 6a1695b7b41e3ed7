//! What a build shows about a program that may explain its failure.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Builder;
use super::compilation::Compilation;
use super::sources::Sources;
use crate::base::failure::Failure;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::sandbox::Slot;

/// The names by which GCC and Clang tag the warnings that nearly always mean a bug.
const LIKELY_BUGS: [&str; 4] = [UNSET_VARIABLE, "return-type", "format", "frame-larger-than"];
const UNSET_VARIABLE: &str = "uninitialized";
const NO_OPTIMISATION: &str = "-O0";
const NO_WARNINGS: &str = "-w";
const MOST_WARNINGS: usize = 5;
const LONGEST_WARNING: usize = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remarks {
    /// The compiler's own lines, about the program's own files.
    pub warnings: Vec<String>,
    /// It may read a variable that it never set, so it was built with such variables at zero.
    pub is_zeroed: bool,
    /// The memory that it takes before it starts, which is mostly its global arrays.
    pub static_size: ByteSize,
}

impl Remarks {
    /// Why the program may not load under this memory limit.
    pub fn too_large_for(&self, limit: ByteSize) -> Option<String> {
        let size = self.static_size;
        (size > limit).then(|| {
            format!("its global arrays take {size}, but the memory limit is {limit}. An array that is too large can keep a program from loading")
        })
    }
}

impl Compilation {
    /// Gives the slot that holds the products, or else the compiler's complaint.
    ///
    /// A program that reads an unset variable gets another score on each run. So where the compiler
    /// warns of one, and only there, the program is built again with such variables at zero.
    pub(super) fn compile_minding_warnings<'a>(
        &self,
        builder: &'a Builder,
    ) -> Result<Result<(Slot<'a>, Remarks), String>, Failure> {
        let language = &self.language;
        // Added to another command, the flags could change the program or hide an error.
        let asks_apart = self.extras.warns && language.has_own_compile;
        let flags =
            if self.extras.warns && !asks_apart { &language.warning_flags.0[..] } else { &[] };
        let (mut built, mut excuse) = (self.compile_with(builder, flags)?, None);
        // Some warnings come only with optimisation, which a course that sets -Werror has not asked
        // for. A student who tried the course's flags would get CE for a warning that they never saw.
        if built.as_ref().is_err_and(|complaint| complaint.contains("-Werror"))
            && self.extras.is_optimised_unasked
        {
            built = self.compile_with(builder, &[NO_OPTIMISATION.to_owned()])?;
            if built.is_ok() {
                excuse = Some(NO_WARNINGS.to_owned());
                built = self.compile_with(builder, excuse.as_slice())?;
            }
        }
        let (mut slot, mut output) = match built {
            Ok(built) => built,
            Err(complaint) => return Ok(Err(complaint)),
        };
        if asks_apart {
            output = self
                .compile_with(builder, &language.warning_flags.0)?
                .map_or_else(|it| it, |it| it.1);
        }
        let (warnings, has_unset_variable) = likely_bugs(&output, &self.sources);
        let mut remarks = Remarks { warnings, ..Remarks::default() };
        if has_unset_variable && self.extras.warns && !language.unset_variable_flags.0.is_empty()
            // An older compiler rejects the flag, and then the first build stands.
            && let Ok((zeroed, _)) = self.compile_with(builder, &[&language.unset_variable_flags.0, excuse.as_slice()].concat())?
        {
            (slot, remarks.is_zeroed) = (zeroed, true);
        }
        Ok(Ok((slot, remarks)))
    }
}

/// The warnings in a compiler's output that are likely bugs, and whether one is of an unset variable.
fn likely_bugs(output: &str, sources: &Sources) -> (Vec<String>, bool) {
    let is_own = |line: &str| {
        let path = Path::new(line.split(':').next().unwrap_or_default());
        let mut own = sources.files.iter().filter(|file| !file.is_supplied);
        own.any(|file| path.is_relative() && path.file_name() == file.name.file_name())
    };
    let mut found: Vec<_> = (output.lines())
        .filter_map(|line| Some((line, line.rsplit_once(" [-W")?.1)))
        .filter(|(line, tag)| LIKELY_BUGS.iter().any(|bug| tag.contains(bug)) && is_own(line))
        .collect();
    found.dedup();
    let has_unset_variable = found.iter().any(|(_, tag)| tag.contains(UNSET_VARIABLE));
    let shown = found.iter().take(MOST_WARNINGS).map(|(line, _)| text::clip(line, LONGEST_WARNING));
    (shown.collect(), has_unset_variable)
}

/// The sum of the segments that a 64-bit ELF file loads (System V ABI, "Program Header").
pub fn static_size(program: &Path) -> Option<ByteSize> {
    const LOADED: u64 = 1;
    let file = File::open(program).ok()?;
    let number = |at: u64, width: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..width], at).ok().map(|()| u64::from_le_bytes(bytes))
    };
    if number(0, 6)?.to_le_bytes()[..6] != *b"\x7fELF\x02\x01" {
        return None;
    }
    let (table, entry_size, entries) = (number(0x20, 8)?, number(0x36, 2)?, number(0x38, 2)?);
    let starts = (0..entries).map(|index| table.saturating_add(index * entry_size));
    let loaded = starts.filter(|&start| number(start, 4) == Some(LOADED));
    loaded.map(|start| number(start + 0x28, 8).map(ByteSize::bytes)).sum()
}
