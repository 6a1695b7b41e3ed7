"""Runs a student's notebook as `nbgrader autograde` does, with the teacher's cells put in.

The suite's file is written by `problem/unit_tests/nbgrader.rs`, and holds no solution.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import json
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

import outcome
import teachers_code
from cells import Kernel, cells_in, remember_lines
from channel import PLAN, send
from outcome import PASSED, Outcome
from patches import JUDGING_BUILTINS, LATER_MODULES, replacement_of
from suite import Suite, Test, report
from workspace import FILE, HOME, SOURCES, definition, is_students

TEXT = SOURCES[FILE].decode()
HEADER = re.compile(r"^# (test|locked|answer) cell (.*)\n", re.MULTILINE)
# The first line lists the names that the source notebook defines.
DEFINED = frozenset(TEXT.partition("\n")[0].split())
NOTEBOOK = os.path.basename(FILE)[: -len(".py")] + ".ipynb"
JUDGING_CALL = re.compile(r"assert.*|(all|is)close|array_equ.*|approx|raises|ok_|eq_")
BUILTINS = {it: getattr(builtins, it) for it in JUDGING_BUILTINS}
# No source can spell this name.
HOOK = "@judging"


class Cell(NamedTuple):
    # The teacher's word for it, or "" for a cell of the student's own.
    role: str
    grade_id: str
    code: str
    path: str
    line: int


TEACHERS = {it[2]: Cell(it[1], it[2], code, FILE, at) for it, code, at in cells_in(TEXT, HEADER)}


def read_notebook(path: str) -> list[Cell]:
    """Its lines are counted as in the joined code that the report shows."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        written = json.load(file)["cells"]
    cells: list[Cell] = []
    lines: list[str] = []
    for cell in written:
        marks = (cell.get("metadata") or {}).get("nbgrader") or {}
        grade_id, code = str(marks.get("grade_id")), "".join(cell.get("source") or "")
        if cell["cell_type"] == "code" or grade_id in TEACHERS:
            code = code.replace("\r\n", "\n")
            cells.append(Cell("", grade_id, code, path, len(lines) + 1))
        if cell["cell_type"] == "code":
            lines += ["", *re.findall(r"(.*)\n", re.sub(r"(?<=[^\n])\Z", "\n", code))]
    remember_lines(path, "\n".join(lines))
    return cells


def students_cells() -> list[Cell] | Outcome:
    """Of the notebook with the teacher's name for it or, failing that, with its cells."""
    others = {os.path.basename(it) for it in PLAN.values("notebook")} - {NOTEBOOK}
    paths = [os.path.join(top, it) for top, _, names in os.walk(HOME) for it in sorted(names)]
    paths = [it for it in paths if it.lower().endswith(".ipynb") and is_students(it)]
    found, why = {}, f"{NOTEBOOK} was not handed in"
    for path in (it for it in paths if os.path.basename(it) not in others):
        is_named = os.path.basename(path) == NOTEBOOK
        try:
            cells = read_notebook(path)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            why = f"{NOTEBOOK} is not a notebook that can be read: {error}" if is_named else why
            continue
        if is_named:
            return cells
        if (not others and len(paths) == 1) or any(it.grade_id in TEACHERS for it in cells):
            found[os.path.relpath(path, HOME)] = cells
    if len(found) > 1:
        return Outcome("fault", f"{NOTEBOOK} could be any of {', '.join(found)}; rename one")
    return next(iter(found.values()), Outcome("uncompiled", why))


def merged(own: list[Cell]) -> list[Cell]:
    """Of several cells with one id, the last counts. A teacher's cell that is gone is put back."""
    places = {it.grade_id: float(at) for at, it in enumerate(own) if it.grade_id in TEACHERS}
    cells = {float(at): it for at, it in enumerate(own)}
    put_back: list[tuple[float, Cell]] = []
    previous, ids = -0.5, list(TEACHERS)
    for index, cell in enumerate(TEACHERS.values()):
        if cell.grade_id in places:
            previous = places[cell.grade_id] + 0.5
            if cell.role != "answer":
                cells[places[cell.grade_id]] = cell
        elif cell.role != "answer":
            # A test goes as late as it can, since its answer may be in a cell without an id.
            if cell.role == "test":
                previous = next((places[it] for it in ids[index:] if it in places), len(own)) - 0.5
            put_back.append((previous, cell))
    return [it for _, it in sorted([*cells.items(), *put_back], key=lambda it: it[0])]


