"""Which way an object faces, from phasors of its front's heading and of twice and four times that."""

import torch
from torch import Tensor

from f3dkit.devices import constant
from f3dkit.methods.lift.network.geometry import phase, phasor

_CHOICES = 360
_SIDES_WEIGHT = 0.25  # chosen on generated validation views


def front_logits(front_phasors: Tensor, headings: Tensor) -> Tensor:
    """(..., 2, 2) phasors of once and twice the heading, and (..., K) headings -> how likely each is the front's."""
    multiples = headings[..., None] * constant([1, 2], headings)
    return (phasor(multiples) * front_phasors[..., None, :, :]).sum((-2, -1))


def likeliest_front(sides_phasor: Tensor, front_phasors: Tensor) -> Tensor:
    """A sides phasor of length 1 is sure, and leaves only the choice of a side. A shorter one gives way to the rest."""
    turns = torch.arange(_CHOICES, device=sides_phasor.device) * (2 * torch.pi / _CHOICES)
    headings = phase(sides_phasor)[..., None] / 4 + turns
    length = sides_phasor.norm(dim=-1, keepdim=True).clamp(max=0.99)
    sides_logits = _SIDES_WEIGHT * length / (1 - length) ** 2 * ((4 * turns).cos() - 1)
    best = (sides_logits + front_logits(front_phasors, headings)).argmax(-1, keepdim=True)
    return headings.gather(-1, best)[..., 0]
