//! Writes a test as a `[[tests]]` table again, for a handout or for a new test that is like it.

use std::path::Path;

use toml::{Table, Value};

use crate::problem::{Origin, ShellLine, Test, TestFile};

impl Test {
    /// How it is run and compared, apart from its data and files.
    pub fn manner_as_table(&self, name: &str) -> Table {
        let (comparison, args) = (self.comparison, &self.program_args);
        let keys = [
            ("name", Some(name.into())),
            ("args", (!args.is_empty()).then(|| args.clone().into())),
            ("exit_status", self.exit_status.map(|it| it.to_string().into())),
            ("compare", comparison.mode.map(|it| it.to_string().into())),
            ("tolerance", comparison.tolerance.and_then(|it| Value::try_from(it).ok())),
            ("ignore_case", comparison.ignore_case.map(Value::from)),
        ];
        let keys = keys.into_iter().filter(|it| self.unit.is_none() || it.0 == "name");
        keys.filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }

    /// All but its points and the data that lies in files. `root` is the problem's folder.
    pub fn as_table(&self, root: &Path) -> Table {
        let text = |file: &TestFile| match &file.origin {
            Origin::Stated(text) => Some(text.clone()),
            _ => None,
        };
        let outputs = text(&self.answer).map(|first| match &self.other_answers[..] {
            [] => first.into(),
            others => [&[first], others].concat().into(),
        });
        let shown = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        let writes = self.writes.iter().map(|(name, path)| (shown(name), shown(path).into()));
        let keys = [
            ("title", self.title.clone().map(Value::from)),
            ("hint", self.hint.clone().map(Value::from)),
            ("input", text(&self.input).map(Value::from)),
            ("output", outputs),
            ("run", self.line.as_ref().map(ShellLine::whole).map(Value::from)),
            ("writes", (!self.writes.is_empty()).then(|| Table::from_iter(writes).into())),
        ];
        let mut table = self.manner_as_table(&self.name);
        table.extend(keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        table
    }
}
