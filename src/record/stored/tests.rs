use std::time::Duration;

use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::select;

use super::parse;
use crate::base::finding::FindingCode;
use crate::base::units::ByteSize;
use crate::base::verdict::Verdict::{self, *};
use crate::class::gradebook::Gradebook;
use crate::compare::Excerpt;
use crate::record::Scale;
use crate::record::*;
use crate::report::Format;
use crate::sandbox::Level;

fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..6).prop_map(String::from_iter)
}

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![0.0..100.0, prop::num::f64::NORMAL, Just(0.0)]
}

fn time() -> impl Strategy<Value = Millis> {
    (0..86_400_000_000_000_u64).prop_map(|nanos| Duration::from_nanos(nanos).into())
}

fn size() -> impl Strategy<Value = Kib> {
    any::<u64>().prop_map(|bytes| ByteSize::bytes(bytes).into())
}

fn verdict() -> impl Strategy<Value = Verdict> {
    select(vec![Ac, Wa, Pe, Tle, Mle, Ole, Re, Ce, Je, Skip])
}

prop_compose! {
    fn excerpt()(first_line in any::<u64>(), text in text()) -> Excerpt {
        Excerpt { first_line, text, more_lines: first_line % 3 }
    }
}

prop_compose! {
    fn evidence()(
        [input, stderr, dialogue] in [text(), text(), text()],
        [expected, actual] in [of(excerpt()), of(excerpt())],
    ) -> Box<Evidence> {
        Box::new(Evidence { is_input_secret: stderr.is_empty(), input, expected, actual, stderr, dialogue, ..Evidence::default() })
    }
}

prop_compose! {
    fn test()(
        [name, message] in [text(), text()],
        verdict in verdict(),
        [cpu_ms, wall_ms] in [of(time()), of(time())],
        memory_kib in of(size()),
        [reused, visible, was_stopped] in any::<[bool; 3]>(),
        credit in of(prop_oneof![number().prop_map(Credit::Fraction), number().prop_map(Credit::Points)]),
        output_hash in of(text()),
        evidence in of(evidence()),
    ) -> TestResult {
        TestResult {
            cpu_ms, wall_ms, memory_kib, reused, visible, credit, was_stopped, output_hash, evidence,
            ..TestResult::new(&name, verdict, message)
        }
    }
}

prop_compose! {
    fn result()(
        [problem, submission, message] in [text(), text(), text()],
        [language, label] in [of(text()), of(text())],
        verdict in of(verdict()),
        (score, max_score) in (of(number()), number()),
        as_expected in any::<Option<bool>>(),
        (time_limit_ms, memory_limit_kib) in (of(time()), of(size())),
        notes in vec(text(), 0..2),
        tests in vec(test(), 0..3),
        sources in vec((text(), text()).prop_map(|(name, text)| SourceText { name, text }), 0..2),
    ) -> SubmissionResult {
        let group = |verdict| {
            GroupResult { name: message.clone(), verdict, score: 0.1, max_score, passed: 1, tests: 2 }
        };
        SubmissionResult {
fitting_limits: None,
            student: None,
            doubt: None,
            scale: Scale::NoMaximum,
            student_message: label.clone(),
            hints: notes.clone(),
            blame: (verdict == Some(Je)).then_some(crate::base::failure::Blame::Host),
            staff_notes: notes.clone(), broke_rule: false,
            candidates: sources.clone(),
            unused_files: Vec::new(),
            content_hash: label.clone(),
            chosen_file: label.clone(),
            attempts: label.clone().map(|name| Attempts { all: vec![Attempt { name, ..Attempt::default() }], ..Attempts::default() }),
            status: if verdict.is_some() { Status::Judged } else { Status::NotRecognised },
            score: score.filter(|_| verdict != Some(Je)),
            groups: verdict.map(group).into_iter().collect(),
            problem, submission, language, verdict, max_score, message, notes, label, as_expected,
            time_limit_ms, memory_limit_kib, tests, sources,
        }
    }
}

prop_compose! {
    fn record()(
        command in select(vec![Workflow::Run, Workflow::Verify, Workflow::Grade]),
        results in vec(result(), 0..4),
        words in text(),
        before in of(number()),
    ) -> Record {
        let findings = vec![FindingCode::ThinMargin.at(words.as_ref(), &words)];
        let record = Record { command, ..Record::new(Level::Basic, results, findings) };
        if command == Workflow::Grade { as_class(record, &words, before) } else { record }
    }
}

/// Gives each result a student of its own.
fn as_class(mut record: Record, words: &str, before: Option<f64>) -> Record {
    let mut class = Class { title: words.to_owned(), ..Class::default() };
    for (nth, result) in record.results.iter_mut().enumerate() {
        let (id, words) = (format!("{nth}{words}"), || words.to_owned());
        (result.student, result.problem) = (Some(id.clone()), words());
        let student = Some(id.clone());
        class.attention.push(Attention {
            kind: Concern::Late,
            student,
            problem: None,
            message: words(),
        });
        class.changes.push(Change {
            student: id.clone(),
            problem: words(),
            before,
            after: result.score,
        });
        let time = jiff::civil::date(2026, 3, 9).at(21, 4, 0, 0);
        class.students.push(Student {
            id,
            name: words(),
            late: true,
            notes: vec![words()],
            staff_notes: vec![words()],
            other_ids: vec![words()],
            handed_in: Some(Moment::Exact(jiff::Timestamp::UNIX_EPOCH, Some(jiff::tz::offset(9)))),
            unread_time: Some(words()),
            due: Some(Moment::Exact(jiff::Timestamp::UNIX_EPOCH, None)),
            has_unread_extension: true,
            seconds_late: Some(60),
            extension: Some(Moment::Local(time)),
            team: Some(words()),
            moodle_folder: Some(words()),
        });
    }
    Record { class: Some(class), ..record }
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn a_record_reads_back_unchanged(record in record()) {
        let mut bytes = Vec::new();
        Format::Json.write(&Gradebook::of(&record), 80, &mut bytes).unwrap();
        prop_assert_eq!(parse(&bytes), Ok(record));
    }

    #[test]
    fn a_record_is_drawn_in_every_format_that_takes_it(record in record()) {
        for format in <Format as clap::ValueEnum>::value_variants() {
            let drawn = format.write(&Gradebook::of(&record), 40, &mut Vec::new());
            prop_assert_eq!(drawn.is_ok(), format.check(&record).is_ok());
        }
    }
}
