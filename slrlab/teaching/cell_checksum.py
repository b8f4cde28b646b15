"""The checksum that nbgrader stores in a released cell, to detect a change to it."""

import hashlib

from nbformat import NotebookNode


def compute_nbgrader_checksum(cell: NotebookNode) -> str:
    nbgrader = cell.metadata.nbgrader
    is_graded, is_solution = nbgrader.get("grade", False), nbgrader.get("solution", False)
    parts = [
        cell.source,
        cell.cell_type,
        is_graded,
        is_solution,
        not is_solution,
        nbgrader.get("grade_id"),
    ]
    text = "".join(map(str, parts)) + (str(float(nbgrader.get("points", 0))) if is_graded else "")
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
