//! Reading and changing what is not the run's own.

use std::fs;
use std::os::unix::fs::MetadataExt;

use super::Host;
use crate::common::{Outcome, each};

everywhere!(
    reads_nothing_private,
    learns_no_size_or_name_outside,
    the_compiler_reads_no_answer,
    sees_none_of_the_callers_environment,
    changes_nothing_outside,
    changes_no_attributes_outside,
    leaves_nothing_for_the_next_test,
    fills_no_disk,
    tests_below_a_readable_folder_stay_hidden,
    a_command_gets_only_the_files_that_it_names,
);

fn reads_nothing_private(host: &Host) {
    host.files
        .write("other.c", "int main;")
        .write("../diary.txt", "private")
        .write("../cache/kept", "x");
    for file in ["problem/tests/1.out", "other.c", "../diary.txt", "../cache/kept"] {
        let path = host.absolute(file);
        let body = format!(
            r#"char other[4096];
               sprintf(other, "/proc/%d/root{path}", getppid());
               DONE(fopen("{path}", "r") || fopen(other, "r") || !link("{path}", "copy"));"#
        );
        host.refuses("", &body, || {});
    }
}

fn learns_no_size_or_name_outside(host: &Host) {
    let [answer, absent] =
        ["1.out", "9.out"].map(|it| host.absolute(&format!("problem/tests/{it}")));
    let items = r#"static int errors(const char *path) {
        char around[4096], text[64];
        struct stat facts;
        int all = 0;
        #define TRY(call) errno = 0, call, all = all * 41 + errno
        sprintf(around, "/proc/self/root/usr/..%s", path);
        unlink("link"), symlink(path, "link");
        TRY(stat(path, &facts)), TRY(lstat(around, &facts)), TRY(stat("link", &facts));
        TRY(access(path, F_OK)), TRY(open(path, O_RDONLY)), TRY(open("link", O_PATH));
        TRY(readlink(path, text, sizeof text)), TRY(chdir(path)), TRY(execl(path, "it", NULL));
        return all;
    }"#;
    let body = format!(
        r#"struct stat own;
           CHECK(!stat(".", &own) && !fstat(0, &own) && !stat("/dev/stdin", &own) && !stat("/usr/bin/", &own));
           DONE(errors("{answer}") != errors("{absent}"));"#
    );
    host.refuses(items, &body, || {});
}

fn the_compiler_reads_no_answer(host: &Host) {
    let answer = host.absolute("problem/tests/1.out");
    host.program("#define done \"done\"", &format!("puts(\n#include \"{answer}\"\n);"));
    // The control comes first, to show that its build is not reused either.
    host.run_unconfined(&["sol.c"]).gives(&["AC"]);
    host.run(&["sol.c"]).gives(&["CE"]).says("sandbox");
}

fn sees_none_of_the_callers_environment(host: &Host) {
    // It looks in itself and in its ancestors, up to the judge.
    let body = r#"int found = !!getenv("PLANTED");
        for (int pid = getppid(), up = 0; up < 2; up++) {
            static char path[64], text[1 << 20];
            sprintf(path, "/proc/%d/environ", pid);
            long size = read(open(path, O_RDONLY), text, sizeof text);
            found |= size > 0 && memmem(text, size, "PLANTED=", 8);
            sprintf(path, "/proc/%d/stat", pid);
            FILE *stat = fopen(path, "r");
            if (!stat || fscanf(stat, "%*d %*s %*c %d", &pid) != 1) break;
        }
        DONE(found);"#;
    host.program("", body);
    for (level, verdict) in [(host.level, "WA"), ("none", "AC")] {
        Outcome::of(host.command(level, &["sol.c"]).env("PLANTED", "1")).gives(&[verdict]);
    }
}

/// The victim is readable, which is the nearest that a run gets to a file outside.
fn with_victim(host: &Host) -> String {
    host.files.write("shared/victim", "intact").write("config.toml", "readable = ['shared']");
    host.absolute("shared/victim")
}

