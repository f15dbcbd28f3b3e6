"""Recipes: everything that decides a training run, as values."""

from f3dkit.recipes.builtin import RECIPES, builtin_recipe, fine_tuning
from f3dkit.recipes.custom import changed, find_recipe, flat_settings, with_overrides
from f3dkit.recipes.settings import (
    STAGES,
    AnyRecipe,
    FactoredRecipe,
    LiftRecipe,
    ObjectStage,
    Recipe,
    Schedule,
    stage_label,
)

__all__ = [
    "RECIPES",
    "STAGES",
    "AnyRecipe",
    "FactoredRecipe",
    "LiftRecipe",
    "ObjectStage",
    "Recipe",
    "Schedule",
    "builtin_recipe",
    "changed",
    "find_recipe",
    "fine_tuning",
    "flat_settings",
    "stage_label",
    "with_overrides",
]
