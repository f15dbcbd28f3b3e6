"""What objects' footprints say of each other and of the walls. Everything is in the level frame."""

import numpy as np
import shapely

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_MAY_OVERLAP = 0.3  # of a footprint, with no suspicion
_MAX_WALL_PUSH = 1.25  # beyond this ratio, the object is more likely round a corner, or wrong


def footprints(centres_m: np.ndarray, sizes_m: np.ndarray, front_headings: np.ndarray) -> np.ndarray:
    """(N,) polygons of right and ahead."""
    own = _CORNERS * sizes_m[:, None, ::2] @ (1, 1j) * np.exp(-1j * front_headings)[:, None]
    return shapely.polygons(np.stack([own.real, own.imag], axis=-1) + centres_m[:, None, ::2])


def without_repeats(scores: np.ndarray, kinds: np.ndarray, outlines: np.ndarray) -> np.ndarray:
    """Scores, best first, lowered for objects that stand where a surer one of their kind does."""
    scores, areas = scores.copy(), shapely.area(outlines)
    for row in range(1, len(scores)):
        if len(rivals := np.flatnonzero(kinds[:row] == kinds[row])):
            shared = shapely.area(shapely.intersection(outlines[row], outlines[rivals])) / np.minimum(
                areas[row], areas[rivals]
            )
            doubt = ((shared - _MAY_OVERLAP) / (1 - _MAY_OVERLAP)).clip(0, 1) * (scores[rivals] / scores[row]).clip(
                max=1
            )
            scores[row] *= 1 - 0.8 * doubt.max()
    return scores


def behind_objects(wall_points_m: np.ndarray, outlines: np.ndarray) -> np.ndarray:
    """(N, 3) points of walls, each moved along its ray until it is behind the footprints on that ray."""
    if not len(outlines):
        return wall_points_m
    corners = shapely.get_coordinates(outlines).reshape(-1, 5, 2) @ (1, 1j)
    start, side, ray = corners[:, :-1].ravel(), np.diff(corners).ravel(), wall_points_m[:, None, ::2] @ (1, 1j)
    with np.errstate(divide="ignore", invalid="ignore"):
        reach, along = ((start.conj() * other).imag / (ray.conj() * side).imag for other in (side, ray))
    crosses = (along >= 0) & (along <= 1) & (reach < _MAX_WALL_PUSH)
    return wall_points_m * np.where(crosses, reach, 1).max(1, initial=1, keepdims=True)
