//! Opens a class: finds the teacher's problems and files, and whose each piece of work is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use encoding_rs::Encoding;

use super::gradescope::Metadata;
use super::home::Home;
use super::intake::{self, Exercise, Found, Intake, Pattern, Work};
use super::policy::{LoadedPolicy, Search};
use super::roster::Roster;
use super::similar::{self, Background, Listing};
use super::{attention, identity};
use crate::base::cancel::Cancel;
use crate::base::message::Remarks;
use crate::base::order::Order;
use crate::base::{paths, text};
use crate::language::config::Config;
use crate::problem::{self, Package, Source};
use crate::record::stored::{self, Grading};
use crate::record::{Attention, Class, Concern, Identity, PolicyFiles, UPLOAD_FILE};
use crate::sandbox::Staging;
use crate::workflow::harden::ClassProgram;

pub struct Opening<'a> {
    /// A folder or an archive.
    pub class: &'a Path,
    /// Where to look for the problems. If there is no path, in the current folder.
    pub problems: &'a [PathBuf],
    /// Without a path in `problems`, the names of the students' files stand for them.
    pub guesses_problems: bool,
    pub pattern: Option<&'a Pattern>,
    pub roster: Option<&'a Path>,
    pub grade_column: Option<&'a str>,
    pub rules: Rules<'a>,
    /// The folder that the grades will go into.
    pub out: Option<&'a Path>,
    /// What to list of the programs that are alike; `None` compares none.
    pub similar: Option<Listing>,
    pub starter: &'a [PathBuf],
    pub earlier_classes: &'a [PathBuf],
    /// More of the teacher's files and folders, which no program may see.
    pub private: Vec<PathBuf>,
    /// Files that the command will write, and that are no student's work.
    pub reports: Vec<PathBuf>,
    pub config: &'a Config,
    /// The file of `config`, if the teacher named it.
    pub named_config: Option<&'a Path>,
    pub encoding: &'static Encoding,
    pub cancel: &'a Cancel,
    pub remarks: Remarks,
}

/// Where the assignment and the decisions come from.
pub enum Rules<'a> {
    None,
    /// These files. In place of one that is not named, the one that `out` used, or the usual one.
    Teachers(PolicyFiles),
    /// All of the folder is one student's, and only these files count.
    Gradescope {
        assignment: Option<&'a Path>,
        metadata: Option<&'a Path>,
    },
}

/// All that is known before any judging.
pub struct Opened {
    /// Empty if they were guessed.
    pub problems: Vec<Arc<Package>>,
    /// For people, such as `Moodle`.
    pub layout: &'static str,
    /// In natural order of id.
    pub work: Vec<Work>,
    /// Files that could be programs, and whose names show no student.
    pub strays: Vec<String>,
    /// Its `attention` holds only what intake and the roster found.
    pub class: Class,
    pub policy: LoadedPolicy,
    /// The grades in `out` are of another assignment.
    pub is_new_lab: bool,
    /// What no program may see.
    pub private: Vec<PathBuf>,
    /// It holds the copies of the programs.
    pub staging: Staging,
}

