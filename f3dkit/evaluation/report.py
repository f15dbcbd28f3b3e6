"""Evaluating runs on a split."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.settings import CameraRule, PresetName, Split, VoxelFit
from data_tools.steps.render import ensure_views
from data_tools.steps.statistics import ensure_baselines
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.workspace import VIEWS, Workspace
from f3dkit.evaluation import scoring
from f3dkit.evaluation.boxes_3d import BoxErrors, Detections, Figures
from f3dkit.evaluation.predictions import FOUND_MIN_SCORE, Predictions, save_predictions
from f3dkit.evaluation.scoring import ObjectErrors
from f3dkit.runs import BASELINE_ROW, Run
from f3dkit.scene import Scene


class Report(BaseModel):
    """Each table maps a row's name, a run's or "baseline", to its figures."""

    format_version: int = 1
    split: Split
    preset: PresetName
    cameras: CameraRule
    voxel_fit: VoxelFit
    notes: list[str] = []  # what a reader must know before trusting a row
    objects: dict[str, Figures] = {}
    objects_seen: dict[str, Figures] = {}
    objects_unseen: dict[str, Figures] = {}
    boxes: dict[str, Figures] = {}
    detection: dict[str, Figures] = {}
    scene: dict[str, Figures] = {}
    layout: dict[str, Figures] = {}

    def add_objects(self, row: str, errors: ObjectErrors) -> None:
        self.objects[row] = errors.summary()
        self.objects_seen[row] = errors[~errors.held_out].summary()
        self.objects_unseen[row] = errors[errors.held_out].summary()


def evaluate(
    workspace: Workspace,
    runs: Sequence[Run],
    split: Split = "test",
    device: str = "auto",
    merged: Mapping[str, str] | None = None,
) -> Report:
    """`merged` renames classes for the detection table, as in {"desk": "table"}."""
    workspace.require_data()
    with workspace.locked():
        settings = workspace.settings
        ensure_voxels(workspace)
        ensure_views(workspace)
        dataset = Dataset(workspace)
        dataset.require_objects(split)
        _check_comparable(dataset, runs, split)
        samples = dataset.samples(split)

        report = Report(split=split, preset=settings.preset, cameras=settings.cameras, voxel_fit=settings.voxel_fit)
        if unknown := sum(int((~sample.objects.front_known).sum()) for sample in samples):
            report.notes.append(f"{unknown} objects have no known front, so their nearest quarter turn counts.")
        for run in runs:
            _add_run(report, run.name, dataset, save_predictions(workspace, dataset, run, split, device), merged or {})
            report.notes += run.caveats()
            if run.record.data["views"] != workspace.fingerprint(*VIEWS):
                report.notes.append(f"{run.name} was trained on other views than this workspace now holds.")
        if dataset.has_objects("train"):
            ensure_baselines(workspace)
            _add_baseline(report, Dataset(workspace))
        return report


def _add_run(report: Report, row: str, dataset: Dataset, predictions: Predictions, merged: Mapping[str, str]) -> None:
    samples = dataset.samples(report.split)
    errors, box_errors, layouts, detections = [], [], {}, Detections(merged)
    for sample in samples:
        scene = Scene.load(predictions.given(sample))
        errors.append(scoring.object_errors(dataset, sample, scene))
        box_errors.append(BoxErrors.of(scene.objects, sample.objects, scene.intervals))
        layouts[sample] = scene.layout_depth_m
    report.add_objects(row, ObjectErrors.concatenate(errors))
    report.boxes[row] = BoxErrors.concatenate(box_errors).summary()
    report.scene[row] = scoring.scene_figures(dataset, samples, predictions)
    if figures := scoring.layout_figures(samples, layouts.__getitem__):
        report.layout[row] = figures
    if predictions.found(samples[0]).exists():
        for sample in samples:
            found = Scene.load(predictions.found(sample)).objects
            detections.add(found[found.score >= FOUND_MIN_SCORE], sample.view.objects)
        report.detection[row] = detections.summary()


def _add_baseline(report: Report, dataset: Dataset) -> None:
    samples, median_m = dataset.samples(report.split), scoring.median_layout_m(dataset)
    report.add_objects(BASELINE_ROW, ObjectErrors.concatenate([scoring.baseline_errors(dataset, s) for s in samples]))
    if median_m is not None and (figures := scoring.layout_figures(samples, lambda _: median_m)):
        report.layout[BASELINE_ROW] = figures


def _check_comparable(dataset: Dataset, runs: Sequence[Run], split: Split) -> None:
    fit, samples = dataset.settings.voxel_fit, dataset.samples(split)
    if len({run.name for run in runs} - {BASELINE_ROW}) < len(runs):
        raise InputError(f"Each run needs its own folder name, other than {BASELINE_ROW!r}, to label its row.")
    for run in runs:
        run.require_voxel_fit(fit, any(sample.objects.has_shape.any() for sample in samples))
        trained_on = set(run.record.trained_on if split != "train" else ())
        if seen := [sample.view.id for sample in samples if sample.view.content_key in trained_on]:
            raise InputError(
                f"The run {run.name} was trained with another split: it has seen {len(seen)} of the {split} views, "
                f"such as {seen[0]}."
            )
