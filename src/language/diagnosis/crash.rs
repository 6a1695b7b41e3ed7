//! Reads what a runtime, a sanitizer or valgrind printed about a crash: what it was, and where.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A sanitizer says what and where first, and then prints a long map of memory.
pub const SANITIZER_SIGNS: &[&str] = &["ERROR: AddressSanitizer", ": runtime error: "];
const PANIC_SIGN: &str = " panicked at ";
const PYTHON_SIGN: &str = "Traceback (most recent call last)";
/// Frames in these are a library's, even if the file bears the name of one of the program's.
const LIBRARY_FOLDERS: &[&str] = &["/usr", "/rustc", "../"];

/// The line that names an uncaught exception, in one of the groups.
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r#"^Exception in thread "[^"\n]*" (.+)"#,
        r"^((?:[A-Za-z_][A-Za-z0-9_]*\.)*[A-Za-z0-9_]*(?:Error|Exception|StopIteration)(?:[: ].*)?)$",
        r"^terminate called after throwing an instance of '(.+)'",
        r"^(panic: .+)",
        r": (Assertion .+ failed)",
    ];
    Regex::new(&format!("(?m){}", forms.join("|"))).expect("a test compiles it")
});

pub struct Crash<'a> {
    /// Such as `ZeroDivisionError: division by zero`.
    pub what: &'a str,
    /// The files and lines that the report names outside libraries, innermost first.
    pub places: Vec<(&'a Path, usize)>,
}

/// `None` if `stderr` holds no report.
pub fn read(stderr: &str) -> Option<Crash<'_>> {
    if stderr.is_empty() {
        return None;
    }
    let is_report = |line: &&str| {
        line.contains(PANIC_SIGN) || SANITIZER_SIGNS.iter().any(|sign| line.contains(sign))
    };
    let report: Vec<_> = stderr.lines().skip_while(|line| !is_report(line)).collect();
    let Some(&headline) = report.first() else { return uncaught_exception(stderr) };
    let what = match SANITIZER_SIGNS.iter().find_map(|sign| headline.split_once(sign)) {
        // The reason for an abort, such as a failed assertion, comes just before the report.
        Some((_, said)) if said.starts_with(": ABRT") => {
            let before = stderr.lines().take_while(|line| !is_report(line));
            let reason = before.filter(|it| !it.starts_with('=') && !it.contains("DEADLYSIGNAL"));
            let reason = reason.last().unwrap_or("aborted");
            reason.find("Assertion").map_or(reason, |at| &reason[at..])
        }
        Some((_, said)) => {
            let brief = [" on address ", " on unknown address ", " (pc "].iter();
            brief.fold(said, |said, end| said.split(end).next().unwrap_or(said))
        }
        None => report.get(1).copied().unwrap_or_default(),
    };
    Some(Crash { what: what.trim_start_matches(':').trim(), places: places(report) })
}

/// Python tells the innermost call and the exception last. The other languages tell them first.
fn uncaught_exception(stderr: &str) -> Option<Crash<'_>> {
    let mut named =
        EXCEPTION.captures_iter(stderr).filter_map(|it| it.iter().skip(1).flatten().next());
    Some(match stderr.rfind(PYTHON_SIGN) {
        Some(start) => {
            let own_class = || stderr[start..].lines().skip(1).find(|line| !line.starts_with(' '));
            let what =
                named.find(|it| it.start() > start).map(|it| it.as_str()).or_else(own_class)?;
            Crash { what, places: places(stderr[start..].lines().rev()) }
        }
        None => Crash { what: named.next()?.as_str(), places: places(stderr.lines()) },
    })
}

/// Reads valgrind's first report, each line of which starts with the process's id between `==`.
pub fn read_valgrind(stderr: &str) -> Option<Crash<'_>> {
    let lines =
        stderr.lines().filter_map(|line| Some(line.split_once("==")?.1.split_once("== ")?.1));
    let lines: Vec<_> = lines.collect();
    let what =
        lines.get(lines.iter().position(|line| line.starts_with("   at 0x"))?.checked_sub(1)?)?;
    Some(Crash { what: what.split(" in loss record ").next()?, places: places(lines) })
}

/// `IndexError` in `IndexError: list index out of range`.
pub fn name_in(what: &str) -> &str {
    let name = what.trim_start_matches("panic: ").trim_start_matches("runtime error: ");
    let name = [": ", " ["].iter().fold(name, |name, end| name.split(end).next().unwrap_or(name));
    if name.contains(' ') { name } else { name.rsplit('.').next().unwrap_or(name) }
}

/// The files and lines that some lines name outside libraries.
pub fn places<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<(&'a Path, usize)> {
    let is_own =
        |(path, _): &(&Path, usize)| !LIBRARY_FOLDERS.iter().any(|it| path.starts_with(it));
    lines.into_iter().flat_map(places_in).filter(is_own).collect()
}

/// Each `path:number` or `"path", line number` that a line may hold. A path may have spaces in it.
fn places_in(line: &str) -> impl Iterator<Item = (&Path, usize)> {
    line.match_indices(':').chain(line.match_indices("\", line ")).filter_map(|(at, mark)| {
        let (before, after) = (&line[..at], &line[at + mark.len()..]);
        let number = after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        let path = match (before.rfind(" /"), before.rsplit_once(['"', '('])) {
            (Some(space), _) => &before[space + 1..],
            (_, Some((_, path))) if !path.contains(')') => path,
            _ => before
                .rsplit_once(" at ")
                .or(before.rsplit_once(": "))
                .map_or(before, |(_, path)| path),
        };
        Some((Path::new(path.trim_start()), number))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runtime_names_its_exception_and_its_innermost_line() {
        for (stderr, what, place) in [
            (
                "debug\nTraceback (most recent call last):\n  File \"/b/my main.py\", line 9, in <module>\n  File \"/b/my main.py\", line 2, in f\nOverdrawn: by 3\n",
                "Overdrawn: by 3",
                ("my main.py", 2),
            ),
            (
                "Exception in thread \"main\" java.lang.ArithmeticException: / by zero\n\tat Add.f(Add.java:4)\n\tat Add.main(Add.java:8)\n",
                "java.lang.ArithmeticException: / by zero",
                ("Add.java", 4),
            ),
            (
                "/b/main.js:3\nx.y\n\nTypeError: no y\n    at f (/b/main.js:3:1)\n",
                "TypeError: no y",
                ("main.js", 3),
            ),
            (
                "program: main.c:7: main: Assertion `n > 0' failed.\n",
                "Assertion `n > 0' failed",
                ("main.c", 7),
            ),
        ] {
            let crash = read(stderr).unwrap();
            assert_eq!((crash.what, crash.places[0].1), (what, place.1));
            assert!(crash.places[0].0.ends_with(place.0), "{:?}", crash.places);
        }
        assert!(read("just a log line\n").is_none());
    }
}
