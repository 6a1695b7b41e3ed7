//! Measures the judge against bare loops and whichever peers are installed.
//!
//! `cargo bench` runs it all; `cargo bench -- compare` runs one part, or those whose names start so.
//! `docs/performance.md` gives the method.

mod bench;
mod building;
mod comparing;
mod dialogues;
mod grading;
mod hardening;
mod languages;
mod running;
mod stressing;
mod suites;

use bench::Bench;

type Part = (&'static str, fn(&Bench));

const PARTS: &[Part] = &[
    ("tiny-tests", running::tiny_tests),
    ("many-tests", running::many_tests),
    ("samples", running::three_samples),
    ("solve", running::built_in_solver),
    ("load", running::verdicts_under_load),
    ("dialogue", dialogues::cost_of_a_line),
    ("stress", stressing::rounds),
    ("compare", comparing::large_files),
    ("header", building::precompiled_header),
    ("harden", hardening::a_class_on_new_inputs),
    ("mutants", hardening::mutants_in_cpp),
    ("language-c", languages::c),
    ("language-cpp", languages::cpp),
    ("language-java", languages::java),
    ("language-python", languages::python),
    ("class-cold", grading::against_a_shell_loop),
    ("class-again", grading::with_nothing_changed),
    ("class-large", grading::ten_times_the_class),
    ("suite-pytest", suites::pytest),
    ("review", grading::saving_entries),
    ("suite-catch2", suites::catch2),
    ("suite-junit", suites::junit),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| Work | Measured |\n|---|---|");
    for (name, part) in PARTS {
        if wanted.is_empty()
            || wanted.iter().any(|word| *name == word || name.starts_with(&format!("{word}-")))
        {
            part(&Bench::new());
        }
    }
}
