"""A run's predictions for a split, saved in the files that `f3d predict` writes."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from data_tools.dataset import Dataset, Sample
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.store.workspace import Workspace
from f3dkit.evaluation.scene_iou import VIEWS_PER_HOUSE
from f3dkit.runs import Run
from f3dkit.scene import Scene

VERSION = 1
SCENE_MIN_SCORE = 0.5


@dataclass(frozen=True)
class Predictions:
    folder: Path

    def given(self, sample: Sample) -> Path:
        """One object for each true box, in order."""
        return self.folder / "given" / f"{sample.view.id}.json"

    def found(self, sample: Sample) -> Path:
        """The model's own detections."""
        return self.folder / "found" / f"{sample.view.id}.json"


def scene_samples(samples: list[Sample]) -> list[Sample]:
    """The first few views of each house that show an object."""
    counts, chosen = Counter[str](), []
    for sample in samples:
        if len(sample.objects) and counts[sample.view.house_id] < VIEWS_PER_HOUSE:
            counts[sample.view.house_id] += 1
            chosen.append(sample)
    return chosen


def save_predictions(workspace: Workspace, dataset: Dataset, run: Run, split: Split, device: str) -> Predictions:
    """Resumes, and reuses what the same weights made from the same views."""
    keys = [stage.key for stage in run.record.stages.values()]
    key = digest(VERSION, keys, workspace.fingerprint("views", "proposals"))
    predictions = Predictions(workspace.root / "predictions" / run.name / split / key)
    for stale in set(predictions.folder.parent.glob("*")) - {predictions.folder}:
        shutil.rmtree(stale)
    samples = dataset.samples(split)
    if missing := [sample for sample in samples if not predictions.given(sample).exists()]:
        _predict(run, dataset, missing, set(scene_samples(samples)), predictions, device)
    return predictions


def _predict(
    run: Run, dataset: Dataset, samples: list[Sample], to_detect: set[Sample], predictions: Predictions, device: str
) -> None:
    from f3dkit.devices import pick_device  # late: scoring saved predictions needs no torch
    from f3dkit.predict.factored3d import Factored3D

    model = Factored3D(run, pick_device(device))
    for sample in tqdm(samples, desc=f"predictions of {run.name}", unit=" views"):
        camera, truth = sample.view.camera, sample.objects
        blind = run.record.camera.resized(camera.width, camera.height)  # the papers give the network no intrinsics
        image = model.as_trained(sample.pictures.image(), blind)
        detect = model.can_detect and sample in to_detect
        boxes = np.r_[truth.box_2d, dataset.proposals(sample)] if detect else truth.box_2d
        candidates, layout = model.examine(image, blind, boxes), model.layout_depth_m(image)
        if detect:
            proposals = np.arange(len(truth), len(boxes))
            best = candidates.objectness[proposals].max(initial=0)  # the best box always counts
            found = model.reconstruct(candidates, candidates.detections(proposals, min(SCENE_MIN_SCORE, best)))
            Scene(camera, "given", found, layout).save(predictions.found(sample))
        given = model.reconstruct(candidates, np.arange(len(truth)), truth.category.tolist())
        Scene(camera, "given", given, layout).save(predictions.given(sample))  # last: it marks the view as done
