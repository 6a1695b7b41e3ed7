"""Lists the tests of a pytest or unittest file, or runs one. `../mod.rs` describes the protocol."""

from __future__ import annotations

import importlib
import os
import signal
import sys
import time
import traceback
import unittest
from collections import Counter
from typing import Any, Callable, Generator, Iterator, NamedTuple, NoReturn

ACTION, FRAMEWORK, FILE, WANTED, BUDGET_MS, MODULE, SOURCE_FOLDER, *LIBRARIES = sys.argv[1:]
HOME = os.getcwd()
REPORT = os.path.join(HOME, ".judge", "report")
TEST_FILES = os.listdir(os.path.join(HOME, ".judge", "tests"))


class Found(NamedTuple):
    function: str
    is_case: bool
    is_left_out: bool
    test: Any


class Outcome:
    """What the framework said of the one test."""

    def __init__(self) -> None:
        self.has_passed = False
        self.label = ""
        self.faults: list[str] = []

    def raised(self, error: BaseException, is_assertion: bool = False) -> None:
        self.faults.append(describe(error, is_assertion, self.label))

    def skipped(self, reason: object) -> None:
        self.faults.append(f"skipped\n{reason}")


def finish(report: str) -> NoReturn:
    """Ends at once, so that no thread or exit handler of the submission's runs on."""
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except (AttributeError, OSError, ValueError):
            pass
    with open(REPORT, "w", encoding="utf-8", errors="replace") as file:
        file.write(report)
    os._exit(0)


def start_clock() -> None:
    """Called last before any code of the submission's or of the tests' can run."""
    os.write(2, b"judge-driver-ready %d %d\n" % (time.process_time() * 1000, time.time() * 1000))
    signal.setitimer(signal.ITIMER_PROF, int(BUDGET_MS) / 1000)
    sys.path[:0] = [HOME, os.path.join(HOME, SOURCE_FOLDER)]
    # The framework may have loaded a library of the same name, such as `queue`.
    sys.modules.pop(MODULE, None)
    sys.argv[:] = [FILE]


def describe(error: BaseException, is_assertion: bool, label: str) -> str:
    frames = [it for it in traceback.extract_tb(error.__traceback__) if is_ours(it.filename)]
    for frame in frames:
        frame.filename = os.path.relpath(frame.filename, HOME)
    own = [it for it in frames if it.filename not in TEST_FILES]
    in_tests = [it for it in frames if it.filename in TEST_FILES]
    summary = "".join(traceback.format_exception_only(type(error), error)).strip()
    summary = summary.replace(HOME + os.sep, "")[:2000]
    if isinstance(error, MemoryError):
        kind = "memory"
    elif isinstance(error, SystemExit):
        kind = "exit"
    elif (is_assertion or isinstance(error, AssertionError)) and not own:
        kind = "failed"
    else:
        kind = "error"
        stack = "".join(traceback.format_list(frames[-10:]))
        trace = f"Traceback (most recent call last):\n{stack}{summary}\n"
        os.write(2, trace.encode(errors="replace"))
    places = [f"{it.filename}:{it.lineno}: {it.line}" for it in own[-1:] + in_tests[-1:]]
    return "\n".join([kind, summary, *places, *([f"in the case {label}"] if label else [])])


def is_ours(path: str) -> bool:
    return path.startswith(HOME + os.sep) and not path.startswith(os.path.dirname(REPORT))


def numbered(tests: list[Found]) -> Iterator[tuple[str, Found]]:
    """Cases get numbers, since their own labels would show a hidden test's data."""
    totals = Counter(it.function for it in tests)
    seen: Counter[str] = Counter()
    for found in tests:
        seen[found.function] += 1
        is_case = found.is_case or totals[found.function] > 1
        yield found.function + (f"[{seen[found.function]}]" if is_case else ""), found


def choose(tests: list[Found]) -> list[Any]:
    if ACTION == "list":
        lines = (f"{'-' if it.is_left_out else '+'}{name}" for name, it in numbered(tests))
        finish("\n".join(["listed", *lines]))
    return [found.test for name, found in numbered(tests) if name == WANTED]


def is_left_out(case: unittest.TestCase) -> bool:
    marked = (type(case), getattr(case, case._testMethodName, None))
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    return any(getattr(it, mark, False) for it in marked for mark in marks)