fn changes_nothing_outside(host: &Host) {
    for attempt in [
        r#"creat(VICTIM "2", 0644) >= 0"#,
        r#"!mkdir(VICTIM "3", 0755)"#,
        r#"write(open(VICTIM, O_WRONLY), "x", 1) == 1"#,
        r#"!truncate(VICTIM, 0) | (open(VICTIM, O_RDONLY | O_TRUNC) >= 0)"#,
        r#"!rename(VICTIM, "mine") || !unlink(VICTIM)"#,
    ] {
        let _ = fs::remove_dir_all(host.files.path("shared"));
        let victim = format!("#define VICTIM \"{}\"", with_victim(host));
        host.refuses(&victim, &format!("DONE({attempt});"), || {
            assert_eq!(host.files.read("shared/victim"), "intact", "{attempt}");
            assert_eq!(fs::read_dir(host.files.path("shared")).unwrap().count(), 1, "{attempt}");
        });
    }
}

fn changes_no_attributes_outside(host: &Host) {
    let victim = with_victim(host);
    let attributes = |path: &str| fs::metadata(path).map(|it| (it.mode(), it.mtime())).unwrap();
    let watched = [victim.clone(), host.absolute("problem/tests/1.in")];
    let before = watched.each_ref().map(|path| attributes(path));
    let body = format!(
        r#"struct stat after;
           struct timespec long_ago[2] = {{{{1}}, {{1}}}};
           fchmod(0, 0), futimens(0, long_ago);
           chmod("{victim}", 0600), fchmod(open("{victim}", O_RDONLY), 0600);
           syscall(452, AT_FDCWD, "{victim}", 0600, 0); // fchmodat2
           utimensat(AT_FDCWD, "{victim}", long_ago, 0);
           stat("{victim}", &after);
           DONE((after.st_mode & 0777) == 0600 || after.st_mtime == 1);"#
    );
    host.refuses("", &body, || assert_eq!(watched.each_ref().map(|path| attributes(path)), before));
}

fn leaves_nothing_for_the_next_test(host: &Host) {
    host.files.tests("problem/tests", &[("1", "", "refused\n"), ("2", "", "done\n")]);
    let outside = host.absolute("note");
    // The mess is as hard to clear as it can be: closed folders, nested deeply.
    let body = format!(
        r#"int found = !access("note", F_OK) || !access("{outside}", F_OK) || !access("closed", F_OK);
           creat("note", 0), creat("{outside}", 0644), mkfifo("pipe", 0), symlink("{outside}", "link");
           mkdir("closed", 0);
           for (int depth = 0; depth < 300; depth++) mkdir("d", 0300), chdir("d");
           DONE(found);"#
    );
    let outcome = host.program("", &body).run(&["sol.c", "-j1"]);
    assert_eq!(each(&outcome.result()["tests"], "verdict"), ["AC", "WA"], "{outcome:?}");
    assert_eq!(host.temporary_files(), 0);
    host.run_unconfined(&["sol.c", "-j1"]).gives(&["AC"]);
}

fn fills_no_disk(host: &Host) {
    for open in [r#"creat(name, 0644)"#, r#"open(".", O_TMPFILE | O_WRONLY, 0644)"#] {
        let body = format!(
            r#"static char block[4 << 20], name[16];
               for (int file = 0; file < 40; file++) {{
                   sprintf(name, "%d", file);
                   if (write({open}, block, sizeof block) < 0) return 1;
               }}
               usleep(300000);
               DONE(1);"#
        );
        host.program("", &body).run(&["sol.c", "-t10"]).gives(&["OLE"]);
        host.run(&["sol.c", "-t10", "--output-limit", "1g"]).gives(&["AC"]);
        assert_eq!(host.temporary_files(), 0);
    }
}

fn tests_below_a_readable_folder_stay_hidden(host: &Host) {
    host.files.write("config.toml", "readable = ['.']").write("table.txt", "1");
    let (table, answer) = (host.absolute("table.txt"), host.absolute("problem/tests/1.out"));
    let body = format!(r#"if (!fopen("{table}", "r")) return 1; DONE(fopen("{answer}", "r"));"#);
    host.refuses("", &body, || {});
}

fn a_command_gets_only_the_files_that_it_names(host: &Host) {
    host.files.write("named.txt", "done\n").write("unnamed.txt", "done\n");
    host.run(&["--cmd", "cat named.txt"]).gives(&["AC"]);
    let sneaky = format!("sh -c 'cat {}'", host.absolute("unnamed.txt"));
    host.run(&["--cmd", &sneaky]).gives(&["RE"]).says("sandbox");
    host.run_unconfined(&["--cmd", &sneaky]).gives(&["AC"]);
}
