//! Finds the problems at or below some paths, and hands each to its format's loader.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;

use super::loader::Loaded;
use super::unit_tests::nbgrader;
use super::zipped::Looks;
use super::{Listed, MOST_TESTS, Origin, Package, Role, Scoring, Source, StandIns, Test, Unpacked};
use super::{
    classroom, cms, editors, foreign, icpc, library_checker, loader, plain, polygon, settings,
    zipped,
};
use crate::base::archive::Budget;
use crate::base::finding::{Finding, FindingCode};
use crate::base::order::Order;
use crate::base::paths;
use crate::base::text;
use crate::inputs::solvers::{self, Builtin};
use crate::language::notebook::is_notebook;

const DEEPEST_FOLDER: usize = 32;
/// A contest's zip may hold one for each problem.
const DEEPEST_ZIP: usize = 2;

/// Fills in a problem that has only its name and folders.
type Load = fn(&mut Package) -> Loaded<()>;

/// The loader of the format that a file in this folder marks.
fn marked_format(folder: &Path) -> Option<Load> {
    Some(match folder {
        _ if icpc::is_at(folder) => icpc::load,
        _ if polygon::is_at(folder) => polygon::load,
        _ if cms::is_at(folder) => cms::load,
        _ if library_checker::is_at(folder) => library_checker::load,
        _ if classroom::is_at(folder) => classroom::load,
        _ if nbgrader::is_at(folder) => nbgrader::load,
        _ if foreign::is_at(folder) => foreign::load,
        _ => return None,
    })
}

/// Whether a marker file makes this folder a problem, whatever else it holds.
pub(super) fn is_marked(folder: &Path) -> bool {
    folder.join(settings::FILE_NAME).is_file() || marked_format(folder).is_some()
}

pub fn is_problem(folder: &Path) -> bool {
    is_marked(folder) || plain::scan(folder).is_ok_and(|scan| scan.is_problem())
}

/// Every problem at or below `paths`, sound or not, in natural order within each path. A path that
/// holds none is an error. `encoding` is that of the names in zip files.
pub fn discover(paths: &[PathBuf], encoding: &'static Encoding) -> Loaded<Vec<Arc<Package>>> {
    discover_with(paths, encoding, &StandIns::default())
}

/// Like [`discover`], with each problem changed as flags ask.
pub fn discover_with(
    paths: &[PathBuf],
    encoding: &'static Encoding,
    stand_ins: &StandIns,
) -> Loaded<Vec<Arc<Package>>> {
    let mut search = Search {
        stand_ins: stand_ins.clone(),
        problems: Vec::new(),
        visited: HashMap::new(),
        encoding,
        open_zips: Vec::new(),
        budget: zipped::budget(),
    };
    for path in paths {
        path.metadata().map_err(|cause| Finding::unreadable(path, cause))?;
        let inner = path.join("problems");
        let path = if inner.is_dir() && !is_marked(path) { &inner } else { path };
        if !search.visit(path, 0) {
            let mut saved = editors::files_in(path);
            saved.dedup_by(|a, b| a.0 == b.0);
            if saved.is_empty() {
                return Err(FindingCode::NoProblems.at(path, "no problem was found here").into());
            }
            search.problems.extend(saved.into_iter().map(|it| load_saved(it, stand_ins)));
        }
    }
    tell_namesakes_apart(&mut search.problems);
    Ok(search.problems.into_iter().map(Arc::new).collect())
}

/// The tests that an editor or a contest tool keeps for a source.
pub fn saved_for(source: &Path, stand_ins: &StandIns) -> Option<Arc<Package>> {
    editors::file_for(source).map(|it| load_saved(it, stand_ins).into())
}

fn load_saved((name, file): (String, PathBuf), stand_ins: &StandIns) -> Package {
    let root = file.parent().unwrap_or(&file).to_owned();
    let mut problem =
        Package { name, root, origin: file, stand_ins: stand_ins.clone(), ..Package::default() };
    let loaded = editors::load(&mut problem);
    finish(&mut problem, loaded);
    problem
}

