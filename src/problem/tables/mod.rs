//! The `[[tests]]` tables of `problem.toml`. Each is a whole test, or adds to those that it names.

mod points;
mod written;

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::loader::MOST_POINTS;
use super::settings::{Arguments, FILE_NAME, Name, file_in};
use super::{ExitStatus, Origin, Package, ShellLine, Test, TestFile, TestPattern, plain};
use crate::base::finding::FindingCode;
use crate::base::text;
use crate::compare::{Mode, Stated, Tolerance};
pub(super) use points::settle_points;

/// Each may be tried on every test.
const MOST_TABLES: usize = 5000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Table {
    name: Option<Name>,
    title: Option<String>,
    hint: Option<String>,
    args: Option<Arguments>,
    input: Option<Name>,
    output: Option<Outputs>,
    compare: Option<Mode>,
    tolerance: Option<Tolerance>,
    ignore_case: Option<bool>,
    exit_status: Option<ExitStatus>,
    writes: BTreeMap<String, String>,
    run: Option<String>,
    points: Option<f64>,
    bonus: Option<bool>,
    visible: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum Outputs {
    One(Name),
    Several(Vec<Name>),
}

/// What the tables say of who may see each test, by its index.
pub(super) type Shown = BTreeMap<usize, bool>;

impl Table {
    pub(super) fn name(&self) -> Option<String> {
        self.name.as_ref().map(|it| text::composed(it.text().trim()))
    }

    pub(super) fn expected_files(&self) -> impl Iterator<Item = &String> {
        self.writes.values()
    }

    /// Whether it says what to run or to expect, rather than only how a test is shown and scored.
    pub(super) fn describes_run(&self) -> bool {
        self.args.is_some()
            || self.input.is_some()
            || self.output.is_some()
            || self.exit_status.is_some()
            || self.run.is_some()
            || !self.writes.is_empty()
    }

    fn comparison(&self) -> Stated {
        Stated { mode: self.compare, tolerance: self.tolerance, ignore_case: self.ignore_case }
    }

    fn add_to(&self, test: &mut Test, root: &Path) -> Result<(), String> {
        if test.unit.is_some() && (self.describes_run() || self.comparison() != Stated::default()) {
            let keys = "`title`, `hint`, `points`, `bonus` and `visible`";
            return Err(format!("{} is a unit test, which takes only {keys}", test.name));
        }
        if self.points.is_some_and(|points| !(0.0..=MOST_POINTS).contains(&points)) {
            return Err("`points` is not from 0 to 1e9".into());
        }
        let trimmed = |text: &Option<String>| text.as_ref().map(|it| it.trim().to_owned());
        test.has_table = true;
        test.title = trimmed(&self.title).or(test.title.take()).filter(|it| !it.is_empty());
        test.hint = trimmed(&self.hint).or(test.hint.take()).filter(|it| !it.is_empty());
        test.stated_points = self.points.or(test.stated_points);
        test.is_bonus = self.bonus.unwrap_or(test.is_bonus);
        test.exit_status = self.exit_status.or(test.exit_status);
        test.comparison = self.comparison().over(test.comparison);
        test.comparison.rule().map_err(|it| it.to_string())?;
        if let Some(args) = &self.args {
            test.program_args = args.words().map_err(|why| format!("`args`: {why}"))?;
        }
        if let Some(line) = &self.run {
            if line.trim().is_empty() || line.contains('\0') {
                return Err("`run` holds no command".into());
            }
            test.line = Some(ShellLine { text: line.trim().into(), ..ShellLine::default() });
        }
        if test.line.is_some() && !test.program_args.is_empty() {
            return Err("`run` takes the program's place, so write its arguments into it".into());
        }
        if let Some(input) = &self.input {
            state(&mut test.input, "input", input, root)?;
        }
        let outputs = match &self.output {
            None => &[][..],
            Some(Outputs::One(output)) => std::slice::from_ref(output),
            Some(Outputs::Several(none)) if none.is_empty() => {
                return Err("`output` is an empty list, which nothing could match".into());
            }
            Some(Outputs::Several(outputs)) => outputs,
        };
        if let [first, others @ ..] = outputs {
            state(&mut test.answer, "output", first, root)?;
            test.other_answers = others.iter().map(Name::text).collect();
        }
        for (name, expected) in &self.writes {
            test.writes.push(written_file(name, expected, root)?);
        }
        Ok(())
    }
}

fn state(file: &mut TestFile, key: &str, text: &Name, root: &Path) -> Result<(), String> {
    if file.origin == Origin::OnDisk {
        let name = file.path.strip_prefix(root).unwrap_or(&file.path).display();
        return Err(format!("it has `{key}`, and also the file {name}; remove one, or rename it"));
    }
    *file = TestFile { path: root.join(FILE_NAME), origin: Origin::Stated(text.text()) };
    Ok(())
}

fn written_file(name: &str, expected: &str, root: &Path) -> Result<(PathBuf, PathBuf), String> {
    let path = PathBuf::from(name.replace('\\', "/").trim_start_matches("./"));
    if name.contains('\0')
        || path.file_name().is_none()
        || !path.components().all(|it| matches!(it, Component::Normal(_)))
    {
        return Err(format!("`writes` names {name:?}, which is no path in the run's folder"));
    }
    let advice = "Give it the path of a file that holds what is expected";
    match file_in(root, "writes", expected) {
        Ok(expected) if expected.is_file() => Ok((path, expected)),
        Ok(_) => Err(format!("`writes` names {expected}, which is no file. {advice}")),
        Err(why) => Err(format!("{why}. {advice}")),
    }
}

fn pattern_of(name: &str) -> Result<TestPattern, String> {
    name.parse().or_else(|_| globset::escape(&name.replace('\\', "/")).parse())
}

/// Adds the new tests, and then lays each table over its tests.
pub(super) fn apply(problem: &mut Package, tables: &[Table]) -> Result<Shown, String> {
    if tables.len() > MOST_TABLES {
        return Err(format!("it has over {MOST_TABLES} [[tests]]; keep tests in files instead"));
    }
    let (known, mut names, mut own_tests) = (problem.tests.len(), HashSet::new(), Vec::new());
    for (table, number) in tables.iter().zip(1..) {
        let name = table.name().unwrap_or_else(|| format!("test-{number}"));
        let pattern = pattern_of(&name)?;
        let is_known = problem.tests[..known].iter().any(|it| it.is_matched_by(&pattern));
        let is_pattern = name.contains('*');
        if !is_pattern && !names.insert(name.clone()) || is_known && table.name.is_none() {
            return Err(format!("two tests are named `{name}`; rename one"));
        }
        let is_new = !is_known && !is_pattern && table.describes_run();
        own_tests.push((name.clone(), is_new.then_some(problem.tests.len())));
        if is_new {
            problem.tests.push(new_test(name, &problem.root)?);
        }
    }
    let mut shown = Shown::new();
    for (table, (name, own)) in tables.iter().zip(own_tests) {
        let (pattern, all) = (pattern_of(&name)?, 0..problem.tests.len());
        let named = || all.filter(|&it| problem.tests[it].is_matched_by(&pattern)).collect();
        let tests: Vec<_> = own.map_or_else(named, |it| vec![it]);
        if tests.is_empty() && !problem.unit_tests.await_listing() && problem.is_sound() {
            let names = text::list(problem.tests.iter().map(|it| &it.name));
            let others = if names.is_empty() { names } else { format!(". The tests are {names}") };
            return Err(format!("`{name}` names no test, and has no `output` or `run`{others}"));
        }
        for test in tests {
            (table.add_to(&mut problem.tests[test], &problem.root))
                .map_err(|why| format!("test `{name}`: {why}"))?;
            shown.extend(table.visible.map(|it| (test, it)));
        }
    }
    Ok(shown)
}

fn new_test(name: String, root: &Path) -> Result<Test, String> {
    let is_plain =
        |part: &str| !matches!(part, "" | "." | "..") && !part.contains(char::is_control);
    if !name.split('/').all(is_plain) {
        return Err(format!("{name:?} cannot be the name of a test"));
    }
    let answer = root.join(format!("tests/{name}.out"));
    Ok(Test {
        input: TestFile { path: root.join(FILE_NAME), origin: Origin::Absent },
        answer: TestFile { path: answer, origin: Origin::Missing },
        visible: plain::is_sample(&name),
        name,
        ..Test::default()
    })
}

/// Gives whether some unit test is to be hidden. A file of them is shown only whole.
pub(super) fn apply_visibility(problem: &mut Package, shown: &Shown) -> bool {
    let mut by_file: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (index, test) in problem.tests.iter_mut().enumerate() {
        let stated = shown.get(&index).copied();
        match &test.unit {
            Some(unit) => by_file.entry(unit.file).or_default().push(stated),
            None => test.visible = stated.unwrap_or(test.visible),
        }
    }
    for (&file, stated) in &by_file {
        let file = &mut problem.unit_tests.files[file];
        let is_whole = stated.iter().all(|it| *it == Some(true));
        file.visible = is_whole || file.visible && !stated.contains(&Some(false));
        if stated.contains(&Some(true)) && !file.visible {
            let message = "only some of its tests are `visible`, so all stay hidden";
            let finding = FindingCode::PartlyVisible.at(&file.path, message);
            problem.report(finding);
        }
    }
    by_file.values().flatten().any(|it| *it == Some(false))
}

/// Refuses what a table asks for and the problem's way of checking would pass over.
pub(super) fn check(problem: &Package) -> Result<(), String> {
    let checking = &problem.checking;
    for test in problem.tests.iter().filter(|it| it.has_table) {
        let refuse = |why: &str| Err(format!("test `{}`: {why}", test.name));
        let is_compared = test.comparison != Stated::default() || !test.other_answers.is_empty();
        let is_one_run = checking.interactor.is_none() && checking.most_passes.is_none();
        if is_compared && problem.has_checker() && !problem.stand_ins.has_checker() {
            return refuse("a checker decides, so it takes no comparison and no list of outputs");
        }
        if !is_one_run && (test.line.is_some() || !test.writes.is_empty()) {
            return refuse("`run` and `writes` do not go with an interactor or several passes");
        }
        if let Err(clash) = test.comparison.over(checking.comparison).rule() {
            return refuse(&clash.to_string());
        }
    }
    Ok(())
}

/// Settles which tests need no answer, and which can serve as patterns for new ones.
pub(super) fn complete(problem: &mut Package) {
    let usual = problem.running.exit_status;
    for test in problem.tests.iter_mut().filter(|it| it.answer.origin == Origin::Missing) {
        let expects_failure = test.exit_status.unwrap_or(usual).is_failure();
        if expects_failure || test.line.is_some() || !test.writes.is_empty() {
            test.answer.origin = Origin::Unchecked;
        }
    }
    // An answer that is sought among other text shows how much a new answer may hold, and those
    // of tests that are compared in different ways would not agree on that.
    let mut modes = problem.tests.iter().filter(|it| it.is_model()).map(|it| it.comparison.mode);
    let first = modes.next();
    let is_mixed = modes.any(|mode| Some(mode) != first);
    for test in &mut problem.tests {
        let rule = Stated { mode: test.comparison.mode, ..Stated::default() }.rule();
        test.stands_alone =
            rule.is_ok_and(|it| !it.takes_output_as_answer() || it.is_lenient() && is_mixed);
    }
    let hopeless = problem.tests.iter().filter(|test| cannot_fail(test)).map(|test| {
        let message = format!("test {} has no output, and its status is always 0", test.name);
        FindingCode::AlwaysPasses.at(&test.input.path, message)
    });
    problem.report_all(hopeless.collect::<Vec<_>>());
}

/// As with `grep -q 7 && echo OK || echo wrong`, where the `OK` was meant to be expected.
fn cannot_fail(test: &Test) -> bool {
    let last = test.line.as_ref().and_then(|it| it.text.rsplit_once("||")).map(|it| it.1.trim());
    test.answer.origin == Origin::Unchecked
        && test.writes.is_empty()
        && last.is_some_and(|it| {
            it == "true" || it.starts_with("echo ") && !it.contains([';', '&', '|', '\n', ')', '}'])
        })
}
