//! The limits in `problem.yaml`, and DOMjudge's own files.

use std::path::Path;
use std::time::Duration;

use super::manifest::Manifest;
use crate::base::finding::FindingCode;
use crate::base::units::{ByteSize, parse_time, show_time};
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;
use crate::problem::{CompileLimits, Package, TimeRule, ToolLimits};

pub const INI_FILE: &str = "domjudge-problem.ini";
pub const TIME_FILE: &str = ".timelimit";
const KEYS: &str = "time_limit time_resolution time_multipliers time_multiplier time_safety_margin
    memory output code compilation_time compilation_memory validation_time validation_memory
    validation_output validation_passes";
const MOST_PASSES: usize = 100;

pub fn load(problem: &mut Package, manifest: &Manifest) -> Loaded<()> {
    let dir = &manifest.dir;
    let blank = Node::empty(&manifest.yaml.file);
    let limits = manifest.yaml.get("limits").unwrap_or(&blank);
    problem.report_all(limits.unread_keys(KEYS)?);
    let size =
        |key, mib| limits.get(key).map_or(Ok(ByteSize::mib(mib)), |it| it.parsed(str::parse));
    let time = |key| limits.get(key).map(|it| it.parsed(parse_time)).transpose();
    problem.limits.memory = Some(size("memory", 2048)?);
    problem.limits.output = Some(size("output", 8)?);
    problem.limits.tools = ToolLimits {
        time: time("validation_time")?.unwrap_or(Duration::from_secs(60)),
        memory: size("validation_memory", 2048)?,
        output: size("validation_output", 8)?,
    };
    problem.building.largest_code = limits.get("code").map(code_size).transpose()?;
    problem.building.compile_limits = CompileLimits {
        time: time("compilation_time")?,
        memory: limits.get("compilation_memory").map(|it| it.parsed(str::parse)).transpose()?,
    };
    if manifest.is_multi_pass {
        problem.checking.most_passes = Some(limits.get("validation_passes").map_or(Ok(2), passes)?);
    }

    let multipliers = limits.get("time_multipliers").unwrap_or(&blank);
    problem.report_all(multipliers.unread_keys("ac_to_time_limit time_limit_to_tle")?);
    let stated = |new, old| multipliers.get(new).or(limits.get(old)).map(factor).transpose();
    let defaults = if manifest.is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
    problem.limits.time_rule = Some(TimeRule {
        above_accepted: stated("ac_to_time_limit", "time_multiplier")?.unwrap_or(defaults.0),
        below_slow: stated("time_limit_to_tle", "time_safety_margin")?.unwrap_or(defaults.1),
        resolution: time("time_resolution")?.unwrap_or(Duration::from_secs(1)),
    });

    problem.limits.time = time("time_limit")?;
    if let Some(path) = dir.find(&dir.root, &[INI_FILE])? {
        read_ini(problem, &path)?;
    }
    if let Some(path) = dir.find(&dir.root, &[TIME_FILE])? {
        offer_time_limit(problem, loader::read(&path)?.trim(), &path, 1)?;
    }
    Ok(())
}

fn code_size(node: &Node) -> Loaded<ByteSize> {
    node.parsed(|kib| format!("{kib} KiB").parse())
}

fn passes(node: &Node) -> Loaded<u32> {
    match node.count()? {
        count @ 2..=MOST_PASSES => Ok(count as u32),
        _ => Err(node.bad(format!("expected a number from 2 to {MOST_PASSES}"))),
    }
}

fn factor(node: &Node) -> Loaded<f64> {
    let factor = Some(node.number()?).filter(|it| (1.0..=1e6).contains(it));
    factor.ok_or_else(|| node.bad("expected a factor from 1 to 1e6"))
}

/// The first limit stated stands.
fn offer_time_limit(problem: &mut Package, written: &str, path: &Path, line: u64) -> Loaded<()> {
    let offered = parse_time(written).map_err(|message| loader::bad(path, Some(line), message))?;
    let standing = *problem.limits.time.get_or_insert(offered);
    if standing != offered {
        let (offered, standing) = (show_time(offered), show_time(standing));
        let message =
            format!("states {offered}, but the package's other limit, {standing}, is used");
        let finding = FindingCode::ConflictingLimits.at(path, message).at_line(Some(line));
        problem.report(finding);
    }
    Ok(())
}

fn read_ini(problem: &mut Package, path: &Path) -> Loaded<()> {
    for (number, line) in (1..).zip(loader::read(path)?.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with([';', '#', '[']) {
            continue;
        }
        let (key, value) = (line.split_once('='))
            .ok_or_else(|| loader::bad(path, Some(number), "expected `key = value`"))?;
        let (key, value) = (key.trim(), ini_value(value.trim()));
        let has_own_checker = problem.has_checker();
        match key.to_lowercase().as_str() {
            _ if value.is_empty() => {}
            "timelimit" => offer_time_limit(problem, value, path, number)?,
            "name" => drop(problem.title.get_or_insert_with(|| value.to_owned())),
            "externalid" | "short-name" | "probid" => problem.aliases.push(value.to_owned()),
            "special_run" | "special_compare" if !has_own_checker => {
                let what = format!("a problem that needs `{value}` from a DOMjudge server");
                return Err(loader::unsupported(path, Some(number), &what));
            }
            "special_run" | "special_compare" => {}
            "special_compare_args" if has_own_checker => {
                let why =
                    "`special_compare_args` is not obeyed: write `validator_flags` in problem.yaml";
                problem.report(loader::unread(path, Some(number), why));
            }
            "special_compare_args" => {
                let what = "a problem with `special_compare_args` instead of `validator_flags`";
                return Err(loader::unsupported(path, Some(number), what));
            }
            "points" | "color" | "allow_submit" | "allow_judge" => {}
            _ => problem.report(loader::unknown_key(path, Some(number), key)),
        }
    }
    Ok(())
}

/// Without its quotes, or else without a comment after it.
fn ini_value(written: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find_map(|it| written.strip_prefix(it)?.split(it).next());
    quoted.unwrap_or_else(|| written.split(';').next().unwrap_or_default().trim())
}
