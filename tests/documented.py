"""Every public name, and a way to run the examples in a text."""

import doctest
import re
from importlib import import_module
from importlib.util import find_spec

import pytest

MODULES = [
    "foldwise",
    *(f"foldwise.{part}" for part in ("metrics", "model_selection", "preprocessing")),
]
MODULES += ["foldwise.dask"] if find_spec("dask") else []
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(import_module, MODULES)
    for name in module.__all__
}

# What an example needs beyond foldwise's own dependencies, by the words that show it.
NEEDS = {
    "pandas": r"\bpandas\b|\.to_frame\(|\.report\(",
    "matplotlib": r"\.plot\w*\(",
    **{
        name: rf">>> (import|from) .*\b{name}\b" for name in ("dask", "polars", "torch", "lightgbm")
    },
}


def run_examples(name, text):
    examples = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    code = "".join(f">>> {example.source}" for example in examples.examples)
    modules = [pytest.importorskip(need) for need, sign in NEEDS.items() if re.search(sign, code)]
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    try:
        assert not doctest.DocTestRunner(optionflags=flags).run(examples).failed
    finally:
        if any(module.__name__ == "matplotlib" for module in modules):
            import_module("matplotlib.pyplot").close("all")
