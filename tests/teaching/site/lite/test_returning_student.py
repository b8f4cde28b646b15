"""Corrections reach a student who has a stored copy, and never overwrite their work."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.paths import SAVED
from tests.support.site_driver import NOTEBOOK, SUB_PATH

from .driver import (
    MARKUP_NAME,
    NOTES,
    PYODIDE_SCRIPT,
    QUIZ,
    choose_menu_item,
    expect_output,
    expect_text,
    get_cell,
    open_notebook,
    press_button,
    read_stored_file,
    rename_notebook,
    replace_published_text,
    resume_requests,
    type_answer,
    wait_until_loaded,
    wait_until_saved,
)

pytestmark = pytest.mark.slow

ADD_OUTPUT_SCRIPT = f"""() => {{
  const cell = {NOTEBOOK}.model.cells.get(2);
  cell.executionCount = 1;
  cell.outputs.add({{ output_type: "stream", name: "stdout", text: "An output" }});
}}"""


def publish_edition(site, old, new, name=QUIZ):
    replace_published_text(site / "lite" / "files" / name, f"{old} edition", f"{new} edition")


def reload_notebook(page, name=QUIZ):
    wait_until_saved(page)
    page.reload()
    wait_until_loaded(page, name)


def test_unedited_copy_keeps_outputs_until_it_is_replaced(context, site):
    page = open_notebook(context)
    page.evaluate(ADD_OUTPUT_SCRIPT)
    reload_notebook(page)
    expect_output(page, 2, "An output")
    publish_edition(site, "First", "Second")
    reload_notebook(page)
    expect_text(get_cell(page, 0), "Second edition")
    expect(page.locator(".slrlab-notice")).to_have_count(0)


def test_edited_copy_is_kept_and_each_new_version_is_offered(context, site):
    page = open_notebook(context)
    notice = page.locator(".slrlab-notice")
    type_answer(page, " # mine")
    reload_notebook(page)
    expect(notice).to_have_count(0)

    publish_edition(site, "First", "Second")
    reload_notebook(page)
    expect_text(notice, 'The site has a newer version of "quiz.ipynb"')
    press_button(page, "Stay with mine")
    reload_notebook(page)
    expect_text(get_cell(page, 2), "# mine")
    expect(notice).to_have_count(0)

    publish_edition(site, "Second", "Third")
    reload_notebook(page)
    type_answer(page, " too")
    press_button(page, "Get the new version, and keep mine")
    expect_text(get_cell(page, 0), "Third edition")
    expect(get_cell(page, 2)).not_to_contain_text("# mine")
    press_button(page, "Open my copy")
    wait_until_loaded(page, "homework/quiz (my copy).ipynb")
    expect_text(get_cell(page, 0), "First edition")
    expect_text(get_cell(page, 2), "# mine too")


def test_file_name_in_offer_is_text(context, site):
    page = open_notebook(context, MARKUP_NAME)
    get_cell(page, 0).click()
    page.keyboard.press("b")  # inserts a cell
    publish_edition(site, "First", "Second", MARKUP_NAME)
    reload_notebook(page, MARKUP_NAME)
    expect_text(page.locator(".slrlab-notice"), MARKUP_NAME)


def test_data_files_and_listings_bypass_http_cache(context, site):
    page = open_notebook(context, NOTES)
    assert read_stored_file(page, "labs/count.txt") == "4710"
    replace_published_text(site / "lite/files/labs/count.txt", "4710", "42")
    replace_published_text(site / "lite/api/contents/labs/all.json", "count.ipynb", "new.ipynb")
    reload_notebook(page, NOTES)
    assert read_stored_file(page, "labs/count.txt") == "42"
    assert "new.ipynb" in [file["name"] for file in read_stored_file(page, "labs")]


def test_stored_copy_opens_after_network_fails(context, server):
    page = open_notebook(context)
    type_answer(page, " # mine")
    wait_until_saved(page)
    server.dropped_suffixes = (QUIZ,)
    reload_notebook(page)
    expect_text(get_cell(page, 2), "# mine")


@pytest.fixture
def released_context(create_context, server):
    """A profile that used a site of version 0.2.0. It opened the notes. In the quiz it checked a
    right answer, uploaded a file and cleared the outputs, so only a journal has the record.
    """
    databases = json.loads((SAVED / "0.2.0" / "browser_storage.json").read_bytes())
    origin = {"origin": server.url.removesuffix(SUB_PATH), "localStorage": []}
    return create_context(storage_state={"origins": [origin | {"indexedDB": databases}]})


def test_released_copy_that_matches_site_gets_later_corrections(released_context, site):
    page = open_notebook(released_context, NOTES)
    expect(page.locator(".slrlab-notice")).to_have_count(0)
    publish_edition(site, "First", "Second", NOTES)
    reload_notebook(page, NOTES)
    expect_text(get_cell(page, 0), "Second edition")


def test_released_storage_opens_whole(released_context, site, server):
    for name in (NOTES, QUIZ):
        publish_edition(site, "First", "Second", name)
    for name in (NOTES, QUIZ):
        page = open_notebook(released_context, name)
        expect_text(get_cell(page, 0), "First edition")
        expect_text(page.locator(".slrlab-notice"), "may have a newer version")
        if name == NOTES:
            page.close()
    expect_text(get_cell(page, 2), 'Sxy = 14 * hw.data["duration_min"]')
    assert read_stored_file(page, "homework/mine.csv") == "x,y\n1,2\n"
    resume_requests(server, PYODIDE_SCRIPT)
    get_cell(page, 1).locator(".cm-content").click()
    page.keyboard.press("Shift+Enter")
    expect_output(page, 1, "Kept from before, and still counting: 1 answer")


def test_checks_stay_with_their_notebook(context, server):
    resume_requests(server, PYODIDE_SCRIPT)
    page = open_notebook(context)
    page.evaluate(f"jupyterapp.serviceManager.contents.copy('{QUIZ}', 'homework')")
    type_answer(page, "; Sxy = 1")
    choose_menu_item(page, "Run", "Run All Cells")
    expect_output(page, 3, "✗")
    wait_until_saved(page)
    choose_menu_item(page, "Edit", "Clear Outputs of All Cells")
    rename_notebook(page, "mine.ipynb")
    reload_notebook(page, "homework/mine.ipynb")
    choose_menu_item(page, "Run", "Run All Cells")
    expect_output(page, 1, "Kept from before, and still counting: 1 answer")
    page.close()

    page = open_notebook(context, "homework/quiz (copy).ipynb")
    choose_menu_item(page, "Run", "Run All Cells")
    expect_output(page, 1, "hw2 for ab123")
    expect(get_cell(page, 1)).not_to_contain_text("Kept from before")
