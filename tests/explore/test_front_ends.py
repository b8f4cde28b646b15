"""Explorers across restarts, reloads and input devices, in JupyterLab and Jupyter Notebook."""

import os
import re
import signal
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

from slrlab.plot.pictures import NOTEBOOK_LAYOUT
from tests.support import jupyterlab_driver
from tests.support.explorer_driver import EXPLORERS
from tests.support.jupyterlab_driver import (
    CHROMIUM,
    PENGUINS_SETUP,
    Notebook6,
    assert_updates,
    start_notebook,
)
from tests.support.phone_driver import (
    KEYBOARD_OR_MOUSE_WORDS,
    PHONE,
    TURNED,
    UPRIGHT,
    find_layout_errors,
    get_handle_position,
    swipe,
    wait_for_compact_layout,
)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]
LINE_CELLS = [PENGUINS_SETUP, "slr.explore.line(model)"]
GET_OPACITY_SCRIPT = """element =>
  getComputedStyle(element).opacity * getComputedStyle(element.parentElement).opacity"""
NOTEBOOK_HEADER_PX = 120  # the menus, the tabs and the status bar
LONG_CELL = "# A line.\n" * 120
CUSTOM_CELL = """explorer = slr.explore.Explorer("A title that changes.")
k = explorer.slider("k", "K", [1, 2], 1)
(ax,) = explorer.panels("A")
explorer.start(lambda: ax.set_title(f"Title {k.value}").get_text())"""
FRONT_ENDS = [
    pytest.param("jupyterlab", marks=pytest.mark.jupyterlab),
    pytest.param("notebook", marks=pytest.mark.notebook),
]


@pytest.fixture(scope="module", params=FRONT_ENDS)
def front_end(request, tmp_path_factory):
    if request.param == "jupyterlab":
        yield request.getfixturevalue("lab")
    else:
        with start_notebook(tmp_path_factory.mktemp("notebook")) as notebook:
            yield notebook


def run_and_assert_interactive(front_end):
    """Run all cells, and assert that the figure shows no notice and responds to a drag."""
    front_end.run_all()
    panel = front_end.page.locator(".slrlab-panel")
    expect(panel.locator(".slrlab-figure")).to_be_visible()
    expect(front_end.page.locator(".slrlab-saved:visible, .slrlab-asleep:visible")).to_have_count(0)
    assert_updates(panel, lambda: front_end.drag(panel, (0.15, 0.3), (0.15, 0.6)))
    return panel


def assert_no_kernel_notice(front_end, ignored_text=""):
    page = front_end.page
    notice = page.locator(".slrlab-asleep:visible")
    picture = page.locator(".slrlab-saved img:visible, .slrlab-figure:visible")
    expect(notice).to_contain_text("run the set-up cell above")
    expect(picture).to_have_count(1)
    page.wait_for_timeout(1500)  # an error would appear after the widget lookup failed
    assert (
        notice.bounding_box()["y"] + notice.bounding_box()["height"] <= picture.bounding_box()["y"]
    )
    assert picture.evaluate(GET_OPACITY_SCRIPT) < 0.6
    text = page.locator(front_end.NOTEBOOK).inner_text().replace(ignored_text, "")
    assert not re.search("(?i)error|widget", text)


def test_saved_image_and_notice_show_without_kernel(front_end):
    front_end.create_notebook("back.ipynb", LINE_CELLS)
    run_and_assert_interactive(front_end)
    front_end.restart_kernel()
    assert_no_kernel_notice(front_end)
    run_and_assert_interactive(front_end)
    front_end.save()
    front_end.restart_server()
    front_end.open("back.ipynb")
    assert_no_kernel_notice(front_end)
    panel = run_and_assert_interactive(front_end)
    front_end.stop_kernels()
    panel.hover()
    assert_no_kernel_notice(front_end)

    # After an external edit, such as an update, Jupyter no longer trusts the outputs.
    notebook = nbformat.read(front_end.directory / "back.ipynb", as_version=4)
    notebook.cells[0].source += "\n"
    nbformat.write(notebook, front_end.directory / "untrusted.ipynb")
    front_end.open("untrusted.ipynb")
    assert_no_kernel_notice(front_end)


