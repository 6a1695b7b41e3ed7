//! Tries a small program in every language.

use super::save::Place;
use crate::base::verdict::Verdict;
use crate::engine::{Engine, Job, Observer, Selection, Tests};
use crate::language::config::{Config, Language};
use crate::problem::{self, Code, Source};
use crate::sandbox::Staging;

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    NotInstalled,
    /// Installed, but `config.toml` gives it no `sample`.
    Untested,
    Broken,
}

#[derive(serde::Serialize)]
pub struct Checkup {
    pub id: String,
    pub name: String,
    pub status: Health,
    /// Its first program's path, or what is wrong.
    pub detail: String,
    /// Those with which `detail` ends.
    #[serde(skip)]
    pub hints: Vec<String>,
}

/// Judges each language's sample on a problem whose answer is `ok`.
pub fn check_languages(
    engine: &Engine,
    config: &Config,
    observer: &dyn Observer,
) -> anyhow::Result<Vec<Checkup>> {
    let folder = Staging::new()?;
    let root = folder.path().join("problem");
    Place::new(&root, "sample-").write(b"", &[], Some(b"ok\n"))?.finish()?;
    let package = problem::discover(&[root], encoding_rs::UTF_8)?.swap_remove(0);
    let problem = engine.prepare(&package, &Selection::default(), &())?.into_ready(Tests::All)?;

    let (mut checkups, mut jobs, mut tried) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (id, language)) in config.languages.iter().enumerate() {
        let (status, detail) = find_programs(engine, language);
        if let Some(sample) = language.sample.as_ref().filter(|_| status == Health::Untested) {
            let path = folder.path().join(format!("sample{index}"));
            std::fs::write(&path, sample)?;
            let code = Code { path, language: Some(id.clone()), ..Code::default() };
            jobs.push(Job {
                name: language.name.clone(),
                ..Job::trusted(&problem, Source::Code(code))
            });
            tried.push(index);
        }
        checkups.push(Checkup {
            id: id.clone(),
            name: language.name.clone(),
            status,
            detail,
            hints: Vec::new(),
        });
    }
    for (index, judged) in tried.into_iter().zip(engine.judge(&jobs, observer)?) {
        let checkup = &mut checkups[index];
        checkup.status = Health::Ok;
        if judged.result.verdict != Some(Verdict::Ac) {
            let evidence = judged.result.deciding_test().and_then(|test| test.evidence.as_ref());
            let stderr = evidence.map_or("", |evidence| &evidence.stderr);
            (checkup.status, checkup.detail) =
                (Health::Broken, format!("{stderr}\n{}", judged.result.message).trim().to_owned());
            checkup.hints = judged.result.hints;
        }
    }
    Ok(checkups)
}

fn find_programs(engine: &Engine, language: &Language) -> (Health, String) {
    let mut first = None;
    for name in language.programs() {
        match engine.toolchains().find(name) {
            Ok(tool) => drop(first.get_or_insert(tool.path.display().to_string())),
            Err(_) => return (Health::NotInstalled, format!("needs {name}")),
        }
    }
    (Health::Untested, first.unwrap_or_default())
}
