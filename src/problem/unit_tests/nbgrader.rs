//! nbgrader's source notebooks, whose graded cells are tests and whose solutions are the reference.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::{Listed, UnitFile, listed};
use crate::base::finding::FindingCode;
use crate::base::units::{ByteSize, decimal};
use crate::base::{paths, text};
use crate::language::config::{Config, Framework};
use crate::language::lexer::{Outline, tokens};
use crate::language::notebook::{Cell, Notebook, is_notebook};
use crate::problem::loader::Loaded;
use crate::problem::{Code, Package, Source, plain, settings, workspace};

const LARGEST_NOTEBOOK: ByteSize = ByteSize::mib(64);
/// nbgrader gives a cell this long.
const CELL_TIME: Duration = Duration::from_secs(30);
const MEMORY: ByteSize = ByteSize::mib(1024);
/// In the workspace. The student's notebook keeps its own name there.
const CELLS_FOLDER: &str = ".judge/cells";
const SOLUTION_MARK: &str = "BEGIN SOLUTION";
/// What `nbgrader generate_assignment` leaves of a solution.
const STUB_MARK: &str = "YOUR CODE HERE";
/// These hold `STUDENT/ASSIGNMENT/`.
const STUDENTS_FOLDERS: [&str; 2] = ["submitted", "autograded"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Test,
    Locked,
    Answer,
    /// Its points are a person's to give.
    MarkedByHand,
}

fn role(cell: &Cell) -> Option<Role> {
    let is = |mark: &str| cell.metadata["nbgrader"][mark] == true;
    Some(match () {
        () if is("task") || is("grade") && (is("solution") || !cell.is_code()) => {
            Role::MarkedByHand
        }
        () if !cell.is_code() => return None,
        () if is("grade") => Role::Test,
        () if is("solution") => Role::Answer,
        () if is("locked") => Role::Locked,
        () => return None,
    })
}

fn grade_id(cell: &Cell) -> String {
    let id = &cell.metadata["nbgrader"]["grade_id"];
    id.as_str().map_or_else(|| id.to_string(), |it| it.replace(['\n', '\r'], " "))
}

/// Early versions wrote them as text.
fn points(cell: &Cell) -> Option<f64> {
    let points = &cell.metadata["nbgrader"]["points"];
    points.as_f64().or_else(|| points.as_str()?.trim().parse().ok())
}

fn read(path: &Path) -> Result<Notebook, String> {
    let bytes = text::read_bytes(path, LARGEST_NOTEBOOK).map_err(|it| it.to_string());
    let notebook = bytes.and_then(|it| Notebook::parse(&it).map_err(|it| it.to_string()));
    notebook.map_err(|why| format!("{} cannot be read as a notebook: {why}", text::file_name(path)))
}

fn with_role(notebook: &Notebook, wanted: Role) -> impl Iterator<Item = &Cell> {
    notebook.cells.iter().filter(move |it| role(it) == Some(wanted))
}

fn has_text(notebook: &Notebook, text: &str) -> bool {
    notebook.cells.iter().any(|it| it.is_code() && it.text().contains(text))
}

fn is_graded(notebook: &Notebook) -> bool {
    with_role(notebook, Role::Test).chain(with_role(notebook, Role::MarkedByHand)).next().is_some()
}

/// A copy for students has checksums, and has lost its hidden tests.
fn is_source(notebook: &Notebook) -> bool {
    let is_released =
        notebook.cells.iter().any(|it| it.metadata["nbgrader"]["checksum"].is_string());
    is_graded(notebook) && (!is_released || has_text(notebook, SOLUTION_MARK))
}

fn notebooks_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    paths::listing(folder).filter(|it| is_notebook(it) && !paths::is_clutter(it))
}

