//! The hidden command that runs a Checktestdata script inside the sandbox.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};

use super::{Exit, output};
use crate::base::text;
use crate::inputs::checktestdata::{LARGEST, Options, Report, Script, VALIDATE};

#[derive(clap::Args)]
pub struct Args {
    script: PathBuf,
    /// `validate`, `largest` and which input, or else a seed and a size; then the script's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Args {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        const USAGE: &str = "a script takes a seed and a size from 1 to 100";
        let script = Script::parse(&text::read_settings(&self.script)?)?;
        match &self.words[..] {
            [first, args @ ..] if first == VALIDATE => {
                let mut input = Vec::new();
                io::stdin().read_to_end(&mut input)?;
                let outcome =
                    Options::parse(&script, args).and_then(|it| script.validate(&input, &it));
                output::print(&serde_json::to_string(&Report::from(outcome))?)?;
            }
            [first, extreme, args @ ..] if first == LARGEST => {
                let (extreme, options) = (extreme.parse().ok(), Options::parse(&script, args)?);
                io::stdout()
                    .write_all(&script.generate_extreme(extreme.context(USAGE)?, &options)?)?;
                io::stdout().flush()?;
            }
            [seed, size, args @ ..] => {
                let size = size.parse().ok().filter(|it| (1..=100).contains(it)).context(USAGE)?;
                let options = Options::parse(&script, args)?;
                io::stdout().write_all(&script.generate(
                    seed.parse().context(USAGE)?,
                    size,
                    &options,
                )?)?;
                io::stdout().flush()?;
            }
            _ => bail!(USAGE),
        }
        Ok(Exit::Success)
    }
}
