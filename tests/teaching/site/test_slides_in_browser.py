"""The slides of the built site."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.lessons import get_slide_type, get_tags
from tests.support.paths import NOTEBOOKS
from tests.support.site_driver import (
    CUSTOM_LESSON,
    LESSONS,
    TIMEOUT_MS,
    UNSAFE_NAME,
    find_serious_violations,
)

pytestmark = pytest.mark.slow
MIN_FONT_SIZE_PX = 20  # on a slide that is 720 pixels high
INSPECT_SLIDE_SCRIPT = """() => {
  const slide = Reveal.getCurrentSlide(), errors = [], bounds = slide.getBoundingClientRect();
  const walker = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT), range = new Range();
  const isInside = (box) => box.left >= -1 && box.right <= innerWidth + 1 && box.top >= -1
    && box.bottom <= Math.min(innerHeight, bounds.bottom) + 1;
  let minFontSize = Infinity;
  while (walker.nextNode()) {
    const text = walker.currentNode, parent = text.parentElement;
    if (!text.data.trim() || !parent.checkVisibility() || parent.closest(".katex-mathml")) continue;
    range.selectNode(text);
    if (!isInside(range.getBoundingClientRect())) errors.push(`clipped: ${text.data}`);
    if (parent.closest("svg, sub, sup, small, .katex")) continue;
    const size = parseFloat(getComputedStyle(parent).fontSize) * parent.currentCSSZoom;
    minFontSize = Math.min(minFontSize, size);
  }
  for (const image of slide.querySelectorAll("img, .slrlab-figure"))
    if (!isInside(image.getBoundingClientRect())) errors.push("an image is clipped");
  for (const control of slide.querySelectorAll("input, select, button")) {
    const box = control.getBoundingClientRect();
    const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (hit != control) errors.push(`covered: ${control.outerHTML}`);
  }
  if (minFontSize == Infinity && !slide.querySelector("img")) errors.push("blank");
  return { errors, minFontSize, text: slide.innerText };
}"""


def inspect_slides(page, lesson):
    """Inspect each slide in turn, advancing with Page Down. The worker is stubbed."""
    page.context.route("**/web-worker.js", lambda route: route.fulfill(body=""))
    page.goto(f"{lesson}.slides.html")
    page.wait_for_function("window.Reveal?.isReady?.()")
    slides = []
    for slide_index in range(page.evaluate("Reveal.getTotalSlides()")):
        assert page.evaluate("Reveal.getIndices().h") == slide_index
        for _ in range(page.locator(".present .fragment").count()):
            page.keyboard.press("PageDown")
        slides.append(page.evaluate(INSPECT_SLIDE_SCRIPT))
        page.keyboard.press("PageDown")
    assert [(index, slide["errors"]) for index, slide in enumerate(slides) if slide["errors"]] == []
    return slides


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)], ids=str)
@pytest.mark.parametrize("lesson", LESSONS)
def test_slides_fit_viewport_at_minimum_font_size(page, site_directory, lesson, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    slides = inspect_slides(page, lesson)
    assert [slide["text"] for slide in slides if slide["minFontSize"] < MIN_FONT_SIZE_PX] == []
    authored = (site_directory / f"{lesson}.slides.html").read_text(encoding="utf-8")
    assert len(slides) == authored.count("<section"), "a slide overflowed, and was divided"


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_answer_is_hidden_until_a_key_press(page, lesson):
    page.context.route("**/web-worker.js", lambda route: route.fulfill(body=""))
    page.goto(f"{lesson}.slides.html")
    page.wait_for_function("window.Reveal?.isReady?.()")
    cells = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4).cells
    answers = [
        cell
        for cell in cells
        if "answer" in get_tags(cell) and get_slide_type(cell) not in ("notes", "skip")
    ]
    assert page.locator(".answer.fragment").count() == len(answers)
    for answer in page.locator(".answer.fragment").all():
        answer.evaluate("e => Reveal.slide(Reveal.getIndices(e.closest('section')).h, 0, -1)")
        expect(answer).to_be_hidden()
        for _ in range(page.locator(".present .fragment").count()):
            page.keyboard.press("PageDown")
        expect(answer).to_be_visible()


def test_page_links_to_the_slides_of_each_class(page):
    page.context.route("**/web-worker.js", lambda route: route.fulfill(body=""))
    page.goto("04_inference.html")
    page.get_by_role("link", name="Slides, part 2").click()
    expect(page.locator("section.present h2")).to_contain_text("Part 2")


def test_long_cells_are_split_and_notes_are_speaker_only(page):
    slides = inspect_slides(page, CUSTOM_LESSON)
    text = "\n".join(slide["text"] for slide in slides)
    assert re.findall(r"Item (\d+)", text) == [str(n) for n in range(1, 31)]
    assert text.count("many lines") == 51
    assert "x39 = 39" in text
    assert "SECRET-NOTE" not in text
    scaled_slides = [slide["text"] for slide in slides if slide["minFontSize"] < MIN_FONT_SIZE_PX]
    assert scaled_slides
    assert all("1000017" in text or UNSAFE_NAME in text for text in scaled_slides)
    page.keyboard.press("Home")
    with page.expect_popup() as speaker:
        page.keyboard.press("s")
    expect(speaker.value.locator(".speaker-controls-notes")).to_contain_text("SECRET-NOTE")


def test_navigation_keys_work_after_using_control(page):
    page.goto(f"{LESSONS[0]}.slides.html")
    page.wait_for_function("window.Reveal?.isReady?.()")
    figure = page.locator(".present .explorer")
    while not figure.count():
        page.keyboard.press("ArrowRight")
    expect(figure).to_contain_class("live", timeout=TIMEOUT_MS)
    assert find_serious_violations(page) == []
    description = figure.locator(".slrlab-description")
    for forward, back in (("PageDown", "PageUp"), ("ArrowRight", "ArrowLeft")):
        old_description = description.inner_text()
        figure.get_by_role("slider").first.click(position={"x": 5 * len(forward), "y": 15})
        expect(description).not_to_have_text(old_description)
        old_description = description.inner_text()
        page.keyboard.press(forward)
        expect(figure).to_have_count(0)
        page.keyboard.press(back)
        expect(description).to_have_text(old_description)
