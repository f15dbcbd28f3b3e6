"""A flat surface in the photos, as seen from straight ahead."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.frames import Camera
from f3dkit.export.colours import LINEAR_LEVELS, to_srgb
from f3dkit.export.evidence import Evidence
from f3dkit.export.filling import blended

_MIN_FACING = 0.12  # the cosine of incidence below which the photo would only smear a surface
_SHARP_PERCENTILE = 35  # of the pixels' sizes on the surface, which a texel matches
_MAX_DEPTH_RATIO = 1.8  # what is this much further than those pixels is too blurred to keep
_MIN_PIXELS = 12
_SEAM_M = 0.05  # over which one view fades into another


@dataclass(frozen=True, eq=False)
class Rectangle:
    """In the plane z = 0 of its frame, facing +z. Its texture's rows run down from the greatest y."""

    T_scene_plane: np.ndarray
    low_m: np.ndarray  # (2,) the least x and y
    size_m: np.ndarray  # (2,)

    def uv(self, points_plane: np.ndarray) -> np.ndarray:
        return ((points_plane[:, :2] - self.low_m) / self.size_m).astype(np.float32)

    def homography(self, camera: Camera, T_scene_camera: np.ndarray, columns: int, rows: int) -> np.ndarray:
        """From a texel's column and row to a pixel's, times its depth. Both count from the first one's centre."""
        (across_m, down_m), (left_m, bottom_m) = self.size_m / (columns, rows), self.low_m
        top_m = bottom_m + self.size_m[1]
        to_plane = [(across_m, 0, left_m + across_m / 2), (0, -down_m, top_m - down_m / 2), (0, 0, 1)]
        to_pixel = np.array([(camera.fx, 0, camera.cx - 0.5), (0, camera.fy, camera.cy - 0.5), (0, 0, 1)])
        return to_pixel @ np.linalg.solve(T_scene_camera, self.T_scene_plane)[:3, [0, 1, 3]] @ to_plane


@dataclass(frozen=True, eq=False)
class Rectified:
    """The window of a rectangle's texture that the photos reach."""

    pixels: np.ndarray  # (h, w, 3) uint8, as the best photo exposes them
    is_seen: np.ndarray  # (h, w)
    corner: tuple[int, int]  # the window's first row and column
    shape: tuple[int, int]  # the whole texture's rows and columns
    texel_m: float
    gain: np.ndarray  # (3,) on linear RGB, from `pixels` to albedo

    @property
    def window(self) -> tuple[slice, slice]:
        (top, left), (rows, columns) = self.corner, self.is_seen.shape
        return np.s_[top : top + rows, left : left + columns]


@dataclass(frozen=True, eq=False)
class _Footprint:
    """Where one view shows a rectangle well."""

    evidence: Evidence
    is_on: np.ndarray  # of the evidence's maps
    shares: np.ndarray  # (2, 2) the least and the greatest, of the texture's width and height
    pixel_m: float  # how large the photo's pixels are there

    def texels(self, size: np.ndarray, texel_m: float) -> np.ndarray:
        """(2, 2) the first column and row that it reaches, and those after the last."""
        margin = self.evidence.camera.fx / self.evidence.seen.camera.fx * self.pixel_m / texel_m  # a pixel of the maps
        first = np.floor(self.shares[0] * size - margin).astype(int).clip(0, size - 1)
        return np.array([first, np.ceil(self.shares[1] * size + margin).astype(int).clip(first + 1, size)])


