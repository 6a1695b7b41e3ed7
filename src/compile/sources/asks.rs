//! Tells which of a student's files the teacher's ask for by name.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::main_file::Folder;
use super::member::{FolderFile, is_among, is_named_by};
use super::selection::MAKEFILES;
use crate::base::text;
use crate::compile::workspace::left_out;

/// A beginner may call a file after one of these, but a test that imports it means Python's own.
const STANDARD_MODULES: &str = "calendar collections copy csv datetime decimal doctest fractions \
    functools io itertools json math numbers operator os pytest random re statistics string sys \
    time types typing unittest";
/// Tools copy a project into these.
const COPIES: &str = "build dist out bin";
/// A source with one of these words may import any module whose name it has in a string.
const IMPORTING_BY_NAME: [&str; 5] =
    ["import_module", "__import__", "run_module", "importorskip", "reload"];

/// One of the student's files, and how the tests find it.
#[derive(Clone)]
pub(super) struct Ask {
    pub file: usize,
    /// What they call it. Files with the same name are rivals.
    pub name: PathBuf,
    /// The folder from which that name leads to it. A class is found anywhere.
    pub base: Option<PathBuf>,
    pub is_import: bool,
}

impl Folder<'_> {
    /// It is no copy of a file of the teacher's, no test, and nothing that is left out.
    pub(super) fn is_own_work(&self, index: usize) -> bool {
        let (file, Some(problem)) = (self.all[index], self.problem) else { return true };
        let is_its_test =
            |it: &FolderFile| it.file_name() == file.file_name() && it.stem() != "__init__";
        let is_teachers = problem.teachers_files().any(|it| file.name.ends_with(it))
            || self.tests().any(is_its_test);
        let is_left_out = problem.removes(&file.name)
            || file.outline.needs_main && file.outline.imports("junit")
            || file.stem() != "__init__"
                && left_out::is_barred(file.file_name().as_ref(), &[], problem);
        !is_teachers && !is_left_out
    }

    pub(super) fn asks(&self) -> Vec<Ask> {
        let module = self.module();
        let of_file = |index: usize| {
            let asks =
                self.supplied.iter().filter_map(|it| it.ask_for(index, self.all[index], &module));
            asks.max_by_key(|it| (it.is_import, it.name.iter().count()))
        };
        let is_binary = |it: &Ask| text::is_machine_code(&self.all[it.file].path);
        (0..self.all.len())
            .filter_map(of_file)
            .filter(|it| self.is_own_work(it.file) && !is_binary(it))
            .collect()
    }

    /// One file for each name, and the first rivals that nothing tells apart.
    pub(super) fn settled(&self, asks: Vec<Ask>, main: Option<usize>) -> (Vec<Ask>, Vec<usize>) {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        asks.into_iter().for_each(|it| by_name.entry(it.name.clone()).or_default().push(it));
        let (mut settled, mut undecided) = (Vec::new(), Vec::new());
        for mut rivals in by_name.into_values() {
            let file = |it: &Ask| self.all[it.file];
            let is_in_package = |it: &Ask| {
                let marker = it.base.iter().map(|base| base.join("__init__.py")).next();
                it.is_import && self.all.iter().any(|it| Some(&it.name) == marker.as_ref())
            };
            narrow(&mut rivals, |it| Some(it.file) == main);
            narrow(&mut rivals, |it| self.may_be_for_problem(it.file));
            narrow(&mut rivals, |it| !file(it).is_tryout);
            narrow(&mut rivals, |it| !self.is_starter(it.file));
            narrow(&mut rivals, |it| !file(it).folders().any(|it| is_among(COPIES, it)));
            narrow(&mut rivals, |it| !is_in_package(it));
            narrow(&mut rivals, |it| self.tests().any(|test| test.sees_package_of(file(it))));
            // A line is run at the top, and so means the file that is there.
            let top = rivals.iter().map(|it| file(it).name.iter().count()).min();
            narrow(&mut rivals, |it| {
                !self.has_lines() || Some(file(it).name.iter().count()) == top
            });
            let nearness = |it: &Ask| {
                let beside = main.map_or(Path::new(""), |it| &self.all[it].name);
                let shared = file(it).name.iter().zip(beside).take_while(|(a, b)| a == b);
                (Reverse(shared.count()), file(it).name.iter().count())
            };
            let Some(first) = rivals.iter().min_by_key(|it| nearness(it)) else { continue };
            let is_other = |it: &Ask| {
                it.file != first.file
                    && !file(it).is_copy_of(file(first))
                    // The tests use both classes, each in its package.
                    && (file(it).outline.package == file(first).outline.package
                        || !self.tests().any(|test| test.sees_package_of(file(it))))
            };
            if undecided.is_empty() && rivals.iter().any(is_other) {
                undecided.extend(rivals.iter().map(|it| it.file));
            }
            let is_kept = |it: &&Ask| {
                it.file == first.file
                    || file(it).outline.package != file(first).outline.package && !is_other(it)
            };
            settled.extend(rivals.iter().filter(is_kept).cloned());
        }
        (settled, undecided)
    }
}

