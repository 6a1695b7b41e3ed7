//! What can be decided without running anything: the chosen tests, the limits and the comparison.
//! A flag beats the package, which beats `config.toml`, and each changes only what it names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::TestLimits;
use crate::base::failure::Blame;
use crate::base::finding::{Finding, FindingCode};
use crate::base::message::Note;
use crate::base::text;
use crate::base::units::ByteSize;
use crate::compare::{self, Rule, RuleError, Stated};
use crate::engine::scoring::Tree;
use crate::language::config::{Allowance, Config};
use crate::problem::{self, Data, Origin, Package, Test, TestPattern};

const LINE_TIME: Duration = Duration::from_secs(30);
const LINE_MEMORY: ByteSize = ByteSize::mib(2048);
const LINE_PROCESSES: u32 = 256;

/// What the flags say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<ByteSize>,
    pub output_limit: Option<ByteSize>,
    pub comparison: Stated,
}

#[derive(Clone)]
pub struct Resolved {
    pub package: Arc<Package>,
    /// Indices of the package's tests that the filter lets through.
    pub chosen: Vec<usize>,
    pub limits: TestLimits,
    /// For a shell line, which often has to build the program first.
    pub(super) line_limits: TestLimits,
    /// Nothing states a time limit, so it is to follow from the solutions' times.
    pub infers_time_limit: bool,
    /// The usual time limit grows with the time that the reference takes.
    pub allows_for_reference: bool,
    /// The package's own, and what is wrong with the settings or the filter.
    pub findings: Vec<Finding>,
    /// Indices of the tests whose answers cannot serve under their comparison.
    pub(super) bad_answers: BTreeSet<usize>,
    /// Remarks for every result.
    pub(super) notes: Vec<Note>,
    /// By language, with each variant given its family's.
    pub(super) allowances: BTreeMap<String, Allowance>,
    /// As `config.toml`, the package and the flags state it.
    comparison: [Stated; 3],
}

impl Resolved {
    pub fn new(
        config: &Config,
        package: &Arc<Package>,
        flags: Overrides,
        filter: &[TestPattern],
    ) -> Self {
        let time = flags.time_limit.or(package.limits.time);
        let limits = TestLimits {
            time: time.unwrap_or(config.time_limit.0),
            memory: flags.memory_limit.or(package.limits.memory).unwrap_or(config.memory_limit.0),
            output: flags
                .output_limit
                .or(package.limits.output)
                .or(config.output_limit.map(|it| it.0)),
            processes: config.process_limit,
        };
        let line_limits = TestLimits {
            time: time.unwrap_or(limits.time.max(LINE_TIME)),
            memory: flags
                .memory_limit
                .or(package.limits.memory)
                .unwrap_or(limits.memory.max(LINE_MEMORY)),
            processes: limits.processes.max(LINE_PROCESSES),
            ..limits
        };
        let mut resolved = Self {
            package: Arc::clone(package),
            chosen: (0..package.tests.len()).collect(),
            limits,
            line_limits,
            infers_time_limit: time.is_none() && package.limits.time_rule.is_some(),
            allows_for_reference: false,
            findings: package.findings.clone(),
            bad_answers: BTreeSet::new(),
            notes: Vec::new(),
            allowances: BTreeMap::new(),
            comparison: [config.comparison(), package.checking.comparison, flags.comparison],
        };
        if let Some(error) = package.tests.iter().find_map(|test| resolved.rule(test).err()) {
            let finding = FindingCode::BadSettings.at(&package.root, error.to_string());
            resolved.report(finding.hint("Leave out that flag, or add --compare."));
        }
        resolved.check_assignment(config);
        resolved.find_allowances(config);
        resolved.apply_filter(filter);
        for index in resolved.chosen.clone() {
            let answer = &package.tests[index].answer;
            if answer.origin.is_by_hand() {
                resolved.check_answer(index, package.data(answer));
            }
            for other in &package.tests[index].other_answers {
                resolved.check_answer(index, Data::Bytes(other.as_bytes()));
            }
        }
        resolved
    }

    pub fn is_sound(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }

    /// How a test is compared when there is no checker.
    pub fn rule(&self, test: &Test) -> Result<Rule, RuleError> {
        let [config, problem, flags] = self.comparison;
        match self.package.has_checker() {
            true => Stated::default().rule(),
            false => Rule::resolve(config, test.rule, test.comparison.over(problem), flags),
        }
    }

    pub(super) fn report(&mut self, finding: Finding) {
        self.findings.push(self.package.locate(finding));
    }