def run_unittest(outcome: Outcome) -> None:
    class Result(unittest.TestResult):
        def addSuccess(self, test: Any) -> None:
            outcome.has_passed = True

        def addError(self, test: Any, err: Any) -> None:
            outcome.raised(err[1])

        addFailure = addExpectedFailure = addError

        def addSkip(self, test: Any, reason: str) -> None:
            outcome.skipped(reason)

        def addSubTest(self, test: Any, subtest: Any, error: Any) -> None:
            if error is not None:
                outcome.label = subtest._subDescription()
                outcome.raised(error[1])

    def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
        for test in suite:
            yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]

    start_clock()
    module = importlib.import_module(os.path.splitext(FILE)[0])
    loader = unittest.TestLoader()
    suite = loader.loadTestsFromModule(module)
    if loader.errors:
        raise ImportError(loader.errors[0])
    found = [
        Found(f"{type(it).__name__}.{it._testMethodName}", False, is_left_out(it), it)
        for it in cases(suite)
        if type(it).__module__ != MODULE
    ]
    unittest.TestSuite(choose(found)).run(Result())


def run_pytest(outcome: Outcome) -> None:
    try:
        import pytest
    except ImportError:
        sys.path.extend(LIBRARIES)
    try:
        import pytest
    except ImportError as error:
        finish(f"missing\n{error}")
    from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

    def found(item: Any) -> Found:
        classes = [it.name for it in item.listchain() if isinstance(it, pytest.Class)]
        case = getattr(item, "cls", None)
        is_unittest = case is not None and issubclass(case, unittest.TestCase)
        left_out = ACTION == "list" and bool(
            evaluate_skip_marks(item)
            or evaluate_xfail_marks(item)
            or (is_unittest and is_left_out(item.cls(item.name)))
        )
        function = ".".join([*classes, item.originalname])
        return Found(function, hasattr(item, "callspec"), left_out, item)

    def record(error: BaseException) -> None:
        if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)):
            outcome.skipped(error)
        elif isinstance(error, pytest.Collector.CollectError):
            outcome.raised(error.__cause__ or error)
        else:
            outcome.raised(error, isinstance(error, pytest.fail.Exception))

    class Plugin:
        @pytest.hookimpl(tryfirst=True)
        def pytest_sessionstart(self, session: Any) -> None:
            # Keeps pytest's own report out of the submission's output.
            session.config.get_terminal_writer()._file = open(os.devnull, "w")
            start_clock()
            if "conftest.py" in TEST_FILES:
                session.config.pluginmanager.import_plugin("conftest")

        def pytest_collectreport(self, report: Any) -> None:
            if report.skipped:
                outcome.skipped(report.longrepr[-1])

        def pytest_exception_interact(self, node: Any, call: Any) -> None:
            if call.when == "collect":
                record(call.excinfo.value)

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            if outcome.faults:
                finish(outcome.faults[0])
            ours = [it for it in items if (it.cls or it.function).__module__ != MODULE]
            items[:] = choose([found(it) for it in ours])

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
            report = (yield).get_result()
            outcome.label = item.callspec.id if hasattr(item, "callspec") else ""
            if call.excinfo is not None:
                record(call.excinfo.value)
            elif call.when == "call":
                outcome.has_passed = report.passed

    # A submission's folder may hold settings and plugins of its own, and none of them is read.
    options = ["--noconftest", "-c", os.devnull, "--rootdir", HOME, "-p", "no:cacheprovider"]
    quiet = ["-s", "--tb=no", "-p", "no:faulthandler", "-p", "no:warnings"]
    pytest.main([*options, *quiet, os.path.join(HOME, FILE)], plugins=[Plugin()])


def assertions() -> dict[str, Callable[..., Any]]:
    members = vars(unittest.TestCase).items()
    return {name: it for name, it in members if name.startswith(("assert", "fail"))}


def main() -> NoReturn:
    secret, outcome, untouched = sys.stdin.read(), Outcome(), assertions()
    # A test file may end in `unittest.main()` with no guard.
    vars(unittest).update(main=lambda *args, **kwargs: None)
    # Raising this would end a test as a success.
    vars(unittest.case).update(_ShouldStop=())
    try:
        (run_pytest if FRAMEWORK == "pytest" else run_unittest)(outcome)
    except unittest.SkipTest as reason:
        outcome.skipped(reason)
    except BaseException as error:
        outcome.raised(error)
    if not untouched.items() <= assertions().items():
        finish("error\nthe assertions of unittest were replaced while the test ran")
    if outcome.faults:
        finish(outcome.faults[0])
    finish(f"passed\n{secret}" if outcome.has_passed else "unfinished\n")


main()
