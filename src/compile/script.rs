//! A Checktestdata script as a program, which the judge's own binary interprets.
//!
//! It runs in the sandbox like any other of a problem's programs, so the same limits hold for it.

use std::collections::BTreeMap;
use std::fs;

use super::{Builder, CHECKTESTDATA_COMMAND, Program};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::inputs::checktestdata::Script;
use crate::problem::Code;

const SCRIPT: &str = "script.ctd";

impl Builder {
    pub(super) fn checktestdata(&self, code: &Code) -> Result<Program, Failure> {
        let text = text_of(code)?;
        Script::parse(&text).map_err(|error| Failure::submission(error.to_string()))?;
        let key = Fingerprint::new(Subject::Files).add(&(SCRIPT, &text)).finish();
        let (lease, ()) = self.cache.entry(key, self.sandbox.cancel(), |folder| {
            Ok(fs::write(folder.join(SCRIPT), &text)?)
        })?;
        let (binary, script) = (self.sandbox.binary(), lease.files().join(SCRIPT));
        let words = vec![binary.into(), CHECKTESTDATA_COMMAND.into(), script.clone().into()];
        let mut program =
            Program::new(&self.sandbox, words, &BTreeMap::new(), &[], &[binary, &script]);
        // Hashing the binary would take longer than most scripts run.
        let mut identity = Fingerprint::new(Subject::Program);
        identity.add(&Script::VERSION).add_hash(key);
        (program.sources_identity, program.lease) = (Some(identity.finish()), Some(lease));
        Ok(program)
    }
}

/// With the package's constants filled in.
pub fn text_of(code: &Code) -> Result<String, Failure> {
    let text = text::read_settings(&code.path).map_err(|cause| {
        Failure::submission(format!("{} cannot be read: {cause}", code.path.display()))
    })?;
    Ok(code.substitutions.iter().fold(text, |text, (from, to)| text.replace(from, to)))
}
