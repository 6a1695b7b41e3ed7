//! What can be seen in the test files without running anything.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::place_of_input;
use crate::base::finding::{Finding, FindingCode};
use crate::engine::{Case, Ready};
use crate::problem::{Origin, Package, Scoring};

pub fn check(problem: &Ready) -> Vec<Finding> {
    let cases = problem.inputs();
    let files = cases.iter().flat_map(|case| [&case.test.input, &case.test.answer]);
    let stored =
        files.filter(|file| file.origin == Origin::OnDisk && !problem.package().running.binary);
    let untidy = stored.flat_map(|file| {
        untidiness(&file.path).unwrap_or_else(|cause| vec![Finding::unreadable(&file.path, cause)])
    });
    let unmatchable = problem.answers_in_code_page().next().map(|case| {
        FindingCode::NotUtf8
            .at(&case.test.answer.path, "this answer is not UTF-8, which is what programs print")
    });
    untidy.chain(unmatchable).chain(duplicates(problem.package(), &cases)).collect()
}

fn untidiness(path: &Path) -> io::Result<Vec<Finding>> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    let mut findings = Vec::new();
    let mut warn = |code: FindingCode, line, message: &str| {
        findings.push(code.at(path, message).at_line(line));
    };
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(file.fill_buf()?) {
        let message = format!("it starts with a {} byte order mark (BOM)", encoding.name());
        warn(FindingCode::Bom, None, &message);
        if encoding != encoding_rs::UTF_8 {
            return Ok(findings);
        }
    }
    let (mut crlf, mut blanks, mut line) = (None, None, 1);
    // The two bytes before the chunk.
    let mut before = [b'\n'; 2];
    while let chunk @ [_, ..] = file.fill_buf()? {
        let back = |at: usize, steps: usize| {
            at.checked_sub(steps).map_or_else(|| before[2 + at - steps], |it| chunk[it])
        };
        for end in memchr::memchr_iter(b'\n', chunk) {
            let has_cr = back(end, 1) == b'\r';
            crlf = crlf.or(has_cr.then_some(line));
            blanks = blanks
                .or(matches!(back(end, 1 + usize::from(has_cr)), b' ' | b'\t').then_some(line));
            line += 1;
        }
        let length = chunk.len();
        before = [back(length, 2), back(length, 1)];
        file.consume(length);
    }
    if crlf.is_some() {
        warn(FindingCode::Crlf, crlf, "its lines end in CRLF");
    }
    if let Some(line) = blanks.or(matches!(before[1], b' ' | b'\t').then_some(line)) {
        warn(FindingCode::TrailingBlanks, Some(line), "a line has trailing blanks");
    }
    if before[1] != b'\n' {
        warn(FindingCode::NoFinalNewline, Some(line), "its last line has no newline");
    }
    Ok(findings)
}

/// A sample may come again among the secret tests, and a test may be in several groups.
fn duplicates(package: &Package, cases: &[Case]) -> Vec<Finding> {
    let mut groups_of: HashMap<_, Vec<_>> = HashMap::new();
    if let Scoring::Groups(groups, _) = &package.worth.scoring {
        for (group, &test) in
            groups.iter().flat_map(|it| it.tests.iter().map(move |test| (it, test)))
        {
            groups_of.entry(&package.tests[test].name).or_default().push(&group.name);
        }
    }
    let (mut first_with, mut findings) = (HashMap::new(), Vec::new());
    for Case { test, input, .. } in cases {
        let Ok(digest) = input.digest() else { continue };
        // In a package, each folder is a group even where it scores nothing.
        let folder = test.input.path.parent().filter(|_| !package.is_plain());
        let arguments = (
            &test.program_args,
            &test.checker_args,
            &test.own_checker_args,
            &test.files,
            &test.writes,
        );
        let key = (digest, test.visible, groups_of.get(&test.name), folder, arguments);
        let first = *first_with.entry(key).or_insert(&test.name);
        if *first != test.name {
            let message = format!(
                "test {} is a duplicate of test {first}: the inputs are the same",
                test.name
            );
            findings.push(FindingCode::DuplicateTest.at(place_of_input(package, test), message));
        }
    }
    findings
}
