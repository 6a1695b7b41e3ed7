//! Adds one test, which the user wrote, to a problem.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};

use super::matching::{self, Search};
use super::save::{self, Destination, NewTest, Saved};
use crate::base::{paths, text};
use crate::engine::{Engine, Overrides};
use crate::problem::{Matcher, Package};

const PREFIX: &str = "added-";

pub struct Target {
    /// `None` for a folder that its first test is about to make a problem.
    pub package: Option<Arc<Package>>,
    pub name: String,
    destination: Destination,
    /// In a folder whose tests are named after several sources, the one that gets the test.
    owner: Option<String>,
}

impl Target {
    /// `named` is a problem's folder, or the name of a problem or of a source.
    pub fn find(search: &Search, named: Option<&Path>) -> anyhow::Result<Self> {
        let folder = named.filter(|it| it.is_dir() || it.extension().is_some_and(|it| it == "zip"));
        let (here, name) = (folder.unwrap_or(Path::new(".")), named.filter(|_| folder.is_none()));
        let found = Search { named: if folder.is_some() { &[] } else { search.named }, ..*search }
            .problems_or(here);
        if found.is_err() && search.named.is_empty() && name.is_none() && here.is_dir() {
            let (name, destination) =
                (text::file_name(&paths::real(here)?), Destination::Folder(here.join("tests")));
            return Ok(Self { package: None, name, destination, owner: None });
        }
        Self::among(&found?, name, search.note)
    }

    fn among(
        problems: &[Arc<Package>],
        name: Option<&Path>,
        note: &dyn Fn(&str),
    ) -> anyhow::Result<Self> {
        let of = |package: &Arc<Package>, owner| {
            let destination = Destination::Problem.of_problem(Some(package), &[])?;
            Ok(Self {
                package: Some(Arc::clone(package)),
                name: package.name.clone(),
                destination,
                owner,
            })
        };
        if let [only] = problems {
            let is_shared = only.tests.iter().any(|it| only.owner_for(it.name.as_ref()).is_some());
            match name.and_then(|it| only.owner_for(it)) {
                Some(owner) => return of(only, Some(owner)),
                None if is_shared => bail!(
                    "the tests here are named after several sources; say which, as in `judge add a`"
                ),
                None if name.is_none_or(Path::is_file) => return of(only, None),
                None => {}
            }
        }
        let stem = name
            .map(|it| if it.is_file() { it.with_extension("") } else { it.into() })
            .unwrap_or_default();
        let (stem, matcher) = (stem.to_string_lossy(), Matcher::new(problems));
        let index =
            match matcher.exactly(&stem).map_or_else(|| matcher.within(&stem), |it| vec![it])[..] {
                [] => bail!(
                    "say which problem the test is for: {}",
                    text::list(problems.iter().map(|it| &it.name))
                ),
                [only] => only,
                ref tied => matching::newest(&stem, tied, problems, note)?,
            };
        of(&problems[index], None)
    }

    /// With no answer, the reference gives it.
    pub fn add(
        &self,
        engine: &Engine,
        input: &[u8],
        answer: Option<&[u8]>,
        overrides: Overrides,
    ) -> anyhow::Result<Saved> {
        // The plainest test lends what all of them need, such as arguments.
        let tests = self.package.iter().flat_map(|it| &it.tests).filter(|it| it.is_model());
        let plainest = tests.rev().min_by_key(|it| {
            (it.exit_status.is_some(), it.is_bonus, it.companions.len() + it.program_args.len())
        });
        let new = NewTest {
            prefix: &self.owner.as_ref().map_or(PREFIX.to_owned(), |it| format!("{it}_")),
            input,
            answer,
            model: &plainest.cloned().unwrap_or_default(),
            was_tried: false,
            exposes_reference: false,
        };
        let saved = save::save(engine, self.package.as_ref(), &self.destination, &new, overrides);
        let mut saved = saved.context("nothing was added")?;
        saved.notes.extend(saved.worth.take().filter(|_| self.owner.is_none()));
        Ok(saved)
    }
}
