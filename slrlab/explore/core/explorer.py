"""The host-independent part of an explorer.

A host displays `inputs`, `config`, `static_layer` and `frame`, sets `on_frame`, and forwards user
events to a control's `index`, `snap` or `click`, or to `drag` and `nudge`. It calls
`save_reset_state` when it displays the explorer, and `resize` when its space changes.
"""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from slrlab.formatting import escape_html
from slrlab.inputs.columns import Column
from slrlab.least_squares import Array
from slrlab.plot.figures import AltTextFigure
from slrlab.plot.folding import Fold
from slrlab.plot.pictures import (
    NARROW_DPI,
    Picture,
    create_mime_bundle,
    render_picture,
    settings,
)

from .axis_limits import check_limits
from .controls import Action, Binding, Button, Choice, Slider, Switch
from .layers import Layers
from .slider_values import create_column_values
from .space import PIXELS_PER_POINT, Space, initial_space
from .touch import get_default_touch_hint

type DragHandler = Callable[[float, float], None]
type DragStartHandler = Callable[[Axes, float, float], DragHandler | None]
type Redraw[T] = Callable[[T], str]  # moves the artists, and returns the description

DRAG_MARGIN = 8  # a drag may start this many points outside the axes
_lock = threading.RLock()  # some kernels run callbacks on a second thread


