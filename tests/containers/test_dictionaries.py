"""The hash table numbers values as a dict does, in each form and at each size."""

import numpy as np
import pytest

from foldwise._inputs.labels.dictionaries import from_dictionary, from_fixed_width, from_objects


def texts(n_distinct, n_rows):
    """Of every length around the 8- and 12-byte limits, and with characters of every width."""
    distinct = [f"{'aé€😀'[i % 4]}{'.' * (i % 15)}{i}" for i in range(n_distinct - 1)] + [""]
    rows = np.random.default_rng(0).integers(0, n_distinct, n_rows)
    return [distinct[row].encode().decode() for row in rows.tolist()]  # Each is its own object.


@pytest.mark.parametrize(("n_distinct", "n_rows"), [(1, 1), (70, 300), (40_000, 210_000)])
@pytest.mark.parametrize("form", ["fixed width", "objects", "string", "large_string", "polars"])
def test_text_in_any_form(form, n_distinct, n_rows):
    rows = texts(n_distinct, n_rows)
    if form == "fixed width":
        dictionary, entries = from_fixed_width(np.array(rows))
    elif form == "objects":
        dictionary, entries = from_objects(np.array(rows, object), "y", spell_out_mixed=False)
    elif form == "polars":
        dictionary, entries = from_dictionary(pytest.importorskip("polars").Series(rows))
    else:
        column = pytest.importorskip("pyarrow").chunked_array([["x", *rows[:9]], rows[9:]], form)
        dictionary, entries = from_dictionary(column[1:])
    assert dictionary.tolist() == list(dict.fromkeys(rows))
    assert dictionary[entries].tolist() == rows


def test_objects_with_one_hash_are_told_apart():
    items = np.array([-1, -2, -1.0, (-1,), (-2,), -2], object)  # hash(-1) == hash(-2)
    assert from_objects(items, "y", spell_out_mixed=False)[1].tolist() == [0, 1, 0, 2, 3, 1]


def test_an_error_in_a_comparison_reaches_the_caller():
    class Touchy:
        def __hash__(self):
            return 0

        def __eq__(self, other):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        from_objects(np.array([Touchy(), Touchy()]), "y", spell_out_mixed=False)
