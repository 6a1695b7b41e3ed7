//! `problem.yaml`, and the graders that are built with each submission.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::checking::Checking;
use super::contents::{portable_path, quoted, quoted_list};
use super::groups::Group;
use super::{Export, Spec};
use crate::base::text;
use crate::base::units::{ByteSize, show_time};
use crate::engine::DEFAULT_OUTPUT_LIMIT;
use crate::language::lexer::Outline;
use crate::problem::is_header;

const USUAL_CODE_LIMIT: ByteSize = ByteSize::kib(128);
const USUAL_VALIDATION_SECONDS: f64 = 60.0;
/// The ids of `config.toml`, and the format's codes for them.
const LANGUAGES: &str = "c cpp csharp go java javascript kotlin python2 rust python=python3 \
    pypy=python3 shell=bash";

impl Export<'_> {
    /// `titles` is by the code of each statement's language.
    pub(super) fn add_manifest(
        &mut self,
        titles: &BTreeMap<String, String>,
        checking: &Checking,
        groups: Option<&[Group]>,
        largest_solution: ByteSize,
    ) {
        let own = &self.package.checking;
        let title = titles.get("en").or(titles.values().next()).map_or("", String::as_str);
        let kind = if groups.is_some() { "scoring" } else { "pass-fail" };
        let mut keys = Vec::new();
        if self.spec == Spec::Legacy {
            keys.extend([("type", kind.to_owned()), ("name", quoted(title))]);
            let gives_scores = groups.is_some_and(|it| it.iter().any(|it| it.is_partial));
            let words = [
                ("custom", true),
                ("interactive", own.interactor.is_some()),
                ("score", gives_scores),
            ];
            let words = Vec::from_iter(words.iter().filter(|it| it.1).map(|it| it.0));
            if words.len() == 3 {
                self.remarks
                    .note("DOMjudge cannot import an interactor that may give partial scores");
            }
            keys.push(match checking {
                Checking::Default(flags) if flags.is_empty() => ("validation", "default".into()),
                Checking::Default(flags) => ("validator_flags", flags.join(" ")),
                Checking::Comparison | Checking::Adapter { .. } => ("validation", words.join(" ")),
            });
            keys.extend(groups.map(|_| ("grading", "\n  show_test_data_groups: true".into())));
        } else {
            let kinds = [
                ("scoring", groups.is_some()),
                ("interactive", own.interactor.is_some()),
                ("multi-pass", own.most_passes.is_some()),
            ];
            // DOMjudge reads only a single word here.
            let kinds = match Vec::from_iter(kinds.iter().filter(|it| it.1).map(|it| it.0))[..] {
                [] => kind.to_owned(),
                [only] => only.to_owned(),
                ref several => format!("[{}]", several.join(", ")),
            };
            let names =
                titles.iter().map(|(code, it)| format!("\n  {}: {}", quoted(code), quoted(it)));
            keys.extend([
                ("problem_format_version", "2025-09".into()),
                ("type", kinds),
                ("name", names.collect()),
            ]);
            keys.extend(self.languages().map(|it| ("languages", quoted_list(&it))));
            // The judge lets a program write in its folder.
            keys.push(("allow_file_writing", "true".into()));
        }
        keys.push((
            "uuid",
            uuid(&text::file_name(&crate::base::paths::destination(self.package.home())), title),
        ));
        let limits = self.limits(matches!(checking, Checking::Adapter { .. }), largest_solution);
        keys.push(("limits", limits.iter().map(|(key, it)| format!("\n  {key}: {it}")).collect()));
        self.contents.add_yaml("problem.yaml", &keys);
    }

    fn limits(
        &mut self,
        has_adapter: bool,
        largest_solution: ByteSize,
    ) -> Vec<(&'static str, String)> {
        let (stated, tools) = (self.problem.limits(), self.package.limits.tools);
        let seconds = stated.time.as_secs_f64();
        let mut limits = Vec::new();
        if self.spec == Spec::Legacy {
            self.contents.add(".timelimit", format!("{seconds}\n"));
            // The margins that `verify` wants around a limit, so that every label holds under the inferred one.
            limits.extend([("time_multiplier", "2".into()), ("time_safety_margin", "1.5".into())]);
            self.remarks.note(format!(
                "DOMjudge takes the time limit of {}. Kattis infers its own: twice the slowest \
                 accepted solution's time, in whole seconds",
                show_time(stated.time)
            ));
        } else {
            limits.push(("time_limit", format!("{seconds:?}")));
            limits
                .extend((seconds.fract() != 0.0).then(|| ("time_resolution", seconds.to_string())));
            // A margin that is not kept would make the stated limit an error.
            limits.push((
                "time_multipliers",
                "{ac_to_time_limit: 1.0, time_limit_to_tle: 1.0}".into(),
            ));
        }
        let in_mib = |size: ByteSize| size.as_bytes().div_ceil(ByteSize::mib(1).as_bytes());
        for (key, size) in [("memory_limit", Some(stated.memory)), ("output_limit", stated.output)]
        {
            if size.is_some_and(|it| it != ByteSize::mib(in_mib(it))) {
                self.remarks.refuse(format!("`{key}`: the format takes a whole number of MB"));
            }
        }
        let by_answers = self.cases.iter().map(|it| it.answer.size().times(2.0));
        let output =
            in_mib(stated.output.unwrap_or(by_answers.fold(DEFAULT_OUTPUT_LIMIT, Ord::max)));
        limits.extend([
            ("memory", in_mib(stated.memory).to_string()),
            ("output", output.to_string()),
        ]);
        if largest_solution > USUAL_CODE_LIMIT {
            limits.push(("code", (largest_solution.as_kib() + 1).to_string()));
        }
        if has_adapter {
            let seconds = tools.time.as_secs_f64().ceil().max(USUAL_VALIDATION_SECONDS);
            limits.extend([
                ("validation_time", seconds.to_string()),
                ("validation_memory", in_mib(tools.memory).to_string()),
                // The adapter keeps a copy of the output.
                ("validation_output", (output + 1).to_string()),
            ]);
        }
        limits.extend(
            self.package.checking.most_passes.map(|it| ("validation_passes", it.to_string())),
        );
        limits
    }

    /// `None` if any will do.
    fn languages(&mut self) -> Option<Vec<String>> {
        let mut ids = self.package.building.rules.languages.clone();
        if let Some(with_grader) = self.add_graders() {
            let takes_any = ids.is_empty();
            ids = with_grader.into_iter().filter(|it| takes_any || ids.contains(it)).collect();
        } else if ids.is_empty() {
            return None;
        }
        let mut codes = std::collections::BTreeSet::new();
        for id in &ids {
            let mut known = LANGUAGES.split(' ').map(|it| it.split_once('=').unwrap_or((it, it)));
            match known.find(|it| it.0 == id) {
                Some((_, code)) => drop(codes.insert(code.to_owned())),
                None => self
                    .remarks
                    .refuse(format!("`languages`: the format's code for `{id}` is not known")),
            }
        }
        self.remarks.note("DOMjudge reads neither `languages` nor `graders` from a package");
        Some(codes.into_iter().collect())
    }

    /// Gives the languages that have one, if there are graders.
    fn add_graders(&mut self) -> Option<Vec<String>> {
        let (package, config) = (self.package, self.config);
        let files = Vec::from_iter(package.building.includes.iter().flat_map(|it| &it.files));
        let mut languages = Vec::new();
        for (name, path) in &files {
            let code = text::read_settings(path).unwrap_or_default();
            let included = Outline::of(&code, config.syntax_of_language("cpp")).included;
            let is_grader = |name: &String| files.iter().any(|it| text::file_name(&it.0) == *name);
            let language = config.language_of(name).filter(|_| !is_header(name));
            if !(is_header(name) || matches!(language, Some("c" | "cpp")))
                || !included.iter().all(is_grader)
                || name.to_str() != Some(&portable_path(name))
            {
                self.remarks.refuse(format!(
                    "`graders`: the format does not rename a submission, so it takes only graders in \
                     C and C++ that are linked with it, and {} is not one",
                    name.display()
                ));
            }
            languages.extend(language.map(str::to_owned));
        }
        for id in &languages {
            let suits = |name| is_header(name) || config.language_of(name) == Some(id);
            for (name, path) in files.iter().filter(|it| suits(&it.0)) {
                let data = crate::problem::Data::File { path, binary: false };
                self.contents.add_data(format!("include/{id}/{}", text::file_name(name)), data, "");
            }
        }
        (!files.is_empty()).then_some(languages)
    }
}

/// From the names alone, so that a contest system knows the problem again when its tests change.
fn uuid(name: &str, title: &str) -> String {
    let hash = Sha256::digest(format!("judge export\n{name}\n{title}"));
    let mut bytes = hash[..16].to_vec();
    // Version 8, which is for any method of one's own, in the usual variant.
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x80, bytes[8] & 0x3f | 0x80);
    let hex: String = bytes.iter().map(|it| format!("{it:02x}")).collect();
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
