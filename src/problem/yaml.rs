//! YAML as a tree that remembers where each value was written, and how.
//!
//! Other people's formats spell one thing in several ways and have keys that we do not know, so
//! loaders ask for what they need instead of deserialising whole files.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::loader::{self, Loaded};
use crate::base::finding::Finding;

const DEEPEST: usize = 64;
const MOST_REPEATED_VALUES: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Node {
    pub file: Rc<Path>,
    pub line: Option<u64>,
    /// The nearest key above it, for messages.
    key: Rc<str>,
    value: Value,
}

#[derive(Clone, Debug)]
enum Value {
    Null,
    Scalar(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<[Node]>),
}

impl Node {
    /// Reads a file that holds a map, or nothing.
    pub fn read(path: &Path) -> Loaded<Self> {
        Self::parse(path, &loader::read(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Loaded<Self> {
        let blank = Self::empty(path);
        let events = Parser::new_from_str(text);
        let mut reader = Reader { events, anchors: HashMap::new(), values: 0, repeated: 0 };
        let node = reader.next(&blank, 0)?.unwrap_or_else(|| blank.clone());
        if let Some(second) = reader.next(&blank, 0)?.filter(|it| !matches!(it.value, Value::Null))
        {
            return Err(second.bad("a second YAML document starts here; keep only one"));
        }
        node.entries()?;
        Ok(node)
    }

    pub fn empty(path: &Path) -> Self {
        Self { file: path.into(), line: None, key: "".into(), value: Value::Null }
    }

    /// Its values have no lines. The parser of JSON has bounded its depth.
    pub fn of_json(path: &Path, key: &str, json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        let value = match json {
            Json::Null => Value::Null,
            Json::String(text) => Value::Scalar(text.as_str().into()),
            Json::Array(items) => {
                Value::List(items.iter().map(|it| Self::of_json(path, key, it)).collect())
            }
            Json::Object(map) => {
                Value::Map(map.iter().map(|(key, it)| Self::of_json(path, key, it)).collect())
            }
            other => Value::Scalar(other.to_string().into()),
        };
        Self { key: key.into(), value, ..Self::empty(path) }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// The values of a map, each with its key.
    pub fn entries(&self) -> Loaded<&[Node]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.bad("expected `key: value` lines")),
        }
    }

    /// The value under a key, even a blank one.
    pub fn written(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|entry| entry.key() == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.written(key).filter(|node| !matches!(node.value, Value::Null))
    }

    /// The value under the first of several spellings of a key.
    pub fn any(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().find_map(|key| self.get(key))
    }

    /// A lone value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Loaded<&str> {
        match &self.value {
            Value::Scalar(text) => Ok(text),
            Value::Null => Ok(""),
            _ => Err(self.bad("expected a single value")),
        }
    }

    /// A list as it is, or a string split at whitespace.
    pub fn words(&self) -> Loaded<Vec<String>> {
        match &self.value {
            Value::List(items) => items.iter().map(|it| it.text().map(str::to_owned)).collect(),
            _ => Ok(self.text()?.split_whitespace().map(str::to_owned).collect()),
        }
    }

    pub fn parsed<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Loaded<T> {
        parse(self.text()?).map_err(|message| self.bad(message))
    }

    pub fn number(&self) -> Loaded<f64> {
        self.parsed(|text| {
            let number =
                text.trim().replace('_', "").parse().ok().filter(|it: &f64| it.is_finite());
            number.ok_or_else(|| format!("{text:?} is not a number"))
        })
    }

    pub fn count(&self) -> Loaded<usize> {
        self.parsed(|text| {
            text.replace('_', "").parse().map_err(|_| format!("{text:?} is not a whole number"))
        })
    }

    pub fn flag(&self) -> Loaded<bool> {
        self.one_of(&[
            ("true", true),
            ("false", false),
            ("yes", true),
            ("no", false),
            ("on", true),
            ("off", false),
        ])
    }

    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Loaded<T> {
        self.parsed(|text| {
            let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
            chosen.map(|(_, value)| *value).ok_or_else(|| {
                let names = crate::base::text::list(choices.iter().map(|(name, _)| name));
                format!("{text:?} is none of {names}")
            })
        })
    }

    pub fn bad(&self, message: impl fmt::Display) -> Box<Finding> {
        let place = if self.key.is_empty() { String::new() } else { format!("`{}`: ", self.key) };
        loader::bad(&self.file, self.line, format!("{place}{message}"))
    }

    pub fn unsupported(&self, what: &str) -> Box<Finding> {
        loader::unsupported(&self.file, self.line, what)
    }

    /// It is passed over, and `why`.
    pub fn unread(&self, why: &str) -> Finding {
        loader::unread(&self.file, self.line, format!("`{}` is not obeyed: {why}", self.key))
    }

