//! Picks, from one student's files, the one that starts the program for a problem.

use std::path::PathBuf;

use super::kind::{self, Kind};
use super::names::{self, Names};
use super::{Exercise, Item, Request};
use crate::base::text;
use crate::base::units::ByteSize;
use crate::compile::sources::main_file::{Chosen, Folder};
use crate::compile::sources::member::FolderFile;
use crate::compile::sources::selection::{self, MOST_SOURCES};
use crate::language::config::Config;
use crate::record::{SourceText, Status};

const MOST_SOURCE_BYTES: ByteSize = ByteSize::mib(64);

pub struct File {
    pub item: Item,
    pub kind: Kind,
    pub member: FolderFile,
}

pub struct Files<'a> {
    pub all: Vec<File>,
    /// Those named like build scripts, which are no programs but are part of a project.
    scripts: Vec<File>,
    starter: &'a [SourceText],
    unreadable: &'a [Item],
    config: &'a Config,
    names: &'a Names,
    is_empty: bool,
    pub is_too_much: bool,
}

pub struct Choice<'a> {
    pub main: &'a File,
    pub notes: Vec<String>,
}

/// The files of one program.
pub struct Selected<'a> {
    /// The main file comes first.
    pub parts: Vec<&'a File>,
    pub others: Vec<&'a File>,
    pub root: PathBuf,
    /// Data that a test names, and that nothing says is to be handed in or removed.
    pub suspects: Vec<&'a File>,
}

pub struct Refusal<'a> {
    pub status: Status,
    pub message: String,
    pub candidates: Vec<&'a File>,
    /// The sources that could not be placed, and may be the program.
    pub unplaced: Vec<&'a File>,
}

impl Refusal<'_> {
    fn new(status: Status, message: String) -> Self {
        Self { status, message, candidates: Vec::new(), unplaced: Vec::new() }
    }
}

/// The problems that its path fits; none if it names none.
pub fn problems_of(item: &Item, names: &Names) -> Vec<usize> {
    // `a.out` is not for a problem called A.
    let stem =
        Some(item.file_name()).filter(|it| !["a.out", "a.exe"].contains(it)).map(names::stem);
    let given = item.problem.or(names.only_problem());
    given.map_or_else(|| names.nearest(stem.into_iter().chain(item.folders())), |it| vec![it])
}

/// `files` are those that `chosen` counts.
fn choice<'a>(chosen: Chosen, files: &[&'a File]) -> Result<Choice<'a>, Refusal<'a>> {
    let (main, notes) = chosen.map_err(|several| {
        let candidates = Vec::from_iter(several.iter().map(|&it| files[it]));
        let message = format!(
            "it could be any of {}",
            text::list(candidates.iter().map(|it| &it.item.shown))
        );
        Refusal { candidates, ..Refusal::new(Status::SeveralCandidates, message) }
    })?;
    Ok(Choice { main: files[main], notes })
}

impl File {
    fn new(mut item: Item, config: &Config, names: &Names) -> Self {
        if let Some(inner) = kind::without_txt(&item.name, config).map(str::to_owned) {
            item.notes.push(format!("{} was taken without its .txt", item.file_name()));
            item.name = inner;
        }
        let kind = Kind::of(&item, config, names);
        let mut member = FolderFile::new(item.name.as_ref(), &item.path, config);
        member.family.take_if(|_| !matches!(kind, Kind::Source(_) | Kind::Header));
        member.problems = problems_of(&item, names);
        member.is_tryout = member.is_named_as_tryout(|name| names.exactly(name).is_some());
        Self { item, kind, member }
    }

    pub fn stem(&self) -> &str {
        names::stem(self.item.file_name())
    }

    fn is_source(&self) -> bool {
        matches!(self.kind, Kind::Source(_))
    }

    fn indices(wanted: &[&Self], files: &[&Self]) -> Vec<usize> {
        let position = |&it: &&Self| files.iter().position(|&file| std::ptr::eq(file, it));
        wanted.iter().filter_map(position).collect()
    }
}

impl<'a> Files<'a> {
    pub fn new(
        items: Vec<Item>,
        unreadable: &'a [Item],
        request: &'a Request,
        names: &'a Names,
    ) -> Self {
        let Request { config, starter, .. } = *request;
        let is_empty = items.is_empty();
        let mut all: Vec<_> =
            items.into_iter().map(|item| File::new(item, config, names)).collect();
        let is_problem = |name: &str| names.exactly(name).is_some();
        let is_tools =
            |file: &mut File| !file.item.is_chosen && file.member.is_scaffolding(is_problem);
        let scripts = all.extract_if(.., is_tools).filter(|it| !it.member.is_generated(is_problem));
        let mut scripts: Vec<_> = scripts.collect();
        scripts.truncate(MOST_SOURCES);
        for script in &mut scripts {
            script.member.is_tryout = true;
            selection::survey(&mut [&mut script.member], config);
        }
        let code =
            || all.iter().filter(|it| it.member.family.is_some() || it.kind == Kind::Executable);
        let bytes: u64 =
            code().filter_map(|it| it.item.path.metadata().ok()).map(|it| it.len()).sum();
        let is_too_much = code().count() > MOST_SOURCES || bytes > MOST_SOURCE_BYTES.as_bytes();
        if !is_too_much {
            selection::survey(&mut Vec::from_iter(all.iter_mut().map(|it| &mut it.member)), config);
        }
        Self { all, scripts, starter, unreadable, config, names, is_empty, is_too_much }
    }