/// Loads a package again, now that its unit tests are listed or have failed to be.
pub fn with_unit_tests(package: &Package, listed: Loaded<Vec<Listed>>) -> Package {
    let mut problem = Package {
        name: package.name.clone(),
        root: package.root.clone(),
        origin: package.origin.clone(),
        unpacked: package.unpacked.clone(),
        stand_ins: package.stand_ins.clone(),
        ..Package::default()
    };
    match listed {
        Ok(listed) => problem.unit_tests.listed = Some(listed),
        Err(finding) => problem.report(*finding),
    }
    let loaded = match marked_format(&problem.root) {
        Some(load) => load(&mut problem),
        None => plain::scan(&problem.root).and_then(|scan| plain::load(&mut problem, scan, true)),
    };
    finish(&mut problem, loaded);
    problem
}

fn finish(problem: &mut Package, loaded: Loaded<()>) {
    match loaded.and_then(|()| settings::apply(problem)) {
        Ok(()) => complete(problem),
        Err(finding) => problem.report(*finding),
    }
}

struct Search {
    stand_ins: StandIns,
    problems: Vec<Package>,
    /// Real paths, and whether there were problems at or below each.
    visited: HashMap<PathBuf, bool>,
    encoding: &'static Encoding,
    /// The zips that the search is inside, outermost first.
    open_zips: Vec<OpenZip>,
    /// What the outermost one may still unpack.
    budget: Budget,
}

struct OpenZip {
    unpacked: Unpacked,
    /// The folder inside any wrappers, and what the user would call that.
    root: PathBuf,
    origin: PathBuf,
}

impl Search {
    /// Tells whether there is a problem at or below `path`.
    fn visit(&mut self, path: &Path, depth: usize) -> bool {
        let real = paths::destination(path);
        if let Some(&found) = self.visited.get(&real) {
            return found;
        }
        self.visited.insert(real.clone(), false);
        let named = if path.file_name().is_some() { path } else { &real };
        let blank = self.blank(text::file_name(named), path);
        let found = if zipped::is_zip(path) {
            self.visit_zip(Package { name: loader::stem(path), ..blank }, depth)
        } else if is_notebook(path) && path.is_file() {
            let root = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
            let problem = Package { name: loader::stem(path), root: root.into(), ..blank };
            nbgrader::is_at(root) && self.visit_folder(problem, depth)
        } else {
            path.is_dir() && self.visit_folder(blank, depth)
        };
        self.visited.insert(real, found);
        found
    }

    fn blank(&self, name: String, root: &Path) -> Package {
        let zip = self.open_zips.last();
        let origin = zip.and_then(|zip| {
            Some(zip.origin.iter().chain(root.strip_prefix(&zip.root).ok()?).collect())
        });
        Package {
            name,
            root: root.to_path_buf(),
            origin: origin.unwrap_or_else(|| root.to_path_buf()),
            unpacked: zip.map(|zip| zip.unpacked.clone()),
            stand_ins: self.stand_ins.clone(),
            ..Package::default()
        }
    }

    /// A zip that was named is searched like a folder. One that was come upon counts only if it is
    /// itself a problem, since it may as well be a class's work.
    fn visit_zip(&mut self, mut zip: Package, depth: usize) -> bool {
        let is_named = depth == 0;
        let looks = if is_named { Looks::Package } else { zipped::looks(&zip.root, self.encoding) };
        if looks == Looks::Unrelated {
            return false;
        }
        if self.open_zips.is_empty() {
            self.budget = zipped::budget();
        }
        let folder = match zipped::unpack(&zip.root, self.encoding, &mut self.budget) {
            Ok(folder) => Arc::new(folder),
            Err(_) if looks == Looks::Possible => return false,
            Err(finding) => {
                zip.format = "zip";
                self.add(zip, Err(finding));
                return true;
            }
        };
        let unpacked = Unpacked { zip: zip.home().to_owned(), folder };
        let root = zipped::unwrap(unpacked.folder.path());
        if !is_named && !is_problem(&root) {
            return false;
        }
        let wrapper = (root != unpacked.folder.path()).then(|| text::file_name(&root));
        self.open_zips.push(OpenZip { unpacked, root: root.clone(), origin: zip.origin });
        let problem = Package { aliases: Vec::from_iter(wrapper), ..self.blank(zip.name, &root) };
        let found = self.visit_folder(problem, depth);
        self.open_zips.pop();
        found
    }

