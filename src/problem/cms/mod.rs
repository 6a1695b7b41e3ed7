//! Batch tasks in the Italian format of CMS.

mod plan;
mod programs;

use std::path::{Path, PathBuf};

use super::loader::{self, Loaded, PackageDir};
use super::yaml::Node;
use super::{Origin, Package, Source, Test, foreign};
use crate::base::units::parse_time;
use crate::base::{paths, text};
use crate::compare::Rule;
use plan::{InputSource, TestList};

const FILE_NAME: &str = "task.yaml";
const TELLING_KEYS: &str = "n_input nome_breve memory_limit memlimit infile public_testcases";
const KEYS: &str = "name nome_breve title nome time_limit timeout memory_limit memlimit n_input
    infile outfile output_only total_value public_testcases risultati score_type
    score_type_parameters score_mode score_precision feedback_level primary_language task_type
    token_mode token_initial token_max token_total token_max_number token_min_interval
    token_gen_time token_gen_initial token_gen_number token_gen_interval token_gen_max
    max_submission_number max_user_test_number min_submission_interval min_user_test_interval
    version difficulty syllabuslevel";

pub fn is_at(folder: &Path) -> bool {
    task_file(folder).is_some()
}

/// Other tools have a `task.yaml` too. Older contests keep `NAME.yaml` beside the task's folder.
fn task_file(folder: &Path) -> Option<PathBuf> {
    let has = |name| folder.join(name).exists();
    let tells =
        |path: &Path| text::read_settings(path).is_ok_and(|it| foreign::has_key(&it, TELLING_KEYS));
    let has_tests = || has("gen/GEN") || has("input/input0.txt");
    let own = folder.join(FILE_NAME);
    if own.is_file() {
        return (has_tests() || tells(&own)).then_some(own);
    }
    let real = has_tests().then(|| paths::real(folder).ok()).flatten()?;
    let beside = real.with_file_name(format!("{}.yaml", real.file_name()?.to_str()?));
    (!beside.is_symlink() && tells(&beside)).then_some(beside)
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = "CMS";
    problem.checking.answers_may_be_hints = true;
    let dir = PackageDir::of(problem)?;
    let path = dir.find(&dir.root, &[FILE_NAME])?.or_else(|| task_file(&dir.root));
    let yaml = Node::read(&path.unwrap_or_else(|| dir.root.join(FILE_NAME)))?;
    refuse_other_types(&dir, &yaml)?;
    problem.report_all(yaml.unknown_keys(KEYS)?);

    let name = yaml.any(&["name", "nome_breve"]).map(|it| it.parsed(loader::plain_name));
    let name = name.transpose()?.flatten().unwrap_or_else(|| problem.name.clone());
    problem.aliases.push(name.clone());
    problem.title = yaml.any(&["title", "nome"]).map(Node::text).transpose()?.map(str::to_owned);
    let (time, memory) =
        (yaml.any(&["time_limit", "timeout"]), yaml.any(&["memory_limit", "memlimit"]));
    problem.limits.time = time.map(|it| it.parsed(parse_time)).transpose()?;
    problem.limits.memory = memory.map(|it| it.parsed(str::parse)).transpose()?;
    let file_name = |key, default: &str| {
        yaml.written(key).map_or(Ok(Some(default.to_owned())), |it| it.parsed(loader::plain_name))
    };
    problem.running.input_file = file_name("infile", "input.txt")?;
    problem.running.output_file = file_name("outfile", "output.txt")?;

    programs::load(problem, &dir, &name)?;
    let plan = TestList::read(&dir, &yaml)?;
    add_tests(problem, &dir, &yaml, &plan)?;
    plan.set_scoring(problem, &yaml)
}

fn refuse_other_types(dir: &PackageDir, yaml: &Node) -> Loaded<()> {
    if let Some(node) = yaml.get("output_only")
        && node.flag()?
    {
        return Err(node.unsupported("a CMS output-only task"));
    }
    if let Some(node) = yaml.any(&["output_only_testcases", "output_optional_testcases"]) {
        return Err(node.unsupported("a CMS task with output-only tests"));
    }
    if let Some(node) = yaml.get("task_type")
        && !node.text()?.eq_ignore_ascii_case("batch")
    {
        return Err(node.unsupported(&format!("a CMS task of type {}", node.text()?)));
    }
    for folder in ["check", "cor", "sol"] {
        for path in dir.entries(&dir.root.join(folder))? {
            let what = match (folder, loader::stem(&path).as_str()) {
                ("sol", "manager") => "a CMS two-step task",
                ("sol", "stub") | (_, "manager") => "a CMS communication task",
                ("check" | "cor", "controller" | "interactor") => "a CMS interactive task",
                _ => continue,
            };
            return Err(loader::unsupported(&path, None, what));
        }
    }
    Ok(())
}

fn add_tests(problem: &mut Package, dir: &PackageDir, yaml: &Node, plan: &TestList) -> Loaded<()> {
    // A GEN that was written from cases.gen has lost which generator each line is for.
    let generator = programs::find(dir, "gen", &["generator", "generatore"])?
        .filter(|_| !dir.root.join("gen/cases.gen").exists());
    // A checkout has no answers at all, whereas a few missing ones are a fault.
    let has_answers = !dir.entries(&dir.root.join("output"))?.is_empty();
    let without_answer = if has_answers || problem.programs.reference.is_none() {
        Origin::Missing
    } else {
        Origin::Reference
    };
    let public =
        yaml.any(&["public_testcases", "risultati"]).map_or(Ok(Vec::new()), Node::words)?;
    let public: std::collections::HashSet<_> = public.iter().flat_map(|it| it.split(',')).collect();
    for (index, recipe) in plan.recipes.iter().enumerate() {
        let path = |kind: &str| dir.root.join(format!("{kind}/{kind}{index}.txt"));
        let mut input = dir.test_file(path("input"), Origin::Missing)?;
        if input.origin == Origin::Missing {
            match (recipe, &generator) {
                (InputSource::Copy(file), _) => {
                    let file = dir.named(file, &dir.root.join(plan::FILE_NAME))?;
                    input = dir.test_file(file, Origin::Missing)?;
                }
                (InputSource::Generate(args), Some(generator)) => {
                    input.origin = Origin::Generator(Source::clone(generator), args.clone());
                }
                _ => {}
            }
        }
        if input.origin == Origin::Missing {
            problem.report(loader::missing_input(&input.path));
        }
        let (name, subtask) = (index.to_string(), plan.subtask_of(index));
        let is_public = public.contains("all") || public.contains(name.as_str());
        // The validator opens its first argument, and counts subtasks from 1.
        let args = vec!["/dev/stdin".to_owned(), subtask.map_or(0, |(at, _)| at + 1).to_string()];
        problem.tests.push(Test {
            // A public test shows its outcome, not its data, unless it is an example.
            visible: is_public && subtask.is_some_and(|(_, subtask)| subtask.points == 0.0),
            answer: dir.test_file(path("output"), without_answer.clone())?,
            rule: Some(Rule::cms()),
            validator_args: vec![args; problem.programs.validators.len()],
            name,
            input,
            ..Test::default()
        });
    }
    let next = dir.root.join(format!("input/input{}.txt", plan.recipes.len()));
    problem.report_all(loader::unlisted_input(&next, "the task"));
    Ok(())
}
