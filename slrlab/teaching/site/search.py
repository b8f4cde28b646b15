"""The search index, by Pagefind. Unlike Sphinx's own search, it leads to the matching section."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bs4 import BeautifulSoup

from slrlab.atomic_write import write_atomically
from slrlab.teaching.archives import read_directory

EXCLUDED_SELECTORS = ".explorer, .output, summary"


def build_search_index(bodies: Mapping[str, str]) -> dict[str, bytes]:
    """Return Pagefind's files for `bodies`, which maps each page's path to its HTML."""
    with TemporaryDirectory() as directory:
        for path, body in bodies.items():
            page = BeautifulSoup(f'<html lang="en"><body>{body}</body></html>', "html.parser")
            for formula in page.select(".math"):
                if "\\" in formula.text:  # an excerpt would show the TeX commands
                    formula.string = "…"
            write_atomically(Path(directory, path), page.encode())
        options = ["--site", directory, "--exclude-selectors", EXCLUDED_SELECTORS, "--silent"]
        subprocess.run([sys.executable, "-m", "pagefind", *options], check=True)
        files = read_directory(Path(directory, "pagefind"))
    return {f"pagefind/{name}": content for name, content in files.items()}
