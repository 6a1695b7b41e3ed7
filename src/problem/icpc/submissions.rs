//! The example submissions, and what their folders, `submissions.yaml` and comments promise.

use std::collections::BTreeSet;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use super::comments::{self, Comments};
use super::groups;
use super::manifest::Manifest;
use crate::base::finding::{Finding, FindingCode};
use crate::base::text;
use crate::base::verdict::Verdict::{self, Ac, Mle, Ole, Pe, Re, Tle, Wa};
use crate::language::config::Config;
use crate::problem::loader::{self, Loaded};
use crate::problem::test::with_folders;
use crate::problem::yaml::Node;
use crate::problem::{Code, Expectation, Package, Scoring, Solution, Source, TimeBound};

/// The format knows four verdicts; each stands for these of ours.
pub const AC: &[Verdict] = &[Ac];
pub const WA: &[Verdict] = &[Wa, Pe];
pub const TLE: &[Verdict] = &[Tle];
pub const RTE: &[Verdict] = &[Re, Mle, Ole];

const STANDARD_FOLDERS: &[&str] =
    &["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];
const RULE_KEYS: &str = "permitted required score message use_for_time_limit";
const PROGRAM_KEYS: &str = "language entrypoint authors model_solution";

#[derive(Clone, Default)]
struct Rule {
    expectation: Expectation,
    timing: Timing,
}

/// `use_for_time_limit`
#[derive(Clone, Copy, Default, PartialEq)]
enum Timing {
    #[default]
    ByVerdicts,
    Unused,
    MustFit,
    MustExceed,
}

/// An entry of `submissions.yaml`.
struct Entry<'a> {
    pattern: Pattern,
    yaml: &'a Node,
    /// Those for some tests only.
    narrow_rules: Vec<Rule>,
}

pub fn load(problem: &mut Package, manifest: &Manifest) -> Loaded<()> {
    let dir = &manifest.dir;
    let root = dir.root.join("submissions");
    let yaml = dir.find(&root, &["submissions.yaml"])?;
    let yaml = yaml.map_or_else(|| Ok(Node::empty(&root)), |path| Node::read(&path))?;
    let entries: Vec<_> =
        yaml.entries()?.iter().map(|yaml| Entry::read(problem, yaml)).collect::<Loaded<_>>()?;
    let mut submissions = Vec::new();
    for path in dir.entries(&root)?.into_iter().filter(|it| loader::is_program(it)) {
        if path.is_dir() {
            let programs = dir.entries(&path)?.into_iter().filter(|it| loader::is_program(it));
            submissions.extend(programs.map(|it| (text::file_name(&path), it)));
        } else if Config::built_in().language_of(&path).is_some() {
            submissions.push((String::new(), path));
        }
    }
    let name_of = |path: &Path| path.strip_prefix(&root).unwrap_or(path).display().to_string();
    let names: Vec<_> = submissions.iter().map(|(_, path)| name_of(path)).collect();
    problem.report_all(entries.iter().filter_map(|it| it.unless_it_matches(&names)));

    let mut models = Vec::new();
    for ((label, path), name) in submissions.iter().zip(&names) {
        let matching: Vec<_> = entries.iter().filter(|it| it.pattern.matches(name)).collect();
        let stated = |key| matching.iter().rev().find_map(|entry| entry.yaml.get(key));
        let code = match dir.code(path) {
            Ok(code) => code,
            Err(finding) => {
                problem.report(*finding);
                continue;
            }
        };
        let language = stated("language").map(Node::text).transpose()?;
        let source = Source::Code(Code {
            language: language.and_then(|code| forced_language(code, path)),
            entry: stated("entrypoint").map(Node::text).transpose()?.map(str::to_owned),
            substitutions: manifest.constants.clone(),
            ..code
        });
        let comments = Comments::read(problem, dir, path)?;
        let (base, commented) =
            with_comments(folder_rule(problem, manifest, label), label, comments);
        let rules = [rules(base, label, &matching)?, commented].concat();
        let time_bound = time_bound(&rules);
        let implied: Vec<_> = rules.iter().filter_map(Rule::implied_by_timing).collect();
        let mut expectations: Vec<_> = rules.into_iter().map(|it| it.expectation).collect();
        expectations.extend(implied);
        expectations.retain(|it| !it.asks_nothing());
        if expectations.is_empty() && matching.is_empty() {
            let finding = FindingCode::UnknownLabel.at(path, "has no label, so it goes unchecked");
            let hint = "Move it to a standard folder, or describe it in submissions.yaml.";
            problem.report(finding.hint(hint));
            continue;
        }
        if stated("model_solution").map_or(Ok(false), Node::flag)? {
            models.push(source.clone());
        }
        let label = if label.is_empty() { "by its comment".to_owned() } else { label.clone() };
        problem.programs.solutions.push(Solution { source, label, expectations, time_bound });
    }
    let accepted =
        problem.programs.solutions.iter().filter(|it| it.is_accepted()).map(|it| &it.source);
    problem.programs.reference = models.first().or(loader::most_portable(accepted)).cloned();
    Ok(())
}

