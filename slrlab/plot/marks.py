"""The artists that plots are made of. A static plot positions each once; an explorer moves it.

Each artist is one matplotlib path, however many points, segments or bars it has, for speed.
"""

from typing import Any, Self, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform, offset_copy

from slrlab.least_squares import Array

from .figures import FONT_SIZE
from .palette import TEXT_COLOR, get_style

HISTOGRAM_BINS = 50
MIN_FULL_BAR_COUNT = 5  # so that the first value does not fill the axes


class Mark(Line2D):
    """Points or lines, in the style of a role from the palette."""

    def __init__(self, ax: Axes, role: str, label: str = "", **style: Any) -> None:
        super().__init__([], [], label=label, gid=role, **(get_style(role) | style))
        ax.add_line(self)

    def through(self, x: Any, y: Any) -> Self:
        self.set_data(np.atleast_1d(x), np.atleast_1d(y))
        return self

    def set_segments(self, x0: Any, y0: Any, x1: Any, y1: Any) -> Self:
        """Set separate segments, each from (x0, y0) to (x1, y1)."""
        x, y = np.full((2, np.broadcast(x0, y0, x1, y1).size, 3), np.nan)
        x[:, 0], x[:, 1], y[:, 0], y[:, 1] = x0, x1, y0, y1
        return self.through(x.ravel(), y.ravel())


class Area(PathPatch):
    """Filled shapes, in the style of a role from the palette."""

    def __init__(self, ax: Axes, role: str, label: str = "", **style: Any) -> None:
        super().__init__(Path(np.empty((0, 2))), label=label, gid=role, **(get_style(role) | style))
        ax.add_patch(self)

    def set_band(self, x: Array, lower: Array, upper: Array) -> Self:
        is_finite = np.isfinite(lower) & np.isfinite(upper)
        edges = np.column_stack([x, lower])[is_finite], np.column_stack([x, upper])[is_finite][::-1]
        self.set_path(Path(np.concatenate([*edges, edges[0][:1]])))
        return self

    def set_rectangles(self, x0: Any, y0: Any, x1: Any, y1: Any) -> Self:
        """Set separate rectangles, each with corners (x0, y0) and (x1, y1)."""
        x0, y0, x1, y1 = np.broadcast_arrays(np.atleast_1d(x0), y0, x1, y1)
        corners = np.stack([x0, y0, x1, y0, x1, y1, x0, y1, x0, y0], axis=1).reshape(-1, 2)
        codes = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]
        self.set_path(Path(corners, np.tile(codes, len(x0))))
        return self

    def set_histogram(self, values: Array, low: float, high: float) -> Self:
        """Set bars for the `values` between `low` and `high`, scaled to a maximum height of 1."""
        counts, edges = np.histogram(
            (values - low) / (high - low), bins=HISTOGRAM_BINS, range=(0, 1)
        )
        edges, is_nonempty = low + edges * (high - low), counts > 0
        heights = counts / counts.max(initial=MIN_FULL_BAR_COUNT)
        return self.set_rectangles(
            edges[:-1][is_nonempty], 0, edges[1:][is_nonempty], heights[is_nonempty]
        )


class Squares(Artist):
    """Squares that darken where they overlap, so that all of each one's area can be seen."""

    LAYER_COUNT = 30  # squares within one path do not darken each other

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._sides: tuple[Array, ...] = (np.empty(0),) * 3
        self._layer = Area(ax, "squares")
        self._layer.remove()  # it is drawn from here, once for each layer
        ax.add_artist(self).set_zorder(1)

    def set_sides(self, x: Array, y0: Array, y1: Array) -> Self:
        """Set each square's side from (x, y0) to (x, y1). It extends towards the axes' centre."""
        self._sides = x, y0, y1
        return self

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        x, y0, y1 = self._sides
        (x_scale, _, _), (_, y_scale, _), _ = self._ax.transData.get_affine().get_matrix()
        direction = np.where(x < np.mean(self._ax.get_xlim()), 1, -1)
        opposite_x = x + direction * np.abs(y1 - y0) * y_scale / x_scale
        for layer_index in range(min(len(x), self.LAYER_COUNT)):
            rows = slice(layer_index, None, self.LAYER_COUNT)
            self._layer.set_rectangles(x[rows], y0[rows], opposite_x[rows], y1[rows]).draw(renderer)


def add_points(ax: Axes, count: int, role: str = "data", label: str = "", **style: Any) -> Mark:
    """Add an empty set of points, with a marker size that suits `count` of them."""
    return Mark(ax, role, label, markersize=np.clip(17 / max(count, 1) ** 0.22, 1.5, 8), **style)


def add_caption(ax: Axes, text: str = "", x: float = 0, y: float = 1.03, **style: Any) -> Text:
    """Add `text` at (x, y) in axes coordinates; by default, above the top left corner."""
    style = {"fontsize": FONT_SIZE, "color": TEXT_COLOR, "transform": ax.transAxes, **style}
    return ax.text(x, y, text, parse_math=False, **style)


def offset_from_axes(ax: Axes, dx: float, dy: float) -> Transform:
    """Return the coordinates of `ax`, shifted by `dx` and `dy` points whatever its size."""
    return offset_copy(ax.transAxes, cast(Figure, ax.figure), dx, dy, units="points")


def autoscale_axes(ax: Axes) -> None:
    """Fit the limits of `ax` to its artists."""
    ax.relim()
    ax.autoscale_view()
