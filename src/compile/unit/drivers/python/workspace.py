"""The run's folder: whose each file is, and how its modules are found."""

from __future__ import annotations

import os
import sys
import types
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from channel import PLAN

HOME = os.getcwd()
DRIVER = os.path.dirname(os.path.abspath(__file__))
FILE = os.path.join(HOME, PLAN.value("file"))
IS_NOTEBOOK = PLAN.value("framework") == "nbgrader"
TEACHERS = frozenset(os.path.join(HOME, it) for it in PLAN.values("teacher"))
# Tests decide with these, so no file of a student's stands in for one.
JUDGING_LIBRARIES = frozenset(
    "_pytest doctest gradescope_utils hypothesis math numpy pandas pluggy pytest unittest".split()
) - {PLAN.value("module")}
FOLDERS = [HOME, *(os.path.join(HOME, it) for it in PLAN.values("path"))]
TOP_NAMES = {
    it.partition(".")[0] for top in FOLDERS if os.path.isdir(top) for it in os.listdir(top)
}
LIBRARY_PATH = [it for it in sys.path if os.path.abspath(it) != DRIVER]


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


# Read before any student's code can change them.
SOURCES = {path: read(path) for path in TEACHERS if path.endswith(".py")}


def whole(path: str) -> str:
    return os.path.normpath(os.path.join(HOME, path))


def is_teachers(path: str) -> bool:
    return whole(path) in TEACHERS


def is_students(path: str) -> bool:
    is_inside = whole(path).startswith(HOME + os.sep) and not path.startswith(("<", DRIVER))
    return bool(path) and is_inside and not is_teachers(path)


def file_of_module(name: object) -> str:
    module = sys.modules.get(str(name))
    # Looking into a lazy module would load it.
    return str(vars(module).get("__file__") or "") if type(module) is types.ModuleType else ""


def definition(value: object) -> tuple[str, int]:
    """The file and line where a function was written, or the file of any other value's class."""
    if type(value) is types.MethodType or type(value) is staticmethod or type(value) is classmethod:
        value = value.__func__
    if type(value) is types.FunctionType:
        return value.__code__.co_filename, value.__code__.co_firstlineno
    if type(value) is types.ModuleType:
        return str(vars(value).get("__file__") or ""), 0
    return file_of_module((value if isinstance(value, type) else type(value)).__module__), 0


def has_module(name: str) -> bool:
    return name.partition(".")[0] in TOP_NAMES


class LibrariesFirst:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, LIBRARY_PATH) if name in JUDGING_LIBRARIES else None


def enter(startup_modules: frozenset[str]) -> list[types.ModuleType]:
    """Makes imports work as under `python -m`. Gives the driver's modules, now hidden."""
    own = [name for name in sys.modules if file_of_module(name).startswith(DRIVER)]
    drivers = [sys.modules.pop(name) for name in own]
    sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv[:] = [PLAN.value("file")]
    place = sys.path.index(LIBRARY_PATH[0])
    sys.path[:] = [it for it in sys.path[:place] if it != DRIVER] + FOLDERS + sys.path[place:]
    sys.meta_path.insert(sys.meta_path.index(PathFinder), LibrariesFirst)

    # The framework has loaded libraries that the student's modules may be named after, as `queue`.
    kept = (startup_modules | JUDGING_LIBRARIES) - {PLAN.value("module")}
    for name in TOP_NAMES.intersection(sys.modules) - kept:
        stems = [os.path.join(folder, name) for folder in FOLDERS]
        if any(os.path.isfile(it + end) for it in stems for end in (".py", "/__init__.py")):
            del sys.modules[name]
    return drivers
