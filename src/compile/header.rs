//! Precompiled headers, which more than halve a C++ compile.
//!
//! One is for the language's catch-all header. The others are for the standard headers that many
//! sources start with. A source gets only headers that it includes itself, so a missing `#include`
//! is the same error with or without them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Mutex;

use super::Builder;
use super::aids::Aids;
use super::compilation::{Addition, Compilation, create};
use super::headers_read::LIST;
use super::sources::SourceFile;
use crate::base::failure::Failure;
use crate::base::order::Order;
use crate::base::parallel::lock;
use crate::base::text;
use crate::language::lexer::{self, Kind, Syntax};

const NAME: &str = "all.h";
/// These may stand among the leading includes, but are too small to be worth precompiling.
const C_HEADERS: [&str; 7] =
    ["ctype.h", "limits.h", "math.h", "stdio.h", "stdlib.h", "string.h", "time.h"];
/// So many sources must share a set of headers: for a command's first one, and for a larger one later.
const SHARING_A_FIRST: usize = 3;
const SHARING_A_LARGER: usize = 8;
/// Precompiling a larger set takes about as long as reading one header this many times.
const READS_TO_PAY_BACK: usize = 40;
const MOST_SETS: usize = 6;
const SOURCES_REMEMBERED: usize = 100;

type Headers = BTreeSet<String>;

/// By toolchain.
#[derive(Default)]
pub struct SharedIncludes(Mutex<HashMap<blake3::Hash, History>>);

#[derive(Default)]
struct History {
    seen: Vec<Headers>,
    /// The sets that some build has set about precompiling.
    begun: Vec<Headers>,
}

fn catch_all_of(job: &Compilation) -> Option<&String> {
    let is_used = |header: &&String| {
        job.sources
            .compiled()
            .any(|file| memchr::memmem::find(&file.bytes, header.as_bytes()).is_some())
    };
    job.language.precompiled_header.as_ref().filter(is_used)
}

/// Whether it could use some precompiled header.
pub fn may_use_one(builder: &Builder, job: &Compilation) -> bool {
    catch_all_of(job).is_some() || !leading_includes_of(builder, job).is_empty()
}

pub fn for_job(builder: &Builder, job: &Compilation) -> Result<Option<Addition>, Failure> {
    match catch_all_of(job) {
        Some(header) => catch_all(builder, job, header),
        None => shared(builder, job, &leading_includes_of(builder, job)),
    }
}

/// A folder to search before the system's. The compiler passes over a header there that does not
/// suit the source.
fn catch_all(
    builder: &Builder,
    job: &Compilation,
    header: &str,
) -> Result<Option<Addition>, Failure> {
    if header.contains("..") || header.starts_with('/') {
        return Ok(None);
    }
    let key = job.toolchain_key.clone().add("catch-all").add(header).finish();
    let make = |folder: &Path| {
        // For a second include of it, as <bits/extc++.h> has, GCC opens the header itself here.
        let forward = format!("#pragma GCC system_header\n#include_next <{header}>\n");
        create(&folder.join(header))?.write_all(forward.as_bytes())?;
        let product = folder.join(format!("{header}.gch"));
        Ok(precompile(builder, job, &format!("#include <{header}>\n"), &product)?.is_some())
    };
    let made = builder.aid(key, make)?.filter(|(_, is_built)| *is_built);
    Ok(made.map(|(lease, _)| Addition { words: vec!["-I".into(), lease.files().into()], lease }))
}

fn shared(
    builder: &Builder,
    job: &Compilation,
    own: &Headers,
) -> Result<Option<Addition>, Failure> {
    if own.is_empty() {
        return Ok(None);
    }
    let key_of = |headers: &Headers| job.toolchain_key.clone().add("headers").add(headers).finish();
    let mut found = builder.cache.existing::<Option<HashSet<String>>>(key_of(own))?;
    if found.is_none() {
        let (wanted, mut begun) = {
            let mut histories = lock(&builder.shared_includes.0);
            let history = histories.entry(job.toolchain_key.finish()).or_default();
            let is_overdue = || builder.is_turn_to_make(key_of(own), false);
            (history.worth_beginning(own, &builder.aids, is_overdue), history.begun.clone())
        };
        if let Some(headers) = wanted {
            let text: String = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
            found = builder.make_aid(key_of(&headers), |folder| {
                create(&folder.join(NAME))?.write_all(text.as_bytes())?;
                precompile(builder, job, &text, &folder.join(format!("{NAME}.gch")))
            })?;
        }
        begun.retain(|headers| headers.is_subset(own));
        begun.order_by_key(BTreeSet::len);
        while let Some(headers) = begun.pop().filter(|_| found.is_none()) {
            found = builder.cache.existing(key_of(&headers))?;
        }
    }
    // A file of the program's own would take the place of a system header with the same name.
    let is_unshadowed = |read: &HashSet<String>| {
        !job.sources.files.iter().any(|it| read.contains(&text::file_name(&it.name)))
    };
    let usable = found.filter(|(_, read)| read.as_ref().is_some_and(is_unshadowed));
    Ok(usable.map(|(lease, _)| Addition {
        words: vec!["-include".into(), lease.files().join(NAME).into()],
        lease,
    }))
}

