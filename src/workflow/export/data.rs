//! The files of the tests.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use super::contents::{ordered_stems, portable_path, quoted, quoted_list};
use super::folders::Folder;
use super::{Export, Placed, Spec};
use crate::base::text;
use crate::base::verdict::Verdict;
use crate::compare::Mode;
use crate::engine::{Case, Job};
use crate::problem::Data;

/// The tests that the statement shows. An interactive one has the dialogue to show in its place.
pub type Samples = BTreeMap<usize, Option<String>>;

impl<'a> Export<'a> {
    /// A contest would publish the input of an interactive sample that has no dialogue.
    pub(super) fn samples(&mut self) -> anyhow::Result<Samples> {
        let visible = (0..self.cases.len()).filter(|&it| self.cases[it].test.visible);
        if self.package.checking.interactor.is_none() {
            return Ok(visible.map(|it| (it, None)).collect());
        }
        let has_one_dialogue = self.package.checking.most_passes.is_none();
        let reference = self.package.programs.reference.clone().filter(|_| has_one_dialogue);
        let job = reference.map(|it| Job { shows_output: true, ..Job::trusted(self.problem, it) });
        let runner = job.as_ref().map(|it| self.engine.open_trusted(it)).transpose()?;
        let (mut samples, mut hidden) = (Samples::new(), Vec::new());
        for index in visible {
            let result = runner.as_ref().map(|it| it.judge(self.cases[index])).transpose()?;
            let accepted = result.filter(|it| it.verdict == Verdict::Ac);
            // The mark stands where a long dialogue was cut.
            match accepted.and_then(|it| it.evidence).filter(|it| !it.dialogue.contains('…')) {
                Some(evidence) => drop(samples.insert(index, Some(evidence.dialogue))),
                None => hidden.push(&self.cases[index].test.name),
            }
        }
        if !hidden.is_empty() {
            self.remarks.note(format!(
                "these samples are secret in the package, as the reference gives no short dialogue \
                 to show for them: {}",
                text::list(hidden)
            ));
        }
        Ok(samples)
    }

    pub(super) fn add_data(
        &mut self,
        folders: &[Folder],
        samples: &Samples,
    ) -> io::Result<Vec<Placed>> {
        let unplaced = |it: &Case| Placed { name: it.test.name.clone(), paths: Vec::new() };
        let mut placed = Vec::from_iter(self.cases.iter().map(unplaced));
        for folder in folders {
            self.add_settings(folder);
            let names = folder.tests.iter().map(|&it| self.cases[it].test.name.as_str());
            for (&index, stem) in folder.tests.iter().zip(ordered_stems(names)) {
                let base = format!("{}/{stem}", folder.path);
                self.add_test(&base, self.cases[index])?;
                if let Some(Some(dialogue)) = samples.get(&index)
                    && folder.path == "data/sample"
                {
                    self.add_dialogue(&base, dialogue);
                }
                placed[index].paths.push(format!("{base}.in"));
            }
        }
        Ok(placed)
    }

    fn add_settings(&mut self, folder: &Folder) {
        let (file, keys) = match self.spec {
            Spec::Legacy => ("testdata", ["input_validator_flags", "output_validator_flags"]),
            Spec::Current => ("test_group", ["input_validator_args", "output_validator_args"]),
        };
        let lists = keys.into_iter().zip([&folder.validator_args, &folder.checker_args]);
        let lists = lists.filter(|it| !it.1.is_empty()).map(|(key, words)| match self.spec {
            Spec::Legacy => (key, quoted(&words.join(" "))),
            Spec::Current => (key, quoted_list(words)),
        });
        let settings = Vec::from_iter(folder.settings.iter().cloned().chain(lists));
        self.contents.add_yaml(format!("{}/{file}.yaml", folder.path), &settings);
    }

    fn add_test(&mut self, base: &str, case: Case<'a>) -> io::Result<()> {
        let test = case.test;
        // The format wants a last line end, and most comparisons do not mind one.
        let may_grow = !self.package.has_checker() && case.rule.mode() != Mode::Exact;
        let ending = if may_grow && lacks_line_end(case.answer)? { "\n" } else { "" };
        self.contents.add_data(format!("{base}.in"), case.input, "");
        self.contents.add_data(format!("{base}.ans"), case.answer, ending);
        let mut settings = Vec::new();
        for (extension, key, text) in
            [("desc", "description", &test.title), ("hint", "hint", &test.hint)]
        {
            match (text, self.spec) {
                (Some(text), Spec::Legacy) => {
                    self.contents.add(format!("{base}.{extension}"), format!("{text}\n"))
                }
                (Some(text), Spec::Current) => settings.push((key, quoted(text))),
                (None, _) => {}
            }
        }
        if !test.program_args.is_empty() {
            settings.push(("args", quoted_list(&test.program_args)));
            self.remarks.note("DOMjudge does not give a submission a test's `args`");
        }
        self.contents.add_yaml(format!("{base}.yaml"), &settings);
        for (name, path) in self.package.running.files.iter().chain(&test.files) {
            if name.to_str() != Some(&portable_path(name)) {
                let name = name.display();
                self.remarks.refuse(format!("`files`: the format allows no such name as {name}"));
            }
            self.contents.add_copy(format!("{base}.files/{}", name.display()), path);
            self.remarks.note("DOMjudge does not give a submission a test's `files`");
        }
        Ok(())
    }

    fn add_dialogue(&mut self, base: &str, dialogue: &str) {
        let lines = Vec::from_iter(dialogue.lines().filter_map(|it| it.split_once(' ')));
        let marked = lines.iter().map(|(mark, said)| format!("{mark}{said}\n"));
        self.contents.add(format!("{base}.interaction"), marked.collect::<String>());
        for (extension, speaker) in [("in", "<"), ("ans", ">")] {
            let said = lines.iter().filter(|it| it.0 == speaker).map(|it| format!("{}\n", it.1));
            if self.spec == Spec::Current {
                self.contents.add(format!("{base}.{extension}.download"), said.collect::<String>());
            }
        }
    }
}

fn lacks_line_end(data: Data) -> io::Result<bool> {
    let (mut copy, mut last) = (data.open()?, [b'\n']);
    if copy.seek(SeekFrom::End(-1)).is_ok() {
        copy.read_exact(&mut last)?;
    }
    Ok(last != [b'\n'])
}
