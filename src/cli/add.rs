//! `judge add`

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};

use super::matching::newest;
use super::session::Session;
use super::stress::require_sound;
use super::{Exit, Flags, output};
use crate::base::text;
use crate::engine::{Case, Engine, Job, Tests, Validation, Validators};
use crate::problem::{self, Data, Matcher, Package, Test};
use crate::report::terminal::failure::{block, start_of};
use crate::report::terminal::style::{DIM, GREEN, paint};
use crate::report::{Format, inert};
use crate::workflow::add::{self, NewTest, Place};

const PREFIX: &str = "added-";
const TYPED: &str = "-";

/// Add a test to a problem
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge add
  judge add a --input big.txt
  judge add problems/sum --input case.txt --answer expected.txt

With no answer, the problem's reference solution gives one.")]
pub struct Args {
    /// A problem's folder or name [default: the only one here]
    #[arg(value_name = "PROBLEM")]
    problem: Option<String>,
    /// The test's input [default: typed, or read from stdin]
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Its answer, or - to type it
    #[arg(short, long, value_name = "FILE")]
    answer: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        let session = Session::new(flags)?;
        let (package, prefix) = self.problem(&session)?;
        ensure!(package.unpacked.is_none(), "a zip file is never changed; unpack it first");
        ensure!(
            !package.is_of_one_source(),
            "{} keeps the tests of {}; add this one there",
            package.format,
            package.name
        );
        let (input, mut answer) = self.texts(&package)?;

        let engine = session.engine(std::slice::from_ref(&package), [])?;
        let model = package.tests.iter().rfind(|it| it.unit.is_none()).cloned().unwrap_or_default();
        let model = Test {
            validator_args: model.validator_args,
            checker_args: model.checker_args,
            ..Test::default()
        };
        let validators =
            Validators::of(&engine, &package, &package.programs.validators).all_built()?;
        if let Validation::Invalid(by) = validators.check(Data::Bytes(&input), &model)? {
            bail!("nothing was added, as the input is rejected by {by}");
        }
        let is_by_reference = answer.is_none() && package.programs.reference.is_some();
        if is_by_reference {
            answer = Some(answer_of_reference(&session, &engine, &package, &model, &input)?);
        }

        let place = Place::among_tests(&package, &prefix);
        let test = NewTest { input: &input, answer: answer.as_deref(), companions: &[] };
        let files = place
            .save(&test)
            .with_context(|| format!("cannot save the test in {}", place.folder.display()))?;
        let checked = add::check(&engine, &package, &files[0]).inspect_err(|_| add::remove(&files));
        let (after, joined) = checked.context("nothing was added")?;
        let mut notes = Vec::from_iter(
            joined.or(add::worth_of_tests(&*engine.with_unit_tests(&package)?, &after)
                .filter(|_| prefix == PREFIX)),
        );
        if answer.is_none() && package.checking.interactor.is_none() {
            notes.push(
                "it has no answer, so `judge run` shows its output and does not pass it".into(),
            );
        }

