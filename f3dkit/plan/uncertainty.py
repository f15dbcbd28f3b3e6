"""A scene's intervals, split into the error of its one scale and what each piece adds.

A reach is the half-width of a 90% interval, in log. Independent reaches add in squares.
"""

from dataclasses import dataclass

import numpy as np

from f3dkit.scene import Scene

# Set on generated validation views; docs/plans.md has the coverage.
_COMMON_SHARE = 0.8  # of the surest piece's reach in distance
_WALL_SHARE = 1.2  # a wall's own reach in distance, for a common one of 1

type Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Uncertainty:
    scale: float  # the reach that all lengths share
    distance: np.ndarray  # (N,) each piece's own, along the line of sight
    size: np.ndarray  # (N, 3) each piece's own, of its width, height and depth

    @property
    def wall_distance(self) -> float:
        return _WALL_SHARE * self.scale

    def scaled(self, value: float, power: int = 1) -> Interval:
        """Of a length, or with a power of 2 an area, if only the scale were wrong."""
        return value * float(np.exp(-power * self.scale)), value * float(np.exp(power * self.scale))


def uncertainty_of(scene: Scene) -> Uncertainty | None:
    if scene.intervals is None or not len(scene.objects):
        return None
    distance, size = _reach(scene.intervals.distance_m), _reach(scene.intervals.size_m)
    scale = _COMMON_SHARE * float(distance.min())
    own_distance, own_size = (np.sqrt((whole**2 - scale**2).clip(min=0)) for whole in (distance, size))
    return Uncertainty(scale, own_distance, own_size)


def _reach(bounds: np.ndarray) -> np.ndarray:
    return np.ptp(np.log(bounds.clip(min=1e-6)), axis=-1) / 2
