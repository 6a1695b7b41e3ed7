//! The C and C++ files of a workspace, and which of them a source includes.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::base::text;
use crate::compile::sources::SourceFile;
use crate::compile::workspace::{Owner, Workspace};
use crate::language::config::{Config, Framework};
use crate::language::lexer::Outline;
use crate::problem::{framework_included_by, framework_owning, is_header, is_native};

/// Pieces of code that a header includes.
const FRAGMENTS: [&str; 7] = ["tpp", "ipp", "inl", "inc", "def", "tcc", "template"];

pub struct Member {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
    pub outline: Outline,
    pub is_students: bool,
    pub is_hidden: bool,
}

pub struct Tree {
    pub members: Vec<Member>,
    /// The teacher's copies of frameworks, which are too long to read for each student.
    vendored: Vec<(Framework, SourceFile)>,
}

/// A source with all that it includes. Nothing else is there when it is compiled, so the result
/// serves everyone who has the same files.
pub struct Closure<'a> {
    /// The source is the first.
    pub members: Vec<&'a Member>,
    folders: BTreeSet<(&'static str, PathBuf)>,
}

impl Member {
    pub fn includes(&self) -> impl Iterator<Item = &String> {
        self.outline.included.iter().chain(&self.outline.searched)
    }

    /// The id of its language, unless it is only ever included.
    pub fn language(&self) -> Option<&'static str> {
        Config::built_in().language_of(&self.name).filter(|_| !is_header(&self.name))
    }

    pub fn uses_framework(&self) -> bool {
        framework_included_by(&self.outline).is_some()
    }
}

impl Tree {
    pub fn of(workspace: &Workspace) -> io::Result<Self> {
        let (mut members, mut vendored) = (Vec::new(), Vec::new());
        let is_fragment =
            |name: &Path| FRAGMENTS.iter().any(|it| name.extension() == Some(it.as_ref()));
        for (name, file) in workspace.files().filter(|it| is_native(it.0) || is_fragment(it.0)) {
            let (bytes, is_students) = (file.bytes()?.into_owned(), file.owner == Owner::Student);
            match framework_owning(name) {
                Some(_) if is_students => {}
                Some(framework) => vendored.push((framework, SourceFile::supplied(name, bytes))),
                None => members.push(Member {
                    name: name.to_owned(),
                    outline: Outline::of(
                        &text::utf8(&bytes),
                        Config::built_in().syntax_of_language("cpp"),
                    ),
                    bytes,
                    is_students,
                    is_hidden: file.is_hidden,
                }),
            }
        }
        Ok(Self { members, vendored })
    }

    pub fn framework_files(&self, framework: Framework) -> Vec<SourceFile> {
        self.vendored.iter().filter(|it| it.0 == framework).map(|it| it.1.clone()).collect()
    }

    pub fn closure<'a>(&'a self, source: &'a Member, with_hidden: bool) -> Closure<'a> {
        let mut closure = Closure { members: vec![source], folders: BTreeSet::new() };
        let mut next = 0;
        while let Some(&user) = closure.members.get(next) {
            next += 1;
            let quoted = user.outline.included.iter().map(|it| (it, "-iquote"));
            for (included, flag) in
                quoted.chain(user.outline.searched.iter().map(|it| (it, "-idirafter")))
            {
                let parts = Path::new(included).components();
                let end: PathBuf = parts.filter(|it| matches!(it, Component::Normal(_))).collect();
                let is_meant =
                    |it: &&Member| it.name.ends_with(&end) && (with_hidden || !it.is_hidden);
                for found in self.members.iter().filter(is_meant) {
                    let folder =
                        found.name.ancestors().nth(end.iter().count()).unwrap_or("".as_ref());
                    closure.folders.insert((flag, Path::new(".").join(folder)));
                    if !closure.members.iter().any(|it| it.name == found.name) {
                        closure.members.push(found);
                    }
                }
            }
        }
        closure
    }
}

impl Closure<'_> {
    pub fn files(&self) -> Vec<SourceFile> {
        self.members.iter().map(|it| SourceFile::supplied(&it.name, it.bytes.clone())).collect()
    }

    pub fn search_flags(&self) -> impl Iterator<Item = OsString> {
        self.folders.iter().flat_map(|(flag, folder)| [flag.into(), folder.into()])
    }

    pub fn uses_framework(&self) -> bool {
        self.members.iter().any(|it| it.uses_framework())
    }
}
