"""A movable constant prediction, with its loss curve."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

from slrlab.formatting import format_number
from slrlab.inputs.columns import Column
from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.model_validation import require_model
from slrlab.plot.column_mapping import get_x_column
from slrlab.plot.marks import Mark, add_caption, add_points

from .core.axis_limits import fix_axes, pad_limits, sample_rows
from .core.explorer import DragHandler, Redraw
from .hosts.explorer import Explorer

MINIMIZERS = {"squared": "mean", "absolute": "median"}  # by loss


@dataclass
class State:
    level: float = 0
    loss: str = "squared"
    reveal: bool = False


@dataclass(frozen=True)
class MeanStatistics:
    error: float
    best_level: float
    min_error: float


def compute_mean_error(y: Array, level: float, loss: str) -> float:
    """Return the mean squared or absolute error of predicting `level` for every row."""
    return float(np.mean((y - level) ** 2 if loss == "squared" else np.abs(y - level)))


@lru_cache(maxsize=2)
def compute_best_level(y: Column, loss: str) -> float:
    return float(np.mean(y.values) if loss == "squared" else np.median(y.values))


def compute_statistics(y: Column, state: State) -> MeanStatistics:
    best_level = compute_best_level(y, state.loss)
    error, min_error = (
        compute_mean_error(y.values, level, state.loss) for level in (state.level, best_level)
    )
    return MeanStatistics(error, best_level, min_error)


def format_description(y: Column, state: State, stats: MeanStatistics) -> str:
    text = f"Your line predicts {y.format_exact(state.level)} for every row, "
    text += f"and its mean {state.loss} error is {format_number(stats.error)}."
    if state.reveal:
        text += f" The least possible is {format_number(stats.min_error)}, "
        text += f"at the {MINIMIZERS[state.loss]}, {y.format_value(stats.best_level)}."
    return text


def create_artists(
    explorer: Explorer, x: Column, y: Column, state: State, simple: bool
) -> Redraw[MeanStatistics]:
    has_x = ~np.isnan(x.values)
    x = x.with_values(x.values[has_x])
    rows, sample_note = sample_rows(x.values, y.values[has_x])
    xs, ys = x.values[rows], y.values[has_x][rows]

    axes = explorer.panels("A") if simple else explorer.panels("AB", width_ratios=[3, 2])
    data_ax, xlim = axes[0], pad_limits(x)
    fix_axes(data_ax, x, y, xlim, pad_limits(y, 0.08))
    add_points(data_ax, len(rows)).through(xs, ys)
    with explorer.moving():
        residual_lines = Mark(data_ax, "residual", "residuals")
        user_line = Mark(data_ax, "yours", "your line")
        handle, best_line = Mark(data_ax, "handle"), Mark(data_ax, "best", "best line")
        caption = add_caption(axes[-1])
    redraw_curve = None if simple else _create_loss_curve(explorer, y, state, axes[1])

    def redraw(stats: MeanStatistics) -> str:
        residual_lines.set_segments(xs, state.level, xs, ys)
        user_line.through(xlim, [state.level] * 2)
        handle.through(x.interpolate(0.5), state.level)
        best_line.through(xlim, [stats.best_level] * 2).set_visible(state.reveal)
        caption.set_text(f"Mean {state.loss} error: {format_number(stats.error)}")
        if redraw_curve:
            redraw_curve(stats)
        return format_description(y, state, stats) + sample_note

    return redraw


def mean(model: Model, x: str | None = None, simple: bool = False) -> Explorer:
    """Find the one number that best predicts the response. `x` names a column to plot against.

    `simple=True` leaves out the loss curve and the choice of loss.
    """
    y, state = require_model(model, "explore.mean").frame.y, State()
    x_column = get_x_column(model.frame, x)
    if x is None and model.frame.x is None:
        x_column = replace(x_column, name=x_column.name.capitalize())
    title = "and its mean squared error" if simple else "beside its loss at every height"
    explorer = Explorer(f"A flat line through the data, {title}.", state=state)
    optima = [compute_best_level(y, loss) for loss in ([state.loss] if simple else MINIMIZERS)]
    start = y.interpolate(0.8)
    level = explorer.slider_along("level", "Your line", y, start, optima, pad_limits(y))
    if not simple:
        explorer.choice("loss", "Loss", list(MINIMIZERS))
    explorer.switch("reveal", "Show the best line")
    redraw = create_artists(explorer, x_column, y, state, simple)

    def start_drag(ax: Axes, *_: float) -> DragHandler:
        def on_drag(pointer_x: float, pointer_y: float) -> None:
            level.value = pointer_y if ax is explorer.figure.axes[0] else pointer_x

        return on_drag

    hint = "Drag the line or the diamond, or select the picture and use the arrow keys."
    return explorer.start(
        lambda: redraw(compute_statistics(y, state)),
        hint,
        start_drag,
        arrows=(level, level),
        touch_hint="Drag the line or the diamond.",
    )


def _create_loss_curve(
    explorer: Explorer, y: Column, state: State, ax: Axes
) -> Callable[[MeanStatistics], None]:
    best_levels = [compute_best_level(y, loss) for loss in MINIMIZERS]
    grid = np.union1d(y.interpolate(np.linspace(-0.05, 1.05, 120)), best_levels)
    errors = {
        loss: [compute_mean_error(y.values, level, loss) for level in grid] for loss in MINIMIZERS
    }
    fix_axes(ax, "Height of the line", "Loss", pad_limits(y, 0.08), (0, 1.05))
    ax.set_yticks([0])
    with explorer.moving():
        curve, handle, minimum = Mark(ax, "ink"), Mark(ax, "handle"), Mark(ax, "best point")

    def redraw(stats: MeanStatistics) -> None:
        max_error = np.max(errors[state.loss])
        curve.through(grid, np.divide(errors[state.loss], max_error))
        handle.through(state.level, stats.error / max_error)
        minimum.through(stats.best_level, stats.min_error / max_error).set_visible(state.reveal)

    return redraw
