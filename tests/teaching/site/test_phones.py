"""The lessons' explorers and plots on a phone, on the built site."""

import re

import pytest
from playwright.sync_api import expect

from slrlab.plot.pictures import NOTEBOOK_LAYOUT, PAGE_LAYOUT
from tests.support.phone_driver import (
    KEYBOARD_OR_MOUSE_WORDS,
    MIN_FONT_SIZE_PX,
    PHONE,
    TURNED,
    UPRIGHT,
    find_layout_errors,
    wait_for_compact_layout,
)
from tests.support.site_driver import (
    LESSONS,
    NOTEBOOK,
    block_pyodide,
    run_all_cells,
    wait_until_live,
)

pytestmark = pytest.mark.slow
USER_AGENT = "Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0.0.0 Mobile Safari/537.36"
MAX_LAYOUT_SHIFT_PX = 8
LESSON_WITH_PLOTS = LESSONS[1]


@pytest.fixture
def phone(browser, server):
    options = {"viewport": UPRIGHT, "base_url": server.url, "user_agent": USER_AGENT}
    with browser.new_context(**options, **PHONE) as context:
        yield context.new_page()


def open_lesson(page, lesson):
    page.goto(f"{lesson}.html")
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    explorers = page.locator(".explorer").all()
    assert explorers
    return explorers


def is_narrow_picture(image):
    image.scroll_into_view_if_needed()
    return image.evaluate("image => image.decode().then(() => image.currentSrc != image.src)")


def assert_legible(image, layout):
    assert is_narrow_picture(image)
    assert image.get_attribute("alt")
    box = image.bounding_box()
    assert 10 * box["width"] / layout.width >= MIN_FONT_SIZE_PX
    assert box["x"] + box["width"] <= UPRIGHT["width"]
    aspect = image.evaluate("image => image.naturalHeight / image.naturalWidth")
    assert box["height"] / box["width"] == pytest.approx(aspect, rel=0.02)


@pytest.mark.parametrize("lesson", LESSONS)
def test_still_pictures_and_plots_are_legible(phone, lesson):
    block_pyodide(phone)
    explorers = open_lesson(phone, lesson)
    for image in phone.locator(".output img").all():
        assert_legible(image, PAGE_LAYOUT)
    for size in (UPRIGHT, TURNED):
        phone.set_viewport_size(size)
        assert [error for explorer in explorers for error in find_layout_errors(explorer)] == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_explorers_come_alive_in_place_and_fit_upright_and_turned(phone, lesson):
    held_requests = []
    phone.context.route("**/pyodide.js", lambda route: held_requests.append(route), times=1)
    explorers = open_lesson(phone, lesson)
    expect(explorers[-1].locator("progress")).to_be_visible()
    still_heights = [explorer.bounding_box()["height"] for explorer in explorers]
    while not held_requests:
        phone.wait_for_timeout(100)
    held_requests[0].continue_()
    for explorer, still_height in zip(explorers, still_heights, strict=True):
        assert find_layout_errors(wait_until_live(explorer)) == []
        assert abs(explorer.bounding_box()["height"] - still_height) <= MAX_LAYOUT_SHIFT_PX
        hint = explorer.locator(".slrlab-hint").inner_text()
        assert not re.search(KEYBOARD_OR_MOUSE_WORDS, hint)
    phone.set_viewport_size(TURNED)
    for explorer in explorers:
        wait_for_compact_layout(explorer)
        assert find_layout_errors(explorer) == []


def test_print_and_slides_use_wide_pictures(phone):
    block_pyodide(phone)
    explorer = open_lesson(phone, LESSON_WITH_PLOTS)[0]
    phone.emulate_media(media="print")
    expect(explorer.locator(".slrlab-dynamic-layer")).to_be_visible()
    expect(explorer.locator(".slrlab-still:visible")).to_have_count(0)
    phone.wait_for_function(
        "image => image.currentSrc == image.src",
        arg=phone.locator(".output img").first.element_handle(),
    )

    phone.emulate_media(media="screen")
    phone.goto(f"{LESSON_WITH_PLOTS}.slides.html")
    phone.wait_for_function("window.Reveal?.isReady?.()")
    image = phone.locator(".output img").first
    for element in (phone.locator(".slrlab-dynamic-layer").first, image):
        element.evaluate("e => Reveal.slide(Reveal.getIndices(e.closest('section')).h, 0, 99)")
        expect(element).to_be_visible()
    assert not is_narrow_picture(image)


def scroll_to_cell(page, text):
    """Scroll to the first cell that contains `text`. A notebook hides the cells out of view."""
    script = f"""text => {NOTEBOOK}.content.scrollToItem({NOTEBOOK}.content.widgets.findIndex(
        cell => cell.model.sharedModel.source.includes(text)), "start")"""
    page.evaluate(script, text)


def test_jupyterlite_fits_plots_and_explorers_to_phone(phone):
    # In a wide window no explorer reports a small space, so only the user agent can matter.
    phone.set_viewport_size({"width": 1400, "height": 900})
    phone.goto(f"lite/lab/index.html?path={LESSON_WITH_PLOTS}.ipynb")
    run_all_cells(phone)
    phone.evaluate("window.jupyterapp.shell.collapseLeft()")
    phone.set_viewport_size(UPRIGHT)
    scroll_to_cell(phone, "slr.plot.fit")
    assert_legible(phone.locator(".jp-OutputArea picture img").first, NOTEBOOK_LAYOUT)
    scroll_to_cell(phone, "slr.explore")
    panel = phone.locator(".slrlab-panel").first
    panel.evaluate("panel => panel.scrollIntoView()")
    wait_for_compact_layout(panel)
    assert find_layout_errors(panel, header_height=120) == []
