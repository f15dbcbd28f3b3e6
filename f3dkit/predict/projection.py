"""Telling a 360° panorama from an ordinary photo, by its metadata, or by its shape and content."""

import re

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
_NOISE = 1  # in levels of 255
_MAX_SEAM_STEP = 2  # times the difference between the neighbouring columns
_CLEAR_POLE_SPREAD, _BAR_STEP = 0.07, 20
_MAX_POLE_SPREADS = (0.2, 0.8)  # along the plainer and the other end row, over that along the middle rows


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
    middle, spreads = image[_WIDTH // 16 : -_WIDTH // 16], image.std(1).mean(1)
    sides = middle[:, [0, -1]]
    seam, beside = np.abs(np.diff(sides, axis=1)).mean(), np.abs(sides - middle[:, [1, -2]]).mean()
    if sides.std(0).max() <= _NOISE:  # a plain frame joins too
        return False
    poles = np.sort(spreads[[0, -1]]) / spreads[_WIDTH // 8 : -_WIDTH // 8].mean().clip(min=_NOISE)
    has_bars = spreads[[4, -5]].max() < _NOISE / 2
    if seam < (beside + _NOISE / 2 if has_bars else _MAX_SEAM_STEP * (beside + _NOISE)):
        return bool((poles < _MAX_POLE_SPREADS).all())
    # A door's edge may lie on the seam. Then both poles must be clear, and not be a letterbox's plain bars.
    has_bars |= np.abs(np.diff(image.mean((1, 2)))).max() > _BAR_STEP
    return bool(poles.max() < _CLEAR_POLE_SPREAD and not has_bars)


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
