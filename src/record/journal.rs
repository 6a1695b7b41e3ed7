//! Tests' results, written down as each finishes so that a later run can reuse them.
//!
//! Each line is a key, a space and the result as JSON. Losing the file only costs time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::parallel::lock;
use crate::base::store;

const KEY_DIGITS: usize = 32;

pub struct Journal {
    path: PathBuf,
    file: File,
    /// The lines that were there at the start, by key. The results stay on disk until asked for.
    earlier: HashMap<[u8; KEY_DIGITS], Line>,
    earlier_bytes: u64,
    /// After one, nothing more is appended, so only the last line can be torn.
    failure: Mutex<Option<io::Error>>,
}

struct Line {
    start: u64,
    length: usize,
    is_used: AtomicBool,
}

impl Journal {
    /// The caller must be the only one to use the file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let (mut earlier, mut start, mut line) = (HashMap::new(), 0, Vec::new());
        let mut reader = BufReader::new(&file);
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            if let Some(key) = line.first_chunk() {
                earlier.insert(
                    *key,
                    Line { start, length: line.len(), is_used: AtomicBool::new(false) },
                );
            }
            start += line.len() as u64;
            line.clear();
        }
        file.set_len(start)?;
        Ok(Self {
            path: path.to_path_buf(),
            file,
            earlier,
            earlier_bytes: start,
            failure: Mutex::default(),
        })
    }

    pub fn read<T: DeserializeOwned>(&self, key: blake3::Hash) -> Option<T> {
        let line = self.earlier.get(&key.to_hex().as_bytes()[..KEY_DIGITS])?;
        line.is_used.store(true, Ordering::Relaxed);
        serde_json::from_slice(&self.bytes_of(line).ok()?[KEY_DIGITS..]).ok()
    }

    fn bytes_of(&self, line: &Line) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; line.length];
        self.file.read_exact_at(&mut bytes, line.start).map(|()| bytes)
    }

    pub fn append(&self, key: blake3::Hash, result: &impl Serialize) {
        let line = serde_json::to_string(result)
            .map(|json| format!("{} {json}\n", &key.to_hex()[..KEY_DIGITS]));
        let mut failure = lock(&self.failure);
        if failure.is_none() {
            *failure = line
                .map_err(io::Error::from)
                .and_then(|line| (&self.file).write_all(line.as_bytes()))
                .err();
        }
    }

    fn used(&self) -> impl Iterator<Item = &Line> {
        self.earlier.values().filter(|line| line.is_used.load(Ordering::Relaxed))
    }

    /// Whether so few of the earlier lines were read that the rest are not worth their room.
    pub fn is_mostly_unused(&self) -> bool {
        self.used().count() * 5 < self.earlier.len()
    }

    /// Tells of a failure to append. After a run that `covers_all` the work, it drops the lines that
    /// had no use.
    pub fn close(&self, covers_all: bool) -> io::Result<()> {
        if let Some(failure) = lock(&self.failure).take() {
            return Err(failure);
        }
        if !covers_all
            || self.used().map(|line| line.length as u64).sum::<u64>() == self.earlier_bytes
        {
            return Ok(());
        }
        store::replace(&self.path, |out| {
            self.used().try_for_each(|line| out.write_all(&self.bytes_of(line)?))?;
            let mut appended = File::open(&self.path)?;
            io::Seek::seek(&mut appended, io::SeekFrom::Start(self.earlier_bytes))?;
            io::copy(&mut appended, out).map(drop)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::verdict::Verdict;
    use crate::record::TestResult;

    #[test]
    fn a_file_cut_anywhere_keeps_its_whole_lines_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let key = |n: u8| blake3::hash(&[n]);
        let result = |n: u8| TestResult::new(&n.to_string(), Verdict::Wa, "é\n");
        let journal = Journal::open(&path).unwrap();
        (0..2).for_each(|n| journal.append(key(n), &result(n)));
        let whole = std::fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            std::fs::write(&path, &whole[..cut]).unwrap();
            Journal::open(&path).unwrap().append(key(2), &result(2));
            let journal = Journal::open(&path).unwrap();
            let kept = [cut >= whole.len() / 2, cut == whole.len(), true];
            assert_eq!([0, 1, 2].map(|n| journal.read(key(n)) == Some(result(n))), kept, "{cut}");
        }
    }
}
