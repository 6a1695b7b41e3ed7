//! Finds the class to start on the JVM, so that no file, class or package name matters.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use super::class_file::ClassFile;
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

fn class_with_main(bytes: &[u8]) -> Option<MainClass> {
    let class = ClassFile::read(bytes)?;
    let mains = class.methods.iter().filter(|it| class.constant(it.name) == b"main");
    let kinds = mains.filter_map(|it| match class.constant(it.signature) {
        b"([Ljava/lang/String;)V" => Some(it.flags & STATIC != 0),
        b"()V" => Some(false),
        _ => None,
    });
    Some(MainClass {
        is_static: kinds.max()?,
        name: class.name()?,
        source_file: class.source_file(),
    })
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
