"""Notebooks for Colab. Each embeds slrlab and its referenced files, so it needs no URL."""

import posixpath
from base64 import b64encode

from nbformat.v4 import new_code_cell

from slrlab.teaching.archives import create_zip

from .content_selection import Course, serialize_notebook
from .runtime.wheels import Wheel

CELL_ID_MINOR_VERSION = 5  # nbformat 4.5 added cell ids
SETUP_CELL = """\
# @title Run this cell first. It installs slrlab, which is packed inside it.
import base64, io, os, zipfile

with zipfile.ZipFile(io.BytesIO(base64.b64decode("{archive}"))) as packed:
    packed.extractall(members=[name for name in packed.namelist() if not os.path.exists(name)])
%pip install -q {wheel}"""


def build_notebooks(course: Course, wheel: Wheel) -> dict[str, bytes]:
    files, course_files = {}, course.files
    for notebook in (notebook for notebook in course.notebooks if notebook.has_code):
        names, base = course.list_references(notebook), notebook.directory or "."
        contents = {posixpath.relpath(name, base): course_files[name] for name in names}
        archive = b64encode(create_zip(contents | {wheel.name: wheel.content})).decode()
        source = SETUP_CELL.format(archive=archive, wheel=wheel.name)
        setup_cell = new_code_cell(source, id="install-slrlab")
        setup_cell.metadata.update(cellView="form", jupyter={"source_hidden": True})
        if notebook.node.nbformat_minor < CELL_ID_MINOR_VERSION:
            del setup_cell["id"]
        cells = [setup_cell, *notebook.node.cells]
        files[f"colab/{notebook.name}"] = serialize_notebook(notebook.node | {"cells": cells})
    return files
