//! What flags put in the place of a problem's own checker, interactor and file names.

use super::{Checker, Objective, Origin, Package, Test, TestFile};

#[derive(Clone, Debug, Default)]
pub struct StandIns {
    pub checker: Option<Checker>,
    pub interactor: Option<Checker>,
    /// Otherwise they speak testlib, or score where the problem says so.
    pub states_protocol: bool,
    pub objective: Option<Objective>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
}

impl StandIns {
    pub(super) fn has_checker(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }
}

impl Package {
    /// A problem that has nothing but what the flags give it.
    pub fn of_flags(stand_ins: &StandIns) -> Self {
        let mut package = Self { stand_ins: stand_ins.clone(), ..Self::default() };
        package.take_stand_ins();
        package.settle_scorer();
        package
    }

    pub(super) fn take_stand_ins(&mut self) {
        let StandIns { checker, interactor, input_file, output_file, .. } = self.stand_ins.clone();
        self.running.input_file = input_file.or(self.running.input_file.take());
        self.running.output_file = output_file.or(self.running.output_file.take());
        if interactor.is_some() {
            (self.checking.interactor, self.checking.checkers) = (interactor, Vec::new());
            // An interactor may make up its own test.
            if self.tests.is_empty() {
                let input = TestFile { origin: Origin::Absent, ..TestFile::default() };
                self.tests.push(Test {
                    name: "1".into(),
                    answer: input.clone(),
                    input,
                    visible: true,
                    ..Test::default()
                });
            }
            self.excuse_missing_answers();
        }
        if let Some(checker) = checker {
            self.checking.checkers = vec![checker];
        }
    }
}
