//! The files of a student's that could change how the teacher's tests are found, run or judged.

use std::path::Path;

use crate::base::text;
use crate::compile::sources::member::is_among;
use crate::problem::{NODE_LIBRARIES, Package, framework_owning, is_javascript_settings};

const RUNNER_SETTINGS: &str = "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml \
    sitecustomize.py usercustomize.py junit-platform.properties";
/// These hold the settings of many tools.
const SHARED_SETTINGS: &str = "pyproject.toml setup.cfg tox.ini";
/// Python looks in the working folder before it looks among its libraries.
const FRAMEWORK_MODULES: &str = "pytest _pytest pluggy unittest doctest gradescope_utils";
const FRAMEWORK_FOLDERS: [&str; 4] =
    ["org/junit", "org/opentest4j", "org/hamcrest", "junit/framework"];
/// They declare plug-ins, or stand in for a source.
const LOADED_UNASKED: &str = "pth pyc dist-info egg-info";

/// Whether a file never enters a workspace. `name` is its path there.
pub fn is_barred(name: &Path, bytes: &[u8], problem: &Package) -> bool {
    let file_name = text::file_name(name);
    let top = name.iter().next().unwrap_or_default().to_string_lossy();
    let is_of_framework = |folder: &Path| FRAMEWORK_FOLDERS.iter().any(|it| folder.ends_with(it));
    let is_loaded = |part: &Path| {
        part.extension().is_some_and(|it| is_among(LOADED_UNASKED, &it.to_string_lossy()))
            && (part != name || !file_name.ends_with(".pth") || str::from_utf8(bytes).is_ok())
    };
    // A package is imported in place of the module with its name.
    let hides_teachers = || {
        let module = name.with_file_name("").components().as_path().with_extension("py");
        problem.teachers_files().any(|it| it == module)
    };
    // It would change the names under which the tests are imported.
    let makes_package_of_tests = || name.iter().count() == 1 || is_among("test tests", &top);
    let is_of_other_framework = match problem.unit_tests.language() {
        Some("c" | "cpp") => framework_owning(name).is_some(),
        Some("javascript") => steers_jest(name, bytes),
        _ => false,
    };
    is_of_other_framework
        || is_among(RUNNER_SETTINGS, &file_name)
        || is_among(SHARED_SETTINGS, &file_name) && text::utf8(bytes).contains("pytest")
        || is_among(FRAMEWORK_MODULES, top.strip_suffix(".py").unwrap_or(&top))
        || name.ancestors().any(|it| is_of_framework(it) || is_loaded(it))
        || name.with_file_name("").ends_with("META-INF/services") && file_name.contains("junit")
        || file_name == "__init__.py" && (makes_package_of_tests() || hides_teachers())
}

fn steers_jest(name: &Path, bytes: &[u8]) -> bool {
    let has_settings = || {
        let package: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
        package.get("jest").or(package.get("babel")).is_some()
    };
    is_javascript_settings(&text::file_name(name))
        || name.iter().any(|it| it == NODE_LIBRARIES || it == "__mocks__" || it == "__snapshots__")
        || name.ends_with("package.json") && has_settings()
}

/// Whether a framework would take it for a test. It is left out unless something asks for it.
pub fn is_named_as_test(name: &Path) -> bool {
    let file_name = text::file_name(name);
    let is_pythons = |stem: &str| stem.starts_with("test_") || stem.ends_with("_test");
    file_name.strip_suffix(".py").is_some_and(is_pythons)
        || name.ancestors().any(|it| it.ends_with("src/test"))
}
