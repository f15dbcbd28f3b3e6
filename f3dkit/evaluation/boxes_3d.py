"""Scoring objects as 3D boxes without fronts, which is all that real photos are usually labelled with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from data_tools.cuboids import cuboid, cuboid_iou
from data_tools.tables import Table
from data_tools.views import Objects
from f3dkit.evaluation import metrics
from f3dkit.scene import Intervals, SceneObjects

Figures = dict[str, float | None]
AP_THRESHOLDS = (0.15, 0.25)


@dataclass(frozen=True, eq=False)
class BoxErrors(Table):
    """One row per true object, against the nearest quarter turn of its box."""

    translation_m: np.ndarray
    rotation_deg: np.ndarray
    size: np.ndarray
    iou: np.ndarray
    distance_covered: np.ndarray  # 1 or 0; NaN without intervals
    size_covered: np.ndarray  # the share of the three sides

    @classmethod
    def of(cls, predicted: SceneObjects, truth: Objects, intervals: Intervals | None = None) -> "BoxErrors":
        distance_m, unknown = np.linalg.norm(truth.translation_m, axis=1), np.full(len(truth), np.nan)
        turned = truth.turned(metrics.nearest_quarter_turn(predicted.rotation_wxyz, truth.rotation_wxyz))
        return cls(
            translation_m=metrics.translation_error_m(predicted.translation_m, truth.translation_m),
            rotation_deg=metrics.rotation_error_deg(predicted.rotation_wxyz, turned.rotation_wxyz),
            size=metrics.scale_error(predicted.size_m, turned.size_m),
            iou=np.array(list(map(cuboid_iou, _cuboids(predicted), truth.cuboids()))),
            distance_covered=_within(distance_m, intervals.distance_m) if intervals else unknown,
            size_covered=_within(turned.size_m, intervals.size_m).mean(1) if intervals else unknown,
        )

    def summary(self) -> Figures:
        return {
            "count": len(self),
            "translation_median_m": float(np.median(self.translation_m)),
            "translation_within_0.5m": float((self.translation_m < 0.5).mean()),
            "rotation_mod90_median_deg": float(np.median(self.rotation_deg)),
            "size_median_log2": float(np.median(self.size)),
            "iou3d_mean": float(self.iou.mean()),
        } | {
            f"{name}_coverage": None if np.isnan(covered).any() else float(covered.mean())
            for name, covered in (("distance", self.distance_covered), ("size", self.size_covered))
        }


class Detections:
    """Average precision over views. A detection that matches an ignored object counts neither way."""

    def __init__(self, merged: Mapping[str, str]) -> None:
        self._merged = merged
        self._true_categories: list[str] = []
        self._views: list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]] = []

    def add(self, found: SceneObjects, truth: Objects) -> None:
        truth = truth[np.isfinite(truth.size_m).all(1)]
        solids = truth.cuboids()
        ious = np.reshape([cuboid_iou(a, b) for a in _cuboids(found) for b in solids], (len(found), len(truth)))
        found_names, true_names = (
            np.array([self._merged.get(name, name) for name in objects.category.tolist()], str)
            for objects in (found, truth)
        )
        self._true_categories += true_names[~truth.ignore].tolist()
        self._views.append((found.score, found_names, true_names, truth.ignore, ious))

    def summary(self) -> Figures:
        """Per class, their mean, and with all classes taken as one."""
        figures: Figures = {"count": len(self._true_categories)}
        for threshold in AP_THRESHOLDS:
            per_class = {name: self._average_precision(name, threshold) for name in sorted(set(self._true_categories))}
            figures |= {f"ap@{threshold}/{name}": value for name, value in per_class.items()}
            figures[f"map@{threshold}"] = float(np.mean(list(per_class.values())))
            figures[f"classless_ap@{threshold}"] = self._average_precision(None, threshold)
        return figures

    def _average_precision(self, category: str | None, threshold: float) -> float:
        scores, hits = [], []
        for score, found_names, true_names, ignore, ious in self._views:
            rows, columns = (
                np.flatnonzero((names == category) | (category is None)) for names in (found_names, true_names)
            )
            free = ~ignore[columns]
            for row in rows[np.argsort(-score[rows], kind="stable")]:
                overlaps = np.where(ious[row, columns] >= threshold, ious[row, columns], 0)
                if is_hit := (overlaps * free).any():
                    free[(overlaps * free).argmax()] = False
                if is_hit or not overlaps[ignore[columns]].any():
                    scores.append(score[row])
                    hits.append(is_hit)
        true_count = self._true_categories.count(category) if category else len(self._true_categories)
        return average_precision(scores, hits, true_count)


def average_precision(scores: Sequence[float], hits: Sequence[bool | np.bool_], true_count: int) -> float:
    """The area under the best precision at each recall or beyond."""
    ranked = np.array(hits, bool)[np.argsort(np.negative(scores), kind="stable")]
    precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1][ranked].sum() / true_count)


def _within(values: np.ndarray, intervals: np.ndarray) -> np.ndarray:
    return ((intervals[..., 0] <= values) & (values <= intervals[..., 1])).astype(float)


def _cuboids(objects: SceneObjects) -> list[np.ndarray]:
    return list(map(cuboid, objects.rotation_wxyz, objects.translation_m, objects.size_m))
