"""Factored3D, as the shared code sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from data_tools.settings import PresetName
from f3dkit.methods.factored3d import builtin
from f3dkit.methods.factored3d.recipe import ORACLE_BRANCHES, POINT_LOSS_NAMES, STAGES, FactoredRecipe
from f3dkit.methods.protocol import Method, Training
from f3dkit.plugins import code_digests

if TYPE_CHECKING:
    import torch

    from data_tools.dataset import Dataset
    from f3dkit.predict.model import Model
    from f3dkit.runs import Run, RunRecord
    from f3dkit.training.tasks import Task

_POINT_LOSS_VERSION = "2"  # raise it with any change to their values or gradients


class Factored3DMethod(Method[FactoredRecipe]):
    recipe_type = FactoredRecipe
    recipes = builtin.RECIPES
    stage_options = STAGES
    marks_unnamed_runs = "autoencoder"

    def stages(self, recipe: FactoredRecipe, last_stage: str | None, fine_tuning: bool) -> Sequence[str]:
        """Fine-tuning trains only the last of the object stages."""
        stages = super().stages(recipe, last_stage, fine_tuning)
        skipped = set(recipe.object_stages) - {stages[-1]} if fine_tuning else set()
        return [stage for stage in stages if stage not in skipped]

    def check(self, recipe: FactoredRecipe) -> None:
        from f3dkit.methods.factored3d.named_losses import stage_losses
        from f3dkit.models.branches import build_branch

        for branch in recipe.branches:
            build_branch(branch)
        for stage in recipe.object_stages:
            stage_losses(recipe, stage)

    def prepare(self, training: Training, stages: Sequence[str], resumed: RunRecord | None) -> None:
        from data_tools.dataset import Dataset
        from data_tools.steps.proposals import ensure_proposals
        from data_tools.steps.statistics import ensure_rotation_bins
        from f3dkit.methods.factored3d.networks.resnet import pretrained_resnet

        workspace, record = training.workspace, training.run.record
        recipe = record.recipe_as(FactoredRecipe)
        Dataset(workspace).require_objects("train")
        if not training.init:  # a fine-tuned run keeps its bins
            ensure_rotation_bins(workspace)
            record.data["rotation-bins"] = workspace.fingerprint("rotation-bins")
            record.rotation_bins_wxyz = list(map(tuple, Dataset(workspace).rotation_bins_wxyz.tolist()))
        if recipe.uses_proposals(stages):
            ensure_proposals(workspace)
        losses = (name for stage in recipe.object_stages.values() for name in stage.losses)
        record.code = code_digests([*recipe.branches, *losses])
        if recipe.pretrained and "1" in stages and not (resumed and "1" in resumed.stages):
            pretrained_resnet()  # fail now, not after the first stages, if it can't be had

    def stage_keys(self, recipe: FactoredRecipe, record: RunRecord) -> dict[str, str]:
        from data_tools.seeding import digest
        from data_tools.steps.proposals import VERSION as PROPOSALS_VERSION

        images = (record.data["views"], recipe.coarse_size, recipe.flips)
        keys = {
            "autoencoder": record.stage_key("autoencoder", record.data["voxels"], record.settings.classes),
            "layout": record.stage_key("layout", images),
        }
        code = dict.fromkeys(POINT_LOSS_NAMES, _POINT_LOSS_VERSION) | record.code
        bins = record.data.get("rotation-bins")
        before = digest(keys["autoencoder"], images, bins, recipe.frozen_blocks, recipe.pretrained)
        for stage, settings in recipe.object_stages.items():
            parts = [(name, code.get(name)) for name in (*recipe.branches_in(stage), *settings.losses)]
            proposals = settings.boxes == "proposed" and PROPOSALS_VERSION
            keys[stage] = before = record.stage_key(stage, before, parts, proposals)
        return keys

    def task(self, training: Training, stage: str) -> Task:
        from data_tools.dataset import Dataset
        from f3dkit.methods.factored3d.tasks import Tasks

        return Tasks(training.run, Dataset(training.workspace), training.device, training.init).build(stage)

    def fine_tuning_recipe(self, init: Run, preset: PresetName) -> FactoredRecipe:
        return builtin.fine_tuning_recipe(init.record.recipe_as(FactoredRecipe), str(init.last_stage))

    def can_fine_tune(self, stage: str, dataset: Dataset) -> bool:
        if stage == "layout":
            return any(sample.view.has_maps for sample in dataset.samples("train"))
        return stage != "autoencoder"

    def published_fine_tuning(self) -> tuple[str | None, list[str]]:
        """On true boxes, in batches of 16, as Li et al. do."""
        return "1", ["stage1.batch_size=16"]

    def can_predict(self, run: Run) -> bool:
        return run.last_stage in run.record.recipe_as(FactoredRecipe).object_stages

    def is_finished(self, run: Run) -> bool:
        """Stage 3 is a whole Factored3D, if all that the recipe has left is more of it."""
        recipe = run.record.recipe_as(FactoredRecipe)
        if run.last_stage == "3" and not recipe.branches:
            return all(recipe.schedule(stage) == recipe.stage3 for stage in recipe.stages[len(STAGES) :])
        return super().is_finished(run)

    def caveats(self, run: Run) -> list[str]:
        return run.unlearned({"autoencoder": "shapes", "layout": "layout"})

    def given(self, run: Run) -> list[str]:
        branches = run.record.recipe_as(FactoredRecipe).branches
        return [f"true {cue} map" for branch, cue in ORACLE_BRANCHES.items() if branch in branches]

    def load(self, run: Run, device: torch.device) -> Model:
        from f3dkit.methods.factored3d.predictor import Factored3D

        return Factored3D(run, device)


METHOD = Factored3DMethod()
