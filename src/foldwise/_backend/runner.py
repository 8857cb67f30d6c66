"""Run a script or a module with scikit-learn patched to use foldwise."""

import argparse
import atexit
import builtins
import os
import sys
from contextlib import ExitStack
from importlib.machinery import SourceFileLoader
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from foldwise._backend import patch


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m foldwise",
        usage="%(prog)s [-h] [--version] [--verbose] (script.py | -m module) [argument ...]",
        description=__doc__,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"foldwise {version('foldwise')}")
    parser.add_argument(
        "--verbose",
        action="store_true",
        help="end with the calls that ran natively, and those handed back to scikit-learn",
    )
    parser.add_argument("-m", action="store_true", help="run a module, as python -m does")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.command:
        parser.error("name a script, or a module after -m")
    program = options.command[0]
    try:
        source = None if options.m else Path(program).read_bytes()
    except OSError as error:
        parser.error(f"can't open file {program!r}: {error.strerror}")

    sys.argv[:] = options.command
    if not options.m and not sys.flags.safe_path:
        sys.path[0] = str(Path(program).resolve().parent)
    try:
        patch()
    except RuntimeError as refusal:
        sys.exit(str(refusal))
    if options.verbose:
        _report_at_exit()
    if source is None:
        _run_module(program)
    else:
        _run_script(source, os.path.abspath(program))


def _report_at_exit() -> None:
    """By then the program's threads and its own exit handlers have finished."""
    from foldwise._backend import swaps, tally

    at_exit = ExitStack()
    calls = at_exit.enter_context(tally.recording())
    at_exit.callback(lambda: print(tally.summary(calls, swaps.left_alone), file=sys.stderr))
    atexit.register(at_exit.close)


def _emptied_main() -> dict[str, Any]:
    """The namespace of the real `__main__`, where pickle and multiprocessing will look.

    runpy's public functions lend a temporary one, which multiprocessing never sees and which is
    gone before the program's threads and exit handlers have run.
    """
    namespace = vars(sys.modules["__main__"])
    namespace.clear()
    namespace.update(vars(ModuleType("__main__")), __builtins__=builtins)
    if sys.version_info < (3, 14):  # Since then, annotations are evaluated on demand.
        namespace["__annotations__"] = {}
    return namespace


def _run_module(name: str) -> None:
    from foldwise._compat.private import run_module_as_main

    sys.argv[0] = "-m"  # As under python, until the module is found.
    _emptied_main()
    run_module_as_main(name)


def _run_script(source: bytes, path: str) -> None:
    namespace = _emptied_main()
    namespace.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    exec(compile(source, path, "exec", dont_inherit=True), namespace)
