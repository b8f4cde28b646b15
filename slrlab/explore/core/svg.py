"""Render matplotlib artists as SVG for embedding in an HTML page.

matplotlib's SVG renderer writes ids and a style sheet, which conflict between figures on one page,
and an element for every point. This one writes neither, and is several times as fast.
"""
# ruff: noqa: N803 (matplotlib passes rgbFace by keyword)

import html
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

SCALE = 10  # coordinates are whole tenths of a point
MAX_COORDINATE = 1e7
LINE_SPACING, ASCENT = 1.2, 0.76  # matplotlib's defaults, as multiples of the font size
ANCHORS = {"left": (0, "start"), "center": (0.5, "middle"), "right": (1, "end")}
PATH_COMMANDS = np.full(Path.CLOSEPOLY + 1, "", dtype=object)
PATH_COMMANDS[[Path.MOVETO, Path.LINETO, Path.CLOSEPOLY]] = "M%d %d", "L%d %d", "Z%.0s%.0s"


def render_elements(figure: Figure, artists: Iterable[Artist]) -> str:
    """Return the SVG elements of `artists`, in order. `figure` must have 72 dpi."""
    renderer = _Renderer(*figure.bbox.size)
    for artist in artists:
        if isinstance(artist, Text) and _is_plain_caption(artist):
            renderer.add_caption(artist)
        else:
            artist.draw(renderer)
    return "".join(renderer.elements)


def wrap_in_svg(figure: Figure, content: str) -> str:
    """Wrap `content` in an <svg> element with the dimensions of `figure`."""
    width, height = figure.bbox.size * SCALE
    return f'<svg viewBox="0 0 {width:.0f} {height:.0f}" aria-hidden="true">{content}</svg>'


def merge_layers(lower: str, upper: str) -> str:
    """Return one <svg> element with the content of two results of `wrap_in_svg`."""
    return lower.removesuffix("</svg>") + upper.partition(">")[2]


def render_path_data(figure: Figure, lines: Iterable[Line2D]) -> str:
    """Return the SVG path data of `lines`, within their axes. A point is a very short stroke."""
    y_flip, data = _Renderer(*figure.bbox.size).y_flip, ""
    for line in lines:
        corners = Affine2D(y_flip).transform((line.get_clip_box() or figure.bbox).get_points())
        low, high = np.sort(corners, axis=0)
        vertices = Affine2D(y_flip).transform(line.get_transform().transform(line.get_xydata()))
        if line.get_linestyle() == "None":
            vertices = vertices[((low <= vertices) & (vertices <= high)).all(axis=1)]
            template = "M%d %dh1" * len(vertices)
        else:
            path = Path(vertices).cleaned(remove_nans=True, clip=(*low, *high))
            codes, vertices = np.asarray(path.codes)[:-1], np.asarray(path.vertices)[:-1]
            template = "".join(PATH_COMMANDS[codes].tolist())
        data += template % tuple(vertices.ravel().tolist())
    return data