impl History {
    /// Notes a source's headers, and gives the subset of them that is now worth precompiling, if any.
    fn worth_beginning(
        &mut self,
        own: &Headers,
        aids: &Aids,
        is_overdue: impl FnOnce() -> bool,
    ) -> Option<Headers> {
        self.seen.push(own.clone());
        let recent = &self.seen[self.seen.len().saturating_sub(SOURCES_REMEMBERED)..];
        let at_hand = self.begun.iter().filter(|it| it.is_subset(own)).map(BTreeSet::len).max();
        let least = match at_hand {
            None => SHARING_A_FIRST - usize::from(aids.is_batch_large()),
            Some(_) => SHARING_A_LARGER.max(recent.len() / 4),
        };
        let to_come = aids.batch().saturating_sub(self.seen.len());
        let candidates: BTreeSet<Headers> = recent.iter().map(|other| own & other).collect();
        let gains = candidates.into_iter().filter_map(|headers| {
            let sharing = recent.iter().filter(|other| other.is_superset(&headers)).count();
            let gain = sharing * headers.len().saturating_sub(at_hand.unwrap_or(0));
            let pays = at_hand.is_none() || gain * to_come >= READS_TO_PAY_BACK * recent.len();
            (sharing >= least && gain > 0 && pays).then_some((gain, headers))
        });
        let best = gains.max().map(|(_, headers)| headers);
        let best = best.or_else(|| (self.begun.is_empty() && is_overdue()).then(|| own.clone()));
        best.filter(|_| self.begun.len() < MOST_SETS).inspect(|it| self.begun.push(it.clone()))
    }
}

/// Those that all of its sources start with.
fn leading_includes_of(builder: &Builder, job: &Compilation) -> Headers {
    let syntax = builder.config.syntax_of_language("cpp");
    let sources = job.sources.compiled().filter(|_| job.language.precompiled_header.is_some());
    let each = sources.map(|file| leading_includes(&String::from_utf8_lossy(&file.bytes), syntax));
    each.reduce(|all, own| &all & &own).unwrap_or_default()
}

/// The C++ library's headers that come before anything else in a source. The standard lets those be
/// included in any order. The ones that only wrap a C header are left out, as they are small.
fn leading_includes(source: &str, syntax: &Syntax) -> Headers {
    let mut tokens =
        lexer::tokens(source, syntax).filter(|it| it.kind != Kind::Comment).map(|it| it.text);
    let mut headers = Headers::new();
    while tokens.by_ref().take(3).eq(["#", "include", "<"]) {
        let name: String = tokens.by_ref().take(4).take_while(|text| *text != ">").collect();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        if !is_plain && !C_HEADERS.contains(&name.as_str()) {
            break;
        }
        if is_plain
            && (!name.starts_with('c') || ["chrono", "cmath", "complex"].contains(&name.as_str()))
        {
            headers.insert(name);
        }
    }
    headers
}

/// Gives the names of the files that were read, or `None` if the compiler cannot do it. A limit that
/// stops it is an error, so that a busy moment is not remembered for good.
fn precompile(
    builder: &Builder,
    job: &Compilation,
    text: &str,
    product: &Path,
) -> Result<Option<HashSet<String>>, Failure> {
    let arguments = ["-c", "-x", "c++-header", NAME, "-MD", "-MF", LIST].map(OsString::from);
    let files = [SourceFile::supplied(NAME, text.into())];
    let (slot, facts) =
        job.run_compiler(builder, &job.language.compile, &files, &arguments, &[])?;
    if facts.passed.is_some() {
        return Err(Failure::host("a limit stopped the compiler"));
    }
    let (Some(mut header), Some(mut list), true) =
        (slot.collect("program")?, slot.collect(LIST)?, facts.succeeded())
    else {
        return Ok(None);
    };
    io::copy(&mut header, &mut create(product)?)?;
    let mut read = String::new();
    list.read_to_string(&mut read)?;
    Ok(Some(read.split_whitespace().map(|path| text::file_name(path.as_ref())).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::config::Config;

    #[test]
    fn a_larger_set_is_precompiled_only_if_enough_builds_remain() {
        let sets_for = |programs: usize| {
            let (mut history, aids) = (History::default(), Aids::default());
            aids.expect_batch(programs);
            for nth in 0..programs {
                let names = &["iostream", "vector"][..1 + nth % 2];
                history.worth_beginning(
                    &names.iter().map(|it| it.to_string()).collect(),
                    &aids,
                    || false,
                );
            }
            Vec::from_iter(history.begun.iter().map(BTreeSet::len))
        };
        assert_eq!(sets_for(50), [1]);
        assert_eq!(sets_for(200), [1, 2]);
    }

    #[test]
    fn only_standard_headers_at_the_very_start_count() {
        let of = |source| {
            Vec::from_iter(leading_includes(source, Config::built_in().syntax_of_language("cpp")))
        };
        let source = "// x\n#include <vector>\n#include <stdio.h>\n#include<cstdio>\n# include <map>\n#define N\n#include <set>";
        assert_eq!(of(source), ["map", "vector"]);
        for source in [
            "#define _GLIBCXX_DEBUG\n#include <map>",
            "#include <gmp.h>\n#include <map>",
            "#include \"a\"\n#include <map>",
        ] {
            assert_eq!(of(source), [""; 0]);
        }
    }
}
