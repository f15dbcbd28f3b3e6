"""From one method's saved predictions to all its errors, and from those to its row of each table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from data_tools.dataset import Dataset, Sample
from data_tools.views import Objects
from f3dkit.evaluation import maps
from f3dkit.evaluation.bootstrap import Draws, Houses
from f3dkit.evaluation.detection import Detections
from f3dkit.evaluation.objects import ObjectErrors, baseline_errors, object_errors
from f3dkit.evaluation.omissions import fail_omissions
from f3dkit.evaluation.omni3d import Omni3DScores
from f3dkit.evaluation.predictions import Predictions
from f3dkit.evaluation.scene_iou import SCENE_IOU_PASS, is_confident, scene_samples, view_iou
from f3dkit.evaluation.scene_quality import scene_quality
from f3dkit.scene import SceneObjects

Measured = list[tuple[str, dict[str, float]]]  # a house's id, with the errors of one of its views or objects
CLASS_TABLE = "class/"
_NO_MAP = np.full((1, 1, 1, 1), np.nan)


@dataclass
class Scores:
    objects: ObjectErrors | None = None
    detections: Detections | None = None
    omni3d: Omni3DScores | None = None
    scene_ious: dict[Sample, float] | None = None  # None for a baseline
    scene_qualities: dict[Sample, float] = field(default_factory=dict)  # of the same views
    layouts: Measured = field(default_factory=list)
    cues: Measured = field(default_factory=list)
    has_designs: bool = False  # so its voxels are those of fitted meshes
    notes: list[str] = field(default_factory=list)  # on what it left out; each continues a sentence after its name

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
            if self.omni3d and (figures := self.omni3d.figures(houses)):
                blank = 1 if self.detections.names_classes else np.nan
                tables["omni3d"] = {key: draws * (1 if key == "count" else blank) for key, draws in figures.items()}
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
                "quality_mean": houses.mean(np.array(list(self.scene_qualities.values())), ids),
            }
        for name, measured in (("layout", self.layouts), ("cues", self.cues)):
            if known := [(house, row) for house, row in measured if row]:
                tables[name] = _map_figures(known, houses)
        return tables


def _map_figures(measured: Measured, houses: Houses) -> dict[str, Draws]:
    """A mean error has no value for a failure, so a single NaN, which is a map left out, makes its figure null."""
    ids = np.array([house for house, _ in measured])
    figures = {"count": houses.count(ids)}
    for key in dict.fromkeys(key for _, row in measured for key in row):
        is_whole = all(np.isfinite(row.get(key, 0)) for _, row in measured)
        figures[key] = houses.mean(np.array([row.get(key, np.nan) if is_whole else np.nan for _, row in measured]), ids)
    return figures


def score(dataset: Dataset, samples: list[Sample], predictions: Predictions, merged: Mapping[str, str]) -> Scores:
    scores = Scores(scene_ious={}, detections=Detections(merged) if predictions.found else None)
    scores.omni3d = Omni3DScores(samples, dataset.settings.classes)
    errors, in_scenes, cue_names = [], set(scene_samples(samples)), predictions.cue_names(samples)
    gives_shapes, gives_layouts, views_without_shapes = False, False, 0
    for sample in tqdm(samples, desc=f"scores of {predictions.name}", unit=" views", delay=2):
        house, scenes = sample.view.house_id, []
        if predictions.given:
            scenes.append(given := predictions.read_given(sample))
            errors.append(object_errors(dataset, sample, given))
            cues = dict.fromkeys(cue_names, _NO_MAP) | predictions.read_cues(sample)
            scores.cues += [(house, row) for row in maps.cue_errors(sample, cues)]
        if scores.detections:
            scenes.append(found := predictions.read_found(sample))
            scores.detections.add(dataset, sample, found.objects)
            scores.omni3d.add(sample, found.objects)
            gives_shapes |= found.objects.has_voxels
            views_without_shapes += bool(len(found.objects)) and not found.objects.has_voxels
            if sample in in_scenes:
                _add_scene(scores, dataset, sample, found.objects)
        scores.has_designs |= any(any(scene.objects.design) for scene in scenes)
        layout_m = next((scene.layout_depth_m for scene in scenes if scene.layout_depth_m.size), np.zeros(0))
        gives_layouts |= bool(layout_m.size)
        scores.layouts.append((house, maps.layout_errors(sample, layout_m)))

    if errors:
        scores.objects = ObjectErrors.concatenate(errors)
        scores.notes += fail_omissions(scores.objects, Objects.concatenate([sample.objects for sample in samples]))
    if not gives_shapes:
        scores.scene_ious, scores.scene_qualities = {}, {}
    elif views_without_shapes:
        scores.notes.append(
            f"gives no shapes for its detections in {views_without_shapes} views, which count as empty."
        )
    if not gives_layouts:
        scores.layouts = []
    for what, measured in (("layout", scores.layouts), ("cue map", scores.cues)):
        if count := sum(not np.isfinite(list(row.values())).all() for _, row in measured):
            scores.notes.append(f"lacks {count} of {len(measured)} {what}s, so their mean errors are left blank.")
    return scores


def _add_scene(scores: Scores, dataset: Dataset, sample: Sample, found: SceneObjects) -> None:
    assert scores.scene_ious is not None
    found = found[is_confident(found)] if found.has_voxels else SceneObjects.none()
    scores.scene_ious[sample] = view_iou(dataset, sample, found)
    scores.scene_qualities[sample] = scene_quality(found, sample.view.objects, dataset.shapes.grids(sample.objects))


def score_baseline(dataset: Dataset, samples: list[Sample], with_cues: bool) -> Scores:
    scores = Scores(ObjectErrors.concatenate([baseline_errors(dataset, sample) for sample in samples]))
    median_m, means = maps.median_layout_m(dataset), maps.mean_cues(dataset) if with_cues else {}
    for sample in samples:
        scores.cues += [(sample.view.house_id, row) for row in maps.cue_errors(sample, means)]
        if median_m is not None:
            scores.layouts.append((sample.view.house_id, maps.layout_errors(sample, median_m)))
    return scores