pub fn open(opening: &Opening) -> anyhow::Result<Opened> {
    let Opening { class, encoding, remarks, .. } = *opening;
    let real =
        paths::real(class).with_context(|| format!("cannot open the class {}", class.display()))?;
    opening.check_paths()?;
    let guesses = opening.guesses_problems && opening.problems.is_empty();
    let problems = if guesses { Vec::new() } else { opening.teachers_problems()? };
    let roster = opening.roster.map(|path| Roster::read(path, encoding, opening.grade_column));
    let roster = roster.transpose()?;

    let staging = Staging::new()
        .context("cannot make a temporary folder; set TMPDIR to one that can be written")?;
    let copies = paths::real(staging.path())?;
    let own = [&*copies].into_iter().chain(opening.out).chain(opening.roster);
    let mut private: Vec<_> = own.map(Path::to_owned).collect();
    private.extend([opening.starter, opening.earlier_classes, &opening.private].concat());
    let mut excluded = [&private[..], &opening.reports, &opening.search_folders()].concat();
    let homes = problems.iter().map(|problem| problem.home());
    excluded.extend(homes.chain(opening.named_config).map(Path::to_owned));
    private.push(class.to_owned());

    let given: Vec<_> = problems.iter().map(Exercise::of).collect();
    let mut request = intake::Request {
        class,
        staging: &copies,
        excluded: &excluded,
        problems: if guesses { &[similar::unnamed_problem()] } else { &given },
        pattern: opening.pattern,
        is_one_student: matches!(opening.rules, Rules::Gradescope { .. }),
        roster: roster.as_ref(),
        policy: &LoadedPolicy::default(),
        starter: &[],
        config: opening.config,
        encoding,
        cancel: opening.cancel,
    };
    let starter = Background::read_starter(opening.starter, &request)?;
    request.starter = &starter;
    let mut assignment = identity::of_problems(&problems);
    let earlier = opening.out.and_then(stored::grading);
    let is_new_lab = earlier
        .as_ref()
        .is_some_and(|it| !opening.is_same_lab(&assignment, it, &problems, &request));
    if let Some(earlier) = earlier.as_ref().filter(|_| !is_new_lab) {
        assignment.absorb(&earlier.assignment);
    }
    let (policy, metadata) = opening.read_rules(&problems, &assignment, earlier, is_new_lab)?;
    let rules = policy.files.paths().map(Path::to_owned).chain(policy.marks.clone());
    let rules: Vec<_> = rules.collect();
    let excluded = [&excluded[..], &rules].concat();
    private.extend(rules);
    request = intake::Request { policy: &policy, excluded: &excluded, ..request };
    let mut read = intake::read(&request)?;
    let guessed = if guesses { similar::guess_problems(&read.work) } else { Vec::new() };
    let again = copies.join("again");
    if !guessed.is_empty() {
        let names = text::list(guessed.iter().map(|it| &it.name));
        (remarks.note)(&format!(
            "the files' names suggest the problems {names}; name your own with -p"
        ));
        std::fs::create_dir(&again)?;
        request = intake::Request { problems: &guessed, staging: &again, ..request };
        read = intake::read(&request)?;
    }

    let Intake { layout, mut work, strays, mut attention, sheet } = read;
    work.order_by(|a, b| text::natural_order(&a.student.id, &b.student.id));
    if let Some(metadata) = metadata {
        work.iter_mut().for_each(|work| metadata.fill_in(&mut work.student));
    }
    attention.extend(strays.iter().map(|name| {
        let message = format!("{name} names no student. Rename it, or describe it with --pattern");
        Attention::new(Concern::NotRecognised, message)
    }));
    attention.extend(work.iter().flat_map(|work| attention::of_work(work, request.problems)));
    attention.extend(attention::leftovers(&work, request.problems));
    attention::sort(&mut attention);
    let background = Background::read(opening.earlier_classes, &request)?;
    let similarity = opening.similar.map(|it| similar::compare(&work, &background, &request, it));
    let class = Class {
        title: text::file_name(&real),
        students: work.iter().map(|work| work.student.clone()).collect(),
        attention,
        similarity: similarity.transpose()?.unwrap_or_default(),
        roster: sheet,
        assignment,
        ..Class::default()
    };
    Ok(Opened { problems, layout, work, strays, class, policy, is_new_lab, private, staging })
}