/// Naming Python would keep it from running on PyPy, so its files are left to say so.
fn forced_language(code: &str, path: &Path) -> Option<String> {
    let id = super::language_id(code);
    let is_evident = id == "python" && (path.is_dir() || loader::extension(path) == "py");
    (!is_evident).then(|| id.to_owned())
}

fn folder_rule(problem: &Package, manifest: &Manifest, label: &str) -> Rule {
    let (permitted, required): (&[_], &[_]) = match (label, manifest.is_legacy) {
        ("accepted", _) => (&[AC], &[]),
        ("wrong_answer", _) => (&[AC, WA], &[WA]),
        ("time_limit_exceeded", true) => (&[AC, WA, TLE], &[TLE]),
        ("time_limit_exceeded", false) => (&[AC, TLE], &[TLE]),
        ("run_time_error", true) => (&[], &[RTE]),
        ("run_time_error", false) => (&[AC, RTE], &[RTE]),
        ("rejected", _) => (&[], &[WA, TLE, RTE]),
        ("brute_force", _) => (&[AC, TLE, RTE], &[TLE, RTE]),
        _ => (&[], &[]),
    };
    let partial_score = label == "partially_accepted";
    let is_legacy_tree = matches!(problem.worth.scoring, Scoring::Legacy(_));
    let overall = match comments::result_named(label) {
        Some(named) if !STANDARD_FOLDERS.contains(&label) => named,
        _ if partial_score && is_legacy_tree => AC,
        _ => &[],
    };
    Rule {
        expectation: Expectation {
            permitted: permitted.concat(),
            required: required.concat(),
            overall: overall.to_vec(),
            partial_score,
            ..Expectation::default()
        },
        // In the legacy format only accepted submissions must fit.
        timing: if manifest.is_legacy && label == "wrong_answer" {
            Timing::Unused
        } else {
            Timing::ByVerdicts
        },
    }
}

/// A comment's verdicts take the place of the folder's rule, unless that is a standard folder.
/// There, a comment that allows the folder's verdict says nothing new.
fn with_comments(folder: Rule, label: &str, comments: Comments) -> (Rule, Vec<Rule>) {
    let Comments { mut results, others } = comments;
    let rule = |expectation| Rule { expectation, ..Rule::default() };
    let own = comments::result_named(label).filter(|_| STANDARD_FOLDERS.contains(&label));
    let base = if own.is_some() || results.is_empty() { folder } else { Rule::default() };
    results.retain(|listed| own.is_none_or(|own| !listed.contains(&own[0])));
    let results = results.into_iter().map(|overall| Expectation { overall, ..Default::default() });
    (base, results.chain(others).map(rule).collect())
}

/// An entry named exactly like the folder replaces what it names of `base`; any other adds a rule.
fn rules(mut base: Rule, label: &str, entries: &[&Entry]) -> Loaded<Vec<Rule>> {
    let mut rules = Vec::new();
    for entry in entries {
        if entry.yaml.key() == label {
            base = base.with(entry.yaml)?;
        } else {
            rules.push(Rule::default().with(entry.yaml)?);
        }
        rules.extend(entry.narrow_rules.iter().cloned());
    }
    rules.insert(0, base);
    Ok(rules)
}

/// A submission that must exceed the limit on some tests and fit on others counts as a slow one.
fn time_bound(rules: &[Rule]) -> Option<TimeBound> {
    let is_for_all = |rule: &&Rule| rule.expectation.tests.is_none();
    let is_excused = rules.iter().filter(is_for_all).any(|rule| rule.timing == Timing::Unused);
    let timing = |rule: &Rule| {
        let Expectation { permitted, required, .. } = &rule.expectation;
        match rule.timing {
            Timing::ByVerdicts if is_excused => Timing::Unused,
            Timing::ByVerdicts if required == TLE => Timing::MustExceed,
            Timing::ByVerdicts if !permitted.is_empty() && !permitted.contains(&Tle) => {
                Timing::MustFit
            }
            stated => stated,
        }
    };
    [Timing::MustExceed, Timing::MustFit].into_iter().find_map(|wanted| {
        let scopes =
            rules.iter().filter(|it| timing(it) == wanted).map(|it| it.expectation.tests.clone());
        let tests = scopes.reduce(|a, b| Some(&a? | &b?))?;
        Some(TimeBound { must_fit: wanted == Timing::MustFit, tests })
    })
}

