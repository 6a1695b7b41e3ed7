//! Finds what a problem has for people to read. A statement's folder often holds the editorial too,
//! so files are taken by their own names, and never a folder at a time.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::paths::is_clutter_or_backup;
use crate::base::text;
use crate::problem::ATTACHMENT_FOLDERS;

const FOLDERS: &[&str] = &["statement", "statements", "problem_statement", "testo"];
const STEMS: &[&str] = &["statement", "problem", "testo", "english", "italian"];
const DOCUMENTS: &[&str] = &["md", "txt", "rst", "tex", "typ", "html", "pdf", "docx", "odt"];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif", "svg", "webp", "pdf", "eps", "css"];
const DEEPEST: usize = 4;

/// The statements, the pictures that they name, and the attachments.
pub fn find(root: &Path) -> Vec<PathBuf> {
    let in_folders = FOLDERS.iter().flat_map(|folder| files(&root.join(folder), DEEPEST));
    let mut found: Vec<_> =
        files(root, 1).chain(in_folders).filter(|it| is_statement(it)).collect();
    for statement in found.clone() {
        let Some((folder, words)) = statement.parent().zip(text::read_settings(&statement).ok())
        else {
            continue;
        };
        let is_named =
            |picture: &PathBuf| names(&words, picture.strip_prefix(folder).unwrap_or(picture));
        found.extend(
            files(folder, DEEPEST).filter(|it| has_extension(it, PICTURES)).filter(is_named),
        );
    }
    let attachments =
        ATTACHMENT_FOLDERS.iter().flat_map(|folder| files(&root.join(folder), usize::MAX));
    found.extend(
        attachments.filter(|it| {
            !it.strip_prefix(root).unwrap_or(it).ancestors().any(is_clutter_or_backup)
        }),
    );
    found
}

/// Whether a document includes or links to the picture at `place`.
fn names(document: &str, place: &Path) -> bool {
    let mut openings = ["(", "(./", "\"", "\"./", "'", "{", ": "].into_iter();
    // LaTeX may leave the extension out. A PDF of that name could be any document.
    let by_stem = format!("{{{}}}", place.with_extension("").display());
    openings.any(|opening| document.contains(&format!("{opening}{}", place.display())))
        || document.contains(&by_stem) && !has_extension(place, &["pdf"])
}

/// `statement.md` and `problem.pt-BR.tex`, but not `statement.solution.md` or `problem-slide.tex`.
pub fn is_statement(path: &Path) -> bool {
    let name = text::file_name(path).to_lowercase();
    let is_language = |code: &str| code.split('-').all(|part| part.len() == 2);
    has_extension(path, DOCUMENTS)
        && match name.split('.').collect::<Vec<_>>()[..] {
            [stem, _] => STEMS.contains(&stem),
            [stem, code, _] => STEMS.contains(&stem) && is_language(code),
            _ => false,
        }
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|own| known.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Hidden folders too, since Polygon keeps its finished statements in `.pdf` and `.html`.
fn files(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder).max_depth(depth).into_iter().flatten();
    walk.map(|entry| entry.into_path()).filter(|path| path.is_file())
}
