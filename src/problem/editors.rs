//! The tests that editors and contest tools keep for each source: cph, cargo-compete and CP Editor.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::loader::{self, Loaded, PackageDir};
use super::yaml::Node;
use super::{Checker, Code, Origin, Package, Protocol, Reach, Source, Test, TestFile};
use crate::base::order::Order;
use crate::base::paths::listing;
use crate::base::text;
use crate::base::units::parse_time;
use crate::compare::Mode;
use crate::language::config::Config;

const CPH: &str = "cph";
const CARGO_COMPETE: &str = "cargo-compete";
/// From a source, as in `src/bin/a.rs`, up to the folder that may hold its tests.
const FOLDERS_SEARCHED: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CphProblem {
    name: Option<String>,
    tests: Vec<CphTest>,
    /// In milliseconds, and in MB.
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    #[serde(default)]
    interactive: bool,
    custom_checker_path: Option<String>,
    src_path: Option<String>,
}

#[derive(Deserialize)]
struct CphTest {
    input: String,
    #[serde(default)]
    output: String,
}

/// The name of the source that cph keeps this file for: `.a.cpp_HASH.prob` is for `a.cpp`.
fn cph_source(file: &Path) -> Option<String> {
    let name = text::file_name(file);
    Some(name.strip_prefix('.')?.strip_suffix(".prob")?.rsplit_once('_')?.0.to_owned())
}

/// Each file of tests that is kept in `folder`, with the stem of its source. The newest come first,
/// since cph starts a new file when a source is moved.
pub fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let of_cph = listing(&folder.join(".cph"))
        .filter_map(|file| Some((loader::stem(cph_source(&file)?.as_ref()), file)));
    let suites = listing(&folder.join("testcases")).filter(|file| loader::extension(file) == "yml");
    let suites = suites
        .filter(|_| folder.join("Cargo.toml").is_file())
        .map(|file| (loader::stem(&file), file));
    let mut files: Vec<_> = of_cph.chain(suites).collect();
    files.order_by_cached_key(|(stem, file)| {
        (stem.clone(), std::cmp::Reverse(file.metadata().and_then(|it| it.modified()).ok()))
    });
    files
}

/// The file of tests for a source. One for the same stem in another language will do.
pub fn file_for(source: &Path) -> Option<(String, PathBuf)> {
    let (stem, source) = (loader::stem(source), Path::new(".").join(source));
    let folders = source.ancestors().skip(1).take(FOLDERS_SEARCHED).enumerate();
    let files = folders.flat_map(|(ups, folder)| {
        files_in(folder).into_iter().filter(move |(_, it)| ups == 0 || cph_source(it).is_none())
    });
    files
        .filter(|(own, _)| *own == stem)
        .min_by_key(|(_, file)| cph_source(file) != Some(text::file_name(&source)))
}

/// Fills in a problem whose `origin` is such a file.
pub fn load(problem: &mut Package) -> Loaded<()> {
    let file = problem.origin.clone();
    problem.origin = problem.root.clone();
    if cph_source(&file).is_some() { load_cph(problem, &file) } else { load_suite(problem, &file) }
}

fn inline_test(file: &Path, name: String, input: &str, answer: Option<&str>) -> Test {
    let of = |origin| TestFile { path: file.to_owned(), origin };
    let answer = answer.map_or(Origin::Missing, |it| Origin::Text(it.to_owned()));
    Test {
        name,
        input: of(Origin::Text(input.to_owned())),
        answer: of(answer),
        visible: true,
        ..Test::default()
    }
}

fn load_cph(problem: &mut Package, file: &Path) -> Loaded<()> {
    problem.format = CPH;
    let saved: CphProblem = serde_json::from_str(&loader::read(file)?).map_err(|error| {
        loader::bad(
            file,
            Some(error.line() as u64),
            format!("this is not as cph writes it: {error}"),
        )
    })?;
    if saved.interactive && problem.stand_ins.interactor.is_none() {
        return Err(loader::unsupported(
            file,
            None,
            "without --interactor, an interactive problem",
        ));
    }
    problem.title = saved.name;
    problem.limits.time = saved.time_limit.and_then(|ms| parse_time(&format!("{ms}ms")).ok());
    problem.limits.memory =
        saved.memory_limit.filter(|&mb| mb >= 1.0).and_then(|mb| format!("{mb}MB").parse().ok());
    // cph stores an empty answer until one is typed.
    let test = |(it, number): (&CphTest, usize)| {
        inline_test(
            file,
            number.to_string(),
            &it.input,
            Some(&*it.output).filter(|it| !it.trim().is_empty()),
        )
    };
    problem.tests = saved.tests.iter().zip(1..).map(test).collect();
    let checker = saved.custom_checker_path.as_deref().map(str::trim).filter(|it| !it.is_empty());
    if let Some(written) = checker.filter(|_| !problem.stand_ins.has_checker()) {
        let source = cph_checker(file, written, saved.src_path.as_deref().unwrap_or_default())?;
        problem.checking.checkers = vec![Checker { source, protocol: Protocol::Cph }];
        problem.excuse_missing_answers();
    }
    Ok(())
}

