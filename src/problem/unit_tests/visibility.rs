//! Which files of unit tests students may see.

use crate::base::finding::FindingCode;
use crate::problem::{Package, Test, TestPattern};

/// Makes a file visible if `patterns` name it or all of its tests, and hides it otherwise.
pub fn apply_visibility(problem: &mut Package, patterns: &[TestPattern]) {
    let mut findings = Vec::new();
    for (index, file) in problem.unit_tests.files.iter_mut().enumerate() {
        let is_own = |test: &&Test| test.unit.as_ref().is_some_and(|it| it.file == index);
        let tests: Vec<_> = problem.tests.iter().filter(is_own).collect();
        let is_named = |test: &&&Test| patterns.iter().any(|it| test.is_matched_by(it));
        let named = tests.iter().filter(is_named).count();
        let names = file.names(&problem.root);
        file.visible = named > 0 && named == tests.len()
            || patterns.iter().any(|it| names.iter().any(|name| it.matches(name)));
        if named > 0 && !file.visible {
            let message =
                format!("`visible` names {named} of its {} tests, so all stay hidden", tests.len());
            findings.push(FindingCode::PartlyVisible.at(&file.path, message));
        }
    }
    problem.report_all(findings);
}

/// Lays the files' own marks over the settings. `is_stated` tells whether those have `visible`.
pub fn settle_visibility(problem: &mut Package, is_stated: bool) -> Result<(), String> {
    let (tests, mut findings) = (&mut problem.unit_tests, Vec::new());
    for index in 0..tests.files.len() {
        let (file, mut listed) = (&tests.files[index], tests.listed_in(index));
        let is_shown = !is_stated
            && listed.clone().count() > 0
            && listed.clone().all(|it| it.is_shown)
            && tests.needs_of(index).filter(|it| it.is_suite).count() == 1;
        let hidden = listed.find(|it| it.is_hidden);
        if let Some(test) = hidden.filter(|_| file.visible) {
            let message = format!("it marks {} as hidden, so all of it is hidden", test.function);
            findings.push(FindingCode::PartlyVisible.at(&file.path, message));
        }
        let visible = (file.visible || is_shown) && hidden.is_none();
        drop(listed);
        tests.files[index].visible = visible;
    }
    for index in 0..tests.files.len() {
        let file = &tests.files[index];
        // Visible tests run without the hidden files, so they must not need one.
        let user = file.users(&tests.files).find(|it| it.visible && it.is_suite).map(|it| &it.name);
        match user {
            _ if !file.is_suite => tests.files[index].visible = user.is_some(),
            Some(user) if !file.visible => {
                let name = &file.name;
                return Err(format!(
                    "{user} is visible and uses {name}; add that to `visible` too"
                ));
            }
            _ => {}
        }
    }
    for test in &mut problem.tests {
        test.visible = test.unit.as_ref().map_or(test.visible, |it| tests.files[it.file].visible);
    }
    problem.report_all(findings);
    Ok(())
}
