"""Moving a box's faces until its image agrees with the class and depth maps."""

from dataclasses import dataclass

import numpy as np

from data_tools.tables import Table
from f3dkit.methods.lift.inference.boxes import ray_spans

_STEPS = np.array([0, -0.25, 0.25, -1, 1, -2.5, 2.5])  # tried for each face, in units that shrink with each round
_ROUND_UNITS = (1.0, 0.6, 0.25)  # of each face's slack
_DEPTH_TOLERANCE = 0.12  # in log; a cell whose depth is this far off costs most of what a missed one does
_DEPTH_COST = 0.7
_RESIZE_COST = 10  # of a unit change in the log of a side, where moving a face by its slack costs 1


@dataclass(frozen=True, eq=False)
class Evidence(Table):
    """The cells around one object."""

    rays: np.ndarray  # (n, 3) in the box's axes
    depth_m: np.ndarray  # (n,)
    own: np.ndarray  # (n,) the chance that the cell shows the object
    clear_until_m: np.ndarray  # (n,) if it doesn't, the object is not on its ray nearer than this
    clear_cost: np.ndarray  # (n,) and the cost if it is


@dataclass(frozen=True, eq=False)
class Freedom:
    """What is believed of a box before the maps are read. Faces are as in `UprightBoxes.faces_m`."""

    faces_m: np.ndarray  # (2, 3)
    slack_m: np.ndarray  # (2, 3) about how far each face may be off; 0 fixes it
    size_range_m: np.ndarray  # (2, 3) the least and the most
    stiffness: float  # times the root of the object's number of cells, scales the costs of moving and resizing


def fit_faces(evidence: Evidence, freedom: Freedom, start_m: np.ndarray) -> np.ndarray:
    """By coordinate descent from (2, 3) faces: along each axis in turn, every pair of moves is tried at once."""
    faces_m, prior_weight = start_m.copy(), freedom.stiffness * np.sqrt(evidence.own.sum())
    rays = np.where(np.abs(evidence.rays) < 1e-6, 1e-6, evidence.rays).astype(np.float32)
    for unit in _ROUND_UNITS:
        for axis in np.flatnonzero(freedom.slack_m.any(0)):
            enters, leaves = (np.delete(depths, axis, axis=1) for depths in ray_spans(rays, faces_m))
            slack_m, (least_m, most_m) = freedom.slack_m[:, axis], freedom.size_range_m[:, axis]
            tried_m = np.c_[faces_m[:, axis, None] + unit * np.outer(slack_m, _STEPS), freedom.faces_m[:, axis]]
            lows, highs = map(np.unique, tried_m)
            pairs = np.stack(np.meshgrid(lows, highs)).reshape(2, -1)
            crossings = pairs[..., None].astype(np.float32) / rays[:, axis]
            costs = _mismatch(
                evidence, np.maximum(crossings.min(0), enters.max(1)), np.minimum(crossings.max(0), leaves.min(1))
            )
            moves = np.abs(pairs - freedom.faces_m[:, axis, None]) / slack_m[:, None].clip(min=1e-9)
            size_m = pairs[1] - pairs[0]
            misfit_m = np.abs(size_m - size_m.clip(least_m, most_m))
            resizings = np.abs(np.log(size_m.clip(min=1e-3) / np.ptp(freedom.faces_m[:, axis])))
            costs = costs + prior_weight * (moves.sum(0) + _RESIZE_COST * resizings)
            faces_m[:, axis] = pairs[:, np.argmin(costs + 1e4 * misfit_m)]
    return faces_m


def _mismatch(evidence: Evidence, enters_m: np.ndarray, leaves_m: np.ndarray) -> np.ndarray:
    """(K, n) depths at which each ray enters and leaves each of K boxes -> (K,) costs."""
    is_hit = (enters_m < leaves_m) & (enters_m > 0)
    errors = ((enters_m / evidence.depth_m - 1) / _DEPTH_TOLERANCE) ** 2
    missed = np.where(is_hit, _DEPTH_COST * errors / (errors + 0.5), 1)
    return missed @ evidence.own + (is_hit & (enters_m < evidence.clear_until_m)) @ evidence.clear_cost
