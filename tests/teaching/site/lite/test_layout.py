"""The notebook's window: its width on a phone, its links and buttons, and its theme."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.site_driver import NPM

from .driver import (
    QUIZ,
    disable_autosave,
    expect_text,
    get_cell,
    open_notebook,
    open_tab,
    press_button,
    read_stored_file,
    rename_notebook,
    type_answer,
    wait_until_loaded,
)

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
ADDED_ELEMENTS = ".slrlab-notice, #slrlab-page-link, #jp-top-bar jp-button"


def upload_file(page, name):
    with page.expect_file_chooser() as chooser:
        press_button(page, "Upload")
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": b"x,y\n"})
    expect_text(page.locator(".slrlab-notice"), f'"{name}" is now beside this notebook')


def find_violations(page):
    page.evaluate((NPM / "axe-core" / "axe.min.js").read_text(encoding="utf-8"))
    results = page.evaluate("selector => axe.run(selector)", ADDED_ELEMENTS)
    assert results["passes"]
    return [(item["id"], item["nodes"][0]["html"]) for item in results["violations"]]


def test_phone_has_wide_cells_and_can_upload_and_download(create_context):
    page = open_notebook(create_context(**PHONE))
    expect(page.locator("#filebrowser")).to_be_hidden()
    assert get_cell(page, 2).locator(".jp-InputArea-editor").bounding_box()["width"] > 370
    for name in ("Download", "Upload", "Files"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    upload_file(page, "my cats.csv")
    assert read_stored_file(page, "homework/my cats.csv") == "x,y\n"

    disable_autosave(page)
    type_answer(page, " # mine")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").tap()
    assert "# mine" in json.dumps(json.loads(download.value.path().read_bytes())["cells"])

    page.get_by_role("button", name="Files").tap()
    page.locator(".jp-DirListing-item", has_text="my cats.csv").dblclick()
    expect(page.locator("#filebrowser")).to_be_hidden()


def test_link_saves_and_leads_to_page_or_index(context, server):
    page = open_notebook(context)
    expect(page.locator("#filebrowser")).to_be_hidden()
    disable_autosave(page)
    type_answer(page, " # mine")
    page.get_by_role("link", name="← Page").click()
    page.wait_for_url(f"{server.url}homework/quiz.html")
    page.go_back()
    expect_text(get_cell(wait_until_loaded(page), 2), "# mine")
    rename_notebook(page, "mine.ipynb")
    page.get_by_role("link", name="← Contents").click()
    page.wait_for_url(f"{server.url}index.html")


@pytest.mark.parametrize(
    ("theme", "color_scheme", "expected"),
    [("light", "dark", "Light"), ("dark", "light", "Dark"), ("auto", "dark", "Dark")],
)
def test_theme_follows_site_and_notices_pass_axe(create_context, theme, color_scheme, expected):
    context = create_context(color_scheme=color_scheme)
    context.add_init_script(f"location.host && localStorage.setItem('theme', '{theme}')")
    page = open_notebook(context)
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {expected}")
    upload_file(page, "cats.csv")
    assert find_violations(page) == []
    second = open_tab(context, QUIZ)
    expect_text(second.locator(".slrlab-cover"), "Continue here")
    assert find_violations(second) == []
