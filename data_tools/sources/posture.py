"""Whether a piece of furniture stands on its feet, judged by its class's usual sizes and by its shape."""

from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.meshes import Mesh
from data_tools.sources.sizes import Sides
from data_tools.taxonomy import TAXONOMY
from data_tools.voxels import voxelize

# Of two postures that score alike, the earlier is the likelier.
_UPS = ("+y", "+z", "-z", "+x", "-x", "-y")
_HOW_IT_LIES = {"z": "lying on its back or face", "x": "lying on its side", "y": "upside down"}
# The height of what is sat, slept or worked on.
_PLATFORM_M = {
    "bed": (0.15, 0.85),
    "chair": (0.3, 0.8),
    "desk": (0.55, 1.0),
    "sofa": (0.3, 0.6),
    "stool": (0.25, 0.95),
    "table": (0.2, 1.2),
}
_WITH_BACKS, _WITH_TOPS = ("chair", "sofa"), ("desk", "table")
_LEVEL_M = 0.06  # how far a cushion may be from flat
_BACK_M = 0.15  # the least that a back rises above its seat
_THIN_M = 0.05  # added to each side, so that the thickness of a door or a rug counts little
_STABLE_SHARE = 0.5  # of the footprint: feet that span more are no steadier
_END_CELLS = 2  # the layers that count as its feet, and as its top
# By how much another posture must score higher. No upright model of the Sweet Home 3D libraries reaches the second.
_DOUBTFUL_LEAD, _CERTAIN_LEAD = 0.25, 0.5


@dataclass(frozen=True)
class WrongPosture:
    category: str
    up: str  # the axis of the mesh that would stand it up
    is_certain: bool

    def __str__(self) -> str:
        return f"this {self.category} seems to be {_HOW_IT_LIES[self.up[1]]}"


def wrong_posture(category: str, unit_mesh: Mesh, size_m: Sides) -> WrongPosture | None:
    """None if it is upright, or if nothing tells."""
    return wrong_grid_posture(category, voxelize(unit_mesh.vertices, unit_mesh.faces), size_m)


def wrong_grid_posture(category: str, tight_grid: np.ndarray, size_m: Sides) -> WrongPosture | None:
    if category not in TAXONOMY:
        return None
    scores = _posture_scores(category, tight_grid, np.array(size_m))
    lead = float(scores.max() - scores[0])
    return WrongPosture(category, _UPS[scores.argmax()], lead > _CERTAIN_LEAD) if lead > _DOUBTFUL_LEAD else None


def _posture_scores(category: str, grid: np.ndarray, size_m: np.ndarray) -> np.ndarray:
    """For each axis that might be up."""
    scores = []
    for up in _UPS:
        order = np.roll((0, 1, 2), 1 - "xyz".index(up[1]))
        turned, sides_m = grid.transpose(order)[:, :: int(f"{up[0]}1")], size_m[order]
        scores.append(_shape_score(category, turned, sides_m[1]) - _size_misfit(category, sides_m))
    return np.array(scores)


def _size_misfit(category: str, size_m: np.ndarray) -> float:
    """The log of how far its sides lie outside their usual ranges, summed, whichever side is its front."""
    low, high = np.array(TAXONOMY[category].size_range_m).T
    ratios = [(sides + _THIN_M) / (sides.clip(low, high) + _THIN_M) for sides in (size_m, size_m[::-1])]
    return float(np.abs(np.log(ratios)).sum(1).min())


def _shape_score(category: str, grid: np.ndarray, height_m: float) -> float:
    """The shares of its footprint that a level platform covers, and that its feet span."""
    if category not in _PLATFORM_M:
        return 0
    top_m = (1 - grid[:, ::-1].argmax(1) / grid.shape[1]) * height_m * grid.any(1)
    is_exposed = top_m < height_m - _BACK_M if category in _WITH_BACKS else True
    levels_m = np.arange(*_PLATFORM_M[category], _LEVEL_M / 3)[:, None, None]
    platform = ((np.abs(top_m - levels_m) < _LEVEL_M) & is_exposed).mean((1, 2)).max()
    feet, top = grid[:, :_END_CELLS].any(1), grid[:, -_END_CELLS:].any(1)
    stance = min(shapely.multipoints(np.argwhere(feet)).convex_hull.area / feet.size, _STABLE_SHARE)
    top_heavy = (top.mean() - feet.mean()) / 2 if category in _WITH_TOPS else 0
    return float(platform + stance + top_heavy)
