//! Starts node:test and Jest.

use std::path::{Path, PathBuf};

use super::{Family, Files, Launch, Listing, Tested};
use crate::base::failure::Failure;
use crate::base::paths;
use crate::compile::{Builder, Program};
use crate::language::config::Framework;
use crate::problem::{Package, UnitFile};

macro_rules! driver {
    ($($name:literal)*) => {
        &[$((concat!(".judge/driver/", $name), include_str!(concat!("drivers/javascript/", $name)))),*]
    };
}
/// The first is started.
const DRIVER: &[(&str, &str)] =
    driver!("main.cjs" "channel.cjs" "stand_in.cjs" "suite.cjs" "under_jest.cjs" "under_node.cjs");
/// Node cannot move a descriptor by itself.
const SET_SOCKET_ASIDE: [&str; 4] = ["/bin/sh", "-c", r#"exec "$@" 9<&0 </dev/null"#, "node"];

pub struct JavaScript;

impl Family for JavaScript {
    fn drivers(&self) -> Vec<&'static str> {
        DRIVER.iter().map(|it| it.1).collect()
    }

    fn launches(
        &self,
        builder: &Builder,
        tested: Tested,
    ) -> Result<Vec<Result<Launch, Failure>>, Failure> {
        let files: Files = DRIVER.iter().map(|it| (it.0.into(), it.1.into())).collect();
        let launch = |(_, file): (usize, &UnitFile)| {
            let libraries = libraries(builder, tested.package, file.framework);
            if file.framework == Framework::Jest && libraries.is_none() {
                let advice = "run `npm install` in the problem's folder, or `npm install jest` if it \
                              has no package.json";
                let message = "`jest` is not installed (the problem has no node_modules)";
                return Err(Failure::missing_tool(message).staff_hint(advice));
            }
            Ok(Ok(Launch {
                program: launcher(builder, libraries.as_deref())?,
                files: files.clone(),
                plan: libraries.iter().map(|it| ("libraries", it.display().to_string())).collect(),
            }))
        };
        tested.package.unit_tests.suites().map(launch).collect()
    }

    fn listing(&self, _: &Builder, package: &Package) -> Result<Listing, Failure> {
        let has_reference = package.programs.reference.is_some();
        Ok(if has_reference { Listing::WithReference } else { Listing::WithStandIn })
    }
}

/// The folder that a run has as its `node_modules`. It is too large to copy.
fn libraries(builder: &Builder, package: &Package, framework: Framework) -> Option<PathBuf> {
    let own = package.node_libraries();
    let mut folders = own.iter().chain(&builder.framework(framework).paths);
    let folder = folders.find(|it| framework != Framework::Jest || it.join("jest").is_dir())?;
    paths::real(folder).ok()
}

fn launcher(builder: &Builder, libraries: Option<&Path>) -> Result<Program, Failure> {
    let mut job = builder.library("javascript", Vec::new())?;
    // Endless recursion is a RangeError under the frameworks' own runners.
    job.language.run.0.retain(|it| !it.starts_with("--stack-size"));
    let main = DRIVER[0].0;
    let node =
        job.expand(builder, &job.language.run, &[main.into()], &main.into(), ".".as_ref())?;
    let words = SET_SOCKET_ASIDE.map(Into::into).into_iter().chain(node).collect();
    Ok(Program::new(&builder.sandbox, words, &job.language.env, &job.tools, libraries.as_slice()))
}
