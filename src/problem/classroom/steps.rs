//! Reads GitHub Classroom's two forms, `autograding.json` and a workflow of graders, as one list.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::paths::listing;
use crate::base::text;
use crate::compare::Mode;
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;

const LIST: &str = ".github/classroom/autograding.json";
const WORKFLOWS: &str = ".github/workflows";
const GRADERS: &str = "classroom-resources/autograding-";
const REPORTER: &str = "grading-reporter";
const LIST_RUNNER: &str = "education/autograding";
/// GitHub fills these in.
const EXPRESSION: &str = "${{";
const MODES: [(&str, Mode); 4] = [
    ("included", Mode::Contains),
    ("contains", Mode::Contains),
    ("exact", Mode::Exact),
    ("regex", Mode::Regex),
];

pub struct Step {
    pub node: Node,
    pub name: String,
    /// The workflow's own commands since the step before.
    pub before: Vec<String>,
    pub setup: String,
    /// `None` for the Python grader, which shares its points among the tests of each `*_test.py`.
    pub run: Option<String>,
    pub input: String,
    pub output: Option<(String, Mode)>,
    pub timeout: Duration,
    pub points: Option<f64>,
}

pub fn is_at(folder: &Path) -> bool {
    folder.join(LIST).is_file() || workflows_with(folder, uses_grader).next().is_some()
}

/// A course that moves to graders leaves its list behind, and nothing runs that any more.
pub fn read(folder: &Path) -> Loaded<Vec<Step>> {
    let mut steps = Vec::new();
    for path in workflows_with(folder, uses_grader) {
        steps.extend(of_workflow(&path)?.0);
    }
    if !steps.is_empty() || !folder.join(LIST).is_file() {
        return Ok(steps);
    }
    let mut steps = of_list(&folder.join(LIST))?;
    let runner = workflows_with(folder, |text| text.contains(LIST_RUNNER)).next();
    // The list runs even if another part of its workflow is broken.
    if let Some((first, Ok((_, before)))) = steps.first_mut().zip(runner.map(|it| of_workflow(&it)))
    {
        first.before = before;
    }
    Ok(steps)
}

fn uses_grader(workflow: &str) -> bool {
    let mut uses = workflow.lines().filter(|it| !it.trim_start().starts_with('#'));
    uses.any(|line| line.contains(GRADERS) && !line.contains(REPORTER))
}

fn workflows_with(folder: &Path, has: fn(&str) -> bool) -> impl Iterator<Item = PathBuf> {
    let mut paths: Vec<_> = listing(&folder.join(WORKFLOWS)).collect();
    paths.retain(|it| matches!(loader::extension(it), "yml" | "yaml"));
    paths.sort_unstable();
    paths.into_iter().filter(move |it| text::read_settings(it).is_ok_and(|text| has(&text)))
}

fn of_list(path: &Path) -> Loaded<Vec<Step>> {
    let list: serde_json::Value = serde_json::from_str(&loader::read(path)?).map_err(|error| {
        loader::bad(path, Some(error.line() as u64), format!("this is not valid JSON: {error}"))
    })?;
    let list = Node::of_json(path, "", &list);
    let tests = list.get("tests").ok_or_else(|| list.bad("it has no `tests`"))?;
    tests.items().iter().map(of_listed).collect()
}

fn of_listed(test: &Node) -> Loaded<Step> {
    let (input, output) = (text_at(test, "input")?, text_at(test, "output")?);
    let mode = test.get("comparison").and_then(|it| it.one_of(&MODES).ok());
    let mode = mode.unwrap_or(Mode::Contains);
    let is_compared = !output.trim().is_empty()
        || mode == Mode::Exact && !(input.is_empty() && output.is_empty());
    let output = if mode == Mode::Regex { output } else { output.trim().replace("\r\n", "\n") };
    Ok(Step {
        node: test.clone(),
        name: text_at(test, "name")?,
        before: Vec::new(),
        setup: text_at(test, "setup")?,
        run: Some(required(test, "run")?),
        input,
        output: is_compared.then_some((output, mode)),
        timeout: minutes(test, 1.0)?,
        points: points(test, "points")?,
    })
}

/// The graders' steps, and the commands that come before the one which runs the list.
fn of_workflow(path: &Path) -> Loaded<(Vec<Step>, Vec<String>)> {
    let (workflow, mut steps, mut before_list) = (Node::read(path)?, Vec::new(), Vec::new());
    for job in workflow.get("jobs").map_or(Ok(&[][..]), Node::entries)? {
        let mut before = Vec::new();
        for step in job.get("steps").map_or(&[][..], Node::items) {
            let (uses, run) = (text_at(step, "uses")?, text_at(step, "run")?);
            before.extend(Some(run).filter(|it| !it.is_empty() && !it.contains(EXPRESSION)));
            let action = uses.split('@').next().unwrap_or_default();
            if action == LIST_RUNNER {
                before_list = std::mem::take(&mut before);
            } else if let Some(grader) = action.strip_prefix(GRADERS).filter(|it| *it != REPORTER) {
                steps
                    .push(Step { before: std::mem::take(&mut before), ..of_grader(grader, step)? });
            }
        }
    }
    Ok((steps, before_list))
}

fn of_grader(grader: &str, step: &Node) -> Loaded<Step> {
    let with = step.get("with").cloned().unwrap_or_else(|| Node::empty(&step.file));
    if let Some(filled) =
        with.entries()?.iter().find(|it| it.text().is_ok_and(|it| it.contains(EXPRESSION)))
    {
        return Err(filled.unsupported(&format!("a `{}` that GitHub fills in", filled.key())));
    }
    let (run, output) = match grader {
        "python-grader" => (None, None),
        "command-grader" => (Some(required(&with, "command")?), None),
        "io-grader" => {
            let mode = with.get("comparison-method");
            let mode = mode.ok_or_else(|| with.bad("`comparison-method` is missing"))?;
            let output = (required(&with, "expected-output")?, mode.one_of(&MODES)?);
            (Some(required(&with, "command")?), Some(output))
        }
        _ => return Err(step.unsupported(&format!("a step of GitHub Classroom's {grader}"))),
    };
    let name = with.get("test-name").or(step.any(&["name", "id"]));
    Ok(Step {
        node: step.clone(),
        name: name.map_or(Ok(""), Node::text)?.to_owned(),
        before: Vec::new(),
        setup: text_at(&with, "setup-command")?,
        run,
        input: text_at(&with, "input")?.trim().to_owned(),
        output,
        timeout: minutes(&with, 10.0)?,
        points: points(&with, "max-score")?,
    })
}

fn text_at(node: &Node, key: &str) -> Loaded<String> {
    Ok(node.get(key).map_or(Ok(""), Node::text)?.to_owned())
}

fn required(node: &Node, key: &str) -> Loaded<String> {
    let text = Some(text_at(node, key)?.trim().to_owned()).filter(|it| !it.is_empty());
    text.ok_or_else(|| node.bad(format!("a test has no `{key}`")))
}

fn stated<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.get(key).filter(|it| it.text().ok() != Some(""))
}

fn points(node: &Node, key: &str) -> Loaded<Option<f64>> {
    stated(node, key).map(|it| it.parsed(loader::parse_points)).transpose()
}

fn minutes(node: &Node, usual: f64) -> Loaded<Duration> {
    let minutes = stated(node, "timeout").map(Node::number).transpose()?.filter(|it| *it > 0.0);
    Ok(Duration::try_from_secs_f64(60.0 * minutes.unwrap_or(usual)).unwrap_or(Duration::MAX))
}
