"""The layers that the networks share: each is followed by batch norm and a leaky ReLU."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from f3dkit.methods.factored3d.networks.narrow_norm import NarrowBatchNorm3d


def channels_last(network: nn.Module) -> None:
    """Lay kernels out so that convolutions keep channels innermost, which is quicker on CPUs and on CUDA."""
    for parameter in network.parameters():
        if layout := {4: torch.channels_last, 5: torch.channels_last_3d}.get(parameter.dim()):
            parameter.data = parameter.data.to(memory_format=layout)


def full_precision(like: Tensor) -> torch.autocast:
    """For heads: they are cheap, and bfloat16 would round a distance to centimetres."""
    return torch.autocast(like.device.type, enabled=False)


def leaky() -> nn.Module:
    return nn.LeakyReLU(0.2, inplace=True)


class _BatchNorm1d(nn.BatchNorm1d):
    def forward(self, input: Tensor) -> Tensor:
        if len(input) > 1:
            return super().forward(input)
        # One row has no statistics of its own.
        return nn.functional.batch_norm(input, self.running_mean, self.running_var, self.weight, self.bias)


def fully_connected(*widths: int) -> nn.Sequential:
    layers = ((nn.Linear(i, o, bias=False), _BatchNorm1d(o), leaky()) for i, o in pairwise(widths))
    return nn.Sequential(*(nn.Sequential(*layer) for layer in layers))


def conv2d(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs), leaky()
    )


class _Conv3d(nn.Conv3d):
    def forward(self, input: Tensor) -> Tensor:
        if input.shape[-1] >= self.kernel_size[-1]:
            return super().forward(input)
        with full_precision(input):  # in bfloat16 on a CPU, the kernel's gradient from a smaller grid is garbage
            return super().forward(input.float())


def conv3d(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_Conv3d(inputs, outputs, 3, padding=1, bias=False), NarrowBatchNorm3d(outputs), leaky())


def upconv3d(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.ConvTranspose3d(inputs, outputs, 4, 2, 1, bias=False), NarrowBatchNorm3d(outputs), leaky())
