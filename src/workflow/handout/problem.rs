//! Writes the public part of one problem, whatever its format, as a plain problem.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use super::settings::Settings;
use super::{Contents, Lack, statements};
use crate::base::paths::{self, is_clutter};
use crate::base::verdict::Verdict;
use crate::compare::LONGEST_RIVAL_BYTES;
use crate::compile::sources;
use crate::engine::{Case, Checking, Engine, Ready};
use crate::problem::{self, Checker, Code, Origin, Package, Source};

struct Writer<'a> {
    package: &'a Package,
    /// The problem's folder in the kit.
    folder: PathBuf,
    /// The real paths of the files and folders that no other name may bring into the kit.
    secrets: BTreeSet<PathBuf>,
    copied: BTreeSet<String>,
}

pub fn write(
    engine: &Engine,
    ready: &Ready,
    kit: &Path,
    with_checkers: bool,
) -> anyhow::Result<Contents> {
    let package = ready.package();
    let name =
        Path::new(&package.name).components().filter(|it| matches!(it, Component::Normal(_)));
    let folder = kit.join(name.collect::<PathBuf>());
    fs::create_dir_all(&folder)?;
    let programs: Vec<_> = ready.task().programs().collect();
    let has_programs = with_checkers && can_describe_checkers(ready);
    let mut writer = Writer {
        package,
        folder,
        secrets: secrets(package, has_programs),
        copied: BTreeSet::new(),
    };

    let (mut settings, mut lacks) = (Settings::of(ready)?, Vec::new());
    let graders = package.building.includes.iter().flat_map(|include| &include.files);
    let mut public: Vec<_> = package.running.files.iter().map(|(_, path)| path.clone()).collect();
    let rules = &package.workspace;
    let has_tests = package.unit_tests.files.iter().any(|it| it.visible);
    let resources =
        rules.test_resources.iter().filter(|it| has_tests && package.shows_resource(&it.0));
    let starter = rules.starter.iter().filter(|_| settings.has("starter"));
    public.extend(resources.chain(starter).map(|(_, path)| path.clone()));
    if settings.has("graders") {
        public.extend(graders.map(|(_, path)| path.clone()));
    } else if graders.count() > 0 {
        lacks.push(Lack::Graders);
    }
    let mut unit_tests = Vec::new();
    for file in package.unit_tests.files.iter().filter(|file| file.visible) {
        let place = writer.copy(&file.path)?;
        unit_tests.extend(file.is_suite.then_some(place));
    }
    if !unit_tests.is_empty() {
        settings.set("unit_tests", unit_tests);
        if package.unit_tests.allows_unread_points {
            settings.set("allow", vec!["points-unread"]);
        }
    }
    for path in public.iter().chain(&statements::find(&package.root)) {
        writer.copy(path)?;
    }
    for (role, checker) in programs {
        if has_programs {
            settings.set_checker(role, &writer.copy_program(engine, checker)?, checker.protocol);
        } else {
            lacks.push(if role == "interactor" { Lack::Interactor } else { Lack::Checker });
        }
    }
    lacks.dedup();

    // Without its graders, its scorer, its dialogue or its later passes, a test cannot be run at all.
    let can_run = !lacks.contains(&Lack::Graders)
        && (has_programs
            || package.checking.interactor.is_none()
                && package.checking.most_passes.is_none()
                && !package.has_scorer());
    let visible: Vec<_> = ready.cases().filter(|case| case.test.visible && can_run).collect();
    let compared = visible.iter().filter(|it| !it.test.has_table && !package.has_checker());
    settings.set_comparison(&Vec::from_iter(compared))?;
    let is_classrooms = |it: &&Case| it.test.line.as_ref().is_some_and(|it| it.is_classrooms);
    settings.mark("classroom", &Vec::from_iter(visible.iter().filter(is_classrooms)));
    let unproven = if lacks.contains(&Lack::Checker) {
        with_hint_for_answer(engine, ready, &visible)
    } else {
        let needy = needing_hidden_answer(&visible);
        lacks.extend((!needy.is_empty()).then_some(Lack::Answers));
        needy
    };
    settings.mark("unproven", &unproven);
    if let Some(line) = visible.iter().find(|it| it.test.line.is_some()) {
        settings.leave_room_for_lines(ready, line);
    }
    let tables = super::tables::of_tests(package, &visible);
    if !tables.is_empty() {
        settings.set("tests", tables);
    }
    for (_, expected) in visible.iter().flat_map(|it| &it.test.writes) {
        writer.copy(expected)?;
    }
    if package.takes_projects() && !package.is_plain() {
        settings.set(
            "files",
            Vec::from_iter(package.running.files.iter().map(|it| it.0.display().to_string())),
        );
    }
    let on_disk = Vec::from_iter(visible.iter().copied().filter(|it| it.test.unit.is_none()));
    for case in &on_disk {
        writer.write_test(*case)?;
    }
    fs::write(writer.folder.join(problem::SETTINGS_FILE), settings.finish(&lacks, has_programs)?)?;
    writer.check(on_disk.len())?;
    Ok(Contents {
        name: package.name.clone(),
        tests: visible.iter().map(|case| case.test.name.clone()).collect(),
        hidden_tests: ready.test_count() - visible.len(),
        files: writer.copied.into_iter().collect(),
        lacks,
    })
}

