"""Training a run up to a stage, with whatever is missing before it."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.seeding import digest
from data_tools.steps.render import ensure_views
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.files import atomic
from data_tools.store.workspace import VIEWS, Workspace
from f3dkit import team
from f3dkit.devices import pick_device
from f3dkit.methods import method_of
from f3dkit.methods.protocol import Training
from f3dkit.models.weights import save_tensors
from f3dkit.recipes import DEFAULT_RECIPE, Recipe, builtin_recipes, find_recipe, stage_label, with_overrides
from f3dkit.runs import Run, RunRecord, StageRecord, find_run, list_runs, run_folder
from f3dkit.training.loop import fit

log = logging.getLogger(__name__)


def train(
    workspace: Workspace,
    source: str | Recipe | None = None,
    last_stage: str | None = None,
    *,
    name: str | None = None,
    seed: int | None = None,
    overrides: Sequence[str] = (),
    overwrite: bool = False,
    device: str = "auto",
    init: Run | None = None,
) -> Run:
    """An existing run keeps its settings and seed, except those given. Trained work is replaced only if `overwrite`.

    `source` is a recipe, or what `find_recipe` takes; the default is the existing run's, else factored3d. With `init`,
    the run starts from that one's weights, and only the layout and the last stage are trained.
    """
    workspace.require_data()
    if init and source:
        raise InputError(f"--init takes its recipe from {init.name}, so leave out --recipe.")
    preset = workspace.settings.preset
    recipe = source if isinstance(source, Recipe) else find_recipe(source or DEFAULT_RECIPE, preset)
    folder = run_folder(workspace.root, name or (f"{init.name}-tuned" if init else recipe.name))
    torch_device = pick_device(device)
    with workspace.locked():
        runs = list_runs(workspace.root)
        earlier = next((run.record for run in runs if run.folder == folder), None)
        resumed = None if overwrite else earlier
        if resumed and resumed.init and not init:
            init = find_run(resumed.init, workspace.root)
        if init:
            if init.folder == folder.resolve() or not init.can_predict:
                raise InputError(
                    f"--init needs another run than this one, trained to stage 1 or later, unlike {init.name}."
                )
            recipe = init.method.fine_tuning_recipe(init, preset)
        # A user's own recipe is read again, so that a change to it is noticed.
        if resumed and (source is None or (source == resumed.recipe.name and source in builtin_recipes())):
            recipe = resumed.recipe
        seed = resumed.seed if resumed and seed is None else seed
        recipe = with_overrides(recipe, overrides)
        method = method_of(recipe)
        stages = method.stages(recipe, last_stage, fine_tuning=init is not None)
        _check(workspace, recipe, stages)

        ensure_voxels(workspace)
        ensure_views(workspace)
        run = Run(folder, _new_record(workspace, recipe, seed or 0, init))
        training = Training(workspace, run, init, torch_device)
        method.prepare(training, stages, resumed)
        keys = run.record.stage_keys()
        if earlier:
            _carry_over(run, earlier, keys, overwrite)
        run.save()
        _remove_leftovers(run, keys)

        for stage in stages:
            twin = next((other for other in runs if other.has_weights(stage, keys[stage])), None)
            if stage in run.record.stages:
                log.info("%s: already trained", stage_label(stage))
            elif twin:
                _copy_stage(run, stage, keys[stage], twin, "which trained it the same way")
            elif init and not method.can_fine_tune(stage, Dataset(workspace)):
                _copy_stage(run, stage, keys[stage], init, "since it is not fine-tuned")
            else:
                method.prepare_stage(training, stage)
                log.info("%s: training on %s", stage_label(stage), team.describe(torch_device))
                team.together(_train_stage, workspace.root, run, stage, keys[stage], init, device)
        return run


def _check(workspace: Workspace, recipe: Recipe, stages: Sequence[str]) -> None:
    """Now, and not hours later when the stage starts."""
    method = method_of(recipe)
    if workspace.settings.voxel_fit not in method.voxel_fits:
        fit = method.voxel_fits[0]
        raise InputError(f"{recipe.name} needs {fit} voxels. Run `f3d preprocess voxelize --fit {fit}` first.")
    for stage in stages:
        if (size := recipe.schedule(stage).batch_size) < 2 * team.size():
            raise InputError(
                f"{stage_label(stage)} has batches of {size}, and each of {team.size()} processes needs two of that. "
                "Use fewer processes, or raise its batch_size with --set."
            )
    method.check(recipe)


def _train_stage(root: Path, run: Run, stage: str, key: str, init: Run | None, device_name: str) -> None:
    """Every process of a team runs this. The leader holds the workspace's lock, and alone writes."""
    recipe, device = run.record.recipe, pick_device(device_name)
    task = run.method.task(Training(Workspace(root), run, init, device), stage)
    checkpoint = run.folder / f"checkpoint-{key}.safetensors"
    outcome = fit(task, recipe, stage, run.record.seed, device, checkpoint, run.folder / "curves" / stage)
    if team.is_leader():
        run.record.stages[stage] = StageRecord(key=key, **asdict(outcome))
        save_tensors(run.weights_path(stage), task.network.state_dict())
        run.save()
        checkpoint.unlink(missing_ok=True)


