"""Evaluating runs, and other methods' predictions, on a split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from data_tools.dataset import Dataset, Sample
from data_tools.errors import InputError
from data_tools.settings import CameraRule, PresetName, Split, VoxelFit
from data_tools.steps.render import ensure_views
from data_tools.steps.statistics import ensure_baselines
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.workspace import VIEWS, Workspace
from f3dkit.evaluation.bootstrap import Draws, Houses, estimate, interval, over_seeds
from f3dkit.evaluation.predictions import Predictions, save_predictions
from f3dkit.evaluation.scores import CLASS_TABLE, Scores, score, score_baseline
from f3dkit.leaks import require_unseen
from f3dkit.recipes import DEFAULT_RECIPE
from f3dkit.runs import BASELINE_ROW, Run

Figures = dict[str, float | int | None]
Rows = dict[str, Figures]
_FEW_HOUSES = 20


class Report(BaseModel):
    """Each table maps a row's name, a run's or "baseline", to its figures."""

    format_version: int = 1
    split: Split
    preset: PresetName
    cameras: CameraRule
    voxel_fit: VoxelFit
    fitted_rows: list[str] = []  # whose shapes are fitted meshes; the others' are free-form
    given: dict[str, list[str]] = {}  # what each row is told, beside the image and any true 2D boxes
    notes: list[str] = []  # what a reader must know before trusting a row
    objects: Rows = {}
    objects_seen: Rows = {}
    objects_unseen: Rows = {}
    classes: dict[str, Rows] = {}
    boxes: Rows = {}
    detection: Rows = {}
    omni3d: Rows = {}
    factor_detection: Rows = {}
    scene: Rows = {}
    layout: Rows = {}
    cues: Rows = {}
    reference: str | None = None  # the row that `differences` subtracts
    # By table, row and figure:
    intervals: dict[str, dict[str, dict[str, tuple[float, float]]]] = {}
    differences: dict[str, dict[str, dict[str, tuple[float, float, float]]]] = {}  # the difference, then its interval

    def given_in(self, table: str, row: str) -> str:
        """Classes come with the true boxes, so the other tables are made without them."""
        is_from_true_boxes = table.startswith(("objects", "boxes", CLASS_TABLE))
        return ", ".join(what for what in self.given.get(row, ()) if is_from_true_boxes or what != "classes")

    def rows(self, table: str) -> Rows:
        if table.startswith(CLASS_TABLE):
            return self.classes.setdefault(table.removeprefix(CLASS_TABLE), {})
        return getattr(self, table)


@dataclass(frozen=True, eq=False)
class Evaluation:
    heading: Report  # without its tables
    dataset: Dataset
    predictions: dict[str, Predictions]
    scores: dict[str, Scores]
    draws: dict[str, dict[str, dict[str, Draws]]]  # by row, table and figure

    def report(self, reference: str | None = None) -> Report:
        """Differences are from `reference`: by default factored3d, else the first row."""
        if reference and reference not in self.draws:
            raise InputError(f"{reference} is not one of the rows: {', '.join(self.draws)}.")
        reference = reference or (DEFAULT_RECIPE if DEFAULT_RECIPE in self.draws else next(iter(self.draws)))
        report = self.heading.model_copy(deep=True, update={"reference": reference})
        for row, tables in self.draws.items():
            for table, figures in tables.items():
                noisy = {key: draws for key, draws in figures.items() if key != "count"}
                report.rows(table)[row] = {"count": round(figures["count"][0])} | {
                    k: estimate(d) for k, d in noisy.items()
                }
                intervals = {key: bounds for key, draws in noisy.items() if (bounds := interval(draws))}
                report.intervals.setdefault(table, {})[row] = intervals
                if row != reference:
                    gaps = {key: gap for key in noisy if (gap := self.difference(row, reference, table, key))}
                    report.differences.setdefault(table, {})[row] = gaps
        return report

    def difference(self, row: str, other: str, table: str, figure: str) -> tuple[float, float, float] | None:
        """`row` minus `other`, and the 95% interval of that."""
        own, theirs = (self.draws.get(name, {}).get(table, {}).get(figure) for name in (row, other))
        if own is None or theirs is None or not (bounds := interval(own - theirs)):
            return None
        return float(own[0] - theirs[0]), *bounds

    def pooled(self, seeds: Mapping[str, Sequence[str]]) -> Evaluation:
        """With the rows of each recipe's seeds made into one, under the name of the first."""
        draws = {}
        for row, tables in self.draws.items():
            if row in seeds or not any(row in rows for rows in seeds.values()):
                runs = [self.draws[name] for name in seeds.get(row, [row])]
                draws[row] = {
                    table: {key: over_seeds([run[table][key] for run in runs]) for key in figures}
                    for table, figures in tables.items()
                }
        return replace(self, draws=draws)


