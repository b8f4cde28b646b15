"""Static plots, laid out again for a phone."""

import sys
from itertools import pairwise
from unittest.mock import Mock

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import slrlab as slr
from slrlab.plot.pictures import NOTEBOOK_LAYOUT, PAGE_LAYOUT, is_mobile_browser, settings
from slrlab.plot.reflow import Reflow

PENGUINS = slr.load("penguins")
MODEL = slr.lm("bill_length_mm ~ body_mass_g", PENGUINS)
DATES = {"x": pd.date_range("2001", periods=7, freq="YS"), "y": [1, 3, 2, 5, 4, 7, 5]}
LABELS = {"x": range(12), "y": [1, 3, 2] * 4, "site": [f"Laboratory {k}" for k in "ABCDEF"] * 2}


def plot_on_shared_axes():
    axes = plt.figure(figsize=(10, 3.5)).subplots(1, 4, sharex=True, sharey=True)
    return [slr.plot.scatter("y ~ x", DATES | {"x": range(7)}, ax=ax) for ax in axes]


PLOTS = {
    "bands and groups": lambda: slr.plot.fit(MODEL, interval="both", by="species"),
    "long title": lambda: slr.plot.fit(slr.lm("co2_ppm ~ year + year^2", slr.load("co2"))),
    "wide ticks": lambda: slr.plot.fit(slr.lm("buchanan_votes ~ bush_votes", slr.load("florida"))),
    "dates": lambda: slr.plot.fit(slr.lm("y ~ x", DATES)),
    "log axis": lambda: slr.plot.fit(slr.lm("brain_g ~ log(body_kg)", slr.load("mammals"))),
    "categories": lambda: slr.plot.residuals(slr.lm("y ~ x", LABELS), x="site"),
    "diagnostics": lambda: slr.plot.diagnostics(MODEL),
    "bootstrap": lambda: slr.bootstrap(MODEL, 200, seed=1).plot(),
    "shared axes": plot_on_shared_axes,
}


def create_figure(name):
    return np.ravel(PLOTS[name]())[0].figure


def get_x_tick_labels(ax):
    low, high = ax.get_xlim()
    return [label for label in ax.get_xticklabels() if low <= label.get_position()[0] <= high]


@pytest.mark.parametrize("layout", [NOTEBOOK_LAYOUT, PAGE_LAYOUT], ids=["notebook", "page"])
@pytest.mark.parametrize("name", PLOTS)
def test_nothing_is_clipped_and_no_panels_or_ticks_overlap(name, layout):
    figure = create_figure(name)
    with Reflow(figure, layout.width):
        figure.draw_without_rendering()
        assert 72 * figure.get_figwidth() == pytest.approx(layout.width)
        boxes = [ax.get_tightbbox() for ax in figure.axes]
        assert all(
            (box.min >= -1).all() and (box.max <= figure.bbox.max + 1).all() for box in boxes
        )
        assert not any(first.overlaps(second) for first, second in pairwise(boxes))
        for ax in figure.axes:
            labels = [label.get_window_extent() for label in get_x_tick_labels(ax)]
            assert len(labels) >= 2
            assert not any(first.overlaps(second) for first, second in pairwise(labels))
            assert ax.get_yticklabels() or name == "bootstrap"
            assert ax.bbox.width > 0.25 * figure.bbox.width


def test_every_category_keeps_its_label():
    figure = create_figure("categories")
    with Reflow(figure, NOTEBOOK_LAYOUT.width):
        assert len(get_x_tick_labels(figure.axes[0])) == 6


@pytest.mark.parametrize("name", PLOTS)
def test_figure_is_restored(name):
    figures = create_figure(name), create_figure(name)
    Reflow(figures[0], PAGE_LAYOUT.width).close()
    for figure in figures:
        figure.canvas.draw()
    assert np.array_equal(*(figure.canvas.buffer_rgba() for figure in figures))


def test_output_has_narrow_picture_only_if_one_may_be_needed(monkeypatch):
    monkeypatch.setattr(settings, "narrow_layout", None)
    wide, wide_metadata = create_figure("dates").to_mime_bundle("Dates.")
    assert "<source" not in wide["text/html"]
    monkeypatch.setattr(settings, "narrow_layout", PAGE_LAYOUT)
    data, metadata = create_figure("dates").to_mime_bundle("Dates.")
    source, image = BeautifulSoup(data["text/html"], "html.parser").picture.find_all()
    assert image == BeautifulSoup(wide["text/html"], "html.parser").img
    assert int(source["width"]) < 390
    assert (data["image/png"], metadata) == (wide["image/png"], wide_metadata)


def test_figure_with_manual_colour_bar_has_only_its_wide_picture(monkeypatch):
    monkeypatch.setattr(settings, "narrow_layout", PAGE_LAYOUT)
    figure, (ax, _) = plt.subplots(1, 2)
    figure.colorbar(ax.imshow(np.eye(3)))
    assert slr.fold(ax).html.startswith("<img")


@pytest.mark.parametrize(
    ("user_agent", "expected"), [("iPhone Mobile/15E148 Safari", True), ("Macintosh Safari", False)]
)
def test_only_pyodide_on_phone_is_mobile_browser(monkeypatch, user_agent, expected):
    monkeypatch.setitem(sys.modules, "js", Mock(navigator=Mock(userAgent=user_agent)))
    assert not is_mobile_browser()
    monkeypatch.setattr(sys, "platform", "emscripten")
    assert is_mobile_browser() == expected
