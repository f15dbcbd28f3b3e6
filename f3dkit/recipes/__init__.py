"""Recipes: everything that decides a training run, as values."""

from f3dkit.recipes.builtin import DEFAULT_RECIPE, builtin_recipe, builtin_recipes
from f3dkit.recipes.custom import changed, find_recipe, flat_settings, with_overrides
from f3dkit.recipes.settings import Recipe, Schedule, settings_in_key, stage_label

__all__ = [
    "DEFAULT_RECIPE",
    "Recipe",
    "Schedule",
    "builtin_recipe",
    "builtin_recipes",
    "changed",
    "find_recipe",
    "flat_settings",
    "settings_in_key",
    "stage_label",
    "with_overrides",
]