/// cph stores full paths, so in a clone or a folder that was moved the checker lies where it lay
/// in relation to the source.
fn cph_checker(file: &Path, written: &str, source: &str) -> Loaded<Source> {
    let [checker, source] = [written, source].map(|it| PathBuf::from(it.replace('\\', "/")));
    let folder = Path::new(".").join(file).with_file_name("").with_file_name("");
    let moved = source.ancestors().skip(1).enumerate().find_map(|(ups, above)| {
        Some(folder.join("../".repeat(ups)).join(checker.strip_prefix(above).ok()?))
    });
    let beside = checker.file_name().map(|name| folder.join(name));
    let mut places = moved.into_iter().chain([checker.clone()]).chain(beside);
    let is_script = |it: &PathBuf| it.is_file() && ["py", ""].contains(&loader::extension(it));
    let Some(path) = places.find(is_script) else {
        let message = format!("its checker {written} is no Python file here");
        let hint = "Correct the path in cph, or name the checker with --checker.";
        return Err(loader::bad(file, None, message).hint(hint).into());
    };
    let reach = Reach { is_personal: true, ..Reach::default() }.into();
    let language = loader::extension(&path).is_empty().then(|| "python".to_owned());
    Ok(Source::Code(Code { path, language, reach, ..Code::default() }))
}

fn load_suite(problem: &mut Package, file: &Path) -> Loaded<()> {
    problem.format = CARGO_COMPETE;
    let suite = Node::read(file)?;
    if let Some(kind) = suite.get("type")
        && !kind.text()?.eq_ignore_ascii_case("batch")
        && problem.stand_ins.interactor.is_none()
    {
        return Err(kind.unsupported("without --interactor, a problem of this type"));
    }
    // As in `2s 500ms`.
    let time = |text: &str| text.split_whitespace().map(parse_time).sum::<Result<Duration, _>>();
    problem.limits.time = suite.get("timelimit").map(|it| it.parsed(time)).transpose()?;
    match suite.get("match") {
        Some(rule) if rule.is_map() => match rule
            .get("Float")
            .and_then(|it| it.any(&["absolute_error", "relative_error"]))
        {
            Some(error) => {
                problem.checking.comparison.tolerance = Some(
                    error.parsed(|it| it.parse().map_err(|_| format!("{it:?} is no tolerance")))?,
                )
            }
            None if problem.stand_ins.checker.is_some() => {}
            None => return Err(rule.unsupported("without --checker, a problem with this `match`")),
        },
        Some(rule) => {
            let modes =
                [("Lines", Mode::Lines), ("Exact", Mode::Exact), ("SplitWhitespace", Mode::Tokens)];
            problem.checking.comparison.mode = Some(rule.one_of(&modes)?);
        }
        None => {}
    }
    for (case, number) in suite.get("cases").map_or(&[][..], Node::items).iter().zip(1..) {
        let text = |key| case.get(key).map(Node::text).transpose();
        let name = text("name")?.map_or_else(|| format!("{number}"), str::to_owned);
        problem.tests.push(inline_test(file, name, text("in")?.unwrap_or_default(), text("out")?));
    }
    // Downloaded system tests lie in `in` and `out` below the folder that `extend` names.
    let dir = PackageDir::of(problem)?;
    for extension in suite.get("extend").map_or(&[][..], Node::items) {
        let Some(path) = extension.get("path") else { continue };
        let folder = dir.named(path.text()?, file)?;
        for input in dir.entries(&folder.join("in"))? {
            let answer =
                dir.test_file(folder.join("out").join(text::file_name(&input)), Origin::Missing)?;
            problem.tests.push(Test {
                name: loader::stem(&input),
                input: dir.test_file(input, Origin::Missing)?,
                answer,
                ..Test::default()
            });
        }
    }
    Ok(())
}

/// `a` for the test `a_1`, as CP Editor names them.
pub fn owner_of_test(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.strip_suffix(['_', '-', '.'])
        .filter(|it| stem.len() < name.len() && !it.is_empty() && !it.contains('/'))
}

impl Package {
    /// Whether it holds the tests of one source alone, which no other source is to be judged on.
    pub fn is_of_one_source(&self) -> bool {
        [CPH, CARGO_COMPETE].contains(&self.format)
    }

    /// In a folder whose tests are named after several sources: the name of `source`'s tests.
    pub fn owner_for(&self, source: &Path) -> Option<String> {
        let owners: BTreeSet<_> =
            self.tests.iter().map(|it| owner_of_test(&it.name)).collect::<Option<_>>()?;
        let sources = listing(&self.root).filter(|it| Config::built_in().language_of(it).is_some());
        let stems: BTreeSet<_> = sources.map(|it| text::folded(&loader::stem(&it))).collect();
        let is_source = |owner: &&str| owner.len() == 1 || stems.contains(&text::folded(owner));
        let own = text::folded(&loader::stem(source));
        // `a_brute.cpp` is for the same problem as `a.cpp`.
        let is_own = |owner: &&&str| {
            own.strip_prefix(&text::folded(owner))
                .is_some_and(|it| !it.starts_with(char::is_alphanumeric))
        };
        let is_shared = self.is_plain() && owners.len() > 1 && owners.iter().all(is_source);
        owners.iter().rfind(is_own).filter(|_| is_shared).map(|it| it.to_string())
    }
}