impl Opening<'_> {
    fn check_paths(&self) -> anyhow::Result<()> {
        let found = Config::find().filter(|_| self.named_config.is_none());
        if let Some(config) = found.filter(|it| paths::lies_in(it, self.class)) {
            let name = config.display();
            bail!("{name} lies among the students' work. If it is yours, pass --config {name}");
        }
        let Some(out) = self.out else { return Ok(()) };
        ensure!(
            !paths::is_same(out, self.class),
            "{} is the class itself; give --out a folder of its own",
            out.display()
        );
        if let Some(roster) = self.roster.filter(|it| paths::is_same(it, &out.join(UPLOAD_FILE))) {
            let name = roster.display();
            bail!("the roster {name} would be overwritten; pass the file that you downloaded");
        }
        Ok(())
    }

    fn named_for_problems(&self) -> Vec<PathBuf> {
        if self.problems.is_empty() { vec![".".into()] } else { self.problems.to_vec() }
    }

    /// Where the search for problems starts.
    fn search_folders(&self) -> Vec<PathBuf> {
        let named = self.named_for_problems().into_iter();
        named.flat_map(|path| [path.join("problems"), path]).collect()
    }

    /// A search from above the class also finds the tests that students handed in. A problem inside
    /// the class counts only in a folder that was named for problems.
    fn teachers_problems(&self) -> anyhow::Result<Vec<Arc<Package>>> {
        let mut named = self.search_folders();
        named.retain(|it| paths::lies_in(it, self.class) && !paths::is_same(it, self.class));
        let found = problem::discover(&self.named_for_problems(), self.encoding)?;
        let own = found.iter().map(|problem| problem.home().to_owned()).filter(|home| {
            !paths::lies_in(home, self.class) || named.iter().any(|it| paths::lies_in(home, it))
        });
        let own: Vec<_> = own.collect();
        if own.len() == found.len() {
            return Ok(found);
        }
        ensure!(
            !own.is_empty(),
            "the only problems found lie among the students' work: {}. Name your own with -p",
            text::list(found.iter().map(|problem| problem.origin.display().to_string()))
        );
        // Found afresh, as a student's namesake changes what a problem is called.
        Ok(problem::discover(&own, self.encoding)?)
    }

    fn is_same_lab(
        &self,
        assignment: &Identity,
        earlier: &Grading,
        problems: &[Arc<Package>],
        request: &intake::Request,
    ) -> bool {
        let has_same_work = || {
            let staging = &request.staging.join("trial");
            std::fs::create_dir(staging).ok()?;
            let read = intake::read(&intake::Request { staging, ..*request }).ok()?;
            Some(identity::has_same_work(&stored::read(self.out?).ok()?, &read.work, problems))
        };
        assignment.shares_a_problem_with(&earlier.assignment)
            || assignment.shares_a_problem_with(&Identity::of_names(earlier.assignment.names()))
                && has_same_work() == Some(true)
    }

    fn read_rules(
        &self,
        problems: &[Arc<Package>],
        assignment: &Identity,
        earlier: Option<Grading>,
        is_new_lab: bool,
    ) -> anyhow::Result<(LoadedPolicy, Option<Metadata>)> {
        let encoding = || Ok(self.encoding);
        Ok(match &self.rules {
            Rules::None => Default::default(),
            Rules::Teachers(named) => {
                let sources = problems.iter().map(|problem| problem.home()).chain([self.class]);
                let earlier = self.out.zip(earlier);
                let home = earlier.map(|(out, it)| Home::of(out, &it.policy_files, &encoding));
                let (home, last_lab) = match home {
                    Some(home) if !is_new_lab => (home.for_regrading(sources), None),
                    other => (Home::here(), other.map(|it| it.used)),
                };
                if last_lab.as_ref().is_some_and(|it| it.paths().next().is_some()) {
                    (self.remarks.note)(
                        "the earlier grades are of other problems, so their rules and decisions do not carry over",
                    );
                }
                let search = Search {
                    named,
                    home: &home,
                    assignment,
                    results: self.out.as_slice(),
                    last_lab: last_lab.as_ref(),
                    is_in_class: &|path| paths::lies_in(path, self.class),
                    encoding: &encoding,
                    remarks: self.remarks,
                };
                (LoadedPolicy::find(&search)?, None)
            }
            Rules::Gradescope { assignment, metadata } => {
                let assignment = assignment.map(Path::to_owned);
                let files = PolicyFiles::new(assignment, Vec::new());
                let mut loaded = LoadedPolicy::read(files, &encoding)?;
                // On Gradescope, people grade by its own rubrics.
                loaded.policy.assignment.manual.clear();
                loaded.policy.assignment.rubric.clear();
                (loaded, metadata.map(Metadata::read).transpose()?)
            }
        })
    }
}

impl Opened {
    /// The programs that were handed in for a problem. The members of a team share one.
    pub fn programs_for(&self, problem: usize) -> Vec<ClassProgram> {
        let (mut programs, mut places) = (Vec::new(), HashMap::new());
        for work in &self.work {
            let Found::Program(program) = &work.found[problem] else { continue };
            let place = *places.entry(&program.code.path).or_insert(programs.len());
            if place == programs.len() {
                let (name, source) = (program.name.clone(), Source::Code(program.code.clone()));
                programs.push(ClassProgram { name, students: Vec::new(), source });
            }
            programs[place].students.push(work.student.id.clone());
        }
        programs
    }
}
