//! Writes a class as each system does.

use jiff::civil::date;

use super::{Class, Download, Person, TESTS};

fn cells(line: &str) -> Vec<String> {
    line.split('|').map(|cell| cell.replace('¦', "|")).collect()
}

/// A sheet whose rows are written with `|` between the cells. With a maximum, that is 14.
fn sheet(
    class: &Class,
    head: &[&str],
    (grade_column, has_maximum): (usize, bool),
    row: impl Fn(&Person) -> (String, usize),
) -> Download {
    Download {
        head: head.iter().map(|line| cells(line)).collect(),
        rows: class.people.iter().map(row).map(|(line, passes)| (cells(&line), passes)).collect(),
        grade_column,
        has_maximum,
        ..Download::default()
    }
}

fn moodle_folder(name: &str, number: usize) -> String {
    let clean = name.replace('_', " ").replace('&', "amp;").replace('\'', "");
    format!("{clean}_{number}_assignsubmission_file/add.sh")
}

fn moodle_status(passes: usize) -> &'static str {
    if passes > 0 { "Submitted for grading" } else { "No submission" }
}

pub fn moodle(class: &Class) -> Download {
    let head = ["Identifier|Full name|ID number|Status|Grade|Maximum Grade"];
    let programs = class.with_work().map(|it| (moodle_folder(&it.name(), it.number), it.passes));
    let sheet = sheet(class, &head, (4, true), |it| {
        let (name, status) = (it.name(), moodle_status(it.earned()));
        (
            format!("Participant {}|{name}|{}|{status}||14.00", it.number, it.student_number),
            it.earned(),
        )
    });
    Download { programs: programs.collect(), ..sheet }
}

fn moodle_team_folders(class: &Class) -> Vec<(String, usize)> {
    class.teams_with_work().map(|(it, _)| (moodle_folder(it.name, it.number), it.passes)).collect()
}

pub fn moodle_teams(class: &Class) -> Download {
    let sheet =
        sheet(class, &["Identifier|Full name|Status|Group|Grade|Maximum Grade"], (4, true), |it| {
            let (team, earned) = (class.teams[it.team].name, class.earned_by_team(it));
            (
                format!(
                    "Participant {}|{}|{}|{team}||14.00",
                    it.number,
                    it.name(),
                    moodle_status(earned)
                ),
                earned,
            )
        });
    Download { programs: moodle_team_folders(class), ..sheet }
}

/// The judge knows no word of this language.
pub fn moodle_teams_in_finnish(class: &Class) -> Download {
    let head = [
        "Tunniste|Koko nimi|Tila|Ryhmä|Arvosana|Enintään|Muutettavissa|Palautettu|Arvioitu|Palaute",
    ];
    let sheet = sheet(class, &head, (4, true), |it| {
        let (team, earned) = (class.teams[it.team].name, class.earned_by_team(it));
        let (status, time) = if earned > 0 {
            ("Lähetetty", "9. maaliskuuta 2026, 21:04")
        } else {
            ("Ei palautusta", "-")
        };
        (
            format!(
                "Osallistuja{}|{}|{status}|{team}||14,00|Kyllä|{time}|-|",
                it.number,
                it.name()
            ),
            earned,
        )
    });
    Download { programs: moodle_team_folders(class), ..sheet }
}

pub fn moodle_teams_without_column(class: &Class) -> Download {
    let sheet = sheet(class, &["Identifier|Full name|Grade|Maximum Grade"], (2, true), |it| {
        (format!("Participant {}|{}||14.00", it.number, it.name()), class.earned_by_team(it))
    });
    Download { programs: moodle_team_folders(class), may_be_empty: true, ..sheet }
}

/// Older versions give each member a copy.
pub fn moodle_copies(class: &Class) -> Download {
    let members = class.people.iter().filter(|it| class.earned_by_team(it) > 0);
    let programs = members.map(|it| {
        let name = format!("{}-{}", class.teams[it.team].name, it.name());
        (moodle_folder(&name, it.number), class.earned_by_team(it))
    });
    Download { programs: programs.collect(), ..moodle_teams(class) }
}

fn canvas_file(name: &str, person: &Person) -> String {
    let squashed = name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "");
    let late = if person.is_late { "_LATE" } else { "" };
    let suffix = ["", "", "-1", "-0f6c2b7e-41d3-4c59-9e08-7a5d1c3b8e24"][person.attempts];
    format!("{squashed}{late}_{}_90{}_add{suffix}.sh", person.number, person.number)
}

