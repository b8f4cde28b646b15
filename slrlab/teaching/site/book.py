"""Wrap the pages in Sphinx's furo theme, which has the sidebar and the dark theme.

Sphinx receives finished HTML. myst-nb would read Markdown differently from JupyterLab, change the
headings' ids, and give no HTML for each cell, which the slides need.
"""

from collections.abc import Mapping
from html import escape
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unicodedata import normalize
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.parsers import Parser
from sphinx.util.docutils import docutils_namespace

from slrlab.atomic_write import write_atomically
from slrlab.teaching.archives import read_directory

INDEX_PAGE, SEARCH_PAGE, SOURCE_SUFFIX = "index", "search", ".page"
HEADING_LEVELS = {"h1": 2, "h2": 2, "h3": 3}  # a page has one title, so a later h1 is a section
LIGHT_ACCENT, DARK_ACCENT = "#0b5a9d", "#7db9f0"
CONFIG = {
    "source_suffix": {SOURCE_SUFFIX: "page"},
    "templates_path": [str(Path(__file__).with_name("theme"))],
    "smartquotes": False,
    "pygments_style": "github-light-high-contrast",
    "pygments_dark_style": "github-dark-high-contrast",
    "html_theme": "furo",
    "html_copy_source": False,
    "html_use_index": False,
    "html_additional_pages": {SEARCH_PAGE: "search.html"},
    "html_show_copyright": False,
    "html_theme_options": {
        "top_of_page_buttons": [],
        "light_css_variables": {
            f"color-brand-{role}": LIGHT_ACCENT for role in ("primary", "content", "visited")
        },
        "dark_css_variables": {
            **{f"color-brand-{role}": DARK_ACCENT for role in ("primary", "content", "visited")},
            # Inverts lightness and keeps hue, since descriptions name colours.
            "figure-filter": "invert(0.925) hue-rotate(180deg) saturate(1.4)",
        },
    },
}


class Page(NamedTuple):
    group: str  # its caption in the sidebar
    header: str  # HTML above the title
    body: str  # HTML that contains an h1


def build_book(title: str, pages: Mapping[str, Page]) -> dict[str, bytes]:
    """Return the files for `pages`, which are keyed by their paths without ".html"."""
    # Sphinx composes a name's accents, which macOS may have decomposed. Both addresses must work.
    composed_names = {name: normalize("NFC", name) for name in pages}
    files = run_sphinx(title, {composed_names[name]: page for name, page in pages.items()})
    return files | {f"{name}.html": files[f"{composed_names[name]}.html"] for name in pages}


def run_sphinx(title: str, pages: Mapping[str, Page]) -> dict[str, bytes]:
    def add_sidebar_entries(_: Sphinx, document: nodes.document) -> None:
        if app.env.docname == INDEX_PAGE:
            document += create_toctrees(pages)

    def extend_context(_: Sphinx, name: str, __: str, context: dict[str, Any], ___: Any) -> None:
        context["page_header"] = pages[name].header if name in pages else ""
        context["furo_navigation_tree"] = insert_sections(context)
        context["furo_hide_toc"] = True

    with TemporaryDirectory() as temp_directory, docutils_namespace():
        source, output, doctrees = (Path(temp_directory, name) for name in ("in", "out", "trees"))
        for name, page in pages.items():
            write_atomically(source / f"{name}{SOURCE_SUFFIX}", page.body.encode())
        config = CONFIG | {"html_title": escape(title)}  # the theme does not escape it
        write_atomically(source / "conf.py", f"globals().update({config!r})".encode())
        app = Sphinx(source, source, output, doctrees, "html", status=StringIO())
        app.builder.search = False  # type: ignore[attr-defined]
        app.add_source_parser(PageParser)
        app.connect("doctree-read", add_sidebar_entries, priority=0)
        app.connect("html-page-context", extend_context, priority=1000)
        app.build()
        return read_directory(output)


class PageParser(Parser):
    """Divides a page's HTML into sections at its headings."""

    supported = ("page",)

    def parse(self, inputstring: str, document: nodes.document) -> None:
        page = BeautifulSoup(inputstring, "html.parser")
        title = page.select("h1")[0].extract()
        open_sections = [(1, add_section(document, title))]
        for block in page.contents:
            if isinstance(block, Tag) and (level := HEADING_LEVELS.get(block.name)):
                open_sections = [entry for entry in open_sections if entry[0] < level]
                open_sections.append((level, add_section(open_sections[-1][1], block)))
            else:
                html = block.decode() if isinstance(block, Tag) else block.output_ready()  # type: ignore[attr-defined]
                open_sections[-1][1].append(nodes.raw("", html, format="html"))


def add_section(parent: nodes.Element, heading: Tag) -> nodes.section:
    title = nodes.title("", "", *map(convert_inline, heading.children))
    section = nodes.section("", title, ids=[heading.get("id", "title")])
    parent += section
    return section


def convert_inline(element: PageElement) -> nodes.Node:
    """Convert part of a heading. Sphinx copies it into the sidebar, where it drops any link."""
    if not isinstance(element, Tag):
        return nodes.Text(element.text)
    if not element.contents:  # such as an image
        return nodes.raw("", element.decode(), format="html")
    children = map(convert_inline, element.children)
    if element.has_attr("href"):
        return nodes.reference("", "", *children, refuri=element["href"])
    classes = [element.name, *element.get_attribute_list("class")]
    return nodes.inline("", "", *children, classes=classes)


def create_toctrees(pages: Mapping[str, Page]) -> list[nodes.Node]:
    names_by_group: dict[str, list[str]] = {}
    for name, page in pages.items():
        if name != INDEX_PAGE:
            names_by_group.setdefault(page.group, []).append(name)
    toctrees: list[nodes.Node] = []
    for group, names in names_by_group.items():
        options: dict[str, Any] = {"caption": group, "rawcaption": group, "parent": INDEX_PAGE}
        options |= {"hidden": True, "glob": False}
        entries = [(None, name) for name in names]
        toctrees.append(addnodes.toctree(entries=entries, includefiles=names, **options))
    return toctrees


def insert_sections(context: dict[str, Any]) -> str:
    """Return the sidebar with the page's sections under its entry. furo marks the one in view."""
    sidebar = BeautifulSoup(context["furo_navigation_tree"], "html.parser")
    for caption in sidebar.select(".caption"):
        caption["aria-level"] = "2"  # required with its role of heading
    if context.get("display_toc") and (entry := sidebar.select_one(".current-page")):
        html = f'<div class="toc-tree toc-scroll">{context["toc"]}</div>'
        entry.append(BeautifulSoup(html, "html.parser"))
        for link in entry.select(".toc-tree a"):
            link["href"] = "#" + quote(str(link["href"])[1:])  # an id can contain a %
    return sidebar.decode()
