"""The sampling distribution of the slope, and the coverage of its confidence interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from slrlab.batches import get_batch_sizes
from slrlab.distributions import compute_t_critical_value
from slrlab.formatting import format_count, format_number, format_trimmed
from slrlab.inputs.arguments import Seed
from slrlab.least_squares import MAX_LEVERAGE, Array, slope
from slrlab.model import Model
from slrlab.model_validation import require_nonzero_residuals
from slrlab.plot.figures import limit_tick_count
from slrlab.plot.marks import Area, Mark, add_caption, add_points
from slrlab.plot.resampling_plots import prepare_histogram_axes
from slrlab.resampling import center_rows

from .core.axis_limits import fix_axes, pad_limits
from .core.error_distributions import ERROR_OPTIONS, simulate_errors
from .core.explorer import Redraw
from .core.normal_stream import NormalStream
from .core.refitting import (
    get_line_columns,
    is_binary,
    resolve_seed,
    round_sigma,
    simulate_model,
    to_line_model,
)
from .core.slider_values import format_percent
from .core.wording import format_slope_note, get_slope_unit, get_view
from .hosts.explorer import Explorer

SAMPLE_SIZES = [5, 10, 15, 20, 30, 40, 60, 80, 100, 120, 160, 200, 300, 400]
SPREADS, NOISE_SCALES = np.arange(5, 41) / 20, np.arange(2, 21) / 10
MAX_SAMPLES, MAX_REDRAWN_SAMPLES, RECENT_COUNT = 10_000, 1000, 40
MIN_GROUP_SIZE = 2  # a group of one has leverage 1
DEFAULT_SEED = 885  # its first 1,000 samples are typical: 95% cover, and 2 of the last 40 miss


@dataclass(frozen=True)
class View:
    title: str
    width_ratios: tuple[int, ...]
    has_slopes: bool = True
    has_intervals: bool = True


VIEWS = {
    "all": View("Lines from many samples, their slopes, and their 95% intervals.", (4, 3, 3)),
    "slopes": View("Lines from many samples, and their slopes.", (1, 1), has_intervals=False),
    "intervals": View(
        "The latest sample, and the 95% intervals of many.", (1, 1), has_slopes=False
    ),
}


@dataclass
class State:
    seed: int
    n: int = 30
    noise: float = 1  # as a multiple of the model's σ̂
    spread: float = 1  # as a multiple of the data's standard deviation in x
    errors: str = "even"
    robust: bool = False
    count: int = 1
    sample_key: tuple[int, str] = (0, "")  # the n and the errors of the existing samples


@dataclass(frozen=True)
class SamplingStatistics:
    """An entry for each sample, except that `x` and `y` are the latest sample's points."""

    heights: Array  # at x̄
    slopes: Array
    margins: Array
    covers: NDArray[np.bool_]
    x: Array
    y: Array


@lru_cache(maxsize=1)
def _sort_deviations(model: Model) -> Array:
    return np.sort(model.frame.get_single_term().values - model.x_bar)


@lru_cache(maxsize=1)
def _has_two_groups(model: Model) -> bool:
    return is_binary(model.frame.get_single_term())


def get_robust_type(model: Model) -> str:
    return model.cov_type or "HC3"


def create_design(model: Model, n: int) -> Array:
    """Return `n` quantiles of x − x̄, scaled to the data's variance, so Sxx is proportional to n.

    Two groups keep their values of x, in about the data's proportions.
    """
    x = _sort_deviations(model)
    if _has_two_groups(model):
        second_count = np.clip(round(n * model.x_bar), MIN_GROUP_SIZE, n - MIN_GROUP_SIZE)
        return np.repeat(x[[0, -1]], [n - second_count, second_count])
    quantiles = x[((np.arange(n) + 0.5) / n * len(x)).astype(int)]
    if quantiles[0] == quantiles[-1]:  # nearly every x is the same
        quantiles[[0, -1]] = x[[0, -1]]
    return center_rows(quantiles) * math.sqrt(model.sxx / model.n) / quantiles.std()


def compute_variance_weights(x: Array, cov_type: str | None) -> Array:
    """Return w such that Σwe² estimates the variance of the slope. `x` is centred."""
    n, sxx = len(x), x @ x
    if cov_type is None:
        return np.full(n, 1 / (n - 2) / sxx)
    hat = 1 / n + x**2 / sxx
    hat[hat > MAX_LEVERAGE] = np.nan
    return (x / sxx) ** 2 * (n / (n - 2) if cov_type == "HC1" else 1 / (1 - hat) ** 2)


