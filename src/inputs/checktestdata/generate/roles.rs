//! What a script's variables are for, as far as its text shows.

use crate::inputs::checktestdata::syntax::{Action, Loop, Name, Read, Repeat, Script, Test, walk};

pub struct Roles {
    /// For each name, whether the length of some loop depends on it.
    pub is_count: Vec<bool>,
    /// Whether it counts test cases: a loop at the top, in which another loop's count is read.
    pub counts_cases: Vec<bool>,
    /// Whether it is the highest that some other number, or the length of a string, may be.
    pub is_bound: Vec<bool>,
    /// The arguments of each `UNIQUE` that is asserted.
    pub unique: Vec<Vec<Name>>,
}

impl Roles {
    pub fn of(script: &Script) -> Self {
        let (mut counts, mut unique) = (Vec::new(), Vec::new());
        let mut bounds = Vec::new();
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
            Action::Read(Read::Number(number)) => number.max.collect_names(&mut bounds),
            Action::Read(Read::Regex { pattern, .. }) => pattern.collect_names(&mut bounds),
            Action::Assert { test, .. } => collect_unique(test, &mut unique),
            _ => {}
        });
        let mut is_count = vec![false; script.names.len()];
        while let Some(name) = counts.pop() {
            is_count[name] = true;
            counts.append(&mut made_of[name]);
        }
        let mut cases = Vec::new();
        for command in &script.commands {
            let Action::Loop(Loop { repeat: Repeat::Times(count), body, .. }) = &command.action
            else {
                continue;
            };
            let (mut reads_count, mut lines) = (false, 0);
            walk(body, &mut |action| match action {
                Action::Read(Read::Number(number)) => {
                    reads_count |= number.target.as_ref().is_some_and(|it| is_count[it.name]);
                }
                Action::Read(Read::Newline) => lines += 1,
                _ => {}
            });
            if reads_count && lines > 1 {
                count.collect_names(&mut cases);
            }
        }
        let among = |names: &[Name]| (0..is_count.len()).map(|it| names.contains(&it)).collect();
        Self { counts_cases: among(&cases), is_bound: among(&bounds), is_count, unique }
    }
}

fn collect_unique(test: &Test, unique: &mut Vec<Vec<Name>>) {
    match test {
        Test::Unique(names) => unique.push(names.clone()),
        Test::All(tests) => tests.iter().for_each(|test| collect_unique(test, unique)),
        _ => {}
    }
}
