"""The driver's end of its socket to the judge. Importing this takes the socket off stdin."""

from __future__ import annotations

import fcntl
import os
import re

# Bound now, since a test may mock them.
from os import _exit, getpid, read, write

ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n"}
# Above any number that a beginner passes to `open` by mistake.
LOWEST_DESCRIPTOR = 60


def set_aside(descriptor: int) -> int:
    copy = fcntl.fcntl(descriptor, fcntl.F_DUPFD, LOWEST_DESCRIPTOR)
    os.set_inheritable(copy, False)
    return copy


SOCKET, STDOUT, STDERR = map(set_aside, (0, 1, 2))
PROCESS = getpid()


class Plan:
    def __init__(self) -> None:
        received = bytearray()
        while not received.endswith(b"\n\n"):
            received += read(SOCKET, 1 << 16) or _exit(1)
        plain = {escaped: it for it, escaped in ESCAPES.items()}
        self.lines: dict[str, list[str]] = {}
        for line in received.decode().split("\n"):
            key, _, value = line.partition("\t")
            self.lines.setdefault(key, []).append(re.sub(r"\\.", lambda it: plain[it[0]], value))

    def values(self, key: str) -> list[str]:
        return self.lines.get(key, [])

    def value(self, key: str) -> str:
        return "".join(self.values(key))


def write_all(descriptor: int, text: str) -> None:
    left = memoryview(text.encode(errors="replace"))
    while left:
        left = left[write(descriptor, left) :]


def is_forked() -> bool:
    return getpid() != PROCESS


def send(kind: str, **fields: object) -> None:
    """Returns once the judge has read its clocks."""
    if is_forked():
        _exit(0)
    given = (
        f"{key}={value}".translate(ESCAPING) for key, value in fields.items() if value is not None
    )
    write_all(SOCKET, "\t".join([PLAN.value("secret"), kind, *given]) + "\n")
    if not read(SOCKET, 1):
        _exit(0)


ESCAPING = str.maketrans(ESCAPES)
PLAN = Plan()
with open(os.devnull) as nothing:
    os.dup2(nothing.fileno(), 0)
