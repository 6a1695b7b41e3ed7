//! Turns a Jupyter notebook into the Python of its code cells.

use std::path::Path;

use serde::Deserialize;

use super::member::FolderFile;
use super::{SourceFile, Sources};
use crate::base::failure::Failure;
use crate::base::message::Note;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::{Kind, Syntax, tokens};

/// Magics that run the Python that follows them. Any other is dropped, with its line or its cell.
const WRAPPING_MAGICS: [&str; 5] = ["time", "timeit", "capture", "prun", "python3"];
/// Jupyter defines this without an import.
const DISPLAY: &str = "from builtins import print as display\n";

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Option<Text>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Text {
    Whole(String),
    Lines(Vec<String>),
}

#[derive(Default, Deserialize)]
struct Metadata {
    kernelspec: Option<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    language: Option<String>,
}

pub(super) fn is_notebook(name: &Path) -> bool {
    name.extension().is_some_and(|it| it.eq_ignore_ascii_case("ipynb"))
}

/// Whether `script` lies beside `notebook` under the same name. Then the script is the program.
pub(super) fn is_exported_as(notebook: &FolderFile, script: &FolderFile) -> bool {
    is_notebook(&notebook.name) && script.name == notebook.name.with_extension("py")
}

/// The code of the file at `path`, if that is a sound notebook.
pub fn code_in(name: &Path, path: &Path) -> Option<String> {
    let bytes = is_notebook(name).then(|| super::files::read(path))?;
    code_of(name, &bytes.ok()?).ok()
}

/// The code cells in their order, each under a comment with its number.
pub(super) fn code_of(name: &Path, bytes: &[u8]) -> Result<String, Failure> {
    let name = name.display();
    let notebook: Notebook = serde_json::from_str(&text::utf8(bytes)).map_err(|cause| {
        let message = format!("{name} is not a notebook that can be read: {cause}");
        Failure::submission(crate::base::message::Message::from(message).hint(
            "open it in Jupyter and save it again; renaming a file does not make it a notebook",
        ))
    })?;
    let language = notebook.metadata.kernelspec.and_then(|kernel| kernel.language);
    if let Some(other) = language.filter(|it| !it.to_lowercase().starts_with("python")) {
        let message = format!("{name} is a notebook in {other}, and only Python ones are judged");
        return Err(Failure::missing_tool(message));
    }
    let syntax = Config::built_in().syntax_of_language("python");
    let mut code = String::new();
    let cells = notebook.cells.into_iter().filter(|cell| cell.cell_type == "code");
    for (cell, number) in cells.zip(1..) {
        let text = match cell.source {
            Some(Text::Whole(text)) => text,
            Some(Text::Lines(lines)) => lines.concat(),
            None => String::new(),
        };
        code += &format!("# Code cell {number}\n{}", plain_python(&dedented(&text), syntax));
    }
    let has_word = |word| tokens(&code, syntax).any(|token| token.text == word);
    if has_word("display") && !has_word("__future__") {
        code.insert_str(0, DISPLAY);
    }
    Ok(code)
}

/// Jupyter takes the first line's indent off a whole cell.
fn dedented(cell: &str) -> String {
    let first = cell.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    cell.lines().flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect()
}

/// Keeps every line in its place. `cell` is made of whole lines.
fn plain_python(cell: &str, syntax: &Syntax) -> String {
    let (mut python, mut rest) = (String::new(), cell);
    while let Some((line, after)) = rest.split_once('\n') {
        let statement = line.trim_start();
        let indent = &line[..line.len() - statement.len()];
        let wrapped = |magic: &'_ str| {
            let (name, code) = magic.split_once(' ').unwrap_or((magic, ""));
            WRAPPING_MAGICS.contains(&name.trim_end()).then(|| code.trim_start().to_owned())
        };
        let replacement = if let Some(magic) = statement.strip_prefix("%%") {
            if wrapped(magic).is_none() {
                return python + &rest.lines().map(|it| format!("# {it}\n")).collect::<String>();
            }
            Some(format!("# {statement}"))
        } else if let Some(magic) = statement.strip_prefix('%') {
            let code = wrapped(magic).filter(|it| !it.is_empty() && !it.starts_with('-'));
            Some(code.unwrap_or_else(|| dropped(statement, indent)))
        } else if let Some((target, value)) = assigned_magic(statement) {
            let code = value.strip_prefix("%time ").unwrap_or("[]");
            Some(format!("{target}= {code}"))
        } else {
            is_for_ipython(statement).then(|| dropped(statement, indent))
        };
        let Some(replacement) = replacement else {
            let (kept, after) = rest.split_at(statement_length(rest, syntax));
            python += kept;
            rest = after;
            continue;
        };
        python += &format!("{indent}{replacement}\n");
        // A magic goes on past a backslash.
        let mut last = line;
        rest = after;
        while let Some((next, after)) = rest.split_once('\n').filter(|_| last.ends_with('\\')) {
            python += &format!("# {next}\n");
            (last, rest) = (next, after);
        }
    }
    python
}

