"""Whether a size is believable, by its class and by the dataset's own record."""

from collections.abc import Sequence

import numpy as np

from data_tools.taxonomy import TAXONOMY

_LIFE_SIZE_FACTOR = 2.5  # how far outside its class's usual range the longest side may be
_ANY_LONGEST_SIDE_M = (0.1, 4.0)  # for a class outside the taxonomy
_RECORD_FACTOR, _RECORD_MARGIN_M = 1.2, 0.05  # records are rounded, and leave out handles and pillows

type Sides = Sequence[float] | np.ndarray


def is_life_sized(category: str, size_m: np.ndarray) -> np.ndarray:
    """(..., 3) -> (...,). A model that isn't was drawn in other units than it is read in."""
    least_m, most_m = np.max(TAXONOMY[category].size_range_m, axis=0) if category in TAXONOMY else _ANY_LONGEST_SIDE_M
    return (least_m / _LIFE_SIZE_FACTOR < size_m.max(-1)) & (size_m.max(-1) < most_m * _LIFE_SIZE_FACTOR)


def contradicts(size_m: Sides, recorded_m: Sides) -> bool:
    larger, smaller = np.maximum(size_m, recorded_m), np.minimum(size_m, recorded_m)
    return bool((larger > smaller * _RECORD_FACTOR + _RECORD_MARGIN_M).any())


def sides_text(size_m: Sides) -> str:
    """Width, height and depth, to the centimetre or to two figures."""
    return " × ".join(f"{round(side, 2):g}" if side >= 0.1 else f"{side:.2g}" for side in map(float, size_m)) + " m"
