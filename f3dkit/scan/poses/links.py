"""How two photos without poses may lie to each other, and how well a guess at that is borne out."""

from dataclasses import dataclass, replace

import numpy as np

from data_tools.frames import axis_rotation
from f3dkit.scan.frame import Frame, sampled
from f3dkit.scan.poses.adjustment import INLIER, Poses, adjusted
from f3dkit.scan.poses.matches import Matcher, token_places

_YAWS = np.radians(np.arange(0, 360, 30))  # between the two photos' walls; every third is square
_SLANT_HANDICAP = 0.6
_GAP_M, _GAP_SHARE = 0.1, 0.1  # within which a match's ends count as together: a length, and a share of their distance
_GUESSES, _MIN_VOTES, _MOST_SEEDS = 3, 5, 150
_KEYPOINT_VOTES = 2
_TOLERANCES = (12, 8, 6, 4, 3, 3)
_SAME_DEPTH, _IN_FRONT = 0.15, 0.25  # in log
_USUAL_RANK = 0.9  # the quantile of a token's likenesses to another photo, which its true match should beat
_LEAST_LIKENESS = 0.3
_CHANCE_LOOKS = 2  # so many fit any guess
_LOG_ODDS = np.array([0.2, 0.44, 36, -19.5])  # by logistic regression, on guesses in generated validation rooms


class Pair:
    def __init__(self, matcher: Matcher, first: int, second: int) -> None:
        self.indices, self._frames = [first, second], [matcher.frames[first], matcher.frames[second]]
        likenesses = matcher.likenesses(first, second)
        self.matches = matcher.between(first, second, likenesses)
        self._own_matches = replace(self.matches, frames=np.tile((0, 1), (len(self.matches), 1)))
        back = likenesses.reshape(len(likenesses), -1).T.reshape(-1, *matcher.looks(first).shape[:2])
        self._sides = [
            _Side(frame, own, other.shape[1:])
            for frame, own, other in zip(self._frames, (likenesses, back), (back, likenesses), strict=True)
        ]

    def guesses(self) -> list[Poses]:
        """Each match fixes the shift, for each yaw. Those that most matches agree on are then adjusted."""
        alone, matches = Poses.alone(self._frames), self._own_matches
        reaches_m, found = alone.reaches_m(matches), []
        ends_m, votes = reaches_m + alone.eye_m, np.where(matches.is_keypoint, _KEYPOINT_VOTES, 1)
        tolerance_m = _GAP_M + _GAP_SHARE * np.linalg.norm(reaches_m, axis=-1).mean(1)
        for number, yaw in enumerate(_YAWS if len(matches) else ()):
            shifts_m = ends_m[:, 0] - ends_m[:, 1] @ axis_rotation("y", yaw).T
            seeds_m = shifts_m[:: 1 + len(shifts_m) // _MOST_SEEDS] * (1, 0, 1)
            totals = (np.square(seeds_m[:, None] - shifts_m).sum(-1) < tolerance_m**2) @ votes
            found.append((totals.max() * (_SLANT_HANDICAP if number % 3 else 1), yaw, seeds_m[totals.argmax()]))
        guesses = []
        for total, yaw, shift_m in sorted(found, key=lambda own: -own[0])[:_GUESSES]:
            if total >= _MIN_VOTES:
                rotation = np.stack([alone.rotation[0], axis_rotation("y", yaw) @ alone.rotation[1]])
                start = Poses(rotation, alone.eye_m + np.outer((0, 1), shift_m), alone.log_scale)
                guesses.append(adjusted(start, matches, self._frames, _TOLERANCES))
        return guesses

    def evidence(self, poses: Poses) -> Evidence:
        fits = poses.misfits(self._own_matches) < INLIER
        sides = [
            side.compared(poses[::step], self._frames[::step][1])
            for side, step in zip(self._sides, (1, -1), strict=True)
        ]
        is_keypoint = self.matches.is_keypoint
        return Evidence(int((fits & is_keypoint).sum()), int((fits & ~is_keypoint).sum()), *np.mean(sides, axis=0))


@dataclass(frozen=True)
class Evidence:
    keypoints: int  # matches that fit
    looks: int
    # Each of these is a sum over one photo's tokens, as a share of them all.
    likeness: float  # how much more than by chance they are like the surface that they land on in the other photo
    intrusion: float  # those that would float in front of what the other shows

    @property
    def weight(self) -> float:
        """The log of the odds that it lends to the two lying so."""
        looks = max(np.sqrt(self.looks) - np.sqrt(_CHANCE_LOOKS), 0)
        return float(_LOG_ODDS @ (np.sqrt(self.keypoints), looks, self.likeness, self.intrusion))


class _Side:
    """One photo's tokens, to be laid over the other photo."""

    def __init__(self, frame: Frame, likenesses: np.ndarray, shape: tuple[int, ...]) -> None:
        camera, places = frame.maps.camera, token_places(*shape)
        pixels = places * (camera.width, camera.height)
        self._points_m = camera.rays_through(pixels) * frame.maps.depth_at(pixels)[:, None]
        self._is_solid = sampled(frame.maps.chance_of("window", "mirror"), places) < 0.5
        usual = np.quantile(likenesses.reshape(len(places), -1)[:, ::3], _USUAL_RANK, axis=1).clip(min=_LEAST_LIKENESS)
        self._surplus = (likenesses - usual[:, None, None]).astype(np.float16)

    def compared(self, poses: Poses, other: Frame) -> tuple[float, float]:
        scales, camera = np.exp(poses.log_scale), other.maps.camera
        points_world = scales[0] * self._points_m @ poses.rotation[0].T + poses.eye_m[0]
        points_m = (points_world - poses.eye_m[1]) @ poses.rotation[1] / scales[1]
        tokens = np.flatnonzero((points_m[:, 2] > 0.3) & self._is_solid)
        places = camera.project(points_m[tokens]) / (camera.width, camera.height)
        tokens, places = (own[((places > 0) & (places < 1)).all(1)] for own in (tokens, places))
        gaps = np.log(points_m[tokens, 2] / sampled(other.maps.depth_m, places))
        lands, shape = np.abs(gaps) < _SAME_DEPTH, self._surplus.shape[1:]
        targets = sampled(np.arange(np.prod(shape)).reshape(shape), places)
        surplus = self._surplus.reshape(len(self._surplus), -1)[tokens, targets].astype(float)
        count = len(self._points_m)
        return surplus[lands].sum() / count, (gaps < -_IN_FRONT).sum() / count
