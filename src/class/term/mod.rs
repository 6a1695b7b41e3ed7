//! Adds up the labs of a term.

mod people;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;

use super::gradebook::upload::{self, Export};
use super::gradebook::{Gradebook, Row, tidy};
use super::policy::LazyEncoding;
use super::redraw::redraw;
use super::roster::Roster;
use crate::base::message::Remarks;
use crate::base::order::Order;
use crate::base::{paths, text};
use crate::record::{Attention, Concern, PolicyFiles, RosterSheet, stored};
use people::Person;

pub struct Request<'a> {
    /// In the order of the term, which is the order in which free late days are spent.
    pub results: &'a [PathBuf],
    /// One for each lab, or none.
    pub weights: &'a [f64],
    pub drop_lowest: usize,
    pub free_late_days: u32,
    pub roster: Option<&'a Roster>,
    /// The roster's maximum, where it states none.
    pub out_of: Option<f64>,
    pub encoding: LazyEncoding<'a>,
    pub remarks: Remarks,
}

#[derive(Default, Serialize)]
pub struct Term {
    pub labs: Vec<Lab>,
    pub students: Vec<TermRow>,
    pub attention: Vec<Attention>,
    /// The roster, and the grade for each student on it who has one.
    #[serde(skip)]
    pub upload: Option<(RosterSheet, HashMap<String, f64>)>,
}

#[derive(Serialize)]
pub struct Lab {
    pub name: String,
    pub weight: f64,
    pub max_total: f64,
}

#[derive(Serialize)]
pub struct TermRow {
    pub id: String,
    pub name: String,
    /// One for each lab.
    pub grades: Vec<LabGrade>,
    /// `None` while any grade is.
    pub total: Option<f64>,
    /// That of the labs that count for this student.
    pub max_total: f64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct LabGrade {
    /// Before its weight.
    pub grade: Option<f64>,
    /// The student is not in that lab's results.
    pub absent: bool,
    pub excused: bool,
    pub dropped: bool,
    pub free_late_days: u32,
}

/// The term so far.
struct Sum<'a> {
    request: &'a Request<'a>,
    people: Vec<Person>,
    /// For each lab, by the place among `people`.
    grades: Vec<HashMap<usize, LabGrade>>,
    /// Why the total has no maximum to scale by.
    unbounded: Option<String>,
    term: Term,
}

pub fn add_up(request: &Request) -> anyhow::Result<Term> {
    let Request { results, weights, drop_lowest, .. } = *request;
    let labs = text::count(results.len(), "lab");
    ensure!(
        weights.is_empty() || weights.len() == results.len(),
        "--weights has {} for {labs}; give one for each, in their order",
        text::count(weights.len(), "number")
    );
    ensure!(drop_lowest < results.len(), "--drop-lowest {drop_lowest} would leave none of {labs}");
    let mut seen = HashSet::new();
    for path in results {
        let is_new = seen.insert(paths::destination(&stored::file_of(path)));
        ensure!(is_new, "{} is named twice; use --weights to count it twice", path.display());
    }

    let (people, grades, unbounded, term) = Default::default();
    let mut sum = Sum { request, people, grades, unbounded, term };
    let entries = request.roster.iter().flat_map(|roster| &roster.entries);
    // They take the first places.
    sum.people.extend(entries.map(|it| Person::new(&it.ids, &it.name, None)));
    for (nth, (path, name)) in results.iter().zip(names(results)).enumerate() {
        let weight = weights.get(nth).copied().unwrap_or(1.0);
        sum.add(path, name, weight).with_context(|| format!("cannot add {}", path.display()))?;
    }
    sum.finish()
}

/// Each folder's own name, unless that would be another column's too.
fn names(results: &[PathBuf]) -> Vec<String> {
    let own: Vec<_> = results.iter().map(|it| text::file_name(&paths::destination(it))).collect();
    let are_distinct = HashSet::<_>::from_iter(&own).len() == own.len();
    let names = results.iter().zip(&own).map(|(path, own)| {
        let name = if are_distinct {
            own.clone()
        } else {
            path.components().as_path().display().to_string()
        };
        let is_taken = ["student", "name", "total", "max_total"].contains(&&*name);
        if is_taken { format!("{name} (lab)") } else { name }
    });
    names.collect()
}

