"""The leverage and Cook's distance of one movable point."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from slrlab.formatting import format_list, format_number
from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.plot.fit_plots import create_grid
from slrlab.plot.marks import Area, Mark, add_caption, add_points

from .core.axis_limits import fix_axes, pad_limits, pad_within_domain, sample_rows
from .core.explorer import DragHandler
from .core.refitting import get_xy_columns, require_predictor, simulate_model, try_fit_template
from .core.wording import format_slope_note
from .hosts.explorer import Explorer

HIT_RADIUS, HANDLE_RADIUS = 10, 6  # in points; the handle is larger than a data marker
ZERO_TOLERANCE, TWO_DIGIT_LIMIT = 1e-12, 0.01
MAX_LISTED_ROWS = 8


@dataclass
class State:
    point: int = 0  # the index of the selected row
    x: float = 0
    y: float = 0
    loaded_row: int = -1  # the row that x and y belong to


@dataclass(frozen=True)
class InfluenceStatistics:
    full_fit: Model | None  # a fit is None if its rows cannot determine the model
    reduced_fit: Model | None  # without the selected row
    residual: float = math.nan
    leverage: float = math.nan
    cooks_d: float = math.nan


def find_row(labels: "pd.Index[Any]", label: Any) -> int:
    """Return the position of row `label`. Unless `labels` are integers, it may be a position."""
    names = labels.tolist()
    if label in names:
        return names.index(label)
    if labels.dtype.kind not in "iu" and label in range(len(names)):
        return int(label)
    examples = format_list(list(map(repr, names[: MAX_LISTED_ROWS + 1])), MAX_LISTED_ROWS)
    raise ValueError(
        f"point can be the label of a row that was fitted ({examples}); got {label!r}."
    )


def select_row(model: Model, state: State, row: int) -> None:
    """Select `row` at its original position, discarding the previous row's displacement."""
    state.point = state.loaded_row = row
    state.x, state.y = (float(column.values[row]) for column in get_xy_columns(model))


@lru_cache(maxsize=1)
def fit_without_row(model: Model, row: int) -> Model | None:
    x, y = (np.delete(column.values, row) for column in get_xy_columns(model))
    return try_fit_template(model.formula.template, x, y)


def compute_statistics(model: Model, state: State) -> InfluenceStatistics:
    x, y = (column.values.copy() for column in get_xy_columns(model))
    x[state.point], y[state.point] = state.x, state.y
    fit = try_fit_template(model.formula.template, x, y)
    reduced_fit = fit_without_row(model, state.point)
    if fit is None:
        return InfluenceStatistics(None, reduced_fit)
    e, hat = state.y - fit.predict_mean(x[[state.point]]), fit.compute_leverage(x[[state.point]])
    return InfluenceStatistics(fit, reduced_fit, e[0], hat[0], fit.influence(e, hat)[1][0])


def format_description(model: Model, state: State, stats: InfluenceStatistics, label: str) -> str:
    x, y = get_xy_columns(model)
    text = f"Row {label}, at ({x.format_exact(state.x)}, {y.format_exact(state.y)}),"
    if stats.full_fit is None:
        return f"{text} leaves data that this model cannot be fitted to. Move it elsewhere."
    leverage, cooks_d = map(_format_measure, (stats.leverage, stats.cooks_d))
    text += f" has leverage {leverage} and Cook's distance {cooks_d}."
    if stats.reduced_fit is None:
        return f"{text} Without it the model cannot be fitted at all."
    name = "slope" if len(model.formula.terms) == 1 else "last coefficient"
    full, reduced = stats.full_fit.coef.iloc[-1], stats.reduced_fit.coef.iloc[-1]
    text += f" The {name} is {format_number(full)} with it"
    return f"{text} and {format_number(reduced)} without it.{format_slope_note(model)}"


