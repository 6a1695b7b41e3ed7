//! Tells from a submission's name which problem it is for.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Package;
use crate::base::paths;
use crate::base::text;

/// The indices of the problems that fit equally well; none if nothing fits.
#[derive(Debug, PartialEq)]
pub struct NoMatch(pub Vec<usize>);

#[derive(Default)]
pub struct Matcher {
    problems: usize,
    by_words: HashMap<Vec<String>, BTreeSet<usize>>,
    longest: usize,
    /// `None` where problems share a name.
    by_name: HashMap<String, Option<usize>>,
    /// The deepest folder that holds all of the problems.
    root: PathBuf,
}

impl Matcher {
    pub fn new(problems: &[impl Borrow<Package>]) -> Self {
        let problems = || problems.iter().map(Borrow::borrow);
        let mut matcher = Self::of(&mut problems().map(|it| (&*it.name, &*it.aliases)));
        for (index, problem) in problems().enumerate() {
            let home = std::path::absolute(problem.home()).unwrap_or_default();
            let shared = home.ancestors().find(|it| index == 0 || matcher.root.starts_with(it));
            matcher.root = shared.unwrap_or(&home).to_owned();
        }
        matcher
    }

    /// From each problem's name and aliases alone.
    pub fn of(problems: &mut dyn Iterator<Item = (&str, &[String])>) -> Self {
        let mut matcher = Self::default();
        for (index, (name, aliases)) in problems.enumerate() {
            matcher.problems += 1;
            // Namesakes are told apart by their paths, but still answer to their own names.
            let own_name = name.rsplit('/').next().unwrap_or_default();
            for name in [name, own_name].into_iter().chain(aliases.iter().map(String::as_str)) {
                let owner = matcher.by_name.entry(text::folded(name)).or_insert(Some(index));
                *owner = owner.filter(|&it| it == index);
                let words = words(name);
                matcher.longest = matcher.longest.max(words.len());
                matcher.by_words.entry(words).or_default().insert(index);
            }
        }
        matcher
    }

    pub fn only_problem(&self) -> Option<usize> {
        (self.problems == 1).then_some(0)
    }

    /// The problem whose name or alias is all of `name`, in any letter case.
    pub fn exactly(&self, name: &str) -> Option<usize> {
        *self.by_name.get(&text::folded(name))?
    }

    /// The only problem; else the one named in the file's name; else in its nearest folder's.
    pub fn find(&self, path: &Path) -> Result<usize, NoMatch> {
        let (root, current) = (paths::destination(&self.root), paths::destination(".".as_ref()));
        // A folder that holds every problem, or lies above the current one, is named for other things.
        let is_telling = |folder: &&Path| {
            let folder = paths::destination(folder);
            let is_above = current.starts_with(&folder) && current != folder;
            !root.starts_with(&folder) && (!is_above || folder.starts_with(&root))
        };
        let own = if path.is_dir() { path.file_name() } else { path.file_stem() };
        let folders = path.ancestors().skip(1).take_while(is_telling).filter_map(Path::file_name);
        let fitting = self.nearest(own.into_iter().chain(folders).filter_map(|it| it.to_str()));
        match (self.only_problem(), &fitting[..]) {
            (Some(only), _) | (None, &[only]) => Ok(only),
            _ => Err(NoMatch(fitting)),
        }
    }

    /// The problems whose whole name is the first of `names`, alone or after a later one. Failing
    /// that, those named by its last letter, as `a` is by `abc123_a`.
    pub fn addressed(&self, names: &[&str]) -> Vec<usize> {
        let of = |words: &[String]| {
            self.by_words.get(words).map(|it| Vec::from_iter(it.iter().copied()))
        };
        let Some((last, before)) = names.split_first() else { return Vec::new() };
        let last = words(last);
        let with_folder = before.iter().find_map(|it| of(&[words(it), last.clone()].concat()));
        let letter = last.last().filter(|it| it.len() == 1 && last.len() > 1);
        with_folder
            .or_else(|| of(&last))
            .or_else(|| of(std::slice::from_ref(letter?)))
            .unwrap_or_default()
    }

    /// The problems that fit the first of `names` to mention any. Later ones settle a tie.
    pub fn nearest<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
        let mut tied = Vec::new();
        for name in names {
            let mut named = self.within(name);
            named.retain(|problem| tied.is_empty() || tied.contains(problem));
            match named.len() {
                0 => {}
                1 => return named,
                _ => tied = named,
            }
        }
        tied
    }

    /// The problems named in `text` as whole words. A name within a longer one does not count, so
    /// `sum2` is not also `sum`. The `(1)` of a second download is no problem's number.
    pub fn within(&self, text: &str) -> Vec<usize> {
        let words = words(without_copy_mark(text));
        let mut named = BTreeSet::new();
        let mut covered = 0;
        for start in 0..words.len() {
            let mut ends = (covered.max(start) + 1..=words.len().min(start + self.longest)).rev();
            if let Some((end, problems)) =
                ends.find_map(|end| Some((end, self.by_words.get(&words[start..end])?)))
            {
                named.extend(problems);
                covered = end;
            }
        }
        named.into_iter().collect()
    }
}

pub fn without_copy_mark(stem: &str) -> &str {
    let marked = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    marked.filter(|(_, number)| is_number(number)).map_or(stem, |(rest, _)| rest.trim_end())
}

/// Runs of letters and runs of digits, without letter case or leading zeros.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<char> = text::folded(name).chars().collect();
    let kind = |c: char| (c.is_alphanumeric(), c.is_ascii_digit());
    let runs = characters.chunk_by(|&a, &b| kind(a) == kind(b));
    runs.filter(|run| run[0].is_alphanumeric())
        .map(|run| run.iter().skip_while(|&&c| c == '0').collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(names: &[&str], path: &str) -> Result<usize, NoMatch> {
        let problem = |name: &&str| Package { name: name.to_string(), ..Package::default() };
        Matcher::new(&names.iter().map(problem).collect::<Vec<_>>()).find(Path::new(path))
    }

    #[test]
    fn names_match_as_whole_words_and_numbers() {
        assert_eq!(find(&["1981", "198"], "my_1981.cpp"), Ok(0));
        assert_eq!(find(&["1981", "198"], "boj198.cpp"), Ok(1));
        assert_eq!(find(&["add", "sub"], "address.c"), Err(NoMatch(vec![])));
        assert_eq!(find(&["a", "c"], "A.c"), Ok(0));
        assert_eq!(find(&["sum", "sum2"], "Sum2.py"), Ok(1));
        assert_eq!(find(&["p1", "p10"], "p01.py"), Ok(0));
    }
}
