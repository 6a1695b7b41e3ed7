//! The checker, interactor, validators, generators, graders and tagged solutions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::xml::Element;
use crate::base::text;
use crate::base::verdict::Verdict::{self, Ac, Mle, Ole, Pe, Re, Tle, Wa};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{
    Checker, Code, Expectation, Include, Package, PointScale, Protocol, Solution, Source,
    Validator, is_header,
};

const FAILURES: &[Verdict] = &[Wa, Pe, Tle, Mle, Ole, Re];
const ASSETS: &[&str] = &["checker", "interactor", "validator", "validators", "solutions"];
/// Its name, the verdicts that it permits, and those of which it requires one.
type Tag = (&'static str, &'static [Verdict], &'static [Verdict]);
const TAGS: &[Tag] = &[
    ("main", &[Ac], &[]),
    ("accepted", &[Ac], &[]),
    ("wrong-answer", &[], &[Wa, Pe]),
    ("presentation-error", &[], &[Pe]),
    ("time-limit-exceeded", &[], &[Tle]),
    ("memory-limit-exceeded", &[], &[Mle]),
    ("time-limit-exceeded-or-accepted", &[Ac, Tle], &[]),
    ("time-limit-exceeded-or-memory-limit-exceeded", &[], &[Tle, Mle]),
    ("rejected", &[], FAILURES),
    ("failed", &[], FAILURES),
];
/// The starts of Polygon's compiler ids, and the languages in `config.toml`.
const LANGUAGES: &[(&str, &str)] = &[
    ("cpp", "cpp"),
    ("c.", "c"),
    ("java", "java"),
    ("kotlin", "kotlin"),
    ("python.2", "python2"),
    ("python.pypy2", "python2"),
    ("python", "python"),
    ("rust", "rust"),
    ("go", "go"),
    ("csharp", "csharp"),
];

pub struct Programs<'a> {
    dir: &'a PackageDir,
    root: Element<'a>,
    /// Files that any of the package's tools may be built with, such as `testlib.h`.
    resources: Vec<PathBuf>,
}

impl<'a> Programs<'a> {
    pub fn new(dir: &'a PackageDir, root: Element<'a>) -> Loaded<Self> {
        let files = root.all("files/resources/file").into_iter().map(|it| path_of(dir, it));
        let mut resources: Vec<_> = files.collect::<Loaded<_>>()?;
        resources
            .retain(|it| it.is_file() && !["tex", "sty", "ftl"].contains(&loader::extension(it)));
        Ok(Self { dir, root, resources })
    }

    pub fn load(&self, problem: &mut Package, judging: Element) -> Loaded<()> {
        let is_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
        let scale = if is_percent { PointScale::Percent } else { PointScale::Absolute };
        let referee = |element: Element| match element.attribute("type") {
            None | Some("testlib") => {
                Ok(Checker { source: self.tool(element)?, protocol: Protocol::Testlib(scale) })
            }
            Some(other) => Err(element.unsupported(&format!("a checker of type `{other}`"))),
        };
        problem.checking.interactor =
            self.root.first("assets/interactor").map(referee).transpose()?;
        if problem.checking.interactor.is_none() || self.root.first("assets/checker").is_some() {
            problem.checking.checkers = vec![referee(self.root.required("assets/checker")?)?];
        }
        for element in validators(self.root) {
            let source = self.tool(element)?;
            problem.programs.validators.push(Validator { source, valid_statuses: &[0] });
        }
        let mut solutions = self.root.all("assets/solutions/solution").into_iter();
        let main = solutions.rfind(|it| it.attribute("tag") == Some("main"));
        problem.programs.reference = main.map(|it| self.code(it)).transpose()?.map(Source::Code);
        let others = self.root.required("assets")?.children_but(ASSETS);
        problem.report_all(others.map(|it| it.unread("it is unknown")));
        self.load_graders(problem)
    }

    /// The executable that a test's command starts with.
    pub fn generator(&self, name: &str) -> Loaded<Option<Source>> {
        let name = name.strip_suffix(".exe").unwrap_or(name);
        let is_named = |executable: &Element| {
            let path = executable.first("source").and_then(|source| source.attribute("path"));
            path.is_some_and(|path| loader::stem(path.replace('\\', "/").as_ref()) == name)
        };
        let executables = self.root.all("files/executables/executable");
        executables.into_iter().find(is_named).map(|it| self.tool(it)).transpose()
    }

