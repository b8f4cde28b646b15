"""Hooks for a lesson's kernel that display each explorer as its view and its spec."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

from IPython.display import display

from slrlab import explore
from slrlab.explore import Explorer
from slrlab.explore.core.space import Space
from slrlab.explore.core.svg import merge_layers
from slrlab.explore.hosts.serialization import deserialize_explorer, serialize_call
from slrlab.explore.hosts.web import serialize_view
from slrlab.plot.pictures import PAGE_LAYOUT, settings

EXPLORER_MIME_TYPE = "application/vnd.slrlab.explorer+json"
SCIPY_EXPLORERS = {"extrapolation", "prediction", "sampling"}
# The spaces of a phone's still pictures, in CSS pixels. web.css scales one to the actual width.
UPRIGHT_WIDTH, UPRIGHT_HEIGHT, TURNED_SPACE = 320, 600, (476, 250)
CONTROL_ROW_HEIGHT, MAX_CONTROL_ROWS = 33, 6  # upright, the controls take some of the height
_calls: WeakKeyDictionary[Explorer, list[Any]] = WeakKeyDictionary()


def install_hooks(shell: Any) -> None:
    settings.narrow_layout = PAGE_LAYOUT
    for name in set(explore.__all__) - {"Explorer"}:
        setattr(explore, name, record_calls(getattr(explore, name)))
    for name in ("set", "press"):
        setattr(Explorer, name, record_calls(getattr(Explorer, name)))
    shell.display_formatter.ipython_display_formatter.for_type(Explorer, display_explorer)


def record_calls(function: Callable[..., Explorer]) -> Callable[..., Explorer]:
    @wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Explorer:
        explorer = function(*arguments, **options)
        call_arguments = [value for value in arguments if value is not explorer]
        _calls.setdefault(explorer, []).append((function.__name__, call_arguments, options))
        return explorer

    return wrapper


def display_explorer(explorer: Explorer) -> None:
    view = serialize_view(explorer, include_static=True)
    view |= {"spec": create_spec(explorer, view), "stills": render_stills(explorer)}
    display({EXPLORER_MIME_TYPE: view}, raw=True)


def render_stills(explorer: Explorer) -> dict[str, str]:
    """Return the SVG of `explorer` on an upright and a turned phone, by CSS class."""
    controls_height = CONTROL_ROW_HEIGHT * min(len(explorer.inputs), MAX_CONTROL_ROWS)
    upright_space = UPRIGHT_WIDTH, UPRIGHT_HEIGHT - controls_height
    spaces: dict[str, Space] = {"upright": upright_space, "turned": TURNED_SPACE}
    stills = {}
    for name, space in spaces.items():
        explorer.resize(space)
        stills[name] = merge_layers(explorer.static_layer, explorer.frame["svg"])
    explorer.resize(())
    return stills


def create_spec(explorer: Explorer, view: dict[str, Any]) -> Any:
    """Return the calls that created `explorer`, or None if they do not reproduce `view`."""
    with suppress(Exception):
        calls = [serialize_call(*entry) for entry in _calls[explorer]]
        bundles = ["distributions"] if calls[0][0] in SCIPY_EXPLORERS else []
        spec = json.loads(json.dumps({"calls": calls, "bundles": bundles}))
        if serialize_view(deserialize_explorer(spec), include_static=True) == view:
            return spec
    return None
