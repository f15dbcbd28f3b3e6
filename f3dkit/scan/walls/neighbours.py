"""Cutting off the next rooms, which show through doorways whose lintels no photo caught."""

from collections.abc import Callable, Iterator

import numpy as np
import shapely
from shapely.ops import split

from f3dkit.scene.shell import segment_hits

_WIDEST_DOORWAY_M = 2.7
_DEEPEST_ALCOVE_M = 1.3
_MIN_UNSEEN_SHARE = 0.45  # of its walls, for a part to be another room though one of them runs on from this one's
_SAME_CORNER_M, _STEP_M = 0.02, 0.1
_CORNER_REACH_M, _LEAST_STUB_M = 0.4, 0.35  # what is seen nearer a gap's end is the wall there


def without_next_rooms(
    floor: shapely.Polygon, cameras: np.ndarray, are_seen: Callable[[np.ndarray], np.ndarray]
) -> shapely.Polygon:
    """`cameras` are shapely points, and `are_seen` tells which (N, 2) places are near a wall that a photo shows."""
    while cuts := list(_cuts(floor, cameras, are_seen)):
        # The least first: a doorway's jamb, carried on, would cut this room in two.
        _, least = max(cuts, key=lambda cut: cut[0].area)
        of_same_doorway = (kept for kept, knife in cuts if least.buffer(_DEEPEST_ALCOVE_M).contains(knife))
        floor = min(of_same_doorway, key=lambda kept: kept.area).simplify(1e-4)
    return floor


def _cuts(
    floor: shapely.Polygon, cameras: np.ndarray, are_seen: Callable[[np.ndarray], np.ndarray]
) -> Iterator[tuple[shapely.Polygon, shapely.LineString]]:
    """What is left if a wall that ends at a jutting corner is carried on across the room; and that line."""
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
            if np.isinf(gap_m):
                continue
            # A wall that both rooms share may be seen within the gap, since no outline has one so thin.
            steps_m = np.arange(_CORNER_REACH_M, gap_m - _CORNER_REACH_M, _STEP_M)
            stub_m = _STEP_M * are_seen(start_m + np.outer(steps_m, way)).sum()
            if gap_m - stub_m > _WIDEST_DOORWAY_M:
                continue
            end_m, is_in_line = start_m + way * gap_m, bool((in_line_m < gap_m + _SAME_CORNER_M).any())
            knife = shapely.LineString([corner_m - 1e-3 * way, end_m + 1e-3 * way])
            parts = split(floor, shapely.snap(knife, floor, 2e-3)).geoms
            if len(parts) != 2:
                continue
            for kept, rest in (tuple(parts), tuple(parts)[::-1]):
                walls = rest.exterior.difference(knife.buffer(_SAME_CORNER_M))
                places_m = shapely.get_coordinates(walls.segmentize(_STEP_M))
                is_deep = np.abs((places_m - corner_m) @ (-way[1], way[0])).max(initial=0) > _DEEPEST_ALCOVE_M
                widens = np.ptp(places_m @ way) > gap_m + _DEEPEST_ALCOVE_M if is_deep else False
                is_glimpsed = is_deep and 1 - are_seen(places_m).mean() > _MIN_UNSEEN_SHARE
                is_apart = is_in_line or widens or is_glimpsed or stub_m > _LEAST_STUB_M
                if is_deep and is_apart and not rest.intersects(cameras).any():
                    yield kept, knife
