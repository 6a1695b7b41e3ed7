"""One run of a test file, whichever framework runs it."""

from __future__ import annotations

import contextlib
import gc
import importlib
import sys
import unittest
from _thread import get_ident
from collections import Counter
from collections.abc import Sequence
from os import _exit
from typing import Any, NamedTuple, NoReturn

import gradescope
import outcome
import points
import teachers_code
import workspace
from channel import PLAN, STDERR, is_forked, send, write_all
from outcome import PASSED, Outcome, Unsupported
from patches import FRAMEWORK_MODULES, LATER_MODULES, Patches
from stand_in import StandIns
from wildcards import Wildcards

IS_LISTING = PLAN.value("action") == "list"
RUNS_SKIPPED = bool(PLAN.value("run_skipped"))


class Test(NamedTuple):
    name: str
    # The framework's own object, and the teacher's function or method.
    item: Any
    function: Any
    left_out: str | None = None
    marks: Sequence[str] = ()


def numbered(names: Sequence[tuple[str, bool]]) -> list[str]:
    """Takes each name, and whether it is a case, whose label would show a hidden test's data."""
    totals = Counter(name for name, _ in names)
    seen: Counter[str] = Counter()
    unique = []
    for name, is_case in names:
        seen[name] += 1
        unique.append(f"{name}[{seen[name]}]" if is_case or totals[name] > 1 else name)
    return unique


def left_out_by_unittest(*marked: object) -> str | None:
    if any(getattr(it, "__unittest_skip__", False) is True for it in marked):
        return "skipped"
    is_expected = any(getattr(it, "__unittest_expecting_failure__", False) is True for it in marked)
    return "expected" if is_expected else None


class Suite:
    def __init__(self, startup_modules: frozenset[str]) -> None:
        self.startup_modules = startup_modules
        self.wildcards, self.patches = Wildcards(), Patches()
        self.is_loaded = False
        self.running: Test | None = None
        self.has_passed = False
        self.failure: Outcome | None = None

    def get_ready(self) -> None:
        """Called last before any code of the student's or of the teacher's can run."""
        # A file may end in `unittest.main()` with no guard.
        if not workspace.IS_NOTEBOOK:
            vars(unittest)["main"] = lambda *args, **kwargs: None
        # Raising this would end a test as a success.
        vars(unittest.case)["_ShouldStop"] = ()
        if RUNS_SKIPPED:
            vars(unittest)["skip"] = lambda why="": why if callable(why) else lambda test: test
        teachers_code.install(self.wildcards.compared)
        gradescope.load()
        self.pause_for_libraries()
        for module in workspace.enter(self.startup_modules):
            self.patches.watch(module.__name__, module)
        self.patches.watch_modules((*FRAMEWORK_MODULES, gradescope.DECORATORS))
        if PLAN.value("stand_in"):
            sys.meta_path.append(StandIns)
        getattr(gc, "freeze", gc.enable)()
        gc.enable()
        send("ready")
        teachers_code.check_scripts()

    def pause_for_libraries(self) -> None:
        """An import inside a function is no more the student's work than one at the top."""
        machinery = vars(vars(importlib)["_bootstrap"])
        usual, own_thread = machinery["_find_and_load"], get_ident()
        importing: list[str] = []

        def find_and_load(name: str, *args: Any) -> Any:
            is_timed = self.running and not importing and get_ident() == own_thread
            if not is_timed or is_forked() or workspace.has_module(name):
                return usual(name, *args)
            importing.append(name)
            send("pause")
            try:
                return usual(name, *args)
            finally:
                importing.clear()
                send("resume")

        machinery["_find_and_load"] = find_and_load

    def choose(self, tests: list[Test]) -> list[Test]:
        """Ends the process if the tests are only to be listed."""
        if IS_LISTING:
            stated = [points.listing(it.function, it.name, it.marks) for it in tests]
            points.check_decorators(any(it["points"] is not None for it in stated) or not tests)
            for test, fields in zip(tests, stated):
                send("listed", name=test.name, left_out=test.left_out, **fields)
            self.finish()
        self.patches.watch_modules(LATER_MODULES)
        self.is_loaded = True
        send("loaded")
        wanted = set(PLAN.values("test"))
        return [it for it in tests if it.name in wanted]

    def start(self, test: Test) -> None:
        send("start", name=test.name)
        self.running, self.has_passed, self.failure = test, False, None

    def fail(self, failure: Outcome) -> None:
        self.failure = self.failure or failure

    def end(self, test: Test, case: object = None) -> None:
        """`case` is the instance of the test's class."""
        self.running = None
        result = self.failure or (
            PASSED if self.has_passed else Outcome("error", "it was cut short")
        )
        try:
            score = points.score(test.function, test.name)
        except Unsupported as error:
            score, result = None, Outcome("fault", str(error))
        accusation = self.wildcards.accusation or self.patches.accusation(test.function, case)
        if accusation:
            score, result = None, Outcome("tampered", accusation)
        self.wildcards.accusation, self.failure, self.has_passed = None, None, False
        shown = getattr(test.function, "__hide_errors__", None)
        report("end", result, name=test.name, score=score, shown=shown and str(shown)[:2000])

    def break_off(self, error: BaseException) -> NoReturn:
        """For what the framework lets through. The judge starts a new process for what is left."""
        failure = outcome.of_error(error)
        if self.running:
            self.fail(failure)
            self.end(self.running)
        elif self.is_loaded:
            write_all(STDERR, failure.trace or failure.message)
        else:
            self.abort(failure)
        _exit(1)

    def abort(self, failure: Outcome) -> NoReturn:
        report("abort", failure)
        _exit(1)

    def finish(self) -> NoReturn:
        """Ends at once, so that no thread or exit handler of the student's runs on."""
        send("done")
        _exit(0)


def report(kind: str, result: Outcome, **fields: object) -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    write_all(STDERR, result.trace)
    lacks = {"lacks_module": result.lacks_module, "lacks_file": result.lacks_file}
    send(kind, outcome=result.kind, message=result.message, **lacks, **fields)
