//! Whatever happens in between, an entry that was saved counts for its own lab and for no other.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{Server, reply, summary_in};
use crate::classes::{ADD, SUB};
use crate::common::Workspace;

const MARKERS: [&str; 2] = ["kim", "lee"];
/// The first four are the markers' tabs, in turns. The last has only `report.html`.
const TABS: usize = 5;
const OFFLINE: usize = TABS - 1;

#[derive(Clone, Debug)]
enum Step {
    Open {
        tab: usize,
    },
    Mark {
        tab: usize,
        student: usize,
    },
    /// The server is killed while the entry is on its way, and the tab sends it again.
    MarkAndKill {
        tab: usize,
        student: usize,
        micros: u64,
    },
    Deliver {
        overwrites: bool,
    },
    Regrade,
    OtherLab,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => (0..TABS).prop_map(|tab| Step::Open { tab }),
        8 => (0..TABS, 0..2_usize).prop_map(|(tab, student)| Step::Mark { tab, student }),
        2 => (0..OFFLINE, 0..2_usize, 0..20_000_u64)
            .prop_map(|(tab, student, micros)| Step::MarkAndKill { tab, student, micros }),
        2 => any::<bool>().prop_map(|overwrites| Step::Deliver { overwrites }),
        1 => Just(Step::Regrade),
        1 => Just(Step::OtherLab),
    ]
}

#[derive(Clone, Default)]
struct Tab {
    lab: usize,
    stamp: String,
    /// By student, the ids of the scores on view.
    in_sight: [Vec<String>; 2],
}

#[derive(Clone)]
struct Entry {
    lab: usize,
    student: usize,
    score: usize,
    replaces: Vec<String>,
    cells: Value,
}

struct Course {
    files: Workspace,
    lab: usize,
    servers: [Option<Server>; 2],
    tabs: [Tab; TABS],
    made: usize,
    offline: Vec<Entry>,
    /// By id.
    saved: BTreeMap<String, Entry>,
}

impl Course {
    /// Two labs with the same students and the same name for their problem, graded into one folder.
    fn new() -> Self {
        let files = Workspace::new();
        for (lab, (program, answer)) in [(ADD, "5\n"), (SUB, "1\n")].into_iter().enumerate() {
            files.tests(&format!("lab{lab}/p1"), &[("1", "3 2\n", answer)]);
            files
                .write(format!("in{lab}/s0/p1.sh"), program)
                .write(format!("in{lab}/s1/p1.sh"), program);
        }
        let (servers, tabs, offline, saved) = Default::default();
        let mut course = Self { files, lab: 0, servers, tabs, made: 0, offline, saved };
        course.grade();
        (0..TABS).for_each(|tab| course.open(tab));
        course
    }

    fn grade(&self) {
        let (class, problems) = (format!("in{}", self.lab), format!("lab{}", self.lab));
        self.files.judge(&["grade", &class, "-p", &problems, "--out", "out"]).exits(0);
    }

    fn server(&mut self, tab: usize) -> &Server {
        self.servers[tab % 2]
            .get_or_insert_with(|| Server::start(&self.files, "out", MARKERS[tab % 2]))
    }

    fn open(&mut self, tab: usize) {
        let summary = match tab {
            OFFLINE => summary_in(&self.files.read("out/report.html")),
            _ => self.server(tab).summary(),
        };
        let stamp = summary["policy"]["stamp"].as_str().unwrap().to_owned();
        self.tabs[tab] = Tab { lab: self.lab, stamp, ..Tab::default() };
        for mark in summary["policy"]["marks"].as_array().unwrap() {
            let student = mark["student"].as_u64().unwrap() as usize;
            self.tabs[tab].in_sight[student].push(mark["id"].as_str().unwrap().to_owned());
        }
    }

