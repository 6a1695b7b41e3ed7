//! The one hash behind every cache and every check that two runs had the same inputs.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use serde::Serialize;

/// Raise it whenever the same inputs could now give another build, verdict or message.
const VERSION: u32 = 4;

/// What a fingerprint identifies. Two subjects never share one.
#[derive(Clone, Copy, Serialize)]
pub enum Subject {
    Files,
    Toolchain,
    Program,
    GeneratedInput,
    GeneratedAnswer,
    TimeLimit,
    UnitTestList,
    /// A test, and all that decides on an output for it.
    Test,
    TestResult,
    Shard,
    /// What a validator, checker or grader made of a problem's own data.
    Check,
    Journal,
}

/// Hashes a list of values so that no two lists give the same bytes.
#[derive(Clone)]
pub struct Fingerprint(blake3::Hasher);

impl Fingerprint {
    pub fn new(subject: Subject) -> Self {
        let mut fingerprint = Self(blake3::Hasher::new());
        fingerprint.add(&(VERSION, subject));
        fingerprint
    }

    /// A value that has no JSON form, such as a path that is not UTF-8, matches nothing ever again.
    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        let unique = |_| RandomState::new().hash_one(()).to_le_bytes().into();
        self.add_bytes(&serde_json::to_vec(value).unwrap_or_else(unique))
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    pub fn add_hash(&mut self, hash: blake3::Hash) -> &mut Self {
        self.add_bytes(hash.as_bytes())
    }

    /// Adds what the file holds, and not where it lies.
    pub fn add_file(&mut self, path: &Path) -> io::Result<&mut Self> {
        Ok(self.add_hash(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()))
    }

    pub fn finish(&self) -> blake3::Hash {
        self.0.finalize()
    }
}
