"""Every form of `random_state`: None, an integer, a RandomState or a Generator."""

from typing import TypeAlias

import numpy as np

from foldwise._kernels import _shuffling

Seed: TypeAlias = "int | np.integer | np.random.RandomState | np.random.Generator | None"


def is_seed(random_state: object) -> bool:
    if isinstance(random_state, int | np.integer):
        return 0 <= int(random_state) < 2**32
    return random_state is None or isinstance(
        random_state, np.random.RandomState | np.random.Generator
    )


def as_generator(random_state: Seed) -> "np.random.Generator":
    """A Generator that advances the one passed or, for None, what `np.random.seed` seeds."""
    return np.random.default_rng(_source(random_state))


def as_draws(random_state: "Seed | _shuffling.Draws") -> _shuffling.Draws:
    """What the kernels shuffle with. An integer gives the draws of `RandomState(integer)`."""
    if isinstance(random_state, _shuffling.Draws):
        return random_state
    return _shuffling.Draws(_source(random_state))


def _source(random_state: object) -> "int | np.random.BitGenerator":
    if isinstance(random_state, int | np.integer):
        if not is_seed(random_state):
            raise ValueError(
                f"Seed must be between 0 and 2**32 - 1, but random_state is {random_state}."
            )
        return int(random_state)
    if random_state is None or random_state is np.random:
        return np.random.get_bit_generator()  # type: ignore[attr-defined]
    if isinstance(random_state, np.random.Generator):
        return random_state.bit_generator
    if isinstance(random_state, np.random.RandomState):
        # NumPy 2.1 has no public way to it. Since 2.2, `default_rng` reads this same attribute.
        return random_state._bit_generator
    raise ValueError(
        f"{random_state!r} cannot be used to seed a shuffle: random_state must be None, an "
        "integer, a numpy.random.RandomState or a numpy.random.Generator."
    )
