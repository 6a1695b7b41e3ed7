"""Stands in for the submission while the tests of a problem with no reference are listed."""

from typing import Any, NoReturn


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return _Anything(name, (_Value,), {})


def __dir__() -> NoReturn:
    raise TypeError("only a real solution can say what it defines")


class _Anything(type):
    def __getattr__(cls, name: str) -> Any:
        return __getattr__(name)


class _Value(metaclass=_Anything):
    """It cannot be counted or looped over, so no list of cases can come from it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return __getattr__(name)