class _Renderer(RendererBase):
    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.width, self.height = width, height
        self.y_flip = np.array([[SCALE, 0, 0], [0, -SCALE, SCALE * height], [0, 0, 1]])
        self.elements: list[str] = []

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        if not len(path):
            return
        bounds = (0, 0, self.width * SCALE, self.height * SCALE) if rgbFace is None else None
        path = path.cleaned(self._to_viewport(transform), remove_nans=True, clip=bounds)
        codes, vertices = np.asarray(path.codes)[:-1], np.asarray(path.vertices)[:-1]
        template = "".join(PATH_COMMANDS[codes].tolist())
        self._add_path(gc, template, vertices, _format_style(gc, rgbFace))

    def draw_markers(
        self, gc: Any, marker: Path, size: Any, path: Path, trans: Any, rgbFace: Any = None
    ) -> None:
        centers = self._to_viewport(trans).transform(path.vertices)
        centers = centers[np.isfinite(centers).all(axis=1)]
        if marker is Path.unit_circle() and rgbFace is not None and not gc.get_linewidth():
            width = 2 * SCALE * size.get_matrix()[0, 0]  # a zero-length stroke with round caps
            style = f'stroke-width="{width:.0f}" stroke-linecap="round"'
            stroke_color = _format_color("stroke", rgbFace)
            self._add_path(gc, "M%d %dh0" * len(centers), centers, f"{stroke_color} {style}")
            return
        commands, cursor = "", np.zeros(2)
        for stroke in marker.to_polygons(size + Affine2D().scale(SCALE, -SCALE), closed_only=False):
            vertices = np.asarray(stroke).round()
            offsets = np.diff(vertices, axis=0, prepend=[cursor])
            commands += "m" + "l".join(f"{x:.0f} {y:.0f}" for x, y in offsets)
            cursor = vertices[-1]
        template = f"M%d %d{commands}" * len(centers)
        self._add_path(gc, template, centers, _format_style(gc, rgbFace))

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if ismath:  # such as the 10² on a log axis: matplotlib draws its outlines
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        # The browser's font may differ from the measured one, so position text by its anchor.
        width_fraction, anchor = ANCHORS[mtext.get_horizontalalignment() if mtext else "left"]
        if width_fraction:
            shift = width_fraction * self.get_text_width_height_descent(s, prop, False)[0]
            x += shift * math.cos(math.radians(angle))
            y -= shift * math.sin(math.radians(angle))
        self._add_text(s, x, y, angle, prop.get_size_in_points(), anchor, gc.get_rgb())

    def add_caption(self, text: Any) -> None:
        """Add `text` without measuring it, which in matplotlib takes most of a frame's time."""
        x, y = text.get_transform().transform(text.get_position())
        anchor, color = ANCHORS[text.get_horizontalalignment()][1], to_rgba(text.get_color())
        size, lines = text.get_size(), text.get_text().split("\n")
        is_top = text.get_verticalalignment() == "top"  # otherwise, y is the last line's baseline
        y += size * (-ASCENT if is_top else LINE_SPACING * (len(lines) - 1))
        for line in lines:
            self._add_text(line, x, self.height - y, 0, size, anchor, color)
            y -= LINE_SPACING * size

    def _add_text(
        self, text: str, x: float, y: float, angle: float, size: float, anchor: str, color: Any
    ) -> None:
        self.elements.append(
            f'<text transform="translate({x * SCALE:.0f} {y * SCALE:.0f}) rotate({-angle:g})" '
            f'font-size="{size * SCALE:g}" text-anchor="{anchor}" {_format_color("fill", color)}>'
            f"{html.escape(text)}</text>"
        )

    def _to_viewport(self, transform: Any) -> Affine2D:
        return Affine2D(self.y_flip @ transform.get_matrix())

    def _add_path(self, gc: Any, template: str, vertices: Any, style: str) -> None:
        if not len(vertices):
            return
        coordinates = np.rint(np.clip(vertices, -MAX_COORDINATE, MAX_COORDINATE)).astype(int)
        element = f'<path d="{template % tuple(coordinates.ravel().tolist())}" {style}/>'
        if clip := gc.get_clip_rectangle():  # a nested <svg> clips without needing an id
            (left, bottom), (right, top) = (clip.get_points() * SCALE).round().astype(int).tolist()
            x, y, w, h = left, round(self.height * SCALE) - top, right - left, top - bottom
            viewport = f'x="{x}" y="{y}" width="{w}" height="{h}" viewBox="{x} {y} {w} {h}"'
            element = f"<svg {viewport}>{element}</svg>"
        self.elements.append(element)


def _is_plain_caption(text: Text) -> bool:
    is_horizontal = text.get_verticalalignment() in ("baseline", "top") and not text.get_rotation()
    is_math = text.get_parse_math() and "$" in text.get_text()
    is_plain = type(text) is Text and not is_math
    return is_plain and is_horizontal and text.get_visible()


def _format_style(gc: Any, fill_color: Any) -> str:
    style = 'fill="none"' if fill_color is None else _format_color("fill", fill_color)
    if width := gc.get_linewidth():
        style += f' {_format_color("stroke", gc.get_rgb())} stroke-width="{width * SCALE:g}"'
        if (dashes := gc.get_dashes()[1]) is not None:
            style += f' stroke-dasharray="{" ".join(f"{dash * SCALE:g}" for dash in dashes)}"'
    return style


def _format_color(attribute: str, rgba: Any) -> str:
    return f'{attribute}="#{bytes(round(255 * channel) for channel in rgba).hex()}"'
