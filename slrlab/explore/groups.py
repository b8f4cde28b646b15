"""Simpson's paradox: offsetting one group reverses the overall slope, but not the slopes within."""

from dataclasses import dataclass

import numpy as np

from slrlab.formatting import format_number
from slrlab.inputs.columns import Column
from slrlab.least_squares import Array
from slrlab.model import Model
from slrlab.plot.column_mapping import get_group_masks
from slrlab.plot.marks import Mark, add_caption, add_points
from slrlab.plot.palette import GROUP_COLORS, GROUP_MARKERS

from .core import refitting
from .core.axis_limits import fix_axes, format_sample_note, pad_limits, sample_rows
from .core.explorer import DragHandler, Redraw
from .core.refitting import fit_template, get_line_columns, try_fit_template
from .core.wording import format_slope_note
from .hosts.explorer import Explorer


@dataclass
class State:
    """The offset of the second group's means from the first's."""

    gap: float = 0  # in x
    lift: float = 0  # in y


@dataclass(frozen=True)
class GroupStatistics:
    points: list[tuple[Array, Array]]  # each group's x and y
    overall: Model


def compute_statistics(fits: dict[str, Model], state: State) -> GroupStatistics:
    first, second = fits.values()
    (x1, y1), (x2, y2) = ([c.values for c in get_line_columns(fit)] for fit in (first, second))
    x2 = x2 - second.x_bar + first.x_bar + state.gap
    y2 = y2 - second.y_bar + first.y_bar + state.lift
    overall = fit_template("x", np.append(x1, x2), np.append(y1, y2))
    return GroupStatistics([(x1, y1), (x2, y2)], overall)


def format_description(fits: dict[str, Model], overall_slope: float) -> str:
    slopes = " and ".join(f"{format_number(fit.slope)} for {name}" for name, fit in fits.items())
    text = f"Within the groups, the slope is {slopes}."
    text += f" Overall it is {format_number(overall_slope)}."
    if all(fit.slope * overall_slope < 0 for fit in fits.values()):
        text += " It has reversed."
    return text


def create_artists(
    explorer: Explorer, model: Model, fits: dict[str, Model], max_gap: float, max_lift: float
) -> Redraw[GroupStatistics]:
    extremes = [compute_statistics(fits, State(k * max_gap, k * max_lift)).overall for k in (-1, 1)]
    xs, ys = np.hstack([[column.limits for column in get_line_columns(fit)] for fit in extremes])
    x, y = get_line_columns(model)
    xlim = pad_limits(x.with_values(xs), 0.02)
    rows = [sample_rows(*xy, max_count=500)[0] for xy in compute_statistics(fits, State()).points]
    sample_note = format_sample_note(sum(map(len, rows)), model.n)

    (ax,) = explorer.panels("A")
    fix_axes(ax, x, y, xlim, pad_limits(y.with_values(ys), 0.02))
    with explorer.moving():
        styles = zip(fits, GROUP_COLORS, GROUP_MARKERS, strict=False)
        points = [add_points(ax, model.n, label=name, color=c, marker=m) for name, c, m in styles]
        points[1].set_picker(True)
        group_lines = Mark(ax, "ink", "within a group", linestyle="--")
        overall_line, handle = Mark(ax, "best", "overall"), Mark(ax, "handle")
        caption = add_caption(ax)

    def redraw(stats: GroupStatistics) -> str:
        segments = []
        for i, (fit, (gx, gy)) in enumerate(zip(fits.values(), stats.points, strict=True)):
            points[i].through(gx[rows[i]], gy[rows[i]])
            ends = np.array([gx.min(), gx.max()])
            segments.append(np.column_stack([ends, gy.mean() + fit.slope * (ends - gx.mean())]))
        group_lines.set_segments(*np.reshape(segments, (2, 4)).T)
        overall_line.through(xlim, stats.overall.predict_mean(xlim))
        handle.through(*np.mean(stats.points[1], axis=1))
        caption.set_text(f"Overall slope {format_number(stats.overall.slope)}")
        return (
            format_description(fits, stats.overall.slope) + format_slope_note(model) + sample_note
        )

    return redraw


def groups(model: Model | None = None, by: str | None = None) -> Explorer:
    """Move one group of points, and compare the overall line with the line within each.

    `by` names a column of two groups, which start at their actual positions. Without it, alternate
    rows form two groups, offset vertically.
    """
    model = refitting.simulate_model(80, noise=2) if model is None else model
    model = refitting.to_line_model(model, "explore.groups")
    if refitting.is_binary(x := get_line_columns(model)[0]):
        raise ValueError(
            f"explore.groups needs an x that a group can slide along, and {x.name} has only two "
            f"values. Fit a line to a numerical column, and pass by={x.name!r}."
        )
    fits = _fit_groups(model, by)
    first, second = fits.values()
    x_span, y_span = (max(get_line_columns(fit)[i].span for fit in (first, second)) for i in (0, 1))
    if by is None:
        state = State(0, -np.sign(model.slope) * float(f"{0.8 * y_span:.1g}"))
    else:
        state = State(second.x_bar - first.x_bar, second.y_bar - first.y_bar)
    max_gap, max_lift = 1.2 * max(x_span, abs(state.gap)), 1.2 * max(y_span, abs(state.lift)) or 1.0

    title = "Two groups of points, each with its own line, and one line through them all."
    explorer = Explorer(title, state=state)
    gap_range, lift_range = (Column("", np.array([-end, end])) for end in (max_gap, max_lift))
    label = "Gap in days" if x.is_date else "Gap in x"
    gap = explorer.slider_along("gap", label, gap_range, state.gap, [state.gap])
    lift = explorer.slider_along("lift", "Gap in y", lift_range, state.lift, [state.lift])
    redraw = create_artists(explorer, model, fits, max_gap, max_lift)

    def start_drag(_: object, x0: float, y0: float) -> DragHandler:
        initial_gap, initial_lift = state.gap, state.lift

        def on_drag(x: float, y: float) -> None:
            gap.value, lift.value = initial_gap + x - x0, initial_lift + y - y0

        return on_drag

    hint = "Drag the group with the diamond, or select the picture and use the arrow keys."
    return explorer.start(
        lambda: redraw(compute_statistics(fits, state)),
        hint,
        start_drag,
        arrows=(gap, lift),
        touch_hint="Drag the group with the diamond.",
    )


def _fit_groups(model: Model, by: str | None) -> dict[str, Model]:
    x, y = get_line_columns(model)
    if by is None:
        is_odd = x.values.argsort(kind="stable").argsort() % 2 == 1
        masks = {"group A": ~is_odd, "group B": is_odd}
    else:
        masks = {f"{by} {name}": mask for name, mask in get_group_masks(model.frame, by).items()}
    fits = [try_fit_template("x", x.values[mask], y.values[mask]) for mask in masks.values()]
    if len(fits) != 2 or not all(fits):
        raise ValueError(
            f"explore.groups needs two groups, with {x.name} varying in each, and here there is: "
            f"{', '.join(masks)}. Keep the rows of two groups, or make a column of True and False."
        )
    return dict(zip(masks, filter(None, fits), strict=True))