    /// A finding for each key of this map that is in neither of these whitespace-separated lists.
    /// A slip for one of the `ruling` keys is a rule that goes unread.
    pub fn stray_keys(&self, ruling: &str, others: &str) -> Loaded<Vec<Finding>> {
        let known = || ruling.split_whitespace().chain(others.split_whitespace());
        let stray = self.entries()?.iter().filter(|it| !known().any(|key| key == it.key()));
        let findings = stray.map(|entry| {
            let written = entry.key().to_lowercase();
            let is_near =
                |key: &&str| strsim::osa_distance(key, &written) <= (key.len() / 4).min(2);
            match ruling.split_whitespace().find(is_near) {
                Some(key) => entry.unread(&format!("it is unknown, and may be meant as `{key}`")),
                None => loader::unknown_key(&entry.file, entry.line, entry.key()),
            }
        });
        Ok(findings.collect())
    }

    /// For a map in which every key is a rule.
    pub fn unread_keys(&self, known: &str) -> Loaded<Vec<Finding>> {
        let stray = |it: &&Node| !known.split_whitespace().any(|key| key == it.key());
        Ok(self.entries()?.iter().filter(stray).map(|it| it.unread("it is unknown")).collect())
    }
}

/// Builds the tree. A scalar stays as it was written, because programs are handed `1e9` and `10.0`.
struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// Each anchor's value, and how many values that holds.
    anchors: HashMap<usize, (Value, usize)>,
    values: usize,
    repeated: usize,
}

impl Reader<'_> {
    /// The next value under `parent`'s key, or `None` where its list, map or file ends.
    fn next(&mut self, parent: &Node, depth: usize) -> Loaded<Option<Node>> {
        let is_frame = |event: &Event| {
            !event.is_node()
                && !matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. })
        };
        let event = self.events.find(|it| !it.as_ref().is_ok_and(|(event, _)| is_frame(event)));
        let Some(event) = event else { return Ok(None) };
        let (event, span) = event.map_err(|error| {
            let said = crate::base::text::clip(&error.info(), 200);
            let line = Some(error.marker().line() as u64);
            loader::bad(&parent.file, line, format!("this is not valid YAML: {said}"))
        })?;
        let line = Some(span.start.line() as u64);
        let mut node = Node { line, value: Value::Null, ..parent.clone() };
        let (anchor, before) = (event.anchor_id(), self.values);
        self.values += 1;
        node.value = match event {
            _ if depth > DEEPEST => {
                return Err(node.bad(format!("it is nested over {DEEPEST} deep")));
            }
            Event::Scalar { value, style, tag, .. } => match &*value {
                "" | "~" | "null" | "Null" | "NULL"
                    if matches!(style, ScalarStyle::Plain { .. }) && tag.is_none() =>
                {
                    Value::Null
                }
                _ => Value::Scalar(value.into()),
            },
            Event::SequenceStart { .. } => {
                let items = std::iter::from_fn(|| self.next(&node, depth + 1).transpose());
                Value::List(items.collect::<Loaded<_>>()?)
            }
            Event::MappingStart { .. } => Value::Map(self.entries(&node, depth + 1)?.into()),
            Event::Alias { anchor_id, .. } => {
                let known = self.anchors.get(&anchor_id);
                let (value, count) =
                    known.ok_or_else(|| node.bad("an alias lies inside its own anchor"))?;
                self.values += count;
                self.repeated += count;
                if self.repeated > MOST_REPEATED_VALUES {
                    return Err(
                        node.bad(format!("aliases repeat over {MOST_REPEATED_VALUES} values"))
                    );
                }
                value.clone()
            }
            _ => return Ok(None),
        };
        self.anchors.extend(anchor.map(|id| (id, (node.value.clone(), self.values - before))));
        Ok(Some(node))
    }

    fn entries(&mut self, map: &Node, depth: usize) -> Loaded<Vec<Node>> {
        let (mut entries, mut merged, mut keys) = (Vec::new(), Vec::new(), HashSet::new());
        while let Some(key) = self.next(map, depth)? {
            let key = Node { key: key.text()?.into(), value: Value::Null, ..key };
            let value = self.next(&key, depth)?.map_or(Value::Null, |it| it.value);
            let entry = Node { value, ..key };
            if entry.key() == "<<" {
                for other in entry.items() {
                    merged.extend_from_slice(other.entries()?);
                }
            } else if keys.insert(Rc::clone(&entry.key)) || entry.key.is_empty() {
                entries.push(entry);
            } else {
                return Err(entry.bad("this key is written twice"));
            }
        }
        entries.extend(merged.into_iter().filter(|it| keys.insert(Rc::clone(&it.key))));
        Ok(entries)
    }
}
