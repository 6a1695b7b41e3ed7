//! The `[generate]` table: each test's name, and the command that prints its input.

use std::collections::{BTreeMap, HashMap, HashSet};

use sha2::{Digest, Sha256};

use crate::base::finding::FindingCode;
use crate::base::order::Order;
use crate::base::text;
use crate::language::config::Words;
use crate::problem::loader::PackageDir;
use crate::problem::{Derivation, MOST_TESTS, Origin, Package, Role, Test, TestFile, plain};

const SEED: &str = "{seed}";

/// A listed test that is on disk is used as it lies. The others are made when they are needed.
pub fn apply(
    problem: &mut Package,
    dir: &PackageDir,
    table: &BTreeMap<String, Words>,
    is_interactive: bool,
) -> Result<(), String> {
    if table.is_empty() {
        return Ok(());
    }
    if !problem.is_plain() {
        return Err(format!(
            "[generate] is for plain folders, and this is in the {} format",
            problem.format
        ));
    }
    let stored: HashMap<_, _> =
        problem.tests.iter().enumerate().map(|(index, it)| (it.name.clone(), index)).collect();
    let mut listed = HashSet::new();
    for (pattern, Words(words)) in table {
        let key = format!("generate.{pattern}");
        let (program, args) = words.split_first().ok_or(format!("`{key}` has no command"))?;
        let generator = super::program(dir, &key, program, Role::Generator)?;
        for name in expand(&text::composed(pattern)).map_err(|why| format!("`{key}` {why}"))? {
            if !listed.insert(name.clone()) || listed.len() > MOST_TESTS {
                return Err(format!(
                    "[generate] lists test {name} twice, or over {MOST_TESTS} tests"
                ));
            }
            let seed = seed_of(&name);
            let recipe = Origin::Generator(
                generator.clone(),
                args.iter().map(|it| it.replace(SEED, &seed.to_string())).collect(),
            );
            let test = match stored.get(&name) {
                Some(&index) => &mut problem.tests[index],
                None => {
                    let test = unwritten(problem, dir, name, recipe.clone())?;
                    let at = problem.tests.len();
                    problem.tests.push(test);
                    &mut problem.tests[at]
                }
            };

            let answer = if is_interactive { Origin::Absent } else { Origin::Reference };
            if test.answer.origin == Origin::Missing {
                test.answer.origin = answer.clone();
            }
            test.recipe = Some(Derivation { input: recipe, answer, seed: Some(seed) });
        }
    }
    problem.tests.order_by(|a, b| {
        b.visible.cmp(&a.visible).then_with(|| text::natural_order(&a.name, &b.name))
    });
    Ok(())
}

fn unwritten(
    problem: &mut Package,
    dir: &PackageDir,
    name: String,
    origin: Origin,
) -> Result<Test, String> {
    let file = |extension: &str, otherwise| {
        let path = dir.named(&format!("tests/{name}.{extension}"), &dir.root);
        path.and_then(|path| dir.test_file(path, otherwise))
            .map_err(|it| format!("[generate] {}", it.message))
    };
    let (input, answer) =
        (TestFile { origin, ..file("in", Origin::Missing)? }, file("out", Origin::Missing)?);
    if answer.origin == Origin::OnDisk {
        // An answer that was kept without its input is no stray.
        let path = problem.locate(FindingCode::MissingInput.at(&answer.path, "")).path;
        problem.findings.retain(|it| it.code != FindingCode::MissingInput || it.path != path);
    }
    Ok(Test { visible: plain::is_sample(&name), name, input, answer, ..Test::default() })
}

/// From the name alone, so that a test stays the same when others are added. Stored tests depend on
/// this rule, so it may never change.
fn seed_of(name: &str) -> u32 {
    let hash = Sha256::digest(name);
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}

/// Writes out each `{1..5}`. As in a shell, `{01..10}` keeps its width.
fn expand(pattern: &str) -> Result<Vec<String>, String> {
    let mut parts = pattern.split('{');
    let mut names = vec![parts.next().unwrap_or_default().to_owned()];
    for part in parts {
        let range = part.split_once('}').and_then(|(range, rest)| {
            let (first, last) = range.split_once("..")?;
            let (first, width) = (first.trim(), first.trim().len());
            let numbers = first.parse::<u32>().ok()?..=last.trim().parse().ok()?;
            (!numbers.is_empty()).then_some((
                numbers,
                if first.starts_with('0') { width } else { 0 },
                rest,
            ))
        });
        let (numbers, width, rest) =
            range.ok_or("has braces that hold no rising range such as {1..5}")?;
        if (u64::from(numbers.end() - numbers.start()) + 1) * names.len() as u64 > MOST_TESTS as u64
        {
            return Err(format!("names over {MOST_TESTS} tests"));
        }
        let longer = |name: String| {
            numbers.clone().map(move |number| format!("{name}{number:0width$}{rest}"))
        };
        names = names.into_iter().flat_map(longer).collect();
    }
    let is_plain =
        |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', '\0']);
    match names[0].split('/').all(is_plain) {
        true => Ok(names),
        false => Err("is no name for a test: write it like small/random-1".into()),
    }
}
