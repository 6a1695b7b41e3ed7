"""Runs a test file as `python -m pytest` does."""

from __future__ import annotations

import ast
import importlib
import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import outcome
import pytest
import teachers_code
import workspace
from channel import STDERR, STDOUT, write_all
from outcome import Outcome
from suite import IS_LISTING, RUNS_SKIPPED, Suite, Test, left_out_by_unittest, numbered
from workspace import FILE, HOME, SOURCES, TEACHERS

# In the order in which pytest prefers them.
SETTINGS = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
if TYPE_CHECKING:
    Wrapper = Generator[None, Any, None]


# pytest would import its debugger later, when a student's `code.py` could break that.
importlib.import_module("pdb")
rewriting = importlib.import_module("_pytest.assertion.rewrite")
skipping = importlib.import_module("_pytest.skipping")


def is_for_async(error: BaseException) -> bool:
    return str(error).startswith("async def function")


def of_error(error: BaseException, label: str = "") -> Outcome:
    if isinstance(error, (pytest.skip.Exception, pytest.fail.Exception)) and is_for_async(error):
        advice = "install pytest-asyncio, and mark the test with `@pytest.mark.asyncio`"
        return Outcome("fault", f"pytest needs a plugin for a test with `async def`; {advice}")
    if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        return outcome.skipped(error)
    if isinstance(error, pytest.FixtureLookupError):
        name = vars(error).get("argname")
        return Outcome("fault", f"the test needs the fixture `{name}`, which no file or plugin has")
    if type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__cause__:
        return of_error(error.__cause__)
    if isinstance(error, pytest.fail.Exception):
        return outcome.of_error(
            error, label, "timeout" if str(error).startswith("Timeout ") else "failed"
        )
    return outcome.of_error(error, label)


def name_of(item: Any) -> tuple[str, bool]:
    classes = [it.name for it in item.listchain() if isinstance(it, pytest.Class)]
    return ".".join([*classes, getattr(item, "originalname", item.name)]), hasattr(item, "callspec")


def left_out(item: Any) -> str | None:
    if skipping.evaluate_skip_marks(item):
        return "skipped"
    if skipping.evaluate_xfail_marks(item):
        return "expected"
    return left_out_by_unittest(getattr(item, "cls", None), getattr(item, "function", None))


def is_students(item: Any) -> bool:
    """`from solution import *` brings the student's own tests along."""
    owner = getattr(item, "cls", None) or getattr(item, "function", None)
    return workspace.is_students(workspace.file_of_module(getattr(owner, "__module__", "")))


class Plugin:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.collected: list[Any] = []
        self.tests: dict[int, Test] = {}
        self.raised: Outcome | None = None
        self.case: object = None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_parse(self) -> Wrapper:
        failure = (yield).excinfo
        if failure and isinstance(failure[1], pytest.UsageError):
            self.suite.abort(Outcome("fault", f"pytest refuses its settings: {failure[1]}"))
        if failure:
            self.suite.abort(of_error(failure[1]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self.suite.get_ready()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        # Whatever the teacher's settings say, every test is run, and in this process.
        vars(config.option).update(maxfail=0, stepwise=False, numprocesses=0, dist="no")
        # Nobody reads pytest's own report, which takes long to make.
        vars(config.option).update(tbstyle="no", no_header=True)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        if session.config.pluginmanager.has_plugin("terminalreporter"):
            session.config.get_terminal_writer()._file = open(os.devnull, "w")

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self.suite.abort(outcome.skipped(report.longrepr[-1]))

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if call.when == "collect":
            pass_on_output(report)
            self.suite.abort(of_error(call.excinfo.value))

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.suite.break_off(excinfo.value)

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self.suite.break_off(excinfo.value)

    def pytest_itemcollected(self, item: Any) -> None:
        if not is_students(item):
            self.collected.append(item)
        for node in item.listchain() if RUNS_SKIPPED else ():
            node.own_markers[:] = [it for it in node.own_markers if it.name != "skip"]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Wrapper:
        # Cases are numbered as they were collected, whatever a plugin then does to their order.
        (yield).get_result()
        names = dict(zip(map(id, self.collected), numbered([name_of(it) for it in self.collected])))
        tests = [
            Test(
                names[id(item)],
                item,
                getattr(item, "function", None),
                left_out(item) if IS_LISTING else None,
                [it.name for it in item.iter_markers()] if IS_LISTING else (),
            )
            for item in items
            if id(item) in names
        ]
        try:
            self.tests = {id(it.item): it for it in self.suite.choose(tests)}
        except outcome.Unsupported as error:
            self.suite.break_off(error)
        items[:] = [it.item for it in self.tests.values()]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self.suite.start(self.tests[id(item)])
        failure = (yield).excinfo
        if failure:
            self.suite.break_off(failure[1])
        self.suite.end(self.tests[id(item)], self.case)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        yield
        label = item.callspec.id if hasattr(item, "callspec") else ""
        self.raised = call.excinfo and of_error(call.excinfo.value, label)
        if call.when == "call":
            self.case = getattr(item, "instance", None)

    def pytest_runtest_logreport(self, report: Any) -> None:
        """A subtest has a report of its own, and a test that a plugin runs again has several."""
        if report.failed or report.skipped:
            self.suite.fail(self.raised or Outcome("failed", report.longreprtext[-2000:]))
        elif report.passed and report.when == "call" and not hasattr(report, "context"):
            self.suite.has_passed = True
        if report.when == "teardown":
            pass_on_output(report)


def pass_on_output(report: Any) -> None:
    """What pytest has captured is still the student's output."""
    write_all(STDOUT, report.capstdout)
    write_all(STDERR, report.capstderr)


def take_over_rewriting() -> None:
    """pytest compiles test files by itself, to explain their assertions."""

    def rewrite_test(file: Any, config: Any) -> Any:
        path = workspace.whole(str(file))
        if path not in SOURCES:
            return usual(file, config)
        tree = ast.parse(SOURCES[path], path)
        teachers_code.mend_paths(tree, SOURCES[path], path)
        rewriting.rewrite_asserts(tree, SOURCES[path], path, config)
        teachers_code.watch_comparisons(tree)
        return os.stat(path), compile(tree, path, "exec", dont_inherit=True)

    def read_bytecode(file: Any, *args: Any) -> Any:
        return (
            None
            if workspace.whole(str(file)).startswith(HOME + os.sep)
            else read_usual(file, *args)
        )

    usual, read_usual = rewriting._rewrite_test, rewriting._read_pyc
    vars(rewriting).update(_rewrite_test=rewrite_test, _read_pyc=read_bytecode)


def folders_above() -> list[str]:
    parts = os.path.relpath(FILE, HOME).split(os.sep)
    return [os.path.join(HOME, *parts[:depth]) for depth in reversed(range(len(parts)))]


def run(suite: Suite) -> None:
    # An earlier process of this suite may have left one.
    for conftest in (os.path.join(it, "conftest.py") for it in folders_above()):
        if conftest not in TEACHERS and os.path.isfile(conftest):
            os.remove(conftest)
    places = (os.path.join(folder, name) for folder in folders_above() for name in SETTINGS)
    settings = next(filter(TEACHERS.__contains__, places), None)
    root = os.path.dirname(settings) if settings else HOME
    options = ["-c", settings or os.devnull, f"--rootdir={root}", f"--confcutdir={root}"]
    take_over_rewriting()
    status = pytest.main([*options, FILE], plugins=[Plugin(suite)])
    if not suite.is_loaded:
        suite.abort(Outcome("fault", f"pytest ended with status {int(status)} before any test"))
