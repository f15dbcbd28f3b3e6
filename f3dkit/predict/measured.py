"""Putting a measured depth map in the place of the predicted one."""

from dataclasses import replace

import numpy as np

from data_tools.sources.rgbd import gravity
from data_tools.sources.rgbd.maps import resampled
from f3dkit.predict.maps import ViewMaps, local_mean

_SAMPLES = 3  # along each side of a cell
_MIN_MEASURED_SHARE = 0.05  # of the cells
_MAX_SCALE_RATIO = 2.2  # between the measured and the predicted depths; feet give 3.3
_MIN_AGREEMENT = 0.5
_DETAIL_CELLS = (1, 5)  # the narrowest and the widest blur, between which two maps of one photo agree
_SPREAD_CELLS = 4  # how far a correction reaches into a hole
_SEEN_THROUGH = 0.6  # in log; a depth so far beyond the predicted one is of something behind glass, or in a mirror
_MAX_TILT = np.radians(8)  # from the predicted up; farther, and the depth's flat surfaces have misled


def depth_fault(maps: ViewMaps, depth_m: np.ndarray) -> str:
    """Why a map, which is zero at holes, can't be this photo's depth in metres. Empty if it can."""
    predicted, measured, is_known = _log_depths(maps, depth_m)
    if is_known.mean() < _MIN_MEASURED_SHARE:
        return f"it has a depth for under {_MIN_MEASURED_SHARE:.0%} of the photo, windows and mirrors aside"
    if agreement(measured, predicted, is_known) < _MIN_AGREEMENT:
        return "its shapes aren't this photo's. It may be another photo's, flipped, or a disparity map"
    if abs(log_scale := np.median((measured - predicted)[is_known])) > np.log(_MAX_SCALE_RATIO):
        return (
            f"its depths are {np.exp(log_scale):.2g} times what the photo suggests, so its unit looks wrong. "
            "Give the metres in one unit with --depth-scale"
        )
    return ""


def with_measured_depth(maps: ViewMaps, depth_m: np.ndarray) -> ViewMaps:
    """Holes, glass and mirrors are filled from the prediction. The map must have no `depth_fault`."""
    predicted, measured, is_known = _log_depths(maps, depth_m)
    residual = np.where(is_known, measured - predicted, 0)
    log_scale = np.median(residual[is_known])
    is_known &= residual - log_scale < _SEEN_THROUGH
    maps = maps.corrected(log_scale + local_mean(residual - log_scale, is_known, _SPREAD_CELLS))
    filled_m = np.where(is_known, np.exp(measured), maps.depth_m)
    return replace(maps, depth_m=filled_m, layout_depth_m=np.maximum(maps.layout_depth_m, filled_m), is_measured=True)


def levelled_by_depth(maps: ViewMaps, depth_m: np.ndarray) -> ViewMaps:
    """With gravity and the camera's height from the depth map's flat surfaces, if it has enough."""
    kinds = (("floor", "rug"), ("wall",), ("ceiling",))
    shell = gravity.Shell(*(maps.chance_of(*names) > 0.8 for names in kinds))
    try:
        T_world_camera, floor_y_m = gravity.level_camera(maps.camera, depth_m, shell)
    except ValueError:  # as from a sparse map
        return maps
    if (up := T_world_camera[1, :3]) @ maps.up <= np.cos(_MAX_TILT):
        return maps
    return replace(maps, up=up, camera_height_m=maps.camera_height_m if np.isnan(floor_y_m) else -floor_y_m)


def agreement(measured: np.ndarray, predicted: np.ndarray, is_known: np.ndarray) -> float:
    """The correlation of two log depth maps' details. In broad outline, any two rooms are alike."""
    first, second = (
        np.subtract(*(local_mean(own - np.median(own[is_known]), is_known, blur) for blur in _DETAIL_CELLS))[is_known]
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


def _log_depths(maps: ViewMaps, depth_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each cell: the predicted one, the measured one, and whether that counts."""
    measured = _log_depth_of_cells(depth_m, *maps.shape)
    return np.log(maps.depth_m), measured, np.isfinite(measured) & (maps.chance_of("window", "mirror") < 0.5)
