//! `config.toml`: the built-in defaults with the user's keys laid over them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::base::units::{ByteSize, Written};
use crate::compare::{Mode, Stated, Tolerance};
pub use crate::language::framework::{Framework, FrameworkSettings};
use crate::language::lexer::Syntax;

pub const DEFAULTS: &str = include_str!("../../config.toml");
pub const FILE_NAME: &str = "config.toml";
const PROGRAM_PLACES: [&str; 3] = ["{main}", "{build}", "{sources}"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub time_limit: Written<Duration>,
    pub memory_limit: Written<ByteSize>,
    pub output_limit: Option<Written<ByteSize>>,
    pub process_limit: u32,
    pub compare: Option<Mode>,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: Option<bool>,
    pub compile_time_limit: Written<Duration>,
    pub compile_memory_limit: Written<ByteSize>,
    pub cache_limit: Written<ByteSize>,
    pub encoding: Option<String>,
    pub readable: Vec<PathBuf>,
    pub languages: BTreeMap<String, Language>,
    pub syntax: BTreeMap<String, Syntax>,
    pub frameworks: BTreeMap<Framework, FrameworkSettings>,
    /// By table name, then by language.
    pub allowances: BTreeMap<String, BTreeMap<String, Allowance>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    /// Another way to run that language's files, chosen by `--language` or by a problem.
    pub variant_of: Option<String>,
    /// The name of its `[syntax]` table, where that is not its id.
    pub syntax: Option<String>,
    pub compile: Words,
    /// Added to `compile`, so that the built-in command need not be copied out.
    pub flags: Words,
    pub run: Words,
    /// Further programs that the compiler starts.
    pub needs: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Sources are named after their public class, and `{main}` is the class with `main`.
    pub jvm: bool,
    pub debug_flags: Words,
    /// Laid over `env` in a debug build.
    pub debug_env: BTreeMap<String, String>,
    /// Make the compiler warn of likely bugs. Added to the built-in command, they change no program.
    pub warning_flags: Words,
    /// For a second build, of a program that may read a variable that it never set.
    pub unset_variable_flags: Words,
    /// For a problem with `memcheck`. A language without them is not checked.
    pub memcheck_flags: Words,
    /// For the mutants of `harden`, which are many and are built for a few small inputs.
    pub mutant_flags: Words,
    pub precompiled_header: Option<String>,
    /// What the runtime prints when it gives up for want of memory.
    pub out_of_memory: Option<String>,
    /// How a line starts when the runtime reports a crash, to tell a checker's from its verdict.
    pub crash: Option<String>,
    /// A program that prints `ok`, to tell a broken toolchain from a broken submission.
    pub sample: Option<String>,
    /// Those that `flags` names with `-I`, as full paths.
    #[serde(skip)]
    pub include_folders: Vec<PathBuf>,
    /// The user's file changes how it is run, so `sample` is to be run before any submission.
    #[serde(skip)]
    pub has_own_run: bool,
    /// The user's file or the problem changes how it is compiled.
    #[serde(skip)]
    pub has_own_compile: bool,
}

impl Language {
    /// Whether `run` names a class of the JVM rather than a file.
    pub fn starts_class(&self) -> bool {
        self.jvm || self.run.0.iter().any(|word| word == "{class}")
    }

    /// The names of the programs that must be installed, the compiler first. A command that starts
    /// with a placeholder starts the built program instead.
    pub fn programs(&self) -> impl Iterator<Item = &String> {
        let first_words =
            [&self.compile, &self.run].into_iter().filter_map(|words| words.0.first());
        first_words.filter(|word| !word.starts_with('{')).chain(&self.needs)
    }
}

