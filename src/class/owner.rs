//! Whose a piece of work is, as far as the download alone says.

use crate::base::text;
use crate::record::Student;

/// A student or a team.
#[derive(Clone, Debug, Default)]
pub struct Owner {
    /// Its `team` is set where the download itself marks the work as a team's.
    pub student: Student,
    /// The name that the LMS put beside the id: a person's or a team's. Empty if there is none.
    pub label: String,
    /// The ids of those who are known to be in the team.
    pub members: Vec<String>,
    /// The team may have members that the download does not name.
    pub has_unnamed_members: bool,
    /// Its number is surely that of a Moodle participant, and not a group's.
    pub is_participant: bool,
}

impl Owner {
    pub fn new(id: &str, name: &str) -> Self {
        let student = Student { id: id.to_owned(), name: name.to_owned(), ..Student::default() };
        Self { student, ..Self::default() }
    }

    /// As an LMS names one.
    pub fn labelled(id: &str, label: &str) -> Self {
        Self { label: label.to_owned(), ..Self::new(id, label) }
    }

    /// A team whose members the download does not list.
    pub fn team(name: &str) -> Self {
        let mut owner = Self { has_unnamed_members: true, ..Self::labelled(name, name) };
        owner.student.team = Some(name.to_owned());
        owner
    }

    /// Adds what another of the same owner's files says.
    pub fn absorb(&mut self, other: Self) {
        let (own, new) = (&mut self.student, other.student);
        for (field, value) in
            [(&mut own.id, new.id), (&mut own.name, new.name), (&mut self.label, other.label)]
        {
            if field.is_empty() {
                *field = value;
            }
        }
        own.late |= new.late;
        own.handed_in = own.handed_in.max(new.handed_in);
        own.unread_time = own.unread_time.take().or(new.unread_time);
        own.team = own.team.take().or(new.team);
        own.moodle_folder = own.moodle_folder.take().or(new.moodle_folder);
        own.notes.extend(new.notes);
        self.is_participant |= other.is_participant;
        self.has_unnamed_members |= other.has_unnamed_members;
        for member in other.members {
            if !self.members.contains(&member) {
                self.members.push(member);
            }
        }
    }
}

/// In lower case.
pub fn words(name: &str) -> Vec<String> {
    let folded = text::folded(name);
    let words = folded.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The same for a name in any order.
pub fn sorted_words(name: &str) -> String {
    let mut words = words(name);
    words.sort_unstable();
    words.join(" ")
}

/// Whether `label` has just the letters of `name`, whose words may be in any order.
pub fn is_same_name(label: &str, name: &str) -> bool {
    let letters = |text: &str| {
        let mut letters: Vec<_> = words(text).concat().chars().collect();
        // Older versions of Canvas drop the letters that are not ASCII.
        letters.retain(|c| c.is_ascii() || !label.is_ascii());
        letters.sort_unstable();
        letters
    };
    letters(label) == letters(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_squashed_name_is_told_from_a_teams() {
        for (label, name) in
            [("onestudent2", "Student 2 One"), ("mllera", "Müller, A"), ("홍길동", "길동 홍")]
        {
            assert!(is_same_name(label, name), "{label}");
        }
        for (label, name) in
            [("student", "Student One"), ("teamone", "Student One"), ("1조", "홍길동")]
        {
            assert!(!is_same_name(label, name), "{label}");
        }
    }
}
