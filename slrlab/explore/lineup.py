"""The lineup protocol: the real residual plot among plots simulated under the model."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

from slrlab.inputs.arguments import Seed, create_random_state
from slrlab.inputs.columns import Column
from slrlab.least_squares import Array
from slrlab.model import Model, lm
from slrlab.model_validation import require_model, require_nonzero_residuals
from slrlab.plot.axis_labels import prefix_axis_label
from slrlab.plot.column_mapping import get_x_column
from slrlab.plot.diagnostic_plots import draw_zero_line
from slrlab.plot.marks import Mark, add_caption, add_points, offset_from_axes

from .core.axis_limits import pad_limits, sample_rows
from .core.explorer import Redraw
from .core.refitting import resolve_seed
from .hosts.explorer import Explorer

PANELS, NO_GUESS = "ABCDEFGHIJKL", "none yet"
BORDER = [0, 1, 1, 0, 0], [0, 0, 1, 1, 0]


@dataclass
class State:
    seed: int
    guess: str = NO_GUESS
    lineup_index: int = 0
    revealed: bool = False


@dataclass(frozen=True)
class LineupStatistics:
    answer: str
    residuals: dict[str, Array]  # by panel


def simulate_residuals(model: Model, rng: np.random.RandomState) -> Array:
    """Return the residuals of a fit to normal errors, scaled to the SSE of `model`."""
    e = model.compute_residuals(rng.standard_normal(model.n))
    return e * math.sqrt(model.sse / (e @ e))


@lru_cache(maxsize=1)
def compute_statistics(model: Model, seed: int, lineup_index: int) -> LineupStatistics:
    # The formula is in the seed so that two lineups in a lesson have different answers.
    rng = create_random_state(seed, lineup_index, model.n, model.formula.text)
    answer, e = PANELS[rng.randint(len(PANELS))], model.residuals.to_numpy()
    by_panel = {name: e if name == answer else simulate_residuals(model, rng) for name in PANELS}
    return LineupStatistics(answer, by_panel)


def format_description(state: State, stats: LineupStatistics) -> str:
    if state.guess == NO_GUESS:
        return "One of these 12 plots shows the real residuals. Which looks different?"
    if not state.revealed:
        return f"You picked {state.guess}. Press Reveal when you are sure."
    if state.guess == stats.answer:
        return (
            f"Yes, {state.guess} is the real data. If the model were right, you would find it "
            "only 1 time in 12, so that is some evidence against the model."
        )
    return (
        f"You picked {state.guess}, and the real data is {stats.answer}. If it does not stand out "
        "even now, this plot gives you no reason to doubt the model."
    )


def create_artists(
    explorer: Explorer, model: Model, state: State, x: Column
) -> Redraw[LineupStatistics]:
    valid_rows = np.flatnonzero(~np.isnan(x.values))
    x = x.with_values(x.values[valid_rows])
    # The sample must not favour extreme residuals, or only the real plot would have them.
    sample, sample_note = sample_rows(x.values, x.values, max_count=350)
    xs, rows = x.values[sample], valid_rows[sample]
    limit = 1.1 * max(model.residuals.iloc[rows].abs().max(), 3.3 * model.sigma)

    axes = dict(zip(PANELS, explorer.panels("ABCD;EFGH;IJKL"), strict=True))
    title = prefix_axis_label("Residuals against", x.name)
    explorer.figure.suptitle(title[:80], fontsize=11, parse_math=False)
    for name, ax in axes.items():
        ax.set(xscale="log" if x.is_log else "linear", xlim=pad_limits(x), ylim=(-limit, limit))
        ax.set_axis_off()
        Mark(ax, "guide", transform=ax.transAxes, clip_on=False).through(*BORDER)
        draw_zero_line(ax)
        add_caption(ax, name, 0, 1, transform=offset_from_axes(ax, 3, -14.5))
    with explorer.moving():
        points = {name: add_points(ax, 8 * len(rows)) for name, ax in axes.items()}
        guess_border = Mark(axes["A"], "yours", "your pick", clip_on=False, picker=False)
        answer_border = Mark(axes["A"], "truth", "the real data", clip_on=False, linewidth=5)

    def redraw(stats: LineupStatistics) -> str:
        for name, residuals in stats.residuals.items():
            points[name].through(xs, residuals[rows])
        answer = stats.answer if state.revealed else NO_GUESS
        for border, name in ((guess_border, state.guess), (answer_border, answer)):
            transform = axes.get(name, axes["A"]).transAxes
            border.through(*BORDER).set(visible=name in axes, transform=transform)
        return format_description(state, stats) + sample_note

    return redraw


def lineup(model: Model | None = None, x: str | None = None, seed: Seed = 1) -> Explorer:
    """If you can spot the real residuals, the model is missing something.

    They are plotted against the fitted values, or against the column `x`.
    """
    model = _simulate_curved_data() if model is None else require_model(model, "explore.lineup")
    require_nonzero_residuals(model, "explore.lineup")
    fitted_values = Column("fitted values", model.fitted.to_numpy())
    x_column = fitted_values if x is None and model.frame.x else get_x_column(model.frame, x)
    state = State(resolve_seed(seed))

    def start_new_lineup() -> None:
        state.guess, state.lineup_index, state.revealed = NO_GUESS, state.lineup_index + 1, False

    explorer = Explorer("Twelve residual plots, of which one is real.", height=5.4, state=state)
    guess = explorer.choice("guess", "Your pick", [NO_GUESS, *PANELS])
    reveal = explorer.button("reveal", "Reveal", lambda: setattr(state, "revealed", True))
    explorer.button("new_lineup", "New lineup", start_new_lineup)
    redraw = create_artists(explorer, model, state, x_column)

    def update() -> str:
        guess.disabled, reveal.disabled = state.revealed, state.revealed or state.guess == NO_GUESS
        return redraw(compute_statistics(model, state.seed, state.lineup_index))

    def select_panel(ax: Axes, *_: float) -> None:
        if not state.revealed:
            state.guess = PANELS[explorer.figure.axes.index(ax)]

    hint = "{} a plot, or choose its letter."
    return explorer.start(update, hint.format("Click"), select_panel, touch_hint=hint.format("Tap"))


def _simulate_curved_data() -> Model:
    rng = create_random_state(2)
    x = rng.uniform(0, 10, 80)
    return lm("y ~ x", {"x": x, "y": x + 0.11 * x**2 + rng.standard_normal(80)})
