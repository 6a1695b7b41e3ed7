//! Java's packages and resources.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::member::FolderFile;
use super::{Part, SourceFile, Sources};
use crate::base::message::Note;
use crate::base::text;
use crate::language::config::Config;
use crate::language::lexer::{Kind, Syntax, tokens};
use crate::problem::maven_module;

const LIBRARY_PACKAGES: [&str; 4] = ["java", "javax", "org/junit", "org/assertj"];
const READERS_OF_RESOURCES: [&str; 3] = ["getResource", "getResourceAsStream", "getBundle"];

impl FolderFile {
    /// Whether it is in the package of `file`, or names that.
    pub(super) fn sees_package_of(&self, file: &Self) -> bool {
        let is_named = |it: &String| it.split('.').all(|word| self.outline.words.contains(word));
        let is_imported = |it: &String| {
            let folder = PathBuf::from(it.replace('.', "/"));
            let is_elsewhere =
                |it: &PathBuf| it.ends_with(file.stem()) && it.parent() != Some(&folder);
            self.modules().any(|it| it.starts_with(&folder))
                || !self.modules().any(|it| is_elsewhere(&it))
        };
        self.outline.package == file.outline.package
            || file.outline.package.as_ref().is_some_and(|it| is_named(it) && is_imported(it))
    }
}

impl Sources {
    /// Moves the classes to the package where `users` look for them, if they find none. An IDE
    /// writes a package line unasked, and any package will do under tests of input and output.
    pub(super) fn repair_package(&mut self, users: &[FolderFile], config: &Config) {
        let is_own = |it: &&SourceFile| it.part == Part::Source && !it.is_supplied;
        let read = |it: &SourceFile| FolderFile::of_bytes(&it.name, &it.bytes, config);
        let own: Vec<_> = self.files.iter().filter(is_own).map(read).collect();
        let uses = users.iter().flat_map(|user| own.iter().map(move |file| (user, file)));
        let is_use = |(user, file): &(&FolderFile, &FolderFile)| {
            user.family == file.family
                && user.outline.words.contains(file.stem())
                && file.outline.defined.contains(file.stem())
        };
        let uses: Vec<_> = uses.filter(is_use).collect();
        let imported = |user: &FolderFile, file: &FolderFile| {
            let modules: Vec<_> = user.modules().filter(|it| it.iter().count() > 1).collect();
            let class =
                modules.iter().flat_map(|it| it.ancestors()).find(|it| it.ends_with(file.stem()));
            class.and_then(Path::parent).map(Path::to_owned)
        };
        let is_found = |&(user, file): &(&FolderFile, &FolderFile)| match imported(user, file) {
            Some(folder) => folder == folder_of(&file.outline.package),
            None => user.sees_package_of(file),
        };
        let is_librarys = |it: &PathBuf| LIBRARY_PACKAGES.iter().any(|name| it.starts_with(name));
        let lost = uses
            .iter()
            .find(|(user, file)| !imported(user, file).is_some_and(|it| is_librarys(&it)));
        let Some(&(user, file)) = lost.filter(|_| !uses.iter().any(is_found)) else { return };
        let to = imported(user, file).map(|it| it.to_string_lossy().replace('/', "."));
        let to = to.or(user.outline.package.clone()).filter(|it| !it.is_empty());
        // No package can import a class that has none, so there they all go together.
        let is_moved =
            |it: &&FolderFile| to.is_none() || it.outline.package == file.outline.package;
        let moved: BTreeSet<_> =
            own.iter().filter(is_moved).map(|it| it.outline.package.clone()).collect();
        let syntax = config.syntax_of_language("java");
        let sources = self.files.iter_mut().filter(|it| it.part == Part::Source && !it.is_supplied);
        for (source, member) in sources.zip(&own) {
            let mut text = with_package(&text::utf8(&source.bytes), &moved, to.as_deref(), syntax);
            if let (None, true, Some(to)) = (&member.outline.package, moved.contains(&None), &to) {
                text.insert_str(0, &format!("package {to}; "));
            }
            source.bytes = text.into_bytes();
        }
        let words = |it: &Option<String>| {
            it.as_ref().map_or("no package".into(), |it| format!("package {it}"))
        };
        self.notes.push(Note::for_anyone(format!(
            "{} is in {}, but was built in {}, where the tests look for it",
            file.file_name(),
            words(&file.outline.package),
            words(&to)
        )));
    }

    /// Copies resources to where the class path finds them, as Maven and IDEs do.
    pub(super) fn add_resources(&mut self, config: &Config) {
        let outlines = self.compiled().map(|it| (&it.name, it.outline(config.syntax_of(&it.name))));
        // Each folder of resources, and its place among the classes.
        let mut places = BTreeSet::new();
        for (name, outline) in outlines {
            places.extend(
                maven_module(name).map(|it| (it.join("src/main/resources"), PathBuf::new())),
            );
            if READERS_OF_RESOURCES.iter().any(|it| outline.words.contains(*it)) {
                let (folder, package) = (name.with_file_name(""), folder_of(&outline.package));
                let top = folder
                    .ancestors()
                    .nth(package.iter().count())
                    .filter(|_| folder.ends_with(&package));
                places.insert((top.unwrap_or(&folder).to_owned(), PathBuf::new()));
                places.insert((folder, package));
            }
        }
        let mut taken: HashSet<_> = self.files.iter().map(|it| it.name.clone()).collect();
        let folders: HashSet<_> =
            self.files.iter().flat_map(|it| it.name.ancestors().skip(1)).collect();
        let is_code = |it: &Path| it.extension().is_some_and(|it| it == "class" || it == "java");
        let mut copies = Vec::new();
        for file in self.files.iter().filter(|it| it.part == Part::Data && !is_code(&it.name)) {
            let names = places
                .iter()
                .flat_map(|(from, to)| file.name.strip_prefix(from).map(|it| to.join(it)));
            for name in names {
                let is_free =
                    !folders.contains(&*name) && !name.ancestors().any(|it| taken.contains(it));
                if is_free && taken.insert(name.clone()) {
                    copies.push(SourceFile::supplied(name, file.bytes.clone()));
                }
            }
        }
        self.files.extend(copies);
    }
}

fn folder_of(package: &Option<String>) -> PathBuf {
    package.iter().flat_map(|it| it.split('.')).collect()
}

/// Changes the `package` and `import` statements that name one of `moved`. Lines keep their numbers.
fn with_package(
    source: &str,
    moved: &BTreeSet<Option<String>>,
    to: Option<&str>,
    syntax: &Syntax,
) -> String {
    let code: Vec<_> = tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
    let (mut changed, mut copied) = (String::new(), 0);
    for statement in code.split_inclusive(|it| it.text == ";") {
        let [first, name @ .., last] = statement else { continue };
        let is_static = name.first().is_some_and(|it| it.text == "static");
        let name: String = name.iter().skip(is_static.into()).map(|it| it.text).collect();
        let rest_after = |package: &String| match first.text {
            "package" => (name == *package).then_some(""),
            "import" => name
                .strip_prefix(package.as_str())
                .filter(|rest| rest.starts_with('.') && !rest[1..].starts_with(char::is_lowercase)),
            _ => None,
        };
        let Some(rest) = moved.iter().flatten().find_map(rest_after) else { continue };
        changed += &source[copied..first.range.start];
        if let Some(to) = to {
            changed +=
                &format!("{} {}{to}{rest};", first.text, if is_static { "static " } else { "" });
        }
        changed += &"\n".repeat(last.line - first.line);
        copied = last.range.end;
    }
    changed + &source[copied..]
}
