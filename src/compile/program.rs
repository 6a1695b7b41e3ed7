//! A program that is ready to start.

use std::collections::BTreeMap;
use std::ffi::OsString;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::sources::SourceFile;
use super::toolchain::{self, Tool};
use super::workspace::Workspace;
use super::{Builder, Remarks, headers_read};
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::base::units::ByteSize;
use crate::compile::cache::Lease;
use crate::sandbox::{Addresses, Command, Feeding, Limits, Sandbox, Scrutiny, View};

pub(super) const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const FIXED_ENV: &[&str] = &["LANG=C.UTF-8", "LC_ALL=C.UTF-8", "ONLINE_JUDGE=1"];
/// The most that a JVM takes as a stack size.
const LARGEST_RUNTIME_STACK: ByteSize = ByteSize::mib(1024);
/// Each with how deep to look. A package manager replaces files, which dates their folder.
const HEADER_FOLDERS: [(&str, usize); 2] = [("/usr/include", 0), ("/usr/local/include", 1)];
const MOST_FILES_STAMPED: usize = 20_000;

pub struct Program {
    pub view: View,
    /// What its runtime prints when it gives up for want of memory.
    pub out_of_memory: Option<String>,
    /// Its language has a debug build.
    pub can_debug: bool,
    /// Its language leaves memory unset, unless it is built to zero it.
    pub can_zero: bool,
    pub is_jvm: bool,
    /// How a line starts when its runtime reports an uncaught exception.
    pub crash_sign: Option<String>,
    /// Set if its runs are to be checked for memory errors.
    pub valgrind: Option<PathBuf>,
    pub remarks: Remarks,
    /// Data files of a program folder, to put where it runs: the name, and the file.
    pub data_files: Vec<(PathBuf, PathBuf)>,
    /// It is empty unless the problem takes projects.
    pub workspace: Arc<Workspace>,
    words: Vec<OsString>,
    env: Vec<String>,
    /// The user's own files that it was given.
    pub(super) named_files: Vec<PathBuf>,
    pub(super) sources_identity: Option<blake3::Hash>,
    tool_stamps: Vec<String>,
    /// Its files' names inside, and what the user calls them.
    pub(super) renames: Vec<(String, String)>,
    pub(super) lease: Option<Lease>,
    /// On what else in the cache it starts with.
    pub(super) aid: Option<Lease>,
    pub(super) own_sources: Vec<SourceFile>,
    /// What its view is made of: the folders of its tools, and its own files.
    readable: [Vec<PathBuf>; 2],
    /// On the files that it was given once it was built.
    given: Vec<Lease>,
}

