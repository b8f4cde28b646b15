"""Measure and wrap text without a renderer. Widths are in points, at `COMPACT_FONT_SIZE`."""

import textwrap
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

COMPACT_FONT_SIZE = 10
LINE_HEIGHT = 1.2 * COMPACT_FONT_SIZE
HINTING_MARGIN = 1.03  # a renderer that aligns glyphs to pixels draws text up to this much wider
# In units of the font size, as matplotlib's `legend` takes them.
LEGEND_SPACING = {"handlelength": 1.8, "handletextpad": 0.5, "columnspacing": 1.0}


def measure_text(text: str) -> float:
    """Return the width of the longest line of `text`."""
    return HINTING_MARGIN * max(sum(map(_measure_character, line)) for line in text.split("\n"))


@lru_cache(maxsize=256)
def wrap_to_width(text: str, width: float) -> str:
    """Return `text` if it fits `width`, and otherwise rewrap it. A word is never divided."""
    if measure_text(text) <= width:
        return text
    text = text.replace("\n", " ")
    if any(measure_text(word) > width for word in text.split(" ")):
        text = text.replace("\xa0", " ")
    for column_count in range(len(text), 0, -1):
        wrapped = textwrap.fill(text, column_count, break_long_words=False, break_on_hyphens=False)
        if all(measure_text(line) <= width or " " not in line for line in wrapped.split("\n")):
            break
    return wrapped


def fit_legend(labels: Sequence[str], width: float) -> dict[str, Any]:
    """Return the options of the legend with the fewest rows whose `labels` fit `width`."""
    spacing = COMPACT_FONT_SIZE * sum(LEGEND_SPACING.values())
    widths = [measure_text(label) + spacing for label in labels]
    width += COMPACT_FONT_SIZE * LEGEND_SPACING["columnspacing"]  # none follows the last column
    column_counts = (
        count
        for count in range(len(labels), 1, -1)
        if sum(column.max() for column in np.array_split(widths, count)) <= width
    )
    padding = {"borderpad": 0, "borderaxespad": 0.3, "labelspacing": 0.3}
    return {"ncols": next(column_counts, 1), **LEGEND_SPACING, **padding}


@cache
def _measure_character(character: str) -> float:
    """Return the advance of `character`. The bars on either side give a space its width."""
    font = FontProperties(size=COMPACT_FONT_SIZE)
    enclosed, bars = (
        text_to_path.get_text_width_height_descent(text, font, False)[0]
        for text in (f"|{character}|", "||")
    )
    return enclosed - bars
