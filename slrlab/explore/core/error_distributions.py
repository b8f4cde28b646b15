"""Simulated errors that satisfy the model's assumptions, or violate one of them."""

import numpy as np

from slrlab.least_squares import Array

from .normal_stream import NormalStream

ERROR_PATTERNS = ("even", "skewed", "fanning out", "widest at the ends", "correlated")
# Dropdown labels, mapped to patterns. `Explorer.set` accepts either.
ERROR_OPTIONS = {"equal spread" if name == "even" else name: name for name in ERROR_PATTERNS}
WINDOW_SIZE = 5  # a correlated error is a moving sum of this many draws, in order of x


def simulate_errors(
    pattern: str, x: Array, reps: int, rng: np.random.RandomState | NormalStream
) -> Array:
    """Return `reps` rows of errors. Every pattern has mean 0 and average variance 1."""
    if pattern == "correlated":
        sums = rng.standard_normal((reps, len(x) + WINDOW_SIZE)).cumsum(axis=1)
        rank = x.argsort(kind="stable").argsort()
        return (sums[:, WINDOW_SIZE:] - sums[:, :-WINDOW_SIZE])[:, rank] / WINDOW_SIZE**0.5
    normal = rng.standard_normal((reps, len(x)))
    if pattern == "even":
        return normal
    if pattern == "skewed":
        return (normal**2 - 1) / 2**0.5
    unit_x = (x - x.min()) / np.ptp(x)
    scale = unit_x + 0.05 if pattern == "fanning out" else (unit_x - unit_x.mean()) ** 2 + 0.01
    return normal * (scale / np.sqrt(np.mean(scale**2)))
