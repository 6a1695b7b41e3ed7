//! The tests, with recipes for those that a standard package leaves out.

use std::path::PathBuf;

use super::programs::{self, Programs};
use super::xml::Element;
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{Claim, Origin, Package, SelfTest, Test, TestFile, Validated, ValidatorArgs};

pub fn load(
    problem: &mut Package,
    dir: &PackageDir,
    programs: &Programs,
    testset: Element,
) -> Loaded<()> {
    let elements = testset.all("tests/test");
    loader::check_test_count(elements.len(), testset.file)?;
    if let Some(count) = testset.first("test-count")
        && count.text().parse() != Ok(elements.len())
    {
        return Err(count.bad(&format!("{} are listed", text::count(elements.len(), "test"))));
    }
    let is_interactive = problem.checking.interactor.is_some();
    let checker_takes_group =
        !is_interactive && problem.checking.checkers.iter().any(programs::asks_for_group);
    let without_answer = match problem.programs.reference {
        _ if problem.checking.checkers.is_empty() => Origin::Absent,
        Some(_) => Origin::Reference,
        None => Origin::Missing,
    };
    let (inputs, answers) = (Pattern::of(testset, "input")?, Pattern::of(testset, "answer")?);
    for (number, element) in (1..).zip(elements) {
        let mut input = dir.test_file(inputs.path(dir, number)?, Origin::Missing)?;
        if input.origin == Origin::Missing {
            match element.attribute("cmd") {
                Some(command) => input.origin = recipe(programs, element, command)?,
                None => problem.report(loader::missing_input(&input.path)),
            }
        }
        let answer = dir.test_file(answers.path(dir, number)?, without_answer.clone())?;
        let args = arguments(testset.attribute("name"), element);
        let validators = 0..problem.programs.validators.len();
        let calls = validators.map(|it| ValidatorArgs::new(Validated::Input, it, args.clone()));
        problem.tests.push(Test {
            name: inputs.padded(number),
            visible: element.attribute("sample") == Some("true"),
            points: element.points()?,
            validator_args: calls.collect(),
            checker_args: if checker_takes_group { args } else { Vec::new() },
            input,
            answer,
            ..Test::default()
        });
    }
    let next = inputs.path(dir, problem.tests.len() + 1).ok();
    problem.report_all(next.and_then(|path| loader::unlisted_input(&path, "problem.xml")));
    Ok(())
}

fn arguments(testset: Option<&str>, test: Element) -> Vec<String> {
    let options = [("--testset", testset), ("--group", test.attribute("group"))];
    let given = options.into_iter().filter_map(|(option, value)| Some([option, value?]));
    given.flatten().map(str::to_owned).collect()
}

fn recipe(programs: &Programs, test: Element, command: &str) -> Loaded<Origin> {
    if test.attribute("from-file").is_some() {
        let finding = test.unsupported("a missing test whose generator writes several files");
        return Err(finding
            .hint("Download the full package, whose name ends in $linux.zip.")
            .into());
    }
    let words = split_command(command);
    let (name, args) = words.split_first().ok_or_else(|| test.bad("`cmd` is not a command"))?;
    let generator = programs.generator(name)?;
    let generator =
        generator.ok_or_else(|| test.bad(&format!("there is no executable `{name}`")))?;
    Ok(Origin::Generator(generator, args.to_vec()))
}

/// No shell reads it, so `#`, `\` and `'` are ordinary characters. Double quotes keep words together.
fn split_command(command: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = command.trim_start();
    while !rest.is_empty() {
        let quoted = rest.strip_prefix('"').and_then(|inner| inner.split_once('"'));
        let (word, after) = quoted.or(rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        words.push(word.to_owned());
        rest = after.trim_start();
    }
    words
}

/// The validators and the checker have testsets of their own.
pub fn load_self_tests(problem: &mut Package, dir: &PackageDir, root: Element) -> Loaded<()> {
    let validators = programs::validators(root).into_iter().zip((0..).map(Some));
    for (owner, validator) in validators.chain(root.first("assets/checker").map(|it| (it, None))) {
        let Some(testset) = owner.first("testset") else { continue };
        for (number, element) in (1..).zip(testset.all("tests/test")) {
            let path = |kind| Pattern::of(testset, kind)?.path(dir, number);
            let judged =
                |verdict| Loaded::Ok(Claim::Verdict(TestFile::on_disk(path("output")?), verdict));
            let claim = match (validator, element.attribute("verdict").unwrap_or_default()) {
                (Some(_), "valid") => Claim::ValidInput,
                (Some(_), "invalid") => Claim::InvalidInput,
                (None, "ok") => judged(Verdict::Ac)?,
                (None, "wrong-answer") => judged(Verdict::Wa)?,
                (None, "presentation-error") => judged(Verdict::Pe)?,
                (None, "crashed") => judged(Verdict::Je)?,
                (_, other) => {
                    problem.report(element.unread(&format!("`{other}` is no verdict")));
                    continue;
                }
            };
            let (owner, answer) = match validator {
                Some(_) => {
                    ("validator", TestFile { origin: Origin::Absent, ..TestFile::default() })
                }
                None => ("checker", dir.test_file(path("answer")?, Origin::Absent)?),
            };
            let args = arguments(element.attribute("testset"), element);
            let own = validator.map(|it| ValidatorArgs::new(Validated::Input, it, args));
            let test = Test {
                name: format!("{owner}-tests/{number:02}"),
                input: TestFile::on_disk(path("input")?),
                answer,
                validator_args: Vec::from_iter(own),
                ..Test::default()
            };
            problem.self_tests.push(SelfTest { test, claim, is_judged: false });
        }
    }
    Ok(())
}

/// A path with one `%d` or `%02d` in it.
struct Pattern<'a> {
    element: Element<'a>,
    before: &'a str,
    width: usize,
    after: &'a str,
}

impl<'a> Pattern<'a> {
    fn of(testset: Element<'a>, kind: &str) -> Loaded<Self> {
        let element = testset.required(&format!("{kind}-path-pattern"))?;
        let pattern = element.text().split_once('%').and_then(|(before, rest)| {
            let (width, after) = rest.split_once('d')?;
            let width = if width.is_empty() { 0 } else { width.parse().ok()? };
            (width <= 20).then_some(Self { element, before, width, after })
        });
        pattern.ok_or_else(|| element.bad("expected a pattern such as tests/%02d"))
    }

    fn padded(&self, number: usize) -> String {
        format!("{number:0width$}", width = self.width)
    }

    fn path(&self, dir: &PackageDir, number: usize) -> Loaded<PathBuf> {
        dir.named(&[self.before, &self.padded(number), self.after].concat(), self.element.file)
    }
}
