"""An explorer in a small space: its layout, its state, and what a finger can drag."""

import re
from unittest.mock import Mock

import numpy as np
import pytest
from matplotlib.ticker import MultipleLocator
from pytest import approx

import slrlab as slr
from slrlab.explore.core.layers import Layers
from slrlab.explore.core.space import use_initial_space
from slrlab.plot.marks import Mark, add_caption
from slrlab.plot.palette import DATA_COLOR
from slrlab.plot.pictures import PAGE_LAYOUT, settings
from tests.support.explorer_driver import EXPLORERS, VIEWS, exercise_controls, simulate_drag
from tests.support.svg_reader import extract_text, parse_panels

UPRIGHT, TURNED = (352, 480), (480, 250)
X, Y = np.array([1.0, 2, 3, 4, 5, 8]), np.array([2.0, 4, 5, 4, 7, 9])
MODEL = slr.lm("y ~ x", {"x": X, "y": Y})
LONG_TEXT = "A sentence that is much too long for one line of a picture on a narrow screen"


def count_panels_by_row(explorer):
    tops = [round(ax.bbox.y1) for ax in explorer.figure.axes]
    return [tops.count(top) for top in sorted(set(tops), reverse=True)]


def get_handle_vertices(explorer):
    """Return the vertices of the frame's handles, in the first panel's data coordinates."""
    vertices = np.array(re.findall(r"[ML](\d+) (\d+)", explorer.frame["handles"]), float) / 10
    points = vertices.reshape(-1, 2) * [1, -1] + [0, explorer.figure.bbox.height]
    return explorer.figure.axes[0].transData.inverted().transform(points)


def create_custom_explorer(draw, **options):
    """`draw` receives the first of two panels, and returns a function of the slider's value."""
    explorer = slr.explore.Explorer("A test.")
    k = explorer.slider("k", "K", [1, 2, 3], 1)
    ax, _ = explorer.panels("AB")
    ax.set(xlim=(0, 10), ylim=(0, 10))
    with explorer.moving():
        redraw = draw(ax)
    return explorer.start(lambda: (redraw(k.value), "")[1], **options)


@pytest.mark.parametrize(
    ("name", "upright", "turned"),
    [
        ("line", [1, 1, 1], [2, 1]),
        ("correlation", [1, 1], [2]),
        ("influence", [1, 2], [3]),
        ("sampling", [1, 2], [3]),
        ("lineup", [2] * 6, [4] * 3),
    ],
)
def test_panels_stack_only_when_upright(name, upright, turned):
    explorer = getattr(slr.explore, name)(MODEL)
    for space, expected in ((UPRIGHT, upright), (TURNED, turned)):
        explorer.resize(space)
        assert count_panels_by_row(explorer) == expected


@pytest.mark.parametrize(("name", "options"), [*((name, {}) for name in EXPLORERS), *VIEWS])
def test_resizing_is_reversible(penguin_model, name, options):
    explorer = getattr(slr.explore, name)(penguin_model, **options)
    static_layer, frame = explorer.static_layer, explorer.frame
    for space in (UPRIGHT, TURNED):
        explorer.resize(space)
        assert (explorer.figure.bbox.size * 1.1 <= space).all()
        assert set(re.findall(r'font-size="(\d+)"', explorer.static_layer)) == {"100"}
    explorer.resize(())
    assert (explorer.static_layer, explorer.frame) == (static_layer, frame)


@pytest.mark.parametrize("name", EXPLORERS)
def test_stacked_explorer_is_laid_out_once(penguin_model, name, monkeypatch):
    render = Mock(wraps=Layers._render_static_layer)
    monkeypatch.setattr(Layers, "_render_static_layer", lambda layers: render(layers))
    with use_initial_space(UPRIGHT):
        explorer = getattr(slr.explore, name)(penguin_model)
    explorer.resize(UPRIGHT)
    assert exercise_controls(explorer)
    assert (render.call_count, explorer.figure.bbox.width < UPRIGHT[0]) == (1, True)


def test_stacked_explorer_draws_and_drags_in_data_coordinates():
    explorer = slr.explore.mean(MODEL, "x")
    explorer.resize(UPRIGHT)
    top = min(parse_panels(explorer), key=lambda panel: panel.box[1])
    assert top.matches(top.get_points(DATA_COLOR), np.column_stack([X, Y]))
    simulate_drag(explorer, (4, 0.5), (3, 0.5), axes_index=1)
    assert explorer.state.level == approx(3)