@pytest.mark.jupyterlab
def test_explorer_survives_reload_and_reports_unresponsive_kernel(lab):
    page = lab.create_notebook("busy.ipynb", ["import os; os.getpid()", *LINE_CELLS])
    panel, notice = run_and_assert_interactive(lab), page.locator(".slrlab-asleep:visible")
    lab.save()
    page.reload()
    assert_updates(panel, lambda: lab.drag(panel, (0.15, 0.6), (0.15, 0.3)))
    page.mouse.move(0, 0)
    panel.hover()
    page.wait_for_timeout(4000)  # longer than KERNEL_TIMEOUT_MS
    expect(notice).to_have_count(0)

    kernel_pid = int(page.locator(".jp-OutputArea-output").first.text_content())
    os.kill(kernel_pid, signal.SIGSTOP)
    try:
        panel.locator(".slrlab-description").click()
        expect(notice).to_contain_text("not answering")
    finally:
        os.kill(kernel_pid, signal.SIGCONT)
    expect(notice).to_have_count(0)


def run_with_shift_enter(front_end, text):
    front_end.page.locator(".cm-content, .CodeMirror-code").filter(has_text=text).first.click()
    front_end.page.keyboard.press("Shift+Enter")
    front_end.page.wait_for_timeout(300)
    front_end.wait_until_idle()


@pytest.mark.jupyterlab
def test_advice_restores_explorer_after_error_and_server_restart(lab, monkeypatch):
    page = lab.create_notebook("stale.ipynb", [*LINE_CELLS, "print('a later', 'output')"])
    panel, notice = run_and_assert_interactive(lab), page.locator(".slrlab-asleep:visible")
    lab.run_command("notebook:move-cursor-up")
    lab.run_command("notebook:insert-cell-above")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("1 / 0")
    run_with_shift_enter(lab, "1 / 0")
    lab.save()
    port = urlsplit(lab.url).port
    monkeypatch.setattr(jupyterlab_driver, "find_free_port", lambda: port)
    lab.server.stop()
    expect(notice).to_contain_text("reload")
    lab.server.start()
    page.wait_for_timeout(3000)  # the tab tries to reconnect
    expect(notice).to_contain_text("reload")

    lab.save()
    page.reload()
    lab.wait_until_idle()
    assert_no_kernel_notice(lab, ignored_text="ZeroDivisionError")
    run_with_shift_enter(lab, "import slrlab")
    run_with_shift_enter(lab, "explore.line")
    assert_updates(panel, lambda: lab.drag(panel, (0.15, 0.3), (0.15, 0.6)))
    expect(notice).to_have_count(0)
    expect(page.get_by_text("a later output")).to_be_attached()


@pytest.mark.parametrize("next_cell", ["1", LONG_CELL], ids=["short", "long"])
def test_shift_enter_leaves_explorer_in_view(front_end, next_cell):
    cells = [PENGUINS_SETUP, LONG_CELL, "slr.explore.line(model)", next_cell, LONG_CELL]
    page = front_end.create_notebook(f"scroll{len(next_cell)}.ipynb", cells, height=720)
    run_with_shift_enter(front_end, "import slrlab")
    page.keyboard.press("Shift+Enter")
    for _ in range(2):  # with no earlier output, and then with one
        run_with_shift_enter(front_end, "explore.line")
        expect(page.locator(".slrlab-figure")).to_be_attached()
        page.wait_for_timeout(1500)
        for part in (".slrlab-controls", ".slrlab-figure"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.95, timeout=3000)