/// Whether a folder is an assignment of nbgrader's, and has no other tests.
pub fn is_at(folder: &Path) -> bool {
    let is_students = || {
        let above = paths::destination(folder).ancestors().nth(2).map(text::file_name);
        above.is_some_and(|it| STUDENTS_FOLDERS.contains(&it.as_str()))
    };
    let has_other_tests = || {
        settings::describes_tests(folder)
            || plain::holds_answers(folder) && plain::scan(folder).is_ok_and(|it| it.is_problem())
    };
    notebooks_in(folder).any(|it| read(&it).is_ok_and(|it| is_source(&it)))
        && !is_students()
        && !has_other_tests()
}

/// All of the folder's graded notebooks, or the one that was named.
pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = "nbgrader";
    problem.workspace.module = workspace::DEFAULT_MODULE.into();
    let is_meant = |path: &PathBuf| match is_notebook(&problem.origin) {
        true => path.file_name() == problem.origin.file_name(),
        false => read(path).map_or(true, |it| is_graded(&it)),
    };
    let paths = BTreeSet::from_iter(notebooks_in(&problem.root).filter(is_meant));
    add(problem, &Vec::from_iter(paths))
        .map_err(|message| FindingCode::UnitTestsNotListed.at(&problem.root, message).into())
}

/// Makes these notebooks the problem's unit tests.
pub(super) fn add(problem: &mut Package, paths: &[PathBuf]) -> Result<(), String> {
    let (mut all_tests, mut texts, mut has_solutions) = (Vec::new(), String::new(), true);
    for path in paths {
        let (name, notebook) = (text::file_name(path), read(path)?);
        if let Some(other) = notebook.other_language() {
            return Err(format!(
                "{name} is a notebook in {other}, and only Python ones are judged"
            ));
        }
        if !is_graded(&notebook) {
            return Err(format!("{name} has no cell that nbgrader grades"));
        }
        check_points(problem, path, &notebook);
        if with_role(&notebook, Role::Test).next().is_none() {
            continue;
        }
        let (files, file) = (&mut problem.unit_tests.files, suite_of(path, &notebook));
        if files.iter().any(|it| it.name == file.name) {
            return Err(format!("`unit_tests` has two files named {name}; rename one"));
        }
        all_tests.extend(with_role(&notebook, Role::Test).map(|cell| Listed {
            file: files.len(),
            function: grade_id(cell),
            points: points(cell),
            is_hidden: true,
            ..Listed::default()
        }));
        files.push(file);
        texts.extend(notebook.cells.iter().map(Cell::text));
        has_solutions &= has_text(&notebook, SOLUTION_MARK) || !has_text(&notebook, STUB_MARK);
    }
    let mut sources = problem.unit_tests.files.iter().map(|it| it.path.clone());
    if let Some(path) = sources.next().filter(|_| has_solutions) {
        let code = Code { path, support: sources.collect(), ..Code::default() };
        problem.programs.reference.get_or_insert(Source::Code(code));
    }
    problem.limits.time.get_or_insert(CELL_TIME);
    problem.limits.memory.get_or_insert(MEMORY);
    give_files(problem, &texts);
    problem.unit_tests.module.clone_from(&problem.workspace.module);
    problem.unit_tests.listed = Some(all_tests);
    listed::add_tests(problem);
    Ok(())
}

/// Reports the points that the judge cannot give.
fn check_points(problem: &mut Package, path: &Path, notebook: &Notebook) {
    for cell in with_role(notebook, Role::Test) {
        let is_template =
            |line: &str| line.trim_start().starts_with("###") && line.contains("AUTOTEST");
        let (id, code) = (grade_id(cell), FindingCode::PointsUnread);
        if points(cell).is_none() {
            problem.report(code.at(path, format!("the cell {id} has no number as its points")));
        } else if cell.text().lines().any(is_template) {
            let finding =
                code.at(path, format!("the cell {id} has AUTOTEST lines, which are no tests yet"));
            problem.report(finding.hint(
                "Run `nbgrader generate_assignment --source_with_tests`, and use the folder that it writes.",
            ));
        }
    }
    let by_hand = with_role(notebook, Role::MarkedByHand).filter(|it| points(it) != Some(0.0));
    let by_hand = Vec::from_iter(by_hand);
    if !by_hand.is_empty() {
        let worth = decimal(by_hand.iter().filter_map(|it| points(it)).sum(), 4);
        let (name, ids) =
            (text::file_name(path), text::list(by_hand.iter().map(|it| grade_id(it))));
        let message = format!(
            "the score and its maximum leave out the cells of {name} that a person marks, which \
             are worth {worth}: {ids}"
        );
        problem.report(FindingCode::MarkedByHand.at(path, message));
    }
}

