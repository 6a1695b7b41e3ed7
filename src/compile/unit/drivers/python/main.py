"""Lists or runs the tests of one Python file or notebook. `../../protocol.rs` has the protocol."""

from __future__ import annotations

import sys

STARTUP_MODULES = frozenset(sys.modules)


def main() -> None:
    import gc
    import importlib.util

    # Loading a framework makes many objects and no garbage.
    gc.disable()
    from channel import PLAN, send

    is_pytest = PLAN.value("framework") == "pytest"
    if is_pytest and not importlib.util.find_spec("pytest"):
        sys.path += PLAN.values("framework_path")
    from suite import Suite

    try:
        run = importlib.import_module(f"under_{PLAN.value('framework')}").run
    except ImportError as error:
        return send("abort", outcome="missing", message=error)
    suite = Suite(STARTUP_MODULES)
    try:
        run(suite)
    except BaseException as error:
        suite.break_off(error)
    suite.finish()


main()
