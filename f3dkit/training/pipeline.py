"""Training a run up to a stage, with whatever is missing before it."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.seeding import digest
from data_tools.steps.proposals import VERSION as PROPOSALS_VERSION
from data_tools.steps.proposals import ensure_proposals
from data_tools.steps.statistics import ensure_rotation_bins
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.files import atomic
from data_tools.store.workspace import Workspace
from f3dkit.devices import pick_device
from f3dkit.models.resnet import pretrained_resnet
from f3dkit.models.weights import save_tensors
from f3dkit.recipes import STAGES, Recipe, builtin_recipe, stage_label, with_overrides
from f3dkit.runs import Run, RunRecord, StageRecord, list_runs, run_folder
from f3dkit.training.loop import fit
from f3dkit.training.tasks import Tasks

log = logging.getLogger(__name__)


def train(
    workspace: Workspace,
    recipe_name: str = "factored3d",
    last_stage: str = "3",
    *,
    name: str | None = None,
    seed: int | None = None,
    overrides: Sequence[str] = (),
    overwrite: bool = False,
    device: str = "auto",
) -> Run:
    """An existing run keeps its settings and seed, except those given. Trained work is replaced only if `overwrite`."""
    workspace.require_data()
    folder, torch_device = run_folder(workspace.root, name or recipe_name), pick_device(device)
    stages = STAGES[: STAGES.index(last_stage) + 1]
    with workspace.locked():
        runs = list_runs(workspace.root)
        earlier = next((run.record for run in runs if run.folder == folder), None)
        recipe = builtin_recipe(recipe_name, workspace.settings.preset)
        if earlier and not overwrite and earlier.recipe.name == recipe_name:
            recipe, seed = earlier.recipe, earlier.seed if seed is None else seed
        recipe = with_overrides(recipe, overrides)

        ensure_voxels(workspace)
        ensure_rotation_bins(workspace)
        dataset = Dataset(workspace)
        run = Run(folder, _new_record(workspace, dataset, recipe, seed or 0))
        keys = _stage_keys(run.record)
        if earlier:
            _carry_over(run, earlier, keys, overwrite)
        if recipe.pretrained and "1" in stages and "1" not in run.record.stages:
            pretrained_resnet()  # fail now, not after the first stages, if it can't be had
        if recipe.uses_proposals(stages):
            ensure_proposals(workspace)
            dataset = Dataset(workspace)
        run.save()
        for path in folder.glob("*.safetensors"):
            if not any(key in path.name for key in keys.values()):
                path.unlink()

        tasks = Tasks(run, dataset, torch_device)
        for stage in stages:
            if stage in run.record.stages:
                log.info("%s: already trained", stage_label(stage))
            elif not _copy_identical_stage(run, stage, keys[stage], runs):
                checkpoint, task = folder / f"checkpoint-{keys[stage]}.safetensors", tasks.build(stage)
                log.info("%s: training on %s", stage_label(stage), torch_device)
                outcome = fit(task, recipe, stage, run.record.seed, torch_device, checkpoint, folder / "curves" / stage)
                run.record.stages[stage] = StageRecord(key=keys[stage], **asdict(outcome))
                save_tensors(run.weights_path(stage), task.network.state_dict())
                run.save()
                checkpoint.unlink(missing_ok=True)
        return run


def _new_record(workspace: Workspace, dataset: Dataset, recipe: Recipe, seed: int) -> RunRecord:
    cameras = [sample.view.camera for sample in dataset.samples("train")]
    return RunRecord(
        recipe=recipe,
        seed=seed,
        settings=workspace.settings,
        data={product: workspace.fingerprint(product) for product in ("voxels", "views", "rotation-bins")},
        camera=Camera.centred(cameras[0].width, cameras[0].height, float(np.median([c.fx for c in cameras]))),
        rotation_bins_wxyz=dataset.rotation_bins_wxyz.tolist(),
    )


def _stage_keys(record: RunRecord) -> dict[str, str]:
    """Each key covers all that the stage's weights depend on, and no more, so that runs can share stages."""
    recipe = record.recipe

    def key(stage: str, *inputs: object) -> str:
        return digest(stage, asdict(recipe.schedule(stage)), record.seed, recipe.precision, recipe.max_steps, inputs)

    images = (record.data["views"], recipe.coarse_size, recipe.flips)
    keys = {"autoencoder": key("autoencoder", record.data["voxels"], record.settings.classes)}
    keys["layout"] = key("layout", images)
    keys["1"] = key(
        "1", keys["autoencoder"], images, record.data["rotation-bins"], recipe.frozen_blocks, recipe.pretrained
    )
    keys["2"] = key("2", keys["1"], PROPOSALS_VERSION)
    keys["3"] = key("3", keys["2"])
    return keys


def _carry_over(run: Run, earlier: RunRecord, keys: dict[str, str], overwrite: bool) -> None:
    """Keep the stages that still hold, and refuse to lose the others unasked."""
    lost = [stage for stage, record in earlier.stages.items() if record.key != keys[stage]]
    lost += [
        stage
        for stage, key in _stage_keys(earlier).items()
        if key != keys[stage] and (run.folder / f"checkpoint-{key}.safetensors").exists()
    ]
    if lost and not overwrite:
        cause = "other data" if earlier.data != run.record.data else "other settings or another seed"
        raise InputError(
            f"The run {run.name} was trained with {cause} ({', '.join(map(stage_label, lost))}). "
            "Keep it and give this one a new --name, or replace it with --overwrite."
        )
    run.record.stages = {stage: record for stage, record in earlier.stages.items() if stage not in lost}


def _copy_identical_stage(run: Run, stage: str, key: str, others: list[Run]) -> bool:
    for other in others:
        if (
            stage in other.record.stages
            and other.record.stages[stage].key == key
            and other.weights_path(stage).exists()
        ):
            log.info("%s: copied from the run %s, which trained it the same way", stage_label(stage), other.name)
            run.record.stages[stage] = other.record.stages[stage]
            with atomic(run.weights_path(stage)) as partial:
                shutil.copyfile(other.weights_path(stage), partial)
            run.save()
            return True
    return False
