"""The examples, commands and links in the documentation."""

import doctest
import re
import shutil
import subprocess
import zipfile

import nbformat
import pytest

from tests.support.docs_runner import (
    PAGES,
    get_code_blocks,
    get_unactivated_environment,
    read_page,
    run_shell_commands,
)
from tests.support.jupyterlab_driver import wait_until
from tests.support.paths import ROOT
from tests.support.site_driver import serve_directory
from tests.support.submissions import read_solution

# These take many minutes, never end, or rewrite the repository.
SKIPPED_COMMANDS = re.compile(r"pytest|^conda |slrlab start|\.ci/run|benchmarks|scripts/|^Rscript ")


@pytest.fixture(autouse=True)
def use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if ">>>" in read_page(page)])
def test_examples(page):
    result = doctest.testfile(str(PAGES[page]), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_link_targets_exist():
    for page, path in PAGES.items():
        for link in re.findall(r"\]\(([^)#]+)", read_page(page)):
            assert (path.parent / link).exists(), (page, link)


def test_ci_runs_the_readme_s_test_command():
    assert get_code_blocks("README.md", "sh", "pytest")[0].strip() in (
        ROOT / ".ci" / "run"
    ).read_text(encoding="utf-8")


def test_custom_explorer_example():
    exec(get_code_blocks("extending.md", "python", "Explorer(")[0], namespace := {})
    namespace["slope"].value = 2
    assert namespace["explorer"].description == "The SSE is 2.0."


@pytest.mark.parametrize("page", sorted(PAGES))
def test_no_command_depends_on_path_variable(page):
    pattern = r"(?:^|&& )((?:slrlab|jupyter|pip|python|pytest|ruff|mypy|nbgrader)\b.*)"
    assert re.findall(pattern, "".join(get_code_blocks(page, "sh")), re.MULTILINE) == []


def test_the_windows_commands_are_the_same_and_suit_powershell_5():
    posix = get_code_blocks("README.md", "sh")[:2]
    for posix_block, windows in zip(posix, get_code_blocks("README.md", "powershell"), strict=True):
        translated = posix_block.replace(" && ", "\n").replace(".venv/bin/", ".venv\\Scripts\\")
        assert windows == translated.replace("python3 ", "py ")


@pytest.mark.slow
def test_commands_succeed_in_a_fresh_clone(tmp_path):
    files = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    for name in filter(None, files.split("\0")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    with zipfile.ZipFile("submissions.zip", "w") as submissions:
        submissions.writestr("a.ipynb", nbformat.writes(read_solution("hw2")))
    isolated_environment = {
        "PYTHONPATH": "",
        "JUPYTER_DATA_DIR": str(tmp_path / "jupyter"),
        "BROWSER": "true",
    }

    install, _, start = get_code_blocks("README.md", "sh")[0].rpartition(" && ")
    run_shell_commands(tmp_path, install, **isolated_environment)
    log = tmp_path / "start.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            start.split(), stderr=output, env=get_unactivated_environment() | isolated_environment
        ) as server,
    ):
        try:
            wait_until(lambda: b"00_start_here.ipynb?token=" in log.read_bytes(), log.read_bytes)
        finally:
            server.terminate()

    commands = [
        line
        for page in sorted(PAGES)
        for block in get_code_blocks(page, "sh")
        for line in block.splitlines()
    ]
    runnable_commands = [line for line in commands if not SKIPPED_COMMANDS.search(line)]
    with serve_directory(tmp_path / "empty") as cdn:  # `slrlab site` must not leave loopback
        environment = isolated_environment | {"SLRLAB_CDN_URL": cdn.url}
        run_shell_commands(tmp_path, "\n".join(runnable_commands), **environment)
    assert (tmp_path / "hw2-results" / "grades.csv").exists()
