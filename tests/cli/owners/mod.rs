//! Classes whose owners are known, in every layout: each uploaded cell is that student's grade, or
//! is untouched with a notice. It may be untouched only where there is a reason.

mod circumstances;
mod layouts;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::circumstances::Circumstances;
use crate::classes::{grade, zip};
use crate::common::Workspace;

/// No two owners pass as many tests, and only a program that must not count passes all.
const TESTS: usize = 7;
const PEOPLE: usize = 6;
const CLASSES_PER_LAYOUT: u32 = 5;
const NAMES: [(&str, &str); 10] = [
    ("Student", "One"),
    ("Student", "One"),
    ("Student 2", "Two"),
    ("Mary Ann", "van der Berg"),
    ("Łucja", "O'Neil"),
    ("길동", "홍"),
    ("花子", "山田"),
    ("Иван", "Петров"),
    ("Unit_7", "Late"),
    ("Red", "Team"),
];
const LOGINS: [&str; 9] = ["s1", "s10", "st_001", "st_002", "001", "a.b", "12", "13", "x_attempt"];
const TEAMS: [&str; 7] = ["Team Red", "Team_1", "2", "A & B", "1조", "Team 1.1", "Student"];

#[derive(Clone, Debug)]
struct Person {
    first: &'static str,
    last: &'static str,
    login: &'static str,
    /// The LMS's own, from the same few numbers as the teams' and as the next.
    number: usize,
    student_number: usize,
    team: usize,
    attempts: usize,
    is_late: bool,
    /// The tests that the last attempt passes.
    passes: usize,
}

#[derive(Clone, Debug)]
struct Team {
    name: &'static str,
    number: usize,
    has_work: bool,
    passes: usize,
}

#[derive(Clone, Debug)]
struct Class {
    people: Vec<Person>,
    teams: Vec<Team>,
    is_zipped: bool,
}

/// What the teacher downloads.
#[derive(Debug, Default)]
struct Download {
    /// Each program's path, and the tests that it passes.
    programs: Vec<(String, usize)>,
    other_files: Vec<(String, String)>,
    /// The rows above the students'.
    head: Vec<Vec<String>>,
    /// Each with the tests that its student's work passes.
    rows: Vec<(Vec<String>, usize)>,
    grade_column: usize,
    has_maximum: bool,
    /// For each row, if the files' names tell when its last attempt came.
    times: Vec<jiff::civil::DateTime>,
    pattern: Option<&'static str>,
    /// The download does not tell whose some work is.
    may_be_empty: bool,
}

impl Person {
    fn name(&self) -> String {
        format!("{} {}", self.first, self.last)
    }

    fn earned(&self) -> usize {
        if self.attempts > 0 { self.passes } else { 0 }
    }

    /// Oldest first: each one's number, and the tests that it passes.
    fn each_attempt(&self) -> impl Iterator<Item = (usize, usize)> {
        (1..=self.attempts).map(|nth| (nth, if nth == self.attempts { self.passes } else { TESTS }))
    }
}

impl Class {
    fn with_work(&self) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(|person| person.attempts > 0)
    }

    /// The teams that handed in work, each with its first member.
    fn teams_with_work(&self) -> impl Iterator<Item = (&Team, &Person)> {
        let teams = self.teams.iter().enumerate().filter(|(_, team)| team.has_work);
        teams.filter_map(|(index, team)| {
            Some((team, self.people.iter().find(|it| it.team == index)?))
        })
    }

    fn earned_by_team(&self, person: &Person) -> usize {
        Some(&self.teams[person.team]).filter(|team| team.has_work).map_or(0, |team| team.passes)
    }
}

fn some_of<T: Clone + std::fmt::Debug + 'static>(
    all: &[T],
    count: usize,
) -> impl Strategy<Value = Vec<T>> + use<T> {
    subsequence(all.to_vec(), count).prop_shuffle()
}

prop_compose! {
    fn any_class()(
        (names, logins, team_names) in (some_of(&NAMES, PEOPLE), some_of(&LOGINS, PEOPLE), some_of(&TEAMS, 3)),
        numbers in proptest::array::uniform3(some_of(&[11, 12, 13, 14, 15, 16, 17], PEOPLE)),
        habits in proptest::collection::vec((0..3usize, select(vec![0, 1, 1, 2, 3]), any::<bool>()), PEOPLE),
        (idle_team, is_zipped) in (1..5usize, any::<bool>()),
    ) -> Class {
        let people = (0..PEOPLE).map(|nth| {
            let ((first, last), (team, attempts, is_late)) = (names[nth], habits[nth]);
            // The first student and the first team always have work.
            let (team, attempts) = if nth == 0 { (0, attempts.max(1)) } else { (team, attempts) };
            let (number, student_number) = (numbers[0][nth], numbers[1][nth]);
            Person { first, last, login: logins[nth], number, student_number, team, attempts, is_late, passes: nth + 1 }
        });
        let teams = team_names.iter().enumerate().map(|(nth, name)| {
            Team { name, number: numbers[2][nth], has_work: nth != idle_team, passes: nth + 1 }
        });
        Class { people: people.collect(), teams: teams.collect(), is_zipped }
    }
}

