"""The site's Jinja templates, and a cell as HTML."""

from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from . import cells
from .explorer_capture import EXPLORER_MIME_TYPE

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(cells=cells, EXPLORER_MIME_TYPE=EXPLORER_MIME_TYPE)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # without sort_keys


def render_cell(cell: Any) -> BeautifulSoup:
    """Return `cell` as parsed HTML. Parsing closes any open tag, which isolates the next cell."""
    tags = cell.metadata.get("tags", [])
    html = TEMPLATES.get_template("cell.html").render(cell=cell, tags=tags)
    blocks = BeautifulSoup(html, "html.parser")
    for table in blocks("table"):
        table.wrap(blocks.new_tag("div", attrs={"class": "scrollable"}))
    return blocks
