//! `--pattern`: the teacher's own description of the names in a class.

use std::collections::HashSet;

use super::attempts::Attempt;
use super::names::{self, Names};

#[derive(Clone, Debug)]
pub struct Pattern(Vec<Piece>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Piece {
    Literal(char),
    Student,
    Problem,
    Name,
    Attempt,
    Extension,
    Anything,
}

#[derive(Debug, Default, PartialEq)]
pub struct Captures<'a> {
    pub student: &'a str,
    pub name: &'a str,
    pub problem: &'a str,
    pub attempt: &'a str,
}

impl std::str::FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FIELDS: [(&str, Piece); 6] = [
            ("{student}", Piece::Student),
            ("{problem}", Piece::Problem),
            ("{name}", Piece::Name),
            ("{attempt}", Piece::Attempt),
            ("{ext}", Piece::Extension),
            ("*", Piece::Anything),
        ];
        let text = crate::base::text::composed(text);
        let (mut pieces, mut rest) = (Vec::new(), text.trim_matches('/'));
        while let Some(next) = rest.chars().next() {
            let (length, piece) = match FIELDS.iter().find(|(field, _)| rest.starts_with(field)) {
                Some((field, piece)) => (field.len(), *piece),
                None if "{}".contains(next) => {
                    return Err(
                        "the fields are {student}, {problem}, {name}, {attempt}, {ext} and *"
                            .into(),
                    );
                }
                None => (next.len_utf8(), Piece::Literal(next)),
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        if !pieces.contains(&Piece::Student) {
            return Err("it needs {student}, as in {student}_{problem}".into());
        }
        Ok(Self(pieces))
    }
}

impl Pattern {
    /// How many parts of a path it describes.
    pub(super) fn depth(&self) -> usize {
        1 + self.0.iter().filter(|&&piece| piece == Piece::Literal('/')).count()
    }

    /// An id may hold the separator too, so a reading that names a problem is tried first, and
    /// among those one whose student is enrolled. One that names no problem is tried only if
    /// `any_problem`.
    pub(super) fn read<'a>(
        &self,
        spellings: &[&'a str],
        names: &Names,
        any_problem: bool,
        is_enrolled: &dyn Fn(&str) -> bool,
    ) -> Option<Captures<'a>> {
        let is_name = |text: &str| names.exactly(text).is_some();
        let starts_with_name = |text: &str| {
            text.match_indices(|c: char| !c.is_alphanumeric()).any(|(at, _)| is_name(&text[..at]))
        };
        let mentions_name = |text: &str| !names.within(text).is_empty();
        let tests: [&dyn Fn(&str) -> bool; 4] =
            [&is_name, &starts_with_name, &mentions_name, &|_| any_problem];
        let students: [&dyn Fn(&str) -> bool; 2] = [is_enrolled, &|_| true];
        let mut readings = tests
            .into_iter()
            .flat_map(|problem| students.map(|student| Wanted { problem, student }));
        readings.find_map(|wanted| {
            spellings.iter().find_map(|text| fit(&self.0, text, &wanted, &mut HashSet::new()))
        })
    }
}

/// What a reading's problem and student must be.
struct Wanted<'a> {
    problem: &'a dyn Fn(&str) -> bool,
    student: &'a dyn Fn(&str) -> bool,
}

/// Each field takes as little as it can. `failed` keeps the search from repeating itself.
fn fit<'a>(
    pieces: &[Piece],
    text: &'a str,
    wanted: &Wanted,
    failed: &mut HashSet<(usize, usize)>,
) -> Option<Captures<'a>> {
    let Some((&piece, later)) = pieces.split_first() else {
        return text.is_empty().then(Captures::default);
    };
    if failed.contains(&(pieces.len(), text.len())) {
        return None;
    }
    let ends = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let longest = if matches!(piece, Piece::Literal(_)) { 2 } else { usize::MAX };
    for (taken, rest) in ends.take(longest).map(|end| text.split_at(end)) {
        let is_allowed = match piece {
            Piece::Literal(letter) => taken.to_lowercase().chars().eq(letter.to_lowercase()),
            _ if taken.contains('/') => break,
            Piece::Anything => true,
            Piece::Attempt => Attempt::parse(taken).is_some(),
            Piece::Extension => {
                taken.eq_ignore_ascii_case("txt")
                    || !taken.is_empty()
                        && !taken.to_lowercase().trim_end_matches(".txt").contains('.')
            }
            _ => !taken.trim().is_empty(),
        };
        let Some(mut captures) = is_allowed.then(|| fit(later, rest, wanted, failed)).flatten()
        else {
            continue;
        };
        match piece {
            Piece::Problem if !(wanted.problem)(taken) => continue,
            Piece::Student if !(wanted.student)(taken) => continue,
            Piece::Problem => captures.problem = taken,
            Piece::Student => captures.student = names::without_copy_mark(taken).trim(),
            Piece::Name => captures.name = taken.trim(),
            Piece::Attempt => captures.attempt = taken,
            _ => {}
        }
        return Some(captures);
    }
    failed.insert((pieces.len(), text.len()));
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]
        #[test]
        fn an_id_may_hold_the_separator(
            student in "[a-h0-9é]{1,4}(_[a-h0-9]{1,3}){0,2}", problem in "sum|two_sum|SUM",
        ) {
            let names = Names::of(&mut ["sum", "two_sum"].into_iter().map(|it| (it, &[][..])));
            for written in ["{student}_{problem}", "{problem}_{student}", "*/{student}_{problem}.{ext}"] {
                let text = written.replace("{student}", &student).replace("{problem}", &problem);
                let text = text.replace('*', "x").replace("{ext}", "c.txt");
                let read = written.parse::<Pattern>().unwrap().read(&[&text], &names, true, &|_| false);
                prop_assert_eq!(read, Some(Captures { student: &student, problem: &problem, ..Captures::default() }));
            }
        }
    }
}