@lru_cache(maxsize=1)
def fit_unit_errors(
    model: Model, n: int, pattern: str, count: int, seed: int, cov_type: str | None
) -> tuple[Array, ...]:
    """Fit lines to errors alone, with σ = 1. Noise and spread only rescale the results."""
    design, rng, batches = create_design(model, n), NormalStream(seed), []
    x = center_rows(design)
    weights = compute_variance_weights(x, cov_type)
    for reps in get_batch_sizes(count, n):
        y = simulate_errors(pattern, x, reps, rng)
        means, slopes = y.mean(axis=1), slope(x, y)
        squares = np.multiply.outer(-slopes, x)  # the next steps work in place, for speed
        squares += y
        squares -= means[:, None]
        squares *= squares
        batches.append([means - slopes * design.mean(), slopes, np.sqrt(squares @ weights)])
    return *np.hstack(batches), y[-1]


def compute_statistics(model: Model, state: State) -> SamplingStatistics:
    cov_type = get_robust_type(model) if state.robust else None
    unit_results = fit_unit_errors(model, state.n, state.errors, state.count, state.seed, cov_type)
    sigma = state.noise * round_sigma(model)
    heights, slope_errors, std_errors, last_errors = (sigma * result for result in unit_results)
    x = create_design(model, state.n) * state.spread
    slopes = model.slope + slope_errors / state.spread
    margins = compute_t_critical_value(0.95, state.n - 2) * std_errors / state.spread
    covers = np.abs(slopes - model.slope) <= margins
    y = model.y_bar + model.slope * x + last_errors
    return SamplingStatistics(model.y_bar + heights, slopes, margins, covers, model.x_bar + x, y)


def format_description(model: Model, state: State, stats: SamplingStatistics, view: View) -> str:
    slopes, kind = stats.slopes, "robust " if state.robust else ""
    has_intervals = view.has_intervals and math.isfinite(stats.margins[0])
    if state.count == 1:
        estimate, low, high = (format_number(slopes[0] + k) for k in (0, *stats.margins * [-1, 1]))
        result = f"One sample of {state.n} gave {estimate}"
        result += f", with a {kind}95% interval from {low} to {high}" if has_intervals else ""
    else:
        mean, sd = format_number(slopes.mean()), format_number(slopes.std(ddof=1), 3)
        clauses = [f"the slopes have mean {mean} and standard deviation {sd}"] * view.has_slopes
        if has_intervals:
            clauses.append(f"{stats.covers.mean():.1%} of the {kind}intervals cover the truth")
        summary = ", and ".join(clauses) or "there are no intervals"
        result = f"In {state.count:,} samples of {state.n}, {summary}"
    text = f"The true slope is {format_number(model.slope)}. {result}.{format_slope_note(model)}"
    if view.has_intervals and not has_intervals:
        text += " HC3 is undefined, because one point has leverage 1. Try a larger sample."
    if state.count == MAX_SAMPLES:
        text += " That is the most samples it can hold. To draw more, change the sample size."
    return text


def create_artists(
    explorer: Explorer, model: Model, state: State, view: View
) -> Redraw[SamplingStatistics]:
    (x, y), true_slope, sigma = get_line_columns(model), model.slope, round_sigma(model)
    low, high = true_slope + np.array([-7, 7]) * sigma / math.sqrt(state.n * model.sxx / model.n)
    max_spread = SPREADS[-1] if "spread" in explorer.inputs else 1.25
    offsets = 1.05 * max_spread * (np.array(x.limits) - model.x_bar)
    xlim, true_y = model.x_bar + offsets, model.y_bar + true_slope * offsets
    margin = (3 if "spread" in explorer.inputs else 4.5) * sigma
    ylim = pad_limits(y.with_values(np.add.outer(true_y, [-margin, margin])), 0)

    layout = "ABC"[: len(view.width_ratios)]
    line_ax, *slope_axes = explorer.panels(layout, width_ratios=view.width_ratios)
    fix_axes(line_ax, x, y, xlim, ylim)
    if not (x.is_date or x.categories):
        limit_tick_count(line_ax.xaxis, 4)
    add_caption(line_ax, f"Latest {RECENT_COUNT} lines" if view.has_slopes else "Latest sample")
    with explorer.moving():
        points, recent_lines = add_points(line_ax, 150), Mark(line_ax, "many fits")
        latest_line = Mark(line_ax, "best", "latest fit")
        Mark(line_ax, "truth", "truth").through(xlim, true_y)
        for ax in slope_axes:
            prepare_histogram_axes(ax, f"Estimated slope{get_slope_unit(model)}", low, high)
            limit_tick_count(ax.xaxis, 3)
            Mark(ax, "truth").set_segments(true_slope, 0, true_slope, 1.1)
        side_redraws = [_create_histogram(slope_axes[0])] if view.has_slopes else []
        side_redraws += [_create_intervals(slope_axes[-1])] if view.has_intervals else []
    recent_lines.set_visible(view.has_slopes)

    def redraw(stats: SamplingStatistics) -> str:
        recent = slice(-RECENT_COUNT, None)
        left_y, right_y = stats.heights[recent] + np.outer(offsets, stats.slopes[recent])
        points.through(stats.x, stats.y)
        recent_lines.set_segments(xlim[0], left_y, xlim[1], right_y)
        latest_line.through(xlim, [left_y[-1], right_y[-1]])
        for redraw_side in side_redraws:
            redraw_side(stats)
        text = format_description(model, state, stats, view)
        clipped_count = np.count_nonzero((stats.slopes < low) | (stats.slopes > high))
        if clipped_count and view.has_slopes:
            text += f" Slopes beyond the plot: {clipped_count:,}."
        return text

    return redraw


