//! What a source starts, defines and uses: enough to tell a program from its parts.

use std::collections::HashSet;

use super::{Kind, Syntax, Token, tokens};

/// In one statement.
const MOST_MODULES: usize = 32;
const TYPE_WORDS: [&str; 9] =
    ["class", "struct", "interface", "enum", "record", "object", "type", "namespace", "typealias"];
const HEADER_EXTENSIONS: [&str; 9] = ["h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp"];
const SOURCE_EXTENSIONS: [&str; 3] = ["c", "cc", "cpp"];

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Its language starts a program at a function, and not at the top of a file.
    pub needs_main: bool,
    pub has_main: bool,
    /// The words in its code and its strings.
    pub words: HashSet<String>,
    /// What its strings hold between spaces and slashes. A folder's name keeps its `/`.
    pub quoted: HashSet<String>,
    /// The words of the statements that bring in other files, in lower case.
    imported: HashSet<String>,
    /// The files in `#include "..."`, as written.
    pub included: Vec<String>,
    /// The files in `#include <...>`.
    pub searched: Vec<String>,
    /// The files that a macro may name for an `#include`. They are among `included` too.
    pub computed: Vec<String>,
    /// What its other imports may name, as paths: `import a.b` gives `a/b`.
    pub modules: Vec<String>,
    /// The types, functions and variables that it gives to other files.
    pub defined: HashSet<String>,
    /// It adds to what other files define, as a Go method or a partial class does.
    pub extends_others: bool,
    /// The public top-level type, after which `javac` wants the file named.
    pub public_type: Option<String>,
    /// What a `package a.b;` at its start names.
    pub package: Option<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Each run of tokens with no space in it that may name a module, and each below the first, as in
/// `from a import b`. `keyword` starts the statement.
fn modules(keyword: &str, statement: &[Token]) -> Vec<String> {
    let is_part = |it: &Token| it.kind != Kind::Keyword && !",;(){}*".contains(it.text);
    let runs = statement.chunk_by(|a, b| a.range.end == b.range.start && is_part(a) && is_part(b));
    let as_path = |run: &[Token]| {
        let text: String = run.iter().map(|it| it.text).collect();
        match text.trim_matches(['"', '\'']) {
            path if path.len() < text.len() || path.contains('/') => path.to_owned(),
            dotted => dotted.trim_start_matches('.').replace('.', "/"),
        }
    };
    // Beside a path in quotes, the names are what is taken from there.
    let has_quotes = statement.iter().any(|it| it.kind == Kind::String);
    let mut follows_as = false;
    let is_module = |run: &&[Token]| {
        let is_alias = std::mem::replace(&mut follows_as, run[0].text == "as");
        is_part(&run[0])
            && !is_alias
            && (!has_quotes || run.iter().any(|it| it.kind == Kind::String))
    };
    let paths: Vec<_> = runs.filter(is_module).take(MOST_MODULES).map(as_path).collect();
    let below_first = paths.iter().skip(1).map(|it| format!("{}/{it}", paths[0]));
    let takes_names = keyword == "from" && paths.first().is_some_and(|it| !it.is_empty());
    paths
        .iter()
        .take(if takes_names { 1 } else { paths.len() })
        .cloned()
        .chain(below_first)
        .collect()
}

impl Outline {
    pub fn of(source: &str, syntax: &Syntax) -> Self {
        let code: Vec<_> = tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
        let mut outline = Self { needs_main: syntax.main.is_some(), ..Self::default() };
        let mut declarations = Vec::new();
        for line in code.chunk_by(|a, b| a.line == b.line) {
            outline.read_imports(line, syntax);
            if line[0].text != "#" {
                declarations.extend(line);
            }
        }
        outline.read_computed_includes(source, &code);
        for token in &code {
            outline.words.extend(words(token.text).map(str::to_owned));
            if token.kind == Kind::String {
                let pieces = token.text.split(['"', '\'', '`', '\\', ' ']);
                outline
                    .quoted
                    .extend(pieces.flat_map(|it| it.split_inclusive('/')).map(str::to_owned));
            }
        }
        if let [first, rest @ ..] = &code[..]
            && first.text == "package"
            && let Some(end) =
                rest.iter().take_while(|it| it.line == first.line).position(|it| it.text == ";")
        {
            outline.package = Some(rest[..end].iter().map(|it| it.text).collect());
        }
        outline.read_declarations(&declarations, syntax);
        outline
    }

    /// Whether it names the file with this stem in an import.
    pub fn imports(&self, stem: &str) -> bool {
        let stem = stem.to_lowercase();
        words(&stem).next().is_some() && words(&stem).all(|word| self.imported.contains(word))
    }