def test_released_slider_snaps_and_reset_restores_cell_state(front_end):
    cell = 'slr.explore.line(model, view="balances").set(slope=0.001234)'
    page = front_end.create_notebook("snap.ipynb", [PENGUINS_SETUP, cell, CUSTOM_CELL])
    front_end.run_all()
    expect(page.locator(".slrlab-figure")).to_have_count(2)
    line, custom = page.locator(".slrlab-panel").all()
    description = line.locator(".slrlab-description")
    expect(line.locator(".widget-readout").last).to_have_text("0.001234")
    initial_text, handle = description.inner_text(), line.get_by_role("slider").first
    handle.hover()
    track = line.locator(".noUi-base, .ui-slider").first.bounding_box()
    # The slider runs from 30.8 to 60.9, and the mean is 43.92. Release it 0.3 above that.
    x = track["x"] + track["width"] * (44.22 - 30.8) / (60.9 - 30.8)
    page.mouse.down()
    page.mouse.move(x, track["y"], steps=8)
    page.mouse.up()
    expect(description).to_contain_text("Σe = 0 and")
    expect(line.locator(".widget-readout").first).to_have_text("43.92193")
    assert_updates(line, lambda: handle.press("ArrowRight"))
    line.get_by_role("button", name="Reset").click()
    expect(description).to_have_text(initial_text)

    custom.get_by_role("slider").press("ArrowRight")
    expect(custom.locator(".slrlab-figure")).to_contain_text("Title 2")
    custom.get_by_role("button", name="Reset").click()
    expect(custom.locator(".slrlab-figure")).to_contain_text("Title 1")


def test_closed_explorer_shows_saved_image(front_end):
    front_end.create_notebook(
        "closed.ipynb", [PENGUINS_SETUP, "e = slr.explore.line(model); e", "e.close()"]
    )
    front_end.run_all()
    expect(front_end.page.locator(".slrlab-saved")).to_be_visible()
    assert_no_kernel_notice(front_end)


def test_controls_work_and_suppress_notebook_shortcuts(front_end):
    explorers = [
        "slr.explore.line(model)",
        "slr.explore.lineup(model)",
        "slr.explore.influence(model)",
    ]
    page = front_end.create_notebook("keys.ipynb", [PENGUINS_SETUP, *explorers, "'the end'"])
    front_end.run_all()
    expect(page.locator(".slrlab-figure")).to_have_count(3)
    line, lineup, influence = page.locator(".slrlab-panel").all()
    slider, initial_cells = line.get_by_role("slider", name="Slope"), front_end.get_cells()
    assert_updates(line, lambda: slider.press("ArrowRight"))
    assert_updates(line, lambda: line.locator(".slrlab-figure").press("ArrowUp"))
    assert_updates(line, lambda: line.get_by_label("Show the best line").click())
    assert_updates(line, lambda: line.get_by_role("button", name="Reset").click())

    def click_reveal():
        button = lineup.get_by_role("button", name="Reveal")
        assert_updates(lineup, button.click)

    focus_actions = [
        lambda: line.locator("select").first.focus(),
        lambda: front_end.drag(line, (0.15, 0.3), (0.15, 0.6)),
        slider.click,
        lambda: line.locator(".slrlab-description").click(),
        lambda: lineup.locator(".slrlab-figure").click(),
        click_reveal,
    ]
    keys = ["Escape", *"rxabmv1z", "d", "d", "Shift+M", "Control+Shift+ArrowUp", "Alt+Enter"]
    for focus_action in focus_actions:
        page.locator(front_end.CELL).first.click()
        page.keyboard.press("Escape")
        focus_action()
        for key in keys:
            page.keyboard.press(key)
            assert front_end.get_cells() == initial_cells, (focus_actions.index(focus_action), key)

    # Selecting another row changes the sliders' labels.
    sliders = influence.get_by_role("slider")
    names = [handle.get_attribute("aria-label") for handle in sliders.all()]
    readouts = influence.locator(".widget-readout")
    old_readout = readouts.last.inner_text()
    assert_updates(influence, lambda: sliders.first.press("End"))
    expect(readouts.last).not_to_have_text(old_readout)
    assert [handle.get_attribute("aria-label") for handle in sliders.all()] == names
    assert all(names)

    if not isinstance(front_end, Notebook6):  # which has no shortcuts at all inside a widget
        old_panel = line.element_handle()
        slider.press("Shift+Enter")
        page.wait_for_function("old => !old.isConnected", arg=old_panel)


