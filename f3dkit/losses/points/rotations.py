"""A gradient for the choice of a rotation bin."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.devices import to_device
from f3dkit.losses.points.clouds import gradient_only

_CHALLENGER_TEMPERATURE = 4


def choice_of_bin(
    distance_at: Callable[[Tensor], Tensor], logits: Tensor, bins: Tensor, generator: torch.Generator | None = None
) -> Tensor:
    """(B,) zeros, whose gradient leads the (B, K) logits to those of the (K, 3, 3) `bins` with less `distance_at` them.

    Taking the likeliest bin has no gradient. In its place, a challenger is drawn, both are measured, and the nearer
    gains on the other, by a logistic loss weighed by the gap. Unlike a slope, that can find a far bin.
    """
    best = logits.argmax(1, keepdim=True)
    noise = to_device(torch.empty(logits.shape).exponential_(generator=generator).log(), logits.device)
    challenger = (logits.detach() / _CHALLENGER_TEMPERATURE - noise).scatter(1, best, -torch.inf).argmax(1, True)
    with torch.no_grad():
        excess = distance_at(bins[challenger[:, 0]]) - distance_at(bins[best[:, 0]])
    lead = (logits.gather(1, challenger) - logits.gather(1, best))[:, 0]
    return excess.abs() * gradient_only(F.softplus(lead * excess.sign()))
