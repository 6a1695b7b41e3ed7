"""Runs a notebook's cells as Jupyter's kernel does, with no Jupyter installed.

This file is also copied into the script that a notebook becomes, so it imports no driver's module.
"""

from __future__ import annotations

import ast
import contextlib
import importlib
import io
import linecache
import os
import re
import sys
import types
import warnings
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from typing import Any

CELL_HEADER = re.compile(r"^# Code cell \d+\n", re.MULTILINE)
# No source can spell this attribute of `sys`. It lists the summary and trace of each failed cell.
FAILED_CELLS = "@failed cells"
FUTURE_FLAGS = importlib.import_module("__future__").annotations.compiler_flag
IS_COROUTINE = 0x80

# What a statement's end depends on: comments, strings, brackets and line ends.
TOKEN = re.compile(
    r"""#[^\n]*|('''|\"\"\")(?:\\.|[^\\])*?(?:\1|\Z)|(['"])(?:\\.|[^\\\n])*?(?:\2|$)|\\\n|[][(){}\n]""",
    re.DOTALL | re.MULTILINE,
)
# A magic or a shell command, perhaps with what it is assigned to. It goes on past a backslash.
ESCAPE = re.compile(
    r"([ \t]*(?:[\w.][\w., ]*= *)?)(!!?|%|(?=(?:pip|conda) install ))((?:\\\n|.)*)\n"
)
HELP = re.compile(r"([ \t]*)(?:\?.*|%*[\w.*]+\?\??\s*?)\n")
TIMING = re.compile(r"(?:time|timeit|prun) +(?:-[nrp] *\d+ +|-[a-z] +)*")
SHELL_ALIASES = ("ls", "ll", "cat", "cp", "mv", "rm", "mkdir", "rmdir")
# Alone in a cell, these need no `%`.
BARE_MAGIC = re.compile(
    rf"\s*({'|'.join(SHELL_ALIASES)}|cd|pwd|env|run|pip|conda|time|timeit|who|whos|history|clear"
    r"|load_ext|matplotlib|pylab|reset)(?: +[^=(,\s].*)?\s*"
)
NEEDS_NETWORK = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get|wget|curl|gdown|git clone)\s")
PYTHON_CELLS = ("time", "timeit", "prun", "python", "python3")


def plain_python(cell: str) -> str:
    """With a call in place of each magic. Every line keeps its place."""
    parts, at = [], 0
    while at < len(cell):
        escape, asks = ESCAPE.match(cell, at), HELP.match(cell, at)
        if asks:
            parts.append(f"{asks[1]}pass\n")
            at = asks.end()
        elif escape:
            start, sign, rest = escape.groups()
            breaks, rest = "\n" * escape[0].count("\n"), rest.replace("\\\n", " ")
            timing = sign == "%" and TIMING.match(rest)
            name, _, line = rest.partition(" ")
            if timing:
                call = rest[timing.end() :]
            elif sign == "%":
                call = f"get_ipython().run_line_magic({name!r}, {line!r})"
            else:
                call = f"get_ipython().{'getoutput' if '=' in start else 'system'}({rest!r})"
            parts.append(start + call + breaks)
            at = escape.end()
        else:
            end = statement_end(cell, at)
            parts.append(cell[at:end])
            at = end
    return "".join(parts)


def statement_end(cell: str, start: int) -> int:
    depth = 0
    for token in TOKEN.finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)


def tidied(cell: str) -> str:
    """Jupyter takes off the first line's indent, and the prompts of pasted code."""
    indent = re.match(r"(?:[ \t]*\n)*([ \t]*)", cell)
    cell = re.sub(rf"(?m)^{indent[1] if indent else ''}", "", cell)
    if cell.lstrip().startswith(">>>"):
        cell = re.sub(r"(?m)^(>>>|\.\.\.)( |$)", "", cell)
    return cell if cell.endswith("\n") else cell + "\n"