impl Rule {
    /// To bound the time limit from below, it must not time out; from above, it must.
    fn implied_by_timing(&self) -> Option<Expectation> {
        let (permitted, required) = match self.timing {
            Timing::MustFit => ([AC, WA, RTE].concat(), Vec::new()),
            Timing::MustExceed => (Vec::new(), TLE.to_vec()),
            Timing::ByVerdicts | Timing::Unused => return None,
        };
        let Expectation { tests, scope, .. } = self.expectation.clone();
        Some(Expectation { tests, scope, permitted, required, ..Expectation::default() })
    }

    fn with(mut self, yaml: &Node) -> Loaded<Self> {
        let verdicts = |node: &Node| {
            let choices = [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE)];
            if node.key() == "permitted" && node.items().is_empty() {
                return Err(node.bad("it permits no verdict"));
            }
            let listed = node.items().iter().map(|item| item.one_of(&choices));
            listed.collect::<Loaded<Vec<_>>>().map(|lists| lists.concat())
        };
        for node in yaml.entries()? {
            match node.key() {
                "permitted" => self.expectation.permitted = verdicts(node)?,
                "required" => self.expectation.required = verdicts(node)?,
                "score" => self.expectation.score = Some(groups::range(node)?),
                "message" => self.expectation.message = Some(node.text()?.to_owned()),
                "use_for_time_limit" => {
                    self.timing = node.one_of(&[
                        ("false", Timing::Unused),
                        ("true", Timing::ByVerdicts),
                        ("lower", Timing::MustFit),
                        ("upper", Timing::MustExceed),
                    ])?;
                }
                _ => {}
            }
        }
        Ok(self)
    }
}

impl<'a> Entry<'a> {
    fn read(problem: &mut Package, yaml: &'a Node) -> Loaded<Self> {
        let is_known =
            |key| RULE_KEYS.split(' ').chain(PROGRAM_KEYS.split(' ')).any(|it| it == key);
        let mut narrow_rules = Vec::new();
        for node in yaml.entries()?.iter().filter(|node| !is_known(node.key())) {
            let pattern = Pattern::of(node)?;
            let names = problem.tests.iter().map(|test| &test.name);
            let tests: BTreeSet<_> = names.filter(|name| pattern.matches(name)).cloned().collect();
            if tests.is_empty() || !node.is_map() {
                let why = if node.is_map() { "it matches no test" } else { "it is unknown" };
                problem.report(node.unread(why));
                continue;
            }
            problem.report_all(node.unread_keys(RULE_KEYS)?);
            let mut rule = Rule::default().with(node)?;
            if let Some(score) = rule.expectation.score.take() {
                for scored_group in scored_groups(problem, &pattern, node)? {
                    let expectation =
                        Expectation { score: Some(score), scored_group, ..Expectation::default() };
                    narrow_rules.push(Rule { expectation, ..Rule::default() });
                }
            }
            rule.expectation.tests = Some(tests);
            rule.expectation.scope = Some(node.key().to_owned());
            narrow_rules.push(rule);
        }
        Ok(Self { pattern: Pattern::of(yaml)?, yaml, narrow_rules })
    }

    /// A rule for all of a folder may well wait for its first submission.
    fn unless_it_matches(&self, names: &[String]) -> Option<Finding> {
        let folder = self.yaml.key().trim_end_matches('*').trim_end_matches('/');
        let mut usual =
            STANDARD_FOLDERS.iter().chain(&["rejected", "brute_force", "partially_accepted"]);
        let is_for_folder = usual.any(|it| *it == folder)
            || self.yaml.file.with_file_name(folder).is_dir() && !folder.contains('/');
        let has_rule = !self.narrow_rules.is_empty()
            || RULE_KEYS.split(' ').any(|key| self.yaml.get(key).is_some());
        (has_rule && !is_for_folder && !names.iter().any(|name| self.pattern.matches(name)))
            .then(|| self.yaml.unread("it matches no submission"))
    }
}

