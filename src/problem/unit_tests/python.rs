//! What a Python test file needs: its framework, the files around it, and its libraries.

use std::path::{Path, PathBuf};

use crate::base::text;
use crate::language::config::{Config, Framework};
use crate::language::lexer::{Kind, Outline, tokens};

/// Libraries that tests often import, each with its name for pip. No student is asked to write one.
pub const PYTHON_LIBRARIES: &[(&str, &str)] = &[
    ("PIL", "pillow"),
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python-headless"),
    ("ddt", "ddt"),
    ("freezegun", "freezegun"),
    ("gradescope_utils", "gradescope-utils"),
    ("hypothesis", "hypothesis"),
    ("matplotlib", "matplotlib"),
    ("mock", "mock"),
    ("networkx", "networkx"),
    ("numpy", "numpy"),
    ("pandas", "pandas"),
    ("parameterized", "parameterized"),
    ("pexpect", "pexpect"),
    ("pytest", "pytest"),
    ("pytest_mock", "pytest-mock"),
    ("scipy", "scipy"),
    ("seaborn", "seaborn"),
    ("sklearn", "scikit-learn"),
    ("sympy", "sympy"),
    ("timeout_decorator", "timeout-decorator"),
    ("torch", "torch"),
    ("yaml", "pyyaml"),
];

/// pytest's plugins are seldom imported. Each has a text that shows its use, and its name for pip.
const PLUGINS: [(&str, &str); 5] = [
    ("mark.asyncio", "pytest-asyncio"),
    ("mark.dependency", "pytest-dependency"),
    ("mark.order", "pytest-order"),
    ("mark.timeout", "pytest-timeout"),
    ("mocker.", "pytest-mock"),
];
/// The driver has a stand-in for the first, and the second is a framework.
const NOT_FOR_PIP: [&str; 2] = ["gradescope_utils", "pytest"];

/// The files that pytest reads unasked, each with a text that it must hold to be for pytest.
const PYTESTS_FILES: [(&str, &str); 8] = [
    ("conftest.py", ""),
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];
const PACKAGE_FILE: &str = "__init__.py";

/// The name for pip of the library that a module is in.
pub fn python_library(module: &str) -> Option<&'static str> {
    PYTHON_LIBRARIES.iter().find(|it| module.split('.').next() == Some(it.0)).map(|it| it.1)
}

/// The names for pip of the known libraries and plugins that a source uses.
pub fn python_libraries_in(source: &str) -> Vec<&'static str> {
    let outline = Outline::of(source, Config::built_in().syntax_of_language("python"));
    let tops = outline.modules.iter().filter_map(|it| it.split('/').next());
    let has_own_mock = outline.modules.iter().any(|it| it == "unittest/mock");
    let is_needed = |top: &&str| !(NOT_FOR_PIP.contains(top) || has_own_mock && *top == "mock");
    let libraries = tops.filter(is_needed).filter_map(python_library);
    libraries.chain(PLUGINS.iter().filter(|it| source.contains(it.0)).map(|it| it.1)).collect()
}

/// Whether a file serves the tests in its folder and below, and holds none.
pub(super) fn is_companion(path: &Path) -> bool {
    let name = text::file_name(path);
    name == PACKAGE_FILE || PYTESTS_FILES.iter().any(|it| it.0 == name)
}

pub(super) fn is_for_pytest(companion: &Path) -> bool {
    !companion.ends_with(PACKAGE_FILE)
}

/// The companions that lie between a test file and the problem's folder.
pub(super) fn companions(file: &Path, root: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in file.ancestors().skip(1).take_while(|it| it.starts_with(root)) {
        let holds = |(name, sign): &&(&str, &str)| {
            sign.is_empty()
                || text::read_settings(&folder.join(name)).is_ok_and(|it| it.contains(sign))
        };
        found.extend(PYTESTS_FILES.iter().filter(holds).map(|it| folder.join(it.0)));
        // Any other package above a test is the student's to write.
        let inside = folder.strip_prefix(root).unwrap_or(folder).to_string_lossy();
        let is_of_tests = inside.to_lowercase().contains("test");
        found.extend(is_of_tests.then(|| folder.join(PACKAGE_FILE)));
    }
    found.retain(|it| it.is_file() && !it.is_symlink());
    found
}

/// pytest runs both kinds, but a file that needs only unittest must work without it.
pub(super) fn framework_of(source: &str) -> Framework {
    let syntax = Config::built_in().syntax_of_language("python");
    let code: Vec<_> = tokens(source, syntax).filter(|it| it.kind != Kind::Comment).collect();
    let text = |at: usize| code.get(at).map_or("", |token| token.text);
    let has_word = |word: &str| code.iter().any(|token| token.text == word);
    let is_bare_test = |at: usize| {
        let start = code[at - usize::from(at > 0 && text(at - 1) == "async")].range.start;
        let has_no_base = text(at + 2) == ":" || matches!(text(at + 3), ")" | "object");
        (start == 0 || source[..start].ends_with(['\n', '\r']))
            && (text(at) == "def" && text(at + 1).starts_with("test")
                || text(at) == "class" && text(at + 1).starts_with("Test") && has_no_base)
    };
    let has_cases = code.iter().any(|it| it.is_word() && it.text.ends_with("TestCase"));
    let is_unittest = has_word("unittest") && (has_cases || has_word("load_tests"));
    if is_unittest && !has_word("pytest") && !(0..code.len()).any(is_bare_test) {
        Framework::Unittest
    } else {
        Framework::Pytest
    }
}
