"""What a method gives the training loop for one stage."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from f3dkit.training.batches import Collate

type Figures = dict[str, Tensor]  # scalars; "loss" is minimised, and the rest are only logged


@dataclass(frozen=True, eq=False)
class Task[Item = Any]:
    network: nn.Module
    measure: Callable[[Any], Figures]  # takes what `collate` gave, with tensors in place of its arrays
    collate: Collate[Item]  # is sent to loader processes, so it can't be a lambda
    training: Sequence[Item]  # list an item twice to show it twice an epoch
    validation: Sequence[Item]
    finish: Callable[[Iterable[Any]], None] | None = None  # is given the validation batches once training ends
    bucket: Callable[[Item], Hashable] | None = None  # items share a batch only if they have the same bucket

    def buckets(self, items: Sequence[Item]) -> list[Hashable]:
        return list(map(self.bucket, items)) if self.bucket else []
