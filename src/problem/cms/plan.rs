//! Which tests and subtasks a task has, whichever file lists them, and how they are scored.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{cases_gen, gen_list, gen_toml, programs};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::yaml::Node;
use crate::problem::{Aggregation, Fold, Group, MOST_TESTS, Package, Scoring, Source};

/// Stands for the input among a validator's arguments.
pub const INPUT: &str = "/dev/stdin";
const MOST_SUBTASKS: usize = 1000;
const MOST_TESTS_IN_SUBTASKS: usize = 10 * MOST_TESTS;
const MOST_DECIMALS: usize = 9;

pub struct Plan {
    /// The file that lists the tests.
    pub file: PathBuf,
    /// One for each test.
    pub recipes: Vec<InputSource>,
    pub subtasks: Vec<Subtask>,
    aggregation: Aggregation,
    /// Set by `score_type`, which overrides `total_value`.
    stated_total: Option<f64>,
}

/// How to make an input that is not there.
#[derive(Clone)]
pub enum InputSource {
    Unknown,
    Copy(String),
    Generate(Box<Call>),
}

#[derive(Clone)]
pub struct Call {
    pub program: Source,
    pub args: Vec<String>,
}

#[derive(Default)]
pub struct Subtask {
    /// `None` for a set of tests that is there only to be included.
    pub points: Option<f64>,
    pub name: Option<String>,
    /// Those that are listed under it.
    pub own_tests: Vec<usize>,
    /// With those of the subtasks that it includes.
    pub tests: BTreeSet<usize>,
    /// The names of subtasks, or `*` for all.
    pub includes: Vec<String>,
    pub validator: Option<Call>,
    pub line: Option<u64>,
}

/// task-maker takes `S³` and `S3` for one name.
pub fn normalised(name: &str) -> String {
    name.nfkc().collect()
}

