//! Tells whether a file of the teacher's asks for one of the student's by name.

use std::path::{Component, Path, PathBuf};

use super::member::{FolderFile, is_among, is_named_by};
use super::selection::MAKEFILES;

/// A beginner may call a file after one of these, but a test that imports it means Python's own.
const STANDARD_MODULES: &str = "calendar collections copy csv datetime decimal doctest fractions \
    functools io itertools json math numbers operator os pytest random re statistics string sys \
    time types typing unittest";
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

/// Without `.`, `..` and a leading `/`.
fn plain(path: &str) -> PathBuf {
    Path::new(path).components().filter(|it| matches!(it, Component::Normal(_))).collect()
}
