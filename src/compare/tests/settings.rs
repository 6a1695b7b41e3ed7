use serde::Deserialize;
use serde::de::{IntoDeserializer, value};

use super::*;
use crate::compare::Tolerance;
use crate::compare::icpc::FlagError;

fn read<'a, T: Deserialize<'a>>(from: impl IntoDeserializer<'a, value::Error>) -> Option<T> {
    T::deserialize(from.into_deserializer()).ok()
}

#[test]
fn modes_are_read_in_any_case() {
    assert_eq!("UnOrdered".parse(), Ok(Mode::Unordered));
    assert_eq!(read("EXACT"), Some(Mode::Exact));
    let error = "words".parse::<Mode>().unwrap_err().to_string();
    assert!(error.contains("lines, tokens, exact, unordered"), "{error}");
}

#[test]
fn tolerances_are_validated() {
    let two = Tolerance::try_from(2.0).ok();
    assert_eq!([read(2u64), read(2i64), read(2.0), read("2")], [two; 4]);
    assert_eq!(
        [read(-1), read(f64::NAN), read("inf"), read(""), read(true)],
        [None::<Tolerance>; 5]
    );
    assert_eq!("-0".parse::<Tolerance>().unwrap().to_string(), "0");
}

/// Settings such as "lines 0.5 true", where the last says whether to ignore letter case.
fn stated(text: &str) -> Stated {
    let words = || text.split(' ');
    Stated {
        mode: words().find_map(|word| word.parse().ok()),
        tolerance: words().find_map(|word| word.parse().ok()),
        ignore_case: words().find_map(|word| word.parse().ok()),
    }
}

#[test]
fn each_layer_changes_only_what_it_names() {
    let (cms, loose) = (Some(Rule::cms()), Some(icpc("float_absolute_tolerance 2")));
    let spaced = Some(icpc("space_change_sensitive"));
    for (config, format, problem, flags, wanted) in [
        ("", None, "", "", "lines"),
        ("1", None, "", "", "tokens, tolerance 1"),
        ("lines 1", None, "2", "", "lines, tolerance 2"),
        ("1", None, "exact", "lines", "lines, tolerance 1"),
        ("exact 1", cms, "", "", "tokens per line"),
        ("exact", cms, "", "3", "tokens per line, tolerance 3"),
        ("", spaced, "2", "", "ICPC tokens, any case, exact spacing, tolerance 2"),
        ("", loose, "", "3", "ICPC tokens, any case, tolerance 3"),
        ("", loose, "lines", "", "lines, any case, absolute tolerance 2"),
        ("", loose, "", "exact", "exact, absolute tolerance 2"),
        ("", loose, "unordered", "", "unordered, any case"),
        ("1", None, "unordered", "", "unordered"),
        ("unordered", None, "2", "", "tokens, tolerance 2"),
        ("", None, "2", "unordered", "unordered"),
        ("", None, "unordered", "lines 3", "lines, tolerance 3"),
        ("", None, "unordered", "3", "refused"),
        ("1 true", None, "contains", "", "contains, any case"),
        ("1", None, "numbers", "", "numbers, tolerance 1"),
        ("true", None, "exact", "", "exact"),
        ("exact", None, "true", "", "lines, any case"),
        ("true", None, "false", "", "lines"),
        ("", loose, "false", "", "ICPC tokens, absolute tolerance 2"),
        ("", cms, "", "true", "tokens per line, any case"),
        ("", None, "exact", "true", "refused"),
        ("", None, "regex 1", "", "refused"),
        ("", None, "", "unordered 3", "refused"),
    ] {
        let rule = Rule::resolve(stated(config), format, stated(problem), stated(flags));
        assert_eq!(rule.map_or("refused".into(), |rule| rule.to_string()), wanted);
    }
}

#[test]
fn a_tolerance_covers_integers_only_where_the_package_does() {
    let widened = |flags| Rule::resolve(stated(""), Some(icpc(flags)), stated(""), stated("0.1"));
    assert_eq!(verdict(widened("float_tolerance 0").unwrap(), "30", "30.5"), "AC");
    assert_eq!(verdict(widened("").unwrap(), "30", "31"), "WA");
    assert_eq!(verdict(widened("").unwrap(), "30", "30.0"), "AC");
}

#[test]
fn the_last_icpc_tolerance_wins() {
    assert_eq!(icpc("float_absolute_tolerance 1 float_tolerance 2"), icpc("float_tolerance 2"));
    assert_eq!(
        icpc("float_tolerance 2 float_relative_tolerance 1e-9 case_sensitive").to_string(),
        "ICPC tokens, absolute tolerance 2, relative tolerance 1e-9"
    );
}

#[test]
fn bad_icpc_flags_are_errors() {
    let error = |flags| Rule::icpc(&words(flags)).unwrap_err();
    assert!(matches!(error("ignore_case"), FlagError::Unknown(_)));
    assert!(matches!(error("float_tolerance"), FlagError::MissingNumber(_)));
    assert!(matches!(error("float_tolerance -1"), FlagError::BadNumber(..)));
}
