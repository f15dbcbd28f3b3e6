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
from data_tools.steps.proposals import VERSION as PROPOSALS_VERSION
from data_tools.steps.proposals import ensure_proposals
from data_tools.steps.render import ensure_views
from data_tools.steps.statistics import ensure_rotation_bins
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.files import atomic
from data_tools.store.workspace import VIEWS, Workspace
from f3dkit import team
from f3dkit.devices import pick_device
from f3dkit.methods.factored3d.named_losses import stage_losses
from f3dkit.methods.factored3d.networks.resnet import pretrained_resnet
from f3dkit.methods.lift.training.carving import carving_task, with_shapes
from f3dkit.methods.lift.training.features import VERSION as FEATURES_VERSION
from f3dkit.methods.lift.training.features import ensure_features
from f3dkit.methods.lift.training.task import lift_task
from f3dkit.models.branches import build_branch
from f3dkit.models.weights import save_tensors
from f3dkit.plugins import code_digests
from f3dkit.recipes import (
    RECIPES,
    AnyRecipe,
    FactoredRecipe,
    LiftRecipe,
    find_recipe,
    fine_tuning,
    stage_label,
    with_overrides,
)
from f3dkit.runs import Run, RunRecord, StageRecord, find_run, list_runs, run_folder
from f3dkit.training.loop import fit
from f3dkit.training.tasks import Tasks

VERSION = 2  # raise it with any change to what training computes
log = logging.getLogger(__name__)


