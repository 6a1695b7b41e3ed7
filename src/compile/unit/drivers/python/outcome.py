"""Turns an exception into a test's outcome, and decides whose failure it is."""

from __future__ import annotations

import ast
import linecache
import os
import re
import sys
import traceback
import types
import unittest
from typing import NamedTuple

import workspace
from workspace import HOME, is_students, is_teachers

LONGEST_SUMMARY = 2000
FRAMES_SHOWN = 10
# As in `cells.py`, which most runs need not load.
FAILED_CELLS = "@failed cells"


class Outcome(NamedTuple):
    kind: str
    message: str = ""
    # What Python would have printed for it.
    trace: str = ""
    # What the test looked for in vain. Only the judge can tell whose that is to supply.
    lacks_module: str | None = None
    lacks_file: str | None = None


PASSED = Outcome("passed")


class Unsupported(Exception):
    """Something in the teacher's files that cannot work here."""


def place(path: str, line: int | None) -> str:
    name = os.path.relpath(workspace.whole(path), HOME)
    if workspace.IS_NOTEBOOK and path == workspace.FILE:
        name = f"the teacher's cells of {os.path.basename(path)[:-3]}"
    text = linecache.getline(path, line or 0).strip()[:200]
    return f"{name}:{line}: {text}" if line else name


def skipped(reason: object) -> Outcome:
    library = re.match(r"(?:Skipped: )?could not import '([\w.]+)'", str(reason))
    return Outcome("skipped", str(reason)[:LONGEST_SUMMARY], lacks_module=library and library[1])


def of_error(error: BaseException, label: str = "", kind: str = "") -> Outcome:
    """`kind` is the framework's own word for an exception of its own."""
    if isinstance(error, unittest.SkipTest):
        return skipped(error)
    stack = [(it.f_code.co_filename, line) for it, line in traceback.walk_tb(error.__traceback__)]
    ours = [it for it in stack if is_teachers(it[0]) or is_students(it[0])]
    students = [it for it in ours if is_students(it[0])]
    teachers = [it for it in ours if is_teachers(it[0])]
    summary = "".join(traceback.format_exception_only(type(error), error)).strip()
    summary = summary.replace(HOME + os.sep, "")[:LONGEST_SUMMARY]
    places = [place(*it) for it in students[-1:] + teachers[-1:]]
    message = "\n".join([summary, *places, *([f"in the case {label[:500]}"] if label else [])])

    if isinstance(error, MemoryError):
        return Outcome("memory", message)
    if isinstance(error, SystemExit):
        return Outcome("exit", message)
    if kind == "timeout":
        return Outcome(kind, message)
    absent = None if students else absent_module(error)
    if not students:
        if kind or isinstance(error, AssertionError):
            return Outcome(kind or "failed", message, lacks_module=absent)
        if isinstance(error, Unsupported):
            return Outcome("fault", str(error))
        if stack and not teachers and stack[-1][0].startswith(workspace.DRIVER):
            return Outcome("fault", f"the judge's driver failed at {place(*stack[-1])}\n{message}")
        if teachers and teachers[-1] == stack[-1] and is_slip_in(stack[-1][0], error):
            return Outcome("fault", message)
    shown = [
        (os.path.relpath(workspace.whole(it), HOME), line, it) for it, line in ours[-FRAMES_SHOWN:]
    ]
    lines = (
        f'  File "{name}", line {line}\n    {linecache.getline(it, line).strip()}\n'
        for name, line, it in shown
    )
    outcome = Outcome(
        "error", message, f"Traceback (most recent call last):\n{''.join(lines)}{summary}\n"
    )
    if isinstance(error, (NameError, AttributeError, ImportError)) and not (
        absent or isinstance(error, ModuleNotFoundError)
    ):
        outcome = with_failed_cell(outcome)
    if absent:
        return outcome._replace(lacks_module=absent)
    if not students and isinstance(error, FileNotFoundError) and error.filename:
        if re.match(r"/autograder(/|$)", str(error.filename)):
            return Outcome("fault", f"{error.filename} exists only on Gradescope\n{message}")
        return outcome._replace(
            lacks_file=os.path.relpath(os.path.realpath(str(error.filename)), HOME)
        )
    return outcome


def with_failed_cell(outcome: Outcome) -> Outcome:
    """A name may be missing because a notebook's cell failed, above all for want of a library."""
    failures = vars(sys).get(FAILED_CELLS, [])
    for_library = [it for it in failures if "ModuleNotFoundError" in it[0]]
    summaries = [f"earlier, {summary}" for summary, _ in (for_library or failures)[:3]]
    trace = for_library[0][1] if for_library else outcome.trace
    return outcome._replace(message="\n".join([outcome.message, *summaries]), trace=trace)


def absent_module(error: BaseException) -> str | None:
    """What the teacher's code failed to import, even if it then raised an error of its own."""
    for it in (error, error.__context__):
        if isinstance(it, ModuleNotFoundError):
            frames = traceback.walk_tb(it.__traceback__)
            return None if any(is_students(at.f_code.co_filename) for at, _ in frames) else it.name
    return None


def is_slip_in(path: str, error: BaseException) -> bool:
    """Whether a line of the teacher's would raise this with any submission."""
    # There the student's cells may bind any name.
    if workspace.IS_NOTEBOOK:
        return False
    if type(error) is AttributeError:
        owner, name = getattr(error, "obj", None), str(getattr(error, "name", ""))
        if isinstance(owner, unittest.TestCase):
            return name.startswith(("assert", "fail"))
        file = workspace.definition(owner)[0] if isinstance(owner, types.ModuleType) else ""
        return bool(file) and not workspace.whole(file).startswith(HOME + os.sep)
    unknown = re.match(r"name '(\w+)' is not defined", str(error))
    if type(error) is not NameError or not unknown:
        return False
    return not may_define(workspace.whole(path), unknown[1], frozenset())


def may_define(path: str, name: str, importers: frozenset[str]) -> bool:
    """Whether a file could have a name, given the right code of the student's."""
    if path not in workspace.SOURCES:
        return not path or is_students(path)
    for node in () if path in importers else ast.walk(ast.parse(workspace.SOURCES[path])):
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            file = "" if node.level else workspace.file_of_module(node.module)
            # A module with no file is built in, or is the driver's.
            is_fileless = not file and not node.level and node.module in sys.modules
            if not is_fileless and may_define(file, name, importers | {path}):
                return True
        if isinstance(node, ast.alias) and (node.asname or node.name.partition(".")[0]) == name:
            return True
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name == name:
            return True
        if isinstance(node, ast.Name):
            is_bound = node.id == name and isinstance(node.ctx, ast.Store)
            if is_bound or node.id in ("exec", "globals", "vars", "builtins", "setattr"):
                return True
    return False