def create_artists(
    explorer: Explorer, model: Model, state: State, rows: NDArray[np.intp], xlim: Array
) -> Callable[[InfluenceStatistics], None]:
    x, y = get_xy_columns(model)
    grid = create_grid(x.with_values(xlim))
    data_ax, *bar_axes = explorer.panels("ABC", width_ratios=[9, 1, 1])
    fix_axes(data_ax, x, y, pad_limits(x.with_values(xlim), 0.02), pad_limits(y, 0.66))
    for ax, name, max_value in zip(bar_axes, ("Leverage", "Cook's D"), (1, 2), strict=True):
        fix_axes(ax, name, "", (0, 1), (0, max_value))
        ax.set_xticks([])
        ax.xaxis.labelpad = 7  # on a phone, the label is wider than the bar, and must clear its 0
    with explorer.moving():
        points = add_points(data_ax, len(rows), picker=True)
        handle = Mark(data_ax, "handle", "your point")
        residual_line = Mark(data_ax, "residual", linewidth=2)
        curves = Mark(data_ax, "best", "fit with it"), Mark(data_ax, "other", "fit without it")
        bars = [Area(ax, "bars") for ax in bar_axes]
        captions = [add_caption(ax, "", 0.5, ha="center") for ax in bar_axes]

    def redraw(stats: InfluenceStatistics) -> None:
        other_rows = rows[rows != state.point]
        points.through(x.values[other_rows], y.values[other_rows])
        handle.through(state.x, state.y)
        residual_line.set_segments(state.x, state.y - stats.residual, state.x, state.y)
        for curve, fit in zip(curves, (stats.full_fit, stats.reduced_fit), strict=True):
            curve.through(grid, fit.predict_mean(grid) if fit else grid).set_visible(bool(fit))
        for bar, text, value in zip(bars, captions, (stats.leverage, stats.cooks_d), strict=True):
            bar.set_rectangles(0.1, 0, 0.9, np.nan_to_num(value))
            text.set_text(_format_measure(value))

    return redraw


def influence(model: Model | None = None) -> Explorer:
    """Compare the fit with and without a point that you move. It starts at the most influential."""
    model = simulate_model(15, noise=1.5) if model is None else model
    require_predictor(model, "explore.influence")
    (x, y), labels, state = get_xy_columns(model), model.frame.index, State()
    cooks_d = model.influence(model.residuals.to_numpy(), model.hat.to_numpy())[1]
    top_row = int(np.nan_to_num(cooks_d, nan=np.inf).argmax())
    rows, sample_note = sample_rows(x.values, y.values, required_row=top_row)
    xlim = pad_within_domain(model, x, 0.75)

    def format_row(row: int) -> str:  # a slider's labels must be unique
        return f"{labels[row]}" if labels.is_unique else f"{labels[row]} (#{row + 1})"

    title = "The fit with and without one point, and that point's influence."
    explorer = Explorer(title, state=state)
    row_slider = explorer.slider(
        "point", "Row", np.union1d(rows, [0, model.n - 1]), top_row, format_row
    )
    row_slider.parse_value = partial(find_row, labels)
    x_slider = explorer.slider_along("x", "Its x", x, x.values[top_row], ends=xlim)
    y_slider = explorer.slider_along("y", "Its y", y, y.values[top_row], ends=pad_limits(y, 0.6))
    redraw = create_artists(explorer, model, state, rows, xlim)

    def update() -> str:
        if state.point != state.loaded_row:
            select_row(model, state, state.point)
        redraw(stats := compute_statistics(model, state))
        return format_description(model, state, stats, format_row(state.point)) + sample_note

    def start_drag(ax: Axes, x0: float, y0: float) -> DragHandler | None:
        if ax is not explorer.figure.axes[0]:
            return None
        positions = np.column_stack([x.values[rows], y.values[rows]])
        positions[rows == state.point] = state.x, state.y
        offsets = ax.transData.transform(positions) - ax.transData.transform([x0, y0])
        distances = np.hypot(*offsets.T) - np.where(rows == state.point, HANDLE_RADIUS, 0)
        is_hit = distances.min() < max(HIT_RADIUS, explorer.pointer_radius)
        nearest_row = int(rows[distances.argmin()])
        if is_hit and nearest_row != state.point:
            select_row(model, state, nearest_row)

        def on_drag(pointer_x: float, pointer_y: float) -> None:
            if not is_hit or (pointer_x, pointer_y) != (x0, y0):
                x_slider.value, y_slider.value = pointer_x, pointer_y

        return on_drag

    touch_hint = "Drag any point; choosing another puts the last one back."
    hint = f"{touch_hint} On the picture, the arrow keys move it; Shift takes bigger steps."
    return explorer.start(
        update, hint, start_drag, arrows=(x_slider, y_slider), touch_hint=touch_hint
    )


def _format_measure(value: float) -> str:
    digits = 2 if value < TWO_DIGIT_LIMIT else 3
    return "0" if value < ZERO_TOLERANCE else format_number(value, digits)
