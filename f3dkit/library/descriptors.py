"""What is compared: of each model in a library, and of each object in a photo."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from data_tools.houses import Model
from data_tools.photos import resized
from data_tools.tables import Table
from data_tools.voxels import voxelize
from f3dkit.library.encoder import Encoder
from f3dkit.library.renderings import rendering

# From the front toward +x. Three more views found no more models, since tokens change little in a mirror.
_HEADINGS_DEG = (45, 135)
_VIEW_SIDE, _TOKEN_PX = 8, 28  # a rendering's tokens, and the pixels of one before they are averaged down to 14
_MIN_COVER = 0.1  # of a token's pixels, for it to show the model
_VIEW_TOKENS, _OBJECT_TOKENS, _COLOURS = 32, 48, 48
_BLUR_CELLS = 0.7
_BLACK_LEVEL = 12  # added before the logarithm, so that noise in the dark doesn't count as colour
# From log sRGB to brightness, red against blue, and green against both. Light sways the first, so it counts least.
_OPPONENT_AXES = np.array([[1 / 3, 1 / 3, 1 / 3], [3, 0, -3], [-2, 4, -2]])


@dataclass(frozen=True, eq=False)
class ModelDescriptors(Table):
    size_m: np.ndarray  # (N, 3) as the library states it
    shape: np.ndarray  # (N, 16, 16, 16) blurred occupancy, of unit length
    colours: np.ndarray  # (N, samples, 3) along the opponent axes
    is_coloured: np.ndarray  # (N,) false if its file gives no colours
    tokens: np.ndarray  # (N, views, samples, channels) of unit length
    token_weights: np.ndarray  # (N, views, samples) adding up to 1 in each view


@dataclass(frozen=True, eq=False)
class ObjectDescriptor:
    size_m: np.ndarray
    shape: np.ndarray
    colours: np.ndarray
    tokens: np.ndarray  # (samples, channels)
    token_weights: np.ndarray


def describe_model(model: Model, encoder: Encoder) -> ModelDescriptors:
    """One row."""
    mesh, size_m = model.mesh, np.array(model.info.size_m)
    sized = mesh.moved(np.diag([*size_m / size_m.max(), 1]))
    views = [rendering(sized, heading_deg, _VIEW_SIDE * _TOKEN_PX) for heading_deg in _HEADINGS_DEG]
    samples = []
    for picture, is_shown in views:
        cover = resized(is_shown.astype(np.float32), _VIEW_SIDE, _VIEW_SIDE).ravel()
        rows = _evenly(np.flatnonzero(cover >= min(_MIN_COVER, cover.max())), _VIEW_TOKENS)
        samples.append(_token_samples(encoder(picture, _VIEW_SIDE**2), rows, cover.clip(min=1e-6)))
    shown = np.concatenate([picture[is_shown] if is_shown.any() else picture[0] for picture, is_shown in views])
    row = {
        "size_m": size_m,
        "shape": _blurred(voxelize(mesh.vertices, mesh.faces)),
        "colours": _colour_samples(shown),
        "is_coloured": not all(material.finish for material in mesh.materials),
        "tokens": [tokens for tokens, _ in samples],
        "token_weights": [weights for _, weights in samples],
    }
    return ModelDescriptors(**{name: np.array([value]) for name, value in row.items()})


def describe_object(
    size_m: np.ndarray, grids: list[np.ndarray], silhouette: np.ndarray, pixels: np.ndarray, tokens: np.ndarray
) -> ObjectDescriptor:
    """`grids` are the opinions on its shape. `pixels` and `tokens` are the whole photo's."""
    counts = np.bincount(np.ravel_multi_index(_cells(silhouette, tokens), tokens.shape[:2]))
    rows = np.flatnonzero(counts)
    return ObjectDescriptor(
        size_m,
        np.mean([_blurred(grid) for grid in grids], axis=0),
        _colour_samples(pixels[_cells(silhouette, pixels)]),
        *_token_samples(tokens, _evenly(rows, min(len(rows), _OBJECT_TOKENS)), counts),
    )


def _cells(points: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns at (N, 2) shares of the width and the height."""
    size = np.array(image.shape[1::-1])
    columns, rows = (points * size).astype(int).clip(0, size - 1).T
    return rows, columns


def _token_samples(tokens: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chosen = tokens.reshape(-1, tokens.shape[-1])[rows].astype(np.float32)
    unit = chosen / np.linalg.norm(chosen, axis=1, keepdims=True).clip(min=1e-9)
    return unit, (weights[rows] / weights[rows].sum()).astype(np.float32)


def _colour_samples(pixels: np.ndarray) -> np.ndarray:
    return np.log(_evenly(pixels, _COLOURS).astype(float) + _BLACK_LEVEL) @ _OPPONENT_AXES.T


def _blurred(grid: np.ndarray) -> np.ndarray:
    """At half the resolution, so that a leg which is a cell off still counts."""
    side = len(grid) // 2
    halved = grid.astype(np.float32).reshape(side, 2, side, 2, side, 2).sum(1).sum(2).sum(3)
    blurred = ndimage.gaussian_filter(halved, _BLUR_CELLS)
    return blurred / np.linalg.norm(blurred).clip(min=1e-9)


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """With repeats, if there are fewer."""
    return rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]
