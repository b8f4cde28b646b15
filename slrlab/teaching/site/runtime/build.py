"""The files that python.js loads, and python.js itself with their addresses."""

import json
from pathlib import Path
from typing import Any

from slrlab.teaching.manifest import compute_checksum

from .bundles import INSTALL_DIRECTORIES, Archive, get_bundles
from .distribution import COURSE_PACKAGES, STDLIB_NAME, read_lock, select_packages
from .wheels import WARM_UP_PATH, Wheel

LOADER_PATH = "assets/python.js"
IMMUTABLE_DIRECTORY = "python"  # each subdirectory is named by a checksum of its one file
KERNEL_CONFIG = {
    "pyodideUrl": f"./../{LOADER_PATH}",  # relative to JupyterLite's directory
    "loadPyodideOptions": {
        "bundles": ["explorers", "notebook"],
        "packages": [*COURSE_PACKAGES, "comm"],  # JupyterLite does not try to install these
        "env": {"PYTHONSTARTUP": f"/{INSTALL_DIRECTORIES['site']}slrlab/{WARM_UP_PATH.name}"},
    },
}


def build_runtime(
    pyodide_directory: Path | None, pyodide_url: str, wheels: list[Wheel]
) -> dict[str, bytes]:
    """Return the site's files. Without `pyodide_directory`, browsers load and compile source.

    `wheels` starts with slrlab's own.
    """
    files: dict[str, bytes] = {}

    def add_file(name: str, content: bytes) -> str:
        path = f"{IMMUTABLE_DIRECTORY}/{compute_checksum(content)[:16]}/{name}"
        files[path] = content
        return path

    site_packages = INSTALL_DIRECTORIES["site"]
    archives = [Archive(add_file(*wheel), site_packages, wheel.content) for wheel in wheels]
    config: dict[str, Any] = {"pyodide": pyodide_url}
    if pyodide_directory:
        packages = select_packages(read_lock(pyodide_directory), COURSE_PACKAGES).values()
        for package in [*packages, {"file_name": STDLIB_NAME, "install_dir": "stdlib"}]:
            name, directory = package["file_name"], INSTALL_DIRECTORIES[package["install_dir"]]
            content = (pyodide_directory / name).read_bytes()
            archives.append(Archive(pyodide_url + name, directory, content))
        bundles = get_bundles(pyodide_directory, archives)
        urls = {name: add_file(f"{name}.zip", content) for name, content in bundles.items()}
        config |= {"stdlib": urls.pop("stdlib"), "bundles": urls}
        archives = [Archive(url, "", bundles[name]) for name, url in urls.items()] + archives
        index = {"packages": [item["name"] for item in packages], "archives": list_files(archives)}
        config["index"] = add_file("index.json", json.dumps(index, separators=(",", ":")).encode())
    else:
        wheel_urls = [archive.url for archive in archives]
        config["packages"] = {
            "explorers": ["pandas", "matplotlib", wheel_urls[0]],
            "distributions": ["scipy"],
            "notebook": COURSE_PACKAGES + wheel_urls,
        }
    loader = Path(__file__).with_name("python.js").read_text(encoding="utf-8")
    return files | {LOADER_PATH: f"const RUNTIME = {json.dumps(config)};\n{loader}".encode()}


def list_files(archives: list[Archive]) -> list[dict[str, Any]]:
    """List, by subdirectory, the files of each of `archives` that no earlier one has."""
    entries, listed_paths = [], set()
    for archive in archives:
        files: dict[str, list[str]] = {}
        for member in archive.list_files():
            if (path := archive.directory + member) not in listed_paths:
                listed_paths.add(path)
                parent, _, name = path.rpartition("/")
                files.setdefault(parent, []).append(name)
        entries.append({"url": archive.url, "directory": archive.directory, "files": files})
    return entries