/// Those whose answer the checker does not accept as an output.
fn with_hint_for_answer<'a>(
    engine: &Engine,
    ready: &Ready,
    cases: &'a [Case<'a>],
) -> Vec<&'a Case<'a>> {
    let checking = Checking::of(engine, ready).ok();
    let is_output = |case: &Case| {
        let ruling = checking.as_ref().and_then(|it| it.decide(*case, case.answer).ok());
        ruling.is_some_and(|it| it.verdict == Verdict::Ac)
    };
    cases.iter().filter(|it| !is_output(it)).collect()
}

/// Those on which only a hidden test's answer, such as `not prime`, keeps an output from passing.
fn needing_hidden_answer<'a>(visible: &'a [Case<'a>]) -> Vec<&'a Case<'a>> {
    let answers = Vec::from_iter(visible.iter().map(|it| it.answer.start(LONGEST_RIVAL_BYTES + 1)));
    let shown = BTreeSet::from_iter(answers.iter().map(|it| it.trim_ascii()));
    let needy = visible.iter().zip(&answers).filter(|(case, answer)| {
        let longer = case.answers.longer_than(&case.rule, answer);
        case.test.starts_program() && longer.iter().any(|it| !shown.contains(it.trim_ascii()))
    });
    needy.map(|it| it.0).collect()
}

/// `problem.toml` names one checker, with no arguments and no constants.
fn can_describe_checkers(ready: &Ready) -> bool {
    let is_plain = |it: &Checker| {
        it.protocol != problem::Protocol::Cph
            && matches!(&it.source, Source::Code(code) if code.substitutions.is_empty())
    };
    ready.package().checking.checkers.len() <= 1
        && ready.task().programs().all(|(_, checker)| is_plain(checker))
        && ready.cases().all(|case| !case.test.visible || case.test.checker_args.is_empty())
}

fn secrets(package: &Package, has_programs: bool) -> BTreeSet<PathBuf> {
    fn real<'a>(files: impl Iterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
        files.flat_map(paths::real).collect()
    }
    let programs = (package.checker_sources().filter(|_| !has_programs))
        .chain(package.programs.validators.iter().map(|it| &it.source))
        .chain(&package.programs.generator);
    let visible = package.tests.iter().filter(|test| test.visible);
    let shown = visible.flat_map(|it| it.paths());
    let unit_files = package.unit_tests.files.iter().filter(|file| file.visible);
    let shown = real(shown.chain(unit_files.map(|it| &it.path)).map(PathBuf::as_path));
    &real(package.secret_files().chain(programs.filter_map(Source::path))) - &shown
}

