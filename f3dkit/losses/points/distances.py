"""Distances between batches of point clouds. Partners are found without gradients, and then measured with them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from f3dkit.losses.points import partners


def chamfer_distance(a: Tensor, b: Tensor) -> Tensor:
    """(B, N, 3) and (B, M, 3) -> (B,): the larger of the two mean distances to the other cloud's nearest point."""
    a, b = _checked(a, b)
    return torch.maximum(_mean_distance(a, b, _nearest(a, b)), _mean_distance(b, a, _nearest(b, a)))


def earth_movers_distance(a: Tensor, b: Tensor) -> Tensor:
    """(B, N, 3) twice -> (B,): the mean distance of a one-to-one matching that is within 1% of the best."""
    a, b = _checked(a, b)
    return _mean_distance(a, b, matching(a, b))


def matching(a: Tensor, b: Tensor) -> Tensor:
    """(B, N): a permutation of b's points. An auction is sequential, so it runs on the CPU for every device."""
    if a.shape != b.shape:
        raise ValueError(f"A one-to-one matching needs clouds of one size, not {a.shape[1]} and {b.shape[1]} points.")
    return _on_cores(partners.match, a, b)


def _nearest(a: Tensor, b: Tensor) -> Tensor:
    if a.device.type == "cpu":
        return _on_cores(partners.nearest, a, b)
    return nearest_by_tensors(a.detach(), b.detach())


def nearest_by_tensors(a: Tensor, b: Tensor) -> Tensor:
    """Differences are squared directly: a matrix product would lose the near pairs to rounding."""
    squares = (a[:, :, None, 0] - b[:, None, :, 0]).square_()
    for axis in (1, 2):
        squares += (a[:, :, None, axis] - b[:, None, :, axis]).square_()
    return squares.argmin(2)


def _on_cores(kernel: Callable[[np.ndarray, np.ndarray, np.ndarray], None], a: Tensor, b: Tensor) -> Tensor:
    clouds = [cloud.detach().transpose(1, 2).contiguous().cpu().numpy() for cloud in (a, b)]
    rows = np.empty(a.shape[:2], np.int64)
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        list(pool.map(kernel, *clouds, rows))
    return torch.from_numpy(rows).to(a.device)


def _mean_distance(a: Tensor, b: Tensor, rows: Tensor) -> Tensor:
    return (a - b.gather(1, rows[..., None].expand_as(a))).norm(dim=2).mean(1)


def _checked(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    if any(cloud.ndim != 3 or cloud.shape[2] != 3 or not cloud.shape[1] for cloud in (a, b)) or len(a) != len(b):
        raise ValueError(f"Expected (B, N, 3) and (B, M, 3) points, not {tuple(a.shape)} and {tuple(b.shape)}.")
    dtype = torch.promote_types(torch.promote_types(a.dtype, b.dtype), torch.float32)
    return a.to(dtype), b.to(dtype)
