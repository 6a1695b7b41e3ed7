//! Finds the same student in each lab and in the roster.

use std::collections::HashSet;

use anyhow::bail;

use crate::class::enrol::sole_pairs;
use crate::class::owner::{sorted_words, words};
use crate::class::roster::{is_participant_word, loose_id, participant};

#[derive(Clone)]
pub struct Person {
    /// Those that last a term, with the main one first. There may be none.
    pub ids: Vec<String>,
    pub name: String,
}

impl Person {
    /// Moodle numbers the participants of each assignment anew, so that number is left out.
    pub fn new(ids: &[String], name: &str, moodle_folder: Option<&str>) -> Self {
        // The roster keeps `Participant 11` whole as well, in any language.
        let first = ids.first().map_or("", String::as_str);
        let is_whole = |id: &str| {
            participant(id).is_some_and(|(word, number)| {
                is_participant_word(word)
                    || number == first && word.starts_with(char::is_uppercase) && word.len() > 4
            })
        };
        let starts_with_number = ids.iter().any(|id| is_whole(id) && id.ends_with(first))
            || moodle_folder.is_some_and(|it| it.contains(&format!("_{first}_assignsubmission")));
        let lasting = ids.iter().skip(usize::from(starts_with_number));
        let lasting = lasting.filter(|id| !id.is_empty() && !is_whole(id));
        let name = if is_participant_word(name) { "" } else { name };
        Self { ids: lasting.cloned().collect(), name: name.to_owned() }
    }

    pub fn id(&self) -> &str {
        self.ids.first().unwrap_or(&self.name)
    }

    fn could_be(&self, other: &Self) -> bool {
        let (own, others) = (words(&self.name), words(&other.name));
        own.is_empty() || others.is_empty() || own.iter().any(|word| others.contains(word))
    }
}

/// The place of each of `new` among `known`, which grows by those who are not there yet.
pub fn join(known: &mut Vec<Person>, new: &[Person]) -> anyhow::Result<Vec<usize>> {
    type Keys = fn(&Person) -> HashSet<String>;
    type Check = fn(&Person, &Person) -> bool;
    let ways: [(Keys, Check); 3] = [
        (|it| it.ids.iter().take(1).cloned().collect(), |_, _| true),
        // One student's number may be another's login.
        (|it| it.ids.iter().map(|id| loose_id(id)).collect(), Person::could_be),
        (|it| [sorted_words(&it.name)].into(), |a, b| a.ids.is_empty() || b.ids.is_empty()),
    ];
    let (mut places, mut taken) = (vec![None; new.len()], vec![false; known.len()]);
    for (keys, is_sound) in ways {
        let keyed = |(at, person)| keys(person).into_iter().map(move |key| (at, key));
        let old = known.iter().enumerate().filter(|it| !taken[it.0]).flat_map(keyed);
        let fresh = new.iter().enumerate().filter(|it| places[it.0].is_none()).flat_map(keyed);
        let mut pairs = sole_pairs(old, fresh);
        pairs.sort_unstable();
        for (old, fresh) in pairs {
            if !taken[old] && places[fresh].is_none() && is_sound(&known[old], &new[fresh]) {
                (taken[old], places[fresh]) = (true, Some(old));
            }
        }
    }
    let left = known.iter().zip(&taken).filter(|it| !it.1).map(|it| it.0);
    let left: HashSet<_> = left.map(|it| (sorted_words(&it.name), it.ids.is_empty())).collect();
    for (person, _) in new.iter().zip(&places).filter(|it| it.1.is_none()) {
        let (name, lacks_id) = (sorted_words(&person.name), person.ids.is_empty());
        if lacks_id && (name.is_empty() || left.contains(&(name.clone(), false)))
            || left.contains(&(name, true))
        {
            bail!(
                "{} cannot be told from others by name, and Moodle numbers the students anew in each \
                 assignment. Grade each lab with a worksheet that has e-mail addresses as --roster",
                if person.name.is_empty() { "a student" } else { &person.name }
            );
        }
    }
    let placed = new.iter().zip(places).map(|(person, place)| {
        let place = place.unwrap_or(known.len());
        known.extend((place == known.len()).then(|| person.clone()));
        let old = &mut known[place];
        let more: Vec<_> = person.ids.iter().filter(|id| !old.ids.contains(id)).cloned().collect();
        old.ids.extend(more);
        if old.name.is_empty() {
            old.name.clone_from(&person.name);
        }
        place
    });
    Ok(placed.collect())
}
