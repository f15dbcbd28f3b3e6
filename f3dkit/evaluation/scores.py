"""From one method's saved predictions to all its errors, and from those to its row of each table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from data_tools.dataset import Dataset, Sample
from f3dkit.evaluation import maps
from f3dkit.evaluation.bootstrap import Draws, Houses
from f3dkit.evaluation.detection import Detections
from f3dkit.evaluation.objects import ObjectErrors, baseline_errors, object_errors
from f3dkit.evaluation.predictions import FOUND_MIN_SCORE, Predictions
from f3dkit.evaluation.scene_iou import SCENE_IOU_PASS, scene_samples, view_iou

Measured = list[tuple[str, dict[str, float]]]  # a house's id, with the errors of one of its views or objects
CLASS_TABLE = "class/"


@dataclass
class Scores:
    objects: ObjectErrors | None = None
    detections: Detections | None = None
    scene_ious: dict[Sample, float] | None = None  # None for a baseline
    layouts: Measured = field(default_factory=list)
    cues: Measured = field(default_factory=list)
    has_designs: bool = False  # so its voxels are those of fitted meshes

    def tables(self, houses: Houses) -> dict[str, dict[str, Draws]]:
        tables: dict[str, dict[str, Draws]] = {}
        if (errors := self.objects) is not None:
            groups = {
                "objects": errors,
                "objects_seen": errors[~errors.held_out],
                "objects_unseen": errors[errors.held_out],
            }
            groups |= {
                CLASS_TABLE + name: errors[errors.category == name] for name in np.unique(errors.category).tolist()
            }
            tables |= {name: group.factor_figures(houses) for name, group in groups.items()}
            for name, group in groups.items() if np.isfinite(errors.right_kind).any() else ():
                tables[name] |= group.design_figures(houses)
            if np.isfinite(errors.iou3d).any():
                tables["boxes"] = errors.box_figures(houses)
        if self.detections:
            tables["detection"] = self.detections.box_figures(houses)
            tables["factor_detection"] = self.detections.factor_figures(houses)
        if self.scene_ious is not None:
            ious, ids = (
                np.array(list(self.scene_ious.values())),
                np.array([s.view.house_id for s in self.scene_ious], str),
            )
            passed = houses.mean((ious > SCENE_IOU_PASS) * 1.0, ids)
            tables["scene"] = {
                "count": houses.count(ids),
                "iou_pass_share": passed,
                "iou_median": houses.median(ious, ids),
            }
        for name, measured in (("layout", self.layouts), ("cues", self.cues)):
            if known := [(house, row) for house, row in measured if row]:
                ids, keys = np.array([house for house, _ in known]), dict.fromkeys(k for _, row in known for k in row)
                means = {key: houses.mean(np.array([row.get(key, np.nan) for _, row in known]), ids) for key in keys}
                tables[name] = {"count": houses.count(ids)} | means
        return tables


def score(dataset: Dataset, samples: list[Sample], predictions: Predictions, merged: Mapping[str, str]) -> Scores:
    scores, errors, in_scenes = Scores(), [], set(scene_samples(samples))
    scores.scene_ious, scores.detections = {}, Detections(merged) if predictions.found else None
    for sample in tqdm(samples, desc=f"scores of {predictions.name}", unit=" views", delay=2):
        house, scene = sample.view.house_id, None
        if scores.detections:
            scene = predictions.read_found(sample)
            scores.detections.add(dataset, sample, scene.objects[scene.objects.score >= FOUND_MIN_SCORE])
            if sample in in_scenes and scene.objects.has_voxels:
                scores.scene_ious[sample] = view_iou(dataset, sample, scene.objects)
        if predictions.given:
            scene = predictions.read_given(sample)
            errors.append(object_errors(dataset, sample, scene))
            scores.cues += [(house, row) for row in maps.cue_errors(sample, predictions.read_cues(sample))]
        scores.has_designs |= bool(scene and any(scene.objects.design))
        if scene and scene.layout_depth_m.size:
            scores.layouts.append((house, maps.layout_errors(sample, scene.layout_depth_m)))
    scores.objects = ObjectErrors.concatenate(errors) if errors else None
    return scores


def score_baseline(dataset: Dataset, samples: list[Sample], with_cues: bool) -> Scores:
    scores = Scores(ObjectErrors.concatenate([baseline_errors(dataset, sample) for sample in samples]))
    median_m, means = maps.median_layout_m(dataset), maps.mean_cues(dataset) if with_cues else {}
    for sample in samples:
        scores.cues += [(sample.view.house_id, row) for row in maps.cue_errors(sample, means)]
        if median_m is not None:
            scores.layouts.append((sample.view.house_id, maps.layout_errors(sample, median_m)))
    return scores