    /// No two have the same score.
    fn entry(&mut self, tab: usize, student: usize) -> Entry {
        self.made += 1;
        let (id, score, tab) = (format!("m{}", self.made), self.made, &mut self.tabs[tab]);
        let replaces = std::mem::replace(&mut tab.in_sight[student], vec![id.clone()]);
        let cells = json!({
            "assignment": tab.stamp, "id": id, "replaces": replaces.join(" "),
            "student": format!("s{student}"), "problem": "p1", "score": score.to_string(),
        });
        Entry { lab: tab.lab, student, score, replaces, cells }
    }

    fn note_saved(&mut self, entry: Entry) {
        self.saved.insert(format!("m{}", entry.score), entry);
    }

    fn take(&mut self, step: &Step) {
        match *step {
            Step::Open { tab } => self.open(tab),
            Step::Mark { tab: OFFLINE, student } => {
                let entry = self.entry(OFFLINE, student);
                self.offline.push(entry);
            }
            Step::Mark { tab, student } => {
                let entry = self.entry(tab, student);
                assert_eq!(reply(self.server(tab).post(&json!([entry.cells]))).0, 200);
                self.note_saved(entry);
            }
            Step::MarkAndKill { tab, student, micros } => {
                let entry = self.entry(tab, student);
                let stream = self.server(tab).post(&json!([entry.cells]));
                std::thread::sleep(std::time::Duration::from_micros(micros));
                self.servers[tab % 2] = None;
                if reply(stream).0 != 200 {
                    assert_eq!(reply(self.server(tab).post(&json!([entry.cells]))).0, 200);
                }
                self.note_saved(entry);
            }
            Step::Deliver { overwrites } => {
                let titles = ["assignment", "id", "replaces", "student", "problem", "score"];
                let rows = self
                    .offline
                    .iter()
                    .map(|it| titles.map(|title| it.cells[title].as_str().unwrap()));
                let lines: String =
                    [titles].into_iter().chain(rows).map(|it| it.join(",") + "\n").collect();
                let name = if overwrites {
                    "ana.csv".to_owned()
                } else {
                    format!("ana ({}).csv", self.made)
                };
                self.files.write("download", lines).write("out/marks/.keep", "");
                std::fs::rename(
                    self.files.path("download"),
                    self.files.path("out/marks").join(name),
                )
                .unwrap();
                self.offline.clone().into_iter().for_each(|entry| self.note_saved(entry));
            }
            Step::Regrade => {
                self.files.tests(
                    &format!("lab{}/p1", self.lab),
                    &[(
                        "2",
                        &format!("{} 0\n", self.made * 2 + self.lab),
                        &format!("{}\n", self.made * 2 + self.lab),
                    )],
                );
                self.grade();
            }
            Step::OtherLab => {
                self.lab = 1 - self.lab;
                self.grade();
            }
        }
    }

    #[track_caller]
    fn check(&mut self) {
        let summary = self.server(0).summary();
        let own = || self.saved.iter().filter(|(_, it)| it.lab == self.lab);
        let replaced: BTreeSet<_> = own().flat_map(|(_, it)| &it.replaces).collect();
        for student in 0..2 {
            let standing = own().filter(|(id, it)| it.student == student && !replaced.contains(id));
            let scores: BTreeSet<_> = standing.map(|(_, it)| it.score).collect();
            let marks = summary["policy"]["marks"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["student"] == student);
            assert_eq!(
                BTreeSet::from_iter(marks.map(|it| it["value"].as_str().unwrap().parse().unwrap())),
                scores
            );
            let grade = match Vec::from_iter(scores)[..] {
                [] => "100".to_owned(),
                [only] => only.to_string(),
                _ => String::new(),
            };
            let sheet = self.files.read("out/grades.csv");
            assert!(sheet.contains(&format!("s{student},,{grade},{grade},")), "{grade}: {sheet}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]
    #[test]
    fn no_saved_entry_is_lost_or_reaches_another_lab(steps in proptest::collection::vec(step(), 25)) {
        let mut course = Course::new();
        // At the end, each lab is graded once more, to see all that was saved for it.
        for step in steps.iter().chain(&[Step::Deliver { overwrites: true }, Step::OtherLab, Step::OtherLab]) {
            course.take(step);
            course.check();
        }
    }
}
