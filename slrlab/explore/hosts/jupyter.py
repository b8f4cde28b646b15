"""The Jupyter host: ipywidgets for an explorer's controls, and an anywidget for its figure."""

import gc
import html
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets
from IPython import get_ipython
from IPython.display import display

from slrlab.explore.core import controls
from slrlab.explore.core.explorer import BaseExplorer
from slrlab.plot.pictures import NOTEBOOK_LAYOUT, settings

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
MAX_OPEN_PANELS = 40
MAX_PHONE_WIDTH = 560  # of a figure, in CSS pixels. A small laptop window gives it more
_open_panels: list["Panel"] = []

RESTART_HINT = "run the set-up cell above (in homework or a lab, all above), and then this cell"
# Jupyter shows an error for a widget without a kernel, and never falls back on an image in the
# same output. The image is therefore a separate output, which hides the next until that renders.
# Its styles are inline, because an untrusted notebook loses its <style> elements. In a tab that
# outlived its server, running a cell only erases the cell's output, so the text says to reload.
SAVED_HTML = """<div class="slrlab-saved tex2jax_ignore mathjax_ignore">
<p class="slrlab-asleep" style="max-width: 810px; padding: 4px 8px; color: black;
background-color: #fff3cd; border: 1px solid #997404"><b>This is a saved picture. To make it move,
{hint}.</b> If Jupyter has stopped or restarted since you opened this tab, first save and reload
the page.</p>
<div style="opacity: 0.55">{image}</div><p>{text}</p>
<style>:is(.jp-OutputArea-child, .output_area):has(.slrlab-saved) + :not(:has(.slrlab-panel))
{{ display: none }}</style></div>"""


def _read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class FigureView(anywidget.AnyWidget):
    """The figure's static and dynamic layers, and the description under them."""

    # anywidget loads a single module, which cannot import figure_view.js.
    _esm = _read_asset("figure_view.js").replace("export default", "const figureView =")
    _esm += _read_asset("jupyter.js")
    _css = _read_asset("figure_view.css") + _read_asset("jupyter.css")

    restart_hint = traitlets.Unicode(RESTART_HINT).tag(sync=True)
    config = traitlets.Dict().tag(sync=True)
    static_layer = traitlets.Unicode().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)
    # The argument of `BaseExplorer.resize`.
    space = traitlets.List(traitlets.Float()).tag(sync=True, echo_update=False)
    # The argument of `BaseExplorer.drag`.
    pointer = traitlets.List(traitlets.Float()).tag(sync=True, echo_update=False)
    # Cumulative arrow key presses: [right, up].
    key_counts = traitlets.List(traitlets.Int(), [0, 0]).tag(sync=True, echo_update=False)


class Slider(ipywidgets.SelectionSlider):  # type: ignore[misc]
    """A slider over fixed values. FloatSlider echoes rounded values back, which disrupts a drag."""

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> Any:
        values = [value for _, value in self.options]
        return values[np.abs(np.subtract(values, proposal.value)).argmin()]


class Button(ipywidgets.Button):  # type: ignore[misc]
    """A button whose exceptions propagate to the caller. The base class only logs them."""

    def __init__(self, control: controls.Button) -> None:
        super().__init__(description=control.label)
        self.click = control.click


