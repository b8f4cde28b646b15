"""The residual plot for each combination of true model, error pattern and fitted terms."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from slrlab.formatting import format_number, format_trimmed
from slrlab.inputs.arguments import Seed, create_random_state
from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.model_validation import require_nonzero_residuals
from slrlab.plot.axis_labels import get_axis_label
from slrlab.plot.diagnostic_plots import draw_zero_line
from slrlab.plot.figures import wrap_text
from slrlab.plot.fit_plots import create_grid
from slrlab.plot.marks import Mark, add_caption, add_points, offset_from_axes

from .core import refitting
from .core.axis_limits import fix_axes, pad_limits, sample_rows
from .core.dynamic_ticks import CHARACTER_WIDTH, DynamicTicks
from .core.error_distributions import ERROR_OPTIONS, simulate_errors
from .core.explorer import Redraw
from .core.refitting import adapt_template, fit_template, get_xy_columns, round_sigma
from .hosts.explorer import Explorer

REAL_DATA = "your data"
TEMPLATES = {
    "straight": "x",
    "quadratic": "x + x^2",
    "cubic": "x + x^2 + x^3",
    "logarithm": "x + log(x)",
    "wave": "x + sin(x)",
}
MIN_LOG_RATIO = 2  # of the largest x to the smallest, for log(x) to be visibly curved
MIN_WAVE_SPAN, MAX_WAVE_SPAN = 4, 40  # of x, for sin(x) to show distinct cycles
NOISE_SCALES = np.arange(1, 31) / 20
CURVATURE_SCALE = 1.5  # the spread of a true model about its best line, as a multiple of σ̂
RESIDUAL_MARGIN = 1.06


@dataclass
class State:
    seed: int
    truth: str = REAL_DATA
    terms: str = "x"
    against: str = "x"
    errors: str = "even"
    noise: float = 1  # as a multiple of the model's σ̂
    sample_index: int = 0


@lru_cache(maxsize=1)
def create_true_models(model: Model) -> dict[str, Model]:
    """Return exact fits to the data's line plus each applicable nonlinear term, scaled to σ̂."""
    (x, y), linear_template = get_xy_columns(model), adapt_template("x", model)
    trend = fit_template(linear_template, x.values, y.values)
    axis_x = trend.frame.get_single_term()  # log(x) on a log axis
    unit_x = (axis_x.values - axis_x.values.mean()) / axis_x.span
    nonlinear_terms = {"quadratic": unit_x**2, "cubic": unit_x**3}
    if 0 < MIN_LOG_RATIO * axis_x.limits[0] < axis_x.limits[1]:
        nonlinear_terms["logarithm"] = np.log(axis_x.values)
    if MIN_WAVE_SPAN < axis_x.span < MAX_WAVE_SPAN:
        nonlinear_terms["wave"] = np.sin(axis_x.values)
    true_models = {"straight": trend}
    for name, term in nonlinear_terms.items():
        if (line := fit_template(linear_template, x.values, term)).sse:
            curvature = line.residuals * CURVATURE_SCALE * model.sigma / line.sigma
            signal = (trend.fitted + curvature).to_numpy()
            template = adapt_template(TEMPLATES[name], model)
            if true_model := refitting.try_fit_template(template, x.values, signal):
                true_models[name] = true_model
    return true_models


@lru_cache(maxsize=1)
def draw_unit_errors(model: Model, pattern: str, seed: int, sample_index: int) -> Array:
    axis_x = create_true_models(model)["straight"].frame.get_single_term().values
    return simulate_errors(pattern, axis_x, 1, create_random_state(seed, sample_index))[0]


def compute_statistics(model: Model, state: State) -> Model:
    """Fit the selected terms to the real data, or to a sample from the selected true model."""
    x, y = get_xy_columns(model)
    if state.truth == REAL_DATA:
        return fit_template(state.terms, x.values, y.values)
    signal = create_true_models(model)[state.truth].fitted.to_numpy()
    errors = draw_unit_errors(model, state.errors, state.seed, state.sample_index)
    return fit_template(state.terms, x.values, signal + state.noise * round_sigma(model) * errors)