def _new_record(workspace: Workspace, recipe: Recipe, seed: int, init: Run | None) -> RunRecord:
    """All but what the method adds."""
    dataset = Dataset(workspace)
    if not (views := [sample.view for sample in dataset.samples("train")]):
        dataset.require_objects("train")  # which says how to get some
    data = {"voxels": workspace.fingerprint("voxels"), "views": workspace.fingerprint(*VIEWS)}
    trained_on = {view.content_key for view in views}
    if init:
        init.require_voxel_fit(workspace.settings.voxel_fit, any(view.objects.has_shape.any() for view in views))
        changes = {
            "recipe": recipe,
            "seed": seed,
            "settings": init.record.settings.changed(
                classes=init.method.fine_tuning_classes(init, workspace.settings.classes)
            ),
            "data": data,
            "init": str(init.folder),
            "init_key": digest([stage.key for stage in init.record.stages.values()]),
            "stages": {},
            "trained_on": sorted(trained_on.union(init.record.trained_on)),
        }
        return init.record.model_copy(update=changes, deep=True)
    width, height = workspace.settings.data.image_width, workspace.settings.data.image_height
    focal_px = np.median([view.camera.fx * (width / max(view.camera.width, view.camera.height)) for view in views])
    return RunRecord(
        recipe=recipe,
        seed=seed,
        settings=workspace.settings,
        data=data,
        camera=Camera.centred(width, height, float(focal_px)),
        trained_on=sorted(trained_on),
    )


def _carry_over(run: Run, earlier: RunRecord, keys: dict[str, str], overwrite: bool) -> None:
    """Keep the stages that still hold, and refuse to lose the others unasked."""
    lost = [stage for stage, record in earlier.stages.items() if record.key != keys.get(stage)]
    lost += [
        stage
        for stage, key in earlier.stage_keys().items()
        if key != keys.get(stage) and (run.folder / f"checkpoint-{key}.safetensors").exists()
    ]
    if lost and not overwrite:
        cause = "other data" if earlier.data != run.record.data else "other settings, other code or another seed"
        raise InputError(
            f"The run {run.name} was trained with {cause} ({', '.join(map(stage_label, lost))}). "
            "Keep it and give this one a new --name, or replace it with --overwrite."
        )
    run.record.stages = {stage: record for stage, record in earlier.stages.items() if stage not in lost}


def _remove_leftovers(run: Run, keys: dict[str, str]) -> None:
    """Weights from other settings, and the checkpoints of finished stages."""
    done = run.record.stages
    wanted = {f"{stage if stage in done else 'checkpoint'}-{key}.safetensors" for stage, key in keys.items()}
    for path in run.folder.glob("*.safetensors"):
        if path.name not in wanted:
            path.unlink()


def _copy_stage(run: Run, stage: str, key: str, source: Run, reason: str) -> None:
    log.info("%s: copied from the run %s, %s", stage_label(stage), source.name, reason)
    run.record.stages[stage] = source.record.stages[stage].model_copy(update={"key": key})
    with atomic(run.weights_path(stage)) as partial:
        try:
            partial.hardlink_to(source.weights_path(stage))  # weights are never changed in place
        except OSError:
            shutil.copyfile(source.weights_path(stage), partial)
    run.save()