class Inert:
    """Takes any call, and never counts as a success."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __call__(self, *args: Any, **kwargs: Any) -> Inert:
        return self

    def __getattr__(self, name: str) -> Inert:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return ""


class StandIns:
    """Finds the packages that only serve a person in front of the notebook."""

    def __init__(self, package: str, members: dict[str, Any]) -> None:
        self.package, self.members = package, members

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_meant = name.partition(".")[0] == self.package
        return ModuleSpec(name, self, is_package=True) if is_meant else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module).update(self.members, __getattr__=Inert().__getattr__)
        if module.__name__ == "IPython":
            importlib.import_module("IPython.display")


class Kernel:
    """Its public methods with IPython's names are what `get_ipython()` offers."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = self.user_ns = namespace
        self.flags = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
        self.loop: Any = None
        self.failures: list[tuple[str, str]] = vars(sys).setdefault(FAILED_CELLS, [])
        namespace.update(get_ipython=lambda: self, display=self.display)
        # otter's checks would run tests that are not here, and its export takes long.
        self.stand_ins = [StandIns("otter", {})]
        # A library that finds a shell would try to draw in it.
        members = {
            "display": self.display,
            "get_ipython": lambda: self if sys._getframe(1).f_globals is namespace else None,
            "version_info": (9, 0),
        }
        self.stand_ins.append(StandIns("IPython", members))
        sys.path.append("")
        os.environ.setdefault("MPLBACKEND", "agg")
        warnings.filterwarnings("ignore", ".*(non-interactive|non-GUI backend)")

    def run(self, cell: str, path: str, line: int, adapt: Any = None) -> Any:
        """Gives the value that Jupyter would show. `line` lines come before the cell in `path`, and
        `adapt` may change its syntax tree."""
        cell = tidied(cell)
        for finder in [it for it in self.stand_ins if it.package in cell]:
            self.stand_ins.remove(finder)
            sys.meta_path.insert(0 if finder.package == "otter" else len(sys.meta_path), finder)
        magic = re.match(r"(\s*)%%(\w+)(.*)\n", cell)
        if magic:
            place = (path, line + magic[0].count("\n"), adapt)
            return self.run_cell_magic(magic[2], magic[3].strip(), cell[magic.end() :], place)
        bare = BARE_MAGIC.fullmatch(cell)
        if bare and bare[1] not in self.namespace:
            cell = f"{cell[: bare.start(1)]}%{cell[bare.start(1) :]}"
        tree = self.parse(cell, path, line)
        if adapt:
            adapt(tree)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or re.search(r";\s*(#.*\s*)*\Z", cell[-500:]):
            return self.evaluate(tree, path, "exec")
        tree.body.pop()
        self.evaluate(tree, path, "exec")
        return self.evaluate(ast.Expression(last.value), path, "eval")

    def parse(self, cell: str, path: str, line: int) -> Any:
        try:
            flags = self.flags | ast.PyCF_ONLY_AST
            tree = compile(plain_python(cell), "<cell>", "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            error.filename, error.lineno = path, (error.lineno or 1) + line
            error.end_lineno = error.lineno
            raise
        return ast.increment_lineno(tree, line)

    def evaluate(self, tree: Any, path: str, mode: str) -> Any:
        code = compile(tree, path, mode, self.flags, dont_inherit=True)
        self.flags |= code.co_flags & FUTURE_FLAGS
        value = eval(code, self.namespace)
        if not code.co_flags & IS_COROUTINE:
            return value
        self.loop = self.loop or importlib.import_module("asyncio").new_event_loop()
        return self.loop.run_until_complete(value)

    def note_failure(self, error: BaseException, path: str, where: str) -> str:
        """Gives what Python would have printed for it."""
        import traceback

        frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename == path]
        ending = traceback.format_exception_only(type(error), error)
        lines = [*traceback.format_list(frames[-10:]), *ending]
        trace = "".join(["Traceback (most recent call last):\n", *lines])
        self.failures.append((f"{where} failed: {ending[-1].strip()[:200]}", trace))
        return trace

    def display(self, *values: Any, **options: Any) -> None:
        for value in values:
            if not isinstance(value, Inert):
                print(value)

    def expanded(self, line: str) -> str:
        """With the values of `$name` and `{expression}`, where those have one."""

        def value(found: re.Match[str]) -> str:
            try:
                return str(eval(found[1] or found[2], {**self.namespace, "__builtins__": {}}))
            except Exception:
                return found[0]

        return re.sub(r"\$([^\W\d]\w*)|\{([^{}]+)\}", value, line)

    def shell(self, command: str, program: str = "sh") -> str:
        import subprocess

        # A run has no network, and these take long to find that out.
        lines = [":" if NEEDS_NETWORK.search(it) else it for it in command.split("\n")]
        if set(lines) <= {":", ""}:
            return ""
        try:
            words, pipe = [program, "-c", "\n".join(lines)], subprocess.PIPE
            ended = subprocess.run(words, input=b"", stdout=pipe, stderr=subprocess.STDOUT)
        except OSError as error:
            return f"{error}\n"
        importlib.invalidate_caches()
        return ended.stdout.decode(errors="replace")

    def system(self, command: str) -> None:
        """What a command prints is no part of a program's answer."""
        self.shell(self.expanded(command))

    def getoutput(self, command: str) -> list[str]:
        return self.shell(self.expanded(command)).splitlines()

    def magic(self, text: str) -> Any:
        return self.run_line_magic(*text.lstrip("%").partition(" ")[::2])

    def run_line_magic(self, name: str, line: str) -> Any:
        """One that only sets Jupyter up, or shows something, does nothing."""
        line = self.expanded(line).strip()
        if name in SHELL_ALIASES:
            self.system(f"{name} {line}")
        elif name == "cd":
            with contextlib.suppress(OSError):
                os.chdir(os.path.expanduser(line.strip("'\"") or "~"))
        elif name == "pwd":
            return os.getcwd()
        elif name in ("env", "set_env") and re.search("[= ]", line):
            key, value = re.split(" *= *| +", line, maxsplit=1)
            os.environ[key] = value
        elif name == "run":
            self.run_file(*re.sub(r"^(-\w +)*", "", line).split())
        elif name == "pylab":
            self.run("import numpy, matplotlib; from pylab import *", "<pylab>", 0)
        return None

    def run_file(self, name: str, *arguments: str) -> None:
        path = os.path.abspath(name if os.path.exists(name) else f"{name}.py")
        with open(path, encoding="utf-8-sig") as file:
            cells = [file.read()]
        if name.endswith(".ipynb"):
            listed = importlib.import_module("json").loads(cells[0])["cells"]
            cells = ["".join(it["source"]) for it in listed if it["cell_type"] == "code"]
        usual, sys.argv = sys.argv, [name, *arguments]
        try:
            for cell in cells:
                self.run(cell, path, 0)
        finally:
            sys.argv = usual

    def run_cell_magic(self, name: str, line: str, body: str, place: Any = ("<cell>", 0)) -> Any:
        if name in PYTHON_CELLS:
            return self.run(body, *place)
        if name == "capture":
            out, err = io.StringIO(), io.StringIO()
            with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
                self.run(body, *place)
            caught = types.SimpleNamespace(stdout=out.getvalue(), stderr=err.getvalue(), show=Inert)
            self.namespace.update({it: caught for it in line.split() if it.isidentifier()})
        elif name in ("writefile", "file"):
            file_name = re.sub(r"^(-a|--append) +", "", line)
            mode = "w" if file_name == line else "a"
            with open(self.expanded(file_name).strip("'\""), mode, encoding="utf-8") as file:
                file.write(body)
            importlib.invalidate_caches()
        elif name in ("bash", "sh"):
            self.shell(body, name)
        return None

    def __getattr__(self, name: str) -> Inert:
        return Inert().__getattr__(name)


