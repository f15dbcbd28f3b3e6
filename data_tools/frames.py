"""Rotations, rigid transforms and the pinhole camera. docs/formats.md defines the frames."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation


def wxyz_from_matrix(rotation: np.ndarray) -> np.ndarray:
    """(..., 3, 3) -> (..., 4), with w >= 0."""
    flat = Rotation.from_matrix(rotation.reshape(-1, 3, 3)).as_quat(canonical=True, scalar_first=True)
    return flat.reshape(*rotation.shape[:-2], 4)


def matrix_from_wxyz(wxyz: np.ndarray) -> np.ndarray:
    """(..., 4) -> (..., 3, 3)."""
    return Rotation.from_quat(wxyz.reshape(-1, 4), scalar_first=True).as_matrix().reshape(*wxyz.shape[:-1], 3, 3)


def geodesic_deg(a_wxyz: np.ndarray, b_wxyz: np.ndarray) -> np.ndarray:
    """The angle of the rotation between unit quaternions, broadcast over leading axes."""
    cosine = np.abs(np.einsum("...i,...i->...", a_wxyz, b_wxyz))
    return np.degrees(2 * np.arccos(np.minimum(cosine, 1)))


def axis_rotation(axis: str, radians: float) -> np.ndarray:
    """A right-handed turn about "x", "y" or "z". About y, a quarter turn takes +z to +x."""
    i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    rotation = np.eye(3)
    rotation[i, i] = rotation[j, j] = np.cos(radians)
    rotation[j, i], rotation[i, j] = np.sin(radians), -np.sin(radians)
    return rotation


def quarter_turns(wxyz: np.ndarray) -> np.ndarray:
    """(..., 4) -> (..., 4 turns, 4): an object's rotation after 0 to 3 quarter turns about its own up axis."""
    turns = np.array([axis_rotation("y", turn * np.pi / 2) for turn in range(4)])
    return wxyz_from_matrix(matrix_from_wxyz(wxyz)[..., None, :, :] @ turns)


def turned_sizes(size: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(..., 3), (...,) -> (..., 3): an odd number of quarter turns swaps width and depth."""
    return np.where(turns[..., None] % 2, size[..., ::-1], size)


def transform(linear: np.ndarray, translation: np.ndarray) -> np.ndarray:
    """(3, 3), (3,) -> (4, 4)."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, translation
    return matrix


def move_points(T_dst_src: np.ndarray, points_src: np.ndarray) -> np.ndarray:
    """(4, 4), (..., 3) -> (..., 3)."""
    return points_src @ T_dst_src[:3, :3].T + T_dst_src[:3, 3]


def fitted_size(width: int, height: int, longest_side: int) -> tuple[int, int]:
    factor = longest_side / max(width, height)
    return round(width * factor), round(height * factor)


@dataclass(frozen=True)
class Camera:
    """Pinhole intrinsics in pixels. The centre of pixel (column, row) is at (column + 0.5, row + 0.5)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def centred(cls, width: int, height: int, focal_px: float) -> Camera:
        return cls(width, height, focal_px, focal_px, width / 2, height / 2)

    def resized(self, width: int, height: int) -> Camera:
        x, y = width / self.width, height / self.height
        return replace(self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=self.cx * x, cy=self.cy * y)

    def fitted(self, longest_side: int) -> Camera:
        return self.resized(*fitted_size(self.width, self.height, longest_side))

    def rays(self) -> np.ndarray:
        """(height, width, 3) directions through pixel centres, scaled to z = 1."""
        rays = np.ones((self.height, self.width, 3), np.float32)
        rays[..., 0] = (np.arange(self.width) + 0.5 - self.cx) / self.fx
        rays[..., 1] = ((np.arange(self.height) + 0.5 - self.cy) / self.fy)[:, None]
        return rays

    def rays_through(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) pixel coordinates -> (..., 3), scaled to z = 1."""
        return np.insert((pixels - (self.cx, self.cy)) / (self.fx, self.fy), 2, 1, axis=-1)

    def world_rays(self, T_world_camera: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The camera's position, and (H·W, 3) directions that advance one metre of depth each."""
        pose = T_world_camera.astype(np.float32)
        return pose[:3, 3], self.rays().reshape(-1, 3) @ pose[:3, :3].T

    def mirrored(self) -> Camera:
        """For the image flipped left to right."""
        return replace(self, cx=self.width - self.cx)

    def project(self, points_camera: np.ndarray) -> np.ndarray:
        """(..., 3) -> (..., 2) pixel coordinates."""
        return points_camera[..., :2] / points_camera[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)
