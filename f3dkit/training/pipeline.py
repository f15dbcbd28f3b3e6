"""Training a run up to a stage, with whatever is missing before it."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import torch

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.steps.render import ensure_views
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.files import atomic
from data_tools.store.ledger import ledger_of
from data_tools.store.workspace import Workspace
from f3dkit import team
from f3dkit.devices import pick_device, with_cpu_fallback
from f3dkit.methods import method_of
from f3dkit.methods.protocol import Training
from f3dkit.models.weights import save_tensors
from f3dkit.recipes import DEFAULT_RECIPE, Recipe, builtin_recipes, find_recipe, stage_label, with_overrides
from f3dkit.runs import Run, StageRecord, checkpoint_name, find_parent, list_runs, run_folder
from f3dkit.training.loop import fit
from f3dkit.training.records import carry_over, new_record, replace_record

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
    the run starts from that one's weights, and its method chooses the recipe.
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
            init = find_parent(Run(folder, resumed), workspace.root)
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
        run = Run(folder, new_record(workspace, recipe, seed or 0, init))
        training = Training(workspace, run, init, torch_device)
        method.prepare(training, stages, resumed)
        if earlier:
            carry_over(run, earlier, overwrite)
        replace_record(run, earlier)

        keys = run.record.stage_keys()
        for stage in (stage for stage in stages if stage in keys):  # `prepare` may find that it has no use for one
            twin = next((other for other in runs if other.has_weights(stage, keys[stage])), None)
            if stage in run.record.stages:
                log.info("%s: already trained", stage_label(stage))
            elif twin:
                _copy_stage(run, stage, keys[stage], twin, "which trained it the same way")
            elif init and not method.can_fine_tune(stage, Dataset(workspace)):
                _copy_stage(run, stage, keys[stage], init, "since it is not fine-tuned")
            elif team.size() > 1:  # its processes can't change their devices halfway
                _train_stage(training, stage, device)
            else:
                attempt = partial(_train_stage_on, training, stage)
                training = with_cpu_fallback(attempt, training.device, allowed=device == "auto")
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


def _train_stage_on(training: Training, stage: str, device: torch.device) -> Training:
    """Returns `training` with that device, for the later stages."""
    _train_stage(training := replace(training, device=device), stage, str(device))
    return training


def _train_stage(training: Training, stage: str, device_name: str) -> None:
    training.run.method.prepare_stage(training, stage)
    log.info("%s: training on %s", stage_label(stage), team.describe(training.device))
    try:
        team.together(_fit_and_save, training.workspace.root, training.run, stage, training.init, device_name)
    except torch.OutOfMemoryError as error:  # the CPU might manage, but would take days unasked
        raise InputError(
            f"{stage_label(stage)} ran out of memory on {training.device}. Lower its batch_size with --set."
        ) from error


def _fit_and_save(root: Path, run: Run, stage: str, init: Run | None, device_name: str) -> None:
    """Every process of a team runs this. The leader holds the workspace's lock, and alone writes."""
    device, key = pick_device(device_name), run.record.stage_keys()[stage]
    task = run.method.task(Training(Workspace(root), run, init, device), stage)
    checkpoint = run.folder / checkpoint_name(key)
    outcome = fit(task, run.record.recipe, stage, run.record.seed, device, checkpoint, run.folder / "curves" / stage)
    if team.is_leader():
        run.record.stages[stage] = StageRecord(key=key, **asdict(outcome))
        save_tensors(run.weights_path(stage), task.network.state_dict())
        _save_with_weights(run, stage)
        checkpoint.unlink(missing_ok=True)


def _save_with_weights(run: Run, stage: str) -> None:
    """Weights are recorded by their content, so that a file that the user puts in their place is never deleted."""
    ledger_of(run.folder).record([run.weights_path(stage).name])
    run.save()


def _copy_stage(run: Run, stage: str, key: str, source: Run, reason: str) -> None:
    log.info("%s: copied from the run %s, %s", stage_label(stage), source.name, reason)
    run.record.stages[stage] = source.record.stages[stage].model_copy(update={"key": key})
    with atomic(run.weights_path(stage)) as temporary:
        try:
            temporary.hardlink_to(source.weights_path(stage))  # weights are never changed in place
        except OSError:
            shutil.copyfile(source.weights_path(stage), temporary)
    _save_with_weights(run, stage)
