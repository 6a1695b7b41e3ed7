//! Reads the history of a student's clone.
//!
//! A repository's configuration, hooks and attributes can all make git run a program. So git never
//! opens the student's repository. It gets an empty one of ours, which borrows only their objects.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use wait_timeout::ChildExt;
use walkdir::WalkDir;

use super::unpack::MOST_BYTES;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::record::Moment;

const MOST_COMMITS: usize = 1000;
const LONGEST_COMMAND: Duration = Duration::from_secs(60);
const LARGEST_LIST: ByteSize = ByteSize::mib(16);
const SHA256_DIGITS: usize = 64;
/// An archive has each file as it was committed, whatever the commit's own attributes say.
const ATTRIBUTES: &str =
    "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n";

pub struct History {
    /// Our repository.
    own: PathBuf,
    objects: PathBuf,
    /// From the one that is checked out back through first parents, without those that change only
    /// hidden files.
    pub commits: Vec<Commit>,
}

pub struct Commit {
    pub hash: String,
    pub time: Moment,
}

impl History {
    /// `git_folder` is a `.git`, and `own` is a new folder.
    pub fn read(git_folder: &Path, own: PathBuf) -> anyhow::Result<Self> {
        check_is_whole(git_folder)?;
        let mut history = Self { own, objects: git_folder.join("objects"), commits: Vec::new() };
        let Some(head) = head(git_folder)? else { return Ok(history) };
        let own = &history.own;
        for folder in ["refs", "info"] {
            fs::create_dir_all(own.join(folder))?;
        }
        let format = if head.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
        let settings = format!(
            "[core]\nrepositoryformatversion = 1\nbare = true\ncommitGraph = false\n\
             multiPackIndex = false\n[extensions]\nobjectformat = {format}\n"
        );
        fs::write(own.join("config"), settings)?;
        fs::write(own.join("HEAD"), format!("{head}\n"))?;
        fs::write(own.join("info/attributes"), ATTRIBUTES)?;
        if let Ok(oldest) = text::read_bytes(&git_folder.join("shallow"), LARGEST_LIST) {
            fs::write(own.join("shallow"), oldest)?;
        }
        let most = format!("--max-count={MOST_COMMITS}");
        // A teacher's later change to the workflows in `.github` makes nobody late.
        let log = history.run(
            &["log", "--first-parent", &most, "--format=%H %cI", &head, "--", ".", ":(exclude).*"],
            "log",
        )?;
        for line in fs::read_to_string(log)?.lines() {
            let (hash, time) = line.split_once(' ').unwrap_or_default();
            // A time in UTC tells of no clock, however this version of git spells it.
            let time = Moment::from_iso(&time.replace("+00:00", "Z"));
            let time = time.with_context(|| format!("the commit {hash} has no time"))?;
            history.commits.push(Commit { hash: hash.to_owned(), time });
        }
        Ok(history)
    }

    /// A tar file of what the commit holds.
    pub fn archive(&self, commit: &Commit) -> anyhow::Result<PathBuf> {
        self.run(&["archive", "--format=tar", &commit.hash], &format!("{}.tar", commit.hash))
    }

    /// Gives the file, of this name, that holds what git printed.
    fn run(&self, arguments: &[&str], name: &str) -> anyhow::Result<PathBuf> {
        let path = self.own.join(name);
        let mut file = File::create(&path)?;
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.own).env_clear();
        git.envs(std::env::var_os("PATH").map(|it| ("PATH", it))).env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_DIR", &self.own).env("GIT_OBJECT_DIRECTORY", &self.objects);
        let git = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut git = git.spawn().context("git cannot be started; install it")?;
        let mut printed =
            git.stdout.take().context("git has no output")?.take(MOST_BYTES.as_bytes());
        // Once the limit is reached the pipe closes, which ends git.
        let copier = std::thread::spawn(move || io::copy(&mut printed, &mut file));
        let status = git.wait_timeout(LONGEST_COMMAND)?;
        if status.is_none() {
            git.kill().and_then(|()| git.wait())?;
        }
        let Ok(length) = copier.join() else { bail!("git's output was lost") };
        ensure!(length? < MOST_BYTES.as_bytes(), "it holds more than {MOST_BYTES}");
        ensure!(status.is_some_and(|it| it.success()), "git cannot read it; clone it again");
        Ok(path)
    }
}

/// Links and alternates could lead to another student's work, or to the teacher's.
fn check_is_whole(git_folder: &Path) -> anyhow::Result<()> {
    let is_read = |it: &walkdir::DirEntry| it.depth() != 1 || it.file_name() != "hooks";
    for entry in WalkDir::new(git_folder).follow_root_links(false).into_iter().filter_entry(is_read)
    {
        let entry = entry?;
        let is_plain =
            entry.file_type().is_dir() || entry.file_type().is_file() && entry.depth() > 0;
        ensure!(
            is_plain && !entry.path().ends_with("objects/info/alternates"),
            "it points outside itself; clone it again"
        );
    }
    Ok(())
}

/// The hash of the commit that is checked out; `None` if its branch has no commit yet.
fn head(git_folder: &Path) -> anyhow::Result<Option<String>> {
    let read = |name: &str| {
        let bytes = text::read_bytes(&git_folder.join(name), LARGEST_LIST).ok()?;
        Some(text::utf8(&bytes).trim().to_owned())
    };
    let head = read("HEAD").context("it has no HEAD; clone it again")?;
    let hash = match head.strip_prefix("ref: ") {
        None => Some(head),
        Some(branch) => {
            ensure!(
                branch.starts_with("refs/") && !branch.contains("/."),
                "its branch cannot be read; clone it again with --ref-format=files"
            );
            read(branch).or_else(|| {
                let packed = read("packed-refs")?;
                let mut lines = packed.lines().filter_map(|line| line.split_once(' '));
                lines.find(|it| it.1 == branch).map(|it| it.0.to_owned())
            })
        }
    };
    let is_hash = |it: &String| it.len() >= 40 && it.bytes().all(|it| it.is_ascii_hexdigit());
    ensure!(hash.iter().all(is_hash), "its HEAD is no commit; clone it again");
    Ok(hash)
}