    /// The macro may be used in another file, so any header that a definition names counts.
    fn read_computed_includes(&mut self, source: &str, code: &[Token]) {
        let is_computed = |line: &[Token]| line[1].text == "include" && line[2].is_word();
        let lines =
            code.chunk_by(|a, b| a.line == b.line).filter(|it| it.len() > 2 && it[0].text == "#");
        let has_computed = lines.clone().any(is_computed);
        let is_file = |name: &&str| {
            name.rsplit_once('.').is_some_and(|(_, it)| {
                HEADER_EXTENSIONS.contains(&it) || has_computed && SOURCE_EXTENSIONS.contains(&it)
            })
        };
        for line in lines.filter(|it| it[1].text == "define" || is_computed(it)) {
            let text = &source[line[2].range.end..line[line.len() - 1].range.end];
            let names = text.split(|c: char| c.is_whitespace() || "\"<>(),".contains(c));
            self.computed.extend(names.filter(is_file).map(str::to_owned));
        }
        self.included.extend(self.computed.clone());
    }

    fn read_imports(&mut self, line: &[Token], syntax: &Syntax) {
        let starts_statement =
            |at: usize| at == 0 || matches!(line[at - 1].text, "#" | ";" | ":" | "=" | "(" | "pub");
        let is_import =
            |&at: &usize| syntax.imports.contains(line[at].text) && starts_statement(at);
        let Some(start) = (0..line.len()).find(is_import) else { return };
        if line[0].text == "#" {
            // `#include <stack>` is not the student's stack.c.
            let Some(file) = line.iter().find(|it| it.kind == Kind::String) else {
                let name = line.iter().map(|it| it.text).skip_while(|it| *it != "<").skip(1);
                return self.searched.push(name.take_while(|it| *it != ">").collect());
            };
            self.included.push(file.text.trim_matches('"').to_owned());
        } else {
            self.modules.extend(modules(line[start].text, &line[start + 1..]));
        }
        self.imported
            .extend(line[start..].iter().flat_map(|it| words(it.text)).map(str::to_lowercase));
    }

    fn read_declarations(&mut self, code: &[&Token], syntax: &Syntax) {
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        // For each open bracket, whether it hides what it holds. That of a namespace does not.
        let (mut brackets, mut depth) = (Vec::new(), 0);
        let (mut statement, mut is_public) = ("", false);
        // A function is defined only once it is seen not to be a prototype.
        let mut function = None;
        for (at, token) in code.iter().enumerate() {
            let (before, next) = (text(at.wrapping_sub(1)), text(at + 1));
            let starts_line = at == 0 || code[at - 1].line < token.line;
            if depth == 0 && (matches!(before, ";" | "{" | "}") || starts_line && token.is_word()) {
                statement = token.text;
            }
            self.has_main |=
                syntax.main.as_deref() == Some(token.text) && next == "(" && before != ".";
            self.extends_others |= match (before, token.text, next) {
                (_, "partial", "class" | "struct") => true,
                (_, "func", "(" | "init") => depth == 0 && starts_line,
                ("(", "this", _) => code.get(at + 1).is_some_and(|it| it.is_word()),
                _ => false,
            };
            let is_declared_here = depth == 0
                && !matches!(statement, "extern" | "using" | "package")
                && !syntax.imports.contains(statement);
            match token.text {
                "(" | "[" | "{" => {
                    let is_open = token.text == "{" && matches!(statement, "namespace" | "extern");
                    let is_go_group = token.text == "(" && matches!(before, "var" | "const");
                    let hides = depth > 0 || !(is_open || is_go_group);
                    self.defined.extend(function.take_if(|_| depth == 0 && token.text == "{"));
                    brackets.push(hides);
                    depth += usize::from(hides);
                }
                ")" | "]" | "}" => depth -= usize::from(brackets.pop() == Some(true)),
                "=" if depth == 0 => self.defined.extend(function.take()),
                ";" if depth == 0 => function = None,
                "public" if depth == 0 => is_public = true,
                _ if token.kind != Kind::Name => {}
                name if TYPE_WORDS.contains(&before) && statement != "using" => {
                    if is_public && depth == 0 {
                        self.public_type.get_or_insert_with(|| name.to_owned());
                    }
                    self.defined.insert(name.to_owned());
                }
                name if is_declared_here && next == "(" && before != "@" => {
                    function.get_or_insert_with(|| name.to_owned());
                }
                name if is_declared_here
                    && function.is_none()
                    && (matches!(next, "=" | "[" | ";" | ",")
                        || matches!(before, "var" | "val")) =>
                {
                    self.defined.insert(name.to_owned());
                }
                _ => {}
            }
        }
    }
}
