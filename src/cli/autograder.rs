//! `judge autograder`

use std::path::PathBuf;

use anyhow::ensure;

use super::session::{Session, own_binary};
use super::{Exit, Flags, flags, output};
use crate::base::text;
use crate::class::policy::{ASSIGNMENT_FILE, assignment_alone};
use crate::language::config;
use crate::report::{Format, gradescope};
use crate::workflow::autograder::Autograder;

/// Pack the problems and this judge as an autograder for Gradescope
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge autograder -p problems --out autograder.zip
  judge autograder -p problems --install default-jdk-headless --out autograder.zip")]
#[command(args = flags::of(&[flags::SEARCH, &["sandbox"]]), arg = flags::table_or_json())]
pub struct Args {
    /// The zip to write, which you upload to Gradescope
    #[arg(long, value_name = "ZIP")]
    out: PathBuf,
    /// The due date and late penalty [default: ./assignment.toml]
    #[arg(long, value_name = "FILE")]
    assignment: Option<PathBuf>,
    /// An Ubuntu package to install besides g++, make and python3; repeatable
    #[arg(long, value_name = "PACKAGE", value_parser = package_name)]
    install: Vec<String>,
}

fn package_name(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    is_name.then(|| name.to_owned()).ok_or("give one package's name, such as default-jdk-headless")
}

impl Args {
    pub(super) fn run(&self, flags: &Flags) -> anyhow::Result<Exit> {
        ensure!(
            cfg!(target_os = "linux"),
            "the autograder holds this very program, and Gradescope runs Linux. Make it on Linux"
        );
        let session = Session::new(flags)?;
        let problems = session.problems()?;
        output::findings(problems.iter().flat_map(|problem| &problem.findings));
        ensure!(
            problems.iter().all(|problem| problem.is_sound()),
            "nothing was packed; fix the problems first"
        );

        let (mut settings, mut options) = (Vec::new(), Vec::new());
        let config = flags.config_file();
        let assignment = assignment_alone(self.assignment.as_deref(), &problems, output::REMARKS)?;
        for (flag, name, path) in
            [("config", config::FILE_NAME, config), ("assignment", ASSIGNMENT_FILE, assignment)]
        {
            options.extend(path.is_some().then(|| format!("--{flag}={name}")));
            settings.extend(path.map(|path| (name, path)));
        }
        options.extend(flags.level().map(|level| format!("--sandbox={level}")));
        options.extend(flags.encoding.iter().map(|label| format!("--encoding={label}")));
        let autograder = Autograder {
            problems: &problems,
            encoding: session.encoding,
            config: &session.config,
            binary: &own_binary()?,
            settings,
            options,
            packages: &self.install,
            write_no_grade: gradescope::write_failure,
        };
        let packages = autograder.write(&self.out)?;
        if !cfg!(target_arch = "x86_64") {
            output::warn("this judge is not built for x86-64, so it may not start on Gradescope");
        }
        let names: Vec<_> = problems.iter().map(|problem| &problem.name).collect();
        let zip = self.out.display().to_string();
        if flags.format == Format::Json {
            let summary = serde_json::json!({"zip": zip, "problems": names, "packages": packages});
            output::print_json(&summary)?;
        } else {
            let (names, packages) = (text::list(names), text::list(packages));
            output::line(&format!("Wrote {zip}, which grades {names} and installs {packages}."))?;
            output::line("Upload it in Gradescope under Configure Autograder.")?;
        }
        Ok(Exit::Success)
    }
}
