"""A cell that is run before the kernel is ready runs once it is."""

import pytest
from playwright.sync_api import expect

from tests.support.site_driver import NOTEBOOK

from .driver import (
    PYODIDE_SCRIPT,
    choose_menu_item,
    expect_output,
    expect_text,
    get_cell,
    open_notebook,
    open_tab,
    resume_requests,
    stall_requests,
)

pytestmark = pytest.mark.slow

LAB = "labs/count.ipynb"


@pytest.fixture
def kernel_script(site, server):
    """Stall the script that creates the kernel, so that a notebook has none."""
    scripts = site.glob("lite/extensions/@jupyterlite/pyodide-kernel-extension/static/*.js")
    (name,) = (path.name for path in scripts if b"initWorker(" in path.read_bytes())
    stall_requests(server, name)
    return name


def expect_results(page, server):
    resume_requests(server, PYODIDE_SCRIPT)
    expect_output(page, 1, "4711")
    expect_output(page, 2, f"/drive/{LAB}")


def test_run_all_before_notebook_has_loaded(context, server, kernel_script):
    stall_requests(server, LAB)
    page = open_tab(context, LAB)
    page.wait_for_function(f"{NOTEBOOK}?.context")
    choose_menu_item(page, "Run", "Run All Cells")
    resume_requests(server, LAB)
    expect_text(get_cell(page, 2), "[*]")
    resume_requests(server, kernel_script)
    expect_results(page, server)


def test_shift_enter_before_kernel_exists(context, server, kernel_script):
    page = open_tab(context, LAB)
    get_cell(page, 0).get_by_text("count.txt").click()
    for index in range(3):
        expect(get_cell(page, index)).to_contain_class("jp-mod-active")
        page.keyboard.press("Shift+Enter")
        expect_text(get_cell(page, index), "[*]")
    assert page.evaluate(f"{NOTEBOOK}.sessionContext.session") is None
    resume_requests(server, kernel_script)
    expect_results(page, server)


def test_restart_and_run_all_before_kernel_exists(context, server, kernel_script):
    page = open_tab(context, LAB)
    expect_text(get_cell(page, 2), "%env")
    choose_menu_item(page, "Run", "Restart Kernel and Run All Cells…")
    resume_requests(server, kernel_script)
    page.locator(".jp-Dialog").get_by_text("Restart", exact=True).click()
    expect_text(get_cell(page, 2), "[*]")
    expect_results(page, server)


def test_run_all_after_shutdown(context, server):
    page = open_notebook(context, LAB)
    choose_menu_item(page, "Kernel", "Shut Down Kernel")
    page.wait_for_function(f"{NOTEBOOK}.sessionContext.hasNoKernel")
    choose_menu_item(page, "Run", "Run All Cells")
    expect_results(page, server)
