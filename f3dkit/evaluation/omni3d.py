"""AP3D by Omni3D's test protocol (Brazil et al., 2023), which is COCO's with 3D boxes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from data_tools.boxes import box_iou
from data_tools.dataset import Sample
from data_tools.taxonomy import classify
from data_tools.views import Objects
from f3dkit.evaluation.bootstrap import Draws, Houses
from f3dkit.evaluation.detection import Ranking
from f3dkit.evaluation.metrics import box_ious_3d
from f3dkit.scene import SceneObjects

THRESHOLDS = np.linspace(0.05, 0.5, 10)  # of 3D IoU
NAMED_THRESHOLDS = (0.15, 0.25, 0.5)
_RECALLS = np.linspace(0, 1, 101)
_MAX_DETECTIONS = 100  # of one class in one photo
_PARTLY_LABELLED = ("SUNRGBD", "Objectron")  # where a detection counts only near a label of its class
_NEAR_IOU = 0.3  # of 2D boxes


class Omni3DScores:
    def __init__(self, samples: Sequence[Sample], classes: tuple[str, ...]) -> None:
        """Of the classes that the `samples` have labels for."""
        names: dict[str, set[str]] = defaultdict(set)
        for labels in filter(None, (sample.view.omni3d for sample in samples)):
            names[labels.dataset].update(labels.objects.category.tolist())
        self._labels = {dataset: _labels_by_class(own, classes) for dataset, own in names.items()}
        self._photos: dict[str, list[tuple[np.ndarray, ...]]] = defaultdict(list)

    def add(self, sample: Sample, found: SceneObjects) -> None:
        if not (labels := sample.view.omni3d):
            return
        order, house = np.argsort(-found.score, kind="stable"), sample.view.house_id
        for name, categories in self._labels[labels.dataset].items():
            rows = order[found.category[order] == name][:_MAX_DETECTIONS]
            truth = labels.objects[np.isin(labels.objects.category, categories)]
            hits, counts = _matches(found[rows], truth, labels.dataset in _PARTLY_LABELLED)
            houses = np.full(len(rows), house), np.full(np.count_nonzero(~truth.ignore), house)
            self._photos[name].append((found.score[rows], hits, counts, *houses))

    def figures(self, houses: Houses) -> dict[str, Draws]:
        """Empty if there was nothing to find. A class that has nothing to find is left out of the means."""
        aps, count = {}, houses.count(np.zeros(0, str))
        for name, photos in sorted(self._photos.items()):
            scores, hits, counts, found_houses, true_houses = map(np.concatenate, zip(*photos, strict=True))
            if len(true_houses):
                order, count = np.argsort(-scores, kind="stable"), count + houses.count(true_houses)
                kept = (order[counts[order, step]] for step in range(len(THRESHOLDS)))
                rankings = (
                    Ranking(hits[rows, step], found_houses[rows], true_houses) for step, rows in enumerate(kept)
                )
                aps[name] = np.array([_sampled_ap(ranking, houses) for ranking in rankings])
        if not aps:
            return {}
        by_threshold = np.ma.masked_invalid(list(aps.values())).mean(0).filled(np.nan)
        return (
            {"count": count, "ap3d": by_threshold.mean(0)}
            | {f"ap3d@{iou}": by_threshold[np.isclose(THRESHOLDS, iou).argmax()] for iou in NAMED_THRESHOLDS}
            | {f"ap3d/{name}": own.mean(0) for name, own in aps.items()}
        )


def _labels_by_class(labelled: set[str], classes: tuple[str, ...]) -> dict[str, list[str]]:
    """A class that the dataset has is taken as the dataset defines it. Any other gathers its synonyms."""
    synonyms = defaultdict(list)
    for category in sorted(labelled):
        synonyms[classify(category, "", classes)].append(category)
    return {name: own for name in classes if (own := [name] if name in labelled else synonyms[name])}


def _matches(found: SceneObjects, truth: Objects, is_partly_labelled: bool) -> tuple[np.ndarray, np.ndarray]:
    """(found, thresholds) whether each detection, best first, is a hit, and whether it counts at all.

    It takes the free object that it overlaps most, and an ignored one only if there is no other.
    """
    ious = box_ious_3d(found.cuboids(), truth.cuboids())
    hits, counts = np.zeros((len(found), len(THRESHOLDS)), bool), np.ones((len(found), len(THRESHOLDS)), bool)
    if is_partly_labelled and len(truth):
        is_near = box_iou(found.box_2d, truth.box_2d) > _NEAR_IOU
        ious *= is_near
        counts[~is_near.any(1)] = False
    for step, threshold in enumerate(THRESHOLDS):
        is_free = np.ones(len(truth), bool)
        for row in np.flatnonzero((ious >= threshold).any(1)):
            if (options := is_free & (ious[row] >= threshold)).any():
                column = (options * (ious[row] + ~truth.ignore)).argmax()
                is_free[column] = False
                hits[row, step] = counts[row, step] = not truth.ignore[column]
    return hits, counts


def _sampled_ap(ranking: Ranking, houses: Houses) -> Draws:
    return houses.over_resamples(partial(_mean_precision, ranking.hits), np.r_[ranking.houses, ranking.true_houses])


def _mean_precision(hits: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """The mean over 101 recalls of the best precision at that recall or beyond, for each resample.

    `repeats` says how often it holds each detection, and then each true object.
    """
    found, true_count = repeats[:, : len(hits)], repeats[:, len(hits) :].sum(1, keepdims=True)
    right = found[:, hits].cumsum(1)
    precision = right / found.cumsum(1)[:, hits].clip(min=1)
    best = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
    newly_reached = np.diff(np.searchsorted(_RECALLS, right / true_count.clip(min=1), "right"), prepend=0)
    return np.where(true_count[:, 0] > 0, (best * newly_reached).sum(1) / len(_RECALLS), np.nan)
