"""Downloading Pyodide, and the index of the files that a browser can load."""

import json
import sys
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

import slrlab as slr
from slrlab.explore.core.controls import Button
from slrlab.teaching.archives import create_zip, read_directory
from slrlab.teaching.site.explorer_capture import SCIPY_EXPLORERS
from slrlab.teaching.site.runtime import distribution
from slrlab.teaching.site.runtime.build import list_files
from slrlab.teaching.site.runtime.bundles import Archive
from tests.support.site_driver import serve_directory


@pytest.fixture
def cdn(tmp_path, monkeypatch):
    """Serve a Pyodide in which each package depends on "base", and nothing needs "extra"."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    packages = {
        name: {"file_name": name, "sha256": sha256(name.encode()).hexdigest(), "depends": ["Base"]}
        for name in [*distribution.COURSE_PACKAGES, "base", "extra"]
    }
    for name in [*packages, *distribution.INTERPRETER_FILES, distribution.STDLIB_NAME]:
        (tmp_path / name).write_bytes(name.encode())
    (tmp_path / distribution.LOCK_NAME).write_bytes(json.dumps({"packages": packages}).encode())
    with serve_directory(tmp_path) as server:
        yield server


def test_download_takes_only_needed_packages_and_only_once(cdn):
    files = read_directory(distribution.download_pyodide(cdn.url))
    assert files["base"] == b"base"
    assert "extra" not in files
    cdn.responses.clear()
    assert read_directory(distribution.download_pyodide(cdn.url)) == files
    assert cdn.responses == []


def test_download_rejects_package_with_wrong_checksum(cdn, tmp_path):
    (tmp_path / "pandas").write_bytes(b"truncated")
    with pytest.raises(ValueError, match="SHA256 hash of downloaded file"):
        distribution.download_pyodide(cdn.url)
    (tmp_path / "pandas").write_bytes(b"pandas")
    assert (distribution.download_pyodide(cdn.url) / "pandas").read_bytes() == b"pandas"


def test_download_returns_none_if_a_file_is_unavailable(cdn, tmp_path):
    (tmp_path / "scipy").unlink()
    assert distribution.download_pyodide(cdn.url) is None


MEMBERS = st.sets(st.from_regex(r"([ab]/){0,2}[xy]\.py", fullmatch=True))


@given(st.lists(st.tuples(st.sampled_from(["lib/", "lib/a/"]), MEMBERS)))
def test_index_lists_each_path_once_under_the_first_archive_that_has_it(contents):
    archives = [
        Archive(str(index), directory, create_zip(dict.fromkeys(members, b"")))
        for index, (directory, members) in enumerate(contents)
    ]
    expected = {
        directory + member: str(index)
        for index, (directory, members) in reversed(list(enumerate(contents)))
        for member in members
    }
    listed = [
        (f"{parent}/{name}", entry["url"])
        for entry in list_files(archives)
        for parent, names in entry["files"].items()
        for name in names
    ]
    assert sorted(listed) == sorted(expected.items())


@pytest.mark.parametrize("name", sorted(set(slr.explore.__all__) - {"Explorer"}))
def test_exactly_the_listed_explorers_need_scipy(name, monkeypatch):
    model = slr.lm("y ~ x", slr.simulate(seed=1))
    monkeypatch.setitem(sys.modules, "scipy.special", None)
    try:
        for control in getattr(slr.explore, name)(model).inputs.values():
            if isinstance(control, Button):
                control.click()
            else:
                control.index = len(control.values) - 1
    except ModuleNotFoundError:
        assert name in SCIPY_EXPLORERS
    else:
        assert name not in SCIPY_EXPLORERS
