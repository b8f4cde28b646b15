"""Homework that would reveal an answer is left out of a site, and reported."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from slrlab.cli import main
from slrlab.homework.records import TEXT_STUB
from slrlab.teaching.authoring.solution_stripping import strip_solutions
from slrlab.teaching.course.update import NOTEBOOKS_DIRECTORY
from slrlab.teaching.site import jupyterlite
from slrlab.teaching.site.answer_cells import describe_solution
from slrlab.teaching.site.content_selection import load_course
from slrlab.teaching.site.homework_trial import exclude_answered_homework

pytestmark = pytest.mark.usefixtures("unavailable_cdn")

KEY = """\
import slrlab as slr
from slrlab.homework import Assignment, Choice

assignment = Assignment("quiz", lambda random: slr.read("cats.csv"), {"pick": Choice("b", {})})
"""
SXY_ANSWER = 'Sxy = ...\nSxy = 14 * hw.data["duration_min"].cov(hw.data["wait_min"])'


def create_answer_cell(create_cell, source):
    return create_cell(source, metadata={"nbgrader": {"solution": True, "grade_id": "a"}})


@pytest.mark.parametrize(
    ("create_cell", "source", "is_blank"),
    [
        (new_code_cell, "a = ...\n# Hint: use the mean.\n", True),
        (new_code_cell, "a = ...\nb = ...", True),
        (new_code_cell, "def f(x):\n    a = ...\n    return a", True),
        (new_code_cell, "# YOUR CODE HERE\nraise NotImplementedError()", True),
        (new_code_cell, "a = ...\n# Replace the ... above.\na = Sxy / Sxx", False),
        (new_code_cell, "def f(x):\n    a = ...\n    return x.mean()", False),
        (new_code_cell, "# YOUR CODE HERE\nraise NotImplementedError()\na = 3", False),
        (new_code_cell, "a = 3  # Replace the ...", False),
        (new_markdown_cell, f"{TEXT_STUB}\n", True),
        (new_markdown_cell, "YOUR ANSWER HERE", True),
        (new_markdown_cell, f"{TEXT_STUB}\n\nThe wait is longer.", False),
        (new_markdown_cell, "The wait is longer. YOUR ANSWER HERE", False),
        (new_markdown_cell, "The wait is longer...", False),
    ],
)
def test_answer_cell_is_blank_only_if_nothing_was_added(create_cell, source, is_blank):
    assert (describe_solution([create_answer_cell(create_cell, source)]) is None) == is_blank


@pytest.mark.parametrize("create_cell", [new_code_cell, new_markdown_cell])
def test_released_cell_keeps_its_scaffold_until_it_is_edited(create_cell):
    source = "a = ...\n### BEGIN SOLUTION\na = 3\n### END SOLUTION\nprint(a)"
    worked_cell = create_answer_cell(create_cell, source)
    if create_cell is new_markdown_cell:
        worked_cell.metadata.nbgrader.update(grade=True, points=2)
    (cell,) = strip_solutions(new_notebook(cells=[worked_cell])).cells
    assert describe_solution([cell]) is None
    cell.source += "\na = 3"
    assert "Cell 1 is an answer cell that has been filled in" in describe_solution([cell])


def write_homework(directory, name, arguments, *sources):
    setup = f"import slrlab as slr\nhw = slr.assignment({arguments})"
    cells = [new_code_cell(source) for source in (setup, *sources)]
    (directory / "homework").mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), directory / "homework" / f"{name}.ipynb")


def test_homework_that_earns_points_is_left_out_and_reported_last(tmp_path, monkeypatch, capsys):
    course, site, check = tmp_path / "course", tmp_path / "site", 'hw.check("Sxy", Sxy)'
    write_homework(course, "a_no_id", '"hw2", student=""', SXY_ANSWER, check)
    write_homework(course, "b_after_error", '"hw2", "teacher"', "1 / 0", SXY_ANSWER, check)
    write_homework(course, "c_blank", '"hw2", "teacher"', check, "Sxy = ...", check)
    write_homework(course, "d_wrong", '"hw2"', 'open("made.txt", "w")', "Sxy = 0", check)
    write_homework(course, "e_own_key", '"quiz.py"', 'hw.check("pick", "b");')
    (course / "homework" / "quiz.py").write_text(KEY, encoding="utf-8")
    (course / "homework" / "cats.csv").write_text("x,y\n1,2\n2,5\n3,4\n", encoding="utf-8")
    paths = set(course.rglob("*"))
    monkeypatch.setenv("JPY_SESSION_NAME", str(course / "homework" / "c_blank.ipynb"))
    monkeypatch.setattr(jupyterlite, "run_build", lambda inputs: inputs)

    main(["site", str(site), "--notebooks", str(course)])
    assert {path.stem for path in site.rglob("homework/*")} == {"c_blank", "d_wrong"}
    assert set(course.rglob("*")) == paths
    report = capsys.readouterr().out.partition("NOT PUBLISHED")[2].splitlines()[1:]
    names = "a_no_id", "b_after_error", "e_own_key"
    assert report[::2] == [f"  homework/{name}.ipynb" for name in names]
    assert "earns points for Sxy. Remove" in report[1]
    assert "earns points for pick. Remove" in report[5]


def test_error_gives_cause_if_every_notebook_is_left_out(tmp_path):
    write_homework(tmp_path / "course", "a", '"hw2"', SXY_ANSWER, 'hw.check("Sxy", Sxy)')
    with pytest.raises(SystemExit, match=r"(?s)no notebooks to publish.*earns points for Sxy"):
        main(["site", str(tmp_path / "site"), "--notebooks", str(tmp_path / "course")])
    assert not (tmp_path / "site").exists()


def test_bundled_homework_earns_no_points():
    course = load_course(NOTEBOOKS_DIRECTORY, "", notes=False)
    exclude_answered_homework(course)
    assert course.exclusions == {}
