//! What the names of files and folders say.

pub use crate::compile::sources::member::is_generic;
pub use crate::problem::{Matcher as Names, without_copy_mark};

pub fn could_be_a_student(name: &str, names: &Names) -> bool {
    !is_generic(name) && names.exactly(name).is_none()
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Without its extension, or both of those in `add.c.txt` and `work.tar.gz`.
pub fn stem(file_name: &str) -> &str {
    let Some((stem, last)) = file_name.rsplit_once('.') else { return file_name };
    let is_second = ["txt", "gz", "xz", "bz2"].iter().any(|it| last.eq_ignore_ascii_case(it));
    stem.rsplit_once('.').filter(|_| is_second).map_or(stem, |(stem, _)| stem)
}

/// In lower case; empty if there is none.
pub fn extension(file_name: &str) -> String {
    file_name.rsplit_once('.').map_or(String::new(), |(_, last)| last.to_lowercase())
}
