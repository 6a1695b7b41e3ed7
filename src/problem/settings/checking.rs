//! The keys that say what decides on an output.

use super::{Settings, own_program};
use crate::compare::Stated;
use crate::problem::loader::PackageDir;
use crate::problem::{AfterInput, Checker, Package, PointScale, Protocol, StandIns};
use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum CheckerPoints {
    Percent,
    Fraction,
    Points,
}

impl Settings {
    pub(super) fn apply_judging(
        &self,
        problem: &mut Package,
        dir: &PackageDir,
    ) -> Result<(), String> {
        problem.checking.comparison =
            Stated { mode: self.compare, tolerance: self.tolerance, ignore_case: self.ignore_case };
        problem.checking.comparison.rule().map_err(|error| error.to_string())?;
        let has_interactor = self.interactor.is_some() && problem.stand_ins.interactor.is_none();
        let protocol =
            self.protocol.unwrap_or_default().spoken_by(self.checker.is_some(), has_interactor)?;
        self.apply_scorer(problem, protocol)?;
        let checker = |key, name: &String| {
            Ok::<_, String>(Checker { source: own_program(dir, key, name)?, protocol })
        };
        if let Some(name) = self.checker.as_ref().filter(|_| problem.stand_ins.checker.is_none()) {
            problem.checking.checkers = vec![checker("checker", name)?];
        }
        if let Some(name) = self.interactor.as_ref().filter(|_| has_interactor) {
            problem.checking.interactor = Some(checker("interactor", name)?);
            problem.excuse_missing_answers();
        }
        if let Some(passes) = self.passes {
            let has_program = self.checker.is_some() || self.interactor.is_some();
            if !matches!(protocol, Protocol::Icpc { .. })
                || !has_program
                || !(2..=100).contains(&passes)
            {
                return Err(
                    "`passes` is from 2 to 100, and needs an icpc checker or interactor".into()
                );
            }
            problem.checking.most_passes = Some(passes);
        }
        for (key, name, slot) in [
            ("input_file", &self.input_file, &mut problem.running.input_file),
            ("output_file", &self.output_file, &mut problem.running.output_file),
        ] {
            let Some(name) = name else { continue };
            if name.contains(['/', '\0']) || matches!(name.as_str(), "." | "..") {
                return Err(format!("`{key}` must be a plain file name, not {name:?}"));
            }
            *slot = Some(name.clone()).filter(|name| !name.is_empty());
        }
        Ok(())
    }

    pub(super) fn apply_scorer(
        &self,
        problem: &mut Package,
        protocol: Protocol,
    ) -> Result<(), String> {
        problem.worth.objective = self.objective.unwrap_or_default();
        let stand_ins = &mut problem.stand_ins;
        if protocol != Protocol::Score {
            return match self.objective.is_some() && !stand_ins.has_checker() {
                true => Err("`objective` needs protocol = \"score\"".into()),
                false => Ok(()),
            };
        }
        if !stand_ins.states_protocol {
            let programs = stand_ins.checker.iter_mut().chain(&mut stand_ins.interactor);
            programs.for_each(|it| it.protocol = protocol);
        }
        match self.checker.is_some() || self.interactor.is_some() || stand_ins.has_checker() {
            true => Ok(()),
            false => Err("protocol = \"score\" needs a `checker`, which is the scorer".into()),
        }
    }

    pub(super) fn apply_dialogue(&self, problem: &mut Package) -> Result<(), String> {
        let running = &mut problem.running;
        (running.echo, running.after_input, running.seed) =
            (self.echo, self.after_input, self.seed);
        let key = if self.echo { "echo" } else { "after_input" };
        let obstacle = match &problem.checking.interactor {
            _ if !self.echo && self.after_input != Some(AfterInput::Stop) => return Ok(()),
            Some(_) => "an interactor",
            None if running.input_file.is_some() => "`input_file`",
            None if running.output_file.is_some() && self.echo => "`output_file`",
            None => return Ok(()),
        };
        Err(format!("`{key}` is for a program that is typed to, so it cannot go with {obstacle}"))
    }

    pub(super) fn apply_point_scale(&self, problem: &mut Package) -> Result<(), String> {
        let scale = match self.checker_points {
            None => return Ok(()),
            Some(CheckerPoints::Percent) => PointScale::Percent,
            Some(CheckerPoints::Fraction) => PointScale::Fraction,
            Some(CheckerPoints::Points) => PointScale::Absolute,
        };
        let checkers = problem.checking.checkers.iter_mut().chain(&mut problem.checking.interactor);
        let StandIns { checker, interactor, .. } = &mut problem.stand_ins;
        let is_replaced = checker.is_some() || interactor.is_some();
        let checkers = checkers.chain(checker).chain(interactor);
        let testlib = checkers.filter(|it| matches!(it.protocol, Protocol::Testlib(_)));
        match testlib.map(|it| it.protocol = Protocol::Testlib(scale)).count() {
            0 if !is_replaced => {
                Err("`checker_points` needs a testlib checker or interactor".into())
            }
            _ => Ok(()),
        }
    }
}
