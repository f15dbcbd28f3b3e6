"""All the sightings of one object, and what they agree on."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from data_tools.frames import axis_rotation
from f3dkit.scan.frame import Frame, sampled
from f3dkit.scan.objects.boxes import SIZE, YAW, box_of, faces_along, inner_points
from f3dkit.scan.objects.sightings import Sighting

_MOST_HEEDED = 24  # sightings
_GUESSED_FACE_WEIGHT = 0.15
_FACE_SPREAD_M = 0.15  # a face that is this far from the median counts half
_POINT_QUANTILES, _MIN_POINTS = (0.03, 0.97), 20
_LEAST_SIDE_M = 0.01
_HIDDEN_SHARE = 0.85  # of a point's depth; what is nearer than that hides it
_CLEAR_CELLS = 12  # an object that would fill fewer is easily missed
_MISS_WEIGHT = 0.45  # of a photo that should show the object and doesn't, beside one that does
_DOUBT = 0.25  # as many photos' worth of misses, to begin with


@dataclass(frozen=True, eq=False)
class Track:
    sightings: tuple[Sighting, ...]  # the most telling first

    def joined(self, *others: Sighting) -> Track:
        return Track(tuple(sorted((*self.sightings, *others), key=lambda own: -own.weight)))

    @cached_property
    def frames(self) -> set[int]:
        return {own.frame for own in self.sightings}

    @cached_property
    def weight(self) -> float:
        return sum(own.weight for own in self.sightings)

    @cached_property
    def category(self) -> str:
        return _commonest(self.sightings, lambda own: own.category)[0].category

    @cached_property
    def yaw(self) -> float:
        """First its sides' directions, and then which side is its front."""
        heeded = self.sightings[:_MOST_HEEDED]
        yaws, weights = np.array([(own.box[YAW], own.weight) for own in heeded]).T
        turns = np.angle(weights @ np.exp(4j * yaws)) / 4 + np.arange(4) * np.pi / 2
        return float(turns[(np.cos(turns[:, None] - yaws).clip(min=0) ** 4 @ weights).argmax()])

    @cached_property
    def box(self) -> np.ndarray:
        """Each face is where the photos that reach it put it."""
        heeded = self.sightings[:_MOST_HEEDED]
        if len(heeded) == 1:
            return heeded[0].box
        faces_m = np.array([faces_along(own.box, self.yaw) for own in heeded])
        weights = np.array([own.weight * np.where(self._shown(own), 1, _GUESSED_FACE_WEIGHT) for own in heeded])
        mean_m = np.average(faces_m, 0, weights)
        for _ in range(3):
            mean_m = np.average(faces_m, 0, weights / (1 + ((faces_m - mean_m) / _FACE_SPREAD_M) ** 2))
        mean_m[1] = np.maximum(mean_m[1], mean_m[0] + np.diff(faces_m, axis=1).min(0)[0])
        return box_of(mean_m, self.yaw)

    def box_around_points(self, axes: np.ndarray) -> np.ndarray:
        """Its box, grown along these of its axes to hold all that is seen of it, as a long piece is in parts."""
        points_m = np.concatenate([own.points_m for own in self.sightings]) @ axis_rotation("y", self.yaw)
        faces_m = faces_along(self.box, self.yaw)
        if len(points_m) >= _MIN_POINTS and len(self.sightings) > 1:
            low_m, high_m = np.quantile(points_m, _POINT_QUANTILES, axis=0)
            faces_m = np.where(axes, [np.minimum(faces_m[0], low_m), np.maximum(faces_m[1], high_m)], faces_m)
        return box_of(faces_m, self.yaw)

    def clearest(self) -> Sighting:
        """Of the class and the kind that most agree on."""
        of_class = _commonest(self.sightings, lambda own: own.category)
        return _commonest(of_class, lambda own: own.design and own.design.kind)[0]

    def score(self, frames: list[Frame]) -> float:
        """The mean of its scores in the photos that show it, or that should. A clearer view counts for more."""
        scores = np.zeros(len(frames))
        np.maximum.at(scores, [own.frame for own in self.sightings], [own.score for own in self.sightings])
        clearness = np.array([self._clearness(frame) for frame in frames])
        weights = np.where(scores > 0, np.maximum(clearness, 0.3), _MISS_WEIGHT * clearness**2)
        has_moved = bool(np.ptp([frame.eye_m for frame in frames], axis=0).any())  # a panorama has no second look
        return float(weights @ scores / (weights.sum() + _DOUBT * has_moved))

    @cached_property
    def _inner_points_m(self) -> np.ndarray:
        return inner_points(self.box)

    def _clearness(self, frame: Frame) -> float:
        """From 0 to 1: how much of it is in the photo, not hidden, and large enough to find."""
        places, depth_m, is_inside = frame.look_at(self._inner_points_m)
        if not is_inside.any():
            return 0
        rows, columns = frame.maps.shape
        near_m = depth_m - np.linalg.norm(self.box[SIZE][::2]) / 4
        shows = is_inside & (sampled(frame.maps.depth_m, places) > _HIDDEN_SHARE * near_m)
        cells = np.ptp(places.clip(0, 1), axis=0).prod() * rows * columns * 2
        return float(shows.mean() * min(cells / _CLEAR_CELLS, 1))

    def _shown(self, sighting: Sighting) -> np.ndarray:
        """Its `shows_face`, along this track's axes."""
        shows = sighting.shows_face
        for _ in range(round((sighting.box[YAW] - self.yaw) / (np.pi / 2)) % 4):
            shows = np.c_[shows[:, 2], shows[:, 1], shows[::-1, 0]]
        return shows


def _commonest(sightings: tuple[Sighting, ...], key: Callable[[Sighting], Hashable]) -> tuple[Sighting, ...]:
    """Those whose key has the most weight."""
    votes = Counter[Hashable]()
    for own in sightings:
        votes[key(own)] += own.weight  # type: ignore[assignment]
    return tuple(own for own in sightings if key(own) == votes.most_common(1)[0][0])
