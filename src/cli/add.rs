//! `judge add`

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::session::Session;
use super::try_input::TYPED;
use super::{Exit, Flags, flags, output};
use crate::base::text;
use crate::problem::{Data, Package};
use crate::report::terminal::failure::{block, start_of};
use crate::report::terminal::style::{DIM, GREEN, paint};
use crate::report::{Format, inert};
use crate::workflow::add::Target;
use crate::workflow::save::Saved;

/// Add a test to a problem
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge add
  judge add a --input big.txt
  judge add problems/sum --input case.txt --answer expected.txt

With no answer, the problem's reference solution gives one.")]
#[command(args = flags::running(&[]), arg = flags::table_or_json())]
pub struct Args {
    /// A problem's folder or name [default: the only one here]
    #[arg(value_name = "PROBLEM")]
    problem: Option<PathBuf>,
    /// The test's input [default: typed, or read from stdin]
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Its answer, or - to type it
    #[arg(short, long, value_name = "FILE")]
    answer: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let target = Target::find(&session.search(), self.problem.as_deref())?;
        let (input, given) = self.texts(target.package.as_deref())?;
        let engine = session.engine(target.package.as_slice(), [])?;
        let Saved { files: names, answer, notes, .. } =
            target.add(&engine, &input, given.as_deref(), flags.overrides())?;
        let answer = answer.map(|it| String::from_utf8_lossy(&it).into_owned());
        if flags.format == Format::Json {
            let (format, problem) = (crate::record::FORMAT, &target.name);
            let added = serde_json::json!({"format": format, "command": "add", "problem": problem, "saved": names, "answer": answer, "notes": notes});
            return output::print_json(&added).map(|()| Exit::Success);
        }
        let mut out =
            format!("{}{}\n", paint(GREEN.bold(), "wrote "), inert::line(&text::list(&names)));
        if let Some(answer) = answer.filter(|_| given.is_none()) {
            block(&mut out, "The reference's answer", &start_of(&answer), output::width());
        }
        output::print(&out)?;
        notes.iter().for_each(|note| output::note(note));
        Ok(Exit::Success)
    }

    fn texts(&self, package: Option<&Package>) -> anyhow::Result<(Vec<u8>, Option<Vec<u8>>)> {
        let input_path = self.input.as_deref().unwrap_or(TYPED.as_ref());
        let is_typed = |path: &Path| path == Path::new(TYPED);
        let is_at_keyboard = is_typed(input_path) && io::stdin().is_terminal();
        ensure!(
            is_at_keyboard
                || !is_typed(input_path)
                || !self.answer.as_deref().is_some_and(is_typed),
            "the input and the answer cannot both come through a pipe; name a file for one"
        );
        let read = |path: &Path, request: &str| {
            let mut bytes = Vec::new();
            if is_typed(path) {
                if io::stdin().is_terminal() {
                    output::say(&paint(DIM, &format!("{request} Ctrl-D ends it.\n")));
                }
                io::stdin().read_to_end(&mut bytes)?;
            } else {
                Data::File { path, binary: package.is_some_and(|it| it.running.binary) }
                    .copy_to(&mut bytes)
                    .context("cannot read")?;
            }
            anyhow::Ok(bytes)
        };
        let input = read(input_path, "Type the input.")?;
        ensure!(
            !input.is_empty() || !is_typed(input_path),
            "the input is empty, so nothing was added"
        );
        let request = match package.and_then(|it| it.programs.reference.as_ref()) {
            Some(_) => "Type the answer, or nothing to let the reference give it.",
            None => "Type the answer, if you know it.",
        };
        let answer = match &self.answer {
            Some(path) => Some(read(path, "Type the answer.")?),
            None if is_at_keyboard => {
                Some(read(TYPED.as_ref(), request)?).filter(|it| !it.trim_ascii().is_empty())
            }
            None => None,
        };
        Ok((input, answer))
    }
}
