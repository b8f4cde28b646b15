"""The Python side of the web host, which runs in Pyodide. web.js is the browser side.

The page sends a spec with its space, then events such as ["select", "slope", 40], and receives
views to display.
"""

import json
import traceback
from typing import Any

from slrlab.explore.core.space import use_initial_space

from .explorer import Explorer
from .serialization import deserialize_explorer

STATIC_EVENT_TYPES = ("open", "resize")  # their views include the static layer
_explorers: dict[int, Explorer] = {}


def serialize_view(explorer: Explorer, include_static: bool = False) -> dict[str, Any]:
    """Return the controls and the frame and, with `include_static`, the constant parts."""
    controls = [
        {"name": name, "type": type(control).__name__}
        | {key: getattr(control, key, None) for key in ("label", "labels", "index", "disabled")}
        for name, control in explorer.inputs.items()
    ]
    view = {"controls": controls, "frame": explorer.frame}
    static = {"config": explorer.config, "static_layer": explorer.static_layer}
    return view | static if include_static else view


def handle_event(explorer_id: int, event: str) -> str:
    """Apply `event`, and return the new view. Both are JSON."""
    event_type, *arguments = json.loads(event)
    _dispatch_event(explorer_id, event_type, arguments)
    return json.dumps(serialize_view(_explorers[explorer_id], event_type in STATIC_EVENT_TYPES))


def _dispatch_event(explorer_id: int, event_type: str, arguments: list[Any]) -> None:
    try:
        match event_type, arguments:
            case "open", [spec, *space]:
                with use_initial_space(space):
                    _explorers[explorer_id] = deserialize_explorer(spec)
                _explorers[explorer_id].save_reset_state()
            case "resize", space:
                _explorers[explorer_id].resize(space)
            case "select", [name, index]:
                _explorers[explorer_id].inputs[name].index = index
            case "release", [name]:
                _explorers[explorer_id].inputs[name].snap()
            case "click", [name]:
                _explorers[explorer_id].inputs[name].click()
            case "drag", pointer:
                _explorers[explorer_id].drag(pointer)
            case "step", [right, up]:
                _explorers[explorer_id].nudge(right, up)
    except Exception:
        if event_type == "open":
            raise
        traceback.print_exc()  # the frame's description also reports the error
