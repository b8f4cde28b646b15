"""Explorers on the built site, compared with the same explorers in CPython."""

import ast
import io
import os
import queue
import re
import shutil
import subprocess
from contextlib import redirect_stdout

import matplotlib.pyplot as plt
import nbformat
import pytest
from playwright.sync_api import expect

from slrlab.explore import Explorer
from slrlab.explore.core.controls import Button, Slider, Switch
from tests.support.paths import NOTEBOOKS
from tests.support.site_driver import (
    CUSTOM_LESSON,
    LESSONS,
    TIMEOUT_MS,
    UNSAFE_NAME,
    StaticFileHandler,
    find_serious_violations,
    serve_directory,
    wait_until_live,
)

pytestmark = pytest.mark.slow


def create_local_explorers(lesson):
    """Execute `lesson` in this process, and yield each explorer that is a cell's result."""
    namespace = {}
    for cell in nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4).cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code" and not {"snapshot", "raises-exception"} & set(tags):
            tree = ast.parse(cell.source)
            last_expression = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
            with redirect_stdout(io.StringIO()):
                exec(compile(tree, lesson, "exec"), namespace)
                value = last_expression and eval(
                    compile(ast.Expression(last_expression), lesson, "eval"), namespace
                )
            plt.close("all")
            if isinstance(value, Explorer):
                value.save_reset_state()  # as a host does
                yield value


def exercise_and_compare(page, figure, local_explorer):
    """Apply the same events to `figure` and to `local_explorer`, and compare descriptions."""
    description = figure.locator(".slrlab-description")
    figure_element = figure.locator(".slrlab-figure")
    if local_explorer.config["keys"]:
        figure_element.press("ArrowRight")
        figure_element.press("Shift+ArrowDown")
        local_explorer.nudge(1, 0)
        local_explorer.nudge(0, -10)
        expect(description).to_have_text(local_explorer.description)
    elements = figure.locator(".inputs :is(input, select, button)").all()
    for element, control in zip(elements, local_explorer.inputs.values(), strict=True):
        expect(element).to_be_enabled(enabled=not control.disabled)
        if control.disabled:
            continue
        if isinstance(control, Button):
            element.click()
            control.click()
        elif isinstance(control, Slider):
            expect(element).to_have_attribute("aria-valuetext", control.labels[control.index])
            element.press("ArrowLeft" if control.index else "ArrowRight")
            control.step(-1 if control.index else 1)
        elif isinstance(control, Switch):
            element.click()
            control.value = not control.value
        else:
            control.index = (control.index + 1) % len(control.labels)
            element.select_option(index=control.index)
        expect(description).to_have_text(local_explorer.description, timeout=TIMEOUT_MS)
    # Two versions of matplotlib put the axes a pixel apart, so a drag's numbers are not compared.
    old_description = local_explorer.description
    local_explorer.drag([1, 0.2, 0.5, 0.3, 0.7])
    if local_explorer.description != old_description:
        box = figure_element.bounding_box()
        start, end = (
            {"x": x * box["width"], "y": y * box["height"]} for x, y in [(0.2, 0.5), (0.3, 0.3)]
        )
        figure_element.drag_to(figure_element, source_position=start, target_position=end)
        expect(description).not_to_have_text(old_description)


@pytest.mark.parametrize("lesson", LESSONS)
def test_explorer_descriptions_match_cpython(page, server, lesson):
    server.responses.clear()
    page.goto(f"{lesson}.html")
    local_explorers = list(create_local_explorers(lesson))
    for figure, local_explorer in zip(
        page.locator(".explorer").all(), local_explorers, strict=True
    ):
        assert '"cells"' not in figure.locator("script").text_content()
        expect(wait_until_live(figure).locator(".slrlab-description")).to_have_text(
            local_explorer.description
        )
        exercise_and_compare(page, figure, local_explorer)
    if lesson == LESSONS[0]:
        assert local_explorers
        assert not [path for path, _ in server.responses if re.search("scipy|ipy", path)]
        assert find_serious_violations(page) == []


def test_custom_data_and_explorer_become_interactive(page):
    page.goto(f"{CUSTOM_LESSON}.html")
    bundled, modified, custom = map(wait_until_live, page.locator(".explorer").all())
    expect(bundled.locator(".slrlab-description")).to_contain_text(UNSAFE_NAME)
    expect(modified.get_by_role("checkbox")).to_be_checked()
    custom.get_by_role("slider").press("End")
    expect(custom.locator(".slrlab-description")).to_have_text("25 cats times 3 is 75.")


FIREFOX_HARNESS = """<iframe src="%s.html" style="width: 1200px; height: 3000px"></iframe><script>
const find = (selector) => frames[0].document.querySelector(selector);
const waitUntil = async (condition) => {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 100));
};
onload = async () => {
  await waitUntil(() => find(".live, .failed"));
  const initialText = find(".slrlab-description").textContent;
  find(".slrlab-figure").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
  await waitUntil(() => find(".failed") || find(".slrlab-description").textContent != initialText);
  fetch("", { method: "POST", body: find(".slrlab-description").textContent });
};
</script>"""


def test_explorer_responds_to_keyboard_in_firefox(site_directory, tmp_path):
    """Playwright cannot drive a stock Firefox, so a harness page posts the result."""
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    reports = queue.Queue()

    class ReportHandler(StaticFileHandler):
        def do_POST(self):  # noqa: N802 (the name that http.server calls)
            reports.put(self.rfile.read(int(self.headers["Content-Length"])).decode())

    (site_directory / "firefox.htm").write_text(FIREFOX_HARNESS % LESSONS[0], encoding="utf-8")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);', encoding="utf-8")
    local_explorer = next(create_local_explorers(LESSONS[0]))
    local_explorer.nudge(0, 1)
    with serve_directory(site_directory, ReportHandler) as server:
        command = [firefox, "--headless", "--profile", tmp_path, f"{server.url}firefox.htm"]
        with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}) as process:
            try:
                assert reports.get(timeout=TIMEOUT_MS / 1000) == local_explorer.description
            finally:
                process.terminate()
