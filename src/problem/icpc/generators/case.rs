//! One test of `generators.yaml`. Its seed and its bytes are those that BAPCtools would give it.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha512};

use super::{Reader, refuse_unknown_keys};
use crate::problem::icpc::programs;
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;
use crate::problem::{Origin, Source};

/// Any of these makes an entry a test rather than a folder.
const CASE_KEYS: &str = "generate copy count match in ans out yaml in.statement ans.statement
    in.download ans.download interaction hint desc input";
const INHERITED_KEYS: &str = "solution random_salt retries visualizer type";
const MOST_COPIES: usize = 100;
const MOST_ATTEMPTS: usize = 1000;
const LARGEST_SEED: u32 = 0x7fff_ffff;
/// What `{name}` stands for: the name of the files that a generator may write.
const FILE_STEM: &str = "testcase";

#[derive(Clone)]
pub struct Case {
    pub input: Origin,
    pub answer: Origin,
    pub output: Origin,
    /// What `{seed}` is in its first attempt.
    pub seed: Option<u32>,
    pub settings: Option<Node>,
    /// It has files for the statement, so it needs no input.
    pub is_for_show: bool,
}

/// What a folder sets for all that is below it.
#[derive(Clone)]
pub struct Inherited {
    answer: Origin,
    salt: String,
    attempts: usize,
}

impl Default for Inherited {
    fn default() -> Self {
        Self { answer: Origin::Reference, salt: String::new(), attempts: 1 }
    }
}

pub fn is_case(entry: &Node) -> bool {
    !entry.is_map() || CASE_KEYS.split_whitespace().any(|key| entry.written(key).is_some())
}

/// The value of `{count}` in each test that an entry stands for, and the end of that test's name.
pub fn counts(entry: &Node) -> Loaded<Vec<(i64, String)>> {
    let Some(count) = entry.get("count") else { return Ok(vec![(1, String::new())]) };
    let number = |text: &str| {
        text.parse::<i32>().map(i64::from).map_err(|_| count.bad("expected a whole number"))
    };
    let values: Vec<_> = match count.text() {
        Ok(text) => {
            let (first, last) = text.split_once("..=").unwrap_or(("1", text));
            (number(first)?..=number(last)?).take(MOST_COPIES + 1).collect()
        }
        Err(_) => count.items().iter().map(|it| number(it.text()?)).collect::<Loaded<_>>()?,
    };
    let range =
        values.iter().max().zip(values.iter().min()).filter(|_| values.len() <= MOST_COPIES);
    let (most, least) =
        range.ok_or_else(|| count.bad(format!("expected 1 to {MOST_COPIES} tests")))?;
    let is_unbroken = most - least + 1 == values.len() as i64;
    let width = if is_unbroken { most.to_string().len().max(least.to_string().len()) } else { 0 };
    Ok(values.iter().map(|value| (*value, format!("-{value:0width$}"))).collect())
}

