//! Reads what is to be compared: whole sources, starter code and earlier classes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::{Document, shape};
use crate::base::archive::{self, Budget};
use crate::base::units::ByteSize;
use crate::base::{paths, text};
use crate::class::intake::{self, Exercise, Found, Request, Work};
use crate::compile::sources::member::start_of;
use crate::compile::sources::notebook;
use crate::language::config::{Framework, is_header};
use crate::record::{SourceText, Status};

/// What lies beyond this in one program is a table of data, and is not compared.
const LARGEST_PROGRAM: ByteSize = ByteSize::mib(4);
const MOST_STARTER_FILES: usize = 10_000;
const LARGEST_STARTER: ByteSize = ByteSize::mib(256);
const KEPT_CHARACTERS: usize = 64 << 10;
const UNNAMED_PROBLEM: &str = "all";

/// The code that a class is seen against.
pub struct Background {
    /// Each with its name.
    pub(super) earlier: Vec<(String, Vec<Work>)>,
}

impl Background {
    /// The sources in the files, folders and zips that the class was given.
    pub fn read_starter(starter: &[PathBuf], request: &Request) -> anyhow::Result<Vec<SourceText>> {
        let mut all = Vec::new();
        for (nth, path) in starter.iter().enumerate() {
            let sources =
                starter_at(path, &request.staging.join(format!("starter-{nth}")), request);
            all.extend(
                sources
                    .with_context(|| format!("cannot use the starter code {}", path.display()))?,
            );
        }
        Ok(all)
    }

    pub fn read(earlier: &[PathBuf], request: &Request) -> anyhow::Result<Self> {
        let mut background = Self { earlier: Vec::new() };
        for (nth, class) in earlier.iter().enumerate() {
            let failed = || format!("cannot use the earlier class {}", class.display());
            let real = paths::real(class).with_context(failed)?;
            ensure!(!paths::is_same(request.class, &real), "{}: it is the class itself", failed());
            let staging = request.staging.join(format!("earlier-{nth}"));
            std::fs::create_dir_all(&staging).with_context(failed)?;
            let own = Request {
                class,
                staging: &staging,
                roster: None,
                is_one_student: false,
                policy: &Default::default(),
                ..*request
            };
            // Another year may have named its files in another way.
            let work = intake::read(&own).or_else(|error| match own.pattern {
                Some(_) => intake::read(&Request { pattern: None, ..own }),
                None => Err(error),
            });
            let has_namesake =
                earlier.iter().filter(|it| it.file_name() == class.file_name()).count() > 1;
            let name =
                if has_namesake { class.display().to_string() } else { text::file_name(&real) };
            background.earlier.push((name, work.with_context(failed)?.work));
        }
        Ok(background)
    }

    /// The class's starter code, with the problem's own and its graders. Judging reports a grader
    /// that cannot be read.
    pub(super) fn starter_for(problem: &Exercise, request: &Request) -> Vec<SourceText> {
        let includes = problem.package.iter().flat_map(|it| &it.building.includes);
        let starter = problem.package.iter().flat_map(|it| &it.workspace.starter);
        let files = includes.flat_map(|include| &include.files).chain(starter);
        let sources = files.filter(|(name, _)| is_source(name, request));
        let given = sources.map(|(name, path)| {
            read(name.display().to_string(), path, LARGEST_PROGRAM.as_bytes(), request)
        });
        // Every student's notebook has nbgrader's test cells and locked cells.
        let suites = problem.package.iter().flat_map(|it| &it.unit_tests.files);
        let cells = suites
            .filter(|it| it.framework == Framework::Nbgrader)
            .map(|it| SourceText { name: text::file_name(&it.path), text: it.text().into_owned() });
        given.flatten().chain(cells).chain(request.starter.iter().cloned()).collect()
    }
}

fn is_source(name: &Path, request: &Request) -> bool {
    request.config.language_of(name).is_some() || is_header(name)
}

fn read(name: String, path: &Path, most: u64, request: &Request) -> anyhow::Result<SourceText> {
    if let Some(code) = notebook::code_in(name.as_ref(), path) {
        return Ok(SourceText { name, text: text::clip(&code, most as usize) });
    }
    let bytes = start_of(path, most).with_context(|| format!("cannot read {}", path.display()))?;
    let text = text::decode(&bytes, request.encoding).text.into_owned();
    Ok(SourceText { name, text })
}

