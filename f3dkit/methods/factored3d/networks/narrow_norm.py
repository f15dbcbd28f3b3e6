"""Batch norm for grids with few channels.

With channels innermost, PyTorch's CPU kernels vectorise across the channels, and each thread's sums share a cache line
with the next's. So here neighbouring cells are read as further channels, and their sums are joined afterwards.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_WIDE = 128  # channels


class NarrowBatchNorm3d(nn.BatchNorm3d):
    def forward(self, input: Tensor) -> Tensor:
        channels, count = self.num_features, input.numel() // self.num_features
        is_narrow = channels < _WIDE // 4 and _WIDE % channels == 0 and input.numel() % _WIDE == 0
        if not (is_narrow and self.training and input.is_cpu and input.movedim(1, -1).is_contiguous()):
            return super().forward(input)
        assert self.running_mean is not None and self.running_var is not None and self.momentum
        with torch.no_grad():
            spare = self.weight.new_zeros(2, _WIDE)  # running figures, which make the statistics float32
            statistics = torch.batch_norm_update_stats(_wide(input), spare[0], spare[1], 0)
            means, variances = (own.view(-1, channels) for own in statistics)
            mean, variance = means.mean(0), variances.mean(0) + means.var(0, correction=0)
            self.running_mean.lerp_(mean, self.momentum)
            self.running_var.lerp_(variance * count / (count - 1), self.momentum)
        return _Normalise.apply(input, self.weight, self.bias, mean, variance, self.eps)


class _Normalise(torch.autograd.Function):
    """By the batch's own mean and variance, which the gradient allows for."""

    @staticmethod
    def forward(ctx: Any, grids: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, eps: float) -> Tensor:
        ctx.save_for_backward(grids, weight, mean, var)
        ctx.eps = eps
        normed = _normalised(_wide(grids), mean, var, weight, bias, eps)
        return _narrow(normed, grids).detach()  # as a view, it couldn't be changed in place

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        grids, weight, mean, var = ctx.saved_tensors
        wide = _wide(grids)
        direct, *sums = torch.ops.aten.native_batch_norm_backward(
            _wide(gradients[0]), wide, *_repeated(weight, mean, var), None, None, False, ctx.eps, [True] * 3
        )
        of_weight, of_bias = (own.view(-1, len(weight)).sum(0) for own in sums)
        share = weight * (var + ctx.eps).rsqrt() * len(weight) / wide.numel()
        through_statistics = _normalised(wide, mean, var, share * of_weight, share * of_bias, ctx.eps)
        return _narrow(direct.sub_(through_statistics), grids), of_weight, of_bias, None, None, None


def _normalised(wide: Tensor, mean: Tensor, var: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    mean, var, weight, bias = _repeated(mean, var, weight, bias)
    return F.batch_norm(wide, mean, var, weight, bias, eps=eps)


def _wide(grids: Tensor) -> Tensor:
    return grids.movedim(1, -1).reshape(-1, _WIDE)


def _narrow(wide: Tensor, like: Tensor) -> Tensor:
    return wide.view_as(like.movedim(1, -1)).movedim(-1, 1)


def _repeated(*vectors: Tensor) -> list[Tensor]:
    return [vector.repeat(_WIDE // len(vector)) for vector in vectors]
