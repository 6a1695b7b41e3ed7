//! Batch tasks in the Italian format of CMS, with what task-maker adds to it.

mod cases_gen;
mod gen_list;
mod gen_toml;
mod plan;
mod programs;
mod solutions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::loader::{self, Loaded, PackageDir};
use super::yaml::Node;
use super::{Origin, Package, Test, Validated, Validator, ValidatorArgs, foreign, settings};
use crate::base::units::parse_time;
use crate::base::{paths, text};
use crate::compare::Rule;
use plan::{Call, InputSource, Plan};

const FILE_NAME: &str = "task.yaml";
const TELLING_KEYS: &str = "n_input nome_breve memory_limit memlimit infile public_testcases";
const RULING_KEYS: &str = "time_limit timeout memory_limit memlimit n_input infile outfile
    output_only total_value score_type score_type_parameters score_precision task_type";
const OTHER_KEYS: &str = "name nome_breve title nome public_testcases risultati score_mode
    feedback_level primary_language token_mode token_initial token_max token_total token_max_number
    token_min_interval token_gen_time token_gen_initial token_gen_number token_gen_interval
    token_gen_max max_submission_number max_user_test_number min_submission_interval
    min_user_test_interval version difficulty syllabuslevel author developer user_io";

pub fn is_at(folder: &Path) -> bool {
    task_file(folder).is_some() || task_makers_file(folder).is_some()
}

fn has_tests(folder: &Path) -> bool {
    let signs = [gen_list::FILE_NAME, cases_gen::FILE_NAME, "input/input0.txt"];
    signs.iter().any(|name| folder.join(name).exists())
}

/// Other tools have a `task.yaml` too. Older contests keep `NAME.yaml` beside the task's folder.
fn task_file(folder: &Path) -> Option<PathBuf> {
    let tells =
        |path: &Path| text::read_settings(path).is_ok_and(|it| foreign::has_key(&it, TELLING_KEYS));
    let own = folder.join(FILE_NAME);
    if own.is_file() {
        return (has_tests(folder) || tells(&own)).then_some(own);
    }
    let real = has_tests(folder).then(|| paths::real(folder).ok()).flatten()?;
    let beside = real.with_file_name(format!("{}.yaml", real.file_name()?.to_str()?));
    (!beside.is_symlink() && tells(&beside)).then_some(beside)
}

/// The file that task-maker writes `task.yaml` from, unless the task is described anew.
fn task_makers_file(folder: &Path) -> Option<&'static str> {
    let has = |name| folder.join(name).exists();
    match () {
        () if has(settings::FILE_NAME) && has("tests") => None,
        () if has("task.toml") && has(gen_toml::FILE_NAME) => Some("task.toml"),
        () => Some("task.yaml.orig").filter(|it| has(it) && has_tests(folder)),
    }
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = "CMS";
    problem.checking.answers_may_be_hints = true;
    problem.building.defines.push("EVAL".to_owned());
    let dir = PackageDir::of(problem)?;
    let original = task_makers_file(&dir.root);
    let path = dir.find(&dir.root, &[original.unwrap_or(FILE_NAME)])?;
    let path = path.or_else(|| task_file(&dir.root)).unwrap_or_else(|| dir.root.join(FILE_NAME));
    let yaml = match loader::extension(&path) {
        "toml" => gen_toml::read_tree(&path)?,
        _ => Node::read(&path)?,
    };
    refuse_other_types(&dir.for_programs(), &yaml)?;
    problem.report_all(yaml.stray_keys(RULING_KEYS, OTHER_KEYS)?);

    let name = yaml.any(&["name", "nome_breve"]).map(|it| it.parsed(loader::plain_name));
    let name = name.transpose()?.flatten().unwrap_or_else(|| problem.name.clone());
    problem.aliases.push(name.clone());
    problem.title = yaml.any(&["title", "nome"]).map(Node::text).transpose()?.map(str::to_owned);
    let (time, memory) =
        (yaml.any(&["time_limit", "timeout"]), yaml.any(&["memory_limit", "memlimit"]));
    problem.limits.time = time.map(|it| it.parsed(parse_time)).transpose()?;
    problem.limits.memory = memory.map(|it| it.parsed(str::parse)).transpose()?;
    let file_name = |key, usual: &str| {
        let default = original.is_none().then(|| usual.to_owned());
        yaml.written(key).map_or(Ok(default), |it| it.parsed(loader::plain_name))
    };
    problem.running.input_file = file_name("infile", "input.txt")?;
    problem.running.output_file = file_name("outfile", "output.txt")?;
    let public = match yaml.any(&["public_testcases", "risultati"]) {
        Some(written) => written.words()?,
        None => Vec::from_iter(original.map(|_| "all".to_owned())),
    };

    programs::load(problem, &dir, &name)?;
    let plan = Plan::read(problem, &dir, &yaml)?;
    solutions::load(problem, &dir, &plan)?;
    add_tests(problem, &dir, &public, &plan)?;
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

