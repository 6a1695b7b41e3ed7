//! Reads from an error which module, package or header was not found, and tells a library that
//! could be installed from a slip.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::lexer::Outline;

const FORMS: [(Kind, &str); 6] = [
    (Kind::Python, r"No module named '([\w.]{1,80})'"),
    (Kind::Node, r"Cannot find (?:module|package) '([^'\s]{1,80})'"),
    (Kind::Java, r"package ([\w.]{1,200}) does not exist"),
    (
        Kind::Header,
        r"fatal error: '?([^':\s]{1,200})(?:: No such file|: Permission denied|' file not found)",
    ),
    (Kind::Linked, r"(?:cannot find|library not found for) -l([\w+-]{1,80})"),
    (Kind::Go, r#"cannot find package "([^"\s]{1,200})""#),
];
static PATTERNS: LazyLock<[Regex; 6]> =
    LazyLock::new(|| FORMS.map(|(_, form)| Regex::new(form).expect("a test compiles each")));
/// One of these is in each of the forms, and is much quicker to look for.
const SIGNS: [&str; 6] = [
    "No module named",
    "annot find",
    "does not exist",
    "fatal error",
    "library not found",
    "file not found",
];

/// The names that beginners mean when they misspell one.
const PYTHON_NAMES: &str = "argparse array bisect calendar collections copy csv dataclasses datetime decimal
    enum fractions functools heapq itertools json math operator os pathlib pickle pprint queue random re
    statistics string sys textwrap threading time tkinter turtle typing unittest matplotlib numpy pandas";
const NODE_NAMES: &str =
    "assert buffer child_process events fs os path process readline stream util";
const HEADER_NAMES: &str = "assert ctype errno float inttypes limits locale math pthread signal stdarg stdbool
    stddef stdint stdio stdlib string strings time unistd algorithm array bitset cassert cctype chrono climits
    cmath cstdint cstdio cstdlib cstring ctime deque fstream functional iomanip iostream istream iterator list
    map memory numeric ostream queue random set sstream stack stdexcept tuple unordered_map unordered_set
    utility vector bits/stdc++";
/// What only Windows has, or only Python 2.
const FOREIGN_NAMES: &str = "conio windows stdafx pch tchar direct dos process graphics io crtdbg winsock2
    corecrt_math_defines intrin alloc msvcrt winsound winreg win32api win32com win32gui urllib2 cpickle";
const CATCH_ALL_HEADER: &str = "bits/stdc++.h";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Python,
    Node,
    Java,
    Header,
    /// A library after `-l`.
    Linked,
    Go,
}

/// Something that a compiler or an interpreter looked for in vain.
#[derive(Debug)]
pub struct Lack<'a> {
    kind: Kind,
    pub name: &'a str,
    /// It was an installed library of Python's that asked for it.
    is_indirect: bool,
}

pub fn in_text(text: &str) -> Vec<Lack<'_>> {
    if !SIGNS.iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    let is_indirect = text.contains("/lib/python");
    let of_form = |(&(kind, _), pattern): (&(Kind, &str), &Regex)| {
        let names = pattern.captures_iter(text).filter_map(|it| it.get(1));
        Vec::from_iter(names.map(|name| Lack { kind, name: name.as_str(), is_indirect }))
    };
    FORMS.iter().zip(PATTERNS.iter()).flat_map(of_form).collect()
}

