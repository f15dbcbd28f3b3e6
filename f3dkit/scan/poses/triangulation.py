"""Correcting predicted depths by where the rays of matched places cross."""

import numpy as np

from f3dkit.predict.maps import local_mean
from f3dkit.scan.frame import Frame, sampled
from f3dkit.scan.poses.matches import Matches

_FLOOR_ERROR, _MATCH_ERROR = 0.04, 0.03  # in log, at best
_DEPTH_ERROR = 0.1  # in log, of a predicted depth
_REGION_CELLS, _REGION_PRIOR = 5, 2.0  # a correction's reach, and the weight for each cell that says there is none
_FLOOR_WEIGHT = 0.02  # of a cell; they all err together
_MIN_FLOOR_SLOPE = 0.15


def correct_depths(frames: list[Frame], matches: Matches, knows_floor: bool) -> None:
    """Each photo's scale, and then a smooth field over it. If it `knows_floor`, that is at y = 0 and counts too."""
    log_factors, weights = _crossings(frames, matches)
    for index, frame in enumerate(frames):
        if frame.maps.is_measured:
            continue
        own, shape = matches.frames == index, frame.maps.shape
        cells = sampled(np.arange(np.prod(shape)).reshape(shape), matches.places[own])
        values, trust = log_factors[own], weights[own]
        if knows_floor:
            drops = (frame.eye_m[1] - frame.points_m[..., 1]).ravel()
            is_steep = drops > _MIN_FLOOR_SLOPE * frame.maps.depth_m.ravel()
            floor = np.flatnonzero((frame.maps.chance_of("floor", "rug").ravel() > 0.9) & is_steep)
            cells, values = np.r_[cells, floor], np.r_[values, np.log(frame.eye_m[1] / drops[floor])]
            trust = np.r_[trust, np.full(len(floor), _FLOOR_WEIGHT / _FLOOR_ERROR**2)]
        frame.maps = frame.maps.corrected(_field(cells, values, trust, shape))


def _field(cells: np.ndarray, values: np.ndarray, trust: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    scale = np.quantile(np.r_[values, 0], 0.5, weights=np.r_[trust, 5 / _DEPTH_ERROR**2], method="inverted_cdf")
    trust = trust / (1 + ((values - scale) / _DEPTH_ERROR) ** 2) ** 2
    totals, weights = (np.bincount(cells, own * trust, np.prod(shape)).reshape(shape) for own in (values - scale, 1))
    return scale + local_mean(totals / weights.clip(min=1e-9), weights, _REGION_CELLS, _REGION_PRIOR)


def _crossings(frames: list[Frame], matches: Matches) -> tuple[np.ndarray, np.ndarray]:
    """(N, 2) for each end: the log of where its ray passes the other over its predicted depth, and that's weight."""
    poses = np.array([frame.T_world_camera for frame in frames])[matches.frames]
    reaches_m, baseline_m = (
        (poses[..., :3, :3] @ matches.points_m[..., None])[..., 0],
        np.diff(poses[..., :3, 3], axis=1),
    )
    normal, lengths_m = np.cross(reaches_m[:, 0], reaches_m[:, 1]), np.linalg.norm(reaches_m, axis=-1)
    area = np.linalg.norm(normal, axis=1).clip(min=1e-9)
    factors = (np.cross(baseline_m, reaches_m[:, ::-1]) * normal[:, None]).sum(-1) / area[:, None] ** 2
    miss_m, sine = np.abs((baseline_m[:, 0] * normal).sum(1)) / area, area / lengths_m.prod(1)
    misfit = miss_m / (matches.angle_error * np.linalg.norm(lengths_m, axis=1))
    variance = (matches.angle_error / sine)[:, None] ** 2 * 2 + _MATCH_ERROR**2 + matches.depth_error**2 / 4
    is_plausible = ((factors > 1 / 3) & (factors < 3)).all(1)
    return np.log(factors.clip(min=1e-3)), (is_plausible / (1 + misfit**2) ** 2)[:, None] / variance
