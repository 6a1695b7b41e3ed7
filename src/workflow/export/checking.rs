//! The package's output validator: the default one, our comparison, or an adapter around a checker.

use super::programs::holds;
use super::{Export, Spec};
use crate::base::text;
use crate::compare::{Mode, Stated};
use crate::engine::Case;
use crate::problem::{Checker, Origin, PointScale, Protocol};

const ADAPTER: &str = include_str!("adapter.c");
const COMPARISON: &str = include_str!("compare.c");
const SETTINGS_PLACE: &str = "// @SETTINGS@";
/// A runtime that cannot start the program says these, and exits as a testlib checker rejects.
const FAILED_STARTS: [&str; 4] = [
    "SyntaxError: ",
    "Error occurred during initialization of VM",
    "Error: Could not ",
    "Error: LinkageError ",
];
/// How a checker's source shows that it gives a part of a test's worth.
const SIGNS_OF_POINTS: [&str; 6] =
    ["quitp", "_pc(", "partially correct", "translate:partial", "score.txt", "score_multiplier"];

pub enum Checking {
    /// With its flags.
    Default(Vec<&'static str>),
    Comparison,
    Adapter {
        protocol: Protocol,
        gives_points: bool,
    },
}

impl Export<'_> {
    pub(super) fn add_output_validator(&mut self) -> anyhow::Result<Checking> {
        let checking = &self.package.checking;
        let interactor = checking.interactor.iter().map(|it| ("interactor", it));
        let programs =
            Vec::from_iter(interactor.chain(checking.checkers.iter().map(|it| ("checker", it))));
        if self.cases.iter().any(|it| !it.test.other_answers.is_empty()) {
            self.remarks
                .refuse("a list as `output` in [[tests]]: the format has one answer a test");
        }
        if let Some(case) = self.cases.iter().find(|it| it.test.answer.origin == Origin::Unchecked)
        {
            self.remarks.refuse(format!("test {} has no `output` to judge by", case.test.name));
        }
        if programs.is_empty() { self.add_comparison() } else { self.add_adapter(&programs) }
    }

    fn validator_folder(&self, name: &str) -> String {
        match self.spec {
            Spec::Legacy => format!("output_validators/{name}"),
            Spec::Current => "output_validator".to_owned(),
        }
    }

    fn add_adapter(&mut self, programs: &[(&str, &Checker)]) -> anyhow::Result<Checking> {
        let (folder, protocol) = (self.validator_folder("adapter"), programs[0].1.protocol);
        let (name, full_marks) = match protocol {
            Protocol::Testlib(PointScale::Percent) => ("TESTLIB", 100),
            Protocol::Testlib(PointScale::Unstated | PointScale::Fraction) => ("TESTLIB", 1),
            Protocol::Testlib(PointScale::Absolute | PointScale::Unbounded) => ("TESTLIB", 0),
            Protocol::Icpc { .. } => ("ICPC", 0),
            Protocol::Cms => ("CMS", 1),
            Protocol::Score => anyhow::bail!(
                "`protocol = \"score\"`: the format has no protocol for a scorer; write it as an \
                 `icpc` checker"
            ),
            Protocol::Cph => anyhow::bail!("a checker for cph: name a `checker` in problem.toml"),
        };
        let mut gives_points =
            matches!(protocol, Protocol::Testlib(scale) if scale != PointScale::Unstated);
        let mut build = "set -e\ncc -O2 -o run adapter.c\n".to_owned();
        for (role, program) in programs {
            build += &self.add_tool(&folder, role, &program.source)?;
            let sources = self.sources(&program.source)?;
            let mut own = sources.files.iter().filter(|it| !it.name.ends_with("testlib.h"));
            gives_points |= own.any(|file| {
                !file.is_supplied && SIGNS_OF_POINTS.iter().any(|it| holds(&file.bytes, it))
            });
        }
        let signs = self.config.languages.values().filter_map(|it| it.crash.as_deref());
        let signs = std::collections::BTreeSet::from_iter(signs.chain(FAILED_STARTS));
        let signs: String = signs.iter().map(|it| format!("    {it:?},\n")).collect();
        let has = |role| programs.iter().any(|it| it.0 == role);
        let settings = format!(
            "#define PROTOCOL {name}\n#define HAS_INTERACTOR {}\n#define HAS_CHECKER {}\n\
             // Of testlib's `points`; 0 if each group says.\n#define FULL_MARKS {full_marks}\n\
             static const char *CRASH_SIGNS[] = {{\n{signs}    NULL,\n}};",
            has("interactor"),
            has("checker"),
        );
        self.contents
            .add(format!("{folder}/adapter.c"), ADAPTER.replace(SETTINGS_PLACE, &settings));
        self.contents.add_script(format!("{folder}/build"), &build);
        Ok(Checking::Adapter { protocol, gives_points })
    }

