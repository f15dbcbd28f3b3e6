"""What objects' footprints say of each other and of the walls. Everything is in the level frame."""

import numpy as np
import shapely

from data_tools.taxonomy import TAXONOMY, are_kin, form_of
from f3dkit.methods.lift.inference.boxes import UprightBoxes
from f3dkit.scene.shell import segment_hits

_MAY_OVERLAP = 0.3  # of a footprint, with no suspicion
_MAX_DOUBT = 0.8  # of its score, that a repeat loses
_MAX_WALL_PUSH = 1.25  # beyond this ratio, the object is more likely round a corner, or wrong


def without_repeats(scores: np.ndarray, rivalry: np.ndarray, footprints: np.ndarray) -> np.ndarray:
    """Scores, best first, lowered for objects that stand where a surer rival does.

    (N, N) `rivalry` is how much of the overlap of two footprints counts.
    """
    scores, areas = scores.copy(), shapely.area(footprints)
    for row in range(1, len(scores)):
        if len(rivals := np.flatnonzero(rivalry[row, :row])):
            shared_areas = rivalry[row, rivals] * shapely.area(
                shapely.intersection(footprints[row], footprints[rivals])
            )
            overlaps = (shared_areas / np.minimum(areas[row], areas[rivals]) - _MAY_OVERLAP) / (1 - _MAY_OVERLAP)
            doubts = overlaps.clip(0, 1) * (scores[rivals] / scores[row]).clip(max=1)
            scores[row] *= 1 - _MAX_DOUBT * doubts.max()
    return scores


def rivalry_of_boxes(boxes: UprightBoxes, names: list[str]) -> np.ndarray:
    """(N, N) the share of the shorter one's height that two have in common, if they exclude each other, or else 0.

    Closed furniture does, but for appliances in their counters. Those and flat things exclude only their kin.
    """
    forms = np.array(list(map(form_of, names)))
    is_closed = (forms == "box") & ~np.array([name in TAXONOMY and bool(TAXONOMY[name].built_in) for name in names])
    are_rivals = (is_closed[:, None] & is_closed) | (are_kin(names) & (forms != "free"))
    lows_m, highs_m = boxes.centre_m[:, 1] + np.outer((-0.5, 0.5), boxes.size_m[:, 1])
    shared_m = np.minimum.outer(highs_m, highs_m) - np.maximum.outer(lows_m, lows_m)
    return are_rivals * shared_m.clip(min=0) / np.minimum.outer(*[boxes.size_m[:, 1]] * 2)


def behind_objects(wall_points_m: np.ndarray, footprints: np.ndarray) -> np.ndarray:
    """(N, 3) points of walls, each moved along its ray until it is behind the footprints on that ray."""
    if not len(footprints):
        return wall_points_m
    corners = shapely.get_coordinates(footprints).reshape(-1, 5, 2)
    reach = segment_hits(wall_points_m[:, ::2], corners[:, :-1].reshape(-1, 2), corners[:, 1:].reshape(-1, 2))
    return wall_points_m * np.where(reach < _MAX_WALL_PUSH, reach, 1).max(1, initial=1, keepdims=True)
