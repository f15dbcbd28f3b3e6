"""All that training, prediction and the commands ask of a method."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, get_args

from data_tools.errors import InputError
from data_tools.settings import PresetName, VoxelFit

if TYPE_CHECKING:
    import torch

    from data_tools.dataset import Dataset
    from data_tools.store.workspace import Workspace
    from f3dkit.predict.model import Model
    from f3dkit.recipes import Recipe
    from f3dkit.runs import Run, RunRecord
    from f3dkit.training.tasks import Task


class BuiltinRecipe(NamedTuple):
    description: str
    for_preset: Callable[[PresetName], Recipe]


@dataclass(frozen=True)
class Training:
    """What a run is being trained from, and where."""

    workspace: Workspace
    run: Run
    init: Run | None  # the run that is fine-tuned
    device: torch.device


class Method[R: Recipe](Protocol):
    """Subclass it, to get the defaults. Import torch inside the functions: `f3d --help` imports every method."""

    recipe_type: type[R]
    recipes: dict[str, BuiltinRecipe]  # by name; `f3d recipes` shows the others as changes to the first
    stage_options: tuple[str, ...]  # what `f3d train --stage` takes
    voxel_fits: tuple[VoxelFit, ...] = get_args(VoxelFit)  # that it can learn from
    marks_unnamed_runs: str | None = None  # the setting that identifies its runs among those that name no method

    # Training, in the order of the calls.

    def stages(self, recipe: R, last_stage: str | None, fine_tuning: bool) -> Sequence[str]:
        """Those that `--stage last_stage` trains, in order."""
        if last_stage is None:
            return recipe.stages
        if last_stage not in recipe.stages:
            raise InputError(f"The recipe {recipe.name} has no stage {last_stage}, so leave out --stage.")
        return recipe.stages[: recipe.stages.index(last_stage) + 1]

    def check(self, recipe: R) -> None:
        """Refuse settings that can't work: now, and not hours later when their stage starts."""
        return

    def prepare(self, training: Training, stages: Sequence[str], resumed: RunRecord | None) -> None:
        """Refuse data that it can't learn from, and add what is the method's own to `training.run.record`.

        The voxels and views are built. The run isn't saved yet, and `resumed` is what its folder held before.
        """
        return

    @abstractmethod
    def stage_keys(self, recipe: R, record: RunRecord) -> dict[str, str]:
        """A `record.stage_key` for each stage, of all that its weights depend on and no more, so runs can share it."""

    def prepare_stage(self, training: Training, stage: str) -> None:
        """Build what the stage reads. Only the team's leader is called, and only if the stage has to be trained."""
        return

    @abstractmethod
    def task(self, training: Training, stage: str) -> Task[Any]:
        """Every process of a team is called, once the stages before are saved."""

    # Fine-tuning.

    def fine_tuning_recipe(self, init: Run, preset: PresetName) -> R:
        """For a run that starts from `init`, in a workspace with that preset."""
        raise InputError(f"The method of {init.name} can't fine-tune.")

    def fine_tuning_classes(self, init: Run, workspace_classes: tuple[str, ...]) -> tuple[str, ...]:
        return workspace_classes

    def can_fine_tune(self, stage: str, dataset: Dataset) -> bool:
        """If not, the stage's weights are copied from the run that is fine-tuned."""
        return True

    def published_fine_tuning(self) -> tuple[str | None, list[str]]:
        """The `--stage` and `--set` with which `f3d reproduce` fine-tunes."""
        return None, []

    # A run, trained or partly trained.

    def can_predict(self, run: Run) -> bool:
        return run.last_stage is not None

    def is_finished(self, run: Run) -> bool:
        return run.last_stage == run.record.recipe.stages[-1]

    def caveats(self, run: Run) -> list[str]:
        """What anyone who sees its results should be told, beside what is said of any method's run."""
        return []

    def given(self, run: Run) -> list[str]:
        """What it is told of a rendered view beside the image and the boxes, such as "intrinsics". Tables show it."""
        return []

    @abstractmethod
    def load(self, run: Run, device: torch.device) -> Model: ...