class CellTimeout(BaseException):
    def __str__(self) -> str:
        return "it took too long, and was stopped"


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    used = [time.process_time()]

    def stop(*_: object) -> NoReturn:
        raise CellTimeout

    def stop_if_idle(*_: object) -> None:
        """The clock alone would stop a cell that only waits for a busy host."""
        used.append(time.process_time())
        if used[-1] - used[-2] < seconds / 200:
            stop()

    signal.signal(signal.SIGPROF, stop)
    signal.signal(signal.SIGALRM, stop_if_idle)
    # Again and again, as a bare `except` may catch it.
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def watch_test(tree: ast.AST) -> None:
    teachers_code.watch_comparisons(tree)
    for node in [it for it in ast.walk(tree) if isinstance(it, ast.Call)]:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        is_builtin = name in BUILTINS and isinstance(node.func, ast.Name)
        if name not in DEFINED and (is_builtin or JUDGING_CALL.fullmatch(name)):
            hooked = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(name), node.func], [])
            node.func = ast.fix_missing_locations(ast.copy_location(hooked, node.func))


def keep_definitions(tree: ast.Module) -> None:
    kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
    tree.body = [it for it in tree.body if isinstance(it, kinds)]


def stated_score(value: object) -> float | None:
    """A test cell that ends in a number earns that many points."""
    try:
        score = float(repr(value))
    except ValueError:
        return None
    return min(score, 1e18) if score >= 0 else None


class Grading:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.kernel = suite, Kernel(vars(sys.modules["__main__"]))
        self.allowance = self.time_left = float(PLAN.value("time_between_tests"))
        setattr(builtins, HOOK, self.judging)

    def judging(self, name: str, function: Any) -> Any:
        """What a test calls in place of `function`. A student may have their own `max`."""
        is_own = is_students(definition(function)[0]) or type(function).__module__ == "__main__"
        if is_own and name not in BUILTINS:
            self.suite.wildcards.accusation = replacement_of(name, function)
        return BUILTINS.get(name, function) if is_own else function

    def run_ungraded(self, cell: Cell) -> None:
        """All the cells between two tests share one allowance, so none may use it up."""
        # An earlier process died of this test, but later cells may need its imports.
        is_fatal = cell.role == "test" and cell.grade_id in PLAN.values("fatal")
        start = time.process_time()
        try:
            with time_limit(max(min(self.allowance / 4, self.time_left / 3), 0.1)):
                self.kernel.run(*cell[2:], keep_definitions if is_fatal else None)
        except BaseException as error:
            if cell.role != "test":
                where = f"{os.path.basename(cell.path)}:{cell.line + 1}"
                where = f"the locked cell {cell.grade_id}" if cell.role else f"the cell at {where}"
                self.kernel.note_failure(error, cell.path, where)
        self.time_left -= time.process_time() - start

    def run_test(self, cell: Cell) -> None:
        suite, score, complaints = self.suite, None, io.StringIO()
        suite.patches.watch_modules(set(LATER_MODULES) - suite.patches.modules.keys())
        suite.wildcards.accusation = None
        suite.start(Test(cell.grade_id, cell, None))
        try:
            with contextlib.redirect_stderr(complaints):
                result, score = PASSED, stated_score(self.kernel.run(*cell[2:], watch_test))
        except BaseException as error:
            result = outcome.of_error(error)
        if result is PASSED and complaints.getvalue():
            why = f"it wrote to stderr, which fails a test in nbgrader:\n{complaints.getvalue()}"
            result, score = Outcome("failed", why[:2000]), None
        suite.running = None
        accusation = suite.wildcards.accusation or suite.patches.accusation(None, None)
        if accusation:
            result, score = Outcome("tampered", accusation), None
        report("end", result, name=cell.grade_id, score=score)
        self.time_left = self.allowance


def run(suite: Suite) -> None:
    own = students_cells()
    suite.get_ready()
    if isinstance(own, Outcome):
        suite.abort(own)
    suite.is_loaded = True
    send("loaded")
    grading, left = Grading(suite), set(PLAN.values("test"))
    for cell in merged(own):
        if not left:
            break
        if cell.role == "test" and cell.grade_id in left:
            left.remove(cell.grade_id)
            grading.run_test(cell)
        else:
            grading.run_ungraded(cell)
        # Jupyter shows a cell's charts, and then closes them.
        with contextlib.suppress(Exception):
            sys.modules["matplotlib.pyplot"].close("all")
