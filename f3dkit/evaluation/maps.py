"""Scoring the maps that a method predicts: the empty room's depth and the geometric cues. Each has a blind baseline."""

import cv2
import numpy as np

from data_tools.cues import cue_maps
from data_tools.dataset import Dataset, Sample

CUE_FIGURES = {"normal": "normal_mean_deg", "height": "height_rmse", "depth": "depth_rmse"}
_BASELINE_VIEWS = 1000


def layout_errors(sample: Sample, predicted_depth_m: np.ndarray) -> dict[str, float]:
    """Means over the pixels that see the room, if any; NaN without a prediction.

    The prediction is enlarged bilinearly in inverse depth.
    """
    if not sample.view.has_maps or not (seen := (true_depth_m := sample.pictures.layout_depth_m()) > 0).any():
        return {}
    if not predicted_depth_m.size:
        predicted_depth_m = np.full((1, 1), np.nan)
    inverse = cv2.resize(1 / predicted_depth_m, true_depth_m.shape[::-1], interpolation=cv2.INTER_LINEAR)[seen]
    truth = true_depth_m[seen]
    error_m = np.abs(1 / inverse - truth)
    return {
        "inverse_depth_l1": float(np.abs(inverse - 1 / truth).mean()),
        "depth_mean_m": float(error_m.mean()),
        "depth_relative": float((error_m / truth).mean()),
    }


def median_layout_m(dataset: Dataset) -> np.ndarray | None:
    """Each pixel's median depth over the training views that see a room."""
    layouts = (sample.pictures.layout_depth_m() for sample in _baseline_views(dataset))
    seen = np.ma.masked_equal([cv2.resize(m, (128, 64), interpolation=cv2.INTER_NEAREST_EXACT) for m in layouts], 0)
    return np.ma.median(seen, axis=0).filled(np.ma.median(seen)) if seen.count() else None


def true_cues(sample: Sample) -> dict[str, np.ndarray]:
    return cue_maps(sample.view, sample.pictures.maps(), sample.objects.box_2d, sample.objects.instance)


def cue_errors(sample: Sample, predicted: dict[str, np.ndarray]) -> list[dict[str, float]]:
    """For each object, over its own pixels; NaN if its map has holes. `predicted` has a map each, or one for all."""
    if not sample.view.has_maps or not predicted:
        return []
    truth, rows = true_cues(sample), [dict[str, float]() for _ in range(len(sample.objects))]
    for cue, maps in predicted.items():
        if cue == "normal":
            errors = np.degrees(np.arccos((maps * truth[cue]).sum(1).clip(-1, 1)))
        else:
            errors = (maps - truth[cue])[:, 0] ** 2
        for row, own, is_known in zip(rows, errors, np.isfinite(truth[cue]).all(1), strict=True):
            if is_known.any():
                row[CUE_FIGURES[cue]] = float(own[is_known].mean() ** (1 if cue == "normal" else 0.5))
    return rows


def mean_cues(dataset: Dataset) -> dict[str, np.ndarray]:
    """Each cell's mean over the training objects that cover it."""
    views = [true_cues(sample) for sample in _baseline_views(dataset)]
    means = {}
    for cue in CUE_FIGURES if views else ():
        maps = np.ma.masked_invalid(np.concatenate([view[cue] for view in views]))
        means[cue] = maps.mean(0, keepdims=True).filled(0.5)
    if means:
        means["normal"] /= np.linalg.norm(means["normal"], axis=1, keepdims=True)
    return means


def _baseline_views(dataset: Dataset) -> list[Sample]:
    samples = [sample for sample in dataset.samples("train") if sample.view.has_maps]
    return samples[:: max(1, len(samples) // _BASELINE_VIEWS)]
