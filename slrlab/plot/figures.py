"""Figures and axes: their style, labels and alt text."""

import re
import textwrap
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from slrlab.inputs.arguments import check_count
from slrlab.inputs.columns import Column

from .axis_labels import get_axis_label
from .palette import TEXT_COLOR
from .pictures import NARROW_DPI, create_mime_bundle, render_picture, settings
from .reflow import OUTSIDE_LEGEND_ID, Reflow, can_reflow

FONT_SIZE = 11
MAX_PANELS = 12
MIN_WIDE_INCHES = 4.5  # wider axes have room for more ticks, and for a legend at the side


class AltTextFigure(Figure):
    """A figure that a notebook displays with alt text, joined from the labels of its axes."""

    def to_mime_bundle(self, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the data and metadata of a notebook output that shows this figure."""
        picture, narrow = render_picture(self), None
        if settings.narrow_layout and can_reflow(self):
            with Reflow(self, settings.narrow_layout.width):
                narrow = render_picture(self, NARROW_DPI)
        return create_mime_bundle(alt, picture, narrow)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        data, metadata = self.to_mime_bundle(get_alt_text(self))
        display(data, metadata=metadata, raw=True)


def get_alt_text(figure: Figure) -> str:
    return " ".join(str(ax.get_label()) for ax in figure.axes)


def panels(count: int = 2) -> list[Axes]:
    """Create `count` empty axes in one figure, two to a row, to pass to plots as `ax=`."""
    import matplotlib.pyplot as plt

    check_count("count", count, MAX_PANELS)
    rows = (count + 1) // 2
    size = (8, 4.2) if count == 1 else (9, 2.9 * rows + 0.8)
    figure = plt.figure(FigureClass=AltTextFigure, figsize=size, layout="constrained")
    return [figure.add_subplot(rows, min(count, 2), index + 1) for index in range(count)]


def prepare_axes(ax: Axes | None, x: Column | str, y: Column | str) -> Axes:
    """Label and scale `ax`, or new axes if it is None, for the columns `x` and `y`."""
    if ax is None:
        ax = panels(1)[0]
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=FONT_SIZE - 1, colors=TEXT_COLOR)
    for axis, column in ((ax.xaxis, x), (ax.yaxis, y)):
        name = column if isinstance(column, str) else get_axis_label(column.name)
        axis.set_label_text(wrap_text(name), fontsize=FONT_SIZE, color=TEXT_COLOR, parse_math=False)
        if isinstance(column, Column) and column.is_date:
            locator = dates.AutoDateLocator(column.timezone, minticks=3, maxticks=7)
            axis.set_major_locator(locator)
            axis.set_major_formatter(dates.ConciseDateFormatter(locator, column.timezone))
        elif isinstance(column, Column) and column.categories:
            axis.set_ticks(
                [0, 1], [wrap_text(text, 18) for text in column.categories], parse_math=False
            )
        elif isinstance(column, Column) and column.is_log:
            ax.set_xscale("log")
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
        else:
            is_integer = isinstance(column, Column) and _has_integer_ticks(column)
            max_ticks = 7 if _is_wide(ax) or axis is ax.yaxis else 5
            limit_tick_count(axis, max_ticks, is_integer)
    return ax


def _has_integer_ticks(column: Column) -> bool:
    """Return whether every value is an integer, as years are, and there are over two of them."""
    return not (column.span <= 1 or np.any(column.values % 1 > 0))


def limit_tick_count(axis: Axis, max_ticks: int, integer: bool = False) -> None:
    axis.set_major_locator(ticker.MaxNLocator(max_ticks, steps=[1, 2, 5, 10], integer=integer))
    formatter = ticker.ScalarFormatter(useMathText=False)
    formatter.set_powerlimits((-4, 6))
    axis.set_major_formatter(formatter)


def set_alt_text(ax: Axes, alt: str, title: str = "") -> Axes:
    """Set the alt text of `ax`, and its `title` if there is one."""
    ax.set_label(alt)
    if title:
        title = wrap_text(title, _get_title_width(ax), 3)
        ax.set_title(title, loc="left", fontsize=FONT_SIZE, parse_math=False)
    return ax


def protect_equation(ax: Axes, equation: str) -> str:
    """Add no-break spaces, so that a title wraps after the = or, failing that, between terms."""
    left, equals, right = equation.partition(" = ")
    spaces = " " if len(right) <= _get_title_width(ax) else r"(?<= [-+×]) | (?=× )"
    return left + equals + re.sub(spaces, "\xa0", right)


def _get_title_width(ax: Axes) -> int:
    return 68 if _is_wide(ax) else 42


def add_legend(parent: Axes | Figure, artists: list[Artist], width: int, **options: Any) -> Legend:
    labels = [wrap_text(str(artist.get_label()), width, 3) for artist in artists]
    options = {"fontsize": FONT_SIZE - 1, "frameon": False, "handlelength": 2.6} | options
    legend = parent.legend(artists, labels, **options)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return legend


def add_outside_legend(ax: Axes, artists: list[Artist]) -> None:
    """Add a legend for `artists`, if there are any, outside the axes so that it hides no data."""
    if not artists:
        return
    if _is_wide(ax):
        legend = add_legend(ax, artists, 20, loc="upper left", bbox_to_anchor=(1, 1))
    else:
        legend = add_legend(
            ax, artists, 20, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2
        )
    legend.set_gid(OUTSIDE_LEGEND_ID)


def _is_wide(ax: Axes) -> bool:
    return ax.bbox.width / ax.figure.dpi > MIN_WIDE_INCHES


def wrap_text(text: str, width: int = 36, max_lines: int = 2) -> str:
    return textwrap.fill(text, width, max_lines=max_lines, placeholder="…", break_on_hyphens=False)
