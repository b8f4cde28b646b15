"""The sidebar, the search, the front page, and the links between a lesson's forms."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.site_driver import (
    LESSONS,
    block_pyodide,
    find_serious_violations,
    open_typeset_page,
    wait_until_live,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("width", [390, 820, 1280, 1920])
def test_sidebar_lists_lessons_and_marks_the_current_section(page, width):
    block_pyodide(page)
    page.set_viewport_size({"width": width, "height": 844})
    open_typeset_page(page, "04_inference")
    sidebar, menu_button = page.locator(".sidebar-tree"), page.locator(".nav-overlay-icon")
    assert len(sidebar.locator("ul").first.locator(".toctree-l1").all()) == len(LESSONS)
    expect(sidebar.locator(".current-page > a")).to_have_text("04 Inference")

    heading = page.get_by_role("heading", name="The 95% rests on the LINE assumptions")
    heading.evaluate("element => element.scrollIntoView()")
    if menu_button.is_visible():
        menu_button.click()
    current_link = sidebar.locator(".scroll-current > a")
    expect(current_link).to_have_text("The 95% rests on the LINE assumptions")
    expect(current_link).to_be_in_viewport()

    sidebar.get_by_role("link", name="Part 2").click()
    expect(page.get_by_role("heading", name="Part 2")).to_be_in_viewport()
    expect(page.locator("#__navigation")).not_to_be_checked()
    expect(current_link).to_contain_text("Part 2")


def test_heading_keeps_the_address_that_jupyterlab_gives_it(page):
    block_pyodide(page)
    page.goto("03_diagnostics.html#" + quote("Where-does-one-point-tilt-a-line-most?"))
    expect(page.get_by_role("heading", name="Where does one point tilt")).to_be_in_viewport()


def test_search_leads_to_the_matching_section(page):
    block_pyodide(page)
    page.goto("homework/hw2_normal_equations.html")
    page.get_by_role("textbox", name="Search").fill("elasticities")
    page.keyboard.press("Enter")
    result = page.locator("#search").get_by_role("link", name="slope is an elasticity")
    expect(result).to_be_visible()
    for color_scheme in ("light", "dark"):
        page.emulate_media(color_scheme=color_scheme)
        assert find_serious_violations(page) == []
    result.click()
    expect(page.get_by_role("heading", name="slope is an elasticity")).to_be_in_viewport()


def test_search_and_sidebar_of_a_custom_course_keep_text_as_text(page):
    block_pyodide(page)
    page.goto("own/search.html?q=whiskers")
    expect(page.locator("#search")).to_contain_text("<img src=x onerror=alert(1)> whiskers")
    expect(page.locator(".sidebar-brand")).to_have_text("Cats <b> & dogs")
    page.locator("#search").get_by_role("link", name="Cats", exact=True).click()
    expect(page).to_have_title("Cats - Cats <b> & dogs")
    expect(page.locator(".toc-tree")).to_contain_text("<img src=x onerror=alert(1)> whiskers")


def test_front_page_opens_with_a_working_explorer(page):
    page.goto("index.html")
    expect(page.locator(".slrlab-figure")).to_be_in_viewport(ratio=1)
    description = wait_until_live(page.locator(".explorer")).locator(".slrlab-description")
    initial_text = description.inner_text()
    page.locator(".slrlab-figure").press("ArrowUp")
    expect(description).not_to_have_text(initial_text)


def test_slides_link_back_to_their_page(page):
    block_pyodide(page)
    page.goto("02_normal_equations.slides.html")
    page.wait_for_function("window.Reveal?.isReady?.()")
    page.get_by_role("link", name="← Lesson").click()
    expect(page).to_have_url(re.compile(r"/02_normal_equations\.html$"))
