"""Execute a lesson, so that its page matches its code and its explorers are captured."""

from copy import deepcopy
from typing import Any

from nbformat.v4 import new_code_cell

from slrlab.teaching.execution import execute_notebook

from .content_selection import Course, Notebook
from .explorer_capture import EXPLORER_MIME_TYPE

INSTALL_HOOKS = (
    f"__import__('{__package__}.explorer_capture', fromlist=['*']).install_hooks(get_ipython())"
)


def execute_lesson(notebook: Notebook, course: Course) -> list[Any]:
    """Return the cells of `notebook` with new outputs, including any errors."""
    node = deepcopy(notebook.node)
    node.cells.insert(0, new_code_cell(INSTALL_HOOKS))
    node = execute_notebook(node, course.directory, notebook.name, allow_errors=True)
    sources, files = [], course.list_references(notebook)
    for number, cell in enumerate(node.cells[1:], 1):
        tags = cell.metadata.get("tags", [])
        if cell.cell_type != "code" or "skip-execution" in tags:
            continue
        sources.append(cell.source)
        for output in cell.outputs:
            if output.output_type == "error" and "raises-exception" not in tags:
                print(f"  Cell {number} fails, as its page shows. {output.ename}: {output.evalue}")
        explorers = (output.get("data", {}).get(EXPLORER_MIME_TYPE) for output in cell.outputs)
        for index, explorer in enumerate(filter(None, explorers)):
            lesson_spec = {"cells": sources.copy(), "index": index, "files": files}
            lesson_spec["bundles"] = ["notebook", "distributions"]
            explorer["spec"] = explorer["spec"] or lesson_spec
    return node.cells[1:]
