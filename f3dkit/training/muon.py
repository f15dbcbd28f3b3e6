"""The Muon optimiser (Jordan et al., 2024). PyTorch's own always works in bfloat16, which many CPUs only emulate."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.93
_MIN_SIDE = 32  # smaller matrices are inputs' and outputs' layers, whose rows have meanings of their own
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.7750, 2.0315), 4


class Muon(torch.optim.AdamW):
    """Hidden matrices step along their orthogonalised momentum, scaled as Adam's steps are. The rest get AdamW."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(parameters, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True)
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None and matrix.ndim == 2 and min(matrix.shape) >= _MIN_SIDE:
                state = self.state[matrix]
                if not state:
                    state.update(step=matrix.new_zeros(()), momentum=torch.zeros_like(matrix))
                ahead = matrix.grad.lerp_(state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(orthogonalised(ahead, self._dtype), alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
                matrix.grad = None
        super().step()


def orthogonalised(matrix: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """With its singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T, dtype).T
    x, (a, b, c) = (matrix / matrix.norm().clamp(min=1e-20)).to(dtype), _POLYNOMIAL
    gram = x @ x.T
    scale = gram.norm().clamp(min=1e-20)  # a tighter bound on the largest value, which saves an iteration
    x, gram = x * scale.rsqrt(), gram / scale
    for iteration in range(_ITERATIONS):
        gram = x @ x.T if iteration else gram
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
