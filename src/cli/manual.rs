//! `judge completions` and `judge man`, both made from the definitions of the commands.

use std::path::PathBuf;

use anyhow::Context;

use super::usage::all_commands;
use super::{Exit, output};

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge completions bash > ~/.local/share/bash-completion/completions/judge
  judge completions fish > ~/.config/fish/completions/judge.fish")]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge man | man -l -
  judge man --out ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write judge.1, judge-run.1 and so on into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl CompletionsArgs {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut all_commands(), "judge", &mut script);
        output::print(&String::from_utf8(script)?)?;
        Ok(Exit::Success)
    }
}

impl ManArgs {
    pub(super) fn run(&self) -> anyhow::Result<Exit> {
        if let Some(folder) = &self.out {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(all_commands(), folder));
            written.with_context(|| format!("cannot write the pages into {}", folder.display()))?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(all_commands()).render(&mut page)?;
            output::print(&String::from_utf8(page)?)?;
        }
        Ok(Exit::Success)
    }
}
