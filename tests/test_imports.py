"""What importing the package does."""

import subprocess
import sys

import pytest


def test_fitting_imports_nothing_heavy_and_plotting_changes_no_setting():
    script = """
import sys, slrlab as slr
model = slr.lm("y ~ x", slr.simulate(seed=1))
str(model.summary())
assert not {"matplotlib", "ipywidgets", "scipy.stats", "openpyxl"} & set(sys.modules)
import matplotlib
matplotlib.use("agg")
before = dict(matplotlib.rcParams)
slr.plot.diagnostics(model), slr.explore.line(model)
assert dict(matplotlib.rcParams) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.jupyterlab
def test_server_module_imports_no_scientific_library():
    """A hub imports it into every student's server."""
    script = """
import sys, slrlab.server
assert not {"matplotlib", "numpy", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
