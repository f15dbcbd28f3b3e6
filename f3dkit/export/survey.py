"""A coarse look through every view of a scene: which few show it best, and how their exposures differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from f3dkit.export.colours import LINEAR_LEVELS
from f3dkit.export.visibility import Occluders
from f3dkit.scene import View

MAX_CHOSEN = 10
_MAX_SURVEYED = 120
_SIDE = 56  # pixels along the longer side of each view
_PATCH_M = 0.3  # a patch is what lies of one material in a cube of this side, and faces along one axis
_HALF_SEEN_PX = 8  # this many pixels make a patch half as well seen as it can be
_MIN_GAIN = 0.01  # the share by which another view must add to what the chosen ones show
_EXPOSED_LEVELS = (12, 245)  # sRGB; beyond these, a pixel doesn't follow the exposure
_OUTLIER = 0.1  # in log colour: the scale of the Cauchy loss
_REFITS = 4
_RIDGE = 0.05  # toward equal exposures, in patches


@dataclass(frozen=True, eq=False)
class Survey:
    views: Sequence[View]
    mesh: np.ndarray  # (P,) that each patch is on
    pixels: np.ndarray  # (V, P) how many of each view's show it
    exposed_pixels: np.ndarray  # (V, P) those of them that are neither black nor clipped
    log_colour: np.ndarray  # (3, V, P) their mean, in linear RGB

    @classmethod
    def of(cls, views: Sequence[View], occluders: Occluders) -> Survey:
        """The views must have pixels."""
        if len(views) > _MAX_SURVEYED:
            views = [views[number] for number in np.linspace(0, len(views) - 1, _MAX_SURVEYED, dtype=int)]
        samples = [_samples(view, occluders) for view in views]
        keys, meshes, levels = map(np.concatenate, zip(*samples, strict=True))
        _, first, patch = np.unique(keys, return_index=True, return_inverse=True)
        entry = np.repeat(np.arange(len(views)), [len(own[0]) for own in samples]) * len(first) + patch

        def sums(values: np.ndarray) -> np.ndarray:
            return np.bincount(entry, values, len(views) * len(first)).reshape(len(views), len(first))

        is_exposed = (levels.min(1) > _EXPOSED_LEVELS[0]) & (levels.max(1) < _EXPOSED_LEVELS[1])
        exposed, logs = sums(is_exposed), np.log(LINEAR_LEVELS[levels.clip(min=1)]).T * is_exposed
        log_colour = np.array([sums(channel) for channel in logs]) / exposed.clip(min=1)
        return cls(views, meshes[first], sums(np.ones(len(entry))), exposed, log_colour)

    def best_views(self) -> list[int]:
        """Chosen greedily, so that each patch is large in one of them. A small object's patches count for more."""
        worth = self.pixels / (self.pixels + _HALF_SEEN_PX) / np.sqrt(np.bincount(self.mesh)[self.mesh])
        chosen, covered = list[int](), np.zeros(len(self.mesh))
        while len(chosen) < MAX_CHOSEN:
            gains = (worth - covered).clip(min=0).sum(1)
            if gains.max() <= _MIN_GAIN * covered.sum():
                break
            chosen.append(int(gains.argmax()))
            covered = np.maximum(covered, worth[chosen[-1]])
        return chosen

    def gains(self) -> np.ndarray:
        """(V, 3) on linear RGB, that give a patch one colour in all views: gain compensation, by robust least squares.

        A log colour is the patch's own plus the view's offset. The patches' are eliminated, which leaves V unknowns.
        """
        is_shared = (self.exposed_pixels > 0).sum(0) > 1
        counts, colours = self.exposed_pixels[:, is_shared], self.log_colour[..., is_shared]
        weights = sureness = counts / (counts + _HALF_SEEN_PX)
        for _ in range(_REFITS):
            shares = weights / weights.sum(0)
            laplacian = np.diag(weights.sum(1) + _RIDGE) - weights @ shares.T
            offsets = np.linalg.solve(laplacian, (weights * _centred(colours, shares)).sum(2).T)
            residuals = _centred(colours - offsets.T[..., None], shares)
            weights = sureness / (1 + np.square(residuals).mean(0) / _OUTLIER**2)
        return np.exp(-offsets)


def _centred(colours: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(3, V, P), less each patch's mean over the views."""
    return colours - (colours * shares).sum(1, keepdims=True)


def _samples(view: View, occluders: Occluders) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each coarse pixel that shows a mesh: its patch's key, that mesh, and its sRGB levels."""
    assert view.pixels is not None
    seen = occluders.seen_by(view.camera.fitted(_SIDE), view.T_scene_camera)
    at = np.nonzero(seen.mesh >= 0)
    cubes = np.floor(seen.points()[at] / _PATCH_M).astype(int).T
    columns = (*cubes, np.abs(seen.normal[at]).argmax(1), seen.material[at])
    keys = np.ravel_multi_index(columns, (1024, 1024, 1024, 3, 2**20), mode="wrap")
    steps = np.divide(view.pixels.shape[:2], seen.mesh.shape)
    rows, across = ((np.transpose(at) + 0.5) * steps).astype(int).T
    return keys, seen.mesh[at], view.pixels[rows, across]
