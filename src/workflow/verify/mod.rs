//! Checks the problems themselves, and collects all that is wrong with them.

mod answers;
mod bounds;
mod checkers;
mod data;
mod inputs;
mod labels;
mod margins;
mod programs;
mod solutions;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::base::cancel::Interrupted;
use crate::base::failure::Blame;
use crate::base::finding::{self, Finding, FindingCode, Severity};
use crate::engine::shard::Split;
use crate::engine::{Engine, Needs, Observer, Ready, Selection, Tests};
use crate::problem::{Data, Origin, Package, Source, Test};
use crate::record::{Record, Shard, Workflow};

pub struct Options {
    pub selection: Selection,
    /// Warnings are errors.
    pub strict: bool,
    pub shard: Option<Shard>,
}

impl Options {
    /// Of several shards, one checks a problem's own data.
    fn checks_data(&self, package: &Package) -> bool {
        self.shard.is_none_or(|shard| shard.owns(&[&package.name]))
    }
}

pub fn verify(
    engine: &Engine,
    packages: &[Arc<Package>],
    options: &Options,
    observer: &dyn Observer,
) -> Result<Record, Interrupted> {
    build_tools(engine, packages.iter().filter(|it| it.is_sound() && options.checks_data(it)));
    let (mut findings, mut prepared) = (Vec::new(), Vec::new());
    for package in packages {
        let needs_time_limit = options.checks_data(package);
        let needs = Needs {
            skips_time_limit: !needs_time_limit,
            examines_programs: true,
            ..Tests::Sound.into()
        };
        let problem = engine.prepare(package, &options.selection.needing(needs), observer)?;
        let is_ours = |it: &&Finding| needs_time_limit || it.blame == Some(Blame::Host);
        findings.extend(problem.findings.iter().filter(is_ours).cloned());
        prepared.push(problem);
    }
    let validators: Vec<_> = (packages.iter().filter(|_| options.shard.is_some()))
        .flat_map(|package| validators_of(package))
        .map(|validator| *engine.contents_of(validator).as_bytes())
        .collect();
    let mut split =
        options.shard.map(|it| Split::new(engine, it, &prepared, &(options.strict, validators)));
    let problems: Vec<Arc<Ready>> = prepared.into_iter().filter_map(|it| it.ready).collect();

    let own: Vec<_> = problems.iter().filter(|it| options.checks_data(it.package())).collect();
    for (problem, of_data) in own.iter().zip(engine.in_parallel(&own, |it| data::check(it))) {
        let of_programs = [
            inputs::check(engine, problem, observer)?,
            answers::check(engine, problem)?,
            checkers::check(engine, problem, observer)?,
            programs::check(engine, problem)?,
            super::generate::outdated(engine, problem).or_else(|failure| {
                let root = &problem.package().root;
                Finding::of_failure(FindingCode::GenerationFailed, root, failure).map(|it| vec![it])
            })?,
            problem.package().advice.clone(),
        ];
        findings.extend(
            of_data.into_iter().chain(of_programs.concat()).map(|it| problem.package().locate(it)),
        );
    }
    let (results, of_solutions) =
        solutions::check(engine, &problems, options, split.as_mut(), observer)?;
    findings.extend(of_solutions);
    let is_whole = options.shard.is_none() && options.selection.tests.is_empty();
    for journal in packages.iter().filter_map(|it| engine.journal_of(it)) {
        // A journal that cannot be written only costs time.
        let _ = journal.close(is_whole && journal.is_mostly_unused());
    }

    let allowed: HashMap<_, _> =
        packages.iter().map(|it| (&it.name, &it.allowed_warnings)).collect();
    findings.retain_mut(|finding| {
        let is_allowed =
            allowed.get(&finding.problem).is_some_and(|it| it.contains(&finding.code.to_string()));
        let is_error = finding.is_error() || finding.code.is_always_an_error_in_verify();
        if is_error || options.strict && finding.level == Severity::Warning {
            finding.level = Severity::Error;
        }
        is_error || !is_allowed
    });
    finding::sort(&mut findings, &Vec::from_iter(packages.iter().map(|it| it.name.clone())));
    let record =
        Record { command: Workflow::Verify, ..Record::new(engine.level(), results, findings) };
    Ok(Split::mark(split, record))
}

/// Its checkers, interactor, validators and generators.
fn tools_of(package: &Package) -> impl Iterator<Item = &Source> {
    package.checker_sources().chain(validators_of(package)).chain(generators_of(package))
}

fn validators_of(package: &Package) -> impl Iterator<Item = &Source> {
    let programs = &package.programs;
    programs.validators.iter().chain(&programs.answer_validators).map(|it| &it.source)
}

fn generators_of(package: &Package) -> impl Iterator<Item = &Source> {
    package.programs.generator.iter().chain(package.tests.iter().filter_map(Test::generator))
}

/// Left to their first use, they would be built one at a time while the other workers waited.
fn build_tools<'a>(engine: &Engine, packages: impl Iterator<Item = &'a Arc<Package>>) {
    let of_each = packages.flat_map(|package| tools_of(package));
    // A failure is reported where the tool is needed.
    let mut seen = HashSet::new();
    engine.in_parallel(&Vec::from_iter(of_each.filter(|it| seen.insert(*it))), |source| {
        drop(engine.tool(source))
    });
}

/// Byte for byte, whatever its line ends.
fn as_stored(data: Data) -> Data {
    match data {
        Data::File { path, .. } => Data::File { path, binary: true },
        text => text,
    }
}

/// Where to point for one of a problem's programs.
fn place_of<'a>(package: &'a Package, source: &'a Source) -> &'a std::path::Path {
    source.path().unwrap_or(&package.root)
}

/// A generated input lies in the cache, where the setter cannot mend it.
fn place_of_input<'a>(package: &'a Package, test: &'a Test) -> &'a std::path::Path {
    if test.input.origin == Origin::OnDisk { &test.input.path } else { &package.root }
}
