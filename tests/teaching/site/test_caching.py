"""What a browser downloads on a first visit, on later ones, and offline."""

import os
import shutil
import socket
import time

import pytest
from playwright.sync_api import expect

from slrlab.cli import main
from tests.support.paths import NOTEBOOKS
from tests.support.site_driver import (
    NPM,
    StaticFileHandler,
    open_typeset_page,
    run_all_cells,
    serve_directory,
    wait_until_live,
)

pytestmark = pytest.mark.slow
MAX_FIRST_VISIT_BYTES = 28_000_000


class HostHandler(StaticFileHandler):
    """A host that can go offline and that, like GitHub Pages, lets browsers cache for a while."""

    def parse_request(self):
        if getattr(self.server, "is_offline", False):
            self.connection.shutdown(socket.SHUT_RDWR)
        return super().parse_request()

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()


@pytest.fixture
def host(site_directory):
    with serve_directory(site_directory, HostHandler) as host:
        yield host


def move_explorer(explorer):
    description = wait_until_live(explorer).locator(".slrlab-description")
    initial_text = description.inner_text()
    explorer.get_by_role("slider").first.press("End")
    expect(description).not_to_have_text(initial_text)


def list_python_downloads(host):
    return [path for path, _ in host.responses if "/python/" in path or "/pyodide/" in path]


def test_first_visit_is_small_and_later_pages_download_no_python(page, host):
    page.goto(f"{host.url}00_start_here.html")
    move_explorer(page.locator(".explorer").first)
    assert sum(size for _, size in host.responses) < MAX_FIRST_VISIT_BYTES
    assert list_python_downloads(host)
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    host.responses.clear()
    page.goto(f"{host.url}02_normal_equations.html")
    move_explorer(page.locator(".explorer").first)
    assert list_python_downloads(host) == []


def test_visited_lesson_works_offline_with_an_explorer_that_was_not_reached(page, host):
    open_typeset_page(page, f"{host.url}05_extrapolation")
    bundle_is_cached = """async () => {
      const requests = await (await caches.open((await caches.keys())[0] ?? "")).keys();
      return requests.some(({ url }) => url.endsWith("distributions.zip"));
    }"""
    while not page.evaluate(bundle_is_cached):
        page.wait_for_timeout(200)
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    host.is_offline = True
    host.responses.clear()
    page.reload()
    expect(page.locator(".math:not(:has(.katex))")).to_have_count(0)
    expect(page.locator(".sidebar-tree")).to_be_in_viewport()
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
    move_explorer(page.locator("section > .explorer").last)
    assert host.responses == []


def test_corrected_lesson_arrives_at_the_next_visit(page, site_directory, tmp_path):
    shutil.copytree(site_directory, tmp_path / "site", ignore=shutil.ignore_patterns("own", "lite"))
    path = tmp_path / "site" / "formula_sheet.html"
    with serve_directory(tmp_path / "site", HostHandler) as host:
        page.goto(f"{host.url}formula_sheet.html")
        page.wait_for_function("navigator.serviceWorker.controller")
        page.goto(f"{host.url}formula_sheet.html")
        page.goto(f"{host.url}search.html")
        path.write_bytes(path.read_bytes().replace(b"Formula sheet", b"Corrected sheet"))
        os.utime(path, (time.time() + 10,) * 2)  # Last-Modified has whole seconds
        page.get_by_role("link", name="Formula sheet").click()
        expect(page.locator("h1")).to_contain_text("Corrected sheet")


def test_site_built_offline_works_from_source(page, site_directory, tmp_path, monkeypatch, capsys):
    (tmp_path / "notebooks").mkdir()
    shutil.copy(NOTEBOOKS / "05_extrapolation.ipynb", tmp_path / "notebooks")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with serve_directory(site_directory, HostHandler) as cdn, serve_directory(tmp_path) as host:
        monkeypatch.setenv("SLRLAB_CDN_URL", cdn.url)
        cdn.is_offline = True
        options = ["--notebooks", str(tmp_path / "notebooks"), "--npm", str(NPM)]
        main(["site", str(tmp_path / "site"), *options])
        assert "WARNING: Pyodide could not be downloaded" in capsys.readouterr().out
        cdn.is_offline = False
        page.goto(f"{host.url}site/05_extrapolation.html")
        move_explorer(page.locator(".explorer").first)
        assert any("scipy" in path for path, _ in cdn.responses)
        page.get_by_role("link", name="Open as a notebook").click()
        outputs = [output for cell in run_all_cells(page) for output in cell.get("outputs", [])]
        assert any("image/png" in output.get("data", {}) for output in outputs)
        assert [output for output in outputs if output["output_type"] == "error"] == []
