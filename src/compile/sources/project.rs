//! Finds a project in a student's files: what the tests ask for, and the folder to run them in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::asks::{Ask, is_standard, narrow};
use super::main_file::{Chosen, Folder};
use super::member::FolderFile;
use super::selection::{self, MAKEFILES, Selection};
use crate::base::text;
use crate::compile::workspace::left_out;
use crate::language::config::Config;
use crate::problem::{Package, ShellLine, Test, maven_module};

/// What a project's files need, beyond their own paths, for the tests to find them.
#[derive(Clone, Default)]
pub struct Fitting {
    /// For the main file, where the tests know it by another name than its own.
    pub second_name: Option<PathBuf>,
    /// The package whose contents were handed in without their folder.
    pub package_folder: PathBuf,
    pub module_folders: Vec<PathBuf>,
    /// A grader imports or includes the main file by its own name.
    pub is_asked_for: bool,
    /// Every test file needs the main file.
    pub is_main_needed: bool,
}

/// The teacher's files that ask for the student's, as members that start the program.
pub(super) fn askers(problem: &Package, config: &Config) -> Vec<FolderFile> {
    let members = problem.unit_tests.files.iter().map(|file| FolderFile {
        starts: true,
        is_test: true,
        outline: file.outline.clone(),
        ..FolderFile::new(file.name.as_ref(), "".as_ref(), config)
    });
    let mut members: Vec<_> = members.collect();
    if problem.shell_lines().next().is_some() {
        let lines = Vec::from_iter(problem.shell_lines().map(ShellLine::whole)).join("\n");
        let scripts = problem.scripts().into_iter().chain([("".as_ref(), lines)]);
        members.extend(scripts.map(|(name, text)| FolderFile::of_script(name, &text, config)));
    }
    members
}

