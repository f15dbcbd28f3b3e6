"""Randomness keyed by name, so that no result depends on order or worker count."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np


def digest(*keys: object) -> str:
    """16 hex digits that identify JSON-like values."""
    return hashlib.sha256(json.dumps(keys, sort_keys=True).encode()).hexdigest()[:16]


def fraction(*keys: object) -> float:
    """A number in [0, 1) that the keys alone decide."""
    return int(digest(*keys)[:12], 16) / 16**12


class Random(np.random.Generator):
    """A generator seeded by its keys, with shorthands for procedural modelling."""

    def __init__(self, *keys: object) -> None:
        super().__init__(np.random.PCG64(int(digest(*keys), 16)))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick[T](self, options: Sequence[T]) -> T:
        return options[int(self.integers(len(options)))]

    def count(self, least: int, most: int) -> int:
        return int(self.integers(least, most + 1))

    def point_in(self, bounds: Sequence[float]) -> np.ndarray:
        """Uniform within (least x, least y, most x, most y)."""
        return np.asarray(self.uniform(bounds[:2], bounds[2:]))

    def sign(self) -> int:
        return self.pick((-1, 1))
