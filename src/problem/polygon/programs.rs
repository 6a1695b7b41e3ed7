//! The checker, interactor, validators, generators, graders and tagged solutions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::xml::Element;
use crate::base::finding::FindingCode;
use crate::base::text;
use crate::base::verdict::Verdict::{self, Ac, Mle, Ole, Pe, Re, Tle, Wa};
use crate::problem::loader::{self, Loaded, PackageDir};
use crate::problem::{
    Checker, Code, Include, Package, PointScale, Protocol, Solution, Source, Validator, is_header,
};

const FAILURES: &[Verdict] = &[Wa, Pe, Tle, Mle, Ole, Re];
/// Each tag, the verdicts that it permits, and those of which it requires one.
const TAGS: &[(&str, &[Verdict], &[Verdict])] = &[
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
        self.load_graders(problem)?;
        self.load_solutions(problem)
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

    fn load_solutions(&self, problem: &mut Package) -> Loaded<()> {
        for element in self.root.all("assets/solutions/solution") {
            let tag = element.required_attribute("tag")?;
            let Some((_, permitted, required)) = TAGS.iter().find(|(name, ..)| *name == tag) else {
                if tag != "do-not-run" {
                    let message = format!("`{tag}` is no tag, so its solution goes unchecked");
                    let finding = FindingCode::UnknownLabel.at(element.file, message);
                    problem.report(
                        finding.at_line(element.line()).hint("docs/formats.md lists the tags."),
                    );
                }
                continue;
            };
            let source = Source::Code(self.code(element)?);
            if tag == "main" {
                problem.programs.reference = Some(source.clone());
            }
            problem.programs.solutions.push(Solution::new(source, tag, permitted, required));
        }
        Ok(())
    }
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
    dir.named(element.required_attribute("path")?, element.file)
}

fn language(compiler: &str) -> Option<&'static str> {
    let known = LANGUAGES.iter().find(|(start, _)| compiler.starts_with(start));
    known.filter(|_| !compiler.starts_with("javascript")).map(|(_, id)| *id)
}
