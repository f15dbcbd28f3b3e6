"""Sizes and counts that a design may fix."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts


class Pitch(NamedTuple):
    """How much room each of a row of things takes."""

    least_m: float
    usual_m: float
    most_m: float


def measures(rng: Choices, width: float, height: float, depth: float) -> tuple[float, float, float]:
    return rng.length("width", width), rng.length("height", height), rng.length("depth", depth)


def between(rng: Choices, least: tuple[float, ...], most: tuple[float, ...]) -> np.ndarray:
    """A draw from each pair of limits."""
    return rng.uniform(np.array(least), np.array(most))


def count_along(rng: Choices, name: str, length_m: float, pitch: Pitch) -> int:
    """The attribute `name`. One that the length doesn't suit, such as two doors in three metres, follows from it."""
    usual = max(1, round(length_m / pitch.usual_m))
    if not pitch.least_m <= length_m / rng.attribute(name, usual) <= pitch.most_m:
        rng.attributes[name] = usual
    return int(rng.attributes[name])


@contextmanager
def flattened(p: Parts, depth: float, least_m: float) -> Iterator[float]:
    """A depth of at least `least_m` to build in. Parts added inside are then flattened to `depth`."""
    with p.scaled(z=min(1, depth / least_m)):
        yield max(depth, least_m)