impl Sum<'_> {
    fn add(&mut self, path: &Path, name: String, weight: f64) -> anyhow::Result<()> {
        let Request { encoding, remarks, free_late_days, .. } = *self.request;
        let graded = redraw(&[path.to_owned()], None, &PolicyFiles::default(), encoding, remarks)?;
        let class = graded.record.class.as_ref();
        let class = class.context("it holds no class; name what `judge grade --out` wrote")?;
        let book = graded.book()?;
        let people = class.students.iter().map(|it| {
            let ids = [std::slice::from_ref(&it.id), &it.other_ids].concat();
            Person::new(&ids, &it.name, it.moodle_folder.as_deref())
        });
        let places = people::join(&mut self.people, &Vec::from_iter(people))?;

        let offered = book.rows.iter().zip(&places).map(|(row, place)| {
            let spent = self.grades.iter().filter_map(|lab| lab.get(place));
            let left = free_late_days - spent.map(|it| it.free_late_days).sum::<u32>();
            (row.student.id.as_str(), left.min(row.lateness.days().unwrap_or(0)))
        });
        let offered: HashMap<_, _> = offered.filter(|it| it.1 > 0).collect();
        let forgiving = Gradebook::forgiving(&graded.record, &graded.policy.policy, &offered);
        let forgiving = forgiving.map_err(|misfit| graded.policy.complaint(misfit))?;

        let sheet = class.roster.as_ref();
        let cells =
            sheet.iter().flat_map(|sheet| sheet.cells.iter().filter(|it| it.is_special(sheet.lms)));
        let special: HashMap<_, _> = cells.map(|cell| (&cell.student, cell)).collect();
        let mut grades = HashMap::new();
        for ((row, forgiven), &place) in book.rows.iter().zip(&forgiving.rows).zip(&places) {
            // Days that would win nothing back are not spent.
            let (row, days): (&Row, _) = match forgiven.total > row.total {
                true => (forgiven, offered.get(&*row.student.id).copied().unwrap_or(0)),
                false => (row, 0),
            };
            let export = row.export();
            self.unbounded = self.unbounded.take().or(export.best.err());
            let cell = special.get(&row.student.id).filter(|_| !export.is_decided);
            let excused = cell.is_some_and(|it| it.says_excused());
            let (grade, cause) = match (cell, export.total) {
                (Some(cell), _) => (None, format!("its roster says {}", cell.original)),
                (None, Ok(total)) => (total, "its grade is empty".to_owned()),
                (None, Err(reason)) => (None, reason),
            };
            if grade.is_none() && !excused {
                let message = format!("the total waits for {name}, since {cause}");
                let notice = Attention::new(Concern::OnHold, message);
                self.term.attention.push(notice.of_student(self.people[place].id()));
            }
            let free_late_days = if grade.is_some() { days } else { 0 };
            grades
                .insert(place, LabGrade { grade, excused, free_late_days, ..LabGrade::default() });
        }
        self.grades.push(grades);
        let max_total = book.rows.first().map_or(0.0, |row| row.max_total);
        ensure!(
            max_total > 0.0 || self.request.drop_lowest == 0,
            "it has no maximum score, so --drop-lowest cannot compare it with the others"
        );
        self.term.labs.push(Lab { name, weight, max_total });
        Ok(())
    }

    fn finish(mut self) -> anyhow::Result<Term> {
        let absent = LabGrade { grade: Some(0.0), absent: true, ..LabGrade::default() };
        let rows = self.people.iter().enumerate().map(|(place, person)| {
            let grades = self.grades.iter().map(|lab| lab.get(&place).copied().unwrap_or(absent));
            TermRow::new(person, grades.collect(), &self.term.labs, self.request.drop_lowest)
        });
        let mut rows: Vec<_> = rows.collect();
        if let Some(roster) = self.request.roster {
            self.fill_in(roster, &rows)?;
        }
        rows.order_by(|a, b| text::natural_order(&a.id, &b.id));
        for (nth, Lab { name, .. }) in self.term.labs.iter().enumerate() {
            let missing =
                text::list(rows.iter().filter(|it| it.grades[nth].absent).map(|it| &it.id));
            let message = format!("not in {name}, and given 0 there: {missing}");
            let notice = Attention::new(Concern::NoSubmission, message);
            self.term.attention.extend((!missing.is_empty()).then_some(notice));
        }
        self.term.attention.order_by_key(|item| item.kind);
        Ok(Term { students: rows, ..self.term })
    }

    /// `rows` starts with those of the roster's entries.
    fn fill_in(&mut self, roster: &Roster, rows: &[TermRow]) -> anyhow::Result<()> {
        let (listed, outsiders) = rows.split_at(roster.entries.len());
        let is_absent = |row: &TermRow| row.grades.iter().all(|it| it.absent);
        ensure!(
            !listed.iter().all(is_absent),
            "no id in {} is that of a student in these results ({})",
            roster.path.display(),
            text::list(outsiders.iter().map(|it| &it.id))
        );
        let by_id: HashMap<_, _> = roster.entries.iter().map(|it| it.id()).zip(listed).collect();
        let export_of = |id: &String| {
            let row = by_id.get(&**id)?;
            // Work under an id that is not on the roster may be theirs.
            let is_unsure = is_absent(row) && !outsiders.is_empty();
            Some(Export {
                total: Ok(row
                    .total
                    .filter(|_| !is_unsure && row.grades.iter().any(|it| !it.excused))),
                best: self.unbounded.clone().map_or(Ok(row.max_total.max(f64::MIN_POSITIVE)), Err),
                is_absent: is_absent(row),
                is_decided: false,
            })
        };
        let (out_of, notices) = ((self.request.out_of, "pass --out-of"), &mut self.term.attention);
        let grades = upload::grades(&roster.sheet, out_of, &export_of, notices);
        let grades = grades.into_iter().map(|(id, grade)| (id.to_owned(), grade)).collect();
        notices.extend(outsiders.iter().map(|row| {
            let message =
                "left out of upload.csv, as is anyone on the roster who is in no lab. Check the id";
            Attention::new(Concern::NotOnRoster, message).of_student(&row.id)
        }));
        self.term.upload = Some((roster.sheet.clone(), grades));
        Ok(())
    }
}