/// A block must not be left empty.
fn dropped(statement: &str, indent: &str) -> String {
    format!("{}# {statement}", if indent.is_empty() { "" } else { "pass  " })
}

/// A shell command, a request for help, or a magic that Jupyter takes without its `%`.
fn is_for_ipython(statement: &str) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_.*".contains(c));
    let asks =
        statement.trim_end().strip_suffix('?').is_some_and(|it| is_name(it.trim_end_matches('?')));
    asks || statement.starts_with(['!', '?'])
        || ["pip install ", "conda install ", "get_ipython()."]
            .iter()
            .any(|it| statement.starts_with(it))
}

/// The two sides of `files = !ls`.
fn assigned_magic(statement: &str) -> Option<(&str, &str)> {
    let (target, value) = statement.split_once('=')?;
    let is_target = target.chars().all(|c| c.is_alphanumeric() || "_., ".contains(c));
    (is_target && value.trim_start().starts_with(['!', '%'])).then(|| (target, value.trim_start()))
}

/// The length of the first line with those that its brackets, strings and backslashes take in.
/// Only after that can `%` or `!` start a magic.
fn statement_length(lines: &str, syntax: &Syntax) -> usize {
    let line_end = |from: usize| lines[from..].find('\n').map_or(lines.len(), |it| from + it + 1);
    let (mut end, mut depth, mut is_continued) = (line_end(0), 0usize, false);
    if lines[..end].trim().is_empty() {
        return end;
    }
    for token in tokens(lines, syntax) {
        if token.range.start >= end && depth == 0 && !is_continued {
            break;
        }
        match (token.kind, token.text) {
            (Kind::Symbol, "(" | "[" | "{") => depth += 1,
            (Kind::Symbol, ")" | "]" | "}") => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_continued = token.text == "\\";
        if token.range.end >= end {
            end = line_end(token.range.end);
        }
    }
    end
}

impl Sources {
    /// Converts the notebooks that are the program. Beside Python files, any other is left out.
    pub(super) fn convert_notebooks(&mut self) -> Result<(), Failure> {
        let is_script = |file: &SourceFile| file.name.extension().is_some_and(|it| it == "py");
        let (has_scripts, entry) = (self.files.iter().any(is_script), self.entry.as_deref());
        self.files.retain(|file| {
            !is_notebook(&file.name) || entry.map_or(!has_scripts, |it| file.name == Path::new(it))
        });
        for file in self.files.iter_mut().filter(|file| is_notebook(&file.name)) {
            file.bytes = code_of(&file.name, &file.bytes)?.into_bytes();
            self.notes.push(Note::for_anyone(format!(
                "{} was judged by its code cells, without magics and shell commands; line numbers \
                 count through all of them",
                file.name.display()
            )));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn converted(cell: &str) -> String {
        plain_python(&dedented(cell), Config::built_in().syntax_of_language("python"))
    }

    #[test]
    fn only_a_statement_can_be_a_magic() {
        let python = "a = (7\n% 2\n!= 0)\nb = '''\n!ls\n'''\nc = 7 \\\n% 2\nd = a != b  # why?\n";
        assert_eq!(converted(python), python);
        assert_eq!(
            converted("if a:\n  !echo (it's\nb = 1"),
            "if a:\n  pass  # !echo (it's\nb = 1\n"
        );
        assert_eq!(converted("%time a = 1\nb = !ls\nlen?"), "a = 1\nb = []\n# len?\n");
        assert_eq!(converted("%%bash\nls"), "# %%bash\n# ls\n");
        assert_eq!(converted("  %%time\n  a = 1"), "# %%time\na = 1\n");
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn every_line_keeps_its_place(cell in r#"([%!?=a é\n\\('")#]|time |'''){0,30}"#) {
            prop_assert_eq!(converted(&cell).lines().count(), cell.lines().count());
        }
    }
}
