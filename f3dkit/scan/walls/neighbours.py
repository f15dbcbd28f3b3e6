"""Cutting off the next rooms, which show through doorways whose lintels no photo caught."""

from collections.abc import Callable, Iterator

import numpy as np
import shapely
from shapely.ops import split

from f3dkit.scene.shell import segment_hits

_WIDEST_DOORWAY_M = 2.7
_DEEPEST_ALCOVE_M = 1.3
_MIN_UNSEEN_SHARE = 0.45  # of its walls, for a part to be another room though one of them runs on from this one's
_SAME_CORNER_M = 0.02


def without_next_rooms(
    floor: shapely.Polygon, cameras: np.ndarray, are_seen: Callable[[np.ndarray], np.ndarray]
) -> shapely.Polygon:
    """`cameras` are shapely points, and `are_seen` tells which (N, 2) places are near a wall that a photo shows."""
    while smaller := list(_cuts(floor, cameras, are_seen)):
        floor = min(smaller, key=lambda own: own.area).simplify(1e-4)
    return floor


def _cuts(
    floor: shapely.Polygon, cameras: np.ndarray, are_seen: Callable[[np.ndarray], np.ndarray]
) -> Iterator[shapely.Polygon]:
    """What is left if a wall that ends at a jutting corner is carried on across the room."""
    ring_m = shapely.get_coordinates(shapely.orient_polygons(floor).exterior)
    after = np.diff(ring_m, axis=0)
    before = np.roll(after, 1, axis=0)
    juts = np.linalg.det(np.stack([before, after], axis=1)) < 0
    for corner_m, *ways in zip(ring_m[:-1][juts], before[juts], -after[juts], strict=True):
        for way in ways / np.linalg.norm(ways, axis=1, keepdims=True):
            start_m = corner_m + way * _SAME_CORNER_M
            # A wall that goes on beyond the gap is met edge on, so its corner is looked for too.
            offsets_m = ring_m[:-1][juts] - start_m
            in_line_m = (offsets_m @ way)[(np.abs(offsets_m @ (-way[1], way[0])) < 1e-4) & (offsets_m @ way > 0)]
            gap_m = min([segment_hits(way, ring_m[:-1] - start_m, ring_m[1:] - start_m).min(), *in_line_m])
            if gap_m > _WIDEST_DOORWAY_M:
                continue
            end_m, is_in_line = start_m + way * gap_m, bool((in_line_m < gap_m + _SAME_CORNER_M).any())
            knife = shapely.LineString([corner_m - 1e-3 * way, end_m + 1e-3 * way])
            parts = split(floor, shapely.snap(knife, floor, 2e-3)).geoms
            if len(parts) != 2:
                continue
            for kept, rest in (tuple(parts), tuple(parts)[::-1]):
                walls = rest.exterior.difference(knife.buffer(_SAME_CORNER_M))
                places_m = shapely.get_coordinates(walls.segmentize(0.1))
                is_deep = np.abs((places_m - corner_m) @ (-way[1], way[0])).max(initial=0) > _DEEPEST_ALCOVE_M
                is_apart = is_deep and (is_in_line or 1 - are_seen(places_m).mean() > _MIN_UNSEEN_SHARE)
                if is_apart and not rest.intersects(cameras).any():
                    yield kept