impl Reader<'_> {
    pub(super) fn inherit(&self, node: &Node, outer: &Inherited) -> Loaded<Inherited> {
        let mut own = outer.clone();
        if let Some(solution) = node.written("solution") {
            own.answer = match solution.text()?.trim() {
                "" => Origin::Missing,
                name => Origin::Solution(self.program(name, solution)?),
            };
        }
        if let Some(salt) = node.written("random_salt") {
            own.salt = salt.text()?.to_owned();
        }
        if let Some(retries) = node.get("retries") {
            own.attempts = retries.count()?.clamp(1, MOST_ATTEMPTS);
        }
        Ok(own)
    }

    pub(super) fn case(&self, node: &Node, count: i64, outer: &Inherited) -> Loaded<Case> {
        if node.is_map() {
            refuse_unknown_keys(node, &format!("{CASE_KEYS} {INHERITED_KEYS}"))?;
        }
        let inherited = self.inherit(node, outer)?;
        let mut case = Case {
            input: Origin::Missing,
            answer: inherited.answer.clone(),
            output: Origin::Missing,
            seed: None,
            is_for_show: node.any(&["interaction", "in.statement"]).is_some(),
            settings: node.get("yaml").filter(|it| it.is_map()).cloned(),
        };
        // A bare string, or the older key `input`, is a command or else a file to copy.
        let line = if node.is_map() { node.any(&["generate", "input"]) } else { Some(node) };
        let mut copied = node.get("copy").map(Node::text).transpose()?;
        match line.map_or(Ok(""), Node::text)? {
            "" => {}
            file if file.ends_with(".in") && node.get("generate").is_none() => {
                copied = file.strip_suffix(".in")
            }
            command => {
                let (input, seed) = self.invocation(command, node, count, &inherited)?;
                (case.input, case.seed) = (input, Some(seed));
            }
        }
        for (extension, origin) in
            [("in", &mut case.input), ("ans", &mut case.answer), ("out", &mut case.output)]
        {
            let file =
                copied.map(|base| self.path(&format!("{base}.{extension}"), node)).transpose()?;
            if let Some(written) = node.get(extension) {
                let text = written.text()?;
                let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                *origin = Origin::Text(format!("{text}{end}"));
            } else if let Some(file) = file.filter(|it| it.is_file()) {
                *origin = Origin::Copy(self.manifest.dir.confine(file)?);
            }
        }
        Ok(case)
    }

    fn invocation(
        &self,
        command: &str,
        node: &Node,
        count: i64,
        inherited: &Inherited,
    ) -> Loaded<(Origin, u32)> {
        static SEED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{seed(:[0-9]+)?\}").expect("a fixed pattern"));
        let constants = self.manifest.constants.iter();
        let mut command =
            constants.fold(command.to_owned(), |text, (name, value)| text.replace(name, value));
        if node.get("count").is_some() {
            command = command.replace("{count}", &count.to_string());
        }
        let copy = if count == 1 { String::new() } else { format!(":{}", count - 1) };
        let hash = Sha512::digest(format!("{}{copy}{}", inherited.salt, command.trim()));
        let seed = u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]);

        let words = shlex::split(&command).unwrap_or_default();
        let (program, args) =
            words.split_first().ok_or_else(|| node.bad("a quote is not closed"))?;
        let attempts = (0..inherited.attempts as u32).map(|attempt| {
            let seed = (seed.wrapping_add(attempt) & LARGEST_SEED).to_string();
            args.iter()
                .map(|it| SEED.replace(&it.replace("{name}", FILE_STEM), &seed).into_owned())
                .collect()
        });
        let (source, attempts) = (self.program(program, node)?, attempts.collect());
        Ok((Origin::FileGenerator { source, attempts, stem: FILE_STEM }, seed & LARGEST_SEED))
    }

    /// From the problem's folder if it starts with `/`, and else from `generators/`.
    fn path(&self, written: &str, node: &Node) -> Loaded<PathBuf> {
        let from_root = written
            .strip_prefix('/')
            .map_or_else(|| format!("generators/{written}"), str::to_owned);
        self.manifest.dir.named_loosely(&from_root, &node.file)
    }

    /// The table `generators` may list the files that a program is made of, its main file first.
    fn program(&self, name: &str, node: &Node) -> Loaded<Source> {
        let listed = self.root.get("generators").and_then(|table| table.get(name));
        let names = listed.map_or(Ok(vec![name.to_owned()]), Node::words)?;
        let paths: Vec<_> = names
            .iter()
            .map(|it| Ok(self.manifest.dir.code(&self.path(it, node)?)?.path))
            .collect::<Loaded<_>>()?;
        let (main, others) =
            paths.split_first().ok_or_else(|| node.bad(format!("`{name}` has no files")))?;
        let is_compiled =
            |it: &PathBuf| ["c", "cc", "cpp", "java", "kt"].contains(&loader::extension(it));
        let (linked, beside): (Vec<_>, Vec<_>) = others.iter().cloned().partition(is_compiled);
        let mut source = programs::tool(self.manifest, main, &beside)?;
        if let Source::Code(code) = &mut source {
            code.reach.linked = linked;
            // A validator on BAPCtools' validation.h generates inputs if its path says so, which a
            // build in the cache does not.
            code.substitutions
                .push(("(argv[0]).find(generate_".into(), "(\"generator\").find(generate_".into()));
        }
        Ok(source)
    }
}
