"""The service workers, which keep visited pages and Python in the browser's cache."""

import json
from pathlib import Path

from .runtime.build import IMMUTABLE_DIRECTORY

SCRIPT_PATH = Path(__file__).with_name("service-worker.js")


def build_service_workers(
    files: dict[str, bytes], library_urls: dict[str, str]
) -> dict[str, bytes]:
    """Return the scripts for a site with `files`.

    JupyterLite needs a worker of its own, so the same script is prepended to that. A notebook then
    uses the Python that a page has cached.
    """
    bundle_urls = sorted(name for name in files if name.startswith(f"{IMMUTABLE_DIRECTORY}/"))
    immutable_urls = [*library_urls.values(), *bundle_urls, "pictures/"]
    scripts = {}
    for name, root_url in ((SCRIPT_PATH.name, "."), (f"lite/{SCRIPT_PATH.name}", "..")):
        config = json.dumps({"rootUrl": root_url, "immutableUrls": immutable_urls})
        header = f"const CONFIG = {config};\n".encode()
        scripts[name] = header + SCRIPT_PATH.read_bytes() + files.get(name, b"")
    return scripts
