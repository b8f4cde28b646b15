"""What `slrlab site` publishes and excludes."""

import ast
import gzip
import io
import json
import subprocess
import sys
import zipfile
from base64 import b64decode

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

import slrlab as slr
from slrlab.cli import main
from slrlab.explore.hosts import serialization
from slrlab.teaching.course.update import NOTEBOOKS_DIRECTORY
from slrlab.teaching.manifest import MANIFEST_NAME
from slrlab.teaching.site import jupyterlite
from slrlab.teaching.site.build import INVENTORY_NAME, load_inventory, write_site
from slrlab.teaching.site.content_selection import load_course
from tests.support.site_driver import CUSTOM_EXPLORER, UNSAFE_NAME, write_custom_course

pytestmark = pytest.mark.usefixtures("unavailable_cdn")


@pytest.fixture(scope="module")
def course_directory(tmp_path_factory):
    return write_custom_course(tmp_path_factory.mktemp("cours é"))


@pytest.fixture(scope="module")
def site(course_directory, tmp_path_factory):
    """Build a site with JupyterLite's inputs in place of its output, which slow tests cover."""
    directory = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jupyterlite, "run_build", lambda inputs: inputs)
        main(["site", str(directory), "--notebooks", str(course_directory)])
    return directory


def parse_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_site_contains_no_private_content(site):
    for path in (path for path in site.rglob("*") if path.is_file()):
        contents = [path.read_bytes()]
        if path.suffix == ".pf_fragment":
            contents.append(gzip.decompress(contents[0]))
        if path.suffix == ".whl":
            contents += map(zipfile.ZipFile(path).read, zipfile.ZipFile(path).namelist())
        assert not any(b"SECRET-" in content for content in contents), path
    files = site / "lite" / "files"
    assert {path.relative_to(files).as_posix() for path in files.rglob("*.*")} == {
        "1 cats & dogs.ipynb",
        "data/cats.csv",
        "homework/quiz.ipynb",
        "homework/quiz.py",
        "homework/quiz.csv",
    }


def test_notes_option_keeps_teaching_notes(course_directory):
    assert "SECRET-NOTE" in load_course(course_directory, "", notes=True).notebooks[0].join_sources(
        "markdown"
    )


def test_all_bundled_notebooks_except_solutions_are_published():
    names = {
        path.relative_to(NOTEBOOKS_DIRECTORY).as_posix()
        for path in NOTEBOOKS_DIRECTORY.rglob("*.ipynb")
    }
    expected = {name for name in names if "solutions/" not in name and "checkpoint" not in name}
    course = load_course(NOTEBOOKS_DIRECTORY, "", notes=False)
    assert {notebook.name for notebook in course.notebooks} == expected
    with pytest.raises(ValueError, match="no notebooks to publish"):
        load_course(NOTEBOOKS_DIRECTORY / "solutions", "", False)


def test_page_continues_after_error_and_escapes_data(site):
    lesson = parse_html(site / "1 cats & dogs.html")
    assert lesson.select_one(".error").text.strip() == "ZeroDivisionError: division by zero"
    assert len(lesson.select(".explorer")) == 3
    assert UNSAFE_NAME in lesson.select_one(".slrlab-description").text
    assert not lesson.select("[onerror]")
    assert [formula.text for formula in lesson.select(".math")] == ["a<b"]
    assert [link["href"] for link in lesson.select("section p a")] == ["homework/quiz.html#Part-1"]


def test_only_custom_or_modified_explorers_have_lesson_specs(site):
    scripts = parse_html(site / "1 cats & dogs.html").select(".explorer script")
    bundled, modified, custom = (json.loads(script.text)["spec"] for script in scripts)
    assert [name for name, _, _ in bundled["calls"]] == ["line", "set"]
    assert list(bundled["calls"][0][1][0]["columns"]) == [UNSAFE_NAME, "heart"]
    assert "cells" in modified
    assert custom["files"] == ["data/cats.csv"]


