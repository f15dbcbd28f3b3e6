"""Places that two photos both show.

Keypoints match precisely, but only where there is texture and the views are alike. The model's looks match roughly,
across any angle.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage

from data_tools.tables import Table
from f3dkit.scan.frame import Frame, sampled

_KEYPOINT_RATIO = 0.8  # Lowe's, of the distances to the nearest descriptor and the next
_KEYPOINT_ERROR = 0.004  # in radians
_LOOK_ERROR = 0.5  # in tokens
_MIN_LIKENESS = 0.35
_SHARPNESS = 15  # of the softmax that places a match between tokens
_DEPTH_ERROR = {False: 0.06, True: 0.015}  # in log, of predicted and of measured depth, away from edges
_KEPT_LOOKS = 32


@dataclass(frozen=True, eq=False)
class Matches(Table):
    frames: np.ndarray  # (N, 2) the index of each end's frame
    places: np.ndarray  # (N, 2, 2) as shares of the photos' sides
    points_m: np.ndarray  # (N, 2, 3) in each camera's frame
    depth_error: np.ndarray  # (N, 2) in log
    angle_error: np.ndarray  # (N,) in radians
    is_keypoint: np.ndarray  # (N,)


class Matcher:
    def __init__(self, frames: list[Frame]) -> None:
        self.frames = frames
        self.mean_looks = np.array([frame.survey.looks.mean((0, 1)) for frame in frames])
        self._mean_look = self.mean_looks.mean(0)
        self.looks = lru_cache(_KEPT_LOOKS)(self._looks)

    def likenesses(self, first: int, second: int) -> np.ndarray:
        """(tokens of the first, rows, columns of the second) cosines."""
        return np.tensordot(self.looks(first).reshape(-1, len(self._mean_look)), self.looks(second), (1, 2))

    def between(self, first: int, second: int, likenesses: np.ndarray | None = None) -> Matches:
        pair = self.frames[first], self.frames[second]
        likenesses = self.likenesses(first, second) if likenesses is None else likenesses
        precise, rough = _keypoint_matches(*pair), _look_matches(likenesses, self.looks(first).shape[:2])
        places, is_keypoint = np.r_[precise, rough], np.arange(len(precise) + len(rough)) < len(precise)
        points_m, errors = zip(*(_lifted(frame, places[:, end]) for end, frame in enumerate(pair)), strict=True)
        token_angle = pair[1].maps.camera.width / pair[1].maps.camera.fx / likenesses.shape[2]
        return Matches(
            frames=np.tile((first, second), (len(places), 1)),
            places=places,
            points_m=np.stack(points_m, axis=1),
            depth_error=np.stack(errors, axis=1),
            angle_error=np.where(is_keypoint, _KEYPOINT_ERROR, _LOOK_ERROR * token_angle),
            is_keypoint=is_keypoint,
        )

    def _looks(self, index: int) -> np.ndarray:
        """Of unit length, without what all the photos share."""
        looks = self.frames[index].survey.looks - self._mean_look
        return looks / np.linalg.norm(looks, axis=-1, keepdims=True).clip(min=1e-6)


def token_places(rows: int, columns: int) -> np.ndarray:
    """(rows · columns, 2) their centres, as shares of the photo's sides."""
    return (np.indices((rows, columns)).reshape(2, -1).T[:, ::-1] + 0.5) / (columns, rows)


def _keypoint_matches(first: Frame, second: Frame) -> np.ndarray:
    (places, descriptors), (other_places, other_descriptors) = first.keypoints, second.keypoints
    if min(len(places), len(other_places)) < 2:
        return np.zeros((0, 2, 2))
    cosines = descriptors @ other_descriptors.T
    rows, best = _mutual(cosines)
    next_best, nearest = np.partition(cosines[rows], -2, axis=1)[:, -2:].T
    is_distinct = 1 - nearest < _KEYPOINT_RATIO**2 * (1 - next_best)
    return np.unique(np.stack([places[rows], other_places[best]], axis=1)[is_distinct], axis=0)


def _look_matches(likenesses: np.ndarray, first_shape: tuple[int, ...]) -> np.ndarray:
    _, rows, columns = likenesses.shape
    flat, places = likenesses.reshape(len(likenesses), -1), token_places(rows, columns)
    tokens, best = _mutual(flat)
    tokens, best = (own[flat[tokens, best] > _MIN_LIKENESS] for own in (tokens, best))
    is_near = (np.abs(places - places[best, None]) * (columns, rows) < 1.5).all(-1)
    weights = is_near * np.exp(_SHARPNESS * flat[tokens])
    return np.stack([token_places(*first_shape)[tokens], weights @ places / weights.sum(1, keepdims=True)], axis=1)


def _mutual(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns that are each other's best."""
    best = scores.argmax(1)
    rows = np.flatnonzero(scores[np.arange(len(scores)), best] >= scores.max(0)[best])
    return rows, best[rows]


def _lifted(frame: Frame, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points in the camera's frame, and their depths' errors, which are larger at edges and in glass."""
    maps, camera = frame.maps, frame.maps.camera
    pixels = places * (camera.width, camera.height)
    steps = ndimage.morphological_gradient(np.log(maps.depth_m), 3) / 4 + maps.chance_of("window", "mirror") / 2
    errors = np.hypot(_DEPTH_ERROR[maps.is_measured], sampled(steps, places))
    return camera.rays_through(pixels) * maps.depth_at(pixels)[:, None], errors
