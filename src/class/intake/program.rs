//! Copies the files of one program.

use std::fs;
use std::io;
use std::io::ErrorKind::{self, AlreadyExists, InvalidFilename, IsADirectory, NotADirectory};
use std::path::{Path, PathBuf};

use super::select::{Choice, File, Selected};
use super::{HandIn, Item, Request};
use crate::base::text;
use crate::compile::sources::member::start_of;
use crate::compile::sources::notebook;
use crate::problem::Code;
use crate::record::SourceText;

/// Failures to copy that a student's file names can cause.
pub const BAD_NAME: [ErrorKind; 4] = [AlreadyExists, InvalidFilename, IsADirectory, NotADirectory];
const KEPT_SOURCE_BYTES: usize = 64 * 1024;

pub fn copy(
    choice: &Choice,
    selected: &Selected,
    folder: &Path,
    request: &Request,
) -> io::Result<HandIn> {
    let (main, Selected { parts, others, root, suspects }) = (choice.main, selected);
    let place =
        |file: &File| plain(file.member.name.strip_prefix(root).unwrap_or(&file.member.name));
    let mut notes = choice.notes.clone();
    // A part wins where two files have one name, and data that cannot be copied stops nothing else.
    for file in others {
        match write(file, &folder.join(place(file))) {
            Err(cause)
                if !BAD_NAME.contains(&cause.kind())
                    && cause.kind() != io::ErrorKind::PermissionDenied =>
            {
                return Err(cause);
            }
            _ => {}
        }
    }
    for part in parts {
        write(part, &folder.join(place(part)))?;
        notes.extend(part.item.notes.iter().cloned());
    }
    if parts.len() > 1 {
        notes.push(format!("built with {}", text::list(parts[1..].iter().map(|it| &it.item.name))));
    }
    let code = if parts.len() + others.len() > 1 || place(main).iter().count() > 1 {
        let entry = Some(place(main).display().to_string());
        Code { path: folder.to_owned(), entry, ..Code::default() }
    } else {
        Code { path: folder.join(place(main)), ..Code::default() }
    };
    let mut sources = Vec::new();
    let mut room = KEPT_SOURCE_BYTES;
    for part in parts.iter().filter(|part| is_text(part)) {
        let (text, bytes) = start_as_text(&part.item, room, request)?;
        sources.push(SourceText { name: place(part).display().to_string(), text });
        room -= bytes;
    }
    let is_whole = room > 0 && sources.len() == parts.len();
    let hash = || {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update_reader(fs::File::open(&part.item.path)?)?;
        }
        io::Result::Ok(hasher.finalize().to_hex().to_string())
    };
    let (name, content_hash) = (main.item.shown.clone(), (!is_whole).then(hash).transpose()?);
    let suspects = suspects.iter().map(|it| it.member.file_name().to_owned()).collect();
    Ok(HandIn { name, code, notes, suspects, sources, content_hash, chosen_file: None })
}

/// The work that a project's tests ask for may be a picture.
fn is_text(file: &File) -> bool {
    let start = || start_of(&file.item.path, 4096).unwrap_or_default();
    !text::is_machine_code(&file.item.path)
        && (file.member.family.is_some() || !start().contains(&0))
}

/// As much of one source as the record keeps.
pub fn kept_text(item: &Item, request: &Request) -> Option<String> {
    let read = start_as_text(item, KEPT_SOURCE_BYTES, request).ok();
    read.filter(|_| !text::is_machine_code(&item.path)).map(|(text, _)| text)
}

/// With the number of bytes that it stands for.
fn start_as_text(item: &Item, most: usize, request: &Request) -> io::Result<(String, usize)> {
    let bytes = match notebook::code_in(item.name.as_ref(), &item.path) {
        Some(code) => code.into_bytes(),
        None => start_of(&item.path, most as u64 + 1)?,
    };
    let kept = &bytes[..bytes.len().min(most)];
    Ok((shown_text(kept, request) + if kept.len() < bytes.len() { "…" } else { "" }, kept.len()))
}

/// As the build reads it: the setting is for the files that are not UTF-8.
fn shown_text(bytes: &[u8], request: &Request) -> String {
    text::decode(bytes, request.encoding).text.into_owned()
}

/// Taking a prefix or an extension off a name can leave `..`, or nothing before a `/`.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| matches!(part, std::path::Component::Normal(_))).collect()
}

fn write(file: &File, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    io::copy(&mut fs::File::open(&file.item.path)?, &mut fs::File::create(to)?).map(drop)
}