def remember_lines(path: str, text: str) -> None:
    """Makes tracebacks and `inspect` quote `text`, whatever the file holds."""
    linecache.cache[path] = (len(text), None, [f"{it}\n" for it in text.split("\n")], path)


def cells_in(text: str, header: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str, int]]:
    """Each cell's header and code, and the number of lines before that code."""
    headers = list(header.finditer(text))
    line = text.count("\n", 0, headers[0].start()) if headers else 0
    for found, end in zip(headers, [*(it.start() for it in headers[1:]), len(text)]):
        yield found, text[found.end() : end], line + 1
        line += text.count("\n", found.start(), end)


def run_script(code: str, namespace: dict[str, Any]) -> None:
    """Runs a notebook's joined cells, as a program or as a module that is being imported."""
    path, is_program = namespace.get("__file__", "<notebook>"), namespace["__name__"] == "__main__"
    remember_lines(path, code)
    kernel, folder = Kernel(namespace), os.getcwd()
    for number, (_, cell, line) in enumerate(cells_in(code, CELL_HEADER), 1):
        try:
            kernel.run(cell, path, line)
        except MemoryError:
            raise
        except BaseException as error:
            if is_program and isinstance(error, SystemExit):
                raise
            sys.stderr.write(kernel.note_failure(error, path, f"code cell {number}"))
    # The tests look for their files where they were started.
    os.chdir(folder)
