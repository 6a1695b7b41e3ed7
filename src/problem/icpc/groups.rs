//! How a scoring problem's groups are scored: by the legacy tree of graders, or as in 2025-09.

use super::data::{Entry, Folder};
use super::manifest::Manifest;
use super::programs;
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;
use crate::problem::{
    Aggregation, Fold, Group, GroupGrader, GroupMember, LegacyGroup, Package, Scoring, Source,
    VerdictFold,
};

const LEGACY_KEYS: &[&str] =
    &["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];
const CURRENT_KEYS: &[&str] = &["max_score", "score_aggregation", "require_pass", "scoring"];

pub fn load(problem: &mut Package, manifest: &Manifest, data: &Folder) -> Loaded<()> {
    if !manifest.is_scored {
        let why = "the problem's `type` is not `scoring`";
        report_unread(problem, data, &|_, node| changes_result(node).then_some(why));
        return Ok(());
    }
    if data.sets(CURRENT_KEYS) || !manifest.is_legacy && !data.sets(LEGACY_KEYS) {
        report_unread(problem, data, &|folder, node| match CURRENT_KEYS.contains(&node.key()) {
            _ if !changes_result(node) => None,
            true if folder.name.starts_with("secret") => None,
            true => Some("only data/secret and its groups are scored"),
            false => Some("the groups are scored as in the 2025-09 format"),
        });
        return load_flat(problem, data);
    }
    let graders = programs::all_in(problem, manifest, "graders")?;
    let root = legacy_group(problem, manifest, &graders, data)?;
    let is_fixed =
        !manifest.checker_scores && !manifest.lower_is_better && root.range.1.is_finite();
    if let Some(best) = root.score_if_all_accepted().filter(|&it| is_fixed && it < root.range.1) {
        problem.report_all(loader::unreachable_score(&data.path, "the tests", best, root.range.1));
    }
    problem.worth.scoring = Scoring::Legacy(root.into());
    Ok(())
}

/// The settings that say how a group is scored.
pub fn keys_in(settings: &Node) -> impl Iterator<Item = &Node> {
    LEGACY_KEYS.iter().chain(CURRENT_KEYS).filter_map(|key| settings.get(key))
}

/// Some settings ask only for what happens anyway where every test must be passed.
fn changes_result(setting: &Node) -> bool {
    let says = |words: &[&str]| {
        setting.words().is_ok_and(|it| it.iter().any(|word| words.contains(&word.as_str())))
    };
    match setting.key() {
        "on_reject" => false,
        "grading" => !says(&["default"]),
        "grader_flags" => {
            says(&["always_accept", "accept_if_any_accepted", "ignore_sample", "avg", "min", "max"])
        }
        "max_score" | "accept_score" | "reject_score" | "range" => {
            !setting.words().is_ok_and(|it| it.iter().all(|word| word == "0"))
        }
        _ => true,
    }
}

fn report_unread(
    problem: &mut Package,
    folder: &Folder,
    why: &dyn Fn(&Folder, &Node) -> Option<&'static str>,
) {
    let settings = folder.settings.own().into_iter().flat_map(keys_in);
    problem.report_all(settings.filter_map(|it| Some(it.unread(why(folder, it)?))));
    folder.folders().for_each(|inner| report_unread(problem, inner, why));
}

fn legacy_group(
    problem: &mut Package,
    manifest: &Manifest,
    graders: &[Source],
    folder: &Folder,
) -> Loaded<LegacyGroup> {
    let members = folder.entries.iter().map(|entry| match entry {
        Entry::Test(test) => Ok(GroupMember::Test(*test)),
        Entry::Folder(inner) => {
            legacy_group(problem, manifest, graders, inner).map(|it| GroupMember::Group(it.into()))
        }
    });
    let members = members.collect::<Loaded<_>>()?;
    let setting = |key| folder.settings.inherited(&[key]);
    let grader = match (setting("grading"), graders) {
        (Some(node), _) if node.one_of(&[("default", false), ("custom", true)])? => {
            let [grader] = graders else { return Err(node.bad("graders/ must hold one program")) };
            GroupGrader::Custom(Box::new(grader.clone()), folder.settings.words(&["grader_flags"])?)
        }
        _ => default_grader(problem, setting("grader_flags"))?,
    };
    Ok(LegacyGroup {
        name: folder.name.clone(),
        members,
        stops_on_reject: setting("on_reject")
            .map_or(Ok(true), |it| it.one_of(&[("break", true), ("continue", false)]))?,
        grader,
        accept_score: setting("accept_score").map_or(Ok(1.0), Node::number)?,
        reject_score: setting("reject_score").map_or(Ok(0.0), Node::number)?,
        range: setting("range").map_or(Ok((f64::NEG_INFINITY, f64::INFINITY)), range)?,
        lower_is_better: manifest.lower_is_better,
    })
}

fn default_grader(problem: &mut Package, flags: Option<&Node>) -> Loaded<GroupGrader> {
    let (mut verdict, mut score) = (VerdictFold::WorstError, Fold::Sum);
    let (mut accept_if_any_accepted, mut ignore_sample) = (false, false);
    for flag in flags.map_or(Ok(Vec::new()), Node::words)? {
        match flag.as_str() {
            // `no_errors` is its older name.
            "worst_error" | "no_errors" => verdict = VerdictFold::WorstError,
            "first_error" => verdict = VerdictFold::FirstError,
            "always_accept" => verdict = VerdictFold::AlwaysAccept,
            "sum" => score = Fold::Sum,
            "avg" => score = Fold::Average,
            "min" => score = Fold::Min,
            "max" => score = Fold::Max,
            "accept_if_any_accepted" => accept_if_any_accepted = true,
            "ignore_sample" => ignore_sample = true,
            other => {
                problem.report_all(flags.map(|it| it.unread(&format!("`{other}` is no flag"))))
            }
        }
    }
    Ok(GroupGrader::Default { verdict, score, accept_if_any_accepted, ignore_sample })
}

/// One number, or the lowest and the highest.
pub fn range(node: &Node) -> Loaded<(f64, f64)> {
    let ends: Result<Vec<f64>, _> = node.words()?.iter().map(|word| word.parse()).collect();
    match ends.as_deref() {
        Ok(&[only]) if only.is_finite() => Ok((only, only)),
        Ok(&[low, high]) if low <= high => Ok((low, high)),
        _ => Err(node.bad("expected two numbers, the lower first")),
    }
}

fn load_flat(problem: &mut Package, data: &Folder) -> Loaded<()> {
    let named = |name| data.folders().find(|folder| folder.name == name);
    let Some(secret) = named("secret").filter(|secret| !secret.tests().is_empty()) else {
        return Err(loader::bad(&data.path, None, "a scoring problem needs tests in data/secret"));
    };
    let whole = group(secret, Some(100.0), Aggregation::Sum)?;
    let parts: Vec<_> = secret.folders().filter(|it| it.settings.own().is_some()).collect();
    if let Some(nested) =
        secret.folders().flat_map(Folder::folders).find(|it| it.sets(CURRENT_KEYS))
    {
        return Err(loader::unsupported(&nested.path, None, "a scored group inside another"));
    }
    let in_parts: usize = parts.iter().map(|part| part.tests().len()).sum();
    if !parts.is_empty() && in_parts < whole.tests.len() {
        let message = "holds both groups and tests that are in no group";
        return Err(loader::bad(&secret.path, None, message));
    }

    let fold = if whole.aggregation == Aggregation::Min { Fold::Min } else { Fold::Sum };
    let mut groups = Vec::new();
    if parts.is_empty() || whole.aggregation == Aggregation::All {
        groups.push((whole, vec![secret]));
    } else {
        for part in parts {
            let group = group(part, None, Aggregation::All)?;
            if group.points.is_none() && whole.points.is_some() {
                return Err(loader::bad(&part.path, None, "this group needs a `max_score`"));
            }
            groups.push((group, vec![secret, part]));
        }
        let best = fold.of(groups.iter().filter_map(|(group, _)| group.points));
        problem.report_all(whole.points.and_then(|stated| {
            loader::unreachable_score(&secret.path, "the groups", best, stated)
        }));
    }
    if let Some(sample) = named("sample").filter(|sample| !sample.tests().is_empty()) {
        let (name, tests, aggregation) = (sample.name.clone(), sample.tests(), Aggregation::All);
        let group = Group { name, tests, points: Some(0.0), aggregation, requires: Vec::new() };
        groups.insert(0, (group, Vec::new()));
    }

    let names: Vec<_> = groups.iter().map(|(group, _)| group.name.clone()).collect();
    for (group, folders) in &mut groups {
        let written = folders.iter().filter_map(|it| setting(it, "require_pass", "require_pass"));
        for node in written.flat_map(Node::items) {
            let name = node.text()?.trim_end_matches('/');
            match names.iter().position(|it| it == name) {
                Some(required) => group.requires.push(required),
                None if name == "sample" => {}
                None => return Err(node.bad(format!("there is no group {name}"))),
            }
        }
    }
    problem.worth.scoring =
        Scoring::Groups(groups.into_iter().map(|(group, _)| group).collect(), fold);
    Ok(())
}

/// The drafts kept these keys in a `scoring` map, under other names.
fn setting<'a>(folder: &'a Folder, key: &str, draft_key: &str) -> Option<&'a Node> {
    let own = folder.settings.own()?;
    own.get(key).or_else(|| own.get("scoring")?.any(&[key, draft_key]))
}

/// `points` and `aggregation` are the defaults.
fn group(folder: &Folder, points: Option<f64>, aggregation: Aggregation) -> Loaded<Group> {
    let points = match setting(folder, "max_score", "score") {
        Some(node) if node.text()? == "unbounded" => None,
        Some(node) => Some(node.parsed(loader::parse_points)?),
        None => points,
    };
    let choices =
        [("pass-fail", Aggregation::All), ("sum", Aggregation::Sum), ("min", Aggregation::Min)];
    let aggregation = setting(folder, "score_aggregation", "aggregation")
        .map_or(Ok(aggregation), |node| node.one_of(&choices))?;
    if points.is_none() && aggregation == Aggregation::All {
        return Err(loader::bad(&folder.path, None, "a pass-fail group needs a `max_score`"));
    }
    let (name, tests) = (folder.name.clone(), folder.tests());
    Ok(Group { name, tests, points, aggregation, requires: Vec::new() })
}
