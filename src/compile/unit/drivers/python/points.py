"""What a test says of its own worth, through the decorators of gradescope-utils."""

from __future__ import annotations

import ast
import math
import numbers
import re
from collections.abc import Sequence
from typing import Any

from channel import PLAN
from outcome import Unsupported, place
from workspace import FILE, SOURCES

STATES_POINTS = re.compile(
    r"_*(max_?)?(points?|pts|score|weight|marks|worth|credit|grade)[_\d]*", re.I
)
HIDES = re.compile(r"hidden|secret|visibility(?!_visible).*")
ALLOWS_UNREAD = bool(PLAN.value("allow_unread_points"))
READ_DECORATORS = ("weight", "partial_credit")


def number(value: object, what: str) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise Unsupported(f"{what} is {value!r}, which is no number of points")
    return float(value)


def unread(what: str, where: str) -> Unsupported:
    return Unsupported(
        f"`{what}` states points in a way that the judge does not read\n{where}\n"
        "Use `@weight` of gradescope-utils on each test. Or state the points with groups in "
        'problem.toml, and add allow = ["points-unread"].'
    )


def weight(function: object, name: str) -> float | None:
    if getattr(function, "__leaderboard_column__", None):
        return 0.0
    stated = getattr(function, "__weight__", None)
    return None if stated is None else number(stated, f"the weight of {name}")


def listing(function: object, name: str, marks: Sequence[str]) -> dict[str, Any]:
    """The fields of `listed`. `marks` are the names of its pytest marks."""
    attributes = getattr(function, "__dict__", {})
    for word in () if ALLOWS_UNREAD else (*marks, *attributes):
        if STATES_POINTS.fullmatch(word) and word not in ("__weight__", "__score__"):
            raise unread(word, name)
    # Other libraries' marks of secrecy are obeyed too, since hiding is safe.
    visibility = attributes.get("__visibility__", attributes.get("visibility"))
    is_hidden = visibility not in (None, "visible") or any(map(HIDES.fullmatch, marks))
    title = (getattr(function, "__doc__", None) or "").strip().partition("\n")[0][:200]
    return {
        "points": weight(function, name),
        "hidden": 1 if is_hidden else None,
        "shown": 1 if visibility == "visible" else None,
        "title": title or None,
    }


def check_decorators(has_weights: bool) -> None:
    """A decorator that keeps its points elsewhere than on the test shows only in the source."""
    for node in () if ALLOWS_UNREAD else ast.walk(ast.parse(SOURCES[FILE])):
        is_class = isinstance(node, ast.ClassDef)
        is_test = is_class or (isinstance(node, ast.FunctionDef) and "test" in node.name)
        for decorator in getattr(node, "decorator_list", []) if is_test else []:
            called = getattr(decorator, "func", None)
            name = getattr(called, "attr", None) or getattr(called, "id", "")
            is_read = name in READ_DECORATORS and has_weights and not is_class
            if not is_read and (name in READ_DECORATORS or STATES_POINTS.fullmatch(name)):
                raise unread(name, place(FILE, decorator.lineno))


def score(function: object, name: str) -> float | None:
    """What `set_score` was given in the run that has just ended."""
    given = getattr(getattr(function, "__func__", function), "__dict__", {}).pop("__score__", None)
    return None if given is None else number(given, f"the score that {name} set")
