//! Elements of `problem.xml` that know their file and line.

use std::path::Path;

use roxmltree::{Document, Node, ParsingOptions};

use crate::base::finding::Finding;
use crate::problem::loader::{self, Loaded};

const MOST_NODES: u32 = 1_000_000;
const DEEPEST_ELEMENT: usize = 64;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub file: &'a Path,
    node: Node<'a, 'a>,
}

/// A DTD is refused, and with it every entity that could expand.
pub fn parse<'a>(file: &Path, text: &'a str) -> Loaded<Document<'a>> {
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let bad = |line, why| loader::bad(file, line, format!("this is not valid XML: {why}"));
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let is_cut_short = matches!(
            error,
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream
        );
        let line = if is_cut_short { text.lines().count() as u64 } else { error.pos().row.into() };
        bad(Some(line), error.to_string())
    })?;
    if document.descendants().any(|node| node.ancestors().nth(DEEPEST_ELEMENT).is_some()) {
        return Err(bad(None, format!("it is nested over {DEEPEST_ELEMENT} deep")));
    }
    Ok(document)
}

impl<'a> Element<'a> {
    pub fn root(file: &'a Path, document: &'a Document<'a>) -> Self {
        Self { file, node: document.root_element() }
    }

    /// The elements at a path such as `files/resources/file`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |level, name| {
            let children = level.iter().flat_map(|parent| parent.node.children());
            children.filter(|it| it.has_tag_name(name)).map(|node| Self { node, ..self }).collect()
        })
    }

    /// The elements directly in it that have some content, and none of these names.
    pub fn children_but(self, names: &[&str]) -> impl Iterator<Item = Self> {
        let children = self.node.children().filter(|it| it.children().any(|it| it.is_element()));
        let others = children.filter(|it| !names.contains(&it.tag_name().name()));
        others.map(move |node| Self { node, ..self })
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).first().copied()
    }

    pub fn required(self, path: &str) -> Loaded<Self> {
        self.first(path).ok_or_else(|| self.bad(&format!("<{path}> is missing")))
    }

    /// An empty attribute counts as none.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name).filter(|value| !value.is_empty())
    }

    pub fn required_attribute(self, name: &str) -> Loaded<&'a str> {
        self.attribute(name).ok_or_else(|| self.bad(&format!("`{name}` is missing")))
    }

    pub fn points(self) -> Loaded<Option<f64>> {
        self.attribute("points").map(loader::parse_points).transpose().map_err(|it| self.bad(&it))
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    pub fn line(self) -> Option<u64> {
        Some(self.node.document().text_pos_at(self.node.range().start).row.into())
    }

    pub fn bad(self, message: &str) -> Box<Finding> {
        loader::bad(self.file, self.line(), format!("<{}>: {message}", self.node.tag_name().name()))
    }

    pub fn unread(self, why: &str) -> Finding {
        let name = self.node.tag_name().name();
        loader::unread(self.file, self.line(), format!("<{name}> is not obeyed: {why}"))
    }

    pub fn unsupported(self, what: &str) -> Box<Finding> {
        loader::unsupported(self.file, self.line(), what)
    }
}
