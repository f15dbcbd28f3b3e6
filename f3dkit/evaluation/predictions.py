"""A run's predictions for a split, saved in the files that `f3d predict` writes."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from data_tools.dataset import Dataset, Sample
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.store.workspace import VIEWS, Workspace
from f3dkit.evaluation.scene_iou import VIEWS_PER_HOUSE
from f3dkit.runs import Run

VERSION = 2
FOUND_MIN_SCORE = 0.05


@dataclass(frozen=True)
class Predictions:
    folder: Path

    def given(self, sample: Sample) -> Path:
        """One object for each true box, in order."""
        return self.folder / "given" / f"{sample.view.id}.json"

    def found(self, sample: Sample) -> Path:
        """The model's own detections: those that score enough, and always the best. Absent if it has no detector."""
        return self.folder / "found" / f"{sample.view.id}.json"


def scene_samples(samples: list[Sample]) -> list[Sample]:
    """The first few views of each house that show objects, and have their shapes and a pose."""
    counts, chosen = Counter[str](), []
    for sample in samples:
        is_labelled = len(sample.objects) and sample.objects.has_shape.all() and sample.view.has_maps
        if is_labelled and counts[sample.view.house_id] < VIEWS_PER_HOUSE:
            counts[sample.view.house_id] += 1
            chosen.append(sample)
    return chosen


def save_predictions(workspace: Workspace, dataset: Dataset, run: Run, split: Split, device: str) -> Predictions:
    """Resumes, and reuses what the same weights made from the same views."""
    keys = [stage.key for stage in run.record.stages.values()]
    key = digest(VERSION, keys, workspace.fingerprint(*VIEWS), workspace.settings.classes)
    predictions = Predictions(workspace.root / "predictions" / run.name / split / key)
    for stale in set(predictions.folder.parent.glob("*")) - {predictions.folder}:
        shutil.rmtree(stale)
    if missing := [sample for sample in dataset.samples(split) if not predictions.given(sample).exists()]:
        _predict(run, missing, predictions, device)
    return predictions


def _predict(run: Run, samples: list[Sample], predictions: Predictions, device: str) -> None:
    from f3dkit.predict.predictor import load_model  # late: scoring saved predictions needs no torch

    model = load_model(run, device)
    for sample in tqdm(samples, desc=f"predictions of {run.name}", unit=" views"):
        study, truth = model.study_view(sample), sample.objects
        if model.can_detect:
            study.find(FOUND_MIN_SCORE, keep_best=True).save(predictions.found(sample))
        study.given(truth.box_2d, truth.category.tolist()).save(predictions.given(sample))  # last: it marks the view
