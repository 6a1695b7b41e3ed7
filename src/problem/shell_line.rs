//! A test that is a line of shell, and what can be read off such a line without running it.

use std::path::Path;

use serde::Serialize;

use super::Package;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::language::config::Config;

const LARGEST_SCRIPT: ByteSize = ByteSize::mib(1);
/// They come before a command's name.
const LEADING_WORDS: &str =
    "! if then elif else do while until time exec env sudo timeout nice stdbuf xargs";
const BUILD_FILES: &str = "makefile gnumakefile cmakelists.txt package.json pom.xml build.gradle \
    build.gradle.kts setup.py setup.cfg pyproject.toml pytest.ini tox.ini conftest.py cargo.toml \
    go.mod tsconfig.json .babelrc";

/// What a [`Test`](super::Test) runs in the workspace, in place of the program.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ShellLine {
    pub text: String,
    /// Runs just before it. If this fails, so does the test.
    pub setup: String,
    /// What earlier tests ran that it may build on. Their failures are not this test's.
    pub earlier: Vec<String>,
    /// As in GitHub Classroom, blanks around the output are dropped, `contains` seeks the answer
    /// as one piece of text, and `echo` reads escapes.
    pub is_classrooms: bool,
}

impl ShellLine {
    pub fn preparations(&self) -> impl Iterator<Item = &String> {
        self.earlier.iter().chain([&self.setup])
    }

    /// It as one line, with what comes before it.
    pub fn whole(&self) -> String {
        let apart = |step: &str| format!("(export JUDGE_SETUP=1\n{step}\n) </dev/null");
        let earlier = self.earlier.iter().map(|it| apart(it) + " &>/dev/null\n");
        let setup = (!self.setup.is_empty()).then(|| apart(&self.setup) + " >&2 || exit\n");
        earlier.chain(setup).chain([self.text.clone()]).collect()
    }
}

impl Package {
    pub fn shell_lines(&self) -> impl Iterator<Item = &ShellLine> {
        self.tests.iter().filter_map(|test| test.line.as_ref())
    }

    /// The name and text of each source and build file that it lays over a student's folder.
    pub fn scripts(&self) -> Vec<(&Path, String)> {
        let is_script = |name: &Path| is_build_file(name) || is_source(name);
        let files = self.running.files.iter().filter(|(name, _)| is_script(name));
        files.map(|(name, path)| (name.as_path(), script_text(path))).collect()
    }
}

/// Empty if it is too large to be a script. One that cannot be read is reported when it is laid.
pub(super) fn script_text(path: &Path) -> String {
    text::utf8(&text::read_bytes(path, LARGEST_SCRIPT).unwrap_or_default()).into_owned()
}

pub(super) fn is_source(name: &Path) -> bool {
    Config::built_in().language_of(name).is_some()
}

pub(super) fn is_build_file(name: &Path) -> bool {
    let name = text::file_name(name).to_lowercase();
    is_among(BUILD_FILES, &name)
        || name.ends_with(".mk")
        || name.starts_with("requirements") && name.ends_with(".txt")
        || ["jest.config.", "babel.config.", "vitest.config."].iter().any(|it| name.starts_with(it))
}

pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

/// The stretches of a script that could be the name or path of a file.
pub fn paths_in(script: &str) -> impl Iterator<Item = &str> {
    let is_in_path = |c: char| c.is_alphanumeric() || "_-+./*".contains(c);
    script.split(move |c| !is_in_path(c)).filter(|it| !it.is_empty())
}

/// The words of each simple command, from its name on. It is a guess: nothing is expanded.
pub fn commands_in(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut characters = script.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        let ends_command = match character {
            '\'' | '"' => {
                word.extend(characters.by_ref().take_while(|&it| it != character));
                continue;
            }
            '\\' => {
                word.extend(characters.next().filter(|&it| it != '\n'));
                continue;
            }
            '#' if word.is_empty() => {
                characters.find(|&it| it == '\n');
                true
            }
            '&' if word.ends_with('>') => {
                word.push(character);
                continue;
            }
            ';' | '&' | '|' | '(' | ')' | '`' | '\n' => true,
            _ if character.is_whitespace() => false,
            _ => {
                word.push(character);
                continue;
            }
        };
        let is_before_name = is_among(LEADING_WORDS, &word)
            || word.contains('=')
            || word.starts_with(|c: char| c.is_ascii_digit() || "-{}".contains(c));
        if !(word.is_empty() || words.is_empty() && is_before_name) {
            words.push(word.clone());
        }
        word.clear();
        if ends_command && !words.is_empty() {
            commands.push(std::mem::take(&mut words));
        }
    }
    commands
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn commands_are_found_after_what_leads_up_to_them() {
        let script =
            "if A=1 timeout 5s ./a 2>&1 | grep 'x; y'; then sudo -H pip \\\n install z; fi # no";
        let found: Vec<_> = commands_in(script).iter().map(|it| it.join(" ")).collect();
        assert_eq!(found, ["./a 2>&1", "grep x; y", "pip install z", "fi"]);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn every_command_has_a_name(script in "[a=1 '\"\\\\#&>;|\n-]{0,20}") {
            prop_assert!(commands_in(&script).iter().all(|it| !it[0].is_empty()));
        }
    }
}