impl Writer<'_> {
    /// Puts one of the problem's files in the same place in the kit, and gives that place.
    fn copy(&mut self, path: &Path) -> anyhow::Result<String> {
        let place = path.strip_prefix(&self.package.root)?;
        let real = paths::real(path).with_context(|| format!("cannot read {}", path.display()))?;
        let name = place.display().to_string();
        ensure!(
            paths::lies_in(path, &self.package.root),
            "{name} is a link that leads outside the problem. Copy the file into its folder"
        );
        ensure!(
            !real.ancestors().any(|it| self.secrets.contains(it)),
            "{name} is also a hidden test, a solution or another of the problem's own programs. \
             If students may have it, give them a copy of it under another name"
        );
        copy_file(&real, &self.folder.join(place))?;
        self.copied.insert(name.clone());
        Ok(name)
    }

    /// Copies a program with its headers and modules, and gives its place.
    fn copy_program(&mut self, engine: &Engine, checker: &Checker) -> anyhow::Result<String> {
        let Source::Code(Code { path, support, .. }) = &checker.source else {
            anyhow::bail!("{} is no file", checker.source);
        };
        let place = path.strip_prefix(&self.package.root)?;
        let own = WalkDir::new(path)
            .follow_links(true)
            .into_iter()
            .filter_entry(|it| !is_clutter(it.path()));
        let mut files = own.map(|it| Ok(it?.into_path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|it| it.is_file());
        let root = paths::real(&self.package.root)?;
        for module in engine.followed_files(&checker.source) {
            let outside =
                || format!("{} lies outside the problem. Copy it there", module.display());
            self.copy(&self.package.root.join(module.strip_prefix(&root).with_context(outside)?))?;
        }
        // Any other header beside it may belong to a solution.
        for file in sources::with_included(&files, support)? {
            self.copy(&file)?;
        }
        Ok(place.display().to_string())
    }

    fn write_test(&self, case: Case) -> anyhow::Result<()> {
        let test = case.test;
        let path = |extension: &str| self.folder.join(format!("tests/{}.{extension}", test.name));
        for (data, extension) in [(case.input, "in"), (case.answer, "out")] {
            let is_in_file = match (extension, &test.answer.origin) {
                ("in", _) => {
                    !test.has_table
                        || !matches!(test.input.origin, Origin::Absent | Origin::Stated(_))
                }
                (_, origin) => {
                    !matches!(origin, Origin::Absent | Origin::Unchecked | Origin::Stated(_))
                }
            };
            if is_in_file {
                let mut file = BufWriter::new(create(&path(extension))?);
                data.copy_to(&mut file).and_then(|()| file.flush())?;
            }
        }
        if !test.program_args.is_empty() && !test.has_table {
            fs::write(
                path("args"),
                shlex::try_join(test.program_args.iter().map(String::as_str))? + "\n",
            )?;
        }
        if let Some(status) = test.exit_status.filter(|_| !test.has_table) {
            fs::write(path("exit"), format!("{status}\n"))?;
        }
        for (name, file) in &test.files {
            copy_file(file, &path("files").join(name))?;
        }
        Ok(())
    }

    /// Loads what was written, as a student's judge will.
    fn check(&self, tests: usize) -> anyhow::Result<()> {
        let loaded = problem::discover(std::slice::from_ref(&self.folder), encoding_rs::UTF_8)?;
        let error = loaded[0].findings.iter().find(|it| it.is_error() && tests > 0);
        if let Some(error) = error {
            anyhow::bail!("its handout would not load: {}: {}", error.path, error.message);
        }
        let found = loaded[0].tests.len();
        ensure!(
            found == tests,
            "its handout would load with {found} tests, not {tests}. Give its visible tests plainer names"
        );
        Ok(())
    }
}

fn create(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create(path)
}

/// Keeps the permissions, for a script.
fn copy_file(from: &Path, to: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    if !to.exists() {
        fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    }
    Ok(())
}
