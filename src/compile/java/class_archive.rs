//! An archive of the library classes that most programs use, which the JVM maps rather than loads.
//!
//! It is made from a program of our own, so nothing of any submission is in it.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;

use crate::base::failure::Failure;
use crate::compile::Builder;
use crate::compile::compilation::{Addition, Compilation, create};
use crate::compile::sources::SourceFile;
use crate::language::config::Words;

const USUAL: &str = include_str!("Usual.java");
const ARCHIVE: &str = "classes.jsa";
const OPTIONS: &[&str] = &[
    // The JVM would report an unusable archive on the program's stdout.
    "-Xlog:cds*=off",
    // Mapped where it was made, the archive needs no patching. Java 13 and older always do that.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
    // By default the JVM compiles code that runs only as it starts, which costs a sixth of a short
    // run. A program's own hot code reaches these counts within milliseconds.
    "-XX:Tier3InvocationThreshold=2000",
    "-XX:Tier3MinInvocationThreshold=1000",
    "-XX:Tier3CompileThreshold=15000",
];

/// The options to put after `java`. They are only for the built-in commands.
pub fn class_archive(builder: &Builder, job: &Compilation) -> Result<Option<Addition>, Failure> {
    let language = &job.language;
    if !language.jvm || language.has_own_run || job.sources.is_library {
        return Ok(None);
    }
    let stamps: Vec<_> = job.tools.iter().map(|tool| &tool.stamp).collect();
    let key =
        crate::base::fingerprint::Fingerprint::new(crate::base::fingerprint::Subject::Toolchain)
            .add(&(USUAL, stamps))
            .finish();
    let made = builder.aid(key, |folder| make(builder, job, folder))?.filter(|(_, works)| *works);
    Ok(made.map(|(lease, _)| {
        let mut option = OsString::from("-XX:SharedArchiveFile=");
        option.push(lease.files().join(ARCHIVE));
        let words = [option].into_iter().chain(OPTIONS.iter().map(OsString::from)).collect();
        Addition { words, lease }
    }))
}

/// Tells whether this JVM can make such an archive and use it.
fn make(builder: &Builder, job: &Compilation, folder: &Path) -> Result<bool, Failure> {
    let step = |line: &str, files: &[SourceFile], product: &str| {
        let command = Words(line.split(' ').map(str::to_owned).collect());
        let (slot, facts) = job.run_compiler(builder, &command, files, &[], &[])?;
        if facts.passed.is_some() {
            return Err(Failure::host("a limit stopped the JVM"));
        }
        let Some(mut file) = slot.collect(product)?.filter(|_| facts.succeeded()) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok::<_, Failure>(Some(SourceFile::supplied(product, bytes)))
    };
    let java = "java -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m -Dfile.encoding=UTF-8 -Duser.language=en -Duser.country=US";
    let javac = "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -proc:none -d usual Usual.java";
    let Some(class) =
        step(javac, &[SourceFile::supplied("Usual.java", USUAL.into())], "usual/Usual.class")?
    else {
        return Ok(false);
    };
    let listing = format!("{java} -XX:DumpLoadedClassList=list -cp usual Usual");
    let Some(mut list) = step(&listing, std::slice::from_ref(&class), "list")? else {
        return Ok(false);
    };
    let is_of_library = |line: &&[u8]| memchr::memmem::find(line, b"Usual").is_none();
    list.bytes = list
        .bytes
        .split_inclusive(|&byte| byte == b'\n')
        .filter(is_of_library)
        .flatten()
        .copied()
        .collect();
    let dump = format!(
        "java -XX:-UsePerfData -Xmx256m -Xshare:dump -XX:SharedClassListFile=list -XX:SharedArchiveFile={ARCHIVE}"
    );
    let Some(archive) = step(&dump, &[list], ARCHIVE)? else { return Ok(false) };
    io::copy(&mut &archive.bytes[..], &mut create(&folder.join(ARCHIVE))?)?;
    let options = OPTIONS.join(" ");
    let trial =
        format!("{java} -Xshare:on -XX:SharedArchiveFile={ARCHIVE} {options} -cp usual Usual");
    Ok(step(&trial, &[class, archive], "usual/Usual.class")?.is_some())
}
