"""A movable line, with its SSE and the two normal equations."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from slrlab.formatting import format_equation, format_number, get_significant_digits
from slrlab.inputs.columns import Column
from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.plot.figures import limit_tick_count
from slrlab.plot.marks import Mark, Squares, add_caption, add_points, offset_from_axes

from .core.axis_limits import fix_axes, pad_limits, sample_rows
from .core.explorer import DragHandler, Redraw
from .core.refitting import get_line_columns, to_line_model
from .core.wording import format_slope_note, get_slope_unit, get_view
from .hosts.explorer import Explorer

CLOSE_RATIO, MATCHED_RATIO = 1.05, 1.005  # of the line's SSE to the minimum
HANDLE_POSITIONS = np.array([0.1, 0.9])  # as fractions of the range of x
MAX_FIXED_NOTATION = 1e8
PIVOT_MARKER, PIVOT_HEIGHT = [(0, 0), (-0.6, -1), (0.6, -1), (0, 0)], 0.64


@dataclass(frozen=True)
class View:
    title: str
    layout: str = "A"  # A has the data, and the contours come before the balances
    has_contours: bool = False
    has_balances: bool = False


SIMPLE_VIEW = View("and its score")
VIEWS = {
    "all": View("its loss, and two balances", "AB;AC", has_contours=True, has_balances=True),
    "squares": View("and its squared residuals"),
    "contours": View("beside the contours of its SSE", "AB", has_contours=True),
    "balances": View("beside two balances", "AB", has_balances=True),
}


@dataclass
class State:
    """Height at x̄ and slope affect the SSE independently; intercept and slope would not."""

    height: float = 0
    slope: float = 0
    show: str = "neither"
    reveal: bool = False
    min_sse: float = math.inf  # since the last reset


@dataclass(frozen=True)
class LineStatistics:
    intercept: float
    sse: float
    sum_e: float
    sum_xe: float


def compute_statistics(model: Model, state: State) -> LineStatistics:
    """Use the least-squares residuals, whose two sums are 0, plus the difference of the lines."""
    height_error, slope_error = model.y_bar - state.height, model.slope - state.slope
    return LineStatistics(
        intercept=state.height - state.slope * model.x_bar,
        sse=model.sse + model.n * height_error**2 + model.sxx * slope_error**2,
        sum_e=model.n * height_error,
        sum_xe=model.n * height_error * model.x_bar + model.sxx * slope_error,
    )


def evaluate_line(model: Model, state: State, x: Array) -> Array:
    return state.height + state.slope * (x - model.x_bar)


def get_equation_digits(model: Model) -> int:
    x = model.frame.get_single_term()
    return get_significant_digits(x.magnitude, x.span)


def format_description(model: Model, state: State, stats: LineStatistics, view: View) -> str:
    x, digits = model.frame.get_single_term(), get_equation_digits(model)
    equation = format_equation([stats.intercept, state.slope], ["", x.name], digits)
    text = f"Your line, ŷ = {equation}, has SSE {format_number(stats.sse)}; "
    text += f"your best so far is {format_number(state.min_sse)}."
    if view.has_balances:
        text += f" Σe = {_format_sum(stats.sum_e)} and Σxe = {_format_sum(stats.sum_xe)}."
    if state.reveal:
        equation = format_equation([model.intercept, model.slope], ["", x.name], digits)
        text += f" The best line, ŷ = {equation}, has SSE {format_number(model.sse)}."
    return text + format_slope_note(model)


def format_simple_description(sse: float, min_sse: float) -> str:
    text = f"Your score is {format_number(sse)}, and the computer's is {format_number(min_sse)}."
    if sse <= MATCHED_RATIO * min_sse:
        return f"{text} You have matched the computer, to within half a percent. No line beats it."
    if sse <= CLOSE_RATIO * min_sse:
        return f"{text} You are close. Try small moves now."
    return f"{text} Lower is better."


def create_artists(
    explorer: Explorer, model: Model, state: State, view: View
) -> Redraw[LineStatistics]:
    (x, y), simple = get_line_columns(model), view is SIMPLE_VIEW
    rows, sample_note = sample_rows(x.values, y.values)
    xs, ys = x.values[rows], y.values[rows]
    xlim, handle_x = pad_limits(x), x.interpolate(HANDLE_POSITIONS)
    ratios = {"width_ratios": [5, 3], "height_ratios": [3, 1] if ";" in view.layout else None}
    ax, *side_axes = explorer.panels(view.layout, **({} if view.layout == "A" else ratios))
    fix_axes(ax, x, y, ylim=pad_limits(y, 0.1))
    add_points(ax, len(rows)).through(xs, ys)
    side_redraws = []
    if view.has_contours:
        side_redraws.append(_create_contours(explorer, model, state, side_axes[0]))
    if view.has_balances:
        side_redraws.append(_create_balances(explorer, model, side_axes[-1], not view.has_contours))
    with explorer.moving():
        user_line, handles = Mark(ax, "yours", "your line"), Mark(ax, "handle")
        residual_lines = Mark(ax, "residual", "residuals" if "show" in explorer.inputs else "")
        squares = Squares(ax)
        best_line = Mark(ax, "best", "the computer's line" if simple else "best line")
        caption = add_caption(ax)
    best_line.through(xlim, model.y_bar + model.slope * (xlim - model.x_bar))

    def redraw(stats: LineStatistics) -> str:
        y_hat = evaluate_line(model, state, xs)
        residual_lines.set_segments(xs, y_hat, xs, ys).set_visible(state.show == "residuals")
        squares.set_sides(xs, y_hat, ys).set_visible(state.show == "squares")
        user_line.through(xlim, evaluate_line(model, state, xlim))
        handles.through(handle_x, evaluate_line(model, state, handle_x))
        best_line.set_visible(state.reveal)
        score = f"{'Score' if simple else 'SSE'} {format_number(stats.sse)}"
        caption.set_text(f"{score} (your best so far: {format_number(state.min_sse)})")
        if simple:
            return format_simple_description(stats.sse, model.sse) + sample_note
        for redraw_side in side_redraws:
            redraw_side(stats)
        return format_description(model, state, stats, view) + sample_note

    return redraw


def line(model: Model, x: str | None = None, simple: bool = False, view: str = "all") -> Explorer:
    """Search for the least-squares line. For a null model, `x` names the explanatory column.

    `simple=True` shows only the points, the line and its score. `view="squares"` shows the squared
    residuals and their sum, to which "contours" or "balances" adds that one panel.
    """
    if simple and view != "all":
        raise ValueError(f"Use either simple=True or view={view!r}, not both.")
    parts = SIMPLE_VIEW if simple else get_view(VIEWS, view)
    model = to_line_model(model, "explore.line", x)
    (predictor, y), state = get_line_columns(model), State(show="neither" if simple else "squares")
    explorer = Explorer(f"Your line through the data, {parts.title}.", height=4.8, state=state)
    offset = y.interpolate(0.25) - y.interpolate(0)
    start = model.y_bar + (offset if model.y_bar < y.interpolate(0.5) else -offset)
    label = "Height" if simple else "Height at x̄"
    height = explorer.slider_along("height", label, y, start, [model.y_bar], pad_limits(y))
    label, slopes = f"Slope{get_slope_unit(model)}", _get_slope_range(model)
    format_slope = partial(format_number, digits=get_equation_digits(model))
    slope = explorer.slider_along("slope", label, slopes, 0, [model.slope], show=format_slope)
    if parts is VIEWS["all"]:
        explorer.choice("show", "Show", ["residuals", "squares", "neither"])
    explorer.switch("reveal", "Show the computer's line" if simple else "Show the best line")
    redraw = create_artists(explorer, model, state, parts)

    def update() -> str:
        stats = compute_statistics(model, state)
        state.min_sse = min(state.min_sse, stats.sse)
        return redraw(stats)

    def start_drag(ax: Axes, x0: float, y0: float) -> DragHandler | None:
        handle_x = predictor.interpolate(HANDLE_POSITIONS)
        handle_y = evaluate_line(model, state, handle_x)
        # A drag in an outer third moves one handle, and a drag in the middle third moves both.
        is_dragged = [x0 < predictor.interpolate(2 / 3), x0 > predictor.interpolate(1 / 3)]

        def drag_line(_: float, pointer_y: float) -> None:
            left, right = handle_y + np.where(is_dragged, pointer_y - y0, 0)
            slope.value = (right - left) / (handle_x[1] - handle_x[0])
            height.value = (left + right) / 2 + slope.value * (model.x_bar - handle_x.mean())

        def drag_on_contours(new_slope: float, new_height: float) -> None:
            slope.value, height.value = new_slope, new_height

        handlers = drag_line, drag_on_contours if parts.has_contours else None, None
        return handlers[explorer.figure.axes.index(ax)]

    touch_hint = "Drag the line by an end or by its middle"
    touch_hint += ", or drag the diamond on the contours." if parts.has_contours else "."
    hint = (
        f"{touch_hint} On the picture, ↑ ↓ lift the line and ← → tilt it; Shift takes bigger steps."
    )
    return explorer.start(update, hint, start_drag, (slope, height), touch_hint=touch_hint)


def _get_slope_range(model: Model) -> Column:
    x, y = get_line_columns(model)
    max_slope = 1.5 * max((y.interpolate(1) - y.interpolate(0)) / x.span, abs(model.slope))
    return Column(f"Slope{get_slope_unit(model)}", np.array([-max_slope, max_slope]))


def _format_sum(value: float) -> str:
    return format_number(value, 3) if abs(value) < MAX_FIXED_NOTATION else f"{value:.2e}"


def _create_contours(
    explorer: Explorer, model: Model, state: State, ax: Axes
) -> Callable[[LineStatistics], None]:
    y = model.frame.y
    fix_axes(ax, _get_slope_range(model), "Height at x̄", ylim=pad_limits(y, 0.1))
    limit_tick_count(ax.xaxis, 3)
    add_caption(ax, "Contours of SSE")
    # SSE = minimum SSE + n(height − ȳ)² + Sxx(slope − best slope)², so its contours are ellipses.
    angles = np.append(np.linspace(0, 2 * np.pi, 60), np.nan)
    radii = np.arange(1, 9)[:, None] * (y.interpolate(1) - y.interpolate(0)) / 10
    slopes = model.slope + radii * np.cos(angles) * math.sqrt(model.n / model.sxx)
    heights = model.y_bar + radii * np.sin(angles)
    Mark(ax, "guide").through(slopes.ravel(), heights.ravel())
    with explorer.moving():
        handle, minimum = Mark(ax, "handle"), Mark(ax, "best point")

    def redraw(_: LineStatistics) -> None:
        handle.through(state.slope, state.height)
        minimum.through(model.slope, model.y_bar).set_visible(state.reveal)

    return redraw


def _create_balances(
    explorer: Explorer, model: Model, ax: Axes, is_stacked: bool
) -> Callable[[LineStatistics], None]:
    """Each balance is 0.36 wide and 1 high, with the middle of its base at (x, y)."""
    y_span = model.frame.y.interpolate(1) - model.frame.y.interpolate(0)
    xs, ys = np.array([[0.5, 0.5], [1.3, 0]] if is_stacked else [[0.2, 0.73], [0, 0]])
    ax.set(xlim=(0.25, 0.75) if is_stacked else (0, 1), ylim=(0, ys[0] + 1))
    ax.set_axis_off()
    pivots = Mark(ax, "ink", marker=PIVOT_MARKER, markersize=24, linestyle="")
    pivots.through(xs, ys + PIVOT_HEIGHT)
    with explorer.moving():
        beams = [Mark(ax, "residual", linewidth=4, alpha=1) for _ in xs]
        size, lift = (12, 0.15) if is_stacked else (10, 0.3)
        style: dict[str, Any] = {"ha": "center", "va": "top", "fontsize": size}
        style["transform"] = offset_from_axes(ax, 0, -11)  # clears the pivot, however low the panel
        positions = ax.transLimits.transform(np.column_stack([xs, ys + lift]))
        captions = [add_caption(ax, "", x, y, **style) for x, y in positions]

    def redraw_balance(index: int, name: str, total: float, scale: float) -> None:
        tilt = math.sqrt(8 * abs(total) / scale)  # the root keeps a small imbalance visible
        dy = math.copysign(0.32 * tilt / (1 + tilt), total)
        x, y = xs[index], ys[index] + PIVOT_HEIGHT
        beams[index].through([x - 0.18, x + 0.18], [y + dy, y - dy])
        captions[index].set_text(f"{name} = {_format_sum(total)}")

    def redraw(stats: LineStatistics) -> None:
        redraw_balance(0, "Σe", stats.sum_e, model.n * y_span)
        redraw_balance(1, "Σxe", stats.sum_xe, math.sqrt(model.n * model.sxx) * y_span)

    return redraw