impl FolderFile {
    /// `index` is that of `file`.
    pub(super) fn ask_for(&self, index: usize, file: &Self, module: &Path) -> Option<Ask> {
        let ask = |whole: &Path, name: PathBuf, is_import| {
            let base = whole.ancestors().nth(name.iter().count()).unwrap_or(Path::new(""));
            // What lies beside a test in a folder of the teacher's is found from above that.
            let depth =
                if base.ends_with(self.folder()) { self.folder().iter().count() } else { 0 };
            let base = base.ancestors().nth(depth).map(Path::to_owned);
            Some(Ask { file: index, name, base, is_import })
        };
        let is_kin = file.family.is_some() && file.family == self.family;
        if is_kin && self.family.as_deref() == Some("java") {
            let class = file.outline.public_type.as_deref().unwrap_or(file.stem());
            let mut classes =
                file.outline.defined.iter().filter(|it| !self.outline.defined.contains(*it));
            let is_named = classes.any(|it| self.outline.words.contains(it));
            let name = class.into();
            return is_named.then_some(Ask { file: index, name, base: None, is_import: false });
        }
        if is_kin && !self.outline.needs_main {
            let whole = file.module_path();
            let is_standard = |it: &PathBuf| it != module && is_standard(&it.to_string_lossy());
            let names = self.modules().filter(|it| whole.ends_with(it) && !is_standard(it));
            if let Some(name) = names.max_by_key(|it| it.iter().count()) {
                return ask(&whole, name, true);
            }
        }
        if let Some(included) = self.includes().find(|it| is_named_by(it, &file.name)) {
            let written = plain(included);
            let name =
                if file.name.ends_with(&written) { written } else { file.file_name().into() };
            return ask(&file.name, name, false);
        }
        ask(&file.name, self.quoted_path(file)?, false)
    }

    /// The end of the file's path that its strings spell out, if they name the file.
    pub(super) fn quoted_path(&self, file: &Self) -> Option<PathBuf> {
        let quotes = |text: &str| self.outline.quoted.contains(text);
        let extension = file.name.extension().unwrap_or_default().to_string_lossy();
        let is_named = quotes(file.file_name())
            || file.family.is_none() && quotes(&format!("*.{extension}"))
            || MAKEFILES.contains(&file.file_name()) && quotes("make");
        let folders = file.folders().rev().take_while(|it| quotes(it) || quotes(&format!("{it}/")));
        let skipped = file.folders().count() - folders.count();
        is_named.then(|| file.name.iter().skip(skipped).collect())
    }

    /// The modules that it imports, as paths without an extension.
    pub(super) fn modules(&self) -> impl Iterator<Item = PathBuf> {
        let outline = &self.outline;
        let imports_by_name = IMPORTING_BY_NAME.iter().any(|it| outline.words.contains(*it))
            || outline.quoted.contains("-m");
        let quoted = outline.quoted.iter().filter(move |_| imports_by_name);
        let written = outline.modules.iter().map(|it| plain(it).with_extension(""));
        let all = written.chain(quoted.map(|it| plain(&it.replace('.', "/"))));
        all.filter(|it| it.file_name().is_some())
    }

    pub(super) fn includes(&self) -> impl Iterator<Item = &String> {
        self.outline.included.iter().chain(&self.outline.searched)
    }

    /// Its path as an import would give it.
    pub(super) fn module_path(&self) -> PathBuf {
        if self.stem() == "__init__" { self.folder().into() } else { self.name.with_extension("") }
    }
}

pub(super) fn is_standard(module: &str) -> bool {
    is_among(STANDARD_MODULES, module)
}

/// Keeps those that are preferred, if any is.
pub(super) fn narrow<T>(all: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if all.len() > 1 && all.iter().any(&is_preferred) {
        all.retain(is_preferred);
    }
}

/// Without `.`, `..` and a leading `/`.
fn plain(path: &str) -> PathBuf {
    Path::new(path).components().filter(|it| matches!(it, Component::Normal(_))).collect()
}
