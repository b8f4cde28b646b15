"""Pyodide, KaTeX and reveal.js, served either from a CDN or from the site."""

import json
import os
from pathlib import Path

from slrlab.teaching.referenced_files import IMPORT_PATTERN

from .runtime.distribution import PYODIDE_VERSION, read_pyodide_files

NPM_VERSIONS = {"katex": "0.19.16", "reveal.js": "6.0.2"}
NPM_FILE_PATTERNS = {
    "katex": ["LICENSE", "dist/katex.min.*", "dist/fonts/*.woff2"],
    "reveal.js": ["LICENSE", "dist/reveal.css", "dist/reveal.js", "dist/plugin/notes.js"],
}
# Each path includes a version, so a browser can cache its files for ever.
PATHS = {name: f"npm/{name}@{version}/" for name, version in NPM_VERSIONS.items()}
PATHS["pyodide"] = f"pyodide/v{PYODIDE_VERSION}/full/"
CDN_VARIABLE, DEFAULT_CDN_URL = "SLRLAB_CDN_URL", "https://cdn.jsdelivr.net"


def get_urls(files: dict[str, bytes]) -> dict[str, str]:
    """Return each library's base URL, relative to the site's root if it is among `files`."""
    cdn_url = os.environ.get(CDN_VARIABLE, DEFAULT_CDN_URL).rstrip("/")
    return {
        library: path if any(name.startswith(path) for name in files) else f"{cdn_url}/{path}"
        for library, path in PATHS.items()
    }


def copy_npm_files(directory: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, version in NPM_VERSIONS.items():
        metadata = directory / name / "package.json"
        if not metadata.exists() or json.loads(metadata.read_bytes())["version"] != version:
            specifiers = " ".join(f"{name}@{version}" for name, version in NPM_VERSIONS.items())
            raise ValueError(
                f"{directory} has no {name} {version}. Run `npm install {specifiers}`, and give "
                "the node_modules directory that it creates."
            )
        for pattern in NPM_FILE_PATTERNS[name]:
            for path in (directory / name).glob(pattern):
                relative_path = path.relative_to(directory / name).as_posix()
                files[PATHS[name] + relative_path] = path.read_bytes()
    return files


def copy_pyodide_files(directory: Path, code: str) -> dict[str, bytes]:
    """Return the interpreter, the packages that slrlab needs, and those that `code` imports."""
    modules = {module.split(".")[0] for module in IMPORT_PATTERN.findall(code)}
    files = read_pyodide_files(directory, modules)
    return {PATHS["pyodide"] + name: content for name, content in files.items()}
