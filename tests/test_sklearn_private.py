"""Each private name that foldwise relies on is still there, and still does its job."""

import pytest

from foldwise import _sklearn_private as private


def test_positional_arguments_can_be_deprecated():
    @private.deprecate_positional_args(version="9.9")
    def function(*, option):
        return option

    with pytest.warns(FutureWarning, match="9.9"):
        assert function(3) == 3
