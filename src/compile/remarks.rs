//! What a build shows about a program that may explain its failure.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::compilation::Compilation;
use super::sources::Sources;
use super::{Builder, UnsetMemory};
use crate::base::failure::Failure;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::language::lexer::Code;
use crate::sandbox::Slot;

/// The names by which GCC and Clang tag the warnings that nearly always mean a bug.
const LIKELY_BUGS: [&str; 4] = [UNSET_VARIABLE, "return-type", "format", "frame-larger-than"];
const UNSET_VARIABLE: &str = "uninitialized";
const NO_OPTIMISATION: &str = "-O0";
const NO_WARNINGS: &str = "-w";
/// What GCC 14 and Clang 16 reject in C, where their older versions only warn.
const NEWLY_FATAL: [&str; 7] = [
    "implicit-function-declaration",
    "implicit-int",
    "int-conversion",
    "incompatible-pointer-types",
    "incompatible-function-pointer-types",
    "return-mismatch",
    "declaration-missing-parameter-type",
];
const LARGEST_SMALL_FRAME: u64 = 256;
const MOST_WARNINGS: usize = 5;
const LONGEST_WARNING: usize = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remarks {
    /// The compiler's own lines, about the program's own files.
    pub warnings: Vec<String>,
    /// It may read a variable that it never set, so it was built with such variables at zero.
    pub is_zeroed: bool,
    /// Its variables start at zero, whether or not the compiler warned of one.
    #[serde(default)]
    pub starts_at_zero: bool,
    /// It is to find zeros in the blocks that it allocates, too.
    #[serde(default)]
    pub zeroes_heap: bool,
    /// No function has so many variables that zeroing them could take noticeable time.
    #[serde(default)]
    pub has_small_frames: bool,
    /// Its `main` returns nothing, as C allows, so its exit status is left to chance.
    #[serde(default)]
    pub lacks_status: bool,
    /// The compiler's complaint, if it was built without the parts that do not compile.
    #[serde(default)]
    pub uncompiled: Option<String>,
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
    pub(super) fn compile_minding_warnings<'a>(
        &self,
        builder: &'a Builder,
    ) -> Result<Result<(Slot<'a>, Remarks), String>, Failure> {
        let (language, warns) = (&self.language, self.extras.warns);
        // Added to another command, the flags could change the program or hide an error.
        let asks_apart = warns && language.has_own_compile;
        let warning = if warns && !asks_apart { &language.warning_flags.0[..] } else { &[] };
        let zeroing = if warns { &language.unset_variable_flags.0[..] } else { &[] };
        let mut zeroes = self.extras.unset_memory == UnsetMemory::Zeroed && !zeroing.is_empty();
        let mut excuses = Vec::new();
        let compile = |flags: &[String], zeroes: bool, excuses: &[String]| {
            self.compile_with(
                builder,
                &[flags, if zeroes { zeroing } else { &[] }, excuses].concat(),
            )
        };
        let mut built = compile(warning, zeroes, &excuses)?;
        // An older compiler rejects the flag, and a command such as `make` takes it for another.
        let may_be_flag = |complaint: &String| {
            language.has_own_compile || zeroing.iter().any(|it| complaint.contains(it))
        };
        if zeroes && built.as_ref().is_err_and(may_be_flag) {
            zeroes = false;
            built = compile(warning, zeroes, &excuses)?;
        }
        if let Err(complaint) = &built {
            excuses = self.excuses_for_old_c(builder, complaint);
            if !excuses.is_empty() {
                built = compile(warning, zeroes, &excuses)?;
            }
        }
        // Some warnings come only with optimisation, which a course that sets -Werror has not asked
        // for. A student who tried the course's flags would get CE for a warning that they never saw.
        if built.as_ref().is_err_and(|complaint| complaint.contains("-Werror"))
            && self.extras.is_optimised_unasked
        {
            built = self.compile_with(builder, &[NO_OPTIMISATION.to_owned()])?;
            if built.is_ok() {
                excuses.push(NO_WARNINGS.to_owned());
                built = compile(&[], zeroes, &excuses)?;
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
        if has_unset_variable
            && self.extras.unset_memory == UnsetMemory::ZeroedIfWarned
            && !zeroing.is_empty()
            && let Ok((zeroed, _)) = compile(&[], true, &excuses)?
        {
            (slot, zeroes) = (zeroed, true);
        }
        let remarks = Remarks {
            warnings,
            is_zeroed: zeroes && has_unset_variable,
            starts_at_zero: zeroes,
            zeroes_heap: self.extras.unset_memory == UnsetMemory::Zeroed,
            has_small_frames: zeroes && has_small_frames(&slot),
            lacks_status: self.is_c(builder) && self.main_returns_nothing(builder, &output),
            ..Remarks::default()
        };
        Ok(Ok((slot, remarks)))
    }

    fn is_c(&self, builder: &Builder) -> bool {
        self.sources.language.as_deref().is_some_and(|id| builder.config.family(id) == "c")
    }

    /// The flags under which a newer compiler accepts what an older one does, so that a grade does
    /// not depend on its version. There are none where the course has made warnings fatal itself.
    fn excuses_for_old_c(&self, builder: &Builder, complaint: &str) -> Vec<String> {
        let is_strict = |flag: &String| flag.starts_with("-Werror") || flag == "-pedantic-errors";
        if !self.is_c(builder) || self.language.compile.0.iter().any(is_strict) {
            return Vec::new();
        }
        let errors = complaint.lines().filter(|line| line.contains(" error: "));
        let is_fatal = |name: &&&str| errors.clone().any(|it| it.contains(&format!("[-W{name}]")));
        let mut flags: Vec<_> =
            NEWLY_FATAL.iter().filter(is_fatal).map(|it| format!("-Wno-error={it}")).collect();
        flags.extend((!flags.is_empty()).then(|| "-fpermissive".to_owned()));
        flags
    }

    /// Before C99, reaching the end of `int main` returns nothing either, and the compiler says so.
    fn main_returns_nothing(&self, builder: &Builder, warnings: &str) -> bool {
        let syntax = builder.config.syntax_of_language("c");
        let is_void = self.sources.compiled().any(|file| {
            let text = String::from_utf8_lossy(&file.bytes);
            Code::new(&text, syntax).lines_with("void main(").next().is_some()
        });
        let mut of_main = warnings.split("In function ").filter(|it| it.starts_with("‘main’"));
        is_void || of_main.any(|it| it.contains("control reaches end of non-void function"))
    }
}

/// Reads the tables that `-fstack-usage` leaves: a function, its bytes, and whether they are fixed.
fn has_small_frames(slot: &Slot) -> bool {
    let entries = slot.scratch().read_dir().into_iter().flatten().flatten();
    let names: Vec<_> =
        entries.map(|it| text::file_name(&it.path())).filter(|it| it.ends_with(".su")).collect();
    let is_small = |line: &str| {
        let mut cells = line.rsplit('\t');
        cells.next() != Some("dynamic")
            && cells
                .next()
                .and_then(|it| it.parse().ok())
                .is_some_and(|it: u64| it <= LARGEST_SMALL_FRAME)
    };
    let table = |name| std::io::read_to_string(slot.collect(name).ok()??).ok();
    !names.is_empty() && names.iter().all(|it| table(it).is_some_and(|it| it.lines().all(is_small)))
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
