//! Finds the real program behind a command's name, and the folders that it needs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;

const PROBE_DEADLINE: Duration = Duration::from_secs(20);
const MOST_LINKS_FOLLOWED: usize = 16;

/// How to ask a program, through a version manager's shim, where it really is: the start of its
/// name, the arguments, and the rest of its path. These are not in `config.toml`, since they run
/// outside the sandbox.
const QUESTIONS: &[(&str, &[&str], &str)] = &[
    ("python", &["-E", "-c", "import sys; print(sys.executable)"], ""),
    ("pypy", &["-E", "-c", "import sys; print(sys.executable)"], ""),
    ("node", &["-p", "process.execPath"], ""),
    ("rustc", &["--print", "sysroot"], "/bin/rustc"),
    ("go", &["env", "GOROOT"], "/bin/go"),
];
/// What a version manager's choice depends on: variables, files in the current folder or above
/// it, and files in the home folder.
const MANAGER_VARIABLES: &[&str] =
    &["PATH", "PYENV_", "RUSTUP_", "ASDF_", "MISE_", "NODENV_", "VIRTUAL_ENV"];
const PROJECT_SELECTORS: &[&str] = &[
    ".python-version",
    ".tool-versions",
    ".node-version",
    ".java-version",
    ".go-version",
    "rust-toolchain",
    "rust-toolchain.toml",
    "mise.toml",
    ".mise.toml",
];
const HOME_SELECTORS: &[&str] =
    &[".tool-versions", ".rustup/settings.toml", ".config/mise/config.toml"];

/// The parts of an installation. Its other folders may hold credentials or the user's work.
const INSTALLED_PARTS: &[&str] = &[
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "conf",
    "jre",
    "pkg",
    "etc/mono",
    "x86_64-conda-linux-gnu",
    "aarch64-conda-linux-gnu",
    "pyvenv.cfg",
    "release",
    "build.txt",
];
const GO_PARTS: &[&str] = &["src", "go.env", "VERSION"];

#[derive(Clone, Debug)]
pub struct Tool {
    /// Links are not followed, as a virtual environment is known by the path it is started through.
    pub path: PathBuf,
    pub roots: Vec<PathBuf>,
    /// Changes when the program is replaced or upgraded.
    pub stamp: String,
}

pub struct Toolchains {
    /// Holds shims' answers, which take longer to get than a whole small run.
    answers: PathBuf,
    found: Mutex<HashMap<String, Option<Tool>>>,
}

impl Toolchains {
    pub fn new(answers: PathBuf) -> Self {
        Self { answers, found: Mutex::default() }
    }

    /// `name` is looked for on the PATH unless it holds a slash.
    pub fn find(&self, name: &str) -> Result<Tool, Failure> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let tool = found.entry(name.to_owned()).or_insert_with(|| self.locate(name).map(Tool::at));
        tool.clone().ok_or_else(|| {
            Failure::missing_tool(format!("`{name}` is not installed")).staff_hint(
                "install it and put it on the PATH, or name another program in config.toml",
            )
        })
    }

    fn locate(&self, name: &str) -> Option<PathBuf> {
        let on_path =
            || which::which_all(name.rsplit('/').next().unwrap_or(name)).into_iter().flatten();
        if name.contains('/') {
            let path = path::absolute(name).ok().filter(|path| path.is_file())?;
            // Only what the user's own PATH offers is trusted to run outside the sandbox.
            return if on_path().any(|it| it == path) {
                self.see_through(&path)
            } else {
                Some(path)
            };
        }
        on_path().find_map(|candidate| self.see_through(&path::absolute(candidate).ok()?))
    }

    /// `None` for a shim with nothing behind it.
    fn see_through(&self, path: &Path) -> Option<PathBuf> {
        let Some(mut question) = Question::for_shim(path) else { return Some(path.to_path_buf()) };
        let answer_file = self.answers.join(selection_key(path).to_hex().as_str());
        let existing = |text: String| Some(PathBuf::from(text)).filter(|path| path.is_file());
        fs::read_to_string(&answer_file).ok().and_then(existing).or_else(|| {
            let answer = question.ask()?;
            let _ =
                fs::create_dir_all(&self.answers).and_then(|()| fs::write(&answer_file, &answer));
            existing(answer)
        })
    }
}

struct Question {
    command: Command,
    rest_of_path: &'static str,
}

