//! Reads the files of a program, within bounds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::main_file::Folder;
use super::member::{FolderFile, family_of};
use super::project::Fitting;
use super::selection::{self, Selection};
use super::{Part, SourceFile};
use crate::base::failure::Failure;
use crate::base::units::ByteSize;
use crate::base::{paths, text};
use crate::compile::Builder;
use crate::problem::{Code, Matcher, Package};

pub const MOST_FILES: usize = 2000;
pub const LARGEST_PROGRAM: ByteSize = ByteSize::mib(64);

/// A file's name in the build, and its path.
type Listed = (PathBuf, PathBuf);

#[derive(Default)]
pub struct Gathered {
    /// Its own files, all as data so far, and then the support files that it has no namesake of.
    pub files: Vec<SourceFile>,
    /// What is only laid beside them, even if it is a source.
    pub others: Vec<SourceFile>,
    pub entry: Option<String>,
    /// It is one source, whose name does not matter.
    pub is_lone: bool,
    pub fitting: Fitting,
}

/// `problem` is set for a submission.
pub fn gather(
    builder: &Builder,
    code: &Code,
    problem: Option<&Package>,
) -> Result<Gathered, Failure> {
    let mut size = ByteSize::default();
    let mut load = |(name, path): Listed| {
        let bytes = read(&path)?;
        size = size + ByteSize::bytes(bytes.len() as u64);
        if size > LARGEST_PROGRAM {
            return Err(Failure::submission(format!(
                "the program's files are over {LARGEST_PROGRAM}"
            )));
        }
        Ok(SourceFile { name, bytes, part: Part::Data, is_supplied: false })
    };
    let (listed, is_file) = (list(builder, code)?, !code.path.is_dir());
    let mut gathered =
        Gathered { entry: code.entry.clone(), is_lone: is_file, ..Gathered::default() };
    let largest_code = problem.and_then(|it| it.building.largest_code);
    // The formats of packages say that a program is all of its folder.
    let has_graders = |it: &Package| !it.building.includes.is_empty();
    let problem = problem.filter(|it| {
        it.takes_projects() || code.package.is_none() && (!is_file || has_graders(it))
    });
    match problem.map_or(Ok(None), |problem| select(builder, code, problem, &listed))? {
        Some(selected) => {
            let placed = |&index: &usize| {
                let (name, path) = &listed[index];
                let name = name.strip_prefix(&selected.root).unwrap_or(name);
                (selected.fitting.package_folder.join(name), path.clone())
            };
            // A lone file's name stays out of its build's key.
            if !is_file {
                gathered.entry = Some(placed(&selected.parts[0]).0.display().to_string());
            }
            gathered.fitting = selected.fitting.clone();
            gathered.is_lone = selected.is_lone;
            let parts = BTreeSet::from_iter(&selected.parts);
            gathered.files =
                parts.into_iter().map(placed).map(&mut load).collect::<Result<_, _>>()?;
            gathered.others =
                selected.others.iter().map(placed).map(load).collect::<Result<_, _>>()?;
        }
        None => gathered.files = listed.into_iter().map(load).collect::<Result<_, _>>()?,
    }
    if let Some(most) = largest_code.filter(|most| size > *most) {
        let bytes = size.as_bytes();
        let message =
            format!("this problem takes at most {most} of code, and it has {bytes} bytes");
        return Err(Failure::breach(message));
    }
    for path in &code.support {
        let name = PathBuf::from(text::file_name(path));
        if gathered.files.iter().all(|file| file.name != name) {
            let bytes = read(path)?;
            gathered.files.push(SourceFile::supplied(name, bytes));
        }
    }
    for path in &code.reach.linked {
        let (name, bytes) = (text::file_name(path).into(), read(path)?);
        gathered.files.push(SourceFile { name, bytes, part: Part::Source, is_supplied: true });
        gathered.is_lone = false;
    }
    Ok(gathered)
}