impl Program {
    /// `words` and `env` may hold the placeholders that depend on a run's limits.
    pub(super) fn new(
        sandbox: &Sandbox,
        words: Vec<OsString>,
        env: &BTreeMap<String, String>,
        tools: &[Tool],
        files: &[&Path],
    ) -> Self {
        let folders = tools.iter().filter_map(|tool| tool.path.parent()?.to_str());
        let search_path = folders.chain([SYSTEM_PATH]).collect::<Vec<_>>().join(":");
        let mut variables = BTreeMap::from([("PATH", search_path.as_str())]);
        variables.extend(FIXED_ENV.iter().filter_map(|variable| variable.split_once('=')));
        variables.extend(env.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let roots = tools.iter().flat_map(|tool| &tool.roots).map(PathBuf::as_path);
        Self {
            view: sandbox.view(roots.clone(), files.iter().copied()),
            out_of_memory: None,
            can_debug: false,
            can_zero: false,
            is_jvm: false,
            crash_sign: None,
            valgrind: None,
            remarks: Remarks::default(),
            data_files: Vec::new(),
            workspace: Arc::default(),
            words,
            env: variables.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            named_files: Vec::new(),
            tool_stamps: tools.iter().map(|tool| tool.stamp.clone()).collect(),
            sources_identity: None,
            renames: Vec::new(),
            lease: None,
            aid: None,
            own_sources: Vec::new(),
            readable: [roots.map(Into::into).collect(), files.iter().map(Into::into).collect()],
            given: Vec::new(),
        }
    }

    pub fn command<T: Into<OsString>>(
        &self,
        args: impl IntoIterator<Item = T>,
        limits: Limits,
    ) -> Command {
        let fill = |text: &str| {
            if !text.contains('{') {
                return text.to_owned();
            }
            let stack = limits.memory.min(LARGEST_RUNTIME_STACK);
            text.replace("{memory_mb}", &limits.memory.as_mib().to_string())
                .replace("{stack_mb}", &stack.as_mib().to_string())
                .replace("{stack_kb}", &stack.as_kib().to_string())
        };
        let words =
            self.words.iter().map(|word| word.to_str().map_or(word.clone(), |it| fill(it).into()));
        Command {
            words: words.chain(args.into_iter().map(Into::into)).collect(),
            env: self.env.iter().map(|variable| fill(variable)).collect(),
            limits,
            scrutiny: Scrutiny::Usual,
            addresses: Addresses::Random,
            feeding: Feeding::Whole,
        }
    }

    /// The file that is started.
    pub(super) fn executable(&self) -> &Path {
        self.words.first().map_or(Path::new(""), Path::new)
    }

    /// Makes its messages speak of the user's files rather than of our copies.
    pub fn in_users_terms(&self, message: &str) -> String {
        let folder = self.lease.as_ref().map(|lease| format!("{}/", lease.files().display()));
        let message = folder.map_or(message.to_owned(), |folder| message.replace(&folder, ""));
        rename(message, &self.renames)
    }

    /// A problem's files are left out, as a program could get any line quoted by printing its place.
    pub(super) fn keep_own_sources(&mut self, files: Vec<SourceFile>) {
        self.own_sources = files;
    }

    pub(super) fn has_source(&self, name: &Path) -> bool {
        self.own_sources.iter().any(|it| it.name == name)
    }

    /// The user's name for one of its own sources, and the text of a line in it. `path` is as a
    /// crash report gives it, perhaps within the folder where it was compiled.
    pub fn source_line(&self, path: &Path, number: usize) -> Option<(String, String)> {
        let file = self.own_sources.iter().find(|file| {
            path.ends_with(&file.name) || path.file_name().is_some() && file.name.ends_with(path)
        })?;
        let line = file.bytes.split(|&byte| byte == b'\n').nth(number.checked_sub(1)?)?;
        let name = rename(file.name.display().to_string(), &self.renames);
        Some((name, String::from_utf8_lossy(line).trim().to_owned()))
    }

    /// The text of a line in the source that the user calls `name`.
    pub fn line_of(&self, name: &str, number: usize) -> Option<String> {
        let mut lines = self.own_sources.iter().filter_map(|it| self.source_line(&it.name, number));
        lines.find(|it| it.0 == name).map(|it| it.1)
    }

    /// A hash of what the compiler made, if it made anything.
    pub fn products(&self) -> Option<blake3::Hash> {
        let folder = self.lease.as_ref()?.files();
        let is_source =
            |path: &Path| self.own_sources.iter().any(|it| folder.join(&it.name) == path);
        let files = WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
        let made: Vec<_> = (files.filter(|it| it.file_type().is_file() && !is_source(it.path())))
            .map(|it| it.into_path())
            .collect();
        let is_program = |path: &PathBuf| {
            text::is_machine_code(path) || path.extension() == Some("class".as_ref())
        };
        let mut print = Fingerprint::new(Subject::Files);
        made.iter().try_for_each(|path| print.add_file(path).map(drop)).ok()?;
        made.iter().any(is_program).then(|| print.finish())
    }

    /// Gives it arguments that come before any others.
    pub(super) fn add_args(&mut self, args: &[String]) {
        self.words.extend(args.iter().map(OsString::from));
        self.sources_identity = self.sources_identity.map(|it| with_args(it, args));
    }

    /// Gives an option to the interpreter or virtual machine that starts it.
    pub(super) fn add_runtime_option(&mut self, option: String) {
        self.words.insert(self.words.len().min(1), option.into());
    }

    /// Adds to a variable whose parts are separated by colons, or sets it.
    pub(super) fn extend_variable(&mut self, name: &str, part: &str) {
        match self.env.iter_mut().find(|variable| variable.split('=').next() == Some(name)) {
            Some(variable) => *variable += &format!(":{part}"),
            None => self.env.push(format!("{name}={part}")),
        }
    }

    /// Lets it read one more entry of the cache.
    pub(super) fn give(&mut self, sandbox: &Sandbox, entry: Lease) {
        self.readable[1].push(entry.files());
        let [roots, files] = self.readable.each_ref().map(|it| it.iter().map(PathBuf::as_path));
        self.view = sandbox.view(roots, files);
        self.given.push(entry);
    }

    /// Changes whenever it could behave differently.
    pub fn identity(&self) -> io::Result<blake3::Hash> {
        if let Some(identity) = self.sources_identity {
            return Ok(identity);
        }
        let mut key = Fingerprint::new(Subject::Program);
        key.add(&(&self.tool_stamps, &self.env));
        for word in &self.words {
            // Where a file lies does not matter, and a student's is somewhere new each time.
            if !self.named_files.iter().any(|file| file == word) {
                key.add(word);
            }
        }
        for path in &self.named_files {
            if path.is_file() {
                key.add_file(path)?
            } else {
                key.add_hash(stamp_trees([path]))
            };
        }
        Ok(key.finish())
    }
}

pub(super) fn with_args(identity: blake3::Hash, args: &[String]) -> blake3::Hash {
    if args.is_empty() {
        identity
    } else {
        Fingerprint::new(Subject::Program).add_hash(identity).add(args).finish()
    }
}

/// Replaces each old name where it stands as a file name of its own.
pub(super) fn rename(message: String, renames: &[(String, String)]) -> String {
    renames.iter().fold(message, |message, (old, new)| {
        let mut parts = message.split(old.as_str());
        let mut renamed = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
            let is_within_word = renamed.ends_with(is_in_word) || part.starts_with(is_in_word);
            renamed.push_str(if is_within_word { old } else { new });
            renamed.push_str(part);
        }
        renamed
    })
}

/// Changes with the `readable` files, and when a header is installed, upgraded or edited.
pub(super) fn stamp_installed(builder: &Builder) -> blake3::Hash {
    let mut key = Fingerprint::new(Subject::Files);
    for (folder, depth) in HEADER_FOLDERS {
        let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
        entries.flatten().for_each(|entry| _ = key.add(&toolchain::stamp(entry.path())));
    }
    key.add(&headers_read::edited(&builder.cache));
    key.add_hash(stamp_trees(&builder.config.readable)).finish()
}

/// Changes when any file below the paths does, without reading them.
pub(super) fn stamp_trees<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> blake3::Hash {
    let mut key = Fingerprint::new(Subject::Files);
    for path in paths {
        let entries = WalkDir::new(path).sort_by_file_name().into_iter().flatten();
        for entry in entries.filter(|entry| !entry.file_type().is_dir()).take(MOST_FILES_STAMPED) {
            key.add(&toolchain::stamp(entry.path()));
        }
    }
    key.finish()
}
