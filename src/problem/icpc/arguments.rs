//! The arguments that a group's or a test's settings give each validator.

use super::data::Settings;
use crate::base::text;
use crate::problem::loader::{self, Loaded};
use crate::problem::yaml::Node;
use crate::problem::{Package, Source, Validated, ValidatorArgs};

/// For the input validators, whose arguments end in the submission's, and the answer validators.
pub fn of_validators(
    problem: &mut Package,
    settings: &Settings,
    program_args: &[String],
) -> Loaded<Vec<ValidatorArgs>> {
    let (programs, mut all, mut unread) = (&problem.programs, Vec::new(), Vec::new());
    let of_inputs = settings.inherited(&["input_validator_args", "input_validator_flags"]);
    let of_answers = settings.inherited(&["answer_validator_args", "answer_validator_flags"]);
    for (kind, validators, written, last) in [
        (Validated::Input, &programs.validators, of_inputs, program_args),
        (Validated::Answer, &programs.answer_validators, of_answers, &[]),
    ] {
        for (index, source) in validators.iter().map(|it| &it.source).enumerate() {
            let own = written.map_or(Ok(Vec::new()), |it| arguments_of(source, it))?;
            // These arguments are meant for programs; a script would take them for its variables.
            let words = if source.is_checktestdata() { vec![] } else { [&own, last].concat() };
            all.push(ValidatorArgs::new(kind, index, words));
        }
        let is_known = |name: &str| validators.iter().any(|it| is_named(&it.source, name));
        let maps = written.iter().flat_map(|it| it.items()).filter(|it| it.is_map());
        for map in maps {
            let names = match map.written("flags") {
                Some(_) => Vec::from_iter(map.get("name").map(Node::text).transpose()?),
                None => map.entries()?.iter().map(Node::key).filter(|it| *it != "name").collect(),
            };
            let unknown = names.into_iter().filter(|name| !is_known(name));
            unread.extend(unknown.map(|it| map.unread(&format!("there is no validator `{it}`"))));
        }
    }
    problem.report_all(unread);
    Ok(all)
}

/// For each output validator. Arguments for one that is not there are an error.
pub fn of_checkers(problem: &Package, written: &Node) -> Loaded<Vec<Vec<String>>> {
    let default = Source::at("default");
    let mut sources: Vec<_> = problem.checker_sources().collect();
    sources.extend(sources.is_empty().then_some(&default));
    let names_one = |map: &Node| {
        let has_only_a_name = map.entries().is_ok_and(|it| it.iter().all(|it| it.key() == "name"));
        has_only_a_name || sources.iter().any(|it| entry_for(it, map).is_some())
    };
    match written.items().iter().find(|it| it.is_map() && !names_one(it)) {
        Some(map) => Err(map.bad("this names none of the package's output validators")),
        None => sources.iter().map(|it| arguments_of(it, written)).collect(),
    }
}

/// `written` serves all validators, or maps their names to arguments, or is `{name, flags}`.
fn arguments_of(validator: &Source, written: &Node) -> Loaded<Vec<String>> {
    if !written.items().iter().any(Node::is_map) {
        return written.words();
    }
    let own = written.items().iter().find_map(|map| entry_for(validator, map));
    own.map_or(Ok(Vec::new()), Node::words)
}

fn is_named(validator: &Source, name: &str) -> bool {
    validator.path().is_some_and(|it| text::file_name(it) == name || loader::stem(it) == name)
}

fn entry_for<'a>(validator: &Source, map: &'a Node) -> Option<&'a Node> {
    let is_own = |name: &Node| name.text().is_ok_and(|it| is_named(validator, it));
    match map.written("flags") {
        Some(flags) => map.get("name").is_none_or(is_own).then_some(flags),
        None => map.entries().ok()?.iter().find(|it| is_named(validator, it.key())),
    }
}