def train(
    workspace: Workspace,
    source: str | AnyRecipe | None = None,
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
    recipe = source if isinstance(source, AnyRecipe) else find_recipe(source or "factored3d", preset)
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
            recipe = fine_tuning(init.record.recipe, str(init.last_stage))
        # A user's own recipe is read again, so that a change to it is noticed.
        if resumed and (source is None or (source == resumed.recipe.name and source in RECIPES)):
            recipe = resumed.recipe
        seed = resumed.seed if resumed and seed is None else seed
        recipe = with_overrides(recipe, overrides)
        stages = _stages(recipe, last_stage, tuning=init is not None)
        _check(workspace, recipe, stages)

        ensure_voxels(workspace)
        ensure_views(workspace)
        if isinstance(recipe, FactoredRecipe) and not init:
            ensure_rotation_bins(workspace)
        if recipe.uses_proposals(stages):
            ensure_proposals(workspace)
        dataset = Dataset(workspace)
        dataset.require_objects("train")
        run = Run(folder, _new_record(workspace, dataset, recipe, seed or 0, init))
        run.record.code = code_digests(_parts(recipe))
        keys = _stage_keys(run.record)
        if earlier:
            _carry_over(run, earlier, keys, overwrite)
        if recipe.pretrained and "1" in stages and "1" not in run.record.stages:
            pretrained_resnet()  # fail now, not after the first stages, if it can't be had
        run.save()
        _remove_leftovers(run, keys)

        untuned = [stage for stage in stages if init and not _can_tune(stage, dataset)]
        del dataset  # each stage reads its own, and a large one shouldn't be held twice
        for stage in stages:
            twin = next((other for other in runs if other.has_weights(stage, keys[stage])), None)
            if stage in run.record.stages:
                log.info("%s: already trained", stage_label(stage))
            elif twin:
                _copy_stage(run, stage, keys[stage], twin, "which trained it the same way")
            elif init and stage in untuned:
                _copy_stage(run, stage, keys[stage], init, "since it is not fine-tuned")
            else:
                if isinstance(recipe, LiftRecipe):
                    ensure_features(workspace, recipe, torch_device)
                log.info("%s: training on %s", stage_label(stage), team.describe(torch_device))
                team.together(_train_stage, workspace.root, run, stage, keys[stage], init, device)
        return run


def _stages(recipe: AnyRecipe, last_stage: str | None, tuning: bool) -> list[str]:
    if last_stage not in (None, "3", *recipe.stages):
        raise InputError(f"The recipe {recipe.name} has no stage {last_stage}, so leave out --stage.")
    stages = recipe.stages[: recipe.stages.index(last_stage) + 1] if last_stage in recipe.stages else recipe.stages
    return [stage for stage in stages if not tuning or stage == stages[-1] or not stage.isdigit()]


def _can_tune(stage: str, dataset: Dataset) -> bool:
    if stage == "layout":
        return any(sample.view.has_maps for sample in dataset.samples("train"))
    if stage == "shapes":
        return bool(with_shapes(dataset, "train"))
    return stage != "autoencoder"


def _check(workspace: Workspace, recipe: AnyRecipe, stages: list[str]) -> None:
    """Now, and not hours later when the stage starts."""
    if isinstance(recipe, LiftRecipe) and workspace.settings.voxel_fit != "tight":
        raise InputError("lift needs tight voxels. Run `f3d preprocess voxelize --fit tight` first.")
    for stage in stages:
        if (size := recipe.schedule(stage).batch_size) < 2 * team.size():
            raise InputError(
                f"{stage_label(stage)} has batches of {size}, and each of {team.size()} processes needs two of that. "
                "Use fewer processes, or raise its batch_size with --set."
            )
    if isinstance(recipe, FactoredRecipe):
        for branch in recipe.branches:
            build_branch(branch)
        for stage in recipe.object_stages:
            stage_losses(recipe, stage)


def _parts(recipe: AnyRecipe) -> list[str]:
    if isinstance(recipe, LiftRecipe):
        return []
    return [*recipe.branches, *(name for stage in recipe.object_stages.values() for name in stage.losses)]


def _train_stage(root: Path, run: Run, stage: str, key: str, init: Run | None, device_name: str) -> None:
    """Every process of a team runs this. The leader holds the workspace's lock, and alone writes."""
    workspace, recipe, device = Workspace(root), run.record.recipe, pick_device(device_name)
    if stage == "shapes":
        task = carving_task(run, Dataset(workspace), workspace.shards("features"), init, device)
    elif stage == "heads":
        task = lift_task(run, Dataset(workspace), workspace.shards("features"), init)
    else:
        task = Tasks(run, Dataset(workspace), device, init).build(stage)
    checkpoint = run.folder / f"checkpoint-{key}.safetensors"
    outcome = fit(task, recipe, stage, run.record.seed, device, checkpoint, run.folder / "curves" / stage)
    if team.is_leader():
        run.record.stages[stage] = StageRecord(key=key, **asdict(outcome))
        save_tensors(run.weights_path(stage), task.network.state_dict())
        run.save()
        checkpoint.unlink(missing_ok=True)


def _new_record(workspace: Workspace, dataset: Dataset, recipe: AnyRecipe, seed: int, init: Run | None) -> RunRecord:
    views = [sample.view for sample in dataset.samples("train")]
    data = {"voxels": workspace.fingerprint("voxels"), "views": workspace.fingerprint(*VIEWS)}
    trained_on = {view.content_key for view in views}
    if init:
        init.require_voxel_fit(workspace.settings.voxel_fit, any(view.objects.has_shape.any() for view in views))
        changes = {
            "recipe": recipe,
            "seed": seed,
            "settings": init.record.settings.changed(classes=workspace.settings.classes),
            "data": data,
            "init": str(init.folder),
            "init_key": digest([stage.key for stage in init.record.stages.values()]),
            "stages": {},
            "trained_on": sorted(trained_on.union(init.record.trained_on)),
        }
        return init.record.model_copy(update=changes)
    width, height = workspace.settings.data.image_width, workspace.settings.data.image_height
    focal_px = np.median([view.camera.fx * (width / max(view.camera.width, view.camera.height)) for view in views])
    uses_bins = isinstance(recipe, FactoredRecipe)
    return RunRecord(
        recipe=recipe,
        seed=seed,
        settings=workspace.settings,
        data=data | {"rotation-bins": workspace.fingerprint("rotation-bins")} if uses_bins else data,
        camera=Camera.centred(width, height, float(focal_px)),
        rotation_bins_wxyz=dataset.rotation_bins_wxyz.tolist() if uses_bins else [],
        trained_on=sorted(trained_on),
    )


def _stage_keys(record: RunRecord) -> dict[str, str]:
    """Each key covers all that the stage's weights depend on, and no more, so that runs can share stages."""
    recipe = record.recipe

    def key(stage: str, *inputs: object) -> str:
        common = (VERSION, record.init_key, record.seed, recipe.precision, recipe.max_steps)
        return digest(stage, asdict(recipe.schedule(stage)), common, inputs)

    if isinstance(recipe, LiftRecipe):
        own = {name: value for name, value in asdict(recipe).items() if name != "shapes"}
        heads = key("heads", own, record.data, record.settings.classes, FEATURES_VERSION)
        return {"heads": heads} | ({"shapes": key("shapes", heads)} if recipe.shapes else {})
    images = (record.data["views"], recipe.coarse_size, recipe.flips)
    keys = {"autoencoder": key("autoencoder", record.data["voxels"], record.settings.classes)}
    keys["layout"] = key("layout", images)
    bins = record.data.get("rotation-bins")
    before = digest(keys["autoencoder"], images, bins, recipe.frozen_blocks, recipe.pretrained)
    for stage, settings in recipe.object_stages.items():
        parts = [(name, record.code.get(name)) for name in (*recipe.branches_in(stage), *settings.losses)]
        keys[stage] = before = key(stage, before, parts, settings.boxes == "proposed" and PROPOSALS_VERSION)
    return keys


def _carry_over(run: Run, earlier: RunRecord, keys: dict[str, str], overwrite: bool) -> None:
    """Keep the stages that still hold, and refuse to lose the others unasked."""
    lost = [stage for stage, record in earlier.stages.items() if record.key != keys.get(stage)]
    lost += [
        stage
        for stage, key in _stage_keys(earlier).items()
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
