"""From an object's factors to points, with gradients for each factor (thesis 3.5.2)."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.devices import constant, to_device
from f3dkit.scene import OCCUPIED

_CHALLENGER_TEMPERATURE = 4
_DRIFT = 0.5  # alone, it would thin out a shape that is pulled outward until nothing was left


def factors_to_points(
    occupancy: Tensor,
    rotation: Tensor,
    scale: Tensor,
    translation: Tensor,
    count: int = 1024,
    generator: torch.Generator | None = None,
) -> Tensor:
    """(B, S, S, S) probabilities, (B, 3, 3) matrices and two (B, 3) -> (B, count, 3) centres of filled cells."""
    return placed(cell_points(occupancy, count, generator), rotation, scale, translation)


def placed(points: Tensor, rotation: Tensor, scale: Tensor, translation: Tensor) -> Tensor:
    return (points * scale[:, None]) @ rotation.mT + translation[:, None]


def cell_points(occupancy: Tensor, count: int, generator: torch.Generator | None = None) -> Tensor:
    """(B, count, 3) in [-0.5, 0.5]³, spread evenly over the filled cells. An empty grid gives its likeliest cells.

    Thresholding has no gradient. In its place, more occupancy around a point moves it outward, as it would the
    surface. So a pull outward grows the shape there, and a pull inward wears it away. Thin parts and empty
    grids have no outside, so a point also drifts a little toward more occupancy.
    """
    (batch, side, _, _), device = occupancy.shape, occupancy.device
    values = occupancy.detach().flatten(1)
    rank = ((values > OCCUPIED) | (values == values.amax(1, keepdim=True))).cumsum(1)
    shares = to_device(torch.arange(count) + torch.rand(batch, count, generator=generator), device) / count
    cells = torch.searchsorted(rank, (shares * rank[:, -1:]).long().minimum(rank[:, -1:] - 1), right=True)
    index = torch.stack([cells // side**2, cells // side % side, cells % side], dim=-1)
    if occupancy.requires_grad:
        strides = constant([(side + 2) ** 2, side + 2, 1], index)
        padded, middle = F.pad(_blurred(occupancy), (1,) * 6).flatten(1), ((index + 1) * strides).sum(-1, keepdim=True)
        ahead, behind = (padded.gather(1, (middle + step).flatten(1)).view_as(index) for step in (strides, -strides))
        swelling = (behind - ahead).detach() * _gradient_only(padded.gather(1, middle[..., 0]))[..., None]
        index = index + 2 * swelling + _DRIFT * _gradient_only(ahead - behind)
    return (index + 0.5) / side - 0.5


def at_best_bin(
    distance_at: Callable[[Tensor], Tensor], logits: Tensor, bins: Tensor, generator: torch.Generator | None = None
) -> Tensor:
    """(B,) `distance_at` the likeliest of the (K, 3, 3) rotation `bins`, for (B, K) logits.

    Choosing a bin has no gradient. In its place, a challenger is drawn and measured too, and the nearer of the two
    gains on the other, by a logistic loss weighed by the gap. Unlike a slope, that can find a far bin.
    """
    best = logits.argmax(1, keepdim=True)
    noise = to_device(torch.empty(logits.shape).exponential_(generator=generator).log(), logits.device)
    challenger = (logits.detach() / _CHALLENGER_TEMPERATURE - noise).scatter(1, best, -torch.inf).argmax(1, True)
    distance = distance_at(bins[best[:, 0]])
    with torch.no_grad():
        excess = distance_at(bins[challenger[:, 0]]) - distance
    lead = (logits.gather(1, challenger) - logits.gather(1, best))[:, 0]
    return distance + excess.abs() * _gradient_only(F.softplus(lead * excess.sign()))


def _blurred(grids: Tensor) -> Tensor:
    """Over five cells along each axis. Without it, the sampling noise of single points outweighs their common pull."""
    steps = torch.arange(grids.shape[1], device=grids.device)
    kernel = constant([6, 4, 1, 0], grids)[(steps[:, None] - steps).abs().clamp(max=3)] / 16
    for _ in range(3):
        grids = (grids @ kernel).permute(0, 3, 1, 2)
    return grids


def _gradient_only(values: Tensor) -> Tensor:
    """Zero, with the gradient of `values`."""
    return values - values.detach()
