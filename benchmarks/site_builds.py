"""The sites that benchmarks/site.py compares. They share one Pyodide and the same wheels."""

import io
import json
import os
from contextlib import redirect_stdout
from unittest.mock import patch

import nbformat

from slrlab import cli
from slrlab.atomic_write import write_atomically
from slrlab.teaching.site.jupyterlite import get_extension_config, run_build
from slrlab.teaching.site.vendor_assets import (
    CDN_VARIABLE,
    PATHS,
    copy_npm_files,
    copy_pyodide_files,
)
from tests.support.site_driver import NPM, PYODIDE

BARE_PAGE = "<script>new Worker('bare.js').onmessage = () => (document.title = 'imported')</script>"
BARE_WORKER = """importScripts("%spyodide.js");
loadPyodide({ packages: ["pandas", "matplotlib"] }).then((pyodide) => {
  pyodide.runPython("import pandas, matplotlib.figure");
  postMessage("");
});"""


def write_files(directory, files):
    for name, content in files.items():
        write_atomically(directory / name, content)


def build_cdn(directory):
    write_files(directory, copy_npm_files(NPM) | copy_pyodide_files(PYODIDE, ""))


def build_slrlab_site(directory, cdn_url):
    """Build the whole course with the default options, which load libraries from `cdn_url`."""
    environment = {CDN_VARIABLE: cdn_url, "XDG_CACHE_HOME": str(directory.with_name("cache"))}
    with patch.dict(os.environ, environment), redirect_stdout(io.StringIO()):
        cli.main(["site", str(directory)])


def build_bare_page(directory, cdn_url):
    """Write a page whose worker only imports pandas and matplotlib, in stock Pyodide."""
    worker = BARE_WORKER % (cdn_url + PATHS["pyodide"])
    write_files(directory, {"bare.html": BARE_PAGE.encode(), "bare.js": worker.encode()})


def build_stock_jupyterlite(directory, slrlab_site, lessons):
    """Build a JupyterLite in which each of `lessons` starts with `%pip install slrlab`."""
    inputs = {f"pypi/{path.name}": path.read_bytes() for path in slrlab_site.glob("python/*/*.whl")}
    inputs |= {f"static/pyodide/{path.name}": path.read_bytes() for path in PYODIDE.iterdir()}
    for lesson in lessons:
        notebook = nbformat.read(slrlab_site / f"lite/files/{lesson}.ipynb", as_version=4)
        notebook.cells.insert(0, nbformat.v4.new_code_cell("%pip install -q slrlab"))
        inputs[f"files/{lesson}.ipynb"] = nbformat.writes(notebook).encode()
    # A stock build takes every installed extension. This one gets only the three that it needs.
    options = {"LiteBuildConfig": get_extension_config()}
    inputs["jupyter_lite_config.json"] = json.dumps(options).encode()
    app_config = {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": {"exposeAppInBrowser": True},
    }
    inputs["jupyter-lite.json"] = json.dumps(app_config).encode()
    write_files(directory, run_build(inputs))
