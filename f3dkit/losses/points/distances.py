"""Distances between batches of point clouds. Partners are found without gradients, and then measured with them.

The shape behind a `Cloud` gets its gradient from the distance's *influence*: how fast the distance grows as the cloud's
mass moves to a probe. Two samples of one shape are apart too, and would be nearer if it were a little thinner. So the
influence against a resample of the cloud itself is subtracted, which leaves the true shape no gradient on average.
"""

import torch
from torch import Tensor

from f3dkit.losses.points import search
from f3dkit.losses.points.clouds import Cloud, each_point


def chamfer_distance(a: Tensor, b: Tensor) -> Tensor:
    """(B, N, 3) and (B, M, 3) -> (B,): the larger of the two mean distances to the other cloud's nearest point."""
    a, b = _checked(a, b)
    from_a, from_b = _nearest_gaps(a, b), _nearest_gaps(b, a)
    distance = torch.maximum(from_a.mean(1), from_b.mean(1))
    for own, other, outward, inward in ((a, b, from_a, from_b), (b, a, from_b, from_a)):
        if isinstance(own, Cloud):
            is_outward, resample = outward.mean(1) > inward.mean(1), own.probes.resample
            against_other = _chamfer_influence(own, other, inward, is_outward)
            against_itself = _chamfer_influence(own, resample, _nearest_gaps(resample, own), is_outward)
            distance = distance + own.probes.cost(against_other - against_itself)
    return distance


def earth_movers_distance(a: Tensor, b: Tensor) -> Tensor:
    """(B, N, 3) twice -> (B,): the mean distance of a one-to-one matching that is within 1% of the best."""
    a, b = _checked(a, b)
    rows, prices = search.matching(a, b)
    distance = _gaps(a, b, rows).mean(1)
    if isinstance(a, Cloud):
        distance = distance + _transport_cost(a, b, prices)
    if isinstance(b, Cloud):
        distance = distance + _transport_cost(b, a, search.matching(b, a)[1])
    return distance


@torch.no_grad()
def _chamfer_influence(cloud: Cloud, other: Tensor, inward_gaps: Tensor, is_outward: Tensor) -> Tensor:
    """A point at a probe adds its own gap to the outward mean, and shortens some of the gaps of the inward one."""
    places, is_outward = cloud.probes.points, is_outward[:, None]
    # An infinite price, or no gap, spares the search for the mean that doesn't count.
    outward = search.cheapest(places, other, torch.where(is_outward, torch.zeros_like(inward_gaps), torch.inf))
    inward = -cloud.shape[1] * search.shortening(places, other, inward_gaps * ~is_outward)
    return torch.where(is_outward, outward, inward)


def _transport_cost(cloud: Cloud, other: Tensor, prices: Tensor) -> Tensor:
    """A matching's influence is its Kantorovich potential: what a point at a probe would pay, at the final prices."""
    probes = cloud.probes
    against_itself = search.cheapest(probes.points, probes.resample, search.matching(cloud, probes.resample)[1])
    return probes.cost(search.cheapest(probes.points, other, prices) - against_itself)


def _nearest_gaps(a: Tensor, b: Tensor) -> Tensor:
    return _gaps(a, b, search.nearest(a, b))


def _gaps(a: Tensor, b: Tensor, rows: Tensor) -> Tensor:
    return (a - b.gather(1, rows[..., None].expand_as(a))).norm(dim=2)


def _checked(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if any(cloud.ndim != 3 or cloud.shape[2] != 3 or not cloud.shape[1] for cloud in (a, b)) or len(a) != len(b):
        raise ValueError(f"Expected (B, N, 3) and (B, M, 3) points, not {tuple(a.shape)} and {tuple(b.shape)}.")
    dtype = torch.promote_types(torch.promote_types(a.dtype, b.dtype), torch.float32)
    return each_point(a, lambda own: own.to(dtype)), each_point(b, lambda own: own.to(dtype))