    fn code(&self, owner: Element) -> Loaded<Code> {
        let source = owner.required("source")?;
        // The extension tells the rest, and leaves the choice of PyPy open.
        let language = source.attribute("type").and_then(language).filter(|&id| id != "python");
        let code = self.dir.code(&path_of(self.dir, source)?)?;
        Ok(Code { language: language.map(str::to_owned), ..code })
    }

    fn tool(&self, owner: Element) -> Loaded<Source> {
        Ok(Source::Code(Code { support: self.resources.clone(), ..self.code(owner)? }))
    }

    /// Resources that are marked to be built with solutions.
    fn load_graders(&self, problem: &mut Package) -> Loaded<()> {
        let mut by_language: BTreeMap<&str, Vec<(PathBuf, PathBuf)>> = BTreeMap::new();
        for file in self.root.all("files/resources/file") {
            if !file.all("assets/asset").iter().any(|it| it.attribute("name") == Some("solution")) {
                continue;
            }
            let path = path_of(self.dir, file)?;
            for id in file.required_attribute("for-types")?.split([';', ',']) {
                let files = by_language.entry(language(id.trim()).unwrap_or(id)).or_default();
                files.push((text::file_name(&path).into(), path.clone()));
            }
        }
        for (id, files) in by_language {
            let submission_stem =
                files.iter().any(|(name, _)| !is_header(name)).then(|| "solution".to_owned());
            let language = Some(id.to_owned());
            problem.building.includes.push(Include {
                language,
                files,
                submission_stem,
                ..Include::default()
            });
        }
        problem.building.refuse_languages_without_grader();
        Ok(())
    }

    /// After the tests, as an extra tag speaks of a group of them.
    pub fn load_solutions(&self, problem: &mut Package, testset: Element) -> Loaded<()> {
        let tests = testset.all("tests/test");
        for element in self.root.all("assets/solutions/solution") {
            let Some((tag, permitted, required)) = tag_of(problem, element)? else { continue };
            let source = Source::Code(self.code(element)?);
            let mut solution = Solution::new(source, tag, permitted, required);
            for extra in element.all("extra-tags/extra-tag") {
                let Some((_, permitted, required)) = tag_of(problem, extra)? else { continue };
                let (group, set) = (extra.attribute("group"), extra.attribute("testset"));
                let is_meant = |test: &Element| {
                    (group.is_none() || test.attribute("group") == group)
                        && (set.is_none() || testset.attribute("name") == set)
                };
                let meant = tests.iter().zip(&problem.tests).filter(|(it, _)| is_meant(it));
                let names: BTreeSet<_> = meant.map(|(_, test)| test.name.clone()).collect();
                if names.is_empty() {
                    problem.report(extra.unread("it speaks of no test that is judged"));
                    continue;
                }
                solution.expectations.push(Expectation {
                    tests: Some(names),
                    scope: group.map(|it| format!("group {it}")),
                    permitted: permitted.to_vec(),
                    required: required.to_vec(),
                    ..Expectation::default()
                });
            }
            problem.programs.solutions.push(solution);
        }
        Ok(())
    }
}

fn tag_of(problem: &mut Package, element: Element) -> Loaded<Option<Tag>> {
    let tag = element.required_attribute("tag")?;
    let known = TAGS.iter().copied().find(|(name, ..)| *name == tag);
    if known.is_none() && tag != "do-not-run" {
        problem.report(element.unread(&format!("`{tag}` is no tag")));
    }
    Ok(known)
}

/// Older packages have one validator, with no list around it.
pub fn validators(root: Element) -> Vec<Element> {
    [root.all("assets/validators/validator"), root.all("assets/validator")].concat()
}

/// Whether a checker asks testlib for its group or testset. Others would take those arguments for
/// the name of a report file.
pub fn asks_for_group(checker: &Checker) -> bool {
    let text = text::read_settings(checker.source.path().unwrap_or(Path::new("")));
    text.is_ok_and(|text| text.contains("checker.group()") || text.contains("checker.testset()"))
}

fn path_of(dir: &PackageDir, element: Element) -> Loaded<PathBuf> {
    dir.for_programs().named(element.required_attribute("path")?, element.file)
}

fn language(compiler: &str) -> Option<&'static str> {
    let known = LANGUAGES.iter().find(|(start, _)| compiler.starts_with(start));
    known.filter(|_| !compiler.starts_with("javascript")).map(|(_, id)| *id)
}
