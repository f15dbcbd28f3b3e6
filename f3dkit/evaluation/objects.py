"""Each true object against its reconstruction from its true 2D box."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from data_tools.cuboids import cuboid_iou
from data_tools.dataset import Dataset, Sample
from data_tools.frames import turned_sizes
from data_tools.synth.designs import true_design
from data_tools.tables import Table
from data_tools.views import Objects
from f3dkit.evaluation import metrics, shapes
from f3dkit.evaluation.bootstrap import Draws, Houses
from f3dkit.scene import OCCUPIED, Scene

# Each factor's column, the start of its keys, their unit, the thesis's threshold, and Li et al.'s stricter ones.
_POSE_FACTORS = (
    ("rotation_deg", "rotation", "deg", metrics.ROTATION_PASS_DEG, (10, 5)),
    ("translation_m", "translation", "m", metrics.TRANSLATION_PASS_M, (0.5, 0.1)),
    ("scale", "scale", "", metrics.SCALE_PASS, (0.3, 0.2)),
)


@dataclass(frozen=True, eq=False)
class ObjectErrors(Table):
    """One row per true object. NaN marks a factor that the method doesn't predict, or that the data lacks."""

    house: np.ndarray
    view: np.ndarray
    model: np.ndarray
    category: np.ndarray
    held_out: np.ndarray
    shape_iou: np.ndarray
    rotation_deg: np.ndarray
    rotation_symmetric_deg: np.ndarray
    translation_m: np.ndarray
    scale: np.ndarray
    scale_signed: np.ndarray  # the mean log2 ratio; below zero is too small
    spread_signed: np.ndarray  # the log2 ratio of how far the filled volumes lie from their centroids
    chamfer_m: np.ndarray
    f_score: np.ndarray
    # Of built-in furniture, against a predicted design:
    right_kind: np.ndarray  # 1 or 0
    right_attributes: np.ndarray  # the share of the true design's attributes
    # As a box without a front, against the truth's nearest quarter turn:
    rotation_mod90_deg: np.ndarray
    size: np.ndarray
    iou3d: np.ndarray
    distance_covered: np.ndarray  # 1 or 0
    size_covered: np.ndarray  # the share of the three sides

    @classmethod
    def of(cls, sample: Sample, **measured: Any) -> ObjectErrors:
        truth, view = sample.objects, sample.view
        unknown = {field.name: np.full(len(truth), np.nan) for field in fields(cls)}
        labels = {"house": np.full(len(truth), view.house_id), "view": np.full(len(truth), view.id)}
        labels |= {"model": truth.model_id, "category": truth.category, "held_out": truth.held_out}
        return cls(**unknown | labels | measured)

    def factor_figures(self, houses: Houses) -> dict[str, Draws]:
        def share(values: np.ndarray, passed: np.ndarray) -> Draws:
            return houses.mean(np.where(np.isnan(values), np.nan, passed), self.house)

        iou = self.shape_iou
        figures = {
            "count": houses.count(self.house),
            "shape_pass_share": share(iou, iou > metrics.SHAPE_IOU_PASS),
            "shape_iou_median": houses.median(iou, self.house),
            "shape_iou_mean": houses.mean(iou, self.house),
            "shape_above_0.5": share(iou, iou > 0.5),
        }
        for column, name, unit, passes, stricter in _POSE_FACTORS:
            errors = getattr(self, column)
            figures[f"{name}_pass_share"] = share(errors, errors < passes)
            figures[f"{name}_median_{unit}".rstrip("_")] = houses.median(errors, self.house)
            figures[f"{name}_mean_{unit}".rstrip("_")] = houses.mean(errors, self.house)
            figures |= {f"{name}_within_{limit}{unit}": share(errors, errors < limit) for limit in stricter}
        symmetric = self.rotation_symmetric_deg
        return figures | {
            "rotation_symmetric_pass_share": share(symmetric, symmetric < metrics.ROTATION_PASS_DEG),
            "rotation_symmetric_median_deg": houses.median(symmetric, self.house),
            "scale_signed_median": houses.median(self.scale_signed, self.house),
            "spread_signed_median": houses.median(self.spread_signed, self.house),
            "chamfer_median_m": houses.median(self.chamfer_m, self.house),
            "f_score_mean": houses.mean(self.f_score, self.house),
        }

    def design_figures(self, houses: Houses) -> dict[str, Draws]:
        return {
            "right_kind_share": houses.mean(self.right_kind, self.house),
            "right_attributes_share": houses.mean(self.right_attributes, self.house),
        }

    def box_figures(self, houses: Houses) -> dict[str, Draws]:
        return {
            "count": houses.count(self.house),
            "translation_median_m": houses.median(self.translation_m, self.house),
            "translation_within_0.5m": houses.mean((self.translation_m < 0.5) * 1.0, self.house),
            "rotation_mod90_median_deg": houses.median(self.rotation_mod90_deg, self.house),
            "size_median_log2": houses.median(self.size, self.house),
            "iou3d_mean": houses.mean(self.iou3d, self.house),
            "distance_coverage": houses.mean(self.distance_covered, self.house),
            "size_coverage": houses.mean(self.size_covered, self.house),
        }


