"""Batches. Batch k depends only on the seed and k, so a resumed run sees what an unbroken one would."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from data_tools.seeding import Random

type Arrays = dict[str, np.ndarray]
type Batch = dict[str, Tensor]
# Gives arrays, in dicts, lists, tuples or dataclasses, nested at will. Each array then becomes a tensor.
type Collate[Item = Any] = Callable[[list[Item], Random], Any]


@dataclass(frozen=True, eq=False)
class Batches[Item](torch.utils.data.Dataset[Any]):
    """An endless stream of full batches, cut from one shuffle of the items after another.

    With `buckets`, each bucket is such a stream, and they take turns at random, in proportion to their sizes.
    """

    items: Sequence[Item]
    collate: Collate[Item]
    batch_size: int
    seed: tuple[object, ...]
    part: int = 0  # which of the batch's `parts` this stream gives
    parts: int = 1
    buckets: Sequence[Hashable] = ()  # of each item; a batch has items of one bucket only

    def __getitem__(self, step: int) -> Any:
        if len(self._bucket_rows) == 1:
            rows, seed, batch_index = self._bucket_rows[0], self.seed, step
        else:
            bucket, batch_index = self._turn(step)
            rows, seed = self._bucket_rows[bucket], (*self.seed, "bucket", bucket)
        offsets = range(self.part, self.batch_size, self.parts)
        places = (divmod(batch_index * self.batch_size + offset, len(rows)) for offset in offsets)
        chosen = [self.items[rows[_shuffle(seed, epoch, len(rows))[place]]] for epoch, place in places]
        arrays = self.collate(chosen, Random(self.seed, "batch", (step, self.part) if self.part else step))
        return map_leaves(_as_tensor, arrays, np.ndarray)

    @property
    def steps_to_see_all(self) -> int:
        return sum(self._batches_before(epoch=1))

    @cached_property
    def _bucket_rows(self) -> list[Sequence[int]]:
        rows = defaultdict[Hashable, list[int]](list)
        for row, bucket in enumerate(self.buckets):
            rows[bucket].append(row)
        return [*rows.values()] or [range(len(self.items))]

    def _batches_before(self, epoch: int) -> list[int]:
        """How many each bucket has given when that epoch starts."""
        return [math.ceil(epoch * len(rows) / self.batch_size) for rows in self._bucket_rows]

    def _turn(self, step: int) -> tuple[int, int]:
        """The bucket that gives this step's batch, and which batch of its own stream that is."""
        epochs = range(step * self.batch_size // len(self.items) + 1)
        epoch = bisect_right(epochs, step, key=lambda epoch: sum(self._batches_before(epoch))) - 1
        before, after = self._batches_before(epoch), self._batches_before(epoch + 1)
        turns = np.repeat(np.arange(len(before)), np.subtract(after, before))
        turns = turns[_shuffle((*self.seed, "turns"), epoch, len(turns))]
        place = step - sum(before)
        bucket = int(turns[place])
        return bucket, before[bucket] + int((turns[:place] == bucket).sum())


def map_leaves[Leaf](function: Callable[[Leaf], object], batch: Any, leaf_type: type[Leaf]) -> Any:
    """A copy of nested dicts, lists, tuples and dataclasses, with `function` applied to each leaf of that type."""

    def mapped(part: Any) -> Any:
        return map_leaves(function, part, leaf_type)

    if isinstance(batch, leaf_type):
        return function(batch)
    if isinstance(batch, dict):
        return {name: mapped(part) for name, part in batch.items()}
    if isinstance(batch, list | tuple):
        return getattr(batch, "_make", type(batch))(map(mapped, batch))  # named tuples have `_make`
    if is_dataclass(batch) and not isinstance(batch, type):
        return replace(batch, **{own.name: mapped(getattr(batch, own.name)) for own in fields(batch) if own.init})
    return batch


def part_of(limit: int | None, items: int, batch_size: int) -> int | None:
    """What a limit on the whole batch leaves to one process's part of it."""
    return limit and math.ceil(limit * items / batch_size)


def _as_tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array.astype(np.float32) if array.dtype == np.float64 else array)


@lru_cache(maxsize=32)
def _shuffle(seed: tuple[object, ...], epoch: int, count: int) -> np.ndarray:
    return Random(seed, "epoch", epoch).permutation(count)
