"""Select the notebooks and files to publish. Everything else in the directory stays private."""

import json
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from slrlab.record_io import METADATA_KEY
from slrlab.teaching.course.update import strip_teaching_notes
from slrlab.teaching.referenced_files import find_referenced_files

from .answer_cells import describe_solution

GROUPS = {"": "Lessons", "homework": "Homework", "labs": "Labs"}  # by subdirectory


@dataclass
class Notebook:
    name: str  # the POSIX path, relative to the course directory
    node: Any

    @property
    def directory(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def root_url(self) -> str:
        """The relative URL from this notebook's page to the site's root."""
        return "../" if self.directory else ""

    @property
    def page_path(self) -> str:
        return self.name.removesuffix("ipynb") + "html"

    @property
    def slides_path(self) -> str:
        return self.name.removesuffix("ipynb") + "slides.html"

    @property
    def title(self) -> str:
        heading = re.search(r"^# +(.+)", self.join_sources("markdown"), re.MULTILINE)
        return heading[1].strip() if heading else Path(self.name).stem

    @property
    def subtitle(self) -> str:
        heading = re.search(r"^# .+\s+## +(.+)", self.join_sources("markdown"), re.MULTILINE)
        return heading[1].strip() if heading else ""

    @property
    def has_code(self) -> bool:
        return bool(self.join_sources("code").strip())

    @property
    def is_assignment(self) -> bool:
        return bool(self.directory or re.search(r"\bassignment\(", self.join_sources("code")))

    @property
    def is_practice(self) -> bool:
        return "show_practice(" in self.join_sources("code") and not self.class_count

    @property
    def class_count(self) -> int:
        return sum("class-start" in cell.metadata.get("tags", []) for cell in self.node.cells)

    @property
    def has_slides(self) -> bool:
        return self.has_code and not self.is_assignment and not self.is_practice

    @property
    def group(self) -> str:
        if self.is_assignment:
            return GROUPS[self.directory or "homework"]
        if self.is_practice:
            return "Practice"
        return "Lessons" if self.has_code else "Reference"

    def join_sources(self, cell_type: str) -> str:
        return "\n".join(cell.source for cell in self.node.cells if cell.cell_type == cell_type)


@dataclass
class Course:
    title: str
    directory: Path
    notebooks: list[Notebook]
    exclusions: dict[str, str] = field(default_factory=dict)  # a cause and a remedy, by name

    def list_references(self, notebook: Notebook) -> list[str]:
        code, markdown = notebook.join_sources("code"), notebook.join_sources("markdown")
        return sorted(find_referenced_files(self.directory, notebook.directory, code, markdown))

    @property
    def files(self) -> dict[str, bytes]:
        names = sorted({name for item in self.notebooks for name in self.list_references(item)})
        return {name: (self.directory / name).read_bytes() for name in names}

    def format_exclusions(self) -> str:
        """Return the report on the notebooks that are left out, or "" if there are none."""
        lines = [f"\n  {name}\n    {reason}" for name, reason in sorted(self.exclusions.items())]
        heading = "\nNOT PUBLISHED, because students would see answers:"
        return "".join([heading, *lines, "\n"]) if lines else ""

    def validate_not_empty(self) -> None:
        if not self.notebooks:
            raise ValueError(
                f"There are no notebooks to publish in {self.directory}. Give the directory that "
                "contains the lessons, such as one that slrlab copy created."
                + self.format_exclusions()
            )


def load_course(directory: Path, title: str, notes: bool) -> Course:
    course = Course(title, directory, [])
    for path in (path for group in GROUPS for path in sorted((directory / group).glob("*.ipynb"))):
        if path.name.startswith((".", "Untitled")):
            continue
        notebook = Notebook(path.relative_to(directory).as_posix(), load_notebook(path))
        if reason := describe_solution(notebook.node.cells):
            course.exclusions[notebook.name] = reason
            continue
        if not notes:
            notebook.node = strip_teaching_notes(notebook.node)
        if notebook.is_assignment:
            for cell in notebook.node.cells:
                if cell.cell_type == "code":
                    cell.update(outputs=[], execution_count=None)
        for key in ("widgets", METADATA_KEY):
            notebook.node.metadata.pop(key, None)
        course.notebooks.append(notebook)
    course.validate_not_empty()
    return course


def load_notebook(path: Path) -> Any:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise ValueError(
            f"{path} is not a valid notebook. Open and save it in JupyterLab, or remove it."
        ) from None


def serialize_notebook(node: Any) -> bytes:
    return json.dumps(node, indent=1, ensure_ascii=False).encode()
