"""Several tabs on one notebook never lose work."""

import json
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.support.site_driver import NOTEBOOK

from .driver import (
    NOTES,
    QUIZ,
    disable_autosave,
    expect_text,
    get_cell,
    open_from_file_browser,
    open_notebook,
    open_tab,
    press_button,
    read_stored_file,
    rename_notebook,
    type_answer,
    wait_until_loaded,
    wait_until_saved,
)

pytestmark = pytest.mark.slow

COPY = "homework/quiz (my copy).ipynb"


def expect_locked(page):
    expect_text(page.locator(".slrlab-cover:visible"), "was opened in another tab")


def continue_here(page, name=QUIZ):
    press_button(page, "Continue here")
    wait_until_loaded(page, name)


def test_notebook_moves_between_three_tabs_with_unsaved_keystrokes(context):
    first = open_notebook(context)
    disable_autosave(first)
    type_answer(first, " # one")
    second, third = open_tab(context), open_tab(context)
    for page in (second, third):
        expect_locked(page)
    second.keyboard.type("x dd \n")  # neither edits a cell nor presses the button
    expect_locked(second)

    continue_here(second)
    expect_locked(first)
    type_answer(second, " two")
    continue_here(third)
    expect_locked(second)
    type_answer(third, " three")
    continue_here(first)
    expect_text(get_cell(first, 2), "Sxy = ... # one two three")
    assert [file["name"] for file in read_stored_file(first, "homework")] == ["quiz.ipynb"]
    for page in context.pages:
        expect(page.locator(".jp-Dialog")).to_have_count(0)


def test_reload_keeps_notebook_and_crash_releases_it(context):
    first = open_notebook(context)
    type_answer(first, " # one")
    wait_until_saved(first)
    second = open_tab(context)
    expect_locked(second)
    first.reload()
    expect_text(get_cell(wait_until_loaded(first), 2), "# one")

    with first.expect_event("crash"), suppress(Error):
        first.goto("chrome://crash")
    continue_here(second)
    expect_text(get_cell(second, 2), "# one")


def test_hidden_tab_saves_and_closing_tab_warns(context):
    page = open_notebook(context)
    disable_autosave(page)
    type_answer(page, " # one")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # never hidden here
    wait_until_saved(page)
    type_answer(page, " two")
    with page.expect_event("dialog") as dialog:
        page.close(run_before_unload=True)
    assert dialog.value.type == "beforeunload"
    expect_text(get_cell(open_notebook(context), 2), "# one")


def test_suspended_owner_keeps_unsaved_keystrokes_in_a_copy(context):
    first = open_notebook(context)
    disable_autosave(first)
    type_answer(first, " # unsaved")
    debugger = context.new_cdp_session(first)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    second = open_tab(context)
    continue_here(second)
    type_answer(second, " # newer")
    second.keyboard.press("Control+s")
    wait_until_saved(second)

    debugger.send("Debugger.disable")
    expect_locked(first)
    expect_text(first.locator(".slrlab-notices"), "quiz (my copy).ipynb")
    assert "# unsaved" in json.dumps(read_stored_file(first, COPY))
    assert "# newer" in json.dumps(read_stored_file(first, QUIZ))


def test_lock_follows_rename_and_applies_in_file_browser(context):
    first = open_notebook(context)
    type_answer(first, " # one")
    rename_notebook(first, "mine.ipynb")
    second = open_notebook(context)  # the published notebook, which nobody owns now
    open_from_file_browser(second, "mine.ipynb")
    expect_locked(second)
    continue_here(second, "homework/mine.ipynb")
    expect_text(get_cell(second, 2), "# one")


def test_stale_tab_without_web_locks_catches_up(context):
    """A site that is served without HTTPS has no Web Locks."""
    context.add_init_script("delete Navigator.prototype.locks")
    stale = open_notebook(context)
    wait_until_saved(stale)
    disable_autosave(stale)
    other = open_notebook(context)
    type_answer(other, " # newer")
    other.keyboard.press("Control+s")
    wait_until_saved(other)

    type_answer(stale, " # stale")
    stale.keyboard.press("Control+s")
    expect_text(stale.locator(".slrlab-notices"), "was changed outside this tab")
    stale.keyboard.type("x dd \n")
    expect_text(get_cell(stale, 2), "Sxy = ... # newer")
    assert stale.evaluate(f"{NOTEBOOK}.model.cells.length") == 4
    press_button(stale, "Open my copy")
    expect_text(get_cell(wait_until_loaded(stale, COPY), 2), "Sxy = ... # stale")


def test_notebook_deleted_in_another_tab_is_saved_again(context):
    page = open_notebook(context)
    rename_notebook(page, "mine.ipynb")
    wait_until_saved(page)
    other = open_notebook(context, NOTES)
    other.evaluate("jupyterapp.serviceManager.contents.delete('homework/mine.ipynb')")
    type_answer(page, " # one")
    wait_until_saved(page)
    assert "# one" in json.dumps(read_stored_file(other, "homework/mine.ipynb"))


def test_change_during_save_is_saved_later(context):
    page = open_notebook(context)
    page.evaluate(
        f"""() => {{
          const {{ context, model }} = {NOTEBOOK};
          jupyterapp.serviceManager.contents.fileChanged.connect(function onSaved(contents) {{
            contents.fileChanged.disconnect(onSaved);
            model.cells.get(2).sharedModel.setSource("# during");
          }});
          model.dirty = true;
          return context.save();
        }}"""
    )
    wait_until_saved(page)
    assert "# during" in json.dumps(read_stored_file(page, QUIZ))


def test_rename_keeps_the_notebook_that_had_the_name(context):
    page = open_notebook(context)
    type_answer(page, " # first")
    rename_notebook(page, "mine.ipynb")
    wait_until_saved(page)
    page.close()
    page = open_notebook(context)
    rename_notebook(page, "mine.ipynb")
    expect_text(page.get_by_role("alert"), "Another notebook had that name")
    assert "# first" in json.dumps(read_stored_file(page, "homework/mine (my copy).ipynb"))
    assert "# first" not in json.dumps(read_stored_file(page, "homework/mine.ipynb"))
