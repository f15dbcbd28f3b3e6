"""A method's predictions for a split, in the files that `f3d predict` writes."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from tqdm import tqdm

from data_tools.dataset import Dataset, Sample
from data_tools.errors import InputError, explain
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.store.disk import claim_disk
from data_tools.store.files import atomic, file_digest, remove_partials
from data_tools.store.ledger import ledger_of
from data_tools.store.workspace import VIEWS, Workspace
from f3dkit.methods import load_model
from f3dkit.predict.finishing import finished
from f3dkit.runs import Run
from f3dkit.scene import Scene

VERSION = 5
FOUND_MIN_SCORE = 0.05
_SAME_BOX_PX = 1
_VIEW_BYTES = 750e3


@dataclass(frozen=True)
class Predictions:
    """Each folder has a scene for every view."""

    name: str
    given: Path | None = None  # one object for each true box, in order
    found: Path | None = None  # the method's own detections
    cues: Path | None = None

    @classmethod
    def in_folder(cls, name: str, folder: Path, samples: list[Sample]) -> Predictions:
        """It holds `given` and `found`, or one of them, or the scenes of one of them."""
        given, found, cues = (path if (path := folder / part).is_dir() else None for part in ("given", "found", "cues"))
        if given or found:
            return cls(name, given, found, cues)
        is_given = all(_has_true_boxes(_read(folder, sample), sample) for sample in samples)
        return cls(name, given=folder) if is_given else cls(name, found=folder)

    def read_given(self, sample: Sample) -> Scene:
        assert self.given
        if not _has_true_boxes(scene := _read(self.given, sample), sample):
            raise InputError(
                f"{_path(self.given, sample)} must have one object for each of the view's {len(sample.objects)} true "
                "boxes, in their order. `f3d evaluate --write-inputs DIR` writes those."
            )
        return scene

    def read_found(self, sample: Sample) -> Scene:
        assert self.found
        return _read(self.found, sample)

    def cue_names(self, samples: list[Sample]) -> list[str]:
        """Those that it gives for any view."""
        return list(dict.fromkeys(name for sample in samples for name in self.read_cues(sample)))

    def read_cues(self, sample: Sample) -> dict[str, np.ndarray]:
        if not self.cues or not (path := _path(self.cues, sample).with_suffix(".npz")).exists():
            return {}
        try:
            with np.load(path) as arrays:
                return {name: maps.astype(np.float32) for name, maps in arrays.items()}
        except (OSError, BadZipFile, EOFError, ValueError) as error:
            raise InputError(f"{path} can't be read as cue maps: {explain(error)}") from error


def save_predictions(
    workspace: Workspace, dataset: Dataset, run: Run, split: Split, device: str, shapes: str
) -> Predictions:
    """Resumes, and reuses what the same weights made from the same views."""
    weights = [path for stage in run.record.stages if (path := run.weights_path(stage)).exists()]
    keys = [stage.key for stage in run.record.stages.values()] + [file_digest(path) for path in weights]
    key = digest(VERSION, keys, workspace.fingerprint(*VIEWS), workspace.settings.classes, shapes)
    folder, samples = workspace.root / "predictions" / run.name / split / key, dataset.samples(split)
    for stale in set(folder.parent.glob("*")) - {folder}:
        remove_partials(*stale.glob("*"))
        ledger_of(stale).clear()
    if missing := [sample for sample in samples if not _path(folder / "given", sample).exists()]:
        from f3dkit import team  # late: scoring saved predictions needs no torch

        remove_partials(*folder.glob("*"))
        claim_disk(f"predictions of {run.name}", len(missing) * _VIEW_BYTES, workspace.root, is_guess=True)
        ledger_of(folder).reserve(name for sample in missing for name in _names(sample))
        # On the views that it was trained with, a run would find the stored proposals again.
        is_at_home = not run.record.init and run.record.data["views"] == workspace.fingerprint(*VIEWS)
        has_proposals = is_at_home and workspace.is_current("proposals")
        team.together(_predict, run, missing, Dataset(workspace) if has_proposals else None, folder, device, shapes)
    return Predictions.in_folder(run.name, folder, samples)


def _predict(run: Run, samples: list[Sample], proposer: Dataset | None, folder: Path, device: str, shapes: str) -> None:
    """This process's part of the samples."""
    from f3dkit import team

    model, own = load_model(run, device), samples[team.rank() :: team.size()]
    finish = partial(finished, shapes=shapes, settles=shapes == "fitted", min_score=FOUND_MIN_SCORE)
    for sample in tqdm(own, desc=f"predictions of {run.name}", unit=" views", disable=not team.is_leader()):
        proposals = proposer.proposals(sample) if proposer and not sample.view.photographed else None
        study, truth = model.study_view(sample, proposals), sample.objects
        if model.can_detect:
            finish(study.find(FOUND_MIN_SCORE, keep_best=True)).save(_path(folder / "found", sample))
        if cues := study.cues(truth.box_2d):
            with atomic(_path(folder / "cues", sample).with_suffix(".npz")) as temporary:
                np.savez(
                    temporary, allow_pickle=False, **{name: maps.astype(np.float16) for name, maps in cues.items()}
                )
        given = finish(study.given(truth.box_2d, truth.category.tolist()))
        given.save(_path(folder / "given", sample))  # last: marks the view
        ledger_of(folder).record(name for name in _names(sample) if (folder / name).exists())


def _names(sample: Sample) -> list[str]:
    """Of the files that a view may get."""
    scenes = [f"{part}/{sample.view.id}{suffix}" for part in ("given", "found") for suffix in (".json", ".npz")]
    return [*scenes, f"cues/{sample.view.id}.npz"]


def _path(folder: Path, sample: Sample) -> Path:
    return folder / f"{sample.view.id}.json"


def _read(folder: Path, sample: Sample) -> Scene:
    if not (path := _path(folder, sample)).is_file():
        raise InputError(f"{path} is missing. Every view of the split needs a scene, even one with no objects.")
    scene, camera = Scene.load(path, needs_arrays=False), sample.view.camera
    if (scene.camera.width, scene.camera.height) != (camera.width, camera.height):
        raise InputError(f"{path} is not of a {camera.width}×{camera.height} image, as its view is.")
    return scene


def _has_true_boxes(scene: Scene, sample: Sample) -> bool:
    own, true = scene.objects.box_2d, sample.objects.box_2d
    return own.shape == true.shape and np.allclose(own, true, rtol=0, atol=_SAME_BOX_PX)
