//! Tells a use of a library's name from a use of the same name that the program defines itself.

use std::collections::HashSet;

use super::{Code, Kind, tokens};

const FUNCTION_WORDS: [&str; 6] = ["def", "fn", "func", "fun", "function", "define"];
const TYPE_WORDS: [&str; 5] = ["class", "struct", "object", "namespace", "record"];
/// These come before an expression, so what follows them is not being declared.
const LEADING_WORDS: [&str; 18] = [
    "return", "new", "else", "if", "while", "for", "in", "range", "switch", "match", "case", "not",
    "and", "or", "import", "using", "yield", "do",
];
const ACCESS_MARKS: [&str; 4] = [".", "::", "->", "?."];
/// How many tokens a list of parameters or arguments is followed for.
const LONGEST_LIST: usize = 200;

/// Whose name a use means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Library,
    /// The program has such a name too, and only types could tell which is meant.
    Unclear,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Definition {
    Function,
    /// A function inside a class or another function.
    Inner,
    Variable,
}

/// The files of one program.
pub struct Uses<'a>(pub &'a [Code<'a>]);

impl Uses<'_> {
    /// The file and the line of each use of `phrase` that is not surely the program's own.
    pub fn of(&self, phrase: &str) -> Vec<(usize, usize, Owner)> {
        let Some(syntax) = self.0.first().map(|it| it.syntax) else { return Vec::new() };
        let parts: Vec<_> = tokens(phrase, syntax).collect();
        // In `.sort(` and `sort`, the name may be the program's. In `std::sort` it cannot be.
        let offset = usize::from(parts.first().is_some_and(|it| it.text == "."));
        let name = parts.get(offset).filter(|name| {
            name.kind == Kind::Name && parts[offset + 1..].iter().all(|it| "()".contains(it.text))
        });
        let defined: HashSet<_> = (name.iter())
            .flat_map(|name| self.0.iter().map(|code| (code, name.text)))
            .flat_map(|(code, name)| code.starts_of(name).filter_map(|at| code.definition(at)))
            .collect();
        let pairs = self.0.iter().flat_map(|code| code.tokens.windows(2));
        let types: HashSet<_> =
            pairs.filter(|it| TYPE_WORDS.contains(&it[0].text)).map(|it| it[1].text).collect();
        let mut uses = Vec::new();
        for (file, code) in self.0.iter().enumerate() {
            for at in code.starts_of(phrase) {
                let owner = match defined.is_empty() {
                    true => Some(Owner::Library),
                    false => code.owner(at + offset, &defined, &types),
                };
                uses.extend(owner.map(|owner| (file, code.tokens[at].line, owner)));
            }
        }
        uses
    }
}

