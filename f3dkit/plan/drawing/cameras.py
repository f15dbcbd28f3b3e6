"""Where the photos were taken."""

from string import ascii_uppercase

import numpy as np

from f3dkit.plan.drawing.marks import CAMERAS, Path
from f3dkit.plan.shapes import axes_along, ellipse

_DOT_MM, _SPECK_MM = 1.6, 0.7
_MOST_NAMED = 8
_LENS_MM = np.array([(0.8, 0), (3.4, 1.4), (3.4, -1.4)])
_MIN_FORWARD = 0.05  # a camera that looks straight down or up has no heading


def camera_path(place_m: np.ndarray, forward: np.ndarray, mm: float) -> Path:
    """A dot with a wedge that opens the way it looks. With no heading, as for a panorama, it has a ring."""
    dot = ellipse(_DOT_MM, _DOT_MM)
    if np.linalg.norm(forward) < _MIN_FORWARD:
        lines = [dot, 2.2 * dot, 2.7 * dot]
    else:
        lines = [dot, _LENS_MM @ axes_along(forward)]
    return Path(CAMERAS, [place_m + mm * line for line in lines], is_closed=True, fill="ink")


def passed_path(places_m: list[np.ndarray], mm: float) -> Path:
    """A speck for each photo that isn't named."""
    return Path(
        CAMERAS, [place_m + mm * ellipse(_SPECK_MM, _SPECK_MM) for place_m in places_m], is_closed=True, fill="ink"
    )


def named_views(count: int) -> list[int]:
    """Evenly chosen, since those of a long walk would hide the plan."""
    return np.linspace(0, count - 1, min(count, _MOST_NAMED), dtype=int).tolist()


def view_letter(index: int) -> str:
    """A to Z, then AA, since numbers are the pieces'."""
    rounds, letter = divmod(index, len(ascii_uppercase))
    return (view_letter(rounds - 1) if rounds else "") + ascii_uppercase[letter]
