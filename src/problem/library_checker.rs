//! Library Checker's problems, whose `info.toml` lists generators and no test is on disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::loader::{self, Loaded, PackageDir};
use super::{
    Checker, Code, Origin, Package, PointScale, Protocol, Solution, Source, Test, TestFile,
    Validator,
};
use crate::base::text;
use crate::base::units::{ByteSize, Written};
use crate::base::verdict::Verdict::{self, Ac, Mle, Pe, Re, Tle, Wa};

pub const FORMAT: &str = "Library Checker";
const FILE_NAME: &str = "info.toml";
const REFERENCE: &str = "correct.cpp";

#[derive(Deserialize)]
struct Info {
    title: Option<String>,
    timelimit: Written<Duration>,
    tests: Vec<Series>,
    #[serde(default)]
    solutions: Vec<Labelled>,
    #[serde(default)]
    params: toml::Table,
    checker: Option<String>,
    verifier: Option<String>,
}

/// Tests `NAME_00`, `NAME_01` and so on: files if `name` ends in `.in`, and else a generator's output.
#[derive(Deserialize)]
struct Series {
    name: String,
    number: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labelled {
    name: String,
    expect: Option<Expected>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// It has no `main`, and is built with `grader/grader.cpp`.
    function: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Expected {
    Ac,
    Wa,
    Re,
    Tle,
}

pub fn is_at(folder: &Path) -> bool {
    let info = text::read_settings(&folder.join(FILE_NAME));
    info.is_ok_and(|text| text.contains("[[tests]]") && text.contains("timelimit"))
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = FORMAT;
    let mut dir = PackageDir::of(problem)?;
    let path = dir.confine(dir.root.join(FILE_NAME))?;
    let info: Info = text::parse_toml(&loader::read(&path)?)
        .map_err(|(line, why)| loader::bad(&path, line, why))?;
    problem.title = info.title;
    problem.limits.time = Some(info.timelimit.0);
    (problem.limits.memory, problem.limits.output) =
        (Some(ByteSize::mib(1024)), Some(ByteSize::mib(256)));
    problem.limits.tools.time = Duration::from_secs(60);
    problem.running.binary = true;

    let header = params_header(&info.params).map_err(|why| loader::bad(&path, None, why))?;
    dir.reach.made_headers = vec![(dir.real_root.join("params.h"), header)];
    let common = dir.real_root.ancestors().map(|it| it.join("common")).find(|it| it.is_dir());
    dir.reach.include_folders.extend(common);
    problem.building.common_headers = super::Reach::clone(&dir.reach);
    let code = |name: &str| dir.code(&dir.named(name, &path)?);

    let source = Source::Code(code(info.checker.as_deref().unwrap_or("checker.cpp"))?);
    problem.checking.checkers =
        vec![Checker { source, protocol: Protocol::Testlib(PointScale::Fraction) }];
    let source = Source::Code(code(info.verifier.as_deref().unwrap_or("verifier.cpp"))?);
    problem.programs.validators = vec![Validator { source, valid_statuses: &[0] }];

    let main = Labelled { name: REFERENCE.into(), ..Labelled::default() };
    for labelled in
        [&main].into_iter().chain(info.solutions.iter().filter(|it| it.name != REFERENCE))
    {
        let mut own = code(&format!("sol/{}", labelled.name))?;
        if labelled.function {
            own.reach.linked = vec![code("grader/grader.cpp")?.path];
            own.reach.include_folders.push(dir.root.join("grader"));
        }
        problem.programs.solutions.push(labelled.solution(own));
    }

    loader::check_test_count(info.tests.iter().map(|it| it.number as usize).sum(), &path)?;
    for Series { name: file, number } in &info.tests {
        let stem = loader::stem(file.as_ref());
        let generator =
            (!file.ends_with(".in")).then(|| code(&format!("gen/{file}"))).transpose()?;
        for index in 0..*number {
            let name = format!("{stem}_{index:02}");
            let input = match &generator {
                Some(generator) => TestFile {
                    path: dir.named(&format!("in/{name}.in"), &path)?,
                    origin: Origin::Generator(
                        Source::Code(generator.clone()),
                        vec![index.to_string()],
                    ),
                },
                None => {
                    dir.test_file(dir.named(&format!("gen/{name}.in"), &path)?, Origin::Missing)?
                }
            };
            if input.origin == Origin::Missing {
                problem.report(loader::missing_input(&input.path));
            }
            let answer = TestFile {
                path: dir.named(&format!("out/{name}.out"), &path)?,
                origin: Origin::Reference,
            };
            problem.tests.push(Test {
                name,
                input,
                answer,
                visible: stem == "example",
                ..Test::default()
            });
        }
    }
    load_hashes(problem, &dir)
}

fn params_header(params: &toml::Table) -> Result<String, String> {
    let lines = params.iter().map(|(name, value)| match value {
        toml::Value::Integer(number) => Ok(format!("#define {name} (long long){number}\n")),
        toml::Value::Float(number) => Ok(format!("#define {name} {number:?}\n")),
        toml::Value::String(text) => Ok(format!("#define {name} \"{text}\"\n")),
        _ => Err(format!("the parameter `{name}` is neither a number nor a string")),
    });
    lines.collect()
}

fn load_hashes(problem: &mut Package, dir: &PackageDir) -> Loaded<()> {
    let Some(path) = dir.find(&dir.root, &["hash.json"])? else {
        problem.notes.push("there is no hash.json to check the generated tests against".into());
        return Ok(());
    };
    let hashes: BTreeMap<String, String> = serde_json::from_str(&loader::read(&path)?)
        .map_err(|it| loader::bad(&path, None, it.to_string()))?;
    problem.hashes = Some((path, hashes));
    Ok(())
}

impl Labelled {
    fn solution(&self, code: Code) -> Solution {
        let failures: [(_, _, _, &[Verdict]); 3] = [
            (Expected::Wa, self.allow_wa, "wrong_answer", &[Wa, Pe]),
            (Expected::Re, self.allow_re, "run_time_error", &[Re, Mle]),
            (Expected::Tle, self.allow_tle, "time_limit_exceeded", &[Tle]),
        ];
        let (mut label, mut permitted, mut required) = ("accepted", vec![Ac], &[][..]);
        for (failure, is_allowed, name, verdicts) in failures {
            if self.expect == Some(failure) {
                (label, required) = (name, verdicts);
            } else if !is_allowed {
                continue;
            } else if required.is_empty() {
                label = "may_fail";
            }
            permitted.extend(verdicts);
        }
        Solution::new(Source::Code(code), label, &permitted, required)
    }
}
