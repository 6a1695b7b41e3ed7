//! Formats that are recognised only to be refused. Their tests look like plain ones, but their
//! checkers, subtasks and limits would be lost, and with them the right verdict.
//!
//! Most have a marker with an everyday name, so its content must agree. That is sniffed and not
//! parsed, as a malformed marker still marks.

use std::path::{Path, PathBuf};

use super::loader::{self, Loaded};
use super::{Package, plain, settings};
use crate::base::paths::listing;
use crate::base::text;

struct Foreign {
    name: &'static str,
    /// Files, or with a final `/`, folders.
    markers: &'static [&'static str],
    /// Given the folder and the marker's text.
    agrees: fn(&Path, &str) -> bool,
}

const FOREIGN: &[Foreign] = &[
    Foreign {
        name: "DMOJ",
        markers: &["init.yml"],
        agrees: |_, text| {
            has_key(text, "test_cases archive checker custom_judge interactive signature_grader")
        },
    },
    Foreign {
        name: "Hydro",
        markers: &["config.yaml", "config.yml"],
        agrees: |folder, text| {
            has_key(text, "checker_type")
                || holds_tests(folder)
                    && (has_key(text, "subtasks cases checker interactor user_extra_files")
                        || has_key(text, "time") && has_key(text, "memory")
                        || top_level_keys(text).all(|it| HYDRO_BASICS.contains(&it))
                            && has_key(text, "time memory filename type"))
        },
    },
    Foreign {
        name: "Hydro",
        markers: &["problem.yaml"],
        agrees: |folder, _| folder.join("testdata").is_dir() && !folder.join("data").exists(),
    },
    Foreign {
        name: "Hydro",
        markers: &["config.ini", "Config.ini"],
        agrees: |_, text| {
            let mut lines = text.lines();
            lines.next().is_some_and(|line| line.trim().parse::<u32>().is_ok())
                && lines.next().is_some_and(|line| line.matches('|').count() >= 3)
        },
    },
    Foreign {
        name: "Sinol",
        markers: &["config.yml"],
        agrees: |folder, text| {
            has_key(text, "sinol_task_id") || has_key(text, "scores") && folder.join("in").is_dir()
        },
    },
    Foreign {
        name: "QDUOJ",
        markers: &["problem.json"],
        agrees: |_, text| text.contains("\"test_case_score\"") || text.contains("\"spj\""),
    },
    Foreign {
        name: "QDUOJ",
        markers: &["info"],
        agrees: |_, text| text.contains("\"test_cases\"") && text.contains("\"input_name\""),
    },
    Foreign {
        name: "TPS",
        markers: &["problem.json"],
        agrees: |folder, _| folder.join("subtasks.json").is_file(),
    },
    Foreign {
        name: "SYZOJ",
        markers: &["data.yml"],
        agrees: |folder, text| {
            has_key(text, "specialJudge inputFile")
                || has_key(text, "subtasks") && holds_tests(folder)
        },
    },
    Foreign { name: "UOJ", markers: &["problem.conf"], agrees: |_, text| text.contains("n_tests") },
    Foreign { name: "FPS", markers: &["problem.xml"], agrees: |_, text| text.contains("<fps") },
    Foreign {
        name: "task-maker",
        markers: &["task.toml"],
        agrees: |folder, text| text.contains("time_limit") && !folder.join("task.yaml").exists(),
    },
];
/// These are plain problems if they have a `problem.toml`, whose author has described them anew.
const FOREIGN_UNLESS_DESCRIBED: &[Foreign] = &[
    Foreign {
        name: "Luogu",
        markers: &["config.yml", "config.yaml"],
        agrees: |_, text| top_level_keys(text).any(|key| key.ends_with(".in")),
    },
    Foreign {
        name: "Sinol",
        markers: &["config.yml", "prog/"],
        agrees: |folder, text| {
            let has = |name| folder.join(name).is_dir();
            has("in") && has("out") && has("prog")
                || (has("in") || has("prog"))
                    && has_key(text, "time_limit time_limits memory_limit memory_limits")
        },
    },
    Foreign {
        name: "Terry",
        markers: &["task.yaml", "task.yaml.orig"],
        agrees: |folder, text| folder.join("managers").is_dir() || has_key(text, "max_score"),
    },
    Foreign {
        name: "task-maker",
        markers: &["task.yaml.orig", "gen/cases.gen", "gen/GEN"],
        agrees: |_, _| true,
    },
    Foreign { name: "rbx", markers: &["problem.rbx.yml"], agrees: |_, _| true },
    Foreign {
        name: "Lemon",
        markers: &["data/"],
        agrees: |folder, _| {
            let mut files = listing(folder).filter(|path| loader::extension(path) == "cdf");
            files.any(|path| text::read_settings(&path).is_ok_and(|it| it.contains("contestTitle")))
        },
    },
    Foreign { name: "Cena", markers: &["data/dataconf.xml"], agrees: |_, _| true },
    Foreign {
        name: "LibreOJ",
        markers: &["config.yaml", "config.yml", "judge.yaml", "judgeInfo.yaml"],
        agrees: |_, text| has_key(text, "timeLimit") && has_key(text, "subtasks checker fileIo"),
    },
    Foreign {
        name: "TUACK",
        markers: &["conf.yaml", "conf.json"],
        agrees: |_, text| text.contains("time limit") && text.contains("memory limit"),
    },
    Foreign {
        name: "omegaUp",
        markers: &["settings.json", "testplan"],
        agrees: |folder, text| {
            folder.join("cases").is_dir()
                && (text.contains("TimeLimit") || folder.join("testplan").is_file())
        },
    },
    Foreign { name: "BOCA", markers: &["description/problem.info"], agrees: |_, _| true },
    Foreign {
        name: "ejudge",
        markers: &["problem.cfg", "conf/serve.cfg"],
        agrees: |_, text| text.contains("[problem]"),
    },
    Foreign {
        name: "Pisek",
        markers: &["config"],
        agrees: |_, text| text.contains("[task]") && text.contains("[test"),
    },
    Foreign { name: "Rime", markers: &["PROBLEM"], agrees: |_, text| text.contains("time_limit") },
    Foreign { name: "tcframe", markers: &["spec.cpp"], agrees: |_, text| text.contains("tcframe") },
];
/// Like the last, but what their tests say can be written as `[[tests]]`.
const COURSES: &[Foreign] = &[
    Foreign { name: "VPL", markers: &["vpl_evaluate.cases"], agrees: |_, _| true },
    Foreign {
        name: "check50",
        markers: &[".cs50.yml", ".cs50.yaml", "__init__.py"],
        agrees: |_, text| has_key(text, "check50") || text.contains("@check50.check"),
    },
    Foreign {
        name: "CodeRunner",
        markers: &["./"],
        agrees: |folder, _| {
            let mut files = listing(folder).filter(|path| loader::extension(path) == "xml");
            files.any(|path| {
                text::read_settings(&path).is_ok_and(|it| {
                    it.contains("<coderunnertype>") || it.contains("type=\"coderunner\"")
                })
            })
        },
    },
    Foreign {
        name: "Gradescope diff_general",
        markers: &["test_data/"],
        agrees: |folder, _| {
            let mut tests = listing(&folder.join("test_data"));
            tests.any(|test| ["run.sh", "settings.yml"].iter().any(|it| test.join(it).is_file()))
        },
    },
];
const HYDRO_BASICS: &[&str] = &["type", "time", "memory", "filename", "score", "langs", "detail"];

