"""One folder for each way of turning a photo into a scene, and the registry that finds them.

A folder takes part by having a module `method`, which names its `Method` as `METHOD`.
"""

import pkgutil
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from data_tools.errors import InputError

if TYPE_CHECKING:
    import torch

    from f3dkit.methods.protocol import Method
    from f3dkit.predict.model import Model
    from f3dkit.recipes import Recipe
    from f3dkit.runs import Run


def all_methods() -> dict[str, Method[Any]]:
    """By their folders' names, in alphabetical order."""
    folders = sorted(found.name for found in pkgutil.iter_modules(__path__) if found.ispkg)
    return {name: import_module(f"{__name__}.{name}.method").METHOD for name in folders}


def method_name(recipe: Recipe) -> str:
    """Of the method that trains this recipe. One method's recipe type may extend another's."""
    names = {method.recipe_type: name for name, method in all_methods().items()}
    for recipe_type in type(recipe).__mro__:
        if recipe_type in names:
            return names[recipe_type]
    raise InputError(f"No method trains the recipe {recipe.name}. Start from one that `f3d recipes` lists.")


def method_of(recipe: Recipe) -> Method[Any]:
    return all_methods()[method_name(recipe)]


def load_model(run: Run, device: str = "auto") -> Model:
    """The run's trained model, on the device of that name. With "auto", on the best one that can run it."""
    from f3dkit.devices import pick_device, with_cpu_fallback

    def tried_on(candidate: torch.device) -> Model:
        model = run.method.load(run, candidate)
        if candidate.type != "cpu":
            with suppress(InputError):  # an oracle takes no photos
                _try_out(model)
        return model

    if not run.can_predict:
        raise InputError(f"The run {run.name} has no object network yet. Finish it with `f3d train`.")
    if device == "auto":
        return with_cpu_fallback(tried_on, pick_device())
    return run.method.load(run, pick_device(device))


def _try_out(model: Model) -> None:
    """A device's missing operations show only when they are reached, so predict a small picture in every way."""
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    study, boxes = model.study(noise, None, "assumed"), np.array([[32.0, 24, 96, 72]])
    study.given(boxes, [None])
    study.cues(boxes)
    if model.can_detect:
        study.find(model.default_min_score, keep_best=True)
