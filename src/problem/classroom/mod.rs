//! A repository that GitHub Classroom grades. Each of its tests becomes a shell line, or a group
//! of unit tests.

mod files;
mod runners;
mod steps;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;

use super::loader::{self, Loaded, PackageDir};
use super::shell_line::{commands_in, is_among, script_text};
use super::{Aggregation, Fold, Group, Origin, Package, Scoring, ShellLine, Test, TestFile};
use super::{plain, settings, unit_tests, workspace};
use crate::base::text;
use crate::base::units::ByteSize;
use crate::compare::Stated;
use crate::language::config::Framework;
use files::Repository;
use runners::{JAVA_BUILDERS, Suites};
use steps::Step;

pub const FORMAT: &str = "GitHub Classroom";
const MOST_STEPS: usize = 1000;
/// Teachers leave the timeout at minutes, which every endless loop in a class would use up.
const LONGEST_TIME: Duration = Duration::from_secs(60);
const MEMORY: ByteSize = ByteSize::mib(2048);
/// So many of the commands before a test are run again for it.
const MOST_REPEATED: usize = 20;
const COMPILERS: &str = "make cmake gcc g++ cc c++ clang clang++ javac kotlinc rustc mcs tsc nasm";
/// Commands that leave nothing in the folder for a test to use.
const INSTALLERS: &str = "pip pip3 apt apt-get conda echo chmod true set [ test fi ls pwd";

