"""Choosing among an object's likely designs, and setting their lengths, by its predicted grid and its outline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from data_tools.synth.designs import Design, kind_named
from f3dkit.methods.lift.inference.boxes import UprightBoxes, axes_of, ray_spans
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.descriptions import Description
from f3dkit.methods.lift.inference.placing import shape_depth_m
from f3dkit.scene import OCCUPIED
from f3dkit.scene.objects import grid_of_model

_OUTLINE_WEIGHT = 0.5  # beside the grid's 1
_CHANCE_WEIGHT = 0.15  # what a kind's log chance is worth in overlap
_MIN_ODDS = 0.1  # of a kind against the likeliest, for it to be tried
_MOST_KINDS = 3
_STEP = 0.3  # of a length's range
_MIN_GAIN = 0.003
_MOST_RAYS = 400
_DEPTH_TOLERANCE = 0.2  # a share of the map's depth; a surface that is this far off counts as half a hit
_IN_FRONT = 0.9  # a cell that is nearer than this share of the shape's depth may hide it


@dataclass(frozen=True, eq=False)
class Outline:
    """What the maps show along the n rays that pass through an object's box."""

    rays: np.ndarray  # (n, 3) in the box's axes
    faces_m: np.ndarray  # (2, 3)
    own: np.ndarray  # (n,) the chance that a ray meets the object first
    depth_m: np.ndarray  # (n,) of whatever it meets

    @classmethod
    def of(cls, boxes: UprightBoxes, row: int, cells: Cells, mask: np.ndarray) -> Self:
        rays, faces_m = cells.rays @ axes_of(boxes.front_heading[row]).T, boxes.faces_m(row)
        enters, leaves = ray_spans(rays, faces_m)
        through = np.flatnonzero(enters.max(1).clip(min=0) < leaves.min(1))
        through = through[:: 1 + len(through) // _MOST_RAYS]
        return cls(rays[through], faces_m, mask[through], cells.depth_m[through])

    def iou(self, grid: np.ndarray) -> float:
        depth_m = shape_depth_m(self.rays, self.faces_m, grid)
        would_show = self.depth_m > _IN_FRONT * depth_m
        agrees = 1 / (1 + ((depth_m / self.depth_m - 1) / _DEPTH_TOLERANCE) ** 2)
        return float(self.own @ agrees / max(self.own.sum() + would_show @ (1 - self.own), 1))


def fitted_design(description: Description, size_m: np.ndarray, voxels: np.ndarray, outline: Outline | None) -> Design:
    """`voxels` is the free-form shape."""
    predicted = (voxels.astype(np.float32) / (2 * OCCUPIED)).clip(max=1)

    def overlap(design: Design) -> float:
        grid = grid_of_model(design, size_m)
        shared = float(predicted[grid].sum())
        return shared / (predicted.sum() + grid.sum() - shared) + (
            _OUTLINE_WEIGHT * outline.iou(grid) if outline else 0
        )

    ranked = description.designs()[:_MOST_KINDS]
    likely = [(design, log_chance) for design, log_chance in ranked if log_chance > ranked[0][1] + np.log(_MIN_ODDS)]
    tried = [(overlap(design), log_chance, design) for design, log_chance in likely]
    score, _, best = max(tried, key=lambda trial: trial[0] + _CHANCE_WEIGHT * trial[1])
    typical_m, limits_m = best.completed(size_m).lengths_m, kind_named(best.category, best.kind).lengths_m
    for name, value_m in typical_m.items():
        least_m, most_m = limits_m[name]
        for step in (_STEP, -_STEP):
            other_m = round(min(max(value_m + step * (most_m - least_m), least_m), most_m), 3)
            other = replace(best, lengths_m={**best.lengths_m, name: other_m})
            if other_m != value_m and (other_score := overlap(other)) > score + _MIN_GAIN:
                best, score = other, other_score
                break
    return best