fn canvas_sheet(class: &Class, last: &str, earned: impl Fn(&Person) -> usize) -> Download {
    let head = format!("Student|ID|SIS User ID|SIS Login ID|Section|Lab 2 (3301)|{last}");
    sheet(class, &[&head, "    Points Possible|||||14.00|"], (5, true), |it| {
        let (number, other) = (it.number, it.student_number);
        let last = if last == "Group" { class.teams[it.team].name } else { "2" };
        (format!("{}, {}|{number}|{other}|{}|A||{last}", it.last, it.first, it.login), earned(it))
    })
}

pub fn canvas(class: &Class) -> Download {
    let programs = class
        .with_work()
        .map(|it| (canvas_file(&format!("{}, {}", it.last, it.first), it), it.passes));
    Download {
        programs: programs.collect(),
        ..canvas_sheet(class, "Current Score", Person::earned)
    }
}

pub fn canvas_teams(class: &Class) -> Download {
    let programs =
        class.teams_with_work().map(|(team, first)| (canvas_file(team.name, first), team.passes));
    let sheet = canvas_sheet(class, "Current Score", |it| class.earned_by_team(it));
    Download { programs: programs.collect(), may_be_empty: true, ..sheet }
}

pub fn canvas_teams_with_column(class: &Class) -> Download {
    let sheet = canvas_sheet(class, "Group", |it| class.earned_by_team(it));
    Download { programs: canvas_teams(class).programs, ..sheet }
}

pub fn blackboard(class: &Class) -> Download {
    let head = ["Last Name|First Name|Username|Student ID|Lab_2 [Total Pts: 14 Score] ¦664001"];
    let mut download = sheet(class, &head, (4, true), |it| {
        let other = if it.is_late { String::new() } else { it.student_number.to_string() };
        (format!("{}|{}|{}|{other}|", it.last, it.first, it.login), it.earned())
    });
    let last = |it: &Person| date(2026, 3, 8 + it.attempts as i8).at(21, 4, 55, 0);
    download.times = class.people.iter().map(last).collect();
    for person in class.with_work() {
        for (nth, passes) in person.each_attempt() {
            let stem = format!("Lab_2_{}_attempt_2026-03-{:02}-21-04-55", person.login, 8 + nth);
            let receipt =
                format!("Name: {} ({})\nAssignment: Lab_2\n", person.name(), person.login);
            download.programs.push((format!("{stem}_add.sh"), passes));
            download.other_files.push((format!("{stem}.txt"), receipt));
        }
    }
    download
}

fn brightspace_with(class: &Class, id: fn(&Person) -> usize) -> Download {
    let head = [
        "OrgDefinedId|Username|Last Name|First Name|Lab 2 Points Grade <Numeric MaxPoints:14>|End-of-Line Indicator",
    ];
    let mut download = sheet(class, &head, (4, true), |it| {
        (format!("#{}|#{}|{}|{}||#", id(it), it.login, it.last, it.first), it.earned())
    });
    let clocks = [(2, 28, 21, 4), (3, 9, 0, 15), (3, 9, 11, 4)];
    let last = class.people.iter().map(|it| clocks[it.attempts.max(1) - 1]);
    download.times =
        last.map(|(m, d, hour, minute)| date(2026, m, d).at(hour, minute, 0, 0)).collect();
    for person in class.with_work() {
        // As text, these sort in the wrong order.
        let times = ["Feb 28, 2026 904 PM", "Mar 9, 2026 1215 AM", "Mar 9, 2026 1104 AM"];
        let folder =
            |nth: usize| format!("{}-77 - {} - {}", person.number, person.name(), times[nth - 1]);
        download
            .programs
            .extend(person.each_attempt().map(|(nth, passes)| (folder(nth) + "/add.sh", passes)));
    }
    download.other_files.push(("index.html".to_owned(), "<html></html>".to_owned()));
    download
}

pub fn brightspace(class: &Class) -> Download {
    brightspace_with(class, |it| it.number)
}

/// The sheet has other numbers than the folders, and namesakes cannot be told apart.
pub fn brightspace_by_name(class: &Class) -> Download {
    let has_namesakes = class.people.iter().filter(|it| it.last == "One").count() > 1;
    // One login that is also its owner's number makes the judge go by ids.
    let seems_numbered = class.with_work().any(|it| it.login == it.number.to_string());
    Download {
        may_be_empty: has_namesakes || seems_numbered,
        ..brightspace_with(class, |it| 2_026_000 + it.student_number)
    }
}

fn sakai_name(person: &Person) -> String {
    format!("{}, {}({})", person.last, person.first, person.login)
}