def evaluate(
    workspace: Workspace,
    runs: Sequence[Run],
    split: Split = "test",
    device: str = "auto",
    merged: Mapping[str, str] | None = None,
    folders: Sequence[Path] = (),
    shapes: str = "fitted",
) -> Evaluation:
    """`folders` hold other methods' predictions. `merged` renames classes for detection, as in {"desk": "table"}."""
    with workspace.locked():
        dataset, settings = prepared_dataset(workspace, split), workspace.settings
        names = [*(run.name for run in runs), *(folder.resolve().name for folder in folders)]
        if len(set(names) - {BASELINE_ROW}) < len(names):
            raise InputError(f"Each method needs its own folder name, other than {BASELINE_ROW!r}, to label its row.")
        _check_comparable(dataset, runs, split)
        samples = dataset.samples(split)
        outside = [Predictions.in_folder(folder.resolve().name, folder, samples) for folder in folders]
        saved = [*(save_predictions(workspace, dataset, run, split, device, shapes) for run in runs), *outside]
        scores = {own.name: score(dataset, samples, own, merged or {}) for own in saved}
        if dataset.has_objects("train"):
            scores[BASELINE_ROW] = score_baseline(dataset, samples, any(own.cues for own in scores.values()))

        heading = Report(split=split, preset=settings.preset, cameras=settings.cameras, voxel_fit=settings.voxel_fit)
        heading.fitted_rows = [row for row, own in scores.items() if own.has_designs]
        heading.given = {row: ["classes" if row == BASELINE_ROW else "unknown"] for row in scores}
        heading.given |= {run.name: given_to(run, samples) for run in runs}
        heading.notes += [f"{row} {note}" for row, own in scores.items() for note in own.notes]
        if unknown := sum(int((~sample.objects.front_known).sum()) for sample in samples):
            heading.notes.append(f"{unknown} objects have no known front, so their nearest quarter turn counts.")
        if len(house_ids := sorted({sample.view.house_id for sample in samples})) < _FEW_HOUSES:
            heading.notes.append(
                f"The split has only {len(house_ids)} houses, too few for the intervals to be trusted."
            )
        if 0 < (covered := sum(bool(sample.view.omni3d) for sample in samples)) < len(samples):
            heading.notes.append(f"AP3D covers only the {covered} of {len(samples)} views that have Omni3D's labels.")
        for run in runs:
            heading.notes += run.caveats()
            if run.record.data["views"] != workspace.fingerprint(*VIEWS):
                heading.notes.append(f"{run.name} was trained on other views than this workspace now holds.")
        houses = Houses(house_ids)
        draws = {row: own.tables(houses) for row, own in scores.items()}
        return Evaluation(heading, dataset, {own.name: own for own in saved}, scores, draws)


def given_to(run: Run, samples: Sequence[Sample]) -> list[str]:
    """Every run is told a real photo's intrinsics."""
    has_photos = any(sample.view.photographed for sample in samples)
    return list(dict.fromkeys(run.method.given(run) + ["intrinsics"] * has_photos))


def prepared_dataset(workspace: Workspace, split: Split) -> Dataset:
    workspace.require_data()
    with workspace.locked():
        ensure_voxels(workspace)
        ensure_views(workspace)
        dataset = Dataset(workspace)
        dataset.require_objects(split)
        if dataset.has_objects("train"):
            ensure_baselines(workspace)
            return Dataset(workspace)
        return dataset


def _check_comparable(dataset: Dataset, runs: Sequence[Run], split: Split) -> None:
    fit, samples = dataset.settings.voxel_fit, dataset.samples(split)
    for run in runs:
        run.require_voxel_fit(fit, any(sample.objects.has_shape.any() for sample in samples))
        if split != "train":
            require_unseen(run, samples, split)
