"""The patch changes no signature and no seeded split, whichever scikit-learn is installed."""

import inspect
from importlib import import_module

import numpy as np
import pytest
import sklearn

import foldwise as fw
from foldwise._backend import swaps
from foldwise._backend.tally import recording
from foldwise._compat.versions import differing_names

MODULES = "metrics", "model_selection", "preprocessing"
PAIRS = {
    name: (getattr(import_module(f"sklearn.{module}"), name, None), getattr(ours, name))
    for module in MODULES
    for ours in [import_module(f"foldwise.{module}")]
    for name in ours.__all__
    if name not in swaps.WITHOUT_TWIN or hasattr(sklearn.model_selection, name)
}
SPLITTERS = [name for name, (_, ours) in PAIRS.items() if hasattr(ours, "split")]


def parameters(function):
    return [
        (p.name, p.kind, repr(p.default)) for p in inspect.signature(function).parameters.values()
    ]


def seeded_splits(splitter):
    """Many groups of equal size, so that the order of ties shows."""
    rng, found = np.random.default_rng(0), []
    y, groups = rng.integers(3, size=600), rng.integers(150, size=600)
    can_shuffle = "shuffle" in inspect.signature(splitter).parameters
    seeded = {"random_state": 0} if "random_state" in inspect.signature(splitter).parameters else {}
    for options in [{}, {"shuffle": True, **seeded}] if can_shuffle else [seeded]:
        splits = splitter(**options).split(y, y, groups if "Group" in splitter.__name__ else None)
        found += [(train.tolist(), test.tolist()) for train, test in splits]
    return found


@pytest.mark.parametrize("name", PAIRS)
def test_a_name_is_listed_as_different_exactly_if_it_is(name):
    theirs, ours = PAIRS[name]
    is_same = theirs is not None and parameters(theirs) == parameters(ours)
    if name in SPLITTERS and is_same:
        is_same = seeded_splits(theirs) == seeded_splits(ours)
    assert is_same == (name not in differing_names())


@pytest.mark.parametrize("name", SPLITTERS)
def test_the_patch_changes_no_seeded_split(name):
    theirs, _ = PAIRS[name]
    expected = seeded_splits(theirs)
    with fw.patch():
        assert seeded_splits(theirs) == expected


def test_a_name_that_differs_is_left_alone_and_reported(monkeypatch):
    monkeypatch.setattr(sklearn, "__version__", "1.8.0")
    with fw.patch(), recording() as calls:
        list(sklearn.model_selection.GroupKFold(2).split([0, 1], groups=[0, 1]))
    assert not calls
    assert swaps.left_alone["GroupKFold"] == "in 1.8, its folds differ"


@pytest.mark.parametrize("module", [*MODULES, "metrics.pairwise", "metrics.cluster"])
def test_every_other_public_name_is_scikit_learns_own(module):
    ours, theirs = import_module(f"foldwise.{module}"), import_module(f"sklearn.{module}")
    names = getattr(theirs, "__all__", ["cosine_similarity"])
    others = {name for name in names if name in dir(theirs) and name not in vars(ours)}
    assert others
    assert [name for name in others if getattr(ours, name) is not getattr(theirs, name)] == []
    for absent in "no_such_name", "_classification":
        with pytest.raises(AttributeError, match=f"foldwise.{module}"):
            getattr(ours, absent)
