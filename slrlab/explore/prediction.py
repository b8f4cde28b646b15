"""The prediction at a movable x, with its confidence and prediction intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.model_validation import require_nonzero_residuals
from slrlab.plot.fit_plots import BAND_LABELS, create_grid, get_band_label, shade_extrapolation
from slrlab.plot.marks import Area, Mark, add_points

from .core.axis_limits import fix_axes, pad_limits, pad_within_domain, sample_rows
from .core.explorer import Redraw
from .core.refitting import get_xy_columns, require_predictor
from .core.slider_values import format_percent
from .core.wording import format_response
from .hosts.explorer import Explorer

CONFIDENCE_LEVELS = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]
BAR_STYLES: dict[str, dict[str, Any]] = {
    "confidence": {"role": "ink", "linewidth": 7, "solid_capstyle": "butt", "zorder": 9},
    "prediction": {"role": "yours", "linestyle": "-", "marker": "_", "markersize": 14, "mew": 2.5},
}


@dataclass
class State:
    x: float = 0
    level: float = 0.95
    original_units: bool = False


@dataclass(frozen=True)
class PredictionStatistics:
    y_hat: float
    intervals: dict[str, Array]  # the bounds for each of `get_interval_types`


def get_interval_types(model: Model) -> list[str]:
    """A prediction interval needs equal spread, which a robust model does not assume."""
    return ["confidence"] if model.cov_type else list(BAND_LABELS)


def compute_band(model: Model, state: State, x: Array, kind: str) -> Array:
    """Return ŷ and the lower and upper bounds at `x`, as rows, in the units of the y axis."""
    return model.frame.get_response_converter(state.original_units)(
        model.band(x, kind, state.level)
    )


def compute_statistics(model: Model, state: State) -> PredictionStatistics:
    x = np.array([state.x])
    bands = {kind: compute_band(model, state, x, kind)[:, 0] for kind in get_interval_types(model)}
    intervals = {kind: band[1:] for kind, band in bands.items()}
    return PredictionStatistics(float(bands["confidence"][0]), intervals)


def format_description(model: Model, state: State, stats: PredictionStatistics) -> str:
    x, y = get_xy_columns(model, state.original_units)
    bounds = {
        kind: " to ".join(map(y.format_value, ends)) for kind, ends in stats.intervals.items()
    }
    center = "median" if state.original_units and model.formula.response.log_base else "mean"
    text = f"At {x.name} = {x.format_exact(state.x)} the model predicts "
    text += f"{y.name} = {format_response(model, stats.y_hat, state.original_units)}. "
    text += f"With {format_percent(state.level)} confidence, the {center} is {bounds['confidence']}"
    if model.cov_type:
        text += f", by robust ({model.cov_type}) standard errors."
    else:
        text += f" and one new case is {bounds['prediction']}."
    if not x.limits[0] <= state.x <= x.limits[1]:
        subject = "the interval assumes" if model.cov_type else "both intervals assume"
        text += f" This is beyond the data: {subject} that the model still holds."
    return text


def create_artists(
    explorer: Explorer, model: Model, state: State, xlim: Array
) -> Redraw[PredictionStatistics]:
    (x, y), kinds = get_xy_columns(model, state.original_units), get_interval_types(model)
    rows, sample_note = sample_rows(x.values, y.values)
    grid = create_grid(x if x.categories else x.with_values(xlim))
    y_hat, *bounds = compute_band(model, state, grid, kinds[-1])
    is_inside = (x.limits[0] <= grid) & (grid <= x.limits[1])  # beyond it, a band can be huge
    band_y = np.where(is_inside, bounds, np.clip(bounds, *pad_limits(y, 1.5))).ravel()
    ylim = pad_limits(y.with_values(np.append(band_y[np.isfinite(band_y)], y.limits)))

    (ax,) = explorer.panels("A")
    fix_axes(ax, x, y, pad_limits(x.with_values(xlim), 0.02), ylim)
    add_points(ax, len(rows)).through(x.values[rows], y.values[rows])
    Mark(ax, "best").through(grid, y_hat)
    with explorer.moving():
        bands, error_bars = {}, {}
        for kind in kinds:
            bands[kind] = Area(ax, kind, get_band_label(kind, model.frame, state.original_units))
            error_bars[kind] = Mark(ax, label=f"{kind} interval", **BAR_STYLES[kind])
        handle = Mark(ax, "handle", "your x", markersize=12)
    if not x.categories:
        shade_extrapolation(ax, x, *ax.get_xlim())

    def redraw(stats: PredictionStatistics) -> str:
        for kind, bounds in stats.intervals.items():
            bands[kind].set_band(grid, *compute_band(model, state, grid, kind)[1:])
            error_bars[kind].through([state.x] * 2, bounds)
        handle.through(state.x, stats.y_hat)
        return format_description(model, state, stats) + sample_note

    return redraw


def prediction(model: Model, original_units: bool = False) -> Explorer:
    """Compare the interval for the mean with the interval for one new case.

    `original_units=True` undoes the model's logarithms. A robust model has only the first interval.
    """
    require_nonzero_residuals(require_predictor(model, "explore.prediction"), "explore.prediction")
    x, state = get_xy_columns(model, original_units)[0], State(original_units=original_units)
    xlim = pad_within_domain(model, x, 0.6)
    if x.limits[0] >= 0 and not (x.categories or x.is_date or x.is_log):
        xlim[0] = max(xlim[0], 0)  # a column with no negative value is not extended below 0
    title = "The fit with its two bands, and the intervals at one value of x."
    if model.cov_type:
        title = "The fit with its robust confidence band, and the interval at one value of x."
    explorer = Explorer(title, state=state)
    x_slider = explorer.slider_along(
        "x", "Predict at", x, x.interpolate(0.5), x.limits, xlim, snap=False
    )
    level = explorer.slider("level", "Level", CONFIDENCE_LEVELS, state.level, format_percent)
    redraw = create_artists(explorer, model, state, xlim)

    def update() -> str:
        return redraw(compute_statistics(model, state))

    def on_drag(pointer_x: float, _: float) -> None:
        x_slider.value = pointer_x

    hint = "Drag across the picture, or select it and use ← →. ↑ ↓ change the level."
    touch_hint = "Drag the diamond, or tap where it should go."
    return explorer.start(
        update, hint, lambda *_: on_drag, (x_slider, level), touch_hint=touch_hint
    )
