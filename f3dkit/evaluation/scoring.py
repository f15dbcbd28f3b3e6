"""From saved predictions and the truth to figures."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.dataset import Dataset, Sample
from data_tools.frames import move_points
from data_tools.tables import Table
from f3dkit.evaluation import metrics
from f3dkit.evaluation.predictions import Predictions, scene_samples
from f3dkit.evaluation.scene_iou import SCENE_IOU_PASS, object_points, scene_iou
from f3dkit.scene import OCCUPIED, Scene

Figures = dict[str, float | None]
_LAYOUT_BASELINE_VIEWS = 1000


@dataclass(frozen=True, eq=False)
class ObjectErrors(Table):
    """One row per true object. NaN marks a factor that the method doesn't predict."""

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
    truth, predicted = sample.objects, scene.objects
    return ObjectErrors(
        held_out=truth.held_out,
        shape_iou=metrics.voxel_iou(predicted.voxels > OCCUPIED, dataset.shapes.grids(truth)),
        rotation_deg=metrics.rotation_error_deg(predicted.rotation_wxyz, truth.rotation_wxyz),
        translation_m=metrics.translation_error_m(predicted.translation_m, truth.translation_m),
        scale=metrics.scale_error(predicted.voxel_extent_m, dataset.shapes.scales_m(truth)),
    )


def baseline_errors(dataset: Dataset, sample: Sample) -> ObjectErrors:
    """The baseline is told each object's class. For a class that training never showed, it takes the first it has."""
    truth, baselines = sample.objects, dataset.baselines
    guess = baselines[(truth.category[:, None] == baselines.category).argmax(1)]
    return ObjectErrors(
        held_out=truth.held_out,
        shape_iou=metrics.voxel_iou(guess.mean_shape, dataset.shapes.grids(truth)),
        rotation_deg=np.full(len(truth), np.nan),
        translation_m=np.full(len(truth), np.nan),
        scale=metrics.scale_error(guess.median_scale_m, dataset.shapes.scales_m(truth)),
    )


def scene_figures(dataset: Dataset, samples: list[Sample], predictions: Predictions) -> Figures:
    ious = []
    for sample in scene_samples(samples):
        if not predictions.found(sample).exists():  # the run has no detector
            return {"count": 0, "iou_pass_share": None, "iou_median": None}
        truth, found, pose = sample.objects, Scene.load(predictions.found(sample)).objects, sample.view.T_world_camera
        shapes = dataset.shapes
        true_points = object_points(
            shapes.grids(truth), shapes.scales_m(truth), truth.rotation_wxyz, truth.translation_m
        )
        points = object_points(found.voxels > OCCUPIED, found.voxel_extent_m, found.rotation_wxyz, found.translation_m)
        ious.append(scene_iou(move_points(pose, points), move_points(pose, true_points)))
    values = np.array(ious)
    return {"count": len(values)} | _figures(values, values > SCENE_IOU_PASS, "iou_pass_share", "iou_median")


def layout_figures(samples: list[Sample], depth_of: Callable[[Sample], np.ndarray]) -> Figures:
    """Each error's mean over the views."""
    rows = [metrics.layout_errors(depth_of(sample), sample.pictures.layout_depth_m()) for sample in samples]
    return {"count": len(rows)} | {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def median_layout_m(dataset: Dataset) -> np.ndarray:
    """The best guess that ignores the image: each pixel's median depth over training views."""
    samples = dataset.samples("train")
    spread = samples[:: max(1, len(samples) // _LAYOUT_BASELINE_VIEWS)]
    depths = [cv2.resize(s.pictures.layout_depth_m(), (128, 64), interpolation=cv2.INTER_NEAREST_EXACT) for s in spread]
    return np.median(depths, axis=0)


def _figures(values: np.ndarray, passed: np.ndarray, share_name: str, median_name: str) -> Figures:
    if np.isnan(values).all():
        return {share_name: None, median_name: None}
    return {share_name: float(passed.mean()), median_name: float(np.median(values))}
