//! YAML as a tree that remembers where each value was written, and how.
//!
//! Other people's formats spell one thing in several ways and have keys that we do not know, so
//! loaders ask for what they need instead of deserialising whole files.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use super::loader::{self, Loaded};
use crate::base::finding::Finding;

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
    Scalar(String),
    List(Rc<[Node]>),
    Map(Rc<[Node]>),
}

impl Node {
    /// Reads a file that holds a map, or nothing.
    pub fn read(path: &Path) -> Loaded<Self> {
        Self::parse(path, &loader::read(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Loaded<Self> {
        // The parser's default budget bounds nesting; these bound what aliases expand to.
        let mut options = serde_saphyr::Options::default();
        options.alias_limits.max_total_replayed_events = 20_000;
        options.strict_booleans = true;
        options.with_snippet = false;
        options.non_finite_float_policy = serde_saphyr::NonFiniteFloatPolicy::PassThrough;
        let raw: Option<Spanned<Raw>> = serde_saphyr::from_str_with_options(text, options)
            .map_err(|error| {
                let line = error.location().map(|it| it.line());
                let said = crate::base::text::clip(&error.to_string(), 200);
                loader::bad(path, line, format!("this is not valid YAML: {said}"))
            })?;
        let blank = Self::empty(path);
        let node = raw.map_or_else(|| blank.clone(), |raw| blank.child(None, raw, text));
        node.entries()?;
        Ok(node)
    }

    pub fn empty(path: &Path) -> Self {
        Self { file: path.into(), line: None, key: "".into(), value: Value::Null }
    }

    fn child(&self, key: Option<Spanned<Option<String>>>, raw: Spanned<Raw>, text: &str) -> Self {
        let line = key.as_ref().map_or(raw.referenced.line(), |key| key.referenced.line());
        let mut node = Self {
            file: Rc::clone(&self.file),
            line: Some(line).filter(|&line| line > 0),
            key: key
                .map_or_else(|| Rc::clone(&self.key), |key| key.value.unwrap_or_default().into()),
            value: Value::Null,
        };
        node.value = match raw.value {
            Raw::Null => Value::Null,
            Raw::Text(text) => Value::Scalar(text),
            // `1e9` and `10.0` are passed on to programs, which must see them as they were written.
            Raw::Float(number) => {
                let span = raw.defined.span();
                let written = (span.byte_offset().zip(span.byte_len()))
                    .and_then(|(start, length)| text.get(start as usize..(start + length) as usize))
                    .filter(|written| written.parse() == Ok(number));
                Value::Scalar(written.map_or_else(|| number.to_string(), str::to_owned))
            }
            Raw::List(items) => {
                Value::List(items.into_iter().map(|it| node.child(None, it, text)).collect())
            }
            Raw::Map(pairs) => Value::Map(
                pairs.into_iter().map(|(key, it)| node.child(Some(key), it, text)).collect(),
            ),
        };
        node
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
            let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
            number.ok_or_else(|| format!("{text:?} is not a number"))
        })
    }

    pub fn count(&self) -> Loaded<usize> {
        self.parsed(|text| text.parse().map_err(|_| format!("{text:?} is not a whole number")))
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

    /// A warning that `word`, here, means nothing to us.
    pub fn unknown(&self, word: &str) -> Finding {
        loader::unknown_key(&self.file, self.line, word)
    }

    /// A warning for each key of this map that is not among the whitespace-separated `known`.
    pub fn unknown_keys(&self, known: &str) -> Loaded<Vec<Finding>> {
        let is_unknown = |entry: &&Node| !known.split_whitespace().any(|key| key == entry.key());
        Ok(self.entries()?.iter().filter(is_unknown).map(|it| it.unknown(it.key())).collect())
    }
}

enum Raw {
    Null,
    Text(String),
    Float(f64),
    List(Vec<Spanned<Raw>>),
    /// A key may be `~`, which reads as empty.
    Map(Vec<(Spanned<Option<String>>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value, a list or a map")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Raw, E> {
        Ok(Raw::Text(value.to_string()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Raw, E> {
        Ok(Raw::Text(value.to_string()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Raw, E> {
        Ok(Raw::Text(value.to_string()))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Raw, E> {
        Ok(Raw::Float(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Raw, E> {
        Ok(Raw::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Raw::Map)
    }
}