class Panel:
    """An explorer's control widgets and figure view, synchronised with its state."""

    def __init__(self, explorer: BaseExplorer) -> None:
        self.explorer, self._is_syncing = explorer, False
        self.widgets = {name: self._create_widget(item) for name, item in explorer.inputs.items()}
        self.view = FigureView(
            config=explorer.config, static_layer=explorer.static_layer, frame=explorer.frame
        )
        self.view.observe(lambda event: explorer.drag(event.new), "pointer")
        self.view.observe(self._on_key_counts_change, "key_counts")
        self.view.observe(self._on_space_change, "space")
        self.view.on_msg(self._on_message)
        self._row = ipywidgets.HBox(list(self.widgets.values())).add_class("slrlab-controls")
        self.box = ipywidgets.VBox([self._row, self.view]).add_class("slrlab-panel")
        explorer.on_frame = self._sync_widgets
        self._sync_widgets()
        self._register_and_evict()

    def display(self) -> None:
        self._register_and_evict()
        data, metadata = self.explorer.picture()
        text = self.explorer.description
        fields = {"image": data["text/html"], "text": html.escape(text), "hint": RESTART_HINT}
        markup = SAVED_HTML.format_map(fields)
        display(data | {"text/html": markup, "text/plain": text}, metadata=metadata, raw=True)
        reference = {"version_major": 2, "version_minor": 0, "model_id": self.box.model_id}
        _, colab_metadata = self.view._repr_mimebundle_() or ({}, {})
        display({WIDGET_MIME_TYPE: reference, "text/plain": ""}, metadata=colab_metadata, raw=True)

    def close(self) -> None:
        """Close every widget, layout and style. ipywidgets retains each until it is closed."""
        _open_panels.remove(self)
        for widget in (self.box, self._row, self.view, *self.widgets.values()):
            widget.unobserve_all()
            for component in (widget, widget.layout, getattr(widget, "style", None)):
                if component is not None:
                    component.close()

    def _create_widget(self, control: Any) -> Any:
        if isinstance(control, controls.Button):
            return Button(control)
        if isinstance(control, controls.Switch):
            widget = ipywidgets.Checkbox(description=control.label, indent=False)
            widget.observe(partial(self._on_widget_change, control), "value")
            return widget
        widget_class = Slider if isinstance(control, controls.Slider) else ipywidgets.Dropdown
        widget = widget_class(
            options=_get_options(control), index=control.index, description=control.label
        )
        widget.observe(partial(self._on_widget_change, control), "index")
        return widget

    def _on_message(self, _view: FigureView, content: Any, _buffers: Any) -> None:
        """Handle "ping", or {"release": index} when a pointer releases the slider at that index."""
        if content == "ping":
            self.view.send("pong")
            return
        inputs = self.explorer.inputs.values()
        [item for item in inputs if isinstance(item, controls.Slider)][content["release"]].snap()

    def _on_key_counts_change(self, event: Any) -> None:
        self.explorer.nudge(*np.subtract(event.new, event.old))

    def _on_space_change(self, event: Any) -> None:
        if event.new and event.new[0] < MAX_PHONE_WIDTH:
            settings.narrow_layout = NOTEBOOK_LAYOUT  # later plots will have as little space
        self.explorer.resize(event.new)

    def _on_widget_change(self, control: controls.Choice, event: Any) -> None:
        if not self._is_syncing:
            control.index = int(event.new)

    def _sync_widgets(self) -> None:
        self._is_syncing = True
        try:
            with self.view.hold_sync():
                self.view.frame = self.explorer.frame
                if "static_svg" not in self.explorer.frame:
                    self.view.static_layer = self.explorer.static_layer
            for name, widget in self.widgets.items():
                control = self.explorer.inputs[name]
                widget.disabled = control.disabled
                if isinstance(control, controls.Switch):
                    widget.value = control.value
                elif isinstance(control, controls.Choice):
                    with widget.hold_sync():
                        widget.options, widget.index = _get_options(control), control.index
        finally:
            self._is_syncing = False

    def _register_and_evict(self) -> None:
        """Register this panel. Close those from the cell's earlier runs, and any over the limit."""
        request = getattr(get_ipython(), "parent_header", None) or {}
        metadata = request.get("metadata", {})
        self._cell_id = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
        self._request_id = request.get("msg_id")
        if self not in _open_panels:
            _open_panels.append(self)
        for panel in list(_open_panels):
            is_same_cell = self._cell_id and panel._cell_id == self._cell_id
            is_superseded = is_same_cell and panel._request_id != self._request_id
            if is_superseded or len(_open_panels) > MAX_OPEN_PANELS:
                panel.explorer.close()
            if is_superseded:
                gc.collect()  # figures have reference cycles, so they would accumulate


def _get_options(control: controls.Choice) -> tuple[tuple[str, Any], ...]:
    return tuple(zip(control.labels, control.values, strict=True))
