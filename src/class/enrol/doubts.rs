//! The reasons why a student with no program gets an empty score and not a zero.

use std::collections::HashMap;

use super::{Download, Enrolled, Link};
use crate::class::owner::{Owner, sorted_words, words};
use crate::class::roster::{Entry, Progress, loose_id};
use crate::record::Status;

/// An id such as an e-mail address has several words. Longer ones are not looked for.
const MOST_ID_WORDS: usize = 8;

pub struct Doubts<'a> {
    download: &'a Download<'a>,
    has_unknown_teams: bool,
    /// The column of ids that the class goes by; `None` if it goes by names.
    key_column: Option<usize>,
    first_outsider: Option<&'a Owner>,
    /// The owners who are not on the roster, by their names and by the ids within their own.
    by_name: HashMap<String, &'a Owner>,
    by_id: HashMap<String, &'a str>,
}

impl<'a> Doubts<'a> {
    pub fn new(
        download: &'a Download,
        outsiders: &[usize],
        has_unknown_teams: bool,
        key_column: Option<usize>,
    ) -> Self {
        let outsiders = || outsiders.iter().map(|&it| download.owners[it]);
        let names =
            outsiders().flat_map(|it| [&it.student.name, &it.student.id].map(|name| (name, it)));
        // An LMS never puts one id within another, but people do, as in `s01_s02`.
        let typed = outsiders().filter(|_| !download.has_own_ids);
        Self {
            download,
            has_unknown_teams,
            key_column,
            first_outsider: outsiders().next(),
            by_name: names.map(|(name, owner)| (sorted_words(name), owner)).collect(),
            by_id: by_ids_within(typed.map(|it| it.student.id.as_str())),
        }
    }

    pub fn about(&self, entry: &Entry, link: Link) -> Option<(Status, String)> {
        let standing = &entry.standing;
        let stated = |advice: &str| {
            let message = format!("the roster says: {}. {advice}", standing.status);
            Some((Status::OnHold, message))
        };
        let grade_again = "Grade again once the work is in, or give a score in decisions.csv";
        if link.work().is_some() {
            let is_unfinished = standing.has_extension && standing.progress == Progress::Draft;
            return stated(grade_again).filter(|_| is_unfinished);
        }
        if let Link::Clash(owner) = link {
            let label = &self.download.owners[owner].label;
            let message = format!(
                "the work with this id is named for {label}. If that is a team, give the roster a \
                 Group column; if it is this student, correct the name"
            );
            return Some((Status::OnHold, message));
        }
        if self.has_unknown_teams && standing.progress != Progress::Nothing {
            let message = "some work may be a team's, and the download does not say who is in it. Give \
                           the roster a Group column with each student's team, or give a score in \
                           decisions.csv";
            return Some((Status::OnHold, message.to_owned()));
        }
        match standing.progress {
            Progress::Submitted => {
                let message = "the worksheet shows a submission, but the class holds none with this \
                               id. Look for a team's, or download it again";
                Some((Status::NotRecognised, message.to_owned()))
            }
            Progress::Unclear if standing.status.is_empty() => {
                let message = "the roster has a time of hand-in, but the class holds no work";
                Some((Status::OnHold, format!("{message}. {grade_again}")))
            }
            Progress::Draft | Progress::Reopened | Progress::Unclear => stated(grade_again),
            _ if standing.has_extension && !standing.is_past_due => stated(grade_again),
            _ => self.outsider_like(entry).map(|id| {
                let message = format!("the work of {id} may be this student's. Check the ids");
                (Status::NotRecognised, message)
            }),
        }
    }

    /// The id of an owner who is not on the roster, and may be this student.
    fn outsider_like(&self, entry: &Entry) -> Option<&'a str> {
        let namesake =
            self.by_name.get(&sorted_words(&entry.name)).filter(|_| !entry.name.is_empty());
        let lacks_id =
            self.key_column.is_none_or(|it| entry.ids.get(it).is_some_and(String::is_empty));
        let owner = namesake.copied().or(self.first_outsider.filter(|_| lacks_id));
        let within = || entry.ids.iter().find_map(|id| self.by_id.get(&id_key(id)).copied());
        owner.map(|it| it.student.id.as_str()).or_else(within)
    }
}

/// A student gets no zero while a file that is nobody's has their id in its name.
pub fn suspect_strays(strays: &[String], students: &mut [Enrolled]) {
    let by_id = by_ids_within(strays.iter().map(String::as_str));
    for Enrolled { student, doubt, .. } in students.iter_mut().filter(|it| it.doubt.is_none()) {
        let mut ids = [&student.id].into_iter().chain(&student.other_ids);
        *doubt = ids.find_map(|id| by_id.get(&id_key(id))).map(|stray| {
            let message = format!("{stray} may be this student's. Name it like the others");
            (Status::NotRecognised, message)
        });
    }
}

fn id_key(id: &str) -> String {
    words(id).iter().map(|word| loose_id(word)).collect::<Vec<_>>().join(" ")
}

/// Each name, under the key of every run of its words.
fn by_ids_within<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, &'a str> {
    let mut by_id = HashMap::new();
    for name in names {
        let words: Vec<_> = words(name).iter().map(|word| loose_id(word)).collect();
        for run in (1..=MOST_ID_WORDS).flat_map(|length| words.windows(length)) {
            by_id.entry(run.join(" ")).or_insert(name);
        }
    }
    by_id
}
