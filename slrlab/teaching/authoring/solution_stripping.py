"""Make a student's notebook from a worked one, in a form that nbgrader can grade too."""

import re
from copy import deepcopy

from nbformat import NotebookNode, from_dict

from slrlab.homework.questions import Written
from slrlab.homework.records import TEXT_STUB
from slrlab.record_io import METADATA_KEY
from slrlab.teaching.cell_checksum import compute_nbgrader_checksum

# nbgrader's stub raises an error, which would stop a blank notebook at its first question.
CODE_STUB = "# Replace the ... above. Add as many lines as you need."
REGIONS = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
ANSWER_PATTERN = re.compile(r"\s*#+ *ANSWER +(\S+) *(\n|$)")


def strip_solutions(solution: NotebookNode, points: dict[str, float] | None = None) -> NotebookNode:
    """Return a copy without solutions or outputs, in which no cell can be deleted.

    `points` has the maximum points of each written question, for nbgrader.
    """
    notebook = deepcopy(solution)
    for key in ("celltoolbar", "widgets", METADATA_KEY):
        notebook.metadata.pop(key, None)
    for cell_number, cell in enumerate(notebook.cells, 1):
        if name := _parse_question_name(cell):
            _make_answer_cell(cell, name, (points or {}).get(name, Written.points))
        nbgrader = cell.metadata.get("nbgrader", {})
        stub = CODE_STUB if cell.cell_type == "code" else TEXT_STUB
        has_region = "BEGIN SOLUTION" in cell.source
        for region in REGIONS:
            replacement = stub if region == "SOLUTION" else ""
            cell.source = _replace_region(region, cell.source, replacement, cell_number)
        if nbgrader.get("solution") and not has_region:
            cell.source = stub
            cell.pop("attachments", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
            for key in ("collapsed", "scrolled", "execution"):
                cell.metadata.pop(key, None)
        # This flag also distinguishes the provided cells from those that a student adds.
        cell.metadata.deletable = False
        is_read_only = nbgrader.get("grade") or nbgrader.get("locked") or cell.cell_type != "code"
        if is_read_only and not (nbgrader.get("solution") or has_region):
            cell.metadata.editable = False
        if any(nbgrader.get(kind) for kind in ("grade", "solution", "locked")):
            nbgrader.update(checksum=compute_nbgrader_checksum(cell), cell_type=cell.cell_type)
    return notebook


def _parse_question_name(cell: NotebookNode) -> str:
    """Return the name in a text cell that starts with "### ANSWER name"."""
    match = ANSWER_PATTERN.match(cell.source)
    return match[1] if match and cell.cell_type != "code" else ""


def _make_answer_cell(cell: NotebookNode, name: str, points: float) -> None:
    nbgrader = from_dict({"grade": True, "solution": True, "locked": False, "task": False})
    nbgrader.update(grade_id=name, points=points, schema_version=3)
    cell.metadata.nbgrader, cell.source = nbgrader, ANSWER_PATTERN.sub("", cell.source, count=1)


def _replace_region(region: str, source: str, stub: str, cell_number: int) -> str:
    """Replace the lines from BEGIN to END of `region` with `stub`."""
    lines, is_inside, is_balanced = [], False, True
    for line in source.split("\n"):
        is_begin, is_end = f"BEGIN {region}" in line, f"END {region}" in line
        if is_begin or is_end:
            is_balanced &= is_inside == is_end
            is_inside = is_begin
        if is_begin and stub:
            lines.append(line.removesuffix(line.lstrip()) + stub)
        elif not (is_inside or is_end):
            lines.append(line)
    if is_inside or not is_balanced:
        raise ValueError(f"In cell {cell_number}, BEGIN {region} and END {region} do not match.")
    return "\n".join(lines)