@pytest.mark.jupyterlab
def test_portrait_tablet_layout_and_multi_touch(lab):
    page = lab.create_notebook("tablet.ipynb", LINE_CELLS, width=768, height=1024, has_touch=True)
    panel = run_and_assert_interactive(lab)
    wait_for_compact_layout(panel)
    assert find_layout_errors(panel, NOTEBOOK_HEADER_PX) == []
    for control in panel.locator("[role=slider], button, select").all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 44
    assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")

    cdp_session = page.context.new_cdp_session(page)
    description = panel.locator(".slrlab-description")

    def dispatch_touch(phase, *positions):
        points = [{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(positions)]
        cdp_session.send(
            "Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points}
        )

    def drag_left_handle(*extra_touches):
        assert_updates(panel, panel.get_by_role("button", name="Reset").tap)
        extra_points = lab.to_screen_points(panel, *extra_touches)
        start = get_handle_position(panel)
        end = start[0], start[1] + 80
        dispatch_touch("Start", start)
        if extra_points:
            dispatch_touch("Start", start, *extra_points)
        assert_updates(panel, lambda: dispatch_touch("Move", end, *extra_points))
        dispatch_touch("End")
        page.wait_for_timeout(500)
        lab.wait_until_idle()
        return description.inner_text()

    assert drag_left_handle((0.55, 0.2)) == drag_left_handle()


def open_on_phone(front_end, name, cells):
    """Run `cells` on an upright phone. The desktop's window lets the front end start as usual."""
    page = front_end.create_notebook(name, [PENGUINS_SETUP, *cells], **PHONE)
    page.evaluate("window.jupyterapp?.shell.collapseLeft()")
    page.set_viewport_size(UPRIGHT)
    front_end.run_all()
    return page


def test_every_explorer_fits_phone_upright_and_turned(front_end):
    cells = [f"slr.explore.{name}(model)" for name in EXPLORERS]
    page = open_on_phone(front_end, "phone.ipynb", cells)
    expect(page.locator(".slrlab-figure")).to_have_count(len(EXPLORERS))
    errors = {}
    for size in (UPRIGHT, TURNED):
        page.set_viewport_size(size)
        for name, panel in zip(EXPLORERS, page.locator(".slrlab-panel").all(), strict=True):
            panel.evaluate("panel => panel.scrollIntoView()")
            wait_for_compact_layout(panel)
            errors[name, size["width"]] = find_layout_errors(panel, NOTEBOOK_HEADER_PX)
            assert not re.search(
                KEYBOARD_OR_MOUSE_WORDS, panel.locator(".slrlab-hint").inner_text()
            )
    assert {key: messages for key, messages in errors.items() if messages} == {}


def test_phone_drags_only_from_handle_and_gets_narrow_plots(front_end):
    cells = ["slr.explore.line(model, simple=True)", "ax = slr.plot.fit(model)", LONG_CELL]
    page = open_on_phone(front_end, "swipe.ipynb", cells)
    panel = page.locator(".slrlab-panel")
    wait_for_compact_layout(panel)
    description = panel.locator(".slrlab-description")
    x, y = get_handle_position(panel)
    top, initial_text = panel.bounding_box()["y"], description.inner_text()
    swipe(page, (x, y + 80), -60)
    assert panel.bounding_box()["y"] < top - 30
    position = get_handle_position(panel)
    top = panel.bounding_box()["y"]
    assert description.inner_text() == initial_text
    assert_updates(panel, lambda: swipe(page, position, 60))
    assert panel.bounding_box()["y"] == top

    front_end.run_all()  # the explorer has told the kernel that its space is small
    image = page.locator("picture img")
    image.scroll_into_view_if_needed()
    assert 10 * image.bounding_box()["width"] / NOTEBOOK_LAYOUT.width >= 11
    assert image.bounding_box()["height"] > image.bounding_box()["width"]
