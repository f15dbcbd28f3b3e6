"""A panorama as a ring of ordinary photos, all taken from one place."""

from dataclasses import replace

import cv2
import numpy as np

from data_tools.frames import Camera
from f3dkit.predict.measured import depth_fault, with_measured_depth
from f3dkit.predict.model import Surveyor
from f3dkit.predict.observation import Depth, Observation, depth_refusal
from f3dkit.scan.assembly import Chooser, Origin, assembled
from f3dkit.scan.frame import Frame, sampled
from f3dkit.scan.poses.levelling import on_floor, up_by_edges
from f3dkit.scan.scanning import check_is_room
from f3dkit.scene import Scene, panorama
from f3dkit.scene.level import level_pose

_FIELD = np.radians(100)
_CAMERA = Camera.centred(640, 480, 320 / np.tan(_FIELD / 2))
_TILTS_DEG = (-24, 8) * 4  # in turn, to show the foot and the top of a near wall
_OWN_HEIGHT_CELLS, _FLOOR_WEIGHT = 100, 3  # beside one cell that two crops share: a crop's own guess, and a floor cell


def panorama_scene(
    model: Surveyor, seen: Observation, camera: Camera, min_score: float, force: bool, choose: Chooser | None
) -> Scene:
    depth = seen.depth and replace(seen.depth, depth_m=panorama.whole(seen.depth.depth_m, camera))
    frames, T_world_panorama = panorama_frames(model, panorama.whole(seen.photo.pixels, camera), depth)
    check_is_room(frames, f"{seen.photo.name} doesn't", force)
    origin = Origin(camera, "equirectangular", T_world_panorama)
    return assembled(frames, origin, "depth" if depth else "estimated", min_score, choose)


def panorama_frames(model: Surveyor, pixels: np.ndarray, depth: Depth | None) -> tuple[list[Frame], np.ndarray]:
    """And T_world_panorama. A panorama's depth is the distance along each ray."""
    pixels, step_deg = panorama.reduced_for(pixels, _CAMERA), 360 / len(_TILTS_DEG)
    poses = [panorama.turned_view(_CAMERA, n * step_deg, tilt).T_scene_camera for n, tilt in enumerate(_TILTS_DEG)]
    crops = [panorama.resampled(pixels, _CAMERA, pose[:3, :3]) for pose in poses]
    surveys = [model.survey(crop, _CAMERA, "given") for crop in crops]
    up = up_by_edges(crops[1::2], [pose[:3, :3] for pose in poses[1::2]], _CAMERA.fx)
    frames = [
        Frame("", crop, survey, survey.maps(_CAMERA, up @ pose[:3, :3]), pose)
        for crop, survey, pose in zip(crops, surveys, poses, strict=True)
    ]
    if depth:
        _measure(frames, depth)
    height_m = float(np.median([frame.maps.camera_height_m for frame in frames]))
    T_world_panorama = level_pose(up, height_m)
    for frame in frames:
        frame.T_world_camera = T_world_panorama @ frame.T_world_camera
    if depth:
        on_floor(frames)
    else:
        _share_scale(frames)
    return frames, level_pose(up, frames[0].eye_m[1])


def _share_scale(frames: list[Frame]) -> None:
    """Each crop has guessed a scale of its own. They should agree where they overlap, and with the floor."""
    unit, rows = np.eye(len(frames)), []
    for index, frame in enumerate(frames):
        points_m, height_m = frame.points_m, frame.eye_m[1]
        rows.append((unit[index], np.log(height_m / frame.maps.camera_height_m), _OWN_HEIGHT_CELLS))
        drops_m = (height_m - points_m[..., 1])[frame.maps.chance_of("floor", "rug") > 0.9]
        if (drops_m > 0).any():
            rows.append((unit[index], np.log(height_m / np.median(drops_m[drops_m > 0])), _FLOOR_WEIGHT * len(drops_m)))
        for other in range(index):
            places, depth_m, shared = frames[other].look_at(points_m)
            if shared.any():
                ratios = sampled(frames[other].maps.depth_m, places[shared]) / depth_m[shared]
                rows.append((unit[index] - unit[other], np.log(np.median(ratios)), shared.sum()))
    terms, targets, cells = map(np.array, zip(*rows, strict=True))
    log_factors = np.linalg.lstsq(terms * np.sqrt(cells)[:, None], targets * np.sqrt(cells))[0]
    for frame, log_factor in zip(frames, log_factors, strict=True):
        frame.maps = frame.maps.corrected(log_factor)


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
