//! Packs problems and the judge itself as a Gradescope autograder.

mod needs;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use encoding_rs::Encoding;
use walkdir::WalkDir;

use crate::base::archive::Packer;
use crate::base::{paths, store, text};
use crate::language::config::Config;
use crate::problem::{self, Package};
use crate::record::ResultsFolder;
use crate::sandbox::Staging;

const PROBLEMS_FOLDER: &str = "problems";
const ALWAYS_INSTALLED: [&str; 3] = ["g++", "make", "python3"];
const JAVA_PACKAGE: &str = "default-jdk-headless";
const MEMCHECK_PACKAGE: &str = "valgrind";
const PIP_PACKAGE: &str = "python3-pip";

pub struct Autograder<'a> {
    pub problems: &'a [Arc<Package>],
    /// That of the names in zipped problems.
    pub encoding: &'static Encoding,
    pub config: &'a Config,
    pub binary: &'a Path,
    /// Files to put beside the scripts, each with its name there.
    pub settings: Vec<(&'static str, PathBuf)>,
    /// For `judge gradescope`.
    pub options: Vec<String>,
    /// Ubuntu packages, beyond the usual ones.
    pub packages: &'a [String],
    /// Writes the result that stands if the judge cannot finish.
    pub write_no_grade: fn(&mut dyn Write) -> io::Result<()>,
}

impl Autograder<'_> {
    /// Returns the packages that it installs.
    pub fn write(&self, zip: &Path) -> anyhow::Result<BTreeSet<&str>> {
        let staging = Staging::new()
            .context("cannot make a temporary folder; set TMPDIR to one that can be written")?;
        let folder = staging.path();
        let copied = self.copy_problems(&folder.join(PROBLEMS_FOLDER), zip)?;
        self.check_copies(&folder.join(PROBLEMS_FOLDER))?;
        for (name, path) in &self.settings {
            fs::copy(path, folder.join(name))
                .with_context(|| format!("cannot copy {}", path.display()))?;
        }
        let mut packages = BTreeSet::from(ALWAYS_INSTALLED);
        let rules = || self.problems.iter().map(|it| &it.building.rules);
        let has_java = copied.iter().any(|path| path.extension().is_some_and(|it| it == "java"))
            || rules().any(|it| it.languages.iter().any(|id| id == "java"));
        packages.extend(rules().any(|it| it.memcheck).then_some(MEMCHECK_PACKAGE));
        packages.extend(
            self.packages.iter().map(String::as_str).chain(has_java.then_some(JAVA_PACKAGE)),
        );
        let frameworks = needs::frameworks(self.problems);
        needs::pack_frameworks(&frameworks, self.config, folder)?;
        needs::pack_node_libraries(self.problems, folder)?;
        let of_frameworks = frameworks.iter().map(|it| &self.config.frameworks[it].package);
        packages.extend(of_frameworks.flatten().map(String::as_str));
        let for_java = self.problems.iter().flat_map(|it| it.unit_tests.java_libraries());
        packages.extend(for_java.map(|it| it.package));
        let libraries = needs::for_pip(self.problems, &copied, folder);
        packages.extend((!libraries.is_empty()).then_some(PIP_PACKAGE));
        let libraries = shlex::try_join(libraries.iter().map(String::as_str))?;
        let (installed, options) =
            (packages.iter().copied(), self.options.iter().map(String::as_str));
        let scripts = [
            (
                "setup.sh",
                include_str!("setup.sh")
                    .replace("@PACKAGES@", &shlex::try_join(installed)?)
                    .replace("@LIBRARIES@", &libraries),
            ),
            (
                "run_autograder",
                include_str!("run_autograder").replace("@OPTIONS@", &shlex::try_join(options)?),
            ),
        ];
        for (name, script) in scripts {
            fs::write(folder.join(name), script)?;
            fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755))?;
        }
        (self.write_no_grade)(&mut File::create(folder.join("no-grade.json"))?)?;
        let mut packer = Packer::new("")?;
        packer.add_file("judge", self.binary)?;
        packer.add_files_in(folder)?;
        store::replace(zip, |out| packer.finish(out))?;
        Ok(packages)
    }

    /// Keeps the problems' places relative to each other, since namesakes are told apart by those.
    fn copy_problems(&self, folder: &Path, zip: &Path) -> anyhow::Result<Vec<PathBuf>> {
        // A problem goes by the name of a link to it, so only the folder above is resolved.
        let homes = self.problems.iter().map(|problem| paths::real_place(problem.home()));
        let homes: BTreeSet<PathBuf> = homes.collect::<io::Result<_>>()?;
        let above = homes.iter().take(1).flat_map(|home| home.ancestors().skip(1));
        let mut above =
            above.filter(|it| homes.iter().all(|home| home != it && home.starts_with(it)));
        let above = above.next().context("the root folder cannot be packed as a problem")?;
        let earlier_zip = paths::destination(zip);
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || entry.file_name() != ".git"
                    && !ResultsFolder::is_at(entry.path())
                    && earlier_zip != entry.path()
        };
        let mut copied = Vec::new();
        for home in &homes {
            for entry in WalkDir::new(home).follow_links(true).into_iter().filter_entry(is_wanted) {
                let entry = entry.with_context(|| format!("cannot pack {}", home.display()))?;
                let copy = folder.join(entry.path().strip_prefix(above)?);
                let made = fs::create_dir_all(copy.parent().unwrap_or(folder));
                if entry.file_type().is_file() && !copy.exists() {
                    made.and_then(|()| fs::copy(entry.path(), &copy))
                        .with_context(|| format!("cannot copy {}", entry.path().display()))?;
                    copied.push(copy);
                }
            }
        }
        Ok(copied)
    }

    /// A problem that needs a file from outside its folder would fail only on Gradescope.
    fn check_copies(&self, folder: &Path) -> anyhow::Result<()> {
        let copies = problem::discover(&[folder.to_owned()], self.encoding)?;
        let findings = copies.iter().flat_map(|copy| &copy.findings);
        if let Some(error) = findings.into_iter().find(|finding| finding.is_error()) {
            bail!(
                "{} does not work from a copy of its folder: {}. Move all that it needs into the folder",
                error.problem,
                error.message.replace(&format!("{}/", folder.display()), "")
            );
        }
        let outline = |problems: &[Arc<Package>]| -> BTreeSet<_> {
            problems.iter().map(|it| (it.name.clone(), it.tests.len())).collect()
        };
        ensure!(
            outline(&copies) == outline(self.problems),
            "the copies would be graded as {}, which is not what was chosen. Put just these \
             problems in one folder, and name it with -p",
            text::list(copies.iter().map(|copy| &copy.name))
        );
        Ok(())
    }
}