def compute_max_residual(model: Model, state: State, fit: Model) -> float:
    """Return the largest absolute residual at any noise, so that its slider never rescales."""
    if state.truth == REAL_DATA:
        return float(fit.residuals.abs().max())
    signal = create_true_models(model)[state.truth].fitted.to_numpy()
    errors = draw_unit_errors(model, state.errors, state.seed, state.sample_index)
    # Each residual is linear in the noise, so its extremes are at the ends of the slider.
    samples = (signal + scale * round_sigma(model) * errors for scale in NOISE_SCALES[[0, -1]])
    return max(float(np.abs(fit.compute_residuals(y)).max()) for y in samples)


def format_description(state: State, fit: Model, simple: bool, data_name: str) -> str:
    if simple:
        sse = format_number(fit.sse)
        return f"Fitting y ~ {state.terms} to {data_name} leaves residuals with an SSE of {sse}."
    errors = "of equal spread" if state.errors == "even" else f"that are {state.errors}"
    simulation = f"a {state.truth} truth, with errors {errors},"
    source = data_name if state.truth == REAL_DATA else simulation
    text = f"Fitting y ~ {state.terms} to {source} gives R² = {fit.r_squared:.3f} "
    return f"{text}and a residual standard error of {format_number(fit.sigma, 3)}."


def create_artists(
    explorer: Explorer, model: Model, state: State, simple: bool, data_name: str
) -> Redraw[Model]:
    x, y = get_xy_columns(model)
    rows, sample_note = sample_rows(x.values, y.values)
    xs, grid = x.values[rows], create_grid(x)
    true_models = {} if simple else create_true_models(model)
    true_y = {name: fit.predict_mean(grid) for name, fit in true_models.items()}
    bands = [curve + k * model.sigma for curve in true_y.values() for k in (-3, 3)]

    ax, residual_ax = explorer.panels("AB")
    fix_axes(ax, x, y, ylim=pad_limits(y.with_values(np.concatenate([y.limits, *bands]))))
    with explorer.moving():
        points, title = add_points(ax, len(rows)), add_caption(ax)
        fitted_curve = Mark(ax, "best", "fitted model")
        true_curve = Mark(ax, "truth", "" if simple else "truth")
    redraw_residuals = _create_residual_plot(explorer, model, state, rows, residual_ax, ax)

    def redraw(fit: Model) -> str:
        points.through(xs, fit.frame.y.values[rows])
        fitted_curve.through(grid, fit.predict_mean(grid))
        true_curve.through(grid, true_y.get(state.truth, grid)).set_visible(state.truth in true_y)
        title.set_text(f"y ~ {state.terms}")
        redraw_residuals(fit)
        return format_description(state, fit, simple, data_name) + sample_note

    return redraw


def residuals(model: Model | None = None, seed: Seed = 1, simple: bool = False) -> Explorer:
    """Learn to read a residual plot. With a model, it starts from that model's own residuals.

    `simple=True` has only the choice of terms. With no model, its data is curved.
    """
    fit = _simulate_model(curvature=0.3 if simple else 0) if model is None else model
    refitting.require_predictor(fit, "explore.residuals")
    sigma = round_sigma(require_nonzero_residuals(fit, "explore.residuals"))
    state, names = State(refitting.resolve_seed(seed)), list(create_true_models(fit))
    templates = [fit.formula.template, *(adapt_template(TEMPLATES[name], fit) for name in names)]

    def draw_new_sample() -> None:
        state.sample_index += 1

    explorer = Explorer("A fitted model, beside its residual plot.", state=state)
    simulation_controls: list[Any] = []
    if not simple:
        explorer.choice("truth", "Truth", names if model is None else [REAL_DATA, *names])
    explorer.choice("terms", "Terms fitted", templates)
    if not simple:
        explorer.choice("against", "Residuals against", ["x", "fitted values"])
        simulation_controls = [
            explorer.choice("errors", "Errors", ERROR_OPTIONS),
            explorer.slider(
                "noise", "Noise", NOISE_SCALES, 1, lambda k: format_trimmed(k * sigma, 7)
            ),
            explorer.button("new_sample", "New sample", draw_new_sample),
        ]
    data_name = "simulated data" if model is None else REAL_DATA
    redraw = create_artists(explorer, fit, state, simple, data_name)

    def update() -> str:
        for control in simulation_controls:
            control.disabled = state.truth == REAL_DATA
        return redraw(compute_statistics(fit, state))

    return explorer.start(update)


