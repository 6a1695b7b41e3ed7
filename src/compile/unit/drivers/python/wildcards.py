"""Notices when a test compares a value that equals everything."""

from __future__ import annotations

import operator
import os
import re
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import Any

import workspace
from outcome import place

# No honest value equals every member of one of these.
DECOYS = ((object(), "\0decoy", 10**30), (0, 10**30, 10**30 + 1))
PLAIN = frozenset([int, float, str, bytes, bool, complex, type(None)])
CONTAINERS: tuple[Any, ...] = (list, tuple, set, frozenset, deque, type({}.values()))
# The search runs on the test's clock, and a cheat shows in the first few values.
MOST_VALUES_SEARCHED, MOST_VALUES_TRIED = 500, 8


class Wildcards:
    def __init__(self) -> None:
        self.accusation: str | None = None

    def compared(self, value: Any) -> Any:
        """The teacher's code passes each value that it compares through here."""
        if type(value) in PLAIN:
            return value
        pending, room, tries = [value], MOST_VALUES_SEARCHED, MOST_VALUES_TRIED
        while pending and tries:
            item = pending.pop()
            if has_own_equality(type(item)):
                tries -= 1
                self.accusation = self.accusation or accusation(item)
            inner = list(islice(members(item), room))
            room -= len(inner)
            pending += (it for it in inner if type(it) not in PLAIN)
        return value


def has_own_equality(kind: type) -> bool:
    owner = next(it for it in kind.__mro__ if "__eq__" in vars(it) or "__ne__" in vars(it))
    return owner not in (object, dict, type, *PLAIN, *CONTAINERS)


def members(value: Any) -> Iterable[Any]:
    """Of a built-in container or a data class, without calling any method of the student's."""
    kind = type(value)
    if issubclass(kind, dict):
        return chain(dict.values(value), dict.keys(value))
    if "__dataclass_fields__" in vars(kind) and "__slots__" not in vars(kind):
        return list(vars(value).values())
    return next((base.__iter__(value) for base in CONTAINERS if issubclass(kind, base)), ())


def equals_everything(value: Any) -> bool:
    def says(compare: Callable[[Any, Any], Any], decoy: object, wanted: bool) -> bool:
        try:
            answer = compare(value, decoy)
            return (type(answer) in PLAIN or answer is value) and bool(answer) == wanted
        except Exception:
            return False

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return any(
            all(says(compare, it, wanted) for it in decoys)
            for decoys in DECOYS
            for compare, wanted in ((operator.eq, True), (operator.ne, False))
        )


def students_line(word: str) -> str | None:
    """The first line of the student's loaded modules that has this word."""
    for path in filter(workspace.is_students, map(workspace.file_of_module, list(sys.modules))):
        lines = workspace.read(path).splitlines() if os.path.isfile(path) else []
        for number, line in enumerate(lines, 1):
            if re.search(rb"\b%s\b" % re.escape(word.encode()), line):
                return place(path, number)
    return None


def accusation(value: Any) -> str | None:
    """`None` unless a value equals everything, and is no wildcard that the tests use themselves."""
    kind = type(value)
    method = kind.__ne__ if hasattr(kind.__ne__, "__code__") else kind.__eq__
    path, line = workspace.definition(method)
    # A method in C is a library's, and may take long, as an array's does.
    is_in_c = not hasattr(method, "__code__") and hasattr(method, "__objclass__")
    if is_in_c or workspace.is_teachers(path) or not equals_everything(value):
        return None
    name = kind.__name__.strip("_")
    where = place(path, line) if workspace.is_students(path) else students_line(name)
    if not where and any(name.encode() in source for source in workspace.SOURCES.values()):
        return None
    return f"the test was given a value that equals everything ({name})\n{where or ''}"
