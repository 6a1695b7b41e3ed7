//! Matches the rows of `decisions.csv` with a class's students and problems.

use std::collections::HashMap;
use std::path::PathBuf;

use super::{Assignment, Decided, Decision, Decisions, Field, Rubric};
use crate::base::order::Order;
use crate::base::text;
use crate::class::roster::{loose_id, participant};
use crate::record::{Moment, Student};

/// All that people decided, as opposed to what was judged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub assignment: Assignment,
    /// One for each file of decisions or marks.
    pub sheets: Vec<Decisions>,
    /// Each says which marks were passed over as another assignment's.
    pub passed_over: Vec<String>,
    /// A column `rubric` is filled in, though the assignment has no rubric.
    pub has_own_rubrics: bool,
}

/// Something wrong in one of the two files.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Mistake {
    pub line: Option<u64>,
    pub message: String,
}

/// A row, after the positions of its student and of any problem.
type FileRow<'a> = (usize, Option<usize>, &'a Decision);

/// Which of the two files does not fit the class.
#[derive(Debug, PartialEq)]
pub enum Misfit {
    Assignment(Mistake),
    Decisions(PathBuf, Vec<Mistake>),
}

/// What a row is about, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Whole,
    Problem(usize),
    Manual(usize),
}

#[derive(Default)]
pub(super) struct Matched<'a> {
    /// The rows about each student, by position, and subject.
    pub rows: HashMap<(usize, Subject), Vec<&'a Decision>>,
    /// Why each entry of the page fits no grade, as when only a part of the class is graded.
    pub strays: Vec<String>,
}

impl Policy {
    /// Whether any grade or lateness can differ from what the record alone gives.
    pub fn has_effect(&self) -> bool {
        let Assignment { due, late, manual, .. } = &self.assignment;
        due.is_some()
            || *late != Default::default()
            || !manual.is_empty()
            || self.sheets.iter().any(|sheet| !sheet.rows.is_empty())
    }

    /// Each row with a `file`. This also finds what [`super::Gradebook::new`] would refuse, before
    /// any time is spent on judging.
    pub fn chosen_files(
        &self,
        students: &[Student],
        problems: &[&str],
    ) -> Result<Vec<FileRow<'_>>, Misfit> {
        let matched = self.matched(students, problems, false)?.rows.into_iter();
        let chosen = matched.filter_map(|((student, subject), rows)| {
            let problem = if let Subject::Problem(at) = subject { Some(at) } else { None };
            let decided = Decided::of(rows, &Rubric::default());
            let part = decided.file.and(decided.parts.iter().find(|it| it.field == Field::File))?;
            Some((student, problem, part.row))
        });
        let mut chosen: Vec<_> = chosen.collect();
        chosen.order_by_key(|&(student, _, row)| (row.line, student));
        Ok(chosen)
    }

    /// For each student, by position, each `due` that a decision gives.
    pub fn granted_dues(&self, students: &[Student], problems: &[&str]) -> Vec<Vec<Moment>> {
        let mut all = vec![Vec::new(); students.len()];
        for ((student, _), rows) in self.matched(students, problems, false).unwrap_or_default().rows
        {
            all[student].extend(Decided::of(rows, &Rubric::default()).due);
        }
        all
    }

    /// One shard has only some of the students, so there the others' rows are passed over.
    pub(super) fn matched(
        &self,
        students: &[Student],
        problems: &[&str],
        is_shard: bool,
    ) -> Result<Matched<'_>, Misfit> {
        let manual = self.assignment.manual.iter().map(|column| column.name.as_str());
        let subjects: Vec<_> = (problems.iter().copied().zip((0..).map(Subject::Problem)))
            .chain(manual.zip((0..).map(Subject::Manual)))
            .collect();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for &(name, subject) in &subjects {
            let namesakes = by_name.entry(text::folded(name)).or_default();
            if matches!(subject, Subject::Manual(_)) && !namesakes.is_empty() {
                let message = format!("the manual column `{name}` needs a name of its own");
                return Err(Misfit::Assignment(Mistake { line: None, message }));
            }
            namesakes.push((name, subject));
        }
        let subject_of = |name: &str| {
            let namesakes = by_name.get(&text::folded(name)).map_or(&[][..], Vec::as_slice);
            let exact = namesakes.iter().find(|it| it.0 == name);
            match exact.or(namesakes.first().filter(|_| namesakes.len() == 1)) {
                _ if name.is_empty() => Ok(Subject::Whole),
                Some(&(_, subject)) => Ok(subject),
                None => Err(format!(
                    "`{name}` is no problem or manual column; there are {}",
                    text::list(subjects.iter().map(|it| it.0))
                )),
            }
        };
        let directory = Directory::of(students);
        let rubric = Rubric::of(self);
        for item in rubric.0.iter().filter(|it| it.sheet.is_none()) {
            subject_of(item.problem).map_err(|fault| {
                let message = format!("in the rubric item `{}`, {fault}", item.id);
                Misfit::Assignment(Mistake { line: None, message })
            })?;
        }
        let check_item = |id: &String, subject| match rubric.versions(id).first() {
            None => Err(match text::list(rubric.0.iter().map(|it| it.id)) {
                ids if ids.is_empty() => {
                    format!("`{id}` is no rubric item; the assignment has no [[rubric]]")
                }
                ids => format!("`{id}` is no rubric item; there are {ids}"),
            }),
            Some(item) if !item.problem.is_empty() && subject_of(item.problem) != Ok(subject) => {
                Err(format!(
                    "the rubric item `{id}` is for {}; give that as the row's `problem`",
                    item.problem
                ))
            }
            Some(_) => Ok(()),
        };
        let mut matched = Matched::default();
        let is_student = |id: &str| directory.find(id).is_ok();
        for sheet in &self.sheets {
            let misread = sheet.misread(&is_student, &|name| subject_of(name).is_ok());
            let mut mistakes = Vec::from_iter(misread);
            for row in &sheet.rows {
                let is_typed = row.id.is_empty() && !row.has_vanished;
                let mut add = || {
                    let people = match directory.find(&row.student) {
                        Err(_) if is_shard => return Ok(()),
                        found => found?,
                    };
                    let subject = subject_of(&row.problem)?;
                    if matches!(subject, Subject::Manual(_))
                        && (row.file.is_some() || row.days_late.is_some() || row.due.is_some())
                    {
                        let name = &row.problem;
                        return Err(format!(
                            "`{name}` is manual, so it takes no file, due or days_late"
                        ));
                    }
                    row.rubric
                        .iter()
                        .filter(|_| is_typed)
                        .try_for_each(|id| check_item(id, subject))?;
                    people.iter().try_for_each(|&who| {
                        let earlier = matched.rows.entry((who, subject)).or_default();
                        if is_typed {
                            check_against(earlier, row)?;
                        }
                        // Its student may only be spelt in another way now.
                        let is_back = |it: &&Decision| it.sheet == row.sheet && !it.has_vanished;
                        if !(row.has_vanished && earlier.iter().any(is_back)) {
                            earlier.push(row);
                        }
                        Ok(())
                    })
                };
                match add() {
                    Err(message) if is_typed => mistakes.push((row, message)),
                    Err(message) if !row.has_vanished => {
                        let (file, line) = (text::file_name(&row.sheet), row.line);
                        matched.strays.push(format!("{file}, line {line}: {message}"));
                    }
                    _ => {}
                }
            }
            if let Some(path) = mistakes.first().map(|it| it.0.sheet.clone()) {
                let each = mistakes.into_iter();
                let each = each.map(|(row, message)| Mistake { line: Some(row.line), message });
                return Err(Misfit::Decisions(path, each.collect()));
            }
        }
        Ok(matched)
    }
}

