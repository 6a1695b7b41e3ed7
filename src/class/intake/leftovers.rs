//! Before a problem scores zero as not handed in: the files that could hold its answer, though they
//! were never taken for programs.

use super::names::{self, Names};
use super::{Item, select};
use crate::base::text;
use crate::compile::sources::member::{FolderFile, is_among, start_of};
use crate::language::config::Config;

/// Code is pasted into these, or photographed.
const DOCUMENTS: &str = "pdf doc docx odt rtf hwp hwpx pages ppt pptx png jpg jpeg heic";

const BUILD_WORDS: &str =
    "gcc g++ cc clang javac make cmake cargo rm pip setuptools pytest unittest";
const SCRIPT_BYTES: u64 = 4096;

pub struct Leftovers<'a> {
    /// The student's files that are part of no program.
    pub items: Vec<&'a Item>,
    /// Of the files of the programs that were found for other problems.
    pub judged_stems: Vec<&'a str>,
    pub has_program: bool,
    pub config: &'a Config,
    pub names: &'a Names,
}

impl Leftovers<'_> {
    /// From a student with no program at all, that is anything.
    pub fn for_problem(&self, index: usize) -> impl Iterator<Item = &Item> {
        self.items.iter().copied().filter(move |item| {
            let problems = select::problems_of(item, self.names);
            (problems.is_empty() || problems.contains(&index))
                && (!self.has_program || self.could_be_an_answer(item, index))
        })
    }

    fn could_be_an_answer(&self, item: &Item, index: usize) -> bool {
        let name = item.file_name();
        let stem = names::stem(name.trim_start_matches('.'));
        let is_named = item.problem == Some(index) || self.names.exactly(stem) == Some(index);
        let is_document = is_among(DOCUMENTS, &names::extension(name))
            && item.path.metadata().is_ok_and(|it| it.len() > 0);
        let is_source = self.config.language_of(name.as_ref()).is_some();
        let is_tools = |path: &str| {
            let member = FolderFile::new(path.as_ref(), &item.path, self.config);
            member.is_scaffolding(|it| self.names.exactly(it).is_some())
        };
        // Beginners call a program `test2.py`, or `clean.sh` if it cleans up its input.
        let is_tryout =
            stem.trim_end_matches(|c: char| c.is_ascii_digit()).eq_ignore_ascii_case("test");
        let is_passed_over = if !item.is_ignored && (is_tools(name) || is_tryout) {
            !self.serves_a_program(item)
        } else {
            (item.is_ignored || is_tools(&item.name))
                && (names::is_generic(stem) || !self.names.within(stem).is_empty())
        };
        is_named || is_document || is_source && is_passed_over
    }

    /// Whether it mentions a build tool, or one of the files that were judged.
    fn serves_a_program(&self, item: &Item) -> bool {
        let start = start_of(&item.path, SCRIPT_BYTES).unwrap_or_default();
        let text = text::utf8(&start);
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !"_+".contains(c));
        words.any(|word| is_among(BUILD_WORDS, word) || self.judged_stems.contains(&word))
    }
}
