"""Divide a wide figure's panels into rows for a narrow one. Lengths are in points."""

import math
from dataclasses import dataclass
from itertools import batched, groupby

import numpy as np
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec, SubplotSpec

MIN_PANEL_SCALE = 2 / 3  # a panel keeps at least this fraction of its width
ROW_ASPECT = 1.02  # the height to the width of a row whose panel had the whole figure


@dataclass(frozen=True)
class Stack:
    specs: dict[SubplotSpec, SubplotSpec]  # each panel's new position, by its old one
    aspect: float  # the preferred height of the figure, as a multiple of its width


def stack_panels(figure: Figure, width: float) -> Stack | None:
    """Return rows for a figure of `width`, or None if the panels fit or are not on one grid.

    Consecutive panels of equal width share a row, as many as fit. Any other starts a new row.
    """
    wide_width = 72 * figure.get_figwidth()
    specs = {spec for ax in figure.axes if (spec := ax.get_subplotspec())}
    if width >= MIN_PANEL_SCALE * wide_width or len({spec.get_gridspec() for spec in specs}) != 1:
        return None
    rows: list[tuple[SubplotSpec, ...]] = []
    in_reading_order = sorted(specs, key=lambda spec: spec.num1)
    for fraction, group in groupby(in_reading_order, lambda spec: _get_fractions(spec)[0]):
        panels = list(group)
        max_count = max(1, int(width / (MIN_PANEL_SCALE * fraction * wide_width)))
        rows += batched(panels, max(n for n in range(1, max_count + 1) if len(panels) % n == 0))
    # A row's height follows the area that its panels had, so the main panel stays the largest.
    heights = [math.sqrt(math.prod(_get_fractions(row[0]))) for row in rows]
    column_count = math.lcm(*map(len, rows))
    grid = GridSpec(len(rows), column_count, figure, height_ratios=heights)
    new_specs = {}
    for row_index, row in enumerate(rows):
        span = column_count // len(row)
        for index, spec in enumerate(row):
            new_specs[spec] = grid[row_index, index * span : (index + 1) * span]
    return Stack(new_specs, ROW_ASPECT * sum(heights))


def _get_fractions(spec: SubplotSpec) -> tuple[float, float]:
    """Return the fractions of its grid's width and height that `spec` spans."""
    grid = spec.get_gridspec()
    widths, heights = np.asarray(grid.get_width_ratios()), np.asarray(grid.get_height_ratios())
    return widths[spec.colspan].sum() / widths.sum(), heights[spec.rowspan].sum() / heights.sum()
