"""The models of a class, from the one most like an object."""

from dataclasses import dataclass

import numpy as np

from f3dkit.library import costs
from f3dkit.library.descriptors import ModelDescriptors, ObjectDescriptor
from f3dkit.scene.library_model import Orientation

MAX_STRETCH = 2.0  # of one side against another. A model that needs more is chosen only if all do
_SHORTLIST = 64  # models whose tokens are compared, which takes the longest
# Against a chance match of shapes, so that a model is mirrored or turned only for a reason.
_MIRROR_COST, _TURN_COST = 0.02, 0.03


@dataclass(frozen=True)
class Weights:
    """Fitted by likelihood to catalogue pieces in generated rooms: a cost of 1 makes a model e times less likely."""

    proportions: float = 4.0
    size: float = 5.0
    shape: float = 1.0  # not fitted: beside the tokens, it only decides close cases and the orientation
    colour: float = 4.0
    tokens: float = 32.0


@dataclass(frozen=True)
class Candidate:
    row: int  # among the models
    orientation: Orientation
    stretch: float  # the most that one side is stretched against another


def ranked(
    models: ModelDescriptors, category: str, copies: list[ObjectDescriptor], weights: Weights
) -> list[Candidate]:
    """`copies` are matching objects of one size. Each has a say, and they get one answer."""
    orientations, size_m = costs.orientations_of(category), copies[0].size_m
    distortions = costs.distortions(models, size_m, orientations)
    stretches = np.exp(np.ptp(distortions, axis=-1))
    oriented = (
        weights.proportions * np.linalg.norm(distortions, axis=-1)
        + weights.shape * np.mean([costs.shape_costs(models, seen, orientations) for seen in copies], axis=0)
        + [_MIRROR_COST * own.mirrored + _TURN_COST * bool(own.quarter_turns) for own in orientations]
    )
    best = np.arange(len(models)), oriented.argmin(1)
    excess = (stretches[best] - MAX_STRETCH).clip(min=0)
    total = oriented[best] + weights.size * costs.size_costs(models, category, size_m)
    total += weights.colour * np.mean([costs.colour_costs(models, seen) for seen in copies], axis=0)

    rows = np.lexsort((total, excess))[:_SHORTLIST]
    tokens, token_weights = models.tokens[rows], models.token_weights[rows]
    total[rows] += weights.tokens * np.mean([costs.token_costs(tokens, token_weights, own) for own in copies], axis=0)
    rows = rows[np.lexsort((total[rows], excess[rows]))]
    return [Candidate(row, orientations[best[1][row]], float(stretches[best][row])) for row in rows.tolist()]