impl Plan {
    pub fn new(file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            recipes: Vec::new(),
            subtasks: Vec::new(),
            aggregation: Aggregation::Min,
            stated_total: None,
        }
    }

    /// task-maker writes `GEN` from `cases.gen`, so that comes first.
    pub fn read(problem: &mut Package, dir: &PackageDir, settings: &Node) -> Loaded<Self> {
        let find = |name| dir.find(&dir.root, &[name]);
        let is_toml = loader::extension(&settings.file) == "toml";
        let listed = match (find(cases_gen::FILE_NAME)?, find(gen_list::FILE_NAME)?) {
            _ if is_toml => Some(gen_toml::read(dir)?),
            (Some(path), _) => Some(cases_gen::read(dir, &path)?),
            (None, Some(path)) => Some(gen_list::read(problem, dir, &path)?),
            (None, None) => None,
        };
        let is_listed = listed.is_some();
        let mut plan = listed.unwrap_or_else(|| Self::new(&settings.file));
        plan.resolve_includes()?;

        let count = settings.get("n_input").map(Node::count).transpose()?;
        let (kind, parameters) =
            (settings.get("score_type"), settings.get("score_type_parameters"));
        let scoring = kind.zip(parameters).filter(|_| count.is_some());
        if !is_listed || scoring.is_some() {
            let count = count.map_or_else(|| inputs_on_disk(dir), Ok)?;
            loader::check_test_count(count, &settings.file)?;
            plan.recipes.resize(count, InputSource::Unknown);
        }
        match (scoring, parameters, kind) {
            (Some((kind, parameters)), ..) => plan.override_scoring(dir, kind, parameters)?,
            (None, Some(parameters), _) => problem.report(
                parameters.unread("CMS reads it only together with `score_type` and `n_input`"),
            ),
            (None, None, Some(kind)) => {
                plan.aggregation = aggregation(dir, kind)?;
                if plan.subtasks.is_empty() && plan.aggregation == Aggregation::Min {
                    let tests = (0..plan.recipes.len()).collect();
                    plan.subtasks.push(Subtask {
                        points: Some(100.0),
                        tests,
                        ..Subtask::default()
                    });
                }
            }
            // This is the score type that task-maker writes into `task.yaml` for CMS.
            _ if loader::extension(&settings.file) == "orig" && plan.subtasks.len() == 1 => {
                plan.aggregation = Aggregation::Sum;
            }
            _ => {}
        }
        Ok(plan)
    }

    /// It belongs to the last subtask, if there is one.
    pub fn add_test(&mut self, recipe: InputSource) -> Loaded<()> {
        if let Some(subtask) = self.subtasks.last_mut() {
            subtask.own_tests.push(self.recipes.len());
        }
        self.recipes.push(recipe);
        loader::check_test_count(self.recipes.len(), &self.file)
    }

    pub fn add_subtask(&mut self, subtask: Subtask) -> Loaded<()> {
        self.subtasks.push(subtask);
        if self.subtasks.len() > MOST_SUBTASKS {
            return Err(loader::too_large(&self.file, MOST_SUBTASKS, "subtasks"));
        }
        Ok(())
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.subtasks.iter().position(|it| it.name.as_deref() == Some(name))
    }

    /// Gives each subtask the tests of all that it includes, however indirectly.
    fn resolve_includes(&mut self) -> Loaded<()> {
        let mut included = Vec::new();
        for (index, subtask) in self.subtasks.iter().enumerate() {
            let bad = |message: String| loader::bad(&self.file, subtask.line, message);
            if let Some(name) =
                subtask.name.as_ref().filter(|it| self.position_of(it) < Some(index))
            {
                return Err(bad(format!("two subtasks are named `{name}`")));
            }
            let position = |name: &String| {
                let found = self.position_of(&normalised(name));
                found.ok_or_else(|| bad(format!("there is no subtask `{name}` to include")))
            };
            included.push(match subtask.includes.iter().any(|it| it == "*") {
                true => (0..self.subtasks.len()).collect(),
                false => subtask.includes.iter().map(position).collect::<Loaded<Vec<_>>>()?,
            });
        }
        let mut held = 0;
        for index in 0..self.subtasks.len() {
            let (mut reached, mut pending) = (BTreeSet::from([index]), vec![index]);
            while let Some(next) = pending.pop().filter(|_| reached.len() < included.len()) {
                pending.extend(included[next].iter().filter(|&&it| reached.insert(it)));
            }
            let tests = reached.iter().flat_map(|&it| &self.subtasks[it].own_tests);
            self.subtasks[index].tests = tests.copied().collect();
            held += self.subtasks[index].tests.len();
            self.check_size(held)?;
        }
        self.subtasks.retain(|it| it.points.is_some());
        Ok(())
    }

    fn check_size(&self, held: usize) -> Loaded<()> {
        if held > MOST_TESTS_IN_SUBTASKS {
            let what = "tests in all its subtasks together";
            return Err(loader::too_large(&self.file, MOST_TESTS_IN_SUBTASKS, what));
        }
        Ok(())
    }

    /// A subtask of the list that has the same tests lends its name and its validator.
    fn override_scoring(&mut self, dir: &PackageDir, kind: &Node, parameters: &Node) -> Loaded<()> {
        let mut listed = std::mem::take(&mut self.subtasks).into_iter();
        let count = self.recipes.len();
        if aggregation(dir, kind)? == Aggregation::Sum {
            self.stated_total = Some(parameters.parsed(loader::parse_points)? * count as f64);
            return Ok(());
        }
        let (mut counted, mut held) = (0_usize, 0);
        for subtask in parameters.items() {
            let as_list = subtask.items().first().zip(subtask.items().get(1));
            let as_map = subtask.get("max_score").zip(subtask.get("testcases"));
            let Some((points, written)) = as_map.or(as_list) else {
                let shapes = "expected [points, number of tests], or max_score and testcases";
                return Err(subtask.bad(shapes));
            };
            // A test's name has three digits, so `007` is no count.
            let is_name = written.text().is_ok_and(|it| it.len() > 2 && it.starts_with('0'));
            let tests: BTreeSet<_> = match written.count().ok().filter(|_| !is_name) {
                Some(more) => {
                    let start = counted;
                    counted = counted.saturating_add(more);
                    (start..counted.min(count)).collect()
                }
                None => picked_by_name(written, count)?,
            };
            held += tests.len();
            self.check_size(held)?;
            let alike = listed.next().filter(|it| it.tests == tests).unwrap_or_default();
            let points = Some(points.parsed(loader::parse_points)?);
            self.add_subtask(Subtask { points, tests, ..alike })?;
        }
        if counted != count && counted > 0 {
            return Err(parameters.bad(format!("the subtasks hold {counted} tests, not {count}")));
        }
        self.stated_total = Some(self.subtasks.iter().filter_map(|it| it.points).sum());
        Ok(())
    }

    /// By test: the positions of its subtasks, of which the one that lists it comes first.
    pub fn subtasks_by_test(&self) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.recipes.len()];
        for (index, subtask) in self.subtasks.iter().enumerate() {
            for &test in &subtask.tests {
                let is_own = subtask.own_tests.binary_search(&test).is_ok();
                let at = if is_own { 0 } else { all[test].len() };
                all[test].insert(at, index);
            }
        }
        all
    }

    pub fn set_scoring(&self, problem: &mut Package, settings: &Node) -> Loaded<()> {
        let decimals = settings.get("score_precision").map(Node::count).transpose()?;
        problem.worth.decimals = decimals.map(|it| it.min(MOST_DECIMALS) as u8);
        let written = settings.get("total_value").map(|it| it.parsed(loader::parse_points));
        let total = self.stated_total.or(written.transpose()?).unwrap_or(100.0);
        if self.subtasks.is_empty() {
            problem.worth.scoring = Scoring::Shared(total);
            return Ok(());
        }
        let best = self.subtasks.iter().filter_map(|subtask| subtask.points).sum();
        problem.report_all(loader::unreachable_score(&self.file, "the subtasks", best, total));
        let groups = (1..).zip(&self.subtasks).map(|(number, subtask)| Group {
            name: format!("subtask {number}"),
            tests: subtask.tests.iter().copied().collect(),
            points: subtask.points,
            aggregation: self.aggregation,
            requires: Vec::new(),
        });
        problem.worth.scoring = Scoring::Groups(groups.collect(), Fold::Sum);
        Ok(())
    }
}

