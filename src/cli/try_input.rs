//! `judge run SOURCE -i FILE`: one run, with no answer and no verdict.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::OwnedFd;
use std::path::Path;

use anyhow::{Context, ensure};

use super::session::Session;
use super::{Exit, output};
use crate::base::units::show_time;
use crate::base::verdict::Verdict;
use crate::engine::{Case, Observed, Runner};
use crate::problem::{Data, Package, Source};
use crate::report::terminal::failure;
use crate::report::terminal::style::{self, DIM, paint};
use crate::report::{Format, inert};
use crate::workflow::run;

pub const TYPED: &str = "-";

pub fn run(session: &Session, source: &Source, input: &Path, debug: bool) -> anyhow::Result<Exit> {
    ensure!(
        matches!(session.flags.format, Format::Table | Format::Json),
        "--input prints only --format table or --format json"
    );
    let is_typed = input == Path::new(TYPED);
    if !is_typed {
        File::open(input).with_context(|| format!("cannot open the input {}", input.display()))?;
    }
    let (packages, package) = session.search().problem_at_hand(source)?;
    let engine = session.engine(&packages, source.path())?;
    let package = package.unwrap_or_else(|| Package::of_flags(&session.stand_ins).into());
    let is_json = session.flags.format == Format::Json;
    let uses_files = package.running.input_file.is_some() || package.running.output_file.is_some();
    let feed = |runner: &Runner, case: Case| {
        let mut bytes = Vec::new();
        let input = if is_typed && io::stdin().is_terminal() && !is_json && !uses_files {
            return converse(runner, case);
        } else if is_typed {
            io::stdin().read_to_end(&mut bytes)?;
            Data::Bytes(&bytes)
        } else if input.is_file() {
            Data::File { path: input, binary: package.running.binary }
        } else {
            bytes = std::fs::read(input)?;
            Data::Bytes(&bytes)
        };
        Ok(runner.observe(Case { input, ..case })?)
    };
    let observed =
        run::once(&engine, &package, (source, debug), &session.selection(), &output::note, &feed)?;
    let exit = Exit::of_verdict(observed.result.verdict);
    if is_json { print_json(observed) } else { print(observed) }.map(|()| exit)
}

/// Passes on each line as it is typed, and the output as it comes.
fn converse(runner: &Runner, case: Case) -> anyhow::Result<Observed> {
    output::say(&paint(DIM, "Type the input. Ctrl-D ends it.\n"));
    let ((stdin, mut typed), (printed, stdout)) = (io::pipe()?, io::pipe()?);
    // It waits for the keyboard, so it is left behind when the program ends.
    std::thread::Builder::new().spawn(move || io::copy(&mut io::stdin(), &mut typed))?;
    let relay = std::thread::Builder::new().spawn(move || pass_on(printed))?;
    let [stdin, stdout] = [OwnedFd::from(stdin), stdout.into()].map(File::from);
    let observed = runner.attend(case, &stdin, &stdout);
    drop(stdout);
    let _ = relay.join();
    Ok(observed?)
}

/// Byte for byte, except to a terminal, which could act on some of them.
fn pass_on(mut output: impl Read) -> anyhow::Result<()> {
    output::stream(|out| {
        if !io::stdout().is_terminal() {
            return io::copy(&mut output, out).map(drop);
        }
        let mut output = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .build(output);
        let mut chunk = vec![0; 64 << 10];
        while let length @ 1.. = output.read(&mut chunk)? {
            let text = String::from_utf8_lossy(&chunk[..length]);
            write!(
                out,
                "{}{}",
                inert::document(&text),
                if text.ends_with('\n') { "\n" } else { "" }
            )?;
            out.flush()?;
        }
        Ok(())
    })
}

fn print(Observed { result, output, stderr }: Observed) -> anyhow::Result<()> {
    output.map(pass_on).transpose()?;
    let mut said = if stderr.is_empty() { String::new() } else { inert::lines(&stderr) + "\n" };
    if result.verdict != Verdict::Ac {
        let title = format!("{} ", result.verdict);
        style::paragraph(
            &mut said,
            (style::of_verdict(result.verdict), &title),
            result.verdict.meaning(),
            output::width(),
        );
        failure::reason(&mut said, &result.explanation(), result.cpu_ms.is_some(), output::width());
    }
    if let Some((time, memory)) = result.cpu_ms.zip(result.memory_kib) {
        said += &paint(DIM, &format!("time {} · memory {}\n", show_time(time.0), memory.size()));
    }
    output::say(&said);
    Ok(())
}

fn print_json(Observed { result, output, stderr }: Observed) -> anyhow::Result<()> {
    let mut printed = Vec::new();
    output.map(|mut it| it.read_to_end(&mut printed)).transpose()?;
    output::print_json(&serde_json::json!({
        "format": crate::record::FORMAT,
        "command": "run",
        "output": String::from_utf8_lossy(&printed),
        "stderr": stderr,
        "verdict": Some(result.verdict).filter(|it| *it != Verdict::Ac),
        "message": result.message,
        "cpu_ms": result.cpu_ms,
        "memory_kib": result.memory_kib,
    }))
}
