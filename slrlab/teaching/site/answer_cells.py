"""Detect solutions and filled-in answers in a notebook's source, without running it."""

import re
from typing import Any

from slrlab.homework.records import TEXT_STUB
from slrlab.teaching.cell_checksum import compute_nbgrader_checksum

SOLUTION_PATTERN = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
TEXT_PLACEHOLDER_PATTERN = re.compile(rf"YOUR ANSWER HERE|{re.escape(TEXT_STUB)}")
CODE_PLACEHOLDER_PATTERN = re.compile(r"[^#]*(\.\.\.|NotImplementedError)|.*YOUR CODE HERE")
SCAFFOLD_PATTERN = re.compile(r"\s*(return [\w, ]+)?\s*(#.*)?")  # a line that computes nothing


def describe_solution(cells: list[Any]) -> str | None:
    """Return the cause and the remedy if one of `cells` has a solution or an answer."""
    for number, cell in enumerate(cells, 1):
        if marker := SOLUTION_PATTERN.search(cell.source):
            return (
                f"Cell {number} contains {marker[0]}. Publish the students' copy that slrlab "
                "release writes, and keep this one in a directory called solutions."
            )
        if cell.metadata.get("nbgrader", {}).get("solution") and not _is_blank(cell):
            return (
                f"Cell {number} is an answer cell that has been filled in. Leave only its "
                "placeholder, or replace the notebook with the copy that slrlab release writes."
            )
    return None


def _is_blank(cell: Any) -> bool:
    """Return whether `cell` has a placeholder, and no answer has been added to it."""
    if cell.cell_type == "code":
        lines = cell.source.splitlines()
        indices = [i for i, line in enumerate(lines) if CODE_PLACEHOLDER_PATTERN.match(line)]
        if not indices:
            return False
        following = (lines[i] for i in range(indices[0], len(lines)) if i not in indices)
        has_content = not all(map(SCAFFOLD_PATTERN.fullmatch, following))
    else:
        text, placeholder_count = TEXT_PLACEHOLDER_PATTERN.subn("", cell.source)
        if not placeholder_count:
            return False
        has_content = bool(text.strip())
    is_as_released = compute_nbgrader_checksum(cell) == cell.metadata.nbgrader.get("checksum")
    return not has_content or is_as_released
