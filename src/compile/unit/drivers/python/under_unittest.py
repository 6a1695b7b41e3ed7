"""Runs a test file as `python -m unittest` does."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import types
import unittest
import warnings
from collections.abc import Iterator
from typing import Any

import outcome
from suite import Suite, Test, left_out_by_unittest, numbered
from workspace import FILE, HOME, definition, is_students


def import_file() -> types.ModuleType:
    """By its path, so that no other module of its name can come first."""
    *packages, name = os.path.relpath(FILE, HOME)[: -len(".py")].split(os.sep)
    # Discovery, as on Gradescope, lets a test import the files beside it.
    if packages:
        sys.path.insert(sys.path.index(HOME) + 1, os.path.dirname(FILE))
    top = (
        packages and all(map(str.isidentifier, packages)) and importlib.util.find_spec(packages[0])
    )
    if top and os.path.join(HOME, packages[0]) in (top.submodule_search_locations or []):
        name = f"{importlib.import_module('.'.join(packages)).__name__}.{name}"
    spec = importlib.util.spec_from_file_location(name, FILE)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def load() -> list[Test]:
    loader = unittest.TestLoader()
    found = list(cases(loader.loadTestsFromModule(import_file())))
    if loader.errors:
        raise ImportError(loader.errors[0])
    # `from solution import *` brings the student's own tests along.
    found = [it for it in found if not is_students(definition(it)[0])]
    is_plain = [it.id().endswith(it._testMethodName) for it in found]
    names = [
        (f"{type(it).__name__}.{it._testMethodName}" if plain else it.id(), False)
        for it, plain in zip(found, is_plain)
    ]
    methods = [getattr(it, it._testMethodName) for it in found]
    return [
        Test(name, case, method, left_out_by_unittest(type(case), method))
        for name, case, method in zip(numbered(names), found, methods)
    ]


class Result(unittest.TestResult):
    def __init__(self, suite: Suite, tests: list[Test]) -> None:
        super().__init__()
        self.suite = suite
        self.waiting = {id(it.item): it for it in tests}

    def startTest(self, test: Any) -> None:
        self.suite.start(self.waiting.pop(id(test)))

    def stopTest(self, test: Any) -> None:
        # An exception that unittest lets through is still to be seen.
        if self.suite.running and not isinstance(sys.exc_info()[1], KeyboardInterrupt):
            self.suite.end(self.suite.running, test)

    def addSuccess(self, test: Any) -> None:
        self.suite.has_passed = True

    def addError(self, test: Any, err: Any) -> None:
        self.add(test, outcome.of_error(err[1]))

    def addFailure(self, test: Any, err: Any) -> None:
        self.add(test, outcome.of_error(err[1], kind="failed"))

    def addSkip(self, test: Any, reason: str) -> None:
        self.add(test, outcome.skipped(reason))

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err is not None:
            self.add(test, outcome.of_error(err[1], subtest._subDescription()))

    def add(self, test: Any, failure: outcome.Outcome) -> None:
        if self.suite.running:
            self.suite.fail(failure)
            return
        # A set-up of a class or a module failed, so unittest passes over its tests.
        for key, waiting in list(self.waiting.items()):
            kind = type(waiting.item)
            whole_name = f"{kind.__module__}.{kind.__qualname__}"
            if test.id() in (f"setUpClass ({whole_name})", f"setUpModule ({kind.__module__})"):
                self.suite.fail(failure)
                self.suite.end(self.waiting.pop(key))


def run(suite: Suite) -> None:
    suite.get_ready()
    tests = suite.choose(load())
    warnings.simplefilter("default")
    unittest.TestSuite(it.item for it in tests).run(Result(suite, tests))
