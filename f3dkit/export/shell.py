"""The room's shell: a floor, walls and a ceiling that no ray through one photo can escape.

A plan point is (right, ahead) of the camera, which is the world's (x, −z). Walls run clockwise from above.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import shapely

from data_tools.cuboids import CORNERS
from data_tools.frames import move_points, transform
from data_tools.taxonomy import TAXONOMY
from f3dkit.export.visibility import unit
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

PLAN_AXES = np.array([(1.0, 0, 0), (0, 0, -1)])  # in the world

_OPEN_REACH_M = 12  # how far the room goes in a direction that has no wall
_FAR_M = 1000  # beyond any room
_CAMERA_MARGIN_M = 0.4  # of floor around the camera
_VIEW_MARGIN_M = 0.05  # past the photo's edges
_VIEW_SAMPLES = 33  # rays along each side of the photo
_TOUCH_M = 1e-4
_SLIVER_M = 0.01  # wide enough that rounding never closes it
_REBATE_M = 0.004  # a door or window overlaps its wall by this much, so that no ray passes between them


@dataclass(frozen=True, eq=False)
class Wall:
    T_world_wall: np.ndarray  # from its bottom left corner: x along it, y up, z into the room
    length_m: float
    openings: dict[int, np.ndarray]  # by the object that fills each: (2, 2) the least and the greatest x, y


@dataclass(frozen=True, eq=False)
class Shell:
    walls: list[Wall]
    height_m: float
    ceiling: shapely.Geometry  # in plan: all that the walls bound, closed round behind the camera
    floor: shapely.Geometry  # the same, and what lies under objects that reach past the walls
    axes: np.ndarray  # (2, 2) in plan: along the longest wall, and a quarter turn anticlockwise from that


@lru_cache(maxsize=8)
def room_shell(scene: Scene) -> Shell | None:
    if (room := scene.room) is None:
        return None
    pose = T_world_camera(scene)
    corners = move_points(pose, np.reshape(room.outline, (-1, 3))) @ PLAN_AXES.T
    boxes = pose @ np.reshape(scene.objects.cuboids(), (-1, 4, 4))
    box_corners = np.reshape([move_points(box, CORNERS) @ PLAN_AXES.T for box in boxes], (-1, len(CORNERS), 2))
    footprints = [shapely.multipoints(points).convex_hull for points in box_corners]
    axes = _main_axes(corners)
    if room.closed:
        corners = corners[::-1] if shapely.LinearRing(corners).is_ccw else corners
        inside, sides = _polygon(corners), list(pairwise([*corners, corners[0]]))
    elif not is_one_photo(scene):
        cameras = move_points(pose, np.array([view.T_scene_camera[:3, 3] for view in scene.viewpoints()])) @ PLAN_AXES.T
        inside, sides = _before_walls(corners, cameras, box_corners.reshape(-1, 2), axes), list(pairwise(corners))
    else:
        reach_m = np.linalg.norm(corners, axis=1).max(initial=0) + _OPEN_REACH_M
        view = _view_in_plan(scene, room.height, reach_m)
        corners = _lengthened(corners, view)
        inside = _closed_behind(corners, shapely.GeometryCollection([view, *footprints]), axes)
        sides = [*pairwise(corners), *_open_sides(inside, corners, _view_in_plan(scene, room.height, _FAR_M))]
    fillers = {index: box for index, box in enumerate(boxes) if _fills_openings(scene.objects.category[index])}
    walls = [_wall(left, right, room.height, fillers) for left, right in sides]
    return Shell(walls, room.height, inside, shapely.union_all([inside, *footprints]), axes)


def is_one_photo(scene: Scene) -> bool:
    """Then all that it shows lies ahead of one camera, and its walls are in order round that."""
    return scene.projection == "pinhole" and not scene.views


def _main_axes(corners: np.ndarray) -> np.ndarray:
    along = max(np.diff(corners, axis=0), key=lambda side: side @ side, default=np.array([1.0, 0]))
    return np.array([along, (-along[1], along[0])]) / np.linalg.norm(along)


def _polygon(corners: np.ndarray) -> shapely.Geometry:
    """Even if its sides cross."""
    return shapely.make_valid(shapely.Polygon(corners), method="structure", keep_collapsed=False)


def _view_in_plan(scene: Scene, height_m: float, reach_m: float) -> shapely.Geometry:
    """What the photo would show, out to `reach_m`, between a floor and a ceiling with no walls."""
    camera, pose = scene.camera, T_world_camera(scene)
    columns, rows = np.meshgrid(*(np.linspace(0, side, _VIEW_SAMPLES) for side in (camera.width, camera.height)))
    rays = np.dstack([(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones_like(rows)])
    rays = rays.reshape(-1, 3) @ pose[:3, :3].T
    rise, run = rays[:, 1], rays @ PLAN_AXES.T
    inverse_depth = np.max(
        [-rise / pose[1, 3], rise / (height_m - pose[1, 3]), np.linalg.norm(run, axis=1) / reach_m], axis=0
    )
    return shapely.LineString([(0, 0), *(run / inverse_depth[:, None])]).convex_hull.buffer(_VIEW_MARGIN_M, quad_segs=2)


def _lengthened(corners: np.ndarray, view: shapely.Geometry) -> np.ndarray:
    """The first and the last wall go on until they leave the view."""
    longer = corners.copy()
    for end, neighbour in ((0, 1), (-1, -2)) if len(corners) else ():
        if shapely.contains_xy(view, *corners[end]):
            onward = corners[end] - corners[neighbour]
            onward /= np.linalg.norm(onward)
            line = shapely.LineString([corners[end], corners[end] + _OPEN_REACH_M * onward])
            longer[end] += onward * line.intersection(view).length
    return longer


def _closed_behind(corners: np.ndarray, covered: shapely.Geometry, axes: np.ndarray) -> shapely.Geometry:
    """The area before the walls, and a rectangle around the camera, the outline's ends and the rest of `covered`."""
    before = behind = shapely.Polygon()
    if len(corners):
        first, *_, last = np.unwrap(np.arctan2(*corners.T))
        headings = np.linspace(last, first, 9)
        before = _polygon(np.r_[[(0, 0)], corners])
        behind = _polygon(np.r_[corners, _FAR_M * np.c_[np.sin(headings), np.cos(headings)]])
    rest = [shapely.difference(part, behind).difference(before) for part in shapely.get_parts(covered)]
    around_camera = _CAMERA_MARGIN_M * np.r_[axes, -axes]
    rectangle = _bounds(np.r_[corners[:1], corners[-1:], around_camera, shapely.get_coordinates(rest)], axes)
    pieces = shapely.get_parts(rectangle.difference(behind).union(before))
    return max(pieces, key=lambda piece: piece.area).simplify(_TOUCH_M / 100)