/// What `under_nbgrader.py` reads. A submission could read it too, so it holds no solution.
fn suite_of(path: &Path, notebook: &Notebook) -> UnitFile {
    let syntax = Config::built_in().syntax_of_language("python");
    let (mut cells, mut defined) = (String::new(), BTreeSet::new());
    for cell in notebook.cells.iter().filter(|it| it.is_code()) {
        let (id, code) = (grade_id(cell), cell.text());
        cells += &match role(cell) {
            Some(Role::Test) => format!("# test cell {id}\n{code}"),
            Some(Role::Locked) => format!("# locked cell {id}\n{code}"),
            Some(Role::Answer | Role::MarkedByHand) => format!("# answer cell {id}\n"),
            None => String::new(),
        };
        let words = Vec::from_iter(tokens(&code, syntax));
        for pair in words.windows(2) {
            let name = match (pair[0].text, pair[1].text) {
                ("def" | "class", _) => &pair[1],
                (_, "=") => &pair[0],
                _ => continue,
            };
            defined.extend(name.is_word().then(|| name.text.to_owned()));
        }
    }
    let mut outline = Outline::of(&cells, syntax);
    outline.quoted.insert(text::file_name(path));
    let stem = path.file_stem().unwrap_or_default().display();
    UnitFile {
        path: path.to_owned(),
        name: format!("{CELLS_FOLDER}/{stem}.py"),
        bytes: format!("# {}\n{cells}", Vec::from_iter(defined).join(" ")).into_bytes(),
        outline,
        framework: Framework::Nbgrader,
        is_suite: true,
        visible: false,
    }
}

/// Lays the files beside the notebooks over the student's, as nbgrader does. Only those that the
/// notebooks or these files name are meant, as a class or its grades may lie there too.
fn give_files(problem: &mut Package, texts: &str) {
    let root = problem.root.clone();
    let tops = BTreeSet::from_iter(paths::listing(&root));
    let is_named = |texts: &str, top: &Path| {
        let is_module = top.is_dir() || top.extension().is_some_and(|it| it == "py");
        let name = text::file_name(top);
        let name = if is_module { name.trim_end_matches(".py") } else { &name };
        let is_part = |c: char| c.is_alphanumeric() || c == '_';
        texts.match_indices(name).any(|(at, _)| {
            !texts[..at].ends_with(is_part) && !texts[at + name.len()..].starts_with(is_part)
        })
    };
    let modules = tops.iter().filter(|it| it.extension().is_some_and(|it| it == "py"));
    let modules = modules.filter(|it| is_named(texts, it)).flat_map(|it| text::read_settings(it));
    let texts = modules.fold(texts.to_owned(), |all, it| all + "\n" + &it);
    let given: HashSet<_> = problem.teachers_files().map(Path::to_owned).collect();
    for top in tops.iter().filter(|it| is_named(&texts, it) && !plain::holds_solutions(it)) {
        let walk = WalkDir::new(top).sort_by_file_name().into_iter();
        let files = walk.filter_entry(|it| !paths::is_clutter(it.path())).flatten();
        let files = Vec::from_iter(files.map(|it| it.into_path()).filter(|it| it.is_file()));
        if !files.iter().any(|it| is_notebook(it) || it.ends_with("results.json")) {
            let inside = files.into_iter().filter(|it| paths::lies_in(it, &root));
            let placed = inside.map(|it| workspace::placed(&root, it));
            problem.running.files.extend(placed.filter(|it| !given.contains(&it.0)));
        }
    }
}
