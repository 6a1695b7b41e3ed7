//! Which tests and subtasks a task has, from `gen/GEN` and `task.yaml`.

use std::ops::Range;
use std::path::Path;

use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::yaml::Node;
use crate::problem::{Aggregation, Fold, Group, Package, Scoring};

pub const FILE_NAME: &str = "gen/GEN";

#[derive(Default)]
pub struct TestList {
    /// One for each test.
    pub recipes: Vec<InputSource>,
    subtasks: Vec<Subtask>,
    /// Set by `score_type`, which overrides `total_value`.
    stated_total: Option<f64>,
}

/// How to make an input that is not there.
#[derive(Clone)]
pub enum InputSource {
    Unknown,
    Copy(String),
    Generate(Vec<String>),
}

pub struct Subtask {
    pub points: f64,
    tests: Range<usize>,
}

impl TestList {
    pub fn read(dir: &PackageDir, yaml: &Node) -> Loaded<Self> {
        let script = dir.find(&dir.root, &[FILE_NAME])?;
        let mut plan = script.as_deref().map_or_else(|| Ok(Self::default()), Self::from_script)?;
        let stated = yaml.get("n_input").map(Node::count).transpose()?;
        let scoring = yaml.get("score_type").zip(yaml.get("score_type_parameters"));
        let scoring = scoring.filter(|_| stated.is_some());
        if script.is_none() || scoring.is_some() {
            let count = stated.map_or_else(|| inputs_on_disk(dir), Ok)?;
            loader::check_test_count(count, &yaml.file)?;
            plan.recipes.resize(count, InputSource::Unknown);
        }
        loader::check_test_count(plan.recipes.len(), &yaml.file)?;
        let cases = dir.root.join("gen/cases.gen");
        match scoring {
            Some((kind, parameters)) => plan.override_scoring(dir, kind, parameters)?,
            None if script.is_none() && cases.exists() => {
                return Err(loader::unsupported(&cases, None, "a task-maker task without gen/GEN"));
            }
            None => {}
        }
        Ok(plan)
    }

    fn from_script(path: &Path) -> Loaded<Self> {
        let mut plan = Self::default();
        for (number, line) in (1..).zip(loader::read(path)?.lines()) {
            let bad = |message: &str| loader::bad(path, Some(number), message);
            let (command, comment) = line.split_once('#').unwrap_or((line, ""));
            let (word, value) = comment.trim().split_once(':').unwrap_or_default();
            match (word, command.trim()) {
                ("ST", "") if plan.subtasks.is_empty() && !plan.recipes.is_empty() => {
                    return Err(bad("the tests before the first subtask are in none"));
                }
                ("ST", "") => {
                    let points = loader::parse_points(value.trim()).map_err(|it| bad(&it))?;
                    let start = plan.recipes.len();
                    plan.subtasks.push(Subtask { points, tests: start..start });
                }
                ("COPY", "") => plan.recipes.push(InputSource::Copy(value.trim().to_owned())),
                ("ST" | "COPY", _) => return Err(bad("a test and a command share this line")),
                ("STDEP", _) => {
                    return Err(loader::unsupported(path, Some(number), "a task with #STDEP"));
                }
                (_, "") => {}
                (_, command) => {
                    let args = shlex::split(command).ok_or_else(|| bad("a quote is not closed"))?;
                    plan.recipes.push(InputSource::Generate(args));
                }
            }
            if let Some(subtask) = plan.subtasks.last_mut() {
                subtask.tests.end = plan.recipes.len();
            }
        }
        Ok(plan)
    }

    fn override_scoring(&mut self, dir: &PackageDir, kind: &Node, parameters: &Node) -> Loaded<()> {
        self.subtasks.clear();
        let tests = self.recipes.len();
        match kind.text()? {
            "Sum" => {
                self.stated_total = Some(parameters.parsed(loader::parse_points)? * tests as f64);
                return Ok(());
            }
            "GroupMin" => {}
            // Where each outcome is 0 or 1, the product is the minimum.
            "GroupMul" if super::programs::checker(dir)?.is_none() => {}
            other => return Err(kind.unsupported(&format!("a CMS task scored by {other}"))),
        }
        let mut start: usize = 0;
        for subtask in parameters.items() {
            let as_list = subtask.items().first().zip(subtask.items().get(1));
            let as_map = subtask.get("max_score").zip(subtask.get("testcases"));
            let Some((points, count)) = as_map.or(as_list) else {
                let shapes = "expected [points, number of tests], or max_score and testcases";
                return Err(subtask.bad(shapes));
            };
            let by_name = |_| count.unsupported("a CMS subtask that picks its tests by name");
            let end = start.saturating_add(count.count().map_err(by_name)?);
            self.subtasks
                .push(Subtask { points: points.parsed(loader::parse_points)?, tests: start..end });
            start = end;
        }
        if start != tests {
            return Err(parameters.bad(format!("the subtasks hold {start} tests, not {tests}")));
        }
        self.stated_total = Some(self.subtasks.iter().map(|subtask| subtask.points).sum());
        Ok(())
    }

    /// With its index.
    pub fn subtask_of(&self, test: usize) -> Option<(usize, &Subtask)> {
        let index = self.subtasks.partition_point(|subtask| subtask.tests.end <= test);
        Some((index, self.subtasks.get(index)?))
    }

    pub fn set_scoring(&self, problem: &mut Package, yaml: &Node) -> Loaded<()> {
        let written = yaml.get("total_value").map(|it| it.parsed(loader::parse_points));
        let total = self.stated_total.or(written.transpose()?).unwrap_or(100.0);
        if self.subtasks.is_empty() {
            problem.worth.scoring = Scoring::Shared(total);
            return Ok(());
        }
        let best = self.subtasks.iter().map(|subtask| subtask.points).sum();
        let script = problem.root.join(FILE_NAME);
        problem.report_all(loader::unreachable_score(&script, "the subtasks", best, total));
        let groups = (1..).zip(&self.subtasks).map(|(number, subtask)| Group {
            name: format!("subtask {number}"),
            tests: subtask.tests.clone().collect(),
            points: Some(subtask.points),
            aggregation: Aggregation::Min,
            requires: Vec::new(),
        });
        problem.worth.scoring = Scoring::Groups(groups.collect(), Fold::Sum);
        Ok(())
    }
}

/// One more than the highest number, so that a gap shows as a missing input.
fn inputs_on_disk(dir: &PackageDir) -> Loaded<usize> {
    let paths = dir.entries(&dir.root.join("input"))?;
    let numbers =
        paths.iter().filter_map(|it| loader::stem(it).strip_prefix("input")?.parse().ok());
    Ok(numbers.max().map_or(0, |last: usize| last.saturating_add(1)))
}
