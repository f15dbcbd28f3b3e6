"""A scene from above."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely

from f3dkit.export.shell import room_shell
from f3dkit.export.world import T_world_camera
from f3dkit.plan.pieces import Piece, pieces_of
from f3dkit.plan.sight import Viewpoint, ending_in_sight, seen_floor, unseen_spans_m
from f3dkit.plan.uncertainty import Uncertainty, uncertainty_of
from f3dkit.plan.walls import Wall, walls_of
from f3dkit.scene import Scene


@dataclass(frozen=True, eq=False)
class FloorPlan:
    pieces: list[Piece]  # one for each of the scene's objects
    walls: list[Wall]  # clockwise
    closed: bool  # if not, the room goes on beyond `floor`
    height_m: float | None  # of the ceiling
    floor: shapely.Geometry  # without a room: what lies between the camera and the pieces
    viewpoints: list[Viewpoint]
    is_panorama: bool  # and so its viewpoints are one camera
    uncertainty: Uncertainty | None

    @cached_property
    def seen(self) -> shapely.Geometry:
        """The floor that some photo shows."""
        return seen_floor(self.floor, self.viewpoints, self.walls, self.pieces)

    @cached_property
    def unseen_wall_spans_m(self) -> list[np.ndarray]:
        """For each wall, (N, 2) starts and ends of the stretches that no photo shows."""
        return unseen_spans_m(self.walls, self.viewpoints, self.height_m or 0)

    @property
    def seen_wall_lengths_m(self) -> list[float]:
        spans_m = zip(self.walls, self.unseen_wall_spans_m, strict=True)
        return [wall.length_m - float(np.diff(unseen_m).sum()) for wall, unseen_m in spans_m]

    def taken(self, height_m: float) -> shapely.Geometry:
        """The floor on which something stands, or over which something hangs lower than this."""
        low = [piece.footprint for piece in self.pieces if piece.is_obstacle and piece.bottom_m < height_m]
        return shapely.union_all(low)

    @cached_property
    def door_clearance(self) -> shapely.Geometry:
        return shapely.union_all([piece.clearance for piece in self.pieces])


@lru_cache(maxsize=8)
def floor_plan(scene: Scene) -> FloorPlan:
    pose, room, shell = T_world_camera(scene), scene.room, room_shell(scene)
    # The shell's walls after those of the outline only close off the view.
    shell_walls = shell.walls[: max(0, len(room.outline) - (not room.closed))] if room and shell else []
    wall_of = {index: number for number, wall in enumerate(shell_walls) for index in wall.openings}
    pieces = pieces_of(scene.objects, pose, wall_of)
    walls = walls_of(shell_walls, pieces)
    viewpoints = [Viewpoint(view.camera, pose @ view.T_scene_camera) for view in scene.viewpoints()]
    if room and not room.closed:
        walls = ending_in_sight(walls, viewpoints, room.height)
    if shell:
        floor = shell.ceiling
    else:
        cameras = [shapely.Point(viewpoint.place_m) for viewpoint in viewpoints]
        floor = shapely.GeometryCollection([*cameras, *(piece.footprint for piece in pieces)]).convex_hull.buffer(0)
    closed, height_m = (room.closed, room.height) if room else (False, None)
    is_panorama = scene.projection == "equirectangular"
    return FloorPlan(pieces, walls, closed, height_m, floor, viewpoints, is_panorama, uncertainty_of(scene))
