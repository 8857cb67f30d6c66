"""Asks the processor which build of the kernels it can run.

Kernels that gain from AVX2 are built twice, and the wrong build would crash on an illegal
instruction. The question is a compiler builtin, which pyx/meson.build passes in as a macro.
"""

cdef extern from *:
    bint FOLDWISE_RUNS_V3


def runs_v3():
    """Whether x86-64-v3 kernels were built and this processor runs them."""
    return FOLDWISE_RUNS_V3