def test_resizing_does_not_call_update():
    redraw = Mock()
    explorer = create_custom_explorer(lambda _: redraw)
    redraw.side_effect = AssertionError
    explorer.resize(UPRIGHT)
    assert count_panels_by_row(explorer) == [1, 1]


def test_ticks_that_update_sets_replace_thinned_ticks():
    def draw(ax):
        ax.xaxis.set_major_locator(MultipleLocator(0.25))
        return lambda k: k == 2 and ax.set_xticks([3, 7])

    explorer = create_custom_explorer(draw)
    explorer.resize(UPRIGHT)
    assert 2 < len(explorer.figure.axes[0].get_xticks()) < 12
    assert list(explorer.set(k=2).figure.axes[0].get_xticks()) == [3, 7]


@pytest.mark.parametrize(
    "get_setter",
    [lambda ax: ax.set_title, lambda ax: ax.set_ylabel, lambda ax: add_caption(ax).set_text],
    ids=["title", "y label", "moving caption"],
)
def test_text_that_update_sets_is_wrapped_and_given_room(get_setter):
    def draw(ax):
        set_text = get_setter(ax)
        return lambda k: set_text("Short" if k == 1 else LONG_TEXT)

    explorer = create_custom_explorer(draw)
    explorer.resize(UPRIGHT)
    explorer.set(k=2)
    assert LONG_TEXT not in extract_text(explorer)
    assert LONG_TEXT in " ".join(extract_text(explorer))
    box, size = explorer.figure.axes[0].get_tightbbox(), explorer.figure.bbox.size
    assert (box.min >= 0).all()
    assert (box.max <= size).all()
    static_layer = explorer.static_layer
    assert explorer.set(k=3).static_layer is static_layer
    explorer.resize(())
    assert LONG_TEXT in extract_text(explorer)


def test_snapshot_adds_narrow_picture_and_keeps_wide_layout(monkeypatch):
    explorer = slr.explore.correlation(MODEL)
    wide_picture, frame = explorer.picture(), explorer.frame
    monkeypatch.setattr(settings, "narrow_layout", PAGE_LAYOUT)
    html = explorer.snapshot().html
    assert "<source" in html
    assert wide_picture[0]["text/html"] in html
    assert explorer.press("reset").frame == frame


@pytest.mark.parametrize(
    ("role", "expected"), [("yours", [[0, 5], [5, 10]]), ("best", [[2, 3], [0, 5], [5, 10]])]
)
def test_handles_are_pickable_marks_within_their_axes_or_else_all(role, expected):
    def draw(ax):
        Mark(ax, "data").through([2, 20], [3, 3])
        Mark(ax, role).through([-5, 20], [0, 25])
        Mark(ax, role).through([1, 2], [1, 1]).set_visible(False)
        return Mock()

    explorer = create_custom_explorer(draw, grab=Mock())
    assert get_handle_vertices(explorer) == approx(np.array(expected), abs=0.02)


def test_revealed_guess_is_no_longer_a_handle():
    explorer = slr.explore.extrapolation(MODEL, until=4).set(guess=8)
    assert get_handle_vertices(explorer) == approx(np.array([[8, 8]]), abs=0.02)
    assert explorer.press("reveal").frame["handles"] == ""


@pytest.mark.parametrize(("finger_radius", "expected_row"), [([], 5), ([20 / 648], 2)])
def test_finger_selects_point_from_further_away_than_mouse(finger_radius, expected_row):
    explorer = slr.explore.influence(MODEL).set(point=5)
    position = explorer.figure.axes[0].transData.transform([3, 5]) + np.array([0, 15])
    explorer.drag([1, *np.tile(position / explorer.figure.bbox.size, 2), *finger_radius])
    assert explorer.state.point == expected_row


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"hint": "Drag the line."}, "Drag the line."),
        ({"hint": "Drag the line, or use ↑ ↓."}, ""),
        ({"hint": "Click a point.", "touch_hint": "Tap a point."}, "Tap a point."),
    ],
)
def test_touch_hint_never_mentions_keyboard_by_default(options, expected):
    assert create_custom_explorer(lambda _: Mock(), **options).config["touch_hint"] == expected