def _create_residual_plot(
    explorer: Explorer, model: Model, state: State, rows: NDArray[np.intp], ax: Axes, data_ax: Axes
) -> Callable[[Model], None]:
    """Plot on constant limits, with ticks that follow the dropdowns. `data_ax` has the x ticks."""
    x = get_xy_columns(model)[0]
    xs, to_fraction = x.values[rows], data_ax.transScale + data_ax.transLimits

    def normalize_x(values: Array) -> Array:
        return to_fraction.transform(np.column_stack([values, np.zeros(len(values))]))[:, 0]

    tick_values = data_ax.get_xticks()
    tick_texts = np.array(data_ax.xaxis.get_major_formatter().format_ticks(list(tick_values)))
    x_positions, tick_positions = normalize_x(xs), normalize_x(tick_values)
    is_shown = (tick_positions >= 0) & (tick_positions <= 1)
    x_label = wrap_text(get_axis_label(x.name), 48, 1)
    label_length = max(len(_format_tick(-_round_down(k * model.sigma))) for k in (0.3, 10))

    fix_axes(ax, " ", "Residual", (0, 1), (-RESIDUAL_MARGIN, RESIDUAL_MARGIN))
    ax.yaxis.labelpad = CHARACTER_WIDTH * (label_length + 1.5)
    draw_zero_line(ax)
    with explorer.moving():
        points = add_points(ax, len(rows))
        axis_label = add_caption(
            ax, "", 0.5, 0, ha="center", va="top", transform=offset_from_axes(ax, 0, -22)
        )
        x_ticks, y_ticks = DynamicTicks(ax, "x", int(is_shown.sum())), DynamicTicks(ax, "y", 3)
    x_ticks.set_ticks(tick_positions[is_shown].tolist(), tick_texts[is_shown].tolist())
    limits: dict[object, float] = {}

    def redraw(fit: Model) -> None:
        key = state.truth, state.terms, state.errors, state.sample_index
        if key not in limits:
            limits[key] = compute_max_residual(model, state, fit) or model.sigma
        ticks = [k * _round_down(limits[key]) for k in (-1, 0, 1)]
        y_ticks.set_ticks([tick / limits[key] for tick in ticks], list(map(_format_tick, ticks)))
        positions, is_against_x = x_positions, state.against == "x"
        if not is_against_x:
            y_hat = fit.predict_mean(xs)
            positions = 0.05 + 0.9 * (y_hat - y_hat.min()) / (np.ptp(y_hat) or 1)
        points.through(positions, fit.residuals.to_numpy()[rows] / limits[key])
        x_ticks.set_visible(is_against_x)
        axis_label.set_text(x_label if is_against_x else "Fitted values, smallest to largest")

    return redraw


def _round_down(value: float) -> float:
    """Round the positive `value` down to one significant digit."""
    unit = 10.0 ** math.floor(math.log10(value))
    return max(value // unit, 1) * unit


def _format_tick(value: float) -> str:
    return format_trimmed(value, 1).replace("-", "−")


def _simulate_model(curvature: float) -> Model:
    x, errors = np.linspace(0.5, 10, 120), create_random_state(2).normal(0, 1.5, 120)
    return fit_template("x", x, 0.5 + 1.5 * x + curvature * (x - x.mean()) ** 2 + errors)
