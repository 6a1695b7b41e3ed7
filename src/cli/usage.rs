//! Finds the command among the words that were typed, and lists the commands for `--help`.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Subcommand};

use super::{Command, Flags, flags};
use crate::base::text;

/// Each heading of the help, and the first command under it.
const AUDIENCES: [(&str, &str); 4] = [
    ("For a teacher", "grade"),
    ("For a contestant", "run"),
    ("For a problem setter", "new"),
    ("For everyone", "init"),
];

const EXAMPLES: &str = "Examples:
  judge                       Judge each problem's reference solution
  judge my_1981.cpp           Build it, find its problem, judge it
  judge grade --help          See the flags of one command

Exit codes: 0 all is well, 1 a submission or a check failed, 2 bad usage, bad data or a judge error,
130 interrupted.";

/// Exits after a mistake, or when help was asked for.
pub fn parse(mut words: Vec<OsString>) -> (Command, Flags) {
    put_command_first(&mut words);
    let name = words.get(1).and_then(|it| it.to_str()).filter(|it| Command::has_subcommand(it));
    let parser = if name.is_some() { Command::command() } else { with_grouped_help() };
    let parsed = parser.try_get_matches_from(&words).and_then(|matches| {
        let own = matches.subcommand().map_or(&matches, |(_, own)| own);
        Ok((Command::from_arg_matches(&matches)?, Flags::read(own)))
    });
    parsed.unwrap_or_else(|error| with_takers(error, name.unwrap_or_default()).exit())
}

/// Flags may stand before the command's name, and `run` may be left out.
fn put_command_first(words: &mut Vec<OsString>) {
    let at = first_operand(words);
    let is_file = |word: &Path| word.exists() || word.extension().is_some();
    let asks_of_judge =
        |word: &OsString| ["-h", "--help", "-V", "--version"].iter().any(|it| word == it);
    match words.get(at) {
        Some(word) if word == "help" || word.to_str().is_some_and(Command::has_subcommand) => {
            words[1..=at].rotate_right(1);
        }
        _ if words.get(1).is_some_and(asks_of_judge) => {}
        // Clap names the command that is nearest to a misspelt one.
        Some(word) if word != "--" && !is_file(word.as_ref()) => drop(words.drain(1..at)),
        _ => words.insert(words.len().min(1), "run".into()),
    }
}

/// The place of the first word that is neither a flag nor a flag's value. `run` has every shared flag.
fn first_operand(words: &[OsString]) -> usize {
    let flag_at = |at: usize| {
        let word = words.get(at)?.to_string_lossy();
        (word.starts_with('-') && word != "--").then_some(word)
    };
    let mut at = 1;
    let Some(mut run) =
        flag_at(at).and_then(|_| Command::command().find_subcommand("run").cloned())
    else {
        return at;
    };
    run.build();
    while let Some(word) = flag_at(at) {
        let mut with_values = run.get_arguments().filter(|it| it.get_action().takes_values());
        at += 1 + usize::from(with_values.any(|flag| is_spelt(flag, &word)));
    }
    at
}

fn is_spelt(flag: &clap::Arg, word: &str) -> bool {
    flag.get_long().is_some_and(|long| word.strip_prefix("--") == Some(long))
        || flag.get_short().is_some_and(|short| word == format!("-{short}"))
}

/// With every command defined, and the flags that may stand before a command's name.
pub fn all_commands() -> clap::Command {
    let mut all = Command::command()
        .args(flags::judging())
        .after_help(EXAMPLES)
        .disable_help_subcommand(true);
    all.build();
    all
}

fn with_grouped_help() -> clap::Command {
    let all = all_commands();
    let (header, literal) = (*all.get_styles().get_header(), *all.get_styles().get_literal());
    let mut listing = String::new();
    for command in all.get_subcommands() {
        let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
        if let Some((audience, _)) = AUDIENCES.iter().find(|(_, first)| *first == name) {
            listing += &format!("\n{header}{audience}:{header:#}\n");
        }
        listing += &format!("  {literal}{name:<12}{literal:#} {about}\n");
    }
    Command::command().override_usage("judge [COMMAND] [OPTIONS]").after_help(EXAMPLES).help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{listing}\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

/// Says which commands take a flag that `command` does not.
fn with_takers(mut error: clap::Error, command: &str) -> clap::Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    if error.kind() != ErrorKind::UnknownArgument || command.is_empty() {
        return error;
    }
    let all = all_commands();
    let takers =
        all.get_subcommands().filter(|it| it.get_arguments().any(|it| is_spelt(it, &flag)));
    let takers = text::list(takers.map(clap::Command::get_name));
    if !takers.is_empty() {
        let tip = format!("`judge {command}` does not take {flag}, which is for {takers}");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
