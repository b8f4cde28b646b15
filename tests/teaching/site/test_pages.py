"""The pages of the built site, on screen and in print."""

import re
import subprocess
from io import BytesIO
from urllib.parse import unquote

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from tests.support.site_driver import (
    CUSTOM_LESSON,
    LESSONS,
    block_pyodide,
    find_serious_violations,
    list_pages,
    open_typeset_page,
    wait_until_live,
)

pytestmark = pytest.mark.slow


def test_every_link_leads_to_a_file(site_directory):
    paths = [site_directory / f"{name}.html" for name in list_pages(site_directory)]
    for path in [*paths, *site_directory.glob("*.slides.html")]:
        links = BeautifulSoup(path.read_bytes(), "html.parser").select("[href], [src]")
        for link in (tag.get("href", tag.get("src")) for tag in links):
            target = path.parent / unquote(re.split("[?#]", link)[0])
            assert ":" in link or target.exists(), (path, link)


def test_pages_are_readable_on_phone_without_pyodide(page, site_directory):
    block_pyodide(page)
    page.set_viewport_size({"width": 360, "height": 740})
    for name in list_pages(site_directory):
        open_typeset_page(page, name)
        for selector in ("html", ".content"):
            assert page.locator(selector).evaluate("element => element.scrollWidth") == 360, name
        for figure in page.locator("section > .explorer").all():
            expect(figure).to_contain_text("Python could not load")
            expect(figure.locator("svg:visible").first).to_be_visible()


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_every_page_passes_axe(page, site_directory, color_scheme):
    page.context.route("**/web-worker.js", lambda route: route.fulfill(body=""))
    page.emulate_media(color_scheme=color_scheme)
    for name in list_pages(site_directory):
        open_typeset_page(page, name)
        page.evaluate("document.querySelectorAll('details').forEach((e) => (e.open = true))")
        assert find_serious_violations(page) == [], name


def get_mean_brightness(locator):
    return np.mean(Image.open(BytesIO(locator.screenshot())).convert("L")) / 255


def test_dark_theme_covers_figures_and_explorers_but_not_print(page):
    page.goto("01_null_model.html")
    explorer = wait_until_live(page.locator("section > .explorer").first)
    parts = [explorer, page.locator("section > .output img").first]
    assert min(map(get_mean_brightness, parts)) > 0.8
    page.locator(".theme-toggle:visible").click()
    assert max(map(get_mean_brightness, parts)) < 0.25
    assert find_serious_violations(page) == []
    page.emulate_media(media="print")
    assert min(map(get_mean_brightness, parts)) > 0.8


@pytest.mark.parametrize("selector", ["pre.highlight", ".math.display"])
def test_long_line_scrolls_and_has_a_shadow_at_the_cut_edge(page, selector):
    block_pyodide(page)
    page.set_viewport_size({"width": 320, "height": 740})
    open_typeset_page(page, "04_inference")
    page.evaluate("document.querySelectorAll('details').forEach((e) => (e.open = true))")
    page.add_style_tag(content=f"{selector} * {{ visibility: hidden }}")
    expect(page.locator(f"{selector}[tabindex]").first).to_be_visible()
    block = max(
        page.locator(selector).all(), key=lambda block: block.evaluate("e => e.scrollWidth")
    )

    def find_dark_edges():
        pixels = np.array(Image.open(BytesIO(block.screenshot())).convert("L"))[8]
        return [bool(pixels[column] < 220) for column in (2, -3)]

    assert find_dark_edges() == [False, True]
    block.evaluate("element => element.scrollTo(element.scrollWidth, 0)")
    assert find_dark_edges() == [True, False]


def test_homework_page_labels_its_downloads_as_blank(page):
    page.goto("homework/hw2_normal_equations.html")
    labels = page.locator("a[download]").all_inner_texts()
    assert labels == ["Blank copy for JupyterLab", "Blank copy for Colab"]


def print_to_text(page, name, paper):
    open_typeset_page(page, name)
    pdf = page.pdf(format=paper)
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True).stdout
    return text.decode()


@pytest.mark.parametrize("lesson", [*LESSONS, CUSTOM_LESSON])
def test_printed_page_includes_all_code_tables_and_answers(page, lesson):
    block_pyodide(page)
    text = print_to_text(page, lesson, "A4")
    assert "Skip to content" not in text
    page_count = text.count("\f")
    numbers = re.findall(rf"(?m)\b(\d+) of {page_count}$", text.replace("\f", "\n"))
    assert numbers == [str(number) for number in range(1, page_count + 1)]
    text = re.sub(r"\s", "", text)
    parts = page.locator(".line, summary, .output :is(td, th):not(:has(*))").all_text_contents()
    assert parts
    assert [part for part in parts if re.sub(r"\s", "", part) not in text] == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 680


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_formula_sheet_prints_on_one_page(page, paper):
    assert print_to_text(page, "formula_sheet", paper).count("\f") == 1
