"""The intrinsics that a user gives, and the usual mistakes in them."""

import math
import reprlib
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from itertools import permutations
from numbers import Real

import numpy as np

from data_tools.errors import InputError
from data_tools.frames import Camera

type Intrinsics = Sequence[float] | Sequence[Sequence[float]] | np.ndarray  # fx, fy, cx, cy, or their 3×3 matrix

_NAMES = ("fx", "fy", "cx", "cy")
_MATRIX = "[[fx, 0, cx], [0, fy, cy], [0, 0, 1]]"
_NARROWEST_DEG, _WIDEST_DEG = 1, 140  # the widest lenses that keep lines straight see about 130°
_MAX_SQUEEZE = 3  # between fx and fy; anamorphic lenses go up to 2
_MAX_SKEW = 0.01  # of fx
_MAX_NORMALIZED_FOCAL = 4
_SQUARE_TOLERANCE = 0.03  # between an ordinary camera's fx and fy
_CENTRE_TOLERANCE = 0.1  # of the width or height, for an ordinary camera's principal point


def given_camera(intrinsics: object, width: int, height: int) -> Camera:
    values = _four_values(intrinsics)
    camera = Camera(width, height, *values)
    if mistake := _mistake(camera):
        raise InputError(f"The intrinsics {_listed(*values)} don't fit a {width}×{height} photo: {mistake}.")
    return camera


def unusual_camera_message(camera: Camera) -> str:
    """What is possible, but is as often a slip. Empty for an ordinary camera."""
    if not _has_square_pixels(camera):
        return f"fx is {camera.fx:g} and fy is {camera.fy:g}. That is right only for a stretched or anamorphic photo."
    if not _is_centred(camera):
        return (
            f"The principal point ({camera.cx:g}, {camera.cy:g}) is far from the middle of the "
            f"{camera.width}×{camera.height} photo. That is right for a crop or a shifted lens, but not if the "
            "intrinsics are for another size or rotation of it."
        )
    return ""


def is_one_camera(intrinsics: object) -> bool:
    """As against a list with each photo's."""
    if not isinstance(intrinsics, Sized) or isinstance(intrinsics, str | bytes | Mapping):
        return True
    if isinstance(intrinsics, Sequence) and any(own is None for own in intrinsics):
        return any(isinstance(own, Real) for own in intrinsics)
    array = _as_array(intrinsics)
    return array is not None and (array.ndim < 2 or array.shape == (3, 3))


def _as_array(value: object) -> np.ndarray | None:
    with suppress(TypeError, ValueError, OverflowError, RuntimeError):
        return np.asarray(value, float)
    return None


def _four_values(intrinsics: object) -> list[float]:
    array = _as_array(intrinsics)
    if array is None or array.shape not in ((4,), (3, 3)) or not np.isfinite(array).all():
        raise InputError(
            f"Intrinsics are four finite numbers fx, fy, cx, cy, or {_MATRIX}, not {reprlib.repr(intrinsics)}."
        )
    if array.shape == (4,):
        return array.tolist()
    (fx, skew, cx), (below, fy, cy), last_row = array.tolist()
    if not np.allclose([below, *last_row], [0, 0, 0, 1], atol=1e-6) or abs(skew) > _MAX_SKEW * abs(fx):
        hint = " This one looks transposed." if cx == cy == 0 and any(last_row[:2]) else ""
        raise InputError(f"An intrinsic matrix is {_MATRIX}, not {array.round(3).tolist()}.{hint}")
    return [fx, fy, cx, cy]


def _mistake(camera: Camera) -> str:
    """The likeliest slip behind values that no photo of this size would have. Empty if one could."""
    width, height, fx, fy, cx, cy = camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy
    if min(fx, fy) <= 0:
        return "fx and fy must be positive"
    if max(fx, fy, abs(cx), abs(cy)) <= _MAX_NORMALIZED_FOCAL:
        return (
            f"they look normalized. In pixels they would be {_listed(fx * width, fy * height, cx * width, cy * height)}"
        )
    if _is_centred(Camera(1, 1, fx, fy, cx, cy)):
        return f"cx and cy look normalized. In pixels they would be {_listed(cx * width, cy * height)}"
    if reordered := _in_another_order(camera):
        return reordered
    across_deg = max(math.degrees(2 * math.atan(side / 2 / focal)) for side, focal in ((width, fx), (height, fy)))
    if across_deg > _WIDEST_DEG:
        return (
            f"the lens would see {across_deg:.0f}°, so fx and fy look like millimetres. In pixels, a focal length is "
            f"millimetres × {max(width, height)} / the sensor's longer side, which is 36 for a 35 mm equivalent"
        )
    if across_deg < _NARROWEST_DEG:
        return f"the lens would see less than {_NARROWEST_DEG}°. Give fx and fy in pixels"
    if max(fx, fy) > _MAX_SQUEEZE * min(fx, fy):
        return f"fx and fy differ more than {_MAX_SQUEEZE} times. The order is fx, fy, cx, cy"
    if not _is_inside(camera):
        return "the principal point is outside it. They may be for another size or rotation of the photo"
    return ""


def _in_another_order(camera: Camera) -> str:
    """A crop alone, or a squeeze alone, is never questioned: each leaves half of an ordinary camera."""
    if _is_centred(camera) or (_has_square_pixels(camera) and _is_inside(camera)):
        return ""
    values = (camera.fx, camera.fy, camera.cx, camera.cy)
    for order in permutations(range(4)):
        meant = [values[place] for place in order]
        other = Camera(camera.width, camera.height, *meant)
        if _has_square_pixels(other) and _is_centred(other):
            given_order = ", ".join(_NAMES[order.index(place)] for place in range(4))
            return f"they look to be in the order {given_order}. As fx, fy, cx, cy they would be {_listed(*meant)}"
    return ""


def _has_square_pixels(camera: Camera) -> bool:
    return math.isclose(camera.fx, camera.fy, rel_tol=_SQUARE_TOLERANCE)


def _is_centred(camera: Camera) -> bool:
    return max(abs(camera.cx / camera.width - 0.5), abs(camera.cy / camera.height - 0.5)) <= _CENTRE_TOLERANCE


def _is_inside(camera: Camera) -> bool:
    return 0 <= camera.cx <= camera.width and 0 <= camera.cy <= camera.height


def _listed(*values: float) -> str:
    return " ".join(f"{value:g}" for value in values)