/// Unless a `problem.toml` describes the tests anew.
pub fn is_at(folder: &Path) -> bool {
    steps::is_at(folder) && !settings::describes_tests(folder)
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = FORMAT;
    let (dir, mut steps) = (PackageDir::of(problem)?, steps::read(&problem.root)?);
    if steps.len() > MOST_STEPS {
        return Err(loader::too_large(&problem.root, MOST_STEPS, "tests"));
    }
    name_apart(&mut steps);
    let commands = steps.iter().flat_map(|it| it.before.iter().chain([&it.setup]).chain(&it.run));
    let repository = Repository::read(&dir, &Vec::from_iter(commands.cloned()).join("\n"))?;
    problem.limits.time = steps.iter().map(|it| it.timeout.min(LONGEST_TIME)).max();
    problem.limits.memory = Some(MEMORY);
    problem.workspace.module = workspace::module(None).unwrap_or_default();

    let has_points = steps.iter().any(|it| it.points > Some(0.0));
    let share = 100.0 / steps.len() as f64;
    let points = |step: &Step| if has_points { step.points.unwrap_or(0.0) } else { share };
    let (mut lines, mut of_suites) = (Vec::new(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        let line = line_of(step, &steps[..index], &repository);
        match suites_of(step, &line, &repository)? {
            Some(suites) => of_suites.push((step, suites)),
            None => lines.push(test_of(step, line, points(step))),
        }
    }
    let loaded = load_suites(problem, &dir, &of_suites, &repository);
    loaded.map_err(|why| loader::bad(&dir.root, None, why))?;
    if !of_suites.is_empty() {
        let group = |(step, suites): &(&Step, Suites)| Group {
            name: step.name.clone(),
            tests: (0..problem.tests.len())
                .filter(|&it| is_chosen(problem, &problem.tests[it], suites))
                .collect(),
            points: Some(points(step)),
            aggregation: if step.run.is_some() { Aggregation::All } else { Aggregation::Sum },
            requires: Vec::new(),
        };
        problem.worth.scoring = Scoring::Groups(of_suites.iter().map(group).collect(), Fold::Sum);
        problem.workspace.starter = repository.stubs;
    }
    problem.tests.extend(lines);
    let is_laid = |name: &Path| problem.teachers_files().any(|it| it == name);
    problem.running.files = repository.teachers.into_iter().filter(|it| !is_laid(&it.0)).collect();
    plain::load_solutions(problem)
}

fn name_apart(steps: &mut [Step]) {
    let mut names = HashSet::new();
    for (step, number) in steps.iter_mut().zip(1..) {
        step.name = text::composed(&Vec::from_iter(step.name.split_whitespace()).join(" "));
        while step.name.is_empty() || !names.insert(step.name.clone()) {
            step.name = format!("{} ({number})", step.name).trim().to_owned();
        }
    }
}

/// The commands of a line, with those of each script of the teacher's in the place of its call.
fn commands_of(line: &str, repository: &Repository) -> Vec<Vec<String>> {
    let expanded = commands_in(line).into_iter().flat_map(|words| {
        let called = words.iter().find(|it| !is_among("bash sh source .", it));
        let called = called.map(|it| Path::new(it.trim_start_matches("./")));
        match repository.teachers.iter().find(|it| Some(&*it.0) == called) {
            Some((name, path)) if loader::extension(name) == "sh" => {
                commands_in(&script_text(path))
            }
            _ => vec![words],
        }
    });
    expanded.collect()
}

/// On GitHub all tests run in one folder, one after the other. Here each has a folder of its own,
/// so one that compiles nothing repeats what those before it did to theirs.
fn line_of(step: &Step, before: &[Step], repository: &Repository) -> ShellLine {
    let compiles = |line: &String| {
        commands_of(line, repository).iter().any(|words| is_among(COMPILERS, &words[0]))
    };
    let (sets_itself_up, builds_itself) = (compiles(&step.setup), step.run.iter().any(compiles));
    let mut earlier = Vec::new();
    for other in before {
        earlier.extend(&other.before);
        earlier.extend(Some(&other.setup).filter(|it| !sets_itself_up || !compiles(it)));
        earlier.extend(
            other.run.iter().filter(|it| !sets_itself_up && !builds_itself && compiles(it)),
        );
    }
    earlier.extend(&step.before);
    // The last build of each kind is the one that stands.
    let mut seen = HashSet::from([step.setup.trim(), ""]);
    let earlier = earlier.into_iter().rev().filter(|it| seen.insert(it.trim()));
    let mut earlier: Vec<_> = earlier.take(MOST_REPEATED).cloned().collect();
    earlier.reverse();
    let (text, setup) = (step.run.clone().unwrap_or_default(), step.setup.trim().to_owned());
    ShellLine { text, setup, earlier, is_classrooms: true }
}

/// `None` if the step is to be run as its line.
fn suites_of(step: &Step, line: &ShellLine, repository: &Repository) -> Loaded<Option<Suites>> {
    let is_java_builder = |words: &Vec<String>| is_among(JAVA_BUILDERS, &words[0]);
    let only_installs = line.preparations().flat_map(|it| commands_of(it, repository)).all(|it| {
        is_among(INSTALLERS, &it[0])
            || is_java_builder(&it)
            || it.get(2).is_some_and(|it| it == "pip")
    });
    let suites = match &step.run {
        _ if step.output.is_some() || !step.input.is_empty() || !only_installs => None,
        Some(run) => runners::of_line(run, &repository.teachers),
        None => runners::of_python_grader(&repository.teachers),
    };
    let what = match &step.run {
        _ if suites.is_some() => return Ok(suites),
        None if only_installs => "the Python grader with no file named *_test.py".to_owned(),
        None => "the Python grader after a setup that does more than install".to_owned(),
        Some(run) if commands_of(run, repository).iter().any(is_java_builder) => {
            format!("`{run}`, which needs the network,")
        }
        Some(_) => return Ok(None),
    };
    let hint = "Describe the tests in a problem.toml there, with `unit_tests` or [[tests]].";
    Err(step.node.unsupported(&what).hint(hint).into())
}

fn test_of(step: &Step, line: ShellLine, points: f64) -> Test {
    let file = |origin| TestFile { path: step.node.file.to_path_buf(), origin };
    let (output, mode) = step.output.clone().unzip();
    Test {
        name: step.name.clone(),
        input: file(if step.input.is_empty() {
            Origin::Absent
        } else {
            Origin::Stated(step.input.clone())
        }),
        answer: file(output.map_or(Origin::Unchecked, Origin::Stated)),
        comparison: Stated { mode, ..Stated::default() },
        line: Some(line),
        stated_points: Some(points),
        visible: true,
        has_table: true,
        ..Test::default()
    }
}

/// Every student has a copy of the tests, so none is hidden. Only the steps give points.
fn load_suites(
    problem: &mut Package,
    dir: &PackageDir,
    steps: &[(&Step, Suites)],
    repository: &Repository,
) -> Result<(), String> {
    let chosen = steps.iter().flat_map(|it| &it.1.chosen).map(|it| &it.file);
    let chosen: BTreeSet<_> = chosen.collect();
    let has_java = chosen.iter().any(|it| files::is_java_test(it));
    let mut files = repository.teachers.clone();
    files.retain(|(name, _)| chosen.contains(name) || has_java && files::is_java_test(name));
    problem.workspace.test_resources = workspace::test_resources(dir, &files)?;
    problem.unit_tests.run_skipped = Some(false);
    problem.unit_tests.allows_unread_points = true;
    let module = problem.workspace.module.clone();
    unit_tests::load(problem, files.into_iter().map(|it| it.1).collect(), module)?;
    for file in &mut problem.unit_tests.files {
        let is_its = |suites: &Suites| suites.chosen.iter().any(|it| file.path.ends_with(&it.file));
        if steps.iter().any(|it| it.1.is_pytest && is_its(&it.1)) {
            file.framework = Framework::Pytest;
        }
        file.visible = true;
    }
    let mut tests = std::mem::take(&mut problem.tests);
    tests.retain(|test| steps.iter().any(|it| is_chosen(problem, test, &it.1)));
    for test in &mut tests {
        test.visible = true;
        test.unit.iter_mut().for_each(|it| it.points = None);
    }
    problem.tests = tests;
    Ok(())
}

fn is_chosen(problem: &Package, test: &Test, suites: &Suites) -> bool {
    test.unit.as_ref().is_some_and(|unit| {
        let file = &problem.unit_tests.files[unit.file].path;
        suites
            .chosen
            .iter()
            .any(|it| *file == problem.root.join(&it.file) && it.holds(&unit.function))
    })
}
