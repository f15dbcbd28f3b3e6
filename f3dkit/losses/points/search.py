"""Searches between batches of clouds, without gradients: by numba on a CPU, and by tensors on other devices."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor

from f3dkit.losses.points import partners


def nearest(a: Tensor, b: Tensor) -> Tensor:
    """(B, N): the row of b that is nearest to each point of a."""
    if not a.is_cpu:
        return _squared_distances(a, b).argmin(2)
    rows = torch.empty(a.shape[:2], dtype=torch.long)
    _on_cores(partners.nearest, a.mT, b.mT, rows)
    return rows


def matching(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """(B, N) twice: a permutation of b's rows, and the prices of b's points at which each of a's prefers its own.

    An auction is sequential, so it runs on the CPU for every device.
    """
    if a.shape != b.shape:
        raise ValueError(f"A one-to-one matching needs clouds of one size, not {a.shape[1]} and {b.shape[1]} points.")
    rows, prices = torch.empty(a.shape[:2], dtype=torch.long), torch.empty(a.shape[:2], dtype=a.dtype)
    _on_cores(partners.match, a.mT, b.mT, rows, prices)
    return rows.to(a.device), prices.to(a.device)


def cheapest(places: Tensor, b: Tensor, prices: Tensor) -> Tensor:
    """(B, P): from each place, the least sum of the distance to a point of b and that point's price."""
    if not places.is_cpu:
        return (_squared_distances(places, b).sqrt_() + prices[:, None]).amin(2)
    _on_cores(partners.cheapest, places.mT, b.mT, prices, least := places.new_empty(places.shape[:2]))
    return least


def shortening(places: Tensor, b: Tensor, gaps: Tensor) -> Tensor:
    """(B, P): by how much a point at each place would shorten the mean of the (B, M) `gaps` from b's points."""
    if not places.is_cpu:
        return (gaps[:, None] - _squared_distances(places, b).sqrt_()).relu_().mean(2)
    _on_cores(partners.shortening, places.mT, b.mT, gaps, saved := places.new_empty(places.shape[:2]))
    return saved


def _squared_distances(a: Tensor, b: Tensor) -> Tensor:
    """Differences are squared directly: a matrix product would lose the near pairs to rounding."""
    a, b = a.detach(), b.detach()
    squares = (a[:, :, None, 0] - b[:, None, :, 0]).square_()
    for axis in (1, 2):
        squares += (a[:, :, None, axis] - b[:, None, :, axis]).square_()
    return squares


def _on_cores(kernel: Callable[..., None], *batches: Tensor) -> None:
    """Call the kernel with each row of the batches. It writes to the last ones."""
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        list(pool.map(kernel, *(batch.detach().contiguous().cpu().numpy() for batch in batches)))
