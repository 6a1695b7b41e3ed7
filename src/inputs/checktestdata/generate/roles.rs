//! What a script's variables are for, as far as its text shows.

use crate::inputs::checktestdata::syntax::{Action, Loop, Name, Repeat, Script, Test, walk};

pub struct Roles {
    /// For each name, whether the length of some loop depends on it.
    pub is_count: Vec<bool>,
    /// The arguments of each `UNIQUE` that is asserted.
    pub unique: Vec<Vec<Name>>,
}

impl Roles {
    pub fn of(script: &Script) -> Self {
        let (mut counts, mut unique) = (Vec::new(), Vec::new());
        let mut made_of = vec![Vec::new(); script.names.len()];
        walk(&script.commands, &mut |action| match action {
            Action::Loop(Loop { repeat: Repeat::Times(count), .. }) => {
                count.collect_names(&mut counts)
            }
            Action::Loop(Loop { repeat: Repeat::While(Test::Compare(left, _, right)), .. }) => {
                [left, right].iter().for_each(|side| side.collect_names(&mut counts));
            }
            Action::Set(assignments) => {
                assignments.iter().for_each(|(to, expr)| expr.collect_names(&mut made_of[to.name]));
            }
            Action::Assert { test, .. } => collect_unique(test, &mut unique),
            _ => {}
        });
        let mut is_count = vec![false; script.names.len()];
        while let Some(name) = counts.pop() {
            is_count[name] = true;
            counts.append(&mut made_of[name]);
        }
        Self { is_count, unique }
    }
}

fn collect_unique(test: &Test, unique: &mut Vec<Vec<Name>>) {
    match test {
        Test::Unique(names) => unique.push(names.clone()),
        Test::All(tests) => tests.iter().for_each(|test| collect_unique(test, unique)),
        _ => {}
    }
}
