"""Wheels for Pyodide, built from the installed packages.

The build thus needs no network, and each widget library matches its JupyterLab extension.
"""

import re
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from slrlab.teaching.archives import collect_package_files, create_zip

from .distribution import LIBRARY_PACKAGES

WARM_UP_PATH = Path(__file__).with_name("warm_up.py")
FRONT_END_PACKAGES = ["jupyterlab", "jupyterlab-widgets", "widgetsnbextension"]


class Wheel(NamedTuple):
    name: str
    content: bytes


def build_slrlab_wheel() -> Wheel:
    """Package slrlab and its data, without the notebooks or the instructor's commands."""
    files = collect_package_files(exclude=("teaching",))
    files[f"slrlab/{WARM_UP_PATH.name}"] = WARM_UP_PATH.read_bytes()
    return build_wheel("slrlab", files)


def build_dependency_wheels() -> list[Wheel]:
    """Package each transitive dependency of slrlab that Pyodide does not provide."""
    wheels: dict[str, Wheel] = {}
    pending = get_requirements("slrlab")
    while pending:
        name = canonicalize_name(pending.pop().name)
        if name not in wheels and name not in LIBRARY_PACKAGES:
            paths = (path for path in distribution(name).files or [] if is_portable(Path(path)))
            files = {path.as_posix(): path.read_binary() for path in paths}
            wheels[name] = build_wheel(name, files)
            pending += get_requirements(name)
    return list(wheels.values())


def get_requirements(name: str) -> list[Requirement]:
    environment = {"extra": "", "sys_platform": "emscripten", "platform_system": "Emscripten"}
    declared = map(Requirement, distribution(name).requires or [])
    applicable = (item for item in declared if not item.marker or item.marker.evaluate(environment))
    return [item for item in applicable if canonicalize_name(item.name) not in FRONT_END_PACKAGES]


def is_portable(path: Path) -> bool:
    is_platform_specific = path.suffix in (".pyc", ".so", ".pyd") or ".." in path.parts
    return not is_platform_specific and path.name not in ("RECORD", "direct_url.json")


def build_wheel(name: str, files: dict[str, bytes]) -> Wheel:
    version = distribution(name).version
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in get_requirements(name)]
    # Keep the installed licences, under the dist-info name that the wheel format requires.
    dist_info = f"{stem}.dist-info"
    files = {re.sub(r"^[^/]+\.dist-info", dist_info, path): data for path, data in files.items()}
    files[f"{dist_info}/METADATA"] = "\n".join(metadata).encode()
    files[f"{dist_info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{dist_info}/RECORD"] = "".join(f"{path},,\n" for path in sorted(files)).encode()
    return Wheel(f"{stem}-py3-none-any.whl", create_zip(files))
