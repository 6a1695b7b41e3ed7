//! `gen/GEN`, which has a line of the generator's arguments for each test.

use std::path::Path;

use super::plan::{Call, InputSource, Plan, Subtask, normalised};
use super::programs;
use crate::problem::Package;
use crate::problem::loader::{self, Loaded, PackageDir};

pub const FILE_NAME: &str = "gen/GEN";

pub fn read(problem: &mut Package, dir: &PackageDir, path: &Path) -> Loaded<Plan> {
    let generator = programs::find(dir, "gen", &["generator", "generatore"])?;
    let mut plan = Plan::new(path);
    for (number, line) in (1..).zip(loader::read(path)?.lines()) {
        let bad = |message: &str| loader::bad(path, Some(number), message);
        let mut parts = line.split('#');
        let (command, comment) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let (word, value) = comment.split_once(':').unwrap_or_default();
        // CMS allows a space before its own two words. To task-maker, that makes a comment.
        let word = Some(word.trim()).filter(|it| ["ST", "COPY"].contains(it)).unwrap_or(word);
        match (word, command.trim()) {
            ("ST", "") if plan.subtasks.is_empty() && !plan.recipes.is_empty() => {
                return Err(bad("the tests before the first subtask are in none"));
            }
            ("ST", "") => {
                let points = Some(loader::parse_points(value.trim()).map_err(|it| bad(&it))?);
                plan.add_subtask(Subtask { points, line: Some(number), ..Subtask::default() })?;
            }
            ("STNAME" | "STDEP", "") => {
                let subtask = plan.subtasks.last_mut();
                let subtask =
                    subtask.ok_or_else(|| bad(&format!("#{word}: must follow a #ST:")))?;
                if word == "STDEP" {
                    subtask.includes.extend(value.split_whitespace().map(str::to_owned));
                } else if subtask.name.replace(normalised(value.trim())).is_some() {
                    return Err(bad("this subtask has a name already"));
                }
            }
            ("COPY", "") => plan.add_test(InputSource::Copy(value.trim().to_owned()))?,
            ("ST" | "STNAME" | "STDEP" | "COPY", _) => {
                return Err(bad("a test and a command share this line"));
            }
            (_, "") if word.starts_with("ST") && word.bytes().all(|it| it.is_ascii_uppercase()) => {
                let why = format!("#{word}: is none of #ST:, #STNAME: and #STDEP:");
                problem.report(loader::unread(path, Some(number), why));
            }
            (_, "") => {}
            (_, command) => {
                let args = shlex::split(command).ok_or_else(|| bad("a quote is not closed"))?;
                let call = generator.clone().map(|program| Box::new(Call { program, args }));
                plan.add_test(call.map_or(InputSource::Unknown, InputSource::Generate))?;
            }
        }
    }
    Ok(plan)
}
