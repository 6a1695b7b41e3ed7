//! The statements, their pictures and the attachments.

mod inline;
mod latex;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use encoding_rs::Encoding;

use super::contents::portable_path;
use super::{Export, Spec};
use crate::base::units::ByteSize;
use crate::base::{paths, text};
use crate::workflow::handout::statements;

const LARGEST_STATEMENT: ByteSize = ByteSize::mib(16);
/// The kinds of statement that the format takes, or that can be turned into one; the best first.
const KINDS: [&str; 4] = ["tex", "md", "txt", "pdf"];
/// DOMjudge shows one file, `problem.pdf`, `problem.html` or `problem.txt`.
const FOR_DOMJUDGE: [(&str, &str); 4] =
    [("pdf", "pdf"), ("html", "html"), ("md", "txt"), ("txt", "txt")];

impl Export<'_> {
    /// Gives the problem's title by the code of each statement's language.
    pub(super) fn add_statements(
        &mut self,
        encoding: &'static Encoding,
    ) -> anyhow::Result<BTreeMap<String, String>> {
        let package = self.package;
        for (_, path) in &package.workspace.starter {
            // The format takes no folders here.
            let name = portable_path(path.file_name().unwrap_or_default().as_ref());
            let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
            self.contents.add_copy(self.contents.free_path("attachments", stem, ending), path);
        }
        let mut found = statements::find(&package.root);
        found.retain(|it| paths::lies_in(it, &package.root));
        found.retain(|path| !package.workspace.starter.iter().any(|it| it.1 == *path));
        found.sort();
        let (documents, pictures): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| statements::is_statement(it));
        let of_kind = |kind: &'static str| documents.iter().filter(move |it| kind_of(it) == kind);

        let mut titles = BTreeMap::new();
        for path in KINDS.into_iter().flat_map(of_kind) {
            if let std::collections::btree_map::Entry::Vacant(entry) =
                titles.entry(language_of(path))
            {
                let title = self.add_statement(path, entry.key(), &pictures, encoding);
                entry.insert(title.with_context(|| path.display().to_string())?);
            }
        }
        if titles.is_empty() {
            self.remarks.note("the problem has no statement in Markdown, LaTeX, text or PDF, so the package's is only a title");
            let title = self.title(None);
            self.add_latex("en", &title, "");
            titles.insert("en".into(), title);
        }
        let shown = FOR_DOMJUDGE.iter().find_map(|(kind, shown)| {
            Some((of_kind(kind).min_by_key(|it| language_of(it) != "en")?, shown))
        });
        if let Some((path, kind)) = shown {
            let bytes = if *kind == "pdf" {
                std::fs::read(path)?
            } else {
                words_of(path, encoding)?.into()
            };
            self.contents.add(format!("problem.{kind}"), bytes);
        }
        Ok(titles)
    }

    fn title(&self, heading: Option<&str>) -> String {
        let titles = [self.package.title.as_deref(), heading].into_iter().flatten();
        let title = titles.map(str::trim).find(|it| !it.is_empty()).unwrap_or(&self.package.name);
        title.replace(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c), " ")
    }

    /// Gives its title.
    fn add_statement(
        &mut self,
        path: &Path,
        language: &str,
        pictures: &[PathBuf],
        encoding: &'static Encoding,
    ) -> anyhow::Result<String> {
        let folder = self.statement_folder();
        let place = |kind: &str| format!("{folder}/problem.{language}.{kind}");
        let kind = kind_of(path);
        if kind == "pdf" {
            self.contents.add(place("pdf"), std::fs::read(path)?);
            return Ok(self.title(None));
        }
        let (mut words, mut names) = (words_of(path, encoding)?, Vec::new());
        for picture in pictures {
            let Ok(name) = picture.strip_prefix(path.with_file_name("")) else { continue };
            let portable = portable_path(name);
            words = words.replace(&*name.to_string_lossy(), &portable);
            self.contents.add(format!("{folder}/{portable}"), std::fs::read(picture)?);
            names.push(portable);
        }
        let (heading, body) = match kind.as_str() {
            "md" => latex::split_title(&words),
            _ => (None, words.as_str()),
        };
        let title = self.title(heading);
        let body = match kind.as_str() {
            "md" if self.spec == Spec::Current => {
                self.contents.add(place("md"), body);
                return Ok(title);
            }
            "tex" => latex::body_of(body),
            "md" => {
                let (latex, losses) = latex::of_markdown(body, &names);
                if !losses.is_empty() {
                    let losses = text::list(losses.iter().map(|it| text::clip(it, 40)));
                    self.remarks
                        .note(format!("in the LaTeX statement, these are only text: {losses}"));
                }
                latex
            }
            _ => latex::of_text(body),
        };
        self.add_latex(language, &title, &body);
        Ok(title)
    }

    fn statement_folder(&self) -> &'static str {
        if self.spec == Spec::Legacy { "problem_statement" } else { "statement" }
    }

    fn add_latex(&mut self, language: &str, title: &str, body: &str) {
        let name = format!(
            "\\problemname{{{}}}\n%% plainproblemname: {title}\n\n",
            inline::escaped(title)
        );
        let has_name = body.lines().any(|it| it.starts_with("\\problemname"));
        let whole = format!("{}{body}", if has_name { "" } else { &name });
        let path = format!("{}/problem.{language}.tex", self.statement_folder());
        self.contents.add(path, whole.trim().to_owned() + "\n");
    }
}

fn kind_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `pt-BR` for `statement.pt-br.md`, and English for a name that does not say.
fn language_of(path: &Path) -> String {
    let name = text::file_name(path).to_lowercase();
    match name.split('.').collect::<Vec<_>>()[..] {
        [_, code, _] if code.chars().all(|c| c.is_ascii_lowercase() || c == '-') => {
            let parts = code.split_once('-');
            parts.map_or(code.to_owned(), |(language, land)| {
                format!("{language}-{}", land.to_uppercase())
            })
        }
        ["italian" | "testo", _] => "it".to_owned(),
        _ => "en".to_owned(),
    }
}

/// With LF line ends. A Markdown comment is left out, as it may hold what only setters should read.
fn words_of(path: &Path, encoding: &'static Encoding) -> anyhow::Result<String> {
    let bytes = text::read_bytes(path, LARGEST_STATEMENT)?;
    let decoded = text::decode(&bytes, encoding);
    ensure!(
        !decoded.is_malformed,
        "{} is not {}; name its code page with --encoding",
        text::file_name(path),
        decoded.encoding.name()
    );
    let words = decoded.text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut kept, mut is_code, mut is_comment) = (String::new(), kind_of(path) != "md", false);
    for mut line in words.lines() {
        is_code ^= !is_comment && kind_of(path) == "md" && latex::fence(line).is_some();
        let mut is_quoted = false;
        while let Some((before, after)) =
            line.split_once(if is_comment { "-->" } else { "<!--" }).filter(|_| !is_code)
        {
            if !is_comment {
                is_quoted ^= before.matches('`').count() % 2 == 1;
                kept += before;
                kept += if is_quoted { "<!--" } else { "" };
            }
            (is_comment, line) = (!is_comment && !is_quoted, after);
        }
        if !is_comment {
            kept.extend([line, "\n"]);
        }
    }
    Ok(kept)
}