/// More rows than this about one grade are a runaway paste, and comparing them all would be slow.
const MOST_ROWS_ON_A_GRADE: usize = 100;

/// Within one file, a conflict is a slip. Between two it is a clash, which holds only that grade.
fn check_against(earlier: &[&Decision], row: &Decision) -> Result<(), String> {
    fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let earlier: Vec<_> =
        earlier.iter().filter(|it| it.id.is_empty() && it.sheet == row.sheet).collect();
    for other in &earlier {
        // Two deductions of 5 for different reasons might be meant to add up, or might not.
        let is_second_adjustment = row.adjust.and(other.adjust).is_some()
            && (row.adjust, &row.comment) != (other.adjust, &other.comment);
        let conflicts = [
            (differ(&row.score, &other.score), "`score`; keep one"),
            (is_second_adjustment, "`adjust`; give their sum in one row"),
            (differ(&row.days_late, &other.days_late), "`days_late`; keep one"),
            (differ(&row.due, &other.due), "`due`; keep one"),
            (differ(&row.file, &other.file), "`file`; keep one"),
        ];
        if let Some((_, what)) = conflicts.iter().find(|it| it.0) {
            return Err(format!("it conflicts with line {}, which also sets {what}", other.line));
        }
    }
    if earlier.len() == MOST_ROWS_ON_A_GRADE {
        return Err(format!("over {MOST_ROWS_ON_A_GRADE} rows are about this grade; remove some"));
    }
    Ok(())
}

/// Finds students by id, as a roster does, and teams by name.
struct Directory<'a> {
    students: &'a [Student],
    exact: HashMap<&'a str, usize>,
    /// By the loose form of each of their ids.
    loose: HashMap<String, Vec<usize>>,
    teams: HashMap<String, Vec<usize>>,
}

impl<'a> Directory<'a> {
    fn of(students: &'a [Student]) -> Self {
        let exact = students.iter().map(|student| student.id.as_str()).zip(0..).collect();
        let (mut loose, mut teams) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, student) in students.iter().enumerate() {
            for id in [&student.id].into_iter().chain(&student.other_ids) {
                let owners = loose.entry(loose_id(id)).or_default();
                owners.extend((owners.last() != Some(&at)).then_some(at));
            }
            if let Some(team) = &student.team {
                teams.entry(text::folded(team)).or_default().push(at);
            }
        }
        Self { students, exact, loose, teams }
    }

    fn find(&self, written: &str) -> Result<&[usize], String> {
        if let Some(at) = self.exact.get(written) {
            return Ok(std::slice::from_ref(at));
        }
        let ids = |places: &[usize]| text::list(places.iter().map(|&at| &self.students[at].id));
        match self.loose.get(&loose_id(written)).map(Vec::as_slice) {
            Some(only @ [_]) => return Ok(only),
            Some(several) => {
                return Err(format!(
                    "`{written}` could be any of {}; write it exactly",
                    ids(several)
                ));
            }
            None => {}
        }
        if let Some(members) = self.teams.get(&text::folded(written)) {
            return Ok(members);
        }
        // `Team 4` is not participant 4, so the number is only offered.
        let numbered = participant(written).and_then(|(_, number)| self.exact.get(number));
        let meant = numbered.map(|&at| &self.students[at]).or_else(|| {
            self.students.iter().find(|student| student.name.eq_ignore_ascii_case(written))
        });
        Err(match meant {
            Some(Student { id, name, .. }) => {
                format!("no student has the id `{written}`. If you mean {name}, write {id}")
            }
            None => format!(
                "no student has the id `{written}`; the ids are {}",
                text::list(self.students.iter().map(|student| &student.id))
            ),
        })
    }
}
