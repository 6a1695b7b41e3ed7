"""Runs `-m RUNNER ...` or a teacher's script, and fails if the code under test ends the process.

The tests run in a child, whose status counts only if it reports that they came to their end.
"""

from __future__ import annotations

import importlib.util
import os
import runpy
import sys
import traceback

START = os.getcwd()
TEACHERS = {os.path.join(START, it) for it in os.environ.pop("JUDGE_TESTS", "").split(":")}
FRAMEWORK_PATHS = os.environ.pop("JUDGE_PYTEST_PATH", "").split(":")


def is_students(path: str) -> bool:
    whole = os.path.normpath(os.path.join(START, path))
    return whole.startswith(START + os.sep) and os.path.isfile(whole) and whole not in TEACHERS


def start() -> None:
    del sys.argv[0]
    if sys.argv[0] != "-m":
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")
        return
    del sys.argv[0]
    if not importlib.util.find_spec(sys.argv[0]):
        sys.path += FRAMEWORK_PATHS
    # No file of the student's takes the place of a module that the runner imports.
    importlib.import_module(sys.argv[0])
    sys.path[0] = START
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def status_of_tests() -> int | None:
    try:
        start()
    except SystemExit as ending:
        if any(is_students(it.filename) for it in traceback.extract_tb(ending.__traceback__)):
            return None
        if not isinstance(ending.code, (int, type(None))):
            print(ending.code, file=sys.stderr)
            return 1
        return (ending.code or 0) % 256
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def main() -> None:
    reader, writer = os.pipe()
    mark, child = os.urandom(16), os.fork()
    if child == 0:
        status = status_of_tests()
        if status is not None:
            os.write(writer, mark + bytes([status]))
        return
    os.waitpid(child, 0)
    os.write(writer, b"\n")
    said = os.read(reader, len(mark) + 1)
    if said[:-1] != mark:
        sys.exit("the program ended before its tests did")
    sys.exit(said[-1])


main()
