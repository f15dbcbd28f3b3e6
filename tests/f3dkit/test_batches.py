from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from f3dkit.training.batches import Batches
from f3dkit.training.loop import load

SIZES = {"landscape": 22, "portrait": 9, "square": 1}
BUCKETS = [bucket for bucket, size in SIZES.items() for _ in range(size)]


def stream(steps, **options):
    batches = Batches(range(len(BUCKETS)), lambda items, _: np.array(items), 4, (0,), **options)
    return [batches[step].tolist() for step in steps]


def test_a_batch_has_one_bucket_and_every_item_is_shown_as_often():
    batches = stream(range(32), buckets=BUCKETS)  # four epochs
    assert all(len({BUCKETS[item] for item in batch}) == 1 for batch in batches)
    assert Counter(item for batch in batches for item in batch) == dict.fromkeys(range(32), 4)
    first_epoch = Batches(range(32), None, 4, (0,), buckets=BUCKETS).steps_to_see_all
    assert {item for batch in batches[:first_epoch] for item in batch} == set(range(32))


def test_bucketed_batches_resume_and_are_shared_out():
    whole = stream(range(40), buckets=BUCKETS)
    assert stream(range(17, 40), buckets=BUCKETS) == whole[17:]
    for part in (0, 1):
        assert stream(range(40), buckets=BUCKETS, part=part, parts=2) == [batch[part::2] for batch in whole]


def test_one_bucket_is_the_same_as_none():
    assert stream(range(20), buckets=["all"] * len(BUCKETS)) == stream(range(20))


@dataclass(frozen=True)
class Truth:
    size_m: np.ndarray
    names: list[str]


@dataclass(frozen=True)
class Declared:
    seed: np.ndarray
    truth: Truth
    depth_m: np.ndarray | None


def test_a_declared_batch_reaches_the_device_as_tensors():
    def collate(items, _):
        return Declared(np.array(7), Truth(np.ones((len(items), 3)), items), None)

    (batch,) = load(Batches(["bed"], collate, 2, (0,)), range(1), torch.device("meta"))
    assert batch.truth.size_m.is_meta and batch.truth.size_m.dtype == torch.float32
    assert (batch.seed.item(), batch.truth.names, batch.depth_m) == (7, ["bed", "bed"], None)
