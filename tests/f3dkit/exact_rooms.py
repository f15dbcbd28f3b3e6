"""Frames of an empty room from a model that makes no mistakes, but for those that a test asks for."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from data_tools.frames import Camera
from data_tools.render.cameras import camera_pose
from data_tools.seeding import Random
from data_tools.taxonomy import BACKGROUNDS
from f3dkit.predict.maps import ViewMaps
from f3dkit.scan.frame import Frame
from f3dkit.scene.shell import layout_depth_m

CAMERA = Camera.centred(320, 240, 190)
HEIGHT_M = 2.6
RECTANGLE = np.array([(0, 0), (5, 0), (5, 4), (0, 4.0)])
L_SHAPE = np.array([(0, 0), (6, 0), (6, 2.5), (3.5, 2.5), (3.5, 5), (0, 5.0)])
CUT_CORNER = np.array([(0, 0), (5, 0), (5, 2.6), (3.6, 4), (0, 4.0)])


@dataclass(frozen=True, eq=False)
class ExactSurvey:
    corners_m: np.ndarray
    T_world_camera: np.ndarray
    depth_gain: float = 1.0
    wallpaper: int = 0  # rooms with the same look alike
    camera, source, looks_like_a_room = CAMERA, "given", True

    def offsets_m(self, columns, rows):
        """From the camera to what each cell shows, along the world's axes; and the depths."""
        rays, (x, y, z) = (
            CAMERA.resized(columns, rows).rays() @ self.T_world_camera[:3, :3].T,
            self.T_world_camera[:3, 3],
        )
        depth_m = layout_depth_m(rays, np.r_[self.corners_m, self.corners_m[:1]] - (x, z), y, HEIGHT_M - y, 50)
        return rays * depth_m[..., None], depth_m

    @property
    def looks(self):
        rng, points_m = Random("wallpaper", self.wallpaper), self.offsets_m(28, 21)[0] + self.T_world_camera[:3, 3]
        return np.cos(points_m @ rng.normal(0, 3.5, (3, 192)) + rng.uniform(0, 7, 192)).astype(np.float32)

    def maps(self, camera=CAMERA, up=None):
        y_m = self.offsets_m(56 * 3, 42 * 3)[0][..., 1] + self.T_world_camera[1, 3]
        kinds = np.dstack([y_m < 1e-3, (y_m >= 1e-3) & (y_m <= HEIGHT_M - 1e-3), y_m > HEIGHT_M - 1e-3, 0 * y_m])
        chances, depth_m = kinds.reshape(42, 3, 56, 3, 4).mean((1, 3)), self.offsets_m(56, 42)[1] * self.depth_gain
        (x, z), rotation = np.subtract(*next(pairwise(self.corners_m))), self.T_world_camera[:3, :3]
        normal, height_m = np.array([z, 0, -x]) / np.hypot(x, z), self.T_world_camera[1, 3] * self.depth_gain
        grids = chances, depth_m, depth_m, chances[..., 1]
        return ViewMaps(camera, BACKGROUNDS, *grids, rotation[1], normal @ rotation, height_m, 0 * depth_m)


def frame_at(corners_m, x, z, heading_deg, tilt_deg=5, **faults):
    pose = camera_pose(np.array([x, 1.4, z]), *np.radians([heading_deg, tilt_deg, 0]))
    survey = ExactSurvey(corners_m, pose, **faults)
    return Frame(f"{heading_deg}.jpg", np.zeros((24, 32, 3), np.uint8), survey, survey.maps(), pose.copy())


def walk_round(corners_m, count=10, gains=None):
    """On a circle about (2, 2), looking across it."""
    angles = np.arange(count) * 360 / count
    places = 2 + 1.3 * np.c_[np.sin(np.radians(angles)), np.cos(np.radians(angles))]
    gains = np.ones(count) if gains is None else gains
    return [
        frame_at(corners_m, *own[0], own[1] + 180, depth_gain=own[2]) for own in zip(places, angles, gains, strict=True)
    ]


def measured(frames):
    return [replace(frame, maps=replace(frame.maps, is_measured=True)) for frame in frames]