impl Folder<'_> {
    /// The file that stands for the project. `None` if the tests ask for nothing that is there and
    /// there is no source.
    pub(super) fn project_main(&self, sources: &[usize]) -> Option<Chosen> {
        let mut asks = self.asks();
        asks.retain(|it| self.may_be_for_problem(it.file));
        let mut sources =
            Vec::from_iter(sources.iter().copied().filter(|&it| self.is_own_work(it)));
        // A line may look at any file, without naming it.
        if self.has_lines() && sources.is_empty() && asks.is_empty() {
            let is_work = |&it: &usize| {
                self.may_be_for_problem(it)
                    && self.is_own_work(it)
                    && !text::is_machine_code(&self.all[it].path)
            };
            sources.extend((0..self.all.len()).filter(is_work));
        }
        if !sources.is_empty() || asks.iter().any(|it| self.all[it.file].family.is_some()) {
            asks.retain(|it| self.all[it.file].family.is_some());
        }
        let (asks, rivals) = self.settled(asks, None);
        if !rivals.is_empty() {
            return Some(Err(rivals));
        }
        let asked = Vec::from_iter(asks.iter().map(|it| it.file));
        let used = selection::parts(&asked, &self.all, &[]);
        let mut spare = Vec::from_iter(sources.iter().copied().filter(|it| !used.contains(it)));
        spare.retain(|&it| self.lacking_module(&asks, it).is_some());
        if !spare.is_empty() {
            narrow(&mut spare, |&it| !self.is_starter(it));
            narrow(&mut spare, |&it| self.all[it].starts);
            return Some(self.one_of(&spare));
        }
        let rank = |&index: &usize| {
            let file = self.all[index];
            (
                !self.tests().any(|it| it.family == file.family),
                !file.module_path().ends_with(self.module()),
                file.stem() == "__init__",
                !self.is_named(index),
                self.is_starter(index),
                !file.starts,
            )
        };
        let main =
            if asked.is_empty() { &sources } else { &asked }.iter().copied().min_by_key(rank)?;
        if let Some(several) = self.stub_and_rivals(&asked) {
            return Some(Err(several));
        }
        // Tests of input and output need a program too, which a class without `main` is not.
        let starters = sources.iter().copied().filter(|&it| self.all[it].starts);
        let is_library = self.all[main].outline.needs_main && !self.all[main].outline.has_main;
        let starters = Vec::from_iter(starters.filter(|_| is_library && self.is_started()));
        Some(if starters.is_empty() { Ok((main, Vec::new())) } else { self.one_of(&starters) })
    }

    /// All of the student's folder, seen from where the tests run.
    pub(super) fn select_project(&self, main: usize) -> Selection {
        let all = &self.all;
        let (mut asks, _) = self.settled(self.asks(), Some(main));
        let mut fitting = Fitting::default();
        let mut displaced = None;
        if asks.iter().all(|it| it.file != main) {
            let code =
                Vec::from_iter(asks.iter().filter(|it| all[it.file].family.is_some()).cloned());
            if let Some(folder) = self.lacking_package(&code) {
                fitting.package_folder = folder;
            } else if let Some(name) = self.lacking_module(&code, main) {
                fitting.second_name = Some(name);
            } else {
                displaced = self.displaced_by(main, &code);
            }
        }
        if let Some(ask) = asks.iter_mut().find(|it| Some(it.file) == displaced) {
            let is_module = ask.is_import && all[main].family.as_deref() == Some("python");
            let extension = if is_module {
                "py".as_ref()
            } else {
                all[ask.file].name.extension().unwrap_or_default()
            };
            fitting.second_name = Some(ask.name.with_extension(extension));
            ask.file = main;
        }

        let is_code = |it: &usize| all[*it].family.is_some();
        let mut roots = vec![main];
        roots.extend(asks.iter().map(|it| it.file).filter(is_code));
        // Then the tests build or start the work in a way that cannot be read off them.
        let is_foreign = self.tests().all(|it| it.family != all[main].family);
        if fitting.second_name.is_none() && (roots.len() == 1 || is_foreign) {
            let is_kin = |it: &usize| all[*it].family == all[main].family && !all[*it].is_tryout;
            let is_near = |it: &usize| all[*it].name.starts_with(all[main].folder());
            let kin = (0..all.len()).filter(is_code).filter(is_kin).filter(is_near);
            roots.extend(kin.filter(|&it| self.may_be_for_problem(it) && self.is_own_work(it)));
        }
        let mut parts = selection::parts(&roots, all, &self.supplied);
        // It stays among the others, so that a copy of these files is read in the same way.
        parts.retain(|&it| Some(it) != displaced);
        let root = self.root(main, &parts, &asks);
        parts.retain(|&it| all[it].name.starts_with(&root));

        let bases = asks.iter().filter(|it| it.is_import).filter_map(|ask| {
            let whole = all[ask.file].module_path();
            let base = whole.ancestors().nth(ask.name.iter().count())?;
            Some(base.strip_prefix(&root).ok()?.to_owned())
        });
        let own = fitting.second_name.iter().flat_map(|_| all[main].folder().strip_prefix(&root));
        let folders = BTreeSet::from_iter(bases.chain(own.map(Path::to_owned)));
        fitting.module_folders =
            folders.into_iter().filter(|it| it.file_name().is_some()).collect();
        let known_as = fitting.second_name.as_deref().unwrap_or(&all[main].name).file_stem();
        let known_as = known_as.unwrap_or_default().to_string_lossy();
        let has_tests = |it: &&FolderFile| it.outline.words.iter().any(|it| it.starts_with("test"));
        fitting.is_main_needed = !self.has_lines()
            && asks.iter().all(|it| it.file == main || !is_code(&it.file))
            && self.tests().filter(has_tests).all(|it| it.outline.words.contains(&*known_as));

        let code = Vec::from_iter(parts.iter().map(|&it| all[it]).chain(&self.supplied));
        let is_named = |index: usize| {
            let (file, mut outlines) = (all[index], code.iter().map(|it| &it.outline));
            outlines.any(|it| {
                it.quoted.contains(file.file_name())
                    || file.family.is_some() && it.words.contains(file.stem())
            })
        };
        let is_wanted = |&index: &usize| {
            let file = all[index];
            let Ok(name) = file.name.strip_prefix(&root) else { return false };
            let is_imported = || parts.iter().any(|&it| all[it].outline.imports(file.stem()));
            !parts.contains(&index)
                && !file.is_generated(|name| self.names.exactly(name).is_some())
                && !selection::is_stale(file, all, &code)
                && (self.may_be_for_problem(index) || is_named(index) || file.stem() == "__init__")
                && (!left_out::is_named_as_test(name) || is_imported())
        };
        let is_needed =
            |it: usize| is_code(&it) || is_named(it) || asks.iter().any(|ask| ask.file == it);
        let others =
            selection::within_bounds((0..all.len()).filter(is_wanted).collect(), all, &is_needed);
        let is_lone = parts.len() == 1 && !others.iter().any(is_code);
        Selection { parts, others, is_lone, root, fitting }
    }

    /// The data files among `files` that a test names. Each may be left from a trial at home.
    pub fn named_by_tests(&self, files: &[usize]) -> Vec<usize> {
        let is_suspect = |&index: &usize| {
            let file = self.all[index];
            file.family.is_none()
                && file.name.extension().is_some()
                && self.tests().any(|it| it.outline.quoted.contains(file.file_name()))
                && self.is_own_work(index)
                && !self.is_starter(index)
        };
        files.iter().copied().filter(is_suspect).collect()
    }

    pub(super) fn tests(&self) -> impl Iterator<Item = &FolderFile> {
        self.supplied.iter().filter(|it| it.is_test)
    }

    pub(super) fn module(&self) -> PathBuf {
        self.problem.iter().flat_map(|it| it.workspace.module.split('.')).collect()
    }

    /// Whether some test starts the program itself.
    fn is_started(&self) -> bool {
        self.problem.is_some_and(|it| it.tests.iter().any(Test::starts_program))
    }

    pub(super) fn has_lines(&self) -> bool {
        self.problem.is_some_and(|it| it.shell_lines().next().is_some())
    }

    /// The name that `file` would get, if the tests ask for the problem's module and it is not there.
    fn lacking_module(&self, asks: &[Ask], file: usize) -> Option<PathBuf> {
        let (module, file) = (self.module(), self.all[file]);
        let extension = if file.family.as_deref() == Some("python") {
            "py".as_ref()
        } else {
            file.name.extension()?
        };
        let (name, word) = (module.with_extension(extension), text::file_name(&module));
        let is_asked = |test: &FolderFile| {
            let is_kin = test.family == file.family && !test.outline.needs_main;
            test.outline.quoted.contains(&text::file_name(&name))
                || test.includes().any(|it| Path::new(it).ends_with(&name))
                || is_kin && test.modules().any(|it| it.ends_with(&module))
                || is_kin && asks.is_empty() && test.outline.words.contains(&word)
        };
        let is_there =
            |it: &Ask| it.name.with_extension("").ancestors().any(|it| it.ends_with(&module));
        (self.supplied.iter().any(is_asked) && !asks.iter().any(is_there)).then_some(name)
    }

    /// `shop`, if the tests import `shop.cart` and find nothing, and there is a `cart.py`.
    fn lacking_package(&self, asks: &[Ask]) -> Option<PathBuf> {
        let is_there = |module: &PathBuf| {
            let is_it = |it: &&FolderFile| {
                it.family.as_deref() == Some("python") && module.ends_with(it.stem())
            };
            let is_standard = module.iter().take(1).any(|it| is_standard(&it.to_string_lossy()));
            module.iter().count() > 1 && !is_standard && self.all.iter().any(is_it)
        };
        let modules = self.tests().filter(|_| asks.is_empty()).flat_map(FolderFile::modules);
        let module = modules
            .filter(|it| !it.starts_with(self.module()) || *it == self.module())
            .find(is_there)?;
        Some(module.parent()?.to_owned())
    }

    /// The file in whose place the teacher chose `main`, which the tests do not ask for.
    fn displaced_by(&self, main: usize, asks: &[Ask]) -> Option<usize> {
        let own = self.all[main];
        let asked = Vec::from_iter(asks.iter().map(|it| it.file));
        let is_used = selection::parts(&asked, &self.all, &[]).contains(&main);
        let mut others = asked;
        others.retain(|&it| {
            let other = self.all[it];
            other.family == own.family
                && !own.outline.imports(other.stem())
                && other.stem() != "__init__"
        });
        narrow(&mut others, |&it| own.is_version_of(self.all[it]));
        narrow(&mut others, |&it| self.all[it].module_path().ends_with(self.module()));
        let is_found_by_class = asks.iter().any(|it| it.base.is_none());
        others.first().copied().filter(|_| !is_used && !is_found_by_class && !self.is_started())
    }

    /// Where the student has copies of the teacher's files, or else where the lines find what they
    /// name, or else the folder that holds all of the work.
    fn root_of_lines(&self, main: usize, asks: &[Ask]) -> PathBuf {
        let is_above = |base: &&Path| self.all[main].name.starts_with(base);
        let teachers = Vec::from_iter(self.problem.iter().flat_map(|it| it.teachers_files()));
        let copies = self.all.iter().flat_map(|file| {
            let copied = teachers.iter().filter(|it| file.name.ends_with(it));
            copied.filter_map(|it| file.name.ancestors().nth(it.iter().count()))
        });
        let named = asks.iter().filter(|it| !it.is_import).filter_map(|it| it.base.as_deref());
        let own = (0..self.all.len()).filter(|&it| it == main || self.may_be_for_problem(it));
        let whole = shared_folder(&Vec::from_iter(own.map(|it| self.all[it].folder().to_owned())));
        let found = copies.filter(is_above).min().or_else(|| named.filter(is_above).min());
        found.map_or(whole, Path::to_owned)
    }

    /// The folder that the teacher's files are laid over.
    fn root(&self, main: usize, parts: &[usize], asks: &[Ask]) -> PathBuf {
        let (all, own) = (&self.all, self.all[main]);
        if self.has_lines() {
            return self.root_of_lines(main, asks);
        }
        if let Some(module) = maven_module(&own.name) {
            return module.to_owned();
        }
        let code = Vec::from_iter(parts.iter().map(|&it| all[it]).chain(&self.supplied));
        let above = |base: &Path| own.name.starts_with(base).then(|| base.to_owned());
        // A test that starts or opens a source finds it only from one folder.
        let started = asks.iter().filter(|it| !it.is_import && all[it.file].family.is_some());
        if let Some(base) = started.filter_map(|it| above(it.base.as_ref()?)).min() {
            return base;
        }
        let imported = asks.iter().filter(|it| it.is_import).filter_map(|it| it.base.clone());
        let mut needed: Vec<_> =
            parts.iter().map(|&it| all[it].folder().to_owned()).chain(imported).collect();
        let lowest = shared_folder(&needed);
        let has = |path: PathBuf| all.iter().any(|it| it.name == path);
        for file in all.iter().filter(|it| {
            it.family.is_none() || self.tests().any(|test| it.name.ends_with(&test.name))
        }) {
            let of_test =
                self.tests().find(|it| file.name.ends_with(&it.name)).map(|it| it.name.clone());
            let quoted = || {
                code.iter().filter_map(|it| it.quoted_path(file)).max_by_key(|it| it.iter().count())
            };
            let of_make = || MAKEFILES.contains(&file.file_name()).then(|| file.file_name().into());
            let name = of_test.or_else(quoted).or_else(of_make).filter(|it| !has(lowest.join(it)));
            needed.extend(name.and_then(|it| above(file.name.ancestors().nth(it.iter().count())?)));
        }
        shared_folder(&needed)
    }
}

fn shared_folder(folders: &[PathBuf]) -> PathBuf {
    let mut above = folders.iter().take(1).flat_map(|it| it.ancestors());
    above
        .find(|above| folders.iter().all(|it| it.starts_with(above)))
        .unwrap_or(Path::new(""))
        .into()
}