    /// Not those in a problem, which are its attachments, nor one beside its unpacked self.
    fn zips_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_wanted = |path: &PathBuf| {
            zipped::is_zip(path)
                && self.open_zips.len() < DEEPEST_ZIP
                && !paths::is_clutter(path)
                && !self.problems.iter().any(|problem| path.starts_with(&problem.root))
                && !is_problem(&path.with_extension(""))
        };
        paths::listing(folder).filter(is_wanted).collect()
    }

    fn visit_folder(&mut self, mut problem: Package, depth: usize) -> bool {
        if let Some(load) = marked_format(&problem.root) {
            let loaded = load(&mut problem);
            self.add(problem, loaded);
            return true;
        }
        let scan = match plain::scan(&problem.root) {
            Ok(scan) if depth <= DEEPEST_FOLDER => scan,
            // A folder that cannot be searched may be a problem, so it is not passed over.
            failed => {
                let too_deep = format!("it is over {DEEPEST_FOLDER} folders deep");
                let finding = Finding::unreadable(&problem.root, too_deep);
                self.add(problem, Err(failed.err().unwrap_or(Box::new(finding))));
                return true;
            }
        };
        let is_marked = is_marked(&problem.root);
        let mut found = is_marked || scan.is_problem();
        let mut others = scan.other_folders.clone();
        if found {
            others.retain(|folder| !is_marked && !plain::holds_solutions(folder));
            let loaded = plain::load(&mut problem, scan, is_marked);
            self.add(problem, loaded);
        } else {
            others.extend(scan.test_folders);
            others.extend(self.zips_in(&problem.root));
        }
        others.retain(|folder| !is_tool_folder(folder));
        others.order_by(|a, b| text::natural_order(&text::file_name(a), &text::file_name(b)));
        for folder in others {
            found |= self.visit(&folder, depth + 1);
        }
        found
    }

    fn add(&mut self, mut problem: Package, loaded: Loaded<()>) {
        finish(&mut problem, loaded);
        self.problems.push(problem);
    }
}

fn is_tool_folder(folder: &Path) -> bool {
    let name = text::file_name(folder);
    paths::is_system_name(&name) || paths::is_library_name(&name) || paths::is_made_by_tool(folder)
}

