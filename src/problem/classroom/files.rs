//! Tells the teacher's test and build files from the stubs and solutions in the same repository.

use std::collections::HashSet;
use std::path::Path;

use walkdir::WalkDir;

use crate::base::finding::Finding;
use crate::base::{paths, text};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::shell_line::{is_among, is_build_file, is_source, paths_in, script_text};
use crate::problem::workspace::{Placed, placed};
use crate::problem::{SETTINGS_FILE, is_header};

const MOST_FILES: usize = 10_000;
const SOLUTION_WORDS: &str = "solution solutions answer answers reference";
const TEST_WORDS: &str = "test tests tester testing unittest unittests spec specs testdata";
/// A student's program may be called so too, as one that works out a grade is.
const CHECK_WORDS: &str = "check checks checker grade grader grading autograde autograder \
    autograding verify validate run setup build compile install";
const DATA_WORDS: &str = "expected golden input inputs in fixture fixtures exp ans";
const FRAMEWORK_STEMS: &str =
    "catch catch_amalgamated doctest unity unity_internals acutest greatest";

pub struct Repository {
    pub teachers: Vec<Placed>,
    /// The other sources, which students finish.
    pub stubs: Vec<Placed>,
}

impl Repository {
    /// `lines` are all that the tests run.
    pub fn read(dir: &PackageDir, lines: &str) -> Loaded<Self> {
        let all = files_of(dir)?;
        let named: HashSet<_> = paths_in(lines).map(|it| text::file_name(it.as_ref())).collect();
        let sources = all.iter().filter(|it| is_source(&it.0));
        let stems: HashSet<_> = sources.map(|it| loader::stem(&it.0)).collect();
        let (teachers, mut stubs): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| is_teachers(it, &named, &stems));
        stubs.retain(|it| is_source(&it.0) || is_header(&it.0));
        Ok(Self { teachers, stubs })
    }
}

fn files_of(dir: &PackageDir) -> Loaded<Vec<Placed>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let (path, name) = (entry.path(), text::file_name(entry.path()));
        let is_for_github = entry.depth() == 1 && name == ".github";
        entry.depth() == 0
            || (!paths::is_clutter_or_backup(path) || is_for_github || is_build_file(path))
                && !paths::is_library_name(&name)
                && !paths::is_made_by_tool(path)
                && !is_solution(entry)
                && name != SETTINGS_FILE
                && !path.ends_with(".github/workflows")
                && !path.ends_with(".github/classroom/autograding.json")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(&dir.root).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|it| Finding::unreadable(&dir.root, text::walk_failure(&it)))?;
        if entry.path().is_file() {
            files.push(placed(&dir.root, dir.confine(entry.into_path())?));
        }
        if files.len() > MOST_FILES {
            return Err(loader::too_large(&dir.root, MOST_FILES, "files"));
        }
    }
    Ok(files)
}

/// A folder of solutions, or one that lies among the tests. Elsewhere, `solution.py` is a stub.
fn is_solution(entry: &walkdir::DirEntry) -> bool {
    let (path, stem) = (entry.path(), loader::stem(entry.path()));
    let mut folders = path.ancestors().take(entry.depth()).skip(1).map(text::file_name);
    let is_apart = match entry.file_type().is_dir() {
        true => entry.depth() == 1,
        false => is_source(path) && folders.any(|it| holds_tests(&it)),
    };
    is_apart && has_word(&stem, SOLUTION_WORDS) && !has_word(&stem, TEST_WORDS)
}

fn is_teachers((name, path): &Placed, named: &HashSet<String>, stems: &HashSet<String>) -> bool {
    let (stem, extension) = (loader::stem(name), loader::extension(name));
    let mut folders = name.ancestors().skip(1).map(text::file_name);
    if is_build_file(name)
        || extension == "jar"
        || is_among(FRAMEWORK_STEMS, &stem)
        || folders.any(|it| holds_tests(&it))
    {
        return true;
    }
    if !is_source(name) && !is_header(name) {
        return has_word(&name.to_string_lossy(), DATA_WORDS)
            || extension.is_empty() && has_word(&stem, TEST_WORDS) && !text::is_machine_code(path);
    }
    let is_shell = matches!(extension, "sh" | "bash");
    let checks_others = || {
        let text = script_text(path);
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|it| it != stem && stems.contains(it) || it.to_lowercase().starts_with("assert"))
    };
    match has_word(&stem, TEST_WORDS) {
        // Beginners' programs are often called test.c.
        true => is_shell || !stem.eq_ignore_ascii_case("test") || checks_others(),
        false => {
            has_word(&stem, CHECK_WORDS)
                && named.contains(&text::file_name(name))
                && (is_shell || checks_others())
        }
    }
}

/// A folder such as `unit_tests` holds tests, but `lab3-testing` may hold all of the work.
fn holds_tests(folder: &str) -> bool {
    let is_numbered = folder.contains(|c: char| c.is_ascii_digit());
    folder == ".github"
        || has_word(folder, TEST_WORDS)
            && (!is_numbered || folder.to_lowercase().starts_with("test"))
}

/// Words end at anything but a letter, and before a capital that follows a small one.
fn has_word(name: &str, words: &str) -> bool {
    let (mut spaced, mut is_after_small) = (String::new(), false);
    for character in name.chars() {
        spaced.extend((is_after_small && character.is_uppercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
        is_after_small = character.is_lowercase();
    }
    spaced.split(|c: char| !c.is_alphabetic()).any(|it| is_among(words, it))
}

pub fn is_java_test(name: &Path) -> bool {
    loader::extension(name) == "java" && name.ancestors().any(|it| it.ends_with("src/test"))
}