fn add_tests(
    problem: &mut Package,
    dir: &PackageDir,
    public: &[String],
    plan: &Plan,
) -> Loaded<()> {
    // A checkout has no answers at all, whereas a few missing ones are a fault.
    let has_answers = !dir.entries(&dir.root.join("output"))?.is_empty();
    let without_answer = if has_answers || problem.programs.reference.is_none() {
        Origin::Missing
    } else {
        Origin::Reference
    };
    let public: HashSet<_> = public.iter().flat_map(|it| it.split(',')).collect();
    let calls = add_validators(problem, dir, plan)?;
    for (index, (recipe, subtasks)) in plan.recipes.iter().zip(plan.subtasks_by_test()).enumerate()
    {
        let path = |kind: &str| dir.root.join(format!("{kind}/{kind}{index}.txt"));
        let mut input = dir.test_file(path("input"), Origin::Missing)?;
        match recipe {
            _ if input.origin != Origin::Missing => {}
            InputSource::Copy(file) => {
                input = dir.test_file(dir.named(file, &plan.file)?, Origin::Missing)?;
            }
            InputSource::Generate(call) => {
                let Call { program, args } = &**call;
                let generator = programs::given_its_files(dir, program, args)?;
                input.origin = Origin::Generator(generator, args.clone());
            }
            InputSource::Unknown => {}
        }
        if input.origin == Origin::Missing {
            problem.report(loader::missing_input(&input.path));
        }
        let name = index.to_string();
        let is_public = public.contains("all") || public.contains(name.as_str());
        let is_example = subtasks.first().is_some_and(|&it| plan.subtasks[it].points == Some(0.0));
        let positions = subtasks.iter().map(|it| it + 1).chain(subtasks.is_empty().then_some(0));
        let mut validator_args: Vec<_> = positions.filter_map(|it| calls[it].clone()).collect();
        validator_args.iter_mut().for_each(|it| it.env.push(format!("TM_TESTCASE={index}")));
        problem.tests.push(Test {
            // A public test shows its outcome, not its data, unless it is an example.
            visible: is_public && is_example,
            answer: dir.test_file(path("output"), without_answer.clone())?,
            rule: Some(Rule::cms()),
            validator_args,
            name,
            input,
            ..Test::default()
        });
    }
    let next = dir.root.join(format!("input/input{}.txt", plan.recipes.len()));
    problem.report_all(loader::unlisted_input(&next, "the task"));
    Ok(())
}

/// Gives how a test in no subtask is validated, and then how the tests of each subtask are.
fn add_validators(
    problem: &mut Package,
    dir: &PackageDir,
    plan: &Plan,
) -> Loaded<Vec<Option<ValidatorArgs>>> {
    let usual = match plan.subtasks.iter().any(|it| it.validator.is_some()) {
        true => None,
        false => programs::validator(problem, dir)?,
    };
    let validators = &mut problem.programs.validators;
    let subtasks = [None].into_iter().chain(plan.subtasks.iter().map(Some));
    let calls = subtasks.enumerate().map(|(number, subtask)| {
        // The argument counts subtasks from 1, and the variable from 0. A task with none is one.
        let number = number.max(1);
        let args = vec![plan::INPUT.to_owned(), number.to_string()];
        let usual = usual.clone().map(|program| Call { program, args });
        let Call { program, args } = subtask.and_then(|it| it.validator.clone()).or(usual)?;
        let validator =
            validators.iter().position(|it| it.source == program).unwrap_or_else(|| {
                validators.push(Validator { source: program, valid_statuses: &[0] });
                validators.len() - 1
            });
        let name = subtask.and_then(|it| it.name.as_ref());
        let mut env = vec![format!("TM_SUBTASK={}", number - 1)];
        env.extend(name.map(|name| format!("TM_SUBTASK_NAME={name}")));
        let scope =
            subtask.map(|_| format!("subtask {}", name.cloned().unwrap_or(number.to_string())));
        Some(ValidatorArgs { of: Validated::Input, validator, words: args, env, scope })
    });
    Ok(calls.collect())
}
