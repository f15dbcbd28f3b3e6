"""lift, as the shared code sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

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

RECIPES = {"lift": BuiltinRecipe("Camera-aware heads on a frozen DINOv2-S", lift_recipe)}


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

        Dataset(training.workspace).require_objects("train")

    def stage_keys(self, recipe: LiftRecipe, record: RunRecord) -> dict[str, str]:
        from f3dkit.methods.lift.training.features import VERSION as FEATURES_VERSION

        settings = {name: value for name, value in settings_in_key(recipe).items() if name != "shapes"}
        heads = record.stage_key("heads", settings, record.data, record.settings.classes, FEATURES_VERSION)
        return {"heads": heads} | ({"shapes": record.stage_key("shapes", heads)} if recipe.shapes else {})

    def prepare_stage(self, training: Training, stage: str) -> None:
        from f3dkit.methods.lift.training.features import ensure_features

        ensure_features(training.workspace, training.run.record.recipe_as(LiftRecipe), training.device)

    def task(self, training: Training, stage: str) -> Task:
        from data_tools.dataset import Dataset
        from f3dkit.methods.lift.training.carving import carving_task
        from f3dkit.methods.lift.training.task import lift_task

        inputs = training.run, Dataset(training.workspace), training.workspace.shards("features"), training.init
        return lift_task(*inputs) if stage == "heads" else carving_task(*inputs, training.device)

    def fine_tuning_recipe(self, init: Run, preset: PresetName) -> LiftRecipe:
        return fine_tuning_recipe(init.record.recipe_as(LiftRecipe), has_carver="shapes" in init.record.stages)

    def can_fine_tune(self, stage: str, dataset: Dataset) -> bool:
        from f3dkit.methods.lift.training.carving import with_shapes

        return stage != "shapes" or bool(with_shapes(dataset, "train"))

    def caveats(self, run: Run) -> list[str]:
        return run.unlearned({"shapes": "shapes"})

    def load(self, run: Run, device: torch.device) -> Model:
        from f3dkit.methods.lift.inference.model import Lift

        return Lift(run, device)


METHOD = LiftMethod()
