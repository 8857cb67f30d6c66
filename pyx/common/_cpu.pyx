"""Asks the processor which build it can run."""

cdef extern from *:
    bint FOLDWISE_RUNS_V3


def runs_v3():
    """Whether x86-64-v3 kernels were built and this processor runs them."""
    return FOLDWISE_RUNS_V3
