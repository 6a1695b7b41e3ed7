//! Tests that were saved in a code page such as CP949, while programs read and print UTF-8.

use std::io::{Read, Seek, Write};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::generate::cached_file;
use super::ready::{Generated, ReadyTest};
use super::{Case, Ready};
use crate::base::failure::Failure;
use crate::base::fingerprint::{Fingerprint, Subject};
use crate::base::text;
use crate::engine::Engine;
use crate::problem::{Origin, Package, TestFile};

/// A file is taken to be UTF-8 if this much of it is.
const BYTES_TRIED: usize = 1 << 20;

/// Gives each file that is not UTF-8 a converted copy, if the settings name its code page.
pub fn convert(engine: &Engine, package: &Package, tests: &mut [ReadyTest]) -> Result<(), Failure> {
    let encoding = engine.builder.encoding;
    for test in tests.iter_mut().filter(|_| encoding != UTF_8 && !package.running.binary) {
        let stored = &package.tests[test.index];
        for (file, copy) in [
            (&stored.input, &mut test.generated_input),
            (&stored.answer, &mut test.generated_answer),
        ] {
            if file.origin == Origin::OnDisk
                && !text::starts_as_utf8(&package.data(file).start(BYTES_TRIED))
            {
                *copy = Some(converted(engine, package, file, encoding)?);
            }
        }
    }
    Ok(())
}

fn converted(
    engine: &Engine,
    package: &Package,
    file: &TestFile,
    encoding: &'static Encoding,
) -> Result<Arc<Generated>, Failure> {
    let data = package.data(file);
    let key =
        Fingerprint::new(Subject::Files).add(encoding.name()).add_hash(data.digest()?).finish();
    cached_file(engine, key, || {
        let (mut bytes, mut copy) = (Vec::new(), tempfile::tempfile()?);
        data.open()?.read_to_end(&mut bytes)?;
        copy.write_all(text::decode(&bytes, encoding).text.as_bytes())
            .and_then(|()| copy.rewind())?;
        Ok(copy)
    })
}

impl Ready {
    /// The tests whose answers no program that prints UTF-8 could match.
    pub fn answers_in_code_page(&self) -> impl Iterator<Item = Case<'_>> {
        let is_compared = !self.package().running.binary && !self.package().has_checker();
        self.cases()
            .filter(move |_| is_compared)
            .filter(|case| !text::starts_as_utf8(&case.answer.start(4096)))
    }
}