def rectified(
    clear: Mapping[Evidence, np.ndarray], rectangle: Rectangle, max_side: int, max_window: int
) -> Rectified | None:
    """From the pixels of each view's maps that are clear, or None if too few of them show the rectangle.

    Each view lies over those after it. Texels are as fine as the first one's pixels, unless the texture's side or the
    window's count would pass its limit.
    """
    footprints = [found for view, mask in clear.items() if (found := _footprint(view, mask, rectangle))]
    if not footprints:
        return None
    best = footprints[0].evidence
    reached_m2 = (np.ptp([own.shares for own in footprints], axis=(0, 1)) * rectangle.size_m).prod()
    texel_m = float(max(footprints[0].pixel_m, rectangle.size_m.max() / max_side, np.sqrt(reached_m2 / max_window)))
    size = np.rint(rectangle.size_m / texel_m).astype(int).clip(min=1)
    reaches = np.array([own.texels(size, texel_m) for own in footprints])
    first, shape = reaches.min((0, 1)), np.ptp(reaches, axis=(0, 1))[::-1]
    pixels, is_seen = np.zeros((*shape, 3), np.uint8), np.zeros(shape, bool)
    for footprint, reach in zip(footprints[::-1], reaches[::-1], strict=True):
        own, is_own = _warped(footprint, rectangle, size, reach, texel_m)
        if footprint.evidence is not best:
            own = _exposed(own, footprint.evidence.lighting.gain / best.lighting.gain)
        (left, top), (right, bottom) = reach - first
        at = np.s_[top:bottom, left:right]
        if is_seen[at].any():
            under = np.where(is_seen[at][..., None], pixels[at], own)
            own = blended(own, under, is_own, _SEAM_M / texel_m)
        pixels[at], is_seen[at] = own, is_seen[at] | is_own
    gain = best.lighting.gain / np.median(best.lighting.shading[clear[best]])
    return (
        Rectified(pixels, is_seen, (first[1], first[0]), (size[1], size[0]), texel_m, gain) if is_seen.any() else None
    )


def _footprint(evidence: Evidence, is_clear: np.ndarray, rectangle: Rectangle) -> _Footprint | None:
    seen, (rows, columns) = evidence.seen, np.nonzero(is_clear)
    homography = rectangle.homography(seen.camera, seen.T_scene_camera, 1, 1)
    places = np.linalg.pinv(homography) @ [columns, rows, np.ones_like(rows)]
    depth_m = 1 / places[2].clip(min=1e-9)
    shares = places[:2] * depth_m + 0.5
    distance_m = rectangle.T_scene_plane[:3, 2] @ (seen.T_scene_camera - rectangle.T_scene_plane)[:3, 3]
    is_on = ((shares >= 0) & (shares <= 1)).all(0) & (distance_m > _MIN_FACING * depth_m)
    if is_on.sum() < _MIN_PIXELS:
        return None
    sharp_depth_m = np.percentile(depth_m[is_on][::7], _SHARP_PERCENTILE)
    is_on &= depth_m < _MAX_DEPTH_RATIO * sharp_depth_m
    mask, shares = np.zeros(is_clear.shape, bool), shares[:, is_on]
    mask[rows[is_on], columns[is_on]] = True
    pixel_m = sharp_depth_m / evidence.camera.fx * np.sqrt(max(sharp_depth_m / distance_m, 1))
    return _Footprint(evidence, mask, np.array([shares.min(1), shares.max(1)]), pixel_m)


def _warped(
    footprint: _Footprint, rectangle: Rectangle, size: np.ndarray, reach: np.ndarray, texel_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """The photo and its mask, over the texels that it reaches in a texture of this size."""
    seen, ((left, top), (right, bottom)) = footprint.evidence.seen, reach.tolist()

    def warped(image: np.ndarray, own: Camera, interpolation: int) -> np.ndarray:
        homography = rectangle.homography(own, seen.T_scene_camera, *size) @ [(1, 0, left), (0, 1, top), (0, 0, 1)]
        flags, border = interpolation | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE * (image.ndim == 3)
        return cv2.warpPerspective(image, homography, (right - left, bottom - top), flags=flags, borderMode=border)

    pixels = warped(*footprint.evidence.photo(1.4 * texel_m / footprint.pixel_m), cv2.INTER_LINEAR)
    return pixels, warped(footprint.is_on.view(np.uint8), seen.camera, cv2.INTER_NEAREST).view(bool)


def _exposed(pixels: np.ndarray, gain: np.ndarray) -> np.ndarray:
    return cv2.LUT(pixels, np.rint(255 * to_srgb(LINEAR_LEVELS[:, None] * gain)).astype(np.uint8)[None])
