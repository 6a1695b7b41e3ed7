//! task-maker's `gen/gen.toml`, which goes with `task.toml`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::Deserialize;
use toml::{Spanned, Table};

use super::plan::{Call, INPUT, InputSource, Plan, Subtask, normalised};
use super::programs;
use crate::base::order::Order;
use crate::base::{paths, text};
use crate::problem::Source;
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::yaml::Node;

pub const FILE_NAME: &str = "gen/gen.toml";

/// Tests are numbered in the order of the file, which a parsed table does not keep.
#[derive(Deserialize)]
struct Names {
    #[serde(default)]
    group: BTreeMap<Spanned<String>, Table>,
    subtask: BTreeMap<Spanned<String>, Table>,
}

struct Reader<'a> {
    dir: &'a PackageDir,
    top: &'a Node,
    plan: Plan,
    programs: HashMap<String, Source>,
    /// The further group that a test joins by its `group_name`.
    joins: Vec<(String, usize)>,
}

/// Any TOML file, as the tree that YAML gives.
pub fn read_tree(path: &Path) -> Loaded<Node> {
    let table: Table = parse(path)?;
    let json = serde_json::to_value(table).map_err(|it| loader::bad(path, None, it.to_string()))?;
    Ok(Node::of_json(path, "", &json))
}

fn parse<T: serde::de::DeserializeOwned>(path: &Path) -> Loaded<T> {
    text::parse_toml(&loader::read(path)?).map_err(|(line, why)| loader::bad(path, line, why))
}

pub fn read(dir: &PackageDir) -> Loaded<Plan> {
    let path = dir.for_programs().confine(dir.root.join(FILE_NAME))?;
    let (top, names) = (&read_tree(&path)?, parse::<Names>(&path)?);
    let mut reader =
        Reader { dir, top, plan: Plan::new(&path), programs: HashMap::new(), joins: Vec::new() };
    top.get("samples").map(|it| reader.samples(it)).transpose()?;
    for (kind, tables) in [("group", names.group), ("subtask", names.subtask)] {
        let mut names = Vec::from_iter(tables.into_keys());
        names.order_by_key(|it| it.span().start);
        for table in names.iter().filter_map(|it| top.get(kind)?.get(it.get_ref())) {
            reader.group(table, kind == "subtask")?;
        }
    }
    let mut plan = reader.plan;
    for (name, test) in reader.joins {
        let position = plan.position_of(&name).unwrap_or(plan.subtasks.len());
        if position == plan.subtasks.len() {
            plan.add_subtask(Subtask { name: Some(name), ..Subtask::default() })?;
        }
        let tests = &mut plan.subtasks[position].own_tests;
        tests.insert(tests.partition_point(|&it| it < test), test);
    }
    Ok(plan)
}

impl Reader<'_> {
    fn samples(&mut self, samples: &Node) -> Loaded<()> {
        let name = samples.get("group_name").map_or(Ok("samples"), Node::text)?;
        self.plan.add_subtask(Subtask { name: Some(normalised(name)), ..Subtask::default() })?;
        let task = text::file_name(&paths::destination(&self.dir.root));
        let usual = format!("statement/{task}.input$#.txt");
        let pattern = samples.get("pattern").map_or(Ok(&*usual), Node::text)?;
        (0..samples.get("num").unwrap_or(samples).count()?).try_for_each(|index| {
            self.plan.add_test(InputSource::Copy(pattern.replace("$#", &index.to_string())))
        })
    }

    fn group(&mut self, group: &Node, is_subtask: bool) -> Loaded<()> {
        let (top, name) = (self.top, normalised(group.key()));
        let setting = |key| group.get(key).or(top.get(key));
        let includes = group.get("include").map_or(Ok(Vec::new()), Node::words)?;
        let mut subtask = Subtask { name: Some(name.clone()), includes, ..Subtask::default() };
        if is_subtask {
            let score = group.get("score").ok_or_else(|| group.bad("a subtask needs a `score`"))?;
            subtask.points = Some(score.parsed(loader::parse_points)?);
            let variables = [("FILENAME#", INPUT), ("SUBTASK_NAME#", &name)];
            let args = match setting("validator_args") {
                Some(written) => self.arguments(written, group, &variables)?,
                None => variables.map(|(_, value)| value.to_owned()).into(),
            };
            let program = self.program(setting("validator"), "validator")?;
            subtask.validator = Some(Call { program, args });
        }
        self.plan.add_subtask(subtask)?;
        for file in group.get("copy").map_or(&[][..], Node::items) {
            self.plan.add_test(InputSource::Copy(file.text()?.to_owned()))?;
        }
        for case in group.get("testcases").map_or(&[][..], Node::items) {
            let program =
                self.program(case.get("generator").or(setting("generator")), "generator")?;
            for _ in 0..case.get("repeat").or(group.get("repeat")).map_or(Ok(1), Node::count)? {
                let (test, written) = (self.plan.recipes.len(), case.get("args").unwrap_or(case));
                let args = self.arguments(written, group, &[("#", &test.to_string())])?;
                self.plan.add_test(InputSource::Generate(
                    Call { program: program.clone(), args }.into(),
                ))?;
                if let Some(other) = case.get("group_name") {
                    self.joins.push((normalised(other.text()?), test));
                }
            }
        }
        Ok(())
    }

    /// With each `$NAME` replaced by one of `variables`, or by a constant of the group or the file.
    fn arguments(
        &self,
        written: &Node,
        group: &Node,
        variables: &[(&str, &str)],
    ) -> Loaded<Vec<String>> {
        let expand = |word: String| {
            let Some(name) = word.strip_prefix('$') else { return Ok(word) };
            if let Some((_, value)) = variables.iter().find(|(it, _)| *it == name) {
                return Ok((*value).to_owned());
            }
            let constant = group.get(name).or(self.top.get(name));
            let text =
                constant.ok_or_else(|| written.bad(format!("{word} has no value")))?.text()?;
            // task-maker passes `1e5` as 100000.
            let whole = text.strip_suffix(".0").filter(|it| it.parse::<i64>().is_ok());
            Ok(whole.unwrap_or(text).to_owned())
        };
        written.words()?.into_iter().map(expand).collect()
    }

    fn program(&mut self, named: Option<&Node>, usual: &str) -> Loaded<Source> {
        let stem = named.map_or(Ok(usual), Node::text)?;
        if !self.programs.contains_key(stem) {
            let found = programs::find(self.dir, "gen", &[stem])?;
            let missing = || self.top.bad(format!("gen/ has no {usual} named `{stem}`"));
            self.programs.insert(stem.to_owned(), found.ok_or_else(missing)?);
        }
        Ok(self.programs[stem].clone())
    }
}