/// The groups whose score `node` speaks of; that of `secret` is the total.
fn scored_groups(problem: &Package, pattern: &Pattern, node: &Node) -> Loaded<Vec<Option<String>>> {
    if pattern.matches("secret") {
        return Ok(vec![None]);
    }
    let folders = problem.tests.iter().filter_map(|test| Some(test.name.rsplit_once('/')?.0));
    let names: BTreeSet<&str> = match &problem.worth.scoring {
        Scoring::Groups(groups, _) => groups.iter().map(|group| group.name.as_str()).collect(),
        Scoring::Legacy(_) => folders.collect(),
        Scoring::Shared(_) | Scoring::Stated => BTreeSet::new(),
    };
    let matching = names.into_iter().filter(|name| pattern.matches(name));
    let groups: Vec<_> = matching.map(|name| Some(name.to_owned())).collect();
    if groups.is_empty() {
        Err(node.bad("only a group of a scoring problem has a `score`"))
    } else {
        Ok(groups)
    }
}

/// The format's globs have only `*` and `{a,b}`. One that matches a folder takes in all below it.
struct Pattern(GlobMatcher);

impl Pattern {
    fn of(node: &Node) -> Loaded<Self> {
        let key = node.key().trim_end_matches('/');
        let key = if key.contains('{') { key.replace(' ', "") } else { key.to_owned() };
        if key.len() > 1000 || key.matches('{').count() > 32 {
            return Err(node.bad("this pattern is too long"));
        }
        let escaped = key.replace('\\', "\\\\").replace('[', "\\[").replace('?', "\\?");
        let mut builder = GlobBuilder::new(&escaped);
        builder.literal_separator(true).backslash_escape(true).empty_alternates(true);
        Ok(Self(builder.build().map_err(|error| node.bad(error.kind()))?.compile_matcher()))
    }

    fn matches(&self, name: &str) -> bool {
        with_folders(name).any(|part| self.0.is_match(part))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The solutions of a package with two tests, given its version and its files under
    /// `submissions/`.
    fn solutions(version: &str, files: &[(&str, &str)]) -> Vec<Solution> {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, content: &str| {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        };
        write("problem.yaml", &format!("problem_format_version: {version}"));
        for name in ["sample/1.in", "sample/1.ans", "secret/2.in", "secret/2.ans"] {
            write(&format!("data/{name}"), "1\n");
        }
        files.iter().for_each(|(name, content)| write(&format!("submissions/{name}"), content));
        let mut problem = Package { root: folder.path().into(), ..Package::default() };
        super::super::load(&mut problem).unwrap();
        problem.programs.solutions
    }

    fn must_fit(solutions: &[Solution]) -> Vec<Option<bool>> {
        solutions.iter().map(|it| it.time_bound.as_ref().map(|bound| bound.must_fit)).collect()
    }

    #[test]
    fn each_version_has_its_own_rules() {
        let files = [
            ("accepted/a.c", ""),
            ("accepted/a", "\x7fELF"),
            ("accepted/b.c.disabled", ""),
            ("run_time_error/a.c", ""),
            ("time_limit_exceeded/a.c", ""),
            ("wrong_answer/a.c", ""),
        ];
        let (legacy, current) = (solutions("legacy", &files), solutions("2025-09", &files));
        assert_eq!(must_fit(&legacy), [Some(true), None, Some(false), None]);
        assert_eq!(must_fit(&current), [Some(true), Some(true), Some(false), Some(true)]);
        assert_eq!(legacy[2].expectations[0].permitted, [Ac, Wa, Pe, Tle]);
        assert_eq!(current[2].expectations[0].permitted, [Ac, Tle]);
        assert_eq!(current[1].expectations[0].required, [Re, Mle, Ole]);
    }

    #[test]
    fn a_bare_folder_name_replaces_and_a_glob_adds() {
        let yaml = "wrong_answer:\n  permitted: [AC, WA, TLE]\n\
                    wrong_answer/*.{c,py}:\n  sample:\n    permitted: [AC]\n";
        let found = solutions("2025-09", &[("submissions.yaml", yaml), ("wrong_answer/a.c", "")]);
        let [whole, sample] = &found[0].expectations[..] else { panic!("{found:?}") };
        assert_eq!((&whole.permitted[..], &whole.required[..]), (&[Ac, Wa, Pe, Tle][..], WA));
        let tests = Some(BTreeSet::from(["sample/1".to_owned()]));
        assert_eq!((&sample.tests, &sample.permitted[..]), (&tests, AC));
        assert_eq!(found[0].time_bound, Some(TimeBound { must_fit: true, tests }));
    }

    #[test]
    fn a_comment_replaces_only_the_rule_of_an_unusual_folder() {
        let source = "/* @EXPECTED_RESULTS@: correct, TIMELIMIT */";
        let found = solutions("legacy", &[("accepted/a.c", source), ("mixed/a.c", source)]);
        assert!(found[0].is_accepted() && found[0].expectations[0].overall.is_empty());
        assert_eq!(found[1].expectations[0].overall, [Ac, Tle]);
    }
}