/// `None` for a folder that is built whole.
fn select(
    builder: &Builder,
    code: &Code,
    problem: &Package,
    listed: &[Listed],
) -> Result<Option<Selection>, Failure> {
    let (config, names) = (&builder.config, &Matcher::new(&[problem]));
    let is_problem = |name: &str| names.exactly(name).is_some();
    let mut members: Vec<_> =
        listed.iter().map(|(name, path)| FolderFile::new(name, path, config)).collect();
    if members.iter().filter(|it| it.family.is_some()).count() > selection::MOST_SOURCES {
        return Ok(None);
    }
    for member in &mut members {
        member.is_tryout =
            member.is_named_as_tryout(is_problem) || member.is_scaffolding(is_problem);
    }
    selection::survey(&mut Vec::from_iter(&mut members), config);
    let folder = Folder::new(Vec::from_iter(&members), Some(problem), names, config);
    let family = code.language.as_deref().map(|id| family_of(config.family(id)));
    let mut sources = Vec::from_iter(0..members.len());
    sources.retain(|&it| members[it].is_source() && !members[it].is_tryout);
    sources.retain(|&it| family.is_none() || members[it].family.as_deref() == family);
    let main = match &code.entry {
        _ if !code.path.is_dir() => Some(0),
        Some(entry) => members.iter().position(|it| it.name == Path::new(entry)),
        None => match folder.main_file(&sources).unwrap_or_else(|| folder.one_of(&sources)) {
            Ok((main, _)) => Some(main),
            // A problem's own solution may be built whole.
            Err(several) if several.is_empty() || code.reach.repository.is_some() => None,
            Err(several) => {
                let message = format!("it could be any of {}", folder.list(&several));
                return Err(Failure::missing_tool(message).staff_hint("name the one to judge"));
            }
        },
    };
    Ok(main.map(|main| folder.select(main)))
}

pub fn check_size(files: &[SourceFile]) -> Result<(), Failure> {
    let size: usize = files.iter().map(|file| file.bytes.len()).sum();
    if size as u64 > LARGEST_PROGRAM.as_bytes() || files.len() > 2 * MOST_FILES {
        return Err(Failure::submission(format!(
            "with all that it includes, the program is over {LARGEST_PROGRAM} or {} files",
            2 * MOST_FILES
        )));
    }
    Ok(())
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    text::read_bytes(path, LARGEST_PROGRAM).map_err(|cause| {
        let message = format!("cannot read {}: {cause}", path.display());
        if cause.kind() == std::io::ErrorKind::FileTooLarge {
            Failure::submission(message)
        } else {
            Failure::host(message)
        }
    })
}

/// A folder gives nothing that is hidden from runs, such as tests that lie beside the sources.
fn list(builder: &Builder, code: &Code) -> Result<Vec<Listed>, Failure> {
    let root = &code.path;
    if !root.is_dir() {
        return Ok(vec![(text::file_name(root).into(), root.to_path_buf())]);
    }
    let real_root = paths::real(root)?;
    let boundary = paths::real(code.package.as_ref().unwrap_or(root))?;
    let exposure = builder.sandbox.exposure();
    let is_wanted = |path: &Path| {
        path == real_root
            || !(paths::is_clutter(path) || exposure.hides(path) || paths::is_made_by_tool(path))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(&real_root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| is_wanted(it.path()))
    {
        let path = entry.map(walkdir::DirEntry::into_path).map_err(|error| {
            let path = error.path().unwrap_or(&real_root).display();
            Failure::host(format!("{path} cannot be read: {}", text::walk_failure(&error)))
        })?;
        let is_inside = |real: PathBuf| {
            (real.starts_with(&boundary) || code.reach.holds(&real)) && !exposure.hides(&real)
        };
        if path.is_file() && (!path.is_symlink() || paths::real(&path).is_ok_and(is_inside)) {
            files.push((path.strip_prefix(&real_root).unwrap_or(&path).to_path_buf(), path));
        }
        if files.len() > MOST_FILES {
            return Err(Failure::submission(format!(
                "{} holds over {MOST_FILES} files",
                root.display()
            )));
        }
    }
    Ok(files)
}
