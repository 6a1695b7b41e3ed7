//! Decides whose failure it is when a teacher's source does not compile with a student's files.

use std::path::Path;

use super::tree::Closure;
use crate::base::failure::Failure;
use crate::base::message::Message;
use crate::base::text;
use crate::problem::Package;

const ADVICE: &str = "check the names of the files, functions and types that the assignment asks \
                      for, and their parameters";
/// The folders of libraries, which some include between quotes.
const LIBRARIES: [&str; 6] = ["boost", "Eigen", "fmt", "gsl", "nlohmann", "openssl"];
const SYNTAX_ERRORS: [&str; 4] = ["expected ", "missing terminating", "stray ", "unterminated "];
/// A type that the student's code lacks also gives these.
const ABOUT_TYPES: [&str; 4] =
    ["class-name", "type-specifier", "nested-name", "declaration specifiers"];

pub fn absent_header(complaint: &str) -> Option<&str> {
    let mut messages = complaint.lines().filter_map(|it| it.split_once("fatal error: "));
    let message = messages.next()?.1;
    let of_clang = || message.strip_prefix('\'')?.strip_suffix("' file not found");
    message.strip_suffix(": No such file or directory").or_else(of_clang)
}

/// The names that the linker found nowhere.
pub fn undefined(complaint: &str) -> impl Iterator<Item = &str> {
    let of_gnu = |line| str::split_once(line, "undefined reference to `")?.1.strip_suffix('\'');
    let of_apple = |line| str::trim(line).strip_prefix("\"_")?.strip_suffix("\", referenced from:");
    complaint.lines().filter_map(move |it| of_gnu(it).or_else(|| of_apple(it)))
}

/// The compiler quotes the lines that it rejects, which students may see only of a visible file.
pub fn misfit(complaint: &str, is_hidden: bool) -> Failure {
    let message = Message {
        student_text: is_hidden.then(|| "the hidden tests do not compile with this code".into()),
        ..format!("the tests do not compile with this code:\n{complaint}").into()
    };
    Failure::submission(message.hint(ADVICE))
}

/// `are_headers_sound` compiles the student's files of the closure by themselves.
pub fn teachers_fault(
    package: &Package,
    closure: &Closure,
    complaint: &str,
    are_headers_sound: &dyn Fn() -> Result<bool, Failure>,
) -> Result<Option<Failure>, Failure> {
    let name = closure.members[0].name.display();
    let fault = Failure::problem(format!("the problem's {name} does not compile:\n{complaint}"));
    let first = complaint.lines().find_map(|it| it.split_once(" error: "));
    let (place, error) = first.unwrap_or_default();
    let is_there =
        |name: &Path| place.trim_start_matches("./").starts_with(&format!("{}:", name.display()));
    let Some(user) = closure.members.iter().find(|it| !it.is_students && is_there(&it.name)) else {
        return Ok(None);
    };
    // The tests were listed by building them with the reference.
    if package.programs.reference.is_some() {
        return Ok(None);
    }
    if let Some(header) = absent_header(complaint).filter(|_| place.ends_with("fatal")) {
        let path = Path::new(header);
        let is_given =
            package.workspace.starter.iter().any(|it| it.0.file_name() == path.file_name())
                || path.file_stem().is_some_and(|it| *it == *package.unit_tests.module);
        let is_library = user.outline.searched.iter().any(|it| it == header)
            || LIBRARIES.iter().any(|it| path.starts_with(it));
        let places =
            [package.root.join(user.name.with_file_name(header)), package.root.join(header)];
        let advice = format!(
            "If {} is yours, add it to `files` in problem.toml. If it is a library, install it. If \
             students write it, name it in `starter`, or put a solution in solutions/accepted/.",
            text::clip(header, 200)
        );
        let is_teachers = !is_given && (is_library || places.iter().any(|it| it.is_file()));
        return Ok(is_teachers.then(|| fault.staff_hint(advice)));
    }
    let is_syntax = SYNTAX_ERRORS.iter().any(|it| error.starts_with(it))
        && !ABOUT_TYPES.iter().any(|it| error.contains(it));
    let is_teachers =
        closure.members.iter().all(|it| !it.is_students) || is_syntax && are_headers_sound()?;
    Ok(is_teachers
        .then(|| fault.staff_hint("correct it; a solution in solutions/accepted/ would check it")))
}
