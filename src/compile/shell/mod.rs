//! The shell that runs a problem's `run` lines.
//!
//! A folder of stand-ins comes first on its `PATH`. They pass over what installs, give the seed, guard Python's
//! test runners, and leave a note when a line calls a program that this machine lacks, since the
//! line itself may hide that, as `prog | grep -q x || echo OK` does.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::toolchain::Tool;
use super::{Builder, Program, compilation};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::language::config::Framework;
use crate::problem::{Package, ShellLine, commands_in};

/// In the run's folder. It holds the name of a program that was called and is not installed.
pub const NOTE_OF_LACK: &str = ".judge-lacks";
const STAND_IN: &str = include_str!("stand_in.sh");
const GUARD: &str = include_str!("guard.py");
const PYTHON_NAMES: [&str; 5] = ["python", "python3", "pytest", "pytest-3", "py.test"];
const INSTALLERS: [&str; 10] =
    ["sudo", "pip", "pip3", "apt", "apt-get", "conda", "npm", "yarn", "curl", "wget"];
const SEEDED_BY_OPTION: [&str; 2] = ["java", "node"];
const NODE_LIBRARIES: &str = "node_modules";

pub struct Shell {
    pub program: Program,
    /// The words that may be commands, and that name no program here.
    pub lacking: BTreeSet<String>,
    /// The teacher's `node_modules`, by its name in the run's folder.
    pub libraries: Option<(&'static str, PathBuf)>,
}

/// The name of each command that the lines, or the scripts and Makefiles that they call, may start.
fn command_names(package: &Package) -> BTreeSet<String> {
    let mut scripts: Vec<_> = package.shell_lines().map(ShellLine::whole).collect();
    for (name, script) in package.scripts() {
        let name = text::file_name(name).to_lowercase();
        if name.ends_with(".sh") {
            scripts.push(script);
        } else if name.ends_with("makefile") || name.ends_with(".mk") || name == "package.json" {
            // A variable or a key may hold a command.
            scripts.push(script.replace(['=', '@', '"'], "\n"));
        }
    }
    let is_plain = |it: &String| {
        it.starts_with(|c: char| c.is_ascii_lowercase())
            && it.len() < 40
            && it.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c))
    };
    let commands = scripts.iter().flat_map(|it| commands_in(it));
    commands.map(|mut words| words.swap_remove(0)).filter(is_plain).collect()
}

/// Changes with any file of the `node_modules` that the problem's lines or unit tests find.
pub fn node_libraries_stamp(package: &Package) -> blake3::Hash {
    let of_lines = || package.shell_lines().next().map(|_| package.root.join(NODE_LIBRARIES));
    super::program::stamp_trees(&package.node_libraries().or_else(of_lines))
}

impl Builder {
    /// `None` if the problem has no lines.
    pub fn shell(&self, package: &Package) -> Result<Option<Shell>, Failure> {
        if package.shell_lines().next().is_none() {
            return Ok(None);
        }
        let (bash, python) = (self.toolchains.find("bash")?, &self.config.languages["python"]);
        let (mut names, seed) = (command_names(package), package.running.seed);
        names.extend(PYTHON_NAMES.into_iter().chain(INSTALLERS).map(str::to_owned));
        let (mut tools, mut lacking, mut stand_ins) =
            (Vec::new(), BTreeSet::new(), BTreeMap::new());
        for name in names {
            let is_python = PYTHON_NAMES.contains(&&*name);
            let real = python.run.0.first().filter(|_| is_python).unwrap_or(&name);
            let tool = self.toolchains.find(real).ok();
            let is_seeded = seed.is_some() && SEEDED_BY_OPTION.contains(&&*name);
            if is_python || is_seeded || tool.is_none() || INSTALLERS.contains(&&*name) {
                let path = tool.iter().map(|it| it.path.to_string_lossy()).collect::<String>();
                let path = shlex::try_quote(&path).unwrap_or_default().into_owned();
                stand_ins.insert(name.clone(), STAND_IN.replace("@REAL@", &path));
            }
            lacking.extend(tool.is_none().then_some(name));
            tools.extend(tool);
        }
        stand_ins.insert("guard.py".into(), GUARD.into());
        let key = Fingerprint::new(Subject::Toolchain).add(&stand_ins).finish();
        let (lease, ()) = self.cache.entry(key, self.sandbox.cancel(), |folder| {
            for (name, text) in &stand_ins {
                compilation::create(&folder.join(name))?.write_all(text.as_bytes())?;
            }
            Ok(())
        })?;

        let (own, pytest) = (lease.files(), &self.framework(Framework::Pytest).paths);
        let libraries = crate::base::paths::real(&package.root.join(NODE_LIBRARIES)).ok();
        let mut env = python.env.clone();
        env.extend([
            ("PATH".into(), search_path(&own, &tools)),
            ("JUDGE_PYTEST_PATH".into(), joined(pytest.iter().map(PathBuf::as_path))),
            // The run's home is the student's folder, where Python would look for code to start with.
            ("PYTHONNOUSERSITE".into(), "1".into()),
            ("PYTHONDONTWRITEBYTECODE".into(), "1".into()),
        ]);
        let readable = [&own].into_iter().chain(pytest).chain(&libraries).map(PathBuf::as_path);
        let words = vec![bash.path.clone().into()];
        tools.push(bash);
        let mut program =
            Program::new(&self.sandbox, words, &env, &tools, &Vec::from_iter(readable));
        program.aid = Some(lease);
        if let Some(seed) = seed {
            let has_java = stand_ins.contains_key("java") && !lacking.contains("java");
            self.seed_shell(&mut program, seed, has_java)?;
        }
        Ok(Some(Shell { program, lacking, libraries: libraries.map(|it| (NODE_LIBRARIES, it)) }))
    }
}

/// The system's folders come last, so that they hide no program that the user prefers.
fn search_path(own: &Path, tools: &[Tool]) -> String {
    let system = super::program::SYSTEM_PATH.split(':').map(Path::new);
    let folders = tools.iter().filter_map(|it| it.path.parent());
    let others = BTreeSet::from_iter(folders.filter(|it| system.clone().all(|own| own != *it)));
    joined([own].into_iter().chain(others).chain(system))
}

pub fn joined<'a>(paths: impl Iterator<Item = &'a Path>) -> String {
    Vec::from_iter(paths.map(Path::to_string_lossy)).join(":")
}
