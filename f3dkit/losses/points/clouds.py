"""From an object's factors to points (thesis 3.5.2), with what a distance needs to send a gradient to the shape."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.devices import to_device
from f3dkit.scene import OCCUPIED

_SURFACE_PROBES, _BODY_PROBES = 448, 64
_NEIGHBOUR_SHARE = 1 / 8  # of a probe's gradient, for the cell on either side of it along an axis


@dataclass(frozen=True, eq=False)
class Probes:
    """Cells that might be filled or emptied. Neither moves a point, so a distance is asked what each would cost."""

    points: Tensor  # (B, P, 3)
    mass: Tensor  # (B, P) zeros, with the gradient of the share of the cloud that each stands for
    resample: Tensor  # (B, N, 3) the cloud, drawn again

    def cost(self, influence: Tensor) -> Tensor:
        """(B,) zeros, with the gradient of a distance that grows by (B, P) `influence` for each unit of their mass."""
        return (self.mass * influence).sum(1)


class Cloud(Tensor):
    """(B, N, 3) points of a shape that is being learned. Anything computed from it is a plain tensor."""

    probes: Probes
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def of(cls, points: Tensor, probes: Probes) -> Cloud:
        cloud = points.as_subclass(cls)
        cloud.probes = probes
        return cloud


def factors_to_points(
    occupancy: Tensor,
    rotation: Tensor,
    scale: Tensor,
    translation: Tensor,
    count: int = 1024,
    generator: torch.Generator | None = None,
) -> Tensor:
    """(B, S, S, S) probabilities, (B, 3, 3) matrices and two (B, 3) -> (B, count, 3) centres of filled cells.

    The occupancy gets a gradient from `chamfer_distance` and `earth_movers_distance` of these points, as they are.
    """
    return placed(cell_points(occupancy, count, generator), rotation, scale, translation)


def placed(points: Tensor, rotation: Tensor, scale: Tensor, translation: Tensor) -> Tensor:
    return each_point(points, lambda own: (own * scale[:, None]) @ rotation.mT + translation[:, None])


def each_point(points: Tensor, change: Callable[[Tensor], Tensor]) -> Tensor:
    """The changed points. A `Cloud` stays one, with its probes changed alike."""
    if not isinstance(points, Cloud):
        return change(points)
    with torch.no_grad():
        probes = replace(points.probes, points=change(points.probes.points), resample=change(points.probes.resample))
    return Cloud.of(change(points), probes)


def cell_points(occupancy: Tensor, count: int, generator: torch.Generator | None = None) -> Tensor:
    """(B, count, 3) in [-0.5, 0.5]³, spread evenly over the filled cells. An empty grid gives its likeliest cells.

    If the occupancy is being learned, they are a `Cloud`, which probes the cells on either side of the surface.
    """
    side, values = occupancy.shape[1], occupancy.detach()
    filled = (values > OCCUPIED) | (values == values.amax((1, 2, 3), keepdim=True))
    filled_so_far = filled.flatten(1).cumsum(1, dtype=torch.int32)

    def draw_points(number: int) -> Tensor:
        return _centres(_draw_cells(filled_so_far, number, generator), side)

    points = draw_points(count)
    if not (occupancy.requires_grad and torch.is_grad_enabled()):
        return points

    surface_so_far = _beside_the_surface(filled).flatten(1).cumsum(1, dtype=torch.int32)
    cells = _draw_cells(surface_so_far, _SURFACE_PROBES, generator)
    mass_each = surface_so_far[:, -1:] / _SURFACE_PROBES / filled_so_far[:, -1:]
    gained = mass_each * gradient_only(_smoothed(occupancy).flatten(1).gather(1, cells))
    given_up = -gained.sum(1, keepdim=True).expand(-1, _BODY_PROBES) / _BODY_PROBES  # the cloud's mass is always 1
    places = torch.cat([_centres(cells, side), draw_points(_BODY_PROBES)], dim=1)
    return Cloud.of(points, Probes(places, torch.cat([gained, given_up], dim=1), draw_points(count)))


def gradient_only(values: Tensor) -> Tensor:
    """Zero, with the gradient of `values`."""
    return values - values.detach()


def _beside_the_surface(filled: Tensor) -> Tensor:
    """The cells that differ from one of their six neighbours. Beyond the grid, all is empty."""
    side, padded, differs = filled.shape[1], F.pad(filled, (1,) * 6), torch.zeros_like(filled)
    for x, y, z in ((0, 1, 1), (2, 1, 1), (1, 0, 1), (1, 2, 1), (1, 1, 0), (1, 1, 2)):
        differs |= filled ^ padded[:, x : x + side, y : y + side, z : z + side]
    return differs


def _smoothed(grids: Tensor) -> Tensor:
    """So that a probe speaks for its neighbours too. Most of them have no probe of their own."""
    steps = torch.arange(grids.shape[1], device=grids.device)
    apart = (steps[:, None] - steps).abs()
    kernel = ((apart == 0) * (1 - 2 * _NEIGHBOUR_SHARE) + (apart == 1) * _NEIGHBOUR_SHARE).to(grids.dtype)
    return (kernel @ (kernel @ grids @ kernel).flatten(2)).view_as(grids)


def _draw_cells(count_so_far: Tensor, count: int, generator: torch.Generator | None) -> Tensor:
    """(B, count) of some cells, one from each equal part of them, given their (B, cells) running count."""
    total = count_so_far[:, -1:]
    shares = to_device(torch.arange(count) + torch.rand(len(total), count, generator=generator), total.device) / count
    return torch.searchsorted(count_so_far, (shares * total).int().minimum(total - 1), right=True)


def _centres(cells: Tensor, side: int) -> Tensor:
    return (torch.stack([cells // side**2, cells // side % side, cells % side], dim=-1) + 0.5) / side - 0.5
