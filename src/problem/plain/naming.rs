//! Tells from a file's path whether it is an input or an answer, and of which test.

/// Which of two answer files for one input counts: the earlier kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Input,
    /// `.ans`, `expected.txt`
    Answer,
    /// `.out`, which beside an answer is some program's output
    Output,
    /// `.ok`, `.exp` or `.res`, which counts only for an input that has no other answer
    LastResort,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Naming {
    pub kind: Kind,
    /// The same for an input and its answer.
    pub key: String,
    /// The test's name, when this is its input.
    pub name: String,
    /// The path that its answer would have, when this is an input.
    pub answer: String,
}

/// Words that give a file's or a folder's kind; for an input, with the word of its answer.
const WORDS: &[(&str, Kind, &str)] = &[
    ("in", Kind::Input, "out"),
    ("inp", Kind::Input, "out"),
    ("input", Kind::Input, "output"),
    ("inputs", Kind::Input, "outputs"),
    ("ans", Kind::Answer, ""),
    ("answer", Kind::Answer, ""),
    ("answers", Kind::Answer, ""),
    ("expected", Kind::Answer, ""),
    ("out", Kind::Output, ""),
    ("output", Kind::Output, ""),
    ("outputs", Kind::Output, ""),
];
/// Extensions that say nothing of a file's kind.
const NEUTRAL_EXTENSIONS: &[&str] = &["txt", "dat"];
/// Templates of build systems, which end in `.in` too.
const TEMPLATE_STEMS: &[&str] = &["makefile", "manifest", "requirements", "configure"];
const TEMPLATE_ENDINGS: &[&str] = &[".h", ".hpp", ".pc", ".cmake", ".py", ".sh"];

pub fn kind_of_word(word: &str) -> Option<(Kind, &'static str)> {
    let (_, kind, partner) = WORDS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(word))?;
    Some((*kind, partner))
}

/// `path` is relative to its test folder, with `/` between its parts.
pub fn classify(path: &str) -> Option<Naming> {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    if file.starts_with(['.', '#']) || file.ends_with('~') {
        return None;
    }
    let (stem, extension) = match file.rsplit_once('.') {
        Some((stem, last)) if NEUTRAL_EXTENSIONS.contains(&last.to_lowercase().as_str()) => {
            (stem, &file[stem.len()..])
        }
        _ => (file, ""),
    };
    let (mut plain_folders, mut answer_folders, mut folder_kind) =
        (String::new(), String::new(), None);
    for folder in folders.split('/').filter(|folder| !folder.is_empty()) {
        let word = kind_of_word(folder);
        folder_kind = word.map(|(kind, _)| kind).or(folder_kind);
        answer_folders +=
            &word.map_or(folder.to_owned(), |(_, partner)| in_case_of(folder, partner));
        answer_folders.push('/');
        if word.is_none() {
            plain_folders += &format!("{folder}/");
        }
    }
    let own = by_extension(stem).or_else(|| by_letter(stem)).or_else(|| by_word(stem));
    let own = own.filter(|it| it.kind != Kind::LastResort || folder_kind != Some(Kind::Input));
    let own = match (own, folder_kind) {
        (Some(own), _) => own,
        (None, Some(kind)) if !stem.eq_ignore_ascii_case("readme") && !stem.ends_with(".md") => {
            Naming { kind, key: stem.to_owned(), name: stem.to_owned(), answer: stem.to_owned() }
        }
        (None, _) => return None,
    };
    let is_named_by_folder = own.key.is_empty() && !plain_folders.is_empty();
    let name = if is_named_by_folder { "" } else { &own.name };
    Some(Naming {
        kind: folder_kind.unwrap_or(own.kind),
        key: format!("{plain_folders}{}", own.key),
        name: format!("{plain_folders}{name}").trim_end_matches('/').to_owned(),
        answer: format!("{answer_folders}{}{extension}", own.answer),
    })
}

/// `1.in`, `task.in.1a`, `task.in1`, `task.ou1`, `task.g1-2.sol`, `01.a`
fn by_extension(stem: &str) -> Option<Naming> {
    let (base, last) = stem.rsplit_once('.')?;
    let (base, word, number) = match base.rsplit_once('.') {
        Some((base, word)) if starts_with_digit(last) => {
            (base, word, &stem[base.len() + 1 + word.len()..])
        }
        _ => {
            let (word, number) =
                last.split_at(last.find(|c: char| c.is_ascii_digit()).unwrap_or(last.len()));
            (base, word, number)
        }
    };
    let lower_base = base.to_lowercase();
    if TEMPLATE_STEMS.contains(&lower_base.as_str())
        || TEMPLATE_ENDINGS.iter().any(|end| lower_base.ends_with(end))
    {
        return None;
    }
    let (kind, partner) = match word.to_lowercase().as_str() {
        "sol" => (Kind::Answer, ""),
        "ok" | "exp" | "res" => (Kind::LastResort, ""),
        "a" if base.bytes().all(|byte| byte.is_ascii_digit()) => (Kind::Answer, ""),
        "ou" if !number.is_empty() => (Kind::Output, ""),
        _ => kind_of_word(word)?,
    };
    let name = match number.trim_start_matches('.') {
        "" => base.to_owned(),
        number => format!("{base}.{number}"),
    };
    let answer = format!("{base}.{}{number}", in_case_of(word, partner));
    Some(Naming { kind, key: name.clone(), name, answer })
}

