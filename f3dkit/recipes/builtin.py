"""The built-in recipes of all the methods."""

from dataclasses import replace

from data_tools.errors import InputError
from data_tools.settings import PresetName
from f3dkit.methods import all_methods
from f3dkit.methods.protocol import BuiltinRecipe
from f3dkit.recipes.settings import Recipe

DEFAULT_RECIPE = "factored3d"


def builtin_recipes() -> dict[str, BuiltinRecipe]:
    return {name: recipe for method in all_methods().values() for name, recipe in method.recipes.items()}


def builtin_recipe(name: str, preset: PresetName) -> Recipe:
    if name not in (recipes := builtin_recipes()):
        raise InputError(f"There is no recipe called {name!r}. The recipes are: {', '.join(recipes)}.")
    _, for_preset = recipes[name]
    return replace(for_preset(preset), name=name)