/// The defaults and checks that hold in every format.
fn complete(problem: &mut Package) {
    problem.take_stand_ins();
    let root = problem.root.clone();
    let has_all_tests = !problem.unit_tests.await_listing();
    problem.settle_scorer();
    super::tables::complete(problem);
    problem.report_all(plain::unread_settings(problem));
    if has_all_tests && problem.tests.is_empty() && problem.is_sound() {
        let finding = FindingCode::NoTests.at(&root, "the problem has no tests");
        problem.report(finding);
    }
    if problem.tests.len() > MOST_TESTS {
        let finding = FindingCode::TooLarge.at(&root, format!("it has over {MOST_TESTS} tests"));
        problem.report(finding.hint("Split it into several problems."));
    }
    let mut findings: Vec<_> = (problem.tests.iter())
        .filter(|test| test.answer.origin == Origin::Missing)
        .map(|test| {
            let name = text::file_name(&test.answer.path);
            let (message, hint) = match problem.is_of_one_source() {
                true => (
                    format!("test {} has no answer", test.name),
                    format!("Give it one in {}.", problem.format),
                ),
                false if test.lies_in_settings() => (
                    format!("test {} has no `output`", test.name),
                    "Give it one, or let `judge answers` write it from the reference.".into(),
                ),
                false if problem.has_checker() => (
                    "this input has no answer".into(),
                    format!("Add {name}. If the checker is a scorer, it needs none: set its protocol to `score`."),
                ),
                false => (
                    "this input has no answer".into(),
                    format!("Add {name}, or let `judge answers` write it from the reference."),
                ),
            };
            FindingCode::MissingAnswer.at(&test.input.path, message).hint(hint)
        })
        .collect();
    if has_all_tests && let Scoring::Groups(groups, _) = &problem.worth.scoring {
        findings.extend(groups.iter().filter(|group| group.tests.is_empty()).map(|group| {
            FindingCode::EmptyGroup.at(&root, format!("group `{}` has no test", group.name))
        }));
        let (_, stuck) = super::dependency_order(groups.iter().map(|group| &group.requires[..]));
        if !stuck.is_empty() {
            let names = text::list(stuck.iter().map(|&group| &groups[group].name));
            let message = format!("these groups wait on a cycle of dependencies: {names}");
            findings.push(FindingCode::GroupCycle.at(&root, message));
        }
    }
    findings.into_iter().for_each(|finding| problem.report(finding));

    if problem.programs.reference.is_none() {
        let accepted = problem.programs.solutions.iter().find(|solution| solution.is_accepted());
        problem.programs.reference = accepted.map(|solution| solution.source.clone());
    }
    if problem.programs.reference.is_none() {
        let builtin = solvers::BUILTINS.iter().find(|builtin| is_instance_of(problem, builtin));
        problem.programs.reference = builtin.map(|it| Source::Builtin(it.name, Role::Solver));
    }
}

/// A name such as `1981` or `boj-1981` is enough. In a longer one the number may be a year or a
/// contest's, so it must stand apart, and the solver must be able to read the first input.
fn is_instance_of(problem: &Package, builtin: &Builtin) -> bool {
    let name = text::folded(&problem.name);
    let squeezed = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "");
    let mut words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let reads = |test: &Test| {
        let input = text::read_settings(&test.input.path);
        input.is_ok_and(|input| builtin.solve(input.as_bytes(), None).is_ok())
    };
    [builtin.number(), &squeezed(builtin.name)].contains(&squeezed(&name).as_str())
        || words.any(|word| word.trim_start_matches(char::is_alphabetic) == builtin.number())
            && problem.tests.first().is_some_and(reads)
}

/// Gives problems of the same name as many of their folders' names as it takes.
fn tell_namesakes_apart(problems: &mut [Package]) {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, problem) in problems.iter().enumerate() {
        by_name.entry(problem.name.clone()).or_default().push(index);
    }
    for namesakes in by_name.values().filter(|namesakes| namesakes.len() > 1) {
        let paths: Vec<Vec<String>> = (namesakes.iter())
            .map(|&index| std::path::absolute(&problems[index].origin).unwrap_or_default())
            .map(|path| path.iter().map(|part| text::composed(&part.to_string_lossy())).collect())
            .collect();
        let names_with = |parts: usize| -> Vec<String> {
            paths.iter().map(|path| path[path.len().saturating_sub(parts)..].join("/")).collect()
        };
        let longest = paths.iter().map(Vec::len).max().unwrap_or(0);
        let are_distinct =
            |names: &Vec<String>| names.iter().collect::<HashSet<_>>().len() == names.len();
        let names = (1..longest).map(names_with).find(are_distinct);
        for (&index, name) in namesakes.iter().zip(names.unwrap_or_else(|| names_with(longest))) {
            let problem = &mut problems[index];
            problem.findings.iter_mut().for_each(|finding| finding.problem.clone_from(&name));
            problem.name = name;
        }
    }
}
