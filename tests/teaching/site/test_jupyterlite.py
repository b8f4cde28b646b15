"""The notebooks of the built site, in JupyterLite."""

import csv
import json
import re

import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

import slrlab as slr
from slrlab.cli import main
from tests.support.practice_driver import assert_panel_works
from tests.support.site_driver import (
    CUSTOM_LESSON,
    LESSONS,
    NOTEBOOK,
    TIMEOUT_MS,
    run_all_cells,
)
from tests.support.submissions import create_completed_notebook

pytestmark = pytest.mark.slow

# Each notebook's cells replace the first one's, so that Pyodide starts only once.
REPLACE_CELLS_SCRIPT = f"""async (cells) => {{
  const {{ model, sessionContext }} = {NOTEBOOK};
  await sessionContext.session.kernel.requestExecute({{ code: "%reset -f" }}).done;
  model.fromJSON({{ ...model.toJSON(), cells }});
}}"""
SCROLL_SCRIPT = f"""() => {{
  const notebook = {NOTEBOOK}.content, getSource = (cell) => cell.model.sharedModel.source;
  const target = notebook.widgets.find((cell) => getSource(cell).includes("slr.explore."));
  return notebook.scrollToCell(target);
}}"""


def find_error_outputs(cells):
    outputs = [
        output
        for cell in cells
        if "raises-exception" not in cell["metadata"].get("tags", [])
        for output in cell.get("outputs", [])
    ]
    return [
        output
        for output in outputs
        if output["output_type"] == "error" or output.get("name") == "stderr"
    ]


def open_from_page(page, name):
    page.goto(f"{name}.html")
    page.get_by_role("link", name="Open as a notebook").click()
    page.wait_for_function(f"{NOTEBOOK}?.sessionContext?.isReady", timeout=TIMEOUT_MS)


def test_every_notebook_runs_in_jupyterlite_without_a_warning(page, site_directory):
    open_from_page(page, LESSONS[0])
    assert find_error_outputs(run_all_cells(page)) == []
    description = page.locator(".slrlab-description").first
    page.evaluate(SCROLL_SCRIPT)
    initial_text = description.inner_text()
    page.locator(".slrlab-figure").first.press("ArrowUp")
    expect(description).not_to_have_text(initial_text)

    files = site_directory / "lite" / "files"
    assignment_names = [
        path.relative_to(files).as_posix() for path in sorted(files.glob("*/*.ipynb"))
    ]
    for name in [f"{lesson}.ipynb" for lesson in LESSONS[1:]] + assignment_names:
        saved_cells = json.loads((files / name).read_bytes())["cells"]
        cleared = {"outputs": [], "execution_count": None}
        page.evaluate(
            REPLACE_CELLS_SCRIPT,
            [cell | cleared for cell in saved_cells if cell["cell_type"] == "code"],
        )
        cells = run_all_cells(page)
        assert all(cell["execution_count"] for cell in cells if cell["source"]), name
        assert len(find_error_outputs(cells)) == len(find_error_outputs(saved_cells)), (
            name,
            find_error_outputs(cells),
        )


def set_cell_sources(page, sources):
    script = f"""sources => {NOTEBOOK}.content.widgets.forEach(
      (cell, index) => cell.model.sharedModel.setSource(sources[index]))"""
    page.evaluate(script, sources)


def test_homework_persists_across_tabs_and_rebuilds_and_gets_full_points(
    page, site_directory, tmp_path
):
    (path,) = site_directory.glob("lite/files/homework/hw2*")
    open_from_page(page, f"homework/{path.stem}")
    set_cell_sources(
        page, [cell.source for cell in create_completed_notebook("hw2", "ab123").cells]
    )
    assert find_error_outputs(run_all_cells(page)) == []
    page.wait_for_function(f"!{NOTEBOOK}.model.dirty")  # autosave
    new_page = page.context.new_page()
    page.close()
    path.write_bytes(path.read_bytes().replace(b"# Homework", b"# Revised homework"))

    open_from_page(new_page, f"homework/{path.stem}")
    with new_page.expect_download() as download:
        new_page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "in" / download.value.suggested_filename)
    main(["grade", "hw2", str(tmp_path / "in"), "--out", str(tmp_path / "out")])
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert row["student"] == "ab123"
    assert float(row["score"]) == float(row["possible"]) > 0


def test_lab_3_runs_on_an_uploaded_workbook(page, site_directory, tmp_path):
    (path,) = site_directory.glob("lite/files/labs/lab3*")
    table = slr.load("engel").assign(paws=4711)
    table.to_excel(tmp_path / "my cats.xlsx", index=False)
    open_from_page(page, f"labs/{path.stem}")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload", exact=True).click()
    chooser.value.set_files(tmp_path / "my cats.xlsx")
    expect(page.get_by_role("alert")).to_contain_text('"my cats.xlsx" is now beside')
    sources = [cell.source for cell in create_completed_notebook("lab3", "ab123").cells]
    set_cell_sources(
        page, [source.replace('file = ""', 'file = "my cats.xlsx"') for source in sources]
    )
    cells = run_all_cells(page)
    assert find_error_outputs(cells) == []
    assert "<td>4711</td>" in json.dumps(cells)


def test_practice_notebook_works_in_jupyterlite(page, site_directory):
    assert not (site_directory / "practice.slides.html").exists()
    open_from_page(page, "practice")
    assert find_error_outputs(run_all_cells(page)) == []
    assert_panel_works(page)


UNBUNDLED_CODE = {
    "import inspect, pandas as pd; inspect.getsource(pd.cut)": "def cut(",
    "pd.Timestamp('2024-07-01', tz='Europe/Paris').isoformat()": "2024-07-01T00:00:00+02:00",
    "import scipy.signal; scipy.signal.convolve([1, 2], [3, 4]).tolist()": "[3, 10, 8]",
    "import sklearn.linear_model as m; m.Ridge(1).fit([[-1], [1]], [0, 6]).coef_.round()": "[2.]",
    "import fractions, tomllib; tomllib.loads('a = 1')": "{'a': 1}",
    "pd.Series([1])['missing']": "raise KeyError(key)",
}


def test_default_site_loads_files_and_packages_that_no_bundle_has(page):
    open_from_page(page, CUSTOM_LESSON)
    page.evaluate(REPLACE_CELLS_SCRIPT, list(map(new_code_cell, UNBUNDLED_CODE)))
    for cell, expected in zip(run_all_cells(page), UNBUNDLED_CODE.values(), strict=True):
        assert expected in re.sub(r"\\x1b\[[\d;]*m", "", str(cell["outputs"]).replace("\\'", "'"))
