"""One style for each role, throughout the course.

The hues are Okabe and Ito's, which stay distinct with colour blindness. Roles that share a
picture also differ in dash or marker. In an explorer, a finger can drag a role with `picker`.
"""

from typing import Any

TEXT_COLOR, MUTED_COLOR = "#222222", "#b8bec4"
DATA_COLOR, USER_COLOR, FIT_COLOR = "#4d5b66", "#d55e00", "#0072b2"
RESIDUAL_COLOR, TRUTH_COLOR, SECONDARY_COLOR = "#cc79a7", "#009e73", "#e69f00"

_POINT_STYLE = {"linestyle": "none", "marker": "o", "markeredgewidth": 0}

STYLES: dict[str, dict[str, Any]] = {
    # Points
    "data": {**_POINT_STYLE, "color": DATA_COLOR, "alpha": 0.8, "zorder": 3},
    "unused data": {**_POINT_STYLE, "color": MUTED_COLOR, "zorder": 2},
    "true data": {**_POINT_STYLE, "color": TRUTH_COLOR, "marker": "^", "zorder": 3},
    "handle": {
        **_POINT_STYLE,
        "color": USER_COLOR,
        "marker": "D",
        "markersize": 10,
        "zorder": 8,
        "picker": True,
    },
    "best point": {
        **_POINT_STYLE,
        "color": FIT_COLOR,
        "marker": "X",
        "markersize": 10,
        "zorder": 7,
    },
    # Lines
    "yours": {
        "color": USER_COLOR,
        "linewidth": 2.5,
        "linestyle": (0, (5, 1.5)),
        "zorder": 6,
        "picker": True,
    },
    "best": {"color": FIT_COLOR, "linewidth": 2.5, "zorder": 5},
    "many fits": {"color": FIT_COLOR, "linewidth": 1, "alpha": 0.4, "zorder": 2},
    "truth": {"color": TRUTH_COLOR, "linewidth": 3, "linestyle": (0, (1, 1)), "zorder": 6},
    "other": {"color": SECONDARY_COLOR, "linewidth": 2.5, "linestyle": "-.", "zorder": 4},
    "miss": {"color": SECONDARY_COLOR, "linewidth": 3.5, "zorder": 4},
    "residual": {"color": RESIDUAL_COLOR, "linewidth": 1, "alpha": 0.55, "zorder": 2},
    "ink": {"color": TEXT_COLOR, "linewidth": 2, "zorder": 4},
    "guide": {"color": MUTED_COLOR, "linewidth": 1, "zorder": 1},
    # Areas
    "squares": {
        "facecolor": (RESIDUAL_COLOR, 0.12),
        "edgecolor": (RESIDUAL_COLOR, 0.45),
        "linewidth": 0.6,
    },
    "confidence": {"facecolor": (FIT_COLOR, 0.35), "linewidth": 0},
    "prediction": {
        "facecolor": (FIT_COLOR, 0.08),
        "edgecolor": (FIT_COLOR, 0.7),
        "linestyle": "--",
    },
    "beyond": {"facecolor": (MUTED_COLOR, 0.3), "linewidth": 0, "zorder": 0},
    "tail": {"facecolor": (SECONDARY_COLOR, 0.2), "linewidth": 0, "zorder": 0},
    "bars": {"facecolor": (FIT_COLOR, 0.45), "edgecolor": "white", "linewidth": 0.5},
}

GROUP_COLORS = [
    SECONDARY_COLOR,
    "#56b4e9",
    TRUTH_COLOR,
    RESIDUAL_COLOR,
    USER_COLOR,
    FIT_COLOR,
    TEXT_COLOR,
    "#8c6d31",
]
GROUP_MARKERS = "os^Dv<>P"


def get_style(role: str) -> dict[str, Any]:
    if role not in STYLES:
        raise ValueError(
            f"role can be {', '.join(map(repr, STYLES))}; got {role!r}. To choose a colour, "
            'give it after a role: Mark(ax, "yours", color="red").'
        )
    return STYLES[role]