/// `I.1` and `O.1`
fn by_letter(stem: &str) -> Option<Naming> {
    let (letter, number) = stem.split_once('.').filter(|(_, number)| starts_with_digit(number))?;
    let kind = match letter {
        "I" | "i" => Kind::Input,
        "O" | "o" => Kind::Output,
        _ => return None,
    };
    let answer = format!("{}.{number}", in_case_of(letter, "o"));
    Some(Naming { kind, key: number.to_owned(), name: number.to_owned(), answer })
}

/// `input.txt`, `input1.txt`, `in1`, `1_input.txt`, `sample_input_1.txt`, `expected_output2.txt`
fn by_word(stem: &str) -> Option<Naming> {
    if stem.rsplit_once('.').is_some_and(|(_, extension)| !starts_with_digit(extension)) {
        return None;
    }
    let words = stem.split(|c: char| !c.is_ascii_alphabetic());
    let mut marks = words.filter_map(|word| Some((word, kind_of_word(word)?)));
    let (first, (kind, partner)) = marks.next()?;
    let start = first.as_ptr() as usize - stem.as_ptr() as usize;
    let (before, mut after) = (&stem[..start], &stem[start + first.len()..]);
    let is_separator = |c: char| !c.is_alphanumeric();
    if let Some((second, (Kind::Output, _))) = marks.next().filter(|_| kind == Kind::Answer) {
        after = after.trim_start_matches(is_separator).strip_prefix(second).unwrap_or(after);
    }
    let parts = [before.trim_matches(is_separator), after.trim_matches(is_separator)];
    // `sign-in-sheet.txt` is prose, not a test.
    if first.len() <= 3 && parts.iter().all(|part| !part.is_empty()) && !starts_with_digit(parts[1])
    {
        return None;
    }
    let key = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    let answer = format!("{before}{}{after}", in_case_of(first, partner));
    Some(Naming { kind, key, name: stem.to_owned(), answer })
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn in_case_of(model: &str, word: &str) -> String {
    if model.chars().any(char::is_lowercase) { word.to_owned() } else { word.to_uppercase() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_scheme_pairs_up_under_its_name() {
        for (input, answer, name) in [
            ("1.in", "1.out", "1"),
            ("x.in", "x.ans", "x"),
            ("task.g1-2.in", "task.g1-2.sol", "task.g1-2"),
            ("input1.txt", "output1.txt", "input1"),
            ("input/input0.txt", "output/output0.txt", "input0"),
            ("in/random_00.in", "out/random_00.out", "random_00"),
            ("in/x.txt", "out/x.txt", "x"),
            ("in/bad_input.txt", "out/bad_input.txt", "bad_input"),
            ("test_1/input.txt", "test_1/output.txt", "test_1"),
            ("task.in.1a", "task.out.1a", "task.1a"),
            ("task.dummy.in.1", "task.dummy.out.1", "task.dummy.1"),
            ("task.in1", "task.ou1", "task.1"),
            ("I.1", "O.1", "1"),
            ("in1", "out1", "in1"),
            ("in.1", "out.1", "in.1"),
            ("x1.in.txt", "x1.out.txt", "x1"),
            ("X1.IN", "X1.ANS", "X1"),
            ("TEST01/ADD.INP", "TEST01/ADD.OUT", "TEST01/ADD"),
            ("name.2.3.in", "name.2.3.out", "name.2.3"),
            ("input.txt", "expected.txt", "input"),
            ("input_2.txt", "expected_output_2.txt", "input_2"),
            ("1_input.txt", "1_answer.txt", "1_input"),
            ("small/no_output.in", "small/no_output.out", "small/no_output"),
        ] {
            let (input, answer) = (classify(input).expect(input), classify(answer).expect(answer));
            assert_eq!((input.kind, input.name.as_str()), (Kind::Input, name));
            assert_ne!(answer.kind, Kind::Input, "{name}");
            assert_eq!(input.key, answer.key);
            assert_eq!(classify(&input.answer).unwrap().key, input.key);
        }
    }

    #[test]
    fn other_files_are_not_tests() {
        for path in [
            "input.cpp",
            "main.py",
            ".1.in",
            "1.in~",
            "#1.in#",
            "Makefile.in",
            "config.h.in",
            "libx.a",
            "notes.txt",
            "sign-in-sheet.txt",
            "in/README.md",
            "1.in.bak",
            "login.txt",
        ] {
            assert_eq!(classify(path), None, "{path}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(2000))]
        #[test]
        fn an_input_names_an_answer_that_is_not_itself(
            path in "(in|IN|input|out|ans|txt|I|[./_1é표-]){1,7}",
        ) {
            if let Some(input) = classify(&path).filter(|naming| naming.kind == Kind::Input) {
                prop_assert_ne!(input.answer, path);
            }
        }
    }
}