fn starter_at(path: &Path, scratch: &Path, request: &Request) -> anyhow::Result<Vec<SourceText>> {
    let is_zip = path.metadata()?.is_file()
        && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
    if is_zip {
        let mut budget = Budget::new(MOST_STARTER_FILES, LARGEST_STARTER);
        archive::unpack(path, scratch, request.encoding, &mut budget)
            .map_err(|error| anyhow::anyhow!("it {error}"))?;
    }
    let is_own = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        entry.depth() == 0
            || !(paths::is_clutter(path)
                || paths::is_library_name(&text::file_name(path))
                || paths::is_made_by_tool(path))
    };
    let mut sources = Vec::new();
    for entry in WalkDir::new(if is_zip { scratch } else { path })
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_own)
    {
        let file = entry?.into_path();
        if file.is_file() && is_source(&file, request) {
            sources.push(read(text::file_name(&file), &file, LARGEST_PROGRAM.as_bytes(), request)?);
            ensure!(
                sources.len() <= MOST_STARTER_FILES,
                "it holds over {MOST_STARTER_FILES} sources"
            );
        }
    }
    ensure!(!sources.is_empty(), "it holds no source in a language that the judge knows");
    Ok(sources)
}

/// The programs for one problem, and the ids of those whose work for it cannot be compared.
/// `earlier` is the name of an earlier class.
pub(super) fn programs(
    work: &[Work],
    problem: usize,
    earlier: Option<&str>,
    request: &Request,
) -> anyhow::Result<(Vec<Document>, Vec<String>)> {
    let (mut programs, mut not_compared) = (Vec::<Document>::new(), Vec::new());
    let mut of_teams = HashMap::new();
    for work in work {
        let id =
            earlier.map_or(work.student.id.clone(), |class| format!("{class}/{}", work.student.id));
        let sources = match &work.found[problem] {
            Found::Nothing(Status::NoSubmission | Status::ProblemMissing, _) => continue,
            // Whichever the teacher chooses, all were handed in.
            Found::Nothing(..) => [&work.candidates[problem][..], &work.unplaced[problem]].concat(),
            Found::Program(program) => whole_sources(program, request)?,
        };
        if sources.is_empty() {
            not_compared.push(id);
            continue;
        }
        if let Some(team) = &work.student.team {
            let content = shape::hash(Vec::from_iter(sources.iter().map(|it| &it.text)));
            let first = *of_teams.entry((team, content)).or_insert(programs.len());
            if let Some(first) = programs.get_mut(first) {
                first.teammates.push(id);
                continue;
            }
        }
        programs.push(Document {
            id,
            teammates: Vec::new(),
            team: work.student.team.clone().filter(|_| earlier.is_none()),
            is_earlier: earlier.is_some(),
            has_result: matches!(work.found[problem], Found::Program(_)) && earlier.is_none(),
            sources,
        });
    }
    Ok((programs, not_compared))
}

/// The record keeps only the start of a long source, so they are read from the staged copy.
fn whole_sources(program: &intake::HandIn, request: &Request) -> anyhow::Result<Vec<SourceText>> {
    let (copy, mut room) = (&program.code.path, LARGEST_PROGRAM.as_bytes());
    let whole = |kept: &SourceText| {
        if !kept.text.ends_with('…') {
            return Ok(kept.clone());
        }
        let path = if copy.is_dir() { copy.join(&kept.name) } else { copy.clone() };
        let source = read(kept.name.clone(), &path, room, request)?;
        room = room.saturating_sub(source.text.len() as u64);
        Ok(source)
    };
    program.sources.iter().map(whole).collect()
}

pub(super) fn as_kept(sources: Vec<SourceText>) -> Vec<SourceText> {
    let clipped = |source: SourceText| SourceText {
        text: text::clip(&source.text, KEPT_CHARACTERS),
        ..source
    };
    sources.into_iter().map(clipped).collect()
}

fn named(name: String) -> Exercise {
    Exercise { name, package: None }
}

/// Stands for the one problem of a class whose problems are not given.
pub fn unnamed_problem() -> Exercise {
    named(UNNAMED_PROBLEM.to_owned())
}

/// Where most students have several programs for the unnamed problem, the names that many of
/// them gave to those are the problems. Otherwise there are none.
pub fn guess_problems(work: &[Work]) -> Vec<Exercise> {
    let name_of = |file: &SourceText| {
        let path = Path::new(&file.name).with_extension("");
        let mut names = path.iter().rev().map(|it| text::folded(&it.to_string_lossy()));
        names.find(|name| !intake::is_generic(name))
    };
    let mut holders = BTreeMap::<_, usize>::new();
    let of_several: Vec<_> =
        work.iter().map(|it| &it.candidates[0]).filter(|it| it.len() > 1).collect();
    for files in &of_several {
        for name in files.iter().filter_map(name_of).collect::<BTreeSet<_>>() {
            *holders.entry(name).or_default() += 1;
        }
    }
    holders.retain(|_, count| *count > 1 && *count * 3 >= of_several.len());
    let is_usual = of_several.len() * 2 >= work.len() && holders.len() > 1;
    match is_usual {
        // A class has more students than problems, so this one has a folder for each problem.
        true if holders.len() > work.len() => {
            work.iter().map(|it| named(it.student.id.clone())).collect()
        }
        true => holders.into_keys().map(named).collect(),
        false => Vec::new(),
    }
}
