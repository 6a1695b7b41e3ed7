//! Problems in zip files.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::common::{Workspace, each};
use crate::packages::{codes, with_solutions};

type Entries<'a> = &'a [(&'a str, &'a [u8])];

const TESTS: Entries = &[("1.in", b"1 2\n"), ("1.out", b"3\n")];

/// Content that starts with `->` makes a link.
fn zip(wrapper: &str, entries: Entries) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for (name, content) in entries {
        let name = format!("{wrapper}{name}");
        match content.strip_prefix(b"->") {
            Some(target) => {
                writer.add_symlink(name, str::from_utf8(target).unwrap(), options).unwrap()
            }
            None => {
                writer.start_file(name, options).unwrap();
                writer.write_all(content).unwrap();
            }
        }
    }
    writer.finish().unwrap().into_inner()
}

#[track_caller]
fn names(workspace: &Workspace, args: &[&str]) -> Vec<String> {
    each(&workspace.json(&[&["list"], args].concat()).exits(0).record()["problems"], "name")
}

#[test]
fn zipped_tests_are_judged_through_any_wrappers_and_leave_nothing() {
    let workspace = with_solutions();
    for wrapper in ["", "tests/", "download/sum/", "sum\\tests\\"] {
        workspace.write("sum.zip", zip(wrapper, &[TESTS, &[("__MACOSX/2.in", b"")]].concat()));
        let outcome = workspace.json(&["run", "sum.sh", "-p", "sum.zip"]);
        assert_eq!(outcome.exits(0).gives(&["AC"]).result()["problem"], "sum");
    }
    assert_eq!(workspace.root().join("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn a_zipped_package_keeps_its_links_and_findings_name_the_zip() {
    let package: Entries = &[
        ("problem.yaml", b"colour: red\nlimits: {time_limit: 5}"),
        ("data/sample/1.in", b"1 2\n"),
        ("data/sample/1.ans", b"3\n"),
        ("data/secret/1.in", b"->../sample/1.in"),
        ("data/secret/1.ans", b"->../sample/1.ans"),
    ];
    let workspace = with_solutions();
    workspace.write("sum.kpp", zip("sum/", package));
    workspace.json(&["run", "sum.sh"]).gives(&["AC"]).says("secret/1").says("sum.kpp/problem.yaml");
}

#[test]
fn unrelated_and_corrupt_zips_are_passed_over() {
    let workspace = Workspace::with_sum();
    let work: Entries = &[("kim/a.c", b""), ("kim/input.txt", b""), ("kim/output.txt", b"")];
    workspace.write("submissions.zip", zip("", work)).write("broken.zip", "PK\x03\x04");
    workspace.write("odd.zip", zip("", &[TESTS, &[("../notes", b"")]].concat()));
    for name in ["other.zip", "sum.zip", "sum/attachments/samples.zip"] {
        workspace.write(name, zip("", TESTS));
    }
    assert_eq!(names(&workspace, &[]), ["other", "sum"]);
    assert_eq!(codes(workspace.json(&["list", "-p", "broken.zip"]).exits(2)), ["bad-archive"]);
}

#[test]
fn a_named_zip_may_hold_a_contest() {
    let (workspace, inner) = (Workspace::new(), zip("", TESTS));
    let contest: Entries = &[("a/1.in", b""), ("a/1.out", b""), ("b.zip", &inner)];
    workspace.write("contest.zip", zip("contest/", contest));
    assert_eq!(names(&workspace, &["-p", "contest.zip"]), ["a", "b"]);
}

#[test]
fn a_path_or_link_that_leads_outside_refuses_the_zip() {
    let escapes: [Entries; 5] = [
        &[("../2.in", b"")],
        &[("..\\2.in", b"")],
        &[("2.in", b"->../../work/sum.sh")],
        &[("here", b"->."), ("up", b"->here/..")],
        &[("a", b"->."), ("a/b", b"")],
    ];
    for escape in escapes {
        let workspace = Workspace::new();
        workspace.write("p.zip", zip("", &[TESTS, escape].concat()));
        assert_eq!(codes(workspace.json(&["list", "-p", "p.zip"]).exits(2)), ["bad-archive"]);
        assert_eq!(workspace.root().join("tmp").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn unflagged_names_are_utf8_if_they_can_be_and_else_in_the_chosen_encoding() {
    // The bytes of 치 in its code page happen to be valid UTF-8.
    let korean = |name| encoding_rs::EUC_KR.encode(name).0.into_owned();
    for (first, second) in [
        ("자료".into(), "치".into()),
        (korean("자료"), korean("치")),
        (korean("자료"), "치".into()),
    ] {
        let stems: [Vec<u8>; 2] = [first, second];
        let [a, b] =
            [("@", &stems[0]), ("%", &stems[1])].map(|(mark, stem)| mark.repeat(stem.len()));
        let names = [format!("{a}.in"), format!("{a}.out"), format!("{b}.in"), format!("{b}.out")];
        let mut bytes = zip("", &names.each_ref().map(|name| (name.as_str(), &b""[..])));
        for (marks, stem) in [a, b].iter().zip(&stems) {
            let marks = format!("{marks}.");
            while let Some(at) = bytes.windows(marks.len()).position(|it| it == marks.as_bytes()) {
                bytes[at..at + stem.len()].copy_from_slice(stem);
            }
        }
        let workspace = Workspace::new();
        let outcome = workspace.write("p.zip", bytes).json(&["list", "--encoding", "cp949"]);
        outcome.exits(0).says("자료.in").says("치.in");
    }
}
