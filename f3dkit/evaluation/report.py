"""Evaluating runs on a split."""

from collections.abc import Sequence

from pydantic import BaseModel

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.settings import CameraRule, PresetName, Split, VoxelFit
from data_tools.steps.proposals import ensure_proposals
from data_tools.steps.statistics import ensure_baselines
from data_tools.store.workspace import Workspace
from f3dkit.evaluation import scoring
from f3dkit.evaluation.predictions import save_predictions
from f3dkit.evaluation.scoring import Figures, ObjectErrors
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
    scene: dict[str, Figures] = {}
    layout: dict[str, Figures] = {}

    def add_objects(self, row: str, errors: ObjectErrors) -> None:
        self.objects[row] = errors.summary()
        self.objects_seen[row] = errors[~errors.held_out].summary()
        self.objects_unseen[row] = errors[errors.held_out].summary()


def evaluate(workspace: Workspace, runs: Sequence[Run], split: Split = "test", device: str = "auto") -> Report:
    workspace.require_data()
    with workspace.locked():
        settings = workspace.settings
        _check_comparable(workspace, runs)
        ensure_baselines(workspace)
        ensure_proposals(workspace)
        dataset = Dataset(workspace)
        samples = dataset.samples(split)
        if not any(len(sample.objects) for sample in samples):
            raise InputError(
                f"The {split} split shows no furniture. Generate more rooms with `f3d generate --rooms N`."
            )

        report = Report(split=split, preset=settings.preset, cameras=settings.cameras, voxel_fit=settings.voxel_fit)
        for run in runs:
            predictions = save_predictions(workspace, dataset, run, split, device)
            errors, layouts = [], {}
            for sample in samples:
                scene = Scene.load(predictions.given(sample))
                errors.append(scoring.object_errors(dataset, sample, scene))
                layouts[sample] = scene.layout_depth_m
            report.add_objects(run.name, ObjectErrors.concatenate(errors))
            report.scene[run.name] = scoring.scene_figures(dataset, samples, predictions)
            report.layout[run.name] = scoring.layout_figures(samples, layouts.__getitem__)
            report.notes += run.caveats()
            if run.record.data["views"] != workspace.fingerprint("views"):
                report.notes.append(f"{run.name} was trained on other views than this workspace now holds.")

        report.add_objects(
            BASELINE_ROW, ObjectErrors.concatenate([scoring.baseline_errors(dataset, s) for s in samples])
        )
        median_layout_m = scoring.median_layout_m(dataset)
        report.layout[BASELINE_ROW] = scoring.layout_figures(samples, lambda _: median_layout_m)
        return report


def _check_comparable(workspace: Workspace, runs: Sequence[Run]) -> None:
    here = workspace.settings
    if len({run.name for run in runs} - {BASELINE_ROW}) < len(runs):
        raise InputError(f"Each run needs its own folder name, other than {BASELINE_ROW!r}, to label its row.")
    for run in runs:
        trained = run.record.settings
        if trained.voxel_fit != here.voxel_fit:
            raise InputError(
                f"The run {run.name} predicts {trained.voxel_fit} voxels, but this workspace holds {here.voxel_fit} "
                f"ones. Run `f3d preprocess voxelize --fit {trained.voxel_fit}` first, or name other runs."
            )
        if (trained.val_share, trained.test_share) != (here.val_share, here.test_share):
            raise InputError(f"The run {run.name} was trained with another split, so it may have seen these houses.")