impl Lack<'_> {
    /// The name of the file or folder that would provide it, without an extension.
    pub fn stem(&self) -> &str {
        let file = if self.kind == Kind::Header { self.name.rsplit('/').next() } else { None };
        file.unwrap_or(self.name).split(['.', '/']).next().unwrap_or_default()
    }

    /// Whether a program with these sources would get past it on a machine with more installed.
    pub fn is_library(&self, sources: &[Outline], is_c: bool) -> bool {
        let name = self.name;
        let is_imported = |path: &str| {
            let mut modules = sources.iter().flat_map(|it| &it.modules);
            modules.any(|it| {
                it.strip_prefix(path).is_some_and(|it| it.is_empty() || it.starts_with('/'))
            })
        };
        let is_among = |names: &str, name: &str| names.split_whitespace().any(|it| it == name);
        match self.kind {
            Kind::Linked => true,
            // With a dot in the name, the package is there and only the part is not.
            Kind::Python => {
                (is_imported(name) || self.is_indirect)
                    && !name.contains('.')
                    && !is_among(FOREIGN_NAMES, &name.to_lowercase())
                    && (is_among(PYTHON_NAMES, name) || !is_near(PYTHON_NAMES, name))
            }
            Kind::Node => {
                let is_file = name.starts_with(['.', '/']) || name.starts_with("node:");
                let is_named = sources.iter().any(|it| {
                    it.words.contains(
                        name.split(['-', '/', '.']).find(|it| !it.starts_with('@')).unwrap_or(name),
                    )
                });
                is_named && !is_file && !is_near(NODE_NAMES, self.stem())
            }
            Kind::Java => {
                let is_standard = |root: &str| {
                    let is_swing = name.starts_with("javax.")
                        && is_near("javax.swing", name.get(..11).unwrap_or(name));
                    is_swing || !["javax", "javafx"].contains(&root) && is_near("java util", root)
                };
                is_imported(&name.replace('.', "/")) && !is_standard(self.stem())
            }
            Kind::Header => {
                let bare = name.to_lowercase();
                let bare = bare.trim_end_matches(['h', 'c']).strip_suffix('.').unwrap_or(&bare);
                let is_slip = is_among(FOREIGN_NAMES, bare) || is_near(HEADER_NAMES, bare);
                sources.iter().any(|it| it.searched.iter().any(|it| it == name))
                    && (!is_slip || name == CATCH_ALL_HEADER && !is_c)
            }
            Kind::Go => {
                name.split('/').next().is_some_and(|host| host.len() > 2 && host.contains('.'))
            }
        }
    }
}

/// Whether `name` is one of `names`, but for its letter case and a slip of the fingers.
fn is_near(names: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    names.split_whitespace().any(|known| {
        let slips = match known.len() {
            ..=2 => 0,
            3..=6 => 1,
            _ => 2,
        };
        strsim::damerau_levenshtein(known, &name) <= slips
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::config::Config;

    #[test]
    fn only_what_could_be_installed_is_a_library() {
        let forms = [
            (
                "python",
                "import NAME",
                "ModuleNotFoundError: No module named 'NAME'",
                "numpy cs50 tkinter art yaml",
                "maths Random numpi os.paht msvcrt Tkinter",
            ),
            (
                "javascript",
                "const it = require('NAME');",
                "Error: Cannot find module 'NAME'",
                "prompt-sync readline-sync @a/b",
                "./helper readlin node:fss",
            ),
            (
                "java",
                "import NAME.Thing;",
                "A.java:1: error: package NAME does not exist",
                "org.apache.commons javafx.scene edu.princeton.cs",
                "java.utils Java.util jva.io javax.swng",
            ),
            (
                "cpp",
                "#include <NAME>",
                "a.cpp:1:10: fatal error: NAME: No such file or directory",
                "cs50.h gmp.h boost/any.hpp bits/stdc++.h",
                "studio.h iostream.h Stdio.h stdio conio.h Windows.h vectors",
            ),
            (
                "cpp",
                "#include \"NAME\"",
                "a.cpp:1:10: fatal error: 'NAME' file not found",
                "",
                "cs50.h",
            ),
            (
                "java",
                "class A { void f() { NAME.out.print(1); } }",
                "error: package NAME does not exist",
                "",
                "system",
            ),
        ];
        for (language, source, error, libraries, slips) in forms {
            for (names, expected) in [(libraries, true), (slips, false)] {
                for name in names.split_whitespace() {
                    let syntax = Config::built_in().syntax_of_language(language);
                    let outline = Outline::of(&source.replace("NAME", name), syntax);
                    let error = error.replace("NAME", name);
                    assert_eq!(
                        in_text(&error)[0].is_library(&[outline], false),
                        expected,
                        "{name}"
                    );
                }
            }
        }
    }
}
