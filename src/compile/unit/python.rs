//! Starts pytest and unittest.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Family, Files, Launch, Listing, Tested, files_in};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::compile::compilation::compiler_limits;
use crate::compile::{Builder, Program, toolchain};
use crate::language::config::Framework;
use crate::language::notebook::is_notebook;
use crate::problem::{PYTHON_LIBRARIES, Package};

macro_rules! driver {
    ($($name:literal)*) => {
        &[$((concat!(".judge/driver/", $name), include_str!(concat!("drivers/python/", $name)))),*]
    };
}
/// The first is started.
const DRIVER: &[(&str, &str)] = driver!(
    "main.py" "channel.py" "gradescope.py" "outcome.py" "patches.py" "points.py" "stand_in.py"
    "suite.py" "teachers_code.py" "under_pytest.py" "under_unittest.py" "wildcards.py"
    "workspace.py" "cells.py" "under_nbgrader.py"
);
const MATPLOTLIB_FOLDER: &str = ".judge/matplotlib";
const SIGNS_OF_PLOTTING: [&str; 4] = ["matplotlib", "seaborn", "pylab", ".plot"];

pub struct Python;

impl Family for Python {
    fn drivers(&self) -> Vec<&'static str> {
        DRIVER.iter().map(|it| it.1).collect()
    }

    /// Installing a library changes the folder that it goes into.
    fn stamps(&self, builder: &Builder) -> Vec<String> {
        let tools = builder.library("python", Vec::new()).map(|it| it.tools).unwrap_or_default();
        let roots = tools.iter().flat_map(|it| &it.roots).map(PathBuf::as_path);
        let folders = roots.chain([Path::new("/usr/local/lib")]).filter(|it| it.ends_with("lib"));
        let versions = folders.flat_map(fs::read_dir).flatten().flatten().map(|it| it.path());
        let mut stamps: Vec<_> = (versions.filter(|it| text::file_name(it).starts_with("python3")))
            .flat_map(|it| ["site-packages", "dist-packages"].map(|name| it.join(name)))
            .map(|it| toolchain::stamp(&it))
            .collect();
        stamps.sort();
        stamps
    }

    fn launches(
        &self,
        builder: &Builder,
        tested: Tested,
    ) -> Result<Vec<Result<Launch, Failure>>, Failure> {
        let tests = &tested.package.unit_tests;
        let is_python = builder.config.family(tested.language) == "python";
        let language = if is_python { tested.language } else { "python" };

        let mut files: Files = DRIVER.iter().map(|it| (it.0.into(), it.1.into())).collect();
        if draws_charts(tested) {
            files.extend(font_cache(builder, language)?);
        }
        let text_of = |path: &Path| path.to_string_lossy().into_owned();
        let mut plan = vec![("module", tests.module.clone())];
        plan.extend(tested.workspace.module_folders().iter().map(|it| ("path", text_of(it))));
        let paths = builder.framework_paths(tests).into_iter();
        plan.extend(paths.map(|(_, path)| ("framework_path", text_of(path))));
        if tested.program.is_none() {
            plan.extend(PYTHON_LIBRARIES.iter().map(|it| ("library", it.0.to_owned())));
        }
        for (_, file) in tests.suites().filter(|it| it.1.framework == Framework::Nbgrader) {
            plan.push(("notebook", text::file_name(&file.path)));
        }
        let between_tests = builder.framework(Framework::Nbgrader).start_time.0;
        plan.push(("time_between_tests", between_tests.as_secs_f64().to_string()));
        let launch = |_| {
            let program = launcher(builder, language, DRIVER[0].0)?;
            Ok(Ok(Launch { program, files: files.clone(), plan: plan.clone() }))
        };
        tests.suites().map(launch).collect()
    }

    fn listing(&self, _: &Builder, package: &Package) -> Result<Listing, Failure> {
        let has_reference = package.programs.reference.is_some();
        Ok(if has_reference { Listing::WithReference } else { Listing::WithStandIn })
    }
}

fn launcher(builder: &Builder, language: &str, main: &str) -> Result<Program, Failure> {
    let mut job = builder.library(language, Vec::new())?;
    // A framework treats warnings in its own way, and tests look at them.
    let words = &mut job.language.run.0;
    if let Some(at) = words.windows(2).position(|it| it == ["-W", "ignore"]) {
        words.drain(at..at + 2);
    }
    // The run's home is the student's folder, where Python would look for code to start with.
    for (name, value) in [("PYTHONNOUSERSITE", "1"), ("MPLCONFIGDIR", MATPLOTLIB_FOLDER)] {
        job.language.env.insert(name.into(), value.into());
    }
    let words =
        job.expand(builder, &job.language.run, &[main.into()], &main.into(), ".".as_ref())?;
    Ok(Program::new(&builder.sandbox, words, &job.language.env, &job.tools, &[]))
}

fn draws_charts(tested: Tested) -> bool {
    let is_python = |name: &Path| name.extension() == Some("py".as_ref()) || is_notebook(name);
    let mut sources = tested.workspace.files().filter(|it| is_python(it.0));
    sources.any(|(_, file)| {
        let has_sign = |source: &str| SIGNS_OF_PLOTTING.iter().any(|it| source.contains(it));
        file.bytes().is_ok_and(|bytes| has_sign(&String::from_utf8_lossy(&bytes)))
    })
}

/// matplotlib searches the host's fonts for seconds unless it finds its list of them. There are no
/// files where it is not installed.
fn font_cache(builder: &Builder, language: &str) -> Result<Files, Failure> {
    const SCRIPT: (&str, &[u8]) = ("fonts.py", b"import matplotlib.font_manager");
    let program = launcher(builder, language, SCRIPT.0)?;
    let mut key = Fingerprint::new(Subject::Toolchain);
    key.add(&Python.stamps(builder)).add_hash(program.identity()?);
    let (lease, ()) = builder.cache.entry(key.finish(), builder.sandbox.cancel(), |folder| {
        let mut slot = builder.sandbox.slot(&program.view)?;
        slot.place(SCRIPT.0, |copy| std::io::Write::write_all(copy, SCRIPT.1))?;
        slot.run(&program.command::<&str>([], compiler_limits(builder)), None, None)?;
        for made in fs::read_dir(slot.scratch().join(MATPLOTLIB_FOLDER)).into_iter().flatten() {
            let made = made?;
            if made.file_type()?.is_file() {
                fs::copy(made.path(), folder.join(made.file_name()))?;
            }
        }
        Ok(())
    })?;
    Ok(files_in(&lease.files(), "json", MATPLOTLIB_FOLDER)?)
}