def test_custom_explorers_on_one_page_keep_their_own_variables():
    script = f"""
from slrlab.explore.hosts.serialization import deserialize_explorer
def run_lesson(count):
    cells = [f"import slrlab as slr; cats = [0] * {{count}}", {CUSTOM_EXPLORER!r}]
    return deserialize_explorer({{"cells": cells, "index": 0}})
first, second = run_lesson(2), run_lesson(5)
assert first.set(slope=3).description == "2 cats times 3 is 6.", first.description
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_inline_answer_is_a_fragment(site):
    slides = parse_html(site / "1 cats & dogs.slides.html")("section")
    (slide,) = (slide for slide in slides if "Which is heavier?" in slide.text)
    assert [fragment.text.strip() for fragment in slide.select(".fragment")] == ["The cat."]


def test_colab_notebook_embeds_wheel_and_referenced_files(site):
    notebook = nbformat.read(site / "colab" / "homework" / "quiz.ipynb", as_version=4)
    nbformat.validate(notebook)
    source, wheel = notebook.cells[0].source.split("%pip install -q ")
    strings = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    archive = zipfile.ZipFile(io.BytesIO(b64decode(max(strings, key=len))))
    assert set(archive.namelist()) == {wheel, "quiz.py", "quiz.csv"}
    wheel_names = zipfile.ZipFile(archive.open(wheel)).namelist()
    assert "slrlab/course/data/penguins.csv" in wheel_names
    assert not [name for name in wheel_names if name.endswith(".ipynb")]


def rebuild_site(directory, files):
    write_site(directory, files, load_inventory(directory))


def read_site_files(directory):
    return {path.name: path.read_bytes() for path in directory.rglob("[!.]*") if path.is_file()}


def test_rebuild_removes_stale_files_and_keeps_user_files(tmp_path):
    rebuild_site(tmp_path, {"a/old.html": b"notes", "index.html": b"1"})
    (tmp_path / "CNAME").write_bytes(b"mine")
    rebuild_site(tmp_path, {"index.html": b"2"})
    with pytest.raises(ValueError, match="CNAME has been edited, or was not written"):
        rebuild_site(tmp_path, {"index.html": b"3", "CNAME": b""})
    assert read_site_files(tmp_path) == {"index.html": b"2", "CNAME": b"mine"}


def test_rebuild_refuses_to_overwrite_edited_file(tmp_path):
    rebuild_site(tmp_path, {"a.html": b"a1", "index.html": b"1", "stale.html": b"stale"})
    (tmp_path / "index.html").write_bytes(b"edited")
    expected = read_site_files(tmp_path)
    files = {"a.html": b"a2", "index.html": b"2", "new.html": b"new"}
    with pytest.raises(ValueError, match=r"index\.html has been edited.*Move it"):
        rebuild_site(tmp_path, files)
    assert read_site_files(tmp_path) == expected

    (tmp_path / "index.html").unlink()
    rebuild_site(tmp_path, files)
    assert read_site_files(tmp_path) == files


def test_rebuild_keeps_edited_stale_file(tmp_path):
    rebuild_site(tmp_path, {"index.html": b"1", "edited.html": b"a", "unedited.html": b"b"})
    (tmp_path / "edited.html").write_bytes(b"edited")
    for content in (b"2", b"3"):
        rebuild_site(tmp_path, {"index.html": content})
        assert read_site_files(tmp_path) == {"index.html": content, "edited.html": b"edited"}


def test_rebuild_adopts_site_from_version_0_2_0(tmp_path):
    """Version 0.2.0 wrote an inventory of file names, and no manifest of checksums."""
    old_files = {".nojekyll": b"", "index.html": b"1", "stale.html": b"stale"}
    for name, content in (old_files | {"CNAME": b"mine"}).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / INVENTORY_NAME).write_text(json.dumps(sorted(old_files)), encoding="utf-8")
    rebuild_site(tmp_path, {"index.html": b"2"})
    assert read_site_files(tmp_path) == {"index.html": b"2", "CNAME": b"mine"}
    assert (tmp_path / MANIFEST_NAME).exists()

    (tmp_path / "index.html").write_bytes(b"edited")
    with pytest.raises(ValueError, match=r"index\.html has been edited"):
        rebuild_site(tmp_path, {"index.html": b"3"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "has other files in it"),
        (["out", "--notebooks", "nowhere"], "no notebooks to publish in nowhere"),
        (["out", "--notebooks", "."], "truncated.ipynb is not a valid notebook"),
        (["out", "--pyodide", "."], "does not contain Pyodide 0.27.7"),
        (["out", "--npm", "."], "npm install katex@"),
    ],
)
def test_invalid_arguments_raise_and_write_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truncated.ipynb").write_text('{"cells": [', encoding="utf-8")
    with pytest.raises(SystemExit, match=message):
        main(["site", *arguments])
    assert [path.name for path in tmp_path.iterdir()] == ["truncated.ipynb"]


def round_trip(model):
    (encoded,) = json.loads(json.dumps(serialization.serialize_call("line", [model], {})))[1]
    return serialization._decode_value(encoded)


@given(st.integers(0, 2**32 - 1), st.floats(1e-30, 1e30), st.text(min_size=1))
def test_serialized_model_preserves_precision_and_index(seed, scale, label):
    table = pd.DataFrame(
        np.random.default_rng(seed).normal(size=(6, 2)) * scale, columns=["x", "y"]
    )
    table.index = [f"{label}{row}" for row in range(6)]
    table.iloc[seed % 6, seed % 2] = np.nan
    model = slr.lm("y ~ x", table)
    assert round_trip(model).residuals.to_dict() == model.residuals.to_dict()


@pytest.mark.parametrize(
    "x",
    [
        pd.date_range("2024-03-29 00:30", periods=4),
        pd.date_range("2024-03-29", periods=4, tz="Europe/Paris"),
        pd.Categorical(["low", "high", "low", "high"], ["low", "high"]),
        ["b", "a", None, "a"],
        [True, False, True, False],
        pd.array([1, None, 3, 7], dtype="Int64"),
    ],
)
def test_serialized_model_preserves_predictor_type(x):
    model = slr.lm("y ~ x", {"x": x, "y": [1, 3, 2, 7]})
    assert round_trip(model).coef.to_dict() == model.coef.to_dict()
