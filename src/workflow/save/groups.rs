//! Finds the groups whose constraints a new test meets, and puts it in them.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::NewTest;
use crate::base::failure::Failure;
use crate::base::text;
use crate::engine::{Engine, Validation, Validators};
use crate::problem::{Data, Package, SETTINGS_FILE, Scoring, Source, Test, Validated};

/// Where one copy of a new test belongs. With no group in it, any will do.
#[derive(Default)]
pub struct Fit<'a> {
    /// In the problem's order.
    pub met: Vec<Candidate<'a>>,
    /// The names of the groups whose constraints it breaks.
    pub unmet: Vec<&'a str>,
    /// The groups are those of `problem.toml`, so any of them can be made to list it.
    pub can_be_listed: bool,
}

pub struct Candidate<'a> {
    name: &'a str,
    /// The test to save the new one beside.
    pub neighbour: &'a Test,
}

impl Fit<'_> {
    /// The positions of the groups that should hold this test, and whose patterns miss it.
    pub fn unjoined(&self, package: &Package, test: usize) -> Vec<usize> {
        let Scoring::Groups(groups, _) = &package.worth.scoring else { return Vec::new() };
        let is_wanted =
            |name: &str| self.can_be_listed && self.met.iter().any(|it| it.name == name);
        let lacks_it =
            |&at: &usize| is_wanted(&groups[at].name) && !groups[at].tests.contains(&test);
        (0..groups.len()).filter(lacks_it).collect()
    }
}

/// One for each copy to save. Where a group is a folder, each group needs a copy of its own.
///
/// A group that states no constraints may still have some. So of those, only the last is taken,
/// which by custom has the limits of the whole problem.
pub fn fits<'a>(
    engine: &Engine,
    package: &'a Package,
    new: &NewTest,
    is_folder_chosen: bool,
) -> Result<Vec<Fit<'a>>, Failure> {
    let can_be_listed = package.tests.iter().any(|it| !it.constraints.is_empty());
    let sources = || package.programs.validators.iter().map(|it| &it.source);
    let goes_by_name = sources().any(asks_for_group);
    let probes: Vec<_> = scored_groups(package)
        .into_iter()
        .map(|group| {
            let mut probe = group.neighbour.clone();
            probe.constraints.retain(|it| it.name == group.name);
            probe.files.clone_from(&new.model.files);
            let of_format = probe.validator_args.iter().filter(|it| it.of == Validated::Input);
            let mut stated: Vec<_> = of_format.flat_map(|it| it.words.clone()).collect();
            stated.extend(probe.constraints.iter().flat_map(|it| it.validator_args.clone()));
            stated
                .extend((goes_by_name && !probe.constraints.is_empty()).then(|| group.name.into()));
            (group, probe, stated)
        })
        .collect();
    let are_alike = probes.windows(2).all(|pair| pair[0].2 == pair[1].2);
    if are_alike || sources().next().is_none() || is_folder_chosen && !can_be_listed {
        return Ok(vec![Fit::default()]);
    }
    let validators = Validators::of(engine, package, &package.programs.validators).all_built()?;
    let last_unstated = probes.iter().rposition(|(.., stated)| stated.is_empty());
    // A problem reads its tests without CRLF.
    let input = str::from_utf8(new.input).ok().filter(|_| !package.running.binary);
    let input = input.map(|it| it.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    let input = Data::Bytes(input.as_ref().map_or(new.input, String::as_bytes));
    let (mut met, mut unmet, mut rejection) = (Vec::new(), Vec::new(), String::new());
    for (index, (group, probe, stated)) in probes.into_iter().enumerate() {
        if !stated.is_empty() || Some(index) == last_unstated {
            match validators.check(input, &probe)? {
                Validation::Valid => met.push(group),
                Validation::Invalid(by) => {
                    unmet.push(group.name);
                    rejection = by;
                }
            }
        }
    }
    if met.is_empty() {
        return Err(Failure::problem(format!("it fits no group, and is rejected by {rejection}")));
    }
    Ok(match can_be_listed {
        true => vec![Fit { met, unmet, can_be_listed }],
        false => met.into_iter().map(|it| Fit { met: vec![it], ..Fit::default() }).collect(),
    })
}

/// Whether a testlib validator looks at the name of the group.
fn asks_for_group(validator: &Source) -> bool {
    let code = validator.path().and_then(|it| text::read_settings(it).ok());
    code.is_some_and(|it| it.contains("validator.group()"))
}

/// Those that are worth points, and hold a hidden test with an input.
fn scored_groups(package: &Package) -> Vec<Candidate<'_>> {
    let is_neighbour = |test: &&Test| !test.visible && test.starts_program();
    match &package.worth.scoring {
        Scoring::Groups(groups, _) => {
            let each = groups.iter().filter(|it| it.points != Some(0.0)).filter_map(|group| {
                let neighbour =
                    group.tests.iter().map(|&it| &package.tests[it]).rfind(is_neighbour)?;
                Some(Candidate { name: &group.name, neighbour })
            });
            each.collect()
        }
        Scoring::Legacy(_) => {
            let tests = package.tests.iter().filter(is_neighbour);
            let by_folder: BTreeMap<_, _> =
                tests.filter_map(|it| Some((it.name.rsplit_once('/')?.0, it))).collect();
            by_folder.into_iter().map(|(name, neighbour)| Candidate { name, neighbour }).collect()
        }
        Scoring::Shared(_) | Scoring::Stated => Vec::new(),
    }
}

/// `settings` with the test's name added to the `tests` of the groups at these rising positions.
pub fn listing_in(mut settings: String, groups: &[usize], test: &str) -> Result<String, Failure> {
    #[derive(Deserialize)]
    struct Lists {
        groups: Vec<List>,
    }
    #[derive(Deserialize)]
    struct List {
        tests: Spanned<Value>,
    }
    let lists = text::parse_toml::<Lists>(&settings)
        .map_err(|(_, why)| Failure::problem(format!("{SETTINGS_FILE} cannot be read: {why}")))?;
    for list in groups.iter().rev().filter_map(|&it| lists.groups.get(it)) {
        settings.insert_str(list.tests.span().start + 1, &format!("{}, ", Value::from(test)));
    }
    Ok(settings)
}
