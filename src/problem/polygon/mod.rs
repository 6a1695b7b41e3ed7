//! Polygon packages, full or standard, as `problem.xml` describes them.

mod groups;
mod programs;
mod testset;
mod xml;

use std::path::Path;

use super::Package;
use super::loader::{self, Loaded, PackageDir};
use crate::base::text;
use crate::base::units::parse_time;
use programs::Programs;
use xml::Element;

const FILE_NAME: &str = "problem.xml";

pub fn is_at(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    let is_polygons = |text: String| text.contains("<judging") || text.contains("short-name");
    path.is_file()
        && (folder.join("files").is_dir() || text::read_settings(&path).map_or(true, is_polygons))
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    problem.format = "Polygon";
    problem.building.preferred_languages = vec!["pypy".to_owned()];
    let dir = PackageDir::of(problem)?;
    let path = dir.confine(dir.root.join(FILE_NAME))?;
    let text = loader::read(&path)?;
    let document = xml::parse(&path, &text)?;
    let root = Element::root(&path, &document);

    let names = root.all("names/name");
    let english = names.iter().find(|name| name.attribute("language") == Some("english"));
    problem.title = english.or(names.first()).and_then(|it| it.attribute("value")).map(Into::into);
    problem.aliases.extend(root.attribute("short-name").map(str::to_owned));

    let judging = root.required("judging")?;
    if let Some(count) = judging.attribute("run-count").filter(|&count| count != "1") {
        return Err(judging.unsupported(&format!("a Polygon problem with run-count {count}")));
    }
    let file_name = |key, stream| {
        let name = judging.attribute(key).filter(|&name| name != stream).unwrap_or_default();
        loader::plain_name(name).map_err(|message| judging.bad(&message))
    };
    problem.running.input_file = file_name("input-file", "stdin")?;
    problem.running.output_file = file_name("output-file", "stdout")?;

    let testset = main_testset(problem, judging)?;
    let (time, memory) = (testset.required("time-limit")?, testset.required("memory-limit")?);
    let (milliseconds, bytes) = (format!("{} ms", time.text()), format!("{} B", memory.text()));
    problem.limits.time = Some(parse_time(&milliseconds).map_err(|it| time.bad(&it))?);
    problem.limits.memory = Some(bytes.parse().map_err(|it: String| memory.bad(&it))?);

    let programs = Programs::new(&dir, root)?;
    programs.load(problem, judging)?;
    testset::load(problem, &dir, &programs, testset)?;
    programs.load_solutions(problem, testset)?;
    testset::load_self_tests(problem, &dir, root)?;
    groups::load(problem, testset)
}

fn main_testset<'a>(problem: &mut Package, judging: Element<'a>) -> Loaded<Element<'a>> {
    let all = judging.all("testset");
    let main = match all[..] {
        [only] => Some(only),
        _ => all.iter().copied().find(|it| it.attribute("name") == Some("tests")),
    };
    if all.len() > 1 {
        problem.notes.push("of the package's testsets, only `tests` is judged".to_owned());
    }
    main.ok_or_else(|| judging.bad("there is no testset named `tests`"))
}
