"""Runs in Pyodide at build time, to compile and list the files that each workload opens.

A file that no workload opens is still available in the browser, from its package's wheel. So a gap
here costs a download, and never changes a result.
"""

import io
import json
import marshal
import os
import sys
from collections.abc import Callable
from importlib import import_module, invalidate_caches
from importlib.machinery import SourceFileLoader
from importlib.metadata import distributions
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path
from types import CodeType
from typing import Any
from zipfile import ZipFile

OUTPUT_DIRECTORY, STDLIB_PATH = Path("/output"), "/lib/python312.zip"
UNCHECKED_HASH_FLAGS = (1).to_bytes(4, "little")  # PEP 552: import never reads the source
FORMULA, PHONE_SPACE = "bill_length_mm ~ body_mass_g", (350, 500)
KERNEL_MODULES = ["IPython.terminal.ipapp", "getpass", "matplotlib_inline.config", "unittest.mock"]
NOTEBOOK_CELLS = [
    "import anywidget, ipywidgets, jedi, micropip, ssl, matplotlib.pyplot as plt, slrlab as slr",
    "for name in slr.__all__: getattr(slr, name)",
    f"table = slr.load('penguins'); model = slr.lm('{FORMULA}', table)",
    "display(table, table.groupby('species').size(), table.describe(), model, model.summary())",
    "slr.plot.fit(model)",
    "plt.loglog([1, 100]); plt.title('a', weight='bold'); plt.gcf().savefig(io.BytesIO())",
    "slr.explore.line(model)",
    "slr.assignment('hw1')",
]


def run_explorers() -> None:
    """Open each explorer as a page does, and use each of its controls."""
    import slrlab as slr
    from slrlab.explore.core.controls import Button
    from slrlab.explore.hosts import serialization, web

    model = slr.lm(FORMULA, slr.load("penguins"))
    for name in sorted(set(slr.explore.__all__) - {"Explorer"}):
        calls = [serialization.serialize_call(name, [model], {})]
        try:
            explorer = serialization.deserialize_explorer({"calls": calls})
            for control in explorer.inputs.values():
                if isinstance(control, Button):
                    control.click()
                else:
                    control.index = len(control.values) - 1
            explorer.resize(PHONE_SPACE)
            web.serialize_view(explorer)
        except ModuleNotFoundError as error:
            if not str(error.name).startswith("scipy"):
                raise


def run_explorers_without_scipy() -> None:
    sys.modules["scipy"] = None  # type: ignore[assignment]
    run_explorers()
    del sys.modules["scipy"]


def run_notebook() -> None:
    from IPython.core.interactiveshell import InteractiveShell

    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    shell: Any = InteractiveShell.instance(user_ns={"io": io})
    for cell in NOTEBOOK_CELLS:
        shell.run_cell(cell).raise_error()
    shell.run_cell("1 / 0")  # for the modules that format a traceback
    for name in KERNEL_MODULES:
        import_module(name)
    for distribution in distributions():  # micropip reads these at the kernel's start
        _ = distribution.metadata, distribution.entry_points


WORKLOADS: dict[str, Callable[[], object]] = {
    "explorers": run_explorers_without_scipy,
    "distributions": lambda: import_module("scipy.special"),
    "notebook": run_notebook,
    "statistics": lambda: import_module("scipy.stats"),
}


def serialize_code(code: CodeType, source: bytes) -> bytes:
    return MAGIC_NUMBER + UNCHECKED_HASH_FLAGS + source_hash(source) + marshal.dumps(code)


def compile_startup_modules() -> None:
    """Write stdlib.zip, with the packages that are imported before any bundle can be read."""
    with ZipFile(STDLIB_PATH) as stdlib, ZipFile(OUTPUT_DIRECTORY / "stdlib.zip", "w") as output:
        for name in stdlib.namelist():
            if name.endswith(".py") and name.removesuffix(".py").split("/")[0] in sys.modules:
                source = stdlib.read(name)
                code = compile(source, f"/lib/python3.12/{name}", "exec", dont_inherit=True)
                output.writestr(f"{name}c", serialize_code(code, source))
    sys.path.remove(STDLIB_PATH)  # the other modules are traced like those of any package


def trace_workloads(opened_paths: Any) -> None:
    """Write trace.json, with the paths that each workload is the first to open.

    `opened_paths` is a JavaScript Set, to which the file system adds the path of each opened file.
    """

    def compile_and_cache(_: object, source: bytes, path: str) -> CodeType:
        code = compile(source, path, "exec", dont_inherit=True)
        cache_path = Path(cache_from_source(path))
        cache_path.parent.mkdir(exist_ok=True)
        cache_path.write_bytes(serialize_code(code, source))
        opened_paths.delete(path)
        return code

    SourceFileLoader.source_to_code = compile_and_cache  # type: ignore[method-assign,assignment]
    invalidate_caches()
    compile_startup_modules()
    os.environ["MPLBACKEND"] = "agg"
    import_module("matplotlib.font_manager")  # opens every font, to write the list of fonts
    for path in [path for path in opened_paths if "/mpl-data/fonts/" in path]:
        opened_paths.delete(path)

    paths_by_workload: dict[str, list[str]] = {}
    for name, run_workload in WORKLOADS.items():
        run_workload()
        paths_by_workload[name] = sorted(set(opened_paths).difference(*paths_by_workload.values()))
    (OUTPUT_DIRECTORY / "trace.json").write_text(json.dumps(paths_by_workload), encoding="utf-8")