def object_errors(dataset: Dataset, sample: Sample, scene: Scene) -> ObjectErrors:
    """Where the front is unknown, the truth is first turned to the quarter nearest to the prediction."""
    truth, predicted = sample.objects, scene.objects
    nearest = metrics.nearest_quarter_turn(predicted.rotation_wxyz, truth.rotation_wxyz)
    as_box, turns = truth.turned(nearest), nearest * ~truth.front_known
    rotation_deg = metrics.rotation_error_deg(predicted.rotation_wxyz, truth.turned(turns).rotation_wxyz)
    scale_m = np.where(truth.has_shape[:, None], predicted.voxel_extent_m, predicted.size_m)
    grids, true_scale_m = dataset.shapes.grids(truth), dataset.shapes.scales_m(truth)
    measured = _scale_errors(scale_m, turned_sizes(true_scale_m, turns)) | {
        "rotation_deg": rotation_deg,
        "rotation_symmetric_deg": rotation_deg.copy(),
        "translation_m": metrics.translation_error_m(predicted.translation_m, truth.translation_m),
        "rotation_mod90_deg": metrics.rotation_error_deg(predicted.rotation_wxyz, as_box.rotation_wxyz),
        "size": metrics.scale_error(predicted.size_m, as_box.size_m),
        "iou3d": np.array(list(map(cuboid_iou, predicted.cuboids(), truth.cuboids(), strict=True))),
    }
    if scene.intervals:
        measured["distance_covered"] = _within(np.linalg.norm(truth.translation_m, axis=1), scene.intervals.distance_m)
        measured["size_covered"] = _within(as_box.size_m, scene.intervals.size_m).mean(1)
    if predicted.has_voxels:
        measured["shape_iou"] = _shape_iou(predicted.voxels > OCCUPIED, grids, truth, turns)
    errors = ObjectErrors.of(sample, **measured)

    for index, (design, key) in enumerate(zip(predicted.design, truth.shape_keys(), strict=True)):
        if design and (true := true_design(truth.category[index], *key)):
            errors.right_kind[index] = design.kind == true.kind
            if true.attributes:
                errors.right_attributes[index] = len(true.attributes.items() & design.attributes.items()) / len(
                    true.attributes
                )

    for row in np.flatnonzero(truth.has_shape):
        rotation, true_rotation = predicted.rotation_wxyz[row], truth.rotation_wxyz[row]
        order = max(shapes.symmetry_order(grids[row], true_scale_m[row]), 1 if truth.front_known[row] else 4)
        errors.rotation_symmetric_deg[row] = shapes.symmetric_rotation_error_deg(rotation, true_rotation, order)
        if predicted.has_voxels:
            filled = predicted.voxels[row] > OCCUPIED
            spreads_m = shapes.spread_m(filled, scale_m[row]), shapes.spread_m(grids[row], true_scale_m[row])
            errors.spread_signed[row] = np.log2(spreads_m[0] / spreads_m[1])
            errors.chamfer_m[row], errors.f_score[row] = shapes.chamfer_and_f_score(
                shapes.surface_points(filled, scale_m[row], rotation, predicted.translation_m[row]),
                shapes.surface_points(grids[row], true_scale_m[row], true_rotation, truth.translation_m[row]),
            )
    return errors


def baseline_errors(dataset: Dataset, sample: Sample) -> ObjectErrors:
    """The baseline is told each object's class. For a class that training never showed, it takes the first it has."""
    truth, baselines = sample.objects, dataset.baselines
    guess, scale_m = (
        baselines[(truth.category[:, None] == baselines.category).argmax(1)],
        dataset.shapes.scales_m(truth),
    )
    plain, turned = (metrics.scale_error(guess.median_scale_m, sides) for sides in (scale_m, scale_m[:, ::-1]))
    turns = ((turned < plain) & ~truth.front_known).astype(int)
    return ObjectErrors.of(
        sample,
        shape_iou=_shape_iou(guess.mean_shape, dataset.shapes.grids(truth), truth, turns),
        **_scale_errors(guess.median_scale_m, turned_sizes(scale_m, turns)),
    )


def _scale_errors(predicted_m: np.ndarray, true_m: np.ndarray) -> dict[str, np.ndarray]:
    return {"scale": metrics.scale_error(predicted_m, true_m), "scale_signed": np.log2(predicted_m / true_m).mean(1)}


def _shape_iou(filled: np.ndarray, grids: np.ndarray, truth: Objects, turns: np.ndarray) -> np.ndarray:
    turned = np.array([np.rot90(grid, turn, axes=(0, 2)) for grid, turn in zip(grids, turns, strict=True)], bool)
    return np.where(truth.has_shape, metrics.voxel_iou(filled, turned.reshape(grids.shape)), np.nan)


def _within(values: np.ndarray, intervals: np.ndarray) -> np.ndarray:
    return ((intervals[..., 0] <= values) & (values <= intervals[..., 1])).astype(float)
