"""A figure as a notebook output, with a second picture for narrow screens if one may be needed."""

import base64
import html
import io
import sys
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from matplotlib.figure import Figure

DPI, NARROW_DPI, CSS_PIXELS_PER_INCH = 130, 200, 92


@dataclass(frozen=True)
class NarrowLayout:
    width: float  # in points. Its 10 pt text is legible if it is shown at 1.1 pixels for each
    max_screen_width: int  # in CSS pixels. A wider screen has room for the wide picture


PAGE_LAYOUT = NarrowLayout(280, 820)
NOTEBOOK_LAYOUT = NarrowLayout(228, 920)  # JupyterLab's margins take 136 pixels of a phone's 390


def is_mobile_browser() -> bool:
    """Return whether this kernel runs in a phone's browser, as JupyterLite's can."""
    return sys.platform == "emscripten" and "Mobi" in import_module("js").navigator.userAgent


@dataclass
class Settings:
    """A narrow picture doubles a plot's cost, and a kernel cannot see the screen.

    The site's build sets `narrow_layout`, and so does an explorer that is shown in a small space.
    """

    narrow_layout: NarrowLayout | None


settings = Settings(NOTEBOOK_LAYOUT if is_mobile_browser() else None)


@dataclass(frozen=True)
class Picture:
    png: str  # in base64
    width: int  # in CSS pixels


def render_picture(figure: Figure, dpi: int = DPI) -> Picture:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=dpi, facecolor="white", metadata={"Software": None})
    width = round(figure.get_figwidth() * CSS_PIXELS_PER_INCH)
    return Picture(base64.b64encode(png.getvalue()).decode(), width)


def create_mime_bundle(
    alt: str, picture: Picture, narrow: Picture | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return an output's data and metadata. A narrow screen shows `narrow` instead of `picture`."""
    # JupyterLab and nbconvert give a PNG output no alt text, so they get the picture as HTML.
    image = (
        f'<img alt="{html.escape(alt)}" width="{picture.width}" style="max-width: 100%" '
        f'src="data:image/png;base64,{picture.png}">'
    )
    if narrow and settings.narrow_layout:
        media = f"screen and (max-width: {settings.narrow_layout.max_screen_width}px)"
        image = (
            f'<picture><source media="{media}" width="{narrow.width}" '
            f'srcset="data:image/png;base64,{narrow.png}">{image}</picture>'
        )
    data = {"image/png": picture.png, "text/html": image, "text/plain": alt}
    return data, {"image/png": {"alt": alt, "width": picture.width}}
