"""The index page, a page for each notebook, and slides for each lesson."""

import json
import posixpath
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from .book import INDEX_PAGE, SEARCH_PAGE, Page, build_book
from .content_selection import Course, Notebook
from .execution import execute_lesson
from .images import extract_images
from .search import build_search_index
from .slides import split_into_slides
from .templating import TEMPLATES, render_cell

GROUP_ORDER = "Lessons", "Homework", "Labs", "Practice", "Reference"
SITE_DIRECTORY = Path(__file__).parent
HOSTS_DIRECTORY = SITE_DIRECTORY.parents[1] / "explore" / "hosts"
HOST_ASSETS = ["figure_view.js", "figure_view.css", "web.js", "web.css", "web-worker.js"]
ASSETS = [*SITE_DIRECTORY.glob("assets/*"), *(HOSTS_DIRECTORY / name for name in HOST_ASSETS)]


def build_pages(course: Course, urls: dict[str, str]) -> dict[str, bytes]:
    def render(template: str, **context: Any) -> str:
        return TEMPLATES.get_template(template).render(context, course=course)

    if any(notebook.page_path == f"{SEARCH_PAGE}.html" for notebook in course.notebooks):
        raise ValueError(f"{SEARCH_PAGE}.html is the site's own page. Rename {SEARCH_PAGE}.ipynb.")
    files = {f"assets/{path.name}": path.read_bytes() for path in ASSETS}
    files["assets/urls.js"] = f"export default {json.dumps(urls)};".encode()
    groups = {group: [n for n in course.notebooks if n.group == group] for group in GROUP_ORDER}
    groups = {group: notebooks for group, notebooks in groups.items() if notebooks}
    pages: dict[str, Page] = {}
    for notebook in chain(*groups.values()):
        print(notebook.name, flush=True)
        all_cells = execute_lesson(notebook, course) if notebook.has_slides else notebook.node.cells
        body = [(cell, render_cell(cell)) for cell in all_cells if is_published(cell)]
        for _, blocks in body:
            rewrite_links(blocks, notebook, course)
            files |= extract_images(blocks, notebook.root_url)
        assign_heading_ids([blocks for _, blocks in body])
        html = "".join(blocks.decode() for _, blocks in body)
        if not any(blocks.h1 for _, blocks in body):
            html = f"<h1>{escape(notebook.title)}</h1>{html}"
        header = render("header.html", notebook=notebook)
        pages[notebook.page_path.removesuffix(".html")] = Page(notebook.group, header, html)
        if notebook.has_slides:
            slides = render("slides.html", notebook=notebook, slides=split_into_slides(body))
            files[notebook.slides_path] = slides.encode()
    files |= build_search_index({f"{name}.html": page.body for name, page in pages.items()})
    index_html = render("index.html", groups=groups, explorer=find_first_explorer(pages))
    return files | build_book(course.title, {INDEX_PAGE: Page("", "", index_html)} | pages)


def find_first_explorer(pages: dict[str, Page]) -> Tag | None:
    """Return the first explorer that is not folded away, since a folded one gives an answer."""
    soups = (BeautifulSoup(page.body, "html.parser") for page in pages.values())
    explorers = (soup.find(class_="explorer", recursive=False) for soup in soups)
    return next(filter(None, explorers), None)


def is_published(cell: Any) -> bool:
    return bool(cell.source.strip()) and "notebook-only" not in cell.metadata.get("tags", [])


def rewrite_links(blocks: BeautifulSoup, notebook: Notebook, course: Course) -> None:
    """Point links at pages and published files. Replace any other relative link by its text."""
    targets = {name: f"lite/files/{name}" for name in course.list_references(notebook)}
    targets |= {other.name: other.page_path for other in course.notebooks}
    for element in blocks.select("a[href], img[src]"):
        attribute = "href" if element.name == "a" else "src"
        link = urlsplit(str(element[attribute]))
        if link.scheme or not link.path or link.netloc:
            continue
        name = posixpath.normpath(posixpath.join(notebook.directory, unquote(link.path)))
        if name in targets:
            path = quote(posixpath.relpath(targets[name], notebook.directory or "."))
            element[attribute] = link._replace(path=path).geturl()
        else:
            print(f"  It links to {name}, which is not in the site.")
            element.unwrap()


def assign_heading_ids(page: list[BeautifulSoup]) -> None:
    """Give headings the ids that JupyterLab does."""
    headings = [tag for blocks in page for tag in blocks(["h1", "h2", "h3"], recursive=False)]
    used_ids = set()
    for heading in headings:
        name = heading.get_text().replace(" ", "-")
        while name in used_ids:
            name += "-"
        used_ids.add(name)
        heading["id"] = name
