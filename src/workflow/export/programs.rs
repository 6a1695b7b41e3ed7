//! A problem's programs as files that build elsewhere, and the scripts that build and start them.

use std::path::Path;

use anyhow::{Context, bail};

use super::Export;
use super::contents::portable_path;
use crate::base::text;
use crate::compile::sources::{SourceFile, Sources};
use crate::language::config::{Language, Words};
use crate::language::lexer::{Kind, Outline, tokens};
use crate::problem::{Source, is_header};

/// What a runtime may use, within the memory that the package asks for its validator.
const LIMITS: [(&str, &str); 3] =
    [("{memory_mb}", "1024"), ("{stack_mb}", "256"), ("{stack_kb}", "8000")];

impl Export<'_> {
    /// With the headers that it includes from anywhere in its repository, and no others.
    pub(super) fn sources(&self, source: &Source) -> anyhow::Result<Sources> {
        let name = self.package.name_of(source);
        let Source::Code(code) = source else {
            bail!("{name} is built into this judge; give the problem a source in its place");
        };
        if text::is_machine_code(&code.path) {
            bail!("{name} is a compiled program; give the problem its source");
        }
        let mut sources = self.engine.read_sources(code).with_context(|| name)?;
        let is_used = |file: &SourceFile| {
            let name = text::file_name(&file.name);
            let mut others = sources.files.iter().filter(|it| it.name != file.name);
            !(file.is_supplied && is_header(&file.name)) || others.any(|it| holds(&it.bytes, &name))
        };
        let mut used = Vec::from_iter(sources.files.iter().map(is_used)).into_iter();
        sources.files.retain(|_| used.next() == Some(true));
        Ok(sources)
    }

    /// The class that starts a program for the JVM, with its package.
    pub(super) fn main_class(&self, sources: &Sources) -> Option<String> {
        let main = sources.main()?;
        let (code, syntax) = (text::utf8(&main.bytes), self.config.syntax_of(&main.name));
        let class = if main.name.extension()? == "kt" {
            let stem = main.name.file_stem()?.to_str()?;
            format!("{}{}Kt", stem.get(..1)?.to_uppercase(), stem.get(1..)?)
        } else {
            let code = Vec::from_iter(tokens(&code, syntax).filter(|it| it.kind != Kind::Comment));
            let (mut depth, mut class) = (0, None);
            let has_main = code.windows(2).any(|pair| {
                match pair[0].text {
                    "{" => depth += 1,
                    "}" => depth -= 1,
                    "class" | "enum" | "interface" | "record" if depth == 0 => {
                        class = Some(pair[1].text);
                    }
                    _ => {}
                }
                depth == 1 && [pair[0].text, pair[1].text] == ["void", "main"]
            });
            class.filter(|_| has_main)?.to_owned()
        };
        let package = Outline::of(&code, syntax).package;
        Some(package.map_or(class.clone(), |package| format!("{package}.{class}")))
    }

    /// Adds a checker, interactor or validator to `folder`, with a script `start-ROLE` that runs it.
    /// Gives the commands that build it. DOMjudge flattens the folder, so they also lay it out.
    pub(super) fn add_tool(
        &mut self,
        folder: &str,
        role: &str,
        source: &Source,
    ) -> anyhow::Result<String> {
        let sources = self.sources(source)?;
        self.engine.required_tool(role, source)?;
        let mut build = format!("mkdir -p {role}\n");
        for file in &sources.files {
            let flat = portable_path(&file.name).replace('/', "-");
            let path = self.contents.free_path(folder, &format!("{role}-{flat}"), "");
            let place = Path::new(role).join(&file.name);
            if let Some(inner) = place.parent().filter(|it| *it != Path::new(role)) {
                build += &line(["mkdir", "-p", &inner.to_string_lossy()]);
            }
            build += &line(["cp", &text::file_name(path.as_ref()), &place.to_string_lossy()]);
            self.contents.add(path, file.bytes.clone());
        }
        let (compile, start) = match &sources.language {
            Some(id) => self.commands(&self.config.languages[id], &sources, source)?,
            None => {
                let scripts = "for it in build run; do [ ! -f $it ] || chmod +x $it; done\n";
                (format!("{scripts}[ ! -f build ] || ./build\n"), "exec ./run".to_owned())
            }
        };
        if !matches!(sources.language.as_deref(), None | Some("c" | "cpp" | "python")) {
            let language = sources.language.iter().map(|id| &self.config.languages[id].name);
            self.remarks.note(format!(
                "the {role} is in {}, and the format promises only C, C++ and Python, so see that \
                 the contest's machines have it",
                text::list(language)
            ));
        }
        let start = format!("cd \"${{0%/*}}/{role}\" || exit 127\n{start} \"$@\"\n");
        self.contents.add_script(format!("{folder}/start-{role}"), &start);
        Ok(if compile.is_empty() { build } else { format!("{build}(\ncd {role}\n{compile})\n") })
    }

    /// Those of `config.toml`, for a shell in the program's folder: to build it, and to start it.
    fn commands(
        &self,
        language: &Language,
        sources: &Sources,
        source: &Source,
    ) -> anyhow::Result<(String, String)> {
        let in_folder = |file: &SourceFile| format!("./{}", file.name.display());
        let file = sources.main().map(in_folder).unwrap_or_default();
        let started = match language.starts_class() {
            true => self.main_class(sources).with_context(|| {
                format!("no top-level class of {} has a `main`", self.package.name_of(source))
            })?,
            false => file.clone(),
        };
        let filled =
            |word: &str| LIMITS.iter().fold(word.to_owned(), |it, (a, b)| it.replace(a, b));
        let command = |words: &[&Words], main: &str| {
            let words = words.iter().flat_map(|it| &it.0).flat_map(|word| match word.as_str() {
                "{sources}" => sources.compiled().map(in_folder).collect(),
                "{class}" => vec![main.to_owned()],
                _ => vec![filled(word).replace("{build}", ".").replace("{main}", main)],
            });
            line(Vec::from_iter(words).iter().map(String::as_str))
        };
        let variable = |(name, value): (&String, &String)| {
            format!("export {name}={}", line([filled(value).as_str()]))
        };
        let env: String = language.env.iter().map(variable).collect();
        // An interpreter may be missing where validators are built, and would only check the syntax.
        let is_compiled = language.run.0.iter().any(|it| it.contains("{build}"));
        let compile = match is_compiled && !language.compile.0.is_empty() {
            true => {
                let compile = command(&[&language.compile, &language.flags], &file);
                format!("export HOME=\"${{HOME:-$PWD}}\"\n{env}{compile}")
            }
            false => String::new(),
        };
        Ok((compile, format!("{env}exec {}", command(&[&language.run], &started).trim_end())))
    }
}

/// A command for the shell, in which every word stays one word.
fn line<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-./:=_,".contains(c);
    let quoted =
        words.into_iter().map(|word| match !word.is_empty() && word.chars().all(is_plain) {
            true => word.to_owned(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        });
    Vec::from_iter(quoted).join(" ") + "\n"
}

pub fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}