class BaseExplorer:
    """A figure with controls, each of which stores its value in `state` under its name."""

    def __init__(self, title: str, height: float = 4.5, state: Any = None) -> None:
        self.title, self.description = title, ""
        self.state = SimpleNamespace() if state is None else state
        self.figure = AltTextFigure(figsize=(9, height), dpi=72, facecolor="white")
        self.figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.06)
        self.inputs: dict[str, Any] = {}
        self.on_frame: Action = lambda: None
        self._dynamic_artists: list[Artist] = []
        self._is_updating = True  # suppresses rendering until `start`
        self._gesture_id: float | None = None
        self._on_drag: DragHandler | None = None
        self.pointer_radius = 0.0  # in points, for the current drag: a finger has one

    def panels(self, layout: str, **options: Any) -> list[Axes]:
        """Add axes laid out as by matplotlib's `subplot_mosaic`: "AB" gives two side by side."""
        axes = self.figure.subplot_mosaic(layout, **options)
        for ax in axes.values():
            ax.set_facecolor("none")
        return [axes[name] for name in sorted(axes)]

    @contextmanager
    def moving(self) -> Iterator[None]:
        """Put the artists created in this `with` block in the dynamic layer."""
        static_artists = {artist for ax in self.figure.axes for artist in ax.get_children()}
        yield
        artists = (artist for ax in self.figure.axes for artist in ax.get_children())
        self._dynamic_artists += [artist for artist in artists if artist not in static_artists]

    def slider(
        self,
        name: str,
        label: str,
        stops: Any,
        start: float,
        show: Any = None,
        *,
        column: Column | None = None,
        snap_values: Sequence[float] = (),
    ) -> Slider:
        """Add a slider over the values `stops` and `start`. `show` formats a value's label.

        `column` gives the values a type, such as dates. A drag near `snap_values` snaps to them.
        """
        values = np.union1d(stops, [start, *snap_values])
        column = (column or Column(name, values)).with_values(values.astype(float))
        formatter = show or column.format_exact
        slider = Slider(self._bind(name), label, values.tolist(), column, formatter, snap_values)
        return self._add_control(name, slider, start)

    def slider_along(
        self,
        name: str,
        label: str,
        column: Column,
        start: float,
        exactly: Iterable[float] = (),
        ends: Array | None = None,
        show: Any = None,
        snap: bool = True,
    ) -> Slider:
        """Add a slider over round values of `column`, set nearest to `start`.

        It also has the values `exactly`, to which a drag snaps unless `snap` is False.
        """
        low, high = (column.interpolate(0), column.interpolate(1)) if ends is None else ends
        exact_values = [float(value) for value in exactly]
        values = np.union1d(create_column_values(column, low, high), exact_values)
        nearest, show = values[np.abs(values - start).argmin()], show or column.format_exact
        snap_values = exact_values if snap else []
        return self.slider(
            name, label, values, nearest, show, column=column, snap_values=snap_values
        )

    def choice(self, name: str, label: str, options: Any) -> Choice:
        """Add a dropdown. `options` is a list of values, or a mapping from labels to values."""
        if not isinstance(options, Mapping):
            options = {str(option): option for option in options}
        choice = Choice(self._bind(name), label, options)
        return self._add_control(name, choice, choice.values[0])

    def switch(self, name: str, label: str, start: bool = False) -> Switch:
        """Add a checkbox, whose value is False or True."""
        switch = Switch(self._bind(name), label, {"off": False, "on": True})
        return self._add_control(name, switch, start)

    def button(self, name: str, label: str, action: Action) -> Button:
        """Add a button that calls `action` and then renders a frame."""
        self.inputs[name] = button = Button(label, lambda: self.change(action))
        return button

    def start(
        self,
        update: Callable[[], str],
        hint: str = "",
        grab: DragStartHandler | None = None,
        arrows: tuple[Slider | None, Slider | None] | None = None,
        forget: Action = lambda: None,
        touch_hint: str | None = None,
    ) -> Self:
        """Render the first frame.

        `update` moves the artists and returns the description. `grab` receives a drag's origin and
        returns its handler. `arrows` are the sliders for the left/right and the up/down keys.
        Reset restores `state` as it was when displayed, and calls `forget` to clear other state.
        A touch screen shows `touch_hint`: by default `hint`, unless that mentions keys or a mouse.
        """
        if not callable(update):
            raise TypeError("start needs the function itself: start(update), not start(update()).")
        self._update, self._on_drag_start, self._arrow_sliders = update, grab, arrows or ()
        self.config = {"title": self.title, "hint": hint, "drag": bool(grab), "keys": bool(arrows)}
        self.config["touch_hint"] = (
            get_default_touch_hint(hint) if touch_hint is None else touch_hint
        )
        self.save_reset_state()

        def reset() -> None:
            vars(self.state).update(deepcopy(self._reset_state))
            forget()

        self.button("reset", "Reset", reset)
        with _lock:
            self._run_update()  # the layout must allow for the captions' text
            check_limits(self.figure)
            self._layers = Layers(self.figure, self._dynamic_artists, initial_space.get())
            self.static_layer, self.frame = self._layers.static_svg, dict[str, Any]()
            self._is_updating = False
            self.change(lambda: None)
        return self

    def resize(self, space: Space) -> None:
        """Lay out the figure for `space`, and replace `static_layer` and `frame`.

        It does not call `update`, so the state and the description stay as they are.
        """
        with _lock:
            if tuple(space) == self._layers.space:
                return
            self._layers.resize(space)
            self._on_drag = None  # its origin belongs to the old layout
            status = {key: self.frame[key] for key in ("description", "failed")}
            self.static_layer, self.frame = self._layers.static_svg, {}
            self.frame = self._render_frame() | status
            self.on_frame()

    def save_reset_state(self) -> None:
        """Make the current state the one that Reset restores."""
        self._reset_state = deepcopy(vars(self.state))

    def set(self, **values: Any) -> Self:
        """Set controls by name, in argument order: `explorer.set(slope=2)`.

        Each value is used exactly, or refused with a ValueError that says what is allowed.
        """
        for name, value in values.items():
            self._get_control(name, Choice).set_exactly(value)
        return self

    def press(self, name: str) -> Self:
        """Press a button by name: `explorer.press("reset")`."""
        button = self._get_control(name, Button)
        if button.disabled:
            raise ValueError(f"{name} cannot be pressed now. {self.description}")
        button.click()
        return self

    def drag(self, report: Sequence[float]) -> None:
        """Handle `report`: [gesture id, x0, y0, x, y], and then a finger's radius if it is a touch.

        The positions are in figure fractions, and the radius is a fraction of the figure's width.
        """
        gesture_id, size = report[0], self.figure.bbox.size
        origin, position = np.reshape(report[1:5], (2, 2)) * size

        def get_distance(ax: Axes) -> float:
            return np.abs(origin - np.clip(origin, ax.bbox.min, ax.bbox.max)).max()

        def apply_drag() -> None:
            if self._on_drag_start and gesture_id != self._gesture_id:
                self._gesture_id, self._on_drag = gesture_id, None
                self.pointer_radius = sum(report[5:]) * size[0]
                ax = min(reversed(self.figure.axes), key=get_distance)
                if get_distance(ax) <= max(DRAG_MARGIN, self.pointer_radius):
                    self._to_data = ax.transData.inverted()
                    self._on_drag = self._on_drag_start(ax, *self._to_data.transform(origin))
            if self._on_drag:
                self._on_drag(*self._to_data.transform(np.clip(position, 0, size)))

        self.change(apply_drag)

    def nudge(self, right: int, up: int) -> None:
        """Step the arrow-key sliders by `right` and `up` values."""

        def step_sliders() -> None:
            for slider, count in zip(self._arrow_sliders, (right, up), strict=False):
                if slider and count and not slider.disabled:
                    slider.step(count)

        self.change(step_sliders)

    def change(self, action: Action) -> None:
        """Run `action`, then render one frame, however many controls it set."""
        with _lock:
            if self._is_updating:
                action()
                return
            self._is_updating = True
            try:
                action()
                self.description = self._run_update()
                self.frame = self._render_frame()
            except Exception as error:
                message = f"Something went wrong ({type(error).__name__}): {error}"
                self.frame = self.frame | {"description": message, "failed": True}
                raise
            finally:
                self._is_updating = False
                for control in self.inputs.values():
                    if isinstance(control, Slider):
                        control.sync_options()
                self.on_frame()

    def snapshot(self, title: str = "Show the picture") -> Fold:
        """Return the current figure and description, collapsed under `title`."""
        caption = f"<p><i>Saved picture.</i> {escape_html(self.description)}</p>"
        with _lock:
            narrow = self._render_narrow_picture()
            return Fold(title, self.picture(narrow)[0]["text/html"] + caption, self.description)

    def picture(self, narrow: Picture | None = None) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the current figure as a MIME bundle with alt text, and its metadata."""
        with _lock:
            was_stale, picture = self.figure.stale, render_picture(self.figure)
            self.figure.stale = was_stale  # savefig sets it, but changes no artist
            return create_mime_bundle(f"{self.title} {self.description}", picture, narrow)

    def close(self) -> None:
        """Release the figure and the state."""
        vars(self).clear()  # IPython's Out[...] keeps a reference to every result
        self.description = "This explorer is closed. Run its cell again for a new one."

    def __repr__(self) -> str:
        return self.description

    def _render_narrow_picture(self) -> Picture | None:
        """Render the figure as a static plot would be for a phone, unless it is compact already."""
        layers = self._layers
        if layers.space or not settings.narrow_layout:
            return None
        try:
            layers.resize((settings.narrow_layout.width * PIXELS_PER_POINT, math.inf))
            layers.render_dynamic_layer()  # hides the legend entries of hidden artists
            return render_picture(self.figure, NARROW_DPI)
        finally:
            layers.resize(())
            layers.render_dynamic_layer()

    def _run_update(self) -> str:
        if not isinstance(description := self._update(), str):
            raise TypeError(
                f"update must return the description as a string, and it returned {description!r}. "
                'End it with a line such as: return f"The slope is {slope.value}."'
            )
        return description

    def _render_frame(self) -> dict[str, Any]:
        """Render the dynamic layer. Once the static layer has changed, every frame includes it."""
        layers = self._layers
        layers.refresh_static_layer()
        svg = layers.render_dynamic_layer()
        frame = {"svg": svg, "description": self.description, "failed": False}
        if self._on_drag_start:
            frame["handles"] = layers.render_handles()
        if layers.static_svg != self.static_layer or "static_svg" in self.frame:
            frame["static_svg"] = self.static_layer = layers.static_svg
        return frame

    def _bind(self, name: str) -> Binding:
        return Binding(self.state, name, self.change)

    def _add_control[T: Choice](self, name: str, control: T, initial_value: Any) -> T:
        self.inputs[name.removesuffix("_")] = control  # a field cannot be called `from`
        control.set_exactly(initial_value)
        return control

    def _get_control(self, name: str, control_type: type) -> Any:
        names = [key for key, control in self.inputs.items() if isinstance(control, control_type)]
        if name.removesuffix("_") not in names:
            raise ValueError(f"There is no {name!r} here. Choose from: {', '.join(names)}.")
        return self.inputs[name.removesuffix("_")]