fn sakai_sheet(class: &Class, earned: impl Fn(&Person) -> usize) -> Download {
    let head = [
        "Lab 2|SCORE_GRADE_TYPE",
        "Display ID|ID|Last Name|First Name|grade|Submission date|Late submission",
    ];
    sheet(class, &head, (4, false), |it| {
        (format!("{}|{}|{}|{}|||", it.student_number, it.login, it.last, it.first), earned(it))
    })
}

pub fn sakai(class: &Class) -> Download {
    let mut download = sakai_sheet(class, Person::earned);
    for person in &class.people {
        let name = sakai_name(person);
        let work = (format!("Lab 2/{name}/Submission attachment(s)/add.sh"), person.passes);
        download.programs.extend((person.attempts > 0).then_some(work));
        download.programs.push((format!("Lab 2/{name}/Feedback Attachment(s)/add.sh"), TESTS));
        download
            .other_files
            .push((format!("Lab 2/{name}/{name}_submissionText.html"), String::new()));
    }
    download
}

pub fn sakai_teams(class: &Class) -> Download {
    let mut download = sakai_sheet(class, |it| class.earned_by_team(it));
    for (team, first) in class.teams_with_work() {
        let folder = format!("Lab 2/{} (5e91c7d2-{})", team.name, team.number);
        let members =
            Vec::from_iter(class.people.iter().filter(|it| it.team == first.team).map(sakai_name));
        download.programs.push((format!("{folder}/Submission attachment(s)/add.sh"), team.passes));
        download.other_files.push((format!("{folder}/members.txt"), members.join("; ")));
    }
    download
}

fn ilias_folder(person: &Person) -> String {
    let name = format!("{}_{}_{}_{}", person.last, person.first, person.login, person.number);
    name.replace(|c: char| !c.is_ascii() || c == ' ', "_")
}

fn ilias_sheet(class: &Class, earned: impl Fn(&Person) -> usize) -> Download {
    sheet(class, &["update|usr_id|login|lastname|firstname|status|mark"], (6, false), |it| {
        (format!("0|{}|{}|{}|{}|notgraded|", it.number, it.login, it.last, it.first), earned(it))
    })
}

pub fn ilias(class: &Class) -> Download {
    let mut download = ilias_sheet(class, Person::earned);
    for person in class.with_work() {
        for (nth, passes) in person.each_attempt() {
            let late =
                if person.is_late && nth == person.attempts { "Late_Submission_-_" } else { "" };
            let copy = if nth > 1 { format!("_({nth})") } else { String::new() };
            download.programs.push((
                format!("Lab_2/Abgaben/{}/{late}add{copy}.sh", ilias_folder(person)),
                passes,
            ));
        }
    }
    download
}

/// Only a member who uploaded something has a folder.
pub fn ilias_teams(class: &Class) -> Download {
    let programs = class.teams_with_work().map(|(team, first)| {
        (
            format!("Lab_2/Submissions/Team {}/{}/add.sh", team.number, ilias_folder(first)),
            team.passes,
        )
    });
    let sheet = ilias_sheet(class, |it| class.earned_by_team(it));
    Download { programs: programs.collect(), may_be_empty: true, ..sheet }
}

fn list(class: &Class, earned: impl Fn(&Person) -> usize) -> Download {
    sheet(class, &["login|name|team|grade"], (3, false), |it| {
        (format!("{}|{}|{}|", it.login, it.name(), class.teams[it.team].name), earned(it))
    })
}

pub fn folders(class: &Class) -> Download {
    let programs = class.with_work().map(|it| (format!("{}/add.sh", it.login), it.passes));
    Download { programs: programs.collect(), ..list(class, Person::earned) }
}

pub fn problem_folders(class: &Class) -> Download {
    let programs = class.with_work().map(|it| (format!("add/{}.sh", it.login), it.passes));
    Download { programs: programs.collect(), ..list(class, Person::earned) }
}

pub fn team_folders(class: &Class) -> Download {
    let programs =
        class.teams_with_work().map(|(it, _)| (format!("{}/add.sh", it.name), it.passes));
    Download { programs: programs.collect(), ..list(class, |it| class.earned_by_team(it)) }
}

pub fn numbered_attempts(class: &Class) -> Download {
    let programs = class.with_work().flat_map(|person| {
        person
            .each_attempt()
            .map(|(nth, passes)| (format!("{}_{}_handin.sh", person.login, 8 + nth), passes))
    });
    let pattern = Some("{student}_{attempt}_handin");
    Download { programs: programs.collect(), pattern, ..list(class, Person::earned) }
}
