"""The equirectangular projection. Its frame is that of a level camera that looks at the picture's middle."""

import cv2
import numpy as np

from data_tools.cuboids import CORNERS, EDGES
from data_tools.frames import Camera, axis_rotation, move_points, transform
from data_tools.photos import resized
from f3dkit.scene.views import View

_EDGE_SAMPLES = 9
_CUBE_SIDE = 768  # pixels
_CUBE_FIELD = np.radians(100)  # faces overlap, so that nothing lies only on their borders
_CUBE_FACES_DEG = ((0, 0), (90, 0), (180, 0), (-90, 0), (0, -90), (0, 90))  # to the right, and upward


def panorama_camera(width: int, height: int) -> Camera:
    """Its focal lengths are pixels per radian."""
    return Camera(width, height, width / (2 * np.pi), height / np.pi, width / 2, height / 2)


def project(camera: Camera, points: np.ndarray) -> np.ndarray:
    """(..., 3) -> (..., 2) pixel coordinates in the panorama."""
    x, y, z = np.moveaxis(points, -1, 0)
    right, down = np.arctan2(x, z), np.arctan2(y, np.sqrt(x * x + z * z))
    return np.stack([right * camera.fx + camera.cx, down * camera.fy + camera.cy], -1)


def rays_through(camera: Camera, pixels: np.ndarray) -> np.ndarray:
    """(..., 2) -> (..., 3) unit directions."""
    right, down = np.moveaxis((pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy), -1, 0)
    return np.stack([np.cos(down) * np.sin(right), np.sin(down), np.cos(down) * np.cos(right)], -1)


def projected_bounds(box: np.ndarray, camera: Camera) -> np.ndarray:
    """x1, y1, x2, y2 around a cuboid. Across the seam, x2 is more than the width."""
    ends = move_points(box, CORNERS)[EDGES]
    x, y = project(camera, np.linspace(ends[:, 0], ends[:, 1], _EDGE_SAMPLES)).reshape(-1, 2).T
    x = np.sort(x)
    gaps = np.diff(x, append=x[0] + camera.width)
    left = x[(gaps.argmax() + 1) % len(x)]
    return np.array([left, y.min(), left + camera.width - gaps.max(), y.max()])


def turned_view(camera: Camera, right_deg: float, up_deg: float, panorama: np.ndarray | None = None) -> View:
    """What a pinhole camera at the panorama's centre shows."""
    rotation = axis_rotation("y", np.radians(right_deg)) @ axis_rotation("x", np.radians(up_deg))
    pixels = None if panorama is None else resampled(panorama, camera, rotation)
    return View("", camera, transform(rotation, np.zeros(3)), pixels)


def cube_views(panorama: np.ndarray | None = None) -> tuple[View, ...]:
    """Six that show everything: ahead, right, behind, left, down and up."""
    camera = Camera.centred(_CUBE_SIDE, _CUBE_SIDE, _CUBE_SIDE / 2 / np.tan(_CUBE_FIELD / 2))
    panorama = None if panorama is None else reduced_for(panorama, camera)
    return tuple(turned_view(camera, *angles_deg, panorama) for angles_deg in _CUBE_FACES_DEG)


def whole(picture: np.ndarray, camera: Camera) -> np.ndarray:
    """A panorama's picture or map, with black in place of any top or bottom that it lacks."""
    half_px, rows = camera.fy * np.pi / 2, len(picture) / camera.height
    top, bottom = (max(round(rows * own), 0) for own in (half_px - camera.cy, camera.cy + half_px - camera.height))
    return cv2.copyMakeBorder(picture, top, bottom, 0, 0, cv2.BORDER_CONSTANT) if top or bottom else picture


def reduced_for(panorama: np.ndarray, camera: Camera) -> np.ndarray:
    """No finer than this camera can sample without aliasing."""
    height = round(1.25 * np.pi * camera.fx)
    return resized(panorama, 2 * height, height) if len(panorama) > height else panorama


def resampled(
    panorama: np.ndarray, camera: Camera, R_panorama_camera: np.ndarray, interpolation: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """A picture or a map, as a pinhole camera at its centre sees it."""
    height, width = panorama.shape[:2]
    places = project(panorama_camera(width, height), camera.rays() @ R_panorama_camera.T.astype(np.float32))
    columns, rows = np.moveaxis(places.astype(np.float32) - 0.5, -1, 0)
    return cv2.remap(panorama, columns, rows.clip(0, height - 1), interpolation, borderMode=cv2.BORDER_WRAP)
