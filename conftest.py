"""Settings for the notebooks and docstrings, as well as for tests/."""

import os
from importlib.util import find_spec

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # pytest-xdist already uses every core

import matplotlib
import pytest

matplotlib.use("agg")
if not find_spec("jupyterlite_core"):  # on Colab's versions, which lack the "site" extra
    collect_ignore = ["slrlab/teaching/site", "tests/teaching/site"]


def pytest_collectstart(collector):
    # A plot's HTML holds its PNG, which differs between machines. Its alt text is still compared.
    if hasattr(collector, "sanitize_patterns"):
        collector.sanitize_patterns[r"base64,[\w+/=]+"] = "base64"
        collector.sanitize_patterns[" mathjax_ignore"] = ""  # only some pandas versions write it
        # A check's record holds the time, and numbers to their last digit.
        collector.sanitize_patterns[r"data-slrlab='[^']*'"] = "data-slrlab"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
