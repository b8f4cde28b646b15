"""What a touch screen needs from an explorer: where a finger can drag, and a hint for it."""

import re
from collections.abc import Iterable

from matplotlib.artist import Artist
from matplotlib.lines import Line2D

MOUSE_OR_KEYBOARD_PATTERN = re.compile(r"[←→↑↓]|\b(arrow|key|shift|click|mouse)", re.IGNORECASE)


def find_handles(artists: Iterable[Artist]) -> list[Line2D]:
    """Return the visible lines and points whose `picker` is true, or all if none has it set."""
    lines = [artist for artist in artists if isinstance(artist, Line2D)]
    if any(line.get_picker() is not None for line in lines):
        lines = [line for line in lines if line.get_picker()]
    return [line for line in lines if line.get_visible()]


def get_default_touch_hint(hint: str) -> str:
    """Return `hint`, or an empty string if it mentions a mouse or a keyboard."""
    return "" if MOUSE_OR_KEYBOARD_PATTERN.search(hint) else hint
