"""A seed's normal draws, the first of which are cached, since drawing them dominates a frame."""

import math
from copy import deepcopy
from functools import cached_property, lru_cache

import numpy as np

from slrlab.inputs.arguments import create_random_state
from slrlab.least_squares import Array

CACHED_COUNT = 410_000  # enough for 1,000 samples of the largest size


class NormalStream:
    """Gives the same draws as `create_random_state(seed).standard_normal`."""

    def __init__(self, seed: int) -> None:
        self._cached_draws, self._shared_rng = _draw_prefix(seed)

    def standard_normal(self, shape: tuple[int, int]) -> Array:
        count = math.prod(shape)
        draws, self._cached_draws = self._cached_draws[:count], self._cached_draws[count:]
        if len(draws) < count:
            draws = np.concatenate([draws, self._rng.standard_normal(count - len(draws))])
        return draws.reshape(shape)

    @cached_property
    def _rng(self) -> np.random.RandomState:
        return deepcopy(self._shared_rng)


@lru_cache(maxsize=1)
def _draw_prefix(seed: int) -> tuple[Array, np.random.RandomState]:
    rng = create_random_state(seed)
    draws = rng.standard_normal(CACHED_COUNT)
    draws.flags.writeable = False
    return draws, rng