/// A command, written as a list of words or as one string.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "WrittenWords")]
pub struct Words(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a command: a string or a list of strings")]
enum WrittenWords {
    Line(String),
    List(Vec<String>),
}

impl TryFrom<WrittenWords> for Words {
    type Error = &'static str;

    fn try_from(written: WrittenWords) -> Result<Self, Self::Error> {
        match written {
            WrittenWords::Line(line) => {
                shlex::split(&line).map(Self).ok_or("a quote is not closed")
            }
            WrittenWords::List(words) => Ok(Self(words)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allowance {
    time_factor: Option<f64>,
    extra_time: Written<Duration>,
    memory_factor: Option<f64>,
    extra_memory: Written<ByteSize>,
}

impl Allowance {
    pub fn time(&self, limit: Duration) -> Duration {
        limit.mul_f64(self.time_factor.unwrap_or(1.0)) + self.extra_time.0
    }

    pub fn memory(&self, limit: ByteSize) -> ByteSize {
        limit.times(self.memory_factor.unwrap_or(1.0)) + self.extra_memory.0
    }

    fn is_sensible(&self) -> bool {
        let mut factors = self.time_factor.iter().chain(&self.memory_factor);
        factors.all(|factor| (0.01..=100.0).contains(factor))
    }
}

impl Config {
    pub fn comparison(&self) -> Stated {
        Stated { mode: self.compare, tolerance: self.tolerance, ignore_case: self.ignore_case }
    }

    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Config> =
            LazyLock::new(|| toml::from_str(DEFAULTS).expect("the built-in config.toml is valid"));
        &BUILT_IN
    }

    /// The file in the current folder, else the one in the user's config folder.
    pub fn find() -> Option<PathBuf> {
        let personal = dirs::config_dir().map(|folder| folder.join("judge").join(FILE_NAME));
        [PathBuf::from(FILE_NAME)].into_iter().chain(personal).find(|path| path.is_file())
    }

    /// With no `path`, the defaults.
    pub fn load(path: Option<&Path>) -> Result<Self, Box<Finding>> {
        let bad = |(line, message): (Option<u64>, String)| {
            let finding = FindingCode::BadConfig.at(path.unwrap_or(FILE_NAME.as_ref()), message);
            Box::new(finding.at_line(line))
        };
        let Some(path) = path else { return Ok(Self::built_in().clone()) };
        let written =
            text::read_settings(path).map_err(|cause| Finding::unreadable(path, cause))?;
        // Read alone first, as only then does a mistake have a line number.
        let own: Self = text::parse_toml(&written).map_err(bad)?;
        let mut table: Table = text::parse_toml(DEFAULTS).map_err(bad)?;
        overlay(&mut table, text::parse_toml(&written).map_err(bad)?);
        let mut config: Self = table.try_into().map_err(|error| bad((None, error.to_string())))?;

        config.prefer_extensions_of(&own);
        let defaults = &Self::built_in().languages;
        for (id, language) in &mut config.languages {
            language.has_own_compile =
                defaults.get(id).is_none_or(|it| it.compile.0 != language.compile.0);
            language.has_own_run = defaults
                .get(id)
                .is_none_or(|it| it.run.0 != language.run.0 || it.env != language.env);
        }
        let whole = std::path::absolute(path).map_err(|cause| Finding::unreadable(path, cause))?;
        let folder = whole.parent().unwrap_or(&whole);
        let resolved = |path: &Path| match (path.strip_prefix("~"), dirs::home_dir()) {
            (Ok(below), Some(home)) => home.join(below),
            _ => folder.join(path),
        };
        let frameworks = config.frameworks.values_mut().flat_map(|it| &mut it.paths);
        for readable in config.readable.iter_mut().chain(frameworks) {
            *readable = resolved(readable);
        }
        for language in config.languages.values_mut() {
            let flags = &language.flags.0;
            let named = flags.iter().enumerate().filter_map(|(at, flag)| {
                match flag.strip_prefix("-I")? {
                    "" => flags.get(at + 1).map(String::as_str),
                    joined => Some(joined),
                }
            });
            language.include_folders = named.map(|it| resolved(it.as_ref())).collect();
        }
        config.check().map_err(|message| bad((None, message)))?;
        Ok(config)
    }

    /// An extension that the user gives to a language is taken from its built-in owner.
    fn prefer_extensions_of(&mut self, own: &Self) {
        let owners = |extension: &String| {
            let is_same = |written: &String| written.trim_start_matches('.') == extension;
            let claims = own.languages.iter().filter(|(_, own)| own.extensions.iter().any(is_same));
            claims.map(|(id, _)| id).collect::<Vec<_>>()
        };
        for (id, language) in &mut self.languages {
            for extension in &mut language.extensions {
                *extension = extension.trim_start_matches('.').to_owned();
            }
            language.extensions.retain(|ext| owners(ext).is_empty() || owners(ext).contains(&id));
            if language.name.is_empty() {
                language.name.clone_from(id);
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        if self.process_limit == 0 {
            return Err("process_limit must be at least 1".to_owned());
        }
        self.comparison().rule().map_err(|error| error.to_string())?;
        let mut owners = BTreeMap::new();
        for (id, language) in &self.languages {
            if language.run.0.is_empty() {
                return Err(format!("languages.{id} has no `run` command"));
            }
            // Otherwise every submission would be graded by what some other program does.
            if !language.run.0.iter().any(|word| PROGRAM_PLACES.iter().any(|it| word.contains(it)))
            {
                return Err(format!(
                    "the `run` command of languages.{id} never names the program: it needs one of {}",
                    PROGRAM_PLACES.join(", ")
                ));
            }
            if let Some(base) =
                language.variant_of.as_ref().filter(|b| !self.languages.contains_key(*b))
            {
                return Err(format!(
                    "languages.{id} is a variant of `{base}`, which is no language"
                ));
            }
            if let Some(name) = language.syntax.as_ref().filter(|it| !self.syntax.contains_key(*it))
            {
                let known = self.syntax.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                return Err(format!(
                    "languages.{id} has the syntax `{name}`, which is none of {known}"
                ));
            }
            for extension in &language.extensions {
                if let Some(other) = owners.insert(extension, id).filter(|other| *other != id) {
                    return Err(format!("languages {other} and {id} both claim .{extension}"));
                }
            }
        }
        for (table, allowances) in &self.allowances {
            for (id, allowance) in allowances {
                if !self.languages.contains_key(id) {
                    return Err(format!("allowances.{table} names `{id}`, which is no language"));
                }
                if !allowance.is_sensible() {
                    return Err(format!(
                        "allowances.{table}.{id} has a factor outside 0.01 to 100"
                    ));
                }
            }
        }
        Ok(())
    }

    /// For text that is not UTF-8: the one that a flag names, else this file's.
    pub fn encoding(&self, flag: Option<&str>) -> Result<&'static encoding_rs::Encoding, String> {
        let Some(label) = flag.or(self.encoding.as_deref()) else { return Ok(encoding_rs::UTF_8) };
        text::encoding(label).ok_or_else(|| {
            format!(
                "there is no encoding `{label}`; try euc-kr, gbk, big5, shift_jis or windows-1252"
            )
        })
    }

    /// The language that a file's extension selects. `.C` is C++, and `.CPP` is too.
    pub fn language_of(&self, file: &Path) -> Option<&str> {
        let extension = file.extension()?.to_str()?;
        [extension.to_owned(), extension.to_lowercase()].iter().find_map(|extension| {
            let mut languages = self.languages.iter();
            languages.find(|(_, it)| it.extensions.contains(extension)).map(|(id, _)| id.as_str())
        })
    }

    /// The table that the language names, else that of its id, of its base language or of the
    /// built-in language whose extension it took, else the default one.
    pub fn syntax_of_language(&self, id: &str) -> &Syntax {
        let own = |id: &str| {
            self.syntax
                .get(self.languages.get(id).and_then(|it| it.syntax.as_deref()).unwrap_or(id))
        };
        let by_extension = || {
            let mut extensions = self.languages.get(id)?.extensions.iter();
            extensions.find_map(|it| own(Self::built_in().language_of(format!("a.{it}").as_ref())?))
        };
        own(id)
            .or_else(|| own(self.family(id)))
            .or_else(by_extension)
            .unwrap_or(&self.syntax["default"])
    }

    pub fn syntax_of(&self, file: &Path) -> &Syntax {
        let id = self.language_of(file).or(is_header(file).then_some("cpp"));
        self.syntax_of_language(id.unwrap_or_default())
    }

    /// The language whose files `id` runs: itself, unless it is a variant.
    pub fn family<'a>(&'a self, id: &'a str) -> &'a str {
        self.languages.get(id).and_then(|language| language.variant_of.as_deref()).unwrap_or(id)
    }
}

/// Whether a file is a C or C++ header, which is built with a program but not compiled itself.
pub fn is_header(file: &Path) -> bool {
    let is_known =
        |own: &OsStr| ["h", "hh", "hpp", "hxx"].iter().any(|it| own.eq_ignore_ascii_case(it));
    file.extension().is_some_and(is_known)
}

fn overlay(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(over)) => overlay(base, over),
            (Some(Value::Table(framework)), paths) if framework.contains_key("paths") => {
                framework.insert("paths".into(), paths);
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
