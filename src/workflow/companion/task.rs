//! A problem as the extension describes it, and the files that say the same to the judge.

use serde::Deserialize;
use toml::Value;

use crate::base::text;
use crate::base::units::{ByteSize, parse_time};

const MOST_SAMPLES: usize = 1000;
/// A file name has 255 bytes.
const LONGEST_SLUG_BYTES: usize = 100;
const LONGEST_LABEL: usize = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub name: String,
    group: Option<String>,
    url: Option<String>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In MB.
    memory_limit: Option<f64>,
    interactive: Option<bool>,
    pub tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
}

#[derive(Deserialize)]
pub struct Sample {
    pub input: String,
    pub output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

impl Task {
    pub fn parse(body: &[u8]) -> Result<Self, String> {
        let task: Self = serde_json::from_slice(body)
            .map_err(|error| format!("it is not a problem: {error}"))?;
        if task.tests.len() > MOST_SAMPLES {
            return Err(format!("it has over {MOST_SAMPLES} samples"));
        }
        let is_plain = |name: &str| !name.contains(['/', '\0']) && !matches!(name, "" | "." | "..");
        let stray = task.files().find(|(_, name)| !is_plain(name)).map(|(key, _)| key);
        stray.map_or(Ok(task), |key| Err(format!("its {key} is not a plain file name")))
    }

    /// `A. Two Sums` gives `a-two-sums`.
    pub fn folder_name(&self) -> String {
        match slug(&self.name) {
            // A folder named `problems` would stand for the one that holds it.
            name if matches!(name.as_str(), "" | "problems" | "site-packages") => "problem".into(),
            name => name,
        }
    }

    /// What a person would call a solution: `a`, `two-sums`, `twosums` or `1850a`.
    fn aliases(&self) -> Vec<String> {
        let is_label = |(label, _): &(&str, &str)| {
            label.len() <= LONGEST_LABEL || label.bytes().all(|byte| byte.is_ascii_digit())
        };
        let parts =
            [". ", " - ", ": "].iter().filter_map(|it| self.name.split_once(it)).find(is_label);
        let (label, title) = parts.unwrap_or(("", &self.name));
        let path = self.url.as_deref().unwrap_or_default().split(['?', '#']).next();
        let steps: Vec<_> =
            path.unwrap_or_default().split('/').filter(|it| !it.is_empty()).collect();
        let is_number = |step: &&&str| step.bytes().all(|byte| byte.is_ascii_digit());
        let id = match steps.get(2..).unwrap_or_default() {
            [before @ .., last] if last.len() <= LONGEST_LABEL => {
                format!("{}{last}", before.iter().rfind(is_number).unwrap_or(&""))
            }
            [.., last] if last.contains(|c: char| c.is_ascii_digit()) => (*last).to_owned(),
            _ => String::new(),
        };
        let mut aliases = Vec::new();
        for alias in [slug(label), slug(title), slug(title).replace('-', ""), slug(&id)] {
            if !alias.is_empty() && !aliases.contains(&alias) {
                aliases.push(alias);
            }
        }
        aliases
    }

    fn reads_by_pattern(&self) -> bool {
        self.input.as_ref().is_some_and(|it| it.r#type == "regex")
    }

    fn files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let streams = [("input_file", &self.input), ("output_file", &self.output)].into_iter();
        // With a pattern for the input, the files are ones to download and upload, and not the program's.
        streams.filter(|_| !self.reads_by_pattern()).filter_map(|(key, stream)| {
            let stream = stream.as_ref().filter(|it| it.r#type == "file")?;
            Some((key, stream.file_name.as_deref().unwrap_or_default()))
        })
    }

    fn time_limit(&self) -> Option<String> {
        self.time_limit.map(|ms| format!("{ms}ms")).filter(|it| parse_time(it).is_ok())
    }

    fn memory_limit(&self) -> Option<String> {
        let megabytes = self.memory_limit.filter(|&it| it >= 1.0)?;
        Some(format!("{megabytes}MB")).filter(|it| it.parse::<ByteSize>().is_ok())
    }

    /// Its `problem.toml`.
    pub fn settings(&self) -> String {
        let mut keys =
            vec![("title", Value::from(&*self.name)), ("aliases", self.aliases().into())];
        keys.extend(self.time_limit().map(|limit| ("time_limit", limit.into())));
        keys.extend(self.memory_limit().map(|limit| ("memory_limit", limit.into())));
        keys.extend(self.files().map(|(key, name)| (key, name.into())));
        let mut text: String =
            keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        if self.interactive == Some(true) {
            text += "# It is interactive, so it cannot be judged until you write this program. The samples\n\
                     # show a dialogue; replace their inputs with what your interactor reads.\n\
                     interactor = \"interactor.cpp\"\n";
        }
        text
    }

    /// Its `statement.md`, which says where it came from.
    pub fn statement(&self) -> String {
        let origin = [&self.group, &self.url].into_iter().flatten();
        origin.fold(format!("# {}\n", self.name), |text, line| format!("{text}\n{line}\n"))
    }

    /// What its user has yet to see to.
    pub fn notes(&self) -> Vec<&'static str> {
        let notes = [
            (self.interactive == Some(true), "it is interactive: write its interactor.cpp first"),
            (self.tests.is_empty(), "it came with no samples"),
            (self.time_limit().is_none(), "it has no usable time limit, so the default applies"),
            (
                self.memory_limit().is_none(),
                "it has no usable memory limit, so the default applies",
            ),
            (
                self.reads_by_pattern(),
                "its input file has no fixed name, so it is judged on stdin and stdout",
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}

/// Only letters and digits of any script, in lower case, with dashes between words.
fn slug(name: &str) -> String {
    let name = text::folded(name);
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let whole = words.join("-");
    let fitting = whole.char_indices().take_while(|(at, _)| *at < LONGEST_SLUG_BYTES);
    fitting.map(|(_, c)| c).collect::<String>().trim_end_matches('-').to_owned()
}