impl Code<'_> {
    fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |it| it.text)
    }

    fn before(&self, at: usize, steps: usize) -> &str {
        self.text(at.wrapping_sub(steps))
    }

    /// The position of the bracket that closes the one at `open`, if that is near.
    fn closing(&self, open: usize) -> Option<usize> {
        super::closing(&self.tokens[..self.tokens.len().min(open + LONGEST_LIST)], open)
    }

    fn definition(&self, at: usize) -> Option<Definition> {
        let (before, next) = (self.before(at, 1), self.text(at + 1));
        let previous = self.tokens.get(at.wrapping_sub(1));
        let follows_type = previous.is_some_and(|it| {
            it.line == self.tokens[at].line && it.is_word() && !LEADING_WORDS.contains(&it.text)
        });
        let has_body = || {
            let after = self.closing(at + 1).map(|end| self.text(end + 1));
            next == "(" && matches!(after, Some("{" | "throws" | "const"))
        };
        if FUNCTION_WORDS.contains(&before)
            || has_body()
                && (follows_type || ["*", "&", ">", "]", "::", "{", "}"].contains(&before))
        {
            let is_inner = before == "::" || !self.is_at_margin(at);
            return Some(if is_inner { Definition::Inner } else { Definition::Function });
        }
        let is_declared = next == "=" || follows_type && [";", ",", ")", "["].contains(&next);
        (is_declared && !ACCESS_MARKS.contains(&before)).then_some(Definition::Variable)
    }

    /// Whether the line of this token is not indented.
    fn is_at_margin(&self, at: usize) -> bool {
        let line = self.tokens[at].line;
        let first = &self.tokens[self.tokens.partition_point(|it| it.line < line)];
        !self.source[..first.range.start].ends_with([' ', '\t'])
    }

    /// `None` if the name at `at` is the program's own.
    fn owner(
        &self,
        at: usize,
        defined: &HashSet<Definition>,
        types: &HashSet<&str>,
    ) -> Option<Owner> {
        let has = |definition| defined.contains(&definition);
        let (before, next) = (self.before(at, 1), self.text(at + 1));
        if self.definition(at).is_some() {
            return None;
        }
        if ACCESS_MARKS.contains(&before) {
            let receiver = self.before(at, 2);
            let is_type = receiver == "std" || receiver.starts_with(char::is_uppercase);
            return match receiver {
                _ if types.contains(receiver) || ["self", "this"].contains(&receiver) => None,
                _ if has(Definition::Variable) && next != "(" && !is_type => None,
                _ if has(Definition::Inner) && !is_type => Some(Owner::Unclear),
                _ => Some(Owner::Library),
            };
        }
        if !has(Definition::Function) && !has(Definition::Inner) {
            return (next == "(").then_some(Owner::Library);
        }
        // Python finds no method by its bare name, and C++ finds the library's overload for a range.
        let is_out_of_reach = !has(Definition::Function) && self.syntax.keywords.contains("def");
        let takes_range = self.syntax.keywords.contains("template") && next == "(" && {
            let mut arguments = (at..self.closing(at + 1).unwrap_or(at)).map(|it| self.text(it));
            arguments.any(|it| it == "begin")
                || self.text(at + 2) == self.text(at + 4) && self.text(at + 5) == "+"
        };
        (is_out_of_reach || takes_range).then_some(Owner::Unclear)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::config::Config;

    #[test]
    fn only_the_librarys_name_counts_as_a_use() {
        use Owner::{Library, Unclear};
        for (language, phrase, source, expected) in [
            ("python", "sort", "def sort(a):\n  return a\nsort(b)", &[][..]),
            ("python", "sort(", "def sort(a):\n  a.sort()\nsort(b)", &[Library]),
            ("python", "sorted", "sorted = False\nwhile not sorted:\n  sorted = True", &[]),
            ("python", "sorted", "def f():\n  sorted = 1\nprint(sorted(a))", &[Library]),
            ("python", "sorted", "class A:\n  def sorted(self): return sorted(self.a)", &[Unclear]),
            ("python", "max", "print(max(a), key=max)", &[Library, Library]),
            (
                "c",
                "qsort",
                "void qsort(int *a);\nvoid qsort(int *a) {}\nint main() { qsort(0); }",
                &[],
            ),
            ("c", "qsort", "void qsort();\nint main() { qsort(0); }", &[Library, Library]),
            ("c", "while", "int main() { while (1) {} }", &[Library]),
            ("cpp", "sort", "void sort(V &v) { std::sort(v); }", &[Library]),
            ("cpp", "sort", "void sort(V &v) { sort(v.begin(), v.end()); }", &[Unclear]),
            ("java", "sort", "class A {\n void sort(int[] a) { A.sort(a); sort(a); } }", &[]),
            (
                "java",
                "sort",
                "class A {\n void sort() { Arrays.sort(a); b.sort(); } }",
                &[Library, Unclear],
            ),
            ("go", "sort", "func f() { if sort(a) { } }", &[Library]),
        ] {
            let code = [Code::new(source, Config::built_in().syntax_of_language(language))];
            let owners: Vec<_> = Uses(&code).of(phrase).into_iter().map(|it| it.2).collect();
            assert_eq!(owners, expected, "{source}");
        }
    }
}
