"""Stands in for the student's modules while the tests of a problem with no reference are listed."""

from __future__ import annotations

import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any, NoReturn

from channel import PLAN
from workspace import DRIVER, HOME, is_teachers


class Anything(type):
    def __getattr__(cls, name: str) -> Any:
        return member(name)


class Value(metaclass=Anything):
    """It cannot be counted or looped over, so no list of cases can come from it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if any(getattr(it, "__name__", "").lower().startswith("test") for it in args):
            raise TypeError("a test is decorated by a module that is not here")

    def __getattr__(self, name: str) -> Any:
        return member(name)


def member(name: str) -> Any:
    if name.startswith("__") or name.startswith(("_pytest", "pytest")):
        raise AttributeError(name)
    return Anything(name, (Value,), {})


class Module(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        return member(name)

    def __dir__(self) -> NoReturn:
        raise TypeError("only a real solution can say what it defines")


class StandIns:
    """The last finder. It has every module that the teacher's code imports, but no library."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        frame = sys._getframe(1)
        while frame.f_back and is_machinery(frame.f_code.co_filename):
            frame = frame.f_back
        top = name.partition(".")[0]
        is_below_library = top != name and not is_local(sys.modules.get(top))
        if (
            top in PLAN.values("library")
            or is_below_library
            or not is_teachers(frame.f_code.co_filename)
        ):
            return None
        return ModuleSpec(name, cls, is_package=True)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> Module:
        return Module(spec.name)

    @staticmethod
    def exec_module(module: Module) -> None:
        pass


def is_machinery(path: str) -> bool:
    return "importlib" in path or path.startswith(DRIVER)


def is_local(package: types.ModuleType | None) -> bool:
    return all(it.startswith(HOME) for it in getattr(package, "__path__", [""]))