impl TermRow {
    /// The lowest grades are those with the least share of their maximum. One lab always counts.
    fn new(person: &Person, mut grades: Vec<LabGrade>, labs: &[Lab], drop_lowest: usize) -> Self {
        let counts = |&nth: &usize| !grades[nth].excused && labs[nth].weight > 0.0;
        let mut counted: Vec<_> = (0..labs.len()).filter(counts).collect();
        let points = |nth: usize| grades[nth].grade.map(|it| it * labs[nth].weight);
        let worth = |nth: usize| labs[nth].max_total * labs[nth].weight;
        let mut dropped = Vec::new();
        if drop_lowest > 0 && counted.iter().all(|&nth| points(nth).is_some()) {
            let share = |nth: usize| tidy(points(nth).unwrap_or(0.0) / worth(nth));
            counted.order_by(|&a, &b| {
                share(a).total_cmp(&share(b)).then(worth(b).total_cmp(&worth(a)))
            });
            dropped.extend(counted.drain(..drop_lowest.min(counted.len().saturating_sub(1))));
        }
        let total = counted.iter().map(|&nth| points(nth)).sum::<Option<f64>>().map(tidy);
        let max_total = tidy(counted.iter().map(|&nth| worth(nth)).sum());
        dropped.into_iter().for_each(|nth| grades[nth].dropped = true);
        Self { id: person.id().to_owned(), name: person.name.clone(), grades, total, max_total }
    }
}

impl Term {
    /// Whether the totals are out of different maxima, so that each needs its own beside it.
    pub fn maxima_differ(&self) -> bool {
        let mut maxima =
            self.students.iter().filter(|it| it.total.is_some()).map(|it| it.max_total);
        maxima.next().is_some_and(|first| maxima.any(|it| it != first))
    }
}
