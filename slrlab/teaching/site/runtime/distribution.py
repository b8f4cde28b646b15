"""Pyodide's own files, from a local copy or downloaded into a cache."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pooch
from packaging.utils import canonicalize_name
from requests import RequestException

PYODIDE_VERSION, LOCK_NAME, STDLIB_NAME = "0.27.7", "pyodide-lock.json", "python_stdlib.zip"
INTERPRETER_FILES = ["pyodide.js", "pyodide.asm.js", "pyodide.asm.wasm"]
LIBRARY_PACKAGES = ["ipython", "matplotlib", "numpy", "pandas", "scipy", "traitlets"]
KERNEL_PACKAGES = ["jedi", "micropip", "sqlite3", "ssl"]
COURSE_PACKAGES = LIBRARY_PACKAGES + KERNEL_PACKAGES
pooch.get_logger().setLevel("WARNING")

type Packages = dict[str, dict[str, Any]]  # entries of the lock file, by name


def get_cache_directory() -> Path:
    return pooch.os_cache("slrlab")


def download_pyodide(url: str) -> Path | None:
    """Return a directory with the interpreter and `COURSE_PACKAGES`, or None if `url` fails."""
    directory = get_cache_directory() / f"pyodide-{PYODIDE_VERSION}"
    if not directory.exists():
        print(f"Downloading Pyodide into {directory}.", flush=True)
    try:
        for name in [LOCK_NAME, STDLIB_NAME, *INTERPRETER_FILES]:
            pooch.retrieve(url + name, None, name, directory)
        for package in select_packages(read_lock(directory), COURSE_PACKAGES).values():
            name = package["file_name"]
            pooch.retrieve(url + name, package["sha256"], name, directory)
    except RequestException:
        return None
    return directory


def read_lock(directory: Path) -> dict[str, Any]:
    return json.loads((directory / LOCK_NAME).read_bytes())


def select_packages(lock: dict[str, Any], names: Iterable[str]) -> Packages:
    """Return the packages `names` and their transitive dependencies."""
    selected: Packages = {}
    pending = list(names)
    while pending:
        name = canonicalize_name(pending.pop())
        if name not in selected:
            selected[name] = lock["packages"][name]
            pending += selected[name]["depends"]
    return selected


def read_pyodide_files(directory: Path, modules: set[str]) -> dict[str, bytes]:
    """Return the interpreter, `COURSE_PACKAGES`, and the packages that provide `modules`."""
    with suppress(FileNotFoundError, NotADirectoryError, KeyError):
        lock = read_lock(directory)
        imported = [name for name, item in lock["packages"].items() if modules & {*item["imports"]}]
        packages = select_packages(lock, imported + COURSE_PACKAGES)
        names = [STDLIB_NAME, *INTERPRETER_FILES, *(p["file_name"] for p in packages.values())]
        files = {name: (directory / name).read_bytes() for name in names}
        if lock["info"]["version"] == PYODIDE_VERSION:
            return files | {LOCK_NAME: json.dumps(lock | {"packages": packages}).encode()}
    raise ValueError(
        f"{directory} does not contain Pyodide {PYODIDE_VERSION} with its packages. Unpack "
        f"pyodide-{PYODIDE_VERSION}.tar.bz2 from Pyodide's releases, and give its directory."
    )
