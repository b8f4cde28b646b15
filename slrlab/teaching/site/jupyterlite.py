"""JupyterLite, with slrlab preloaded in its kernel."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_core.paths import jupyter_path

from slrlab.atomic_write import write_atomically
from slrlab.teaching.archives import read_directory

from .content_selection import Course, serialize_notebook
from .runtime.build import KERNEL_CONFIG

KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
EXTENSIONS = [KERNEL_EXTENSION, "@jupyter-widgets/jupyterlab-manager", "anywidget"]
SITE_EXTENSION_DIRECTORY = Path(__file__).with_name("lite")  # plain ES modules, with no build step
REPLACED_PLUGINS = [
    "@jupyterlite/application-extension:logo",  # by lite/page_link.js
    "@jupyterlite/application-extension:opener",  # by lite/location.js
]
NOTEBOOK_TOOLBAR = [  # a narrow toolbar moves the items of highest rank into a menu
    {"name": "download", "command": "docmanager:download", "rank": 1},
    {"name": "upload", "command": "slrlab:upload", "rank": 2},
    {"name": "run", "rank": 3},
    {"name": "interrupt", "rank": 4},
    {"name": "restart", "rank": 5},
    {"name": "restart-and-run", "rank": 6},
]
SETTINGS = {
    "@jupyterlab/application-extension:top-bar": {
        "toolbar": [{"name": "files", "command": "filebrowser:toggle-main", "label": "Files"}]
    },
    "@jupyterlab/docmanager-extension:plugin": {
        "autosaveInterval": 2,
        # This disables the "File Changed" dialog. lite/saving.js detects a conflict instead.
        "lastModifiedCheckMargin": 10**15,
    },
    "@jupyterlab/notebook-extension:panel": {"toolbar": NOTEBOOK_TOOLBAR},
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,
        "codeCellConfig": {"lineNumbers": False, "lineWrap": True},
        "kernelShutdown": True,  # a kernel that outlived its notebook would miss another tab's work
    },
}


def build_jupyterlite(course: Course) -> dict[str, bytes]:
    app_config = {
        "appName": course.title,
        "disabledExtensions": REPLACED_PLUGINS,
        "exposeAppInBrowser": True,
        "litePluginSettings": {f"{KERNEL_EXTENSION}:kernel": KERNEL_CONFIG},
        "mode": "single-document",
        "slrlabPages": {item.name: item.page_path for item in course.notebooks},
    }
    options = {"apps": ["lab"], "no_sourcemaps": True, "no_unused_shared_packages": True}
    configs = {
        "jupyter_lite_config.json": {
            "LiteBuildConfig": options | get_extension_config(SITE_EXTENSION_DIRECTORY)
        },
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": app_config},
        "overrides.json": SETTINGS,
    }
    inputs = {name: json.dumps(value).encode() for name, value in configs.items()}
    inputs |= {f"files/{item.name}": serialize_notebook(item.node) for item in course.notebooks}
    inputs |= {f"files/{name}": content for name, content in course.files.items()}
    return {f"lite/{name}": content for name, content in run_build(inputs).items()}


def run_build(inputs: dict[str, bytes]) -> dict[str, bytes]:
    """Run `jupyter lite build` on a directory of `inputs`, and return the output files."""
    with TemporaryDirectory() as directory:
        for name, content in inputs.items():
            write_atomically(Path(directory, name), content)
        command = [sys.executable, "-X", "utf8", "-m", "jupyterlite_core", "build"]
        process = subprocess.run(command, cwd=directory, capture_output=True)
        if process.returncode:
            log = (process.stdout + process.stderr)[-2000:].decode(errors="replace")
            raise ValueError(f"JupyterLite could not be built. Its output:\n{log}")
        return read_directory(Path(directory, "_output"))


def get_extension_config(*directories: Path) -> dict[str, Any]:
    """Restrict the build to `EXTENSIONS` and `directories`. By default it takes all installed."""
    paths = [*map(find_extension, EXTENSIONS), *map(str, directories)]
    return {"federated_extensions": paths, "ignore_sys_prefix": ["federated_extensions"]}


def find_extension(extension: str) -> str:
    for directory in jupyter_path("labextensions", extension):
        if Path(directory).is_dir():
            return directory
    raise ValueError(f"JupyterLab's extension {extension} is missing. Reinstall slrlab.")
