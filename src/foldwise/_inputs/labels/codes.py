"""The dtype in which codes are stored."""

import numpy as np


def code_dtype(n_codes: int) -> type[np.uint8] | type[np.int32]:
    """The narrower of the two dtypes that kernels write which holds `range(n_codes)`."""
    return np.uint8 if n_codes <= 256 else np.int32
