"""Telling a 360° panorama from an ordinary photo, by its metadata, or by its shape and content."""

import re

import cv2
import numpy as np

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.photos import Photo, resized
from f3dkit.scene.panorama import panorama_camera

SWEEP_ADVICE = (
    "A phone's sweep panorama is another projection, which bends walls. "
    "Use a whole 360° panorama, or `f3d scan` with ordinary photos."
)
SWEEP_ASPECT = 2.5  # no camera's sensor is as wide
_TOLERANCE = 0.02  # of proportions
_WIDTH = 512  # at which content is judged
_POLE_ROWS, _SHIFT = 3, 8
_MAX_SEAM_STEP = 0.5  # of the difference between columns that lie `_SHIFT` apart
_MAX_POLE_STEP = 0.35  # likewise, of that difference at the poles to that at the equator


def panorama_camera_of(photo: Photo, is_panorama: bool | None) -> Camera | None:
    """None for an ordinary photo. `is_panorama` is the user's word, if any."""
    if is_panorama is False:
        return None
    height, width, _ = photo.pixels.shape
    if camera := _stated_camera(photo):
        return camera
    is_two_to_one = abs(width / height / 2 - 1) <= _TOLERANCE
    if is_panorama and not is_two_to_one:
        raise InputError(
            f"{photo.name} is {width}×{height}, and a 360° panorama is twice as wide as high. {SWEEP_ADVICE}"
        )
    return panorama_camera(width, height) if is_two_to_one and (is_panorama or wraps_round(photo.pixels)) else None


def wraps_round(pixels: np.ndarray) -> bool:
    """Whether its sides join, and each of its top and bottom rows shows hardly more than one point."""
    image = resized(pixels, _WIDTH, _WIDTH // 2).astype(np.float32)
    middle = image[_WIDTH // 16 : -_WIDTH // 16]
    steps = np.abs(image - np.roll(image, _SHIFT, axis=1))[:, _SHIFT:].mean((1, 2))
    beside = np.abs(middle[:, [0, -1]] - middle[:, [_SHIFT, -1 - _SHIFT]]).mean()
    joins = np.abs(middle[:, 0] - middle[:, -1]).mean() < max(beside, _MAX_SEAM_STEP * steps.mean())
    has_frame = cv2.meanStdDev(middle[:, [0, -1]])[1].max() < 2
    pole_step = max(steps[:_POLE_ROWS].mean(), steps[-_POLE_ROWS:].mean())
    return bool(joins and not has_frame and pole_step < _MAX_POLE_STEP * steps[_WIDTH // 8 : -_WIDTH // 8].mean())


def _stated_camera(photo: Photo) -> Camera | None:
    """From Google's Photo Sphere fields, unless an editor has since cut the picture."""
    fields = dict(re.findall(r"""GPano:(\w+)\s*(?:=\s*["']|>)\s*([\w.-]+)""", photo.xmp))
    if (projection := fields.get("ProjectionType", "").lower()) not in ("equirectangular", "cylindrical"):
        return None
    height, width, _ = photo.pixels.shape

    def stated(name: str, otherwise: float) -> float:
        text = fields.get(f"{name}Pixels", "")
        return int(text) if text.isdecimal() and len(text) < 9 and (int(text) or name.endswith("Top")) else otherwise

    own_width = stated("CroppedAreaImageWidth", stated("FullPanoWidth", width))
    own_height, whole_width = stated("CroppedAreaImageHeight", own_width / 2), stated("FullPanoWidth", own_width)
    if abs(own_width / own_height * height / width - 1) > _TOLERANCE:
        return None
    top = stated("CroppedAreaTop", (whole_width / 2 - own_height) / 2)
    shows_horizon = top < whole_width / 4 < top + own_height <= (1 + _TOLERANCE) * whole_width / 2
    if projection == "cylindrical" or own_width < (1 - _TOLERANCE) * whole_width or not shows_horizon:
        raise InputError(f"{photo.name} is only part of a panorama, by its metadata. {SWEEP_ADVICE}")
    per_radian = whole_width / (2 * np.pi)
    whole = Camera(1, 1, 1 / (2 * np.pi), per_radian / own_height, 0.5, (whole_width / 4 - top) / own_height)
    return whole.resized(width, height)