def sampling(model: Model | None = None, seed: Seed = DEFAULT_SEED, view: str = "all") -> Explorer:
    """Treat the fitted line as the truth, and sample from it repeatedly.

    `view="slopes"` shows only the lines and the histogram of their slopes, and "intervals" only the
    latest sample and the confidence intervals. With two groups, the spread of x is constant.
    """
    parts = get_view(VIEWS, view)
    model = to_line_model(simulate_model(30) if model is None else model, "explore.sampling")
    sigma = round_sigma(require_nonzero_residuals(model, "explore.sampling"))
    state = State(resolve_seed(seed))
    explorer = Explorer(parts.title, state=state)
    data_n = min(max(model.n, SAMPLE_SIZES[0]), SAMPLE_SIZES[-1])
    n = min(data_n, state.n)
    explorer.slider("n", "Sample size", [*SAMPLE_SIZES, 2 * n, 4 * n, data_n], n)
    if parts.has_slopes:
        explorer.slider("noise", "Noise σ", NOISE_SCALES, 1, lambda k: format_trimmed(k * sigma, 7))
        if not _has_two_groups(model):
            explorer.slider("spread", "Spread of x", SPREADS, 1, format_percent)
    if parts.has_intervals:
        explorer.choice("errors", "Errors", ERROR_OPTIONS)
        label = f"Robust intervals ({get_robust_type(model)})"
        explorer.switch("robust", label, start=bool(model.cov_type))

    def add_samples(count: int) -> None:
        state.count = min(state.count + count, MAX_SAMPLES)

    buttons = [
        explorer.button(f"draw_{count}", f"Draw {count:,}", partial(add_samples, count))
        for count in (1, 10, 1000)
    ]
    redraw = create_artists(explorer, model, state, parts)

    def update() -> str:
        if state.sample_key != (key := (state.n, state.errors)):  # every sample is redrawn
            state.count, state.sample_key = min(state.count, MAX_REDRAWN_SAMPLES), key
        for button in buttons:
            button.disabled = state.count == MAX_SAMPLES
        return redraw(compute_statistics(model, state))

    return explorer.start(update)


def _create_histogram(ax: Axes) -> Callable[[SamplingStatistics], None]:
    histogram, caption, (low, high) = Area(ax, "bars"), add_caption(ax), ax.get_xlim()

    def redraw(stats: SamplingStatistics) -> None:
        histogram.set_histogram(stats.slopes, low, high)
        caption.set_text(format_count(len(stats.slopes), "slope"))

    return redraw


def _create_intervals(ax: Axes) -> Callable[[SamplingStatistics], None]:
    ax.xaxis.label.set_text(f"Latest {RECENT_COUNT} intervals")
    hits = Mark(ax, "many fits", "covers the truth", alpha=1, linewidth=1.2)
    misses, caption = Mark(ax, "miss", "misses"), add_caption(ax)

    def redraw(stats: SamplingStatistics) -> None:
        recent = slice(-RECENT_COUNT, None)
        slopes, margins, covers = stats.slopes[recent], stats.margins[recent], stats.covers[recent]
        interval_y = np.arange(1, len(slopes) + 1) * 1.08 / RECENT_COUNT
        segments = np.array([slopes - margins, interval_y, slopes + margins, interval_y])
        for artist, mask in ((hits, covers), (misses, ~covers)):
            artist.set_segments(*segments[:, mask]).set_visible(bool(mask.any()))
        caption.set_text(f"{stats.covers.sum():,} of {len(stats.covers):,} cover")

    return redraw
