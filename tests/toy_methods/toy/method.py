from typing import ClassVar

from pydantic.dataclasses import dataclass

from f3dkit.methods.protocol import BuiltinRecipe, Method
from f3dkit.recipes import Recipe, Schedule, settings_in_key
from f3dkit.recipes.settings import STRICT, Count


@dataclass(frozen=True, config=STRICT, kw_only=True)
class ToyRecipe(Recipe):
    possible_stages: ClassVar[tuple[str, ...]] = ("regression",)
    regression: Schedule
    width: Count = 16


def toy_recipe(preset):
    return ToyRecipe(name="toy", regression=Schedule(epochs=5 if preset == "demo" else 20, learning_rate=0.03))


RECIPES = {"toy": BuiltinRecipe("Poses from 2D boxes alone", toy_recipe)}


class ToyMethod(Method[ToyRecipe]):
    recipe_type = ToyRecipe
    recipes = RECIPES
    stage_options = ToyRecipe.possible_stages

    def stage_keys(self, recipe, record):
        return {"regression": record.stage_key("regression", settings_in_key(recipe), record.data)}

    def task(self, training, stage):
        from f3dkit.methods.toy.network import regression_task

        return regression_task(training)

    def fine_tuning_recipe(self, init, preset):
        return init.record.recipe

    def caveats(self, run):
        return [f"{run.name} never looks at the picture."]

    def load(self, run, device):
        from f3dkit.methods.toy.network import Toy

        return Toy(run, device)


METHOD = ToyMethod()
