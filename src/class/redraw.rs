//! Works out the grades of saved results anew, without judging.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::home::Home;
use super::policy::{LazyEncoding, LoadedPolicy, Search};
use super::{Graded, attention, marks};
use crate::base::message::Remarks;
use crate::base::paths;
use crate::engine::shard;
use crate::record::{Contents, PolicyFiles, Record, ResultsFolder, Status, stored};

/// `results` are one record, or the shards of one. They are to replace what is in `out`.
pub fn redraw(
    results: &[PathBuf],
    out: Option<&ResultsFolder>,
    named: &PolicyFiles,
    encoding: LazyEncoding,
    remarks: Remarks,
) -> anyhow::Result<Graded> {
    let records = read(results)?;
    let is_source = |out: &ResultsFolder| matches!(results, [only] if paths::is_same(&stored::file_of(only), &stored::file_of(out.path())));
    let other = out.filter(|out| !is_source(out));
    let homes = records.iter().zip(results).filter_map(|((_, record), path)| {
        let recorded = record.class.as_ref()?.policy_files.clone().unwrap_or_default();
        Some(Home::of(path, &recorded, encoding))
    });
    let identities: Vec<_> = records.iter().map(|(_, record)| record.identity()).collect();
    let earlier = other.and_then(|out| stored::grading(out.path()).map(|it| (out.path(), it)));
    let is_same_lab = earlier.as_ref().is_none_or(|(_, earlier)| {
        identities.iter().any(|it| it.shares_a_problem_with(&earlier.assignment))
    });
    let same = earlier.as_ref().filter(|_| is_same_lab);
    let homes = homes.chain(same.map(|(out, it)| Home::of(out, &it.policy_files, encoding)));
    let home = homes.reduce(|first, next| match first.folder == next.folder && !next.is_doubtful {
        true => Home { used: first.used.or(next.used), ..first },
        false => first,
    });
    let mut record = merged(records)?;
    if let Some((class, (_, earlier))) = record.class.as_mut().zip(same)
        && !class.assignment.is_empty()
    {
        class.assignment.absorb(&earlier.assignment);
    }
    let policy = match home.filter(|_| record.class.is_some()) {
        Some(home) => {
            let files: Vec<_> = results.iter().map(|it| stored::file_of(it)).collect();
            let folders = files.iter().filter(|it| it.ends_with(stored::FILE_NAME));
            let folders = folders.filter_map(|it| it.parent());
            let folders = folders.map(|it| if it == "" { Path::new(".") } else { it });
            if let Some(out) = other.filter(|_| !is_same_lab) {
                ensure!(
                    marks::files_in(out.path())?.is_empty(),
                    "{} holds the marks of another assignment; name another folder",
                    out.path().display()
                );
            }
            let out = other.filter(|_| is_same_lab).map(ResultsFolder::path);
            LoadedPolicy::find(&Search {
                named,
                home: &home,
                assignment: &record.identity(),
                results: &Vec::from_iter(folders.chain(out)),
                last_lab: None,
                is_in_class: &|path| lies_in_class(path, &record),
                encoding,
                remarks,
            })?
        }
        None => {
            ensure!(
                named.paths().next().is_none(),
                "these results come from `{}`, but --assignment and --decisions are for a class",
                record.command
            );
            LoadedPolicy::default()
        }
    };
    let mut replaced = Contents::default();
    if let Some(out) = other
        && let Some(earlier) = out.earlier(remarks)?
    {
        ensure!(
            record.class.is_some() || earlier.class.is_none(),
            "{} holds the grades of a class, which these results would replace; name another folder",
            out.path().display()
        );
        replaced = Contents::of(&earlier);
    }
    Ok(Graded::new(record, policy, replaced))
}

/// Each record with the name of its file.
pub(super) fn read(results: &[PathBuf]) -> anyhow::Result<Vec<(String, Record)>> {
    results.iter().map(|path| Ok((path.display().to_string(), stored::read(path)?))).collect()
}

/// The whole that some shards make up. What only the whole class shows is worked out anew.
pub(super) fn merged(records: Vec<(String, Record)>) -> anyhow::Result<Record> {
    let are_shards = records.iter().any(|(_, record)| record.shard.is_some());
    let mut record = shard::merge(records)?;
    if are_shards {
        attention::refresh(&mut record);
    }
    Ok(record)
}

/// A record does not say where its class is, but it names each submission by its path from there.
fn lies_in_class(path: &Path, record: &Record) -> bool {
    const SAMPLES: usize = 20;
    // A chosen file may lie beside the decisions instead.
    let names =
        record.results.iter().filter(|it| it.status == Status::Judged && it.chosen_file.is_none());
    let names: Vec<_> = names.collect();
    let names: Vec<_> = names.iter().step_by(names.len() / SAMPLES + 1).collect();
    let is_class = |folder: &Path| {
        // A path may go on inside an archive.
        let is_there = |name: &str| Path::new(name).ancestors().any(|it| folder.join(it).is_file());
        names.iter().filter(|result| is_there(&result.submission)).count() * 2 > names.len()
    };
    paths::destination(path).ancestors().skip(1).any(is_class)
}
