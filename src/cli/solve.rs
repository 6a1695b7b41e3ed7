//! `judge solve`, and the hidden commands that serve as built-in validators and generators.

use std::io::{self, Read};

use anyhow::{Context, ensure};

use super::{Exit, output};
use crate::base::text;
use crate::base::units::ByteSize;
use crate::inputs::solvers::{self, Builtin};

/// Far more than any valid input of a built-in problem.
const LARGEST_INPUT: ByteSize = ByteSize::mib(16);

/// Run a built-in solver from stdin to stdout
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 100000000 | judge solve boj-12850
  judge solve boj-1981 --algorithm bisect < problems/boj-1981/tests/00-sample-1.in")]
pub struct Args {
    /// boj-1981, boj-2842 or boj-12850
    #[arg(value_name = "NAME", value_parser = solvers::named)]
    builtin: &'static Builtin,
    /// For the two grid problems: two-pointers (the default), bisect or best-first
    #[arg(short, long, value_name = "A")]
    algorithm: Option<String>,
}

#[derive(clap::Args)]
pub struct ValidateArgs {
    #[arg(value_parser = solvers::named)]
    builtin: &'static Builtin,
}

#[derive(clap::Args)]
pub struct GenerateArgs {
    #[arg(value_parser = solvers::named)]
    builtin: &'static Builtin,
    seed: u64,
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    size: u8,
}

impl Args {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        let input = read_input()?;
        let text = text::utf8(&input);
        let answer = self.builtin.solve(text.as_bytes(), self.algorithm.as_deref());
        output::print(&answer.context(self.builtin.name)?)?;
        Ok(Exit::Success)
    }
}

impl ValidateArgs {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        let Err(reason) = self.builtin.validate(&read_input()?) else { return Ok(Exit::Success) };
        output::say(&format!("{reason}\n"));
        Ok(Exit::Failure)
    }
}

impl GenerateArgs {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        output::print(&self.builtin.generate(self.seed, self.size))?;
        Ok(Exit::Success)
    }
}

fn read_input() -> anyhow::Result<Vec<u8>> {
    let mut input = Vec::with_capacity(64 << 10);
    io::stdin()
        .take(LARGEST_INPUT.as_bytes() + 1)
        .read_to_end(&mut input)
        .context("cannot read stdin")?;
    ensure!(input.len() as u64 <= LARGEST_INPUT.as_bytes(), "the input is over {LARGEST_INPUT}");
    Ok(input)
}