def _before_walls(corners: np.ndarray, cameras: np.ndarray, others: np.ndarray, axes: np.ndarray) -> shapely.Geometry:
    """What lies on the inner side of an open outline of any shape, within a rectangle around it and all the points."""
    around_cameras = (cameras[:, None] + _CAMERA_MARGIN_M * np.r_[axes, -axes]).reshape(-1, 2)
    rectangle = _bounds(np.r_[corners, around_cameras, others], axes)
    if not len(corners):
        return rectangle
    along = unit(np.diff(corners, axis=0))
    extended = np.r_[[corners[0] - _FAR_M * along[0]], corners, [corners[-1] + _FAR_M * along[-1]]]
    lines = shapely.union_all([rectangle.buffer(_SLIVER_M, join_style="mitre").boundary, shapely.LineString(extended)])
    inward = (corners[:-1] + corners[1:]) / 2 + _SLIVER_M / 2 * np.c_[along[:, 1], -along[:, 0]]
    pieces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    return shapely.union_all(pieces[shapely.intersects(pieces, shapely.multipoints(np.r_[inward, cameras]))])


def _bounds(points: np.ndarray, axes: np.ndarray) -> shapely.Polygon:
    """The least rectangle around them that has its sides along the axes."""
    along_axes = points @ axes.T
    return shapely.transform(shapely.box(*along_axes.min(0), *along_axes.max(0)), lambda own: own @ axes)


def _open_sides(
    inside: shapely.Polygon, corners: np.ndarray, view: shapely.Geometry
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The sides of `inside` that the photo shows and that are not on the outline."""
    outline = shapely.LineString(corners).buffer(_TOUCH_M)
    ring = shapely.get_coordinates(shapely.orient_polygons(inside, exterior_cw=True).exterior)
    unwalled = [shapely.LineString(side).difference(outline) for side in pairwise(ring)]
    return [
        side
        for side, line in zip(pairwise(ring), unwalled, strict=True)
        if line.intersection(view).length > 10 * _TOUCH_M
    ]


def _fills_openings(category: str) -> bool:
    return category in TAXONOMY and "opening" in TAXONOMY[category].supports


def _wall(left: np.ndarray, right: np.ndarray, height_m: float, fillers: dict[int, np.ndarray]) -> Wall:
    length_m, up = float(np.linalg.norm(right - left)), np.array([0.0, 1, 0])
    along = (right - left) @ PLAN_AXES / length_m
    pose = transform(np.c_[along, up, np.cross(along, up)], left @ PLAN_AXES)
    T_wall_world, size_m = np.linalg.inv(pose), np.array([length_m, height_m])
    openings = {index: _opening(T_wall_world @ box, size_m) for index, box in fillers.items()}
    return Wall(pose, length_m, {index: bounds for index, bounds in openings.items() if bounds is not None})


def _opening(box_wall: np.ndarray, wall_size_m: np.ndarray) -> np.ndarray | None:
    """The rectangle of a wall that a box fills, if the wall passes between the whole of its back and of its front."""
    back, front = move_points(box_wall, CORNERS).reshape(4, 2, 3).swapaxes(0, 1)
    offsets_m = np.sort(np.c_[back[:, 2], front[:, 2]])
    if offsets_m[:, 0].max() > _TOUCH_M or offsets_m[:, 1].min() < -_TOUCH_M or np.ptp(offsets_m, axis=1).min() == 0:
        return None
    crossings = back + (front - back) * (back[:, 2:] / (back[:, 2:] - front[:, 2:]))
    low, high = np.sort(crossings[:, :2], axis=0)[1:3]  # the inner two of four, in case it leans
    low = np.where(low < _TOUCH_M, 0, low + _REBATE_M)
    high = np.where(high > wall_size_m - _TOUCH_M, wall_size_m, high - _REBATE_M)
    return np.array([low, high]) if (high - low > _REBATE_M).all() else None
