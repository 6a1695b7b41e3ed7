//! The folder that a project's tests run in: the student's as it was handed in, with the teacher's
//! files laid over it at their own paths.

pub mod created;
pub mod left_out;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Builder;
use super::sources::{self, SourceFile};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::problem::{Data, Package, maven_module};
use crate::sandbox::Slot;

#[derive(Clone, Default)]
pub struct Workspace {
    files: BTreeMap<PathBuf, File>,
    module_folders: Vec<PathBuf>,
    /// Of the graders. The teacher's other files are part of each test's fingerprint.
    graders: Option<blake3::Hash>,
}

#[derive(Clone)]
pub struct File {
    content: Content,
    pub owner: Owner,
    /// It is absent while a visible test runs.
    pub is_hidden: bool,
}

#[derive(Clone)]
enum Content {
    Bytes(Vec<u8>),
    /// The teacher's data, which may be large and is the same for everyone.
    OnDisk(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Student,
    Teacher,
}

impl File {
    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes.into()),
            Content::OnDisk(path) => std::fs::read(path).map(Cow::from),
        }
    }
}

impl Workspace {
    pub fn files(&self) -> impl Iterator<Item = (&Path, &File)> {
        self.files.iter().map(|(name, file)| (name.as_path(), file))
    }

    pub fn file(&self, name: &Path) -> Option<&File> {
        self.files.get(name)
    }

    /// Fills an empty folder.
    pub fn lay(&self, slot: &mut Slot, with_hidden: bool) -> io::Result<()> {
        for (name, file) in self.files().filter(|(_, file)| with_hidden || !file.is_hidden) {
            slot.place(name, |copy| match &file.content {
                Content::Bytes(bytes) => copy.write_all(bytes),
                Content::OnDisk(path) => Data::File { path, binary: true }.copy_to(copy),
            })?;
        }
        Ok(())
    }

    /// Covers the student's files and the graders, so that a changed test spoils no other's result.
    pub fn fingerprint(&self) -> blake3::Hash {
        let mut print = Fingerprint::new(Subject::Files);
        self.graders.iter().for_each(|it| _ = print.add_hash(*it));
        self.module_folders.iter().for_each(|it| _ = print.add(it.as_os_str()));
        for (name, file) in self.files() {
            if let (Owner::Student, Content::Bytes(bytes)) = (file.owner, &file.content) {
                print.add(name.as_os_str()).add_bytes(bytes);
            }
        }
        print.finish()
    }

    /// The folders below the top, such as `src`, that hold modules which the tests import.
    pub fn module_folders(&self) -> &[PathBuf] {
        &self.module_folders
    }

    /// The teacher's folders for Java's class path, those of the tests first.
    pub fn resource_folders(&self) -> Vec<PathBuf> {
        let teachers = self.files().filter(|(_, file)| file.owner == Owner::Teacher);
        let folders = teachers
            .flat_map(|(name, _)| name.ancestors().skip(1))
            .filter(|it| it.ends_with("src/test/resources") || it.ends_with("src/main/resources"));
        BTreeSet::from_iter(folders).into_iter().rev().map(Path::to_owned).collect()
    }

    /// Puts a student's files under the teacher's. The first of each name counts, and none takes
    /// the place of a file or folder that is there.
    pub(super) fn add_students(&mut self, files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) {
        let folders_of = |name: &Path| Vec::from_iter(name.ancestors().skip(1).map(Path::to_owned));
        let mut folders: HashSet<_> = self.files.keys().flat_map(|it| folders_of(it)).collect();
        for (name, bytes) in files {
            if !folders.contains(&name) && !name.ancestors().any(|it| self.files.contains_key(it)) {
                folders.extend(folders_of(&name));
                let content = Content::Bytes(bytes);
                self.files.insert(name, File { content, owner: Owner::Student, is_hidden: false });
            }
        }
    }

    pub(super) fn set_module_folders(&mut self, folders: Vec<PathBuf>) {
        self.module_folders = folders;
    }

    fn add_teachers(&mut self, name: &Path, content: Content, is_hidden: bool) {
        self.files.insert(name.to_owned(), File { content, owner: Owner::Teacher, is_hidden });
    }

    /// Maven and Gradle run tests in their module's folder, so its data is also found at the top.
    fn lift_module(&mut self, package: &Package) {
        let tests = package.unit_tests.files.iter().filter(|it| it.name.ends_with(".java"));
        let Some(module) = tests.filter_map(|it| maven_module(it.name.as_ref())).next() else {
            return;
        };
        let data = self.files().filter(|it| it.0.extension() != Some("java".as_ref()));
        let lifted = data.filter_map(|(name, file)| Some((name.strip_prefix(module).ok()?, file)));
        let lifted: Vec<_> = lifted.map(|(name, file)| (name.to_owned(), file.clone())).collect();
        self.files.extend(lifted);
    }
}

impl Builder {
    /// The workspace of a student who has handed in nothing.
    pub fn teachers_workspace(&self, package: &Package) -> Result<Workspace, Failure> {
        let mut workspace = Workspace::default();
        let repaired = |name: &Path, bytes| {
            let mut file = SourceFile::supplied(name, bytes);
            if self.config.language_of(name).is_some() || crate::problem::is_header(name) {
                file.repair(self.encoding);
            }
            file.bytes
        };
        for (name, path) in &package.workspace.test_resources {
            let is_hidden = !package.shows_resource(name);
            workspace.add_teachers(name, Content::OnDisk(path.clone()), is_hidden);
        }
        for (name, path) in &package.running.files {
            workspace.add_teachers(name, Content::OnDisk(path.clone()), false);
        }
        let mut graders = Fingerprint::new(Subject::Files);
        for (name, path) in package.building.includes.iter().flat_map(|it| &it.files) {
            let bytes = repaired(name, sources::read_file(path)?);
            graders.add(name.as_os_str()).add_bytes(&bytes);
            workspace.add_teachers(name, Content::Bytes(bytes), false);
        }
        workspace.graders = Some(graders.finish());
        for file in &package.unit_tests.files {
            let (name, bytes) = (file.name.as_ref(), file.bytes.clone());
            workspace.add_teachers(name, Content::Bytes(repaired(name, bytes)), !file.visible);
        }
        workspace.lift_module(package);
        Ok(workspace)
    }
}
