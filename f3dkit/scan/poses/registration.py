"""Placing photos that have no poses. A group grows from the surest pair, by the photo that it best bears out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from data_tools.frames import transform
from f3dkit.scan.frame import Frame
from f3dkit.scan.poses.adjustment import INLIER, Poses, adjusted
from f3dkit.scan.poses.links import Pair
from f3dkit.scan.poses.matches import Matcher, Matches
from f3dkit.scan.progress import progress

_MIN_WEIGHT = 2.0  # of the evidence for a photo's place, in log odds; with less, it is left out
_CANDIDATES, _TRIED = 24, 4  # places that are weighed in each step, and then adjusted and weighed again
_TOLERANCES = (8, 5, 3, 3)
_NEAR = 12  # standard deviations, beyond which a match is plainly false
_GAIN = 0.5  # that a photo must get from moving
_SEEDS = 3


type Group = dict[int, Poses]  # by frame; each has one row


def register(frames: list[Frame]) -> tuple[list[Frame], Matches | None]:
    """The frames that could be placed, in order, each given its pose and its scale; and the matches among them."""
    graph = _Graph(frames)
    group = dict(sorted(graph.best_group().items()))
    if len(group) < 2:
        return [], None
    for index, pose in group.items():
        frames[index].T_world_camera = transform(pose.rotation[0], pose.eye_m[0])
        frames[index].maps = replace(frames[index].maps.corrected(pose.log_scale[0]), up=pose.rotation[0, 1])
    matches = graph.near_matches(group, INLIER)
    scales = np.exp(Poses.concatenate(list(group.values())).log_scale)[matches.frames]
    return [frames[index] for index in group], replace(matches, points_m=matches.points_m * scales[..., None])


class _Graph:
    def __init__(self, frames: list[Frame]) -> None:
        self._frames, matcher = frames, Matcher(frames)
        self._pairs: dict[tuple[int, int], Pair] = {}
        links = []
        for first, second in progress(list(combinations(range(len(frames)), 2)), "Matching", "pairs"):
            self._pairs[first, second] = pair = Pair(matcher, first, second)
            links += [(pair.evidence(guess).weight, first, second, guess) for guess in pair.guesses()]
        self._links = sorted(links, key=lambda link: -link[0])

    def best_group(self) -> Group:
        """The photos that are left out may grow a larger one, since the surest pair may be of another room."""
        groups: list[Group] = []
        for weight, first, second, guess in self._links:
            if weight < _MIN_WEIGHT or len(groups) == _SEEDS:
                break
            if not any({first, second} & group.keys() for group in groups):
                groups.append(self._grown(self._reconsidered(self._grown({first: guess[:1], second: guess[1:]}))))
        return max(groups, key=len, default={})

    def near_matches(self, group: Group, limit: float = _NEAR) -> Matches:
        """Their frames are counted within the group."""
        rows = np.zeros(len(self._frames), int)
        rows[list(group)] = np.arange(len(group))
        matches = Matches.concatenate([self._pairs[pair].matches for pair in combinations(sorted(group), 2)])
        matches = replace(matches, frames=rows[matches.frames])
        return matches[Poses.concatenate(list(group.values())).misfits(matches) < limit]

    def _grown(self, group: Group) -> Group:
        while (best := self._best_addition(group, set(range(len(self._frames))) - group.keys()))[0] >= _MIN_WEIGHT:
            group = best[1]
        return group

    def _reconsidered(self, group: Group) -> Group:
        """Each photo may move, now that it has all the others to go by. One that they speak against is dropped."""
        for index in sorted(group, key=lambda own: self._weight(group, own))[: (len(group) - 1) // 2]:
            others, present = (
                {other: pose for other, pose in group.items() if other != index},
                self._weight(group, index),
            )
            weight, moved = self._best_addition(others, {index})
            if max(weight, present) < _MIN_WEIGHT:
                group = others
            elif weight > present + _GAIN:
                group = moved
        return group

    def _best_addition(self, group: Group, free: set[int]) -> tuple[float, Group]:
        places = list(islice(self._places(group, free), _CANDIDATES))
        places.sort(key=lambda own: -self._weight(own[1], own[0]))
        tried = [(index, self._adjusted(larger)) for index, larger in places[:_TRIED]]
        weighed = [(self._weight(larger, index), larger) for index, larger in tried]
        return max(weighed, key=lambda own: own[0], default=(-np.inf, group))

    def _places(self, group: Group, free: set[int]) -> Iterator[tuple[int, Group]]:
        """The group with one photo more, where a link to one of its own puts that; surest first."""
        for _, first, second, guess in self._links:
            for old, new, ends in ((first, second, guess), (second, first, guess[::-1])):
                if old in group and new in free:
                    anchor = group[old]
                    turn, zoom = anchor.rotation[0] @ ends.rotation[0].T, anchor.log_scale[0] - ends.log_scale[0]
                    eye_m = anchor.eye_m + np.exp(zoom) * turn @ (ends.eye_m[1] - ends.eye_m[0])
                    yield new, group | {new: Poses(turn @ ends.rotation[1:], eye_m, ends.log_scale[1:] + zoom)}

    def _adjusted(self, group: Group) -> Group:
        frames = [self._frames[index] for index in group]
        poses = adjusted(Poses.concatenate(list(group.values())), self.near_matches(group), frames, _TOLERANCES)
        return {index: poses[row : row + 1] for row, index in enumerate(group)}

    def _weight(self, group: Group, index: int) -> float:
        pairs = ((min(index, other), max(index, other)) for other in group if other != index)
        return sum(self._pairs[pair].evidence(Poses.concatenate([group[end] for end in pair])).weight for pair in pairs)
