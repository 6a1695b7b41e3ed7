//! The libraries that JUnit files commonly use, as Debian installs them.

use std::path::{Path, PathBuf};

use super::JavaFile;
use crate::language::config::Framework;
use crate::problem::UnitTests;

const FOLDER: &str = "/usr/share/java";

pub struct JavaLibrary {
    /// How its names start.
    pub prefix: &'static str,
    /// Debian's.
    pub package: &'static str,
    /// No framework's archive includes it.
    pub is_extra: bool,
    archives: &'static str,
}

pub const JAVA_LIBRARIES: [JavaLibrary; 6] = [
    library("org.assertj", "libassertj-core-java", true, "assertj-core byte-buddy"),
    library("com.google.gson", "libgoogle-gson-java", true, "gson"),
    library("org.apache.commons.lang3", "libcommons-lang3-java", true, "commons-lang3"),
    library("org.hamcrest", "libhamcrest-java", false, "hamcrest"),
    // A file for one JUnit may use the assertions of the other.
    library("org.junit.Assert", "junit4", false, "junit4 hamcrest"),
    library(JUPITER, "junit5", false, "junit-jupiter-api junit-platform-commons opentest4j"),
];
const JUPITER: &str = "org.junit.jupiter";

const fn library(
    prefix: &'static str,
    package: &'static str,
    is_extra: bool,
    archives: &'static str,
) -> JavaLibrary {
    JavaLibrary { prefix, package, is_extra, archives }
}

impl JavaLibrary {
    pub fn installed(&self) -> Vec<PathBuf> {
        let paths = self.archives.split(' ').map(|it| Path::new(FOLDER).join(format!("{it}.jar")));
        paths.take_while(|it| it.is_file()).collect()
    }
}

impl UnitTests {
    /// Those that they name, beyond their own frameworks.
    pub fn java_libraries(&self) -> Vec<&'static JavaLibrary> {
        let files = self.files.iter().filter(|it| it.framework.language() == "java");
        let names: Vec<_> = files.flat_map(|it| JavaFile::of(&it.text()).qualified).collect();
        let frameworks = self.frameworks();
        let is_needed = |library: &&JavaLibrary| match library.package {
            "junit4" if frameworks.contains(&Framework::Junit4) => false,
            "junit5" if frameworks.contains(&Framework::Junit5) => false,
            _ => names.iter().any(|it| it.starts_with(library.prefix)),
        };
        JAVA_LIBRARIES.iter().filter(is_needed).collect()
    }
}
