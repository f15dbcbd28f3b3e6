"""How unlike an object each model of its class is."""

import numpy as np
from scipy.spatial.distance import cdist

from data_tools.frames import turned_sizes
from data_tools.sources.sizes import is_life_sized
from data_tools.taxonomy import TAXONOMY
from f3dkit.library.descriptors import ModelDescriptors, ObjectDescriptor
from f3dkit.scene.library_model import Orientation

_THIN_SHARE = 0.08  # of the diagonal, added to each side so that the thickness of a door or a rug counts little
_USUAL_SIZE_COST = 0.15  # stands in where a model's real size is unknown


def orientations_of(category: str) -> list[Orientation]:
    """The model as it is comes first. Only a class with no front may be turned."""
    has_front = category not in TAXONOMY or TAXONOMY[category].symmetry == "none"
    return [Orientation(mirrored, turns) for turns in range(1 if has_front else 4) for mirrored in (False, True)]


def distortions(models: ModelDescriptors, size_m: np.ndarray, orientations: list[Orientation]) -> np.ndarray:
    """(N, orientations, 3): the log of the stretch along each axis, after scaling to the same diagonal."""

    def log_proportions(sides: np.ndarray) -> np.ndarray:
        return np.log(sides / np.linalg.norm(sides, axis=-1, keepdims=True) + _THIN_SHARE)

    turns = np.array([own.quarter_turns for own in orientations])
    logs = log_proportions(size_m) - log_proportions(turned_sizes(models.size_m[:, None], turns))
    return logs - logs.mean(-1, keepdims=True)


def size_costs(models: ModelDescriptors, category: str, size_m: np.ndarray) -> np.ndarray:
    """(N,) the log of the ratio of the diagonals."""
    costs = np.abs(np.log(np.linalg.norm(models.size_m, axis=1) / np.linalg.norm(size_m)))
    return np.where(is_life_sized(category, models.size_m), costs, _USUAL_SIZE_COST)


def shape_costs(models: ModelDescriptors, seen: ObjectDescriptor, orientations: list[Orientation]) -> np.ndarray:
    """(N, orientations) cosine distances. The object's grid is taken back into the models' frame."""
    turned = (np.rot90(seen.shape, own.quarter_turns, axes=(0, 2)) for own in orientations)
    grids = [(grid[::-1] if own.mirrored else grid).ravel() for grid, own in zip(turned, orientations, strict=True)]
    return 1 - models.shape.reshape(len(models), -1) @ np.transpose(grids)


def colour_costs(models: ModelDescriptors, seen: ObjectDescriptor) -> np.ndarray:
    """(N,) Chamfer distances between the sets of colours, under a root that forgives the few that are far off.

    A model without colours gets the median, so that it is neither favoured nor shunned.
    """
    distances = cdist(models.colours.reshape(-1, 3), seen.colours).reshape(len(models), -1, len(seen.colours))
    costs = np.sqrt(distances.min(1)).mean(1) + np.sqrt(distances.min(2)).mean(1)
    return np.where(models.is_coloured, costs, np.median(costs[models.is_coloured]) if models.is_coloured.any() else 0)


def token_costs(tokens: np.ndarray, token_weights: np.ndarray, seen: ObjectDescriptor) -> np.ndarray:
    """(N,) Chamfer distances by cosine between the sets of tokens, in each model's nearest view."""
    cosines = (tokens.reshape(-1, tokens.shape[-1]) @ seen.tokens.T).reshape(*token_weights.shape, -1)
    likeness = (cosines.max(2) @ seen.token_weights + (cosines.max(3) * token_weights).sum(2)) / 2
    return 1 - likeness.max(1)
