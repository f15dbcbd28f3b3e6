"""What holds an object up."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter

from data_tools.frames import matrix_from_wxyz
from f3dkit.scene.room import Room

_TOUCH_M = 0.03


@dataclass(frozen=True)
class Support:
    on: Literal["floor", "wall", "ceiling", "object"]
    index: int | None = None  # from 0: of the wall, along the outline, or of the object


_SUPPORT: TypeAdapter[Support | None] = TypeAdapter(Support | None)


def support_fields(support: Support | None) -> dict[str, object]:
    return {"support": asdict(support)} if support else {}


def renumbered(supports: np.ndarray, old_rows: list[int]) -> np.ndarray:
    """For objects that had these rows in a longer or a reordered list."""
    supports = supports.copy()
    for row, support in enumerate(supports):
        if support and support.on == "object":
            supports[row] = Support("object", old_rows.index(support.index)) if support.index in old_rows else None
    return supports


def read_supports(rows: list[dict[str, Any]], columns: dict[str, np.ndarray], room: Room | None) -> np.ndarray:
    """Objects and walls may have been deleted or reordered by hand, so an index is checked against the boxes."""
    supports = np.fromiter((_SUPPORT.validate_python(row.get("support")) for row in rows), object)
    wall_count = len(room.outline) - (not room.closed) if room else 0
    for row, support in enumerate(supports):
        if support and support.on == "object":
            holders = _holders(row, columns["translation_m"], columns["rotation_wxyz"], columns["size_m"])
            if support.index not in holders:
                supports[row] = Support("object", holders[0]) if holders else None
        elif support and support.on == "wall" and support.index not in range(wall_count):
            supports[row] = None
    return supports


def _holders(row: int, centre_m: np.ndarray, rotation_wxyz: np.ndarray, size_m: np.ndarray) -> Sequence[int]:
    """The objects that start lower, and whose boxes touch the middle of this one's base. The nearest top first."""
    axes = matrix_from_wxyz(rotation_wxyz)
    base_m = np.vecmat(centre_m[row] - axes[row, :, 1] * size_m[row, 1] / 2 - centre_m, axes)
    holds = (np.abs(base_m) <= size_m / 2 + _TOUCH_M).all(1) & (base_m[:, 1] > 1e-4 - size_m[:, 1] / 2)
    return sorted(np.flatnonzero(holds).tolist(), key=lambda other: abs(base_m[other, 1] - size_m[other, 1] / 2))
