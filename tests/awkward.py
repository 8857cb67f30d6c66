"""The many ways in which users hold one column of labels."""

import enum
from importlib.util import find_spec

import numpy as np
import pytest

WORDS = np.array(["", "B", "a", "a b", "a rather long label", "b", "é"])


class Letter(str, enum.Enum):  # noqa: UP042 - NumPy spells this older kind of enum wrongly.
    A, B, C, D, E, F, G = "abcdefg"


class Tensor:
    """Offers DLPack and nothing else."""

    def __init__(self, array):
        self.shape, self._array = array.shape, array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)


def _in(module, make):
    return lambda codes: make(pytest.importorskip(module), codes)


def _words(codes):
    return WORDS[codes].tolist()


# Each turns codes from 0 to 6 into labels that sort in the same order.
FORMS = {
    **{
        dtype: lambda codes, dtype=dtype: codes.astype(dtype)
        for dtype in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 g >i2 >u8 >f8 O M8[D] >m8[s]".split()  # noqa: SIM905
    },
    "negative": lambda codes: (codes - 3).astype("i1"),
    "from one": lambda codes: codes + 1,
    "gaps": lambda codes: codes * 5000,
    "wide": lambda codes: (codes - 3) * 10**18,
    "wide floats": lambda codes: codes * 1e15,
    "near 2**60": lambda codes: codes + 2**60,
    "top of uint64": lambda codes: codes.astype("u8") + np.uint64(2**64 - 7),
    "top of uint32": lambda codes: (codes + 2**32 - 7).astype("u4"),
    "bottom of int64": lambda codes: codes + np.iinfo("i8").min,
    "large longdouble": lambda codes: codes.astype("g") * 2**40,
    "nanoseconds": lambda codes: (codes * 10**17).astype("M8[ns]"),
    "python dates": lambda codes: codes.astype("M8[D]").astype(object),
    "reversed": lambda codes: codes[::-1].copy()[::-1],
    "strided": lambda codes: codes.repeat(3)[::3],
    "unaligned": unaligned,
    "column": lambda codes: codes[:, None],
    "unmasked": np.ma.array,
    "dlpack": Tensor,
    "list": lambda codes: codes.tolist(),
    "tuple": lambda codes: tuple(codes.tolist()),
    "list across 2**63": lambda codes: [2**63 - 3 + code for code in codes.tolist()],
    "list past 64 bits": lambda codes: [2**70 + code for code in codes.tolist()],
    "enums": lambda codes: [list(Letter)[code] for code in codes],
    "U": lambda codes: WORDS[codes],
    "U1": lambda codes: codes.astype("U1"),
    "swapped U": lambda codes: WORDS.astype(">U20")[codes],
    "StringDType": lambda codes: WORDS[codes].astype("T"),
    "object strings": lambda codes: WORDS[codes].astype(object),
    "list of strings": _words,
    "pandas": _in("pandas", lambda pd, codes: pd.Series(codes, np.arange(len(codes))[::-1])),
    "pandas Int64": _in("pandas", lambda pd, codes: pd.Series(codes + 2**60, dtype="Int64")),
    "pandas str": _in("pandas", lambda pd, codes: pd.Series(_words(codes))),
    "pandas python str": _in("pandas", lambda pd, codes: pd.array(_words(codes), "string[python]")),
    "pandas frame": _in("pandas", lambda pd, codes: pd.DataFrame({"y": _words(codes)})),
    "pandas index": _in("pandas", lambda pd, codes: pd.Index(codes)),
    "pandas categories": _in(
        "pandas", lambda pd, codes: pd.Categorical(_words(codes), ["unused", *WORDS[::-1]])
    ),
    "pandas number categories": _in(
        "pandas", lambda pd, codes: pd.Series(pd.Categorical(codes, [0.5, *range(6, -1, -1)]))
    ),
    "pandas zoned dates": _in(
        "pandas", lambda pd, codes: pd.Series(pd.to_datetime(codes, unit="D", utc=True))
    ),
    "polars": _in("polars", lambda pl, codes: pl.Series(codes + 2**60)),
    "polars str": _in("polars", lambda pl, codes: pl.Series(_words(codes))),
    "polars categories": _in("polars", lambda pl, c: pl.Series(_words(c), dtype=pl.Categorical)),
    "polars enum": _in("polars", lambda pl, c: pl.Series(_words(c), dtype=pl.Enum(WORDS))),
    "polars frame": _in("polars", lambda pl, codes: pl.DataFrame({"y": _words(codes)})),
    "arrow": _in("pyarrow", lambda pa, codes: pa.array(codes)),
    "arrow chunks": _in(
        "pyarrow", lambda pa, c: pa.chunked_array([_words(c[:1]), _words(c[1:])], pa.string())
    ),
    "arrow dictionaries": _in(
        "pyarrow",
        lambda pa, c: pa.chunked_array(
            [pa.array(_words(part), pa.string()).dictionary_encode() for part in (c[:1], c[1:])]
        ),
    ),
}
if find_spec("pyarrow"):
    FORMS["pandas arrow"] = _in("pandas", lambda pd, c: pd.array(c + 2**60, "int64[pyarrow]"))
