"""A flat surface in the photo, as seen from straight ahead."""

from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.frames import Camera
from f3dkit.export.evidence import Evidence

_MIN_FACING = 0.12  # the cosine of incidence below which the photo would only smear a surface
_SHARP_PERCENTILE = 35  # of the pixels' sizes on the surface, which a texel matches
_MAX_DEPTH_RATIO = 1.8  # what is this much further than those pixels is too blurred to keep
_MIN_PIXELS = 12


@dataclass(frozen=True, eq=False)
class Rectangle:
    """In the plane z = 0 of its frame, facing +z. Its texture's rows run down from the greatest y."""

    T_camera_plane: np.ndarray
    low_m: np.ndarray  # (2,) the least x and y
    size_m: np.ndarray  # (2,)

    def uv(self, points_plane: np.ndarray) -> np.ndarray:
        return ((points_plane[:, :2] - self.low_m) / self.size_m).astype(np.float32)

    def homography(self, camera: Camera, columns: int, rows: int) -> np.ndarray:
        """From a texel's column and row to a pixel's, times its depth. Both count from the first one's centre."""
        (across_m, down_m), (left_m, bottom_m) = self.size_m / (columns, rows), self.low_m
        top_m = bottom_m + self.size_m[1]
        to_plane = [(across_m, 0, left_m + across_m / 2), (0, -down_m, top_m - down_m / 2), (0, 0, 1)]
        to_pixel = np.array([(camera.fx, 0, camera.cx - 0.5), (0, camera.fy, camera.cy - 0.5), (0, 0, 1)])
        return to_pixel @ self.T_camera_plane[:3, [0, 1, 3]] @ to_plane


@dataclass(frozen=True, eq=False)
class Rectified:
    """The window of a rectangle's texture that the photo reaches."""

    pixels: np.ndarray  # (h, w, 3) uint8, as in the photo
    is_seen: np.ndarray  # (h, w)
    corner: tuple[int, int]  # the window's first row and column
    shape: tuple[int, int]  # the whole texture's rows and columns
    texel_m: float

    @property
    def window(self) -> tuple[slice, slice]:
        (top, left), (rows, columns) = self.corner, self.is_seen.shape
        return np.s_[top : top + rows, left : left + columns]


def rectified(
    evidence: Evidence, rectangle: Rectangle, is_clear: np.ndarray, max_side: int, max_window: int
) -> Rectified | None:
    """From the pixels of the evidence's maps that are clear, or None if too few of them show the rectangle.

    Its texels are as fine as the photo's pixels, unless the texture's side or the window's count would pass its limit.
    """
    camera = evidence.seen.camera
    rows, columns = np.nonzero(is_clear)
    places = np.linalg.pinv(rectangle.homography(camera, 1, 1)) @ [columns, rows, np.ones_like(rows)]
    depth_m = 1 / places[2].clip(min=1e-9)
    shares = places[:2] * depth_m + 0.5  # of the texture's width and height
    distance_m = -rectangle.T_camera_plane[:3, 2] @ rectangle.T_camera_plane[:3, 3]
    is_on = ((shares >= 0) & (shares <= 1)).all(0) & (distance_m > _MIN_FACING * depth_m)
    if is_on.sum() < _MIN_PIXELS:
        return None
    sharp_depth_m = np.percentile(depth_m[is_on][::7], _SHARP_PERCENTILE)
    is_on &= depth_m < _MAX_DEPTH_RATIO * sharp_depth_m
    shares = shares[:, is_on]
    pixel_m = sharp_depth_m / evidence.camera.fx * np.sqrt(max(sharp_depth_m / distance_m, 1))
    reached_m2 = (np.ptp(shares, axis=1) * rectangle.size_m).prod()
    texel_m = float(max(pixel_m, rectangle.size_m.max() / max_side, np.sqrt(reached_m2 / max_window)))
    size = np.rint(rectangle.size_m / texel_m).astype(int).clip(min=1)
    margin = evidence.camera.fx / camera.fx * pixel_m / texel_m  # a pixel of the maps, in texels
    first = np.floor(shares.min(1) * size - margin).astype(int).clip(0, size - 1)
    window = np.ceil(shares.max(1) * size + margin).astype(int).clip(first + 1, size) - first

    def warped(image: np.ndarray, own: Camera, interpolation: int) -> np.ndarray:
        homography = rectangle.homography(own, *size) @ [(1, 0, first[0]), (0, 1, first[1]), (0, 0, 1)]
        flags, border = interpolation | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE * (image.ndim == 3)
        return cv2.warpPerspective(image, homography, window.tolist(), flags=flags, borderMode=border)

    mask = np.zeros(is_clear.shape, np.uint8)
    mask[rows[is_on], columns[is_on]] = 1
    is_seen = warped(mask, camera, cv2.INTER_NEAREST).view(bool)
    pixels = warped(*evidence.photo(1.4 * texel_m / pixel_m), cv2.INTER_LINEAR)
    return Rectified(pixels, is_seen, (first[1], first[0]), (size[1], size[0]), texel_m) if is_seen.any() else None
