//! `problem.yaml`, apart from its limits.

use crate::problem::Package;
use crate::problem::loader::{Loaded, PackageDir};
use crate::problem::yaml::Node;

pub const FILE_NAME: &str = "problem.yaml";
const RULING_KEYS: &str = "problem_format_version type limits validation validator_flags grading
    scoring languages allow_file_writing constants ans_is_output";
const OTHER_KEYS: &str = "name uuid version author credits source source_url license rights_owner
    keywords embargo_until";

pub struct Manifest {
    pub dir: PackageDir,
    pub yaml: Node,
    pub is_legacy: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    pub is_multi_pass: bool,
    /// `validation: custom`
    pub asks_for_checker: bool,
    /// `validation: custom score`
    pub checker_scores: bool,
    pub lower_is_better: bool,
    pub checker_args: Vec<String>,
    /// Each `{{name}}`, and its value.
    pub constants: Vec<(String, String)>,
}

impl Manifest {
    pub fn load(problem: &mut Package, dir: PackageDir) -> Loaded<Self> {
        let yaml = match dir.find(&dir.root, &[FILE_NAME])? {
            Some(path) => Node::read(&path)?,
            None => Node::empty(&dir.root.join(FILE_NAME)),
        };
        let is_legacy = yaml.get("problem_format_version").map_or(Ok(true), is_legacy)?;
        problem.format = if is_legacy { "ICPC legacy" } else { "ICPC 2025-09" };
        problem.report_all(yaml.stray_keys(RULING_KEYS, OTHER_KEYS)?);
        let flag = |key, default| yaml.get(key).map_or(Ok(default), Node::flag);
        problem.running.is_read_only = !flag("allow_file_writing", is_legacy)?;
        problem.checking.answers_may_be_hints = !flag("ans_is_output", false)?;
        problem.checking.shows_submission = !is_legacy;
        problem.title = yaml.get("name").map(title).transpose()?;
        let words = |key| yaml.get(key).map_or(Ok(Vec::new()), Node::words);
        let languages = words("languages")?;
        if languages != ["all"] {
            problem.building.languages =
                languages.iter().map(|it| super::language_id(it).into()).collect();
        }

        let types = choices(&yaml, "type", "pass-fail scoring interactive multi-pass")?;
        let validation =
            choices(&yaml, "validation", "default custom interactive score multi-pass")?;
        let says = |word: &str| types.iter().chain(&validation).any(|it| it == word);
        let grading = yaml.any(&["grading", "scoring"]).filter(|it| it.is_map());
        if let Some(grading) = grading {
            problem.report_all(grading.unread_keys("objective show_test_data_groups")?);
        }
        let objective = grading.and_then(|it| it.get("objective"));
        Ok(Self {
            is_legacy,
            is_scored: says("scoring"),
            is_interactive: says("interactive"),
            is_multi_pass: says("multi-pass"),
            asks_for_checker: says("custom"),
            checker_scores: says("score"),
            lower_is_better: objective
                .map_or(Ok(false), |it| it.one_of(&[("max", false), ("min", true)]))?,
            checker_args: words("validator_flags")?,
            constants: yaml.get("constants").map_or(Ok(Vec::new()), constants)?,
            yaml,
            dir,
        })
    }
}

fn is_legacy(version: &Node) -> Loaded<bool> {
    match version.text()? {
        "legacy" | "legacy-icpc" => Ok(true),
        "2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" | "draft" => Ok(false),
        other => Err(version.unsupported(&format!("version {other} of the ICPC format"))),
    }
}

fn title(name: &Node) -> Loaded<String> {
    let translations = if name.is_map() { name.entries()? } else { &[] };
    Ok(name.get("en").or(translations.first()).unwrap_or(name).text()?.to_owned())
}

/// The words under `key`. One that is not `known` may change the verdicts, so it is no warning.
fn choices(yaml: &Node, key: &str, known: &str) -> Loaded<Vec<String>> {
    let Some(node) = yaml.get(key) else { return Ok(Vec::new()) };
    let words = node.words()?;
    match words.iter().find(|word| !known.split(' ').any(|it| it == *word)) {
        Some(word) if word == "submit-answer" => Err(node.unsupported("a submit-answer problem")),
        Some(word) => Err(node.bad(format!("{word:?} is none of {}", known.replace(' ', ", ")))),
        None => Ok(words),
    }
}

fn constants(map: &Node) -> Loaded<Vec<(String, String)>> {
    let mut constants = Vec::new();
    for constant in map.entries()? {
        let name = constant.key();
        let value = constant.get("value").unwrap_or(constant).text()?;
        constants.push((format!("{{{{{name}}}}}"), value.to_owned()));
        if !constant.is_map() {
            constants.push((format!("{{{{{name}.value}}}}"), value.to_owned()));
            continue;
        }
        for variant in constant.entries()? {
            constants.push((format!("{{{{{name}.{}}}}}", variant.key()), variant.text()?.into()));
        }
    }
    // One constant inside another would let a few lines grow without bound.
    if constants.iter().any(|(_, value)| value.contains("{{") || value.len() > 1000) {
        return Err(map.bad("a value may not hold `{{` or be over 1000 bytes long"));
    }
    Ok(constants)
}
