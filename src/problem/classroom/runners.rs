//! Knows the lines that do nothing but start a runner of unit tests.
//!
//! Their tests are run as suites, which notice a cheat that a line's status would hide, and which
//! need none of what Maven and Gradle download.

use std::path::{Path, PathBuf};

use super::files::is_java_test;
use crate::problem::TestPattern;
use crate::problem::loader;
use crate::problem::shell_line::{is_among, script_text};
use crate::problem::workspace::Placed;

pub const JAVA_BUILDERS: &str = "mvn ./mvnw gradle ./gradlew";
/// They change only what is printed, or when a failing run stops.
const IDLE_FLAGS: &str = "-q -qq -v -vv -vvv -s -x -b -f -B -i -rA -ra --verbose --quiet --info \
    --batch-mode --no-daemon --disable-warnings --no-header --stacktrace clean";
const IDLE_STARTS: [&str; 3] = ["--tb=", "--color=", "--console="];

/// Some of the tests of one file.
pub struct Chosen {
    pub file: PathBuf,
    /// A class or a function, or nothing for all.
    within: String,
}

pub struct Suites {
    pub chosen: Vec<Chosen>,
    pub is_pytest: bool,
}

impl Chosen {
    pub fn holds(&self, function: &str) -> bool {
        let rest = function.strip_prefix(&self.within);
        self.within.is_empty() || rest.is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
    }
}

/// `None` if the line does anything else, or asks for a file that is not among the `teachers`.
pub fn of_line(line: &str, teachers: &[Placed]) -> Option<Suites> {
    let mut words =
        shlex::split(line).filter(|_| !line.contains([';', '&', '|', '<', '>', '$', '`', '\n']))?;
    words.retain(|it| {
        !is_among(IDLE_FLAGS, it) && !IDLE_STARTS.iter().any(|start| it.starts_with(start))
    });
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (chosen, is_pytest) = match words[..] {
        ["pytest" | "pytest-3" | "py.test", ref paths @ ..]
        | ["python" | "python3", "-m", "pytest", ref paths @ ..] => {
            (pytest(paths, teachers)?, true)
        }
        ["python" | "python3", "-m", "unittest", ref names @ ..] => {
            (unittest(names, teachers)?, false)
        }
        ["python" | "python3", file] => {
            let (_, path) = teachers.iter().find(|it| it.0 == plain(file))?;
            script_text(path).contains("unittest.main(").then_some(())?;
            (unittest(&[file], teachers)?, false)
        }
        [tool, ref rest @ ..] if is_among(JAVA_BUILDERS, tool) => (junit(rest, teachers)?, false),
        _ => return None,
    };
    (!chosen.is_empty()).then_some(Suites { chosen, is_pytest })
}

pub fn of_python_grader(teachers: &[Placed]) -> Option<Suites> {
    let chosen = python_files(teachers, |name| loader::stem(name).ends_with("_test"));
    (!chosen.is_empty()).then_some(Suites { chosen, is_pytest: true })
}

fn plain(written: &str) -> &Path {
    Path::new(if written == "." { "" } else { written.trim_start_matches("./") })
}

fn python_files(teachers: &[Placed], is_meant: impl Fn(&Path) -> bool) -> Vec<Chosen> {
    let names = teachers.iter().map(|it| &it.0);
    let names = names.filter(|it| loader::extension(it) == "py" && is_meant(it));
    names.map(|it| Chosen { file: it.clone(), within: String::new() }).collect()
}

fn pytest(paths: &[&str], teachers: &[Placed]) -> Option<Vec<Chosen>> {
    let mut all = Vec::new();
    for written in if paths.is_empty() { &["."] } else { paths } {
        let (path, within) = written.split_once("::").unwrap_or((written, ""));
        let is_found = |name: &Path| {
            let stem = loader::stem(name);
            name == plain(path)
                || name.starts_with(plain(path))
                    && (stem.starts_with("test_") || stem.ends_with("_test"))
        };
        let files = Some(python_files(teachers, is_found)).filter(|it| !it.is_empty())?;
        all.extend(files.into_iter().map(|it| Chosen { within: within.replace("::", "."), ..it }));
    }
    Some(all)
}

fn unittest(names: &[&str], teachers: &[Placed]) -> Option<Vec<Chosen>> {
    let discovered = |folder: &str| {
        let is_package = |it: &Path| teachers.iter().any(|file| file.0 == it.join("__init__.py"));
        Some(python_files(teachers, |name| {
            let mut between = name.ancestors().skip(1).take_while(|it| *it != plain(folder));
            name.starts_with(plain(folder))
                && loader::stem(name).starts_with("test")
                && between.all(is_package)
        }))
    };
    let of_name = |written: &&str| {
        let dotted = written.trim_start_matches("./").trim_end_matches(".py").replace('/', ".");
        python_files(teachers, |_| true).into_iter().find_map(|it| {
            let module = it.file.with_extension("").to_string_lossy().replace('/', ".");
            let rest = dotted.strip_prefix(&module)?;
            let within = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
            Some(Chosen { within: within.into(), ..it })
        })
    };
    match names {
        [] | ["discover"] => discovered("."),
        ["discover", folder] => discovered(folder),
        _ => names.iter().map(of_name).collect(),
    }
}

fn junit(words: &[&str], teachers: &[Placed]) -> Option<Vec<Chosen>> {
    let (mut filters, mut words, mut has_goal) = (Vec::new(), words.iter(), false);
    while let Some(word) = words.next() {
        match word.strip_prefix("-Dtest=").or(word.strip_prefix("--tests=")) {
            Some(list) => filters.extend(list.split(',')),
            None if *word == "--tests" => filters.push(words.next()?),
            None if is_among("test verify package build check", word) => has_goal = true,
            None if *word == "compile" => {}
            None => return None,
        }
    }
    let files = teachers.iter().map(|it| &it.0).filter(|it| is_java_test(it) && has_goal);
    let whole = |file: &PathBuf| Chosen { file: file.clone(), within: String::new() };
    if filters.is_empty() {
        return Some(files.map(whole).collect());
    }
    let mut all = Vec::new();
    for filter in filters {
        let parts: Vec<_> = filter.split(['.', '#']).collect();
        let before = all.len();
        for file in files.clone() {
            let class = loader::stem(file);
            let is_class =
                |part: &&str| part.parse::<TestPattern>().is_ok_and(|it| it.matches(&class));
            let Some(at) = parts.iter().position(|it| *it != "*" && is_class(it)) else { continue };
            all.push(match parts[at + 1..] {
                [] | ["*"] => whole(file),
                ref rest => Chosen { within: format!("{class}.{}", rest.join(".")), ..whole(file) },
            });
        }
        (all.len() > before).then_some(())?;
    }
    Some(all)
}
