//! Finds the class to start on the JVM, so that no file, class or package name matters.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use crate::base::archive;
use crate::base::units::ByteSize;

const STATIC: u16 = 0x0008;
const LARGEST_CLASSES: ByteSize = ByteSize::mib(256);

#[derive(Debug, PartialEq)]
struct MainClass {
    name: String,
    /// Java 25 starts either kind of `main`.
    is_static: bool,
    source_file: Option<String>,
}

/// The class to start, among those compiled into `folder`: `entry`, else one from the main source,
/// else `Main`, else the first.
pub fn main_class(
    folder: &Path,
    entry: Option<&str>,
    main_source: &str,
    in_jars: bool,
) -> io::Result<Option<String>> {
    let mut candidates = Vec::new();
    for file in WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
        match file.path().extension().and_then(|it| it.to_str()) {
            Some("class") => candidates.extend(class_with_main(&fs::read(file.path())?)),
            Some("jar") if in_jars => candidates.extend(mains_in_jar(file.path())),
            _ => {}
        }
    }
    let main_source = Path::new(main_source);
    let [source_file, source_stem] =
        [main_source.file_name(), main_source.file_stem()].map(|it| it?.to_str());
    let rank = |class: &MainClass| {
        let simple = class.name.rsplit('.').next();
        (
            entry != Some(&class.name),
            entry != simple,
            class.source_file.as_deref() != source_file,
            !class.is_static,
            source_stem != simple,
            simple != Some("Main"),
        )
    };
    Ok(candidates.into_iter().min_by_key(rank).map(|class| class.name))
}

/// Kotlin's own runtime lies in the same jar.
fn mains_in_jar(jar: &Path) -> Vec<MainClass> {
    let is_own = |name: &str| name.ends_with(".class") && !name.starts_with("kotlin/");
    let classes = archive::read(jar, &is_own, LARGEST_CLASSES).unwrap_or_default();
    classes.iter().filter_map(|bytes| class_with_main(bytes)).collect()
}

/// Reads a class file (The Java Virtual Machine Specification, chapter 4), if it has a `main`.
fn class_with_main(bytes: &[u8]) -> Option<MainClass> {
    let mut reader = Reader(bytes.get(8..)?);
    let mut pool: Vec<&[u8]> = vec![&[]];
    let pool_size = usize::from(reader.number()?);
    while pool.len() < pool_size {
        let tag = reader.take(1)?[0];
        let length = match tag {
            1 => usize::from(reader.number()?),
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            5 | 6 => 8,
            _ => 4,
        };
        pool.push(reader.take(length)?);
        if matches!(tag, 5 | 6) {
            pool.push(&[]);
        }
    }
    let constant = |index: u16| pool.get(usize::from(index)).copied();
    reader.take(2)?;
    let name = constant(Reader(constant(reader.number()?)?).number()?)?;
    reader.take(2)?;
    let interfaces = usize::from(reader.number()?);
    reader.take(2 * interfaces)?;
    let mut found = None;
    for _fields_then_methods in 0..2 {
        for _ in 0..reader.number()? {
            let (flags, member, signature) = (reader.number()?, reader.number()?, reader.number()?);
            let takes_arguments = constant(signature)? == b"([Ljava/lang/String;)V";
            if constant(member)? == b"main" && (takes_arguments || constant(signature)? == b"()V") {
                found = found.max(Some(takes_arguments && flags & STATIC != 0));
            }
            for _ in 0..reader.number()? {
                reader.attribute()?;
            }
        }
    }
    let mut source_file = None;
    for _ in 0..reader.number()? {
        let (attribute, mut value) = reader.attribute()?;
        if constant(attribute)? == b"SourceFile" {
            source_file = Some(String::from_utf8_lossy(constant(value.number()?)?).into_owned());
        }
    }
    Some(MainClass {
        name: String::from_utf8_lossy(name).replace('/', "."),
        is_static: found?,
        source_file,
    })
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Its name's index among the constants, and its value.
    fn attribute(&mut self) -> Option<(u16, Self)> {
        let name = self.number()?;
        let length = usize::from(self.number()?) << 16 | usize::from(self.number()?);
        Some((name, Self(self.take(length)?)))
    }

    fn number(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn junk_is_no_class(bytes in prop::collection::vec(0..12u8, 0..80)) {
            prop_assert_eq!(class_with_main(&bytes), None);
        }
    }
}
