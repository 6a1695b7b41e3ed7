//! pytest and unittest.

use std::collections::{BTreeMap, HashMap};

use super::{Own, Suite, agree};
use crate::common::{Outcome, Workspace};

const SETTINGS: &str = "unit_tests = ['tests/test_it.py']\nrun_skipped = false\ntime_limit = '5s'";
const CALC: &[(&str, &str)] = &[
    ("shop/__init__.py", ""),
    ("shop/tax.py", "RATE = 2"),
    (
        "calc.py",
        "import logging, time, warnings
from shop.tax import RATE
calls = []
def half(n):
    calls.append(n)
    return round(n / RATE)
def old():
    warnings.warn('use half', DeprecationWarning)
def greet():
    logging.getLogger().warning('greeting')
    print('Hello,', input('Name? '))
def slow():
    time.sleep(3)
class Money:
    def __init__(self, cents): self.cents = cents
    def __eq__(self, other): return self.cents == getattr(other, 'cents', other)
",
    ),
];

const PYTEST: &[(&str, &[(&str, &str)])] = &[
    (
        "fixtures and order",
        &[
            ("conftest.py", "import pytest\n@pytest.fixture\ndef four(): return 4"),
            (
                "tests/conftest.py",
                "import pytest, calc
@pytest.fixture(scope='module')
def shared(): return []
@pytest.fixture
def broken(): return calc.half('a')
@pytest.fixture
def bad_ending():
    yield
    assert calc.half(7) == 3",
            ),
            ("tests/helper.py", "def twice(n): return 2 * n"),
            (
                "tests/test_it.py",
                "import calc, io
from helper import twice
def test_z_first(shared, four): shared.append(calc.half(four))
def test_a_second(shared): assert shared == [2] and calc.calls == [4]
def test_set_up(broken): pass
def test_tear_down(bad_ending): pass
def test_helper(): assert calc.half(twice(3)) == 3
def test_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    open('a', 'w').close()
def test_dialogue(capsys, caplog, monkeypatch):
    monkeypatch.setattr('sys.stdin', io.StringIO('Ann'))
    calc.greet()
    assert capsys.readouterr().out == 'Name? Hello, Ann\\n' and 'greeting' in caplog.text
def test_no_input(): calc.greet()",
            ),
        ],
    ),
    (
        "parameters, nesting, skips and expected failures",
        &[(
            "tests/test_it.py",
            "import calc, pytest, sys, unittest
from unittest.mock import ANY
@pytest.mark.parametrize('n', [4, 7, pytest.param(3, marks=pytest.mark.xfail), 8])
def test_half(n): assert calc.half(n) == n // 2
class TestOuter:
    class TestInner:
        @pytest.mark.parametrize('a', [0, 1])
        @pytest.mark.parametrize('b', [2, 6])
        def test_sum(self, a, b): assert calc.half(a + b) == b // 2
@pytest.mark.skip
def test_later(): pass
@pytest.mark.skipif(sys.maxsize < 0, reason='never')
def test_runs(): assert calc.half(2) == pytest.approx(1)
def test_skips_itself(): pytest.skip('not now')
def test_honest_equality(): assert [calc.Money(3), 5] == [3, ANY] and calc.Money(1) != 2
class Cases(unittest.TestCase):
    def test_sub(self):
        for n in (2, 7):
            with self.subTest(n=n): self.assertEqual(calc.half(n), n // 2)
    @unittest.expectedFailure
    def test_known(self): self.fail()",
        )],
    ),
    (
        "settings, warnings and timeouts",
        &[
            (
                "pytest.ini",
                "[pytest]\npython_functions = check_*\naddopts = -m 'not long'
markers = long\nfilterwarnings = error::UserWarning",
            ),
            (
                "tests/test_it.py",
                "import calc, pytest, warnings
def test_is_no_test(): assert False
@pytest.mark.long
def check_left_out(): assert False
def check_warns():
    with pytest.deprecated_call(): calc.old()
def check_recorded():
    with warnings.catch_warnings(record=True) as seen: calc.old()
    assert len(seen) == 1
@pytest.mark.filterwarnings('error')
def check_quiet(): calc.old()
def check_by_settings(): warnings.warn('mine')
@pytest.mark.timeout(0.2)
def check_slow(): calc.slow()
def check_after(): assert calc.half(2) == 1",
            ),
        ],
    ),
];

const UNITTEST: &[(&str, &[(&str, &str)])] = &[
    (
        "fixtures and order",
        &[
            ("tests/__init__.py", ""),
            ("tests/helper.py", "def twice(n): return 2 * n"),
            (
                "tests/test_it.py",
                "import calc, unittest
from .helper import twice
def setUpModule(): calc.half(0)
class B(unittest.TestCase):
    def test_2_load(self): self.assertEqual(open('n.txt').read(), '2')
    def test_1_save(self):
        with open('n.txt', 'w') as file: file.write(str(calc.half(twice(2))))
    def test_3_state(self): self.assertEqual(calc.calls, [0, 'a', 4])
class A(unittest.TestCase):
    @classmethod
    def setUpClass(cls): calc.half('a')
    def test_never(self): pass
class C(unittest.TestCase):
    def tearDown(self): self.assertEqual(calc.half(7), 3)
    def test_bad_ending(self): pass
class D(unittest.TestCase):
    def test_clean_up(self): self.addCleanup(calc.half, None)",
            ),
        ],
    ),
    (
        "subtests, skips, expected failures, warnings and timeouts",
        &[(
            "tests/test_it.py",
            "import calc, signal, unittest, warnings
from unittest import mock
class Cases(unittest.TestCase):
    def halves(self, *numbers):
        for n in numbers:
            with self.subTest(n=n): self.assertEqual(calc.half(n), n // 2)
    def test_even(self): self.halves(2, 4)
    def test_odd(self): self.halves(2, 7, 4)
    @unittest.skip('later')
    def test_later(self): pass
    def test_skips_itself(self): self.skipTest('not now')
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_recorded(self):
        with warnings.catch_warnings(record=True) as seen: calc.old()
        self.assertEqual(len(seen), 1)
    @mock.patch('builtins.print')
    @mock.patch('builtins.input', return_value='Ann')
    def test_mocked(self, _, printed):
        calc.greet()
        printed.assert_called_with(mock.ANY, 'Ann')
    def test_honest_equality(self): self.assertEqual(calc.Money(3), 3)
    def test_slow(self):
        signal.signal(signal.SIGALRM, lambda *_: self.fail('too slow'))
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        calc.slow()
class Inherited(Cases):
    def test_odd(self): self.halves(5)",
        )],
    ),
];

fn python(files: &Workspace, module: &str) -> Outcome {
    let mut command = files.program("python3");
    command.env("PYTHONPATH", "/usr/lib/python3/dist-packages");
    Outcome::of(command.args(["-m", module, "-v", "tests/test_it.py"]))
}

/// A test with several lines, as for its subtests or its tear-down, fails if one of them does.
fn note(results: &mut BTreeMap<String, Own>, name: &str, word: &str) {
    let own = match word.to_lowercase().as_str() {
        "passed" | "ok" => Own::Passed,
        "failed" | "fail" | "error" => Own::Failed,
        "skipped" | "xfail" | "expected" => Own::LeftOut,
        other if other.starts_with("subfail") => Own::Failed,
        _ => return,
    };
    let known = results.entry(format!("test_it/{name}")).or_insert(own);
    *known = if own == Own::Failed { own } else { *known };
}

fn pytest(files: &Workspace) -> BTreeMap<String, Own> {
    let (mut results, mut cases) = (BTreeMap::new(), HashMap::new());
    for line in python(files, "pytest").stdout.lines() {
        let mut words = line.strip_prefix("tests/test_it.py::").unwrap_or_default().split(' ');
        let (Some(id), Some(word)) = (words.next(), words.next()) else { continue };
        let name = match id.replace("::", ".").split_once('[') {
            Some((function, _)) => {
                let number =
                    cases.entry(function.to_owned()).and_modify(|it| *it += 1).or_insert(1);
                format!("{function}[{number}]")
            }
            None => id.replace("::", "."),
        };
        note(&mut results, &name, word);
    }
    results
}

fn unittest(files: &Workspace) -> BTreeMap<String, Own> {
    let (mut results, mut running) = (BTreeMap::new(), None);
    for line in python(files, "unittest").stderr.lines().take_while(|it| !it.starts_with("===")) {
        if let Some((method, rest)) = line.trim().split_once(" (tests.test_it.") {
            let class = rest.split(['.', ')']).next().unwrap();
            running = method.starts_with("test").then(|| format!("{class}.{method}"));
        }
        let word = line.rsplit(" ... ").next().and_then(|it| it.split(' ').next()).unwrap();
        running.iter().for_each(|name| note(&mut results, name, word));
    }
    results
}

fn check(table: &[(&str, &[(&str, &str)])], own_runner: fn(&Workspace) -> BTreeMap<String, Own>) {
    for &(name, files) in table {
        let has_helper = files.iter().any(|it| it.0 == "tests/helper.py");
        let more = if has_helper { "files = ['tests/helper.py']" } else { "" };
        let settings = &format!("{SETTINGS}\n{more}");
        agree(&Suite { name, settings, files, submission: CALC }, own_runner);
    }
}

#[test]
#[ignore = "needs pytest and pytest-timeout"]
fn pytest_agrees_on_every_test() {
    check(PYTEST, pytest);
}

#[test]
#[ignore = "needs python3"]
fn unittest_agrees_on_every_test() {
    check(UNITTEST, unittest);
}
