"""Serve a built site on loopback, under a sub-path, to a Chromium that is limited to loopback."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from tests.support.jupyterlab_driver import CHROMIUM, OFFLINE_FLAGS, get_playwright
from tests.support.paths import NOTEBOOKS, ROOT

PYODIDE = Path(os.environ.get("SLRLAB_PYODIDE", ROOT / ".pyodide"))
NPM = ROOT / "node_modules"
LOOPBACK_FLAGS = [*OFFLINE_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
SUB_PATH = "/~stats/my%20course/"
TIMEOUT_MS = 240_000  # allows Pyodide to start on a loaded machine
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
LESSONS = sorted(path.stem for path in NOTEBOOKS.glob("[0-9]*.ipynb"))
CUSTOM_LESSON = "own/" + quote("1 cats & dogs")
UNSAFE_NAME = "</script><img src=x onerror=alert(1)>$"
CUSTOM_EXPLORER = """\
from slrlab.plot.marks import Mark

explorer = slr.explore.Explorer("A line through the origin.")
slope = explorer.slider("slope", "Slope", [1, 2, 3], start=1)
(ax,) = explorer.panels("A")
ax.set(xlim=(0, 1), ylim=(0, 3))
with explorer.moving():
    line = Mark(ax, "yours", "your line")


def update():
    line.through([0, 1], [0, slope.value])
    return f"{len(cats)} cats times {slope.value} is {len(cats) * slope.value}."


explorer.start(update)"""


def write_custom_course(directory):
    """Write an instructor's course. Everything that must not be published contains SECRET-."""
    answer_metadata = {"nbgrader": {"solution": True}}
    saved_outputs = [new_output("stream", text="SECRET-OUTPUT")]
    notebooks = {
        "1 cats & dogs.ipynb": [
            new_markdown_cell("# Cats\n\nIf $a<b$, do [the quiz](homework/quiz.ipynb#Part-1)."),
            new_markdown_cell("See [the key](solutions/quiz.ipynb)."),
            new_markdown_cell("> SECRET-NOTE", metadata={"tags": ["teaching-note"]}),
            new_code_cell(
                '%matplotlib inline\nimport pandas as pd\nimport slrlab as slr  # not "marks.csv"'
            ),
            new_code_cell(
                'cats = pd.read_csv("data/cats.csv")\nprint(cats.columns[0], "$1")\ncats.head()'
            ),
            new_code_cell("1 / 0"),
            new_markdown_cell("## `<img src=x onerror=alert(1)>` whiskers"),
            new_code_cell('model = slr.lm(f"heart ~ `{cats.columns[0]}`", cats)'),
            new_code_cell("slr.explore.line(model).set(reveal=True)"),
            new_code_cell('e = slr.explore.line(model)\ne.controls["reveal"].value = True\ne'),
            new_code_cell(CUSTOM_EXPLORER),
            new_markdown_cell(
                "Which is heavier?\n\n<details><summary>Answer</summary>The cat.</details>"
            ),
            new_markdown_cell(
                "## A long list\n\n" + "\n".join(f"{n}. Item {n}" for n in range(1, 31))
            ),
            new_code_cell("\n".join(f"x{n} = {n}" for n in range(40)) + "\ncats"),
            new_code_cell('print("many lines\\n" * 50)\npd.DataFrame([range(10**6, 10**6 + 18)])'),
        ],
        "homework/quiz.ipynb": [
            new_code_cell('hw = slr.assignment("quiz.py")', outputs=saved_outputs),
            new_code_cell("slope = ...", metadata=answer_metadata),
        ],
        "homework/tried.ipynb": [
            new_code_cell("slope = 'SECRET-1'\n# Replace the ...", metadata=answer_metadata)
        ],
        "quiz_worked.ipynb": [new_code_cell("### BEGIN SOLUTION\n'SECRET-2'\n### END SOLUTION")],
        "solutions/quiz.ipynb": [new_markdown_cell("SECRET-3")],
        "submissions/ada.ipynb": [new_markdown_cell("SECRET-4")],
        "Untitled.ipynb": [new_markdown_cell("SECRET-5")],
    }
    cats = pd.DataFrame(
        {UNSAFE_NAME: range(25), "heart": [n * n % 11 for n in range(25)], "age": 3}
    )
    files = {name: nbformat.writes(new_notebook(cells=cells)) for name, cells in notebooks.items()}
    files |= {"data/cats.csv": cats.to_csv(index=False), "marks.csv": "SECRET-6"}
    files |= {"homework/quiz.py": "TABLE = slr.read('quiz.csv')", "homework/quiz.csv": "x,y"}
    for name, text in files.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    return directory


class StaticFileHandler(SimpleHTTPRequestHandler):
    """A static file handler that records each response's path and size."""

    protocol_version = "HTTP/1.1"

    def translate_path(self, path):
        is_in_site = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH) if is_in_site else "/nowhere")

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")  # as a CDN does
        super().end_headers()

    def copyfile(self, source, destination):
        content = source.read()
        self.server.responses.append((self.path, len(content)))
        destination.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory, handler=StaticFileHandler):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=directory)) as server:
        server.responses, server.url = [], f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        server.handle_error = lambda *_: None  # closing a page aborts its downloads
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def launch_browser():
    return get_playwright().chromium.launch(executable_path=CHROMIUM, args=LOOPBACK_FLAGS)


def wait_until_live(explorer):
    """Scroll to `explorer`, and wait until it is interactive."""
    explorer.evaluate("figure => { figure.closest('details')?.setAttribute('open', '') }")
    explorer.scroll_into_view_if_needed()
    expect(explorer).to_contain_class("live", timeout=TIMEOUT_MS)
    return explorer


def run_all_cells(page):
    """Run the open JupyterLite notebook from the menu, and return its executed cells."""
    page.wait_for_function(f"{NOTEBOOK}?.sessionContext?.isReady", timeout=TIMEOUT_MS)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    cells = f"{NOTEBOOK}.content.widgets.filter(cell => cell.model.type == 'code')"
    page.wait_for_function(f"{cells}.some(cell => cell.model.executionState == 'running')")
    page.wait_for_function(
        f"{cells}.every(cell => cell.model.executionState == 'idle')",
        timeout=TIMEOUT_MS,
        polling=250,
    )
    return page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")


def list_pages(site_directory):
    """Return the name of each page, as `open_typeset_page` takes it."""
    paths = (
        p for group in ("", "homework/", "labs/") for p in site_directory.glob(f"{group}*.html")
    )
    names = (path.relative_to(site_directory).with_suffix("").as_posix() for path in paths)
    return sorted(name for name in names if not name.endswith(".slides"))


def block_pyodide(page):
    page.context.route("**/assets/python.js", lambda route: route.abort())


def find_serious_violations(page):
    page.evaluate((NPM / "axe-core" / "axe.min.js").read_text(encoding="utf-8"))
    results = page.evaluate("axe.run()")
    assert results["passes"]
    serious = (
        violation
        for violation in results["violations"]
        if violation["impact"] in ("serious", "critical")
    )
    return [(violation["id"], violation["nodes"][0]["html"][:200]) for violation in serious]


def open_typeset_page(page, name):
    page.goto(f"{name}.html")
    expect(page.locator(".math:not(:has(.katex))")).to_have_count(0)
    page.evaluate("document.fonts.ready")