    /// The files that can be read, and the folder that they make.
    fn usable<'f>(&'f self, index: usize, problem: &'f Exercise) -> (Vec<&'f File>, Folder<'f>) {
        let scripts = self.scripts.iter().filter(|_| problem.takes_projects());
        let files = self.all.iter().chain(scripts).filter(|it| it.item.obstacle.is_none());
        let (files, all): (_, Vec<_>) = files.map(|it| (it, &it.member)).unzip();
        let mut folder = Folder::new(all, problem.package.as_deref(), self.names, self.config);
        (folder.starter, folder.position) = (self.starter, Some(index));
        (files, folder)
    }

    pub fn select<'f>(
        &'f self,
        main: &'f File,
        index: usize,
        problem: &'f Exercise,
    ) -> Selected<'f> {
        let (files, folder) = self.usable(index, problem);
        let is_code = main.member.family.is_some();
        let has_company =
            is_code || problem.takes_projects() && !text::is_machine_code(&main.item.path);
        let (&[main], true) = (&File::indices(&[main], &files)[..], has_company) else {
            let (others, suspects, root) = Default::default();
            return Selected { parts: vec![main], others, suspects, root };
        };
        let found = folder.select(main);
        // A reference shows which files the tests create.
        let has_reference =
            problem.package.as_ref().is_some_and(|it| it.programs.reference.is_some());
        let suspects = if is_code && !has_reference {
            folder.named_by_tests(&found.others)
        } else {
            Vec::new()
        };
        let [parts, others, suspects] = [found.parts, found.others, suspects]
            .map(|it| it.iter().map(|&it| files[it]).collect());
        Selected { parts, others, suspects, root: found.root }
    }

    pub fn choose<'f>(
        &'f self,
        index: usize,
        problem: &'f Exercise,
    ) -> Result<Choice<'f>, Refusal<'f>> {
        if self.is_too_much {
            let limits = format!("{MOST_SOURCES} files or {MOST_SOURCE_BYTES}");
            let message =
                format!("the code is over {limits}; remove what is not the student's own");
            return Err(Refusal::new(Status::NotRecognised, message));
        }
        let may_be_for = |problems: &[usize]| problems.is_empty() || problems.contains(&index);
        let (tryouts, possible): (Vec<_>, Vec<_>) = (self.all.iter())
            .filter(|file| file.kind.could_be_program() && may_be_for(&file.member.problems))
            .partition(|file| file.member.is_tryout);
        let those = |is_wanted: &dyn Fn(&File) -> bool| -> Vec<&File> {
            possible.iter().copied().filter(|file| is_wanted(file)).collect()
        };
        let is_placed = |file: &File| file.member.problems == [index];
        let sources = those(&|file| is_placed(file) && file.is_source());
        let (files, folder) = self.usable(index, problem);
        let one_of = |these: &[&File]| choice(folder.one_of(&File::indices(these, &files)), &files);
        if let Some(chosen) = folder.main_file(&File::indices(&sources, &files)) {
            return choice(chosen, &files);
        }

        let archives = self.unreadable.iter().filter(|it| may_be_for(&problems_of(it, self.names)));
        let archives = text::list(archives.map(Item::complaint));
        if !archives.is_empty() {
            let message = format!("{archives}. Unpack it by hand, or ask for it again");
            return Err(Refusal::new(Status::UnreadableArchive, message));
        }
        let mut doubts = those(&|file| file.kind == Kind::Unknown || file.member.starts);
        if doubts.is_empty() && !sources.is_empty() {
            return one_of(&sources);
        }
        let has_source = self.all.iter().any(|file| file.is_source() && !file.member.is_tryout);
        let has_program = self.all.iter().any(|file| file.member.starts && !file.member.is_tryout);
        doubts.extend(those(&|file| file.is_source() && !file.member.starts && !has_program));
        doubts.extend(tryouts.iter().filter(|it| it.is_source() && (is_placed(it) || !has_source)));
        let executables = those(&|file| is_placed(file) && file.kind == Kind::Executable);
        if doubts.is_empty() && !executables.is_empty() {
            let mut choice = one_of(&executables)?;
            choice.notes.push("no source was handed in, so the executable was judged".to_owned());
            return Ok(choice);
        }
        // Beginners call their only file test.c.
        if let ([only], []) = (&doubts[..], &sources[..])
            && only.member.is_tryout
            && is_placed(only)
            && (only.stem().eq_ignore_ascii_case("test")
                || self.names.exactly(only.stem()).is_some())
            && possible.is_empty()
        {
            return one_of(&doubts);
        }
        // An unnamed binary beside sources is what they were built into.
        let is_binary = |file: &File| matches!(file.kind, Kind::Executable | Kind::Compiled);
        doubts.extend(those(&|file| is_binary(file) && (is_placed(file) || !has_source)));
        Err(self.refusal(&doubts, problem))
    }

    fn refusal<'f>(&self, doubts: &[&'f File], problem: &Exercise) -> Refusal<'f> {
        if doubts.is_empty() {
            return if self.is_empty && self.unreadable.is_empty() {
                Refusal::new(Status::NoSubmission, "nothing was handed in".to_owned())
            } else {
                Refusal::new(
                    Status::ProblemMissing,
                    format!("no program was handed in for {}", problem.name),
                )
            };
        }
        let complaints = text::list(doubts.iter().map(|file| match file.kind {
            Kind::Unknown | Kind::Compiled if file.item.obstacle.is_none() => {
                format!("{} is not a source that the judge can read", file.item.shown)
            }
            _ => file.item.complaint(),
        }));
        let name = &problem.name;
        let advice = format!("If the program for {name} is there, save it under that name");
        let unplaced = doubts.iter().copied().filter(|it| it.is_source()).collect();
        Refusal {
            unplaced,
            ..Refusal::new(Status::NotRecognised, format!("{complaints}. {advice}"))
        }
    }
}
