"""Changes the teacher's Python as it is compiled, so that compared values can be looked at and
Gradescope's paths lead somewhere."""

from __future__ import annotations

import ast
import builtins
import os
import re
import shutil
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

import workspace
from outcome import Unsupported, place
from workspace import DRIVER, HOME, SOURCES, TEACHERS

# No source can spell this name.
HOOK = "@compared"
COMPARING_CALL = re.compile(r"assert.*(qual|In$|lose|_with$|_call)")
EQUALITIES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)

AUTOGRADER_PATH = re.compile(r"(?<![\w./~}-])/autograder(?![\w.-])(/[\w.-]*)?")
SUBMISSION = os.path.join(os.path.dirname(DRIVER), "submission")
GRADESCOPES_FILES = os.path.join("gradescope_utils", "autograder_utils", "files.py")


def refuse_path(path: str, where: str) -> Unsupported:
    return Unsupported(
        f"{path} exists only on Gradescope\n{where}\nPython files may name /autograder/source and "
        "/autograder/submission. Use a path relative to the working folder for anything else."
    )


def submission_folder() -> str:
    """A copy of the student's files, since tests copy from there into their own folder."""

    def others(folder: str, names: list[str]) -> list[str]:
        return [
            it for it in names if os.path.join(folder, it) in {*TEACHERS, os.path.dirname(DRIVER)}
        ]

    if not os.path.exists(SUBMISSION):
        shutil.copytree(HOME, SUBMISSION, symlinks=True, ignore=others)
    return SUBMISSION


def with_real_paths(text: str, path: str, line: int) -> str:
    def real(found: re.Match[str]) -> str:
        if found[1] == "/source":
            return HOME
        if found[1] == "/submission":
            return submission_folder()
        raise refuse_path(found[0], place(path, line))

    return AUTOGRADER_PATH.sub(real, text)


def check_scripts() -> None:
    for path in sorted(it for it in TEACHERS if it.endswith((".sh", "akefile"))):
        for number, line in enumerate(
            workspace.read(path).decode(errors="replace").splitlines(), 1
        ):
            found = AUTOGRADER_PATH.search(line.partition("#")[0])
            if found:
                raise refuse_path(found[0], place(path, number))


def through_hook(value: ast.expr) -> ast.expr:
    if isinstance(value, (ast.Constant, ast.Starred)):
        return value
    hook = ast.copy_location(ast.Name(HOOK, ast.Load()), value)
    return ast.copy_location(ast.Call(hook, [value], []), value)


def is_pytests_explanation(node: ast.AST) -> bool:
    """The branch that pytest adds for a failed assertion, which is most of a rewritten file."""
    if not isinstance(node, ast.If):
        return False
    first = node.body[0]
    target = first.targets[0] if isinstance(first, ast.Assign) else None
    return isinstance(target, ast.Name) and target.id.startswith("@py_format")


def watch_comparisons(tree: ast.AST) -> None:
    pending: list[ast.AST] = [tree]
    distances: set[ast.AST] = set()
    while pending:
        node = pending.pop()
        if not is_pytests_explanation(node):
            pending += ast.iter_child_nodes(node)
        if isinstance(node, ast.Compare) and any(isinstance(it, EQUALITIES) for it in node.ops):
            node.left, *node.comparators = map(through_hook, [node.left, *node.comparators])
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            distances.update(node.args if name == "abs" else ())
            if COMPARING_CALL.match(name):
                node.args = [through_hook(it) for it in node.args]
        # Numbers are also compared by distance. pytest puts each operand in a variable.
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and (
            node in distances or getattr(node.left, "id", "").startswith("@py_assert")
        ):
            node.left, node.right = through_hook(node.left), through_hook(node.right)


def mend_paths(tree: ast.AST, source: bytes, path: str) -> None:
    nodes = list(ast.walk(tree)) if b"/autograder" in source else []
    remarks = {it.value for it in nodes if isinstance(it, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in remarks:
            node.value = with_real_paths(node.value, path, node.lineno)


def install(compared: Callable[[Any], Any]) -> None:
    """For all that Python's own loader imports. Bytecode that lies in the folder is never used."""
    setattr(builtins, HOOK, compared)
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = workspace.whole(loader.path)
        if path not in SOURCES and not path.endswith(GRADESCOPES_FILES):
            return usual(loader, name)
        source = SOURCES[path] if path in SOURCES else workspace.read(path)
        tree = ast.parse(source, path)
        mend_paths(tree, source, path)
        watch_comparisons(tree)
        return compile(tree, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]
