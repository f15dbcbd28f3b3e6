"""What objects' footprints say of each other and of the walls. Everything is in the level frame."""

import numpy as np
import shapely

from f3dkit.methods.lift.inference.walls import segment_hits

_MAY_OVERLAP = 0.3  # of a footprint, with no suspicion
_MAX_DOUBT = 0.8  # of its score, that a repeat loses
_MAX_WALL_PUSH = 1.25  # beyond this ratio, the object is more likely round a corner, or wrong


def without_repeats(scores: np.ndarray, kinds: np.ndarray, footprints: np.ndarray) -> np.ndarray:
    """Scores, best first, lowered for objects that stand where a surer one of their kind does."""
    scores, areas = scores.copy(), shapely.area(footprints)
    for row in range(1, len(scores)):
        if len(rivals := np.flatnonzero(kinds[:row] == kinds[row])):
            shared_areas = shapely.area(shapely.intersection(footprints[row], footprints[rivals]))
            overlaps = (shared_areas / np.minimum(areas[row], areas[rivals]) - _MAY_OVERLAP) / (1 - _MAY_OVERLAP)
            doubts = overlaps.clip(0, 1) * (scores[rivals] / scores[row]).clip(max=1)
            scores[row] *= 1 - _MAX_DOUBT * doubts.max()
    return scores


def behind_objects(wall_points_m: np.ndarray, footprints: np.ndarray) -> np.ndarray:
    """(N, 3) points of walls, each moved along its ray until it is behind the footprints on that ray."""
    if not len(footprints):
        return wall_points_m
    corners = shapely.get_coordinates(footprints).reshape(-1, 5, 2)
    reach = segment_hits(wall_points_m[:, ::2], corners[:, :-1].reshape(-1, 2), corners[:, 1:].reshape(-1, 2))
    return wall_points_m * np.where(reach < _MAX_WALL_PUSH, reach, 1).max(1, initial=1, keepdims=True)
