"""Two courses on one host share no storage, lock or service worker."""

import pytest
from playwright.sync_api import expect

from .driver import (
    PYODIDE_SCRIPT,
    choose_menu_item,
    copy_site,
    disable_autosave,
    expect_output,
    expect_text,
    get_cell,
    open_notebook,
    replace_published_text,
    resume_requests,
    type_answer,
    wait_until_loaded,
    wait_until_saved,
)

pytestmark = pytest.mark.slow

OTHER = "other/"


@pytest.fixture(autouse=True)
def other_site(small_site, site):
    copy_site(small_site, site / OTHER)
    return site / OTHER


def list_worker_scopes(page, server):
    script = "async () => (await navigator.serviceWorker.getRegistrations()).map(r => r.scope)"
    return {scope.removeprefix(server.url) for scope in page.evaluate(script)}


def test_courses_keep_their_own_work_settings_and_workers(context, server):
    first = open_notebook(context)
    type_answer(first, " # first")
    wait_until_saved(first)
    disable_autosave(first)

    second = open_notebook(context, course=OTHER)
    expect(get_cell(second, 2)).not_to_contain_text("# first")
    type_answer(second, " # second")
    wait_until_saved(second)  # by autosave, which is off only in the first course
    second.reload()  # JupyterLite unregisters workers on a page that has a controller
    expect_text(get_cell(wait_until_loaded(second), 2), "Sxy = ... # second")
    assert list_worker_scopes(second, server) == {"lite/", f"{OTHER}lite/"}
    first.reload()
    expect_text(get_cell(wait_until_loaded(first), 2), "Sxy = ... # first")


def test_kernel_reads_own_files_beside_other_workers(context, server, site, other_site):
    replace_published_text(other_site / "lite/files/labs/count.txt", "4710", "8150")
    (site / "outer-worker.js").write_text("oninstall = () => skipWaiting();", encoding="utf-8")
    first = open_notebook(context, "labs/count.ipynb")
    first.evaluate(
        """async (url) => {
          const { installing } = await navigator.serviceWorker.register(url);
          while (installing.state != "activated") {
            await new Promise((resolve) => (installing.onstatechange = resolve));
          }
        }""",
        f"{server.url}outer-worker.js",
    )
    second = open_notebook(context, "labs/count.ipynb", OTHER)
    resume_requests(server, PYODIDE_SCRIPT)
    choose_menu_item(second, "Run", "Run All Cells")
    expect_output(second, 1, "8151")
    assert {"", "lite/", f"{OTHER}lite/"} <= list_worker_scopes(second, server)
