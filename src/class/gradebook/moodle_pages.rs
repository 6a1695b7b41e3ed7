//! Keeps a team's feedback page from a student outside the team. Moodle numbers groups and
//! participants apart, and some versions of 4.1 read the number of a team's folder as a participant's.

use std::collections::{BTreeMap, HashSet};

use super::Row;
use crate::class::roster::{is_participant_word, participant};
use crate::record::{Attention, Concern, Student};

/// A student's id is the participant's number, unless a pattern picked another.
fn number_of(student: &Student) -> &str {
    let whole = student.other_ids.iter().filter_map(|id| participant(id));
    whole.filter(|it| is_participant_word(it.0)).map(|it| it.1).next().unwrap_or(&student.id)
}

/// The folders that must not be in `feedback.zip`.
pub fn withheld<'a>(rows: &[Row<'a>], notices: &mut Vec<Attention>) -> HashSet<&'a str> {
    let mut readers = BTreeMap::<_, Vec<_>>::new();
    for student in rows.iter().map(|row| row.student) {
        if let Some(folder) = &student.moodle_folder {
            readers.entry(folder.as_str()).or_default().push(student);
        }
    }
    let participants: HashSet<_> = rows.iter().map(|row| number_of(row.student)).collect();
    readers.retain(|folder, readers| {
        let label = folder.split_once("_assignsubmission_").unwrap_or_default().0;
        let (name, number) = label.rsplit_once('_').unwrap_or_default();
        let is_anothers =
            participants.contains(number) && readers.iter().all(|it| number_of(it) != number);
        notices.extend(is_anothers.then(|| {
            let message = format!(
                "feedback.zip has no page for {name}, since Moodle could give it to participant \
                 {number}. Attach the page in feedback/ by hand"
            );
            Attention::new(Concern::NotUploaded, message).of_student(&readers[0].id)
        }));
        is_anothers
    });
    readers.into_keys().collect()
}