pub fn is_at(folder: &Path) -> bool {
    recognise(folder).is_some()
}

pub fn load(problem: &mut Package) -> Loaded<()> {
    let (name, marker) = recognise(&problem.root).unwrap_or(("foreign", problem.root.clone()));
    problem.format = name;
    let refusal = loader::unsupported(&marker, None, &format!("a problem in the {name} format"));
    if COURSES.iter().any(|it| it.name == name) {
        let hint = "Write its tests as [[tests]] in a problem.toml there; docs/tests.md shows how.";
        return Err(refusal.hint(hint).into());
    }
    if plain::holds_answers(&problem.root) {
        return Err(refusal);
    }
    let hint = "Its tests are not on disk. Generate or unpack them with its own tools, and put them \
                in a new folder with a problem.toml. docs/formats.md lists what is read.";
    Err(refusal.hint(hint).into())
}

pub fn markers() -> impl Iterator<Item = &'static str> {
    FOREIGN.iter().chain(FOREIGN_UNLESS_DESCRIBED).flat_map(|format| format.markers).copied()
}

fn recognise(folder: &Path) -> Option<(&'static str, PathBuf)> {
    let is_described = folder.join(settings::FILE_NAME).is_file();
    let others = FOREIGN_UNLESS_DESCRIBED.iter().chain(COURSES).filter(|_| !is_described);
    FOREIGN.iter().chain(others).find_map(|format| {
        let agrees = |name: &&&str| {
            let path = folder.join(name);
            let text = match name.ends_with('/') {
                true => path.is_dir().then(String::new),
                false => text::read_settings(&path).ok(),
            };
            text.is_some_and(|text| (format.agrees)(folder, &text))
        };
        Some((format.name, folder.join(format.markers.iter().find(agrees)?)))
    })
}

fn top_level_keys(yaml: &str) -> impl Iterator<Item = &str> {
    let lines = yaml.lines().filter(|line| !line.starts_with([' ', '\t', '#', '-']));
    lines.filter_map(|line| Some(line.split_once(':')?.0.trim_matches(['"', '\'', ' '])))
}

/// Whether some line starts with one of the space-separated `keys`.
pub fn has_key(yaml: &str, keys: &str) -> bool {
    top_level_keys(yaml).any(|own| keys.split(' ').any(|key| key == own))
}

fn holds_tests(folder: &Path) -> bool {
    listing(folder).any(|path| {
        let name = text::folded(&text::file_name(&path));
        name.ends_with(".in") || name.starts_with("input") && name.ends_with(".txt")
    })
}
