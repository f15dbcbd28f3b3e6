"""Cutting axis-aligned boxes out of one another."""

from collections.abc import Iterator, Sequence

import numpy as np

from data_tools.synth.furniture.cabinetry import Interval

type Block = tuple[Interval, ...]  # its ranges of x, y and z

SLIVER_M = 0.004  # what is thinner is left out


def remainder(block: Block, cuts: Sequence[Block]) -> list[Block]:
    """Blocks that fill what the cuts leave of it."""
    pieces = [block]
    for cut in cuts:
        pieces = [piece for whole in pieces for piece in _around(whole, cut)]
    return [piece for piece in pieces if all(high - low > SLIVER_M for low, high in piece)]


def joined_to_first(blocks: Sequence[Block]) -> np.ndarray:
    """Whether each is joined to the first by a chain of shared faces."""
    low, high = np.array(blocks).transpose(2, 0, 1)
    shared_m = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    touches = (shared_m > -1e-9).all(-1) & ((shared_m > 1e-9).sum(-1) >= 2)
    joined = touches[0]
    while ((grown := touches[joined].any(0)) != joined).any():
        joined = grown
    return joined


def _around(block: Block, cut: Block) -> Iterator[Block]:
    common = tuple((max(a[0], b[0]), min(a[1], b[1])) for a, b in zip(block, cut, strict=True))
    if any(low >= high for low, high in common):
        yield block
        return
    for axis, ((low, high), (start, end)) in enumerate(zip(block, common, strict=True)):
        for span in ((low, start), (end, high)):
            if span[0] < span[1]:
                yield (*common[:axis], span, *block[axis + 1 :])
