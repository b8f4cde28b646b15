"""Zip files, and the package's own files to put in an autograder or a wheel."""

import io
import stat
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from slrlab.datasets import COURSE_DIRECTORY, PACKAGE_DIRECTORY

UNIX_SYSTEM = 3  # a zip entry's mode is honoured only if it names Unix as its creator


def collect_package_files(exclude: tuple[str, ...] = ()) -> dict[str, bytes]:
    """Return slrlab's source and data sets by archive path, without the subpackages `exclude`."""
    data_paths = COURSE_DIRECTORY.glob("data/*.*")
    files = {f"slrlab/course/data/{path.name}": path.read_bytes() for path in data_paths}
    for path in filter(Path.is_file, PACKAGE_DIRECTORY.rglob("*")):
        relative_path = path.relative_to(PACKAGE_DIRECTORY)
        if relative_path.parts[0] not in ("course", *exclude) and path.suffix != ".pyc":
            files[f"slrlab/{relative_path.as_posix()}"] = path.read_bytes()
    return files


def read_directory(directory: Path) -> dict[str, bytes]:
    """Return the files under `directory`, by relative POSIX path."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def create_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a reproducible zip file, in which each file that starts with #! is executable."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry, mode = ZipInfo(name), 0o755 if content.startswith(b"#!") else 0o644
            entry.create_system, entry.external_attr = UNIX_SYSTEM, (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return buffer.getvalue()
