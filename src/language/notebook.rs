//! The cells of a Jupyter notebook.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use crate::base::text;

#[derive(Deserialize)]
pub struct Notebook {
    pub cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
pub struct Cell {
    cell_type: String,
    source: Option<Text>,
    #[serde(default)]
    pub metadata: Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Text {
    Whole(String),
    Lines(Vec<String>),
}

pub fn is_notebook(name: &Path) -> bool {
    name.extension().is_some_and(|it| it.eq_ignore_ascii_case("ipynb"))
}

impl Notebook {
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        // Python writes these numbers into a chart's output, and Jupyter reads them back.
        static UNNUMBERED: LazyLock<Result<Regex, regex::Error>> =
            LazyLock::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#));
        let text = text::utf8(bytes);
        serde_json::from_str(&text).or_else(|error| {
            let Ok(pattern) = &*UNNUMBERED else { return Err(error) };
            let as_null =
                |found: &Captures| found.get(1).map_or("null", |it| it.as_str()).to_owned();
            serde_json::from_str(&pattern.replace_all(&text, as_null))
        })
    }

    /// Its kernel's language, unless that is Python.
    pub fn other_language(&self) -> Option<&str> {
        let language = self.metadata["kernelspec"]["language"].as_str();
        language.filter(|it| !it.to_lowercase().starts_with("python"))
    }
}

impl Cell {
    pub fn is_code(&self) -> bool {
        self.cell_type == "code"
    }

    /// In whole lines that end in LF.
    pub fn text(&self) -> String {
        let written = match &self.source {
            Some(Text::Whole(text)) => text.clone(),
            Some(Text::Lines(lines)) => lines.concat(),
            None => String::new(),
        };
        written.lines().flat_map(|line| [line, "\n"]).collect()
    }
}
