"""Compares a foldwise call with the same call to scikit-learn."""

import logging
import warnings
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal

SKLEARN = tuple(map(int, sklearn.__version__.split(".")[:2]))
REFUSALS = ValueError | TypeError | ZeroDivisionError


def needs_sklearn(*version):
    """Skip a test whose oracle, scikit-learn, answers otherwise before this version."""
    return pytest.mark.skipif(version > SKLEARN, reason=f"compares with scikit-learn {version}")


@contextmanager
def handed_over():
    """Collect the messages about calls that were handed to scikit-learn."""
    messages = []
    handler = logging.Handler()
    handler.emit = lambda record: messages.append(record.getMessage())
    logger = logging.getLogger("foldwise")
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield messages
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@dataclass
class Outcome:
    value: object
    error: Exception | None
    warning_classes: set


def outcome_of(call):
    value = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = call()
        except Exception as raised:
            error = raised
    return Outcome(value, error, {warning.category for warning in caught})


def public_class(error):
    return next(kind for kind in type(error).__mro__ if "foldwise" not in kind.__module__)


def assert_same_value(ours, theirs, rtol=1e-12, atol=1e-14):
    """Same structure, types and dtypes; floats agree to rounding and the rest exactly.

    The types of floats are those of 1.9, and other versions choose otherwise.
    """
    if SKLEARN != (1, 9) and not isinstance(theirs, list | tuple | dict | str | None):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        theirs = theirs.astype(ours.dtype) if ours.dtype.kind == "f" else theirs
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_same_value(list(ours.values()), list(theirs.values()), rtol, atol)
    elif isinstance(theirs, list | tuple):
        for our_item, their_item in zip(ours, theirs, strict=True):
            assert_same_value(our_item, their_item, rtol, atol)
    elif np.asarray(theirs).dtype.kind == "f":
        assert_allclose(ours, theirs, rtol, atol, strict=True)
    else:
        assert_array_equal(ours, theirs, strict=True)


def assert_matches(our_call, their_call, **tolerances):
    """Both give the same value and warning classes, or the same exception class, natively.

    Errors and warnings are those of 1.9, which refuses other input than older versions do.
    """
    with handed_over() as messages:
        ours = outcome_of(our_call)
    theirs = outcome_of(their_call)
    assert not messages
    if SKLEARN < (1, 9) and (ours.error or theirs.error):
        assert isinstance(ours.error, REFUSALS | type(theirs.error) | None)
        return
    assert public_class(ours.error) is type(theirs.error), (ours.error, theirs.error)
    if theirs.error is None:
        assert_same_value(ours.value, theirs.value, **tolerances)
        assert ours.warning_classes == theirs.warning_classes or SKLEARN != (1, 9)