    /// A file that cannot be read is left for the run to report.
    pub(super) fn check_answer(&mut self, index: usize, answer: Data) {
        let test = &self.package.tests[index];
        let Some(rule) = self.rule(test).ok().filter(Rule::is_lenient) else { return };
        if let Ok(mut answer) = answer.open()
            && let Err(failure) = compare::check_answer(&rule, &mut answer)
            && failure.blame == Blame::Problem
        {
            let is_in_table = matches!(test.answer.origin, Origin::Stated(_));
            let place = if is_in_table { format!("test {}: ", test.name) } else { String::new() };
            let finding =
                FindingCode::BadAnswer.at(&test.answer.path, place + &failure.message.text);
            self.report(
                finding
                    .hint(String::from_iter(failure.message.hints.into_iter().map(|it| it.text))),
            );
            self.bad_answers.insert(index);
        }
    }

    fn check_assignment(&mut self, config: &Config) {
        let package = Arc::clone(&self.package);
        let has_maximum = |tree: Tree| tree.scale().is_usual() && tree.best() > 0.0;
        let is_unscalable = package.worth.points > Some(0.0)
            && self.is_sound()
            && !has_maximum(Tree::of(&package, &self.chosen));
        let unscalable = is_unscalable.then(|| {
            "`points` needs a highest score to scale, and this problem has none".to_owned()
        });
        for message in
            package.building.rules.check_languages(config).err().into_iter().chain(unscalable)
        {
            self.report(FindingCode::BadSettings.at(&package.root.join("problem.toml"), message));
        }
    }

    fn find_allowances(&mut self, config: &Config) {
        let Some(name) = &self.package.limits.allowances else { return };
        let Some(table) = config.allowances.get(name) else {
            let message =
                format!("problem.toml names the allowances `{name}`, which config.toml lacks");
            let hint = format!("It has {}.", text::list(config.allowances.keys()));
            return self
                .report(FindingCode::BadSettings.at(&self.package.root, message).hint(hint));
        };
        let of = |id: &String| Some((id.clone(), *table.get(id).or(table.get(config.family(id)))?));
        self.allowances = config.languages.keys().filter_map(of).collect();
    }

    pub(super) fn keep_tests_of(&mut self, owner: &str) {
        let (package, before) = (Arc::clone(&self.package), self.chosen.len());
        let is_its = |name: &str| {
            problem::owner_of_test(name).is_some_and(|it| text::folded(it) == text::folded(owner))
        };
        self.chosen.retain(|&test| is_its(&package.tests[test].name));
        self.forget_unchosen_tests(is_its);
        if self.chosen.is_empty() && before > 0 {
            self.report(
                FindingCode::EmptyFilter
                    .at(&package.root, format!("--test matches no test of {owner}")),
            );
        }
        self.notes.push(Note::for_staff(format!("only the tests named after {owner} were run")));
    }

    /// What is wrong with a test that will not be run stands in nobody's way.
    fn forget_unchosen_tests(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let package = &self.package;
        let files = self
            .chosen
            .iter()
            .flat_map(|&it| [&package.tests[it].input.path, &package.tests[it].answer.path]);
        let chosen: BTreeSet<_> = files.collect();
        self.findings.retain(|finding| {
            let path = package.root.join(&finding.path);
            let is_about_one_test = matches!(
                finding.code,
                FindingCode::MissingAnswer | FindingCode::MissingInput | FindingCode::AmbiguousTest
            );
            !is_about_one_test
                || !package.is_plain() && finding.code != FindingCode::MissingAnswer
                || chosen.contains(&path)
                || is_wanted(&text::file_name(&path.with_extension("")))
        });
    }

    fn apply_filter(&mut self, filter: &[TestPattern]) {
        let package = Arc::clone(&self.package);
        if filter.is_empty() || package.tests.is_empty() {
            return;
        }
        self.chosen.retain(|&test| filter.iter().any(|it| package.tests[test].is_matched_by(it)));
        self.forget_unchosen_tests(|stem| filter.iter().any(|it| it.matches(stem)));
        let (chosen, all) = (self.chosen.len(), package.tests.len());
        if chosen == 0 {
            let filter = text::list(filter.iter().map(TestPattern::as_str));
            let names = text::list(package.tests.iter().map(|test| &test.name));
            let finding = FindingCode::EmptyFilter
                .at(&package.root, format!("--test {filter} matches no test"));
            self.report(finding.hint(format!("Its tests are {names}.")));
        } else if chosen < all {
            self.notes.push(Note::for_staff(format!("--test chose {chosen} of {all} tests")));
        }
    }
}
