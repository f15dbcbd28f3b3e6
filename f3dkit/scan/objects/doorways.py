"""Ways out of the room that have no shut door: where the photos see through a wall, to floor beyond it."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from data_tools.synth.designs import Design
from f3dkit.scan.frame import Frame
from f3dkit.scan.objects.boxes import SIZE, objects_of
from f3dkit.scan.walls.outline import Outline
from f3dkit.scene import SceneObjects
from f3dkit.scene.objects import grid_of_model
from f3dkit.scene.shell import wall_hits

_DESIGN = Design("door", "doorway")
_STEP_M = 0.05  # along a wall
_BEYOND, _BEYOND_M = 1.12, 0.3  # times a wall's depth, and more, for a cell to show something behind it
_BAND_M = (0.3, 1.9)  # of heights, in which a doorway is clear
_MIN_SHARE, _MIN_FLOOR_CELLS = 0.5, 4
_WIDTH_M, _LEAST_HEIGHT_M = (0.55, 3.5), 2.0
_CASING_M, _OFFSETS_M = 0.065, (-0.1, 0.02)  # and how far its back and front lie before the wall
_IN_WALL_M, _MAX_TAKEN = 0.15, 0.5  # a door, window or mirror this near the wall takes up its stretch
_SCORE = 0.7  # of one that every cell agrees on


def doorways(frames: list[Frame], outline: Outline, objects: SceneObjects) -> SceneObjects:
    """In the world frame, as are the objects that are known already."""
    if len(outline.corners_m) < 2:
        return SceneObjects.none()
    walls, places_m, is_through, is_floor = map(
        np.concatenate, zip(*(_crossings(own, outline) for own in frames), strict=True)
    )
    fillers, rows = objects[np.isin(objects.category, ("door", "window", "mirror"))], []
    for wall, (left_m, right_m) in enumerate(pairwise(outline.corners_m)):
        length_m = np.linalg.norm(right_m - left_m)
        along = (right_m - left_m) / length_m
        inward, own = along[::-1] * (-1, 1), walls == wall
        run_m, y_m, through = (places_m[own][:, ::2] - left_m) @ along, places_m[own, 1], is_through[own]
        steps, in_band = (run_m / _STEP_M).astype(int).clip(min=0), (y_m > _BAND_M[0]) & (y_m < _BAND_M[1])
        clear, told = (
            ndimage.gaussian_filter1d(np.bincount(steps, in_band * one, 1).astype(float), 1) for one in (through, 1.0)
        )
        shares, offsets_m = clear / (told + 0.1), fillers.translation_m[:, ::2] - left_m
        spans_m = (offsets_m @ along)[:, None] + np.outer(fillers.size_m[:, 0], (-0.5, 0.5))
        spans_m = spans_m[np.abs(offsets_m @ inward) < _IN_WALL_M]
        for (stretch,) in ndimage.find_objects(ndimage.label(shares > _MIN_SHARE)[0]):
            start_m, end_m = np.clip(
                [stretch.start * _STEP_M - _CASING_M, stretch.stop * _STEP_M + _CASING_M], 0, length_m
            )
            width_m, inside = end_m - start_m, (run_m > start_m) & (run_m < end_m) & through
            is_taken = np.ptp(spans_m.clip(start_m, end_m), axis=1).sum() > _MAX_TAKEN * width_m
            if _WIDTH_M[0] < width_m < _WIDTH_M[1] and not is_taken and is_floor[own][inside].sum() >= _MIN_FLOOR_CELLS:
                height_m = min(max(np.quantile(y_m[inside], 0.99) + _CASING_M, _LEAST_HEIGHT_M), outline.height_m)
                x, z = left_m + along * (start_m + end_m) / 2 + inward * np.mean(_OFFSETS_M)
                size_m, score = (width_m, height_m, np.ptp(_OFFSETS_M)), _SCORE * shares[stretch].mean()
                rows.append((x, height_m / 2, z, *size_m, np.arctan2(*inward), score))
    table = np.reshape(rows, (-1, 8))
    grids = [grid_of_model(_DESIGN, size_m) for size_m in table[:, SIZE]]
    return objects_of(table[:, :7], ["door"] * len(table), table[:, 7], grids, [_DESIGN] * len(table))


def _crossings(frame: Frame, outline: Outline) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each cell that shows a wall or what lies behind it: the wall, where its ray meets that, whether it goes
    through, and whether it then shows floor."""
    maps = frame.maps
    rays = maps.cell_camera.rays() @ frame.rotation.T
    wall_m, walls = wall_hits(rays, outline.corners_m - frame.eye_m[::2])
    wall_m = np.minimum(wall_m, 1e3)
    places_m, is_floor = frame.eye_m + rays * wall_m[..., None], maps.chance_of("floor", "rug") > 0.5
    is_through = (maps.depth_m > _BEYOND * wall_m + _BEYOND_M) | (is_floor & (places_m[..., 1] > _BAND_M[0] / 2))
    is_through &= maps.chance_of("window", "mirror", "curtain") < 0.5
    counts = (
        (is_through | (maps.depth_m * _BEYOND > wall_m))
        & (places_m[..., 1] > 0)
        & (places_m[..., 1] < outline.height_m)
    )
    return walls[counts], places_m[counts], is_through[counts], is_floor[counts]
