"""Real Jupyter front ends on loopback, with their default settings, driven through Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
TIMEOUT_SECONDS = 120  # allows for a loaded machine
PENGUINS_SETUP = """import slrlab as slr
model = slr.lm("bill_length_mm ~ body_mass_g", slr.load("penguins"))"""
expect.set_options(timeout=60_000)


@cache
def get_playwright():
    """Return the shared Playwright instance. A process can start only one."""
    return sync_playwright().start()


@cache
def get_chromium():
    return get_playwright().chromium.launch(executable_path=CHROMIUM, args=OFFLINE_FLAGS)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, get_failure_message=lambda: "The condition timed out."):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, get_failure_message()
        time.sleep(0.1)
    return result


def assert_updates(panel, action):
    """Run `action`, and assert that both the description and the dynamic layer change."""
    description = panel.locator(".slrlab-description")
    dynamic_layer = panel.locator(".slrlab-dynamic-layer")
    # inner_text would be empty in a cell that the notebook has not yet scrolled into view.
    old_text, old_svg = description.text_content(), dynamic_layer.inner_html()
    action()
    expect(description).not_to_have_text(old_text)
    assert dynamic_layer.inner_html() != old_svg


class Server:
    """A Jupyter server whose configuration and data are under `temp_directory`."""

    def __init__(self, temp_directory, *arguments):
        self.temp_directory, self.arguments = temp_directory, arguments
        self.log_path = temp_directory / "server.log"

    def start(self):
        variables = ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
        variables += ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"]
        environment = os.environ | {
            name: str(self.temp_directory / name.lower()) for name in variables
        }
        port_option = f"--port={find_free_port()}"
        command = [sys.executable, "-m", *self.arguments, "--no-browser", port_option]
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        self.url = wait_until(self.find_url, self.read_log)[0]
        wait_until(self.is_listening, self.read_log)  # the URL is logged before the port is open

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(self.url).port)) == 0

    def read_log(self):
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def find_url(self):
        assert self.process.poll() is None, self.read_log()
        return re.search(r"http://127\.0\.0\.1:\d+/\S*token=\w+", self.read_log())

    def stop(self):
        self.process.terminate()
        self.process.wait(TIMEOUT_SECONDS)


class Lab:
    """A driver for JupyterLab's user interface."""

    NOTEBOOK, CELL = ".jp-Notebook", ".jp-Cell"
    WIDGET = "window.jupyterapp?.shell.currentWidget"
    IS_IDLE = f"{WIDGET}?.sessionContext?.session?.kernel?.status == 'idle'"
    IS_SAVED = f"!{WIDGET}.context.model.dirty"
    CELLS = f"{WIDGET}.context.model.toJSON().cells"

    def __init__(self, directory, server):
        self.directory, self.server, self.browser = directory, server, get_chromium()
        self.page, self.errors, self.open_count, self.init_script = None, [], 0, ""

    @property
    def url(self):
        return self.server.url

    def get_url_path(self, name):
        return f"/lab/workspaces/w{self.open_count}/tree/{name}"

    def visit(self, url, width=1280, height=900, **device):
        self.page = self.browser.new_page(viewport={"width": width, "height": height}, **device)
        self.page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        self.page.add_init_script(self.init_script or ";")
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(url)
        return self.page

    def open(self, name=None, **device):
        """Open the notebook `name`, or by default the server's URL, in a new page."""
        self.close()
        self.open_count += 1
        notebook_url = urlsplit(self.url)._replace(path=self.get_url_path(name)).geturl()
        self.visit(notebook_url if name else self.url, **device)
        self.wait_until_idle()
        expect(self.page.locator(self.NOTEBOOK)).to_be_visible()
        return self.page

    def create_notebook(self, name, cells, **device):
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.directory / name)
        return self.open(name, **device)

    def run_command(self, name, **arguments):
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.run_command("notebook:clear-all-cell-outputs")
        self.run_command("notebook:run-all-cells")
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.wait_for_function(self.IS_IDLE)

    def get_cells(self):
        return [
            (cell["cell_type"], "".join(cell["source"])) for cell in self.page.evaluate(self.CELLS)
        ]

    def replace_text(self, old, new):
        """Replace `old` with `new` in the first visible editor that contains it."""
        cell = self.page.locator(".cm-content:visible", has_text=old).first
        cell.click()
        text = self.page.evaluate(f"{self.WIDGET}.content.activeCell.model.sharedModel.source")
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.insert_text(text.replace(old, new))

    def save(self):
        self.run_command("docmanager:save")
        self.page.wait_for_function(self.IS_SAVED)

    def restart_kernel(self):
        self.page.evaluate(f"{self.WIDGET}.sessionContext.restartKernel()")
        self.wait_until_idle()

    def stop_kernels(self):
        self.page.evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")

    def restart_server(self):
        self.close()
        self.server.stop()
        self.server.start()

    def close(self):
        if self.page:
            self.stop_kernels()
            self.page.close()
            self.page = None

    def to_screen_points(self, panel, *fractions):
        """Convert `fractions` of the figure's width and height to screen coordinates."""
        figure = panel.locator(".slrlab-figure")
        figure.evaluate("element => element.scrollIntoView({block: 'center'})")
        figure.hover()  # waits for the scrolling to end
        box = figure.bounding_box()
        return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in fractions]

    def drag(self, panel, start, end, steps=8):
        start, end = self.to_screen_points(panel, start, end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()


class Notebook7(Lab):
    def get_url_path(self, name):
        return f"/notebooks/{name}"


class Notebook6(Notebook7):
    """The installable front end that is closest to Colab's."""

    NOTEBOOK, CELL = "#notebook", ".cell"
    IS_IDLE = """window.Jupyter?.notebook?.kernel?.info_reply.status && Jupyter.WidgetManager
        && !Jupyter.notebook.kernel_busy && !document.querySelector('.cell.running')"""
    CELLS = "Jupyter.notebook.toJSON().cells"

    def run_all(self):
        self.page.evaluate("Jupyter.notebook.execute_all_cells()")
        self.wait_until_idle()

    def save(self):
        self.page.evaluate("async () => { await Jupyter.notebook.save_notebook() }")

    def restart_kernel(self):
        self.page.evaluate(
            "async () => { await Jupyter.notebook.restart_kernel({confirm: false}) }"
        )
        self.wait_until_idle()

    def stop_kernels(self):
        self.page.evaluate(
            "new Promise(done => Jupyter.notebook.session.delete(() => done(), () => done()))"
        )


@contextmanager
def start_front_end(front_end, directory, server):
    try:
        server.start()
        lab = front_end(directory, server)
        yield lab
        lab.close()
    finally:
        server.stop()


def start_lab(temp_directory):
    directory = temp_directory / "my course é"
    server = Server(temp_directory, "slrlab", "start", directory, "--expose-app-in-browser")
    return start_front_end(Lab, directory, server)


def start_notebook(temp_directory):
    """Start the installed version of Jupyter Notebook."""
    directory = temp_directory / "my course é"
    subprocess.run([sys.executable, "-m", "slrlab", "copy", directory], check=True)
    command = ["notebook", f"--notebook-dir={directory}", "--ip=127.0.0.1", "--allow-root"]
    if version("notebook").startswith("6."):
        return start_front_end(Notebook6, directory, Server(temp_directory, *command))
    return start_front_end(
        Notebook7, directory, Server(temp_directory, *command, "--expose-app-in-browser")
    )
