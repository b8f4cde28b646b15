"""From a link to a working lesson, beside stock Pyodide and a stock JupyterLite.

Everything is served from loopback to a new browser. A notebook's cells are run the moment they
can be.
"""

import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from tests.support.site_driver import (
    LESSONS,
    NOTEBOOK,
    TIMEOUT_MS,
    launch_browser,
    serve_directory,
    wait_until_live,
)

from . import site_builds
from .timing import print_header, print_row

PLAIN_LESSON, SCIPY_LESSON, ROUND_COUNT = "00_start_here", "04_inference", 3
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
# From a step of an explorer's first slider, or a press of its first button, to the new picture.
TIME_FRAME_SCRIPT = """(explorer) => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    resolve(performance.now() - start);
  }).observe(explorer.querySelector(".slrlab-dynamic-layer"), { childList: true });
  const slider = explorer.querySelector("[type=range]:enabled");
  if (!slider) return explorer.querySelector("button:enabled").click();
  slider.valueAsNumber ^= 1;
  slider.dispatchEvent(new Event("input"));
})"""
RUN_CELLS_SCRIPT = f"""async (text) => {{
  const notebook = {NOTEBOOK}.content, getSource = (cell) => cell.model.sharedModel.source;
  const last = notebook.widgets.findIndex((cell) => getSource(cell).includes(text));
  notebook.activeCellIndex = 0;
  notebook.extendContiguousSelectionTo(last);
  return window.jupyterapp.commands.execute("notebook:run-cell");
}}"""


def import_libraries(page):
    page.goto("bare.html", wait_until="commit")
    page.wait_for_function("document.title", timeout=TIMEOUT_MS)


def read_lesson(page):
    page.goto(f"slrlab/{PLAIN_LESSON}.html", wait_until="commit")
    page.locator("article h1").wait_for()


def move_explorer(lesson, page):
    page.goto(f"slrlab/{lesson}.html", wait_until="commit")
    explorer = page.locator(".explorer").first
    explorer.scroll_into_view_if_needed()
    page.wait_for_function("document.querySelector('.explorer.live')", timeout=TIMEOUT_MS)
    explorer.evaluate(TIME_FRAME_SCRIPT)


def run_first_cell(site, lesson, page):
    page.goto(f"{site}/lab/index.html?path={lesson}.ipynb", wait_until="commit")
    page.wait_for_function(f"{NOTEBOOK}?.sessionContext?.isReady", timeout=TIMEOUT_MS)
    assert page.evaluate(RUN_CELLS_SCRIPT, "import slrlab"), "A cell failed."


# Each case has a device, an untimed earlier visit or None, and the timed visit.
open_plain_lesson = partial(move_explorer, PLAIN_LESSON)
CASES = {
    "Stock Pyodide imports pandas, matplotlib": (DESKTOP, None, import_libraries),
    "Lesson 00, readable text": (DESKTOP, None, read_lesson),
    "Lesson 00, first move": (DESKTOP, None, open_plain_lesson),
    "The same, at a phone's size": (PHONE, None, open_plain_lesson),
    "The same, on a return visit": (DESKTOP, open_plain_lesson, open_plain_lesson),
    "Lesson 04, first move": (DESKTOP, None, partial(move_explorer, SCIPY_LESSON)),
    **{
        f"Notebook {lesson[:2]}, first cell, {name}": (
            DESKTOP,
            None,
            partial(run_first_cell, site, lesson),
        )
        for lesson in (PLAIN_LESSON, SCIPY_LESSON)
        for name, site in (("ours", "slrlab/lite"), ("stock", "stock"))
    },
}


def measure_visit(servers, device, prepare, visit):
    """Return the seconds that `visit` takes, and the megabytes that it downloads."""
    with launch_browser() as browser:
        page = browser.new_page(base_url=servers[0].url, **device)
        if prepare:
            prepare(page)
            page.goto("about:blank")
        for server in servers:
            server.responses.clear()
        start = time.perf_counter()
        visit(page)
        seconds = time.perf_counter() - start
        return seconds, sum(size for server in servers for _, size in server.responses) / 1e6


def measure_frames(url, device):
    """Return the frame times of each explorer of each lesson, in milliseconds."""
    with launch_browser() as browser:
        page, times = browser.new_page(base_url=url, **device), []
        for lesson in LESSONS:
            page.goto(f"slrlab/{lesson}.html")
            for explorer in map(wait_until_live, page.locator(".explorer").all()):
                times.append([explorer.evaluate(TIME_FRAME_SCRIPT) for _ in range(25)][5:])
        return times


def print_visits(servers):
    rounds = [
        [measure_visit(servers, *case) for case in CASES.values()] for _ in range(ROUND_COUNT)
    ]
    medians = [[*map(median, zip(*visits, strict=True))] for visits in zip(*rounds, strict=True)]
    print_header(f"From the link, median of {ROUND_COUNT}", "Seconds", "Of the first row", "MB")
    for name, (seconds, megabytes) in zip(CASES, medians, strict=True):
        print_row(name, seconds, seconds / medians[0][0], megabytes)


def print_frames(url):
    print_header("A frame, ms", "Median explorer", "Slowest explorer", "95th centile of all")
    for name, device in (("Desktop", DESKTOP), ("Phone's size", PHONE)):
        times = measure_frames(url, device)
        medians, all_times = [*map(median, times)], [time for row in times for time in row]
        print_row(name, median(medians), max(medians), quantiles(all_times, n=20)[-1])


def main():
    with TemporaryDirectory() as temp_directory:
        directory = Path(temp_directory)
        with serve_directory(directory) as host, serve_directory(directory / "cdn") as cdn:
            site_builds.build_cdn(directory / "cdn")
            site_builds.build_bare_page(directory, cdn.url)
            site_builds.build_slrlab_site(directory / "slrlab", cdn.url)
            lessons = PLAIN_LESSON, SCIPY_LESSON
            site_builds.build_stock_jupyterlite(directory / "stock", directory / "slrlab", lessons)
            print_visits([host, cdn])
            print_frames(host.url)
