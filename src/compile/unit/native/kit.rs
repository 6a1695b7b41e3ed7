//! A framework with its driver, which is compiled once for a whole class.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::copy;
use super::tools::{Compiler, Product, Step};
use super::tree::Tree;
use crate::base::failure::{Blame, Failure};
use crate::base::text;
use crate::compile::Builder;
use crate::compile::sources::SourceFile;
use crate::language::config::Framework;
use crate::problem::UnitFile;

macro_rules! drivers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../drivers/native/", $name)))),*] };
}
pub const DRIVERS: &[(&str, &str)] = drivers!("channel.h" "interface.h" "unity.c" "plain.c" "catch2.cpp" "doctest.cpp" "googletest.cpp");
const FOLDER: &str = ".judge";
const PRELUDE: &str = "judge_prelude.h";
/// Without it, every assertion on a `double` fails.
const UNITY_DOUBLES: &str = "#if !defined(UNITY_EXCLUDE_DOUBLE) && !defined(UNITY_INCLUDE_DOUBLE)\n\
                             #define UNITY_INCLUDE_DOUBLE\n#endif\n";

pub struct Kit {
    pub framework: Framework,
    /// The framework's own files, and the headers that lead to them.
    pub files: Vec<SourceFile>,
    pub libraries: &'static [&'static str],
    folders: Vec<PathBuf>,
    /// What to `#include` for its declarations, and for its code.
    headers: Vec<String>,
    sources: Vec<String>,
}

impl Kit {
    /// `includes` are those of the suite and of the teacher's headers that it uses.
    pub fn new(file: &UnitFile, tree: &Tree, includes: &[&String]) -> Self {
        let (framework, source) = (file.framework, file.text());
        let files = tree.framework_files(framework);
        let mut kit = Self {
            framework,
            files,
            libraries: &[],
            folders: vec![],
            headers: vec![],
            sources: vec![],
        };
        kit.locate(includes);
        let lines = |names: &[String]| names.iter().map(|it| format!("#include {it}\n")).collect();
        let doubles = if framework == Framework::Unity { UNITY_DOUBLES } else { "" };
        let headers: String = lines(&kit.headers);
        let generated = [
            ("framework.h", format!("{}{doubles}{headers}", copy::settings(&source))),
            ("implementation.h", lines(&kit.sources)),
            (PRELUDE, "#include \"framework.h\"\n#include \"interface.h\"\n".to_owned()),
        ];
        let all = DRIVERS.iter().map(|it| (it.0, it.1.to_owned())).chain(generated);
        kit.files
            .extend(all.map(|it| SourceFile::supplied(Path::new(FOLDER).join(it.0), it.1.into())));
        kit
    }

    /// The teacher's copy of a file, as an `#include` names it.
    fn vendored(&mut self, file_name: &str) -> Option<String> {
        let copies = self.files.iter().map(|it| &it.name).filter(|it| it.ends_with(file_name));
        let path = copies.min_by_key(|it| it.iter().count())?;
        // GoogleTest names its files from one folder up.
        self.folders.extend(path.ancestors().skip(1).take(2).map(|it| Path::new(".").join(it)));
        Some(format!("\"../{}\"", path.display()))
    }

    fn locate(&mut self, includes: &[&String]) {
        let asks =
            |start: &str| includes.iter().any(|it| text::file_name(it.as_ref()).starts_with(start));
        let (header, source, installed) = match self.framework {
            Framework::Unity => ("unity.h", Some("unity.c"), "<unity.h>"),
            Framework::Doctest => ("doctest.h", None, "<doctest/doctest.h>"),
            Framework::Catch2 if asks("catch_") => {
                ("catch_amalgamated.hpp", Some("catch_amalgamated.cpp"), "<catch2/catch_all.hpp>")
            }
            Framework::Catch2 => ("catch.hpp", None, "<catch2/catch.hpp>"),
            Framework::GoogleTest => ("gtest.h", Some("gtest-all.cc"), "<gtest/gtest.h>"),
            _ => return,
        };
        let (header, own_source) = (self.vendored(header), source.and_then(|it| self.vendored(it)));
        self.headers.push(header.unwrap_or(installed.into()));
        let has_mocks = self.framework == Framework::GoogleTest && asks("gmock");
        match (self.framework, own_source) {
            (_, Some(own)) => self.sources.push(own),
            (Framework::Unity, _) => self.sources.push("<unity.c>".into()),
            (Framework::GoogleTest, _) if has_mocks => self.libraries = &["-lgmock", "-lgtest"],
            (Framework::GoogleTest, _) => self.libraries = &["-lgtest"],
            _ if source.is_some() => {
                self.sources.push("<catch2/internal/catch_run_context.hpp>".into());
                self.libraries = &["-lCatch2"];
            }
            _ => {}
        }
        if has_mocks {
            let (header, source) = (self.vendored("gmock.h"), self.vendored("gmock-all.cc"));
            self.headers.push(header.unwrap_or("<gmock/gmock.h>".into()));
            self.sources.extend(source);
        }
    }

    pub fn is_in_cpp(&self) -> bool {
        self.framework.language() == "cpp"
    }

    /// What lets a source find the framework.
    pub fn search_flags(&self) -> Vec<OsString> {
        let folders = self.folders.iter().flat_map(|it| ["-I".into(), it.into()]);
        ["-iquote".into(), FOLDER.into()].into_iter().chain(folders).collect()
    }

    /// Flags that put the framework's header before a source. A compiler passes over a precompiled
    /// one that does not suit it.
    pub fn prelude_flags(&self, precompiled: Option<&Product>) -> Vec<OsString> {
        let folder = precompiled.and_then(|it| it.path.parent());
        let first = folder.into_iter().flat_map(|it| ["-iquote".into(), it.into()]);
        first.chain(self.search_flags()).chain(["-include".into(), PRELUDE.into()]).collect()
    }

    pub fn precompile(
        &self,
        builder: &Builder,
        compiler: &Compiler,
    ) -> Result<Option<Product>, Failure> {
        if !self.is_in_cpp() {
            return Ok(None);
        }
        let arguments = ["-x", "c++-header", &format!("{FOLDER}/{PRELUDE}")];
        self.build(builder, compiler, &format!("{PRELUDE}.gch"), &arguments).map(Some)
    }

    pub fn driver(&self, builder: &Builder, compiler: &Compiler) -> Result<Product, Failure> {
        let source = format!("{FOLDER}/{}.{}", self.framework, self.framework.language());
        self.build(builder, compiler, "driver.o", &["-w", "-D_GNU_SOURCE", &source])
    }

    /// No student has a part in it, so no failure is a student's.
    fn build(
        &self,
        builder: &Builder,
        compiler: &Compiler,
        name: &str,
        arguments: &[&str],
    ) -> Result<Product, Failure> {
        let own = ["-c"].iter().chain(arguments).map(OsString::from);
        let arguments = self.search_flags().into_iter().chain(own).collect();
        let context = format!("{} cannot be built: ", self.framework);
        let made = compiler.compile(Step { name, files: &self.files, arguments, inputs: &[] });
        let made = made.map_err(|it| match it.blame {
            Blame::Submission => Failure::host(it.message.after(&context)),
            _ => it,
        });
        made?.map_err(|complaint| match super::blame::absent_header(&complaint) {
            Some(header) => {
                let cause = format!("the compiler finds no {header}, and the problem has no copy");
                builder.missing(self.framework, &cause)
            }
            None => Failure::problem(format!("{context}\n{complaint}")),
        })
    }
}
