"""Notices when a function that decides a test has been replaced."""

from __future__ import annotations

import builtins
import math
import operator
import sys
import types
import unittest
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from outcome import place
from workspace import definition, is_students, is_teachers

FRAMEWORK_MODULES = (
    *("unittest", "unittest.case", "unittest.suite", "unittest.result", "pytest"),
    *(f"_pytest.{it}" for it in ("outcomes", "python", "python_api", "approx", "raises")),
    *(f"_pytest.{it}" for it in ("recwarn", "reports", "runner", "unittest")),
)
# These are watched from when the tests have imported them.
LATER_MODULES = ("numpy.testing", "pandas.testing", "unittest.mock")
# Tests often mock built-in functions, so one counts as replaced only by a student's own.
JUDGING_BUILTINS = (
    "abs",
    "all",
    "any",
    "isinstance",
    "len",
    "max",
    "min",
    "round",
    "sorted",
    "sum",
)
# What `from solution import *` must not bring into a test file.
FRAMEWORK_NAMES = ("pytest", "unittest", "approx", "raises", "TestCase")
ASSERTIONS = frozenset(
    it for it in vars(unittest.TestCase) if it.startswith(("assert", "fail", "_base"))
)
CODE_OF = operator.attrgetter("__code__")
if TYPE_CHECKING:
    Replacement = tuple[str, object]


def is_extension(value: object) -> bool:
    """Whether it is the teacher's or a plugin's, who may change a framework."""
    path, line = definition(value)
    is_installed = "-packages" in path and "_pytest" not in path and not is_students(path)
    return is_teachers(path) or (is_installed and line > 0)


def replacement_of(name: str, value: object) -> str:
    path, line = definition(value)
    where = place(path, line) if is_students(path) else ""
    return f"`{name}`, which decides the test, was replaced\n{where}"


class Patches:
    def __init__(self) -> None:
        self.modules: dict[str, types.ModuleType] = {}
        # Each namespace as it is, and those of its members that could be called when it was clean.
        self.namespaces: dict[str, tuple[Mapping[str, Any], dict[str, Any]]] = {}
        self.functions: list[types.FunctionType] = []
        self.codes: list[types.CodeType] = []

    def watch(self, name: str, owner: object) -> None:
        members = vars(owner)
        clean = {key: it for key, it in members.items() if callable(it) or type(it) is classmethod}
        self.namespaces[name] = (members, clean)
        functions = [it for it in clean.values() if type(it) is types.FunctionType]
        self.functions += functions
        self.codes += map(CODE_OF, functions)
        for key, it in clean.items() if isinstance(owner, types.ModuleType) else ():
            if isinstance(it, type) and it.__module__ == members["__name__"]:
                self.watch(f"{name}.{key}", it)

    def watch_modules(self, names: Iterable[str]) -> None:
        for name in filter(sys.modules.__contains__, names):
            self.modules[name] = sys.modules[name]
            self.watch(name, sys.modules[name])

    def accusation(self, test: object, case: object) -> str | None:
        for name, value in (*self.in_watched(), *self.in_reach_of(test, case)):
            return replacement_of(name, value)
        return None

    def in_watched(self) -> Iterator[Replacement]:
        for name, (now, clean) in self.namespaces.items():
            is_clean = all(map(operator.is_, map(now.get, clean), clean.values()))
            for key, it in () if is_clean else clean.items():
                if now.get(key) is not it and not is_extension(now.get(key)):
                    yield f"{name}.{key}", now.get(key)
        if not all(map(operator.is_, map(CODE_OF, self.functions), self.codes)):
            pairs = zip(self.functions, self.codes)
            yield from ((it.__qualname__, it) for it, code in pairs if it.__code__ is not code)
        for name, module in self.modules.items():
            if sys.modules.get(name, module) is not module:
                yield name, sys.modules[name]

    def in_reach_of(self, test: object, case: object) -> Iterator[Replacement]:
        names = getattr(sys.modules.get(getattr(test, "__module__", "")), "__dict__", {})
        suspects = [(key, getattr(builtins, key, None)) for key in JUDGING_BUILTINS]
        suspects += [("math.isclose", math.isclose)]
        suspects += [(key, names[key]) for key in FRAMEWORK_NAMES if key in names]
        # unittest looks for the method only when its turn has come.
        name = getattr(case, "_testMethodName", None)
        test = getattr(case, name, None) if name else test
        # An assignment may ask for a decorator, and try it on a test.
        if not hasattr(test, "__wrapped__"):
            suspects += [(name or "the test's function", test)]
        # A library that is watched late may have been changed before.
        for name in filter(self.namespaces.__contains__, LATER_MODULES):
            suspects += [
                it for it in self.namespaces[name][1].items() if it[0].startswith("assert")
            ]
        for name, value in suspects:
            if type(value) is not types.BuiltinFunctionType and is_students(definition(value)[0]):
                yield name, value
        is_case = isinstance(case, unittest.TestCase)
        for owner in (case, *type(case).__mro__) if is_case else ():
            is_library = isinstance(owner, type) and not is_teachers(definition(owner)[0])
            for key in () if is_library else ASSERTIONS.intersection(vars(owner)):
                value = vars(owner)[key]
                # A teacher may give one assertion the name of another.
                if not is_extension(value) and "unittest" not in definition(value)[0]:
                    yield key, value
