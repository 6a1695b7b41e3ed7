//! Turns a Jupyter notebook into the text of its code cells, and that into a script that runs them.

use std::collections::HashSet;
use std::path::Path;

use super::member::FolderFile;
use super::{SourceFile, Sources};
use crate::base::failure::Failure;
use crate::base::message::{Message, Note};
use crate::base::text;
use crate::language::config::{Config, Framework};
use crate::language::lexer::tokens;
use crate::language::notebook::Notebook;
pub(super) use crate::language::notebook::is_notebook;
use crate::problem::Package;

const KERNEL: &str = include_str!("../unit/drivers/python/cells.py");
/// With its number, it starts each cell. The kernel splits the code there.
const CELL_HEADER: &str = "# Code cell ";

/// Whether `script` lies beside `notebook` under the same name. Then the script is the program,
/// unless it may be a stub or an early export: it lacks more lines of the notebook than it has.
pub(super) fn is_exported_as(notebook: &FolderFile, script: &FolderFile) -> bool {
    fn statements(code: &str) -> HashSet<&str> {
        let lines = code.lines().map(str::trim);
        lines.filter(|it| !it.is_empty() && !it.starts_with(['#', '%', '!'])).collect()
    }
    is_notebook(&notebook.name) && script.name == notebook.name.with_extension("py") && {
        let cells = code_in(&notebook.name, &notebook.path).unwrap_or_default();
        let bytes = super::files::read(&script.path).unwrap_or_default();
        let text = text::utf8(&bytes);
        let exported = statements(&text);
        statements(&cells).difference(&exported).count() <= exported.len()
    }
}

/// The code of the file at `path`, if that is a sound notebook.
pub fn code_in(name: &Path, path: &Path) -> Option<String> {
    let bytes = is_notebook(name).then(|| super::files::read(path))?;
    code_of(name, &bytes.ok()?).ok()
}

/// The code cells in their order, each under a comment with its number.
pub(super) fn code_of(name: &Path, bytes: &[u8]) -> Result<String, Failure> {
    let name = name.display();
    let notebook = Notebook::parse(bytes).map_err(|cause| {
        let message = format!("{name} is not a notebook that can be read: {cause}");
        Failure::submission(Message::from(message).hint(
            "open it in Jupyter and save it again; renaming a file does not make it a notebook",
        ))
    })?;
    if let Some(other) = notebook.other_language() {
        let message = format!("{name} is a notebook in {other}, and only Python ones are judged");
        return Err(Failure::missing_tool(message));
    }
    let cells = notebook.cells.iter().filter(|cell| cell.is_code()).zip(1..);
    Ok(cells
        .map(|(cell, number)| format!("{CELL_HEADER}{number}\n{}", sealed(&cell.text())))
        .collect())
}

/// The cell, such that it neither starts another nor takes in those that follow. One that ends
/// inside a string cannot run, and would hide the next cells' code from the problem's rules.
fn sealed(cell: &str) -> String {
    let followed = format!("{cell}\nend");
    let syntax = Config::built_in().syntax_of_language("python");
    let is_closed = tokens(&followed, syntax).last().is_some_and(|it| it.text == "end");
    let mark = |line: &str| if is_closed && !line.starts_with(CELL_HEADER) { "" } else { "## " };
    cell.lines().flat_map(|line| [mark(line), line, "\n"]).collect()
}

/// A JSON string is also one of Python's.
fn script(code: &str) -> String {
    let [kernel, code] = [KERNEL, code].map(serde_json::Value::from);
    format!(
        "(lambda kernel: exec(compile({kernel}, '<notebook>', 'exec'), kernel) \
         or kernel['run_script']({code}, globals()))({{'__name__': 'notebook'}})\n"
    )
}

impl Sources {
    /// Converts the notebooks that are the program. Beside Python files, any other is left out.
    pub(super) fn convert_notebooks(&mut self, problem: Option<&Package>) -> Result<(), Failure> {
        // Then each notebook is run by itself, and one that cannot be read costs only its own tests.
        let is_for_nbgrader =
            problem.is_some_and(|it| it.unit_tests.frameworks().contains(&Framework::Nbgrader));
        let is_script = |file: &SourceFile| file.name.extension().is_some_and(|it| it == "py");
        let (has_scripts, entry) = (self.files.iter().any(is_script), self.entry.as_deref());
        self.files.retain(|file| {
            !is_notebook(&file.name)
                || is_for_nbgrader
                || entry.map_or(!has_scripts, |it| file.name == Path::new(it))
        });
        for file in self.files.iter_mut().filter(|file| is_notebook(&file.name)) {
            let code = code_of(&file.name, &file.bytes);
            if is_for_nbgrader {
                file.bytes = code.unwrap_or_default().into_bytes();
                continue;
            }
            file.bytes = code?.into_bytes();
            self.notes.push(Note::for_anyone(format!(
                "{} was run by its code cells, and a cell that fails stops only itself; line \
                 numbers count through all of them",
                file.name.display()
            )));
        }
        Ok(())
    }

    /// Puts a script in the place of each notebook's code, once nothing more is read off that.
    pub(super) fn wrap_notebooks(&mut self) {
        let first_header = format!("{CELL_HEADER}1\n");
        for file in self.files.iter_mut().filter(|it| it.is_own_code()) {
            if file.bytes.starts_with(first_header.as_bytes()) {
                self.notebooks.push(file.clone());
                file.bytes = script(&String::from_utf8_lossy(&file.bytes)).into_bytes();
            }
        }
    }

    /// The files, with each notebook's code in place of its script.
    pub fn as_written(&self) -> impl Iterator<Item = &SourceFile> {
        let files = self.files.iter();
        files.map(|file| self.notebooks.iter().find(|it| it.name == file.name).unwrap_or(file))
    }

    pub fn own_code(&self) -> impl Iterator<Item = &SourceFile> {
        self.as_written().filter(|it| it.is_own_code())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn a_cell_keeps_its_lines_and_hides_no_other(
            cell in r#"(([%!a é\\('")#]|# Code cell 2|'''){0,4}\n){0,5}"#,
        ) {
            let joined = format!("{}{CELL_HEADER}2\nnext", sealed(&cell));
            let syntax = Config::built_in().syntax_of_language("python");
            prop_assert_eq!(joined.lines().count(), cell.lines().count() + 2);
            prop_assert_eq!(joined.lines().filter(|it| it.starts_with(CELL_HEADER)).count(), 1);
            prop_assert_eq!(tokens(&joined, syntax).last().map(|it| it.text), Some("next"));
        }
    }
}
