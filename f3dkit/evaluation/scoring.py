"""From saved predictions and the truth to figures."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.dataset import Dataset, Sample
from data_tools.frames import move_points, turned_sizes
from data_tools.tables import Table
from data_tools.views import Objects
from f3dkit.evaluation import metrics
from f3dkit.evaluation.boxes_3d import Figures
from f3dkit.evaluation.predictions import Predictions, scene_samples
from f3dkit.evaluation.scene_iou import SCENE_IOU_PASS, object_points, scene_iou
from f3dkit.scene import OCCUPIED, Scene

SCENE_MIN_SCORE = 0.5
_LAYOUT_BASELINE_VIEWS = 1000


@dataclass(frozen=True, eq=False)
class ObjectErrors(Table):
    """One row per true object. NaN marks a factor that the method doesn't predict, or that the data lacks."""

    held_out: np.ndarray
    shape_iou: np.ndarray
    rotation_deg: np.ndarray
    translation_m: np.ndarray
    scale: np.ndarray

    def summary(self) -> Figures:
        return (
            {"count": len(self)}
            | _figures(self.shape_iou, self.shape_iou > metrics.SHAPE_IOU_PASS, "shape_pass_share", "shape_iou_median")
            | _figures(
                self.rotation_deg,
                self.rotation_deg < metrics.ROTATION_PASS_DEG,
                "rotation_pass_share",
                "rotation_median_deg",
            )
            | _figures(
                self.translation_m,
                self.translation_m < metrics.TRANSLATION_PASS_M,
                "translation_pass_share",
                "translation_median_m",
            )
            | _figures(self.scale, self.scale < metrics.SCALE_PASS, "scale_pass_share", "scale_median")
        )


def object_errors(dataset: Dataset, sample: Sample, scene: Scene) -> ObjectErrors:
    """Where the front is unknown, the truth is first turned to the quarter nearest to the prediction."""
    truth, predicted = sample.objects, scene.objects
    turns = metrics.nearest_quarter_turn(predicted.rotation_wxyz, truth.rotation_wxyz) * ~truth.front_known
    predicted_scale = np.where(truth.has_shape[:, None], predicted.voxel_extent_m, predicted.size_m)
    return ObjectErrors(
        held_out=truth.held_out,
        shape_iou=_shape_iou(dataset, predicted.voxels > OCCUPIED, truth, turns),
        rotation_deg=metrics.rotation_error_deg(predicted.rotation_wxyz, truth.turned(turns).rotation_wxyz),
        translation_m=metrics.translation_error_m(predicted.translation_m, truth.translation_m),
        scale=metrics.scale_error(predicted_scale, turned_sizes(dataset.shapes.scales_m(truth), turns)),
    )


def baseline_errors(dataset: Dataset, sample: Sample) -> ObjectErrors:
    """The baseline is told each object's class. For a class that training never showed, it takes the first it has."""
    truth, baselines = sample.objects, dataset.baselines
    guess, scale_m = (
        baselines[(truth.category[:, None] == baselines.category).argmax(1)],
        dataset.shapes.scales_m(truth),
    )
    is_better_turned = metrics.scale_error(guess.median_scale_m, scale_m[:, ::-1]) < metrics.scale_error(
        guess.median_scale_m, scale_m
    )
    turns = (is_better_turned & ~truth.front_known).astype(int)
    return ObjectErrors(
        held_out=truth.held_out,
        shape_iou=_shape_iou(dataset, guess.mean_shape, truth, turns),
        rotation_deg=np.full(len(truth), np.nan),
        translation_m=np.full(len(truth), np.nan),
        scale=metrics.scale_error(guess.median_scale_m, turned_sizes(scale_m, turns)),
    )


def _shape_iou(dataset: Dataset, filled: np.ndarray, truth: Objects, turns: np.ndarray) -> np.ndarray:
    grids = dataset.shapes.grids(truth)
    for row in np.flatnonzero(turns):
        grids[row] = np.rot90(grids[row], turns[row], axes=(0, 2)).copy()
    return np.where(truth.has_shape, metrics.voxel_iou(filled, grids), np.nan)


def scene_figures(dataset: Dataset, samples: list[Sample], predictions: Predictions) -> Figures:
    ious = []
    for sample in scene_samples(samples):
        if not predictions.found(sample).exists():  # the run has no detector
            return {"count": 0, "iou_pass_share": None, "iou_median": None}
        truth, found, pose = sample.objects, Scene.load(predictions.found(sample)).objects, sample.view.T_world_camera
        assert pose is not None
        found, shapes = found[found.score >= min(SCENE_MIN_SCORE, found.score.max(initial=0))], dataset.shapes
        true_points = object_points(
            shapes.grids(truth), shapes.scales_m(truth), truth.rotation_wxyz, truth.translation_m
        )
        points = object_points(found.voxels > OCCUPIED, found.voxel_extent_m, found.rotation_wxyz, found.translation_m)
        ious.append(scene_iou(move_points(pose, points), move_points(pose, true_points)))
    values = np.array(ious)
    return {"count": len(values)} | _figures(values, values > SCENE_IOU_PASS, "iou_pass_share", "iou_median")


def layout_figures(samples: list[Sample], depth_of: Callable[[Sample], np.ndarray]) -> Figures | None:
    """Each error's mean over the views that have a true layout."""
    truths = ((sample, sample.pictures.layout_depth_m()) for sample in samples if sample.view.has_maps)
    rows = [metrics.layout_errors(depth_of(sample), truth) for sample, truth in truths if truth.any()]
    if not rows:
        return None
    return {"count": len(rows)} | {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def median_layout_m(dataset: Dataset) -> np.ndarray | None:
    """The best guess that ignores the image: each pixel's median depth over the training views that see a room."""
    samples = [sample for sample in dataset.samples("train") if sample.view.has_maps]
    spread = samples[:: max(1, len(samples) // _LAYOUT_BASELINE_VIEWS)]
    depths = [cv2.resize(s.pictures.layout_depth_m(), (128, 64), interpolation=cv2.INTER_NEAREST_EXACT) for s in spread]
    seen = np.ma.masked_equal(depths, 0)
    return np.ma.median(seen, axis=0).filled(np.ma.median(seen)) if seen.count() else None


def _figures(values: np.ndarray, passed: np.ndarray, share_name: str, median_name: str) -> Figures:
    known = ~np.isnan(values)
    if not known.any():
        return {share_name: None, median_name: None}
    return {share_name: float(passed[known].mean()), median_name: float(np.median(values[known]))}
