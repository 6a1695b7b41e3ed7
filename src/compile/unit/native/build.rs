//! Builds one program for each suite, of its own file, its driver and what it needs of the code.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::Path;

use super::blame;
use super::copy::{Copy, IMPLEMENTING};
use super::kit::Kit;
use super::tools::{Compiler, Made, Product, Step};
use super::tree::{Closure, Member, Tree};
use super::written::Written;
use crate::base::failure::Failure;
use crate::base::text;
use crate::compile::Builder;
use crate::compile::compilation::as_argument;
use crate::compile::sources::SourceFile;
use crate::compile::unit::{Launch, Tested};
use crate::language::config::Framework;
use crate::problem::{LeftOut, UnitFile, prints_results};

const ARCHIVE: &str = "code.a";
/// Put before each source of the code, so that a `main` there gives way to that of the tests.
const WEAK_MAIN: (&str, &str) = (".judge/weak_main.h", "#pragma weak main\n");

pub struct Build<'a> {
    builder: &'a Builder,
    tested: Tested<'a>,
    tree: &'a Tree,
    /// For C and for C++.
    compilers: [OnceCell<Compiler<'a>>; 2],
    /// The sources of the code that have been compiled so far.
    objects: RefCell<Vec<(&'a Member, Made)>>,
}

impl<'a> Build<'a> {
    pub fn new(builder: &'a Builder, tested: Tested<'a>, tree: &'a Tree) -> Self {
        Self { builder, tested, tree, compilers: Default::default(), objects: RefCell::default() }
    }

    fn compiler(&self, is_cpp: bool) -> Result<&Compiler<'a>, Failure> {
        let cell = &self.compilers[usize::from(is_cpp)];
        if let Some(compiler) = cell.get() {
            return Ok(compiler);
        }
        let compiler =
            Compiler::new(self.builder, self.tested.package, if is_cpp { "cpp" } else { "c" })?;
        Ok(cell.get_or_init(|| compiler))
    }

    fn compiler_of(&self, source: &Member) -> Result<&Compiler<'a>, Failure> {
        self.compiler(source.language() == Some("cpp"))
    }

    pub fn launch(&self, file: &UnitFile) -> Result<Launch, Failure> {
        let suite = self.tree.members.iter().find(|it| it.name == Path::new(&file.name));
        let suite = suite.ok_or(Failure::host(format!("{} is not in the workspace", file.name)))?;
        let closure = self.tree.closure(suite, suite.is_hidden);
        let teachers = closure.members.iter().filter(|it| !it.is_students);
        let kit = Kit::new(file, self.tree, &Vec::from_iter(teachers.flat_map(|it| it.includes())));
        let compiler = self.compiler(kit.is_in_cpp())?;
        // First, so that a framework which is missing is never taken for a mistake in the code.
        let driver = kit.driver(self.builder, compiler)?;
        let header = kit.precompile(self.builder, compiler)?;

        let (object, written) = self.compile_tests(&closure, &kit, header.as_ref(), true)?;
        let mut objects = vec![object];
        for companion in self.companions(suite, &closure, kit.framework) {
            objects.push(self.compile_tests(&companion, &kit, header.as_ref(), false)?.0);
        }
        objects.push(driver);
        let executable = self.link_with_code(&closure, &kit, &objects)?;

        let skipped = written.tests.into_iter().filter(|it| it.left_out == Some(LeftOut::Skipped));
        let mut plan = Vec::from_iter(skipped.map(|it| ("skipped", it.function)));
        let is_one_test = file.framework == Framework::Plain && !prints_results(&file.text());
        plan.extend(is_one_test.then(|| ("whole", "1".to_owned())));
        Ok(Launch { program: compiler.program(executable), files: Vec::new(), plan })
    }

    fn is_suite(&self, member: &Member) -> bool {
        self.tested.package.unit_tests.suites().any(|it| member.name == Path::new(&it.1.name))
    }

    /// The teacher's other sources that use the framework, such as its `main` and shared fixtures.
    fn companions(&self, suite: &Member, own: &Closure, framework: Framework) -> Vec<Closure<'a>> {
        let is_free = |it: &&Member| {
            !it.is_students
                && it.language().is_some()
                && !self.is_suite(it)
                && (suite.is_hidden || !it.is_hidden)
                && own.members.iter().all(|included| included.name != it.name)
        };
        let is_needed = |it: &Closure| {
            let source = it.members[0];
            let mut names =
                source.outline.defined.iter().filter(|it| !suite.outline.defined.contains(*it));
            let has_tests = || {
                let written = Written::of(&text::utf8(&source.bytes), framework, &HashSet::new());
                !written.tests.is_empty() || written.doubt.is_some()
            };
            match framework {
                Framework::Plain => false,
                Framework::Unity => {
                    !source.outline.has_main && names.any(|it| suite.outline.words.contains(it))
                }
                _ => !(source.outline.has_main && suite.outline.has_main || has_tests()),
            }
        };
        let closures = self
            .tree
            .members
            .iter()
            .filter(is_free)
            .map(|it| self.tree.closure(it, suite.is_hidden));
        closures.filter(|it| it.uses_framework() && is_needed(it)).collect()
    }

    fn compile_tests(
        &self,
        closure: &Closure,
        kit: &Kit,
        header: Option<&Product>,
        is_suite: bool,
    ) -> Result<(Product, Written), Failure> {
        let (source, framework) = (closure.members[0], kit.framework);
        let (compiler, text) = (self.compiler_of(source)?, text::utf8(&source.bytes));
        let written = Written::of(&text, framework, &compiler.defined().collect());
        let students = closure.members.iter().filter(|it| it.is_students);
        let students = Vec::from_iter(students.map(|it| text::utf8(&it.bytes)));
        let copy = Copy {
            name: &source.name,
            source: &text,
            framework,
            written: &written,
            runs_skipped: self.tested.package.unit_tests.run_skipped == Some(true),
            is_suite,
            students: &Vec::from_iter(students.iter().map(AsRef::as_ref)),
        };
        let compile = |text: String| {
            let name =
                source.name.with_file_name(format!(".judge-{}", text::file_name(&source.name)));
            let mut files = [closure.files(), kit.files.clone()].concat();
            files.push(SourceFile::supplied(&name, text.into()));
            let mut arguments = kit.prelude_flags(header);
            arguments.extend(closure.search_flags());
            arguments.extend(["-c".into(), as_argument(&name)]);
            let name = &format!("{}.o", text::file_name(&source.name));
            compiler.compile(Step { name, files: &files, arguments, inputs: header.as_slice() })
        };
        match compile(copy.text())? {
            Ok(object) => Ok((object, written)),
            Err(complaint) => Err(self.rejection(closure, &complaint, &|| {
                let is_local = |name: &&String| {
                    closure
                        .members
                        .iter()
                        .any(|it| it.name.file_name() == Path::new(name).file_name())
                };
                let searched =
                    source.outline.searched.iter().map(|it| format!("#include <{it}>\n"));
                let quoted = source
                    .outline
                    .included
                    .iter()
                    .filter(is_local)
                    .map(|it| format!("#include \"{it}\"\n"));
                Ok(compile(searched.chain(quoted).chain(["int judge_last;\n".into()]).collect())?
                    .is_ok())
            })?),
        }
    }

    /// Why one of the teacher's sources did not compile.
    fn rejection(
        &self,
        closure: &Closure,
        complaint: &str,
        are_headers_sound: &dyn Fn() -> Result<bool, Failure>,
    ) -> Result<Failure, Failure> {
        let fault =
            blame::teachers_fault(self.tested.package, closure, complaint, are_headers_sound)?;
        let is_hidden = closure.members.iter().any(|it| it.is_hidden);
        Ok(fault.unwrap_or_else(|| blame::misfit(complaint, is_hidden)))
    }

    /// Whether the tests were seen to use this source of the student's.
    fn is_chosen(&self, source: &Member) -> bool {
        self.tested.program.is_some_and(|it| it.has_source(&source.name))
    }

    /// A solution may include the framework for tests of its own, but not Unity, whose TEST_PASS would
    /// end the teacher's test.
    fn is_test_code(&self, closure: &Closure, kit: &Kit) -> bool {
        let source = closure.members[0];
        let implements = IMPLEMENTING.iter().any(|it| source.outline.words.contains(*it));
        closure.uses_framework() && (implements || !kit.is_in_cpp() || !self.is_chosen(source))
    }

    /// Compiles each source of the code that `is_wanted` accepts. Tells whether there was a new one.
    fn compile_code(
        &self,
        kit: &Kit,
        is_wanted: &dyn Fn(&Member) -> bool,
    ) -> Result<bool, Failure> {
        let mut objects = self.objects.borrow_mut();
        let before = objects.len();
        for source in self.tree.members.iter().filter(|it| it.language().is_some() && is_wanted(it))
        {
            let closure = self.tree.closure(source, source.is_hidden);
            let is_done = objects.iter().any(|it| it.0.name == source.name);
            if is_done || self.is_suite(source) || self.is_test_code(&closure, kit) {
                continue;
            }
            let (mut files, mut arguments) =
                (closure.files(), Vec::from_iter(closure.search_flags()));
            if closure.uses_framework() {
                files.extend_from_slice(&kit.files);
                arguments.extend(kit.search_flags());
            }
            files.push(SourceFile::supplied(WEAK_MAIN.0, WEAK_MAIN.1.into()));
            let own =
                ["-include".into(), WEAK_MAIN.0.into(), "-c".into(), as_argument(&source.name)];
            arguments.extend(own);
            let name = &format!("{}.o", text::file_name(&source.name));
            let made = self.compiler_of(source)?.compile(Step {
                name,
                files: &files,
                arguments,
                inputs: &[],
            });
            objects.push((source, made?));
        }
        Ok(objects.len() > before)
    }

    /// The student's sources that the tests were seen to use come first, so that a draft beside them
    /// is not even compiled.
    fn link_with_code(
        &self,
        suite: &Closure,
        kit: &Kit,
        tests: &[Product],
    ) -> Result<Product, Failure> {
        self.compile_code(kit, &|it| !it.is_students || self.is_chosen(it))?;
        let mut made = self.link(suite, kit, tests, &[])?;
        let lacks_names = made.as_ref().is_err_and(|it| blame::undefined(it).next().is_some());
        // A draft must not stand in for a source that does not compile.
        let is_sound = self.objects.borrow().iter().all(|it| it.1.is_ok());
        if lacks_names && is_sound && self.compile_code(kit, &|_| true)? {
            made = self.link(suite, kit, tests, &[])?;
        }
        match made {
            Err(complaint) if self.tested.program.is_none() => {
                let stand_in = self.stand_in(&complaint)?;
                self.link(suite, kit, tests, &[&stand_in])?.map_err(Failure::problem)
            }
            Err(complaint) => Err(self.link_failure(suite, kit, &complaint)?),
            Ok(executable) => Ok(executable),
        }
    }

    fn link(
        &self,
        suite: &Closure,
        kit: &Kit,
        tests: &[Product],
        more: &[&Product],
    ) -> Result<Made, Failure> {
        let objects = self.objects.borrow();
        let is_usable = |source: &Member| {
            (suite.members[0].is_hidden || !source.is_hidden)
                && suite.members.iter().all(|it| it.name != source.name)
        };
        let usable = || objects.iter().filter(|it| is_usable(it.0));
        let has_cpp = usable()
            .map(|it| it.0)
            .chain([suite.members[0]])
            .any(|it| it.language() == Some("cpp"));
        let compiler = self.compiler(has_cpp || kit.is_in_cpp())?;
        // The linker takes a name from the first object that has it.
        let (students, teachers): (Vec<_>, Vec<_>) = usable().partition(|it| it.0.is_students);
        let code = Vec::from_iter(teachers.iter().chain(&students).flat_map(|it| &it.1));
        let archive = (!code.is_empty()).then(|| compiler.archive(ARCHIVE, &code)).transpose()?;

        let paths = |products: &[&Product]| {
            Vec::from_iter(products.iter().map(|it| OsString::from(&it.path)))
        };
        let own = Vec::from_iter(tests.iter().chain(more.iter().copied()));
        let mut arguments = vec!["-x".into(), "none".into()];
        arguments.extend(paths(&own));
        arguments.extend(kit.libraries.iter().map(OsString::from));
        arguments.extend(archive.iter().map(|it| OsString::from(&it.path)));
        let inputs = &Vec::from_iter(own.into_iter().chain(&archive));
        compiler.compile(Step { name: "tests", files: &[], arguments, inputs })
    }

    /// Functions that return 0, for each name that the linker lacked.
    fn stand_in(&self, complaint: &str) -> Result<Product, Failure> {
        let names = BTreeSet::from_iter(blame::undefined(complaint));
        let text: String =
            names.iter().map(|it| format!("long {it}(void) {{ return 0; }}\n")).collect();
        let files = &[SourceFile::supplied("stand_in.c", text.into())];
        let arguments = ["-w", "-fno-builtin", "-c", "stand_in.c"].map(OsString::from).into();
        let made = self.compiler(false)?.compile(Step {
            name: "stand_in.o",
            files,
            arguments,
            inputs: &[],
        })?;
        made.map_err(|_| Failure::submission(format!("nothing defines {}", text::list(names))))
    }

    fn link_failure(
        &self,
        suite: &Closure,
        kit: &Kit,
        complaint: &str,
    ) -> Result<Failure, Failure> {
        if let Some(library) =
            kit.libraries.iter().find(|it| complaint.contains(&format!("find {it}")))
        {
            return Ok(self
                .builder
                .missing(kit.framework, &format!("the linker cannot find {library}")));
        }
        let lacked = Vec::from_iter(blame::undefined(complaint));
        if lacked.is_empty()
            && !complaint.contains(ARCHIVE)
            && suite.members.iter().all(|it| !it.is_students)
        {
            let name = suite.members[0].name.display();
            return Ok(Failure::problem(format!(
                "the problem's {name} cannot be linked:\n{complaint}"
            )));
        }
        let words = lacked
            .iter()
            .filter_map(|it| it.split(['(', '[', '<']).next()?.rsplit([':', ' ']).next());
        let words = Vec::from_iter(words);
        let objects = self.objects.borrow();
        let broken =
            objects.iter().filter_map(|(source, made)| Some((*source, made.as_ref().err()?)));
        let mut needed =
            broken.filter(|(source, _)| words.iter().any(|it| source.outline.words.contains(*it)));
        Ok(match needed.next() {
            Some((source, complaint)) if source.is_students => {
                Failure::submission(complaint.clone())
            }
            Some((source, complaint)) => {
                self.rejection(&self.tree.closure(source, source.is_hidden), complaint, &|| {
                    Ok(false)
                })?
            }
            None if lacked.is_empty() => blame::misfit(complaint, suite.members[0].is_hidden),
            None => {
                let names = text::list(BTreeSet::from_iter(lacked));
                blame::misfit(&format!("it does not define {names}"), suite.members[0].is_hidden)
            }
        })
    }
}
