"""Lay out a finished figure again for a small space, reversibly. Lengths are in points."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import offset_copy

from .stacking import stack_panels
from .text_fitting import COMPACT_FONT_SIZE, LINE_HEIGHT, fit_legend, measure_text, wrap_to_width

OUTSIDE_LEGEND_ID = "outside legend"  # the gid of a legend that may be moved under its axes
MIN_STACKED_ASPECT = 0.7  # a space with less height for its width has no room for more rows
PADDING, TICK_LABEL_GAP = 3, 6


def can_reflow(figure: Figure) -> bool:
    """Return whether constrained layout can position the axes, as it cannot a manual colour bar."""
    grids = {ax.get_gridspec() for ax in figure.axes}
    return figure.get_constrained_layout() or (len(grids) == 1 and None not in grids)


class Reflow(ExitStack):
    """Resizes `figure` to `width` and at most `max_height`, until this context is closed.

    It stacks the panels, gives all text one size, wraps titles, labels and captions, thins the
    ticks, and moves legends under their axes. The figure is left with no layout engine.
    """

    def __init__(self, figure: Figure, width: float, max_height: float = math.inf) -> None:
        super().__init__()
        self._figure = figure
        self._widths: dict[Text, float] = {}
        self._wrapped: dict[Text, tuple[str, str]] = {}  # the original and the wrapped string
        self._font_sizes: dict[Text, float | str] = {}  # the original ones
        self._break_counts: dict[Text, int] = {}
        try:
            self._lay_out(width, max_height)
        except BaseException:
            self.close()
            raise

    def wrap_texts(self) -> bool:
        """Wrap each title, label and caption. Return whether one has more lines than it has had."""
        has_grown = False
        for text, width in self._widths.items():
            self._set_font_size(text)  # set_title resets it
            string = text.get_text()
            is_math = text.get_parse_math() and "$" in string
            if not is_math and (wrapped := wrap_to_width(string, width)) != string:
                self._wrapped[text] = string, wrapped
                text.set_text(wrapped)
            if (break_count := text.get_text().count("\n")) > self._break_counts.get(text, 0):
                self._break_counts[text], has_grown = break_count, True
        return has_grown

    def _lay_out(self, width: float, max_height: float) -> None:
        figure = self._figure
        self.callback(self._restore_texts)
        self.callback(figure.set_layout_engine, figure.get_layout_engine())
        figure.set_layout_engine("none")
        self.callback(
            figure.set_size_inches, figure.get_figwidth(), figure.get_figheight(), forward=False
        )
        height = min(self._arrange_panels(width, max_height), max_height)
        figure.set_size_inches(width / 72, height / 72, forward=False)
        for text in figure.findobj(Text):
            self._set_font_size(text)
        for text in figure.texts:
            self._widths[text] = width - 2 * PADDING
        self.wrap_texts()

        # The first pass finds each panel's size, without the artists that must be fitted to it.
        engine = ConstrainedLayoutEngine(w_pad=PADDING / 72, h_pad=PADDING / 72, hspace=0)
        legends = {ax: legend for ax in figure.axes if (legend := _get_outside_legend(ax))}
        captions = [text for ax in figure.axes for text in _get_captions(ax)]
        with ExitStack() as first_pass:
            for artist in (*legends.values(), *captions):
                first_pass.callback(artist.set_in_layout, artist.get_in_layout())
                artist.set_in_layout(False)
            engine.execute(figure)
        for ax in figure.axes:
            self._fit_axes(ax)
        height += sum(self._move_legend(ax, legend) for ax, legend in legends.items())
        figure.set_size_inches(width / 72, min(height, max_height) / 72, forward=False)
        engine.execute(figure)

    def _assign(
        self, get_value: Callable[[], Any], set_value: Callable[[Any], object], value: Any
    ) -> None:
        """Set `value`. Closing restores the old one, unless other code has set its own since."""
        if (old_value := get_value()) != value:
            self.callback(lambda: get_value() == value and set_value(old_value))
            set_value(value)

    def _set_font_size(self, text: Text) -> None:
        if text.get_fontsize() != COMPACT_FONT_SIZE:
            self._font_sizes[text] = text.get_fontsize()
            text.set_fontsize(COMPACT_FONT_SIZE)

    def _restore_texts(self) -> None:
        for text, size in self._font_sizes.items():
            text.set_fontsize(size)
        for text, (original, wrapped) in self._wrapped.items():
            if text.get_text() == wrapped:
                text.set_text(original)

    def _arrange_panels(self, width: float, max_height: float) -> float:
        """Stack the panels if `width` requires it, and return the figure's preferred height."""
        figure = self._figure
        for ax in figure.axes:
            self.callback(ax.set_in_layout, ax.get_in_layout())  # set_position clears it
            self.callback(ax.set_position, ax.get_position(original=True))
        stack = stack_panels(figure, width) if max_height >= MIN_STACKED_ASPECT * width else None
        if stack is None:
            return 72 * figure.get_figheight()
        for ax in figure.axes:
            if spec := ax.get_subplotspec():
                self._assign(ax.get_subplotspec, ax.set_subplotspec, stack.specs[spec])
                if len(ax.get_shared_y_axes().get_siblings(ax)) > 1:  # only one had tick labels
                    self._show_y_tick_labels(ax)
        return stack.aspect * width

    def _show_y_tick_labels(self, ax: Axes) -> None:
        is_shown = ax.yaxis.majorTicks[0].label1.get_visible
        self._assign(is_shown, lambda visible: ax.tick_params(labelleft=visible), True)

    def _fit_axes(self, ax: Axes) -> None:
        width, height = self._to_points(ax.bbox.size)
        line_count = ax.get_ylabel().count("\n")
        self._widths[ax.yaxis.label] = height
        self.wrap_texts()
        width -= LINE_HEIGHT * (ax.get_ylabel().count("\n") - line_count)
        titles = {child for child in ax.get_children() if isinstance(child, Text)} - set(ax.texts)
        for text in (*titles, ax.xaxis.label):
            self._widths[text] = width + PADDING
        for text in _get_captions(ax):
            x = text.get_position()[0]
            fractions = {"left": 1 - x, "center": 2 * min(x, 1 - x), "right": x}
            self._widths[text] = fractions[text.get_horizontalalignment()] * width + PADDING
        self.wrap_texts()
        if ax.axison:
            self._fit_ticks(ax.xaxis, width)
            self._fit_ticks(ax.yaxis, height)

    def _fit_ticks(self, axis: Axis, length: float) -> None:
        """Keep every nth tick, so that no labels touch. Fixed ticks are rotated instead."""
        is_x, scale = axis is axis.axes.xaxis, axis.get_transform()
        ticks = np.unique(axis.get_majorticklocs())
        labels = np.array(axis.get_major_formatter().format_ticks(list(ticks)))
        low, high = scale.transform(np.array(axis.get_view_interval()))
        positions = length * (scale.transform(ticks) - low) / (high - low)
        is_shown = (positions > -1e-6) & (positions < length + 1e-6)
        if is_shown.sum() < 2:
            return
        ticks, labels = ticks[is_shown], labels[is_shown]
        extent = max(map(measure_text, labels)) if is_x else COMPACT_FONT_SIZE
        step = math.ceil((extent + TICK_LABEL_GAP) / np.abs(np.diff(positions[is_shown])).min())
        if step > 1 and not isinstance(axis.get_major_locator(), FixedLocator):
            subsets = (ticks[offset::step] for offset in range(step))
            subset = max(subsets, key=lambda subset: (len(subset) > 1, 0 in subset))
            self._assign(
                axis.get_major_locator, axis.set_major_locator, FixedLocator(subset.tolist())
            )
        elif step > 1 and is_x:
            get_angle = axis.majorTicks[0].label1.get_rotation
            self._assign(get_angle, lambda angle: axis.set_tick_params(labelrotation=angle), 90)

    def _move_legend(self, ax: Axes, legend: Legend) -> float:
        """Replace `legend` with one under the x label of `ax`, and return its height."""
        boxes = (axis.get_tightbbox() or ax.bbox for axis in (ax.yaxis, ax.xaxis))
        left, drop = self._to_points(ax.bbox.p0 - [box.p0[i] for i, box in enumerate(boxes)])
        labels = [text.get_text().replace("\n", " ") for text in legend.get_texts()]
        width = left + self._to_points(ax.bbox.width)
        labels = [wrap_to_width(label, width - 3 * COMPACT_FONT_SIZE) for label in labels]
        self.callback(setattr, ax, "legend_", legend)
        replacement = ax.legend(
            cast(list[Artist], legend.legend_handles),
            labels,
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=offset_copy(ax.transAxes, self._figure, -left, -drop, "points"),
            fontsize=COMPACT_FONT_SIZE,
            frameon=False,
            **fit_legend(labels, width),
        )
        for text in replacement.get_texts():
            text.set_parse_math(False)
        return self._to_points(replacement.get_window_extent().height)

    def _to_points(self, pixels: Any) -> Any:
        return pixels * 72 / self._figure.dpi


def _get_outside_legend(ax: Axes) -> Legend | None:
    legend = ax.get_legend()
    return legend if legend and legend.get_gid() == OUTSIDE_LEGEND_ID else None


def _get_captions(ax: Axes) -> list[Text]:
    """Return the texts whose positions are fractions of `ax`, perhaps with a constant offset."""

    def get_unit(text: Text) -> Any:
        return np.subtract(*text.get_transform().transform([[2, 2], [1, 1]]))

    return [text for text in ax.texts if np.allclose(get_unit(text), ax.bbox.size)]
