"""What a photo shows at each place, in a form that any number of photos can be compared in."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from data_tools.frames import Camera


@dataclass(frozen=True, eq=False)
class ViewMaps:
    """Each map has (h, w) cells over the whole photo. Directions are in the camera frame, and depths along its z."""

    camera: Camera  # the photo's
    labels: tuple[str, ...]  # the BACKGROUNDS, then the model's classes
    probabilities: np.ndarray  # (h, w, labels)
    depth_m: np.ndarray
    layout_depth_m: np.ndarray  # of the empty room
    layout_wall_chance: np.ndarray  # that the empty room shows a wall there
    up: np.ndarray
    wall_normal: np.ndarray  # of some wall; most others are square to it
    camera_height_m: float
    log_correction: np.ndarray  # by which the depths differ from the model's own, smoothed
    is_measured: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.depth_m.shape[0], self.depth_m.shape[1]

    @property
    def cell_camera(self) -> Camera:
        return self.camera.resized(*self.shape[::-1])

    @property
    def points_m(self) -> np.ndarray:
        return self.cell_camera.rays() * self.depth_m[..., None]

    def chance_of(self, *names: str) -> np.ndarray:
        return self.probabilities[..., np.isin(self.labels, names)].sum(-1)

    def depth_at(self, pixels: np.ndarray) -> np.ndarray:
        """(N, 2) in the photo -> (N,), interpolated."""
        cells = pixels * (self.shape[1] / self.camera.width, self.shape[0] / self.camera.height) - 0.5
        return 1 / ndimage.map_coordinates(1 / self.depth_m, cells.T[::-1], order=1, mode="nearest")

    def corrected(self, log_factor: np.ndarray | float) -> ViewMaps:
        """With its depths scaled by one factor, or by one for each cell."""
        return replace(
            self,
            depth_m=self.depth_m * np.exp(log_factor),
            layout_depth_m=self.layout_depth_m * np.exp(log_factor),
            camera_height_m=self.camera_height_m * float(np.exp(np.median(log_factor))),
            log_correction=self.log_correction + log_factor,
        )


def local_mean(values: np.ndarray, weights: np.ndarray, sigma: float, prior_weight: float = 1e-3) -> np.ndarray:
    """Weighted, over a Gaussian window. It fades to zero where the mean weight falls below `prior_weight`."""
    total, weight = (ndimage.gaussian_filter(np.where(weights, own * weights, 0.0), sigma) for own in (values, 1))
    return total / (weight + prior_weight)