impl Question {
    fn for_shim(path: &Path) -> Option<Self> {
        let (name, folder) = (text::file_name(path), path.parent()?);
        let real_name = text::file_name(&path.canonicalize().ok()?);
        let is_shim = shebang(path).is_some()
            || folder.ends_with("shims")
            || ["rustup", "volta-shim"].contains(&real_name.as_str())
            || name == "rustc" && folder.join("rustup").exists();
        let is_named = |start: &str| {
            name.strip_prefix(start).is_some_and(|rest| !rest.contains(char::is_alphabetic))
        };
        if let Some((_, args, rest_of_path)) = QUESTIONS.iter().find(|it| is_shim && is_named(it.0))
        {
            let mut command = Command::new(path);
            command.args(*args);
            return Some(Self { command, rest_of_path });
        }
        // jenv, asdf, mise and their kin all keep `<manager>/shims` and answer `which`.
        let manager = text::file_name(folder.parent().filter(|_| folder.ends_with("shims"))?);
        let mut command = Command::new(which::which(manager.trim_start_matches('.')).ok()?);
        command.args(["which", &name]);
        Some(Self { command, rest_of_path: "" })
    }

    fn ask(&mut self) -> Option<String> {
        let mut output = tempfile::tempfile().ok()?;
        let command = self.command.stdin(Stdio::null()).stderr(Stdio::null());
        let mut child = command.stdout(output.try_clone().ok()?).spawn().ok()?;
        let Ok(Some(status)) = child.wait_timeout(PROBE_DEADLINE) else {
            let _ = child.kill().and_then(|()| child.wait());
            return None;
        };
        output.rewind().ok()?;
        let printed =
            std::io::read_to_string(output.take(4096)).ok().filter(|_| status.success())?;
        Some(format!("{}{}", printed.lines().last()?, self.rest_of_path))
    }
}

fn selection_key(shim: &Path) -> blake3::Hash {
    let mut key = Fingerprint::new(Subject::Toolchain);
    let is_relevant = |name: &str| MANAGER_VARIABLES.iter().any(|start| name.starts_with(start));
    let mut variables: Vec<_> =
        std::env::vars_os().filter(|it| is_relevant(&it.0.to_string_lossy())).collect();
    variables.sort();
    key.add(&variables).add(&stamp(shim));
    let here = std::env::current_dir().unwrap_or_default();
    let home = dirs::home_dir().unwrap_or_default();
    let in_project =
        here.ancestors().flat_map(|folder| PROJECT_SELECTORS.iter().map(|name| folder.join(name)));
    let selectors = in_project
        .chain(HOME_SELECTORS.iter().map(|name| home.join(name)))
        .chain(shim.ancestors().nth(2).map(|manager| manager.join("version")))
        .chain(std::env::var_os("RUSTUP_HOME").map(|root| Path::new(&root).join("settings.toml")));
    for selector in selectors.filter(|selector| selector.exists()) {
        key.add(&stamp(&selector));
    }
    key.finish()
}

impl Tool {
    fn at(path: PathBuf) -> Self {
        let hops = std::iter::successors(Some(path.clone()), |hop| {
            Some(hop.parent()?.join(fs::read_link(hop).ok()?))
        });
        let mut roots = vec![path.clone()];
        for hop in hops.take(MOST_LINKS_FOLLOWED) {
            roots.extend(installation_around(&hop));
        }
        // A virtual environment made of copies names its base only here.
        let settings =
            path.ancestors().nth(2).and_then(|it| fs::read_to_string(it.join("pyvenv.cfg")).ok());
        let base =
            settings.iter().flat_map(|it| it.lines()).find_map(|line| line.strip_prefix("home = "));
        roots.extend(
            base.map(|folder| installation_around(&Path::new(folder).join("python")))
                .unwrap_or_default(),
        );
        Self { stamp: stamp(&path), path, roots }
    }
}

/// The parts of the installation whose `bin` holds `program`, if it is in one.
fn installation_around(program: &Path) -> Vec<PathBuf> {
    let prefix = program.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    let Some(prefix) =
        prefix.filter(|prefix| prefix.join("lib").is_dir() || prefix.join("pkg").is_dir())
    else {
        return Vec::new();
    };
    let home = dirs::home_dir().unwrap_or_default();
    let parts = if prefix == home || prefix == home.join(".local") {
        vec!["lib", "libexec", "include"]
    } else if prefix.join("pkg/tool").is_dir() {
        [INSTALLED_PARTS, GO_PARTS].concat()
    } else {
        INSTALLED_PARTS.to_vec()
    };
    parts.into_iter().map(|part| prefix.join(part)).filter(|part| part.exists()).collect()
}

/// A file's real path, size and time of last change.
pub fn stamp(path: &Path) -> String {
    let facts = path.metadata().map(|it| (it.len(), it.mtime(), it.mtime_nsec())).ok();
    format!("{:?} {facts:?}", path.canonicalize().ok())
}

/// The interpreter and arguments on a script's first line, with `env` seen through.
pub fn shebang(script: &Path) -> Option<Vec<String>> {
    let mut start = Vec::new();
    File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut words: Vec<_> = start.lines().next()?.split_whitespace().map(str::to_owned).collect();
    if words.first()?.ends_with("/env") {
        let options = words.iter().skip(1).take_while(|word| word.starts_with('-')).count();
        words.drain(..=options);
    }
    (!words.is_empty()).then_some(words)
}
