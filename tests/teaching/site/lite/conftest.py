"""A small built site, of which each test gets its own copy and its own browser profile."""

import re

import pytest

from slrlab.cli import main
from tests.support.site_driver import NPM, PYODIDE, serve_directory

from .driver import (
    PYODIDE_SCRIPT,
    STEP_TIMEOUT_MS,
    CachingHandler,
    copy_site,
    stall_requests,
    write_course,
)

UPSTREAM_ERROR_PATTERN = re.compile(
    r"Error: Session [\w-]+ not found\s+at \w+\.shutdown"  # JupyterLite repeats each shutdown
    r"|Error: Canceled future for kernel_info_request"  # a kernel was stopped while it started
    # JupyterLab does not cancel a notebook's idle rendering when the notebook is closed.
    r"|TypeError: Cannot read properties of null .*\s+at \w+\._updateForDeferMode"
)


@pytest.fixture(scope="session")
def small_site(browser_dependencies, tmp_path_factory):
    directory = tmp_path_factory.mktemp("small_site")
    course_directory = write_course(tmp_path_factory.mktemp("small_course"))
    options = ["--notebooks", course_directory, "--pyodide", PYODIDE, "--npm", NPM]
    main(["site", str(directory), *map(str, options)])
    return directory


@pytest.fixture
def site(small_site, tmp_path):
    copy_site(small_site, tmp_path / "site")
    return tmp_path / "site"


@pytest.fixture
def server(site):
    """Serve `site`. Pyodide does not load until a test resumes its request."""
    with serve_directory(site, CachingHandler) as server:
        server.stalls, server.dropped_suffixes = {}, ()
        stall_requests(server, PYODIDE_SCRIPT)
        yield server
        for event in server.stalls.values():
            event.set()


@pytest.fixture
def create_context(browser, server):
    contexts, errors = [], []

    def handle_dialog(dialog):
        if dialog.type != "beforeunload":
            errors.append(dialog.message)
        dialog.accept()

    def create_context(**options):
        context = browser.new_context(base_url=server.url, **options)
        context.set_default_timeout(STEP_TIMEOUT_MS)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        context.on("dialog", handle_dialog)
        contexts.append(context)
        return context

    yield create_context
    for context in contexts:
        context.close()
    assert [error for error in errors if not UPSTREAM_ERROR_PATTERN.match(error)] == []


@pytest.fixture
def context(create_context):
    return create_context()
