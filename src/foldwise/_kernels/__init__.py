"""The compiled kernels, each in the best build that this processor runs."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

_WANTS_BASELINE = os.environ.get("FOLDWISE_BASELINE", "") not in ("", "0")
USES_V3: bool = not _WANTS_BASELINE and import_module(f"{__name__}._cpu").runs_v3()


def _load(kernel: str) -> ModuleType:
    baseline = f"{__name__}.{kernel}"
    tuned = f"{baseline}_v3"
    return import_module(tuned if USES_V3 and find_spec(tuned) else baseline)


if not TYPE_CHECKING:  # Type checkers read each kernel's stub instead.

    def __getattr__(kernel: str) -> ModuleType:
        if not find_spec(f"{__name__}.{kernel}"):
            raise AttributeError(f"module {__name__!r} has no kernel {kernel!r}")
        globals()[kernel] = _load(kernel)
        return globals()[kernel]
