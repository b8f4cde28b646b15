"""A small site that a test can change, a server for it, and a student's actions in JupyterLite."""

import json
import os
import shutil
import threading
from typing import override
from urllib.parse import quote, urlsplit

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tests.support.site_driver import NOTEBOOK, TIMEOUT_MS, StaticFileHandler

QUIZ, NOTES = "homework/quiz.ipynb", "notes.ipynb"
MARKUP_NAME = "<img src=x onerror=alert(1)> & é.ipynb"
SETUP_CODE = 'import slrlab as slr\n\nhw = slr.assignment("hw2", student="ab123", edition=2)'
PYODIDE_SCRIPT = "/pyodide.js"
STEP_TIMEOUT_MS = 60_000


def write_course(directory):
    """The quiz and the notes have the cells from which tests/saved's browser storage was made."""
    quiz_code = [SETUP_CODE, "Sxy = ...", 'hw.check("Sxy", Sxy)']
    count_code = ['count = int(open("count.txt").read())', "count + 1", "%env JPY_SESSION_NAME"]
    notebooks = {
        QUIZ: [new_markdown_cell("# Quiz\n\nFirst edition."), *map(new_code_cell, quiz_code)],
        NOTES: [new_markdown_cell("# Notes\n\nFirst edition.")],
        MARKUP_NAME: [new_markdown_cell("First edition.")],
        "labs/count.ipynb": list(map(new_code_cell, count_code)),
    }
    for name, cells in notebooks.items():
        (directory / name).parent.mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=cells), directory / name)
    (directory / "labs" / "count.txt").write_text("4710", encoding="utf-8")
    return directory


def copy_site(source, destination):
    shutil.copytree(source, destination, copy_function=os.link, dirs_exist_ok=True)


def replace_published_text(path, old, new):
    """Change a file as a later build would, leaving the site that it is linked to unchanged."""
    text, modified = path.read_text(encoding="utf-8"), path.stat().st_mtime + 60
    assert old in text
    path.unlink()
    path.write_text(text.replace(old, new), encoding="utf-8")
    os.utime(path, (modified, modified))


class CachingHandler(StaticFileHandler):
    """Let browsers cache every file for a year. By the end of its path, a request is held if it is
    in `server.stalls`, and gets no response if it is in `server.dropped_suffixes`.
    """

    @override
    def do_GET(self):
        path = urlsplit(self.path).path
        if path.endswith(self.server.dropped_suffixes):
            self.close_connection = True
            return
        for suffix, event in list(self.server.stalls.items()):
            if path.endswith(suffix):
                event.wait()
        super().do_GET()

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=31536000")
        super().end_headers()


def stall_requests(server, suffix):
    server.stalls[suffix] = threading.Event()


def resume_requests(server, suffix):
    server.stalls.pop(suffix).set()


def open_tab(context, name=QUIZ, course=""):
    page = context.new_page()
    page.goto(f"{course}lite/lab/index.html?path={quote(name)}")
    return page


def wait_until_loaded(page, name=QUIZ):
    is_current = f"{NOTEBOOK}?.context?.path == {json.dumps(name)}"
    page.wait_for_function(f"{is_current} && {NOTEBOOK}.sessionContext.isReady")
    return page


def open_notebook(context, name=QUIZ, course=""):
    return wait_until_loaded(open_tab(context, name, course), name)


def get_cell(page, index):
    return page.locator(".jp-NotebookPanel:visible .jp-Cell").nth(index)


def type_answer(page, text):
    """Append `text` to the quiz's answer cell."""
    get_cell(page, 2).locator(".cm-content").click()
    page.keyboard.press("Control+End")
    page.keyboard.type(text)


def expect_text(locator, text):
    expect(locator).to_contain_text(text, timeout=STEP_TIMEOUT_MS)


def expect_output(page, index, text):
    expect(get_cell(page, index).locator(".jp-OutputArea")).to_contain_text(
        text, timeout=TIMEOUT_MS
    )


def wait_until_saved(page):
    page.wait_for_function(f"!{NOTEBOOK}.model.dirty")


def disable_autosave(page):
    """Keep keystrokes unsaved, as they are for up to two seconds. It applies to later tabs too."""
    choose_menu_item(page, "Settings", "Autosave Documents")
    page.wait_for_function("!jupyterapp.commands.isToggled('docmanager:toggle-autosave')")


def read_stored_file(page, name):
    script = "name => jupyterapp.serviceManager.contents.get(name, { content: true })"
    return page.evaluate(script, name)["content"]


def press_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose_menu_item(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def open_from_file_browser(page, name):
    press_button(page, "Files")
    page.locator(".jp-DirListing-item", has_text=name).dblclick()


def rename_notebook(page, name):
    page.locator("#jp-title-panel-title input").fill(name)
    page.keyboard.press("Enter")
    wait_until_loaded(page, f"homework/{name}")
