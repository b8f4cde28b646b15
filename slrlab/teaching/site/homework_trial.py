"""Run a course's homework as a student would receive it, and exclude any that earns points."""

from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat.v4 import new_code_cell, new_notebook

from slrlab.atomic_write import write_atomically
from slrlab.teaching.execution import execute_notebook

from .content_selection import Course, Notebook

START_NOTEBOOK = f"__import__('{__package__}.check_capture', fromlist=['*']).start_notebook"


def exclude_answered_homework(course: Course) -> None:
    """Move each notebook in which a check passes from `course.notebooks` to `course.exclusions`."""
    homework = [item for item in course.notebooks if item.is_assignment and item.has_code]
    if not homework:
        return
    print("Running the homework, to see that it earns no points.", flush=True)
    for name, questions in find_right_answers(course, homework).items():
        if questions:
            course.exclusions[name] = (
                f"Run as it is, it earns points for {', '.join(questions)}. Remove those answers, "
                "or replace the notebook with the copy that slrlab release writes."
            )
    course.notebooks = [item for item in course.notebooks if item.name not in course.exclusions]
    course.validate_not_empty()


def find_right_answers(course: Course, notebooks: list[Notebook]) -> dict[str, list[str]]:
    """Return, by notebook name, the questions whose checks pass. An error skips only its cell.

    Each notebook runs in a temporary directory with the files that are published for it. They
    share one kernel, since starting it and importing slrlab take longer than a blank homework.
    """
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        root, cells, log_paths = Path(temporary_directory).resolve(), [], {}
        for index, notebook in enumerate(notebooks):
            course_copy, log_paths[notebook.name] = root / str(index), root / f"{index}.log"
            directory = course_copy / notebook.directory
            directory.mkdir(parents=True)
            for name in course.list_references(notebook):
                write_atomically(course_copy / name, (course.directory / name).read_bytes())
            arguments = str(root), str(directory), str(log_paths[notebook.name])
            cells.append(new_code_cell(f"{START_NOTEBOOK}(get_ipython(), *{arguments!r})"))
            cells += [
                new_code_cell(cell.source, metadata={"tags": cell.metadata.get("tags", [])})
                for cell in notebook.node.cells
                if cell.cell_type == "code"
            ]
        execute_notebook(new_notebook(cells=cells), root, " or ".join(log_paths), allow_errors=True)
        return {
            name: list(dict.fromkeys(path.read_text(encoding="utf-8").splitlines()))
            for name, path in log_paths.items()
        }
