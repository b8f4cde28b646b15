"""web.js in Chromium, with a stub worker that calls web.py in this process in place of Pyodide."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_output
from playwright.sync_api import expect

from slrlab.explore.hosts import web
from slrlab.explore.hosts.serialization import deserialize_explorer, serialize_call
from slrlab.teaching.site.explorer_capture import EXPLORER_MIME_TYPE, render_stills
from slrlab.teaching.site.templating import render_cell
from tests.support.explorer_driver import EXPLORERS
from tests.support.jupyterlab_driver import CHROMIUM, assert_updates, get_chromium
from tests.support.phone_driver import (
    PHONE,
    TURNED,
    UPRIGHT,
    find_layout_errors,
    get_handle_position,
    swipe,
    wait_for_compact_layout,
)
from tests.support.site_driver import wait_until_live

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]
PAGE = """<meta charset="utf-8"><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="figure_view.css"><link rel="stylesheet" href="web.css">
<style>body { margin: 900px 16px } .explorer .inputs [type=range] { SLIDER_STYLE }</style>
EXPLORER
<script type="module">
import { startExplorers } from "./web.js";
window.Worker = class {
  async postMessage({ id, event }) {
    const data = event ? { id, view: await handleEvent(id, JSON.stringify(event)) } : { ready: 1 };
    setTimeout(() => this.onmessage({ data }));
  }
};
startExplorers({});
</script>"""
QUIET_PERIOD_MS = 600  # longer than RESIZE_DELAY_MS


@contextmanager
def open_explorer(calls, slider_style="", **device):
    """Yield the live explorer's element, its view at build time, and the events sent to Python."""
    spec, events = {"calls": calls}, []
    explorer = deserialize_explorer(spec)
    view = web.serialize_view(explorer, include_static=True)
    data = view | {"spec": spec, "stills": render_stills(explorer)}
    output = new_output("display_data", {EXPLORER_MIME_TYPE: data})
    html = PAGE.replace("SLIDER_STYLE", slider_style)
    html = html.replace("EXPLORER", str(render_cell(new_code_cell("", outputs=[output]))))

    def serve_file(route):
        if name := route.request.url.rpartition("/")[2]:
            route.fulfill(path=Path(web.__file__).with_name(name))
        else:
            route.fulfill(body=html, content_type="text/html")

    def handle_event(explorer_id, event):
        events.append(json.loads(event))
        return web.handle_event(explorer_id, event)

    with get_chromium().new_context(**device) as context:
        context.route("**/*", serve_file)  # so no request leaves the browser
        context.expose_function("handleEvent", handle_event)
        page = context.new_page()
        page.goto("http://127.0.0.1/")
        yield wait_until_live(page.locator(".explorer")), view, events


def open_on_phone(name, model, **options):
    return open_explorer([serialize_call(name, [model], options)], viewport=UPRIGHT, **PHONE)


def get_event_types(page, events):
    page.wait_for_timeout(QUIET_PERIOD_MS)
    return [event[0] for event in events]


@pytest.mark.parametrize("has_touch", [False, True])
def test_released_slider_snaps_and_reset_restores_spec(penguin_model, has_touch):
    calls = [serialize_call("line", [penguin_model], {}), serialize_call("set", [], {"height": 50})]
    with open_explorer(calls, "flex: none; width: 300px", has_touch=has_touch) as (
        explorer,
        view,
        _,
    ):
        description = explorer.locator(".slrlab-description")
        slider = explorer.get_by_role("slider").first
        expect(description).to_have_text(view["frame"]["description"])
        # The slider runs from 30.8 to 60.9, and the mean is 43.92. This position is about 44.4.
        (slider.tap if has_touch else slider.click)(position={"x": 136, "y": 8})
        expect(description).to_contain_text("Σe = 0 and")
        expect(slider).to_have_attribute("aria-valuetext", "43.92193")
        slider.press("ArrowRight")
        expect(slider).to_have_attribute("aria-valuetext", "44")
        explorer.get_by_role("button", name="Reset").click()
        expect(description).to_have_text(view["frame"]["description"])


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_explorer_fits_phone_upright_and_turned(penguin_model, name):
    with open_on_phone(name, penguin_model) as (explorer, _, events):
        assert find_layout_errors(explorer) == []
        assert get_event_types(explorer.page, events) == ["open"]
        explorer.page.set_viewport_size(TURNED)
        wait_for_compact_layout(explorer)
        assert find_layout_errors(explorer) == []
        assert get_event_types(explorer.page, events) == ["open", "resize"]


def test_desktop_resizes_only_when_too_narrow_and_keeps_state(penguin_model):
    with open_explorer([serialize_call("line", [penguin_model], {})]) as (explorer, view, events):
        page, description = explorer.page, explorer.locator(".slrlab-description")
        expect(explorer.locator(".slrlab-hint")).to_contain_text("Shift")
        explorer.get_by_role("checkbox").check()
        expect(description).to_contain_text("The best line")
        page.set_viewport_size({"width": 900, "height": 600})
        assert get_event_types(page, events) == ["open", "select"]
        assert len(events[0]) == 2, "the wide layout was opened with a space"

        page.evaluate(  # as when a window's edge is dragged
            """async () => { for (let width = 700; width >= 400; width -= 10) {
              document.body.style.width = `${width}px`;
              await new Promise(requestAnimationFrame);
            } }"""
        )
        wait_for_compact_layout(explorer)
        page.evaluate("document.body.style.width = '415px'")  # as when a scroll bar disappears
        assert get_event_types(page, events) == ["open", "select", "resize"]
        expect(description).to_contain_text("The best line")

        page.evaluate("document.body.style.width = ''")
        assert get_event_types(page, events)[3:] == ["resize"]
        expect(explorer.locator("svg").first).to_have_attribute("viewBox", "0 0 6480 3456")
        explorer.get_by_role("button", name="Reset").click()
        expect(description).to_have_text(view["frame"]["description"])


@pytest.mark.parametrize(
    "name", ["line", "mean", "groups", "influence", "prediction", "extrapolation"]
)
def test_swipe_drags_from_handle_and_scrolls_from_elsewhere(penguin_model, name):
    with open_on_phone(name, penguin_model) as (explorer, _, events):
        page = explorer.page
        get_handle_position(explorer)  # scrolls to the figure
        box, scroll_y = explorer.locator(".slrlab-figure").bounding_box(), page.evaluate("scrollY")
        swipe(page, (box["x"] + 70, box["y"] + 22), -80)  # the first panel's top left corner
        assert page.evaluate("scrollY") > scroll_y + 40
        assert get_event_types(page, events) == ["open"]

        (x, y), scroll_y = get_handle_position(explorer), page.evaluate("scrollY")
        assert_updates(explorer, lambda: swipe(page, (x - 12, y + 12), 50, -30))
        assert page.evaluate("scrollY") == scroll_y


def test_tap_picks_lineup_panel_and_swipe_does_not(penguin_model):
    with open_on_phone("lineup", penguin_model) as (explorer, _, events):
        figure, page = explorer.locator(".slrlab-figure"), explorer.page
        expect(explorer.locator(".slrlab-hint")).to_have_text("Tap a plot, or choose its letter.")
        figure.tap(position={"x": 270, "y": 60})
        expect(explorer.locator(".slrlab-description")).to_contain_text("You picked B")
        box, scroll_y = figure.bounding_box(), page.evaluate("scrollY")
        swipe(page, (box["x"] + 185, box["y"] + 60), -50)  # on the border of the picked panel
        assert page.evaluate("scrollY") > scroll_y
        assert get_event_types(page, events) == ["open", "drag"]
