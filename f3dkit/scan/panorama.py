"""A panorama as a ring of ordinary photos, all taken from one place."""

from dataclasses import replace

import cv2
import numpy as np

from data_tools.frames import Camera
from f3dkit.predict.measured import depth_fault, with_measured_depth
from f3dkit.predict.model import Surveyor
from f3dkit.predict.observation import Depth, depth_refusal
from f3dkit.scan.frame import Frame
from f3dkit.scan.poses.levelling import mean_direction, on_floor
from f3dkit.scene import panorama
from f3dkit.scene.level import level_pose

_FIELD = np.radians(100)
_CAMERA = Camera.centred(640, 480, 320 / np.tan(_FIELD / 2))
_TILTS_DEG = (-24, 8) * 4  # in turn, to show the foot and the top of a near wall
_LEVEL_UP = np.array([0, -1.0, 0])
_MAX_LEVEL_TILT = np.radians(3)  # 360° cameras level their pictures better than the network could


def panorama_frames(model: Surveyor, pixels: np.ndarray, depth: Depth | None) -> tuple[list[Frame], np.ndarray]:
    """And T_world_panorama. A panorama's depth is the distance along each ray."""
    pixels, frames = panorama.reduced_for(pixels, _CAMERA), []
    for number, tilt_deg in enumerate(_TILTS_DEG):
        view = panorama.turned_view(_CAMERA, number * 360 / len(_TILTS_DEG), tilt_deg)
        own = panorama.resampled(pixels, _CAMERA, view.T_scene_camera[:3, :3])
        survey = model.survey(own, _CAMERA, "given")
        frames.append(Frame("", own, survey, survey.maps(_CAMERA), view.T_scene_camera))
    up = mean_direction(np.array([frame.rotation @ frame.maps.up for frame in frames]))
    up = _LEVEL_UP if up @ _LEVEL_UP > np.cos(_MAX_LEVEL_TILT) else up
    for frame in frames:
        frame.maps = frame.survey.maps(_CAMERA, up @ frame.rotation)
    if depth:
        _measure(frames, depth)
    height_m = float(np.median([frame.maps.camera_height_m for frame in frames]))
    T_world_panorama = level_pose(up, height_m)
    for frame in frames:
        frame.T_world_camera = T_world_panorama @ frame.T_world_camera
        if not depth:  # each crop has guessed a scale of its own
            frame.maps = frame.maps.corrected(np.log(height_m / frame.maps.camera_height_m))
    if depth:
        on_floor(frames)
    for frame in frames:
        frame.maps = replace(frame.maps, camera_height_m=float(frame.eye_m[1]))
    return frames, level_pose(up, frames[0].eye_m[1])


def _measure(frames: list[Frame], depth: Depth) -> None:
    along_ray, faults = np.linalg.norm(_CAMERA.rays(), axis=-1), []
    for frame in frames:
        depth_m = panorama.resampled(depth.depth_m, _CAMERA, frame.rotation, cv2.INTER_NEAREST) / along_ray
        if fault := depth_fault(frame.maps, depth_m):
            faults.append(fault)
        else:
            frame.maps = with_measured_depth(frame.maps, depth_m)
    if 2 * len(faults) > len(frames):
        raise depth_refusal(depth.name, max(faults, key=faults.count))
