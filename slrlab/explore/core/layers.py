"""A figure as two SVG layers: a static one, rendered if it changes, and a dynamic one."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from slrlab.plot.figures import add_legend, wrap_text
from slrlab.plot.reflow import PADDING, Reflow
from slrlab.plot.text_fitting import fit_legend

from .space import PIXELS_PER_POINT, Space
from .svg import render_elements, render_path_data, wrap_in_svg
from .touch import find_handles

LEGEND_WIDTH, LEGEND_HANDLE_WIDTH, LABEL_WIDTH = 120, 8, 32  # in characters


class Layers:
    """Renders `figure` for `space`, with a legend. `dynamic_artists` may grow between frames."""

    def __init__(self, figure: Figure, dynamic_artists: list[Artist], space: Space) -> None:
        self._figure, self._dynamic_artists = figure, dynamic_artists
        self._layout_engine = figure.get_layout_engine()
        self._legend: Legend | None = None
        self._reflow: Reflow | None = None
        self.resize(space)

    def resize(self, space: Space) -> None:
        self.space = tuple(space)
        self._lay_out()

    def refresh_static_layer(self) -> None:
        """Render `static_svg` again if a static artist or the legend has changed."""
        has_grown = self._reflow is not None and self._reflow.wrap_texts()
        # Some calls set `stale` and change nothing, which needs no layout.
        if (
            has_grown
            or self._legend_key != self._get_legend_key()
            or (self._figure.stale and self._render_static_layer() != self.static_svg)
        ):
            self._lay_out()

    def render_dynamic_layer(self) -> str:
        elements = render_elements(self._figure, self._artists)
        for group, entry, entry_svg in self._entries:
            is_visible = any(artist.get_visible() for artist in group)
            _set_visible(entry, is_visible)
            elements += entry_svg if is_visible else ""
        self._figure.stale = False
        return wrap_in_svg(self._figure, elements)

    def render_handles(self) -> str:
        """Return the SVG path data of the artists that a finger can drag."""
        return render_path_data(self._figure, find_handles(self._artists))

    def _lay_out(self) -> None:
        figure = self._figure
        dynamic_artists = [artist for artist in self._dynamic_artists if artist.axes]  # not removed
        self._artists = sorted(dynamic_artists, key=Artist.get_zorder)
        size = [length / PIXELS_PER_POINT for length in self.space]
        if self._reflow:
            self._reflow.close()
        self._reflow, entries = None, self._replace_legend(size[0] if size else None)
        for ax in figure.axes:  # the result of a layout depends on the positions that it starts at
            if ax.get_in_layout() and (spec := ax.get_subplotspec()):
                ax.set_subplotspec(spec)
        if size:
            self._reflow = Reflow(figure, *size)
            render_elements(figure, figure.legends)  # drawing a legend positions its entries
        else:
            figure.set_layout_engine(self._layout_engine)
            figure.draw_without_rendering()
            figure.set_layout_engine("none")
        # A legend entry is visible only with its artists, so it belongs to the dynamic layer.
        self._entries = [(group, entry, render_elements(figure, entry)) for group, entry in entries]
        self._excluded_artists = [*self._artists, *(item for _, entry in entries for item in entry)]
        self.static_svg, self._legend_key = self._render_static_layer(), self._get_legend_key()
        self._track_changes()

    def _render_static_layer(self) -> str:
        visible_artists = [artist for artist in self._excluded_artists if artist.get_visible()]
        _set_visible(visible_artists, False)
        try:
            return wrap_in_svg(self._figure, render_elements(self._figure, [self._figure]))
        finally:
            _set_visible(visible_artists, True)

    def _track_changes(self) -> None:
        """Make `figure.stale` report a change to any static artist, and to no other."""
        figure = self._figure
        for artist in figure.findobj(include_self=False):
            artist.stale_callback = lambda *_: setattr(figure, "stale", True)
        for artist in self._excluded_artists:
            artist.stale_callback = None
        figure.stale = False

    def _get_legend_key(self) -> list[object]:
        return [artist.get_label() for artist in self._dynamic_artists if artist.axes]

    def _replace_legend(
        self, compact_width: float | None
    ) -> list[tuple[list[Artist], tuple[Any, Any]]]:
        """Return, for each label, the artists that have it, and its legend handle and text."""
        if self._legend in self._figure.legends:
            self._figure.legends.remove(self._legend)
        by_label: dict[str, list[Artist]] = defaultdict(list)
        for artist in (artist for ax in self._figure.axes for artist in ax.get_children()):
            label = str(artist.get_label() or "_")
            if isinstance(artist, Line2D | Patch) and not label.startswith("_"):
                by_label[label].append(artist)
        if not by_label:
            return []
        groups = sorted(by_label.values(), key=lambda group: not group[0].get_visible())
        width = sum(len(label) + LEGEND_HANDLE_WIDTH for label in by_label)
        column_count = math.ceil(len(groups) / math.ceil(width / LEGEND_WIDTH))
        layout = {"loc": "outside lower left", "ncols": column_count, "columnspacing": 1.2}
        handles = [group[0] for group in groups]
        if compact_width:
            labels = [wrap_text(str(handle.get_label()), LABEL_WIDTH, 3) for handle in handles]
            layout |= fit_legend(labels, compact_width - 2 * PADDING)
        legend = add_legend(self._figure, handles, LABEL_WIDTH, **layout)
        self._legend = legend
        entries = list(zip(legend.legend_handles, legend.get_texts(), strict=True))
        _set_visible([artist for entry in entries for artist in entry], True)
        return list(zip(groups, entries, strict=True))


def _set_visible(artists: Iterable[Any], visible: bool) -> None:
    for artist in artists:
        artist.set_visible(visible)
