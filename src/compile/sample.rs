//! Tries a language's sample program, so that a broken toolchain is never a submission's fault.

use std::ffi::OsString;
use std::path::Path;

use super::Builder;
use super::compilation::{Compilation, Outcome};
use super::sources::{Part, SourceFile, Sources};
use crate::base::failure::{Blame, Failure};
use crate::base::parallel::lock;
use crate::base::units::ByteSize;
use crate::sandbox::{self, Limits, Staging};

const ADVICE: &str = "run `judge doctor`, and check its command in config.toml";
const MEMORY: ByteSize = ByteSize::mib(256);
const OUTPUT: ByteSize = ByteSize::mib(1);

impl Compilation {
    /// Fails if the compiler rejects a sound program as well. That it did not is remembered only
    /// for this command, as a toolchain can break without its own files changing.
    pub(super) fn check_compiler(&self, builder: &Builder) -> Result<(), Failure> {
        let Some(sample) = self.sample() else { return Ok(()) };
        let key = sample.key().finish();
        if lock(&builder.sound_compilers).contains(&key) {
            return Ok(());
        }
        match sample.compile_into(builder, Staging::new()?.path()) {
            Ok(Outcome::Built { .. }) => {
                lock(&builder.sound_compilers).insert(key);
                Ok(())
            }
            Ok(Outcome::Rejected(output) | Outcome::Breach(output)) => {
                Err(self.broken("build", &output))
            }
            Err(Failure { blame: Blame::Submission, message }) => {
                Err(self.broken("build", &message.text))
            }
            Err(other) => Err(other),
        }
    }

    /// Fails if a `run` command that the user wrote makes a sound program fail.
    pub(super) fn check_runtime(&self, builder: &Builder) -> Result<(), Failure> {
        let is_in_doubt = self.language.has_own_run && !self.sources.is_left_to_tests;
        let Some(sample) = self.sample().filter(|_| is_in_doubt) else {
            return Ok(());
        };
        let key = sample.key().add("trial run").add(&self.language.run).finish();
        let run = |_: &Path| {
            let compile = |folder: &Path| sample.compile_into(builder, folder);
            let build_key = sample.key().add("trial build").finish();
            let (lease, main) =
                match builder.cache.entry(build_key, builder.sandbox.cancel(), compile) {
                    Ok((lease, Outcome::Built { main, .. })) => (lease, main),
                    // A compile command may need files that only real submissions have.
                    Ok(_) | Err(Failure { blame: Blame::Submission, .. }) => return Ok(()),
                    Err(other) => return Err(other),
                };
            let program = sample.into_program(builder, lease, &main, Default::default())?;
            let time = builder.config.compile_time_limit.0;
            let limits = Limits {
                cpu: time,
                wall: time,
                memory: MEMORY,
                output: OUTPUT,
                disk: OUTPUT,
                processes: builder.config.process_limit,
            };
            let command = program.command::<OsString>([], limits);
            let stdout = sandbox::anonymous_file()?;
            let facts = builder.sandbox.slot(&program.view)?.run(&command, None, Some(&stdout));
            builder.sandbox.retire(&program.view);
            let facts = facts?;
            if facts.passed.is_none() && !facts.succeeded() {
                return Err(self.broken("run", &program.in_users_terms(&facts.stderr)));
            }
            Ok(())
        };
        builder.cache.entry(key, builder.sandbox.cancel(), run).map(drop)
    }

    fn sample(&self) -> Option<Self> {
        let extension = self.sources.main()?.name.extension().unwrap_or_default();
        let file = SourceFile {
            name: Path::new("sample").with_extension(extension),
            bytes: self.language.sample.clone()?.into(),
            part: Part::Source,
            is_supplied: true,
        };
        let language = self.sources.language.clone();
        Some(Self {
            sources: Sources { language, files: vec![file], ..Sources::default() },
            language: self.language.clone(),
            tools: self.tools.clone(),
            toolchain_key: self.toolchain_key.clone(),
            extras: Default::default(),
            problem_root: None,
        })
    }

    fn broken(&self, verb: &str, output: &str) -> Failure {
        Failure::host(format!(
            "the {} toolchain cannot {verb} even a trivial program:\n{}",
            self.language.name,
            output.trim_end()
        ))
        .staff_hint(ADVICE)
    }
}
