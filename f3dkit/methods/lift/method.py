"""lift, as the shared code sees it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from data_tools.errors import InputError
from data_tools.settings import PresetName
from f3dkit.methods.lift.recipe import LiftRecipe, fine_tuning_recipe, lift_recipe
from f3dkit.methods.protocol import BuiltinRecipe, Method, Training
from f3dkit.recipes import settings_in_key

if TYPE_CHECKING:
    import torch

    from data_tools.dataset import Dataset
    from f3dkit.predict.model import Model
    from f3dkit.runs import Run, RunRecord
    from f3dkit.training.tasks import Task

RECIPES = {"lift": BuiltinRecipe("Camera-aware heads on a frozen DINOv2", lift_recipe)}


class LiftMethod(Method[LiftRecipe]):
    recipe_type = LiftRecipe
    recipes = RECIPES
    stage_options = LiftRecipe.possible_stages
    voxel_fits = ("tight",)
    marks_unnamed_runs = "heads"

    def stages(self, recipe: LiftRecipe, last_stage: str | None, fine_tuning: bool) -> Sequence[str]:
        """`--stage 3` trains a whole Factored3D, so it trains a whole lift too."""
        return super().stages(recipe, None if last_stage == "3" else last_stage, fine_tuning)

    def prepare(self, training: Training, stages: Sequence[str], resumed: RunRecord | None) -> None:
        from data_tools.dataset import Dataset
        from f3dkit.methods.lift.network.backbone import RELEASES
        from f3dkit.methods.lift.training.describing import with_designs

        dataset, record = Dataset(training.workspace), training.run.record
        recipe, has_photos = record.recipe_as(LiftRecipe), bool(dataset.class_mapped("train"))
        if recipe.whole_room == "auto":
            recipe = record.recipe = replace(recipe, whole_room=has_photos or dataset.settings.room_style == "home")
        if has_photos and not recipe.whole_room:
            raise InputError(
                f"{training.run.name} would learn nothing from this workspace's photos with class maps. "
                "Train a new run, or fine-tune one that has whole_room=true, such as the shipped lift."
            )
        if not (training.init and has_photos):
            dataset.require_objects("train")
        if recipe.kinds and not training.init and not with_designs(dataset, "train"):
            record.recipe = replace(recipe, kinds=None)
        if recipe.pretrained:
            release = RELEASES[recipe.backbone]
            record.pretrained = {release.title: release.checksum}

    def stage_keys(self, recipe: LiftRecipe, record: RunRecord) -> dict[str, str]:
        from f3dkit.methods.lift.training.features import VERSION as FEATURES_VERSION

        settings = {name: value for name, value in settings_in_key(recipe).items() if name not in ("shapes", "kinds")}
        heads = record.stage_key("heads", settings, record.data, record.settings.classes, FEATURES_VERSION)
        return {"heads": heads} | {stage: record.stage_key(stage, heads) for stage in recipe.stages[1:]}

    def prepare_stage(self, training: Training, stage: str) -> None:
        from f3dkit.methods.lift.training.features import ensure_features
        from f3dkit.methods.lift.training.truth_maps import ensure_truth_maps

        recipe = training.run.record.recipe_as(LiftRecipe)
        ensure_features(training.workspace, recipe, training.device)
        if stage != "kinds":
            ensure_truth_maps(training.workspace, recipe)

    def task(self, training: Training, stage: str) -> Task:
        from f3dkit.methods.lift.training.carving import carving_task
        from f3dkit.methods.lift.training.describing import describing_task
        from f3dkit.methods.lift.training.task import heads_task

        return {"heads": heads_task, "shapes": carving_task, "kinds": describing_task}[stage](training)

    def fine_tuning_recipe(self, init: Run, preset: PresetName) -> LiftRecipe:
        return fine_tuning_recipe(init.record.recipe_as(LiftRecipe), init.record.stages)

    def fine_tuning_classes(self, init: Run, workspace_classes: tuple[str, ...]) -> tuple[str, ...]:
        """The parent's all stay, in their places."""
        return tuple(dict.fromkeys((*init.record.settings.classes, *workspace_classes)))

    def can_fine_tune(self, stage: str, dataset: Dataset) -> bool:
        from f3dkit.methods.lift.training.carving import with_shapes

        return stage == "heads" or (stage == "shapes" and bool(with_shapes(dataset, "train")))

    def caveats(self, run: Run) -> list[str]:
        return run.unlearned({"shapes": "shapes"})

    def given(self, run: Run) -> list[str]:
        return ["classes", "intrinsics"]

    def load(self, run: Run, device: torch.device) -> Model:
        from f3dkit.methods.lift.inference.model import Lift

        return Lift(run, device)


METHOD = LiftMethod()
