"""A fit to the early rows, and a guess at the held-out later ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from slrlab.formatting import format_count
from slrlab.inputs.columns import Column
from slrlab.inputs.prediction_data import parse_prediction_data
from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.plot.fit_plots import create_grid
from slrlab.plot.marks import Area, Mark, add_points

from .core.axis_limits import fix_axes, pad_limits, sample_rows
from .core.explorer import Redraw
from .core.refitting import adapt_template, get_xy_columns, require_predictor, try_fit_template
from .core.wording import format_response
from .hosts.explorer import Explorer

TEMPLATES = ["x", "x + x^2", "x + x^2 + x^3"]
MIN_DISTINCT_VALUES = 3


@dataclass
class State:
    from_: float = 0
    to: float = 0
    guess: float = 0
    terms: str = "x"
    has_guessed: bool = False
    revealed: bool = False
    original_units: bool = False


@dataclass(frozen=True)
class ForecastStatistics:
    window: tuple[float, float]
    row_count: int  # in the window
    fit: Model | None  # None if those rows cannot determine the terms
    forecast: Array  # ŷ and its bounds at the largest x, or NaN. These are in the y axis's units
    actual: Array  # y in each row that has the largest x


def compute_band(model: Model, state: State, fit: Model, x: Array) -> Array:
    """Return ŷ and the prediction bounds of `fit` at `x`, as rows, in the units of the y axis."""
    return model.frame.get_response_converter(state.original_units)(fit.band(x, "prediction"))


def compute_statistics(model: Model, state: State) -> ForecastStatistics:
    x, y = get_xy_columns(model)
    low, high = sorted([state.from_, state.to])
    mask = (low <= x.values) & (x.values <= high)
    fit = try_fit_template(state.terms, x.values[mask], y.values[mask])
    target = np.array(x.limits[1:])
    forecast = compute_band(model, state, fit, target)[:, 0] if fit else np.full(3, np.nan)
    actual = get_xy_columns(model, state.original_units)[1].values[x.values == target]
    return ForecastStatistics((low, high), int(mask.sum()), fit, forecast, actual)


def format_description(model: Model, state: State, stats: ForecastStatistics) -> str:
    x, y = get_xy_columns(model, state.original_units)
    low, high, target = map(x.format_exact, (*stats.window, x.limits[1]))
    window = f"{format_count(stats.row_count, 'row')} from {low} to {high}"
    text = f"The {window} cannot determine y ~ {state.terms}. Widen the window."
    if stats.fit:
        y_hat, lower, upper = stats.forecast
        forecast = f"At {x.name} = {target} it predicts "
        forecast += format_response(model, y_hat, state.original_units)
        text = f"Fitted to {window}, y ~ {state.terms} " + (
            f"has R² = {stats.fit.r_squared:.3f}. {forecast}, with a 95% interval of "
            f"{y.format_value(lower)} to {y.format_value(upper)}."
            if stats.fit.sse
            else f"misses no point. {forecast}, with no scatter to give an interval."
        )
    guess, actual = y.format_exact(state.guess), stats.actual
    if state.revealed:
        subject = "it" if len(actual) == 1 else f"the mean of the {len(actual):,} rows there"
        outcome = format_response(model, actual.mean(), state.original_units)
        return f"{text} You guessed {guess}, and {subject} was {outcome}."
    if state.has_guessed:
        return f"{text} You guess {guess}. Press Reveal when you are sure."
    return f"{text} Move the diamond to your own guess."


def create_artists(
    explorer: Explorer, model: Model, state: State, cutoff: float, ylim: Array
) -> Redraw[ForecastStatistics]:
    x, y = get_xy_columns(model, state.original_units)
    rows, sample_note = sample_rows(x.values, y.values)
    xs, ys, grid, target = x.values[rows], y.values[rows], create_grid(x), x.limits[1]

    (ax,) = explorer.panels("A")
    bottom, top = pad_limits(y.with_values(ylim), 0.03)
    fix_axes(ax, x, y, pad_limits(x, 0.03), (bottom, top))
    held_out_area = Area(ax, "beyond", "held back", transform=ax.get_xaxis_transform())
    held_out_area.set_rectangles(cutoff, 0, ax.get_xlim()[1], 1)
    add_points(ax, len(rows), "unused data").through(xs[xs <= cutoff], ys[xs <= cutoff])
    Mark(ax, "guide").set_segments(target, ylim[0], target, ylim[1])
    with explorer.moving():
        window_points = add_points(ax, len(rows))
        held_out_points = add_points(ax, len(rows), "true data", "what happened")
        curve, band = Mark(ax, "best", "fit"), Area(ax, "prediction", "95% prediction band")
        handle = Mark(ax, "handle", "your guess")

    def redraw(stats: ForecastStatistics) -> str:
        mask = (stats.window[0] <= xs) & (xs <= stats.window[1])
        window_points.through(xs[mask], ys[mask])
        held_out_points.through(xs[xs > cutoff], ys[xs > cutoff]).set_visible(state.revealed)
        handle.through(target, state.guess).set_picker(not state.revealed)
        curve.set_visible(stats.fit is not None)
        band.set_visible(stats.fit is not None and stats.fit.sse > 0)
        if stats.fit:
            y_hat, lower, upper = compute_band(model, state, stats.fit, grid)
            curve.through(grid, y_hat)
            band.set_band(grid, lower, upper)
        text = format_description(model, state, stats)
        if stats.fit and not bottom <= stats.forecast[0] <= top:
            text += (
                f" The prediction is {'above' if stats.forecast[0] > top else 'below'} the plot."
            )
        return text + sample_note

    return redraw


def extrapolation(model: Model, until: Any = None, original_units: bool = False) -> Explorer:
    """Hold back the rows with x above `until` (by default, halfway) and try to predict the last.

    `original_units=True` undoes the model's logarithms.
    """
    require_predictor(model, "explore.extrapolation").require_equal_spread("explore.extrapolation")
    x, y = get_xy_columns(model, original_units)
    cutoff, state = _resolve_cutoff(model, x, until), State(original_units=original_units)
    early_x, early_y = x.values[x.values <= cutoff], y.values[x.values <= cutoff]
    slider_values = np.quantile(np.unique(early_x), np.linspace(0, 1, 200), method="nearest")
    templates = [model.formula.template, *(adapt_template(terms, model) for terms in TEMPLATES)]
    ylim = _compute_ylim(model, state, cutoff, templates)

    title = "A fit to the early data, carried on across data that is held back."
    explorer = Explorer(title, state=state)
    explorer.slider("from_", "Fit from", slider_values, slider_values[0], x.format_exact, column=x)
    explorer.slider("to", "Fit to", slider_values, slider_values[-1], x.format_exact, column=x)
    guess = explorer.slider_along("guess", "Your guess", y, float(np.median(early_y)), ends=ylim)
    explorer.choice("terms", "Terms", templates)
    reveal = explorer.button("reveal", "Reveal", lambda: setattr(state, "revealed", True))
    redraw, initial_guess = create_artists(explorer, model, state, cutoff, ylim), state.guess

    def update() -> str:
        state.has_guessed = state.has_guessed or state.guess != initial_guess
        guess.disabled, reveal.disabled = state.revealed, state.revealed or not state.has_guessed
        return redraw(compute_statistics(model, state))

    def on_drag(_: float, pointer_y: float) -> None:
        guess.value = pointer_y

    hint = "Drag the diamond, or select the picture and use ↑ ↓; Shift takes bigger steps."
    return explorer.start(
        update,
        hint,
        lambda *_: None if state.revealed else on_drag,
        arrows=(None, guess),
        touch_hint="Drag the diamond, or tap where it should go.",
    )


def _resolve_cutoff(model: Model, x: Column, until: Any) -> float:
    """Return the largest x that may be fitted."""
    values = np.unique(x.values)
    if len(values) < MIN_DISTINCT_VALUES:
        raise ValueError(
            f"explore.extrapolation needs at least {MIN_DISTINCT_VALUES} distinct values of "
            f"{x.name}, two to fit and one to hold back, and this data has {len(values)}."
        )
    if until is None:
        return float(max(values[values <= x.interpolate(0.5)][-1], values[1]))
    cutoff = float(parse_prediction_data(until, model.frame)[0].values[0])
    if not values[1] <= cutoff < values[-1]:
        low, high = map(x.format_exact, values[[1, -1]])
        raise ValueError(
            f"until must be at least {low} and below {high}, so that there are rows to fit and "
            f"rows to hold back; got {until!r}."
        )
    return cutoff


def _compute_ylim(model: Model, state: State, cutoff: float, templates: list[str]) -> Array:
    """Return y limits for the early rows, the first template's fit, and the other fits if near.

    The margin doubles symmetrically until all rows fit, so the limits do not reveal the answer.
    """
    x, y = get_xy_columns(model, state.original_units)
    is_early, convert = x.values <= cutoff, model.frame.get_response_converter(state.original_units)
    (low, high), margin, known_values = pad_limits(y, 1), 0.3, [y.values[is_early]]
    for terms in templates:
        if fit := try_fit_template(terms, x.values[is_early], model.frame.y.values[is_early]):
            curve = convert(fit.predict_mean(create_grid(x)))
            curve = curve[np.isfinite(curve)]
            if terms == templates[0] or ((low < curve) & (curve < high)).all():
                known_values.append(curve)
    known_y = y.with_values(np.concatenate(known_values))
    while (ylim := pad_limits(known_y, margin))[0] > y.limits[0] or ylim[1] < y.limits[1]:
        margin *= 2
    is_positive = state.original_units and model.formula.response.log_base
    return np.maximum(ylim, 0) if is_positive else ylim
