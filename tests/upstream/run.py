"""Runs scikit-learn's own tests, from its installed package, under `foldwise.patch()`.

Usage: python tests/upstream/run.py [part of a module's name ...] [pytest option ...]
"""

import os
import sys
from itertools import takewhile
from pathlib import Path

import pytest
import sklearn

MODULES = [
    "sklearn.metrics.tests.test_classification",
    "sklearn.metrics.tests.test_common",
    "sklearn.metrics.tests.test_ranking",
    "sklearn.metrics.tests.test_regression",
    "sklearn.metrics.tests.test_score_objects",
    "sklearn.model_selection.tests.test_split",
    "sklearn.model_selection.tests.test_validation",
    "sklearn.model_selection.tests.test_classification_threshold",
    "sklearn.preprocessing.tests.test_data",
    "sklearn.preprocessing.tests.test_common",
]


def main():
    parts = list(takewhile(lambda word: not word.startswith("-"), sys.argv[1:]))
    modules = [name for name in MODULES if any(part in name for part in parts or [""])]
    if not modules:
        return f"No module's name holds any of {parts}."
    # An empty configuration keeps this project's settings away from scikit-learn's tests.
    settings = ["-c", os.devnull, "--rootdir", str(Path(sklearn.__file__).parent)]
    plugins = ["-p", "under_patch", "-p", "no:cacheprovider"]
    return pytest.main([*settings, *plugins, "--pyargs", *modules, *sys.argv[1 + len(parts) :]])


if __name__ == "__main__":
    sys.exit(main())
