"""A run's record when training starts: what is new, and what is kept from the record before."""

import numpy as np

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.settings import Settings
from data_tools.store.ledger import ledger_of
from data_tools.store.workspace import VIEWS, Workspace
from data_tools.views import View
from f3dkit.leaks import record_training_views
from f3dkit.recipes import Recipe, stage_label
from f3dkit.runs import Run, RunRecord, checkpoint_name, weights_name


def new_record(workspace: Workspace, recipe: Recipe, seed: int, init: Run | None) -> RunRecord:
    """All but what the method adds."""
    dataset, settings = Dataset(workspace), workspace.settings
    samples = dataset.samples("train") + dataset.class_mapped("train")
    if not samples:
        dataset.require_objects("train")  # which says how to get some
    views = [sample.view for sample in samples]
    data = {"voxels": workspace.fingerprint("voxels"), "views": workspace.fingerprint(*VIEWS)}
    if init:
        init.require_voxel_fit(settings.voxel_fit, any(view.objects.has_shape.any() for view in views))
        classes = init.method.fine_tuning_classes(init, settings.classes)
        changes = {
            "recipe": recipe,
            "seed": seed,
            "settings": init.record.settings.changed(classes=classes),
            "data": data,
            "init": init.name,
            "init_key": init.key,
            "stages": {},
        }
        record = init.record.model_copy(update=changes, deep=True)
    else:
        camera = _typical_camera([view for view in views if not view.has_class_map] or views, settings)
        record = RunRecord(recipe=recipe, seed=seed, settings=settings, data=data, camera=camera)
    record_training_views(record, samples)
    return record


def _typical_camera(views: list[View], settings: Settings) -> Camera:
    """Of the preset's image size, with the views' median field of view along their long sides."""
    width, height = settings.data.image_width, settings.data.image_height
    focal_px = np.median([view.camera.fx * (width / max(view.camera.width, view.camera.height)) for view in views])
    return Camera.centred(width, height, float(focal_px))


def carry_over(run: Run, earlier: RunRecord, overwrite: bool) -> None:
    """Keep the stages that still hold, and refuse to lose the others unasked."""
    keys = run.record.stage_keys()
    lost = [stage for stage, record in earlier.stages.items() if record.key != keys.get(stage)]
    lost += [
        stage
        for stage, key in earlier.stage_keys().items()
        if key != keys.get(stage) and (run.folder / checkpoint_name(key)).exists()
    ]
    if lost and not overwrite:
        cause = "other data" if earlier.data != run.record.data else "other settings, other code or another seed"
        raise InputError(
            f"The run {run.name} was trained with {cause} ({', '.join(map(stage_label, lost))}). "
            "Keep it and give this one a new --name, or replace it with --overwrite."
        )
    run.record.stages = {stage: record for stage, record in earlier.stages.items() if stage not in lost}


def replace_record(run: Run, earlier: RunRecord | None) -> None:
    """Save the run, then delete the weights and checkpoints that only its earlier record named."""
    ledger = ledger_of(run.folder)
    if earlier:  # the ledger remembers them, should we be killed between saving and deleting
        keys = [*earlier.stage_keys().items(), *((stage, record.key) for stage, record in earlier.stages.items())]
        names = [name for stage, key in keys for name in (weights_name(stage, key), checkpoint_name(key))]
        ledger.reserve(name for name in dict.fromkeys(names) if (run.folder / name).exists())
    run.save()
    wanted = {
        weights_name(stage, key) if stage in run.record.stages else checkpoint_name(key)
        for stage, key in run.record.stage_keys().items()
    }
    ledger.remove(set(ledger.names()) - wanted)
