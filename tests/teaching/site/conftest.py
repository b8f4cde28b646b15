"""A built site, and browsers that are limited to loopback."""

import os
import re
from pathlib import Path

import pytest
from filelock import FileLock

from slrlab.cli import main
from slrlab.teaching.site.runtime.distribution import download_pyodide
from tests.support.site_driver import (
    CHROMIUM,
    NPM,
    PYODIDE,
    launch_browser,
    serve_directory,
    write_custom_course,
)


@pytest.fixture(scope="session", autouse=True)
def cache_directory(pytestconfig):
    """Keep downloads and bundles out of the user's cache, and reuse them between runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(pytestconfig.cache.mkdir("site")))
        yield


@pytest.fixture(scope="module")
def unavailable_cdn(tmp_path_factory):
    """Make a default build's download of Pyodide fail on loopback, so that it compiles nothing."""
    directory = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch, serve_directory(directory) as cdn:
        patch.setenv("XDG_CACHE_HOME", str(directory))
        patch.setenv("SLRLAB_CDN_URL", cdn.url)
        yield


@pytest.fixture(scope="session")
def browser_dependencies():
    if not (CHROMIUM and PYODIDE.exists() and (NPM / "reveal.js").exists()):
        pytest.skip("needs chromium, Pyodide and the npm packages, which .ci/run fetches")


@pytest.fixture(scope="session")
def site_directory(browser_dependencies, tmp_path_factory, worker_id):
    """Build the course with vendored libraries, and in own/ a custom course that uses the CDN."""
    temp_directory = tmp_path_factory.getbasetemp()
    shared_directory = temp_directory if worker_id == "master" else temp_directory.parent
    site_directory = Path(os.environ.get("SLRLAB_TEST_SITE", shared_directory / "site"))
    with FileLock(f"{site_directory}.lock"):  # the test processes share one build
        if not (site_directory / "own").exists():
            course_directory = write_custom_course(tmp_path_factory.mktemp("own"))
            main(["site", str(site_directory), "--pyodide", str(PYODIDE), "--npm", str(NPM)])
            with serve_directory(PYODIDE) as cdn:
                assert download_pyodide(cdn.url)  # so that the next build finds it in the cache
            options = [
                "--notebooks",
                str(course_directory),
                "--notes",
                "--title",
                "Cats <b> & dogs",
            ]
            main(["site", str(site_directory / "own"), *options])
    return site_directory


@pytest.fixture(scope="session")
def server(site_directory):
    with serve_directory(site_directory) as server:
        yield server


@pytest.fixture(scope="session")
def browser(browser_dependencies):
    with launch_browser() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    context = browser.new_context(viewport={"width": 1280, "height": 720}, base_url=server.url)
    errors = []

    def serve_local_copy(route):
        if "/own/" not in context.pages[0].url:
            errors.append(route.request.url)
        path = route.request.url.removeprefix("https://cdn.jsdelivr.net/")
        path = path.replace("pyodide/v0.27.7/full", str(PYODIDE))
        route.fulfill(path=NPM / re.sub(r"^npm/([^@]+)@[\d.]+", r"\1", path))

    context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), serve_local_copy)
    context.on("weberror", lambda error: errors.append(error.error.stack))
    context.on(
        "dialog",
        lambda dialog: dialog.accept() if dialog.type == "beforeunload" else errors.append(dialog),
    )
    yield context.new_page()
    context.close()
    assert errors == []