fn lay_out(download: &Download, lacks_library: Option<usize>, is_zipped: bool) -> Workspace {
    let files = Workspace::new();
    for nth in 1..=TESTS {
        files.tests("problems/add", &[(&nth.to_string(), &format!("{nth}\n"), "1\n")]);
    }
    let programs =
        download.programs.iter().map(|(path, passes)| match lacks_library == Some(*passes) {
            true => {
                (path.replace(".sh", ".c"), "#include <course.h>\nint main(void) {}\n".to_owned())
            }
            false => (path.clone(), format!("read n; echo $((n <= {passes}))\n")),
        });
    let all: Vec<_> = programs.chain(download.other_files.iter().cloned()).collect();
    let all: Vec<_> = all.iter().map(|(path, text)| (&**path, text)).collect();
    if is_zipped {
        files.write("class", zip(&all));
    } else {
        for (path, text) in all {
            files.write(format!("class/{path}"), text);
        }
    }
    let mut roster = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in download.head.iter().chain(download.rows.iter().map(|(row, _)| row)) {
        roster.write_record(row).unwrap();
    }
    files.write("roster.csv", roster.into_inner().unwrap());
    files
}

fn check(
    mut download: Download,
    circumstances: &Circumstances,
    is_zipped: bool,
) -> Result<(), TestCaseError> {
    let expected = circumstances.apply(&mut download);
    let files = lay_out(&download, circumstances.lacks_library, is_zipped);
    files.write("assignment.toml", circumstances.assignment());
    let pattern = download.pattern.iter().flat_map(|it| ["--pattern", it]);
    let outcome =
        grade(&files, &Vec::from_iter(["--roster", "roster.csv"].into_iter().chain(pattern)));
    if download.may_be_empty && !files.path("graded/upload.csv").exists() {
        prop_assert!(outcome.code == 2 && outcome.stderr.contains("roster.csv"));
        return Ok(());
    }
    let is_machines_fault = outcome.code == 2 && outcome.stdout.contains("missing_library");
    prop_assert!(outcome.code == 0 || is_machines_fault, "{}\n{:#?}", outcome.stderr, download);
    let cells = outcome.record()["class"]["roster"]["cells"].take();
    let ids = Vec::from_iter((0..PEOPLE).map(|nth| cells[nth]["student"].as_str().unwrap()));
    files.write("decisions.csv", circumstances.decisions(&download, &ids));
    let outcome = files.json(&["report", "graded", "--out", "graded"]);
    prop_assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    let (class, upload) = (&outcome.record()["class"], files.read("graded/upload.csv"));
    let mut reader =
        csv::ReaderBuilder::new().flexible(true).has_headers(false).from_reader(upload.as_bytes());
    let uploaded: Vec<_> = reader.records().skip(download.head.len()).map(Result::unwrap).collect();
    prop_assert_eq!(uploaded.len(), download.rows.len());
    for (nth, (row, expected)) in uploaded.iter().zip(&expected).enumerate() {
        let (cell, student) = (&row[download.grade_column], ids[nth]);
        let has_notice = class["attention"].as_array().unwrap().iter().any(|it| {
            let is_about_all = it["student"].is_null() && it["kind"] == "not_uploaded";
            is_about_all
                || it["student"] == student
                    && it["kind"] != "late"
                    && it["kind"] != "better_attempt"
        });
        let grade = cell.replace(',', ".").parse::<f64>().ok();
        let is_right = grade.zip(expected.grade).is_some_and(|(a, b)| (a - b).abs() < 0.011);
        let is_untouched = cell == download.rows[nth].0[download.grade_column];
        let may_stay = expected.grade.is_none() || expected.may_wait || download.may_be_empty;
        prop_assert!(
            is_right && (has_notice || !expected.needs_notice)
                || is_untouched && has_notice && may_stay,
            "{student} should have {expected:?}:\n{upload}\n{circumstances:?}\n{:?}\n{}",
            download.programs,
            class["attention"]
        );
    }
    Ok(())
}

/// `OWNER_CASES` asks for more classes than usual.
fn holds_in(seed: u64, layouts: &[fn(&Class) -> Download]) {
    let cases = std::env::var("OWNER_CASES").map_or(CLASSES_PER_LAYOUT, |it| it.parse().unwrap());
    for (layout, nth) in layouts.iter().zip(0..) {
        let rng_seed = RngSeed::Fixed(seed + nth);
        let config = Config {
            cases,
            rng_seed,
            failure_persistence: None,
            max_shrink_iters: 0,
            ..Config::default()
        };
        let result = TestRunner::new(config)
            .run(&(any_class(), circumstances::any()), |(class, circumstances)| {
                check(layout(&class), &circumstances, class.is_zipped)
            });
        if let Err(
            proptest::test_runner::TestError::Fail(why, _)
            | proptest::test_runner::TestError::Abort(why),
        ) = result
        {
            panic!("layout {nth}: {why}");
        }
    }
}

#[test]
fn in_moodle() {
    use layouts::*;
    holds_in(
        100,
        &[
            moodle,
            moodle_teams,
            moodle_teams_in_finnish,
            moodle_teams_without_column,
            moodle_copies,
        ],
    );
}

#[test]
fn in_canvas() {
    use layouts::*;
    holds_in(200, &[canvas, canvas_teams, canvas_teams_with_column]);
}

#[test]
fn in_other_systems() {
    use layouts::*;
    holds_in(
        300,
        &[blackboard, brightspace, brightspace_by_name, sakai, sakai_teams, ilias, ilias_teams],
    );
}

#[test]
fn in_folders_and_patterns() {
    use layouts::*;
    holds_in(400, &[folders, problem_folders, team_folders, numbered_attempts]);
}
