"""Putting a measured depth map in the place of the predicted one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage
from torch.nn import functional as F

from data_tools.frames import Camera
from data_tools.sources.rgbd import gravity
from data_tools.sources.rgbd.maps import resampled
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.network.geometry import level_axes
from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN, RoomOutputs

_SAMPLES = 3  # along each side of a cell
_MIN_MEASURED_SHARE = 0.05  # of the cells
_MAX_SCALE_RATIO = 2.2  # between the measured and the predicted depths; feet give 3.3
_MIN_AGREEMENT = 0.5
_DETAIL_CELLS = (1, 5)  # the narrowest and the widest blur, between which two maps of one photo agree
_SPREAD_CELLS = 4  # how far a correction reaches into a hole
_SEEN_THROUGH = 0.6  # in log; a depth so far beyond the predicted one is of something behind glass, or in a mirror
_MAX_TILT = np.radians(8)  # from the predicted up; farther, and the depth's flat surfaces have misled


@dataclass(frozen=True, eq=False)
class MeasuredDepth:
    """Each map has a value for each cell."""

    depth_m: np.ndarray  # holes are filled from the prediction
    log_correction: np.ndarray  # of the predicted depth, smoothed
    up: np.ndarray
    camera_height_m: float  # NaN if the floor doesn't show

    @classmethod
    def of(cls, depth_m: np.ndarray, cells: Cells, camera: Camera, predicted_up: np.ndarray) -> Self:
        """`depth_m` is zero at holes. Raises ValueError if it can't be this photo's depth in metres."""
        predicted, measured = np.log(cells.depth_m).reshape(cells.shape), _log_depth_of_cells(depth_m, *cells.shape)
        is_known = np.isfinite(measured) & (cells.chance_of("window", "mirror") < 0.5).reshape(cells.shape)
        if is_known.mean() < _MIN_MEASURED_SHARE:
            raise ValueError(
                f"it has a depth for under {_MIN_MEASURED_SHARE:.0%} of the photo, windows and mirrors aside"
            )
        residual = np.where(is_known, measured - predicted, 0)
        log_scale = np.median(residual[is_known])
        if agreement(measured, predicted, is_known) < _MIN_AGREEMENT:
            raise ValueError("its shapes aren't this photo's. It may be another photo's, flipped, or a disparity map")
        if abs(log_scale) > np.log(_MAX_SCALE_RATIO):
            raise ValueError(
                f"its depths are {np.exp(log_scale):.2g} times what the photo suggests, so its unit looks wrong. "
                "Give the metres in one unit with --depth-scale"
            )
        is_known &= residual - log_scale < _SEEN_THROUGH
        correction = log_scale + _blurred(residual - log_scale, is_known, _SPREAD_CELLS)
        filled_m = np.exp(np.where(is_known, measured, predicted + correction))
        return cls(filled_m, correction, *_level(depth_m, cells, camera, predicted_up))

    def mirrored(self) -> MeasuredDepth:
        flipped = self.depth_m[:, ::-1].copy(), self.log_correction[:, ::-1].copy()
        return MeasuredDepth(*flipped, self.up * (-1, 1, 1), self.camera_height_m)

    def corrected(self, room: RoomOutputs) -> RoomOutputs:
        """As if the network had estimated this depth, so that the object heads start from it."""
        maps = room.up.new_tensor(np.stack([np.log(self.depth_m), self.log_correction]))
        log_depth, correction = F.avg_pool2d(maps, CELLS_PER_TOKEN)
        up, log_scale = room.up.new_tensor(self.up), correction.median()
        log_height = room.log_camera_height + log_scale
        return replace(
            room,
            up=up[None],
            rays=room.rays @ level_axes(room.up[0]) @ level_axes(up).T,
            log_camera_height=log_height.new_tensor([self.camera_height_m]).log().nan_to_num(log_height.item()),
            log_ceiling_height=room.log_ceiling_height + log_scale,
            log_depth=log_depth[None],
            log_layout_depth=(room.log_layout_depth + correction).maximum(log_depth - 0.02),
        )


def agreement(measured: np.ndarray, predicted: np.ndarray, is_known: np.ndarray) -> float:
    """The correlation of two log depth maps' details. In broad outline, any two rooms are alike."""
    first, second = (
        np.subtract(*(_blurred(own - np.median(own[is_known]), is_known, blur) for blur in _DETAIL_CELLS))[is_known]
        for own in (measured, predicted)
    )
    return float(first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-9))


def _log_depth_of_cells(depth_m: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The median of each cell's known samples, or NaN. Any reading counts, so that a sparse map isn't missed."""
    if len(depth_m) < rows * _SAMPLES:
        depth_m = resampled(depth_m, columns * _SAMPLES, rows * _SAMPLES)
    y, x = np.nonzero(depth_m)
    y, x = (own[:: 1 + len(own) // (40 * rows * columns)] for own in (y, x))
    cell, values = y * rows // depth_m.shape[0] * columns + x * columns // depth_m.shape[1], np.log(depth_m[y, x])
    counts, ordered = np.bincount(cell, minlength=rows * columns), np.r_[values[np.lexsort((values, cell))], np.nan]
    return ordered[np.where(counts > 0, counts.cumsum() - (counts + 1) // 2, -1)].reshape(rows, columns)


def _blurred(values: np.ndarray, is_known: np.ndarray, sigma: float) -> np.ndarray:
    """The local mean of the known values, which fades to zero far from any."""
    total, weight = (ndimage.gaussian_filter(np.where(is_known, own, 0.0), sigma) for own in (values, 1))
    return total / (weight + 1e-3)


def _level(depth_m: np.ndarray, cells: Cells, camera: Camera, predicted_up: np.ndarray) -> tuple[np.ndarray, float]:
    kinds = (("floor", "rug"), ("wall",), ("ceiling",))
    shell = gravity.Shell(*((cells.chance_of(*names) > 0.8).reshape(cells.shape) for names in kinds))
    try:
        T_world_camera, floor_y_m = gravity.level_camera(camera, depth_m, shell)
    except ValueError:  # as from a sparse map
        return predicted_up, np.nan
    up = T_world_camera[1, :3]
    return (up, -floor_y_m) if up @ predicted_up > np.cos(_MAX_TILT) else (predicted_up, np.nan)
