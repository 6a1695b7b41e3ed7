"""Supplies what test files import from gradescope-utils, where that is not installed."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
import types
import unittest
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec
from typing import TYPE_CHECKING, Any

from teachers_code import submission_folder
from workspace import SOURCES

PACKAGE = "gradescope_utils"
UTILS = f"{PACKAGE}.autograder_utils"
DECORATORS = f"{UTILS}.decorators"
if TYPE_CHECKING:
    Decorator = Callable[[Any], Any]


def marking(**marks: object) -> Decorator:
    def decorate(test: Any) -> Any:
        for name, value in marks.items():
            setattr(test, f"__{name}__", value)
        return test

    return decorate


def reporting(parameter: str, mark: str, **marks: object) -> Decorator:
    """Gives the test a function, as `parameter`, with which it sets its own `mark`."""

    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def run(*args: Any, **kwargs: Any) -> Any:
            kwargs[parameter] = functools.partial(setattr, run, f"__{mark}__")
            return test(*args, **kwargs)

        return marking(**marks)(run)

    return decorate


def check_submitted_files(paths: Iterable[str], base: str = "") -> list[str]:
    return [it for it in paths if not os.path.isfile(os.path.join(base or submission_folder(), it))]


MODULES: dict[str, dict[str, Any]] = {
    PACKAGE: {"__path__": []},
    UTILS: {"__path__": []},
    DECORATORS: {
        "weight": lambda val: marking(weight=val),
        "number": lambda val: marking(number=str(val)),
        "visibility": lambda val: marking(visibility=val),
        "hide_errors": lambda val="Test failed": marking(hide_errors=val),
        "tags": lambda *tags: marking(tags=tags),
        "partial_credit": lambda weight: reporting("set_score", "score", weight=weight),
        "leaderboard": lambda column_name, sort_order="desc": reporting(
            "set_leaderboard_value", "leaderboard_value", leaderboard_column=column_name
        ),
    },
    f"{UTILS}.files": {"check_submitted_files": check_submitted_files},
    # A test file may import the runner, for the case that it is started as a script.
    f"{UTILS}.json_test_runner": {"JSONTestRunner": unittest.TextTestRunner},
}


def load() -> None:
    """Imports the decorators if the tests use them, and have no copy of their own."""
    is_used = any(PACKAGE.encode() in source for source in SOURCES.values())
    if not is_used or any(PACKAGE in path.split(os.sep) for path in SOURCES):
        return
    if importlib.util.find_spec(PACKAGE):
        importlib.import_module(DECORATORS)
        return
    for name, members in MODULES.items():
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(members, __spec__=ModuleSpec(name, None))
        parent, _, last = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], last, module)