fn aggregation(dir: &PackageDir, score_type: &Node) -> Loaded<Aggregation> {
    match score_type.text()? {
        "Sum" | "sum" => Ok(Aggregation::Sum),
        "GroupMin" | "Min" | "min" => Ok(Aggregation::Min),
        // Where each outcome is 0 or 1, the product is the minimum.
        "GroupMul" if programs::checker(dir)?.is_none() => Ok(Aggregation::Min),
        other => Err(score_type.unsupported(&format!("a CMS task scored by {other}"))),
    }
}

/// By a list of names, or by a pattern that matches their start.
fn picked_by_name(written: &Node, count: usize) -> Loaded<BTreeSet<usize>> {
    if let Ok(pattern) = written.text() {
        let pattern = Regex::new(&format!("^(?:{pattern})"))
            .map_err(|_| written.bad(format!("{pattern:?} is no regular expression")))?;
        return Ok((0..count).filter(|test| pattern.is_match(&format!("{test:03}"))).collect());
    }
    let test = |name: &Node| match name.count()? {
        test if test < count => Ok(test),
        test => Err(name.bad(format!("there is no test {test}"))),
    };
    written.items().iter().map(test).collect()
}

/// One more than the highest number, so that a gap shows as a missing input.
fn inputs_on_disk(dir: &PackageDir) -> Loaded<usize> {
    let paths = dir.entries(&dir.root.join("input"))?;
    let numbers =
        paths.iter().filter_map(|it| loader::stem(it).strip_prefix("input")?.parse().ok());
    Ok(numbers.max().map_or(0, |last: usize| last.saturating_add(1)))
}
