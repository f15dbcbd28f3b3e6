"""From tracks to a scene's objects."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from data_tools.taxonomy import form_of
from f3dkit.scan.frame import Frame
from f3dkit.scan.objects.boxes import CENTRE, SIZE, YAW, objects_of
from f3dkit.scan.objects.track import Track
from f3dkit.scan.walls.outline import Outline
from f3dkit.scene import SceneObjects
from f3dkit.scene.shell import wall_hits

_BEYOND_WALL_M = 0.3  # what is farther outside is in another room, or in a mirror
_LEAST_ZOOM = 0.75
_GROWING = {"free": (1, 0, 1), "box": (1, 1, 0), "flat": (1, 1, 0)}  # the axes along which points may enlarge a box
_COME_IN_SETS = ("chair", "stool")
_MAX_MISFIT = 0.15  # in log, between the sides of two seats of one set


def merged_objects(
    tracks: list[Track], frames: list[Frame], outline: Outline, min_score: float
) -> tuple[SceneObjects, np.ndarray]:
    """In the world frame, best first, with no 2D boxes; and the (N, 3) reaches of their sizes' intervals."""
    room = outline.floor.buffer(_BEYOND_WALL_M)
    tracks = [own for own in tracks if shapely.contains_xy(room, *own.box[CENTRE][::2])]
    scored = [(own.score(frames), own) for own in tracks]
    scored = sorted((own for own in scored if own[0] >= min_score), key=lambda own: -own[0])
    if not scored:
        return SceneObjects.none(), np.zeros((0, 3))
    scores, tracks = np.array([score for score, _ in scored]), [track for _, track in scored]
    clearest = [track.clearest() for track in tracks]
    boxes = np.array([track.box_around_points(_growing_axes(track.category)) for track in tracks])
    for box, track, own in zip(boxes, tracks, clearest, strict=True):
        if form_of(track.category) == "flat" and track.category != "rug":
            _bring_to_wall(box, frames[own.frame].eye_m, outline)
    designs, grids = [own.design for own in clearest], [own.voxels for own in clearest]
    objects = objects_of(boxes, [track.category for track in tracks], scores, grids, designs)
    objects = replace(objects, library_model=np.fromiter((own.library_model for own in clearest), object))
    return _completed(_with_matching_seats(objects)), np.array([own.size_reach for own in clearest])


def _bring_to_wall(box: np.ndarray, eye_m: np.ndarray, outline: Outline) -> None:
    """A door or a picture that lies behind a wall comes forward to it, along the line of sight."""
    (share,), (wall,) = wall_hits(box[None, CENTRE] - eye_m, outline.corners_m - eye_m[::2])
    if _LEAST_ZOOM < share < 1 - box[SIZE][::2].min() / np.linalg.norm(box[CENTRE] - eye_m):
        x, z = outline.corners_m[wall + 1] - outline.corners_m[wall]
        box[CENTRE] = eye_m + share * (box[CENTRE] - eye_m)
        box[SIZE] = share * box[SIZE][::2].max(), share * box[SIZE][1], box[SIZE][::2].min()
        box[YAW] = np.arctan2(-z, x)


def _completed(objects: SceneObjects) -> SceneObjects:
    designs = (
        design and design.completed(size_m) for design, size_m in zip(objects.design, objects.size_m, strict=True)
    )
    return replace(objects, design=np.fromiter(designs, object))


def _growing_axes(category: str) -> np.ndarray:
    """A seat's points are often its neighbour's."""
    return np.array(_GROWING["free" if category == "rug" else form_of(category)], bool) & (
        category not in _COME_IN_SETS
    )


def _with_matching_seats(objects: SceneObjects) -> SceneObjects:
    """Seats of one kind and nearly one size take the surest one's design, and their mean size."""
    size_m, designs, models = objects.size_m.copy(), objects.design.copy(), objects.library_model.copy()
    sets = defaultdict[int, list[int]](list)
    for row in np.flatnonzero(np.isin(objects.category, _COME_IN_SETS) & objects.design.astype(bool)).tolist():
        misfits = {first: np.abs(np.log(size_m[first] / size_m[row])).mean() for first in sets}
        alike = (own for own in sets if designs[own].kind == designs[row].kind and misfits[own] < _MAX_MISFIT)
        sets[next((own for own in alike if objects.category[own] == objects.category[row]), row)].append(row)
    for first, rows in sets.items():
        size_m[rows], designs[rows], models[rows] = size_m[rows].mean(0), designs[first], models[first]
    translation_m = objects.translation_m + (size_m - objects.size_m) * (0, 0.5, 0)
    return replace(
        objects, size_m=size_m, voxel_extent_m=size_m, translation_m=translation_m, design=designs, library_model=models
    )
