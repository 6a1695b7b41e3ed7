//! One solution's files, changed so that a contest system builds and starts it as the judge does.
//! The format goes by the names of files where the judge looks inside them.

use std::path::Path;

use super::contents::{portable_path, portable_stem};
use super::programs::holds;
use super::{Export, Spec};
use crate::base::text;
use crate::compile::sources::{Part, SourceFile, Sources};
use crate::problem::is_header;

/// The judge defines it, and contest systems may not.
const ONLINE_JUDGE: &str = "#ifndef ONLINE_JUDGE\n#define ONLINE_JUDGE 1\n#endif\n";
/// The legacy format tells Python's versions apart by it.
const PYTHON_3: &str = "#!/usr/bin/env python3\n";

impl Export<'_> {
    /// Gives its path.
    pub(super) fn add_submission(
        &mut self,
        label: &str,
        name: &str,
        mut sources: Sources,
    ) -> String {
        let language =
            self.config.family(sources.language.as_deref().unwrap_or_default()).to_owned();
        let mut stem =
            portable_stem(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy());
        match language.as_str() {
            "c" | "cpp" => {
                rename_included_sources(&mut sources);
                if sources.files.iter().any(|it| holds(&it.bytes, "ONLINE_JUDGE")) {
                    start_sources_with(&mut sources, ONLINE_JUDGE);
                }
            }
            "java" => name_after_class(self.main_class(&sources), &mut sources),
            // Its class is named after its file.
            "kotlin" => {
                stem = stem.replace('-', "_");
                stem.insert_str(0, if stem.starts_with(char::is_alphabetic) { "" } else { "x" });
            }
            "python" if self.spec == Spec::Legacy => {
                start_sources_with(&mut sources, PYTHON_3);
                name_as_main(&mut sources);
            }
            _ => name_as_main(&mut sources),
        }
        let folder = format!("submissions/{label}");
        if let [file] = &sources.files[..] {
            let extension = file.name.extension().unwrap_or_default().to_string_lossy();
            let path = self.contents.free_path(&folder, &stem, &format!(".{extension}"));
            if language != "java" || Path::new(&path).ends_with(&file.name) {
                self.contents.add(&path, file.bytes.clone());
                return path;
            }
        }
        let path = self.contents.free_path(&folder, &stem, "");
        for file in sources.files {
            self.contents.add(format!("{path}/{}", portable_path(&file.name)), file.bytes);
        }
        path
    }
}

fn start_sources_with(sources: &mut Sources, lines: &str) {
    let is_open = |it: &SourceFile| it.part == Part::Source && !it.bytes.starts_with(b"#!");
    for file in sources.files.iter_mut().filter(|it| is_open(it)) {
        file.bytes.splice(..0, lines.bytes());
    }
}

fn name_as_main(sources: &mut Sources) {
    let Some(old) = sources.main().map(|it| it.name.clone()) else { return };
    let new = old.with_file_name("main").with_extension(old.extension().unwrap_or_default());
    if sources.file(&new).is_none() {
        sources.files.iter_mut().filter(|it| it.name == old).for_each(|it| it.name = new.clone());
    }
}

/// A lone source is started as the class of its file's name, in no package.
fn name_after_class(class: Option<String>, sources: &mut Sources) {
    let (Some(class), [file]) = (class, &mut sources.files[..]) else { return };
    let (package, class) = class.rsplit_once('.').unwrap_or(("", &class));
    file.name = format!("{class}.java").into();
    file.bytes = text::utf8(&file.bytes).replacen(&format!("package {package};"), "", 1).into();
}

/// A contest compiles every source of a submission, so one that is only included becomes a header.
fn rename_included_sources(sources: &mut Sources) {
    let is_included = |it: &SourceFile| it.part == Part::Header && !is_header(&it.name);
    let mut names = Vec::new();
    for file in sources.files.iter_mut().filter(|it| is_included(it)) {
        names.push(text::file_name(&file.name));
        file.name.as_mut_os_string().push(".h");
    }
    for file in sources.files.iter_mut().filter(|it| it.part != Part::Data && !names.is_empty()) {
        let mut code = text::utf8(&file.bytes).into_owned();
        for (name, before) in names.iter().flat_map(|it| [(it, '"'), (it, '/')]) {
            code = code.replace(&format!("{before}{name}\""), &format!("{before}{name}.h\""));
        }
        file.bytes = code.into();
    }
}