        let names: Vec<_> = files
            .iter()
            .map(|it| it.strip_prefix(".").unwrap_or(it).display().to_string())
            .collect();
        let answer = answer.map(|it| String::from_utf8_lossy(&it).into_owned());
        if flags.format == Format::Json {
            let (format, problem) = (crate::record::FORMAT, &package.name);
            let added = serde_json::json!({"format": format, "command": "add", "problem": problem, "saved": names, "answer": answer, "notes": notes});
            return output::print_json(&added).map(|()| Exit::Success);
        }
        let mut out =
            format!("{}{}\n", paint(GREEN.bold(), "wrote "), inert::line(&text::list(&names)));
        if let Some(answer) = answer.filter(|_| is_by_reference) {
            block(&mut out, "The reference's answer", &start_of(&answer), output::width());
        }
        output::print(&out)?;
        notes.iter().for_each(|note| output::note(note));
        Ok(Exit::Success)
    }

    /// With what the names of its new tests start with.
    fn problem(&self, session: &Session) -> anyhow::Result<(Arc<Package>, String)> {
        let named = self.problem.as_deref().map(Path::new);
        let folder = named.filter(|it| it.is_dir() || it.extension().is_some_and(|it| it == "zip"));
        let found = match folder {
            Some(folder) => {
                problem::discover(&[folder.to_owned()], session.encoding).map_err(Into::into)
            }
            None => session.problems(),
        };
        let problems = match (found, folder.or(named.is_none().then_some(".".as_ref()))) {
            // Its first test makes a folder a problem.
            (Err(_), Some(folder)) if session.flags.problems.is_empty() && folder.is_dir() => {
                let name = text::file_name(&folder.canonicalize()?);
                vec![Arc::new(Package {
                    name,
                    root: folder.into(),
                    origin: folder.into(),
                    ..Package::default()
                })]
            }
            (found, _) => found?,
        };
        let name = named.filter(|_| folder.is_none());
        if let [only] = &problems[..] {
            let is_shared = only.tests.iter().any(|it| only.owner_for(it.name.as_ref()).is_some());
            match name.and_then(|it| only.owner_for(it)) {
                Some(owner) => return Ok((Arc::clone(only), format!("{owner}_"))),
                None if is_shared => bail!(
                    "the tests here are named after several sources; say which, as in `judge add a`"
                ),
                None if name.is_none_or(Path::is_file) => {
                    return Ok((Arc::clone(only), PREFIX.into()));
                }
                None => {}
            }
        }
        let stem = name
            .map(|it| if it.is_file() { it.with_extension("") } else { it.into() })
            .unwrap_or_default();
        let stem = stem.to_string_lossy();
        let matcher = Matcher::new(&problems);
        let index =
            match matcher.exactly(&stem).map_or_else(|| matcher.within(&stem), |it| vec![it])[..] {
                [] => bail!(
                    "say which problem the test is for: {}",
                    text::list(problems.iter().map(|it| &it.name))
                ),
                [only] => only,
                ref tied => newest(&stem, tied, &problems)?,
            };
        Ok((Arc::clone(&problems[index]), PREFIX.into()))
    }

    fn texts(&self, package: &Package) -> anyhow::Result<(Vec<u8>, Option<Vec<u8>>)> {
        let input_path = self.input.as_deref().unwrap_or(TYPED.as_ref());
        let is_typed = |path: &Path| path == Path::new(TYPED);
        let is_at_keyboard = is_typed(input_path) && io::stdin().is_terminal();
        ensure!(
            is_at_keyboard
                || !is_typed(input_path)
                || !self.answer.as_deref().is_some_and(is_typed),
            "the input and the answer cannot both come through a pipe; name a file for one"
        );
        let read = |path: &Path, request: &str| {
            let mut bytes = Vec::new();
            if is_typed(path) {
                if io::stdin().is_terminal() {
                    output::say(&paint(DIM, &format!("{request} Ctrl-D ends it.\n")));
                }
                io::stdin().read_to_end(&mut bytes)?;
            } else {
                Data::File { path, binary: package.running.binary }
                    .copy_to(&mut bytes)
                    .context("cannot read")?;
            }
            anyhow::Ok(bytes)
        };
        let input = read(input_path, "Type the input.")?;
        ensure!(
            !input.is_empty() || !is_typed(input_path),
            "the input is empty, so nothing was added"
        );
        let request = match package.programs.reference {
            Some(_) => "Type the answer, or nothing to let the reference give it.",
            None => "Type the answer, if you know it.",
        };
        let answer = match &self.answer {
            Some(path) => Some(read(path, "Type the answer.")?),
            None if is_at_keyboard => {
                Some(read(TYPED.as_ref(), request)?).filter(|it| !it.trim_ascii().is_empty())
            }
            None => None,
        };
        Ok((input, answer))
    }
}

fn answer_of_reference(
    session: &Session,
    engine: &Engine,
    package: &Arc<Package>,
    model: &Test,
    input: &[u8],
) -> anyhow::Result<Vec<u8>> {
    let prepared = engine.prepare(
        package,
        &session
            .selection()
            .needing(crate::engine::Needs { new_answers: true, ..Tests::None.into() }),
        &(),
    )?;
    require_sound(&prepared.findings)?;
    let (problem, reference) = prepared
        .ready
        .zip(package.programs.reference.clone())
        .context("the problem cannot be judged")?;
    let job = Job::trusted(&problem, reference);
    let answer = engine
        .open_trusted(&job)?
        .answer(Case { input: Data::Bytes(input), ..problem.extra_case(model)? })?;
    answer.map_err(|why| anyhow!("nothing was added, as the reference {} {why}", job.name))
}
