"""Choosing viewpoints in a furnished room."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.frames import Camera, axis_rotation, matrix_from_wxyz, transform
from data_tools.houses import Room
from data_tools.render.stage import Stage
from data_tools.seeding import Random
from data_tools.settings import CameraRule

THESIS_FOCAL_PER_WIDTH = 517.97 / 640
CLEARANCE_M = 0.1
_TRIES = 60  # for each view
_PREVIEW_WIDTH = 40


@dataclass(frozen=True, eq=False)
class Viewpoint:
    camera: Camera
    T_world_camera: np.ndarray


def camera_pose(position: np.ndarray, heading: float, tilt: float, roll: float) -> np.ndarray:
    """T_world_camera. Heading 0 looks along +z, and a positive tilt looks down; all in radians."""
    R_level_camera = np.diag([-1.0, -1.0, 1.0]) @ axis_rotation("z", roll)
    return transform(axis_rotation("y", heading) @ axis_rotation("x", tilt) @ R_level_camera, position)


def choose_viewpoints(
    stage: Stage, room: Room, targets: list[int], rule: CameraRule, size: tuple[int, int], count: int, rng: Random
) -> Iterator[Viewpoint]:
    """Up to `count` views of `size` (width, height). `targets` index the placements of the predicted classes."""
    scout = Scout(stage, room)
    wanted = count if scout.has_space else 0
    for crowd in (3, 1):  # a room with too little in it for the rule still gets views
        if rule == "thesis":
            searches = [_thesis_views(scout, size, sector, crowd, rng) for sector in rng.permutation(6)]
        else:
            order = np.resize(rng.permutation(targets), 2 * count if targets else 0)
            searches = [_varied_views(scout, size, target, crowd, rng) for target in order]
        for search in searches:
            if wanted and (found := next(search, None)):
                wanted -= 1
                yield found


def _thesis_views(scout: Scout, size: tuple[int, int], sector: int, crowd: int, rng: Random) -> Iterator[Viewpoint]:
    """1.5 to 1.6 m high, tilted 11° down, in one 60° sector, showing `crowd` objects of at least 1% of the image."""
    camera = Camera.centred(*size, THESIS_FOCAL_PER_WIDTH * size[0])
    for _ in range(_TRIES):
        position = scout.random_position(rng.uniform(1.5, 1.6), rng)
        heading = np.radians(60 * (sector + rng.random()))
        viewpoint = Viewpoint(camera, camera_pose(position, heading, np.radians(11), 0))
        if scout.is_free(position) and (scout.preview(viewpoint)[0] >= 0.01).sum() >= crowd:
            yield viewpoint


def _varied_views(scout: Scout, size: tuple[int, int], target: int, crowd: int, rng: Random) -> Iterator[Viewpoint]:
    """As people hold a camera: loosely aimed at one piece of furniture, from near or far."""
    field_of_view = np.radians(np.clip(rng.normal(65, 7), 48, 85))
    camera = Camera.centred(*size, size[0] / 2 / np.tan(field_of_view / 2))
    height, tilt = np.clip(rng.normal(1.42, 0.18), 0.9, 1.85), np.radians(np.clip(rng.normal(14, 6.5), -3, 35))
    roll = np.radians(rng.normal(0, 1.5))
    for _ in range(_TRIES):
        position = scout.random_position(height, rng)
        x, _, z = scout.centres[target] - position
        if np.hypot(x, z) < 1.2 or not scout.is_free(position):
            continue
        heading = np.arctan2(x, z) + rng.uniform(-0.4, 0.4) * field_of_view
        viewpoint = Viewpoint(camera, camera_pose(position, heading, tilt, roll))
        shares, depth_m = scout.preview(viewpoint)
        if shares[target] >= 0.01 and (shares >= 0.01).sum() >= crowd and (depth_m < 0.9).mean() < 0.12:
            yield viewpoint


class Scout:
    """Quick checks of candidate viewpoints."""

    def __init__(self, stage: Stage, room: Room) -> None:
        placements = stage.house.info.placements
        self._stage, self._floor_y = stage, room.floor_y_m
        self._area = shapely.Polygon(room.outline_xz_m).buffer(-CLEARANCE_M - 0.02)
        self.has_space = not self._area.is_empty
        self.centres = np.reshape([placement.centre_m for placement in placements], (-1, 3))
        self._rotations = matrix_from_wxyz(np.reshape([placement.rotation_wxyz for placement in placements], (-1, 4)))
        self._reach = np.reshape([placement.size_m for placement in placements], (-1, 3)) / 2 + CLEARANCE_M

    def random_position(self, height: float, rng: Random) -> np.ndarray:
        x, z = rng.point_in(self._area.bounds)
        return np.array([x, self._floor_y + height, z])

    def is_free(self, position: np.ndarray) -> bool:
        return bool(shapely.contains_xy(self._area, position[0], position[2])) and self.is_clear_of_things(position)

    def is_clear_of_things(self, position: np.ndarray) -> bool:
        in_boxes = np.abs(np.einsum("ni,nij->nj", position - self.centres, self._rotations)) < self._reach
        return not in_boxes.all(1).any()

    def preview(self, viewpoint: Viewpoint) -> tuple[np.ndarray, np.ndarray]:
        """Each placement's share of the image, and the depths, from a thumbnail."""
        camera = viewpoint.camera
        thumbnail = camera.resized(_PREVIEW_WIDTH, _PREVIEW_WIDTH * camera.height // camera.width)
        hits = self._stage.caster.first_hits(*thumbnail.world_rays(viewpoint.T_world_camera))
        counts = np.bincount(self._stage.face_instance[hits.face], minlength=len(self.centres) + 1)
        return counts[1:] / len(hits.face), hits.distance
