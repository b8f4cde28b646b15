"""The space that a host has for an explorer's figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

# The width and the greatest height, in CSS pixels. It is empty if the wide layout is legible.
type Space = Sequence[float]

PIXELS_PER_POINT = 1.11  # in a compact layout, so that its 10 pt text has over 11 pixels
initial_space: ContextVar[Space] = ContextVar("initial_space", default=())


@contextmanager
def use_initial_space(space: Space) -> Iterator[None]:
    """Lay out the explorers that start in this `with` block for `space`, which saves a resize."""
    token = initial_space.set(space)
    try:
        yield
    finally:
        initial_space.reset(token)