    fn add_comparison(&mut self) -> anyhow::Result<Checking> {
        let rule = self.cases.first().map(|it| it.rule).unwrap_or_default();
        if let Some(other) = self.cases.iter().find(|it| it.rule != rule) {
            self.remarks.refuse(format!(
                "`compare`, `tolerance` or `ignore_case` in [[tests]]: test {} is compared in \
                 another way than test {}, and contest systems have one way for a problem",
                other.test.name, self.cases[0].test.name
            ));
        }
        let Stated { tolerance, ignore_case, .. } = rule.nearest_stated().0;
        let ignores_case = ignore_case == Some(true);
        let has_other_letters = |case: &&Case| {
            let answer = case.answer.start(2 * case.answer.size().as_bytes() as usize);
            let has_case = |c: char| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase());
            text::utf8(&answer).contains(has_case)
        };
        if let Some(case) = self.cases.iter().filter(|_| ignores_case).find(has_other_letters) {
            self.remarks.refuse(format!(
                "`ignore_case`: the format knows the case of A to Z only, and the answer of test {} \
                 has other letters",
                case.test.name
            ));
        }
        let (mode, is_usual) = match rule.mode() {
            Mode::Tokens => ("TOKENS", true),
            Mode::Exact => ("EXACT", true),
            Mode::Lines => ("LINES", false),
            Mode::Unordered => ("UNORDERED", false),
            mode @ (Mode::Numbers | Mode::Contains | Mode::Regex) => {
                self.remarks.refuse(format!(
                    "`compare = \"{mode}\"`: the format judges a whole output; use `lines`, \
                     `tokens` or a checker"
                ));
                return Ok(Checking::Comparison);
            }
        };
        let flags = [
            ("case_sensitive", !ignores_case),
            ("space_change_sensitive", rule.mode() != Mode::Tokens),
        ];
        let flags = Vec::from_iter(flags.iter().filter(|it| it.1).map(|it| it.0));
        // The default validator lets two integers differ, and DOMjudge reads no flags of 2025-09.
        if is_usual && tolerance.is_none() && (self.spec == Spec::Legacy || flags.is_empty()) {
            return Ok(Checking::Default(flags));
        }
        if self.spec == Spec::Current && !flags.is_empty() {
            // BAPCtools would otherwise expect an answer in other spacing or case to be accepted.
            let settings = [("output_validator_args", format!("[{}]", flags.join(", ")))];
            self.contents.add_yaml("data/valid_output/test_group.yaml", &settings);
        }
        let tolerance = tolerance.map_or("-1".to_owned(), |it| format!("strtold(\"{it}\", NULL)"));
        let settings = format!(
            "#define MODE {mode}\n#define IGNORES_CASE {ignores_case}\n#define TOLERANCE {tolerance}"
        );
        let path = format!("{}/compare.c", self.validator_folder("compare"));
        self.contents.add(path, COMPARISON.replace(SETTINGS_PLACE, &settings));
        Ok(Checking::Comparison)
    }
}
